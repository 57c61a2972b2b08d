"""A node group that slices a mesh where a field is zero, and keeps all of its attributes.

Only the Boolean node interpolates attributes whose names are unknown. Its exact solver is slow, and
its float solver fails where a vertex lies on the cut or faces overlap. So the triangles that the
cut crosses are first laid out apart from each other, each with the field as its height over a
knife. The solver interpolates only what is on corners, so attributes of points are moved there.
"""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from bpy.types import Mesh, NodeSocket, NodeTree

from ...scene.nodes.builder import Wire, declare_sockets
from ...scene.nodes.generated import shared_group
from ...scene.nodes.mesh_builder import MeshBuilder

# The solver's time grows with the square of the triangles that one knife cuts.
_PER_KNIFE = 8.0
_KNIVES_IN_A_STACK = 32.0
_KNIFE_RADIUS = 12.0
_LEAST_HEIGHT = 5e-4  # This keeps every vertex off the knife. The greatest height is 1.
_ALL = 0.99999
_READ_AS = {
    "FLOAT": "FLOAT",
    **dict.fromkeys(("FLOAT2", "FLOAT_VECTOR"), "FLOAT_VECTOR"),
    **dict.fromkeys(("BYTE_COLOR", "FLOAT_COLOR"), "FLOAT_COLOR"),
}

Attributes = tuple[tuple[str, str], ...]  # These are names, each with its data type.


class Slices(NamedTuple):
    """Each half comes in parts, for the caller to join with all else, since every join copies."""

    above: list[NodeSocket]  # These are the faces where the field is 0 or more.
    below: list[NodeSocket]
    line: NodeSocket  # These are the edges between the two.


def point_attributes(meshes: Iterable[Mesh]) -> Attributes:
    """Lists the user's attributes of points that can be interpolated, such as vertex colors."""
    found = {}
    for mesh in meshes:
        for each in mesh.attributes:
            is_users = not (each.is_internal or each.is_required or each.name == "custom_normal")
            if is_users and each.domain == "POINT" and each.data_type in _READ_AS:
                found[each.name] = each.data_type
    return tuple(sorted(found.items()))


def _knife_position(nodes: MeshBuilder, knife: Wire) -> NodeSocket:
    """Knives lie flat, and none lies beside another along X. The solver casts rays that way to
    find what is inside a knife, so it finds nothing, and keeps both halves."""
    stack = nodes.math("FLOOR", nodes.math("DIVIDE", knife, _KNIVES_IN_A_STACK))
    across = nodes.math("MULTIPLY", stack, 2 * _KNIFE_RADIUS)
    up = nodes.math("MULTIPLY", nodes.math("MODULO", knife, _KNIVES_IN_A_STACK), 3.0)
    return nodes.vector(0.0, across, up)


def _laid_out(nodes: MeshBuilder, triangles: Wire, level: Wire) -> tuple[NodeSocket, NodeSocket]:
    """Moves loose triangles on to the knives. Gives them, and each point's height over its
    knife."""
    typical = nodes.on_domain(nodes.on_domain(nodes.math("ABSOLUTE", level), "POINT"), "FACE")
    size = nodes.math("DIVIDE", nodes.math("ABSOLUTE", level), nodes.math("MULTIPLY", typical, 3.0))
    sign = nodes.math("MULTIPLY_ADD", nodes.math("LESS_THAN", level, 0.0), -2.0, 1.0)
    height = nodes.math("MULTIPLY", nodes.math("MAXIMUM", size, _LEAST_HEIGHT), sign)
    triangles, height = nodes.capture(triangles, height, "CORNER")

    index = nodes.on_domain(nodes.one("GeometryNodeInputIndex"), "CORNER")
    corner = nodes.math("MODULO", index, 3.0)
    face = nodes.math("FLOOR", nodes.math("DIVIDE", index, 3.0))
    slot = nodes.math("SUBTRACT", nodes.math("MODULO", face, _PER_KNIFE), _PER_KNIFE / 2)
    along = nodes.math("MULTIPLY_ADD", nodes.math("COMPARE", corner, 2.0, 0.1), 0.5, slot)
    on_knife = nodes.vector(nodes.math("COMPARE", corner, 1.0, 0.1), along, height)
    knife = nodes.math("FLOOR", nodes.math("DIVIDE", face, _PER_KNIFE))
    place = nodes.vector_math("ADD", on_knife, _knife_position(nodes, knife))
    return nodes.one("GeometryNodeSetPosition", triangles, None, place), height


