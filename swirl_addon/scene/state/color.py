"""Color conversions, all of them left to Blender's own OpenColorIO.

Presets, built-in images and bakes are in linear Rec.709. A file's working space may be another.
"""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from idprop.types import IDPropertyArray
from mathutils import Color

from ... import compat
from ...flipbook.encode import write_image
from ...model.effect import Effect
from ...model.parameters import ParamType, Value, Values
from ...model.textures import Pixels
from .schema import Key
from .survey import remembered

REC709 = np.eye(3, dtype=np.float32)
# These are the primaries of the space that an owner's colors are in, and their names as uniforms.
PRIMARIES_KEY = Key("primaries", IDPropertyArray)
PRIMARIES = ("rec709_red", "rec709_green", "rec709_blue")
_BAND_PIXELS = 1 << 21


@remembered
def primaries() -> Pixels:
    """Gives Rec.709's red, green and blue in the working space, as rows."""
    rows = np.array(
        [Color(axis).from_rec709_linear_to_scene_linear() for axis in REC709.tolist()], np.float32
    )
    return REC709 if np.allclose(rows, REC709, atol=1e-3) else rows


def converted(effect: Effect, values: Values, matrix: Pixels) -> dict[str, Value]:
    """Gives the values with each color multiplied by `matrix`."""

    def times(rgb: Value) -> tuple[float, ...]:
        return tuple(np.maximum(rgb @ matrix, 0).tolist())

    found = dict(values)
    if np.array_equal(matrix, REC709):
        return found
    for key in values:
        if key in effect.gradients:
            found[key] = tuple((place, times(rgb)) for place, rgb in values[key])
        elif effect.by_key[key].type is ParamType.COLOR:
            found[key] = times(values[key])
    return found


def to_rec709() -> Pixels:
    return np.linalg.inv(primaries())


def transform(pixels: Pixels, matrix: Pixels) -> Pixels:
    """Multiplies the pixels' colors by `matrix`, in place."""
    if pixels.shape[2] > 2 and not np.array_equal(matrix, REC709):
        for row in pixels:
            row[:, :3] = row[:, :3] @ matrix
    return pixels


def linearize(rgb: Pixels, space: str) -> None:
    """Converts from a color space to the working space, in place. Blender does this only as it
    loads a file of more than 8 bits, so the numbers make a trip through one."""
    compat.expose_bundled_modules()
    rows = max(_BAND_PIXELS // rgb.shape[1], 1)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "band.tif"
        for band in (rgb[top : top + rows] for top in range(0, len(rgb), rows)):
            write_image(file, np.asarray(band[::-1] * 65535 + 0.5, np.uint16))
            image = bpy.data.images.load(str(file))
            try:
                image.colorspace_settings.name = space  # type: ignore[assignment]
                found = np.empty(len(image.pixels), np.float32)
                image.pixels.foreach_get(found)
            finally:
                bpy.data.images.remove(image)
            band[:] = found.reshape(*band.shape[:2], -1)[..., :3]
