"""A frame's depth as the textures that lib/depth.glsl follows rays through."""

from functools import reduce
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..compiler.linking import link, with_depth
from ..compiler.program import Program
from ..model.effect import Effect, Options, Uniforms
from .backend import Texels

COARSE_HEIGHT = 270.0
OUTLINE, ON_OUTLINE = 0.04, -1e4  # a step in nearness, and what marks one
LEAST_COVER = 0.2  # Where an effect hides or lights more than this, a pixel is at its distance.


def depth_program(effect: Effect, options: Options) -> Program:
    """The effect over a frame, which it reads together with the textures `depth` and `nearest`."""
    program = with_depth(link(effect, options)).with_uniforms(depth_pixel=2)
    return program.with_sources("fx_frame", "passes/composite", "passes/frame")


def traces_program(effect: Effect, options: Options) -> Program:
    """Gives what the effect does to each pixel's depth, as `fx_frame_traces` describes it."""
    return depth_program(effect, options).with_sources("fx_frame_traces")


def _grown(field: Texels, reach: int) -> Texels:
    field = np.pad(field, reach, "edge")
    for axis in (0, 1):
        field = reduce(
            np.maximum, np.moveaxis(sliding_window_view(field, 2 * reach + 1, axis), -1, 0)
        )
    return field


def nearest(
    stored: Texels, own: float, height: float, uniforms: Uniforms, line_width: int = 0
) -> Texels:
    """The nearest depth within the effect's Blur Margin of each point, on a coarse grid.

    In `stored`, a larger value is nearer and the sky is 0. `own` is the effect's value in those
    terms, and `height` is the frame's in pixels. Lines of `line_width` pixels are left out.
    """
    stride = max(round(height / COARSE_HEIGHT), 1)
    rows, columns = (np.arange(stride // 2, side, stride) for side in stored.shape)
    corners = []
    for y, x in product({-line_width, line_width}, repeat=2):
        corners.append(stored.take(rows + y, 0, mode="clip").take(columns + x, 1, mode="clip"))
    coarse, margin = np.min(corners, axis=0), uniforms["depth_margin"][0]
    if not uniforms["use_gradual"][0]:
        # All that is behind the effect is bent alike, so it has no outlines to keep clear of.
        coarse, margin = np.where(coarse > own, coarse, 0), 0.0
    coarse = _grown(coarse, max(round(margin * height / stride), 2))
    return np.where(_grown(coarse, 1) - coarse > OUTLINE * own, ON_OUTLINE, coarse)
