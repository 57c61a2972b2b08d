"""Sparks, the lamp and the glow."""

import bpy
import numpy as np
import pytest

from support.bodies import vertices
from support.pixels import psnr
from support.shots import animation_frame, into, said, update
from support.stage import plain_world
from support.studio import bake_linear, key, render, render_on_farm, set_up_render
from swirl_addon import api, compat
from swirl_addon.flipbook.bodies import BodyRenderer
from swirl_addon.flipbook.plan import BLOOM_MARGIN
from swirl_addon.scene import parts

SPARKS_ALONE = {"use_strands": False, "use_mist": False, "spark_light": 0}


@pytest.fixture
def ring(scene):
    set_up_render(size=(128, 128), width=4.5).camera.location.z = scene.cursor.location.z = 1
    api.set_values(ring := api.add_effect("spark_ring"), use_bloom=False, **SPARKS_ALONE)
    return ring


def trails(portal, frame):
    """In the world: sparks × points from the head to the tail × three corners × xyz."""
    points = api.get_values(portal)["spark_segments"] + 1
    return vertices(parts.active_parts(portal)["sparks"], frame).reshape(-1, points, 3, 3)


def heads(portal, frame):
    return trails(portal, frame)[:, 0].mean(axis=1)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"outline": "rectangle", "opening": "grow", "time_scale": 0.5, "center": (0.6, 0.5)},
        {"outline": "custom", "opening": "burn", "spark_direction": "inward"},
        {"outline": "rift", "opening": "tear", "loop": True, "phase": 0.7},
    ],
)
def test_geometry_nodes_and_the_bake_place_each_alike(ring, values):
    api.set_values(ring, **values)
    api.add_ramp(ring, "open", 1, 40)
    plan = api.plan_bake(
        ring, frames=2, size=512, loop=False, frame_start=22, frame_end=50, bloom=0
    )
    for frame, cell in zip((22, 50), plan.cells, strict=True):
        [baked] = BodyRenderer(plan.effect, plan.values, {}).drawings(cell)
        side = 2.24 * cell["reach"][0]
        found = (trails(ring, frame).mean(axis=2).reshape(-1, 3)[:, ::2] - (0, 1)) / side + 0.5
        # One whose radius is a hair from 0 may be in one and not in the other.
        thick = baked.heads[baked.radii > 2e-5][::7]
        apart = np.linalg.norm(found[:, None] - thick, axis=2).min(axis=0)
        # A trail that is shorter than it is thick is drawn out in a scene.
        assert len(apart) > 100 and np.median(apart) * 512 < 0.05 and apart.max() * 512 < 1


def test_they_look_in_a_bake_as_in_a_render(ring):
    api.set_values(
        ring,
        rim_gain=0,
        pattern_gain=0,
        spark_count=400,
        spark_size=0.012,
        spark_spread=0,
        use_light=False,
    )
    plan = api.plan_bake(ring, frames=1, loop=False, frame_start=30, size=128, bloom=0, padding=0)
    scene = bpy.context.scene
    scene.camera.data.ortho_scale = 2.24 * plan.cells[0]["reach"][0]
    scene.cycles.samples, scene.cycles.filter_width = 32, 1.5
    baked, rendered = (
        p[8:-8, 8:-8, 0]
        for p in (bake_linear(ring, loop=False, frame_start=30, size=128)[0], render(30))
    )
    assert baked.sum() == pytest.approx(rendered.sum(), rel=0.25)
    assert np.corrcoef(baked.ravel(), rendered.ravel())[0, 1] > 0.9
    assert psnr(*(bake_linear(ring, backend=backend) for backend in ("gpu", "cpu"))) > 45


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_a_frame_alone_equals_that_frame_of_an_animation(ring, engine):
    bpy.context.scene.render.engine = compat.EEVEE if engine == "EEVEE" else engine
    api.add_ramp(ring, "open", 1, 30)
    bpy.context.scene.frame_start = 18
    alone = render_on_farm(20, 20)[0] if engine == "CYCLES" else render(20)
    in_turn = render_on_farm(18, 20)[-1] if engine == "CYCLES" else animation_frame(20)
    assert psnr(alone, in_turn) > 60 and psnr(alone, render(20)) > 60
    api.set_values(ring, use_sparks=False)
    assert psnr(alone, render(20)) < 25 and said() == []


