"""Renders a scene's world as a panorama, for a shader's cube map."""

import math
import tempfile
from pathlib import Path
from typing import cast

import bpy
from bpy.types import Image, Scene

from .. import compat
from ..errors import SwirlError
from ..model.parameters import Value
from .state.renders import as_still, leaving_no_result
from .state.survey import STUDIO_KEY

WIDTH = 2048


def capture(scene: Scene) -> Image:
    """Its middle lies along +Y. The image is packed, and is the user's to keep."""
    if not scene.world:
        raise SwirlError(f"The scene {scene.name!r} has no world")
    if not hasattr(scene, "cycles"):
        raise SwirlError("A panorama is rendered by Cycles: enable it in the preferences")
    studio, lens = bpy.data.scenes.new("World Panorama"), bpy.data.cameras.new("World Panorama")
    studio.camera = camera = bpy.data.objects.new("World Panorama", lens)
    try:
        studio.collection.objects.link(camera)
        studio[STUDIO_KEY], studio.world = True, scene.world
        lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
        camera.rotation_euler.x, studio.frame_current = math.pi / 2, scene.frame_current
        output, cycles = studio.render, cast(Value, studio.cycles)
        output.engine, output.resolution_x, output.resolution_y = "CYCLES", WIDTH, WIDTH // 2
        cycles.samples, cycles.use_denoising = 1, False
        as_still(output.image_settings, "OPEN_EXR", "16").exr_codec = "ZIP"
        with tempfile.TemporaryDirectory() as folder, leaving_no_result():
            output.filepath = str(Path(folder, "world.exr"))
            compat.render(studio, write_still=True)
            image = bpy.data.images.load(output.filepath)
            image.pack()
    finally:
        bpy.data.batch_remove([studio, camera, lens])
    image.name = f"{scene.world.name} Panorama"
    image.filepath_raw = image.packed_files[0].filepath = f"//{bpy.path.clean_name(image.name)}.exr"
    return image
