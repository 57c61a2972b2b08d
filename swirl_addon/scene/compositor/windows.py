"""Adds the view through each portal that has a window, from a second render."""

from functools import partial
from typing import cast

import bpy
from bpy.types import CompositorNodeGroup, Node, NodeTree, Object, Scene, ViewLayer

from ... import compat
from ...compiler.gates import SOURCE_UNIFORMS, gate_function
from ..animation.drivers import Variable, drive, targets_of
from ..nodes.builder import NodeBuilder, declare_sockets
from ..nodes.generated import new_group
from ..nodes.groups import GroupLibrary
from ..state.contents import VIEW_KEY
from ..state.owner import DIGEST_KEY, PREFIX, is_editable, path_of, require_effect
from ..surfaces import attachments
from ..surfaces.exits import Link, link_of
from ..surfaces.window import aov_of
from . import cameras, user_tree, view_scene
from .pixels import alpha_of, filtered, uv_of, with_alpha
from .user_tree import WINDOW_KEY


def in_scene(scene: Scene) -> dict[Object, Link]:
    """By the window's object."""
    windows = (o for o in bpy.data.objects if o.get(attachments.KIND_KEY) == attachments.WINDOW)
    found = {obj: link_of(obj.parent) for obj in windows if scene in obj.users_scene}
    return {obj: link for obj, link in found.items() if link and link.needs_window(scene)}


def nodes_in(scene: Scene) -> list[CompositorNodeGroup]:
    nodes = (node for tree in compat.compositor_trees(scene) for node in tree.nodes)
    return [n for n in nodes if WINDOW_KEY in n and isinstance(n, CompositorNodeGroup)]


def view_of(node: Node) -> Scene | None:
    return next((getattr(link.from_node, "scene", None) for link in node.inputs[2].links), None)


def unused_views() -> list[Scene]:
    used = {view_of(node) for scene in bpy.data.scenes for node in nodes_in(scene)}
    return [s for s in bpy.data.scenes if VIEW_KEY in s and s not in used and is_editable(s)]


def _layer_with(obj: Object, scene: Scene) -> ViewLayer:
    layers = (layer for layer in scene.view_layers if layer.use and obj.name in layer.objects)
    return next(layers, scene.view_layers[0])


def _digest(window: Object, link: Link, scene: Scene) -> str:
    layer, shots = _layer_with(link.portal, scene), cameras.cuts(scene)
    camera = shots[0][1] if shots else scene.camera
    return repr(
        (window.name, link, scene, link.far_scene(scene), layer.name, shots, camera, camera.data)
    )


def refresh(scene: Scene) -> None:
    seen = in_scene(scene) if cameras.is_camera(scene.camera) else {}
    wanted = {_digest(obj, link, scene): (obj, link) for obj, link in seen.items()}
    if not all(map(is_editable, compat.compositor_trees(scene))):
        return
    for node in nodes_in(scene):
        digest, view = node.node_tree[DIGEST_KEY], view_of(node)
        follows = view and view.camera and targets_of(view.camera)
        if digest in wanted and follows and all(follows) and view.background_set:
            del wanted[digest]
        else:
            _remove(node, scene)
    for digest, (window, link) in wanted.items():
        _insert(aov_of(window), link, digest, scene)
    for node in nodes_in(scene):
        view_scene.follow_settings(view_of(node), scene)


def _remove(node: CompositorNodeGroup, scene: Scene) -> None:
    aov = node[WINDOW_KEY]
    tree = user_tree.own_tree(scene, cast(NodeTree, node.id_data))
    for each in [each for each in tree.nodes if each.get(WINDOW_KEY) == aov]:
        user_tree.remove(each)
    for layer in scene.view_layers:
        if found := layer.aovs.get(aov):
            layer.aovs.remove(found)
    user_tree.undo(scene, tree)


def _insert(aov: str, link: Link, digest: str, scene: Scene) -> None:
    tree = user_tree.own_tree(scene, user_tree.editable_tree(scene))
    user_tree.output_of(tree)
    view, layer = view_scene.new(link, scene), _layer_with(link.portal, scene)
    view_scene.follow_settings(view, scene)
    if aov not in layer.aovs:
        layer.aovs.add().name = aov
    nodes, fill = NodeBuilder(tree), partial(_fill, link, view.camera)
    group = new_group("Portal View", "CompositorNodeTree", digest, fill)
    node = nodes.add("CompositorNodeGroup", node_tree=group, label=f"Through {link.portal.name}")
    node[WINDOW_KEY] = aov
    user_tree.insert_early(tree, node)
    for index, (source, name) in enumerate(((layer, aov), (view.view_layers[0], "Image")), 1):
        render = nodes.add("CompositorNodeRLayers", scene=source.id_data, layer=source.name)
        render[WINDOW_KEY], render.hide, render.select = aov, True, False
        render.location = node.location.x - 280, node.location.y + 45 * (3 - index)
        tree.links.new(render.outputs[name], node.inputs[index])


def _fill(link: Link, camera: Object, group: NodeTree) -> None:
    declare_sockets(group, {"Image": "Color"}, dict.fromkeys(("Image", "Window", "View"), "Color"))
    nodes, function = NodeBuilder(group), gate_function("window", "source_from_pass")
    image, window, view, _ = nodes.add("NodeGroupInput").outputs
    library = GroupLibrary("CompositorNodeTree", require_effect(link.material))
    source = nodes.add("CompositorNodeGroup", node_tree=library.group_for(function))
    uv = uv_of(nodes, image)
    for wanted, socket in zip(function.inputs, source.inputs, strict=True):
        if (key := wanted.data.removeprefix("u_")) not in SOURCE_UNIFORMS:
            nodes.connect(uv if key == "uv" else window, socket)
        for index in range(SOURCE_UNIFORMS.get(key, 0)):
            held = Variable(camera, f"{path_of(PREFIX + key)}[{index}]")
            drive(socket, "default_value", "a", index, a=held)
    far = filtered(nodes, view, source.outputs[0], repeats=False)[0]
    weight = nodes.add("ShaderNodeSeparateXYZ", [window]).outputs[2]
    total = nodes.vector_math("MULTIPLY_ADD", far, weight, image)
    nodes.add("NodeGroupOutput", [with_alpha(nodes, total, alpha_of(nodes, image))])
