"""Renders the panorama that is seen from an exit."""

import math
from typing import cast

from bpy.types import Image, Object, Scene
from mathutils import Matrix

from ...model.parameters import Value
from ...scene import panoramas
from ...scene.state.contents import Placed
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
    far = link.far_scene(scene)

    def set_up(studio: Scene, camera: Object) -> None:
        studio[VIEW_KEY], studio.background_set, studio.world = 1.0, far, far.world
        camera.matrix_basis, camera.data.clip_start = _camera_matrix(link, far), 0.001
        studio.render.fps, studio.render.fps_base = scene.render.fps, scene.render.fps_base
        cycles, own = (cast(Value, each.cycles) for each in (studio, scene))
        cycles.samples, cycles.device = _SAMPLES, own.device

    return panoramas.render(f"From {link.exit.name}", scene, width, set_up)
