"""A frame's depth as the textures that lib/depth.glsl follows rays through."""

from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..compiler.linking import link, with_depth
from ..compiler.program import Program
from ..model.effect import Effect, Options
from .backend import Texels

COARSE_HEIGHT = 270.0
OUTLINE, ON_OUTLINE = 0.04, -1e4  # a step in nearness, and what marks one


def gradual_program(effect: Effect, options: Options) -> Program:
    program = with_depth(link(effect, options)).with_uniforms(depth_pixel=2)
    return program.with_sources("fx_frame", "passes/composite", "passes/frame#gradual")


def _grown(field: Texels, reach: int) -> Texels:
    field = np.pad(field, reach, "edge")
    for axis in (0, 1):
        field = reduce(
            np.maximum, np.moveaxis(sliding_window_view(field, 2 * reach + 1, axis), -1, 0)
        )
    return field


def nearest(stored: Texels, own: float, height: float, margin: float, lines: int = 0) -> Texels:
    """The largest value within `margin` frame heights, on a coarse grid. `own` is the
    effect's. Nothing that is only
    `lines` pixels thick counts."""
    stride = max(round(height / COARSE_HEIGHT), 1)
    rows, columns = (np.arange(stride // 2, side, stride) for side in stored.shape)
    corners = ((y, x) for y in {-lines, lines} for x in {-lines, lines})
    coarse = np.min(
        [
            stored.take(rows + y, 0, mode="clip").take(columns + x, 1, mode="clip")
            for y, x in corners
        ],
        axis=0,
    )
    coarse = _grown(coarse, max(round(margin * height / stride), 2))
    return np.where(_grown(coarse, 1) - coarse > OUTLINE * own, ON_OUTLINE, coarse)
