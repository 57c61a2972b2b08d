"""Gray sheets, small sheets, loops with no dissolve, and pixel art."""

import bpy
import numpy as np
import OpenImageIO as oiio
import pytest
from gif import Image, Reader

from support.flipbooks import player, sheet_of, swirl_meta
from support.pixels import cells, psnr, read_image
from support.studio import bake_linear
from swirl_addon import api

SMALL = {"frames": 4, "size": 64}


def test_a_gray_sheet_and_its_strip_give_the_color_and_four_pack_into_one(tmp_path):
    options = {**SMALL, "maps": "gradient", "alpha": "premultiplied"}
    options["values"] = {"use_mist": False, "use_strands": False}
    names = ("spark_ring", "rift", "classic_portal")
    ring, _, plain = results = [api.bake_flipbook(name, tmp_path, **options) for name in names]
    assert sheet_of(ring, "gray").shape == (128, 128, 1)
    shaded = player("flipbook", api.plan_bake("spark_ring", **options), ring)(1)
    assert psnr(shaded, cells(ring)[1, ..., :3]) > 35 and ring.report["gradient_fit"] > 30
    assert any("color it by heat" in w for w in plain.warnings) == (
        plain.report["gradient_fit"] < 30
    )
    packed = read_image(api.pack_gradients([r.files[-1] for r in results], tmp_path))
    assert np.array_equal(packed[..., :3], np.dstack([sheet_of(r, "gray") for r in results]))
    other = api.bake_flipbook("classic_portal", tmp_path, name="other", **options | {"size": 32})
    for files, words in (
        ([other.files[-1], ring.files[-1]], "differ"),
        ([ring.files[-1]] * 5, "four"),
    ):
        with pytest.raises(api.SwirlError, match=words):
            api.pack_gradients(files, tmp_path)


def test_a_tight_cell_is_filled_and_keeps_its_warp(tmp_path):
    options = {**SMALL, "maps": "distortion", "engine": "godot"}
    loose, tight = (
        api.bake_flipbook("glowing_hole", tmp_path / str(t), tight=t, **options)
        for t in (False, True)
    )
    lit = [cells(each).max(axis=(0, 3)) > 0.02 for each in (loose, tight)]
    assert lit[1].mean() > 0.35 > 0.17 > lit[0].mean() and not lit[1][[2, -3]].any()
    assert np.abs(sheet_of(loose, "distortion") - sheet_of(tight, "distortion")).max() < 0.005


def test_files_get_smaller_and_keep_their_pixels(tmp_path):
    plain = api.bake_flipbook("classic_portal", tmp_path, alpha="premultiplied", **SMALL)
    small = api.bake_flipbook(
        "classic_portal", tmp_path / "a", drop_alpha=True, smallest=True, **SMALL
    )
    assert (
        np.array_equal(sheet_of(small), sheet_of(plain)[..., :3])
        and swirl_meta(small)["alpha"] == "additive"
    )
    assert small.sheet.stat().st_size < 0.9 * plain.sheet.stat().st_size
    assert (
        sheet_of(api.bake_flipbook("dark_vortex", tmp_path, drop_alpha=True, **SMALL)).shape[2] == 4
    )
    png, webp = (
        api.bake_flipbook("classic_portal", tmp_path / f, format=f, engine="web", **SMALL)
        for f in ("png", "webp")
    )
    over_black = [cells(each)[..., :3] * cells(each)[..., 3:] for each in (png, webp)]
    assert psnr(*over_black) > 27 and webp.sheet.stat().st_size < 0.5 * png.sheet.stat().st_size
    assert (tmp_path / "webp/web/classic_portal.webp").exists()


@pytest.mark.parametrize("frames", [1, 7, 24, 100])
def test_a_power_of_two(frames):
    grid = api.plan_bake("classic_portal", frames=frames, size="100x50", power_of_two=True).grid
    assert not any(side & (side - 1) for side in grid.size) and not grid.warnings()


def test_fit_budget_and_phone(scene):
    saved = api.add_effect("classic_portal").active_material.swirl_bake
    saved.quality = "phone"
    assert saved.compress and saved.quality == "phone"
    for megabytes, side, frames in ((1, 192, 16), (30, 512, 64), (0.1, 48, 16)):
        bpy.ops.swirl.fit_budget(megabytes=megabytes)
        assert (saved.size[0], saved.frames, "motion" in saved.maps) == (side, frames, frames < 64)
    with pytest.raises(api.SwirlError, match="No flipbook fits"):
        api.plan_bake("classic_portal", budget=0.001)


