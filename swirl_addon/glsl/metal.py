"""Rewrites the expressions that Metal refuses as others that mean the same on every GPU.

On a Mac, Blender compiles a shader as the body of a C++ struct, behind a header of macros. The
rules here are those of source/blender/gpu in Blender 4.5 and 5.x: shaders/*.msl has the macros, and
glsl_preprocess or shader_tool makes the few changes to the text. See also gpu_printer.py.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce

from . import rules, tree
from .tree import Builtin, Call, Construct, Expression, Literal, Operation, Pick, Storage, Variable
from .types import BOOL, FLOAT, INT, VOID, Mistake, Type, vector

# Metal lacks these. Each is a part of shaders/custom/builtins.glsl, under its name with `fx_`.
_MISSING = (
    "roundEven",
    *("packUnorm2x16", "packSnorm2x16", "packHalf2x16"),
    *("unpackUnorm2x16", "unpackSnorm2x16", "unpackHalf2x16"),
)
_FOR_VECTORS_ONLY = ("length", "distance", "dot", "reflect", "refract", "faceforward")
_FOR_SCALARS_ONLY = {"radians": math.pi / 180, "degrees": 180 / math.pi}
_LEAST_INT = -(2**31)
_MOST_SPELLED_OUT = 50_000  # numbers of structs and arrays that are filled or compared one by one
_LONGEST_CHAIN = 16  # of one operator, since compilers go down a chain by recursion


def _number(kind: Type, number: float) -> Literal:
    return Literal(vector(kind.base, 1), (), number)


def _builtin(name: str, *args: Expression) -> Expression:
    return rules.call(name, (), args)


def _assigned(target: Expression, value: Expression) -> Expression:
    return Operation(target.type, (target, value), "=")


def _joined(sign: str, items: Sequence[Expression]) -> Expression:
    if len(items) > _LONGEST_CHAIN:
        middle = len(items) // 2
        items = [_joined(sign, items[:middle]), _joined(sign, items[middle:])]
    return reduce(lambda a, b: Operation(b.type, (a, b), sign), items)


def members_of(whole: Expression) -> list[Expression]:
    """The components of a vector, the columns of a matrix, or what an array or a struct holds."""
    kind = whole.type
    if kind.element:
        return [rules.index(whole, _number(INT, index)) for index in range(kind.length)]
    types = kind.members or (vector(kind.base, 1),) * kind.width
    return [Pick(member, (whole,), (index,)) for index, member in enumerate(types)]


def _leaves(whole: Expression, widest: int) -> Iterator[Expression]:
    """Its parts, down to scalars or to vectors of up to `widest` components."""
    if 0 < whole.type.width <= widest:
        yield whole
    else:
        for member in members_of(whole):
            yield from _leaves(member, widest)


def _is_in_vector(target: Expression) -> bool:
    """C++ has no reference to a swizzle, nor to one component."""
    return bool(target.args) and target.args[0].type.width > 1


def _can_be_references(targets: Sequence[Expression]) -> bool:
    """GLSL copies `out` arguments back as a call ends, where Metal passes references. That is the
    same unless the function has a second way to the variable."""
    holders = [tree.holder_of(target) for target in targets]
    is_global = any(holder and holder.storage is Storage.GLOBAL for holder in holders)
    return not (is_global or len(set(holders)) < len(holders) or any(map(_is_in_vector, targets)))


def _is_by_columns(sign: str, a: Type, b: Type) -> bool:
    """Whether it is arithmetic on a matrix that Metal has no operator for."""
    return (a.is_matrix or b.is_matrix) and (sign == "/" or (sign in ("+", "-") and a is not b))


class Rewriter:
    """Changes only the top of an expression: the printer asks again for each operand.

    A result may be a sequence such as `(held = p.xz, turn(held), p.xz = held)`. The variables that
    it needs gather in `temporaries`, and the built-in functions that it lacks in `supplied`.
    """

    def __init__(self) -> None:
        self.temporaries: list[Variable] = []
        self.supplied: list[str] = []
        self._steps: list[Expression] = []
        self._spelled_out = 0

    def __call__(self, item: Expression) -> Expression:
        while (changed := self._changed(item)) is not None:
            item = _joined(",", [*self._steps, changed])
            self._steps.clear()
        return item

    def _changed(self, item: Expression) -> Expression | None:
        match item:
            case Literal() if item.type is INT and item.number == _LEAST_INT:
                # C++ reads its digits as a long.
                return rules.binary("-", _number(INT, _LEAST_INT + 1), _number(INT, 1))
            case Construct() if item.type.is_matrix:
                return self._matrix(item)
            case Construct() if item.type.width:
                return self._vector(item)
            case Construct():
                return self._aggregate(item)
            case Operation():
                return self._operation(item)
            case Call() | Builtin() if not _can_be_references(tree.targets_of(item)):
                return self._with_copies(item)
            case Builtin():
                return self._built_in(item)
        return None

    def _spell_out(self, kind: Type) -> None:
        self._spelled_out += kind.size
        if self._spelled_out > _MOST_SPELLED_OUT:
            raise Mistake("the arrays are too large")

    def _temporary(self, kind: Type) -> Expression:
        self.temporaries.append(variable := Variable("held", kind))
        return tree.Use(kind, (), variable)

    def _held(self, value: Expression) -> Expression:
        """The value, worked out once, so that it can be used many times and in any order."""
        if isinstance(value, Literal):
            return value
        self._steps.append(_assigned(temporary := self._temporary(value.type), value))
        return temporary

    def _located(self, target: Expression) -> Expression:
        """What can be assigned to, with its indices worked out once."""
        if not target.args:
            return target
        whole = self._located(target.args[0])
        if isinstance(target, Pick):
            return Pick(target.type, (whole,), target.indices)
        return Operation(target.type, (whole, self._held(target.args[1])), "[]")

    # Constructors

    def _aggregate(self, item: Construct) -> Expression:
        """A struct or an array has no constructor, so it is filled in."""
        self._spell_out(item.type)
        made = self._temporary(item.type)
        self._fill(made, item)
        return made

    def _fill(self, target: Expression, value: Expression) -> None:
        if isinstance(value, Construct) and not value.type.base:
            for member, arg in zip(members_of(target), value.args, strict=True):
                self._fill(member, arg)
        else:
            self._steps.append(_assigned(target, value))

    def _components(self, item: Construct) -> list[Expression]:
        """The scalars that it takes from its arguments."""
        scalars: list[Expression] = []
        for arg in item.args:
            scalars += _leaves(self._held(arg), 1)
        return scalars[: item.type.size]

    def _vector(self, item: Construct) -> Expression | None:
        """Metal drops no components, and converts only a lone argument."""
        kind, widths = item.type, [arg.type.width for arg in item.args]
        if widths in ([1], [kind.width]):
            return None
        if sum(widths) != kind.width or not all(widths):
            return rules.construct(kind, self._components(item))
        if all(arg.type.base == kind.base for arg in item.args):
            return None
        converted = [rules.construct(arg.type.of(kind.base), [arg]) for arg in item.args]
        return Construct(kind, tuple(converted))

    def _matrix(self, item: Construct) -> Expression | None:
        """Metal takes columns, and for a square matrix also one float or all of them."""
        kind, types = item.type, tuple(arg.type for arg in item.args)
        is_square = kind.rows == kind.length
        if types == kind.members or (is_square and set(types) == {FLOAT}):
            return None
        given: list[list[Expression]] = []
        diagonal: Expression = _number(FLOAT, 1)
        if len(types) == 1 and types[0].width == 1:
            diagonal = self._held(item.args[0])
        elif len(types) == 1 and types[0].is_matrix:
            given = [members_of(column) for column in members_of(self._held(item.args[0]))]
        else:
            scalars = self._components(item)
            given = [scalars[at : at + kind.rows] for at in range(0, kind.size, kind.rows)]
        columns = []
        for index, column in enumerate(kind.members):
            cells = [diagonal if row == index else _number(FLOAT, 0) for row in range(kind.rows)]
            if index < len(given):
                cells[: len(given[index])] = given[index]
            columns.append(rules.construct(column, cells[: kind.rows]))
        return Construct(kind, tuple(columns))

    # Operators

    def _operation(self, item: Operation) -> Expression | None:
        sign, kind, types = item.sign, item.type, [arg.type for arg in item.args]
        if sign in tree.STEPS:
            return self._step(item) if kind.base == "float" and kind is not FLOAT else None
        if len(types) == 1:
            return rules.binary("*", item.args[0], _number(FLOAT, -1)) if kind.is_matrix else None
        if sign == "?" and kind is VOID:
            # A call that becomes a sequence has a value, so both sides get one.
            sides = (_joined(",", [side, _number(INT, 0)]) for side in item.args[1:])
            return Operation(INT, (item.args[0], *sides), "?")
        if sign in ("?", "[]", ",", "="):
            return None
        a, b = item.args
        if sign == "^^":
            return Operation(BOOL, item.args, "!=")
        if sign in ("==", "!=") and a.type.width != 1:
            return self._comparison(sign, a, b)
        if sign[:2] in ("<<", ">>") and a.type.width > 1 and a.type.base != b.type.base:
            return Operation(kind, (a, rules.construct(b.type.of(kind.base), [b])), sign)
        if sign in tree.ASSIGNMENTS and (a.type.is_matrix or b.type.is_matrix):
            # `p.xy *= m` would take the swizzle by reference.
            target = self._located(a)
            return _assigned(target, rules.binary(sign[:-1], target, self._held(b)))
        return self._by_columns(sign, kind, a, b) if _is_by_columns(sign, *types) else None

    def _step(self, item: Operation) -> Expression:
        """`++` and `--` are for scalars and integer vectors."""
        target = self._located(item.args[0])
        before = self._held(target)
        step = _assigned(target, rules.binary(item.sign[1], before, _number(FLOAT, 1)))
        if item.sign.endswith("x"):
            return step
        self._steps.append(step)
        return before

    def _comparison(self, sign: str, a: Expression, b: Expression) -> Expression:
        """On vectors `==` gives a vector, and structs and arrays have none."""
        if a.type.width:
            whole, each = ("all", "equal") if sign == "==" else ("any", "notEqual")
            return _builtin(whole, _builtin(each, a, b))
        self._spell_out(a.type)
        self._spell_out(b.type)
        pairs = zip(_leaves(self._held(a), 4), _leaves(self._held(b), 4), strict=True)
        return _joined("&&" if sign == "==" else "||", [Operation(BOOL, p, sign) for p in pairs])

    def _columns(self, value: Expression, count: int) -> list[Expression]:
        held = self._held(value)
        return members_of(held) if value.type.is_matrix else [held] * count

    def _by_columns(self, sign: str, kind: Type, a: Expression, b: Expression) -> Expression:
        pairs = zip(self._columns(a, kind.length), self._columns(b, kind.length), strict=True)
        return Construct(kind, tuple(rules.binary(sign, *pair) for pair in pairs))

    # Calls

    def _with_copies(self, item: Call | Builtin) -> Expression:
        """The call, with temporaries for its `out` arguments that are then copied back."""
        targets, args, copies = tree.targets_of(item), [], []
        for arg in item.args:
            if arg in targets:
                target = self._located(arg)
                args.append(self._held(target))
                copies.append(_assigned(target, args[-1]))
            else:
                args.append(self._held(arg))
        call: Expression
        if isinstance(item, Call):
            call = Call(item.type, tuple(args), item.routine)
        else:
            call = Builtin(item.type, tuple(args), item.name)
        if item.type is VOID:
            return _joined(",", [call, *copies])
        result = self._held(call)
        self._steps += copies
        return result

    def _built_in(self, item: Builtin) -> Expression | None:
        name, kind, args = item.name, item.type, item.args
        if name in _MISSING:
            self.supplied.append(name)
            return Builtin(kind, args, f"fx_{name}")
        if name in _FOR_SCALARS_ONLY and kind.width > 1:
            return rules.binary("*", args[0], _number(FLOAT, _FOR_SCALARS_ONLY[name]))
        if name in _FOR_VECTORS_ONLY and args[0].type is FLOAT:
            wide = [rules.construct(vector("float", 2), [arg, _number(FLOAT, 0)]) for arg in args]
            if name == "refract":
                wide[2] = args[2]
            return rules.member(_builtin(name, *wide), "x")
        match name, args:
            case "normalize", (x,) if kind is FLOAT:
                return _builtin("sign", x)
            case "sign", (x,) if kind.is_whole:
                return _builtin("clamp", x, _number(INT, -1), _number(INT, 1))
            case "mix", (no, yes, test) if test.type is BOOL:
                no, yes = self._held(no), self._held(yes)
                return rules.choice(test, yes, no)
            case "matrixCompMult", (a, b):
                return self._by_columns("*", kind, a, b)
            case "outerProduct", (a, b):
                column, row = self._held(a), members_of(self._held(b))
                return Construct(kind, tuple(rules.binary("*", column, each) for each in row))
        return None
