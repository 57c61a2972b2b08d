"""The add-on is a guest in the compositor, and says when a render will not show its effects."""

import ctypes
import math

import bpy
import pytest

from support.footage import write_movie
from support.pixels import psnr
from support.random_edits import group_node
from support.shots import instance_of, into, layout_of, mend, own_compositor, said, update
from support.stage import find_hole, glowing_plane, node_in, plain_world, shot
from support.studio import render, render_on_farm
from swirl_addon import api, compat

SIZE = (96, 64)


@pytest.fixture(autouse=True)
def white_shot(scene):
    shot(SIZE)


def add_hole(**values):
    hole = api.add_effect("black_hole")
    api.set_values(hole, **{"hole_radius": 0.1, "hole_edge": 1.0} | values)
    return hole


def middle():
    return render()[32, 48, :3]


def with_invert(scene):
    tree, layers, output = own_compositor(scene)
    invert = tree.nodes.new("CompositorNodeInvert")
    invert.location.x = 250
    tree.links.new(layers.outputs[0], invert.inputs["Color"])
    tree.links.new(invert.outputs[0], output)
    return tree, layers, invert, output


def test_a_moved_node_stays_and_no_other_is_shifted(scene):
    tree, layers, invert, output = with_invert(scene)
    places = layout_of(tree)[0]
    home, node = into(add_hole(), "Effects"), node_in(scene)
    assert layout_of(tree)[0][:-1] == places and middle().min() > 0.9
    tree.links.new(layers.outputs[0], invert.inputs["Color"])
    tree.links.new(invert.outputs[0], node.inputs[0])
    tree.links.new(node.outputs[0], output)
    before = layout_of(tree)
    for hidden in (True, False):
        home.hide_render = hidden
        update()
    assert layout_of(tree) == before and middle().max() < 0.01


@pytest.mark.parametrize("how", ["grouped", "ungrouped"])
def test_a_nested_node_is_kept_up_to_date_and_not_inserted_again(scene, how):
    tree, *_ = own_compositor(scene)
    hole, node = add_hole(), node_in(scene)
    expected, count = render(), len(tree.nodes)
    if how == "grouped":
        group_node(node)
    else:
        node.node_tree = next(n.node_tree for n in node.node_tree.nodes if n.type == "GROUP")
        bpy.data.orphans_purge()
    assert psnr(render(), expected) > 60 and len(tree.nodes) == count and said() == []
    api.set_values(hole, debug="falloff")
    assert psnr(render(), expected) < 20
    bpy.data.objects.remove(hole)
    update()
    bpy.data.orphans_purge(do_recursive=True)
    assert middle().min() > 0.9 and not [
        g for g in bpy.data.node_groups if "swirl_format" in g and g.users
    ]


def test_switching_the_nodes_off_is_respected(scene):
    tree, *_ = with_invert(scene)
    add_hole()
    if not compat.IS_5:
        scene.use_nodes = False
    elif hasattr(scene, "compositor_effects"):
        scene.compositor_effects[0].enable_for_render = False
    else:
        scene.render.use_compositing = False
    before = layout_of(tree)
    api.set_values(use_glow=True)
    assert render()[2, 2, 0] > 0.9 and layout_of(tree) == before
    mend("do not render")
    assert render()[2, 2, 0] < 0.1


def test_file_outputs_and_mattes_keep_the_unbent_image(scene):
    tree, layers, invert, _ = with_invert(scene)
    kinds = ("CompositorNodeOutputFile", "CompositorNodeCryptomatteV2", "CompositorNodeOutputFile")
    for kind, source in zip(kinds, (layers, layers, invert), strict=True):
        node = tree.nodes.new(kind)
        if hasattr(node, "file_output_items"):
            node.file_output_items.new("RGBA", "Image")
        tree.links.new(source.outputs[0], node.inputs[0])
    before = layout_of(tree)[1]
    add_hole()
    assert [link[2] for link in set(before) - set(layout_of(tree)[1])] == [
        "Group Output" if compat.IS_5 else "Composite"
    ]


def state_of(scene):
    trees = [t for t in compat.compositor_trees(scene) if compat.compositor_runs(scene, t)]
    stamps = [
        k for block in (scene, *scene.view_layers, *trees) for k, _ in block.items() if "swirl" in k
    ]
    return (
        scene.view_layers[0].use_pass_z,
        stamps,
        trees,
        [*map(layout_of, trees)],
        [*bpy.data.node_groups],
    )


@pytest.mark.parametrize("tree", ["none", "own", "shared"])
def test_the_last_effect_leaves_the_file_as_it_was(scene, tree):
    if tree != "none":
        with_invert(scene)
    scenes = [scene, scene.copy()] if tree == "shared" else [scene]
    before = list(map(state_of, scenes))
    add_hole()
    assert scene.view_layers[0].use_pass_z
    assert [state_of(other)[3] for other in scenes[1:]] == [other[3] for other in before[1:]]
    bpy.ops.object.delete()
    update()
    bpy.data.orphans_purge(do_recursive=True)
    assert list(map(state_of, scenes)) == before


