"""A new map, or a new body, is one Python file and its GLSL."""

import json
import shutil
import subprocess
import sys

import pytest

from support.pixels import read_image
from support.studio import ROOT
from swirl_addon.flipbook.maps import map_types
from swirl_addon.model.registry import effects

NEW_FILES = {
    "flipbook/maps/mask.py": """
from .base import Content, MapType, Player, SheetSpec

class MaskMap(MapType):
    id, label, tooltip, number = "mask", "Mask", "Half of its place in the cell", 30
    sheets = (SheetSpec("mask", Content.NUMBERS),)
    player = Player("masked", "fx_masked", ("toys#player",))

    def is_offered_by(self, effect):
        return True

    def from_effect(self, loaded, sheet):
        program = loaded.program.with_sources("fx_mask", "toys#map")
        return (c[..., :2] for c in loaded.drawn(program, sheet.grid.cell, loaded.plan.cells))
""",
    "model/bodies/beads.py": """
from .base import Body, Mesh, Shape

class Beads(Body):
    id, label, prefix, switch = "beads", "Beads", "bead", "use_second_layer"
    shape, is_baked = Shape.TRAILS, True

    def mesh(self, values):
        return Mesh(2, 3)
""",
    "shaders/bodies/beads.glsl": """
vec4 bead_anchor(float index, float along) {
    return vec4(index - 0.5, 0.4 * along - 0.2, 0.0, 0.0);
}
vec4 bead_place(vec4 anchor) { return vec4(body_in_world(anchor.xyz), 0.1); }
float bead_heat(float along) { return 1.0; }
vec4 bead_color(vec3 data, float facing) { return vec4(0.0, 50.0, 0.0, 1.0); }
""",
    "shaders/toys.glsl": """
// [map]
vec4 fx_mask(vec2 uv) { return vec4(0.5 * uv, 0.0, 1.0); }
// [player]
vec4 fx_masked(vec2 uv) { return fx_flipbook(uv) * t_mask(uv).x; }
""",
}
BAKE = """bake classic_portal --name portal --out out --frames 1 --size 64 --padding 0
    --maps mask --backend cpu --format tga --alpha additive --engine godot,unity
    --set use_second_layer=on --set strength=0"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registries")
    shutil.copytree(ROOT / "swirl_addon", folder / "swirl_addon")
    for name, text in NEW_FILES.items():
        (folder / "swirl_addon" / name).write_text(text)
    subprocess.run([sys.executable, "-m", "swirl_addon", *BAKE.split()], cwd=folder, check=True)
    return folder / "out"


def test_a_new_map_is_baked_described_and_played(out):
    described = json.loads((out / "portal.json").read_text())["meta"]["swirl"]["maps"]["mask"]
    assert read_image(out / described["file"])[0, -1] == pytest.approx((0.5, 0.5, 0), abs=0.01)
    assert "mask_texture" in (out / "godot/portal_masked_3d.gdshader").read_text()
    assert "portal_masked_3d_material.tres" in (out / "godot/portal_3d_layers.tres").read_text()


def test_a_new_body_is_in_the_sheet_and_in_the_game_object(out):
    green = read_image(out / "portal.tga")[32, :, 1]
    assert min(green[18], green[46]) > 0.9 and green[32] < 0.1
    scene = (out / "godot/portal_3d_live_layers.tres").read_text()
    assert "portal_beads_3d.gdshader" in scene and "Vector3i(2, 3, 2)" in scene
    assert list((out / "unity").glob("portal_beads*.shader"))


def test_each_map_has_a_number_of_its_own_and_tables_name_only_known_maps():
    assert len({kind.number for kind in map_types().values()}) == len(map_types())
    assert {name for effect in effects().values() for name in effect.maps} <= set(map_types())


def test_the_settings_load_nothing_heavy():
    script = """import sys, swirl_addon.flipbook.settings, swirl_addon.flipbook.result
heavy = ("numpy", "swirl_addon.compiler", "swirl_addon.model.registry")
assert not [name for name in heavy if name in sys.modules]"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
