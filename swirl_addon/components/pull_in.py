"""A modifier that spirals an object into an effect. See lib/pull.glsl."""

import random
from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

import bpy
from bpy.types import ID, NodesModifier, NodeSocket, NodeTree, Object, bpy_struct
from mathutils import Vector

from .. import compat
from ..compiler.graph import Function
from ..compiler.linking import side_by_side
from ..compiler.program import program_of
from ..model.parameters import Param
from ..scene.animation import fcurves
from ..scene.component import ObjectComponent, Order
from ..scene.nodes import modifiers
from ..scene.nodes.builder import Wire, declare_sockets
from ..scene.nodes.generated import shared_group
from ..scene.nodes.groups import GroupLibrary
from ..scene.nodes.mesh_builder import MeshBuilder
from ..scene.parts import KIND_KEY
from ..scene.state.owner import DIGEST_KEY, owner_of, takes_modifiers
from . import instance_mesh

_DIGEST = "pull in "
# A modifier that an earlier version made takes these defaults, so they leave its motion as it was.
_CONTROLS = (
    Param("amount", "Amount", "0 leaves it in place, and by 1 it is gone"),
    Param("turns", "Turns", "How often it goes round the hole's Z axis", 1.5, (-50, 50)),
    Param("stretch", "Stretch", "How much its near side runs ahead", 1.0, (0, 10)),
    Param("horizon", "Horizon", "How near the hole it vanishes", 0.1, (0, 1e5)),
    Param("subdivide", "Subdivide", "Extra detail while it moves, so that it can bend", 2, (0, 6)),
    Param("rigid", "Rigid", "Keep its shape, and shrink it only at the horizon", False),
    Param("tumble", "Tumble", "How often it turns over on the way", 0.0, (-50, 50)),
    Param("tumble_axis", "Tumble Axis", "What it turns over round", (1.0, 0.0, 0.0), (-1, 1)),
    Param("use_floor", "Stay Above Floor", "Skid along the floor, and never sink into it", False),
    Param("floor_height", "Floor Height", "The world's Z of the floor", 0.0, (-1e5, 1e5)),
)
_SOCKET_KINDS = {float: "Float", int: "Int", bool: "Bool", tuple: "Vector"}
_ENOUGH_FACES = 20_000
_DOWN = (0.0, 0.0, -1.0)


class Floor(NamedTuple):
    height: float
    ground: Object | None  # This is set if one object reaches all the way to the hole.


def _function(*outputs: str) -> Function:
    widths = {param.key: 3 if isinstance(param.default, tuple) else 1 for param in _CONTROLS}
    return side_by_side("Pull", program_of("", "lib/pull").with_uniforms(**widths), outputs)


def _declare_sockets(group: NodeTree) -> None:
    declare_sockets(group, {"Geometry": "Geometry"}, {"Geometry": "Geometry", "Hole": "Object"})
    for param in _CONTROLS:
        kind = _SOCKET_KINDS[type(param.default)]
        socket = group.interface.new_socket(
            param.label, description=param.tooltip, socket_type=f"NodeSocket{kind}"
        )
        settings = {"default_value": param.default}
        if kind != "Bool":
            number = int if kind == "Int" else float
            settings["min_value"], settings["max_value"] = map(number, param.limits)
        for name, value in settings.items():
            setattr(socket, name, value)
    tooltip = "An uneven floor to stay above as well"
    group.interface.new_socket("Ground", description=tooltip, socket_type="NodeSocketObject")


