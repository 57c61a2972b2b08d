"""A screen effect lands where the render shows its Empty, whichever camera that is rendered with.

The reference is a black ball at the Empty's place, which Blender itself renders.
"""

import ctypes
import math
import tempfile

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.exits import ball
from support.pixels import read_image
from support.shots import instance_of, into, said, update
from support.stage import find_hole, node_in, shot
from support.studio import render, render_on_farm
from swirl_addon import api, compat

PLACE, RADIUS = (0.5, 1, 0.3), 0.3


@pytest.fixture
def hole(scene):
    """A plain black disc, as large as the ball."""
    shot((144, 96)).render.compositor_device = "CPU"
    hole = api.add_effect("black_hole")
    sizes = {"size_unit": "world", "hole_radius": RADIUS, "radius": 1, "hole_edge": 1}
    api.set_values(hole, strength=0, rotation_speed=0, use_depth=False, **sizes)
    hole.location = PLACE
    return hole


def assert_alike(pictures, expected, within=0.35):
    for index, (picture, reference) in enumerate(zip(pictures, expected, strict=True)):
        (center, radius), (true_center, true_radius) = find_hole(picture), find_hole(reference)
        assert center == pytest.approx(true_center, abs=within), index
        assert radius == pytest.approx(true_radius, rel=0.08), index


def assert_lands_on_the_ball(hole, take, within=0.35):
    """`take` renders a list of images. Gives where the effect is in each."""
    assert said(bpy.data.scenes["Scene"]) == []
    pictures = take()
    hole.hide_render = True
    reference = ball((0, 0, 0), Matrix.Translation(hole.location), RADIUS, bpy.data.scenes["Scene"])
    assert_alike(pictures, take(), within)
    hole.hide_render = False
    bpy.data.objects.remove(reference)
    return [find_hole(picture)[0] for picture in pictures]


def camera_at(x, name="Other", lens=50):
    scene = bpy.data.scenes["Scene"]
    camera = scene.camera.copy()
    camera.name, camera.data, camera.location.x = name, camera.data.copy(), x
    camera.data.lens = lens
    scene.collection.objects.link(camera)
    return camera


def both_eyes():
    with tempfile.TemporaryDirectory() as folder:
        bpy.context.scene.render.filepath = f"{folder}/f"
        bpy.ops.render.render(write_still=True)
        return [read_image(f"{folder}/f_{eye}.exr") for eye in "LR"]


def assert_no_cycle(capfd):
    ctypes.CDLL(None).fflush(None)
    assert "cycle" not in "".join(capfd.readouterr())


def test_in_instances_of_instances(scene, hole):
    reference = ball((0, 0, 0), Matrix.Translation(PLACE), RADIUS)
    home = into(hole, "Level 0", linked=False)
    into(reference, "Level 0", linked=False)
    for level in range(1, 8):
        home.instance_offset = (0.1, -0.05 * level, 0.05)
        inner = instance_of(home)
        inner.location, inner.scale = (0.12, 0, 0.02 * level), (1.03,) * 3
        inner.rotation_euler = (0.1, 0.5, -0.05 * level)
        home = into(inner, f"Level {level}", linked=level == 7)
    reference.hide_render = True
    [found] = render_on_farm(1, 1)
    assert said() == []
    hole.hide_render, reference.hide_render = True, False
    assert_alike([found], [render()])


def test_each_way_through_the_instances_is_an_effect_of_its_own(scene, hole):
    hole.location = (0, 0, 0)
    pair = [instance_of(into(hole, "Effects", linked=False)) for _ in range(2)]
    for inner, x in zip(pair, (-1, 1), strict=True):
        inner.location.x = x
        home = into(inner, "Pair", linked=False)
    instance_of(home)
    left, right = np.split(render(), 2, axis=1)
    assert find_hole(left)[0][0] == pytest.approx(32, abs=0.2)
    assert find_hole(right)[0][0] == pytest.approx(40, abs=0.2)
    pair[0].hide_render = True
    left, right = np.split(render(), 2, axis=1)
    assert left.min() > 0.99 and right[..., 0].min() == 0


def test_scattered_instances_are_named(scene, hole):
    bpy.ops.mesh.primitive_plane_add()
    hole.parent, bpy.context.object.instance_type = bpy.context.object, "VERTS"
    update()
    assert ["other instances" in message for message in said()] == [True]


def test_among_any_number_of_cuts(scene, hole):
    for frame in range(1, 31):
        marker = scene.timeline_markers.new("Cut", frame=frame)
        marker.camera = camera_at(0.3 * (frame % 4), lens=30 + frame)
    assert_lands_on_the_ball(hole, lambda: render_on_farm(27, 30))


