"""Runs a program's graph in numpy."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from ...model.effect import Uniforms
from ...model.textures import Pixels, TextureKind
from ..frontend import translate
from ..graph import Builder, Function, Node, walk
from ..operations import COMPONENT_WISE, Floats
from ..program import Program
from .sampling import Sampler, sample_offsets

# Samples evaluated at once: few enough that the arrays stay in the processor's cache.
_BATCH = 1 << 15
# Past this many samples, keeping what is the same on every frame costs too much memory.
_MOST_KEPT = 1 << 21
_Components = tuple[Floats, ...]


class Kernel:
    """Evaluates `vec4 entry(vec2 uv)` over a grid of pixels, frame after frame.

    Uniforms that have not changed so far are folded in as constants, and what depends only on
    them and on `uv` is computed once.
    """

    def __init__(self, program: Program, size: tuple[int, int], samples: int = 1) -> None:
        self._function = translate(program)[program.entry]
        self._kinds = dict(program.textures)
        self._size, self._samples = size, samples
        self._samplers: dict[str, tuple[Pixels, Sampler]] = {}
        self._fixed: dict[str, tuple[float, ...]] | None = None
        self._kept: dict[int, dict[Node, _Components]] = {}

    def __call__(self, uniforms: Uniforms, textures: Mapping[str, Pixels]) -> Pixels:
        """Rows × columns × 4, bottom row first."""
        given = {f"u_{key}": tuple(value) for key, value in uniforms.items()}
        if self._fixed is None or any(given[name] != old for name, old in self._fixed.items()):
            self._plan(given)
        for key in self._read:
            if key not in self._samplers or self._samplers[key][0] is not textures[key]:
                sampler = Sampler(textures[key], self._kinds[key])
                self._samplers[key] = textures[key], sampler
        width, height = self._size
        planes = np.empty((4, height, width), np.float32)
        with np.errstate(all="ignore"):
            for rows in self._bands():
                color = self._band(rows, given)
                for plane, channel in zip(planes, color, strict=True):
                    varies = np.ndim(channel) == 3 and len(channel) > 1
                    plane[rows] = channel.mean(axis=0) if varies else channel
        return planes.transpose(1, 2, 0)

    def _plan(self, given: Mapping[str, tuple[float, ...]]) -> None:
        before = given if self._fixed is None else self._fixed
        used = [node for node in self._function.inputs if node.data in before]
        fixed = [node for node in used if before[node.data] == given[node.data]]
        self._fixed = {node.data: given[node.data] for node in fixed}
        build = Builder()
        bound = {node: build.constant(*given[node.data]) for node in fixed}
        self._result = build.inline(self._function, bound)[0]
        self._all = _needed(self._result)
        self._read = {node.data for node in self._all if node.op == "sample"}
        changing: set[Node] = set()
        for node in self._all:
            source = node.op == "sample" or (node.op == "input" and node.data in given)
            if source or not changing.isdisjoint(node.args):
                changing.add(node)
        self._changing = [node for node in self._all if node in changing]
        needed = {self._result}.union(*map(_operands, self._changing))
        self._worth_keeping = needed - changing
        self._last_user = {arg: node for node in self._all for arg in _operands(node)}
        self._kept.clear()

    def _bands(self) -> Iterator[slice]:
        width, height = self._size
        step = max(1, _BATCH // (width * self._samples))
        return (slice(row, min(row + step, height)) for row in range(0, height, step))

    def _band(self, rows: slice, given: Mapping[str, tuple[float, ...]]) -> _Components:
        width, height = self._size
        # Arrays are samples × rows × columns, with length 1 along what they do not depend on.
        offsets = sample_offsets(self._samples) / np.array(self._size, np.float32)
        jitter = offsets.T[..., None, None]
        u = (np.arange(width, dtype=np.float32) + 0.5) / width + jitter[0]
        v = (np.arange(height, dtype=np.float32)[rows, None] + 0.5) / height + jitter[1]
        kept = self._kept.get(rows.start)
        values = dict(kept or {})
        for node in self._all if kept is None else self._changing:
            args = [values[arg] for arg in _operands(node)]
            if node.op == "input":
                values[node] = _floats(given[node.data]) if node.data in given else (u, v)
            elif node.op == "sample":
                is_image = self._kinds[node.data] is TextureKind.IMAGE
                at = [p - j for p, j in zip(args[0], jitter, strict=True)] if is_image else args[0]
                values[node] = self._samplers[node.data][1](*at)
            else:
                values[node] = _evaluate(node, args)
            for arg in _operands(node):
                if self._last_user[arg] is node and arg not in self._worth_keeping:
                    values.pop(arg, None)
        if kept is None and width * height * self._samples <= _MOST_KEPT:
            self._kept[rows.start] = {node: values[node] for node in self._worth_keeping}
        return values[self._result]


def evaluate(function: Function, uniforms: Uniforms) -> list[tuple[float, ...]]:
    """The outputs of a function that reads no texture. Its arguments are among `uniforms`."""
    return [tuple(map(float, output)) for output in _outputs(function, uniforms, {})]


@lru_cache(maxsize=64)
def _flattened(function: Function) -> tuple[list[Node], list[Node]]:
    outputs = Builder().inline(function, {})
    return outputs, walk(outputs)


def _operands(node: Node) -> tuple[Node, ...]:
    """Without derivatives there is no seam, so a sample needs only its first position."""
    return node.args[:1] if node.op in ("sample", "footprint") else node.args


def _needed(result: Node) -> list[Node]:
    ordered, needed = walk([result]), {result}
    for node in reversed(ordered):
        if node in needed:
            needed.update(_operands(node))
    return [node for node in ordered if node in needed]


def _floats(numbers: tuple[float, ...]) -> _Components:
    return tuple(np.float32(number) for number in numbers)


def _evaluate(node: Node, args: list[_Components]) -> _Components:
    match node.op:
        case "constant":
            return _floats(node.data)
        case "footprint":
            return _floats((0,))
        case "part":
            return (args[0][node.data],)
        case "vector":
            return tuple(arg[0] for arg in args)
        case "dot":
            first, *rest = (a * b for a, b in zip(*args, strict=True))
            return (sum(rest, first),)
    operation = COMPONENT_WISE[node.op]
    return tuple(operation(*(arg[i % len(arg)] for arg in args)) for i in range(node.width))


def evaluate_each(
    function: Function,
    count: int,
    given: Mapping[str, Sequence[Floats]],
    samplers: Mapping[str, Sampler],
) -> list[Pixels]:
    """Where some components are arrays of `count` numbers: each output as that many rows."""
    outputs = _outputs(function, given, samplers)
    return [np.stack([np.broadcast_to(part, count) for part in parts], axis=1) for parts in outputs]


def _outputs(
    function: Function, given: Mapping[str, Sequence[Floats]], samplers: Mapping[str, Sampler]
) -> list[_Components]:
    outputs, steps = _flattened(function)
    values: dict[Node, _Components] = {}
    with np.errstate(all="ignore"):
        for node in steps:
            if node.op == "input":
                values[node] = _floats(tuple(given[node.data.removeprefix("u_")]))
            elif node.op == "sample":
                values[node] = samplers[node.data](*values[node.args[0]])
            else:
                values[node] = _evaluate(node, [values[arg] for arg in node.args])
    return [values[output] for output in outputs]
