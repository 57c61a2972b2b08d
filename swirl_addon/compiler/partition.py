"""Cuts a long function into a chain of short ones. Blender takes worse than quadratic time to
fill one node tree."""

import math
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from .graph import Builder, Function, Node, function_of

_LONGEST = 100  # nodes in a function that is left whole
_PART, _MOST_PARTS = 50, 12
_GIVEN = ("input", "constant")


class Partition(NamedTuple):
    """A part's output is the input of that name to later parts, and to the function's outputs."""

    parts: tuple[Function, ...]
    rest: Function


@lru_cache(maxsize=256)
def partition(function: Function) -> Partition:
    steps = [node for node in function.nodes if node.op not in _GIVEN]
    if sum(node.op not in ("part", "vector") for node in steps) <= _LONGEST:
        return Partition((), function)
    length = max(_PART, math.ceil(len(steps) / _MOST_PARTS))
    home = {node: index // length for index, node in enumerate(steps)}
    crossing = {a for node in steps for a in node.args if home.get(a, home[node]) != home[node]}
    crossing.update(function.outputs.values())
    build, taken = Builder(), {node.data for node in function.inputs}
    labels = (name for n in count(1) if (name := f"value_{n}") not in taken)
    passed = {node: build.input(next(labels), node.width) for node in steps if node in crossing}
    parts: list[Function] = []
    for start in range(0, len(steps), length):
        copies: dict[Node, Node] = {}
        for node in steps[start : start + length]:
            args = [copies.get(arg) or passed.get(arg, arg) for arg in node.args]
            copies[node] = build.node(node.op, node.width, args, node.data)
        outputs = {passed[node].data: copy for node, copy in copies.items() if node in passed}
        names = {copy: function.names[n] for n, copy in copies.items() if n in function.names}
        parts.append(function_of(f"{function.name} {len(parts) + 1}", outputs, (), names))
    outputs = {name: passed.get(node, node) for name, node in function.outputs.items()}
    return Partition(tuple(parts), replace(function, outputs=outputs))
