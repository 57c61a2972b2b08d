"""Objects that spiral into a hole."""

import bpy
import numpy as np
import pytest

from support.shots import select
from support.stage import shot
from support.studio import render, render_on_farm
from swirl_addon import api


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
