"""What Set Up Footage adds to a 1080p frame with one portal, in processor time."""

import importlib
import tempfile
import time
from pathlib import Path

import bpy

from swirl_addon import api, compat

from .report import figure

_SIZE, _SAMPLES = (1920, 1080), 16


def _new_shot(folder: Path, has_footage: bool) -> bpy.types.Scene:
    plates = importlib.import_module("support.plates")
    window = bpy.context.window_manager.windows[0]
    scene = window.scene = bpy.data.scenes.new("Shot")
    clip = plates.tracked_shot(folder, samples=_SAMPLES, size=_SIZE, frames=1)
    scene.render.resolution_x, scene.render.resolution_y = _SIZE
    scene.render.compositor_device = "CPU"
    scene.world = bpy.data.worlds.new("World")
    compat.node_tree_of(scene.world)
    if has_footage:
        api.set_up_footage(clip, plates.write_matte(folder, 1, _SIZE))
    api.add_effect("portal").location.z = 1.05
    scene.frame_set(1)
    return scene


def _seconds(scene: bpy.types.Scene) -> float:
    """Times one frame. A small one before it loads what Blender keeps from frame to frame."""
    for percent in (5, 100):
        scene.render.resolution_percentage, started = percent, time.process_time()
        compat.render(scene)
    return time.process_time() - started


def run() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with tempfile.TemporaryDirectory() as folder:
        plain, filmed = (_seconds(_new_shot(Path(folder), each)) for each in (False, True))
    figure(f"A frame with a portal, in Cycles at {_SAMPLES} samples", plain, "s")
    figure("With a plate, its lens, a matte and the floor", filmed / plain, "×", at_most=1.2)
