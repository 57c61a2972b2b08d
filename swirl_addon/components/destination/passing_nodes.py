"""The node groups of Pass Through.

The part of a mesh that is over the portal's plane falls into pieces, such as two hands. A piece
goes to the other end if it meets the plane inside the opening. Of one that does not fit, only what
lies behind the opening goes. What cannot be seen in one frame comes from course.py.
"""

from functools import partial

from bpy.types import NodeSocket, NodeTree

from ...compiler.gates import GATE_UNIFORMS, gate_function
from ...compiler.graph import Function
from ...scene.component import Look
from ...scene.nodes import effect_node
from ...scene.nodes.builder import Wire, declare_sockets
from ...scene.nodes.generated import shared_group
from ...scene.nodes.groups import GroupLibrary
from ...scene.nodes.mesh_builder import MeshBuilder
from ...scene.state.owner import DIGEST_KEY
from . import opening
from .course import State
from .slicing import Attributes, Slices, sliced

DIGEST, TWIN_DIGEST = "pass through ", "twin "
GLOW = "swirl_glow"
WHOLE_PLANE = "Cut Beyond the Rim"
_CARRIER, _TALLY = "swirl_carrier", "swirl_tally"
_CONTROLS = {"Geometry": "Geometry", "Portal": "Object", "Glow": "Color", "Glow Width": "Float"}
_CONTROLS |= {WHOLE_PLANE: "Bool"}
_HIDDEN = {
    **{"material": "Material", "side": "Float", "is_elsewhere": "Bool", "has_exit": "Bool"},
    **dict.fromkeys((*GATE_UNIFORMS, "sides", "start"), "Vector"),
    **dict.fromkeys(State._fields, "Float"),
}
_ON_PLANE = 1e-4
# A piece that does not fit is subdivided until the portal's quad is this many edges wide, as long
# as it has no more than that many faces.
_EDGES_ACROSS, _MOST_FACES = 40.0, 30_000.0

_Call = tuple[Function, NodeTree]


def _look_inputs(function: Function) -> dict[str, int]:
    """Gives the width of each input of the opening's function that the portal's material feeds."""
    supplied = ("uv", "aspect", *opening.GIVEN_BY_GATE)
    wanted = (node for node in function.inputs if node.data.removeprefix("u_") not in supplied)
    return {node.data: node.width for node in wanted}


