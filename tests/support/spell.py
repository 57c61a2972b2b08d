"""A spell of four layers, and how to measure each in a picture of it.

Each of its three surfaces gives light in one channel alone, and the fourth layer is a shock wave.
"""

import math

import bpy
import numpy as np
from mathutils import Vector

from support.pixels import to_linear, to_srgb
from support.studio import key, render, set_up_render
from swirl_addon import api, compat

FPS, SIZE = 20, 160
MOMENTS = (8, 17, 27, 33, 44, 56, 60, 72)  # The engines' scripts have these too, and the camera.
BACKDROP = 0.05


def _layer(name, channel, location, size, **values):
    color = tuple(np.eye(3)[channel])
    obj = api.add_effect("classic_portal", size=size)
    obj.name, obj.location = name, location
    api.set_values(obj, color_inner=color, color_outer=color, blend="additive", **values)
    return obj


def build():
    """Gives its collection. It has each kind of key, and each kind of body."""
    scene, collection = bpy.context.scene, bpy.data.collections.new("spell")
    scene.render.fps = FPS
    scene.collection.children.link(collection)
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["spell"]
    circle = _layer("Circle", 1, (0, 0, -1), 3.6, opening="trace")
    circle.rotation_euler = (0, 0, 0.4)
    api.add_ramp(circle, "open", 1, 21)
    api.add_ramp(circle, "close", 55, 67)
    api.set_ramp_curve(circle, "radius", [(0, 1), (1, 0.3)], "close")
    sparks = {"use_sparks": True, "spark_count": 50, "spark_light": 0, "spark_floor": -9}
    ring = _layer("Ring", 0, (-0.3, 0, 0.5), 2.2, hollow=1, core_gain=0, **sparks)
    api.add_ramp(ring, "open", 9, 29)
    key(ring.active_material, "radius", {36: 1.0, 52: 0.6})
    for frame, is_hidden in ((1, False), (58, True)):
        ring.hide_render = is_hidden
        ring.keyframe_insert("hide_render", frame=frame)
    body = {"use_strands": True, "strand_count": 40, "use_mist": True, "throat": 0.6}
    vortex = _layer("Vortex", 2, (0.2, 0.2, 0.4), 1.8, **body)
    api.add_ramp(vortex, "open", 20, 36)
    api.add_ramp(vortex, "collapse", 52, 64)
    key(vortex.active_material, "spin", {30: 0.2, 50: 1.2})
    for frame, x, turn in ((36, 0.2, 0), (52, 0.8, 0.6)):
        vortex.location.x, vortex.rotation_euler.z = x, turn
        vortex.keyframe_insert("location", frame=frame)
        vortex.keyframe_insert("rotation_euler", frame=frame)
    scene.frame_set(60)
    wave = api.add_effect("shock_wave")
    wave.name, wave.location = "Wave", (0.3, 0, 0.4)
    lengths = {"radius": 3.0, "wave": 0.2, "wavelength": 0.7}
    api.set_values(wave, size_unit="world", use_gradual=False, wave_light=1, **lengths)
    return collection


def rendered():
    """Gives Blender's picture of each moment, in sRGB."""
    scene = set_up_render(size=(SIZE, SIZE), samples=4)
    scene.cycles.filter_width, scene.render.compositor_device = 1.0, "CPU"
    scene.world = bpy.data.worlds.new("Backdrop")
    background = compat.node_tree_of(scene.world).nodes["Background"]
    background.inputs["Color"].default_value = (*[BACKDROP] * 3, 1)
    camera = scene.camera
    camera.data.type, camera.data.angle, camera.location = "PERSP", math.radians(45), (1.5, -6, 1.5)
    camera.rotation_euler = (-Vector(camera.location)).to_track_quat("-Z", "Y").to_euler()
    return np.array([to_srgb(render(frame)[..., :3]) for frame in MOMENTS])


def measured(picture):
    """Gives for each channel the middle and the radius of the light that is added there, in pixels;
    or NaN if there is next to none. Bright parts count no more than dim ones."""
    weights = np.clip((to_linear(picture) - BACKDROP - 0.004) / 0.1, 0, 1)
    rows, columns = np.mgrid[:SIZE, :SIZE]
    found = []
    for weight in weights.transpose(2, 0, 1):
        total = weight.sum() if weight.sum() > 2 else math.nan
        x, y = (columns * weight).sum() / total, (rows * weight).sum() / total
        found.append(
            (x, y, np.sqrt((((columns - x) ** 2 + (rows - y) ** 2) * weight).sum() / total))
        )
    return np.array(found)
