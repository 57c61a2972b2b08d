"""The README's animation: one preset and three clicks."""

from pathlib import Path

from swirl_addon import api

from .stage import animation, factory_scene


def make(folder: Path) -> None:
    scene = factory_scene((704, 396), 8, is_night=True)
    scene.render.fps, scene.frame_end, scene.camera.data.lens = 20, 84, 34
    ring = api.add_effect("spark_ring")
    api.add_ramp(ring, "open", 1)
    api.add_ramp(ring, "collapse", 56)
    animation(folder, "opening.webp")
