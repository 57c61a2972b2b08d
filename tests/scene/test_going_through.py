"""Objects and cameras that cross a portal."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.exit_shots import miss, stage
from support.exits import ball, marked_exit, markers_in
from support.pixels import psnr
from support.shots import instance_of, into, said, select, update
from support.stage import shot
from support.studio import ROOT, render, render_on_farm
from swirl_addon import api, compat
from swirl_addon.components.destination import pass_through, passing_nodes
from swirl_addon.scene import sync


def shown_vertices(name, scene=None):
    """In the world, by whether they belong to an instance."""
    (layer := (scene or bpy.context.scene).view_layers[0]).update()
    found = {False: np.empty((0, 3)), True: np.empty((0, 3))}
    for each in layer.depsgraph.object_instances:
        is_named = (each.parent or each.object).name.startswith(name)
        if is_named and each.object.type == "MESH" and each.object.data.vertices:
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
    api.set_values(portal, use_contact=False)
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
    assert scene.camera == camera and len(bpy.data.cameras) == 2


def test_the_ready_room_opens_on_daylight(scene):
    bpy.ops.swirl.add_portal_room()
    room = bpy.context.scene
    room.render.engine, room.cycles.samples, room.render.resolution_percentage = "CYCLES", 8, 4
    room.render.image_settings.file_format = "OPEN_EXR"
    closed, opened, there = (render(frame)[..., 2] for frame in (1, 70, room.frame_end))
    assert closed.mean() < 0.02 and opened[14:20, 34:42].mean() > 0.2 and there.mean() > 0.2
    assert said() == [] and room != scene


def door(preset="doorway", **values):
    """Gives a round portal of radius 1 in the XZ plane, whose exit lies 30 m along X."""
    api.set_values(portal := api.add_effect(preset), **{"outline": "circle", **values})
    bpy.context.scene.collection.objects.link(far := bpy.data.objects.new("Exit", None))
    far.location.x = 30
    api.set_destination(portal, far)
    return portal


def box(name, location, size=(0.4, 0.4, 0.4)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=size)
    bpy.context.object.name = name
    return bpy.context.object


def move(obj, path):
    """Keys straight moves between places, by frame."""
    for frame, obj.location in path.items():
        obj.keyframe_insert("location", frame=frame)
    for curve in compat.action_curves(obj):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"


def through(portal, *objects):
    """Turns the glow off, so that only the objects' own faces are left."""
    for obj in api.add_pass_through(portal, objects):
        for modifier in pass_through.modifiers_of(obj):
            compat.set_modifier_input(modifier, "Glow Width", 0.0)
        obj.update_tag()


def areas(name, frame=None):
    """Gives the object's area on this side, and at the exit."""
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    found = [0.0, 0.0]
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if (each.parent or each.object).name.startswith(name) and each.object.type == "MESH":
            for face in each.object.data.polygons:
                found[(each.matrix_world @ face.center).x > 15] += face.area
    return pytest.approx(found, abs=2e-3)


WHOLE, HALF = 0.96, 0.48  # These are areas of the usual box.


def test_bystanders_stay_whole_and_each_object_starts_from_its_own_side(scene):
    portal = door()
    places = {"Front": (0, -2, 0), "Back": (0.3, 2, 0), "Beside": (2, -2, 0), "Corner": (1, -2, 1)}
    boxes = [box(name, place) for name, place in places.items()]
    through(portal, *boxes)
    assert [areas(name) for name in places] == [[WHOLE, 0]] * 4
    for obj in boxes:
        obj.location.y = 0
    assert [areas(name) for name in places] == [[HALF, HALF]] * 2 + [[WHOLE, 0]] * 2
    for obj, (_, start, _) in zip(boxes, places.values(), strict=True):
        obj.location.y = -start
    assert [areas(name) for name in places] == [[0, WHOLE]] * 2 + [[WHOLE, 0]] * 2
    boxes[0].location.x = 1.6  # It has come through at a slant.
    assert areas("Front") == [0, WHOLE]


def test_the_cut_follows_the_outline_and_the_present_size(scene):
    portal = door()
    through(portal, box("Corner", (0.8, 0, 0.8), (0.1, 0.1, 0.1)), box("Side", (0.6, 0, 0)))
    assert (areas("Corner"), areas("Side")) == ([0.06, 0], [HALF, HALF])
    api.set_values(portal, outline="rectangle", proportion=1, corner=0)
    assert areas("Corner") == [0.03, 0.03]
    api.set_values(portal, radius=0.3)
    assert areas("Side") == [WHOLE, 0]
    api.set_values(portal, radius=3)
    portal.scale = -0.1, 1, 1
    assert areas("Side") == [WHOLE, 0]
    portal.scale.x = -0.5
    assert areas("Side") == [HALF, HALF]
    api.set_values(portal, strength=0)
    assert areas("Side") == [WHOLE, 0]


