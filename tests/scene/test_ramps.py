"""Ramps: their shapes, their curve widgets, and their conversion to keys."""

import bpy
import numpy as np
import pytest

from support.animation import (
    add_owner,
    borrow,
    curve_of,
    drag_point,
    driven,
    keys_of,
    largest_difference,
    push_down,
    track,
    widget,
)
from support.studio import key
from swirl_addon import api, compat
from swirl_addon.model.curves import HANDLES
from swirl_addon.model.ramps import Shape
from swirl_addon.scene.state.owner import owner_of

pytestmark = pytest.mark.usefixtures("scene")
BOTH_KINDS = pytest.mark.parametrize("preset", ["classic_portal", "black_hole"])


@BOTH_KINDS
@pytest.mark.parametrize(
    ("shape", "first", "last", "peak"),
    [
        ("open", 0, 1, 1.35),
        ("close", 1, 0, 1.35),
        ("open_close", 0, 0, 1.35),
        ("birth", 0, 1, 2.5),
        ("pulse", 1, 1, 1.9),
    ],
)
def test_each_shape(preset, shape, first, last, peak):
    owner = add_owner(preset)
    assert bpy.ops.swirl.add_ramp(shape=shape, frame_start=10, frame_end=70) == {"FINISHED"}
    for name in ("strength_ramp", "radius_ramp"):
        assert list(track(owner, name, [1, 10, 70, 99])) == [first, first, last, last]
    assert track(owner, "strength_ramp", range(10, 71)).max() == pytest.approx(peak, abs=0.01)
    assert largest_difference(owner, np.arange(8, 73, 1.7)) < 2e-5
    plan = api.plan_bake(frames=3)
    assert (plan.moments, plan.loop) == ((10, 40, 70), False)


@pytest.mark.parametrize("shape", Shape)
def test_a_bakes_ramp_is_the_operators(shape):
    owner = add_owner()
    api.add_ramp(owner, shape, 5, 30)
    timeline = api.find_preset("classic_portal").timeline().ramped(shape, 5, 30)
    frames = np.arange(1, 35, 0.75)
    baked = [timeline.uniforms(frame, None)["radius"][0] for frame in frames]
    assert track(owner, "radius", frames) == pytest.approx(baked, abs=2e-5)


def test_a_ramp_multiplies_the_horizon_too():
    owner = add_owner("black_hole")
    api.set_ramp_curve(owner, "radius", [(0, 0), (1, 2)])
    api.set_progress(owner, 0.75)
    now = driven(owner, 1)
    assert (*now["hole_radius"], *now["radius"]) == pytest.approx((0.05 * 1.5, 0.75 * 1.5))


@BOTH_KINDS
def test_progress_is_a_slider_from_0_to_1(preset):
    slider = add_owner(preset).id_properties_ui("progress").as_dict()
    assert (slider["soft_min"], slider["soft_max"], slider["default"]) == (0, 1, 1)


def test_a_ramp_starts_on_the_current_frame(scene):
    owner = add_owner()
    scene.frame_set(30)
    bpy.ops.swirl.add_ramp()
    assert keys_of(owner, "progress") == [(30, 0), (78, 1)]


def test_close_keeps_the_opening_and_its_edited_curves():
    owner = add_owner()
    api.add_ramp(owner, "birth", 1, 21)
    drag_point(owner, "strength", 1, (0.25, 4))
    key(owner, "progress", {45: 0.5, 70: 0.25})
    api.add_ramp(owner, "close", 40, 60)
    assert keys_of(owner, "progress") == [(1, 0), (21, 1), (40, 1), (60, 0), (70, 0.25)]
    assert track(owner, "strength_ramp", [6, 30, 55]) == pytest.approx([4, 1, 4])


