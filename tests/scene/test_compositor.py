import math

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view

import swirl_addon
from support import formulas
from support.pixels import psnr
from support.stage import (
    feed_compositor,
    find_hole,
    glowing_plane,
    node_in,
    shot,
    source_uv,
    uv_picture,
)
from support.studio import bake_linear, key, render, render_on_farm
from swirl_addon import api
from swirl_addon.scene.compositor import user_tree
from swirl_addon.scene.nodes.builder import upstream

SIZE = (96, 64)
# The true black hole depends on the lens as well, and has tests of its own.
SCREENS = [preset.id for preset in api.presets() if preset.values.get("size_unit") == "frame"]


def add_hole(location=(0, 0, 0), **values):
    hole = api.add_effect("black_hole")
    hole.location = location
    api.set_values(hole, **{"hole_radius": 0.1, "hole_edge": 1.0, "use_depth": False} | values)
    return hole


def projected(hole, picture):
    bpy.context.view_layer.update()
    scene = bpy.context.scene
    u, v, _ = world_to_camera_view(scene, scene.camera, hole.matrix_world.translation)
    return np.array([u, 1 - v]) * picture.shape[1::-1]


def has_hole():
    return render()[..., :3].min() < 0.5


def test_lands_where_the_formula_says_and_leaves_the_rest_bit_for_bit(scene):
    shot(SIZE)
    values = {"center": (0.4, 0.55), "radius": 0.4, "strength": 2.0, "rotation_speed": 0.5}
    api.add_effect("black_hole")
    api.set_values(anchor="screen", **values)
    feed_compositor(uv_picture(SIZE))
    found = render(25)
    source, clear = formulas.black_hole(SIZE, 1.0, **values)
    assert np.abs((found[..., :2] - source * clear[..., None]) * SIZE).max() < 0.05
    outside = abs(formulas.offsets(SIZE, values["center"])) > 0.401
    assert np.array_equal(found[outside], uv_picture(SIZE)[outside])


@pytest.mark.parametrize("preset", SCREENS)
def test_every_preset_agrees_with_the_gpu(scene, preset):
    shot(SIZE)
    api.add_effect(preset)
    api.set_values(anchor="screen")
    feed_compositor(uv_picture(SIZE))
    assert psnr(render(13), source_uv(preset, SIZE, 0.5, anchor="screen")) > 45


@pytest.mark.parametrize(
    ("size", "output", "lens"),
    [
        ((96, 64), {}, {}),
        ((64, 96), {}, {"shift_x": 0.1, "shift_y": -0.05}),
        ((200, 120), {"resolution_percentage": 50}, {"sensor_fit": "VERTICAL", "shift_x": 0.2}),
        ((64, 96), {}, {"sensor_fit": "HORIZONTAL", "lens": 30, "shift_y": 0.1}),
        ((64, 64), {"pixel_aspect_x": 2}, {"lens": 30}),
        ((96, 64), {}, {"type": "ORTHO", "ortho_scale": 4, "shift_x": -0.1}),
    ],
)
def test_follows_its_object_through_any_camera(scene, size, output, lens):
    shot(size)
    hole = add_hole((0.5, 1, 0.3))
    scene.camera.rotation_euler.rotate_axis("Z", 0.3)
    scene.camera.scale = (2, 2, 2)
    for block, settings in ((scene.render, output), (scene.camera.data, lens)):
        for name, value in settings.items():
            setattr(block, name, value)
    picture = render()
    center, radius = find_hole(picture)
    assert np.abs(center - projected(hole, picture)).max() < 0.4
    assert radius == pytest.approx(0.1 * len(picture) / scene.render.pixel_aspect_x**0.5, abs=0.3)


def test_follows_a_moving_camera_and_a_cut_on_a_farm(scene):
    shot(SIZE)
    hole, first = add_hole((0.4, 0, 0.2)), scene.camera
    for frame, x in ((1, -0.6), (4, 0.9)):
        first.location.x = x
        first.keyframe_insert("location", frame=frame)
    second = bpy.data.objects.new("Second", bpy.data.cameras.new("Second"))
    scene.collection.objects.link(second)
    second.location, second.rotation_euler = (0, 6, 0.7), (math.pi / 2, 0, math.pi)
    second.data.type, second.data.ortho_scale = "ORTHO", 4
    for frame, camera in ((1, first), (3, second), (4, first)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    for frame, picture in enumerate(render_on_farm(1, 4), 1):
        scene.frame_set(frame)
        assert scene.camera == (second if frame == 3 else first)
        assert np.abs(find_hole(picture)[0] - projected(hole, picture)).max() < 0.4, frame


def test_vanishes_behind_the_camera(scene):
    shot(SIZE)
    add_hole((0.1, -9, 0))
    assert not has_hole()


def test_world_units_shrink_with_distance_and_convert(scene):
    shot((192, 128))
    hole = add_hole()
    before = find_hole(render())[1]
    for unit in ("pixels", "world"):
        bpy.ops.swirl.set_size_unit(unit=unit)
        assert find_hole(render())[1] == pytest.approx(before, abs=0.01)
    assert api.get_values()["hole_radius"] == pytest.approx(0.1 * 5 * 24 / 50)
    hole.location.y = 5
    assert find_hole(render())[1] == pytest.approx(before / 2, abs=0.2)
    hole.scale = (3, 3, 3)
    assert find_hole(render())[1] == pytest.approx(before * 1.5, abs=0.2)


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param("EEVEE", marks=pytest.mark.opengl)])
@pytest.mark.parametrize("gradual", [False, True])
def test_what_is_nearer_stays_in_front_and_is_not_repeated(scene, engine, gradual):
    shot((144, 96), engine, color=(0, 0, 1))
    scene.cycles.samples, scene.cycles.filter_width, scene.render.filter_size = 8, 1.5, 1.5
    scene.eevee.taa_render_samples = 4
    glowing_plane((1, 0, 0), (0.3, -1, 0), 0.6)
    glowing_plane((0, 1, 0), (-0.7, 2, 0), 0.6)
    plain = render()
    hole = add_hole(use_depth=True, use_gradual=gradual, strength=3.0)
    for bent in (render(), bake_linear(hole, size=(144, 96), backdrop="camera")[0]):
        assert np.abs(bent - plain)[..., 0].max() < 0.05
        assert (
            bent[plain[..., 1] > 0.9, 1].mean() < 0.5 + 0.3 * gradual and bent[..., 1].max() > 0.9
        )
        assert bent[48, 66, :3].max() < 0.01
        assert bent[..., :3].sum(axis=-1)[abs(formulas.offsets((144, 96))) > 0.11].min() > 0.5
    api.set_values(hole, use_depth=False)
    assert np.abs(render() - plain)[..., 0].max() > 0.9


