"""The color sheet: devices, alpha, formats, order and padding."""

import json

import cv2
import numpy as np
import pytest

from support.engines import export
from support.flipbooks import frames_of, listing, sheet_of, swirl_meta
from support.pixels import cells, psnr, read_image, to_linear, to_srgb
from support.studio import bake_linear, key
from swirl_addon import api
from swirl_addon.flipbook.encode import write_image
from swirl_addon.model.textures.noise import generate

BYTE = 1 / 255
SMALL = {"frames": 4, "size": 48}


@pytest.fixture
def bake(tmp_path):
    return lambda source="classic_portal", **options: api.bake_flipbook(
        source, tmp_path, **SMALL | options
    )


def over(sheet, alpha, behind):
    """As an engine that blends in linear light shows it."""
    rgb, cover = to_linear(sheet[..., :3]), sheet[..., 3:]
    return to_srgb((rgb * cover if alpha == "straight" else rgb) + behind * (1 - cover))


def test_the_default_is_a_loop_of_64_frames_with_its_sidecar(tmp_path):
    result = api.bake_flipbook("classic_portal", tmp_path)
    assert set(listing(tmp_path)) == {"classic_portal.png", "classic_portal.json"}
    assert read_image(result.sheet).shape == (2048, 2048, 4)
    data = json.loads((tmp_path / "classic_portal.json").read_text())
    expected = {"format": 1, "columns": 8, "rows": 8, "frames": 64, "fps": 32, "loop": True}
    assert (
        data["meta"]["swirl"].items()
        >= (expected | {"alpha": "straight", "backend": "gpu"}).items()
    )
    assert data["frames"]["classic_portal_0009"]["frame"] == {
        "x": 256,
        "y": 256,
        "w": 256,
        "h": 256,
    }
    assert data["animations"] == {"classic_portal": list(data["frames"])}
    assert result.warnings == []


@pytest.mark.parametrize(
    ("preset", "options"),
    [
        ("classic_portal", {}),
        ("classic_portal", {"bloom": 1, "alpha": "premultiplied", "samples": 3, "size": "64x40"}),
        ("dark_vortex", {"tonemap": "aces", "blend_space": "srgb", "samples": 8}),
        ("glowing_hole", {"format": "exr", "alpha": "premultiplied"}),
        ("swirl", {"alpha": "additive"}),
    ],
)
def test_gpu_and_numpy_agree(bake, preset, options):
    gpu, cpu = (sheet_of(bake(preset, backend=device, **options)) for device in ("gpu", "cpu"))
    assert gpu[..., :3].std() > 0.05
    assert psnr(gpu, cpu) >= 45


@pytest.mark.parametrize("name", ["noise.png", "noise.exr"])
def test_gpu_and_numpy_agree_on_the_users_noise(tmp_path, name):
    noise = np.random.RandomState(1).rand(24, 40, 3)
    stored = (noise * 255).astype(np.uint8) if "png" in name else (2 * noise).astype(np.float16)
    write_image(tmp_path / name, stored)
    gpu, cpu = (
        bake_linear("classic_portal", image=tmp_path / name, backend=b) for b in ("gpu", "cpu")
    )
    assert psnr(gpu, cpu) >= 60 > psnr(gpu, bake_linear("classic_portal"))


def test_generated_noise_reaches_the_gpu_exactly():
    assert generate("clouds", 0).std() > 0.1
    assert psnr(*(bake_linear("classic_portal", backend=device) for device in ("gpu", "cpu"))) >= 70


@pytest.mark.parametrize("preset", ["portal", "dark_vortex", "glowing_hole"])
def test_glow_and_cover_survive_each_alpha_mode(bake, preset):
    options = {"size": 96, "frames": 1, "samples": 1, "padding": 0, "bloom": 0, "exposure": -1}
    exact = bake_linear(preset, exposure=-1)[0]
    light, cover = np.minimum(exact[..., :3], 1), exact[..., 3:]
    sheets = {
        alpha: sheet_of(bake(preset, alpha=alpha, tonemap="none", **options))
        for alpha in ("premultiplied", "straight", "additive")
    }
    for behind in (0, 0.2, 1):
        shown = over(sheets["premultiplied"], "premultiplied", behind)
        wanted = to_srgb(light + behind * (1 - cover))
        # In linear light: one step of alpha is 13 steps of sRGB beside black.
        assert np.abs(to_linear(shown) - to_linear(wanted)).max() <= 2 * BYTE
    for alpha, sheet in sheets.items():
        assert np.abs(over(sheet, alpha, 0) - to_srgb(light)).max() <= 2 * BYTE
    assert sheets["additive"][..., 3].min() == 1