def test_of_one_mesh_only_the_hand_in_the_opening_goes_and_a_plank_is_cut_at_the_rim(scene):
    portal = door()
    select(box("Other", (2, 0, 0)), hands := box("Hands", (0, 0, 0.5)))
    bpy.ops.object.join()
    bpy.ops.mesh.primitive_plane_add(size=6)
    through(portal, hands, bpy.context.object)
    assert areas("Hands") == [WHOLE + HALF, HALF]
    assert areas("Plane").expected == pytest.approx([30, 6], abs=0.05)


def test_what_has_gone_through_stays_there_and_what_walks_round_stays_here(scene):
    portal, hero, walker = door(), box("Hero", (0, -2, 0)), box("Walker", (0, -2, 0))
    through(portal, hero, walker)
    move(hero, {1: (0, -2, 0), 11: (0, 2, 0), 21: (9, 1, 0), 31: (9, -2, 0)})
    path = {1: (0, -2, 0), 6: (3, -1, 0), 11: (3, 2, 0), 21: (0, 2, 0), 41: (0, -2, 0)}
    move(walker, path)
    update()
    sync.run_deferred_updates()
    assert [areas("Hero", frame) for frame in (1, 6)] == [[WHOLE, 0], [HALF, HALF]]
    assert [areas("Hero", frame) for frame in (11, 21, 24, 31)] == [[0, WHOLE]] * 4
    assert [areas("Walker", frame) for frame in (1, 8, 21)] == [[WHOLE, 0]] * 3
    assert [areas("Walker", frame) for frame in (31, 41)] == [[HALF, HALF], [0, WHOLE]]
    api.add_ramp(portal, "collapse", 12, 18)
    assert (areas("Hero", 20), areas("Walker", 41)) == ([0, WHOLE], [WHOLE, 0])
    for _ in range(2):
        update()
        sync.run_deferred_updates()
    update()
    assert not sync.has_deferred_updates(), "recording a course must not ask for another"


def test_uvs_colors_materials_and_shading_are_kept_across_the_cut(scene):
    portal = door()
    bpy.ops.mesh.primitive_uv_sphere_add(segments=8, ring_count=6, radius=0.6)
    obj = bpy.context.object
    mesh, obj.rotation_euler.x = obj.data, 0.3
    mesh.shade_smooth()
    for name in ("Left", "Right"):
        mesh.materials.append(bpy.data.materials.new(name))
    for face in mesh.polygons:
        face.material_index = face.center.z > 0
    painted = mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    painted.data.foreach_set("color", [part for v in mesh.vertices for part in (*v.co, 1)])
    flat = [part for loop in mesh.loops for part in mesh.vertices[loop.vertex_index].co.xz]
    mesh.uv_layers.new(name="Any Name").uv.foreach_set("vector", flat)
    area = sum(face.area for face in mesh.polygons)
    through(portal, obj)
    assert sum(areas("Sphere").expected) == pytest.approx(area, rel=1e-4)
    halves = 0
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if (each.parent or each.object).original == obj:
            half, halves = each.object.data, halves + 1
            places = np.array([half.vertices[loop.vertex_index].co for loop in half.loops])
            uvs = np.array([corner.vector for corner in half.uv_layers["Any Name"].uv])
            paint = half.color_attributes["Paint"].data
            colors = np.array([paint[loop.vertex_index].color[:3] for loop in half.loops])
            normals = np.array([corner.vector for corner in half.corner_normals])
            assert np.abs(uvs - places[:, ::2]).max() < 1e-4 > np.abs(colors - places).max()
            assert np.abs(normals - places / 0.6).max() < 0.06
            for face in half.polygons:
                name = half.materials[face.material_index].name
                assert name == ("Right" if face.center.z > 0 else "Left")
    assert halves == 2


