"""Finds where to pause a graph so that the fewest numbers must be kept, as a minimum cut."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence

from .graph import Node

_UNBOUNDED = 1 << 30
_SOURCE, _SINK = 0, 1


def best_done_before(
    open_steps: Sequence[Node],
    done: Collection[Node],
    args: Mapping[Node, Sequence[Node]],
    readers: Mapping[Node, Sequence[Node]],
) -> list[Node]:
    """Gives those of `open_steps` that are best done before the pause. Steps that are neither open
    nor `done` come after it. A value is kept if it is made before the pause and read after it."""
    made = {node: 2 * index + 2 for index, node in enumerate(open_steps)}
    earlier = dict.fromkeys(arg for node in open_steps for arg in args[node] if arg in done)
    room: dict[int, dict[int, int]] = defaultdict(dict)

    def join(start: int, end: int, capacity: int) -> None:
        room[start][end] = room[start].get(end, 0) + capacity
        room[end].setdefault(start, 0)

    for index, node in enumerate([*open_steps, *earlier]):
        own, kept = made.get(node, _SOURCE), 2 * index + 3
        join(own, kept, node.width)
        for reader in readers[node]:
            if reader not in done:
                join(kept, made.get(reader, _SINK), _UNBOUNDED)
            if reader in made and node in made:
                join(made[reader], own, _UNBOUNDED)  # No step comes before its argument.
        if not readers[node]:
            join(kept, _SINK, _UNBOUNDED)
    while _SINK in (reached := _reached(room)):
        end = _SINK
        while end != _SOURCE:
            room[reached[end]][end] -= 1
            room[end][reached[end]] += 1
            end = reached[end]
    return [node for node in open_steps if made[node] in reached]


def _reached(room: Mapping[int, Mapping[int, int]]) -> dict[int, int]:
    """Gives each vertex that more flow can reach, with the one before it. It stops at the sink."""
    before, queue = {_SOURCE: _SOURCE}, deque([_SOURCE])
    while queue and _SINK not in before:
        start = queue.popleft()
        for end, capacity in room[start].items():
            if capacity and end not in before:
                before[end] = start
                queue.append(end)
    return before
