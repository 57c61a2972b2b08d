"""Runs a program's typed tree, to build its graphs.

Both sides of a branch are run and then selected between, and loops are unrolled. A function of
scalars and vectors that changes nothing outside itself stays a function; any other is inlined.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from ...errors import CompileError
from ...glsl import host, tree
from ...glsl.rules import DERIVATIVES
from ...glsl.tree import Block, Expression, Operation, Routine, Statement, Storage, Variable
from ...glsl.types import VOID, Mistake
from ..graph import Function, Node, function_of, heaviest, walk
from ..program import Program
from .builtins import builtin
from .symbols import unit_of
from .values import Value, Values, leaves, one, paired

RESULT = "result"
MOST_STEPS = 100_000  # of running, and of nodes made, for one function with all that it calls
MOST_OPERATIONS = 200_000  # of one function, with every call written out
MOST_OPEN_TURNS = 256  # of a loop whose test is no constant
_MOST_SHARED = 32  # numbers that a function may take from globals
_RETURNED = Variable(RESULT, VOID)
_State = dict[Variable, Value]


class _TooLong(Exception):
    """Inlining would not help."""


class _Facts(NamedTuple):
    """Of a function with all that it calls. One that begins a sample has globals of its own."""

    reads: tuple[Variable, ...]
    writes: bool
    differentiates: bool
    begins: bool


@dataclass
class _Exit:
    """Where `break`, `continue` or `return` leads, and the state of what has left for there."""

    word: str
    depth: int  # how many conditions lie outside it
    kept: Sequence[Variable]
    taken: Node | None = None
    state: _State = field(default_factory=dict)


class Functions(Mapping[str, Function]):
    def __init__(self, program: Program, most_steps: int = MOST_STEPS) -> None:
        self.unit, self.build = unit_of(program), Values(may_overflow=program.is_custom)
        self.order = [f"u_{key}" for key, _ in program.uniforms]
        self.steps, self.most_steps = 0, most_steps
        self.constants: _State = {}
        self._graphs: dict[tuple[Routine, bool], Function | None] = {}
        self._facts: dict[Routine, _Facts | None] = {}
        self._errors: dict[Routine, CompileError] = {}

    def __iter__(self) -> Iterator[str]:
        names = (*self.unit.symbols, *self.unit.aliases)
        return (name for name in names if any(r.parse for r in self.unit.routines(name)))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __getitem__(self, name: str) -> Function:
        if not (routine := next((r for r in self.unit.routines(name) if r.parse), None)):
            raise KeyError(name)
        if routine in self._errors:
            raise self._errors[routine]
        self.steps = -len(self.build)
        try:
            with np.errstate(all="ignore"):
                found = self.graph(routine, is_first=True)
        except (_TooLong, RecursionError, CompileError) as error:
            deep = CompileError(routine.file, routine.line, "this is nested too deeply for nodes")
            cause = error.args[0] if isinstance(error, _TooLong) else error
            self._errors[routine] = cause if isinstance(cause, CompileError) else deep
            raise self._errors[routine] from None
        assert found
        if found.size > MOST_OPERATIONS:
            cause = f"it is too long to write out: it takes over {MOST_OPERATIONS:,} operations"
            raise CompileError(*heaviest(found), cause)
        return found

    def facts(self, routine: Routine) -> _Facts:
        if routine in self._facts:
            if (known := self._facts[routine]) is None:
                raise CompileError(routine.file, routine.line, f"'{routine.name}' calls itself")
            return known
        self._facts[routine] = None
        try:
            found = self._facts[routine] = self._gathered(routine)
        except BaseException:
            del self._facts[routine]
            raise
        return found

    def _gathered(self, routine: Routine) -> _Facts:
        reads: dict[Variable, None] = {}
        writes = differentiates = begins = False
        for item in routine.expressions:
            if isinstance(item, tree.Use):
                reads |= {item.variable: None} if _is_mutable_global(item.variable) else {}
            elif isinstance(item, tree.Call):
                begins |= item.routine.name == host.BEGIN
                if not (inner := self.facts(item.routine)).begins:
                    reads |= dict.fromkeys(inner.reads)
                    writes |= inner.writes
                    differentiates |= inner.differentiates
            elif isinstance(item, tree.Builtin):
                differentiates |= item.name in DERIVATIVES
            for target in tree.targets_of(item):
                writes |= _is_mutable_global(tree.holder_of(target))
        return _Facts(tuple(reads), writes, differentiates, begins)

    def graph(self, routine: Routine, is_first: bool = False) -> Function | None:
        """None if it must be inlined. The first function that runs sets the globals up."""
        facts = self.facts(routine)
        is_first |= facts.begins
        key = routine, is_first and bool(facts.reads)
        if self._graphs.get(key) or (key in self._graphs and not is_first):
            return self._graphs[key]
        is_plain = all(p.type.width and p.storage is Storage.LOCAL for p in routine.parameters)
        is_plain &= routine.result.width > 0
        is_apart = not (facts.writes or facts.differentiates)
        is_apart &= sum(variable.type.size for variable in facts.reads) <= _MOST_SHARED
        if is_first and not is_plain:
            raise CompileError(routine.file, routine.line, "this must take and give vectors")
        self._graphs[key] = None
        if is_first or (is_plain and is_apart):
            taken = {each.name for each in self._graphs.values() if each}
            names = (f"{routine.name}_{n}" if n > 1 else routine.name for n in count(1))
            overloads = self.unit.routines(routine.name)
            name = next(n for n in names if n not in taken or len(overloads) < 2)
            try:
                self._graphs[key] = _Run(self, routine, is_first).function(name)
            except CompileError:
                # Its arguments may settle what it cannot do alone, such as a loop's bound.
                if is_first:
                    raise
        return self._graphs[key]


def _is_mutable_global(variable: Variable | None) -> bool:
    return variable is not None and variable.storage is Storage.GLOBAL and not variable.is_const


class _Run:
    """The making of one graph."""

    def __init__(self, functions: Functions, routine: Routine, is_first: bool) -> None:
        self._functions, self._build = functions, functions.build
        self._routine, self._is_first = routine, is_first
        self._state: _State = {}
        self._is_reached = True
        self._conditions: list[Node] = []
        self._exits: list[_Exit] = []
        self._names: dict[Node, str] = {}
        self._place = routine.file, routine.line
        self._loops: list[tuple[str, int]] = []
        self._longest: tuple[int, tuple[str, int] | None] = (0, None)  # a loop's turns and place
        self._pixel: Sequence[Node] = ()  # where the sample is, and the step to the next

    def function(self, name: str) -> Function:
        routine, build = self._routine, self._build
        args = [build.input(each.name, each.type.width) for each in routine.parameters]
        try:
            shared = self._functions.facts(routine).reads
            for variable in sorted(shared, key=lambda each: each.line):
                is_given = not self._is_first
                self._state[variable] = (
                    self._inputs(variable) if is_given else self._initial(variable)
                )
            result = one(self._inlined(routine, args)[_RETURNED])
        except Mistake as mistake:
            raise CompileError(*self._place, str(mistake)) from None
        order = [*(each.name for each in routine.parameters), *self._functions.order]
        made = function_of(name, {RESULT: result}, order, self._names)
        return replace(made, place=self._longest[1] or (routine.file, routine.line))

    def _inputs(self, variable: Variable) -> Value:
        names = (f"{variable.name}_at{n or ''}" for n in count())
        return self._build.filled(
            variable.type, lambda width: self._build.input(next(names), width)
        )

    def _initial(self, variable: Variable) -> Value:
        return self._value(variable.value) if variable.value else self._build.zero(variable.type)

    def _spend(self, steps: int) -> None:
        self._functions.steps += steps
        if self._functions.steps + len(self._build) > (most := self._functions.most_steps):
            what = "this loop" if self._loops else "the shader"
            cause = f"{what} is too long to write out: it takes over {most:,} steps"
            raise _TooLong(CompileError(*(self._loops or [self._place])[0], cause))

    # Functions

    def _inlined(self, routine: Routine, args: Sequence[Value]) -> _State:
        """Its state as it returns."""
        outer, exits, place = self._state, self._exits, self._place
        self._state = {v: outer[v] for v in self._functions.facts(routine).reads if v in outer}
        shared = list(self._state)
        self._state.update(zip(routine.parameters, args, strict=True))
        self._state[_RETURNED] = self._build.zero(routine.result)
        passed_out = (each for each in routine.parameters if each.storage is not Storage.LOCAL)
        self._exits, self._place = [], (routine.file, routine.line)
        exit_ = self._open("return", [_RETURNED, *shared, *passed_out])
        self._block(routine.body)
        self._close(exit_)
        # With no loop to blame, an entry stands for the user's main function, which ends last.
        if self._is_first and routine is not self._routine and not self._longest[0]:
            self._longest = 0, (routine.file, routine.line)
        final, self._state, self._exits, self._place = self._state, outer, exits, place
        outer.update({variable: final[variable] for variable in shared})
        return final

    def _call(self, call: tree.Call) -> Value:
        routine, build = call.routine, self._build
        if not routine.parse:
            return self._of_host(routine, [one(self._value(arg)) for arg in call.args])
        args: list[Value] = []
        stores: dict[Variable, Callable[[Value], None]] = {}
        for parameter, arg in zip(routine.parameters, call.args, strict=True):
            if parameter.storage is Storage.LOCAL:
                args.append(self._value(arg))
            else:
                read, stores[parameter] = self._target(arg)
                args.append(build.zero(arg.type) if parameter.storage is Storage.OUT else read())
        given = dict(zip(routine.parameters, args, strict=True))
        facts = self._functions.facts(routine)
        # A constant int is most often a count or an index, which inlining folds away.
        is_counted = any(p.type.is_whole and one(v).op == "constant" for p, v in given.items())
        if (facts.begins or not is_counted) and (function := self._functions.graph(routine)):
            bound = {build.input(p.name, p.type.width): one(v) for p, v in given.items()}
            if not facts.begins:
                for variable in facts.reads:
                    pairs = leaves(self._inputs(variable)), leaves(self._state[variable])
                    bound.update(zip(*pairs, strict=True))
            if all(bound.get(node, node).op == "constant" for node in function.inputs):
                self._spend(function.size)
            return build.call(function, lambda node: bound.get(node, node))
        final = self._inlined(routine, args)
        for parameter, store in stores.items():
            store(final[parameter])
        return final[_RETURNED]

    def _of_host(self, routine: Routine, args: Sequence[Node]) -> Value:
        if routine.file:
            raise Mistake(f"'{routine.name}' has no body")
        if routine.name == host.BEGIN:
            self._pixel = args
        if routine.name in (host.BEGIN, host.MAY_GO_ON):
            return self._build.true
        args = args[:1] if args[1:] and args[0] is args[1] else args  # a seam that is ignored
        if routine.name == host.FOOTPRINT:
            return self._build.node("footprint", 1, args)
        key = routine.name.removeprefix("t_")
        key = key.removesuffix("_seamless") if len(routine.parameters) > 1 else key
        return self._build.node("sample", routine.result.width, args, key)

    def _derivative(self, name: str, value: Node) -> Node:
        """By working it out again one pixel on."""
        if not self._pixel or self._pixel[0].op != "input":
            raise Mistake(f"{name}() needs a pixel's neighbors, which nodes do not have here")
        build, (uv, step) = self._build, self._pixel
        alone, changes = Function("", (), {RESULT: value}), []
        for axis in {"dFdx": (0,), "dFdy": (1,)}.get(name, (0, 1)):
            self._spend(len(alone.nodes))
            moved = build.plus(uv, build.times(step, build.constant(1 - axis, axis)))
            changes.append(
                build.apply("subtract", build.inline(alone, {uv: moved}, False)[0], value)
            )
        return (
            build.plus(*(build.apply("abs", c) for c in changes))
            if len(changes) > 1
            else changes[0]
        )

    # Control

    def _open(self, word: str, kept: Sequence[Variable]) -> _Exit:
        self._exits.append(exit_ := _Exit(word, len(self._conditions), kept))
        return exit_

    def _leave(self, word: str, when: Node | None = None) -> None:
        """What left earlier for the same place, or for one further out, wins there."""
        build = self._build
        index = max(n for n, each in enumerate(self._exits) if each.word == word)
        exit_, inner = self._exits[index], self._exits[index + 1 :]
        stayed = (build.negate(each.taken) for each in inner if each.taken)
        now = build.every([*self._conditions[exit_.depth :], *stayed, when or build.true])
        state = {variable: self._state[variable] for variable in exit_.kept}
        exit_.state = self._merged(exit_.taken, exit_.state, state) if exit_.taken else state
        exit_.taken = build.either(exit_.taken, now) if exit_.taken else now
        self._is_reached = when is not None

    def _close(self, exit_: _Exit) -> None:
        self._exits.pop()
        if exit_.taken:
            arrived = exit_.state
            self._state.update(
                self._merged(exit_.taken, arrived, self._state) if self._is_reached else arrived
            )
            self._is_reached = True

    def _merged(self, test: Node, yes: _State, no: _State) -> _State:
        changed = [v for v, value in yes.items() if no.get(v, value) is not value]
        self._spend(len(yes) // 16 + sum(v.type.size for v in changed) // 4)
        return yes | {v: self._build.select(test, yes[v], no[v]) for v in changed}

    def _branch(self, test: Node, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        if test.op == "constant":
            return no() if test.is_all(0) else yes()
        before, sides = self._state, list[tuple[_State, Value]]()
        for condition, side in ((test, yes), (self._build.negate(test), no)):
            self._state, self._is_reached = dict(before), True
            self._conditions.append(condition)
            value = side()
            self._conditions.pop()
            sides += [(self._state, value)] if self._is_reached else []
        self._is_reached = bool(sides)
        if len(sides) < 2:
            self._state = sides[0][0] if sides else before
            return ()
        self._state = self._merged(test, sides[0][0], sides[1][0])
        return self._build.select(test, sides[0][1], sides[1][1])

    def _block(self, block: Block) -> Value:
        for statement in block.body:
            self._place = self._place[0], statement.line
            self._statement(statement)
            if not self._is_reached:
                break
        for statement in block.body:
            if isinstance(statement, tree.Declare):
                self._state.pop(statement.variable, None)
        return ()

    def _statement(self, item: Statement) -> None:
        self._spend(1)
        match item:
            case tree.Declare(variable=variable):
                value = self._state[variable] = self._initial(variable)
                if isinstance(value, Node):
                    self._names.setdefault(value, variable.name.rstrip("_") or "value")
            case tree.Evaluate():
                self._value(item.value)
            case tree.If():
                sides = partial(self._block, item.yes), partial(self._block, item.no)
                self._branch(one(self._value(item.test)), *sides)
            case tree.Jump():
                if item.value:
                    self._state[_RETURNED] = self._value(item.value)
                self._leave(item.word)
            case tree.Loop():
                self._loop(item)
            case tree.Switch():
                self._switch(item)
            case Block():
                self._block(item)

    def _loop(self, loop: tree.Loop) -> None:
        build, place = self._build, self._place
        for statement in loop.start.body:
            self._statement(statement)
        self._loops.append(place)
        exit_, counters = self._open("break", list(self._state)), tree.assigned_in(loop.step)
        open_turns = 0
        for turn in count():
            self._place = place
            self._spend(1)
            test = one(self._value(loop.test)) if turn or loop.tests_first else build.true
            low, high = build.range(test)
            if high <= 0:
                break
            if low <= 0:
                self._leave("break", build.negate(test))
            if low <= 0 or isinstance(loop.test, tree.Literal):
                open_turns += 1
                is_hopeless = (
                    low <= 0 and not turn and not self._is_first and self._is_endless(test)
                )
                if open_turns > MOST_OPEN_TURNS or is_hopeless:
                    raise Mistake(f"this loop has no bound within {MOST_OPEN_TURNS} turns")
            again = self._open("continue", exit_.kept)
            self._block(loop.body)
            self._close(again)
            if not self._is_reached:
                break
            if loop.step:
                self._value(loop.step)
            self._hold(exit_, counters)
        self._close(exit_)
        self._loops.pop()
        self._longest = max(self._longest, (turn, place), key=lambda pair: pair[0])

    def _is_endless(self, test: Node) -> bool:
        compared = (node.args for node in walk([test]) if node.op in ("less", "equal"))
        return not any(all(map(self._build.range.is_finite, pair)) for pair in compared)

    def _hold(self, exit_: _Exit, counters: set[Variable | None]) -> None:
        """What has left the loop stops changing. Nothing overflows then, and each turn depends on
        the last, so that Cycles holds the values of one turn at a time."""
        if not (taken := exit_.taken):
            return
        for variable in exit_.kept:
            left, now = exit_.state[variable], self._state[variable]
            is_counted = variable in counters or variable.type.is_whole
            if left is not now and not is_counted and any(n.op != "constant" for n in leaves(now)):
                held = paired(partial(self._build.apply, "select", taken), left, now)
                exit_.state[variable] = self._state[variable] = held

    def _switch(self, switch: tree.Switch) -> None:
        build, value = self._build, one(self._value(switch.value))
        labels = (label for label, _ in switch.cases if label is not None)
        hits: dict[int | None, Node] = {
            n: build.compare("==", value, build.whole(n)) for n in labels
        }
        hits[None] = build.every(map(build.negate, list(hits.values())))
        exit_, runs = self._open("break", list(self._state)), build.false
        for label, block in switch.cases:
            runs = build.either(runs, hits[label])
            self._branch(runs, partial(self._block, block), tuple)
            if not self._is_reached:
                break
        self._close(exit_)

    # Expressions

    def _value(self, item: Expression) -> Value:
        build = self._build
        self._functions.steps += 1
        if isinstance(item, tree.Use):
            return self._read(item.variable)
        if isinstance(item, tree.Literal):
            return build.whole(item.number) if item.type.is_whole else build.constant(item.number)
        if isinstance(item, Operation):
            return self._operation(item)
        if isinstance(item, tree.Call):
            return self._call(item)
        args = [self._value(arg) for arg in item.args]
        if isinstance(item, tree.Pick):
            return self._picked(args[0], item.indices)
        types = [arg.type for arg in item.args]
        if not isinstance(item, tree.Builtin):
            return build.construct(item.type, types, args)
        if item.name in DERIVATIVES:
            return self._derivative(item.name, one(args[0]))
        if item.name == "modf":
            self._target(item.args[1])[1](whole := build.truncated(one(args[0])))
            return build.apply("subtract", one(args[0]), whole)
        return builtin(build, item.name, types, args)

    def _read(self, variable: Variable) -> Value:
        if variable in self._state:
            return self._state[variable]
        if variable.storage is Storage.UNIFORM and not variable.value:
            if not variable.type.width:
                raise Mistake(f"the uniform '{variable.name}' must be a scalar or a vector")
            return self._build.input(variable.name, variable.type.width)
        if variable.storage is Storage.LOCAL:
            raise Mistake(f"'{variable.name}' is declared in another case")
        if variable not in (known := self._functions.constants):
            known[variable] = self._initial(variable)
        return known[variable]

    def _picked(self, whole: Value, indices: Sequence[int]) -> Value:
        if isinstance(whole, Node):
            return self._build.vector([self._build.part(whole, index) for index in indices])
        return whole[indices[0]]

    def _operation(self, item: Operation) -> Value:
        build, sign, args = self._build, item.sign, item.args
        if sign in tree.ASSIGNMENTS or sign in tree.STEPS:
            return self._assignment(item)
        first = self._value(args[0])
        match sign, args:
            case "?", (_, yes, no):
                return self._branch(one(first), partial(self._value, yes), partial(self._value, no))
            case (("&&" | "||"), (_, other)):
                return self._logical(sign, one(first), other)
            case "!", _:
                return build.negate(one(first))
            case "~", _:
                return build.binary("-", item.type, build.constant(-1), first)
            case "-", (_,):
                return build.binary("*", item.type, first, build.constant(-1))
        second = self._value(args[1])
        if sign == "[]":
            self._spend(0 if one(second).op == "constant" else args[0].type.size // 4)
            return build.element(first, one(second))
        if not args[0].type.width:
            self._spend(args[0].type.size)
        return second if sign == "," else build.binary(sign, args[0].type, first, second)

    def _logical(self, sign: str, first: Node, other: Expression) -> Node:
        """The right side changes things only where it is reached."""
        found: list[Node] = []

        def second() -> Value:
            found.append(one(self._value(other)))
            return ()

        self._branch(first, *((second, tuple) if sign == "&&" else (tuple, second)))
        combine = self._build.times if sign == "&&" else self._build.either
        return combine(first, found[0]) if found else first

    def _assignment(self, item: Operation) -> Value:
        sign, (target, *rest) = item.sign, item.args
        read, store = self._target(target)
        new = self._value(rest[0]) if rest else self._build.true
        if sign == "=":
            store(new)
            return new
        old = read()
        store(new := self._build.binary(sign[:-1] if rest else sign[1], target.type, old, new))
        return old if sign[0] == "x" else new

    def _target(self, item: Expression) -> tuple[Callable[[], Value], Callable[[Value], None]]:
        """How to read it, and how to assign to it. Its indices are worked out once."""
        build = self._build
        if isinstance(item, tree.Use):
            variable = item.variable
            return partial(self._read, variable), lambda new: self._state.update({variable: new})
        read, store = self._target(item.args[0])
        if isinstance(item, tree.Pick):
            indices = item.indices

            def store_picked(new: Value) -> None:
                members = build.members(whole := read())
                given = build.members(new) if isinstance(whole, Node) else [new]
                for index, member in zip(indices, given, strict=True):
                    members[index] = member
                store(build.joined(whole, members))

            return lambda: self._picked(read(), indices), store_picked
        at = one(self._value(item.args[1]))

        def store_element(new: Value) -> None:
            members = build.members(whole := read())
            places = build.places(at, len(members))
            self._spend(len(places) + len(members) // 64)
            kept = build.apply("clamp", at, build.constant(places[0]), build.constant(places[-1]))
            for place in places:
                is_it = build.true
                if len(places) > 1:
                    is_it = build.compare("==", kept, build.constant(place))
                members[place] = build.select(is_it, new, members[place])
            store(build.joined(whole, members))

        return lambda: build.element(read(), at), store_element
