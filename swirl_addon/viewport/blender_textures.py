"""Blender's own GPU textures of an effect's images."""

from collections.abc import Mapping

import bpy
import gpu
from bpy.types import Image
from gpu.types import GPUTexture

from ..compiler.program import Program
from ..compiler.targets.gpu_source import PLAIN, Samplers
from ..model.effect import Numbers
from ..model.textures import TextureKind
from .meshes import Name

SAMPLERS: Samplers = {
    **PLAIN,
    TextureKind.NOISE: "blender_noise",
    TextureKind.IMAGE: "blender_image",
}


def with_alpha_switches(program: Program) -> Program:
    """The textures of byte images are not premultiplied."""
    keys = (key for key, kind in program.textures if kind is TextureKind.IMAGE)
    return program.with_uniforms(**{f"{key}_is_straight": 1 for key in keys})


def alpha_switches(images: Mapping[str, Image]) -> Numbers:
    return {f"{key}_is_straight": (float(not image.is_float),) for key, image in images.items()}


def textures_of(images: Mapping[str, Name]) -> dict[str, GPUTexture]:
    return {key: gpu.texture.from_image(bpy.data.images[name]) for key, name in images.items()}
