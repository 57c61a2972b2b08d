import numpy as np
import pytest

from support import formulas
from support.pixels import psnr
from support.stage import bake_over, source_uv, uv_picture
from support.studio import bake_linear

SIZE = (160, 96)
DISTANCE = abs(formulas.offsets(SIZE))


def read_at(time=0.0, **values):
    """Where each pixel reads the image, from the center, as a complex number."""
    found = source_uv("black_hole", SIZE, time, "cpu", debug="swirled", **values)
    return (found[..., 0] - 0.5) * SIZE[0] / SIZE[1] + 1j * (found[..., 1] - 0.5)


@pytest.mark.parametrize("backend", ["gpu", "cpu"])
@pytest.mark.parametrize(
    "values",
    [
        {},
        {"strength": 2.5, "range": 0.4, "falloff": 1.0, "pull": -0.3, "rotation_speed": 0.7},
        {"center": (0.3, 0.6), "hole_radius": 0.12, "hole_edge": 0.3, "radius": 0.35},
    ],
)
def test_lands_where_the_formula_says(values, backend):
    found = source_uv("black_hole", SIZE, 2.0, backend, anchor="screen", **values)
    source, clear = formulas.black_hole(SIZE, 2.0, **values)
    assert np.abs(found[..., 2] - clear).max() < 1e-3
    in_frame = (np.abs(source - 0.5) < 0.5 - 1 / np.array(SIZE)).all(axis=-1) & (clear > 0.2)
    error = found[in_frame, :2] / clear[in_frame, None] - source[in_frame]
    assert in_frame.mean() > 0.8 and np.abs(error * SIZE).max() < 0.05


def test_only_the_hole_is_black_and_it_is_opaque():
    found = bake_over(np.full((96, 160, 4), 0.5, np.float32), "black_hole")
    assert np.allclose(found[DISTANCE < 0.042], (0, 0, 0, 1), atol=1e-5)
    assert np.allclose(found[DISTANCE > 0.05], 0.5, atol=1e-3)


@pytest.mark.parametrize("pull", [0.15, 1.0, -1.0])
def test_pull_sucks_in_or_bulges_and_never_turns_inside_out(pull):
    gain = (read_at(pull=pull, rotation_speed=0.0) / formulas.offsets(SIZE))[DISTANCE < 0.6]
    assert (np.sign(abs(gain) - 1) == np.sign(pull)).all()
    assert (np.angle(gain) > -1.21).all() and (np.angle(gain) < 0).all()


def test_time_does_not_feed_the_pull():
    assert np.allclose(abs(read_at(0.0)), abs(read_at(100.0)), atol=1e-4)


def test_the_twist_dies_out_at_the_radius():
    moved = abs(read_at(30.0, radius=0.4) - formulas.offsets(SIZE)) * SIZE[1]
    assert moved[DISTANCE > 0.39].max() < 0.3 and moved[DISTANCE > 0.4].max() < 1e-4


def test_edge_modes():
    values = {"pull": 1.0, "strength": 2.0, "radius": 2.0}
    source, _ = formulas.black_hole(SIZE, 0, **values)
    above = (source[..., 1] > 1.05) & (source[..., 1] < 1.9) & (DISTANCE > 0.06)
    assert above.sum() > 100
    expected = {"clamp": 1, "mirror": 2 - source[above, 1], "fade": uv_picture(SIZE)[above, 1]}
    for edge, v in expected.items():
        found = source_uv("black_hole", SIZE, edge=edge, **values)
        assert np.allclose(found[above, 1], v, atol=0.006) and (found[above, 2] > 0.999).all()


def test_pixels_are_a_size_unit():
    in_pixels = {"size_unit": "pixels", "hole_radius": 9.6, "range": 48.0, "radius": 72.0}
    expected = source_uv("black_hole", SIZE, hole_radius=0.1, range=0.5)
    assert np.allclose(source_uv("black_hole", SIZE, **in_pixels), expected, atol=1e-4)


def test_on_transparency_the_hole_is_cover_and_the_glow_is_light():
    sprite = bake_linear("glowing_hole", size=128)[0]
    share = abs(formulas.offsets((128, 128))) * 2
    assert (sprite[share < 0.15] == (0, 0, 0, 1)).all()
    gas = sprite[(share > 0.3) & (share < 0.5)]
    assert (gas[:, 3] == 0).all() and gas[:, 0].mean() > 2 * gas[:, 2].mean() > 0
    edge = sprite[(share > 0.22) & (share < 0.27), 0]
    assert edge.mean() > 2 * gas[:, 0].mean() and not sprite[share > 1].any()


def test_the_glow_streams_inward():
    def streak(time):
        values = {"glow_twist": 0.0, "glow_edge": 0.0, "glow_width": 8.0}
        frame = bake_linear("glowing_hole", size=256, loop=False, frame_start=time, values=values)
        return frame[0, ..., 0]

    before, after = streak(1), streak(7)
    radii = 0.15 * np.exp(np.linspace(0, 0.8, 40))
    points = np.outer(radii, np.exp(1j * np.linspace(0, 6.28, 200))) + 0.5 + 0.5j
    a, b = (formulas.bilinear(frame, points.real, points.imag) for frame in (before, after))
    a, b = (ring / ring.mean(axis=1, keepdims=True) for ring in (a, b))
    assert psnr(a[7:], b[:-7]) > psnr(a, b) + 6 > psnr(a[:-7], b[7:]) + 6


@pytest.mark.parametrize("closed", [{"radius": 0.0}, {"hole_radius": 0.0, "strength": 0.0}])
def test_closed_leaves_the_image_alone(closed):
    found = source_uv("glowing_hole", (33, 33), **closed)
    assert np.allclose(found, uv_picture((33, 33)), atol=1e-5)
