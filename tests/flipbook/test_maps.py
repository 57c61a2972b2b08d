"""The motion, distortion and layers maps, and their reference playback."""

import cv2
import numpy as np
import pytest

from support.flipbooks import frames_of, player, sheet_of, swirl_meta, vectors_of
from support.pixels import pixel_centers, psnr
from swirl_addon import api
from swirl_addon.flipbook.encode import write_image

SMALL = {"frames": 4, "size": 64}


@pytest.fixture
def bake(tmp_path):
    return lambda source="classic_portal", **options: api.bake_flipbook(
        source, tmp_path, **SMALL | options
    )


def read_at(picture, right, down):
    """The image, read that many pixels from each pixel."""
    y, x = np.indices(picture.shape[:2], np.float32)
    return cv2.remap(picture, np.float32(x + right), np.float32(y + down), cv2.INTER_LINEAR)


class Loop:
    """16 frames, and the true images half way between them."""

    def __init__(self, folder, source="classic_portal", maps="motion,layers", **options):
        options = {"duration": 2, "alpha": "additive", "bloom": 0} | options
        truth = api.bake_flipbook(source, folder, frames=31 if "ramp" in options else 32, **options)
        self.truth = frames_of(truth)[1::2, ..., :3]
        self.plan = api.plan_bake(source, frames=16, maps=maps, **options)
        self.result = api.bake_flipbook(source, folder, frames=16, maps=maps, **options)
        self.keys = np.ascontiguousarray(frames_of(self.result)[..., :3])

    def score(self, between):
        return psnr([between(i, (i + 1) % 16) for i in range(len(self.truth))], self.truth)

    def cross_fade(self):
        return self.score(lambda a, b: (self.keys[a] + self.keys[b]) / 2)

    def played(self, kind, **more):
        play = player(kind, self.plan, self.result, **more)
        return self.score(lambda a, _: play(a + 0.5))

    def moved(self, forward, backward):
        """As Unity's VFX Graph does. Both give pixels right and down, towards the other frame."""

        def half(frame, flow):
            return read_at(self.keys[frame], -flow[..., 0] / 2, -flow[..., 1] / 2) / 2

        return self.score(lambda a, b: half(a, forward(a, b)) + half(b, backward(b, a)))

    def moved_by_the_map(self, green=1):
        strength = swirl_meta(self.result)["motion_strength"]
        flow = (2 * frames_of(self.result, "motion")[..., :2] - 1) * strength * (256, -256 * green)
        return self.moved(lambda a, _: flow[a], lambda b, _: -flow[b])


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    return Loop(tmp_path_factory.mktemp("loop"))


def test_motion_beats_a_cross_fade_by_6_db_and_is_no_worse_than_optical_flow(loop):
    finder = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    gray = [cv2.cvtColor(np.uint8(key * 255 + 0.5), cv2.COLOR_RGB2GRAY) for key in loop.keys]

    def flow(a, b):
        return finder.calc(gray[a], gray[b], None)

    fade, optical = loop.cross_fade(), loop.moved(flow, flow)
    ours, plain = loop.played("flipbook"), loop.moved_by_the_map()
    print(f"cross-fade {fade:.1f}, DIS {optical:.1f}, motion {ours:.1f}, as Unity {plain:.1f} dB")
    assert optical > fade
    assert min(ours, plain) >= max(fade + 6, optical)


def test_flipping_green_scores_worse(loop):
    assert loop.moved_by_the_map(green=-1) < loop.moved_by_the_map() - 6


def test_layers_reach_48_db(loop):
    score = loop.played("layers")
    print(f"layers {score:.1f} dB")
    assert score >= 48


def test_playback_shows_the_sheet_on_whole_frames_and_wraps(loop):
    play = player("flipbook", loop.plan, loop.result)
    for frame in (0, 7, 15, 16, -1):
        assert psnr(play(frame), loop.keys[frame % 16]) > 60


def test_vectors_and_layers_follow_a_ramp(tmp_path):
    opening = Loop(tmp_path, ramp="open", size=128, data_scale=1)
    fade = opening.cross_fade()
    assert opening.played("flipbook") > fade + 5
    assert opening.played("layers") > fade + 8


def test_a_swirls_vectors_beat_a_cross_fade(tmp_path):
    swirl = Loop(tmp_path, "swirl", "motion", size=128, values={"speed": 3})
    assert swirl.played("flipbook") > swirl.cross_fade() + 4


@pytest.mark.parametrize(
    ("preset", "values"), [("classic_portal", {"spin": 0, "inward": 0}), ("swirl", {"speed": 0})]
)
def test_a_still_image_gives_neutral_vectors(bake, preset, values):
    result = bake(preset, maps="motion", values=values, frames=3, columns=2)
    assert (np.round(sheet_of(result, "motion")[..., :2] * 255) == 128).all()
    assert np.abs(vectors_of(result)).max() < 1e-9


@pytest.mark.parametrize(("depth", "tolerance"), [("8", 3e-4), (16, 5e-5), ("exr", 1e-4)])
def test_a_swirls_vectors_are_its_rotation_in_cells_a_frame(bake, depth, tolerance):
    result = bake("swirl", maps="motion", loop=False, duration=0.6, data_depth=depth)
    x, y = np.subtract(pixel_centers(64, 64), 0.5)
    turn = 0.2 * np.clip(1 - np.hypot(x, y) / 0.5, 0, 1)
    error = vectors_of(result) - np.dstack([-y * turn, x * turn])
    assert np.percentile(np.abs(error), 99) < tolerance


