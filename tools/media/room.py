"""The ready room, as the Add menu gives it."""

from pathlib import Path

import bpy

from swirl_addon import api

from .stage import animation, factory_scene


def make(folder: Path) -> None:
    factory_scene((448, 252), 6)
    api.add_portal_room()
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.max_bounces, scene.frame_step = 6, 1, 3
    scene.cycles.denoising_prefilter = scene.cycles.denoising_quality = "FAST"
    scene.render.dither_intensity = 0
    animation(folder, "room.webp")
