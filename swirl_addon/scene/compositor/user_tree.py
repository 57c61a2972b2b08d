"""Finds the add-on's node in the user's compositor, puts it in, and takes it out again.

Whatever else is made or switched on for it is stamped, so that exactly that can be undone.
"""

from collections.abc import Iterable, Iterator
from typing import cast

import bpy
from bpy.types import (
    CompositorNodeGroup,
    CompositorNodeTree,
    Node,
    NodeLink,
    NodeSocket,
    NodeTree,
    Scene,
    ViewLayer,
)
from idprop.types import IDPropertyGroup

from ... import compat
from ...activity import ACTIVITY
from ...compat import RenderLayers
from ...errors import SwirlError
from ..nodes import edits, generated
from ..nodes.builder import bypass, group_of, upstream
from ..state import survey
from ..state.owner import DIGEST_KEY, FORMAT, FORMAT_KEY, is_editable
from ..state.schema import Key
from . import chain

# Group nodes, from one in a scene's own tree down to the add-on's.
Path = list[CompositorNodeGroup]
_MADE_KEY, _DEPTH_KEY = Key("made", bool), Key("depth_pass", bool)
_FORKED_KEY = Key("forked_from", IDPropertyGroup)
WINDOW_KEY = Key("window", str)  # This is on the nodes that add a second render to the image.
# This is on a node that only saves what the add-on's node gives, and may leave with it.
SAVES_KEY = Key("passes_file", bool)
_RENDERS = ("R_LAYERS", "GROUP_INPUT")
# These need the image as it was rendered.
_BEFORE_US = ("CompositorNodeDenoise", "CompositorNodeCryptomatte", "CompositorNodeOutputFile")
_FACTORY_NODES = ("R_LAYERS", "REROUTE", "COMPOSITE", "VIEWER")
_GAP = 220


def paths(scene: Scene) -> list[Path]:
    """Finds the path to each copy of the add-on's node, however deeply the user has grouped it."""

    def under(tree: NodeTree) -> Iterator[Path]:
        for node in tree.nodes:
            if isinstance(node, CompositorNodeGroup) and (group := node.node_tree):
                if chain.is_chain(group):
                    yield [node]
                elif DIGEST_KEY not in group:
                    yield from ([node, *rest] for rest in under(group))

    return [path for tree in compat.compositor_trees(scene) for path in under(tree)]


def require_local(scene: Scene) -> None:
    if not all(map(is_editable, (scene, *compat.compositor_trees(scene)[:1]))):
        raise SwirlError("The scene's compositor is linked from another file: make it local first")


def editable_tree(scene: Scene) -> NodeTree:
    """Gives the scene's first tree, made if there is none. Blender refuses to render a new one
    until it has an output."""
    require_local(scene)
    tree = next(iter(compat.compositor_trees(scene)), None)
    if tree and compat.compositor_runs(scene, tree):
        return tree
    # Nodes that the user has switched off must not come back on with ours.
    if tree and not compat.IS_5 and any(node.type not in _FACTORY_NODES for node in tree.nodes):
        return tree
    tree = compat.new_compositor_tree(scene)
    for made in (tree, *tree.nodes):
        made[_MADE_KEY] = True
    return tree


def has_users_nodes(scene: Scene) -> bool:
    """Tells whether compositing would do anything that the user has set up."""
    trees = (tree for tree in compat.compositor_trees(scene) if compat.compositor_runs(scene, tree))
    nodes = (node for tree in trees for node in tree.nodes if WINDOW_KEY not in node)
    others = (node for node in nodes if not chain.is_chain(getattr(node, "node_tree", None)))
    return any(node.type not in (*_FACTORY_NODES, "GROUP_INPUT", "GROUP_OUTPUT") for node in others)


def _made(tree: NodeTree, kind: str, x: float) -> Node:
    node = tree.nodes.new(kind)
    node[_MADE_KEY], node.location, node.select = True, (x, 0), False
    return node


def _outputs(tree: NodeTree) -> list[Node]:
    """Lists the tree's output nodes, with the active one first."""
    found = (node for node in tree.nodes if node.type in ("GROUP_OUTPUT", "COMPOSITE"))
    return sorted(found, key=lambda n: not getattr(n, "is_active_output", n.inputs[0].is_linked))


def output_of(tree: NodeTree) -> NodeSocket:
    """Gives the socket that takes the finished image."""
    sides = (getattr(item, "in_out", "") for item in tree.interface.items_tree)
    if compat.IS_5 and "OUTPUT" not in sides:
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    kind = "NodeGroupOutput" if compat.IS_5 else "CompositorNodeComposite"
    socket = (_outputs(tree) or [_made(tree, kind, 3 * _GAP)])[0].inputs[0]
    if not socket.is_linked:
        tree.links.new(render_layers(tree).outputs["Image"], socket)
    return socket


