"""Images are read as Blender reads them: their color, their frames, and which way is up."""

import subprocess
import sys
from dataclasses import replace

import bpy
import numpy as np
import pytest

from support.footage import UPRIGHT, write_flat, write_movie, write_photo, write_sequence
from support.pixels import cells, psnr, to_srgb
from support.shots import said, update
from support.stage import shot
from support.studio import ROOT, bake_linear, render, render_on_farm, set_up_render
from swirl_addon import api, compat
from swirl_addon.model.bodies import without_bodies
from swirl_addon.scene.state import color


@pytest.fixture
def quad(scene):
    set_up_render(size=(16, 16), width=2)
    quad = api.add_effect("swirl")
    api.set_values(strength=0, speed=0)
    return quad


def level(linear):
    return round(float(to_srgb(linear[8, 8, 0])) * 255 / 2)


@pytest.mark.parametrize("space", ["sRGB", "Display P3", "ACEScg", "AgX Base sRGB", "Non-Color"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_bake_reads_any_color_space_as_a_render_does(quad, tmp_path, space, dtype):
    stored = np.multiply((0.7, 0.5, 0.4), np.iinfo(dtype).max)
    image = bpy.data.images.load(str(write_flat(tmp_path / "a.png", stored, dtype=dtype)))
    image.colorspace_settings.name = space
    api.set_image(quad, image)
    assert bake_linear(quad, size=16)[0, 8, 8] == pytest.approx(render()[8, 8], rel=0.01)


if compat.IS_5:

    @pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
    def test_a_sheet_is_srgb_in_any_working_space(quad, tmp_path, dtype):
        bpy.ops.wm.set_working_color_space(working_space="ACEScg")
        stored = np.multiply((230, 30, 30), np.iinfo(dtype).max // 255)
        file = write_flat(tmp_path / "a.png", stored, dtype=dtype)
        api.set_image(quad, file)
        for source, options in ((quad, {}), ("swirl", {"image": file})):
            result = api.bake_flipbook(source, tmp_path / "out", frames=1, size=8, **options)
            assert cells(result)[0, 4, 4, :3] * 255 == pytest.approx((230, 30, 30), abs=1)

    @pytest.mark.parametrize("preset", ["fire_ring", "swirl", "schwarzschild"])
    @pytest.mark.parametrize("order", ["before", "after"])
    def test_presets_keep_their_colors_in_any_working_space(scene, preset, order):
        shot((48, 32), color=(0, 0, 0))
        # Mist covers by its brightest channel, so it is a little thinner in a wider space.
        preset = api.find_preset(preset)
        preset = replace(preset, values={**preset.values, **without_bodies(preset.values)})
        obj = api.add_effect(preset)
        shown, baked = render(1), bake_linear(obj)
        if order == "before":
            bpy.data.objects.remove(obj)
        bpy.ops.wm.set_working_color_space(working_space="ACEScg")
        obj = api.add_effect(preset) if order == "before" else obj
        scene.render.image_settings.color_management = "OVERRIDE"
        scene.render.image_settings.linear_colorspace_settings.name = "Linear Rec.709"
        assert psnr(render(1), shown) > 45 and psnr(bake_linear(obj), baked) > 45
        assert not np.allclose(color.primaries(), np.eye(3))


@pytest.mark.parametrize("kind", ["movie", "sequence"])
def test_footage_plays_in_renders_and_bakes(quad, tmp_path, kind):
    file = write_movie(tmp_path, 120) if kind == "movie" else write_sequence(tmp_path, 120, 1001)
    for settings, shown in (
        ({}, {1: 1, 101: 101, 201: 120}),
        ({"start": 11, "offset": 5}, {1: 6, 101: 96, 201: 120}),
        ({"loop": True}, {1: 111, 101: 96, 201: 81}),
    ):
        api.set_image(quad, file, sequence=kind == "sequence", **settings)
        baked = bake_linear(quad, frames=3, size=16, loop=False, frame_start=1, frame_end=201)
        assert list(map(level, baked)) == [level(render(n)) for n in shown] == [*shown.values()]
    assert [*map(level, render_on_farm(1, 201, 100))] == [*shown.values()] and said() == []


def test_a_movie_plays_in_the_compositor_and_from_the_command_line(scene, tmp_path):
    movie = write_movie(tmp_path, 110)
    baked = bake_linear("swirl", image=movie, frames=2, size=16, loop=False, frame_end=105)
    assert list(map(level, baked)) == [1, 105]
    shot((16, 16))
    swirl = api.add_effect("swirl_transition", on_screen=True)
    key = next(t.key for t in api.find_preset("swirl_transition").effect.textures[1:] if t.label)
    api.set_image(swirl, movie, key, start=2)
    assert level(render(106)) == 105


def test_a_gap_in_a_sequence_is_named(quad, tmp_path):
    api.set_image(quad, write_sequence(tmp_path, 5), sequence=True)
    (tmp_path / "f0003.png").unlink()
    assert "Frame 3" in said()[0]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_stands_upright(quad, tmp_path, orientation):
    api.set_image(quad, photo := write_photo(tmp_path, orientation))
    set_up_render(size=(16, 32), width=4)
    update()
    assert quad.dimensions[:2] == pytest.approx((1, 2))
    quad.scale *= 2
    by_file = bake_linear("swirl", image=photo, size=(16, 32), values={"strength": 0})[0]
    for found in (render(), bake_linear(quad, size=(16, 32))[0], by_file):
        assert found[8::16, 4::8, :3] == pytest.approx(UPRIGHT[16::32, 8::16] / 255, abs=0.03)


def test_a_saved_file_keeps_its_photo_as_it_lay(quad, tmp_path):
    api.set_image(quad, write_photo(tmp_path, 3))
    upright = render()
    del quad.active_material["swirl_readings"]  # which format 1 lacks
    api.set_values(quad)
    assert psnr(render()[::-1, ::-1], upright) > 30


def test_a_relative_path_stays_relative_and_loads_once(quad, tmp_path):
    (tmp_path / "project/tex").mkdir(parents=True)
    write_flat(tmp_path / "project/tex/a.png", 200)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "project/a.blend"))
    for _ in range(2):
        bpy.ops.swirl.open_image(filepath="//tex/a.png")
    assert [i.filepath for i in bpy.data.images if i.name[0] != "."] == ["//tex/a.png"]
    bpy.ops.wm.save_mainfile()
    (tmp_path / "project").rename(tmp_path / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved/a.blend"))
    assert level(render()) == 100


def test_a_huge_image_is_averaged_down_for_a_small_sheet(quad, tmp_path):
    api.set_image(quad, write_flat(tmp_path / "a.png", 200, side=4200))
    plan = api.plan_bake(quad, size=16)
    assert max(plan.source.images["picture"].shape) == 4096
    assert level(plan.source.images["picture"]) == 100


@pytest.mark.parametrize(
    "script",
    [
        "import bpy, swirl_addon; swirl_addon.register(); bpy.ops.swirl.add_effect()",
        "from swirl_addon import api; api.add_effect('black_hole')",
    ],
    ids=["enabled", "imported"],
)
def test_the_bpy_module_ends_cleanly_after_using_the_add_on(script):
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, timeout=120)
