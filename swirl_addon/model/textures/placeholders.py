"""The images that effects show until the user chooses their own."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from ..srgb import from_srgb
from . import noise
from .noise import Field

HEIGHT, HAZE_HEIGHT = 512, 128
_STARS = 30_000
SIZE = 512


def _coordinates() -> Field:
    """A row of u and a column of v, which broadcast."""
    axis = (np.arange(SIZE, dtype=np.float32) + 0.5) / SIZE
    return axis[None, :, None], axis[:, None, None]


def _blend(under: Field, over: Field, fraction: Field) -> Field:
    return under + (np.asarray(over, np.float32) - under) * np.clip(fraction, 0, 1)


def _gradient(position: Field, *stops: tuple[float, float, float]) -> Field:
    places = np.linspace(0, 1, len(stops))
    channels = zip(*stops, strict=True)
    shades = [np.interp(position, places, channel) for channel in channels]
    return np.concatenate(shades, axis=-1, dtype=np.float32)


def _opaque(rgb: Field) -> NDArray[np.float32]:
    """Rounded to half floats, which a packed image holds exactly."""
    rgba = np.concatenate([np.maximum(rgb, 0), np.ones_like(rgb[..., :1])], axis=-1)
    return rgba.astype(np.float16).astype(np.float32)


def _clouds(seed: int) -> Field:
    small = noise.generate("clouds", seed)
    return np.kron(small, np.ones((SIZE // noise.SIZE,) * 2 + (1,)))


@cache
def chart() -> NDArray[np.float32]:
    """Colored tiles, whose straight joints show any distortion."""
    u, v = _coordinates()
    column, row = np.floor(u * 8), np.floor(v * 8)
    hues = (0.01, 0.05, 0.4), (0.0, 0.45, 0.6), (0.9, 0.75, 0.3), (0.95, 0.16, 0.06), (0.3, 0, 0.3)
    rgb = _gradient((column + row) / 14, *hues) * (1 - 0.5 * ((column + row) % 2))
    to_joint = np.minimum(*(np.abs((x * 8 + 0.5) % 1 - 0.5) for x in (u, v))) * SIZE / 8
    return _opaque(_blend(rgb, (0.9, 0.9, 0.9), 1.5 - to_joint))


@cache
def clouds() -> NDArray[np.float32]:
    """Another noise in each color, since that is what most shaders expect of a channel."""
    return _opaque(from_srgb(np.dstack([noise.generate("clouds", seed) for seed in range(3)])))


@cache
def dusk() -> NDArray[np.float32]:
    """A sun over hills."""
    u, v = _coordinates()
    sky = (1.0, 0.5, 0.08), (0.9, 0.13, 0.1), (0.22, 0.03, 0.22), (0.015, 0.015, 0.12)
    rgb = _gradient((v - 0.3) / 0.7, *sky)
    rgb = _blend(rgb, (1.0, 0.85, 0.45), (0.17 - np.hypot(u - 0.5, v - 0.52)) * SIZE)
    hills = (0.3, 0.03, 0.12), (0.1, 0.012, 0.08), (0.02, 0.004, 0.035)
    for index, color in enumerate(hills):
        crest = 0.4 - 0.12 * index + 0.05 * np.sin(u * 7 + 2.4 * index) + 0.02 * np.sin(u * 19)
        rgb = _blend(rgb, color, (crest - v) * SIZE)
    return _opaque(rgb)


@cache
def stars() -> NDArray[np.float32]:
    """A star field with a band of nebula."""
    u, v = _coordinates()
    band = np.exp(-(((v - 0.5 - 0.45 * (u - 0.5)) / 0.3) ** 2))
    glow = (0.002, 0.003, 0.012), (0.015, 0.025, 0.12), (0.16, 0.05, 0.26), (0.8, 0.36, 0.3)
    rgb = _gradient(1.15 * _clouds(11) ** 1.5 * (0.2 + 0.8 * band), *glow)
    random = np.random.RandomState(5)
    spot = np.exp(-np.add.outer(*[np.arange(-2.0, 3.0) ** 2] * 2) / 0.9)[..., None]
    for x, y in random.randint(0, SIZE - 5, (900, 2)):
        warmth = random.rand()
        tint = np.array([0.7 + 0.3 * warmth, 0.85, 1 - 0.35 * warmth])
        rgb[y : y + 5, x : x + 5] += spot * tint * (0.1 + 2 * random.rand() ** 5)
    return _opaque(np.minimum(rgb, 1))


@lru_cache(maxsize=3)
def star_map(height: int = HEIGHT) -> NDArray[np.float32]:
    """An equirectangular night sky: the same stars at any height, equally bright."""
    random, width = np.random.RandomState(3), 2 * height
    u, rise = random.rand(_STARS), random.uniform(-1, 1, _STARS)
    # Half of them crowd into a tilted band, like the Milky Way.
    band = 0.45 * np.sin(2 * np.pi * u) + random.normal(0, 0.09, _STARS)
    latitude = np.arcsin(np.where(np.arange(_STARS) % 2, rise, np.clip(band, -1, 1)))
    flux = 0.02 * (random.rand(_STARS) + 0.002) ** -0.75 * (height / HEIGHT) ** 2
    flux /= np.maximum(np.cos(latitude), 0.2)
    warmth = random.rand(_STARS, 1)
    light = flux[:, None] * ((0.7, 0.82, 1.0) + warmth * (0.3, 0.0, -0.4))
    x, y = u * width - 0.5, np.clip((latitude / np.pi + 0.5) * height - 0.5, 0, height - 1.001)
    pixels = np.zeros((height, width, 4), np.float32)
    for right, up in ((0, 0), (1, 0), (0, 1), (1, 1)):
        fraction = np.abs(1 - right - x % 1) * np.abs(1 - up - y % 1)
        at = y.astype(int) + up, (np.floor(x).astype(int) + right) % width
        np.add.at(pixels[..., :3], at, light * fraction[:, None])
    pixels[..., 3] = 1
    return pixels.astype(np.float16).astype(np.float32)


def _noise_on_sphere(directions: Field, seed: int, scale: float) -> Field:
    """Noise about 0 with no seam and no pinched poles: three flat projections, blended."""
    texels, total = noise.generate("clouds", seed)[..., 0], 0.0
    texels = 1.7 * (texels - texels.mean())
    for axis in range(3):
        x, y = (directions[(axis + n) % 3] * (scale * noise.SIZE) + 85 * axis for n in (0, 1))
        left, low = np.floor(x).astype(int), np.floor(y).astype(int)
        for right, up in ((0, 0), (1, 0), (0, 1), (1, 1)):
            weight = np.abs(1 - right - x % 1) * np.abs(1 - up - y % 1)
            weight = weight * np.abs(directions[axis - 1])
            total += texels[(low + up) % noise.SIZE, (left + right) % noise.SIZE] * weight
    return total


@cache
def nebula() -> NDArray[np.float32]:
    """An equirectangular sky of glowing clouds, with a sun towards +Y."""
    longitude = (0.5 - (np.arange(2 * HEIGHT, dtype=np.float32) + 0.5) / (2 * HEIGHT)) * 2 * np.pi
    latitude = ((np.arange(HEIGHT, dtype=np.float32)[:, None] + 0.5) / HEIGHT - 0.5) * np.pi
    level = np.cos(latitude)
    x, y, z = level * np.cos(longitude), level * np.sin(longitude), np.sin(latitude)
    billows, dust = (_noise_on_sphere((x, y, z), *each) for each in ((2, 0.2), (7, 0.55)))
    band = np.exp(-(((z - 0.35 * x + 0.4 * billows) / 0.42) ** 2))
    from_sun = np.sqrt((x - 0.2) ** 2 + (y - 0.968) ** 2 + (z - 0.15) ** 2)
    glow = 0.16 + band * (0.36 + 0.4 * dust) + 0.22 * billows + 0.36 * np.exp(-2.2 * from_sun)
    hues = (0, 0.002, 0.015), (0, 0.02, 0.12), (0, 0.2, 0.45), (0.5, 0.25, 0.6), (2.4, 0.7, 0.2)
    rgb = _gradient(glow[..., None], *hues, (5, 3.2, 1.4))
    sun = 4 * np.exp(-((from_sun / 0.022) ** 2)) + 2.5 * np.exp(-from_sun / 0.06)
    return _opaque(rgb + sun[..., None] * (1.0, 0.8, 0.55) + 0.5 * star_map()[..., :3])


def gradient(
    stops: Sequence[tuple[float, Sequence[float]]], is_stepped: bool
) -> NDArray[np.float32]:
    places, colors = np.array([place for place, _ in stops]), np.array([rgb for _, rgb in stops])
    along = (np.arange(1024) + 0.5) / 1024
    if is_stepped:
        along = places[np.maximum(np.searchsorted(places, along) - 1, 0)]
    channels = (np.interp(along, places, channel) for channel in colors.T)
    return np.dstack([*channels, np.ones_like(along)]).astype(np.float32)