def render_layers(tree: NodeTree) -> Node:
    found = [n for n in tree.nodes if isinstance(n, RenderLayers) and WINDOW_KEY not in n]
    left = min((node.location_absolute.x for node in tree.nodes), default=0) - 1.5 * _GAP
    used = (node for node in found if any(socket.is_linked for socket in node.outputs))
    if found:
        return next(used, found[0])
    made = cast(RenderLayers, _made(tree, RenderLayers.__name__, left))
    # A new one reads the window's scene.
    made.scene = next(
        (s for s in bpy.data.scenes if tree in compat.compositor_trees(s)), made.scene
    )
    return made


def reaches_output(path: Path) -> bool:
    def reaches(node: Node) -> bool:
        outputs = _outputs(node.id_data)[:1]
        return not node.mute and any(node in upstream(output.inputs[0]) for output in outputs)

    return all(map(reaches, path)) and path[-1].inputs[0].is_linked


def renders_feeding(path: Path) -> list[Node]:
    """Finds the Render Layers nodes behind the image that comes in, or the Group Input that is
    one."""
    found, sockets = [], [path[-1].inputs[0]]
    for outer in (*path[-2::-1], None):
        nodes = dict.fromkeys(node for socket in sockets for node in upstream(socket))
        own = (node for node in nodes if WINDOW_KEY not in node)
        found += [n for n in own if n.type == "R_LAYERS" or (n.type in _RENDERS and not outer)]
        sockets = outer.inputs[:] if outer and any(n.type == "GROUP_INPUT" for n in nodes) else []
    return found


def layer_of(render: Node, scene: Scene) -> ViewLayer:
    layers = (getattr(render, "scene", None) or scene).view_layers
    return layers.get(getattr(render, "layer", "")) or layers[0]


def enable_depth(layer: ViewLayer) -> None:
    if not layer.use_pass_z and is_editable(layer.id_data):
        layer.use_pass_z = layer[_DEPTH_KEY] = True
        if survey.is_users_scene(layer.id_data):
            ACTIVITY.tell(
                f"The Depth pass of {layer.name!r} is now on, so that near objects stay unbent"
            )


def _is_source(node: Node) -> bool:
    """Tells whether the node is a source of the frame. A still image counts as one if it is a
    plate, but not if it is a title or a mask."""
    if node.type != "IMAGE":
        return node.type in (*_RENDERS, "MOVIECLIP")
    readers = (link.to_socket for link in node.outputs[0].links)
    return any(
        r.node.type == "ALPHAOVER" and r == next(s for s in r.node.inputs if s.type == "RGBA")
        for r in readers
    )


def _is_aside(link: NodeLink) -> bool:
    """Tells whether the link brings the add-on's node a pass or a plate, or saves what it gives."""
    reader = link.to_node
    is_ours = chain.is_chain(getattr(reader, "node_tree", None))
    return SAVES_KEY in reader or (is_ours and link.to_socket != reader.inputs[0])


def _earliest_whole_image(tree: NodeTree) -> tuple[NodeSocket, list[NodeSocket]]:
    """Finds the first socket that all of the frame passes through on its way to the output, and
    past which nothing but the output is changed. Gives it with its readers on that way."""
    output = output_of(tree)
    links = [link for link in tree.links if not link.is_muted and not _is_aside(link)]
    on_the_way = {output.node, *upstream(output)}
    links_on_the_way = [link for link in links if link.to_node in on_the_way]

    def downstream(nodes: Iterable[Node], but: NodeSocket | None = None) -> set[Node]:
        found, size = set(nodes), 0
        while size < (size := len(found)):
            found |= {k.to_node for k in links if k.from_node in found and k.from_socket != but}
        return found

    def readers(socket: NodeSocket) -> list[NodeSocket]:
        return [link.to_socket for link in links_on_the_way if link.from_socket == socket]

    def will_do(socket: NodeSocket) -> bool:
        changed = downstream(reader.node for reader in readers(socket))
        is_whole = output.node not in downstream(sources, but=socket)
        return is_whole and not any(node.bl_idname.startswith(_BEFORE_US) for node in changed)

    sources = list(filter(_is_source, on_the_way))
    sockets = (
        s for node in upstream(output) for s in node.outputs if s.type == "RGBA" and readers(s)
    )
    last = output.links[0].from_socket
    fitting = [socket for socket in sockets if sources and will_do(socket)]
    return (fitting[-1], readers(fitting[-1])) if fitting else (last, [output])


