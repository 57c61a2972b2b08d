"""The effects written a second time, straight from their formulas, with nothing of the add-on."""

import numpy as np

from support.pixels import pixel_centers


def smoothstep(low, high, x):
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def bilinear(tile, u, v):
    """`tile` repeats, and its first row is at v = 0."""
    height, width = tile.shape
    x, y = u * width - 0.5, v * height - 0.5
    column, row, across, up = np.floor(x).astype(int), np.floor(y).astype(int), x % 1, y % 1
    return sum(
        tile[(row + j) % height, (column + i) % width] * weight_x * weight_y
        for i, weight_x in ((0, 1 - across), (1, across))
        for j, weight_y in ((0, 1 - up), (1, up))
    )


def portal(size, tile, t, *, arms=3, twist=1.2, spin=0.15, inward=0.4, radial_tiling=1.5,
           contrast=2.5, color_inner=(0.25, 0.9, 1.8), color_outer=(1.3, 0.25, 1.8), phase=0,
           strength=1, radius=1, opacity=1):  # fmt: skip
    """Emission and alpha, on a quad that ends at r = 1.12."""
    x, y = ((side - 0.5) * 2.24 for side in pixel_centers(size, size))
    a, r = np.arctan2(y, x) / (2 * np.pi) + 0.5, np.hypot(x, y) / radius

    def layer(r, t, spin):
        return bilinear(tile, a * arms + r * twist - t * spin, r * radial_tiling + t * inward)

    n1, n2 = layer(r, t + phase, spin), layer(0.7 * r, 1.3 * (t + phase), -0.6 * spin)
    pattern = (np.clip(2 * n1 * n2, 0, 1) ** contrast)[..., None]
    r, inner, outer = r[..., None], np.array(color_inner), np.array(color_outer)
    disc, rim, core = (
        1 - smoothstep(0.8, 1, r),
        np.exp(-((9 * (r - 0.86)) ** 2)),
        np.exp(-18 * r**2),
    )
    tint = inner + (outer - inner) * np.clip(1.2 * r, 0, 1)
    window = 1 - smoothstep(1, 1.12, r)
    light = strength * window * (tint * (pattern * disc + 0.8 * rim) + inner * core)
    return light, opacity * disc * min(strength, 1)


def offsets(size, center=(0.5, 0.5)):
    """Each pixel from the center, in frame heights, as a complex number."""
    u, v = pixel_centers(*size)
    return (u - center[0]) * size[0] / size[1] + 1j * (v - center[1])


def _as_uv(delta, size, center):
    return np.stack([center[0] + delta.real * size[1] / size[0], center[1] + delta.imag], axis=-1)


def swirl(size, t, *, center=(0.5, 0.5), strength=1, radius=0.5, speed=1, falloff="linear"):
    """Where each pixel reads the image."""
    delta = offsets(size, center)
    share = np.clip(1 - abs(delta) / radius, 0, 1)
    share = smoothstep(0, 1, share) if falloff == "smooth" else share
    return _as_uv(delta * np.exp(-1j * (strength + speed * t) * share), size, center)


def black_hole(size, t, *, center=(0.5, 0.5), strength=1.2, range=1, falloff=2, pull=0.15,
               hole_radius=0.05, hole_edge=0.85, rotation_speed=0.05, radius=0.75):  # fmt: skip
    """Where each pixel reads the image, and how much of it the hole lets through."""
    delta = offsets(size, center)
    d = abs(delta)
    window = np.clip(1 - (d / radius) ** 2, 0, 1) ** 2
    s = strength * np.exp(-d * falloff / range) * window
    angle = s + rotation_speed * t * np.exp(-d / range) * window
    source = _as_uv(delta * np.exp(-1j * angle + pull * s), size, center)
    return source, smoothstep(hole_edge * hole_radius, hole_radius, d)
