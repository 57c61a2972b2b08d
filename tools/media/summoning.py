"""The summoning in Cycles and in Godot, with one camera and no tone map. Needs `godot`."""

import json
import math
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from support.godot import Project
from support.pixels import to_srgb
from support.studio import render, set_up_render
from swirl_addon import api, compat
from swirl_addon.flipbook.encode import write_image

from .stage import montage

_FRAMES = (14, 26, 38, 48, 66, 84, 92, 100)  # at 20 a second


def _set_up() -> None:
    scene = set_up_render(size=(192, 192), samples=6)
    scene.cycles.filter_width, scene.render.compositor_device = 1.0, "CPU"
    scene.world = bpy.data.worlds.new("World")
    background = compat.node_tree_of(scene.world).nodes["Background"]
    background.inputs["Color"].default_value = 0.02, 0.02, 0.025, 1
    camera = scene.camera
    camera.data.type, camera.data.angle, camera.location = "PERSP", math.radians(45), (2, -5.6, 2.4)
    aim = Vector((0, 0, 1.1)) - camera.location
    camera.rotation_euler = aim.to_track_quat("-Z", "Y").to_euler()
    material = bpy.data.materials.new("Column")
    shader = compat.node_tree_of(material).nodes["Principled BSDF"].inputs
    shader["Base Color"].default_value, shader["Specular IOR Level"].default_value = (0, 0, 0, 1), 0
    shader["Emission Color"].default_value = 0.06, 0.06, 0.08, 1
    shader["Emission Strength"].default_value = 1
    for column in range(7):
        bpy.ops.mesh.primitive_cube_add(location=(1.5 * column - 6, 4, 0), scale=(0.25, 0.25, 6))
        bpy.context.object.active_material = material


def make(folder: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 20
    _set_up()
    root = api.add_effect("summoning")
    for layer in root.children:  # Godot's glow is the level's, and this level has none.
        api.set_values(layer, use_bloom=False)
    options = {"name": "summoning", "engine": "godot", "scenes": "3d", "tonemap": "none"}
    api.export_live(root.users_collection[0], folder, **options)
    files = [folder / f"blender {frame:03}.png" for frame in _FRAMES]
    for frame, file in zip(_FRAMES, files, strict=True):
        write_image(file, np.round(to_srgb(render(frame)[..., :3]) * 255).astype(np.uint8))
    project = Project(folder / "game")
    project.add(folder / "godot", "effects")
    (project.root / "frames.json").write_text(json.dumps(_FRAMES))
    project.play(Path(__file__).with_suffix(".gd"))
    montage([*files, *sorted(project.root.glob("shots/*.png"))], len(_FRAMES), "summoning.jpg")
