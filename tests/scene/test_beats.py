"""Beats stack on the timeline; and where a new effect goes."""

import itertools
import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from support.pixels import psnr
from support.shots import select, update
from support.stage import feed_compositor, shot, uv_picture
from support.studio import bake_linear, render
from swirl_addon import api, compat
from swirl_addon.scene.animation import ramp_keys

BEATS = {"open": (1, 21), "flicker": (30, 42), "pulse": (50, 70), "collapse": (80, 100)}


def ramps(owner, frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    shown = owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
    driven = [shown[f"swirl_{key}"] for key in ("strength_ramp", "radius_ramp", "opened")]
    assert driven == pytest.approx(np.ravel([*ramp_keys.ramps_at(owner, frame).values()]), abs=2e-3)
    return np.array(driven)


def played(order):
    owner = api.add_effect("classic_portal").active_material
    for shape in order:
        api.add_ramp(owner, shape, *BEATS[shape])
    return owner, np.array([ramps(owner, frame) for frame in range(106)])


def test_beats_stack_in_any_order_of_clicks(scene):
    _, first = played(BEATS)
    for order in list(itertools.permutations(BEATS))[5::6]:
        assert np.allclose(played(order)[1], first, atol=1e-4), order
    assert first[[1, 25, 45, 75, 100, 105], 0] == pytest.approx([0, 1, 1, 1, 0, 0], abs=1e-3)
    assert first[30:42, 0].min() < 0.2 and first[57, 0] == pytest.approx(1.9, abs=0.01)
    assert first[80:100, 0].max() > 10 and first[90, 2] == 1


def test_a_beat_is_retimed_by_moving_its_keys_and_may_come_twice(scene):
    owner, first = played(BEATS)
    for curve in compat.action_curves(owner):
        for point in (point for point in curve.keyframe_points if point.co.x >= 80):
            point.co_ui.x += 100
    owner.animation_data.action.update_tag()
    update()
    api.add_ramp(owner, "pulse", 120, 140)
    api.add_ramp(owner, "open", 220, 240)
    for now, then in ((90, 75), (110, 75), (127, 57), (196, 96), (210, 105), (230, 11)):
        assert ramps(owner, now) == pytest.approx(first[then], abs=2e-3)


def test_close_follows_open_until_it_has_curves_of_its_own(scene):
    owner = api.add_effect("classic_portal").active_material
    api.add_ramp(owner, "open", 1, 11)
    api.add_ramp(owner, "close", 21, 31)
    api.set_ramp_curve(owner, "radius", [(0, 0), (1, 2)])
    assert ramps(owner, 3)[1] == pytest.approx(ramps(owner, 29)[1]) == pytest.approx(0.4, abs=1e-3)
    editor = owner["swirl_ramp_editor"]
    editor.nodes["close_radius"].mapping.curves[0].points[1].location.y = 1
    editor.update_tag()
    update()
    assert (ramps(owner, 3)[1], ramps(owner, 29)[1]) == pytest.approx((0.4, 1.2), abs=1e-3)
    assert ramp_keys.playhead(owner) == {"close": pytest.approx(0.8)}


def test_a_preset_and_a_conversion_keep_the_beats(scene, tmp_path, monkeypatch):
    monkeypatch.setattr("swirl_addon.scene.state.user_library.folder", lambda: tmp_path)
    owner, _ = played(BEATS)
    api.set_ramp_curve(owner, "strength", [(0, 1), (0.5, 3), (1, 1)], beat="pulse")
    expected = np.array([ramps(owner, frame) for frame in range(106)])
    saved = api.save_preset(owner, "Story")
    copy = api.add_effect(saved.id).active_material
    assert np.allclose([ramps(copy, frame) for frame in range(106)], expected, atol=2e-3)
    assert (
        psnr(bake_linear(saved.id, frames=12, size=16), bake_linear(owner, frames=12, size=16)) > 45
    )
    api.convert_ramp(copy)
    strengths = [ramps(copy, frame)[0] * copy["strength"] for frame in range(106)]
    assert np.abs(strengths - expected[:, 0]).max() < 0.15


def test_a_shock_wave_rings_once_where_it_is_added(scene):
    shot((96, 64)).frame_set(94)
    api.add_effect("shock_wave")
    feed_compositor(picture := uv_picture((96, 64)))
    moved = {
        frame: np.abs(render(frame) - picture).max() > 1e-3 for frame in (13, 93, 106, 140, 175)
    }
    assert moved == {13: False, 93: False, 106: True, 140: False, 175: False}
    baked = bake_linear(
        "shock_wave", size=(96, 64), loop=False, frame_start=13, maps="color", backdrop="picture"
    )
    own = bake_linear(
        None, size=(96, 64), loop=False, frame_start=106, frame_end=107, backdrop="picture"
    )
    assert psnr(own, baked) > 50


def test_a_new_portal_is_aligned_sized_and_given_a_floor(scene):
    shot().cursor.location, scene.cursor.rotation_euler = (0, 1, 0), (0, 1, 0)
    bpy.ops.mesh.primitive_cube_add(location=(0, 2, 0), rotation=(0, 0, 0))
    bpy.ops.mesh.primitive_plane_add(location=(0, 0, -3), size=20, rotation=(0, 0, 0))
    scene.camera.rotation_euler.z = 0.5
    facing = {"world": (0, -1, 0), "surface": (0, -1, 0), "cursor": (math.sin(1), 0, math.cos(1))}
    for align, normal in (facing | {"view": (math.sin(0.5), -math.cos(0.5), 0)}).items():
        bpy.ops.swirl.add_effect(preset="classic_portal", align=align, size=3)
        found = bpy.context.object
        assert found.matrix_basis.col[2].xyz[:] == pytest.approx(
            (Vector(normal) * 1.5)[:], abs=1e-4
        )
        assert found.location.y == pytest.approx(0.99 if align == "surface" else 1)
        bpy.data.objects.remove(found)
    scene.cursor.location.y = 0
    assert api.get_values(api.add_effect("spark_ring"))["spark_floor"] == pytest.approx(-3)


def test_a_look_is_copied_to_the_selected_effects_of_its_kind(scene):
    source, target, other = map(api.add_effect, ("rift", "classic_portal", "swirl"))
    api.set_values(target, radius=0.5)
    api.add_ramp(target, "open", 5, 9)
    select(target, other, source)
    bpy.ops.swirl.copy_look()
    found = api.get_values(target)
    assert found["radius"] == 0.5 and found["outline"] == "rift"
    assert len(target.children) == len(source.children) > 0
    assert api.get_gradient(target) == api.get_gradient(source)
    assert ramps(target.active_material, 7)[1:] == pytest.approx((1, 0.5))
