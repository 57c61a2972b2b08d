"""A screen effect that Cycles traces: a lens that turns rays, and a lamp that only lights.

The lens is three crossed discs, so that one faces any ray's start. The first faces the camera.
"""

import math
from functools import partial
from typing import ClassVar

import bpy
from bpy.types import Material, NodeSocket, NodeTree, Object
from mathutils import Matrix

from .. import compat
from ..compiler.linking import link, with_clamped_inputs
from ..model.effect import is_traced
from ..scene import parts
from ..scene.animation.drivers import driven_terms, variables_of
from ..scene.component import Copy, Look
from ..scene.compositor.view import IS_CYCLES
from ..scene.nodes import modifiers
from ..scene.nodes.builder import NodeBuilder, Wire, declare_sockets
from ..scene.nodes.generated import shared_group
from ..scene.nodes.materials import helper_material
from ..scene.state import plates

_MIRROR = (1.0, 1.0, -1.0)
_MIN_AXIS_COSINE = 0.57  # One of three axes is always this near to any direction.
_IN_OWN_SPACE: dict[str, Wire] = {
    "u_view_has_camera": 1.0,
    "u_view_pole": (0.0, 0.0, -1.0),
    "u_view_meridian": (1.0, 0.0, 0.0),
}
_LENS_HOOKS = ("traced_light", "traced_position", "traced_direction")
_LAMP_HOOKS = ("traced_lamp",)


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
    """Converts a point or a vector from the world to the shader's space, or the other way."""
    convert = partial(nodes.one, "ShaderNodeVectorTransform", vector_type=kind)
    if is_inward:
        own = convert(wire, convert_from="WORLD", convert_to="OBJECT")
        return nodes.vector_math("MULTIPLY", _MIRROR, own)
    own = nodes.vector_math("MULTIPLY", _MIRROR, wire)
    return convert(own, convert_from="OBJECT", convert_to="WORLD")


def _lens_shader(nodes: NodeBuilder, look: Look, seen: bpy.types.Node) -> NodeSocket:
    position, incoming, normal = (
        seen.outputs[name] for name in ("Position", "Incoming", "True Normal")
    )
    traveled = nodes.add("ShaderNodeLightPath").outputs["Ray Length"]
    origin = nodes.vector_math("MULTIPLY_ADD", incoming, traveled, position)
    start, point = (_between(nodes, each, "POINT", True) for each in (origin, position))
    given = {"start": start, "point": point, **_IN_OWN_SPACE}
    light, lost, place, way = parts.new_hooks_node(nodes, look, _LENS_HOOKS, given).outputs
    bent = _between(nodes, place, "POINT", False), _between(nodes, way, "VECTOR", False)
    portal = nodes.one("ShaderNodeBsdfRayPortal", nodes.math("SUBTRACT", 1.0, lost), *bent)
    home = nodes.vector_math(
        "NORMALIZE", nodes.vector_math("SUBTRACT", origin, nodes.one("ShaderNodeObjectInfo"))
    )
    faces = nodes.math("ABSOLUTE", nodes.vector_math("DOT_PRODUCT", home, normal))
    approaches = nodes.math("GREATER_THAN", nodes.vector_math("DOT_PRODUCT", home, incoming), 0.0)
    is_bent = nodes.math(
        "GREATER_THAN", nodes.math("MULTIPLY", faces, approaches), _MIN_AXIS_COSINE
    )
    clear = nodes.one("ShaderNodeBsdfTransparent")
    return nodes.one(
        "ShaderNodeMixShader", is_bent, clear, nodes.one("ShaderNodeAddShader", light, portal)
    )


def _new_material(look: Look, is_lamp: bool) -> Material:
    material = helper_material(".Disc Light" if is_lamp else ".Lens")
    material.surface_render_method = "BLENDED"
    compat.sample_as_light(material, is_lamp)
    nodes = NodeBuilder(material.node_tree)
    seen, clear = nodes.add("ShaderNodeNewGeometry"), nodes.one("ShaderNodeBsdfTransparent")
    if is_lamp:
        given = {"point": _between(nodes, seen.outputs["Position"], "POINT", True)}
        light = parts.new_hooks_node(nodes, look, _LAMP_HOOKS, given).outputs[0]
        shader = nodes.one("ShaderNodeAddShader", light, clear)
    else:
        shader = _lens_shader(nodes, look, seen)
    nodes.add("ShaderNodeOutputMaterial", [shader], target="CYCLES")
    nodes.add("ShaderNodeOutputMaterial", [clear], target="EEVEE")
    nodes.arrange()
    return material


class _TracedPart(parts.PartComponent):
    is_lamp: ClassVar[bool]
    version = 2

    def applies_to(self, look: Look) -> bool:
        return "use_traced" in look.effect.by_key

    def is_wanted(self, copy: Copy) -> bool:
        """It is there whatever the engine, since a farm may render the file with Cycles."""
        return is_traced(copy.look.values)

    def frame(self, copy: Copy) -> Matrix:
        return Matrix()

    def new_object(self) -> Object:
        obj = bpy.data.objects.new(self.label, bpy.data.meshes.new(self.label))
        # Drawn as wire, it leaves Solid view's depth alone.
        obj.hide_select, obj.display_type, obj.visible_shadow = True, "WIRE", False
        obj.visible_camera = obj.visible_glossy = obj.visible_transmission = not self.is_lamp
        obj.visible_diffuse = obj.visible_volume_scatter = self.is_lamp
        return obj

    def update(self, copy: Copy, part: Object) -> None:
        look, effect, is_lamp = copy.look, copy.look.effect, self.is_lamp
        group = shared_group(
            "Lens", "GeometryNodeTree", f"traced 1 {is_lamp}", partial(_fill, is_lamp)
        )
        modifier = parts.part_modifier(part, "Lens", "traced ", group)
        if material := parts.own_material(modifier, "Material"):
            parts.update_hooks_node(material, look, _LAMP_HOOKS if is_lamp else _LENS_HOOKS)
        else:
            modifiers.set_inputs(modifier, {"Material": _new_material(look, is_lamp)})
        size = with_clamped_inputs(
            effect, link(effect, look.options), {"size": "EFFECT_traced_size"}
        )
        keys = [node.data.removeprefix("u_") for node in size.inputs]
        sources = {key: variables_of(look.owner, effect, key) for key in keys}
        [radii], variables = driven_terms(size, sources)
        radius = radii[is_lamp]
        in_cycles = radius * radius.build.term("cycles")
        modifiers.drive_input(modifier, "Radius", [in_cycles], variables | {"cycles": IS_CYCLES})


class Lens(_TracedPart):
    name = "lens"
    label = "Lens"
    is_lamp = False
    transparent_layers = 3

    def is_wanted(self, copy: Copy) -> bool:
        """No ray meets a plate, so there the compositor does the bending."""
        return super().is_wanted(copy) and not plates.is_only_over_plates(copy.obj)

    def replaces_stage(self, copy: Copy) -> bool:
        is_wanted = self.applies_to(copy.look) and self.is_wanted(copy)
        return is_wanted and self.name in parts.active_parts(copy.obj)


class DiscLight(_TracedPart):
    name = "disc"
    label = "Disc Light"
    is_lamp = True
