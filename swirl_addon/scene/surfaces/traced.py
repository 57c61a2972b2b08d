"""A screen effect that Cycles traces: a lens that turns rays, and a lamp that only lights.

The lens is three crossed discs, so that one faces any ray's start. The first faces the camera.
"""

import math
from functools import partial
from typing import cast

import bpy
from bpy.types import GeometryNodeTree, Material, NodesModifier, NodeSocket, NodeTree, Object

from ... import compat
from ...compiler.linking import link, with_clamped_inputs
from ..animation.drivers import drive, driven_terms, variables_of
from ..nodes.builder import NodeBuilder, Wire, declare_sockets
from ..nodes.generated import shared_group
from ..state import images
from ..state.owner import DIGEST_KEY, read, require_effect
from . import material as surface

_MIRROR = (1.0, 1.0, -1.0)
_SQUARELY = 0.57  # one of three axes is always this near to any direction
_IN_OWN_SPACE: dict[str, Wire] = {
    "u_view_has_camera": 1.0,
    "u_view_pole": (0.0, 0.0, -1.0),
    "u_view_meridian": (1.0, 0.0, 0.0),
}


def new_object(is_lamp: bool) -> Object:
    name = "Disc Light" if is_lamp else "Lens"
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    # As wire it leaves Solid view's depth alone.
    obj.hide_select, obj.display_type, obj.visible_shadow = True, "WIRE", False
    obj.visible_camera = obj.visible_glossy = obj.visible_transmission = not is_lamp
    obj.visible_diffuse = obj.visible_volume_scatter = is_lamp
    return obj


def _fill(is_lamp: bool, group: NodeTree) -> None:
    declare_sockets(group, {"Geometry": "Geometry"}, {"Radius": "Float", "Material": "Material"})
    nodes = NodeBuilder(group)
    radius, material, _ = nodes.add("NodeGroupInput").outputs
    mesh = nodes.one("GeometryNodeMeshCircle", 48, radius, fill_type="NGON")
    if not is_lamp:
        turns = ((0.0, 0.0, 0.0), (math.pi / 2, 0.0, 0.0), (0.0, math.pi / 2, 0.0))
        mesh = nodes.join(*(_turned(nodes, mesh, turn) for turn in turns))
        camera = nodes.one("GeometryNodeInputActiveCamera")
        eye = nodes.add("GeometryNodeObjectInfo", [camera], transform_space="RELATIVE")
        facing = nodes.add("FunctionNodeAlignRotationToVector", {"Vector": eye.outputs["Location"]})
        mesh = _turned(nodes, mesh, facing.outputs[0])
    nodes.add("NodeGroupOutput", [nodes.one("GeometryNodeSetMaterial", mesh, None, material)])


def _turned(nodes: NodeBuilder, mesh: Wire, rotation: Wire) -> NodeSocket:
    return nodes.add("GeometryNodeTransform", {"Geometry": mesh, "Rotation": rotation}).outputs[0]


def _between(nodes: NodeBuilder, wire: Wire, kind: str, is_inward: bool) -> NodeSocket:
    """Between the world and the shader's space."""
    spaces = dict(
        zip(
            ("convert_from", "convert_to"),
            ("WORLD", "OBJECT")[:: 1 if is_inward else -1],
            strict=True,
        )
    )
    convert = partial(nodes.one, "ShaderNodeVectorTransform", vector_type=kind, **spaces)
    mirror = partial(nodes.vector_math, "MULTIPLY", _MIRROR)
    return mirror(convert(wire)) if is_inward else convert(mirror(wire))


def _lens_shader(nodes: NodeBuilder, owner: Object, seen: bpy.types.Node) -> NodeSocket:
    position, incoming, normal = (
        seen.outputs[name] for name in ("Position", "Incoming", "True Normal")
    )
    traveled = nodes.add("ShaderNodeLightPath").outputs["Ray Length"]
    origin = nodes.vector_math("MULTIPLY_ADD", incoming, traveled, position)
    start, point = (_between(nodes, each, "POINT", True) for each in (origin, position))
    hooks = ["traced_light", "traced_position", "traced_direction"]
    given = {"start": start, "point": point, **_IN_OWN_SPACE}
    light, lost, place, way = surface.compiled_node(nodes, owner, hooks, given).outputs
    bent = _between(nodes, place, "POINT", False), _between(nodes, way, "VECTOR", False)
    portal = nodes.one("ShaderNodeBsdfRayPortal", nodes.math("SUBTRACT", 1.0, lost), *bent)
    home = nodes.vector_math(
        "NORMALIZE", nodes.vector_math("SUBTRACT", origin, nodes.one("ShaderNodeObjectInfo"))
    )
    faces = nodes.math("ABSOLUTE", nodes.vector_math("DOT_PRODUCT", home, normal))
    approaches = nodes.math("GREATER_THAN", nodes.vector_math("DOT_PRODUCT", home, incoming), 0.0)
    is_bent = nodes.math("GREATER_THAN", nodes.math("MULTIPLY", faces, approaches), _SQUARELY)
    clear = nodes.one("ShaderNodeBsdfTransparent")
    return nodes.one(
        "ShaderNodeMixShader", is_bent, clear, nodes.one("ShaderNodeAddShader", light, portal)
    )


def _new_material(owner: Object, is_lamp: bool) -> Material:
    material = surface.helper_material(".Disc Light" if is_lamp else ".Lens")
    material.surface_render_method = "BLENDED"
    compat.sample_as_light(material, is_lamp)
    nodes = NodeBuilder(material.node_tree)
    seen, clear = nodes.add("ShaderNodeNewGeometry"), nodes.one("ShaderNodeBsdfTransparent")
    if is_lamp:
        given = {"point": _between(nodes, seen.outputs["Position"], "POINT", True)}
        light = surface.compiled_node(nodes, owner, ["traced_lamp"], given).outputs[0]
        shader = nodes.one("ShaderNodeAddShader", light, clear)
    else:
        shader = _lens_shader(nodes, owner, seen)
    nodes.add("ShaderNodeOutputMaterial", [shader], target="CYCLES")
    nodes.add("ShaderNodeOutputMaterial", [clear], target="EEVEE")
    nodes.arrange()
    return material


def refresh(obj: Object, is_lamp: bool) -> None:
    effect = require_effect(owner := obj.parent)
    options = effect.chosen(read(owner, effect)[0])
    stamp = repr((owner, effect.digest, options, images.shown(owner)))
    if obj.get(DIGEST_KEY) == stamp and obj.modifiers:
        return
    name, digest = "Swirl FX Lens", f"traced 1 {is_lamp}"
    modifier = cast(NodesModifier, obj.modifiers.get(name) or obj.modifiers.new(name, "NODES"))
    group = shared_group("Lens", "GeometryNodeTree", digest, partial(_fill, is_lamp))
    modifier.node_group = cast(GeometryNodeTree, group)
    compat.set_modifier_input(modifier, "Material", _new_material(owner, is_lamp))
    size = with_clamped_inputs(effect, link(effect, options), {"size": "EFFECT_traced_size"})
    keys = (node.data.removeprefix("u_") for node in size.inputs)
    [radii], variables = driven_terms(size, {k: variables_of(owner, effect, k) for k in keys})
    drive(*compat.modifier_input(modifier, "Radius"), radii[is_lamp], **variables)
    obj[DIGEST_KEY] = stamp
    obj.update_tag()
