"""Draws a body's light into an image: trails as the tubes that a render shows, and sheets."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .srgb import Floats
from .textures import Pixels, resized

SPIKE_WIDTH = 1.65  # in radii: that of a three-sided tube, seen from any side
_IN_CELL = 0.995  # the share of the light that a cell must hold
_GOLDEN = 0.618034  # its multiples spread evenly from 0 to 1
# Where a pixel samples a sheet. A ring's diagonal edges run exactly through the centers of pixels,
# which would then fall in both triangles or in neither, and flicker.
_SAMPLE = (0.493, 0.511)
_SHEET_SIDE = 160  # Sheets are soft, so they are drawn at this size, or at half of a larger one.


class Streaks(NamedTuple):
    """Each array has a row for each segment of a trail. Places are in UV, and radii in widths of
    the image."""

    heads: Floats
    tails: Floats
    radii: Floats  # at the heads
    tail_radii: Floats
    colors: Floats
    segments: int  # in one trail

    def spread(self) -> float:
        return _spread(self.heads, self.radii * np.sqrt(self.colors[:, :3].max(axis=1)))

    def drawn(self, size: tuple[int, int]) -> Pixels:
        """Gives light with no alpha. Each segment's is shared among points that cover it evenly."""
        heads, tails = self.heads * size, self.tails * size
        radii, tail_radii = self.radii * size[0], self.tail_radii * size[0]
        shortest = 2 * radii / self.segments
        lengths = np.maximum(np.linalg.norm(tails - heads, axis=1), shortest) + 1e-9
        has_direction = (lengths > shortest + 1e-6)[:, None]
        directions = np.where(has_direction, (tails - heads) / lengths[:, None], (0, 1))
        counts = np.ceil(lengths * np.maximum(2 * radii, 1) * 1.5).astype(int).clip(1, 256)
        areas = 0.5 * SPIKE_WIDTH * (radii + tail_radii) * lengths / counts

        # From here on there is a row for each point.
        streak, step = _repeated(counts)
        share, wide, narrow = (step + 0.5) / counts[streak], radii[streak], tail_radii[streak]
        # Points lie closer together where the segment is wider.
        radius = np.sqrt(narrow**2 + (wide**2 - narrow**2) * share)
        along = (1 - share * (wide + narrow) / (radius + narrow + 1e-20)) * lengths[streak]
        aside = ((step * _GOLDEN + 0.5) % 1 - 0.5) * SPIKE_WIDTH * radius
        forward = directions[streak]
        left = forward[:, ::-1] * (-1, 1)
        points = heads[streak] + forward * along[:, None] + left * aside[:, None]
        layer = _splatted(points, self.colors[streak] * areas[streak, None], size)
        layer /= np.maximum(layer[..., 3:], 1)  # Trails are opaque, so they hide one another.
        layer[..., 3] = 0
        return np.asarray(layer, np.float32)


class Sheets(NamedTuple):
    """Triangles that glow and absorb. `corners` are in UV, and `values` are what `shade` takes."""

    corners: Floats  # triangles × 3 × 2
    values: Floats  # triangles × 3 × any number
    shade: Callable[[Floats], Floats]  # It gives light and alpha for each row of values.

    def spread(self) -> float:
        light = self.shade(self.values.mean(axis=1))[:, :3].max(axis=1)
        return _spread(self.corners.mean(axis=1), np.sqrt(light) * np.abs(_areas(self.corners)))

    def drawn(self, size: tuple[int, int]) -> Pixels:
        """Gives premultiplied light. Layers add their light, and each dims what is behind all."""
        scale = min(max(_SHEET_SIDE / min(size), 0.5), 1)
        width, height = round(size[0] * scale), round(size[1] * scale)
        corners = self.corners * np.float32((width, height)) - np.float32(_SAMPLE)
        triangle, pixels, weights = _rasterized(corners, (width, height))
        colors = self.shade(np.einsum("nc,ncv->nv", weights, self.values[triangle]))
        colors[:, 3] = -np.log1p(-np.minimum(colors[:, 3], 0.99))
        colors *= _inside(pixels + 0.5, (width, height))[:, None]
        texels = pixels[:, 1] * width + pixels[:, 0]
        sums = [np.bincount(texels, each, width * height) for each in colors.T]
        layer = np.stack(sums, axis=1).astype(np.float32).reshape(height, width, 4)
        layer[..., 3] = -np.expm1(-layer[..., 3])
        return np.maximum(resized(layer, size), 0)


def _areas(corners: Floats) -> Floats:
    """Gives twice each triangle's signed area."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.asarray(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])


def _rasterized(corners: Floats, size: tuple[int, int]) -> tuple[Floats, Floats, Floats]:
    """Gives a row for each pixel that each triangle covers: the triangle's index, the pixel, and
    the weights of the corners there."""
    low = np.ceil(corners.min(axis=1)).astype(int).clip(0, size)
    spans = np.ceil(corners.max(axis=1)).astype(int).clip(0, size) - low
    areas = _areas(corners)
    triangle, step = _repeated(spans[:, 0] * spans[:, 1] * (np.abs(areas) > 1e-6))
    row, column = np.divmod(step, spans[triangle, 0])
    x, y = low[triangle, 0] + column, low[triangle, 1] + row
    (ax, ay), (bx, by), (cx, cy) = corners[triangle].transpose(1, 2, 0)
    second = ((x - ax) * (cy - ay) - (y - ay) * (cx - ax)) / areas[triangle]
    third = ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / areas[triangle]
    hit = np.flatnonzero((second >= 0) & (third >= 0) & (second + third < 1))
    weights = np.stack([1 - second[hit] - third[hit], second[hit], third[hit]], axis=1)
    return triangle[hit], np.stack([x[hit], y[hit]], axis=1), weights.astype(np.float32)


def _repeated(counts: Floats) -> tuple[Floats, Floats]:
    """Gives each index as often as its count says, and which of those repeats each is."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - np.repeat(np.cumsum(counts) - counts, counts)


def _inside(points: Floats, size: tuple[int, int]) -> Floats:
    """Falls from 1 to 0 towards the image's border, so that nothing is cut off there."""
    x, y = points.T
    border = np.minimum(np.minimum(x, size[0] - x) / size[0], np.minimum(y, size[1] - y) / size[1])
    return np.asarray(np.clip(border * 20, 0, 1))


def _spread(places: Floats, light: Floats) -> float:
    """Gives how many times wider the UV square must be to hold nearly all of this light."""
    if not light.any():
        return 0.0
    distances = 2 * np.abs(places - 0.5).max(axis=1)
    order = np.argsort(distances)
    total = np.cumsum(light[order])
    return float(distances[order][np.searchsorted(total, total[-1] * _IN_CELL)])


def _splatted(points: Floats, amounts: Floats, size: tuple[int, int]) -> Floats:
    """Gives an image with each amount shared among the four texels round its point."""
    width, height = size[0] + 2, size[1] + 2
    (x, y), inside = points.T, _inside(points, size)
    x, y = np.clip(x + 0.5, 0, width - 1.001), np.clip(y + 0.5, 0, height - 1.001)
    column, row = x.astype(int), y.astype(int)
    across, up = x - column, y - row
    texels = np.concatenate([row * width + column + n for n in (0, 1, width, width + 1)])
    shares = np.array([a * b * inside for b in (1 - up, up) for a in (1 - across, across)])
    sums = [np.bincount(texels, (shares * each).ravel(), width * height) for each in amounts.T]
    return np.stack(sums, axis=1, dtype=float).reshape(height, width, -1)[1:-1, 1:-1]
