"""A typed tree as GLSL that is safe to join to ours and to give to any driver.

Every name is new, every variable starts at zero, a loop with no plain bound has a cap, and what
is never reached is left out. Statements keep their lines.
"""

import re
from collections.abc import Iterable, Sequence

from ..errors import CompileError
from . import tree
from .parser import Unit
from .preprocessor import PRECEDENCE
from .rules import DERIVATIVES
from .tree import Block, Expression, Operation, Routine, Statement, Storage, Variable
from .types import VOID, Type
from .workload import Workload

START = "fx_start"  # gives the user's globals their initial values; this defines it
_COMMA, _ASSIGNMENT, _CHOICE, _SIGNED, _ATOM = -2, -1, 0, 20, 21
_LONGEST = 1_000_000  # characters
_Named = Variable | Routine | Type


class Printer:
    """`given` has the text that stands for a variable. A host's uniform stands for its initial
    value; one without, and a function without a body, keep their names."""

    def __init__(self, unit: Unit, roots: Sequence[Routine], file: str) -> None:
        self._unit, self._file = unit, file
        self.given: dict[Variable, str] = {}
        self.reached: set[Variable] = set()
        self._varying: set[Variable] = set()
        self._globals = [item for _, _, item in unit.items if isinstance(item, Variable)]
        for variable in self._globals:
            is_fixed = variable.storage is Storage.GLOBAL and not variable.is_assigned
            if not (is_fixed and self._is_constant(variable.value)):
                self._varying.add(variable)
        self.workload = Workload()
        self._reach(roots)
        self._names: dict[_Named, str] = {}
        self._counts: dict[str, int] = {}
        self._lines: dict[str, list[list[str]]] = {}
        self._into: list[list[str]] = []
        self._line = self._length = 0

    def _is_constant(self, value: Expression | None) -> bool:
        return value is not None and not any(
            isinstance(item, tree.Call)
            or (
                isinstance(item, tree.Use)
                and (item.variable in self._varying or not item.variable.file)
            )
            or (isinstance(item, tree.Builtin) and item.name in DERIVATIVES)
            or (isinstance(item, Operation) and item.sign == ",")
            for item in tree.expressions_in(value)
        )

    def _reach(self, roots: Sequence[Routine]) -> None:
        left: list[Routine | Variable] = list(roots)
        seen = set(left)
        while left:
            if isinstance(symbol := left.pop(), Variable):
                self.reached.add(symbol)
                items: Iterable[Expression] = tree.expressions_in(symbol.value)
            elif symbol.file == self._file and not symbol.parse:
                raise CompileError(symbol.file, symbol.line, f"'{symbol.name}' has no body")
            else:
                self.workload.of_routine(symbol)
                items = symbol.expressions
            for item in items:
                found: Routine | Variable | None = (
                    item.routine if isinstance(item, tree.Call) else None
                )
                if isinstance(item, tree.Use) and item.variable.storage in _SHARED:
                    found = item.variable
                if found and found not in seen:
                    seen.add(found)
                    left.append(found)

    def texts(self, last: str) -> dict[str, str]:
        """By file. START goes at the top of the file `last`."""

        for file, line, item in self._unit.items:
            self._go(file, line)
            if isinstance(item, Type):
                members = (f"{self._declared(t, f'm{n}')};" for n, t in enumerate(item.members))
                self._put(f"struct {self.name(item)} {{ {' '.join(members)} }};")
            elif isinstance(item, Variable):
                self._global(item)

        ordered = [item for _, _, item in self._unit.items if item in self.workload.routines]
        declared: set[Routine] = set()
        self._go(last, 1)
        own = (v for v in self._globals if v.file == self._file and self._is_mutable(v))
        resets = (f"{self.name(v)} = {self._initial(v)};" for v in own)
        self._put(f"void {START}() {{ {' '.join(resets)} }}")
        for routine in (item for item in ordered if isinstance(item, Routine)):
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

    def name(self, symbol: _Named) -> str:
        if symbol not in self._names:
            stem = re.sub("_+", "_", symbol.name[:40]).strip("_") or "value"
            is_local = isinstance(symbol, Variable) and symbol.storage not in _SHARED
            # No word of any driver's ends in one underscore.
            stem = f"own_{stem}" if not is_local or stem.lower()[:3] in ("gl_", "gl") else stem
            while (name := f"{stem}{self._counts.get(stem, '')}{'_' * is_local}") in self._counts:
                self._counts[stem] = self._counts.get(stem, 1) + 1
            self._counts.setdefault(name, 1)
            self._names[symbol] = name
        return self._names[symbol]

    def _type(self, kind: Type) -> str:
        if kind.element and kind.is_array:
            return f"{self._type(kind.element)}[{kind.length}]"
        return self.name(kind) if kind.fields else kind.name

    def _declared(self, kind: Type, name: str) -> str:
        if kind.element and kind.is_array:
            return f"{self._type(kind.element)} {name}[{kind.length}]"
        return f"{self._type(kind)} {name}"

    def _zero(self, kind: Type) -> str:
        self._length += 4
        if self._length > _LONGEST:
            raise CompileError(self._at, self._line, "the arrays are too large")
        if kind.base:
            zero = {"float": "0.0", "int": "0", "uint": "0u", "bool": "false"}[kind.base]
            return zero if kind.width == 1 else f"{kind.name}({zero})"
        return f"{self._type(kind)}({', '.join(map(self._zero, kind.members))})"

    def _initial(self, variable: Variable) -> str:
        return self._text(variable.value) if variable.value else self._zero(variable.type)

    def _is_stored(self, variable: Variable) -> bool:
        is_global = variable.storage is Storage.GLOBAL and variable not in self.given
        return is_global and variable in self.reached

    def _is_mutable(self, variable: Variable) -> bool:
        return self._is_stored(variable) and variable in self._varying

    def _global(self, variable: Variable) -> None:
        if self._is_stored(variable):
            declared = self._declared(variable.type, self.name(variable))
            is_mutable = variable in self._varying
            self._put(
                f"{declared};" if is_mutable else f"const {declared} = {self._initial(variable)};"
            )

    def _head(self, routine: Routine) -> str:
        words = {Storage.OUT: "out ", Storage.INOUT: "inout "}
        listed = (
            words.get(each.storage, "") + self._declared(each.type, self.name(each))
            for each in routine.parameters
        )
        return f"{self._type(routine.result)} {self.name(routine)}({', '.join(listed)})"

    def _routine(self, routine: Routine) -> None:
        self._put(f"{self._head(routine)} {{")
        for each in routine.parameters:
            if each.storage is Storage.OUT:
                self._put(f"{self.name(each)} = {self._zero(each.type)};")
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
                declared = self._declared(variable.type, self.name(variable))
                self._put(f"{declared} = {self._initial(variable)};")
            case tree.Evaluate(value=value):
                self._put(f"{self._text(value, _COMMA)};")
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
        if loop in self.workload.capped:
            test = f"({test}) && fx_may_go_on({self.workload.capped[loop]:.1f})"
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
        for _, block in switch.cases:
            for each in (s.variable for s in block.body if isinstance(s, tree.Declare)):
                self._put(
                    f"{self._declared(each.type, self.name(each))} = {self._zero(each.type)};"
                )
        self._put(f"switch (int({self._text(switch.value)})) {{")
        for label, block in switch.cases:
            self._put("default:" if label is None else f"case {label}:", block.line)
            for each_ in block.body:
                if isinstance(each_, tree.Declare):
                    self._put(
                        f"{self.name(each_.variable)} = {self._initial(each_.variable)};",
                        each_.line,
                    )
                else:
                    self._statement(each_)
        self._put("break; } }" if switch.cases else "} }")

    def _text(self, item: Expression, level: int = _ASSIGNMENT) -> str:
        text, binding = self._expression(item)
        return text if binding >= level else f"({text})"

    def _expression(self, item: Expression) -> tuple[str, int]:
        match item:
            case tree.Literal(number=number):
                forms = {"float": repr(float(number)), "bool": str(bool(number)).lower()}
                text = (
                    forms.get(item.type.base) or f"{int(number)}{'u' * (item.type.base == 'uint')}"
                )
                return text, _SIGNED - 1 if text[0] == "-" else _ATOM
            case tree.Use(variable=variable):
                if variable in self.given:
                    return self.given[variable], _ATOM
                if variable.storage is Storage.UNIFORM and variable.value:
                    return self._expression(variable.value)
                is_outside = variable.storage is Storage.UNIFORM
                return variable.name if is_outside else self.name(variable), _ATOM
            case Operation():
                return self._operation(item.sign, item.args)
            case tree.Pick(args=(whole,), indices=indices):
                letters = (
                    "".join("xyzw"[i] for i in indices) if whole.type.base else f"m{indices[0]}"
                )
                return f"{self._text(whole, _ATOM)}.{letters}", _ATOM
            case tree.Builtin(name=name):
                pass
            case tree.Call(routine=routine):
                name = self.name(routine) if routine.parse else routine.name
            case _:
                name = self._type(item.type)
        return f"{name}({', '.join(map(self._text, item.args))})", _ATOM

    def _operation(self, sign: str, args: Sequence[Expression]) -> tuple[str, int]:
        text = self._text
        if len(args) == 1:
            operand = text(args[0], _ATOM)
            return sign.replace("x", operand) if "x" in sign else sign + operand, _SIGNED
        if sign == "[]":
            return f"{text(args[0], _ATOM)}[{self._index(*args)}]", _ATOM
        if sign == "?":
            return f"{text(args[0], 1)} ? {text(args[1])} : {text(args[2], _CHOICE)}", _CHOICE
        if sign in tree.ASSIGNMENTS:
            return f"{text(args[0], _SIGNED)} {sign} {text(args[1])}", _ASSIGNMENT
        level = PRECEDENCE.get(sign, _COMMA)
        return f"{text(args[0], level)} {sign} {text(args[1], level + 1)}", level

    def _index(self, whole: Expression, at: Expression) -> str:
        """Kept inside the array, as WebGL does."""
        if isinstance(at, tree.Literal):
            return self._text(at)
        return f"clamp(int({self._text(at)}), 0, {(whole.type.length or whole.type.width) - 1})"


_SHARED = (Storage.GLOBAL, Storage.UNIFORM)
