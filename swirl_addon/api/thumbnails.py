"""The gallery's images, baked as any flipbook is."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import compat
from ..errors import SwirlError
from ..flipbook.encode import read_image
from ..model.parameters import Role
from ..model.preset_format import Preset
from ..model.ramps import PROGRESS, Ramps
from .baking import bake_flipbook

SIZE = 160
_FRAME = 13  # by now a wave has left its center
_NIGHT, _PAPER = (0.05, 0.055, 0.085), (0.8, 0.78, 0.74)


def bake_thumbnail(preset: Preset, file: Path) -> None:
    """The effect fully open, as a JPEG."""
    compat.expose_bundled_modules()
    import OpenImageIO as oiio

    at_rest = replace(preset, ramps=Ramps(), progress=((0.0, PROGRESS.default),))
    distorts = Role.IMAGE in preset.effect.roles
    with tempfile.TemporaryDirectory() as folder:
        result = bake_flipbook(
            at_rest,
            folder,
            name="thumbnail",
            frames=1,
            size=SIZE,
            frame_start=_FRAME,
            loop=False,
            backdrop="picture" if distorts else "none",
            alpha="premultiplied",
            blend_space="srgb",
            backend="cpu",
        )
        pixels = read_image(result.sheet)
    behind = _PAPER if preset.values.get("blend") == "multiply" else _NIGHT
    flat = oiio.ImageBuf((pixels[..., :3] + (1 - pixels[..., 3:]) * behind).astype(np.float32))
    flat.specmod().attribute("compression", "jpeg:88")
    if not flat.write(str(file), "uint8"):
        raise SwirlError(f"The thumbnail {file} cannot be written")
