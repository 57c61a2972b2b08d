"""Renders panoramas in Cycles. Each is packed, and is the user's to keep."""

import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import cast

import bpy
from bpy.types import Image, Object, Scene

from .. import compat
from ..errors import SwirlError
from ..model.parameters import Value
from .state.renders import as_still, leaving_no_result
from .state.survey import STUDIO_KEY

WIDTH = 2048


def render(name: str, scene: Scene, width: int, set_up: Callable[[Scene, Object], None]) -> Image:
    """Renders the scene's current frame. `set_up` fills the studio, and places its camera."""
    if not hasattr(scene, "cycles"):
        raise SwirlError("A panorama is rendered by Cycles: enable it in the preferences")
    studio, lens = bpy.data.scenes.new("Panorama"), bpy.data.cameras.new("Panorama")
    studio.camera = camera = bpy.data.objects.new("Panorama", lens)
    try:
        studio.collection.objects.link(camera)
        lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
        set_up(studio, camera)
        studio.frame_current, output = scene.frame_current, studio.render
        output.engine, output.resolution_x, output.resolution_y = "CYCLES", width, width // 2
        as_still(output.image_settings, "OPEN_EXR", "16").exr_codec = "ZIP"
        with tempfile.TemporaryDirectory() as folder, leaving_no_result():
            output.filepath = str(Path(folder, "panorama.exr"))
            compat.render(studio, write_still=True)
            image = bpy.data.images.load(output.filepath)
            image.pack()
    finally:
        bpy.data.batch_remove([studio, camera, lens])
    image.name = name
    image.filepath_raw = image.packed_files[0].filepath = f"//{bpy.path.clean_name(image.name)}.exr"
    return image


def of_world(scene: Scene) -> Image:
    """Renders the scene's world for a shader's cube map. Its middle lies along +Y."""
    if not scene.world:
        raise SwirlError(f"The scene {scene.name!r} has no world")

    def set_up(studio: Scene, camera: Object) -> None:
        studio[STUDIO_KEY], studio.world = True, scene.world
        camera.rotation_euler.x = math.pi / 2
        cycles = cast(Value, studio.cycles)
        cycles.samples, cycles.use_denoising = 1, False

    return render(f"{scene.world.name} Panorama", scene, WIDTH, set_up)
