"""The README's picture: three presets as they are added."""

from pathlib import Path

import bpy

from swirl_addon import api

from .stage import aim, factory_scene, montage, still

# Each has a place on the floor, and a turn.
_PRESETS = {"spark_ring": (-3.7, 2.0, 0.6), "portal": (0, 0, -0.35), "fire_ring": (3.8, 2.2, -0.7)}


def make(folder: Path) -> None:
    scene = factory_scene((1100, 480), 16, is_night=True)
    floor = bpy.data.materials["Material"].node_tree.nodes["Principled BSDF"].inputs
    floor["Base Color"].default_value, floor["Roughness"].default_value = (0.025,) * 4, 0.16
    for preset, (x, y, turn) in _PRESETS.items():
        scene.cursor.location = x, y, 1.3
        api.add_effect(preset).rotation_euler.z = turn
    aim((0, -6.4, 0.9), (0, 0, 1.2), lens=27)
    montage([still(folder / "opening.png", 30)], 1, "opening.jpg")
