"""Draws an effect's sparks into a cell, as they are seen from straight in front of it."""

from collections.abc import Mapping

import numpy as np

from ..compiler.linking import spark_function
from ..compiler.placement import function_named, measure
from ..compiler.targets.numpy_kernel import evaluate_each
from ..compiler.targets.sampling import Sampler
from ..model.effect import Effect, Numbers, Options, Uniforms
from ..model.parameters import Values
from ..model.textures import Pixels
from ..render.backend import Size, Texels

ELEVATION = 1.0  # of the effect's middle, so that it stands on a floor at 0
SPIKE_WIDTH = 1.65  # in radii: that of a triangle, seen from any side
_IN_CELL = 99.5  # per cent of the sparks' light


def frame_of(effect: Effect, options: Options, uniforms: Uniforms) -> Numbers:
    """Upright, and at the size of an added quad."""
    low, high = (
        measure(effect, options, "EFFECT_offset", {**uniforms, "uv": (n, n)}) for n in (0, 1)
    )
    sides = {"frame_u": (high[0] - low[0], 0.0, 0.0), "frame_v": (0.0, 0.0, high[1] - low[1])}
    return {"frame_center": (0.0, 0.0, ELEVATION), **sides}


class Sparks:
    """Of one frame: heads and tails in UV, radii in UV's u, and colors."""

    def __init__(
        self, effect: Effect, options: Options, uniforms: Uniforms, samplers: Mapping[str, Sampler]
    ):
        frame = frame_of(effect, options, uniforms)
        count = int(uniforms["spark_count"][0])
        given: Values = {**uniforms, **frame, "index": [np.arange(count, dtype=np.float32)]}
        head, tail = evaluate_each(spark_function(effect, options), count, given, samplers)
        head, tail = head[head[:, 3] > 0], tail[head[:, 3] > 0]
        sides = frame["frame_u"][0], frame["frame_v"][2]
        self.heads, self.tails = (
            (end[:, ::2] - (0, ELEVATION)) / sides + 0.5 for end in (head, tail)
        )
        self.radii = head[:, 3] / sides[0]
        heat: Values = {**uniforms, "uv": [tail[:, 3], tail[:, 3]]}
        [self.colors] = evaluate_each(
            function_named(effect, options, "EFFECT_spark_color"), len(tail), heat, samplers
        )

    def spread(self) -> float:
        """How many times the UV square would hold nearly all of their light."""
        if not len(self.radii):
            return 0.0
        distances = 2 * np.abs(self.heads - 0.5).max(axis=1)
        order = np.argsort(distances)
        light = np.cumsum((self.radii * np.sqrt(self.colors[:, :3].max(axis=1)))[order])
        return float(distances[order][np.searchsorted(light, light[-1] * _IN_CELL / 100)])

    def drawn(self, size: Size) -> Pixels:
        """Premultiplied. Each is a spike from its head to its tail, as in a render."""
        heads, tails, radii = self.heads * size, self.tails * size, self.radii * size[0]
        lengths = np.maximum(np.linalg.norm(tails - heads, axis=1), 2 * radii) + 1e-9
        ways = np.where(
            (lengths > 2 * radii + 1e-6)[:, None], (tails - heads) / lengths[:, None], (0, 1)
        )
        counts = np.ceil(lengths * np.maximum(2 * radii, 1) * 1.5).astype(int).clip(1, 256)
        spark = np.repeat(np.arange(len(counts)), counts)
        step = np.arange(len(spark)) - np.repeat(np.cumsum(counts) - counts, counts)
        left = np.sqrt((step + 0.5) / counts[spark])  # of the way to the tail; even over a triangle
        aside = ((step * 0.618034 + 0.5) % 1 - 0.5) * SPIKE_WIDTH * radii[spark] * left
        along, way = (1 - left) * lengths[spark], ways[spark]
        points = heads[spark] + way * along[:, None] + way[:, ::-1] * (-1, 1) * aside[:, None]
        # Those that leave the cell fade first.
        inside = np.clip(np.minimum(points / size, 1 - points / size).min(axis=1) * 20, 0, 1)
        areas = (0.5 * SPIKE_WIDTH * radii * lengths / counts)[spark] * inside
        layer = _scattered(points, self.colors[spark] * areas[:, None], size)
        return np.asarray(layer / np.maximum(layer[..., 3:], 1), np.float32)


def _scattered(points: Texels, amounts: Texels, size: Size) -> Texels:
    """Each amount, shared among the four texels round its point."""
    width, height = size[0] + 2, size[1] + 2
    at = np.clip(points + 0.5, 0, (width - 1.001, height - 1.001))
    (column, row), (across, up) = at.astype(int).T, (at % 1).T
    texels = np.concatenate([row * width + column + n for n in (0, 1, width, width + 1)])
    shares = np.concatenate([a * b for b in (1 - up, up) for a in (1 - across, across)])
    sums = [np.bincount(texels, shares * np.tile(each, 4), width * height) for each in amounts.T]
    return np.dstack([each.reshape(height, width) for each in sums])[1:-1, 1:-1]


def samplers_of(effect: Effect, values: Values, images: Mapping[str, Pixels]) -> dict[str, Sampler]:
    used = (texture for texture in effect.textures if texture.is_shown(values))
    return {t.key: Sampler(t.pixels(values, images.get(t.key)), t.kind) for t in used}
