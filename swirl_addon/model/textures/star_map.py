"""A generated night sky, as an equirectangular image."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

HEIGHT, HAZE_HEIGHT = 512, 128
_STARS = 30_000


@lru_cache(maxsize=3)
def stars(height: int = HEIGHT) -> NDArray[np.float32]:
    """The same stars at any height, each with the same total light."""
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
