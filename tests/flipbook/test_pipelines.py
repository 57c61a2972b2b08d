"""Baking again from a JSON, tables of variants, and live shaders alone."""

import json
import shutil

import bpy
import numpy as np
import pytest

from support.engines import scenery_file
from support.flipbooks import listing, swirl_meta
from support.pixels import psnr, read_image
from support.studio import ROOT, key, swirl
from swirl_addon import api

SMALL = {"frames": 8, "size": 24}


def sheets(folder):
    return {name: data for name, data in listing(folder).items() if name.endswith((".png", ".gif"))}


@pytest.mark.parametrize(
    ("preset", "options"),
    [
        ("portal", {"values": {"color_inner": "#ff8800", "time_scale": 0.7}, "maps": "motion"}),
        ("spark_ring", {"clips": True, "palette_size": 5, "budget": 0.1}),
        ("shock_wave", {"ramp": "open_close", "shutter": 0.5, "power_of_two": True}),
        ("logo_reveal", {"image": True}),
        ("glowing_hole", {"tight": True, "repeat": True, "duration": 1.3, "drop_alpha": True}),
    ],
)
def test_a_bake_from_its_json_gives_the_same_pixels(tmp_path, preset, options):
    options = options | ({"image": scenery_file(tmp_path, 32, 32)} if "image" in options else {})
    first = api.bake_flipbook(preset, tmp_path / "a/out", **SMALL | options)
    before = sheets(first.sheet.parent)
    for folder in (tmp_path / "b", first.sheet.parent):
        api.bake_flipbook(first.files[-1], folder)
        assert sheets(folder) == before


def test_a_keyed_effect_bakes_again_with_what_was_set(scene, tmp_path):
    key((portal := api.add_effect("portal")).active_material, "twist", {1: 0.0, 30: 3.0})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    first = api.bake_flipbook(portal, tmp_path / "a", values={"arms": 2}, **SMALL)
    assert swirl("bake", first.files[-1], "--out", tmp_path / "b").returncode == 0
    assert sheets(tmp_path / "a") == sheets(tmp_path / "b")
    (tmp_path / "shot.blend").unlink()
    assert (
        "shot.blend: put that beside it" in swirl("bake", first.files[-1], "--out", tmp_path).stderr
    )


def test_a_released_json_bakes_again(tmp_path):
    files = [f for f in (ROOT / "tests/released").rglob("*.json") if '"meta"' in f.read_text()]
    assert files
    for file in files:
        result = api.bake_flipbook(file, tmp_path, engine="none")
        assert psnr(read_image(result.sheet), read_image(file.with_name(result.sheet.name))) > 50


def test_a_bad_json_names_its_line(tmp_path):
    file = api.bake_flipbook("portal", tmp_path, **SMALL).files[-1]
    text, before = file.read_text(), sheets(tmp_path)
    for old, new in (
        ('"arms": ', '"arms": -'),
        ('"samples": 4', '"samples": 400'),
        ('"samples": 4', "oops"),
    ):
        file.write_text(text.replace(old, new))
        with pytest.raises(
            api.SwirlError, match=f"portal.json:{text.count(chr(10), 0, text.index(old)) + 1}:"
        ):
            api.bake_flipbook(file, tmp_path)
    assert sheets(tmp_path) == before


