"""Widens the camera over a distorted plate, so that no effect is cut off at the frame's edge."""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Camera, Scene
from idprop.types import IDPropertyGroup

from ...activity import ACTIVITY
from ...model.parameters import Value
from ...scene.animation import fcurves
from ...scene.animation.drivers import drivers_of
from ...scene.component import Order, SceneComponent
from ...scene.compositor import cameras
from ...scene.state.owner import is_editable
from ...scene.state.plates import plate_of
from ...scene.state.schema import Key
from .lens import lens_of, overscan_for

# This holds the overscan as `by`, and each setting as it was left. One that differs is the user's.
_WIDENED_KEY = Key("widened", IDPropertyGroup)
_POWERS = {"sensor_width": 1, "sensor_height": 1, "shift_x": -1, "shift_y": -1}


def cameras_of(scene: Scene) -> list[Camera]:
    used = [scene.camera, *(camera for _, camera in cameras.cuts(scene))]
    return list(dict.fromkeys(each.data for each in used if cameras.is_camera(each)))


def _can_widen(camera: Camera) -> bool:
    curves = (*fcurves.all_curves(camera), *drivers_of(camera))
    is_animated = any(curve.data_path in _POWERS for curve in curves)
    return is_editable(camera) and camera.type == "PERSP" and not is_animated


def overscan_of(scene: Scene) -> float:
    lens, used = lens_of(plate_of(scene)), cameras_of(scene)
    return overscan_for(lens) if lens and used and all(map(_can_widen, used)) else 1.0


def _widen(camera: Camera, overscan: float) -> None:
    record: Value = camera.get(_WIDENED_KEY, {})
    before = record.get("by", 1.0)
    for name, power in _POWERS.items():
        now = getattr(camera, name)
        factor = overscan / before if record.get(name) == now else overscan
        if factor != 1:
            setattr(camera, name, now * factor**power)
    for background in camera.background_images:
        background.scale *= before / overscan
    if overscan == 1:
        camera.pop(_WIDENED_KEY, None)
    else:
        camera[_WIDENED_KEY] = {"by": overscan} | {name: getattr(camera, name) for name in _POWERS}


def widened_by(camera: Camera) -> float:
    return float(camera.get(_WIDENED_KEY, {}).get("by", 1.0))


def _release_unused() -> None:
    wanted = (scene for scene in bpy.data.scenes if overscan_of(scene) > 1)
    used = {camera for scene in wanted for camera in cameras_of(scene)}
    for camera in bpy.data.cameras:
        if _WIDENED_KEY in camera and camera not in used and is_editable(camera):
            _widen(camera, 1.0)


class Overscan(SceneComponent):
    name = "overscan"
    order = Order.OTHER_OBJECTS
    keys = (_WIDENED_KEY,)
    example = """
import bpy, tempfile
image = bpy.data.images.new('Plate', 32, 18)
image.save(filepath=(file := tempfile.mkdtemp() + '/plate.png'))
clip = bpy.data.movieclips.load(file)
clip.tracking.camera.focal_length, clip.tracking.camera.k1 = 35, -0.1
api.set_up_footage(clip)
"""

    def is_wanted(self, scene: Scene) -> bool:
        return overscan_of(scene) > 1

    def signature(self, scene: Scene) -> object:
        used = cameras_of(scene)
        return overscan_of(scene), used, [getattr(each, name) for each in used for name in _POWERS]

    def sources(self, scene: Scene) -> Iterable[ID | None]:
        return (scene, plate, *cameras_of(scene)) if (plate := plate_of(scene)) else ()

    def build(self, scene: Scene) -> None:
        overscan = overscan_of(scene)
        for camera in cameras_of(scene):
            if _WIDENED_KEY not in camera:
                ACTIVITY.tell(
                    f"The sensor of {camera.name!r} is now {overscan - 1:.0%} larger, so that "
                    "effects reach the edges of the distorted plate"
                )
            _widen(camera, overscan)
        _release_unused()

    def mute(self, scene: Scene) -> None:
        _release_unused()
