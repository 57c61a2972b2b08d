"""A modifier that spirals an object into an effect. See lib/pull.glsl."""

from functools import partial
from typing import cast

from bpy.types import GeometryNodeTree, NodesModifier, NodeTree, Object

from .. import compat
from ..compiler.graph import Function
from ..compiler.linking import side_by_side
from ..compiler.program import program_of
from ..model.effect import Effect
from ..model.parameters import Param
from .nodes.builder import NodeBuilder, Wire, declare_sockets
from .nodes.generated import modifiers_made, shared_group
from .nodes.groups import GroupLibrary
from .state.owner import DIGEST_KEY

_DIGEST = "pull in "
_CONTROLS = (
    Param("amount", "Amount", "0 leaves it in place, and by 1 it is gone"),
    Param("turns", "Turns", "How often it goes round the hole's Z axis", 1.5, (-50, 50)),
    Param("stretch", "Stretch", "How much its near side runs ahead", 1.0, (0, 10)),
    Param("horizon", "Horizon", "How near the hole it vanishes", 0.1, (0, 1e5)),
    Param("subdivide", "Subdivide", "Extra detail while it moves, so that it can bend", 2, (0, 6)),
)
_ENOUGH_FACES = 20_000


def _function() -> Function:
    program = program_of("", "lib/pull").with_uniforms(**{p.key: 1 for p in _CONTROLS})
    return side_by_side("Pull", program, ("pull_position", "pull_is_gone"))


def _fill(inner: NodeTree, group: NodeTree) -> None:
    declare_sockets(group, {"Geometry": "Geometry"}, {"Geometry": "Geometry", "Hole": "Object"})
    for param in _CONTROLS:
        number = type(param.default)
        kind = f"NodeSocket{number.__name__.title()}"
        socket = group.interface.new_socket(
            param.label, description=param.tooltip, socket_type=kind
        )
        values = zip(("default", "min", "max"), (param.default, *param.limits), strict=True)
        for name, value in values:
            setattr(socket, f"{name}_value", number(value))
    nodes = NodeBuilder(group)
    geometry, hole, *controls, _ = nodes.add("NodeGroupInput").outputs
    given: dict[str, Wire] = {f"u_{p.key}": s for p, s in zip(_CONTROLS, controls, strict=True)}
    placed = nodes.add("GeometryNodeObjectInfo", [hole]).outputs
    from_hole = nodes.one("FunctionNodeCombineTransform", placed["Location"], placed["Rotation"])
    to_world = nodes.one("GeometryNodeObjectInfo", nodes.one("GeometryNodeSelfObject"))
    to_hole = nodes.one("FunctionNodeInvertMatrix", from_hole)
    inward = nodes.one("FunctionNodeMatrixMultiply", to_hole, to_world)
    position = nodes.one("GeometryNodeInputPosition")
    given["point"] = nodes.one("FunctionNodeTransformPoint", position, inward)
    mesh = nodes.one("GeometryNodeRealizeInstances", geometry)
    mesh = nodes.one("GeometryNodeSubdivideMesh", mesh, given["u_subdivide"])
    distance = nodes.vector_math("LENGTH", given["point"])
    spread = nodes.add("GeometryNodeAttributeStatistic", [mesh, None, distance]).outputs
    given["span"] = nodes.one("ShaderNodeCombineXYZ", spread["Min"], spread["Max"])
    inputs = [given[node.data] for node in _function().inputs]
    pulled, is_gone = nodes.add("GeometryNodeGroup", inputs, node_tree=inner).outputs
    outward = nodes.one("FunctionNodeInvertMatrix", inward)
    mesh = nodes.one("GeometryNodeDeleteGeometry", mesh, is_gone)
    pulled = nodes.one("FunctionNodeTransformPoint", pulled, outward)
    mesh = nodes.one("GeometryNodeSetPosition", mesh, None, pulled)
    moves = nodes.math("GREATER_THAN", given["u_amount"], 0.0)
    nodes.add(
        "NodeGroupOutput",
        [nodes.one("GeometryNodeSwitch", moves, geometry, mesh, input_type="GEOMETRY")],
    )


def _modifier_of(obj: Object) -> NodesModifier | None:
    return next(iter(modifiers_made(obj, _DIGEST)), None)


def add(
    obj: Object, hole: Object, effect: Effect, horizon: float, frames: tuple[int, int]
) -> NodesModifier:
    """Keyed over `frames`. An object that has one already is given that again."""
    inner = GroupLibrary("GeometryNodeTree", effect).group_for(_function())
    digest = _DIGEST + inner[DIGEST_KEY]
    group = shared_group("Pull In", "GeometryNodeTree", digest, partial(_fill, inner))
    modifier = _modifier_of(obj) or cast(
        NodesModifier, obj.modifiers.new("Swirl FX Pull In", "NODES")
    )
    modifier.node_group, modifier.show_group_selector = cast(GeometryNodeTree, group), False
    faces = len(obj.data.polygons) if obj.type == "MESH" else _ENOUGH_FACES / 4
    levels = sum(faces * 4**level <= _ENOUGH_FACES for level in range(1, 6))
    for name, value in {"Hole": hole, "Horizon": horizon, "Subdivide": levels}.items():
        compat.set_modifier_input(modifier, name, value)
    holder, path = compat.modifier_input(modifier, "Amount")
    whole = holder.path_from_id() + "." * (holder != modifier) + path
    for curve in [c for c in compat.action_curves(obj) if c.data_path == whole]:
        curve.keyframe_points.clear()
    for amount, frame in enumerate(frames):
        compat.set_modifier_input(modifier, "Amount", float(amount))
        obj.keyframe_insert(whole, frame=frame)
    for curve in (c for c in compat.action_curves(obj) if c.data_path == whole):
        curve.keyframe_points[0].interpolation = "LINEAR"
    return modifier
