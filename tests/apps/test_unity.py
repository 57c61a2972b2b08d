"""Unity's scripts, compiled by Mono against stand-ins, which also runs their logic."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import support
from support import spell
from support.engines import ODD_NAME, export, snippets
from swirl_addon import api

UNITY = Path(support.__file__).with_name("unity")
# From Blender's axes to Unity's, and from a quad that faces +z to one that faces -z.
TO_UNITY, FACING = np.eye(4)[[0, 2, 1, 3]], np.diag([1, 1, -1, 1])


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """The scripts compile with the manual's snippet for each generation of URP."""
    root = tmp_path_factory.mktemp("unity")
    api.export_live("classic_portal", root, engine="unity", name="portal")
    (root / "unity/Door.cs").write_text(snippets("unity.md", "csharp")[0])
    common = "mcs", "-warnaserror", UNITY / "StandIns.cs", *root.glob("unity/*.cs")
    for symbols in ("UNITY_6000_0_OR_NEWER", "UNITY_6000_0_OR_NEWER;UNITY_6000_3_OR_NEWER"):
        run(*common, f"-define:{symbols}", "-target:library", "-out:six.dll", folder=root)
    run(*common, UNITY / "Play.cs", "-out:play.exe", folder=root)
    return root / "play.exe"


def file_of(folder, guid):
    [meta] = (path for path in folder.glob("*.meta") if f"guid: {guid}" in path.read_text())
    return meta.with_suffix("")


def fields_in(text, indent):
    numbers = re.findall(rf"^{indent}([a-ln-z]\w*): ([-\d.]+)$", text, re.MULTILINE)
    color = re.search(rf"^{indent}color: (.*)", text, re.MULTILINE)[1]
    return {k: float(v) for k, v in numbers} | {
        "color": json.loads(re.sub(r"(\w):", r'"\1":', color))
    }


def play(program, prefab, words):
    """Follows the prefab's references as Unity would, and gives the state on each frame."""
    folder, text = prefab.parent, prefab.read_text().partition("MonoBehaviour:")[2]
    script, data = (file_of(folder, guid) for guid in re.findall(r"guid: (\w+)", text))
    assert f"class {script.stem} : SwirlEffect" in script.read_text()
    data_script, *materials = (
        file_of(folder, g) for g in re.findall(r"guid: (\w+)", data.read_text())
    )
    assert data_script.name == "SwirlEffectData.cs"
    fields = fields_in(text, "  ") | {"exported": fields_in(text.partition("exported:")[2], "    ")}
    for name, block in re.findall(r"(\w+Curve):\n    serializedVersion(.*?)m_Pre", text, re.DOTALL):
        keys = (re.findall(r"(\w+): (\S+)", key)[1:] for key in block.split("- ")[1:])
        fields[name] = {"keys": [{k: float(v) for k, v in key} for key in keys]}
    (folder / "prefab.txt").write_text(json.dumps(fields))
    (folder / "timeline.txt").write_text(
        re.search("json: '(.*)'", data.read_text())[1].replace("''", "'")
    )
    (folder / "materials.txt").write_text("\n".join(re.sub(r"\W", "_", m.stem) for m in materials))
    frames = [json.loads(line) for line in run("mono", program, *words, folder=folder).splitlines()]
    shaders = "".join(path.read_text() for path in folder.glob("*.shader"))
    set_by_script = {key for frame in frames for part in frame["drawn"].values() for key in part}
    unknown = set_by_script - set(re.findall(r'(_\w+) \("', shaders)) - {"vertices", "matrix"}
    assert unknown <= {"_ObjectClosing"}  # Only a sheet reads it.
    return frames


def test_a_portal_opens_turns_back_and_opens_again(program, tmp_path):
    values = {"spark_count": 9000}  # Their mesh needs more than 16 bits.
    options = {"engine": "unity", "name": "portal", "clips": True, "frames": 8, "size": 8}
    baked = export("spark_ring", tmp_path, values=values, **options)
    words = ["-", "open", *"-" * 45, "close", *"-" * 4, "open", "fast", *"-" * 25, "fog", "close"]
    frames = play(program, baked.folder("unity") / "Swirl_portal_live.prefab", [*words, *"-" * 35])
    progress = np.array([frame["progress"] for frame in frames])
    assert progress[[0, 46, 51, 78, -1]] == pytest.approx([0, 1, 0.5, 1, 0], abs=1e-5)
    assert np.abs(np.diff(progress)).max() == pytest.approx(0.05 / 0.5, abs=1e-5)
    surfaces = [frame["drawn"]["portal_live"] for frame in frames[1:80]]
    for surface, along in zip(surfaces, progress[1:], strict=False):
        expected = [value[0] for value in baked.plan.timeline.ramps.at(along).values()]
        assert surface["_ObjectRamps"][:3] == pytest.approx(expected, abs=0.01)
    assert set(np.diff([each["_ObjectClock"][0] for each in surfaces]).round(3)) == {0.05, 0.15}
    assert surfaces[-1]["_ObjectFog"][3] == pytest.approx(1 - np.exp(-1), abs=1e-5)
    assert frames[0]["lamp"] == 0 < frames[46]["lamp"] and not frames[0]["drawn"]
    assert frames[-1]["signals"] == ["opened", "opened", "closed", "finished"]
    assert frames[46]["drawn"]["portal_sparks"]["vertices"] > 65536
    assert list(frames[91]["drawn"]) == ["portal_sparks"] and not frames[-1]["drawn"]


def test_any_number_of_holes_bend_only_the_cameras_meant(program, tmp_path):
    api.export_live("glowing_hole", tmp_path, engine="unity", name=ODD_NAME)
    [prefab] = tmp_path.glob("unity/*.prefab")
    frames = play(program, prefab, ["-", "open", "behind", "behind", "more", "only", "mask"])
    expected = [[0, 0], [1, 1], [0, 0], [1, 1], [7, 7], [6, 7], [6, 0]]
    assert [frame["passes"] for frame in frames] == expected


def test_a_spell_plays_where_blender_has_it_and_frees_itself(program, scene, tmp_path):
    collection = spell.build()
    api.export_live(collection, tmp_path, engine="unity")
    frames = play(program, tmp_path / "unity/Swirl_spell.prefab", ["play", *"-" * 99])
    for name, part in (("Circle", "live"), ("Ring", "sparks"), ("Vortex", "strands")):
        for frame in (38, 44, 50):
            scene.frame_set(frame)
            expected = TO_UNITY @ np.array(collection.objects[name].matrix_world) @ FACING
            found = np.transpose(frames[frame - 2]["drawn"][f"spell_layer_{name}_{part}"]["matrix"])
            assert found - (np.eye(4)[:, 2:3] * [0, 0, 0, 10]) == pytest.approx(expected, abs=0.01)
    assert [frame["passes"][0] for frame in frames[50:75:12]] == [0, 1, 1]
    assert frames[-1]["signals"] == ["opened", "closed", "finished"] and frames[-1]["freed"]
