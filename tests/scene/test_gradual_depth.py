"""Screen effects among things that stand at every distance, and their passes."""

import json

import bpy
import numpy as np
import OpenImageIO as oiio
import pytest

from support.animation import borrow
from support.pixels import psnr
from support.shots import own_compositor, said
from support.stage import feed_compositor, glowing_plane, node_in, shot, uv_picture
from support.studio import ROOT, bake_linear, render, render_on_farm
from swirl_addon import api, compat
from swirl_addon.scene.compositor import user_tree
from swirl_addon.scene.nodes.builder import NodeBuilder

SIZE = (192, 128)
HOLES = ("black_hole", "schwarzschild")


def add_hole(preset, **values):
    shot(SIZE, color=(0, 0, 0)).render.compositor_device = "CPU"
    hole = api.add_effect(preset)
    bare = {"mass": 0.03, "use_disc": False, "stars": 0} if preset == HOLES[1] else {}
    api.set_values(hole, **bare, **values)
    return hole


def middle_of(weight):
    return np.array([(axis * weight).sum() / weight.sum() for axis in np.indices(weight.shape)])


def largest_jolt(ship):
    """Of its steps across the screen, as it recedes along the camera's ray."""
    places = []
    for y in np.arange(-1, 9, 0.4):
        ship.location, ship.scale = (0.17 * (y + 5), y, 0.03 * (y + 5)), [(y + 5) / 5] * 3
        red = render()[:, 96:, 0]
        assert red.sum() > 20, f"it is lost at {y}"
        places.append(middle_of(red))
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1)
    assert steps.sum() > 8
    # Half a pixel is the least that can be told from standing still.
    return (steps[1:-1] / np.maximum(np.maximum(steps[:-2], steps[2:]), 0.5)).max()


@pytest.mark.parametrize("preset", HOLES)
def test_an_object_that_passes_behind_never_jumps(scene, preset):
    hole, ship = add_hole(preset), glowing_plane((1, 0, 0), (0, 0, 0), 0.15)
    assert largest_jolt(ship) < 3
    if preset == HOLES[0]:
        api.set_values(hole, use_gradual=False)
        assert largest_jolt(ship) > 10


@pytest.mark.parametrize("preset", HOLES)
def test_a_floor_has_no_seam_and_a_bake_agrees(scene, preset):
    hole, floor = add_hole(preset), glowing_plane((0, 0, 0), (0, 0, -0.7), 400)
    floor.rotation_euler.x, nodes = 0, NodeBuilder(floor.active_material.node_tree)
    window = nodes.add("ShaderNodeTexCoord").outputs["Window"]
    nodes.connect(window, nodes.tree.nodes["Emission"].inputs[0])
    band = np.s_[99:112, 10:-10, :2]  # the hole's own distance is on row 101
    picture = render()
    assert np.abs(np.diff(picture[band] * SIZE, axis=0)).max() < 3
    baked = bake_linear(hole, size=SIZE, backdrop="camera")[0]
    assert np.percentile(np.abs(baked - picture)[70:, :, :2] * SIZE, 95) < 1
    api.set_values(hole, use_gradual=False)
    assert np.abs(np.diff(render()[band] * SIZE, axis=0)).max() > 8


def test_no_sliver_is_torn_off_a_prop_just_behind_the_hole(scene):
    api.set_values(add_hole("schwarzschild", use_bloom=False), mass=0.07)
    scene.render.resolution_x, scene.render.resolution_y = 360, 120
    glowing_plane((0, 0, 1), (-1.5, 1.3, 0), 0.8)
    glowing_plane((1, 0, 0), (-0.75, 0.15, 0), 0.5).rotation_euler.y = 0.2
    is_prop = render()[:, :180, 0] > 0.5
    starts = np.diff(is_prop.astype(int), axis=1) == 1
    assert is_prop.sum() > 1000 and starts.sum(axis=1).max() == 1


def test_a_prop_that_reaches_past_the_hole_has_no_crack(scene):
    add_hole("black_hole", strength=3)
    glowing_plane((1, 0, 0), (-0.75, 0, 0), 0.5).rotation_euler.z = 0.7
    assert render()[54:74, 49:63, 0].min() > 0.9


