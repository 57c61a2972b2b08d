"""The traced hole over a glossy floor, with Pull In."""

from pathlib import Path

import bpy

from swirl_addon import api

from .stage import factory_scene, montage, still


def make(folder: Path) -> None:
    scene = factory_scene((800, 450), 8, is_night=True)
    surface = bpy.data.materials["Material"].node_tree.nodes["Principled BSDF"].inputs
    surface["Base Color"].default_value, surface["Roughness"].default_value = (0.4,) * 4, 0.08
    scene.camera.location, scene.camera.rotation_euler = (0, -14, 4.4), (1.39, 0, 0)
    scene.camera.data.lens, scene.cursor.location = 30, (0, 0, 2.8)
    hole = api.add_effect("traced_hole")
    api.set_values(hole, radius=9)
    hole.rotation_euler = 0.05, 0.15, 0
    for place in ((-5.5, 0, 1), (2.5, -5, 3.6)):
        bpy.ops.mesh.primitive_monkey_add(location=place, size=1.8)
        bpy.ops.object.shade_smooth()
    api.pull_in(hole, [bpy.context.object])
    montage([still(folder / "hole.png", 19)], 1, "traced-hole.jpg")
