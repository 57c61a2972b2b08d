"""Blender keeps a curve or a gradient only in a node, so each owner has a hidden group of them,
which nothing renders."""

import bpy
from bpy.types import ColorRamp, Node, NodeTree

from .owner import FORMAT, FORMAT_KEY, Owner, is_editable
from .schema import Key

EDITOR_KEY = Key("ramp_editor", NodeTree)


def editor_of(owner: Owner) -> NodeTree | None:
    return EDITOR_KEY.on(owner)


def has_own_editor(owner: Owner) -> bool:
    """Tells whether the owner has widgets that no other shares. A duplicate starts out sharing the
    original's."""
    tree = editor_of(owner)
    return tree is not None and tree.users - tree.use_fake_user == 1 and is_editable(tree)


def own_editor(owner: Owner) -> NodeTree:
    tree = editor_of(owner)
    if not (tree and has_own_editor(owner)):
        tree = (
            tree.copy() if tree else bpy.data.node_groups.new(".Swirl FX Ramps", "ShaderNodeTree")
        )
        owner[EDITOR_KEY], tree[FORMAT_KEY] = tree, FORMAT
        owner.update_tag()
    return tree


def ensure_node(editor: NodeTree, name: str, kind: str) -> Node:
    if name not in editor.nodes:
        node = editor.nodes.new(kind)
        node.name, node.label, node.location.x = name, name.title(), 300 * len(editor.nodes)
    return editor.nodes[name]


def stops_of(ramp: ColorRamp) -> list[float]:
    return [round(x, 6) for stop in ramp.elements for x in (stop.position, *stop.color[:3])]


def points_of(owner: Owner) -> list[object]:
    """Gives the points of the owner's widgets, which change with any edit in them."""
    found: list[object] = []
    editor = editor_of(owner)
    if editor is None:
        return found
    for node in editor.nodes:
        if isinstance(node, bpy.types.ShaderNodeValToRGB):
            found += stops_of(node.color_ramp)
        elif isinstance(node, bpy.types.ShaderNodeFloatCurve):
            found += ((*p.location, p.handle_type) for p in node.mapping.curves[0].points)
    return found