def test_a_farm_may_drop_the_markers_for_another_camera(scene, hole):
    scene.timeline_markers.new("Cut", frame=1).camera = scene.camera
    camera_at(1, lens=35)
    script = "scene.timeline_markers.clear(); scene.camera = scene.objects['Other']"
    [center] = assert_lands_on_the_ball(hole, lambda: render_on_farm(1, 1, script=script))
    assert center[0] < 72 < find_hole(render())[0][0]


def new_edit(scene):
    edit = bpy.data.scenes.new("Edit")
    edit.render.resolution_x, edit.render.resolution_y = 144, 96
    edit.render.image_settings.file_format = "OPEN_EXR"
    bpy.context.window.scene = edit
    return edit.sequence_editor_create().strips


def add_strip(strips, camera, channel, start, shown):
    strip = strips.new_scene("Shot", bpy.data.scenes["Scene"], channel, start)
    strip.scene_camera = camera
    if compat.IS_5:
        strip.left_handle, strip.right_handle = shown
    else:
        strip.frame_final_start, strip.frame_final_end = shown
    return strip


def add_effect_strip(strips, kind, channel, start, end, **inputs):
    length = {"length": end - start} if compat.IS_5 else {"frame_end": end}
    return strips.new_effect(kind, kind, channel, frame_start=start, **length, **inputs)


def test_through_the_cameras_of_scene_strips(scene, hole, capfd):
    """The top strip counts, or the one that a Multicam strip selects."""
    scene.render.use_sequencer, scene.frame_start = False, 3
    left, right = camera_at(-0.4, lens=40), camera_at(1.2, lens=60)
    strips = new_edit(scene)
    add_strip(strips, left, 1, 1, (1, 6))
    add_strip(strips, right, 2, -4, (2, 3))
    add_strip(strips, None, 3, 1, (3, 5))
    add_effect_strip(strips, "MULTICAM", 4, 4, 5).multicam_source = 1
    add_strip(strips, right, 5, 1, (1, 6)).mute = True
    add_strip(strips, right, 6, 1, (5, 6)).use_reverse_frames = True
    centers = assert_lands_on_the_ball(hole, lambda: render_on_farm(1, 5))
    assert [round(x) for x, _ in centers] == [96, 44, 89, 96, 44]
    bpy.context.scene.frame_current = 1
    bpy.context.window.scene = scene
    assert find_hole(render(3))[0] == pytest.approx(centers[2], abs=0.01)
    assert_no_cycle(capfd)


def test_a_strips_new_camera_is_followed_with_no_save_or_render(scene, hole):
    other, strips = camera_at(1), new_edit(scene)
    strip = add_strip(strips, None, 1, 1, (1, 6))
    update()
    before = [node.node_tree for node in node_in(scene).node_tree.nodes if node.type == "GROUP"]
    strip.scene_camera = other
    update()
    assert before != [n.node_tree for n in node_in(scene).node_tree.nodes if n.type == "GROUP"]


@pytest.mark.parametrize("lead", [0, 2])
@pytest.mark.thorough
def test_a_dissolve_between_two_cameras(scene, hole, lead):
    """Only the frames that they show tell the two renders apart."""
    left, right, strips = camera_at(-0.4), camera_at(1.2), new_edit(scene)
    pair = add_strip(strips, left, 1, 1, (1, 4)), add_strip(strips, right, 2, 1 - lead, (1, 4))
    add_effect_strip(strips, "CROSS", 3, 1, 4, input1=pair[0], input2=pair[1])
    if not lead:
        assert ["two cameras at once" in message for message in said(scene)] == [True]
        return
    [picture] = render_on_farm(2, 2)
    assert said(scene) == [] and picture[38, [49, 102], 0].max() < 0.8 and picture.min() > 0.05


def stereo(scene, **settings):
    scene.render.use_multiview = True
    wide = {"interocular_distance": 0.6, "convergence_distance": 3.5}
    for name, value in (wide | settings).items():
        setattr(scene.camera.data.stereo, name, value)


def test_each_eye_of_any_stereo_rig(scene, hole):
    scene.camera.rotation_euler.rotate_axis("Z", 0.3)
    scene.camera.scale = (2, 2, 2)
    for mode in ("OFFAXIS", "PARALLEL", "TOE"):
        for pivot in ("LEFT", "RIGHT", "CENTER"):
            stereo(scene, convergence_mode=mode, pivot=pivot)
            left, right = assert_lands_on_the_ball(hole, both_eyes)
            assert abs(left[0] - right[0]) > 5


