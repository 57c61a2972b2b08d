"""Smoke under each engine's own lights, beside Cycles' render under the same."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from test_hlsl import compile_unity

import support
from support.browser import picture_of, report_of
from support.godot import Project
from support.pixels import psnr, to_srgb
from support.simulations import smoke, stage, sun
from support.stage import plain_world
from support.studio import render
from swirl_addon import api

# Right, up and towards the camera. None of them is one of the six that are baked.
SUNS = [(-0.8, 0.6, 0.0), (0.58, 0.58, 0.58), (0.6, -0.3, -0.74)]
SIDE = 48


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    """Gives the bake's folder, and Cycles' picture under each sun and then under an even sky."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    folder = tmp_path_factory.mktemp("relit")
    smoke(home := stage(SIDE, 2.2, samples=16), glow=(0.02, 0.005, 0))
    options = {"name": "smoke", "frames": 1, "size": SIDE, "padding": 0, "view": "camera"}
    api.bake_flipbook(home, folder, maps="six_way", engine="godot,web,unity", **options)
    (folder / "suns.json").write_text(json.dumps({"side": SIDE, "suns": SUNS}))
    truth = []
    for right, up, towards in SUNS:
        lamp = sun(home, (right, -towards, up))
        truth.append(render())
        lamp.hide_render = True
    plain_world((0.25, 0.25, 0.25))
    return folder, to_srgb(np.array([*truth, render()])[..., :3])


def check(drawn, truth):
    scores = [round(float(psnr(ours, true)), 1) for ours, true in zip(drawn, truth, strict=True)]
    print(f"Under three suns and a sky: {scores} dB")
    assert min(scores) >= 28 > psnr(drawn[0], truth[2])


@pytest.mark.parametrize(
    "renderer", ["forward_plus", pytest.param("gl_compatibility", marks=pytest.mark.thorough)]
)
def test_in_godot(baked, tmp_path, renderer):
    folder, truth = baked
    project = Project(tmp_path / "game")
    project.add(folder / "godot", "effects")
    (project.root / "suns.json").write_text((folder / "suns.json").read_text())
    films = project.play(Path(support.__file__).with_name("godot_relight.gd"), renderer)
    check([*films["suns"], *films["sky"]], truth)


def test_in_three_js(baked):
    folder, truth = baked
    report = report_of(folder, "web_relight.html")
    assert not report["complaints"]
    check([picture_of(shot) for shot in report["results"]], truth)


@pytest.mark.parametrize("keyword", ["_ADDITIONAL_LIGHTS", "_FORWARD_PLUS"])
def test_unitys_shaders_take_its_lights_and_compile(baked, tmp_path, keyword):
    for kind in ("lit", "particles"):
        source = (baked[0] / f"unity/smoke_{kind}.shader").read_text()
        assert "GetMainLight()" in source and "_SunColor" not in source
        compile_unity(source, tmp_path, f"-D{keyword}")
