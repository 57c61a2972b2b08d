"""Caches a filter, which is a screen effect that reads the frame, before that frame is rendered.

A lens or a portal reads one place of the frame for each pixel, and tints what it finds there. So
its cached frame is a grid of layers: the first says where each pixel reads, and the others what it
makes of a flat gray at each of its levels. `fx_filtered` in custom/substitutes.glsl applies them in
the compositor. Each layer holds only a difference, so a clear image leaves the frame as it is.

A blur, or a filter that mixes the color channels, cannot be held so. Each frame is therefore tried
on a test picture first.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Protocol

import numpy as np

from .. import shaders
from ..compiler.program import Program
from ..compiler.targets.sampling import Sampler
from ..model.passes import FILTER_GRID, FILTER_LEVELS, WRITTEN_ALPHA, Stock
from ..model.srgb import from_srgb, to_srgb
from ..model.textures import Pixels, TextureKind, look_alikes
from ..render.backend import Size

LEFT_OUT = (
    "is too long for nodes, and it blurs the frame or mixes its colors, which cached frames cannot "
    "do. So renders leave it out, though it previews and bakes"
)
_TEST_HEIGHT = 96
_MOST_ERROR = 10 ** (-35 / 20)  # This is 35 dB, as a root mean square of display-encoded color.


class Draw(Protocol):
    def __call__(self, size: Size, frame: Pixels, gives_places: bool = False) -> Pixels:
        """Draws the filter over that frame, or else `places_program`."""


def places_program(program: Program) -> Program:
    """Gives for each pixel the first and the last place of the frame that the filter reads."""
    first, last = (shaders.load(f"custom/substitutes#{part}") for part in ("noting", "places"))
    return replace(program, sources=(first, *program.sources, last), entry="fx_places_read")


def as_displayed(pixels: Pixels) -> Pixels:
    """Gives the pixels as a shader from the web reads them: encoded, with straight alpha."""
    alpha = pixels[..., 3:]
    return np.dstack([to_srgb(pixels[..., :3] / np.maximum(alpha, 1e-6)), alpha])


@cache
def _test_picture() -> Pixels:
    """It has the grain of a photo, and colors that are unrelated from channel to channel."""
    gray = look_alikes.pixels_of(Stock.STONE)[..., 1]
    gray = np.clip(0.5 + (gray - gray.mean()) / (4 * gray.std()), 0, 1)
    channels = [from_srgb(np.rot90(gray, turns)) for turns in range(3)]
    return np.dstack([*channels, np.ones_like(gray)]).astype(np.float32)


def _flat(level: float, alpha: float) -> Pixels:
    return np.array([[[*from_srgb(np.full(3, level)), alpha]]], np.float32)


def _predicted(frame: Pixels, places: Pixels, grays: list[Pixels]) -> Pixels:
    """Does in numpy what `fx_filtered` does, so that a filter can be tested against it."""
    read = Sampler(frame, TextureKind.IMAGE)(places[..., 0], places[..., 1])
    seen, color = to_srgb(np.stack(read[:3], axis=-1)), grays[0][..., :3].copy()
    for (low, below), (high, above) in pairwise(zip(FILTER_LEVELS, grays, strict=True)):
        color += (above - below)[..., :3] * np.clip((seen - low) / (high - low), 0, 1)
    return color


def _measured(
    draw: Draw, size: Size, report: Callable[[float], None]
) -> tuple[Pixels, list[Pixels]]:
    """Gives where each pixel reads, and its color over each level of gray."""
    grays = []
    for level in FILTER_LEVELS:
        grays.append(as_displayed(draw(size, _flat(level, 1.0))))
        report(len(grays) / (len(FILTER_LEVELS) + 3))
    picture = _test_picture()
    first, last = np.split(np.clip(draw(size, picture, gives_places=True), 0, 1), 2, axis=-1)
    # Many filters read the frame both straight and bent, and then show one of the two.
    if (differ := (first != last).any(axis=-1)).any():
        shown = as_displayed(draw(size, picture))[differ][:, :3]
        own = [gray[differ] for gray in grays]
        errors = [abs(_predicted(picture, each[differ], own) - shown) for each in (first, last)]
        is_first = errors[0].sum(axis=-1) < errors[1].sum(axis=-1)
        last[differ] = np.where(is_first[:, None], first[differ], last[differ])
    return last, grays


def error_of(draw: Draw, size: Size) -> float:
    """Gives how far its layers would be from the filter itself, over a test picture."""
    height = min(size[1], _TEST_HEIGHT)
    size = max(round(size[0] * height / size[1]), 1), height
    places, grays = _measured(draw, size, lambda _: None)
    picture = _test_picture()[::-1]  # The layers have not been fitted to this one.
    predicted = np.dstack([_predicted(picture, places, grays), grays[-1][..., 3]])
    shown = as_displayed(draw(size, picture))
    errors = np.clip(predicted, 0, 1) - np.clip(shown, 0, 1)
    return float(np.sqrt(np.square(errors).sum(axis=-1).mean() / 3))


def layers_of(draw: Draw, size: Size, report: Callable[[float], None]) -> Pixels | None:
    """Gives None for a filter that layers cannot hold."""
    if not error_of(draw, size) <= _MOST_ERROR:
        return None
    (width, height), (columns, rows) = size, FILTER_GRID
    places, layers = _measured(draw, size, report)
    for level, layer in zip(FILTER_LEVELS, layers, strict=True):
        layer -= np.float32([level, level, level, 1.0])
    layers[0][..., 3] = draw(size, _flat(0.0, 0.0))[..., 3]  # This alpha is over a clear frame.
    for layer in layers[1:-1]:
        layer[..., 3] = 0  # These will hold only the sign that the frame was written.
    centers = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    offsets = places - np.dstack(centers)
    coarse = offsets.astype(np.float16)  # One half float is too coarse for a place.
    layers.insert(0, np.dstack([coarse, offsets - coarse]).astype(np.float32))
    for layer in layers:
        layer[..., 3] += WRITTEN_ALPHA
    return np.vstack([np.hstack(layers[row * columns :][:columns]) for row in range(rows)])
