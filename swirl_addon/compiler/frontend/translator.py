"""Runs a program's syntax tree, to build its graphs."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pycparser import c_ast

from ...model.textures import TextureKind
from ..graph import Builder, Function, Node, function_of
from ..program import Program
from . import builtins
from .builtins import Unsupported
from .parse import CONSTRUCTOR, Syntax, error_at, parse

MAX_ITERATIONS = 64
RESULT = "result"
_WIDTHS = {"float": 1, "bool": 1, "vec2": 2, "vec3": 3, "vec4": 4}
_Scope = dict[str, Node]


@contextmanager
def _at(syntax: Syntax) -> Iterator[None]:
    try:
        yield
    except Unsupported as error:
        raise error_at(syntax, str(error)) from None


def _width_of(declared: Syntax) -> int:
    names: Syntax = (
        getattr(declared.type, "names", ()) if isinstance(declared, c_ast.TypeDecl) else ()
    )
    if len(names) != 1 or names[0] not in _WIDTHS:
        raise Unsupported("only float, bool, vec2, vec3 and vec4 are in the GLSL subset")
    return _WIDTHS[names[0]]


def _expect(width: int, value: Node) -> Node:
    if value.width != width:
        raise Unsupported(f"{value.width} component(s) given where {width} are needed")
    return value


class Translator:
    def __init__(self, program: Program) -> None:
        self.build = Builder()
        self.functions: dict[str, Function] = {}
        self._arguments: dict[str, _Scope] = {}
        self._counters: set[str] = set()
        self._aliases = dict(program.aliases)
        self._names: dict[Node, str] = {}  # in the function being defined
        self._globals = {f"u_{k}": self.build.input(f"u_{k}", w) for k, w in program.uniforms}
        constants = (("true", 1), ("false", 0), *program.constants)
        self._globals |= {name: self.build.constant(value) for name, value in constants}
        # GLSL name: operation, width of the result, texture, widths of the arguments.
        self._samplers: dict[str, tuple[str, int, str | None, tuple[int, ...]]] = {
            "fx_footprint": ("footprint", 1, None, (2, 2, 1))
        }
        for key, kind in program.textures:
            noise = kind is TextureKind.NOISE
            self._samplers[f"t_{key}"] = ("sample", 1 if noise else 4, key, (2,))
            if noise:
                self._samplers[f"t_{key}_seamless"] = ("sample", 1, key, (2, 2, 1))
        for source in program.sources:
            for item in parse(source):
                with _at(item):
                    self._top_level(item)

    def _top_level(self, item: Syntax) -> None:
        if isinstance(item, c_ast.FuncDef):
            self._define(item)
        elif isinstance(item, c_ast.Decl) and "const" in item.quals:
            self._globals[item.name] = self._declared(item, {})
        else:
            raise Unsupported("only functions and constants may stand at the top level")

    def _define(self, item: Syntax) -> None:
        name, signature = item.decl.name, item.decl.type
        if name in self.functions:
            raise Unsupported(f"'{name}' is defined twice: overloading is not in the GLSL subset")
        scope: _Scope = {}
        self._names = {}
        for parameter in signature.args.params if signature.args else ():
            width = _width_of(getattr(parameter, "type", None))
            self._check_new(parameter.name, scope)
            scope[parameter.name] = self.build.input(parameter.name, width)
        self._arguments[name] = dict(scope)
        order = [*scope, *self._globals]
        result = self._run([item.body], scope)
        if result is None:
            raise Unsupported(f"'{name}' does not return a value on every path")
        outputs = {RESULT: _expect(_width_of(signature.type), result)}
        self.functions[name] = function_of(name, outputs, order, self._names)

    def _check_new(self, name: str, scope: _Scope) -> None:
        if name in scope or name in self._globals:
            raise Unsupported(f"'{name}' hides another name")

    def _declared(self, item: Syntax, scope: _Scope) -> Node:
        width = _width_of(item.type)
        self._check_new(item.name, scope)
        if item.init is None:
            raise Unsupported(f"'{item.name}' needs an initial value")
        value = _expect(width, self._value(item.init, scope))
        self._names.setdefault(value, item.name)
        return value

    def _run(self, statements: Sequence[Syntax], scope: _Scope) -> Node | None:
        """Executes statements on `scope`. Gives the returned value, if they return."""
        for index, statement in enumerate(statements):
            with _at(statement):
                match statement:
                    case c_ast.Return(expr=expression) if expression:
                        return self._value(expression, scope)
                    case c_ast.Decl():
                        scope[statement.name] = self._declared(statement, scope)
                    case c_ast.Assignment():
                        self._assign(statement, scope)
                    case c_ast.For():
                        self._unroll(statement, scope)
                    case c_ast.If():
                        return self._branch(statement, statements[index + 1 :], scope)
                    case c_ast.Compound():
                        inner = dict(scope)
                        if result := self._run(statement.block_items or (), inner):
                            return result
                        scope.update({name: inner[name] for name in scope})
                    case _:
                        raise Unsupported(f"{type(statement).__name__} is not in the GLSL subset")
        return None

    def _branch(self, statement: Syntax, rest: Sequence[Syntax], scope: _Scope) -> Node | None:
        """Runs both sides and selects between them, then the statements that follow."""
        test = _expect(1, self._value(statement.cond, scope))
        yes_scope, no_scope = dict(scope), dict(scope)
        yes = self._run([statement.iftrue], yes_scope)
        no = self._run([statement.iffalse] if statement.iffalse else [], no_scope)
        if yes is None and no is None:
            for name in scope:
                scope[name] = self.build.apply("select", test, yes_scope[name], no_scope[name])
            return self._run(rest, scope)
        yes, no = yes or self._run(rest, yes_scope), no or self._run(rest, no_scope)
        if yes is None or no is None:
            raise Unsupported("a branch that returns must be followed by a return in its block")
        return self.build.apply("select", test, yes, _expect(yes.width, no))

    def _assign(self, statement: Syntax, scope: _Scope) -> None:
        target = statement.lvalue
        variable = target.name if isinstance(target, c_ast.StructRef) else target
        if not isinstance(variable, c_ast.ID) or variable.name not in scope:
            raise Unsupported("only local variables can be assigned")
        old, new = self._value(target, scope), self._value(statement.rvalue, scope)
        if statement.op != "=":
            new = builtins.binary(self.build, statement.op[:-1], old, new)
        _expect(old.width, new)
        if variable is not target:
            parts = self.build.parts(scope[variable.name])
            indices = builtins.swizzle_indices(target.field.name, len(parts))
            for index, part in zip(indices, self.build.parts(new), strict=True):
                parts[index] = part
            new = self.build.vector(parts)
        scope[variable.name] = new

    def _unroll(self, loop: Syntax, scope: _Scope) -> None:
        match loop:
            case c_ast.For(
                init=c_ast.DeclList(decls=[c_ast.Decl(name=name, init=first)]),
                cond=c_ast.BinaryOp(op="<", left=c_ast.ID(name=tested), right=limit),
                next=c_ast.UnaryOp(op="p++" | "++", expr=c_ast.ID(name=stepped)),
            ) if first and name == tested == stepped:
                start, stop = self._value(first, scope), self._value(limit, scope)
            case _:
                raise Unsupported("a loop must have the form for (int i = 0; i < 4; i++)")
        if not start.op == stop.op == "constant" or stop.data[0] - start.data[0] > MAX_ITERATIONS:
            raise Unsupported(f"a loop needs constant bounds, at most {MAX_ITERATIONS} apart")
        self._check_new(name, scope)
        self._counters.add(name)
        for count in range(math.ceil(stop.data[0] - start.data[0])):
            scope[name] = counter = self.build.constant(start.data[0] + count)
            if self._run([loop.stmt], scope) or scope.pop(name) is not counter:
                raise Unsupported("a loop may neither return nor change its counter")
        self._counters.remove(name)

    def _value(self, expression: Syntax, scope: _Scope) -> Node:
        build = self.build
        with _at(expression):
            match expression:
                case c_ast.Constant(type="int" | "double", value=text) if text[-1] in "0123456789.":
                    return build.constant(float(text))
                case c_ast.ID(name=name):
                    if found := scope.get(name) or self._globals.get(self._aliases.get(name, name)):
                        return found
                    raise Unsupported(f"'{name}' is not declared")
                case c_ast.UnaryOp(op="-", expr=operand):
                    return build.apply("multiply", self._value(operand, scope), build.constant(-1))
                case c_ast.UnaryOp(op="!", expr=operand):
                    return builtins.negate(build, _expect(1, self._value(operand, scope)))
                case c_ast.BinaryOp(op=operator, left=left, right=right):
                    if operator == "/" and self._is_integer(left) and self._is_integer(right):
                        raise Unsupported("integer division is not in the GLSL subset")
                    a, b = self._value(left, scope), self._value(right, scope)
                    return builtins.binary(build, operator, a, b)
                case c_ast.TernaryOp(cond=cond, iftrue=iftrue, iffalse=iffalse):
                    test, yes, no = (self._value(e, scope) for e in (cond, iftrue, iffalse))
                    return build.apply("select", _expect(1, test), yes, _expect(yes.width, no))
                case c_ast.StructRef(type=".", name=operand, field=field):
                    whole = self._value(operand, scope)
                    indices = builtins.swizzle_indices(field.name, whole.width)
                    return build.vector([build.part(whole, index) for index in indices])
                case c_ast.FuncCall(name=c_ast.ID(name=name), args=args):
                    return self._call(name, [self._value(arg, scope) for arg in args or ()])
            raise Unsupported(f"{type(expression).__name__} is not in the GLSL subset")

    def _is_integer(self, expression: Syntax) -> bool:
        match expression:
            case c_ast.BinaryOp(left=left, right=right):
                return self._is_integer(left) and self._is_integer(right)
            case c_ast.UnaryOp(expr=operand):
                return self._is_integer(operand)
            case c_ast.ID(name=name):
                return name in self._counters
        return isinstance(expression, c_ast.Constant) and expression.type == "int"

    def _call(self, name: str, args: list[Node]) -> Node:
        name, widths = self._aliases.get(name, name), tuple(arg.width for arg in args)
        if name.startswith(CONSTRUCTOR):
            return builtins.construct(self.build, _WIDTHS[name.removeprefix(CONSTRUCTOR)], args)
        if name in self._samplers:
            op, width, key, wanted = self._samplers[name]
            if widths == wanted:
                seam_is_ignored = len(args) == 3 and args[0] is args[1]
                return self.build.node(op, width, args[:1] if seam_is_ignored else args, key)
        elif name in self.functions:
            declared = self._arguments[name].values()
            if widths == tuple(argument.width for argument in declared):
                given = dict(zip(declared, args, strict=True))
                return self.build.call(self.functions[name], lambda node: given.get(node, node))
        else:
            return builtins.builtin(self.build, name, args)
        raise Unsupported(f"wrong arguments for '{name}'")