def test_premultiplied_glow_has_light_without_alpha(bake):
    sheet = sheet_of(bake(alpha="premultiplied"))
    assert sheet[..., 3].max() == 0
    assert sheet[..., :3].max() > 0.9


@pytest.mark.parametrize("alpha", ["straight", "premultiplied"])
def test_a_sheet_for_srgb_blending_is_right_over_black_there(bake, alpha):
    wanted = sheet_of(bake("dark_vortex", alpha="additive"))[..., :3]
    sheet = sheet_of(bake("dark_vortex", alpha=alpha, blend_space="srgb"))
    shown = sheet[..., :3] * (sheet[..., 3:] if alpha == "straight" else 1)
    assert np.percentile(np.abs(shown - wanted), 50) <= BYTE
    assert (shown <= wanted + 2 * BYTE).all()


def test_straight_color_bleeds_outward_so_that_filtering_leaves_no_dark_fringe(bake):
    cell = frames_of(bake(size=96))[0]
    empty = cell[..., 3] == 0
    fringe = empty & (cv2.dilate(np.uint8(~empty), np.ones((5, 5))) > 0)
    assert fringe.sum() > 100
    assert cell[fringe][:, :3].max(axis=1).min() > 0.9


def test_tga_holds_the_same_bytes_as_png(bake):
    assert np.array_equal(sheet_of(bake(format="tga")), sheet_of(bake()))


def test_exr_is_linear_half_floats_and_never_tone_mapped(bake):
    import OpenImageIO as oiio

    options = {"format": "exr", "alpha": "premultiplied"}
    result = bake(tonemap="aces", **options)
    assert oiio.ImageBuf(str(result.sheet)).nativespec().format == oiio.HALF
    plain = sheet_of(result)
    assert plain.max() > 2
    assert np.allclose(
        sheet_of(bake(exposure=1, **options))[..., :3], 2 * plain[..., :3], atol=1e-6
    )


def test_bloom_spreads_light_and_stays_inside_the_cell(bake):
    weak, strong = (frames_of(bake(bloom=b, alpha="additive"))[0, ..., :3] for b in (0.001, 2))
    assert (strong >= weak - BYTE).all()
    assert strong.mean() > 1.1 * weak.mean()
    assert strong[[2, -3]].max() == strong[:, [2, -3]].max() == 0


def test_more_samples_come_closer_to_the_true_pixel():
    true = bake_linear("classic_portal", size=8 * 32)[0].reshape(32, 8, 32, 8, 4).mean(axis=(1, 3))
    scores = [psnr(bake_linear("classic_portal", size=32, samples=n)[0], true) for n in (1, 4, 16)]
    assert scores[0] + 4 < scores[1] < scores[2] - 4


def test_a_swirl_of_no_strength_returns_its_image(bake, tmp_path):
    picture = np.random.RandomState(0).randint(0, 256, (48, 48, 3), np.uint8)
    write_image(tmp_path / "in.png", picture)
    result = bake("swirl", image=tmp_path / "in.png", values={"strength": 0, "speed": 0})
    assert np.abs(frames_of(result)[..., :3] * 255 - picture).max() <= 1.001


def test_the_view_transform_never_reaches_a_bake(bake, scene):
    portal, view = api.add_effect("classic_portal"), scene.view_settings
    written = set()
    for view.view_transform, view.exposure in (("Standard", 0), ("AgX", 2), ("Filmic", -1)):
        written.add(bake(portal).sheet.read_bytes())
    assert len(written) == 1