class _PullIn(MeshBuilder):
    def __init__(self, group: NodeTree, inner: dict[Function, NodeTree]) -> None:
        super().__init__(group)
        _declare_sockets(group)
        self._inner = inner
        self._geometry, hole, *controls, self._ground, _ = self.add("NodeGroupInput").outputs
        pairs = zip(_CONTROLS, controls, strict=True)
        self._given: dict[str, Wire] = {f"u_{param.key}": socket for param, socket in pairs}
        placed = self.add("GeometryNodeObjectInfo", [hole]).outputs
        self._hole_height = self.xyz(placed["Location"])[2]
        from_hole = self.one("FunctionNodeCombineTransform", placed["Location"], placed["Rotation"])
        self._to_hole, self._to_world = self.inverted(from_hole), self.own_matrix()

    def _call(self, function: Function) -> list[NodeSocket]:
        inputs = [self._given[node.data] for node in function.inputs]
        return list(self.add("GeometryNodeGroup", inputs, node_tree=self._inner[function]).outputs)

    def _pulled(self, mesh: NodeSocket) -> NodeSocket:
        given, inward = self._given, self.product(self._to_hole, self._to_world)
        tumble, spiral = self._inner
        given["point"] = point = self.transformed(self.position(), inward)
        bounds = self.statistics(mesh, point)
        given["middle"] = self.mix(bounds["Min"], bounds["Max"], 0.5, vectors=True)
        given["size"] = self.math("MULTIPLY", self.vector_math("LENGTH", bounds["Range"]), 0.5)
        given["up"] = self.one("FunctionNodeTransformDirection", (0.0, 0.0, 1.0), self._to_hole)
        given["floor_level"] = self.math("SUBTRACT", given["u_floor_height"], self._hole_height)
        [given["point"]] = self._call(tumble)
        distances = self.statistics(mesh, self.vector_math("LENGTH", given["point"]))
        given["span"] = self.vector(distances["Min"], distances["Max"], 0.0)
        pulled, is_gone = self._call(spiral)
        mesh = self.one("GeometryNodeDeleteGeometry", mesh, is_gone)
        pulled = self.transformed(pulled, self.inverted(inward))
        return self.one("GeometryNodeSetPosition", mesh, None, pulled)

    def _depth_in_floor(self, mesh: Wire) -> NodeSocket:
        """Gives how far the deepest point is under the floor, or 0."""
        x, y, z = self.xyz(self.transformed(self.position(), self._to_world))
        ground = self.add("GeometryNodeObjectInfo", [self._ground]).outputs
        from_world = self.inverted(ground["Transform"])
        above = self.vector(x, y, self.math("MAXIMUM", z, self._hole_height))
        ray: dict[str, Wire] = {
            "Target Geometry": ground["Geometry"],
            "Source Position": self.transformed(above, from_world),
            "Ray Direction": self.one("FunctionNodeTransformDirection", _DOWN, from_world),
            "Ray Length": 1e5,
        }
        hit = self.add("GeometryNodeRaycast", ray).outputs
        hit_height = self.xyz(self.transformed(hit["Hit Position"], ground["Transform"]))[2]
        level = self._given["u_floor_height"]
        level = self.math("MAXIMUM", self.mix(level, hit_height, hit["Is Hit"]), level)
        deepest = self.statistics(mesh, self.math("SUBTRACT", level, z))["Max"]
        return self.math("MAXIMUM", deepest, 0.0)

    def _lifted(self, pulled: Wire, at_rest: Wire) -> NodeSocket:
        """Lifts it clear of the floor as a whole. What lay half buried comes out gradually."""
        fade = self.add("ShaderNodeMapRange", [self._given["u_amount"], 0.0, 0.25, 1.0, 0.0])
        buried = self.math("MULTIPLY", self._depth_in_floor(at_rest), fade.outputs[0])
        lift = self.math(
            "MAXIMUM", self.math("SUBTRACT", self._depth_in_floor(pulled), buried), 0.0
        )
        from_world = self.inverted(self._to_world)
        offset = self.one("FunctionNodeTransformDirection", self.vector(0.0, 0.0, lift), from_world)
        return self.one("GeometryNodeSetPosition", pulled, None, None, offset)

    def finish(self) -> None:
        given = self._given
        whole = self.one("GeometryNodeRealizeInstances", self._geometry)
        levels = self.math("MULTIPLY", given["u_subdivide"], self.negated(given["u_rigid"]))
        pulled = self._pulled(self.one("GeometryNodeSubdivideMesh", whole, levels))
        pulled = self.either(given["u_use_floor"], self._lifted(pulled, whole), pulled)
        moves = self.math("GREATER_THAN", given["u_amount"], 0.0)
        self.add("NodeGroupOutput", [self.either(moves, pulled, self._geometry)])