def test_none_passes_through_the_floor_and_they_bounce(ring):
    ring.location.z, ring.scale, ring.rotation_euler = 3, (2, 2, 2), (1.2, 0.3, 1)
    api.set_values(ring, spark_floor=0.75, spark_life=3, spark_drag=0.1, spark_gravity=12)
    assert min(trails(ring, frame)[..., 2].min() for frame in range(1, 60, 7)) >= 0.75 - 1e-4
    hopping = heads(ring, 30)[:, 2]
    api.set_values(ring, spark_bounce=0)
    assert np.mean(hopping < 0.78) < np.mean(heads(ring, 30)[:, 2] < 0.78) - 0.1


def test_a_spark_is_born_where_the_rim_was(ring):
    api.set_values(
        ring,
        opening="grow",
        spark_speed=0,
        spark_swirl=0,
        spark_gravity=0,
        spark_spread=0,
        spark_floor=-9,
    )
    key(ring.active_material, "radius", {1: 0.2, 49: 2.2})
    first, later = (np.linalg.norm(heads(ring, frame) - (0, 0, 1), axis=1) for frame in (36, 37))
    assert first.max() == pytest.approx(0.92 * (0.2 + 35 / 24), abs=0.01) and first.min() < 0.7
    assert np.median(np.abs(later[:, None] - first).min(axis=1)) < 1e-4


def dash(portal, places):
    for frame, x in places.items():
        portal.location.x = x
        portal.keyframe_insert("location", frame=frame)
    api.set_values(portal)


def test_they_stay_behind_a_portal_that_moves_unless_they_follow(ring):
    still = heads(ring, 43)
    dash(ring, {40: 0, 42: 10})
    moved = heads(ring, 43)
    is_unmoved = np.linalg.norm(moved - still, axis=1) < 1e-3
    assert 0.6 < is_unmoved.mean() < 0.95 and moved[:, 0].max() > 9
    api.set_values(ring, spark_follow=1)
    assert np.allclose(heads(ring, 43), still + np.array((10, 0, 0)), atol=1e-3)


def test_their_trails_curve_and_motion_blur_draws_them_out(ring):
    def lengths():
        middles = trails(ring, 30).mean(axis=2)
        steps = np.linalg.norm(np.diff(middles, axis=1), axis=2).sum(axis=1)
        return np.array([steps.sum(), np.linalg.norm(middles[:, -1] - middles[:, 0], axis=1).sum()])

    api.set_values(ring, spark_streak=1 / 48, spark_floor=-9)
    sharp = lengths()[0]
    bpy.context.scene.render.use_motion_blur = True  # The shutter is open for 1/48 s too.
    assert lengths()[0] == pytest.approx(2 * sharp, rel=0.1)
    api.set_values(ring, spark_streak=0.6, spark_segments=8)
    along, straight = lengths()
    assert along > 1.02 * straight


def test_sparks_that_ride_with_a_fast_portal_smear_and_keep_their_light(ring):
    api.set_values(ring, spark_follow=1, rim_gain=0, pattern_gain=0, use_light=False)
    dash(ring, {29: -1.5, 31: 1.5})
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.filter_width = 8, 1.5
    sharp = render(30)[..., 0]
    scene.render.use_motion_blur = True
    blurred = render(30)[..., 0]
    assert np.sum(blurred > 0.02) > 1.3 * np.sum(sharp > 0.02)
    assert blurred.sum() == pytest.approx(sharp.sum(), rel=0.2)


