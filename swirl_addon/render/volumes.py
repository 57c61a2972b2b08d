"""Gives a volume its mips, laid out flat in one texture.

The gpu module cannot fill a real volume's mips. `fx_around_KEY` in custom/passes.glsl reads this
layout: the levels lie side by side, and the slices of each lie one above the other.
"""

import numpy as np

from ..model.textures import Pixels


def with_mips(slices: Pixels) -> Pixels:
    """Takes a cube whose side is a power of two, as slices that lie one above the other."""
    height, side, _ = slices.shape
    levels = [slices]
    while side := side // 2:
        slices = slices.reshape(side, 2, side, 2, side, 2, 4).mean(axis=(1, 3, 5))
        levels.append(np.pad(slices.reshape(-1, side, 4), ((0, height - side**2), (0, 0), (0, 0))))
    return np.hstack(levels)
