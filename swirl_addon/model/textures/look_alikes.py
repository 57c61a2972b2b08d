"""Textures in place of Shadertoy's own, which are not ours to ship.

They are display-encoded with straight alpha, as a shader there reads them.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from ..passes import Stock
from . import noise
from .noise import Field

_PHOTO_SIDE = 512
_VOLUME_SIDE = 32
_SKY_HEIGHT = 512


def _opaque(rgb: Field) -> Field:
    return np.dstack([np.broadcast_to(rgb, (*rgb.shape[:2], 3)), np.ones(rgb.shape[:2])])


def _color_noise(side: int) -> Field:
    """Green is red moved by (37, 17), and alpha is blue moved alike. Shaders rely on that to read
    two slices of a 3D noise at once."""
    red, blue = np.random.RandomState(side).rand(2, side, side)
    green, alpha = (np.roll(each, (17, 37), axis=(0, 1)) for each in (red, blue))
    return np.dstack([red, green, blue, alpha])


def _gray_noise(side: int) -> Field:
    return _opaque(np.random.RandomState(side + 1).rand(side, side, 1))


def _filtered(seed: int, shape: tuple[int, int], gain: Callable[[Field], Field]) -> Field:
    """Gives a tile of noise with that gain for each number of cycles, and a deviation of 1."""
    up, across = np.fft.fftfreq(shape[0], 1 / shape[0]), np.fft.rfftfreq(shape[1], 1 / shape[1])
    spectrum = np.fft.rfft2(np.random.RandomState(seed).randn(*shape))
    field = np.fft.irfft2(spectrum * gain(np.hypot(up[:, None], across)), shape)
    return (field - field.mean()) / field.std()


def _fractal(seed: int, falloff: float, shape: tuple[int, int] = (_PHOTO_SIDE,) * 2) -> Field:
    return _filtered(seed, shape, lambda cycles: (cycles**2 + 9) ** (-falloff / 2))[..., None]


def _blue_noise() -> Field:
    """Has no low frequencies, and every value equally often. Shaders take it to be 1024 across."""
    channels = []
    for seed in range(4):
        field = _filtered(seed, (256, 256), lambda cycles: cycles**2)
        channels.append(field.argsort(axis=None).argsort().reshape(field.shape) / field.size)
    return np.tile(np.dstack(channels), (4, 4, 1))


def _bayer() -> Field:
    order = np.zeros((1, 1))
    for _ in range(3):
        order = np.block([[4 * order, 4 * order + 2], [4 * order + 3, 4 * order + 1]])
    return _opaque(order[..., None] / 64)


def _stone() -> Field:
    grain, patches = _fractal(1, 1.1), _fractal(2, 1.6)
    cracks = np.exp(-((_fractal(3, 1.9) * 9) ** 2))
    rust = np.clip(0.5 + 0.35 * patches, 0, 1)
    tint = np.array([0.5, 0.47, 0.42]) * (1 - rust) + np.array([0.56, 0.36, 0.22]) * rust
    return _opaque(tint * (1 + 0.27 * grain) * (1 - 0.35 * cracks))


def _pebbles() -> Field:
    gaps = np.kron(noise.generate("cells", 4), np.ones((2, 2, 1)))
    return _opaque(0.75 * (1 - gaps) + 0.04 * _fractal(5, 1.0))


def _stars() -> Field:
    dust = np.clip(0.09 + 0.03 * _fractal(6, 1.2), 0, 1) * np.array([0.9, 0.85, 1.0])
    specks = np.random.RandomState(7).rand(_PHOTO_SIDE, _PHOTO_SIDE, 1) ** 90
    halos = sum(np.roll(specks, step, axis) for step in (-1, 1) for axis in (0, 1))
    warmth = np.clip(0.5 + 0.3 * _fractal(8, 0.3), 0, 1)
    tint = np.array([0.75, 0.85, 1.0]) + warmth * np.array([0.25, 0.05, -0.25])
    return _opaque(dust + (specks + 0.3 * halos) * tint)


def _sky() -> Field:
    """A panorama of clouds over hills."""
    shape = _SKY_HEIGHT, 2 * _SKY_HEIGHT
    rise = np.linspace(-1, 1, _SKY_HEIGHT)[:, None, None]
    # Detail fades towards the poles, where a panorama would pinch it.
    detail = np.minimum(3 * (1 - np.abs(rise)), 1)
    height = np.clip(rise, 0, 1) ** 0.5
    sky = np.array([0.95, 0.85, 0.72]) * (1 - height) + np.array([0.16, 0.36, 0.75]) * height
    cover = np.clip(0.55 * _fractal(9, 1.7, shape) * detail, 0, 1)
    sky = sky + (np.array([1.0, 0.97, 0.94]) - sky) * cover
    ground = np.array([0.3, 0.28, 0.18]) * (
        1 + 0.3 * _fractal(10, 1.3, shape) * detail + 0.4 * rise
    )
    crest = 0.03 + 0.025 * _fractal(11, 1.9, shape)[:1]
    return _opaque(ground + (sky - ground) * np.clip((rise - crest) * 150, 0, 1))


def _sound() -> Field:
    """The first row is the spectrum and the second is the wave. Many shaders take their brightness
    from the music, and silence would leave them black."""
    along = np.linspace(0, 1, 512)
    spectrum = 0.2 + 0.65 * np.exp(-3 * along) + 0.05 * np.sin(90 * along)
    wave = 0.5 + 0.15 * np.sin(6 * np.pi * along) + 0.07 * np.sin(22 * np.pi * along)
    return _opaque(np.stack([spectrum, wave])[..., None])


_GENERATORS: dict[str, Callable[[], Field]] = {
    Stock.IMAGE: _stone,
    Stock.COLOR_NOISE: partial(_color_noise, 256),
    Stock.SMALL_COLOR_NOISE: partial(_color_noise, 64),
    Stock.GRAY_NOISE: partial(_gray_noise, 256),
    Stock.SMALL_GRAY_NOISE: partial(_gray_noise, 64),
    Stock.BLUE_NOISE: _blue_noise,
    Stock.BAYER: _bayer,
    Stock.STONE: _stone,
    Stock.PEBBLES: _pebbles,
    Stock.STARS: _stars,
    Stock.SKY: _sky,
    Stock.VOLUME_NOISE: lambda: np.random.RandomState(12).rand(_VOLUME_SIDE**2, _VOLUME_SIDE, 4),
    Stock.NOTHING: lambda: np.zeros((1, 1, 4)),
    Stock.SOUND: _sound,
}


@cache
def pixels_of(stock: Stock) -> NDArray[np.float32]:
    """They are rounded to 8 bits, so that every machine has the same."""
    return np.asarray(np.round(np.clip(_GENERATORS[stock](), 0, 1) * 255) / 255, np.float32)
