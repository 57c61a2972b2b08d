"""The least and the most that a node can be, which is what bounds a loop."""

import math
from collections.abc import Sequence

import numpy as np

from .graph import Node

Range = tuple[float, float]
ANY: Range = (-math.inf, math.inf)
_FIXED: dict[str, Range] = {"fract": (0, 1), "smoothstep": (0, 1), "sin": (-1, 1), "cos": (-1, 1)}


class Ranges:
    """Of all of a node's components together."""

    def __init__(self) -> None:
        self._known: dict[Node, Range] = {}

    def __call__(self, root: Node) -> Range:
        known, left = self._known, [root]
        while left:
            node = left[-1]
            args = (node.data.result,) if node.op == "call" else node.args
            if unknown := [arg for arg in args if arg not in known]:
                left += unknown
                continue
            if node not in known:
                low, high = map(float, np.array(_range(node, [known[a] for a in args]), np.float32))
                known[node] = (low, high) if low <= high else ANY
            left.pop()
        return known[root]

    def is_finite(self, node: Node) -> bool:
        return all(map(math.isfinite, self(node)))


def _hull(*numbers: float) -> Range:
    return ANY if any(map(math.isnan, numbers)) else (min(numbers), max(numbers))


def _range(node: Node, args: Sequence[Range]) -> Range:
    match node.op, args:
        case "constant", _:
            return _hull(*node.data)
        case (("part" | "call" | "vector"), _):
            return _hull(*(end for arg in args for end in arg))
        case "select", (test, yes, no):
            return no if test == (0, 0) else yes if test[0] > 0 else _hull(*yes, *no)
        case "add", ((a, b), (c, d)):
            return a + c, b + d
        case "subtract", ((a, b), (c, d)):
            return a - d, b - c
        case "multiply", (a, b):
            return _hull(*(x * y if x and y else 0 for x in a for y in b))
        case "divide", (a, b) if b[0] > 0 or b[1] < 0:
            return _hull(*(x / y for x in a for y in b))
        case "min", ((a, b), (c, d)):
            return min(a, c), min(b, d)
        case "max", ((a, b), (c, d)):
            return max(a, c), max(b, d)
        case "clamp", (x, low, high):
            return min(max(x[0], low[0]), high[0]), min(max(x[1], low[1]), high[1])
        case "mix", (a, b, t) if t[0] >= 0 and t[1] <= 1:
            return _hull(*a, *b)
        case "mod", (_, by) if by[0] > 0:
            return 0, by[1]
        case "less", ((a, b), (c, d)):
            return float(b < c), float(a < d)
        case "equal", ((a, b), (c, d)):
            return float(a == b == c == d), float(a <= d and c <= b)
        case "abs", ((a, b),):
            return max(a, -b, 0), max(-a, b)
        case "sqrt", ((a, b),):
            return math.sqrt(max(a, 0)), math.sqrt(max(b, 0))
        case (("floor" | "ceil" | "sign") as op, (ends,)):
            return _hull(*getattr(np, op)(ends))
    return _FIXED.get(node.op, ANY)
