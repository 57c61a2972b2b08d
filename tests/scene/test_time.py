"""Effect time is the integral of its scale, in the drivers and in a bake alike."""

import bpy
import numpy as np
import pytest

from support.animation import add_owner, curve_of, driven, largest_difference, push_down, track
from support.studio import key
from swirl_addon import api

pytestmark = pytest.mark.usefixtures("scene")
SPIN = 0.15
FRAMES = [-7, 1, 2.25, 9, 10, 14.5, 20, 27.75, 33, 41, 100]
PAUSE = {1: 1.0, 10: 1.0, 20: 0.0, 30: 0.0, 40: 2.0}


def seconds(owner, frames):
    return track(owner, "spin_phase", frames) / SPIN


def set_fps(fps, base=1.0):
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = fps, base
    bpy.context.view_layer.update()


def integral(rate, frame):
    """From frame 1, by brute force."""
    edges = np.linspace(1, frame, 20_001)
    return sum(map(rate, (edges[1:] + edges[:-1]) / 2)) * (edges[1] - edges[0])


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (60, 1), (30, 1.001), (1, 1), (240, 1)])
def test_time_is_in_seconds_at_any_frame_rate(fps, base):
    steady, keyed = add_owner(), add_owner()
    key(keyed, "time_scale", {1: 1.0, 50: 1.0})
    set_fps(fps, base)
    expected = (np.array(FRAMES) - 1) * base / fps
    assert seconds(steady, FRAMES) == pytest.approx(expected, abs=1e-4)
    assert seconds(keyed, FRAMES) == pytest.approx(expected, abs=1e-4)


def test_both_scales_multiply_and_the_offset_adds():
    owner = add_owner()
    api.set_values(owner, time_scale=3, phase=0.5)
    api.set_scene_time_scale(0.5)
    assert seconds(owner, [1, 25]) == pytest.approx([0.5, 2.0], abs=1e-5)
    assert largest_difference(owner, FRAMES) < 1e-5


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER", "CONSTANT", "BACK"])
@pytest.mark.parametrize("on_scene", [False, True])
def test_a_keyed_scale_is_integrated_and_never_rewinds(scene, interpolation, on_scene):
    owner = add_owner()
    block, name = (scene, "swirl_time_scale") if on_scene else (owner, "time_scale")
    key(block, name, PAUSE, interpolation)
    curve = curve_of(block, name)
    expected = [integral(lambda f: max(curve.evaluate(f), 0), frame) / 24 for frame in FRAMES]
    assert seconds(owner, FRAMES) == pytest.approx(expected, abs=5e-4)
    steps = np.diff(seconds(owner, np.arange(0, 45, 0.25)))
    assert steps.min() > -1e-6
    assert steps.max() < 2.3 * 0.25 / 24
    assert np.ptp(seconds(owner, [20, 24.5, 30])) < 1e-6


def test_a_frame_is_the_same_played_or_jumped_to():
    owner = add_owner()
    key(owner, "time_scale", PAUSE, "BEZIER")
    key(owner, "spin", {5: 0.2, 60: -1.0})
    api.add_ramp(owner, "birth", 80, 110)
    played = [driven(owner, frame) for frame in range(1, 101)][-1]
    assert driven(owner, 500) != played
    assert driven(owner, 100) == played


def test_a_keyed_speed_does_not_lurch():
    owner = add_owner()
    key(owner, "spin", {200: 0.1, 201: 2.0}, "CONSTANT")
    steps = np.diff(track(owner, "spin_phase", range(198, 205))) * 24
    assert steps == pytest.approx([0.1, 0.1, 0.1, 2, 2, 2], abs=1e-3)


