import numpy as np
import pytest

from support import formulas
from support.stage import bake_over, source_uv, uv_picture

SIZE = (128, 96)
DISTANCE = abs(formulas.offsets(SIZE))
STAGES = ("wobble", "twist", "pull", "wave", "shatter", "pixelate", "blur", "dissolve")


def only(stage, time=0.3, **values):
    switches = {f"use_{name}": name == stage for name in STAGES}
    return source_uv("distortion", SIZE, time, "cpu", **switches | values)


def as_offsets(found):
    return (found[..., 0] - 0.5) * SIZE[0] / SIZE[1] + 1j * (found[..., 1] - 0.5)


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_acts_inside_the_mask_and_not_at_strength_zero(stage):
    change = np.abs(only(stage, radius=0.4) - uv_picture(SIZE)).max(axis=-1)
    assert change[DISTANCE < 0.3].max() > 0.003 and change[DISTANCE > 0.4].max() < 1e-5
    for closed in ({"strength": 0.0}, {"radius": 0.0, "use_mask": False}):
        assert np.abs(only(stage, **closed) - uv_picture(SIZE)).max() < 1e-5


@pytest.mark.parametrize(
    ("stage", "factor"),
    [("twist", lambda m: np.exp(-0.8j * m)), ("pull", lambda m: np.exp(0.3 * m))],
)
def test_twist_and_pull_follow_their_formulas(stage, factor):
    mask = 1 - formulas.smoothstep(0, 1, DISTANCE / 0.45)
    error = as_offsets(only(stage, radius=0.45)) - formulas.offsets(SIZE) * factor(mask)
    assert abs(error).max() * SIZE[1] < 0.05


def test_ripples_run_outward_at_their_speed():
    values = {"use_mask": False, "wave_light": 0.0, "wavelength": 0.2, "speed": 0.5}
    push = abs(as_offsets(only("wave", 0.5, **values))) - DISTANCE
    expected = 0.012 * np.sin(2 * np.pi * (DISTANCE / 0.2 - 0.25))
    assert np.abs(push - expected)[(DISTANCE > 0.2) & (DISTANCE < 0.45)].max() < 2e-4


def test_a_shock_wave_is_one_ring_that_grows():
    for age in (0.3, 0.6):
        found = only("wave", age, wave_shape="shock", wave_light=0.0, softness=0.1)
        moved = DISTANCE[abs(as_offsets(found) - formulas.offsets(SIZE)) > 2e-3]
        assert np.abs(moved - 0.5 * age).max() < 0.07


def test_heat_rises():
    values = {"use_mask": False, "rise": 0.25}
    before, after = (only("wobble", t, **values) - uv_picture(SIZE) for t in (0, 1))
    assert np.allclose(after[4:-16, 4:-4, 0], before[16:-4, 4:-4, 0], atol=1e-4)


def test_pixelate_makes_flat_squares():
    found = only("pixelate", use_mask=False, pixel_size=8 / 96)[..., :2].reshape(12, 8, 16, 8, 2)
    assert np.ptp(found, axis=(1, 3)).max() < 1e-5 < np.ptp(found)


def test_radial_blur_smears_along_the_radius_only():
    picture = np.zeros((96, 96, 4), np.float32)
    picture[47:49, 70:72] = 1
    values = {"use_mask": False, "blur": 0.3, "pulse": 0.0}
    rows, columns = np.nonzero(bake_over(picture, "radial_blur", values=values)[..., 0] > 0.02)
    assert np.ptp(rows) <= 3 and columns.min() == 70 and columns.max() >= 78


def test_dissolve_runs_from_whole_to_nothing():
    cover = [only("dissolve", use_mask=False, dissolve=d)[..., 3].mean() for d in (0, 0.55, 1)]
    assert cover[0] == 1 and 0.2 < cover[1] < 0.8 and cover[2] == 0
