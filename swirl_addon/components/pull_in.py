"""A modifier that spirals an object into an effect. See lib/pull.glsl."""

from collections.abc import Iterable
from functools import partial

from bpy.types import ID, NodesModifier, NodeTree, Object, bpy_struct

from .. import compat
from ..compiler.graph import Function
from ..compiler.linking import side_by_side
from ..compiler.program import program_of
from ..model.parameters import Param
from ..scene.animation import fcurves
from ..scene.component import ObjectComponent, Order
from ..scene.nodes import modifiers
from ..scene.nodes.builder import NodeBuilder, Wire, declare_sockets
from ..scene.nodes.generated import shared_group
from ..scene.nodes.groups import GroupLibrary
from ..scene.state.owner import DIGEST_KEY, takes_modifiers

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


def _group() -> NodeTree:
    inner = GroupLibrary("GeometryNodeTree").group_for(_function())
    digest = _DIGEST + inner[DIGEST_KEY]
    return shared_group("Pull In", "GeometryNodeTree", digest, partial(_fill, inner))


def add(obj: Object, hole: Object, horizon: float, frames: tuple[int, int]) -> NodesModifier:
    """Keys the pull over these frames. An object that has the modifier already keeps that one."""
    had = modifiers.modifiers_made(obj, _DIGEST)
    modifier = had[0] if had else modifiers.new_modifier(obj, "Pull In", _group())
    modifiers.use_group(modifier, _group())
    faces = len(obj.data.polygons) if obj.type == "MESH" else _ENOUGH_FACES / 4
    levels = sum(faces * 4**level <= _ENOUGH_FACES for level in range(1, 6))
    modifiers.set_inputs(modifier, {"Hole": hole, "Horizon": horizon, "Subdivide": levels})
    if fcurves.shares_keys(obj):
        fcurves.own_actions(obj)
    path = modifiers.input_path(modifier, "Amount")
    for curve in compat.action_curves(obj):
        if curve.data_path == path:
            curve.keyframe_points.clear()
    for amount, frame in enumerate(frames):
        compat.set_modifier_input(modifier, "Amount", float(amount))
        obj.keyframe_insert(path, frame=frame)
    for curve in compat.action_curves(obj):
        if curve.data_path == path:
            curve.keyframe_points[0].interpolation = "LINEAR"
    return modifier


class PullIn(ObjectComponent):
    """The modifier is the user's from the start. Only its group follows the add-on's version."""

    name = "pull_in"
    order = Order.OTHER_OBJECTS
    example = "api.pull_in(api.add_effect('black_hole'), [prop])"

    def applies_to(self, obj: Object) -> bool:
        return bool(modifiers.modifiers_made(obj, _DIGEST))

    def may_edit(self, block: ID) -> bool:
        return isinstance(block, Object) and takes_modifiers(block)

    def signature(self, obj: Object) -> object:
        return [modifier.node_group for modifier in modifiers.modifiers_made(obj, _DIGEST)]

    def build(self, obj: Object) -> None:
        for modifier in modifiers.own_modifiers(obj, _DIGEST):
            modifiers.use_group(modifier, _group())

    def made(self, obj: Object) -> Iterable[bpy_struct]:
        return modifiers.modifiers_made(obj, _DIGEST)
