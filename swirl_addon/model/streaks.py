"""Draws many thin streaks of light into an image, each as the spike that a render shows."""

from typing import NamedTuple

import numpy as np

from .srgb import Floats
from .textures import Pixels

SPIKE_WIDTH = 1.65  # in radii: that of a three-sided cone, seen from any side
_IN_CELL = 0.995  # the share of the light that a cell must hold
_GOLDEN = 0.618034  # its multiples spread evenly from 0 to 1


class Streaks(NamedTuple):
    """Each array has a row for each streak. Places are in UV, and radii in widths of the image."""

    heads: Floats
    tails: Floats
    radii: Floats
    colors: Floats

    def spread(self) -> float:
        """How many times wider the UV square must be to hold nearly all of their light."""
        if not len(self.radii):
            return 0.0
        distances = 2 * np.abs(self.heads - 0.5).max(axis=1)
        order = np.argsort(distances)
        light = np.cumsum((self.radii * np.sqrt(self.colors[:, :3].max(axis=1)))[order])
        return float(distances[order][np.searchsorted(light, light[-1] * _IN_CELL)])

    def drawn(self, size: tuple[int, int]) -> Pixels:
        """Premultiplied. Each spike's light is shared among points that cover it evenly."""
        heads, tails, radii = self.heads * size, self.tails * size, self.radii * size[0]
        lengths = np.maximum(np.linalg.norm(tails - heads, axis=1), 2 * radii) + 1e-9
        has_direction = (lengths > 2 * radii + 1e-6)[:, None]
        directions = np.where(has_direction, (tails - heads) / lengths[:, None], (0, 1))
        counts = np.ceil(lengths * np.maximum(2 * radii, 1) * 1.5).astype(int).clip(1, 256)

        # From here on there is a row for each point.
        streak = np.repeat(np.arange(len(counts)), counts)
        step = np.arange(len(streak)) - np.repeat(np.cumsum(counts) - counts, counts)
        to_tail = np.sqrt((step + 0.5) / counts[streak])  # the root makes it even over a triangle
        aside = ((step * _GOLDEN + 0.5) % 1 - 0.5) * SPIKE_WIDTH * radii[streak] * to_tail
        along, forward = (1 - to_tail) * lengths[streak], directions[streak]
        left = forward[:, ::-1] * (-1, 1)
        points = heads[streak] + forward * along[:, None] + left * aside[:, None]
        # Points fade before they leave the image.
        inside = np.clip(np.minimum(points / size, 1 - points / size).min(axis=1) * 20, 0, 1)
        areas = (0.5 * SPIKE_WIDTH * radii * lengths / counts)[streak] * inside
        layer = _splatted(points, self.colors[streak] * areas[:, None], size)
        return np.asarray(layer / np.maximum(layer[..., 3:], 1), np.float32)


def _splatted(points: Floats, amounts: Floats, size: tuple[int, int]) -> Floats:
    """An image with each amount shared among the four texels round its point."""
    width, height = size[0] + 2, size[1] + 2
    at = np.clip(points + 0.5, 0, (width - 1.001, height - 1.001))
    (column, row), (across, up) = at.astype(int).T, (at % 1).T
    texels = np.concatenate([row * width + column + n for n in (0, 1, width, width + 1)])
    shares = np.concatenate([a * b for b in (1 - up, up) for a in (1 - across, across)])
    sums = [np.bincount(texels, shares * np.tile(each, 4), width * height) for each in amounts.T]
    return np.dstack([each.reshape(height, width) for each in sums])[1:-1, 1:-1]
