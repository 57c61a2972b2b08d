"""Fill Opening, on frames built as artists build them."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.shots import select
from support.studio import render, set_up_render
from swirl_addon import api


def stone(size, at):
    bpy.ops.mesh.primitive_cube_add(size=1, scale=size, location=at)
    return bpy.context.object


@pytest.fixture
def door(scene):
    """A gap of 1 by 2 m among three loose stones, with cracks, and no sill."""
    stones = [stone((0.4, 0.5, 2), (x, 0, 0)) for x in (-0.7, 0.7)]
    stones.append(stone((1.8, 0.5, 0.4), (0, 0, 1.21)))
    root = bpy.data.objects.new("Door", None)
    scene.collection.objects.link(root)
    for each in stones:
        each.parent = root
    return root


@pytest.mark.parametrize("turn", [0, 0.7, math.pi / 2])
def test_the_portal_fills_the_gap_and_no_more(scene, door, turn):
    portal = api.add_effect("classic_portal")
    set_up_render(size=(64, 64), width=4)
    moved = Matrix.Translation((3, -2, 1)) @ Matrix.Rotation(turn, 4, "Z")
    bpy.context.view_layer.update()
    door.matrix_world, scene.camera.matrix_world = moved, moved @ scene.camera.matrix_world
    select(door, portal)
    bpy.context.view_layer.objects.active = portal
    bpy.ops.swirl.fill_opening()
    assert (portal.location - moved.translation).length < 0.03
    for each in door.children:
        each.hide_render = True
    rows, columns = np.nonzero(render(1)[..., :3].max(axis=-1) > 0.2)
    assert (np.ptp(columns) + 1, np.ptp(rows) + 1) == pytest.approx((16, 32), abs=3)


def test_a_solid_wall_is_refused_and_nothing_changes(scene):
    wall, portal = stone((3, 0.3, 3), (5, 0, 0)), api.add_effect("classic_portal")
    before = portal.matrix_basis.copy(), api.get_values(portal)
    with pytest.raises(api.SwirlError, match="no opening"):
        api.fill_opening(portal, [wall])
    assert (portal.matrix_basis, api.get_values(portal)) == before
