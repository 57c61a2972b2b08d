"""A sheet as browsers, PixiJS and Phaser expect it: straight, and blended after encoding."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from ...compiler.program import program_of
from ...compiler.targets.numpy_kernel import Kernel
from ...flipbook.encode import write_sheet
from ...flipbook.run import Baked
from ...render.backend import Texels, to_bytes
from ..shader import COLOR_UNIFORMS

_LEVELS = np.arange(256, dtype=np.float32)


def write_converted(baked: Baked, path: Path) -> Iterator[None]:
    """With the look that the shaders give it on a canvas, as far as straight alpha can."""
    colors, alphas = _tables(tuple(baked.plan.constants.items()))

    def converted(cell: Texels) -> Texels:
        red, green, blue, alpha = cell.transpose(2, 0, 1).copy()
        row = alpha.astype(np.uint16) << 8
        light = [colors.take(row | channel) for channel in (red, green, blue)]
        alpha = alphas.take(row | np.minimum(np.minimum(red, green), blue))
        alpha = np.maximum(np.maximum(alpha, light[0]), np.maximum(light[1], light[2]))
        row = alpha.astype(np.uint16) << 8
        return np.dstack([*(_quotients().take(row | channel) for channel in light), alpha])

    return (None for _ in write_sheet(path, baked.plan.sheet, map(converted, baked.cells)))


@cache
def _tables(constants: tuple[tuple[str, float], ...]) -> tuple[Texels, Texels]:
    """By 256 * alpha + a channel: that channel premultiplied, and the alpha if it is darkest."""
    names = "lib/tonemap", "playback/color", "playback/sheet", "playback/play#levels"
    program = program_of("fx_levels", *names).with_uniforms(**COLOR_UNIFORMS)
    uniforms = {"modulate": (1.0,) * 4, "reads_srgb": (1.0,), "writes_srgb": (1.0,)}
    levels = to_bytes(Kernel(program.with_constants(**dict(constants)), (256, 256))(uniforms, {}))
    return levels[..., 0].ravel(), levels[..., 3].ravel()


@cache
def _quotients() -> Texels:
    return to_bytes(_LEVELS / np.maximum(_LEVELS, 1)[:, None]).ravel()