def test_a_second_effect_does_not_tear_the_first_where_a_prop_stands_behind_it(scene):
    first, second = add_hole("glowing_hole", use_bloom=False), api.add_effect("black_hole")
    first.name, first.location.x, second.location.x, second.hide_render = "A", -0.6, 0.9, True
    api.set_values(second, strength=3, radius=1.5)
    glowing_plane((0, 0, 0), (-1.4, 3, 0), 0.8)
    alone = render()[..., 0]
    second.hide_render = False
    is_lit = alone > 0.5
    assert is_lit.sum() > 50 and np.percentile(np.abs(render()[..., 0] - alone)[is_lit], 90) < 0.05


def test_what_a_prop_hides_is_filled_without_teeth(scene):
    add_hole("black_hole", strength=3, hole_radius=0)
    scene.render.resolution_x, scene.render.resolution_y = SIZE[0] * 2, SIZE[1] * 2
    glowing_plane((0, 0, 0), (-0.15, -1, 0), 0.6)
    show_pass("ST Map")
    read = render()[SIZE[1], :, 0] * SIZE[0] * 2
    edge = np.flatnonzero(np.abs(read - np.arange(len(read)) - 0.5) > 1)
    left = read[edge[0] : edge[np.flatnonzero(np.diff(edge) > 1)[0]]]
    assert len(left) > 20 and np.diff(left).min() > -1


def test_a_blurred_ship_in_front_leaves_no_ghost(scene):
    hole, ship = add_hole("black_hole", strength=3), glowing_plane((1, 0, 0), (0, -1, 0), 0.3)
    for frame, x in ((0, -0.2), (2, 1.3)):
        ship.location.x = x
        ship.keyframe_insert("location", frame=frame)
    scene.render.use_motion_blur, scene.cycles.samples = True, 32
    hole.hide_render = True
    clear = render(1)[..., 0] == 0
    hole.hide_render = False
    clear[50:78, 96:] = False
    ghost = render()[clear, 0].sum()
    api.set_values(hole, use_gradual=False)
    assert 10 * ghost < render()[clear, 0].sum() > 0.5


@pytest.mark.parametrize("is_clear", [False, True], ids=["opaque", "transparent film"])
def test_without_gradual_the_background_fills_what_a_near_object_hid(scene, is_clear):
    """At twice the height of the coarse grid, on which the fill is made."""
    hole = add_hole("black_hole", use_gradual=False, strength=3, hole_radius=0)
    scene.render.resolution_x = scene.render.resolution_y = 540
    scene.render.film_transparent = is_clear
    glowing_plane((0, 0, 1), (0, 3, 0), 40)
    glowing_plane((1, 0, 0), (0.35, -1, 0), 0.5)
    hole.hide_render = True
    plain = render()
    hole.hide_render = False
    assert np.abs(render() - plain).max() < 0.01
    assert np.abs(bake_linear(hole, size=540, backdrop="camera")[0] - plain).max() < 0.05
    api.set_values(hole, use_depth=False)
    assert np.abs(render() - plain).max() > 0.9


def test_gradual_is_on_however_a_new_effect_is_made(scene, tmp_path):
    assert api.find_preset("black_hole").values["use_gradual"]
    assert api.plan_bake("black_hole").values["use_gradual"]
    for preset in ("black_hole", "swirl"):
        assert api.get_values(api.add_effect(preset, on_screen=True))["use_gradual"]
    (file := tmp_path / "old.json").write_text('{"format": 2, "effect": "black_hole"}')
    assert not api.get_values(api.add_effect(api.import_preset(file)[0]))["use_gradual"]
    api.delete_preset("old")


@pytest.mark.parametrize("link", [False, True], ids=["append", "link"])
def test_an_effect_from_before_gradual_has_it_off(scene, link):
    hole = borrow(ROOT / "tests/released/scenes-1-4.5.blend", "Glowing Black Hole", link)
    assert not api.get_values(hole)["use_gradual"]


