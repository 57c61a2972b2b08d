"""Cuts a screen effect into the steps that Blender's compositor runs fastest.

The compositor runs a stretch of Math nodes as one operation, with no image in between. Any other
node ends the stretch: a group, a Map UV, or a Math node that works on single values. Every value
that is still needed is then written to a full-size image, which takes as long as twenty additions.
So all single values are worked out first, and the rest is cut into long **kernels** of per-pixel
arithmetic alone, with the image reads between them.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from .cuts import best_done_before
from .flattening import Flattening
from .graph import Builder, Function, Node, function_of, walk
from .grids import FRAME, Grids

_READS = ("sample", "from_grid", "grid")  # Each of these is a node between two kernels.
_LONGEST = 130  # Blender takes worse than quadratic time to fill one node tree.


class Kernel(NamedTuple):
    """The function's inputs and outputs stand for these nodes of the whole graph."""

    function: Function
    takes: tuple[Node, ...]
    gives: tuple[Node, ...]


class Plan(NamedTuple):
    function: Function
    once: Kernel  # This works out the single values.
    steps: tuple[Kernel | Node, ...]  # A node is an image read.
    outputs: Mapping[str, Node]
    inputs: tuple[Node, ...]


def _stored(node: Node) -> Node:
    """Gives the image that holds a value. Each kernel takes a color or a vector apart itself."""
    return node.args[0] if node.op == "part" else node


def _as_step(build: Builder, output: Node) -> Node:
    """Makes sure that a node gives the output, also where it is a constant or part of an image."""
    if output.op in ("constant", "part"):
        return build.node("add", output.width, [output, build.constant(0.0)])
    return output


class _Planner:
    def __init__(self, function: Function, flattening: Flattening) -> None:
        self._function, self._name = function, function.name
        placed = Grids(flattening).placed(flattening.outputs(function))
        results = (_as_step(flattening.build, node) for node in placed)
        self._outputs = dict(zip(function.outputs, results, strict=True))
        self._varies, self._names = flattening.varies, flattening.names
        self._order = [node.data for node in function.inputs]
        self._nodes = flattening.in_written_order(self._outputs.values())
        self._args = {node: self._taken_by(node) for node in self._nodes if self._is_step(node)}
        self._readers: dict[Node, list[Node]] = {node: [] for node in self._nodes}
        for node, args in self._args.items():
            for arg in args:
                self._readers[arg].append(node)

    def _is_step(self, node: Node) -> bool:
        return self._varies(node) and node.op not in ("input", "part")

    def _taken_by(self, node: Node) -> list[Node]:
        """Gives the images and the single values that a step takes."""
        found = (_stored(arg) if self._varies(arg) else arg for arg in node.args)
        return [arg for arg in dict.fromkeys(found) if arg.op != "constant"]

    def plan(self) -> Plan:
        runs, done = list[list[Node]](), set[Node]()
        # Blender skips a kernel that only an unused output needs, so each output has its own.
        for output in self._outputs.values():
            needed = set(walk([output])) - done
            steps = [node for node in self._args if node in needed]
            done.update(steps)
            for of_one_grid in self._by_grid(steps):
                runs += self._runs(of_one_grid)
        planned = [run[0] if run[0].op in _READS else self._kernel(run) for run in runs]
        used = [*(node for node in self._nodes if self._readers[node]), *self._outputs.values()]
        singles = [n for n in used if not self._varies(n) and n.op not in ("input", "constant")]
        named = {f"value_{index}": node for index, node in enumerate(dict.fromkeys(singles), 1)}
        once = function_of(f"{self._name} Settings", named, self._order, self._names)
        inputs = function_of("", self._outputs, self._order).inputs
        first = Kernel(once, once.inputs, tuple(named.values()))
        return Plan(self._function, first, tuple(planned), self._outputs, inputs)

    def _by_grid(self, steps: Sequence[Node]) -> list[list[Node]]:
        """Sorts the steps by their grid. Each grid comes before those that read it."""
        grids: dict[Node, Node | None] = {}
        for node in filter(self._varies, self._nodes):
            source = next(filter(self._varies, node.args), None)
            grids[node] = node if node.op == "grid" else grids[source] if source else None
        found: dict[Node | None, list[Node]] = {}
        for node in reversed(steps):
            found.setdefault(grids[node], []).append(node)
        return [each[::-1] for each in reversed(found.values())]

    def _runs(self, steps: Sequence[Node]) -> Iterator[list[Node]]:
        """Yields each read alone, and the arithmetic before it in runs that fit a kernel."""
        own, done = set(steps), set[Node]()
        readers = {node: [each for each in self._readers[node] if each in own] for node in steps}
        for read in (node for node in steps if node.op in _READS):
            left = [node for node in steps if node not in done]
            needed = own.intersection(walk(read.args)) - done
            done |= needed
            can_be_done: dict[Node, None] = {}
            for node in left:
                waits = (
                    a in own and a not in done and a not in can_be_done for a in self._args[node]
                )
                if node not in done and node.op not in _READS and not any(waits):
                    can_be_done[node] = None
            done.update(best_done_before(list(can_be_done), done, self._args, readers))
            yield from self._cut([node for node in left if node in done])
            yield [read]
            done.add(read)
        yield from self._cut([node for node in steps if node not in done])

    def _cut(self, run: list[Node]) -> Iterator[list[Node]]:
        """Cuts a long run where the fewest values cross."""
        while len(run) > _LONGEST:
            place, changes = {node: index for index, node in enumerate(run)}, [0] * (len(run) + 1)
            for index, node in enumerate(run):
                last = max((place.get(each, 0) for each in self._readers[node]), default=0)
                if last > index:
                    changes[index + 1] += 1
                    changes[last + 1] -= 1
            crossing = list(accumulate(changes))
            length = min(range(_LONGEST, _LONGEST // 2, -1), key=crossing.__getitem__)
            yield run[:length]
            run = run[length:]
        if run:
            yield run

    def _kernel(self, run: list[Node]) -> Kernel:
        build, own = Builder(), set(run)
        outside = (arg for node in run for arg in self._args[node] if arg not in own)
        takes = tuple(dict.fromkeys(outside))
        copies = {node: build.input(f"in_{n}", node.width) for n, node in enumerate(takes, 1)}
        inputs = tuple(copies.values())

        def copy_of(arg: Node) -> Node:
            if arg in copies or arg.op == "constant":
                return copies.get(arg, arg)
            return build.part(copies[arg.args[0]], arg.data)

        for node in run:
            copies[node] = build.node(node.op, node.width, [*map(copy_of, node.args)], node.data)
        results = set(self._outputs.values())
        gives = tuple(n for n in run if n in results or not own.issuperset(self._readers[n]))
        outputs = {f"out_{index}": copies[node] for index, node in enumerate(gives, 1)}
        names = {copies[node]: self._names[node] for node in run if node in self._names}
        return Kernel(Function(f"{self._name} Kernel", inputs, outputs, names), takes, gives)


@lru_cache(maxsize=64)
def plan_of(function: Function, per_pixel: frozenset[str], heeds_marks: bool) -> Plan:
    """See `Flattening` for the arguments."""
    return _Planner(function, Flattening({*per_pixel, FRAME}, heeds_marks)).plan()
