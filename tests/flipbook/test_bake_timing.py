"""Which moments a bake holds: loops, keys, ramps and clips."""

import numpy as np
import pytest

from support.flipbooks import frames_of, swirl_meta
from support.pixels import psnr
from support.studio import LINEAR, bake_linear, key
from swirl_addon import api
from swirl_addon.flipbook.cells import CellRenderer, LoadedEffect
from swirl_addon.flipbook.report import estimate
from swirl_addon.flipbook.settings import Settings
from swirl_addon.model.presets import built_in
from swirl_addon.render.backend import NumpyBackend

QUICK = {"size": 32, "samples": 1}
STILL = {"spin": 0, "inward": 0}


def steps_between(frames):
    return np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))


@pytest.mark.parametrize("preset", built_in())
def test_every_preset_loops_exactly(preset):
    """A moment before its end, where the phases have not yet wrapped, a loop is at its start."""
    plan = api.plan_bake(preset, frames=3, loop=True, duration=1.5, **QUICK | LINEAR)
    if plan.timeline.ramped_range:
        plan = api.plan_bake(
            preset,
            frames=3,
            clips=False,
            loop=True,
            frame_start=1000,
            frame_end=1035,
            **QUICK | LINEAR,
        )
    render = CellRenderer(LoadedEffect(plan, NumpyBackend()))
    length = 3 * (plan.moments[1] - plan.moments[0])
    wraps = plan.moments[0] + length * (1 - plan.cells[0]["loop_phase"][0])

    def picture(moment):
        timed = plan.timeline.uniforms(moment, plan.loop_length)
        moving = {k: v for k, v in timed.items() if k.endswith(("_phase", "_clock"))}
        render.shade(plan.cells[0] | moving)
        render.encode()
        return render.read()

    def steadiness(moment):
        return psnr(picture(moment - 1e-4), picture(moment + 1e-4))

    # A body's edges fall on other pixels at any moment, so the wrap is held to other moments.
    at_wrap = steadiness(wraps)
    assert at_wrap > 55 or at_wrap > min(steadiness(wraps - 3.3), steadiness(wraps - 7.7)) - 3
    assert psnr(picture(plan.moments[1]), picture(plan.moments[1] + length)) > 60


@pytest.mark.parametrize("values", [{}, {"phase": 0.37, "time_scale": 1.7}])
def test_the_step_from_last_to_first_is_like_any_other(tmp_path, values):
    result = api.bake_flipbook(
        "classic_portal", tmp_path, frames=32, values=values, **QUICK | LINEAR
    )
    frames = frames_of(result)
    steps = steps_between([*frames, frames[0]])
    assert steps[-1] == pytest.approx(np.median(steps), rel=0.2)
    assert result.report["loop_seam"] == pytest.approx(steps[-1] / steps[:-1].mean(), abs=0.02)
    assert result.warnings == []


def test_keys_that_do_not_loop_are_reported(tmp_path, scene):
    portal = api.add_effect("classic_portal")
    key(portal.active_material, "radius", {1: 0.2, 48: 1})
    result = api.bake_flipbook(portal, tmp_path, frames=16, loop=True, **QUICK)
    assert result.report["loop_seam"] > 2
    assert "loop pops" in result.warnings[0]


def test_a_bake_follows_keys_and_a_one_shot_has_both_ends(scene):
    portal = api.add_effect("classic_portal")
    api.set_values(portal, **STILL)
    key(portal.active_material, "strength", {10: 0.5, 30: 2.5})
    frames = bake_linear(portal, frames=5, loop=False, frame_start=10, frame_end=30)
    unit = bake_linear("classic_portal", values=STILL, loop=False).mean()
    assert frames.mean(axis=(1, 2, 3)) / unit == pytest.approx([0.5, 1, 1.5, 2, 2.5], rel=1e-3)


