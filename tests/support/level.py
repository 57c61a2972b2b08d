"""A Godot level built from exports alone, for a test and for the manual's picture."""

import re
from pathlib import Path

from support.engines import snippets
from support.godot import Project
from swirl_addon import api

_BAKES = {"ring": "spark_ring", "gate": "portal", "hole": "glowing_hole"}


def play_level(root):
    for name, preset in _BAKES.items():
        api.bake_flipbook(preset, root / "baked", name=name, engine="godot", frames=8, size=96)
    project = Project(root / "game")
    project.add(root / "baked/godot", "effects")
    for file, text in zip(("opens", "carries"), snippets("godot.md", "gdscript"), strict=True):
        (project.root / f"{file}.gd").write_text(text)
    return project.play(Path(__file__).with_name("godot_level.gd"))


def _needed_by(file):
    """The file, and all that it points at, which is what Godot puts into a game."""
    text = "" if file.suffix in (".png", ".exr") else file.read_text("utf-8")
    others = (file.with_name(name) for name in re.findall(r'path="\./(.*?)"', text))
    return {file}.union(*map(_needed_by, others))


def shipped_bytes(project, scene):
    """Gives the size of what a game ships for that scene, once the project has imported it."""
    imported = project.root / ".godot/imported"
    shipped = (list(imported.glob(f"{file.name}-*.ctex")) or [file] for file in _needed_by(scene))
    return sum(file.stat().st_size for files in shipped for file in files)
