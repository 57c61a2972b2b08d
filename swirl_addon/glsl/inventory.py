"""What a user's shader reaches from its entry points, and the new name of each of its symbols."""

import re
from collections.abc import Container, Iterable, Sequence

from ..errors import CompileError
from . import tree
from .parser import Unit
from .rules import DERIVATIVES
from .tree import Expression, Routine, Storage, Variable
from .types import Type
from .workload import Workload

_SHARED = (Storage.GLOBAL, Storage.UNIFORM)


def is_constant(value: Expression | None, mutable: Container[Variable]) -> bool:
    """Whether GLSL takes it as the value of a `const` global."""
    for item in tree.expressions_in(value):
        match item:
            case tree.Call() | tree.Operation(sign=","):
                return False
            case tree.Use(variable=variable) if variable in mutable or not variable.file:
                return False
            case tree.Builtin(name=name) if name in DERIVATIVES:
                return False
    return value is not None


class Inventory:
    """`file` is the user's. `given` has the text that stands for a variable."""

    def __init__(self, unit: Unit, roots: Sequence[Routine], file: str) -> None:
        self.unit, self.file = unit, file
        self.given: dict[Variable, str] = {}
        self.reached: set[Variable] = set()  # globals and uniforms
        self.mutable: set[Variable] = set()  # the globals that cannot be `const`
        self.workload = Workload()
        self._globals = [item for _, _, item in unit.items if isinstance(item, Variable)]
        for variable in self._globals:
            is_fixed = variable.storage is Storage.GLOBAL and not variable.is_assigned
            if not (is_fixed and is_constant(variable.value, self.mutable)):
                self.mutable.add(variable)
        self._reach(roots)
        self._names: dict[Variable | Routine | Type, str] = {}
        self._counts: dict[str, int] = {}

    def _reach(self, roots: Sequence[Routine]) -> None:
        left: list[Routine | Variable] = list(roots)
        seen = set(left)
        while left:
            if isinstance(symbol := left.pop(), Variable):
                self.reached.add(symbol)
                items: Iterable[Expression] = tree.expressions_in(symbol.value)
            elif symbol.file == self.file and not symbol.parse:
                raise CompileError(symbol.file, symbol.line, f"'{symbol.name}' has no body")
            else:
                self.workload.of_routine(symbol)
                items = symbol.expressions
            for item in items:
                found: Routine | Variable | None = None
                if isinstance(item, tree.Call):
                    found = item.routine
                elif isinstance(item, tree.Use) and item.variable.storage in _SHARED:
                    found = item.variable
                if found and found not in seen:
                    seen.add(found)
                    left.append(found)

    def stored_globals(self) -> list[Variable]:
        """The globals that need a declaration, in their order."""
        declared = self.reached - self.given.keys()
        return [v for v in self._globals if v.storage is Storage.GLOBAL and v in declared]

    def name(self, symbol: Variable | Routine | Type) -> str:
        """A name that no other symbol has, and that no driver reserves."""
        if symbol not in self._names:
            stem = re.sub("_+", "_", symbol.name[:40]).strip("_") or "value"
            is_local = isinstance(symbol, Variable) and symbol.storage not in _SHARED
            if not is_local or stem.lower()[:3] in ("gl_", "gl"):
                stem = f"own_{stem}"
            # No word of any driver's ends in one underscore.
            suffix = "_" if is_local else ""
            while (name := f"{stem}{self._counts.get(stem, '')}{suffix}") in self._counts:
                self._counts[stem] = self._counts.get(stem, 1) + 1
            self._counts.setdefault(name, 1)
            self._names[symbol] = name
        return self._names[symbol]