class _PassThrough(MeshBuilder):
    def __init__(self, group: NodeTree, calls: list[_Call], attributes: Attributes) -> None:
        super().__init__(group)
        surface, self._carry, self._outside = calls
        self._attributes = attributes
        hidden = dict(_HIDDEN)
        for name, size in _look_inputs(self._outside[0]).items():
            hidden[name] = "Float" if size == 1 else "Vector"
        declare_sockets(group, {"Geometry": "Geometry"}, _CONTROLS)
        for name, kind in hidden.items():
            socket = group.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
            socket.hide_in_modifier = True
        sockets = self.add("NodeGroupInput").outputs
        self.given: dict[str, Wire] = dict(zip(_CONTROLS | hidden, sockets, strict=False))

        columns = self._call(surface)
        width, height = (self.vector_math("LENGTH", axis) for axis in columns[:2])
        self._aspect = self.math("DIVIDE", width, height)
        self._quad_side = self.math("MINIMUM", width, height)
        columns[2] = self.scale(columns[2], self._recorded("bulk_side"))
        self._from_world = self.inverted(self.matrix(*columns))
        self._to_world = self.own_matrix()
        # This gives a point's u and v, and its height on the side where most of the object is.
        self._to_surface = self.product(self._from_world, self._to_world)

    def _call(self, call: _Call, **arguments: Wire) -> list[NodeSocket]:
        function, group = call
        given = self.given | {f"u_{key}": wire for key, wire in self.given.items()} | arguments
        inputs = [given[node.data] for node in function.inputs]
        return list(self.add("GeometryNodeGroup", inputs, node_tree=group).outputs)

    def _recorded(self, name: str) -> NodeSocket:
        """Gives a side from the course or, if none was recorded, the starting side."""
        recorded = self.given[name]
        return self.mix(self.given["side"], recorded, self.math("ABSOLUTE", recorded))

    def _on_surface(self, position: Wire | None = None) -> NodeSocket:
        return self.transformed(position or self.position(), self._to_surface)

    def _height(self, point: Wire) -> NodeSocket:
        return self.math("ADD", self.xyz(point)[2], _ON_PLANE)

    def _distance_outside(self, point: Wire) -> NodeSocket:
        uv = self.vector_math("MULTIPLY", point, (1.0, 1.0, 0.0))
        fixed: dict[str, Wire] = {}
        for key, value in opening.GIVEN_BY_GATE.items():
            fixed[f"u_{key}"] = value[0] if len(value) == 1 else (*value, 0.0)
        return self._call(self._outside, uv=uv, u_aspect=self._aspect, **fixed)[0]

    def _is_inside(self, point: Wire) -> NodeSocket:
        return self.math("LESS_THAN", self._distance_outside(point), 0.0)

    def _edge_crossing(self) -> tuple[NodeSocket, NodeSocket]:
        """Gives two fields on edges: whether one crosses the plane, and if it does so inside."""
        ends = self.add("GeometryNodeInputMeshEdgeVertices").outputs
        first, second = (self._on_surface(ends[f"Position {number}"]) for number in (1, 2))
        heights = self._height(first), self._height(second)
        is_over = [self.math("LESS_THAN", height, 0.0) for height in heights]
        along = self.math("DIVIDE", heights[0], self.math("SUBTRACT", *heights))
        crosses = self.math("ABSOLUTE", self.math("SUBTRACT", *is_over))
        return crosses, self._is_inside(self.mix(first, second, along, vectors=True))

    def _tallied(
        self, mesh: Wire, domain: str, where: Wire, vote: Wire, piece: Wire
    ) -> tuple[NodeSocket, NodeSocket, NodeSocket]:
        """Gives the mesh, and for each point how many in its piece were asked and said yes. A
        named attribute is used since a capture would work out the vote where it is not asked."""
        mesh = self.store(mesh, _TALLY, "FLOAT_VECTOR", self.vector(1.0, vote, 0.0), domain, where)
        kind = {"data_type": "FLOAT_VECTOR"}
        votes = self.one("GeometryNodeInputNamedAttribute", _TALLY, **kind)
        total = self.add("GeometryNodeAccumulateField", [votes, piece], **kind).outputs["Total"]
        mesh, total = self.capture(mesh, total)
        cleared = self.add("GeometryNodeRemoveAttribute", {"Geometry": mesh, "Name": _TALLY})
        asked, agreed, _ = self.xyz(total)
        return cleared.outputs[0], asked, agreed

    def _came_through(self) -> NodeSocket:
        """Tells whether a face that is clear of the plane lies behind the opening, either squarely
        or along the way that the object has come since its start."""
        point = self._on_surface()
        start = self.transformed(self.given["start"], self._from_world)
        way = self.vector_math("SUBTRACT", self._on_surface((0.0, 0.0, 0.0)), start)
        back = self.math("DIVIDE", self.xyz(point)[2], self.xyz(way)[2])
        back = self.math("MULTIPLY", back, self.negated(self.given["is_through"]))
        entry = self.vector_math("SUBTRACT", point, self.scale(way, back))
        return self.math("MAXIMUM", self._is_inside(point), self._is_inside(entry))

    def _sorted_pieces(self, mesh: Wire) -> tuple[NodeSocket, NodeSocket, NodeSocket]:
        """Gives the pieces that go, those that stay, and those that meet the plane outside the
        opening, if only in part."""
        mesh, piece = self.capture(mesh, self.one("GeometryNodeInputMeshIsland"))
        mesh, crossings, inside = self._tallied(mesh, "EDGE", *self._edge_crossing(), piece)
        is_loose = self.math("LESS_THAN", crossings, 1e-6)
        is_misfit = self.math("LESS_THAN", inside, self.math("MULTIPLY", crossings, 0.9999))
        misfits, rest = self.split_faces(mesh, self.on_domain(is_misfit, "POINT"))
        asked, faces, behind = self._tallied(rest, "FACE", is_loose, self._came_through(), piece)
        stays = self.math("LESS_THAN", behind, self.math("MULTIPLY", faces, 0.5))
        staying, going = self.split_faces(asked, stays)
        has_loose = self.any_true(rest, is_loose)
        return self.either(has_loose, going, rest), self.either(has_loose, staying, None), misfits

    def _subdivided(self, mesh: Wire) -> NodeSocket:
        ends = self.add("GeometryNodeInputMeshEdgeVertices").outputs
        edge = self.vector_math("SUBTRACT", ends["Position 1"], ends["Position 2"])
        edge = self.one("FunctionNodeTransformDirection", edge, self._to_world)
        longest = self.statistics(mesh, self.vector_math("LENGTH", edge), "EDGE")["Max"]
        wanted = self.math("DIVIDE", self.math("MULTIPLY", longest, _EDGES_ACROSS), self._quad_side)
        allowed = self.math("SQRT", self.math("DIVIDE", _MOST_FACES, self.face_count(mesh)))
        levels = self.math("LOGARITHM", self.math("MINIMUM", wanted, allowed), 2.0)
        subdivided = self.one("GeometryNodeSubdivideMesh", mesh, self.math("ROUND", levels))
        return self.either(self.math("GREATER_THAN", allowed, 1.0), subdivided, mesh)

    def _cut_along_outline(self, misfits: Wire) -> Slices:
        """Cuts out what lies behind the opening, as `below`. Misfits that do not reach into the
        opening at all stay as they are."""
        fine = self._subdivided(misfits)
        crosses, is_inside = self._edge_crossing()
        reach_in = self.any_true(fine, is_inside, "EDGE", where=crosses)
        point = self._on_surface()
        radius = self.math("MULTIPLY", self._quad_side, 0.5)
        outside = self.math("MULTIPLY", self._distance_outside(point), radius)
        level = self.math("MAXIMUM", self._height(point), outside)
        fine, level = self.capture(self.either(reach_in, fine, None), level)
        slices = sliced(self, fine, level, self._attributes)
        return slices._replace(above=[*slices.above, self.either(reach_in, None, misfits)])

    def _corners_of(self, curves: Wire) -> NodeSocket:
        """Leaves out the points on a straight stretch, at which a tube would bulge."""
        ways = []
        for offset in (-1, 1):
            index = self.add("GeometryNodeOffsetPointInCurve", {"Offset": offset}).outputs[1]
            neighbor = self.add("GeometryNodeFieldAtIndex", data_type="FLOAT_VECTOR")
            self.feed(neighbor, {"Value": self.position(), "Index": index})
            way = self.vector_math("SUBTRACT", neighbor.outputs[0], self.position())
            ways.append(self.vector_math("NORMALIZE", way))
        bend = self.vector_math("LENGTH", self.vector_math("ADD", *ways))
        return self.one("GeometryNodeDeleteGeometry", curves, self.math("LESS_THAN", bend, 1e-4))

    def _glowing(self, edges: Wire) -> NodeSocket:
        width = self.given["Glow Width"]
        merged = self.add("GeometryNodeMergeByDistance", [edges])
        self.feed(merged, {"Distance": self.math("MULTIPLY", width, 0.25)})
        profile = self.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": 4, "Radius": width})
        curves = self._corners_of(self.one("GeometryNodeMeshToCurve", merged.outputs[0]))
        tube = self.one("GeometryNodeCurveToMesh", curves, profile.outputs[0])
        tube = self.store(tube, GLOW, "FLOAT_COLOR", self.given["Glow"])
        tube = self.one("GeometryNodeSetMaterial", tube, None, self.given["material"])
        return self.either(width, tube, None)

    def _divided(self) -> tuple[NodeSocket, NodeSocket]:
        """Gives the bulk of the geometry, and what of it is at the other end."""
        whole = self.given["Geometry"]
        parts = self.add(
            "GeometryNodeSeparateComponents", [self.one("GeometryNodeRealizeInstances", whole)]
        ).outputs
        # The cut parts faces from their neighbors, which would change their shading.
        smooth = self.add(
            "GeometryNodeSetMeshNormal", [parts["Mesh"]], mode="FREE", domain="CORNER"
        )
        self.feed(smooth, {"Custom Normal": self.one("GeometryNodeInputNormal")})
        mesh, height = self.capture(smooth.outputs[0], self._height(self._on_surface()))
        part_over = self.on_domain(self.math("LESS_THAN", height, 0.0), "POINT")
        over, clear = self.split_faces(mesh, self.math("GREATER_THAN", part_over, 0.0))

        is_crossing = self.math("MAXIMUM", self.given["is_crossing"], self.given[WHOLE_PLANE])
        going, staying, misfits = self._sorted_pieces(self.either(is_crossing, None, over))
        by_plane = sliced(self, self.either(is_crossing, over, going), height, self._attributes)
        by_outline = self._cut_along_outline(misfits)
        glow = self._glowing(self.join(by_outline.line, by_plane.line))
        kept = (*by_outline.above, *by_plane.above, staying, clear)
        bulk = self.join(parts["Point Cloud"], parts["Curve"], glow, *kept)
        gone = self.join(glow, *by_outline.below, *by_plane.below)

        is_over = self.any_true(mesh, self.math("LESS_THAN", height, 0.0))
        is_cut = self.one("GeometryNodeSwitch", is_over, 0, self.face_count(gone), input_type="INT")
        return self.either(is_cut, bulk, whole), self.either(is_cut, gone, None)

    def _at_exit(self, geometry: Wire) -> NodeSocket:
        """Makes an instance there. For an exit in another scene it is shrunk to nothing, and the
        twin gives it its size back."""
        carry = self.matrix(*self._call(self._carry, side=self._recorded("entered_from")))
        carried = self.product(carry, self._to_world)
        instance = self.one("GeometryNodeGeometryToInstance", geometry)
        instance = self.store(instance, _CARRIER, "FLOAT4X4", carried, "INSTANCE")
        place = self.product(self.inverted(self._to_world), carried)
        placed = self.one("GeometryNodeSetInstanceTransform", instance, None, place)
        is_elsewhere = self.given["is_elsewhere"]
        return self.one("GeometryNodeScaleInstances", placed, is_elsewhere, (0.0, 0.0, 0.0))

    def finish(self) -> None:
        bulk, rest = self._divided()
        is_through = self.given["is_through"]
        near, far = self.either(is_through, rest, bulk), self.either(is_through, bulk, rest)
        both = self.join(self._at_exit(far), near)
        shown = self.either(self.given["has_exit"], both, self.given["Geometry"])
        self.add("NodeGroupOutput", [shown])