def _splice(tree: NodeTree, node: Node, source: NodeSocket, readers: list[NodeSocket]) -> None:
    """Links the node in between a socket and its readers. It takes the first free place beside its
    source, since the user's nodes stay where they are."""
    x, y = source.node.location_absolute
    x += source.node.width + 40
    others = [n for n in tree.nodes if n != node and n.type != "FRAME"]
    near = [n.location_absolute.y for n in others if -n.width < n.location_absolute.x - x < 160]
    while any(-_GAP < top - y < 2 * _GAP for top in near):
        y += 40
    node.parent, node.location, node.select = None, (x, y), False
    for reader in readers:
        tree.links.new(node.outputs[0], reader)
    tree.links.new(source, node.inputs[0])


def insert_early(tree: NodeTree, node: Node) -> None:
    """Inserts the node ahead of glare and grading."""
    _splice(tree, node, *_earliest_whole_image(tree))


def insert_last(tree: NodeTree, node: Node) -> None:
    output = output_of(tree)
    _splice(tree, node, output.links[0].from_socket, [output])


def _only_saves(saver: Node, node: Node) -> bool:
    """Tells whether it is a File Output of the add-on's that the user has added nothing to."""
    if SAVES_KEY not in saver or edits.holds_users_work(saver):
        return False
    named = [socket for socket in saver.inputs if socket.name]
    is_ours = (socket.name in node.outputs for socket in named)
    sources = (link.from_node for socket in named for link in socket.links)
    return all(is_ours) and all(source == node for source in sources)


def feeds_users_nodes(node: Node) -> bool:
    """Tells whether the user has wired one of its passes to a node of their own."""
    readers = (link.to_node for socket in node.outputs[1:] for link in socket.links)
    return any(SAVES_KEY not in reader for reader in readers)


def remove(node: Node) -> None:
    """Joins what the node stood between."""
    tree = node.id_data
    for reader in {link.to_node for socket in node.outputs for link in socket.links}:
        if _only_saves(reader, node):
            tree.nodes.remove(reader)
    bypass(node)


def own_tree(scene: Scene, tree: NodeTree) -> NodeTree:
    """Gives the tree, or gives the scene a copy of it if another scene has the same tree."""
    others = [s for s in bpy.data.scenes if s != scene and tree in compat.compositor_trees(s)]
    if not others:
        return tree
    fork = tree.copy()
    for node in fork.nodes:
        if isinstance(node, RenderLayers) and node.scene in others:
            node.scene, node.layer = scene, node.layer
    compat.replace_compositor_tree(scene, tree, fork)
    fork[_FORKED_KEY] = {"tree": tree, "fingerprint": generated.fingerprint(fork)}
    return fork


def own_path(scene: Scene, path: Path) -> Path:
    """Gives the same path to a chain that no other scene uses, and copies groups to make it so."""
    others = (other for other in bpy.data.scenes if other != scene)
    if all(group_of(found[-1]) != group_of(path[-1]) for other in others for found in paths(other)):
        return path
    tree, owned = own_tree(scene, path[0].id_data), []
    for name in [node.name for node in path]:
        owned.append(node := cast(CompositorNodeGroup, tree.nodes[name]))
        tree = node.node_tree = cast(CompositorNodeTree, group_of(node).copy())
    return owned


def undo(scene: Scene, tree: NodeTree) -> None:
    """Undoes what was done for the add-on's node after it has left, except what the user has built
    on."""
    if any(WINDOW_KEY in n or chain.is_chain(getattr(n, "node_tree", None)) for n in tree.nodes):
        return
    forked = tree.get(_FORKED_KEY, {})
    if is_made := _MADE_KEY in tree and all(_MADE_KEY in node for node in tree.nodes):
        compat.replace_compositor_tree(scene, tree, None)
    elif forked.get("tree") and forked["fingerprint"] == generated.fingerprint(tree):
        compat.replace_compositor_tree(scene, tree, forked["tree"])
    for node in [node for node in tree.nodes if _MADE_KEY in node]:
        del node[_MADE_KEY]
        if not is_made and not any(s.is_linked for s in (*node.inputs, *node.outputs)):
            tree.nodes.remove(node)
    for key in (_MADE_KEY, _FORKED_KEY):
        if key in tree:
            del tree[key]
    if not (tree.users or tree.is_embedded_data):
        tree[FORMAT_KEY] = FORMAT  # It is then removed with the add-on's other unused data.
    release_depth()


def release_depth() -> None:
    trees = ((scene, tree) for scene in bpy.data.scenes for tree in compat.compositor_trees(scene))
    depths = ((s, k) for s, tree in trees for k in tree.links if k.from_socket.name == "Depth")
    read = {layer_of(link.from_node, s) for s, link in depths if link.from_node.type == "R_LAYERS"}
    for layer in (layer for scene in bpy.data.scenes for layer in scene.view_layers):
        if _DEPTH_KEY in layer and layer not in read and is_editable(layer.id_data):
            layer.use_pass_z = False
            del layer[_DEPTH_KEY]