@pytest.mark.parametrize("ground", [-1.0, None], ids=["on the ground", "in the air"])
def test_they_and_their_glow_end_at_a_platforms_edge(ring, ground):
    if ground is not None:
        bpy.ops.mesh.primitive_plane_add(size=30, location=(0, 0, ground))
    # It has more faces than are copied.
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=70, y_subdivisions=70, size=2)
    platform = bpy.context.object
    platform.location.z = 0
    update()
    api.set_values(ring, spark_light=1)

    def level_with_it(places, above):
        """Counts those on the platform, and those beside it."""
        level = places[(places[:, 2] > 0) & (places[:, 2] < above)]
        reach = np.abs(level[:, :2]).max(axis=1)
        return np.sum(reach < 1), np.sum(reach > 1.1)

    def glow():
        return vertices(parts.active_parts(ring)["spark_light"], 30)

    landed, _ = level_with_it(heads(ring, 30), 0.05)
    x, y, z = heads(ring, 30).T
    is_under = (np.maximum(abs(x), abs(y)) < 0.8) & (z < -0.02) & (z > -0.2)
    assert landed > 100 and is_under.sum() < 0.05 * landed and np.sum(z < -0.3) > 20
    lit, floating = level_with_it(glow(), 0.02)
    assert lit > 100 and floating == 0 and api.get_values(ring)["spark_floor"] == 0
    assert ground is None or min(z.min(), glow()[:, 2].min()) == pytest.approx(ground, abs=0.02)
    assert platform.users == 1  # So it does not come along when the portal is appended.
    api.set_values(ring, spark_floor=0.01)
    assert heads(ring, 30)[:, 2].min() >= 0.01 and level_with_it(glow(), 0.02)[1] > 100


def test_their_glow_leaves_a_farms_render_with_them(ring):
    camera = set_up_render(size=(24, 24), width=4.5).camera
    camera.location, camera.rotation_euler = (0, 0, 5), (0, 0, 0)
    bpy.ops.mesh.primitive_plane_add(size=30, location=(0, 0, 0))
    update()
    api.set_values(ring, spark_light=20, spark_count=200, time_scale=0, phase=1)
    sparks, glow = (parts.active_parts(ring)[kind] for kind in ("sparks", "spark_light"))
    # On frame 30 only the sparks are disabled, and on frame 31 the user disables the glow too.
    for part, first_hidden in ((sparks, 30), (glow, 31)):
        for frame in (first_hidden - 1, first_hidden):
            part.hide_render = frame == first_hidden
            part.keyframe_insert("hide_render", frame=frame)
    bpy.context.scene.frame_set(29)
    assert glow.modifiers[0].show_render and not glow.hide_render
    lit, without_sparks, without_both = (each[..., :3].sum() for each in render_on_farm(29, 31))
    assert abs(without_sparks - without_both) < 0.02 * (lit - without_both)


def test_they_run_down_stairs_that_are_colliders(ring):
    steps = bpy.data.collections.new("Steps")
    for step in range(3):
        bpy.ops.mesh.primitive_cube_add(location=(-0.7 * step, 0, -0.25 - 0.3 * step))
        bpy.context.object.scale = 0.5, 2, 0.15
        steps.objects.link(bpy.context.object)
    update()
    api.set_colliders(ring, steps)
    assert api.get_values(ring)["spark_floor"] == pytest.approx(-1)
    x, _, z = np.vstack([heads(ring, frame) for frame in (30, 40)]).T
    assert np.sum((x < -0.5) & (x > -1.2) & (np.abs(z + 0.38) < 0.03)) > 10


def test_they_bounce_on_the_floor_that_is_there_and_on_colliders(ring):
    bpy.ops.mesh.primitive_plane_add(size=20, location=(0, 0, -0.5))
    floor = bpy.context.object
    api.set_values(ring, spark_drag=0.5)
    assert -0.5 <= heads(ring, 30)[:, 2].min() < -0.48
    floor.modifiers.new("Not yet evaluated", "TRIANGULATE")
    api.set_values(ring, spark_gravity=9)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(1.7, 0, 0))
    crate = bpy.context.object

    def inside_and_on_top():
        x, y, z = np.vstack([heads(ring, frame) for frame in (30, 40)]).T
        over = (np.abs(x - 1.7) < 0.42) & (np.abs(y) < 0.42)
        return np.sum(over & (z < 0.42)), np.sum(over & (z > 0.5) & (z < 0.55))

    through, passing = inside_and_on_top()
    api.set_colliders(ring, into(crate, "Colliders"))
    inside, on_top = inside_and_on_top()
    assert through > 50 and inside < 0.05 * through and on_top > 1.5 * passing