@pytest.mark.thorough
def test_stereo_on_a_farm_and_a_farm_that_turns_it_off(scene, hole):
    mono = render()
    stereo(scene, pivot="CENTER")
    assert_alike(render_on_farm(1, 1, views=("_L", "_R")), both_eyes(), 0.01)
    assert_alike(render_on_farm(1, 1, script="scene.render.use_multiview = False"), [mono], 0.01)


def test_each_view_of_multi_view(scene, hole):
    scene.camera.name = "Rig_L"
    camera_at(1, "Rig_R", lens=35)
    scene.render.use_multiview, scene.render.views_format = True, "MULTIVIEW"
    left, right = assert_lands_on_the_ball(hole, both_eyes)
    assert left[0] - right[0] > 20


@pytest.mark.parametrize("kind", ["PERSP", "PANO"])
@pytest.mark.thorough
def test_spherical_stereo(scene, hole, kind):
    scene.camera.data.type, scene.camera.data.panorama_type = kind, "EQUIRECTANGULAR"
    if kind == "PANO":
        hole.location = (1.2, -5.6, 0.5)
    for mode in ("OFFAXIS", "PARALLEL"):
        stereo(scene, use_spherical_stereo=True, convergence_mode=mode, interocular_distance=0.3)
        left, right = assert_lands_on_the_ball(hole, both_eyes, 0.5)
        assert abs(left[0] - right[0]) > 2


PANORAMAS = {
    "EQUIRECTANGULAR": {"longitude_min": -1.5, "latitude_max": 1.2, "shift_x": 0.05},
    "EQUIANGULAR_CUBEMAP_FACE": {},
    "MIRRORBALL": {},
    "FISHEYE_EQUIDISTANT": {"fisheye_fov": 2.5},
    "FISHEYE_EQUISOLID": {"fisheye_lens": 12, "shift_y": 0.1},
    "FISHEYE_LENS_POLYNOMIAL": {"fisheye_polynomial_k1": -0.06, "fisheye_polynomial_k2": -0.002},
    "CENTRAL_CYLINDRICAL": {
        "central_cylindrical_range_u_min": -1,
        "central_cylindrical_radius": 0.8,
    },
}


def spread(picture):
    """Gives the width and height of the dark part."""
    return [np.ptp(places) + 1 for places in np.nonzero(picture[..., 0] < 0.5)]


@pytest.mark.parametrize(
    "kind", [k if "EQUI" in k else pytest.param(k, marks=pytest.mark.thorough) for k in PANORAMAS]
)
def test_in_a_panorama(scene, hole, kind):
    scene.render.resolution_percentage, scene.cycles.samples = 200, 1
    scene.camera.rotation_euler.rotate_axis("Z", 0.2)
    hole.location = (0.8, -3, 1)
    for name, value in {"type": "PANO", "panorama_type": kind, **PANORAMAS[kind]}.items():
        setattr(scene.camera.data, name, value)
    shapes = []

    def take():
        shapes.append(spread(picture := render()))
        return [picture]

    assert_lands_on_the_ball(hole, take, 1.2 if "CYL" in kind or "CUBE" in kind else 0.5)
    assert shapes[0] == pytest.approx(shapes[1], rel=0.1, abs=1)


@pytest.mark.thorough
def test_behind_a_panoramic_camera_that_only_the_farm_uses(scene, hole):
    dome = camera_at(0)
    dome.data.type, dome.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    dome.location.y, script = 2.5, "scene.camera = scene.objects['Other']"
    assert_lands_on_the_ball(hole, lambda: render_on_farm(1, 1, script=script))
    scene.camera, dome.data.panorama_type = dome, "FISHEYE_EQUIDISTANT"
    dome.rotation_euler.z, dome.data.fisheye_fov = 0, math.radians(250)
    outside_its_view = render()
    hole.hide_render = True
    assert np.array_equal(outside_its_view, render())


@pytest.mark.opengl
@pytest.mark.thorough
def test_a_panoramic_camera_in_eevee_which_may_take_it_for_a_plain_one(scene, hole):
    scene.render.engine, scene.camera.location.y = compat.EEVEE, -1
    scene.camera.data.type, scene.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    scene.camera.data.lens = 20
    assert_lands_on_the_ball(hole, lambda: [render()], 0.7)


def test_a_custom_lens_is_named(scene, hole):
    scene.camera.data.type = "CUSTOM"
    assert ["custom lens" in message for message in said()] == [True]
    api.set_values(hole, anchor="screen")
    assert said() == []