def test_a_collection_instance_passes_through_without_its_hidden_objects(scene):
    portal, home = door(), into(box("Hull", (5, 0, 0)), "Ship", linked=False)
    into(collider := box("Collider", (5, 0, 0), (0.5, 0.5, 0.5)), "Ship", linked=False)
    collider.hide_render, home.instance_offset = True, (5, 0, 0)
    move(ship := instance_of(home), {1: (0, -2, 0), 11: (0, 2, 0), 21: (9, 2, 0)})
    through(portal, ship)
    assert [areas("Instance", n) for n in (1, 6, 21)] == [[WHOLE, 0], [HALF, HALF], [0, WHOLE]]
    api.remove_pass_through(portal, [ship])
    assert ship.instance_type == "COLLECTION" and "Instance Mesh" not in scene.objects


def test_the_modifier_of_release_0_2_is_upgraded_in_place(scene):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests/released/scenes-2-4.5.blend"))
    bpy.context.window.scene, cube = bpy.data.scenes["Places"], bpy.data.objects["Passing"]
    [modifier] = cube.modifiers
    assert compat.get_modifier_input(modifier, "Glow Width") == pytest.approx(0.012)
    assert min(areas("Passing").expected) > 1
    cube.location.x -= 3
    assert min(areas("Passing").expected) > 1, "it still cuts along the whole plane"
    compat.set_modifier_input(modifier, passing_nodes.WHOLE_PLANE, False)
    cube.update_tag()
    assert areas("Passing") == [6 * 0.7**2, 0]


def flight(scene, path, elsewhere=False):
    camera = stage(size=(96, 64)).camera
    camera.rotation_euler, camera.data.lens = (math.pi / 2, 0, 0), 20
    ends = marked_exit(api, bpy.data.scenes.new("Far") if elsewhere else None)
    move(camera, path)
    return camera, api.add_fly_through(ends[0])


def is_at_exit(scene, frame):
    scene.frame_set(int(frame), subframe=frame % 1)
    return scene.camera.matrix_world.translation.length > 30


def test_a_marker_that_is_bound_later_flies_through_too(scene):
    camera, flying = flight(scene, {1: (0, -2, 0), 5: (0, 0.1, 0)})
    scene.timeline_markers.new("Cut", frame=1).camera = camera
    [picture] = render_on_farm(5, 5)
    assert len(markers_in(picture)) == 3 and scene.camera == flying


def test_a_camera_jumps_only_as_it_goes_through_the_opening(scene):
    flight(scene, {1: (3, 2, 0), 11: (3, -2, 0), 21: (0, -2, 0), 31: (0, 2, 0), 41: (9, -2, 0)})
    assert [is_at_exit(scene, frame) for frame in (1, 11, 21, 31, 41)] == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("position", ["START", "CENTER", "END"])
def test_it_never_jumps_while_the_shutter_is_open(scene, position):
    camera, _ = flight(scene, {1: (0, -2, 0), 11: (0, 2, 0)})
    scene.render.use_motion_blur, scene.render.motion_blur_position = True, position
    opens = {"START": 0, "CENTER": -0.45, "END": -0.9}[position]
    for frame in (4, 5, 6, 7):
        shutter = {is_at_exit(scene, frame + opens + part) for part in (0, 0.3, 0.6, 0.9)}
        assert shutter == {frame > 5}
        if frame <= 5:
            assert scene.camera.matrix_world.translation.y < -camera.data.clip_start + 1e-3
    assert said() == []


def test_a_camera_flies_through_to_another_scene(scene):
    path = {1: (0.05, -0.3, 0), 2: (0.05, 0.05, 0)}
    flight(scene, path)
    expected = render(1), render(2)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    flight(bpy.context.scene, path, elsewhere=True)
    for picture, same_scene in zip(render_on_farm(1, 2), expected, strict=True):
        assert miss(picture, same_scene) < 0.4


def test_the_cut_takes_the_portals_color_until_it_is_given_another(scene):
    bpy.ops.mesh.primitive_cube_add()
    cube, portal = bpy.context.object, api.add_effect("classic_portal")
    scene.collection.objects.link(exit := bpy.data.objects.new("Exit", None))
    api.set_destination(portal, exit)
    api.add_pass_through(portal, [cube])

    def glow_with(color):
        api.set_values(portal, color_inner=color, color_outer=color)
        return np.argmax(compat.get_modifier_input(cube.modifiers[0], "Glow")[:3])

    assert [glow_with((1, 0, 0)), glow_with((0, 1, 0))] == [0, 1]
    compat.set_modifier_input(cube.modifiers[0], "Glow", (0, 0, 5, 1))
    assert glow_with((1, 0, 0)) == 2
