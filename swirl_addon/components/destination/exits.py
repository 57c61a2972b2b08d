"""A portal's exit, and the gates at the two ends. See lib/gate.glsl.

A gate is the place and the axes of one end, in its object's own space.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeGuard, cast

import bpy
import numpy as np
from bpy.types import ID, Material, Object, Scene
from mathutils import Matrix, Vector

from ...compiler.graph import Term
from ...model.effect import Effect, Uniforms
from ...model.parameters import Role, Value
from ...scene import meshes, quads
from ...scene.animation.driver_graph import DriverGraph
from ...scene.animation.drivers import Variable
from ...scene.state import survey
from ...scene.state.contents import Placed, instanced_collection, placed_in, with_sets
from ...scene.state.owner import PREFIX, effect_of, materials_of, owner_of, path_of, require_effect
from ...scene.state.schema import Key, Scope

EXIT_KEY = Key(
    "exit",
    Object,
    Scope.COPY,
    tooltip="Another portal or any object, in this scene or another",
    is_built_into_look=True,
)
GATE_PREFIX = f"{PREFIX}gate_"  # These are on a portal's object, for its material to read.
GATE_KEYS = Key("gate_*", object)
# The material has this uniform of lib/destination.glsl.
HAS_EXIT, TRACEABLE = f"{PREFIX}has_exit", 2
_AXES = {
    "plus_z": ((-1, 0, 0), (0, 1, 0)),
    "minus_z": ((1, 0, 0), (0, 1, 0)),
    "plus_y": ((1, 0, 0), (0, 0, 1)),
}
Numbers = tuple[float, ...]


class Gate(NamedTuple):
    x: Numbers = (1.0, 0.0, 0.0)
    y: Numbers = (0.0, 1.0, 0.0)
    position: Numbers = (0.0, 0.0, 0.0)
    half_size: Numbers = (1.0, 1.0)
    unit: float = 1.0  # This is the length of the effect's own unit.
    reach: float = 0.0  # This is the mesh's own reach, if a modifier sizes it.
    sides: Numbers = (1.0, 1.0)  # These are the lengths of the UV square at a reach of 1.
    bulge: float = 0.0  # This is how far a curved portal leaves its plane.

    @property
    def z(self) -> Numbers:
        return tuple((np.cross(self.x, self.y).round(5) + 0.0).tolist())

    def turned(self, axis: str) -> "Gate":
        own = np.array([self.x, self.y, self.z])
        x, y = (tuple(row) for row in (np.array(_AXES[axis]) @ own).tolist())
        return Gate(x, y, self.position)


class Link(NamedTuple):
    """A portal with its exit. Its `repr` changes when drivers must be written again."""

    portal: Object
    material: Material
    exit: Object
    entrance_gate: Gate
    exit_gate: Gate
    # For a portal in a collection instance, these place each end. The outermost comes first.
    instancers: tuple[Object, ...] = ()
    exit_instancers: tuple[Object, ...] = ()

    def instanced_by(self, instancers: tuple[Object, ...]) -> "Link":
        """Gives the link of one instance. An exit in the same collection comes along."""
        holders = [n for n, each in enumerate(instancers, 1) if holds(each, self.exit)]
        shared = instancers[: max(holders, default=0)]
        return self._replace(instancers=instancers, exit_instancers=shared)

    def _ends(self) -> list[tuple[str, Object, Numbers, int]]:
        ends = (("entrance", self.portal, self.entrance_gate), ("exit", self.exit, self.exit_gate))
        return [
            (f"{end}_{part}", obj, getattr(gate, part), int(part == "position"))
            for end, obj, gate in ends
            for part in ("x", "y", "z", "position")
        ]

    def uniforms(self, portal: Matrix, exit_: Matrix) -> Uniforms:
        """Gives the uniforms of gate.glsl, with the two objects at these places."""
        return {
            key: ((exit_ if key.startswith("exit") else portal) @ Vector((*own, is_point)))[:3]
            for key, _, own, is_point in self._ends()
        }

    def in_graph(self, graph: DriverGraph) -> dict[str, list[Term]]:
        found = {}
        for key, obj, own, is_point in self._ends():
            instancers = self.exit_instancers if key.startswith("exit") else self.instancers
            found[key] = in_world(graph, Placed(obj, instancers), (*own, is_point))
        return found

    def axes(self, end: str, matrix: Matrix) -> Matrix:
        """Gives the unit axes and the position of `entrance` or `exit`, with its object at
        `matrix`."""
        found = self.uniforms(matrix, matrix)
        x, y = (np.array(Vector(found[f"{end}_{axis}"]).normalized()) for axis in "xy")
        if matrix.is_negative:
            x = -x
        turn = Matrix(np.array([x, y, np.cross(x, y)]).T.tolist())
        return Matrix.Translation(found[f"{end}_position"]) @ turn.to_4x4()

    def growth(self) -> Variable:
        return Variable(self.material, path_of(quads.REACH_KEY), 1.0)

    def far_scene(self, scene: Scene) -> Scene:
        """Gives the scene that holds the exit, which is `scene` if the exit is in it."""
        homes = _scenes_showing(self.exit)
        return scene if any(each in homes for each in with_sets(scene)) else homes[0]

    def is_traceable(self, scene: Scene) -> bool:
        """Tells whether Cycles carries rays to the exit, and so needs no second render."""
        return self.material.get(HAS_EXIT) == TRACEABLE and self.far_scene(scene) == scene


def holds(instancer: Object, obj: Object) -> bool:
    collection = instanced_collection(instancer)
    return collection is not None and obj in collection.all_objects.values()


def in_world(graph: DriverGraph, placed: Placed, own: Numbers) -> list[Term]:
    """Gives a point or a direction of an object's in the world, by its fourth number."""

    def moved(obj: Object, weights: Sequence[Term | float], row: int) -> Term:
        total = graph.build.number(0)
        for column, weight in enumerate(weights):
            if isinstance(weight, Term) or weight:
                total += graph.read(Variable(obj, f"matrix_world[{column}][{row}]")) * weight
        return total

    found, is_point = [moved(placed.obj, own, row) for row in range(3)], own[3]
    for instancer in reversed(placed.instancers):
        if is_point:
            for axis in range(3):
                offset = Variable(instancer.instance_collection, f"instance_offset[{axis}]")
                found[axis] -= graph.read(offset)
        found = [moved(instancer, (*found, is_point), row) for row in range(3)]
    return found