@pytest.mark.parametrize("seed", range(6))
def test_the_effect_follows_the_curve_that_the_widget_draws(seed):
    random, owner = np.random.default_rng(seed), add_owner()
    places = np.linspace(0, 1, 2 + seed) + random.uniform(-0.04, 0.04, 2 + seed)
    points = [(x, random.uniform(0, 3), str(random.choice(HANDLES))) for x in places]
    api.set_ramp_curve(owner, "strength", points)
    mapping, frames = widget(owner, "strength"), range(20, 237, 4)
    # The widget joins 257 samples with straight lines: a frame for each.
    key(owner, "progress", {0: mapping.clip_min_x, 256: mapping.clip_max_x})
    drawn = [
        mapping.evaluate(mapping.curves[0], curve_of(owner, "progress").evaluate(f)) for f in frames
    ]
    assert not mapping.use_clip
    assert track(owner, "strength_ramp", frames) == pytest.approx(drawn, abs=4e-3)
    assert largest_difference(owner, frames) < 1e-4


@BOTH_KINDS
def test_editing_rebuilds_no_nodes(preset):
    owner = add_owner(preset)
    api.add_ramp(owner, "open", 1, 21)
    groups = {group.session_uid for group in bpy.data.node_groups}
    drag_point(owner, "radius", 2, (0.5, 1.8))
    api.set_progress(owner, 0.3)
    assert track(owner, "radius_ramp", [11]) == pytest.approx([1.8])
    assert {group.session_uid for group in bpy.data.node_groups} == groups


def test_a_point_dragged_out_of_the_widget_stays_in_view():
    owner = add_owner()
    drag_point(owner, "radius", 4, (1.7, 5))
    assert widget(owner, "radius").clip_max_x > 1.7
    assert widget(owner, "radius").clip_max_y > 5


def test_the_quad_holds_the_overshoot():
    portal = api.add_effect("classic_portal")
    api.add_ramp(portal, "open", 1, 21)
    drag_point(owner_of(portal), "radius", 2, (0.5, 1.5))
    key(owner_of(portal), "radius", {1: 1.0, 11: 2.0})
    assert portal.dimensions.x == pytest.approx(2 * 1.12 * 1.5 * 2, rel=1e-3)


@BOTH_KINDS
@pytest.mark.parametrize(
    ("wrap", "expected"),
    [("clamp", [0, 1, 1, 1]), ("loop", [0.75, 1, 0.25, 0.5]), ("ping_pong", [0.25, 1, 0.75, 0.5])],
)
def test_past_the_ends(preset, wrap, expected):
    owner, beyond = add_owner(preset), [-0.25, 1, 1.25, 2.5]
    api.set_ramp_wrap(owner, wrap)
    by_value = []
    api.set_ramp_curve(owner, "radius", [(0, 0), (1, 1)])
    for progress in beyond:
        api.set_progress(owner, progress)
        by_value += driven(owner, 1)["radius_ramp"]
        assert largest_difference(owner, [1]) < 1e-5
    assert by_value == pytest.approx(expected, abs=1e-5)
    key(owner, "progress", {20: 0.0, 40: 1.0})
    frames = [20 + 20 * progress for progress in beyond]
    assert track(owner, "radius_ramp", frames) == pytest.approx(expected, abs=1e-5)
    assert largest_difference(owner, frames) < 1e-5
    api.set_ramp_wrap(owner, "clamp")
    assert track(owner, "radius_ramp", frames) == pytest.approx([0, 1, 1, 1])


def test_a_ramp_in_a_strip_still_plays_and_bakes():
    owner = add_owner()
    api.add_ramp(owner, "open", 10, 30)
    before = track(owner, "radius", [10, 17, 30])
    push_down(owner)
    plan = api.plan_bake(frames=21)
    assert [plan.cells[index]["radius"][0] for index in (0, 7, 20)] == pytest.approx(before)


@pytest.mark.parametrize("wrap", ["clamp", "ping_pong"])
@pytest.mark.parametrize("preset", ["classic_portal", "glowing_hole"])
def test_convert_to_keyframes(preset, wrap):
    owner, frames = add_owner(preset), range(-5, 130)
    api.add_ramp(owner, "birth", 1, 31)
    api.add_ramp(owner, "close", 41, 61)
    api.set_ramp_wrap(owner, wrap)
    before = {name: track(owner, name, frames) for name in ("strength", "radius")}
    assert bpy.ops.swirl.convert_ramp() == {"FINISHED"}
    for name, wanted in before.items():
        assert track(owner, name, frames) == pytest.approx(wanted, abs=1e-4)
        assert len(keys_of(owner, name)) == 8, "the curve's four points, twice"
    assert '["progress"]' not in [curve.data_path for curve in compat.action_curves(owner)]
    assert set(track(owner, "strength_ramp", [1, 15, 61])) == {1}
    assert not api.plan_bake(frames=2).loop


