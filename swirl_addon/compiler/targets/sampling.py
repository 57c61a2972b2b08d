"""Texture samples and sub-pixel positions in numpy."""

from functools import cache

import numpy as np

from ...model.textures import Pixels, TextureKind
from ..operations import Floats


@cache
def sample_offsets(count: int) -> Pixels:
    """Sub-pixel offsets that average zero, one in each row and column of the pixel."""
    centered = np.arange(count) - (count - 1) / 2
    rows = np.argsort(np.argsort((centered * 0.618034 + 0.5) % 1))
    return (np.stack([centered, centered[rows]], axis=1) / count).astype(np.float32)


def with_border(pixels: Pixels, repeat: bool) -> Pixels:
    """Adds the ring of texels that bilinear filtering reads past the edge."""
    return np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "wrap" if repeat else "edge")


def pack_bilinear_texels(noise: Pixels) -> Pixels:
    """Packs each 2×2 block of a repeating gray image into one RGBA texel, lower left first, so that
    a shader can filter it from one read."""
    ringed = with_border(noise, repeat=True)
    return np.dstack([ringed[:-1, :-1], ringed[:-1, 1:], ringed[1:, :-1], ringed[1:, 1:]])


class Sampler:
    """Bilinear samples in rows × columns × channels, bottom row first."""

    def __init__(self, pixels: Pixels, kind: TextureKind) -> None:
        repeat = kind is TextureKind.NOISE
        self._is_nearest = kind in (TextureKind.STRIP, TextureKind.ALIGNED)
        self._height, self._width = pixels.shape[:2]
        self._repeat = repeat
        self._planes = [p.ravel() for p in with_border(pixels, repeat).transpose(2, 0, 1)]

    def _axis(self, position: Floats, size: int) -> tuple[Floats, Floats]:
        inside = position - np.floor(position) if self._repeat else np.clip(position, 0, 1)
        texel = inside * np.float32(size) + np.float32(0.5)
        whole = np.floor(texel)
        if self._is_nearest:
            whole += np.round(texel - whole)
        return whole.astype(np.int32), texel - whole

    def __call__(self, u: Floats, v: Floats) -> tuple[Floats, ...]:
        column, across = self._axis(u, self._width)
        row, up = self._axis(v, self._height)
        stride = self._width + 2
        corner = (row * np.int32(stride) + column).astype(np.intp)
        if self._is_nearest:
            return tuple(plane.take(corner, mode="clip") for plane in self._planes)
        channels = []
        for plane in self._planes:
            # "clip" keeps the NaN of a branch that is not taken from indexing out of range.
            a, b, c, d = (plane[at:].take(corner, mode="clip") for at in (0, 1, stride, stride + 1))
            low = a + (b - a) * across
            channels.append(low + (c + (d - c) * across - low) * up)
        return tuple(channels)