@pytest.mark.parametrize("near_layer", [0, 1])
def test_depth_is_the_nearest_of_the_layers_in_the_image(scene, near_layer):
    scene.render.film_transparent = True
    homes = (
        into(glowing_plane((0, 1, 0), (0, -2, 0), 0.6), "Near"),
        into(glowing_plane((1, 1, 1), (0, 4, 0), 12), "Far"),
    )
    scene.view_layers.new("Second")
    tree, first, output = own_compositor(scene)
    nodes, over = (
        (first, tree.nodes.new("CompositorNodeRLayers")),
        tree.nodes.new("CompositorNodeAlphaOver"),
    )
    under, above = (socket for socket in over.inputs if socket.type == "RGBA")
    for index, (node, layer) in enumerate(zip(nodes, scene.view_layers, strict=True)):
        node.scene, node.layer = scene, layer.name
        layer.layer_collection.children[homes[index == near_layer].name].exclude = True
        tree.links.new(node.outputs[0], above if index == near_layer else under)
    tree.links.new(over.outputs[0], output)
    hole = add_hole()
    assert middle() == pytest.approx((0, 1, 0), abs=0.01) and said() == []
    hole.location.y = -3
    assert middle().max() < 0.01


def test_footage_is_not_masked_by_a_render_that_is_not_shown(scene, tmp_path):
    glowing_plane((0, 1, 0), (0, -2, 0), 0.6)
    scene.render.resolution_x = scene.render.resolution_y = 16
    tree, *_ = own_compositor(scene)
    add_hole(hole_radius=0.2)
    clip = tree.nodes.new("CompositorNodeMovieClip")
    clip.clip = bpy.data.movieclips.load(str(write_movie(tmp_path, 60)))
    tree.links.new(clip.outputs[0], node_in(scene).inputs[0])
    found = render(60)
    assert found[8, 8, 0] < 0.01 < 0.1 < found[0, 0, 0] and not scene.view_layers[0].use_pass_z


@pytest.mark.parametrize("how", ["instance", "background set"])
def test_an_instanced_hole_renders_where_it_stands(scene, how):
    hole = add_hole()
    hole.location = (0.5, 0, 0.3)
    expected = find_hole(render())[0]
    home = into(hole, "Effects", linked=False)
    if how == "instance":
        home.instance_offset, hole.location, empty = (1, 1, 1), (1.15, 1, 0.95), instance_of(home)
        empty.location.x, empty.rotation_euler.y, empty.scale = 0.4, -math.pi / 2, (2, 2, 2)
    else:
        scene.background_set = bpy.data.scenes.new("Set")
        scene.background_set.collection.children.link(home)
    assert (
        find_hole(render_on_farm(1, 1)[0])[0] == pytest.approx(expected, abs=0.1) and said() == []
    )


def test_scenes_that_share_a_true_hole_each_keep_their_sky(scene):
    _, background = plain_world((0.8, 0.1, 0.1))
    api.set_values(api.add_effect("schwarzschild"), time_scale=0)
    red = render(1)
    bpy.ops.scene.new(type="LINK_COPY")
    plain_world((0.1, 0.1, 0.8))
    blue = render(1)
    bpy.context.window.scene = scene
    assert psnr(render_on_farm(1, 1)[0], red) > 60 and psnr(red, blue) < 15
    color = background.inputs["Color"]
    for frame, value in ((2, (0.1, 0.1, 0.8, 1)), (1, (0.8, 0.1, 0.1, 1))):
        color.default_value = value
        color.keyframe_insert("default_value", frame=frame)
    assert psnr(render_on_farm(1, 2)[1], blue) > 45


def test_an_edit_in_a_library_shows_on_opening(scene, tmp_path):
    library, work = str(tmp_path / "library.blend"), str(tmp_path / "shot.blend")
    into(add_hole(), "Effects")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    shot(SIZE)
    bpy.ops.wm.link(directory=f"{library}/Collection/", filename="Effects")
    bpy.ops.wm.save_as_mainfile(filepath=work)
    bpy.ops.wm.open_mainfile(filepath=library)
    api.set_values(bpy.data.objects["Black Hole"], use_glow=True)
    expected = render(1)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=work)
    assert psnr(render(), expected) > 60


def test_markers_make_no_dependency_cycle(scene, capfd):
    scene.timeline_markers.new("Cut", frame=1).camera = scene.camera
    add_hole()
    assert middle().max() < 0.01
    ctypes.CDLL(None).fflush(None)
    assert "cycle" not in "".join(capfd.readouterr())


def bypass(scene):
    node = node_in(scene)
    node.id_data.links.new(node.inputs[0].links[0].from_socket, node.outputs[0].links[0].to_socket)


def clear_drivers(scene):
    for group in bpy.data.node_groups:
        group.animation_data_clear()


MISHAPS = {
    "bypassed": bypass,
    "muted": lambda scene: setattr(node_in(scene), "mute", True),
    "Depth pass": lambda scene: setattr(scene.view_layers[0], "use_pass_z", False),
    "Compositing is off": lambda scene: setattr(scene.render, "use_compositing", False),
    "was edited": clear_drivers,
}


@pytest.mark.parametrize("words", MISHAPS)
def test_what_spoils_a_render_is_named_and_mended(scene, words):
    glowing_plane((0, 1, 0), (0.3, -1, 0), 0.4)
    add_hole()
    expected = render()
    assert said() == []
    MISHAPS[words](scene)
    mend(words)
    assert psnr(render(), expected) > 60


def test_an_unknown_effect_keeps_rendering_and_holds_no_other_up(scene):
    first = add_hole(radius=0.15)
    first.location.x, first["swirl_effect"] = -1, "wormhole"
    add_hole(radius=0.15).location.x = 1
    picture = render()
    assert find_hole(picture[:, :48])[1] == pytest.approx(find_hole(picture[:, 48:])[1], abs=0.3)
    mend("'wormhole'")
    assert render()[:, :48, :3].min() > 0.9