def test_converting_keeps_the_users_own_keys_in_the_product():
    owner, frames = add_owner(), range(1, 90)
    key(owner, "strength", {1: 1.0, 80: 3.0}, "BEZIER")
    api.add_ramp(owner, "open_close", 10, 70)
    before = track(owner, "strength", frames)
    api.convert_ramp(owner)
    assert track(owner, "strength", frames) == pytest.approx(before, abs=0.011 * before.max())
    assert len(keys_of(owner, "strength")) < 20


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (
            lambda: api.add_ramp(None, "birth", 30, 10),
            r"end frame \(10\) must come after .* \(30\)",
        ),
        (lambda: api.add_ramp(None, "birth", 10, 10), "must come after"),
        (lambda: api.add_ramp(None, "birth", 1, float("nan")), "frame_end must be from"),
        (lambda: api.add_ramp(None, "birth", "1"), "frame_start must be a number"),
        (lambda: api.add_ramp(None, "opne"), "did you mean 'open'"),
        (lambda: api.set_ramp_curve(None, "size", [(0, 0), (1, 1)]), "Unknown curve"),
        (lambda: api.set_ramp_curve(None, "radius", [(0, 0)]), "2 to 1000 points"),
        (lambda: api.set_ramp_wrap(None, "bounce"), "Unknown ramp_wrap"),
        (lambda: api.set_scene_time_scale(-1), "must be from 0 to 100"),
        (api.convert_ramp, "add a ramp first"),
    ],
)
def test_bad_input_changes_nothing(act, message):
    owner = add_owner()
    before = api.get_ramp_curve(owner, "strength"), api.get_ramp_curve(owner, "radius")
    with pytest.raises(api.SwirlError, match=message):
        act()
    assert (api.get_ramp_curve(owner, "strength"), api.get_ramp_curve(owner, "radius")) == before
    assert not compat.action_curves(owner)


def test_the_operator_refuses_a_backward_range_and_a_driven_progress():
    owner = add_owner()
    with pytest.raises(RuntimeError, match="must come after the start frame"):
        bpy.ops.swirl.add_ramp(frame_start=9, frame_end=3)
    owner.driver_add('["progress"]').driver.expression = "frame/10"
    with pytest.raises(RuntimeError, match="Progress has a driver"):
        bpy.ops.swirl.add_ramp()


@BOTH_KINDS
@pytest.mark.parametrize("link", [False, True])
def test_ramps_survive_append_and_link(preset, link, tmp_path):
    obj, frames = api.add_effect(preset), [1, 7, 11, 30]
    api.add_ramp(obj, "open", 1, 21)
    drag_point(owner_of(obj), "radius", 2, (0.5, 1.8))
    key(owner_of(obj), "time_scale", {1: 1.0, 9: 0.2})
    before = [driven(owner_of(obj), frame) for frame in frames]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "source.blend"), copy=True)
    owner = owner_of(borrow(tmp_path / "source.blend", obj.name, link))
    assert [driven(owner, frame) for frame in frames] == before
    assert largest_difference(owner, frames) < 1e-4
    if link:
        with pytest.raises(api.SwirlError, match="linked from another file"):
            api.add_ramp(owner)
        with pytest.raises(RuntimeError, match="linked from another file"):
            bpy.ops.swirl.add_ramp()
        assert len(curve_of(owner, "progress").keyframe_points) == 2
    else:
        drag_point(owner, "radius", 2, (0.5, 1.2))
        assert track(owner, "radius_ramp", [11]) == pytest.approx([1.2])


def test_a_lost_editor_comes_back_with_the_curves():
    owner = add_owner()
    api.set_ramp_curve(owner, "radius", points := [(0, 0, "vector"), (1, 3, "auto")])
    bpy.data.node_groups.remove(widget(owner, "radius").id_data)
    assert api.get_ramp_curve(owner, "radius") == points
    assert widget(owner, "radius").curves[0].points[1].location.y == 3
