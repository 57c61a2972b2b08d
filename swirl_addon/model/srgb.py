"""The sRGB curve, which 8-bit sheets and hex colors are encoded with."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]


def to_srgb(linear: Floats | float) -> Floats:
    curve = 1.055 * np.maximum(linear, 0.003) ** (1 / 2.4) - 0.055
    return np.where(linear < 0.0031308, 12.92 * linear, curve)


def from_srgb(encoded: Floats) -> Floats:
    return np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
