"""The quads that the add-on adds, which a modifier keeps large enough for their effect.

An attribute marks their vertices, so that it leaves alone whatever is joined to them.
"""

from typing import cast

import bpy
import numpy as np
from bpy.types import Material, Mesh, NodesModifier, NodeTree, Object

from .. import compat
from ..model.parameters import Role, Value
from . import meshes
from .animation.drivers import Variable, variables_of
from .nodes import modifiers
from .nodes.builder import NodeBuilder, Wire, declare_sockets
from .nodes.generated import shared_group
from .state.owner import path_of, require_effect
from .state.schema import Key

REACH_KEY = Key("reach", float)  # This is how many times its usual size the quad must be.
# For each vertex, this holds its u from the middle, and the reach and the aspect that it lies at.
MARK = "swirl_quad"
_DIGEST = "quad 1"
_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


def square(name: str, size: float) -> Mesh:
    """Makes a square mesh that lies flat in XY."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([((u - 0.5) * size, (v - 0.5) * size, 0) for u, v in _CORNERS], [], [range(4)])
    mesh.uv_layers.new().uv.foreach_set("vector", [part for corner in _CORNERS for part in corner])
    return mesh


def new_quad(name: str, size: float, material: Material) -> Object:
    quad = bpy.data.objects.new(name, square(name, size))
    quad.active_material, quad.color = material, (1.0, 1.0, 1.0, 0.0)
    quad.display.show_shadows = False
    mark(quad, material)
    return quad


def mark(obj: Object, material: Material, reach: float = 1.0, aspect: float = 1.0) -> None:
    mesh, loops = obj.data, meshes.loops_with(obj, material)
    marks = np.zeros((len(mesh.vertices), 3), np.float32)
    corners = meshes.corner_vertices(mesh)[loops]
    marks[corners] = 0, reach, aspect
    if uvs := meshes.render_uvs(mesh):
        marks[corners, 0] = meshes.array_of(uvs.uv, "vector", 2, np.float32)[loops, 0] - 0.5
    _marks(mesh.attributes.new(MARK, "FLOAT_VECTOR", "POINT")).foreach_set("vector", marks.ravel())


def _marks(attribute: bpy.types.Attribute) -> "bpy.types.bpy_prop_collection[Value]":
    return cast(bpy.types.FloatVectorAttribute, attribute).data


def marked_with(obj: Object, material: Material) -> tuple[float, float] | None:
    """Gives the reach and the aspect of the mesh itself, if that material is on an added quad."""
    if obj.data.is_editmode or not (attribute := obj.data.attributes.get(MARK)):
        return None
    for loop in meshes.loops_with(obj, material)[:1].tolist():
        _, reach, aspect = _marks(attribute)[obj.data.loops[loop].vertex_index].vector
        return (reach, aspect) if reach > 0 else None
    return None


def _fill_modifier(group: NodeTree) -> None:
    kinds = {"Geometry": "Geometry", "Material": "Material", "Reach": "Float", "Aspect": "Float"}
    declare_sockets(group, {"Geometry": "Geometry"}, kinds)
    nodes = NodeBuilder(group)
    geometry, material, reach, aspect, _ = nodes.add("NodeGroupInput").outputs
    marks = nodes.add("GeometryNodeInputNamedAttribute", [MARK], data_type="FLOAT_VECTOR")
    across, had_reach, had_aspect = nodes.add("ShaderNodeSeparateXYZ", [marks.outputs[0]]).outputs
    position = nodes.add("GeometryNodeInputPosition").outputs[0]
    island = nodes.add("GeometryNodeInputMeshIsland").outputs[0]

    def mean(field: Wire) -> Wire:
        kind = "GeometryNodeFieldAverage"
        return nodes.add(kind, [field, island], data_type="FLOAT_VECTOR").outputs["Mean"]

    offset = nodes.vector_math("SUBTRACT", position, mean(position))
    sideways = nodes.vector_math("PROJECT", offset, mean(nodes.scale(offset, across)))
    widening = nodes.math("SUBTRACT", nodes.math("DIVIDE", aspect, had_aspect), 1.0)
    widened = nodes.vector_math("ADD", offset, nodes.scale(sideways, widening))
    grown = nodes.scale(widened, nodes.math("DIVIDE", reach, had_reach))
    has_material = nodes.add("GeometryNodeMaterialSelection", [material]).outputs[0]
    selection = nodes.math("MULTIPLY", had_reach, has_material)
    moves = {"Selection": selection, "Offset": nodes.vector_math("SUBTRACT", grown, offset)}
    moved = nodes.add("GeometryNodeSetPosition", {"Geometry": geometry, **moves}).outputs[0]
    # This keeps the marks true when the user applies the modifier.
    now = nodes.add("ShaderNodeCombineXYZ", [across, reach, aspect]).outputs[0]
    marked = nodes.add(
        "GeometryNodeStoreNamedAttribute", [moved, selection, MARK], data_type="FLOAT_VECTOR"
    )
    nodes.feed(marked, {"Value": now})
    nodes.add("NodeGroupOutput", [marked.outputs[0]])


def modifiers_of(obj: Object) -> dict[NodesModifier, Material | None]:
    """Gives the add-on's Size modifiers, with the material that each makes room for."""
    found = modifiers.modifiers_made(obj, _DIGEST)
    return {modifier: compat.get_modifier_input(modifier, "Material") for modifier in found}


def add_modifier(obj: Object, material: Material) -> None:
    group = shared_group("Swirl FX Size", "GeometryNodeTree", _DIGEST, _fill_modifier)
    modifier = modifiers.new_modifier(obj, "Size", group)
    modifier.show_expanded = False
    obj.modifiers.move(len(obj.modifiers) - 1, 0)
    follow(modifier, material)


def built_reach(obj: Object, material: Material) -> float | None:
    """Gives the reach that the mesh itself has, if a modifier sizes it for this material."""
    marks = marked_with(obj, material) if material in modifiers_of(obj).values() else None
    return marks[0] if marks else None


def image_texel(material: Material) -> list[Variable]:
    key = (effect := require_effect(material)).roles.get(Role.IMAGE)
    return variables_of(material, effect, f"{key}_texel") if key else []


def follow(modifier: NodesModifier, material: Material) -> None:
    """Has the modifier make room for this material's effect."""
    compat.set_modifier_input(modifier, "Material", material)
    reach = Variable(material, path_of(REACH_KEY), 1.0)
    modifiers.drive_input(modifier, "Reach", ["reach"], {"reach": reach})
    texel = dict(zip("uv", image_texel(material), strict=False))
    modifiers.drive_input(modifier, "Aspect", ["v/u if u else 1" if texel else "1"], texel)
