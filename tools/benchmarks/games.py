"""What a game object costs in Godot, against its bare shader. Needs `godot`, on Linux."""

import tempfile
from pathlib import Path

from support.godot import Project
from swirl_addon import api

from .report import figure


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        api.export_live("classic_portal", folder, name="fx", engine="godot", scenes="3d")
        project = Project(Path(folder, "game"))
        project.add(Path(folder, "godot"), "effects")
        found = project.play(Path(__file__).with_suffix(".gd"), "gl_compatibility")
    nothing, quads = found["nothing"], found["quads"]
    figure("a frame with 30 bare quads", 1000 * quads, "ms")
    figure("30 open objects / 30 bare quads", found["objects"] / quads, "×", at_most=1.2)
    added = (found["objects"] - nothing) / (quads - nothing)
    figure("the same, less an empty frame", added, "×", at_most=1.2)
    figure("30 finished objects / an empty frame", found["finished"] / nothing, "×")
    figure("finished objects whose script still runs", found["still_running"], "", at_most=0)
    figure("their draw calls", found["finished draws"] - found["nothing draws"], "", at_most=0)