def test_each_layers_vectors_flow_inward_at_its_own_speed(bake):
    result = bake(maps="layers", frames=16, size=128, padding=0, data_depth=16)
    described = swirl_meta(result)["maps"]["layer_motion"]
    vectors = 2 * (frames_of(result, "layer_motion") - described["zero"]) * described["strength"]
    outward = np.dstack(pixel_centers(32, 32)) - 0.5
    ring = np.abs(np.linalg.norm(outward, axis=2) - 0.3) < 0.1
    outward /= np.linalg.norm(outward, axis=2, keepdims=True)
    first = -0.4 / 1.5 * (2 / 16) / 2.24
    for channels, speed in ((slice(0, 2), first), (slice(2, 4), first * 1.3 / 0.7)):
        radial = (vectors[..., channels] * outward).sum(axis=-1)[:, ring]
        assert np.allclose(radial, speed, rtol=0.02)


@pytest.mark.parametrize("preset", ["swirl", "ripple", "black_hole"])
def test_the_distortion_map_bends_an_image_as_the_effect_does(bake, tmp_path, preset):
    u, v = pixel_centers(96, 96)
    waves = np.dstack([np.sin(14 * u), np.sin(11 * v), np.sin(9 * (u + v))])
    write_image(tmp_path / "in.exr", np.float16(0.5 + 0.4 * waves))
    values = {"black_hole": {"hole_radius": 0}, "ripple": {"wave_light": 0}}.get(preset, {})
    options = {"image": tmp_path / "in.exr", "format": "exr", "size": 96, "samples": 1}
    result = bake(preset, maps="distortion", values=values, **options)
    offsets, wanted = (
        vectors_of(result, "distortion")[1] * 96,
        frames_of(result)[1, 12:-12, 12:-12, :3],
    )
    right, wrong = (
        read_at(np.float32(0.5 + 0.4 * waves), offsets[..., 0], up * offsets[..., 1])[
            12:-12, 12:-12
        ]
        for up in (-1, 1)
    )
    assert psnr(right, wanted) > 45 > psnr(wrong, wanted)


@pytest.mark.parametrize("size", [64, "96x48"])
@pytest.mark.parametrize("preset", ["black_hole", "glowing_hole", "heat_haze", "whirlpool"])
def test_a_sprites_distortion_is_neutral_at_the_cells_edge(bake, preset, size):
    result = bake(preset, maps="distortion", size=size, backend="cpu", samples=1)
    offsets = np.abs(vectors_of(result, "distortion"))
    assert offsets.max() > 1e-3
    assert max(offsets[:, [0, 1, -2, -1]].max(), offsets[:, :, [0, 1, -2, -1]].max()) < 1e-7
    assert frames_of(result)[:, 0, :, 3].max() == 0


def test_a_black_hole_is_cover_in_the_color_map_and_warp_in_the_other(bake):
    result = bake("black_hole", maps="distortion", size=128, padding=0)
    cover = frames_of(result)[0, ..., 3]
    assert np.sqrt(cover.sum() / np.pi) == pytest.approx(64 * 0.925 * 0.05 / 0.75, rel=0.05)
    right, up = vectors_of(result, "distortion")[0, 64, 80]
    assert up < 0 > right  # it reads clockwise of itself, so the scene turns counterclockwise


@pytest.mark.parametrize(
    ("options", "file", "stored"),
    [
        ({}, "classic_portal_motion.png", "uint8"),
        ({"data_depth": 16}, "classic_portal_motion.png", "uint16"),
        ({"data_depth": "exr"}, "classic_portal_motion.exr", "half"),
        ({"format": "exr"}, "classic_portal_motion.exr", "half"),
        ({"format": "tga"}, "classic_portal_motion.tga", "uint8"),
    ],
)
def test_data_maps_have_their_own_size_and_depth(bake, tmp_path, options, file, stored):
    import OpenImageIO as oiio

    result = bake(maps="motion", data_scale=0.5, frames=16, **options)
    spec = oiio.ImageBuf(str(tmp_path / file)).nativespec()
    assert (spec.width, spec.height, str(spec.format)) == (128, 128, stored)
    assert swirl_meta(result)["maps"]["motion"]["size"] == {"w": 128, "h": 128}
    lengths = np.abs(vectors_of(result)) / swirl_meta(result)["motion_strength"]
    assert 0.97 < lengths.max() < 1


@pytest.mark.parametrize(
    ("preset", "maps"), [("classic_portal", "motion,layers"), ("glowing_hole", "motion,distortion")]
)
def test_gpu_and_numpy_give_the_same_maps(bake, preset, maps):
    def sheets(device):
        result = bake(preset, maps=maps, frames=16, backend=device, ramp="pulse")
        return [sheet_of(result, name) for name in swirl_meta(result)["maps"]]

    for gpu, cpu in zip(sheets("gpu"), sheets("cpu"), strict=True):
        assert psnr(gpu, cpu) >= 45


@pytest.mark.parametrize(
    ("preset", "engine", "settled"),
    [
        ("classic_portal", "none", ("straight", "linear", ("color",))),
        ("classic_portal", "godot,unity", ("premultiplied", "linear", ("color",))),
        ("classic_portal", "web", ("straight", "srgb", ("color",))),
        ("black_hole", "unreal", ("premultiplied", "linear", ("color", "distortion"))),
    ],
)
def test_an_engine_brings_its_own_defaults(preset, engine, settled):
    settings = api.plan_bake(preset, engine=engine, frames=1).settings
    assert (settings.alpha, settings.blend_space, settings.maps) == settled
    chosen = api.plan_bake(preset, engine=engine, frames=1, alpha="additive", maps="color").settings
    assert (chosen.alpha, chosen.maps) == ("additive", ("color",))