HEAD = "name,color_inner,radius,frames,use_second_layer"
GERMAN = "Name;Color Inner;Radius;Frames;use_second_layer;\r\nhot;FF8800;0,5;2;FALSE;\r\n;;;;;\r\n"
TABS = f"{HEAD}\r\nhot,#f80,.5,2,no\r\n".replace(",", "\t")
STATED = f"sep=,\n{HEAD}\n hot ,#FF8800,0.50,2.0,0\n".replace(",", "|")
HOT = {
    "name": "hot",
    "color_inner": "#ff8800",
    "radius": 0.5,
    "frames": 2,
    "use_second_layer": False,
}
TABLES = {
    "plain.csv": f'{HEAD}\nhot,#ff8800,0.5,2,false\ncold,"0,0.5,1",,,\n'.encode(),
    "german.csv": f"{GERMAN}cold;0,0.5,1\r\n".encode("utf-8-sig"),
    "tabs.txt": f"{TABS}cold\t0,.5,1".encode("utf-16"),
    "stated.csv": f"{STATED}cold|0,0.5,1|||".encode(),
    "rows.json": json.dumps(
        [HOT, {"name": "cold", "color_inner": [0, 0.5, 1], "radius": None}]
    ).encode(),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_row_is_a_bake(tmp_path, name):
    (tmp_path / name).write_bytes(TABLES[name])
    hot, cold = map(
        swirl_meta,
        api.bake_variants("portal", tmp_path / name, tmp_path, values={"radius": 0.9}, **SMALL),
    )
    assert np.round(hot["values"]["color_inner"], 3).tolist() == [1, 0.246, 0]
    assert (hot["frames"], hot["values"]["radius"], hot["values"]["use_second_layer"]) == (
        2,
        0.5,
        False,
    )
    assert (cold["frames"], cold["values"]["radius"], cold["values"]["color_inner"]) == (
        8,
        0.9,
        (0, 0.5, 1),
    )
    assert set(sheets(tmp_path)) == {"hot.png", "cold.png"}


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.csv", "name,radius\na,1\n\nb,huge", "a.csv:4: radius must be a number"),
        ("a.csv", "name,radios\na,1", "a.csv:2: .*radius"),
        ("a.csv", "name,color_inner\na,1,0,0", "a.csv:2: a value has no column"),
        ("a.csv", "name,radius\na,1\nA,2", "a.csv:3: .*a.csv:2 writes"),
        ("a.csv", "name,padding\na,1\nb,900", "a.csv:3: padding"),
        ("a.csv", 'name,phase\na,"1,000"', "a.csv:2: phase must be one number"),
        ("a.csv", "radius\n" + "1\n" * 1001, "from 1 to 1000"),
        ("a.json", '[{"radius": 1},\n\n {"arms": "many"}]', "a.json:3: arms"),
        ("a.json", '[{"radius": 1},\n}', "a.json:2: it is not valid JSON"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_row_names_its_line_and_writes_nothing(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(api.SwirlError, match=words):
        api.bake_variants("portal", tmp_path / name, tmp_path / "out", **SMALL)
    assert not (tmp_path / "out").exists()


def test_the_commands_for_variants_and_for_live_shaders(tmp_path):
    (tmp_path / "a.csv").write_text("color_inner\n#f00\n#0f0\n")
    few = (
        "--frames",
        2,
        "--size",
        16,
        "--engine",
        "godot",
        "--scenes",
        "player,3d",
        "--backend",
        "cpu",
    )
    assert (
        swirl("bake", "portal", "--out", "a", "--variants", "a.csv", *few, cwd=tmp_path).returncode
        == 0
    )
    ends = [".png", ".png.import", "_3d.gd", "_3d.tscn"]
    ends += [
        f"_{id}_3d.{kind}" for id in ("flipbook", "particles") for kind in ("gdshader", "tscn")
    ]
    ends += ["_flipbook_3d_material.tres", "_3d_layers.tres"]
    assert {f.name for f in (tmp_path / "a/godot").glob("portal*")} == {
        f"portal_00{n}{end}" for n in (1, 2) for end in ends
    }
    before = listing(tmp_path / "a")
    done = swirl(
        "export",
        "portal",
        "--out",
        "a",
        "--name",
        "portal_001",
        "--engine",
        "godot,unity,web",
        cwd=tmp_path,
    )
    after = listing(tmp_path / "a")
    changed = {file for file in before if after[file] != before[file] and "/." not in file}
    assert done.returncode == 0
    assert "godot/portal_001_3d_layers.tres" in changed, "the object goes live"
    assert all(file.startswith("godot/portal_001_3d") for file in changed)
    assert {
        "godot/portal_001_live_2d.tscn",
        "unity/portal_001_live.mat",
        "web/portal_001.js",
    } < after.keys()
    shutil.rmtree(tmp_path / "a")
    assert swirl("export", "portal", "--out", "a", cwd=tmp_path).returncode == 2
