"""Footage of a street at dusk, with an actor who walks away from the camera, and his matte."""

import math

import numpy as np

from support.plates import levels, write

SIZE, FRAMES, FOCAL = (480, 270), 96, 28.0
CAMERA = (0.0, -6.5, 1.5), (math.pi / 2, 0, 0)
BEHIND_FROM = 64  # On this frame he is in the middle of a ring that stands at the origin.
_PIXELS = FOCAL / 36 * SIZE[0]


def _shade(across, up):
    """Gives each brick or paving stone a brightness of its own, and dark joints."""
    along = across + np.floor(up) / 2
    own = np.sin(12.9 * np.floor(along) + 78.2 * np.floor(up)) * 437.5 % 1
    return ((0.7 + 0.5 * own) * np.where((along % 1 < 0.06) | (up % 1 < 0.1), 0.5, 1))[..., None]


def _street(fineness=3):
    rows, columns = (np.indices(np.multiply(SIZE[::-1], fineness)) + 0.5) / fineness
    right, up = (columns - SIZE[0] / 2) / _PIXELS, (SIZE[1] / 2 - rows) / _PIXELS
    to_floor, to_wall = 1.5 / np.maximum(-up, 1e-4), 4.2 / np.abs(right)
    far = np.minimum(np.minimum(to_floor, to_wall), 45)
    height, depth = 1.5 + up * far, np.where(far < 45, far, right * far)
    floor = _shade(right * far * 2.2, far * 2.8) * (0.085, 0.085, 0.1)
    wall = _shade(depth * 2.2, height * 6) * (0.12, 0.065, 0.055)
    is_window = (depth % 3 < 1.2) & (abs(height % 2.8 - 1.8) < 0.65)
    is_lit = (np.floor(depth / 3) + 2 * np.floor(height / 2.8) + (right > 0)) % 4 == 0
    wall[is_window] = 0.012, 0.018, 0.035
    wall[is_window & is_lit] = 0.6, 0.4, 0.15
    light = np.where((far == to_floor)[..., None], floor, wall)
    light += (np.array([0.07, 0.1, 0.17]) - light) * (1 - np.exp(-far / 45))[..., None]
    light[height > 8.4] = 0.1, 0.16, 0.32
    return light.reshape(SIZE[1], fineness, SIZE[0], fineness, 3).mean(axis=(1, 3))


def actor(frame):
    """Gives how much he covers each pixel."""
    walked = (frame - BEHIND_FROM) / 24
    x, far, step = -0.75 * walked, 6.5 + 0.9 * walked, math.sin(frame / 3.5)
    across = (np.arange(SIZE[0]) + 0.5 - SIZE[0] / 2) * far / _PIXELS - x
    up = (SIZE[1] / 2 - np.arange(SIZE[1]) - 0.5) * far / _PIXELS + 1.5
    is_near, cover = abs(across) < 0.4, np.zeros(SIZE[::-1])
    seen = np.dstack(np.meshgrid(across[is_near], up))
    limbs = [((0, 1.58), (0, 1.63), 0.1), ((0, 0.95), (0, 1.3), 0.17)]
    for side in (-1, 1):
        limbs.append(((0.08 * side, 0.9), (0.09 * side + 0.14 * step * side, 0.07), 0.075))
        limbs.append(((0.19 * side, 1.37), (0.25 * side - 0.06 * step, 0.85), 0.048))
    outside = np.inf
    for start, end, radius in limbs:
        offset, along = seen - start, np.subtract(end, start)
        nearest = np.clip(offset @ along / (along @ along), 0, 1)[..., None] * along
        outside = np.minimum(outside, np.linalg.norm(offset - nearest, axis=-1) - radius)
    cover[:, is_near] = np.clip(0.5 - outside * _PIXELS / far, 0, 1)
    return cover[..., None]


def film(folder):
    """Gives the first file of the plate, and of the matte."""
    street, coat = levels(_street()), levels(np.array([0.015, 0.04, 0.08]))
    for frame in range(1, FRAMES + 1):
        cover = actor(frame)
        write(folder / f"street_{frame:04}.png", np.uint8(street + (coat - street) * cover))
        write(folder / f"actor_{frame:04}.png", np.uint8(255 * cover.repeat(3, 2)))
    return folder / "street_0001.png", folder / "actor_0001.png"
