"""The gallery's images, baked as any flipbook is."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from .. import compat
from ..errors import EmptyBake, SwirlError
from ..flipbook.encode import read_image
from ..model.parameters import Role
from ..model.preset_format import Preset
from ..model.ramps import PROGRESS, Ramps
from ..scene.state import color, image_files
from ..scene.state.renders import as_still
from .baking import bake_flipbook

SIZE = 160
_FRAME = 13  # by now a wave has left its center
_WORLD, _PAPER = 0.051, 0.8


def bake_thumbnail(preset: Preset, file: Path) -> None:
    """Writes a JPEG of the effect fully open, as a render of a new file would show it."""
    compat.expose_bundled_modules()
    at_rest = replace(preset, ramps=Ramps(), progress=((0.0, PROGRESS.default),), beats={})
    at_rest = replace(at_rest, layers=())  # Of several effects, the first stands for all.
    distorts, values = Role.IMAGE in preset.effect.roles, preset.values
    pixels = np.zeros((SIZE, SIZE, 4), np.float32)
    with tempfile.TemporaryDirectory() as folder, suppress(EmptyBake):
        result = bake_flipbook(
            at_rest,
            folder,
            name="thumbnail",
            frames=1,
            size=SIZE,
            frame_start=_FRAME,
            loop=False,
            backdrop="picture" if distorts else "none",
            format="exr",
            alpha="premultiplied",
            exposure=0,
            bloom=values["bloom_amount"] if values.get("use_bloom") else 0,
            backend="auto" if preset.effect.custom else "cpu",
        )
        pixels = read_image(result.sheet)[::-1].copy()
    # What multiplies needs something light to show on.
    pixels += (1 - pixels[..., 3:]) * (_PAPER if values.get("blend") == "multiply" else _WORLD)
    pixels[..., 3] = 1
    scene = bpy.data.scenes.new("Thumbnail")  # A new scene has the factory's view transform.
    with image_files.temporary(
        bpy.data.images.new("Thumbnail", SIZE, SIZE, float_buffer=True)
    ) as image:
        try:
            image.pixels.foreach_set(color.transform(pixels, color.primaries()).ravel())
            as_still(scene.render.image_settings, "JPEG", "8").quality = 88
            image.save_render(str(file), scene=scene)
        except RuntimeError:
            raise SwirlError(f"The thumbnail {file} cannot be written") from None
        finally:
            bpy.data.scenes.remove(scene)
