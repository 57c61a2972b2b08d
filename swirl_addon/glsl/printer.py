"""A typed tree as GLSL that is safe to join to ours, for the compiler to read.

Every name is new, every variable starts at zero, a loop with no plain bound has a cap, and what
is never reached is left out. Statements keep their lines. A GPU gets the text of gpu_printer.py.
"""

from collections.abc import Sequence

from ..errors import CompileError
from . import rules, tree
from .inventory import Inventory
from .preprocessor import PRECEDENCE, wrapped
from .tree import Block, Expression, Operation, Routine, Statement, Storage, Variable
from .types import VOID, Type, vector

START = "fx_start"  # gives the user's globals their initial values; this defines it
_COMMA, _ASSIGNMENT, _CHOICE, _SIGNED, ATOM = -2, -1, 0, 20, 21
_MOST_ZEROS = 250_000


def _literal(kind: Type, number: float) -> str:
    match kind.base:
        case "float":
            return repr(float(number))
        case "bool":
            return "true" if number else "false"
        case "uint":
            return f"{int(number)}u"
    return str(int(number))


class Printer:
    """A uniform with an initial value stands for that value. One without, and a function without
    a body, keep their names."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory, self._name = inventory, inventory.name
        self._lines: dict[str, list[list[str]]] = {}
        self._into: list[list[str]] = []
        self._at = inventory.file
        self._line = self._zeros = 0

    def texts(self, last: str) -> dict[str, str]:
        """By file. START goes at the top of the file `last`."""
        inventory = self._inventory
        stored = inventory.stored_globals()
        to_declare = set(stored)
        for file, line, item in inventory.unit.items:
            self._go(file, line)
            if isinstance(item, Type):
                self._put(f"struct {self._name(item)} {{ {self._members(item)} }};")
            elif isinstance(item, Variable) and item in to_declare:
                self._global(item)
        self._go(last, 1)
        own = (v for v in stored if v.file == inventory.file and v in inventory.mutable)
        resets = (f"{self._name(v)} = {self._initial(v)};" for v in own)
        self._put(f"void {START}() {{ {' '.join(resets)} }}")
        declared: set[Routine] = set()
        for _, _, routine in inventory.unit.items:
            if not (isinstance(routine, Routine) and routine in inventory.workload.routines):
                continue
            self._go(routine.file, routine.line)
            declared.add(routine)
            called = (item.routine for item in routine.expressions if isinstance(item, tree.Call))
            for early in dict.fromkeys(r for r in called if r.parse and r not in declared):
                self._put(f"{self._head(early)};")
                declared.add(early)
            self._routine(routine)
        return {file: "\n".join(map(" ".join, lines)) + "\n" for file, lines in self._lines.items()}

    def _go(self, file: str, line: int) -> None:
        self._into, self._at, self._line = self._lines.setdefault(file, []), file, line

    def _put(self, text: str, line: int = 0) -> None:
        self._line = max(self._line, line)
        self._into += ([] for _ in range(self._line - len(self._into)))
        self._into[self._line - 1].append(text)

    def _type(self, kind: Type) -> str:
        if kind.element and kind.is_array:
            return f"{self._type(kind.element)}[{kind.length}]"
        return self._name(kind) if kind.fields else kind.name

    def _declared(self, kind: Type, name: str) -> str:
        if kind.element and kind.is_array:
            return f"{self._type(kind.element)} {name}[{kind.length}]"
        return f"{self._type(kind)} {name}"

    def _members(self, struct: Type) -> str:
        return " ".join(f"{self._declared(t, f'm{n}')};" for n, t in enumerate(struct.members))

    def _zero_value(self, kind: Type) -> Expression:
        self._zeros += 1
        if self._zeros > _MOST_ZEROS:
            raise CompileError(self._at, self._line, "the arrays are too large")
        if kind.base:
            return rules.construct(kind, [tree.Literal(vector(kind.base, 1), (), 0)])
        return tree.Construct(kind, tuple(map(self._zero_value, kind.members)))

    def _zero(self, kind: Type) -> str:
        return self._text(self._zero_value(kind))

    def _initial(self, variable: Variable) -> str:
        return self._text(variable.value) if variable.value else self._zero(variable.type)

    def _global(self, variable: Variable) -> None:
        declared = self._declared(variable.type, self._name(variable))
        if variable in self._inventory.mutable:
            self._put(f"{declared};")
        else:
            self._put(f"const {declared} = {self._initial(variable)};")

    def _head(self, routine: Routine) -> str:
        words = {Storage.OUT: "out ", Storage.INOUT: "inout "}
        listed = (
            words.get(each.storage, "") + self._declared(each.type, self._name(each))
            for each in routine.parameters
        )
        return f"{self._type(routine.result)} {self._name(routine)}({', '.join(listed)})"

    def _routine(self, routine: Routine) -> None:
        self._put(f"{self._head(routine)} {{")
        for each in routine.parameters:
            if each.storage is Storage.OUT:
                self._put(f"{self._name(each)} = {self._zero(each.type)};")
        body = routine.body.body
        for statement in body:
            self._statement(statement)
        if routine.result is not VOID and not (body and isinstance(body[-1], tree.Jump)):
            self._put(f"return {self._zero(routine.result)};")
        self._put("}")

    def _block(self, head: str, block: Block, line: int, tail: str = "") -> None:
        self._put(f"{head}{{", line)
        for statement in block.body:
            self._statement(statement)
        self._put(f"}}{tail}")

    def _statement(self, item: Statement) -> None:
        line = self._line = max(item.line, self._line)
        match item:
            case Block():
                self._block("", item, line)
            case tree.Declare(variable=variable):
                declared = self._declared(variable.type, self._name(variable))
                self._put(f"{declared} = {self._initial(variable)};")
            case tree.Evaluate(value=value):
                # C++ would read `vec2(a);` as a declaration, so only these go without parentheses.
                is_plain = isinstance(value, tree.Call) or tree.targets_of(value)
                self._put(f"{self._text(value, _COMMA if is_plain else ATOM + 1)};")
            case tree.If():
                self._block(f"if ({self._text(item.test, _COMMA)}) ", item.yes, line)
                if item.no.body:
                    self._block("else ", item.no, item.no.line)
            case tree.Loop():
                self._loop(item)
            case tree.Switch():
                self._switch(item)
            case tree.Jump(value=result) if result and result.type is VOID:
                self._put(f"{self._text(result, _COMMA)}; return;")
            case tree.Jump(value=result):
                self._put(
                    f"{item.word} {self._text(result, _COMMA)};" if result else f"{item.word};"
                )

    def _loop(self, loop: tree.Loop) -> None:
        test = self._text(loop.test, _COMMA)
        if loop in self._inventory.workload.capped:
            test = f"({test}) && fx_may_go_on({self._inventory.workload.capped[loop]:.1f})"
        if not loop.tests_first:
            self._block("do ", loop.body, loop.line, f" while ({test});")
            return
        self._put("{")
        for statement in loop.start.body:
            self._statement(statement)
        step = self._text(loop.step, _COMMA) if loop.step else ""
        self._block(f"for (; {test}; {step}) ", loop.body, loop.line, " }")

    def _switch(self, switch: tree.Switch) -> None:
        """A case may use what an earlier one declared, so all is declared before the first."""
        self._put("{")
        for variable in tree.declared_in_cases(switch):
            declared = self._declared(variable.type, self._name(variable))
            self._put(f"{declared} = {self._zero(variable.type)};")
        self._put(f"switch (int({self._text(switch.value)})) {{")
        for label, block in switch.cases:
            self._put("default:" if label is None else f"case {wrapped(label)}:", block.line)
            for each in block.body:
                if isinstance(each, tree.Declare):
                    variable = each.variable
                    self._put(f"{self._name(variable)} = {self._initial(variable)};", each.line)
                else:
                    self._statement(each)
        self._put("break; } }" if switch.cases else "} }")

    def _text(self, item: Expression, level: int = _ASSIGNMENT) -> str:
        text, binding = self._expression(self._rewritten(item))
        return text if binding >= level else f"({text})"

    def _rewritten(self, item: Expression) -> Expression:
        """What is printed in its place."""
        return item

    def _expression(self, item: Expression) -> tuple[str, int]:
        match item:
            case tree.Literal(number=number):
                text = _literal(item.type, number)
                return text, _SIGNED - 1 if text[0] == "-" else ATOM
            case tree.Use(variable=variable):
                if variable in self._inventory.given:
                    return self._inventory.given[variable], ATOM
                if variable.storage is Storage.UNIFORM and variable.value:
                    return self._expression(self._rewritten(variable.value))
                is_outside = variable.storage is Storage.UNIFORM
                return variable.name if is_outside else self._name(variable), ATOM
            case Operation():
                return self._operation(item.sign, item.args)
            case tree.Pick(args=(whole,), indices=indices):
                letters = (
                    "".join("xyzw"[i] for i in indices) if whole.type.base else f"m{indices[0]}"
                )
                return f"{self._text(whole, ATOM)}.{letters}", ATOM
            case tree.Builtin(name=name):
                pass
            case tree.Call(routine=routine):
                name = self._name(routine) if routine.parse else routine.name
            case _:
                name = self._type(item.type)
        return f"{name}({', '.join(map(self._text, item.args))})", ATOM

    def _operation(self, sign: str, args: Sequence[Expression]) -> tuple[str, int]:
        text = self._text
        if len(args) == 1:
            operand = text(args[0], ATOM)
            return sign.replace("x", operand) if "x" in sign else sign + operand, _SIGNED
        if sign == "[]":
            return f"{self._indexed(args[0])}[{self._index(*args)}]", ATOM
        if sign == "?":
            return f"{text(args[0], 1)} ? {text(args[1])} : {text(args[2], _CHOICE)}", _CHOICE
        if sign in tree.ASSIGNMENTS:
            return f"{text(args[0], _SIGNED)} {sign} {text(args[1])}", _ASSIGNMENT
        level = PRECEDENCE.get(sign, _COMMA)
        return f"{text(args[0], level)} {sign} {text(args[1], level + 1)}", level

    def _indexed(self, whole: Expression) -> str:
        return self._text(whole, ATOM)

    def _index(self, whole: Expression, at: Expression) -> str:
        """Kept inside the array, as WebGL does."""
        if isinstance(at, tree.Literal):
            return self._text(at)
        return f"clamp(int({self._text(at)}), 0, {(whole.type.length or whole.type.width) - 1})"