def test_a_sheet_from_before_gradual_is_baked_again_with_it_off(tmp_path):
    sidecar = api.bake_flipbook("black_hole", tmp_path, frames=1, size=8, backend="cpu").sidecar
    del sidecar["meta"]["swirl"]["values"]["use_gradual"]
    (file := tmp_path / "black_hole.json").write_text(json.dumps(sidecar))
    assert not api.plan_bake(file).values["use_gradual"]


def test_the_interface_gives_world_units_at_the_same_size(scene):
    hole = add_hole("glowing_hole")
    before = render()
    bpy.data.objects.remove(hole)
    bpy.ops.swirl.add_effect(preset="glowing_hole", world_units=True)
    assert api.get_values()["size_unit"] == "world" and psnr(render(), before) > 50


def show_pass(name):
    node = node_in(bpy.context.scene)
    node.id_data.links.new(node.outputs[name], user_tree.output_of(node.id_data))
    return node


@pytest.mark.parametrize("presets", [HOLES[:1], HOLES[1:], ("black_hole", "screen_swirl")], ids=str)
def test_a_plain_map_uv_node_repeats_the_bend(scene, presets):
    add_hole(presets[0])
    for preset in presets[1:]:
        api.add_effect(preset).location.x = 0.8
    glowing_plane((1, 1, 1), (-0.8, 3, 0.3), 1)
    feed_compositor(uv_picture(SIZE))
    bent = render()
    node = show_pass("Matte")
    is_bent = render()[..., 0] == 0
    nodes = NodeBuilder(node.id_data)
    mapped = nodes.add(
        "CompositorNodeMapUV", [node.inputs[0].links[0].from_socket, node.outputs["ST Map"]]
    )
    compat.choose(mapped, "Interpolation", "Nearest", before_5="filter_type")
    nodes.connect(mapped.outputs[0], user_tree.output_of(node.id_data))
    # Where the true hole shows its own sky, blue is not the image's.
    is_bent &= bent[..., 2] > 0.9999
    assert is_bent.mean() > 0.7 and np.abs(bent - uv_picture(SIZE))[is_bent].max() > 0.1
    assert np.percentile(np.abs(render() - bent)[is_bent, :2] * SIZE, 99) < 0.51


def test_glow_and_matte_rebuild_the_image_and_are_saved_on_a_farm(scene, tmp_path):
    tree = own_compositor(scene)[0]
    before, hole = len(tree.nodes), add_hole("glowing_hole")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.2, 0.2, 0.2, 1)
    glowing_plane((0.2, 0.2, 0.2), (0.2, -1, 0), 0.3)
    scene.render.filepath = f"{tmp_path}/shot"
    bpy.ops.swirl.add_passes()
    [image], layers = render_on_farm(1, 1), {}
    file = oiio.ImageInput.open(str(tmp_path / "passes/swirl_passes_0001.exr"))
    while True:
        layers |= zip(file.spec().channelnames, np.moveaxis(file.read_image(), -1, 0), strict=True)
        if not file.seek_subimage(file.current_subimage() + 1, 0):
            break
    assert layers["Glow.R"].max() > 1 and layers["Glow.R"][64, 109] == 0
    assert "ST Map.G" in layers
    rebuilt = layers["Glow.R"] + 0.2 * (1 - layers["Matte.V"])
    assert (
        psnr(rebuilt, image[..., 0]) > 45 < psnr(layers["Image.R"], image[..., 0]) and said() == []
    )
    bpy.data.objects.remove(hole)
    render()
    assert len(tree.nodes) == before
    with pytest.raises(api.SwirlError, match="No screen effect"):
        api.add_passes()


def test_glow_survives_transparent_film(scene):
    add_hole("glowing_hole")
    scene.render.film_transparent = True
    picture = render()
    assert (
        np.abs(picture[..., 3] - np.minimum(picture[..., :3].max(axis=2), 1))[:, 112:].max() < 0.01
    )
    assert picture[:, 112:, 3].max() > 0.5 and picture[0, 0, 3] == 0
