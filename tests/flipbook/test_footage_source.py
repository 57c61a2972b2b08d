"""A movie or a numbered sequence as the source of a bake."""

import bpy
import numpy as np
import pytest

from support.flipbooks import frames_of, sheet_of, swirl_meta, vectors_of
from support.footage import write_flat, write_movie, write_sequence
from support.pixels import psnr, to_linear
from support.studio import swirl
from swirl_addon import api
from swirl_addon.flipbook.encode import write_image
from swirl_addon.flipbook.maps import optional_maps


def grays(result):
    """Gives the frame that each cell shows, of footage whose frame n is gray 2n."""
    return np.round(frames_of(result)[:, 8, 8, 0] * 255 / 2).tolist()


@pytest.fixture
def flame(scene, tmp_path):
    """An orange spot on black, 96 by 48 px, that moves a pixel a frame to the right."""
    y, x = np.indices((48, 96))
    for frame in range(1, 26):
        spot = np.exp(-((x - 40 - frame) ** 2 + (y - 16) ** 2) / 30)[..., None]
        write_image(tmp_path / f"flame.{frame:03}.png", np.uint8(spot * (255, 140, 30)))
    return tmp_path / "flame.007.png"


def test_a_movie_bakes_whole_or_a_range_at_its_own_rate(scene, tmp_path):
    movie, scene.render.fps = write_movie(tmp_path, 9), 60
    whole = api.bake_flipbook(movie, tmp_path / "a", size=16)
    assert grays(whole) == list(range(1, 10)) and swirl_meta(whole)["fps"] == pytest.approx(24)
    part = api.bake_flipbook(movie, tmp_path / "a", size=16, frames=3, frame_start=3, frame_end=7)
    assert grays(part) == [3, 5, 7] and not swirl_meta(part)["loop"]
    assert not any(image.filepath for image in bpy.data.images) and not bpy.data.movieclips


def test_any_file_stands_for_its_sequence_in_the_files_own_numbers(scene, tmp_path):
    write_sequence(tmp_path, 5, first=1001)
    baked = api.bake_flipbook(tmp_path / "f1003.png", tmp_path / "a", size=16, frame_end=1004)
    assert grays(baked) == [1, 2, 3, 4] and baked.sheet.name == "f.png"
    again = api.bake_flipbook(baked.files[-1], tmp_path / "b")
    assert again.sheet.read_bytes() == baked.sheet.read_bytes()


def test_it_keeps_its_shape_is_cropped_to_its_light_and_takes_alpha_from_it(flame, tmp_path):
    options = {"frames": 2, "size": 96, "padding": 0, "alpha": "premultiplied"}
    plain = frames_of(api.bake_flipbook(flame, tmp_path / "a", **options))
    assert plain[:, 24:72, :, 3].min() == 1 and plain[:, :24].max() == 0
    assert plain[0, 40, 41, :3] * 255 == pytest.approx((255, 140, 30), abs=1)
    options["alpha_from_brightness"] = True
    keyed = frames_of(api.bake_flipbook(flame, tmp_path / "a", **options))
    assert np.array_equal(keyed[..., :3], plain[..., :3])
    assert psnr(keyed[..., 3], to_linear(plain[..., 0])) > 50
    lit = frames_of(api.bake_flipbook(flame, tmp_path / "a", tight=True, **options))[..., 0] > 0.06
    columns = np.flatnonzero(lit.any(axis=(0, 1)))
    assert 0 < columns[0] < 6 and 89 < columns[-1] < 95
    assert lit[0].any(axis=0).sum() == pytest.approx(lit[0].any(axis=1).sum(), abs=2)


