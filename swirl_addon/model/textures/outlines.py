"""A custom outline as the image that lib/outline.glsl reads.

The shape's longer side runs from -1 to 1, and the image reaches a little further. It holds the edge
coordinate, which is 1 on the outline. Its two lowest rows hold the x and y of points round it.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ...errors import SwirlError

EXTENT = 1.2
_SIDE, _FINE = 512, 1024
_JOINT = 8  # texels: half of the widest crack between two stones
_LOWEST, _HIGHEST = 0.4, 1.2  # the edge coordinates at black and at white
Points = NDArray[np.float64]
Mask = NDArray[np.bool_]  # over the image's square, bottom row first


def normalized(points: Points) -> tuple[Points, Points, float]:
    """With the middle that they had, and half of their longer side."""
    flat = points.reshape(-1, 2)
    if not flat.size or np.ptp(flat, axis=0).min() < 1e-6 * np.ptp(flat, axis=0).max() + 1e-12:
        raise SwirlError("The outline encloses nothing")
    middle, half = (flat.min(axis=0) + flat.max(axis=0)) / 2, float(np.ptp(flat, axis=0).max() / 2)
    return (points - middle) / half, middle, half


def _windings(edges: Points) -> NDArray[np.int_]:
    """How often edges × ends × (x, y) wind round each texel."""
    (x0, y0), (x1, y1) = ((edges / EXTENT + 1) * _FINE / 2 - 0.5).transpose(1, 2, 0)
    low, high = (np.ceil(end(y0, y1)).astype(int) for end in (np.minimum, np.maximum))
    edge = np.repeat(np.arange(len(edges)), high - low)
    row = (
        low[edge]
        + np.arange(len(edge))
        - np.repeat(np.cumsum(high - low) - (high - low), high - low)
    )
    column = np.ceil(x0[edge] + (row - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]).astype(int)
    crossings = np.zeros((_FINE, _FINE), int)
    np.add.at(crossings, (row, column), np.sign(y1 - y0).astype(int)[edge])
    return np.cumsum(crossings, axis=1)


def inside_loops(edges: Points) -> Mask:
    return np.asarray(_windings(edges) % 2 == 1)


def inside_triangles(corners: Points) -> Mask:
    a, b = (corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
    turned = np.where((a[0] * b[1] < a[1] * b[0])[:, None, None], corners[:, ::-1], corners)
    return np.asarray(
        _windings(np.stack([turned, np.roll(turned, 1, 1)], 2).reshape(-1, 2, 2)) != 0
    )


def inside_alpha(alpha: NDArray[np.float32]) -> Mask:
    rows, columns = np.nonzero(solid := alpha > 0.5)
    _, middle, half = normalized(np.stack([columns, rows], axis=1).astype(float) + 0.5)
    along = ((np.arange(_FINE) + 0.5) / _FINE * 2 - 1) * EXTENT * (half + 0.5)
    x, y = (
        np.clip(np.floor(m + along).astype(int) + 1, 0, n + 1)
        for m, n in zip(middle, solid.T.shape, strict=True)
    )
    return np.asarray(np.pad(solid, 1)[np.ix_(y, x)])


def _runs_through(free: Mask, seeds: Mask) -> Mask:
    """Each row's unbroken stretches of `free` that hold a seed."""
    runs = np.cumsum(~free).reshape(free.shape)
    return np.asarray(free & np.isin(runs, runs[seeds & free]))


def opening(solid: Mask) -> tuple[Mask, Points, float]:
    """The widest gap that has the shape on both sides and above, as a doorway has. With its middle
    and half of its longer side."""
    clearance = _distances(solid)
    walls = clearance < _JOINT
    from_left, from_right = (np.cumsum(walls[:, ::way], axis=1)[:, ::way] > 0 for way in (1, -1))
    free = ~walls & from_left & from_right & (np.cumsum(walls[::-1], axis=0)[::-1] > 0)
    free[: np.argmax(solid.any(axis=1)) // 2] = False
    if (room := clearance * free).max() < 3 * _JOINT:
        raise SwirlError("There is no opening to fill: select an arch, a ring or a door frame")
    gap = room == room.max()
    gap.ravel()[np.argmax(gap) + 1 :] = False
    for _ in range(3):
        gap = _runs_through(free.T, _runs_through(free, gap).T).T
    gap = _distances(gap.repeat(2, 0).repeat(2, 1)) <= _JOINT  # back out to the stone
    _, middle, half = normalized(((np.argwhere(gap)[:, ::-1] + 0.5) / _SIDE * 2 - 1) * EXTENT)
    return inside_alpha(gap.astype(np.float32)), middle, half


def _distances(mask: Mask) -> NDArray[np.float32]:
    """From every second texel to the nearest that is set, in texels."""
    far, rows = _FINE * 3 // 10, np.arange(_FINE, dtype=np.float32)[:, None]
    below = rows - np.maximum.accumulate(np.where(mask, rows, -far), axis=0)
    above = np.minimum.accumulate(np.where(mask, rows, _FINE + far)[::-1], axis=0)[::-1] - rows
    squares = np.pad(
        np.minimum(below, above)[::2] ** 2, ((0, 0), (far, far)), constant_values=far**2
    )
    least = np.full((_SIDE, _SIDE), far**2, np.float32)
    for shift in range(-far, far + 1):
        np.minimum(least, squares[:, far + shift :][:, :_FINE:2] + shift**2, out=least)
    return np.sqrt(least)


def encoded(mask: Mask) -> NDArray[np.float32]:
    """In 8-bit steps, so that a packed PNG holds it exactly."""
    if not mask[::2, ::2].any():
        raise SwirlError("The outline encloses nothing")
    texels = _distances(mask) - _distances(~mask)
    texels -= 0.5 * np.sign(texels)
    for axis in (0, 1):  # which also brings each to the middle of its coarser texel
        texels = 0.2 * np.roll(texels, 1, axis) + 0.35 * texels + 0.45 * np.roll(texels, -1, axis)
    distance = texels * (2 * EXTENT / _FINE)
    edge = 1 + distance / min(2.5 * -distance.min(), 1)  # a thin shape gets a thin rim
    image = np.clip((edge - _LOWEST) / (_HIGHEST - _LOWEST), 0, 1)
    border = (np.argwhere(np.abs(texels) < 1)[:, ::-1] + 0.5) / _SIDE
    from_bottom = np.arctan2(border[:, 0] - 0.5, 0.5 - border[:, 1]) % (2 * np.pi)
    image[:2] = border[np.argsort(from_bottom)][np.arange(_SIDE) * len(border) // _SIDE].T
    return (np.round(image * 255) / 255).astype(np.float32)[..., None]


@cache
def star() -> NDArray[np.float32]:
    turns = np.arange(10) * np.pi / 5
    corners = np.stack([np.sin(turns), np.cos(turns)], axis=1) * np.tile([[1], [0.55]], (5, 1))
    return encoded(inside_loops(normalized(np.stack([corners, np.roll(corners, 1, 0)], 1))[0]))
