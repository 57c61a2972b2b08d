"""Objects and cameras that cross a portal."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.exits import ball, marked_exit
from support.pixels import psnr
from support.shots import said, select, update
from support.stage import shot
from support.studio import render, render_on_farm
from swirl_addon import api


def shown_vertices(name, scene=None):
    """In the world, by whether they belong to an instance."""
    (layer := (scene or bpy.context.scene).view_layers[0]).update()
    found = {False: np.empty((0, 3)), True: np.empty((0, 3))}
    for each in layer.depsgraph.object_instances:
        if (each.parent or each.object).name.startswith(name) and each.object.data.vertices:
            places = [each.matrix_world @ vertex.co for vertex in each.object.data.vertices]
            found[each.is_instance] = np.array(places)
    return found


def rigged_box():
    bpy.ops.object.armature_add(location=(0, -3, -0.4))
    rig = bpy.context.object
    bpy.ops.mesh.primitive_cube_add(size=0.8, location=(0, -3, 0), rotation=(0.3, 0.2, 0.5))
    select(body := bpy.context.object, rig)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    for frame, ahead in ((1, 0), (11, 6)):
        (bone := rig.pose.bones[0]).location.z = -ahead
        bone.keyframe_insert("location", frame=frame)
    return rig, body


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_rigged_mesh_is_cut_at_the_portal_and_goes_on_at_the_exit(scene, elsewhere):
    other = bpy.data.scenes.new("Far") if elsewhere else None
    portal, far, _ = marked_exit(api, other)
    rig, body = rigged_box()
    scene.frame_set(6)
    whole = shown_vertices("Cube")[False]
    select(rig, portal)
    bpy.ops.swirl.pass_through()
    if other:
        other.frame_set(6)
    near, beyond = shown_vertices("Cube")[False], shown_vertices("Cube", other)[True]
    back = np.array(portal.matrix_world @ far.matrix_world.inverted())
    beyond = beyond @ back[:3, :3].T + back[:3, 3]
    assert abs(near[:, 1].max()) < 0.02 > abs(beyond[:, 1].min())
    assert np.abs(whole[:, None] - np.vstack([near, beyond])).sum(axis=2).min(axis=1).max() < 1e-3
    assert len(body.data.vertices) == 8 and not body.material_slots
    scene.frame_set(11)
    assert not shown_vertices("Cube")[False].size
    api.remove_pass_through(portal, [rig])
    assert len(shown_vertices("Cube")[False]) == 8 and "Cube at the Exit" not in bpy.data.objects


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_from_the_front_it_still_looks_whole_and_the_cut_glows(scene, engine):
    shot((96, 96), engine, (0, 0, 0)).camera.matrix_world = (
        Matrix.Rotation(0.7, 4, "Z")
        @ Matrix.Translation((0, -4, 0))
        @ Matrix.Rotation(math.pi / 2, 4, "X")
    )
    portal, _, _ = marked_exit(api)
    for marker in [obj for obj in scene.objects if obj.name.startswith("Sphere")]:
        bpy.data.objects.remove(marker)
    walker = ball((0, 0.5, 0), Matrix.Diagonal((0.5, 1.3, 0.5, 1)), radius=0.6)
    portal.hide_render = True
    whole = render()
    portal.hide_render = False
    api.add_pass_through(portal, [walker])
    [picture] = render_on_farm(1, 1)
    is_cut = picture[..., 2] > 0.05
    assert 10 < is_cut.sum() < 150 and psnr(picture[~is_cut], whole[~is_cut]) > 28


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_a_fly_through_has_no_jump(scene, engine):
    camera = shot((96, 64), engine, (0.1, 0.1, 0.1)).camera
    scene.cycles.samples = scene.eevee.taa_render_samples = 8
    scene.cycles.filter_width = scene.render.filter_size = 1.5
    camera.data.lens, camera.rotation_euler.z = 20, 0.15
    portal, *_ = marked_exit(api)
    camera.driver_add("location", 1).driver.expression = "0.07 * frame - 0.35"
    update()
    assert api.add_fly_through(portal) == scene.camera != camera
    frames = render_on_farm(1, 6)
    steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
    assert steps.min() > 0 and steps[2] < 1.15 * max(steps[1], steps[3])
    for frame, is_there in ((3, False), (4, True)):
        scene.frame_set(frame)
        assert (scene.camera.matrix_world.translation.length > 30) == is_there
    api.remove_fly_through(portal)
    assert scene.camera == camera and len(bpy.data.cameras) == 1 + (engine == "EEVEE")


def test_the_ready_room_opens_on_daylight(scene):
    bpy.ops.swirl.add_portal_room()
    room = bpy.context.scene
    room.render.engine, room.cycles.samples, room.render.resolution_percentage = "CYCLES", 8, 4
    room.render.image_settings.file_format = "OPEN_EXR"
    closed, opened, there = (render(frame)[..., 2] for frame in (1, 70, room.frame_end))
    assert closed.mean() < 0.02 and opened[14:20, 34:42].mean() > 0.2 and there.mean() > 0.2
    assert said() == [] and room != scene