@pytest.mark.parametrize("preset", ["classic_portal", "glowing_hole", "schwarzschild", "heat_haze"])
def test_rounded_speeds_repeat_with_no_dissolve(preset):
    plan = api.plan_bake(preset, repeat=True, frames=64, size=48, backend="cpu")
    frames = np.minimum(bake_linear(preset, repeat=True, frames=64, size=48), 1)
    steps = np.abs(np.diff(frames, axis=0, append=frames[:1])).mean(axis=(1, 2, 3))
    assert 0 < steps[-1] < 1.5 * np.median(steps) and plan.values["use_repeat"]
    if preset == "classic_portal":  # which is then one pattern that turns, once a loop
        values = {"spin": 0.4, "inward": 0, "arms": 1, "use_second_layer": False}
        turning = [bake_linear(preset, frames=4, size=48, values=values, repeat=r) for r in (0, 1)]
        plain, rounded = (psnr(each[2], np.rot90(each[0], 2)) for each in turning)
        assert rounded > 50 > 30 > plain


def test_a_shutter_averages_the_moments_that_it_is_open():
    options = {"size": 48, "values": {"spin": 3}, "loop": False, "frame_start": 9}
    blurred = bake_linear("classic_portal", frames=3, frame_end=17, shutter=1, **options)[1]
    moments = bake_linear("classic_portal", frames=33, frame_end=17, **options)
    assert psnr(blurred, moments[9:24:2].mean(axis=0)) > 50 > 30 > psnr(blurred, moments[16])


def colors_of(result):
    texels = np.round(cells(result).reshape(-1, 4) * 255).astype(int)
    assert set(texels[:, 3]) == {0, 255}
    return {f"#{bytes(each).hex()}" for each in np.unique(texels[:, :3], axis=0).tolist()}


def test_pixel_art_has_exactly_its_colors_and_a_dither_that_stands_still(tmp_path):
    options = {
        "frames": 8,
        "size": 48,
        "palette_size": 6,
        "columns": 8,
        "engine": "godot,unity,web",
    }
    result = api.bake_flipbook("spark_ring", tmp_path, **options)
    palette = swirl_meta(result)["settings"]["palette"].split(",")
    assert colors_of(result) == set(palette) and len(palette) == 6
    (reader := Reader()).feed((tmp_path / "spark_ring_preview.gif").read_bytes())
    images = [np.reshape(b.get_pixels(), (240, 240)) for b in reader.blocks if isinstance(b, Image)]
    shown = np.array(reader.color_table)[np.array(images)[:, ::5, ::5]] / 255
    assert np.allclose(shown, cells(result)[..., :3] * cells(result)[..., 3:], atol=1e-3)
    for file, words in {
        "godot/spark_ring_flipbook_2d.gdshader": "filter_nearest",
        "unity/spark_ring.png.meta": "filterMode: 0",
        "web/spark_ring.js": "nearest: true",
        "godot/spark_ring_sprite_2d.tscn": "texture_filter = 1",
    }.items():
        assert words in (tmp_path / file).read_text()
    still = cells(
        api.bake_flipbook(
            "classic_portal", tmp_path, values={"spin": 0, "inward": 0}, repeat=True, **options
        )
    )
    assert np.ptp(still, axis=0).max() == 0


def test_256_colors_all_reach_the_sheet_and_the_gif_still_has_a_clear_one(tmp_path):
    grays = " ".join(f"{n:02x}" * 3 for n in range(256))
    result = api.bake_flipbook("classic_portal", tmp_path, palette=grays, **SMALL)
    assert len(swirl_meta(result)["settings"]["palette"].split()) == 256
    assert len(colors_of(result)) > 100
    (reader := Reader()).feed((tmp_path / "classic_portal_preview.gif").read_bytes())
    first = next(block for block in reader.blocks if isinstance(block, Image))
    entries, cell = np.reshape(first.get_pixels(), (256, 256))[::4, ::4], cells(result)[0]
    assert np.array_equal(entries == 255, cell[..., 3] == 0)
    assert (
        np.abs(np.array(reader.color_table)[entries] - cell[..., :3] * cell[..., 3:] * 255).max()
        < 1.5
    )


def test_a_palette_from_a_file(tmp_path):
    (tmp_path / "a.hex").write_text("100820\n7a28c8\nffffff")
    options = {"palette": tmp_path / "a.hex", "exposure": 2, **SMALL}
    result = api.bake_flipbook("classic_portal", tmp_path / "out", **options)
    assert colors_of(result) == {"#100820", "#7a28c8", "#ffffff"}
    assert oiio.ImageBuf(str(result.sheet)).nchannels == 4