def _knives(nodes: MeshBuilder, triangles: Wire) -> NodeSocket:
    count = nodes.math("CEIL", nodes.math("DIVIDE", nodes.face_count(triangles), _PER_KNIFE))
    places = _knife_position(nodes, nodes.one("GeometryNodeInputIndex"))
    points = nodes.one("GeometryNodePoints", count, places)
    knife = nodes.one("GeometryNodeMeshCircle", 3, _KNIFE_RADIUS, fill_type="NGON")
    placed = nodes.one("GeometryNodeInstanceOnPoints", points, None, knife)
    return nodes.one("GeometryNodeRealizeInstances", placed)


def _moved_to(
    domain: str, nodes: MeshBuilder, mesh: NodeSocket, attributes: Attributes
) -> NodeSocket:
    for name, kind in attributes:
        value = nodes.one("GeometryNodeInputNamedAttribute", name, data_type=_READ_AS[kind])
        mesh = nodes.store(mesh, name, kind, value, domain)
    return mesh


def _fill(attributes: Attributes, group: NodeTree) -> None:
    outputs = dict.fromkeys(("Above", "Cut Above", "Below", "Cut Below", "Line"), "Geometry")
    declare_sockets(group, outputs, {"Mesh": "Geometry", "Level": "Float"})
    nodes = MeshBuilder(group)
    mesh, level, _ = nodes.add("NodeGroupInput").outputs
    part_below = nodes.on_domain(nodes.math("LESS_THAN", level, 0.0), "POINT")

    def sorted_faces(faces: Wire) -> tuple[NodeSocket, NodeSocket, NodeSocket]:
        """Gives those above, those below, and those that the cut crosses."""
        faces, part = nodes.capture(faces, part_below, "FACE")
        below, rest = nodes.split_faces(faces, nodes.math("GREATER_THAN", part, _ALL))
        crossed, above = nodes.split_faces(rest, nodes.math("GREATER_THAN", part, 0.0))
        return above, below, crossed

    above, below, crossed = sorted_faces(mesh)
    more_above, more_below, crossed = sorted_faces(nodes.one("GeometryNodeTriangulate", crossed))
    # Duplicate Elements would also part the faces, but it drops the mesh's materials.
    loose = nodes.one("GeometryNodeSplitEdges", crossed)
    loose, place = nodes.capture(loose, nodes.position(), "CORNER")
    loose = _moved_to("CORNER", nodes, loose, attributes)
    loose, is_ours = nodes.capture(loose, nodes.math("ADD", 1.0, 0.0), "FACE")
    laid_out, height = _laid_out(nodes, loose, level)
    cut = nodes.one("GeometryNodeMeshBoolean", laid_out, _knives(nodes, loose), solver="FLOAT")
    cut = nodes.split_faces(cut, is_ours)[0]
    cut = _moved_to(
        "POINT", nodes, nodes.one("GeometryNodeSetPosition", cut, None, place), attributes
    )
    cut_below, cut_above = nodes.split_faces(cut, nodes.math("LESS_THAN", height, 0.0))

    is_cut = nodes.math("GREATER_THAN", nodes.one("GeometryNodeInputMeshEdgeNeighbors"), 1.5)
    line = nodes.one("GeometryNodeSeparateGeometry", cut, is_cut, domain="EDGE")
    cut_above, cut_below = nodes.join(cut_above, more_above), nodes.join(cut_below, more_below)
    nodes.add("NodeGroupOutput", [above, cut_above, below, cut_below, line])


def sliced(nodes: MeshBuilder, mesh: Wire, level: Wire, attributes: Attributes) -> Slices:
    """`level` must have been captured on the mesh's points."""
    fill = partial(_fill, attributes)
    group = shared_group("Slice", "GeometryNodeTree", f"slice 2 {attributes}", fill)
    outputs = list(nodes.add("GeometryNodeGroup", [mesh, level], node_tree=group).outputs)
    return Slices(outputs[:2], outputs[2:4], outputs[4])