@pytest.mark.parametrize("level", [1, 2, 3])
def test_mips_show_no_neighbor_down_to_the_level_that_the_padding_promises(bake, level):
    def border(padding):
        result = bake(
            "swirl",
            backdrop="none",
            values={"glow": 1, "radius": 5},
            padding=padding,
            size=64,
            alpha="additive",
        )
        side = 64 >> level
        mip = sheet_of(result)[..., :3].reshape(2 * side, 2**level, 2 * side, 2**level, 3)
        # Filtering at a cell's edge reads the outermost texels of the cell beside it.
        return mip.mean(axis=(1, 3))[:, side - 1 : side + 1].max()

    assert border(2**level) == 0 < border(2**level - 1)


@pytest.mark.parametrize(("frames", "columns"), [(9, 3), (49, 7), (121, 11), (10, 4)])
def test_frames_come_back_in_order(bake, scene, frames, columns):
    portal = api.add_effect("classic_portal")
    api.set_values(portal, spin=0, inward=0)
    key(portal.active_material, "strength", {1: 0.1, 200: 1})
    options = {"frame_start": 1, "frame_end": 200, "loop": False, "sequence": True}
    result = bake(portal, frames=frames, columns=columns, size=16, alpha="additive", **options)
    found = frames_of(result)
    assert (np.diff(found.mean(axis=(1, 2, 3))) > 0).all()
    assert np.array_equal(cells(result), found)
    assert sorted(result.sidecar["frames"]) == list(result.sidecar["frames"])
    files = sorted(result.sheet.with_name("Classic Portal_frames").iterdir())
    assert np.array_equal([read_image(file) for file in files], found)


def test_empty_cells_are_blank_and_warned_of(bake):
    result = bake(frames=7, columns=4)
    assert sheet_of(result)[48:, 3 * 48 :].max() == 0
    assert "1 empty cell" in result.warnings[0]
    assert swirl_meta(bake(frames=12))["columns"] == 4


def test_the_sidecar_holds_all_that_is_needed_to_bake_the_same_sheet(bake):
    options = {"ramp": "birth", "bloom": 0.5, "size": "40x32", "maps": "motion", "duration": 0.7}
    first = bake("galaxy", values={"arms": 5}, **options)
    before = [file.read_bytes() for file in first.files[:-1]]
    meta = json.loads(first.files[-1].read_text())["meta"]["swirl"]
    again = bake(meta["source"]["preset"], values=meta["values"], **meta["settings"])
    assert [file.read_bytes() for file in again.files[:-1]] == before


@pytest.mark.parametrize("options", [{}, {"alpha": "premultiplied"}, {"blend_space": "srgb"}])
def test_the_animated_preview_plays_the_frames_for_their_duration(tmp_path, options):
    wanted = export(
        "classic_portal", tmp_path, frames=6, size=96, duration=1, preview=True, **options
    )
    wanted = wanted.over(to_srgb(0.012))
    readable, animation = cv2.imreadanimation(str(tmp_path / "classic_portal_preview.webp"))
    assert readable
    assert (sum(animation.durations), animation.loop_count) == (1000, 0)
    middles = np.array(animation.frames)[:, 24:72, 24:72, 2::-1] / 255
    closest = [
        np.argmax([psnr(shown, frame[24:72, 24:72]) for frame in wanted]) for shown in middles
    ]
    assert closest == list(range(6))
    # WebP keeps color at half resolution, so only brightness can be held pixel by pixel: to
    # the 2% that its quality of 88 allows.
    luma = (0.299, 0.587, 0.114)
    assert psnr(middles @ luma, wanted[:, 24:72, 24:72] @ luma) > 33
    assert np.abs((middles - wanted[:, 24:72, 24:72]).mean(axis=(1, 2))).max() < 0.02


def test_clipped_highlights_are_reported(bake):
    clipped = bake(tonemap="none", size=64, padding=0)
    light = bake_linear("classic_portal", **SMALL | {"size": 64, "samples": 4})[..., :3].max(
        axis=-1
    )
    share = (light > 1).sum() / (light > 1e-3).sum()
    assert clipped.report["clipped_highlights"] == pytest.approx(share, abs=0.02)
    assert "clipped" in clipped.warnings[0]
    assert bake().report["clipped_highlights"] == bake("swirl").report["clipped_highlights"] == 0
