"""Blender's own GPU textures of an effect's images."""

from collections.abc import Mapping

import bpy
import gpu
from gpu.types import GPUTexture

from ..compiler.program import Program
from ..compiler.targets.gpu_source import PLAIN, Samplers
from ..model.effect import FRAMES, Effect, Numbers, Uniforms
from ..model.parameters import Values
from ..model.textures import Reading, TextureKind
from ..render.gpu_backend import as_texture
from ..scene.state.images import Shown
from .meshes import Name, name_of

SAMPLERS: Samplers = {
    **PLAIN,
    TextureKind.NOISE: "blender_noise",
    TextureKind.IMAGE: "blender_image",
}
Named = dict[str, tuple[Name, Reading]]


def with_storage(program: Program) -> Program:
    """Uniforms for how each file holds its image: its `Reading.turn`, and 1 for straight alpha."""
    keys = (key for key, kind in program.textures if SAMPLERS[kind] != PLAIN[kind])
    return program.with_uniforms(**{f"{key}_storage": 4 for key in keys})


def storage_of(images: Mapping[str, Shown]) -> Numbers:
    return {
        f"{key}_storage": tuple(map(float, (*reading.turn, not image.is_float)))
        for key, (image, reading) in images.items()
    }


def named(images: Mapping[str, Shown]) -> Named:
    return {key: (name_of(image.original), reading) for key, (image, reading) in images.items()}


def textures_of(images: Named) -> dict[str, GPUTexture]:
    found = {}
    for key, (name, reading) in images.items():
        image = bpy.data.images[name]
        try:
            if reading.frames:
                image.gl_load(frame=reading.file_frame(bpy.context.scene.frame_current))
        except RuntimeError:
            if key != FRAMES.key:
                raise
            found[key] = as_texture(FRAMES.pixels({}))  # It has not been drawn yet.
            continue
        found[key] = gpu.texture.from_image(image)
    return found


def textures_for(
    effect: Effect, values: Values, uniforms: Uniforms, images: Named
) -> dict[str, GPUTexture]:
    """Gives the images' textures, and the picture of passes that no image holds."""
    if effect.passes and FRAMES.key not in images:
        from . import passes

        return textures_of(images) | passes.textures(effect, values, uniforms)
    return textures_of(images)
