"""The `swirl` command."""

import json
import os
import pty
import re
import subprocess
import sys
from dataclasses import fields

import bpy
import pytest

from support.flipbooks import listing
from support.pixels import psnr, read_image
from support.studio import ROOT, swirl
from swirl_addon import api
from swirl_addon.cli import main
from swirl_addon.flipbook.settings import Settings
from swirl_addon.model.presets import all_built_in

SMALL = ["--frames", "4", "--size", "32"]
# Where the loaders of OpenGL and Vulkan look for drivers.
NO_DRIVER = dict.fromkeys(
    ("__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"), "/nonexistent"
) | {"DISPLAY": "", "WAYLAND_DISPLAY": ""}


def meta_of(file):
    return json.loads(file.read_text())["meta"]["swirl"]


@pytest.fixture
def bake(tmp_path):
    return lambda *arguments: main(["bake", "--out", str(tmp_path), *SMALL, *map(str, arguments)])


def test_presets_are_listed_one_a_line_id_first(capsys):
    assert main(["presets"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == [*all_built_in()]


def test_every_option_reaches_the_bake(bake, tmp_path, capsys):
    options = """--maps color,motion --maps layers portal --name gate --size 32x16 --columns 4
        --duration 0.5 --once --ramp open --set arms=5 --set color_inner=1,0.2,0 --samples 2
        --exposure -1 --tonemap aces --bloom 0.5 --padding 1 --format tga --alpha additive
        --data-scale 0.5 --data-depth 16 --sequence --preview --backend cpu"""
    assert bake(*options.split()) == 0
    meta = meta_of(tmp_path / "gate.json")
    wanted = {
        **{"size": [32, 16], "columns": 4, "duration": 0.5, "loop": False, "ramp": "open"},
        **{"samples": 2, "exposure": -1, "tonemap": "aces", "bloom": 0.5, "padding": 1},
        **{"format": "tga", "alpha": "additive", "maps": ["color", "motion", "layers"]},
        **{"data_scale": 0.5, "data_depth": "16", "sequence": True, "preview": True},
    }
    assert meta["settings"].items() >= wanted.items()
    assert (meta["values"]["arms"], meta["values"]["color_inner"]) == (5, [1, 0.2, 0])
    assert meta["backend"] == "cpu"
    assert set(capsys.readouterr().out.splitlines()) == {
        str(tmp_path / n) for n in listing(tmp_path)
    }


def test_a_preset_file_bakes_under_its_own_name(bake, tmp_path):
    data = {"format": 1, "label": "Mine", "description": "", "effect": "portal"}
    (tmp_path / "presets").mkdir()
    file = tmp_path / "presets/my gate.json"
    file.write_text(json.dumps(data | {"values": {"arms": 7}, "finish": {"bloom": 0.3}}))
    assert bake(file, "--clips", "--frames", 8, "--set", "twist=2") == 0
    meta = meta_of(tmp_path / "my gate.json")
    assert (meta["values"]["arms"], meta["values"]["twist"], meta["settings"]["bloom"]) == (
        7,
        2,
        0.3,
    )
    assert [clip["name"] for clip in meta["clips"]] == ["open", "loop", "close"]


def test_a_bake_never_writes_over_the_files_that_it_reads(bake, tmp_path, capsys):
    preset = tmp_path / "my.json"
    preset.write_bytes((ROOT / "swirl_addon/effects/portal/presets/portal.json").read_bytes())
    assert bake("swirl") == 0
    before = listing(tmp_path)
    assert bake(preset) == bake("swirl", "--image", tmp_path / "swirl.png") == 2
    assert capsys.readouterr().err.count("would write over") == 2
    assert listing(tmp_path) == before


def test_a_blend_file_bakes_its_object(bake, scene, tmp_path, capsys):
    api.set_values(api.add_effect("portal"), arms=6)
    api.add_effect("black_hole")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert bake(tmp_path / "shot.blend") == 2
    assert "--object one of Black Hole, Portal" in capsys.readouterr().err
    assert bake(tmp_path / "shot.blend", "--object", "Portal") == 0
    assert meta_of(tmp_path / "Portal.json")["values"]["arms"] == 6


def test_a_blend_file_bakes_as_its_panel_says_unless_an_option_differs(scene, tmp_path):
    saved = api.add_effect("portal").active_material.swirl_bake
    saved.stem, saved.frames, saved.size, saved.maps = "gate", 6, (24, 16), {"color", "motion"}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert swirl("bake", tmp_path / "shot.blend", "--out", tmp_path, "--frames", 1).returncode == 0
    assert read_image(tmp_path / "gate.png").shape[:2] == (16, 24)
    assert (tmp_path / "gate_motion.png").is_file()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nope", "Unknown preset"),
        ("nope.blend", "does not exist"),
        ("nope.json", "No such file"),
        ("portal --set arms", "KEY=VALUE"),
        ("portal --set arms=2.5", "whole number"),
        ("portal --frames many", "frames must be a number"),
        ("portal --format gif", "Unknown format"),
        ("portal --maps bump", "Unknown maps"),
        ("portal --loop --once", "not allowed with"),
        ("portal --object Portal", "goes with a .blend"),
        ("portal --fast", "unrecognized"),
    ],
)
def test_bad_input_exits_2_with_one_line(bake, tmp_path, capsys, arguments, cause):
    assert bake(*arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not listing(tmp_path)


def test_with_no_gpu_driver_it_says_so_and_bakes_with_numpy(tmp_path):
    done = swirl("bake", "portal", "--out", tmp_path, *SMALL, **NO_DRIVER)
    assert done.returncode == 0
    assert done.stderr == "swirl: warning: No GPU driver was found, so numpy did the bake\n"
    assert meta_of(tmp_path / "portal.json")["backend"] == "cpu"
    on_gpu = api.bake_flipbook("portal", tmp_path / "gpu", frames=4, size=32, backend="gpu")
    assert psnr(read_image(tmp_path / "portal.png"), read_image(on_gpu.sheet)) >= 45
    refused = swirl("bake", "portal", "--out", tmp_path / "x", "--backend", "gpu", **NO_DRIVER)
    assert (refused.returncode, len(refused.stderr.splitlines())) == (2, 1)
    assert not (tmp_path / "x").exists()


def test_a_terminal_shows_progress_and_the_report(tmp_path):
    screen, terminal = pty.openpty()
    arguments = ["bake", "portal", "--out", tmp_path, *SMALL, "--backend", "cpu"]
    command = [sys.executable, "-m", "swirl_addon", *arguments]
    subprocess.run(command, cwd=ROOT, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen), os.close(terminal)
    shares = [int(share) for share in re.findall(r"\] +(\d+)%", shown)]
    assert (shares[0], shares[-1], len(shares) > 4) == (0, 100, True)
    assert re.search(r"Baked portal.png in .* seam .* clipped, spin", shown)


def test_the_manual_and_the_help_name_every_option(capsys):
    assert main(["bake", "--help"]) == 0
    helped, manual = capsys.readouterr().out, (ROOT / "docs/command-line.md").read_text()
    for field in fields(Settings):
        flag = f"--{field.name.replace('_', '-')}"
        assert flag in helped
        assert f"`{flag}" in manual


def test_a_reader_that_stops_early_causes_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "swirl_addon", "presets"]
    done = subprocess.run(command, cwd=ROOT, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
