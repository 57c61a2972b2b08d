"""Objects that spiral into a hole."""

import bpy
import numpy as np
import pytest

from support.shots import instance_of, into, select, update
from support.stage import glowing_plane, shot
from support.studio import ROOT, render, render_on_farm
from swirl_addon import api, compat


def points_of(obj, frame):
    bpy.context.scene.frame_set(frame)
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ v.co for v in shown.data.vertices]).reshape(-1, 3)


def test_it_spirals_stretches_and_vanishes_at_the_horizon(scene):
    scene.cursor.location = 1, 2, 3
    hole = api.add_effect("schwarzschild")
    bpy.ops.mesh.primitive_cube_add(size=0.6, location=(5, 2, 3.5), rotation=(1, 2, 3))
    select(cube := bpy.context.object, hole)
    before = points_of(cube, 1)
    bpy.ops.swirl.pull_in()
    bpy.ops.swirl.pull_in(frames=60)
    assert np.array_equal(points_of(cube, 1), before) and len(cube.modifiers) == 1
    path = [points_of(cube, frame) - hole.location for frame in range(1, 62)]
    alive = [points for points in path if len(points)]
    distances = [np.linalg.norm(points, axis=1) for points in alive]
    assert not len(path[-1]) and min(map(min, distances)) == pytest.approx(0.3, abs=0.02)
    assert (np.diff([each.max() for each in distances]) <= 1e-6).all()
    angles = np.unwrap([np.arctan2(*points.mean(axis=0)[1::-1]) for points in alive[:40]])
    assert angles[-1] > 3 and np.ptp(alive[35], axis=0).max() > 3 * np.ptp(before, axis=0).max()
    assert len(cube.data.vertices) == 8


def test_a_farm_needs_no_add_on_and_bad_input_is_refused(scene):
    shot()
    hole = api.add_effect("black_hole")
    bpy.ops.mesh.primitive_monkey_add(size=0.7, location=(1.2, 0, 0.4))
    monkey, whole = bpy.context.object, render(4)
    for arguments in ((hole, []), (monkey, [monkey]), (hole, [monkey], 5, 5)):
        with pytest.raises(api.SwirlError):
            api.pull_in(*arguments)
    api.pull_in(hole, [monkey], 1, 9)
    [pulled] = render_on_farm(4, 4)
    assert len(points_of(monkey, 4)) > 500
    assert np.abs(pulled - render(4)).max() < 1e-4 < 0.1 < np.abs(pulled - whole).max()


def crate_before_a_portal(scene, height=0.1):
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(-1.8, -1.5, height))
    crate, scene.cursor.location = bpy.context.object, (0, 0, 1.15)
    return crate, api.add_effect("void_maw")


@pytest.mark.parametrize("rigid", [False, True])
@pytest.mark.parametrize("slope", [0, 0.2])
def test_debris_never_sinks_into_the_floor(scene, rigid, slope):
    bpy.ops.mesh.primitive_plane_add(size=20, rotation=(0, -np.arctan(slope), 0))
    crate, portal = crate_before_a_portal(scene, 0.1 - 1.7 * slope)
    at_rest = points_of(crate, 1)
    api.pull_in(portal, [crate], 10, 60, rigid=rigid)
    path = [points_of(crate, frame) for frame in range(10, 60, 2)]
    heights = [(points[:, 2] - slope * points[:, 0]).min() for points in path if len(points)]
    assert min(heights) > -1e-4 and sum(height < 1e-3 for height in heights) > 3
    assert np.allclose(path[0], at_rest) and not len(points_of(crate, 60))
    assert np.linalg.norm(path[-1].mean(axis=0) - portal.location) < 0.35


def test_rigid_debris_tumbles_and_keeps_its_shape(scene):
    crate, portal = crate_before_a_portal(scene)
    [modifier] = api.pull_in(portal, [crate], 10, 60, rigid=True)
    compat.set_modifier_input(modifier, "Turns", 0.0)
    crate.update_tag()
    at_rest, *moved = (points_of(crate, frame) for frame in (1, 25, 35, 45))
    for points in moved:
        spans = [np.linalg.norm(each[:, None] - each, axis=2) for each in (at_rest, points)]
        assert np.allclose(*spans, atol=1e-4)
    turned = [np.abs((each - each[0]) - (at_rest - at_rest[0])).max() for each in moved]
    assert min(turned) > 0.02 and max(turned) > 0.2


def test_a_collection_instance_is_pulled_in_and_comes_back_without_its_mesh(scene):
    shot(color=(0, 0, 1))
    hole = api.add_effect("black_hole")
    ship = instance_of(into(glowing_plane((1, 0, 0), (0, 0, 0), 0.5), "Ship", linked=False))
    ship.location.x = 1.3
    whole = render(1)
    [modifier] = api.pull_in(hole, [ship], 1, 5)
    before, during, after = (frame[..., 0] for frame in render_on_farm(1, 5, 2))
    assert np.abs(before - whole[..., 0]).max() < 1e-4 < 0.5 < np.abs(during - before).max()
    assert during.max() > 0.5 and after.sum() < before.sum() - 100
    bpy.data.objects.remove(modifier.id_data)
    update()
    assert np.abs(render(1) - whole).max() < 1e-4


def test_a_pull_in_of_release_0_2_moves_as_it_did(scene):
    def path(use_add_on):
        file = str(ROOT / "tests/released/scenes-2-4.5.blend")
        handlers = bpy.app.handlers.load_post[:]
        if not use_add_on:
            bpy.app.handlers.load_post.clear()
        bpy.ops.wm.open_mainfile(filepath=file)
        bpy.app.handlers.load_post[:] = handlers
        bpy.context.window.scene, cube = bpy.data.scenes["Traced Hole"], bpy.data.objects["Pulled"]
        has_new_group = "Tumble" in cube.modifiers[0].node_group.interface.items_tree
        assert has_new_group == use_add_on
        return np.vstack([points_of(cube, frame) for frame in (12, 24)])

    assert np.abs(path(False) - path(True)).max() < 1e-4
