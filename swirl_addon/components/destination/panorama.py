"""Renders the panorama that is seen from an exit."""

import math
import tempfile
from pathlib import Path
from typing import cast

import bpy
from bpy.types import Image, Scene
from mathutils import Matrix

from ... import compat
from ...errors import SwirlError
from ...model.parameters import Value
from ...scene.state.contents import Placed
from ...scene.state.renders import as_still, leaving_no_result
from ...scene.state.survey import VIEW_KEY
from .exits import Link

_SAMPLES, _CLEARANCE = 16, 0.02


def _camera_matrix(link: Link, far: Scene) -> Matrix:
    """Places the panorama's camera at the exit. The way out lies a quarter across the image, where
    Blender's worlds have +Y."""
    (layer := far.view_layers[0]).update()
    gate = link.axes("exit", Placed(link.exit, link.exit_instancers).matrix(layer.depsgraph))
    return gate @ Matrix.Translation((0, 0, -_CLEARANCE)) @ Matrix.Rotation(-math.pi / 2, 4, "Y")


def capture(link: Link, scene: Scene, width: int = 2048) -> Image:
    """Renders a panorama from the exit. The image is packed, and is the user's to keep."""
    if not hasattr(scene, "cycles"):
        raise SwirlError("A panorama is rendered by Cycles: enable it in the preferences")
    far, studio = link.far_scene(scene), bpy.data.scenes.new("Panorama")
    studio.camera = camera = bpy.data.objects.new(
        "Panorama", lens := bpy.data.cameras.new("Panorama")
    )
    try:
        studio.collection.objects.link(camera)
        studio[VIEW_KEY], studio.background_set, studio.world = 1.0, far, far.world
        lens.type, lens.panorama_type, lens.clip_start = "PANO", "EQUIRECTANGULAR", 0.001
        camera.matrix_basis, studio.frame_current = _camera_matrix(link, far), scene.frame_current
        output = studio.render
        output.engine, output.resolution_x, output.resolution_y = "CYCLES", width, width // 2
        output.fps, output.fps_base = scene.render.fps, scene.render.fps_base
        cycles, own = (cast(Value, each.cycles) for each in (studio, scene))
        cycles.samples, cycles.device = _SAMPLES, own.device
        as_still(output.image_settings, "OPEN_EXR", "16").exr_codec = "ZIP"
        with tempfile.TemporaryDirectory() as folder, leaving_no_result():
            output.filepath = str(Path(folder, "panorama.exr"))
            compat.render(studio, write_still=True)
            image = bpy.data.images.load(output.filepath)
            image.pack()
    finally:
        bpy.data.batch_remove([studio, camera, lens])
    image.name = f"From {link.exit.name}"
    image.filepath_raw = image.packed_files[0].filepath = f"//{bpy.path.clean_name(image.name)}.exr"
    return image
