"""The parts of a production file: collections, instances, and a compositor of the user's own."""

import tempfile

import bpy
import numpy as np

from support.pixels import read_image
from swirl_addon import api, compat


def update():
    bpy.context.view_layer.update()


def said(scene=None):
    return [problem.message for problem in api.check_scene(scene)]


def mend(words):
    """Fixes the one problem that there is, which must say `words`."""
    [problem] = api.check_scene()
    assert words in problem.message
    assert bpy.ops.swirl.fix_problem(message=problem.message) == {"FINISHED"}
    assert said() == []


def into(obj, name, linked=True):
    home = bpy.data.collections.get(name) or bpy.data.collections.new(name)
    if linked and name not in bpy.context.scene.collection.children:
        bpy.context.scene.collection.children.link(home)
    for old in obj.users_collection:
        old.objects.unlink(obj)
    home.objects.link(obj)
    return home


def instance_of(collection):
    empty = bpy.data.objects.new("Instance", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    bpy.context.scene.collection.objects.link(empty)
    return empty


def select(*objects):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def own_compositor(scene):
    """A tree as the user would make it, its Render Layers node, and its output's socket."""
    tree = compat.new_compositor_tree(scene)
    layers = next(node for node in tree.nodes if node.type == "R_LAYERS")
    if not compat.IS_5:
        return tree, layers, tree.nodes["Composite"].inputs[0]
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    output = tree.nodes.new("NodeGroupOutput")
    output.location.x = 500
    tree.links.new(layers.outputs[0], output.inputs[0])
    return tree, layers, output.inputs[0]


def layout_of(tree):
    links = sorted((k.from_node.name, k.from_socket.name, k.to_node.name) for k in tree.links)
    return [(node.name, node.location[:], node.mute) for node in tree.nodes], links


def animation_frame(frame):
    """From Render Animation in this process."""
    scene = bpy.context.scene
    scene.frame_start = scene.frame_end = frame
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/f"
        bpy.ops.render.render(animation=True)
        return read_image(f"{folder}/f{frame:04}.exr")


def lit_size(picture):
    """Width and height of what is not black."""
    rows, columns = np.nonzero(picture[..., :3].max(axis=-1) > 0.02)
    return np.ptp(columns) + 1, np.ptp(rows) + 1
