"""A Godot level built from exports alone, for a test and for the manual's picture."""

import shutil
from pathlib import Path

from support.engines import snippets
from support.godot import Project
from swirl_addon import api

_BAKES = {"ring": "spark_ring", "gate": "portal", "hole": "glowing_hole"}


def _play(root, export, script):
    project = Project(root / "game")
    project.add(export, "effects")
    shutil.copy(Path(__file__).with_name("godot_level.gd"), project.root)
    for file, text in zip(("opens", "carries"), snippets("godot.md", "gdscript"), strict=True):
        (project.root / f"{file}.gd").write_text(text)
    return project.play(Path(__file__).with_name(script))


def play_level(root):
    for name, preset in _BAKES.items():
        api.bake_flipbook(preset, root / "baked", name=name, engine="godot", frames=8, size=96)
    return _play(root, root / "baked/godot", "godot_level.gd")


def trigger(root, export):
    """The level before and after a player walks up to `ring`, and the bytes that a game ships."""
    pictures = _play(root, export, "godot_trigger.gd")["level"]
    texts = (f for f in export.iterdir() if f.suffix in (".tscn", ".tres", ".gd", ".gdshader"))
    textures = (root / "game/.godot/imported").glob("ring*.ctex")
    return pictures, sum(file.stat().st_size for file in (*texts, *textures))