@pytest.mark.parametrize("scale", [1.0, 0.002])
def test_a_keyed_speed_follows_a_keyed_scale(scale):
    owner = add_owner()
    key(owner, "time_scale", {frame: value * scale for frame, value in PAUSE.items()})
    key(owner, "spin", {5: 2.0, 25: -1.0, 50: 3.0})
    pace, spin = curve_of(owner, "time_scale").evaluate, curve_of(owner, "spin").evaluate
    expected = [integral(lambda f: pace(f) * spin(f), frame) / 24 for frame in FRAMES]
    assert track(owner, "spin_phase", FRAMES) == pytest.approx(expected, abs=2e-3 * scale)


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize(
    ("preset", "rate"), [("classic_portal", "inward"), ("glowing_hole", "glow_speed")]
)
def test_drivers_and_a_bake_agree(scene, preset, rate, loop):
    owner = add_owner(preset)
    api.set_values(owner, loop=loop, loop_length=0.7, phase=-0.33)
    assert largest_difference(owner, FRAMES) < 2e-5
    key(owner, rate, {3: 0.5, 35: -1.0}, "BEZIER")
    assert largest_difference(owner, FRAMES) < 2e-4
    key(owner, "time_scale", PAUSE, "BEZIER")
    key(scene, "swirl_time_scale", {1: 0.5, 50: 2.0})
    set_fps(30, 1.001)
    assert largest_difference(owner, FRAMES) < 2e-4


def test_moving_muting_or_deleting_keys_takes_effect():
    owner = add_owner()
    key(owner, "time_scale", {1: 1.0, 25: 0.0})
    curve = curve_of(owner, "time_scale")

    def after_edit():
        curve.id_data.update_tag()
        bpy.context.view_layer.update()
        return seconds(owner, [73])[0]

    assert after_edit() == pytest.approx(0.5, abs=1e-4)
    curve.keyframe_points[1].co.x = 49
    assert after_edit() == pytest.approx(1.0, abs=1e-4)
    curve.mute = True
    api.set_values(owner, time_scale=2)
    assert after_edit() == pytest.approx(6.0, abs=1e-4)


def test_keys_count_when_a_frame_change_comes_straight_after_them(scene):
    owner = add_owner()
    for frame, scale in ((1, 1.0), (25, 0.0)):
        owner["time_scale"] = scale
        owner.keyframe_insert('["time_scale"]', frame=frame)
    assert seconds(owner, [73]) == pytest.approx([0.5], abs=1e-4)


def test_a_repeating_scale_is_followed_to_the_scenes_end(scene):
    owner = add_owner()
    key(owner, "time_scale", {1: 0.0, 13: 2.0, 25: 0.0})
    curve_of(owner, "time_scale").modifiers.new("CYCLES")
    scene.frame_end = 481
    bpy.context.view_layer.update()
    assert seconds(owner, [481]) == pytest.approx([20], abs=1e-3)


def test_saving_from_another_scene_keeps_the_time(scene, tmp_path):
    owner = add_owner()
    key(owner, "time_scale", {1: 1.0, 25: 0.0})
    bpy.context.window.scene = other = bpy.data.scenes.new("Other")
    other.render.fps = 60
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "two.blend"), copy=True)
    scene.frame_set(73)
    evaluated = owner.evaluated_get(scene.view_layers[0].depsgraph)
    assert evaluated["swirl_spin_phase"][0] == pytest.approx(0.5 * SPIN, abs=1e-5)


def test_a_driver_or_strip_plays_on_any_number_with_no_warning(scene):
    owner = add_owner()
    key(owner, "twist", {1: 0.0, 11: 2.0})
    push_down(owner)
    owner.driver_add('["contrast"]').driver.expression = "1+frame/10"
    assert (driven(owner, 6)["twist"][0], driven(owner, 6)["contrast"][0]) == pytest.approx(
        (1, 1.6)
    )
    assert largest_difference(owner, [1, 6.5, 20]) < 1e-5
    assert api.check_scene() == []
    owner.driver_add('["spin"]').driver.expression = "frame"
    key(owner, "inward", {1: 0.0, 11: 2.0})
    push_down(owner)
    assert api.check_scene() == []