@pytest.mark.parametrize("loop", [False, True])
def test_the_lamp_flickers_with_their_bursts(ring, loop):
    def power_and_births(frame):
        born = len(heads(ring, frame))
        lamp = parts.active_parts(ring)["lamp"]
        return lamp.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.energy, born

    api.set_values(ring, loop=loop, spark_clumping=1, spark_life=0.05, spark_count=500)
    power, births = np.transpose([power_and_births(frame) for frame in range(10, 34)])
    assert power.max() > 1.4 * power.min() and np.corrcoef(power, births)[0, 1] > 0.8
    assert (power_and_births(58)[0] == pytest.approx(power[0], rel=1e-3)) == loop
    api.set_values(ring, use_sparks=False)
    lamp = parts.active_parts(ring)["lamp"]
    assert lamp.data.animation_data.drivers.find("energy").driver.variables.get("flicker") is None


def test_they_loop_exactly_and_follow_the_time_scale(ring):
    api.set_values(ring, loop=True, loop_length=2)
    assert np.allclose(heads(ring, 10), heads(ring, 58), atol=1e-3)
    expected = heads(ring, 10)
    api.set_scene_time_scale(0.5)
    assert np.allclose(heads(ring, 19), expected, atol=1e-3)
    assert api.bake_flipbook(ring, bpy.app.tempdir, frames=16, size=64).report["loop_seam"] < 1.3


def test_a_cell_makes_room_for_them():
    plain, thrown = (
        api.plan_bake("spark_ring", values=SPARKS_ALONE | {"use_sparks": on}).cells[0]["reach"][0]
        for on in (False, True)
    )
    assert thrown > 1.1 * plain


def test_the_lamp_lights_the_floor_in_the_portals_color_while_it_is_open(ring):
    bpy.ops.mesh.primitive_plane_add(size=9, location=(0, 0, 0), rotation=(0.3, 0, 0))
    api.set_values(ring, use_sparks=False)
    api.add_ramp(ring, "open", 1, 20)
    ring.visible_diffuse = ring.visible_glossy = False
    assert render(1).max(axis=(0, 1))[:3].max() == 0
    for rgb in ((1, 0, 0), (0, 0, 1)):
        api.set_gradient(ring, [(0, (0, 0, 0)), (1, rgb)])
        floor = render(20)[100:, :, :3].mean(axis=(0, 1))
        assert np.allclose(floor / floor.max(), rgb, atol=0.01) and floor.max() > 0.01


def test_glow_blooms_and_survives_transparent_film(ring):
    plain_world((0, 0, 0))
    bpy.context.scene.render.film_transparent = True
    api.set_values(ring, use_sparks=False)
    assert render()[64, 98].max() == 0
    api.set_values(ring, use_bloom=True)
    assert render_on_farm(1, 1)[0][64, 98, (0, 3)].min() > 0.01


def test_parts_follow_their_portal_and_leave_the_scene_with_their_switch(ring):
    api.set_values(ring, use_bloom=True)
    home = into(ring, "Effects")
    update()
    copy = ring.copy()
    home.objects.link(copy)
    update()
    assert len(home.objects) == len(bpy.context.scene.objects) - 1 == 6
    own = api.duplicate_effect(ring)
    api.set_values(own, spark_count=10)
    assert len(heads(own, 5)) <= 10 < len(heads(copy, 5))
    bpy.data.batch_remove([copy, own])
    update()
    api.set_values(ring, use_sparks=False, use_light=False, use_bloom=False)
    assert home.objects[:] == [ring] and len(bpy.data.lights) == 1
    assert not any(
        compat.compositor_runs(bpy.context.scene, t)
        for t in compat.compositor_trees(bpy.context.scene)
    )


@pytest.mark.parametrize("options", [{"duration": 2}, {"ramp": "close"}], ids=["loop", "closing"])
def test_the_room_for_sparks_is_the_same_with_any_number_of_frames(options):
    plans = [api.plan_bake("arch_gate", frames=count, **options) for count in (5, 16, 64)]
    rooms = [plan.cells[0]["reach"][0] for plan in plans]
    assert min(rooms) > BLOOM_MARGIN
    assert rooms == pytest.approx([rooms[0]] * 3, rel=1e-3)