def test_a_loop_is_blended_shut_within_the_footage(flame, tmp_path):
    def seam(source, **options):
        options |= {"frames": 16, "size": 48, "loop": True}
        return api.bake_flipbook(source, tmp_path / "a", **options).report["loop_seam"]

    assert seam(flame) > 4 and seam(flame, blend_loop=True) < 2
    again = api.bake_flipbook(tmp_path / "a/flame.json", tmp_path / "b")
    assert again.sheet.read_bytes() == (tmp_path / "a/flame.png").read_bytes()
    effect = api.add_effect("swirl")
    api.set_values(effect, strength=0, speed=0)
    api.set_image(effect, str(flame.with_name("flame.001.png")), sequence=True)
    assert seam(effect, duration=0.8) > 4 and seam(effect, duration=0.8, blend_loop=True) < 2


def test_its_vectors_follow_it(flame, tmp_path):
    result = api.bake_flipbook(flame, tmp_path / "a", frames=4, size=96, padding=0, maps="motion")
    at_the_spot = [cell[40, 41 + 8 * index] for index, cell in enumerate(vectors_of(result))]
    assert np.multiply(at_the_spot, 96) == pytest.approx(np.array([(8, 0)] * 4), abs=0.3)


def test_every_map_and_engine_a_budget_and_a_palette_work_on_it(flame, tmp_path):
    options = {"frames": 4, "size": 48, "tight": True, "alpha_from_brightness": True}
    engines = "godot,unity,unreal,web"
    result = api.bake_flipbook(
        flame, tmp_path / "a", maps=optional_maps(None), engine=engines, **options
    )
    assert all(np.ptp(sheet_of(result, name)) > 0.1 for name in swirl_meta(result)["maps"])
    # The spot is at the left of the first cell. Its right side faces right, and is lit from there.
    right, left = (frames_of(result, f"six_way_{n}")[0, 24, :, 0] for n in ("positive", "negative"))
    assert right[14] > left[14] and right[7] < left[7]
    assert (
        frames_of(result, "normal")[0, 24, 14, 0]
        > 0.6
        > 0.4
        > frames_of(result, "normal")[0, 24, 8, 0]
    )
    fitted = api.plan_bake(flame, budget=0.05)
    assert fitted.grid.size[0] * fitted.grid.size[1] <= 50_000
    art = frames_of(api.bake_flipbook(flame, tmp_path / "b", palette_size=3, **options))
    assert len(np.unique(art[art[..., 3] > 0], axis=0)) in (2, 3)


def test_the_command_and_the_panel_take_it(flame, scene, tmp_path):
    asked = ("--frames", 2, "--size", 16, "--alpha-from-brightness", "--backend", "cpu")
    assert swirl("bake", flame, "--out", tmp_path / "a", *asked).returncode == 0
    saved = scene.swirl_bake
    saved.footage, saved.directory, saved.backend = str(flame), str(tmp_path / "b"), "cpu"
    saved.frames, saved.size, saved.alpha_from_brightness, saved.clips = 2, (16, 16), True, True
    assert bpy.ops.swirl.bake_flipbook() == {"FINISHED"}
    assert (tmp_path / "a/flame.png").read_bytes() == (tmp_path / "b/flame.png").read_bytes()
    assert bpy.ops.swirl.preview_flipbook() == {"FINISHED"}


def test_bad_footage_gets_a_message(flame, tmp_path):
    def refused(source, words, **options):
        with pytest.raises(api.SwirlError, match=words):
            api.bake_flipbook(source, tmp_path / "out", size=16, **options)

    refused(tmp_path / "none.mp4", "does not exist")
    (tmp_path / "broken.mp4").write_text("no movie")
    refused(tmp_path / "broken.mp4", "broken.mp4")
    refused(write_flat(tmp_path / "still.png", 9), "one image")
    refused(flame, "frames 1 to 25, so frame_end", frame_end=26)
    refused(flame, "leave clips out", clips=True)
    refused(flame, "directions", directions=2)
    dark = [write_flat(tmp_path / f"dark{n}.png", 0) for n in (1, 2)]
    refused(dark[0], "would be empty, as the footage is black", alpha_from_brightness=True)
    flame.unlink()
    refused(flame.with_name("flame.001.png"), "Frame 7 of the sequence")
    assert not (tmp_path / "out").exists()
