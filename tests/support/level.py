"""A Godot level built from exports alone, for a test and for the manual's picture."""

import re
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


def _needed_by(file):
    """The file, and all that it points at, which is what Godot puts into a game."""
    text = "" if file.suffix in (".png", ".exr") else file.read_text("utf-8")
    others = (file.with_name(name) for name in re.findall(r'path="\./(.*?)"', text))
    return {file}.union(*map(_needed_by, others))


def trigger(root, export):
    """The level before and after a player walks up to `ring`, and the bytes that a game ships."""
    pictures = _play(root, export, "godot_trigger.gd")["level"]
    needed, imported = _needed_by(export / "ring_3d.tscn"), root / "game/.godot/imported"
    shipped = (list(imported.glob(f"{file.name}-*.ctex")) or [file] for file in needed)
    return pictures, sum(file.stat().st_size for files in shipped for file in files)
