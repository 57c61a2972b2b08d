"""Tileable noise from a seed, in 8-bit steps so that a packed PNG holds it exactly."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

SIZE = 256
Field = Any  # an array of floats, of any shape


def _fractal(random: "np.random.RandomState", falloff: float, stretch: float = 1.0) -> Field:
    """Zero mean and unit deviation; `stretch` lengthens features along u."""
    frequency = np.fft.fftfreq(SIZE, 1 / SIZE)
    cycles = np.hypot(frequency[None, :] * stretch**0.5, frequency[:, None] / stretch**0.5)
    gain = (cycles**2 + 9) ** (-falloff / 2) * np.exp(-((cycles / 36) ** 2)) * (cycles > 1.2)
    # Random phases at fixed amplitudes give every seed the same character.
    field = np.fft.ifft2(gain * np.exp(2j * np.pi * random.rand(SIZE, SIZE))).real
    return field / field.std()


def _cell_distances(random: "np.random.RandomState", across: int) -> Field:
    """Distances from each texel to points scattered over a torus, on the last axis."""
    grid = np.stack(np.meshgrid(range(across), range(across)), axis=-1).reshape(-1, 2)
    points = ((grid + random.rand(*grid.shape)) / across).astype(np.float32)
    axis = np.arange(SIZE, dtype=np.float32)[:, None] / SIZE
    du, dv = ((axis - points[:, i] + 0.5) % 1 - 0.5 for i in (0, 1))
    return np.hypot(du[None, :], dv[:, None]) * across


def _runes(random: "np.random.RandomState") -> Field:
    """For a pattern with no twist: rings, a band of glyphs between them, and a star within."""
    lines = [((0.0, v), (1.0, v)) for v in (0.2, 0.55, 0.58, 0.8)]
    # Straight chords, where a tile is a sixth of a turn.
    for shift in (-1, 0):
        turns = np.linspace(0, 2, 17)
        lines += pairwise(zip(turns + shift, 0.275 / np.cos((turns - 1) * np.pi / 3), strict=True))
    for glyph in range(4):
        places = [((glyph + x) / 4, y) for x in (0.25, 0.5, 0.75) for y in (0.625, 0.69, 0.755)]
        path = [places[n] for n in (3, 5, *random.permutation([0, 1, 2, 6, 7, 8, 4])[:3])]
        lines += pairwise(path)
    grid = np.dstack(np.meshgrid(*[(np.arange(SIZE) + 0.5) / SIZE] * 2))
    nearest = np.ones((SIZE, SIZE))
    for start, end in np.array(lines):
        along = np.clip((grid - start) @ (end - start) / np.sum((end - start) ** 2), 0, 1)
        nearest = np.minimum(
            nearest, np.linalg.norm(grid - start - along[..., None] * (end - start), axis=2)
        )
    return np.exp(-((nearest / 0.007) ** 2)) * 0.75 + np.exp(-nearest / 0.025) * 0.25


def _field(style: str, random: "np.random.RandomState") -> Field:
    match style:
        case "filaments":
            vein = np.exp(-3.2 * np.hypot(_fractal(random, 2.3), 0.06))
            return 0.22 + 0.92 * vein + 0.04 * _fractal(random, 1.4)
        case "cells":
            nearest = np.sort(_cell_distances(random, 4), axis=-1)
            wall = np.exp(-5 * np.hypot(nearest[..., 1] - nearest[..., 0], 0.04))
            return 0.3 + 0.62 * wall + 0.06 * _fractal(random, 2.0)
        case "runes":
            return _runes(random)
        case "shards":
            distances = _cell_distances(random, 5)
            shades = random.permutation(np.linspace(0.3, 0.95, distances.shape[-1]))
            return shades[distances.argmin(axis=-1)] - 0.2 * distances.min(axis=-1)
    stretch = {"clouds": 1.6, "streaks": 8.0, "rays": 1 / 14}[style]
    return 0.52 + 0.42 * np.tanh(0.42 * _fractal(random, 1.9, stretch))


@lru_cache(maxsize=16)
def generate(style: str, seed: int) -> NDArray[np.float32]:
    # RandomState, because its stream is frozen across numpy versions.
    field = np.clip(_field(style, np.random.RandomState(seed)), 0, 1)
    pixels: NDArray[np.float32] = (np.round(field * 255) / 255).astype(np.float32)[..., None]
    return pixels
