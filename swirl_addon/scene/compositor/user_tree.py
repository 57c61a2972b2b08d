"""Puts a node into the user's compositor tree, and takes it out again."""

import bpy
from bpy.types import NodeSocket, NodeTree, Scene

from ... import compat
from ...errors import SwirlError
from ..nodes.builder import upstream
from ..state.owner import is_editable

_GAP = 220


def editable_tree(scene: Scene) -> NodeTree:
    """The scene's tree, made if there is none."""
    tree = compat.compositor_tree(scene) or compat.new_compositor_tree(scene)
    if not (is_editable(scene) and is_editable(tree)):
        raise SwirlError("The scene's compositor is linked from another file: make it local first")
    return tree


def output_of(tree: NodeTree) -> NodeSocket:
    """The socket that takes the finished image."""
    kind = "NodeGroupOutput" if compat.IS_5 else "CompositorNodeComposite"
    outputs = [node for node in tree.nodes if node.bl_idname == kind]
    if compat.IS_5 and not any(
        getattr(i, "in_out", "") == "OUTPUT" for i in tree.interface.items_tree
    ):
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    active = [
        node for node in outputs if getattr(node, "is_active_output", node.inputs[0].is_linked)
    ]
    if not outputs:
        outputs = [tree.nodes.new(kind)]
        outputs[0].location.x = 2 * _GAP
    socket = (active or outputs)[0].inputs[0]
    if not socket.is_linked:
        tree.links.new(render_layers(tree).outputs["Image"], socket)
    return socket


def render_layers(tree: NodeTree) -> bpy.types.Node:
    found = [node for node in tree.nodes if node.bl_idname == "CompositorNodeRLayers"]
    if not found:
        found = [tree.nodes.new("CompositorNodeRLayers")]
        found[0].location = (min(node.location.x for node in tree.nodes) - _GAP - 100, -200)
    return next((node for node in found if any(s.is_linked for s in node.outputs)), found[0])


def _earliest_whole_image(tree: NodeTree) -> tuple[NodeSocket, list[NodeSocket]]:
    """The first socket that holds the whole, denoised frame, and the sockets that read it."""
    output = output_of(tree)
    nodes = list(upstream(output))
    sources = [n for n in nodes if n.bl_idname in ("CompositorNodeRLayers", "NodeGroupInput")]
    denoisers = [node for node in nodes if node.bl_idname == "CompositorNodeDenoise"]
    if len(sources) == 1 and len(denoisers) <= 1:
        image = (denoisers or sources)[0].outputs[0]
        rebuilt_from_passes = any(s.is_linked and s.type == "RGBA" for s in sources[0].outputs[1:])
        if image.is_linked and (not rebuilt_from_passes or (denoisers and nodes[0] in denoisers)):
            return image, [link.to_socket for link in image.links]
    glares = [n for n in nodes if n.bl_idname == "CompositorNodeGlare" and n.inputs[0].is_linked]
    image = (glares[-1].inputs[0] if glares else output).links[0].from_socket
    return image, [link.to_socket for link in image.links]


def _splice(
    tree: NodeTree, node: bpy.types.Node, source: NodeSocket, readers: list[NodeSocket]
) -> None:
    left = source.node.location.x + source.node.width
    for other in tree.nodes:
        if other != node and other.parent is None and other.location.x > left:
            other.location.x += _GAP
    node.location = (left + 50, source.node.location.y)
    for reader in readers:
        tree.links.new(node.outputs[0], reader)
    tree.links.new(source, node.inputs[0])


def insert_early(tree: NodeTree, node: bpy.types.Node) -> None:
    """Ahead of glare and grading."""
    _splice(tree, node, *_earliest_whole_image(tree))


def insert_last(tree: NodeTree, node: bpy.types.Node) -> None:
    output = output_of(tree)
    _splice(tree, node, output.links[0].from_socket, [output])


def remove(tree: NodeTree, node: bpy.types.Node) -> None:
    """Joins what the node stood between."""
    for source in node.inputs[0].links if node.inputs else ():
        for reader in [link.to_socket for link in node.outputs[0].links]:
            tree.links.new(source.from_socket, reader)
    tree.nodes.remove(node)


def scenes_using(tree: NodeTree) -> list[Scene]:
    return [scene for scene in bpy.data.scenes if compat.compositor_tree(scene) == tree]
