import numpy as np
import pytest

from support import formulas
from support.pixels import psnr
from support.stage import bake_over, source_uv, uv_picture
from support.studio import bake_linear

SIZE = (160, 96)


def angles(size=SIZE, preset="swirl", time=0.0, **values):
    """How far the image has turned counterclockwise at each pixel."""
    found = source_uv(preset, size, time, "cpu", **values)
    source = (found[..., 0] - 0.5) * size[0] / size[1] + 1j * (found[..., 1] - 0.5)
    return np.angle(formulas.offsets(size) / source)


@pytest.mark.parametrize("backend", ["gpu", "cpu"])
@pytest.mark.parametrize("preset", ["swirl", "screen_swirl"])
@pytest.mark.parametrize(
    "values", [{"falloff": "linear"}, {"center": (0.4, 0.55), "radius": 0.4, "falloff": "smooth"}]
)
def test_lands_where_the_formula_says(preset, values, backend):
    values = {"strength": -2.0, "speed": 0.6, "radius": 0.48} | values
    found = source_uv(preset, SIZE, 1.5, backend, motion="wind", **values)[..., :2]
    assert np.abs((found - formulas.swirl(SIZE, 1.5, **values)) * SIZE).max() < 0.05


def test_positive_strength_turns_the_image_counterclockwise():
    picture = np.zeros((96, 96, 4), np.float32)
    picture[46:50, 70:74] = 1  # to the right of the center
    rows, _ = np.nonzero(bake_over(picture, "swirl", values={"strength": 2.0})[..., 0] > 0.3)
    assert rows.max() < 40


def test_nothing_turns_outside_the_radius():
    outside = abs(formulas.offsets(SIZE)) > 0.3
    assert np.abs(angles(radius=0.3, strength=3.0)[outside]).max() < 1e-4


@pytest.mark.parametrize("motion", ["pulse", "rigid", "flow"])
def test_lasting_motions_do_not_wind_up(motion):
    def stretch(motion):
        found = source_uv("swirl", (256, 256), 60.0, "cpu", motion=motion, debug="swirled")[..., 0]
        return np.percentile(np.abs(np.diff(found, axis=1)) * 256, 90)

    assert stretch(motion) < 4 and stretch("wind") > 20


def test_rigid_spin_turns_the_middle_as_one_piece():
    turned = angles(time=0.5, motion="rigid", strength=0.0)[abs(formulas.offsets(SIZE)) < 0.39]
    assert np.allclose(turned, 0.5, atol=1e-3)


@pytest.mark.parametrize("motion", ["wind", "pulse", "rigid", "flow"])
def test_each_motion_loops_and_moves(motion):
    values = {"motion": motion, "loop": True, "loop_length": 1.5}
    start, later, again = (source_uv("swirl", SIZE, t, **values) for t in (0.001, 0.4, 1.499))
    assert psnr(start, again) > psnr(start, later) + 25


def test_exponential_falloff_is_tighter_than_linear():
    half_way = np.abs(abs(formulas.offsets(SIZE)) - 0.25) < 0.005
    assert angles(falloff="exponential")[half_way].max() < 0.15 < angles()[half_way].min() / 3


def test_several_swirls_alternate():
    values = {"several": True, "count": 2, "spread": 0.25, "radius": 0.2}
    shift = (source_uv("swirl", (96, 96), **values) - uv_picture((96, 96)))[..., 1]
    assert shift[24, 58] < -0.01 and shift[72, 58] > 0.01 and abs(shift[48, 48]) < 1e-4


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("edge", ["mirror", "clamp", "fade"])
def test_a_sprite_in_an_atlas_pulls_in_no_neighbor(edge, samples):
    atlas = np.tile(np.float32([1, 0, 0, 1]), (64, 64, 1))
    atlas[32:, :32] = (0, 1, 0, 1)
    values = {"use_rect": True, "radius": 0.9, "strength": 3.0, "edge": edge}
    assert np.abs(bake_over(atlas, "swirl", values=values, samples=samples) - atlas).max() < 0.01


def test_the_falloff_masks_glow_dissolve_and_the_fade():
    gray = np.tile(np.float32([0.2, 0.2, 0.2, 1]), (64, 64, 1))
    glowing = bake_over(gray, "swirl", values={"glow": 2.0})
    assert glowing[32, 32, 2] > 2 and glowing[0, 0, 2] == pytest.approx(0.2, abs=1e-3)
    dissolved = bake_over(gray, "swirl", values={"dissolve": 0.8})
    assert dissolved[32, 32, 3] == 0 and dissolved[0, 0, 3] == 1
    faded = bake_over(gray, "swirl", values={"edge_fade": True})[32, :, 3]
    assert faded[32] == faded[8] == 1 and 0 < faded[3] < 1 and faded[0] < 0.02
    tinted = bake_over(gray, "swirl", values={"base_color": (1, 0.5, 0)})
    assert np.allclose(tinted, (0.2, 0.1, 0, 1), atol=1e-3)


def test_a_transition_starts_on_one_image_and_ends_on_the_other():
    def frame(**values):
        return bake_linear("swirl", values={"strength": 0.0, "speed": 0.0} | values)[0]

    start, end = (frame(transition="keyed", transition_mix=mix) for mix in (0.0, 1.0))
    assert psnr(start, frame()) > 60 and psnr(start, end) < 15
    assert psnr(end, frame(transition="keyed", transition_mix=1.0, transition_twist=0.0)) > 60


def test_debug_views():
    assert np.allclose(
        source_uv("swirl", SIZE, debug="swirled")[..., :2], formulas.swirl(SIZE, 0), atol=1e-4
    )
    falloff = np.clip(1 - abs(formulas.offsets(SIZE)) / 0.5, 0, 1)
    assert np.allclose(source_uv("swirl", SIZE, debug="falloff")[..., 0], falloff, atol=1e-4)
    marked = source_uv("swirl", SIZE, debug="center")
    assert marked[48, 80, 2] == 0 and marked[48, 90, 2] == 1