def _fill(inner: dict[Function, NodeTree], group: NodeTree) -> None:
    _PullIn(group, inner).finish()


def _group() -> NodeTree:
    library = GroupLibrary("GeometryNodeTree")
    functions = _function("pull_tumbled"), _function("pull_position", "pull_is_gone")
    inner = {function: library.group_for(function) for function in functions}
    digest = _DIGEST + " ".join(group[DIGEST_KEY] for group in inner.values())
    return shared_group("Pull In", "GeometryNodeTree", digest, partial(_fill, inner))


def _floor_under(place: Vector, pulled: Collection[Object]) -> Floor | None:
    """Looks down from there, through effects and through what is pulled in."""
    scene, depsgraph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    start = place + Vector((0, 0, 0.02))
    while True:
        _, start, _, _, hit, matrix = scene.ray_cast(depsgraph, start, _DOWN)
        if not hit:
            return None
        if not (hit in pulled or KIND_KEY in hit or owner_of(hit)):
            is_instance = matrix != hit.matrix_world
            return Floor(start.z, None if is_instance else hit)
        start.z -= 1e-3 * max(abs(start.z), 1)


def floor_for(obj: Object, hole: Object, pulled: Collection[Object]) -> Floor | None:
    """Finds the lowest floor on the object's way, so that it may fall from a table."""
    middle = obj.matrix_world @ (sum(map(Vector, obj.bound_box), Vector()) / 8)
    own, holes = (_floor_under(at, pulled) for at in (middle, hole.matrix_world.translation))
    if not own:
        return None
    if not holes:
        return Floor(min(own.height, hole.matrix_world.translation.z), None)
    return Floor(min(own.height, holes.height), own.ground if own.ground == holes.ground else None)


def set_floor(modifier: NodesModifier, floor: Floor | None) -> None:
    values = {"Stay Above Floor": floor is not None, "Ground": floor.ground if floor else None}
    modifiers.set_present_inputs(
        modifier, {**values, "Floor Height": floor.height if floor else 0.0}
    )


def _new_modifier(obj: Object) -> NodesModifier:
    """Each object tumbles in a way of its own."""
    modifier, chance = modifiers.new_modifier(obj, "Pull In", _group()), random.Random(obj.name)
    axis = Vector([chance.gauss(0, 1) for _ in range(3)]).normalized()
    turns = round(chance.uniform(1.0, 2.0), 2)
    modifiers.set_inputs(modifier, {"Tumble": turns, "Tumble Axis": axis[:]})
    return modifier


def add(
    obj: Object, hole: Object, horizon: float, frames: tuple[int, int], is_rigid: bool
) -> NodesModifier:
    """Keys the pull over these frames. An object that has the modifier already keeps that one."""
    had = modifiers.modifiers_made(obj, _DIGEST)
    modifier = had[0] if had else _new_modifier(obj)
    modifiers.use_group(modifier, _group())
    meshes = [each.data for each, _ in instance_mesh.sources_of(obj) if each.type == "MESH"]
    faces = sum(len(mesh.polygons) for mesh in meshes) or _ENOUGH_FACES / 4
    levels = sum(faces * 4**level <= _ENOUGH_FACES for level in range(1, 6))
    values = {"Hole": hole, "Horizon": horizon, "Subdivide": levels, "Rigid": is_rigid}
    modifiers.set_present_inputs(modifier, values)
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
    version = 2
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
