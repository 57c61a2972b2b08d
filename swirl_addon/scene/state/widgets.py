"""Blender keeps a curve or a gradient only in a node, so each owner has a hidden group of them,
which nothing renders."""

from typing import cast

import bpy
import numpy as np
from bpy.types import ColorRamp, Node, NodeTree

from ...model.effect import Effect
from ...model.parameters import Values
from .owner import FORMAT, FORMAT_KEY, Owner, is_editable, write

EDITOR_KEY = "swirl_ramp_editor"
_SEEN_KEY = "swirl_seen"


def editor_of(owner: Owner) -> NodeTree:
    """None if it is missing."""
    return tree if isinstance(tree := owner.get(EDITOR_KEY), NodeTree) else None


def own_editor(owner: Owner) -> NodeTree:
    """A duplicate starts out sharing the original's."""
    tree = editor_of(owner)
    if not tree or tree.users - tree.use_fake_user > 1 or not is_editable(tree):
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


def _numbers(ramp: ColorRamp) -> list[float]:
    return [round(x, 6) for stop in ramp.elements for x in (stop.position, *stop.color[:3])]


def refresh_gradients(owner: Owner, effect: Effect, values: Values) -> bool:
    """Whichever of a gradient and its widget has changed sets the other. Gives whether that was
    the widget."""
    is_edited = False
    for param in map(effect.param, effect.gradients):
        if not param.is_shown(values):
            continue
        node = ensure_node(own_editor(owner), param.key, "ShaderNodeValToRGB")
        ramp, stops = cast(bpy.types.ShaderNodeValToRGB, node).color_ramp, values[param.key]
        drawn, stored = _numbers(ramp), np.ravel([(place, *rgb) for place, rgb in stops])
        if list(node.get(_SEEN_KEY, drawn)) != drawn:
            rows = np.reshape(drawn, (-1, 4)).tolist()
            write(owner, effect, {param.key: [(row[0], row[1:]) for row in rows]})
            node[_SEEN_KEY], is_edited = drawn, True
        elif len(drawn) != len(stored) or not np.allclose(drawn, stored, atol=1e-5):
            while ramp.elements[1:]:
                ramp.elements.remove(ramp.elements[-1])
            ramp.elements[0].position = stops[0][0]
            for index, (place, rgb) in enumerate(stops):
                (ramp.elements.new(place) if index else ramp.elements[0]).color = (*rgb, 1)
            node[_SEEN_KEY] = _numbers(ramp)
    return is_edited


def points_of(owner: Owner) -> list[object]:
    """Changes with any edit in its widgets."""
    found: list[object] = []
    for node in editor.nodes if (editor := editor_of(owner)) else ():
        if isinstance(node, bpy.types.ShaderNodeValToRGB):
            found += _numbers(node.color_ramp)
        elif isinstance(node, bpy.types.ShaderNodeFloatCurve):
            found += ((*p.location, p.handle_type) for p in node.mapping.curves[0].points)
    return found
