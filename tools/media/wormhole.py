"""A film strip of a camera that flies through the `sphere_wormhole` preset."""

import math
from pathlib import Path

import bpy

from swirl_addon import api, compat

from .stage import factory_scene, montage, still


def make(folder: Path) -> None:
    scene = factory_scene((320, 180), 2, is_night=True)
    scene.cycles.use_denoising, scene.frame_end, camera = False, 41, scene.camera
    scene.cursor.location = 0, 0, 2
    wormhole = api.add_effect("sphere_wormhole")
    api.set_values(wormhole, throat_radius=1.2, throat_length=1.5)
    camera.rotation_euler, camera.data.lens = (math.pi / 2, 0, 0), 20
    for frame, camera.location in ((1, (0.2, -7, 2)), (41, (0.2, 3, 2))):
        camera.keyframe_insert("location", frame=frame)
    for curve in compat.action_curves(camera):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    bpy.context.view_layer.update()
    api.add_fly_through(wormhole)
    frames = [still(folder / f"{frame}.png", frame) for frame in (1, 17, 24, 28, 31, 41)]
    montage(frames, 3, "wormhole.jpg")
