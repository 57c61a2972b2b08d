"""The materials that the add-on makes, and what the user has wired in an effect's own."""

import bpy
from bpy.types import Material, NodeSocket

from ... import compat
from .. import meshes
from ..animation.drivers import driver_of
from ..state.owner import FORMAT, FORMAT_KEY
from ..state.schema import Key
from . import edits
from .builder import NodeBuilder
from .effect_node import (
    AFTER_EFFECT_KEY,
    INPUTS_KEY,
    OUTPUTS_KEY,
    effect_nodes,
    inputs_of,
    outputs_of,
)
from .supplied import SUPPLIERS, is_tile_node

HELPER_KEY = Key("helper", int)  # This marks a material that is removed once nothing uses it.


def new_material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    material.surface_render_method = "BLENDED"
    material.use_transparent_shadow = True
    compat.sample_as_light(material, True)
    # Solid view then draws nothing, and leaves the image to the draw handler.
    material.diffuse_color = (0.0, 0.0, 0.0, 0.0)
    tree = compat.node_tree_of(material)
    tree.nodes.clear()
    node = NodeBuilder(tree).add("ShaderNodeGroup", name="Swirl FX", label="Swirl FX", width=200)
    node[INPUTS_KEY] = node[OUTPUTS_KEY] = ""
    return material


def helper_material(name: str) -> Material:
    """Makes one with no nodes, which is invisible in Solid view."""
    material = bpy.data.materials.new(name)
    material[HELPER_KEY] = material[FORMAT_KEY] = FORMAT
    material.diffuse_color = (0.0, 0.0, 0.0, 0.0)
    compat.node_tree_of(material).nodes.clear()
    return material


def _source(socket: NodeSocket) -> NodeSocket | None:
    return next((link.from_socket for link in socket.links if not link.is_muted), None)


def skipping_mix(effect: bpy.types.Node) -> bpy.types.Node | None:
    """Finds the Mix Shader with which `NodeBuilder.emit` skips the effect's empty space, unless the
    user has put something else there."""
    empty = outputs_of(effect).get("empty")
    for mix in (link.to_node for link in empty.links) if empty else ():
        clear = _source(mix.inputs[2]) if mix.type == "MIX_SHADER" else None
        if clear and clear.node.type == "BSDF_TRANSPARENT":
            color = clear.node.inputs[0]
            if not color.is_linked and tuple(color.default_value)[:3] == (1, 1, 1):
                return mix
    return None


def cutting_mixes(material: Material) -> list[bpy.types.Node]:
    """Finds the skipping Mix Shaders that would cut off what the user has wired in."""
    found = []
    for node in effect_nodes(material):
        if (mix := skipping_mix(node)) and not mix.mute and not is_shown_plainly(material, node):
            found.append(mix)
    return found


def is_shown_plainly(material: Material, node: bpy.types.Node) -> bool:
    """Tells whether the node's outputs reach the material's as they did when it was made."""
    output = material.node_tree.get_output_node("ALL")
    total = output and _source(output.inputs[0])
    total = _source(total.node.inputs[0]) if total and AFTER_EFFECT_KEY in total.node else total
    if total and total.node == skipping_mix(node):
        total = _source(total.node.inputs[1])
    if not total or total.node.type != "ADD_SHADER" or node.mute or len(node.outputs) < 2:
        return False
    emission, clear = map(_source, total.node.inputs)
    if emission and emission.node.type == "EMISSION":  # Format 1 has this node.
        color, strength = emission.node.inputs[:2]
        is_animated = edits.holds_users_work(emission.node) or driver_of(strength, "default_value")
        is_plain = strength.default_value == 1 and not (strength.is_linked or is_animated)
        emission = _source(color) if is_plain else None
    through = clear and clear.node.type == "BSDF_TRANSPARENT" and _source(clear.node.inputs[0])
    return [emission, through] == node.outputs[:2]


def is_mesh_uv(source: NodeSocket) -> bool:
    if source.node.type == "TEX_COORD":
        return source.identifier == "UV"
    return getattr(source.node, "uv_map", "") == meshes.PROJECTED_UVS


def _is_supplied(key: str, source: NodeSocket | None) -> bool:
    """Tells whether an input is fed as the add-on feeds it."""
    if source is None:
        return True
    if key != "uv":
        return key in SUPPLIERS and source.node.type in ("GROUP", "ATTRIBUTE")
    if is_tile_node(source.node):
        return _is_supplied(key, _source(source.node.inputs[0]))
    return is_mesh_uv(source)


def is_rewired(material: Material) -> bool:
    """Tells whether the user's own nodes change what the effect's parameters give."""
    node = next((each for each in effect_nodes(material) if is_shown_plainly(material, each)), None)
    if node is None:
        return True
    return not all(_is_supplied(key, _source(socket)) for key, socket in inputs_of(node).items())


def read_projected_uvs(material: Material) -> None:
    nodes = NodeBuilder(material.node_tree)
    for socket in (inputs_of(node)["uv"] for node in effect_nodes(material)):
        if (old := _source(socket)) and is_tile_node(old.node):
            socket = old.node.inputs[0]
        if (old := _source(socket)) and old.node.type == "TEX_COORD":
            new = nodes.add(
                "ShaderNodeUVMap", uv_map=meshes.PROJECTED_UVS, location=old.node.location
            )
            nodes.connect(new.outputs[0], socket)
            if not any(each.is_linked for each in old.node.outputs):
                nodes.tree.nodes.remove(old.node)