@survey.remembered
def _scenes_showing(obj: Object) -> list[Scene]:
    """Gives the scenes that hold the object or, if none does, those that instance it."""
    if (scenes := survey.scenes_of(obj)) or not survey.collections_of(obj):
        return scenes
    users_scenes = filter(survey.is_users_scene, bpy.data.scenes)
    return [scene for scene in users_scenes if placed_in(scene, lambda each: each == obj)]


def _chosen(material: Material, effect: Effect, key: str) -> str:
    return effect.by_key[key].choice_at(material.get(key, 0)).id


def destination_of(material: Material | None) -> str:
    effect = effect_of(material)
    if material is None or effect is None:
        return "none"
    key = effect.roles.get(Role.DESTINATION)
    return _chosen(material, effect, key) if key else "none"


def chosen_exit(portal: Object, material: Material) -> Object | None:
    """Gives the exit that the user chose for this copy. A copy that has not been synced yet, or is
    linked, goes by its material's exit."""
    return EXIT_KEY.on(portal if EXIT_KEY in portal else material)


def exit_of(portal: Object, material: Material) -> Object | None:
    """Gives None too if it was deleted, which leaves it in the file while anything points at it."""
    found = chosen_exit(portal, material) if destination_of(material) == "exit" else None
    return found if found and _scenes_showing(found) else None


def may_have_exit(material: Material | None) -> TypeGuard[Material]:
    return material is not None and EXIT_KEY in material and destination_of(material) == "exit"


def _extent(obj: Object, material: Material, axes: Value, middle: Value) -> Numbers:
    """Measures how far a curved or unevenly mapped portal reaches along its gate's three axes."""
    corners = meshes.corner_vertices(obj.data)
    used = corners[meshes.loops_with(obj, material)]
    places = meshes.array_of(obj.data.vertices, "co", 3, np.float32)[used] - middle
    return tuple(np.abs(places @ np.vstack([axes, np.cross(*axes)]).T).max(axis=0).tolist())


def gate_of(obj: Object, material: Value) -> Gate:
    """Gives the gate of an object at one end of a link. A portal's gate lies on its surface, round
    its center."""
    effect = effect_of(material) if obj.type == "MESH" else None
    if not effect or not (plane := meshes.uv_plane(obj, material)):
        held = [obj[key] for name in Gate._fields if (key := GATE_PREFIX + name) in obj]
        return Gate(*cast(Value, (v if isinstance(v, float) else tuple(v) for v in held)))
    sides, center = plane[0].T[:2, :3], np.array(material["center"])
    lengths = np.maximum(np.linalg.norm(sides, axis=1), 1e-9)
    reach = quads.built_reach(obj, material) or 0.0
    off_center = (center - 0.5) / (reach or 1)
    axes, middle = sides / lengths[:, None], (plane[0] @ (*(0.5 + off_center), 1))[:3]
    extent = (*lengths * (0.5 + abs(off_center)), 0.0)
    if not plane[1]:
        extent = _extent(obj, material, axes, middle)
    vectors = *axes, middle, np.array(extent[:2])
    x, y, position, half_size = (tuple((each.round(5) + 0.0).tolist()) for each in vectors)
    unit = round(float(lengths.min()) / effect.size / (reach or 1), 5)
    at_rest = tuple((lengths / (reach or 1)).round(5).tolist())
    return Gate(x, y, position, half_size, unit, reach, at_rest, round(extent[2], 5))


@survey.remembered
def link_of(portal: Object | None) -> Link | None:
    if portal is None or portal.type != "MESH":
        return None
    for material in filter(may_have_exit, materials_of(portal)):
        if found := exit_of(portal, material):
            axis = _chosen(material, require_effect(material), "exit_axis")
            far = gate_of(found, owner_of(found)).turned(axis)
            return Link(portal, material, found, gate_of(portal, material), far)
    return None


def link_in_scene(portal: Object | None) -> Link | None:
    """Gives None too for a portal that was deleted."""
    return link_of(portal) if portal and survey.scenes_of(portal) else None


def link_sources(portal: Object | None) -> list[ID | None]:
    """Gives the data-blocks whose edits can change the portal's link."""
    found: list[ID | None] = [portal]
    if portal is None:
        return found
    for material in materials_of(portal):
        if material and EXIT_KEY in material:
            far = chosen_exit(portal, material)
            found += [material, far, owner_of(far)]
    return found