def test_on_transparent_film_the_hole_is_opaque(scene):
    shot(SIZE)
    scene.render.film_transparent = True
    glowing_plane((1, 0, 0), (0.6, -1, 0), 0.4)
    plain = render()
    add_hole(use_depth=True)
    added = render() - plain
    assert np.allclose(added[..., 3], abs(formulas.offsets(SIZE)) < 0.1, atol=1e-3)


def test_hiding_unlinking_or_deleting_restores_the_image(scene):
    shot(SIZE)
    hole = add_hole()
    assert has_hole()
    hole.hide_render = True
    assert not has_hole()
    hole.hide_render = False
    scene.collection.objects.unlink(hole)
    assert not has_hole()
    collection = bpy.data.collections.new("Effects")
    scene.collection.children.link(collection)
    collection.objects.link(hole)
    assert has_hole()
    layer = bpy.context.view_layer.layer_collection.children[0]
    for block, switch in ((collection, "hide_render"), (layer, "exclude")):
        setattr(block, switch, True)
        assert not has_hole()
        setattr(block, switch, False)
        assert has_hole()
    bpy.data.objects.remove(hole)
    assert not has_hole()
    assert not node_in(bpy.context.scene)
    bpy.data.orphans_purge(do_recursive=True)
    assert not [group for group in bpy.data.node_groups if "swirl_digest" in group]


def test_deleting_without_the_add_on_restores_the_image(scene):
    shot(SIZE)
    hole = add_hole(anchor="screen")
    swirl_addon.unregister()
    try:
        assert has_hole()
        bpy.data.objects.remove(hole)
        assert not has_hole()
    finally:
        swirl_addon.register()


def test_goes_ahead_of_glare_and_leaves_the_users_nodes_working(scene):
    shot(SIZE)
    tree = user_tree.editable_tree(scene)
    glare, invert = tree.nodes.new("CompositorNodeGlare"), tree.nodes.new("CompositorNodeInvert")
    output = user_tree.output_of(tree)
    tree.links.new(output.links[0].from_socket, glare.inputs[0])
    tree.links.new(glare.outputs[0], invert.inputs["Color"])
    tree.links.new(invert.outputs[0], output)
    before, links = render(), len(tree.links)
    hole = add_hole(use_depth=True)
    assert node_in(bpy.context.scene) in upstream(glare.inputs[0])
    after = render()
    assert after[32, 48, 0] > 0.9 and after[2, 2, 0] < 0.1
    bpy.data.objects.remove(hole)
    assert np.array_equal(render(), before) and len(tree.links) == links


def test_effects_stack_and_a_duplicate_has_its_own_values(scene):
    shot(SIZE)
    hole = add_hole((-0.9, 0, 0), radius=0.2)
    bpy.ops.object.duplicate()
    bpy.context.object.location.x = 0.9
    api.set_values(hole_radius=0.05)
    hole.name = "Renamed"
    picture = render()
    assert find_hole(picture[:, :48])[1] == pytest.approx(6.4, abs=0.3)
    assert find_hole(picture[:, 48:])[1] == pytest.approx(3.2, abs=0.3)


def test_a_copy_of_the_scene_keeps_its_own_effects(scene):
    shot(SIZE)
    hole = add_hole()
    bpy.ops.scene.new(type="LINK_COPY")
    bpy.context.scene.collection.objects.unlink(hole)
    assert bpy.context.scene != scene and not has_hole()
    bpy.context.window.scene = scene
    assert has_hole()


def test_keys_reach_an_animation_render_without_a_rebuild(scene):
    shot(SIZE)
    hole = add_hole()
    group = node_in(bpy.context.scene).node_tree.session_uid
    key(hole, "hole_radius", {1: 0.1, 3: 0.3})
    radii = [find_hole(picture)[1] / 64 for picture in render_on_farm(1, 3)]
    assert radii == pytest.approx([0.1, 0.2, 0.3], abs=0.005)
    assert node_in(bpy.context.scene).node_tree.session_uid == group