def test_a_bake_follows_drivers_and_set_wins_over_them(scene):
    portal = api.add_effect("classic_portal")
    api.set_values(portal, **STILL)
    portal.active_material.driver_add('["strength"]').driver.expression = "frame / 10"
    options = {"frames": 3, "loop": False, "frame_start": 10, "frame_end": 30}
    means = bake_linear(portal, **options).mean(axis=(1, 2, 3))
    assert means / means[0] == pytest.approx([1, 2, 3], rel=1e-3)
    fixed = bake_linear(portal, values={"strength": 1}, **options).mean(axis=(1, 2, 3))
    assert fixed == pytest.approx([means[0]] * 3, rel=1e-3)


@pytest.mark.parametrize(
    ("ramp", "shown"),
    [("open", "01"), ("close", "10"), ("open_close", "00"), ("birth", "01"), ("pulse", "11")],
)
def test_a_ramp_makes_a_one_shot(tmp_path, ramp, shown):
    options = {"frames": 9, "duration": 0.5, "ramp": ramp, **QUICK, **LINEAR}
    result = api.bake_flipbook("classic_portal", tmp_path, **options)
    light = frames_of(result).mean(axis=(1, 2, 3))
    assert "".join(str(int(light[index] > 0)) for index in (0, -1)) == shown
    assert light[4] > 0.1
    assert (swirl_meta(result)["loop"], swirl_meta(result)["fps"]) == (False, 16)


def test_an_effects_own_ramp_gives_the_range_and_bakes_as_the_option_does(scene):
    portal = api.add_effect("classic_portal")
    api.add_ramp(portal, shape="open", frame_start=5, frame_end=29)
    plan = api.plan_bake(portal, frames=5)
    assert (plan.loop, plan.moments, plan.duration) == (False, (5, 11, 17, 23, 29), 1)
    option = bake_linear("classic_portal", frames=5, ramp="open", frame_start=5, frame_end=29)
    assert psnr(bake_linear(portal, frames=5), option) > 45


@pytest.mark.parametrize("preset", ["portal", "glowing_hole", "swirl"])
def test_clips_join_with_no_jump(tmp_path, preset):
    options = {"frames": 64, "clips": True, "backend": "cpu", **QUICK, **LINEAR}
    result = api.bake_flipbook(preset, tmp_path, **options)
    named = dict(zip(result.sidecar["frames"], frames_of(result), strict=True))
    assert list(result.sidecar["animations"]) == ["open", "loop", "close"]
    opening, loop, closing = ([named[n] for n in c] for c in result.sidecar["animations"].values())
    joins = [(opening[-1], loop[0]), (loop[-1], loop[0]), (loop[-1], closing[0])]
    usual = steps_between(loop).max()
    assert all(0 < steps_between(join)[0] < 1.2 * usual for join in joins)
    assert psnr(closing[0], loop[0]) > 60
    assert psnr(opening[0], closing[-1]) > 60 > psnr(opening[0], loop[0])
    meta = swirl_meta(result)
    assert meta["clips"][1] == {"name": "loop", "first": 16, "frames": 32, "loop": True}
    assert meta["fps"] == 32 / built_in()[preset].values["loop_length"]


def test_clips_of_a_keyed_effect_hold_it_where_it_is_largest(scene):
    portal = api.add_effect("classic_portal")
    key(portal.active_material, "radius", {1: 0, 30: 0.8, 60: 0.8, 90: 0})
    plan = api.plan_bake(portal, frames=8, clips=True)
    assert [cell["radius"][0] for cell in plan.cells[2:6]] == pytest.approx([0.8] * 4)


@pytest.mark.parametrize(("spin", "warns"), [(1.9, False), (2.1, True), (-2.1, True)])
def test_spin_past_half_an_arm_a_frame_is_warned_of_before_and_after(tmp_path, spin, warns):
    portal = built_in()["classic_portal"]
    result = api.bake_flipbook("classic_portal", tmp_path, frames=8, values={"spin": spin}, **QUICK)
    ahead = estimate(Settings(frames=8), portal.effect, {**portal.values, "spin": spin}, False)
    assert result.report["spin_per_frame"] == pytest.approx(abs(spin) / 4)
    assert ahead.warnings == result.warnings
    assert ["backwards" in warning for warning in result.warnings] == [True] * warns
