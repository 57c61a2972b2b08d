"""A Godot level built from exports alone, for a test and for the manual's picture."""

from pathlib import Path

from support.engines import snippets
from support.godot import Project
from swirl_addon import api

_BAKES = {"ring": "spark_ring", "gate": "portal", "hole": "glowing_hole"}


def play_level(root):
    project = Project(root / "game")
    for name, preset in _BAKES.items():
        api.bake_flipbook(preset, root / "baked", name=name, engine="godot", frames=8, size=96)
    project.add(root / "baked/godot", "effects")
    for file, text in zip(("opens", "carries"), snippets("godot.md", "gdscript"), strict=True):
        (project.root / f"{file}.gd").write_text(text)
    return project.play(Path(__file__).with_name("godot_level.gd"))