def _fill(calls: list[_Call], attributes: Attributes, group: NodeTree) -> None:
    _PassThrough(group, calls, attributes).finish()


def group_for(look: Look, attributes: Attributes) -> NodeTree:
    """Gives the modifier's group, which is made for the portal's outline and way of opening, and
    for the attributes of the mesh's points."""
    effect, images = look.effect, look.images
    plain = GroupLibrary("GeometryNodeTree")
    functions = opening.surface_function(), gate_function("passing", "x", "y", "z", "origin")
    calls = [(function, plain.group_for(function)) for function in functions]
    sample = partial(effect_node.sample, effect, images)
    outside = opening.outside_function(effect, look.options)
    library = GroupLibrary("GeometryNodeTree", effect, images, sample)
    calls.append((outside, library.group_for(outside)))
    digest = f"{DIGEST}4 {attributes} " + " ".join(group[DIGEST_KEY] for _, group in calls)
    read = {key: images[key].image for key in outside.textures}
    return shared_group(
        "Pass Through", "GeometryNodeTree", digest, partial(_fill, calls, attributes), read
    )


def _fill_twin(group: NodeTree) -> None:
    declare_sockets(group, {"Geometry": "Geometry"}, {"Object": "Object"})
    nodes = MeshBuilder(group)
    whole = nodes.add("GeometryNodeObjectInfo", [nodes.one("NodeGroupInput")]).outputs["Geometry"]
    instances = nodes.add("GeometryNodeSeparateComponents", [whole]).outputs["Instances"]
    has_size = nodes.vector_math("LENGTH", nodes.one("GeometryNodeInputInstanceScale"))
    far = nodes.one("GeometryNodeDeleteGeometry", instances, has_size, domain="INSTANCE")
    place = nodes.one("GeometryNodeInputNamedAttribute", _CARRIER, data_type="FLOAT4X4")
    nodes.add("NodeGroupOutput", [nodes.one("GeometryNodeSetInstanceTransform", far, None, place)])


def twin_group() -> NodeTree:
    return shared_group("Twin", "GeometryNodeTree", f"{TWIN_DIGEST}2", _fill_twin)
