"""The ready room, as the Add menu gives it."""

from pathlib import Path

import bpy

from swirl_addon import api

from .stage import animation, factory_scene


def make(folder: Path) -> None:
    factory_scene((512, 288), 8)
    api.add_portal_room()
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.max_bounces, scene.frame_step = 8, 2, 2
    scene.cycles.denoising_prefilter = scene.cycles.denoising_quality = "FAST"
    scene.render.dither_intensity = 0
    animation(folder, "room.webp")
