"""Turns a panorama into a cube map with mips, laid out flat in one texture.

The gpu module cannot fill a real cube map's mips. `fx_around_KEY` in custom/passes.glsl reads this
layout: the levels lie side by side, and each is a grid of faces with a row for each axis and a
column for each sign. A face has a border of its neighbors' texels, so that no edge shows.
"""

import numpy as np
from numpy.typing import NDArray

from ..compiler.targets.sampling import Sampler
from ..model.textures import Pixels, TextureKind

_SMALLEST_SIDE, _LARGEST_SIDE = 256, 1024


def _directions(side: int) -> NDArray[np.float32]:
    """Gives the direction of each texel, borders included, by axis, sign, row and column."""
    steps = ((np.arange(-1, side + 1) + 0.5) / side * 2 - 1).astype(np.float32)
    across, up = np.meshgrid(steps, steps)
    found = np.empty((3, 2, side + 2, side + 2, 3), np.float32)
    for column, sign in enumerate((-1, 1)):
        on_x = np.dstack([np.full_like(across, sign), across, up])
        for axis in range(3):
            found[axis, column] = np.roll(on_x, axis, axis=2)
    return found


def _faces_of(panorama: Pixels, side: int) -> Pixels:
    """Y is up, and the middle of the panorama lies along -Z."""
    x, y, z = np.moveaxis(_directions(side)[:, :, 1:-1, 1:-1], -1, 0)
    pole = 0.5 / len(panorama)
    u = np.arctan2(x, -z) / (2 * np.pi) + 0.5
    v = np.clip(np.arctan2(y, np.hypot(x, z)) / np.pi + 0.5, pole, 1 - pole)
    repeating = Sampler(panorama, TextureKind.NOISE)
    return np.stack(repeating(u, v), axis=-1)


def _with_borders(faces: Pixels) -> Pixels:
    side = faces.shape[2]
    padded = np.pad(faces, ((0, 0), (0, 0), (1, 1), (1, 1), (0, 0)))
    is_border = np.pad(np.zeros((side, side), bool), 1, constant_values=True)
    ways = _directions(side)[:, :, is_border]
    axes = np.abs(ways).argmax(axis=-1)
    turned = np.take_along_axis(ways, (axes[..., None] + np.arange(3)) % 3, axis=-1)
    places = turned[..., 1:] / np.abs(turned[..., :1]) * 0.5 + 0.5
    columns, rows = np.moveaxis(np.clip((places * side).astype(int), 0, side - 1), -1, 0)
    padded[:, :, is_border] = faces[axes, (turned[..., 0] > 0).astype(int), rows, columns]
    # Three faces meet at a corner.
    for row, inner_row in ((0, 1), (-1, -2)):
        for column, inner_column in ((0, 1), (-1, -2)):
            meeting = padded[
                :, :, [row, inner_row, inner_row], [inner_column, column, inner_column]
            ]
            padded[:, :, row, column] = meeting.mean(axis=2)
    return padded


def from_panorama(panorama: Pixels) -> Pixels:
    """A face is at least a quarter as wide as the panorama, and so about as sharp."""
    side = min(max(1 << (panorama.shape[1] // 4 - 1).bit_length(), _SMALLEST_SIDE), _LARGEST_SIDE)
    faces, height, levels = _faces_of(panorama, side), 3 * (side + 2), []
    while True:
        grid = _with_borders(faces).swapaxes(1, 2).reshape(3 * (side + 2), 2 * (side + 2), 4)
        levels.append(np.pad(grid, ((0, height - len(grid)), (0, 0), (0, 0))))
        if side == 1:
            return np.hstack(levels)
        side //= 2
        faces = faces.reshape(3, 2, side, 2, side, 2, 4).mean(axis=(3, 5))
