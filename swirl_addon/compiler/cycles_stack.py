"""How many floats Cycles holds at once for a function's nodes. Past 255 it renders black."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from .graph import Node, walk

_ON_VECTORS = frozenset(
    (
        *("add", "subtract", "multiply", "divide", "min", "max", "abs", "floor", "ceil", "sin"),
        *("select", "clamp", "input", "call", "sample"),
    )
)
_LATE = ("sample", "smoothstep")  # Blender 4.5 adds a node of its own after these
_SHARED_READ = 5  # floats more, as measured in 4.5, for an image read that both outputs need


def works_on_vectors(node: Node) -> bool:
    """Whether one shader node gives its first three components. Any other takes one for each."""
    return node.args[2].width == 1 if node.op == "mix" else node.op in _ON_VECTORS


class _Step(NamedTuple):
    """One shader node."""

    reads: tuple[int, ...]
    floats: int
    is_late: bool


def _steps(
    outputs: Sequence[Node], varying: Collection[str], shared: Collection[Node]
) -> tuple[list[_Step], list[set[int]]]:
    """Each after those that it reads, and those that give each output. Cycles folds away whatever
    depends on no `varying` input."""
    steps: list[_Step] = []
    homes: dict[Node, list[int | None]] = {}  # the step that gives each component

    def step(node: Node, given: Iterable[int | None], floats: int) -> int | None:
        reads = tuple(dict.fromkeys(each for each in given if each is not None))
        if not (reads or (node.op == "input" and node.data in varying)):
            return None
        steps.append(_Step(reads, floats, node.op in _LATE))
        return len(steps) - 1

    for node in walk(outputs):
        args = [homes[arg] for arg in node.args]
        if node.op == "vector":
            homes[node] = [arg[0] for arg in args]
        elif node.op == "part":
            home = args[0][node.data]
            is_alone = home is None or steps[home].floats == 1
            homes[node] = [home if is_alone else step(node, [home], 1)]
        elif node.op in ("dot", "sample", "footprint"):
            floats = node.width + _SHARED_READ * (node.op == "sample" and node in shared)
            homes[node] = [step(node, (h for arg in args for h in arg), floats)] * node.width
        else:
            homes[node] = []
            if node.width > 1 and works_on_vectors(node):
                homes[node] = [step(node, (h for a in args for h in a[:3]), 3)] * min(node.width, 3)
            for index in range(len(homes[node]), node.width):
                homes[node].append(step(node, (arg[index % len(arg)] for arg in args), 1))
    return steps, [{home for home in homes[node] if home is not None} for node in outputs]


def _neediest_first(steps: Sequence[_Step]) -> list[_Step]:
    """With their reads in Sethi-Ullman order, as Blender 5 takes them."""
    readers = Counter(read for step in steps for read in step.reads)
    spare: list[int] = []  # what a step needs beyond its result
    ordered = []
    for index, step in enumerate(steps):
        reads = sorted(step.reads, key=lambda read: (-spare[read], read))
        held = most = 0
        for read in reads:
            held += steps[read].floats
            most = max(most, held + spare[read])
        spare.append(max(most - step.floats, held) if readers[index] == 1 else 0)
        ordered.append(step._replace(reads=tuple(reads)))
    return ordered


def _schedule(steps: Sequence[_Step], outputs: Iterable[set[int]], in_passes: bool) -> list[int]:
    """One output is finished before the next is begun."""
    passes: list[int] = []
    for step in steps:
        passes.append(max((passes[r] + steps[r].is_late for r in step.reads), default=0))
    ordered, seen = list[int](), set[int]()
    for output in outputs:
        found, left = [], [(index, False) for index in sorted(output, reverse=True)]
        while left:
            index, is_ready = left.pop()
            if is_ready:
                found.append(index)
            elif index not in seen:
                seen.add(index)
                left += [(index, True), *((read, False) for read in steps[index].reads[::-1])]
        ordered += sorted(found, key=lambda index: (passes[index], index)) if in_passes else found
    return ordered


def floats_held(outputs: Sequence[Node], varying: Collection[str], in_passes: bool) -> int:
    """For outputs with no calls, whichever end Cycles starts from. Blender 4.5 works `in_passes`
    over the nodes, and does all that it can in each."""
    shared = set(walk(outputs[:1])).intersection(walk(outputs[1:])) if in_passes else ()
    steps, ends = _steps(outputs, varying, shared)
    steps, most = _neediest_first(steps), 0
    for order in (ends, ends[::-1]):
        ordered, held = _schedule(steps, order, in_passes), 0
        last_reader = {read: index for index in ordered for read in steps[index].reads}
        for index in ordered:
            most = max(most, held := held + steps[index].floats)
            held -= sum(steps[r].floats for r in steps[index].reads if last_reader[r] == index)
    return most
