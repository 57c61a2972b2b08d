"""The level that the tests build from exports. Needs `godot`, from .ci/install-apps."""

from pathlib import Path

from support.level import play_level

from .stage import montage


def make(folder: Path) -> None:
    play_level(folder)
    montage([folder / "game/shots/level 001.png"], 1, "godot-level.jpg")
