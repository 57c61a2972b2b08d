"""How much work a shader is for a GPU, and which of its loops need a cap."""

import math
from typing import NamedTuple

from ..errors import CompileError
from . import MOST_TURNS, tree
from .tree import Expression, Loop, Operation, Routine, Statement, Use

_MOST_INLINED = 300_000  # drivers inline every call
_DEEPEST_CALLS = 48


class _Work(NamedTuple):
    turns: float  # of the loops that have no cap
    size: int
    depth: int  # of calls


class Workload:
    def __init__(self) -> None:
        self.capped: dict[Loop, float] = {}  # what one turn costs
        self.routines: dict[Routine, _Work] = {}  # each after those that it calls
        self._open: list[Routine] = []

    def of_routine(self, routine: Routine) -> _Work:
        if routine not in self.routines:
            if routine in self._open:
                cause = f"'{routine.name}' calls itself, which GLSL does not allow"
                raise CompileError(routine.file, routine.line, cause)
            self._open.append(routine)
            too_deep = len(self._open) > _DEEPEST_CALLS
            work = _Work(0, 0, len(self._open)) if too_deep else self.of(routine.body)
            if work.size > _MOST_INLINED or work.depth > _DEEPEST_CALLS:
                cause = f"'{routine.name}' is too large, with all that it calls written out"
                raise CompileError(routine.file, routine.line, cause)
            self.routines[self._open.pop()] = work._replace(depth=work.depth + 1)
        return self.routines[routine]

    def of(self, root: Statement | Expression | None) -> _Work:
        found, left, size = list[_Work](), [root], 0
        while left:
            item, size = left.pop(), size + 1
            if isinstance(item, Loop):
                found += self.of(item.start), self._of_loop(item)
            elif isinstance(item, Statement):
                left += tree.parts_of(item)
            elif item:
                left += item.args
                found += [self.of_routine(item.routine)] if isinstance(item, tree.Call) else []
        turns, sizes, depths = zip(_Work(0, size, 0), *found, strict=True)
        return _Work(sum(turns), sum(sizes), max(depths))

    def _of_loop(self, loop: Loop) -> _Work:
        turns, sizes, depths = zip(*map(self.of, (loop.test, loop.step, loop.body)), strict=True)
        each = 1 + sum(turns)
        if (total := each * self._turns(loop)) > MOST_TURNS:
            self.capped[loop], total = each, 0
        return _Work(total, sum(sizes), max(depths))

    def _turns(self, loop: Loop) -> float:
        """Infinite unless it plainly counts from one constant to another."""
        match loop.start.body, loop.test, loop.step:
            case (
                [tree.Declare(variable=counter)],
                Operation(sign="<" | "<=" | ">" | ">=" as sign, args=(Use() as tested, bound)),
                Operation(sign=move, args=(Use() as moved, *by)),
            ) if counter is tested.variable is moved.variable and counter.type.base != "uint":
                first, last = (
                    tree.number_in(counter.value) if counter.value else 0,
                    tree.number_in(bound),
                )
                pace = tree.number_in(by[0]) if by else 1
            case _:
                return math.inf
        is_step = move in ("+=", "-=", *tree.STEPS) and counter not in tree.assigned_in(loop.body)
        if first is None or last is None or not pace or not is_step:
            return math.inf
        pace *= -1 if "-" in move else 1
        # A step that is small beside the counter is lost in rounding.
        if (pace > 0) != ("<" in sign) or max(abs(first), abs(last)) > min(1e6 * abs(pace), 1e9):
            return math.inf
        return max((last - first) / pace, 0) + 1
