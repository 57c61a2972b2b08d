"""Unity's component, compiled by Mono against stand-ins, which also runs its logic."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import support
from support.engines import ODD_NAME, export, snippets

UNITY = Path(support.__file__).with_name("unity")


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compiled(baked, *more):
    """Gives a function from a prefab and what to do on each frame, to each frame's state."""
    folder = baked.folder("unity")
    (script,) = folder.glob("*.cs")
    common = "mcs", "-warnaserror", UNITY / "StandIns.cs", script
    run(*common, *more, "-target:library", "-out:build.dll", folder=folder)
    (folder / "Play.txt").write_text(
        f"using Effect = {script.stem};\n{(UNITY / 'Play.cs').read_text()}"
    )
    run(*common, "Play.txt", "-define:UNITY_EDITOR", "-out:play.exe", folder=folder)

    def play(suffix, words):
        printed = run(
            "mono", "play.exe", f"Assets/{script.stem}{suffix}.prefab", *words, folder=folder
        )
        frames = [json.loads(line) for line in printed.splitlines()]
        return {key: np.array([frame[key] for frame in frames]) for key in frames[0]}

    return play


def test_a_portal_opens_turns_back_and_opens_again(tmp_path):
    baked = export("spark_ring", tmp_path, engine="unity", name="portal", clips=True, frames=8)
    (snippet,) = snippets("unity.md", "csharp")
    (tmp_path / "Door.cs").write_text(snippet)
    words = ["-", "open", *"-" * 45, "close", *"-" * 4, "open", "fast", *"-" * 25]
    words += ["fog", "close", *"-" * 35]
    seen = compiled(baked, tmp_path / "Door.cs")("_live", words)
    ramps = seen["_ObjectRamps"]
    assert ramps[[0, 46, 51, 78, -1], 2] == pytest.approx([0, 1, 0.5, 1, 0], abs=1e-5)
    assert np.abs(np.diff(ramps[:, 2])).max() == pytest.approx(0.05 / 0.5, abs=1e-5)
    expected = [
        [value[0] for value in baked.plan.timeline.ramps.at(p).values()] for p in ramps[:, 2]
    ]
    assert ramps[:, :3] == pytest.approx(np.array(expected), abs=0.01)
    assert (seen["opened"][-1], seen["closed"][-1], seen["other"].max()) == (2, 1, 0)
    assert set(np.diff(seen["_ObjectClock"][:, 0]).round(3)) == {0.05, 0.15}
    assert seen["_ObjectFog"][[0, -1], 3] == pytest.approx([0, 1 - np.exp(-1)], abs=1e-5)
    assert seen["lamp"][0] == 0 < seen["lamp"][46] and seen["prefabs"][0] == 3
    shaders = "".join(path.read_text() for path in baked.folder("unity").glob("*.shader"))
    declared = set(re.findall(r'(_\w+) \("', shaders))
    assert {key for key in seen if key.startswith(("_Object", "_Soft", "_Floor"))} <= declared
    guids = set(
        re.findall(r'Load\("(\w+)"', (baked.folder("unity") / "Swirl_portal.cs").read_text())
    )
    metas = "".join(path.read_text() for path in baked.folder("unity").glob("*.mat.meta"))
    assert guids == set(re.findall(r"guid: (\w+)", metas))


def test_a_hole_has_a_pass_only_while_it_shows(tmp_path):
    play = compiled(export("glowing_hole", tmp_path, engine="unity", name=ODD_NAME))
    seen = play("", ["-", "open", "other", "behind", "behind", "close", *"-" * 5])
    assert list(seen["active"][[0, 1, 2, 3, 4, -1]]) == [0, 1, 2, 1, 2, 1]
    assert seen["early"][0] == 4
    assert list(seen["_WorldPosition"][2:4, 2]) == [10, -10]
