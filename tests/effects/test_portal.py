import numpy as np
import pytest

from support import formulas
from support.pixels import psnr
from support.studio import bake_linear
from swirl_addon.model.registry import shared_param
from swirl_addon.model.textures import noise

TILE = noise.generate("clouds", 0)[..., 0]
BACKENDS = ("gpu", "cpu")


def portal(time=0.0, size=96, backend="cpu", **values):
    timing = {"loop": False, "frame_start": 1 + 24 * time}
    return bake_linear("classic_portal", values=values, size=size, backend=backend, **timing)[0]


def unrolled(picture, radii, angles):
    """Brightness by radius (rows) and counterclockwise angle (columns)."""
    points = np.outer(radii, np.exp(1j * angles)) / 2.24 + 0.5 + 0.5j
    return formulas.bilinear(picture[::-1, :, 2], points.real, points.imag)


def best_shift(before, after, axis):
    shifts = range(-12, 13)
    return min(shifts, key=lambda s: np.abs(np.roll(before, s, axis) - after)[12:-12].mean())


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "values",
    [
        {},
        {
            "arms": 5,
            "twist": -2.0,
            "spin": -0.7,
            "inward": -0.3,
            "radial_tiling": 0.6,
            "phase": 2.0,
        },
        {"contrast": 0.5, "strength": 0.6, "radius": 0.7, "opacity": 0.5, "color_inner": (2, 0, 0)},
    ],
)
def test_matches_the_formula(values, backend):
    light, cover = formulas.portal(96, TILE, 1.5, **values)
    found = portal(1.5, backend=backend, blend="alpha", **values)
    assert psnr(found, np.concatenate([light, cover], axis=-1)) > 55


def test_additive_has_light_and_no_cover_unless_asked():
    plain, with_alpha = portal(), portal(light_alpha=True)
    assert plain[..., :3].max() > 1 and plain[..., 3].max() == 0
    assert np.allclose(with_alpha[..., 3], np.minimum(plain[..., :3].max(axis=-1), 1), atol=2e-3)


@pytest.mark.parametrize("sign", [1, -1])
def test_positive_inward_flows_to_the_center_and_positive_spin_is_counterclockwise(sign):
    rings = np.linspace(0.2, 0.9, 80), np.linspace(0, 2 * np.pi, 360, endpoint=False)
    for moving, axis, direction in (("inward", 0, -1), ("spin", 1, 1)):
        values = {"spin": 0.0, "inward": 0.0, "twist": 0.0, "debug": "layer", moving: 0.2 * sign}
        before, after = (unrolled(portal(t, 192, **values), *rings) for t in (0, 0.25))
        assert best_shift(before, after, axis) * direction * sign >= 3


@pytest.mark.parametrize("radius", [1.0, 1.7])
def test_the_glow_ends_inside_the_cell(radius):
    light = portal(radius=radius)[..., :3]
    assert max(light[[0, -1]].max(), light[:, [0, -1]].max()) < 1e-3
    assert light[:10].max() > 0.5


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("closed", [{"radius": 0.0}, {"strength": 0.0}])
def test_closed_leaves_no_speck(closed, backend):
    assert not portal(size=33, backend=backend, blend="alpha", **closed).any()


@pytest.mark.parametrize("size", [128, 130])
def test_the_angles_seam_picks_no_smaller_mip(size):
    """The seam hides between two 2×2 blocks, so one of these sizes must put it inside one."""

    def seam_against_its_neighbors(seam_fix, offset):
        values = {
            "debug": "derivatives",
            "seam_fix": seam_fix,
            "center": (0.5, 0.5 + offset / size),
        }
        levels = portal(size=size, backend="gpu", **values)[:, : size // 4, 0] * 10
        return levels[size // 2 - 2 : size // 2 + 2].max() - levels[size // 2 + 6].max()

    assert max(seam_against_its_neighbors(True, offset) for offset in (0, 1)) < 0.5
    assert max(seam_against_its_neighbors(False, offset) for offset in (0, 1)) > 4


def test_log_twist_keeps_winding_towards_the_core():
    def winding_near_the_core(mode):
        swirled = portal(size=256, debug="swirled", twist_mode=mode, twist=0.5)
        return np.ptp(np.unwrap(swirled[127, 134:146, 0], period=1))

    assert winding_near_the_core("log") > 4 * winding_near_the_core("linear")


def test_polar_view_shows_angle_and_radius():
    polar = portal(debug="polar")
    assert polar[10, 48, 0] == pytest.approx(0.75, abs=0.01)
    assert polar[48, 72, 1] == pytest.approx(24.5 / 96 * 2.24, abs=0.01)


@pytest.mark.parametrize(
    "style", [choice.id for choice in shared_param("noise", "noise_style").choices]
)
def test_noise_tiles_and_follows_its_seed(style):
    tile = noise.generate(style, 1)[..., 0]
    for axis in (0, 1):
        steps = np.abs(tile - np.roll(tile, 1, axis)).mean(axis=1 - axis)
        assert steps[0] <= 1.5 * steps[1:].max()
    assert np.abs(tile - noise.generate(style, 2)[..., 0]).max() > 0.3
