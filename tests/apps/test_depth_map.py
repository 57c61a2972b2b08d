"""A flipbook with a depth map meets an engine's walls in the shape that it had in Blender."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from test_hlsl import compile_unity

import support
from support.browser import picture_of, report_of
from support.godot import Project
from support.pixels import to_linear
from support.simulations import material, stage
from swirl_addon import api

SIDE = 96
# Each wall stands so many radii in front of the ball's middle, where it would hide a flat quad.
WALLS = [
    {"at": 0.6, "scale": 1, "fade": 0, "is_flat": True},
    {"at": 0.8, "scale": 2, "fade": 0, "is_flat": False},
    {"at": 0.6, "scale": 1, "fade": 0.4, "is_flat": True},
    {"at": 0.8, "scale": 2, "fade": 0.4, "is_flat": False},
]


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    """Gives the folder of a white, glowing ball with a radius of 1 m."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    folder, home = tmp_path_factory.mktemp("depth"), stage(width=2.5)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4)
    home.objects.link(bpy.context.object)
    bpy.context.object.data.materials.append(material("ShaderNodeEmission")[0])
    options = {"name": "ball", "frames": 2, "size": 64, "view": "camera", "loop": True}
    api.bake_flipbook(home, folder, maps="six_way,depth", engine="godot,web,unity", **options)
    (folder / "walls.json").write_text(json.dumps([wall | {"side": SIDE} for wall in WALLS]))
    return folder


def check(picture, wall):
    """The cap that stands out of the wall shows, and its rim is half way through the fade."""
    half_view = 1.5 if wall["is_flat"] else 4 * np.tan(np.pi / 8)
    radius = np.hypot(*np.indices((SIDE, SIDE)) - (SIDE - 1) / 2) * 2 * half_view / SIDE
    gap = (np.sqrt(np.maximum(1 - radius**2, 0)) - wall["at"]) * wall["scale"]
    along = np.clip(0.5 + gap / max(wall["fade"], 1e-6), 0, 1)
    wanted = along**2 * (3 - 2 * along)
    # An engine may fade the light before it encodes it, or afterwards.
    misses = (np.abs(light[..., 1] - wanted).sum() for light in (picture, to_linear(picture)))
    assert min(misses) < 0.08 * wanted.sum(), wall


@pytest.mark.parametrize(
    "renderer", ["forward_plus", pytest.param("gl_compatibility", marks=pytest.mark.thorough)]
)
def test_in_godot(baked, tmp_path, renderer):
    project = Project(tmp_path / "game")
    project.add(baked / "godot", "effects")
    (project.root / "walls.json").write_text((baked / "walls.json").read_text())
    films = project.play(Path(support.__file__).with_name("godot_depth.gd"), renderer)
    for picture, wall in zip(films["walls"], WALLS, strict=True):
        check(picture, wall)
    assert films["ball_flipbook_3d"] and films["ball_particles_3d"] and not films["ball_lit_2d"]


def test_in_three_js(baked):
    report = report_of(baked, "web_depth.html")
    assert not report["complaints"]
    for shot, wall in zip(report["results"], 3 * WALLS, strict=True):
        check(picture_of(shot), wall)


@pytest.mark.parametrize("kind", ["flipbook", "lit", "particles"])
def test_unitys_shaders_read_it_and_compile(baked, tmp_path, kind):
    source = (baked / f"unity/ball_{kind}.shader").read_text()
    assert "SV_Depth" in source
    assert "_DepthMapTex" in (baked / f"unity/ball_{kind}.mat").read_text()
    compile_unity(source, tmp_path, f"-DUNITY_REVERSED_Z={int(kind == 'lit')}")
