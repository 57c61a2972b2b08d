"""The nodes that tell a body's GLSL of the scene: the effect's path, a surface, and obstacles."""

from typing import NamedTuple

from bpy.types import NodeSocket

from ...compiler.frontend import translate
from ...compiler.program import program_of
from ...model.bodies.base import FRAME, NO_HIT
from ..nodes.builder import Wire
from .tree import BodyTree

FRAME_UNIFORMS = tuple(f"u_{key}" for key in FRAME)
# These are on the vertices of a part's own mesh, which are the samples of its path.
PATH_ATTRIBUTES = tuple(f"swirl_{key}" for key in FRAME)
PLATFORM_ATTRIBUTE = "swirl_platform"  # On the same vertices, this has the corners of triangles.
Frame = list[Wire]  # This has a wire for each of FRAME.
_WALK_STEPS, _CHORDS = 5, 6
_GAP = 0.012  # A conformed effect lies so many of its units off its surface.


class Solid(NamedTuple):
    """Faces to search. Those of one object stay in its own space, where Blender keeps their search
    tree from one frame to the next."""

    geometry: NodeSocket
    to_world: NodeSocket
    to_own: NodeSocket


def object_inputs(name: str, count: int) -> list[str]:
    return [f"{name} {number + 1}" for number in range(count)]


def solid_of(tree: BodyTree, name: str, count: int) -> Solid:
    space = "ORIGINAL" if count == 1 else "RELATIVE"
    found = []
    for each in object_inputs(name, count):
        obj = tree.input(each, "Object")
        found.append(tree.add("GeometryNodeObjectInfo", [obj], transform_space=space).outputs)
    joined = tree.join(*(outputs["Geometry"] for outputs in found))
    to_world = found[0]["Transform"] if count == 1 else tree.to_world
    geometry = tree.one("GeometryNodeRealizeInstances", joined)
    return Solid(geometry, to_world, tree.one("FunctionNodeInvertMatrix", to_world))


def _platform(tree: BodyTree) -> NodeSocket:
    """Gives the triangles, in the world, whose corners the part's own mesh holds."""
    triangle = tree.one("GeometryNodeMeshCircle", 3, fill_type="NGON")
    count = tree.input("platform_faces")
    faces = tree.one("GeometryNodeDuplicateElements", triangle, None, count, domain="FACE")
    corner = tree.add("GeometryNodeSampleIndex", data_type="FLOAT_VECTOR")
    given: dict[str, Wire] = {
        "Geometry": tree.input("Geometry", "Geometry"),
        "Value": tree.attribute(PLATFORM_ATTRIBUTE),
        "Index": tree.one("GeometryNodeInputIndex"),
    }
    tree.feed(corner, given)
    return tree.one("GeometryNodeSetPosition", faces, None, corner.outputs[0])


def obstacles(tree: BodyTree, colliders: int, has_platform: bool) -> Solid | None:
    """Gives what pieces can land on above the level floor, if there is anything."""
    if not has_platform:
        return solid_of(tree, "collider", colliders) if colliders else None
    solid = solid_of(tree, "collider", colliders)
    own = tree.point_in(solid.to_own, tree.position)
    platform = tree.one("GeometryNodeSetPosition", _platform(tree), None, own)
    return solid._replace(geometry=tree.join(solid.geometry, platform))


def _normal_in_world(tree: BodyTree, solid: Solid, normal: Wire) -> NodeSocket:
    turned = tree.direction_in(tree.one("FunctionNodeTransposeMatrix", solid.to_own), normal)
    return tree.vector_math("NORMALIZE", turned)


def nearest_on(tree: BodyTree, solid: Solid, point: Wire) -> NodeSocket:
    given = {"Geometry": solid.geometry, "Sample Position": tree.point_in(solid.to_own, point)}
    return tree.point_in(solid.to_world, tree.add("GeometryNodeProximity", given).outputs[0])


class Hit(NamedTuple):
    is_hit: NodeSocket
    point: NodeSocket
    normal: NodeSocket  # This faces the ray's start.


def cast_ray(tree: BodyTree, solid: Solid, start: Wire, way: Wire) -> Hit:
    """The ray is as long as `way`."""
    own_way = tree.direction_in(solid.to_own, way)
    ray = {
        "Target Geometry": solid.geometry,
        "Source Position": tree.point_in(solid.to_own, start),
        "Ray Direction": own_way,
        "Ray Length": tree.vector_math("LENGTH", own_way),
    }
    found = tree.add("GeometryNodeRaycast", ray).outputs
    normal = _normal_in_world(tree, solid, found["Hit Normal"])
    facing = tree.vector_math("FACEFORWARD", normal, way, normal)
    return Hit(found["Is Hit"], tree.point_in(solid.to_world, found["Hit Position"]), facing)


def _conformed(tree: BodyTree, frame: Frame) -> Frame:
    """Walks over the surface from the middle to the anchor, and gives the frame that touches it
    there."""
    solid, steps = solid_of(tree, "surface", 1), translate(program_of("", "bodies/conform"))
    flat = tree.vector_math("MULTIPLY", tree.value("anchor")[0], (1.0, 1.0, 0.0))

    def from_middle(across: Wire, up: Wire) -> Wire:
        axes = dict(zip(FRAME_UNIFORMS, ((0.0, 0.0, 0.0), across, up), strict=True))
        return tree.step("in_world", p=flat, **axes)[0]

    point, across, up = frame
    [unit] = tree.step("unit", **dict(zip(FRAME_UNIFORMS, frame, strict=True)))
    was: Wire = tree.vector_math("NORMALIZE", tree.vector_math("CROSS_PRODUCT", across, up))
    shading = tree.one("GeometryNodeInputNormal")
    at_corners = tree.one(
        "GeometryNodeFieldOnDomain", shading, data_type="FLOAT_VECTOR", domain="CORNER"
    )
    for step in range(_WALK_STEPS + 1):
        if step:
            point = tree.plus(point, tree.scale(from_middle(across, up), 1 / _WALK_STEPS))
        sample = tree.add("GeometryNodeSampleNearestSurface", data_type="FLOAT_VECTOR")
        own = tree.point_in(solid.to_own, point)
        tree.feed(sample, {"Mesh": solid.geometry, "Value": at_corners, "Sample Position": own})
        found = _normal_in_world(tree, solid, sample.outputs[0])
        [normal] = tree.call(steps["conform_normal"], found=found, was=was)
        nearest = nearest_on(tree, solid, point)
        [point] = tree.call(steps["conform_landed"], point=point, nearest=nearest, normal=normal)
        [across] = tree.call(steps["conform_turned"], way=across, was=was, normal=normal)
        [up] = tree.call(steps["conform_turned"], way=up, was=was, normal=normal)
        was = normal
    lifted = tree.plus(point, tree.scale(was, tree.math("MULTIPLY", unit, _GAP)))
    return [tree.minus(lifted, from_middle(across, up)), across, up]


def _left_behind(tree: BodyTree, frame: Frame) -> Frame:
    """Moves the frame back along the path by the anchor's lag. Only the difference is taken from
    the path, so that the body stays on an effect which has left it."""
    samples, seconds = tree.input("Geometry", "Geometry"), tree.input("path_seconds")

    def sampled(place: Wire, name: str) -> tuple[NodeSocket, NodeSocket]:
        """Gives the attribute at that place, and its change from one sample to the next."""
        first, ends = tree.math("FLOOR", place), []
        for index in (first, tree.math("ADD", first, 1.0)):
            node = tree.add("GeometryNodeSampleIndex", data_type="FLOAT_VECTOR", clamp=True)
            tree.feed(node, {"Geometry": samples, "Value": tree.attribute(name), "Index": index})
            ends.append(node.outputs[0])
        change = tree.minus(ends[1], ends[0])
        return tree.plus(ends[0], tree.scale(change, tree.math("FRACT", place))), change

    now = tree.input("path_now")
    then = tree.math("SUBTRACT", now, tree.math("DIVIDE", tree.value("anchor")[1], seconds))
    moved: Frame = []
    for wire, name in zip(frame, PATH_ATTRIBUTES, strict=True):
        earlier, change = sampled(then, name)
        if not moved:
            tree.values["carried"] = (tree.scale(change, tree.math("DIVIDE", 1.0, seconds)),)
        moved.append(tree.plus(wire, tree.minus(earlier, sampled(now, name)[0])))
    return moved


def supply_frame(tree: BodyTree, frame: Frame, is_conformed: bool, has_path: bool) -> None:
    def supply() -> None:
        found = _conformed(tree, frame) if is_conformed else frame
        found = _left_behind(tree, found) if has_path else found
        for name, wire in zip(FRAME_UNIFORMS, found, strict=True):
            tree.values[name] = (wire,)

    names = (*FRAME_UNIFORMS, "carried") if has_path else FRAME_UNIFORMS
    tree.suppliers |= dict.fromkeys(names, supply)
    tree.supplied_from |= dict.fromkeys(names, ("anchor",) if is_conformed or has_path else ())


def supply_hits(tree: BodyTree, solid: Solid) -> None:
    """Casts a ray along each chord of a piece's whole flight. The chords are the same on every
    frame, so the first hit is too."""

    def supply() -> None:
        shares = [chord / _CHORDS for chord in range(_CHORDS + 1)]
        flights = (tree.step("flight", share=share)[0] for share in shares)
        ends = [tree.step("course", flight=flight)[0] for flight in flights]
        point: Wire = (0.0, 0.0, 0.0)
        normal: Wire = (0.0, 0.0, 0.0)
        share: Wire = NO_HIT
        for chord in reversed(range(_CHORDS)):
            hit = cast_ray(tree, solid, ends[chord], tree.minus(ends[chord + 1], ends[chord]))
            point = tree.either(hit.is_hit, hit.point, point, "VECTOR")
            normal = tree.either(hit.is_hit, hit.normal, normal, "VECTOR")
            share = tree.either(hit.is_hit, shares[chord], share, "FLOAT")
        tree.values |= {"hit": (point, share), "hit_normal": (normal,)}

    tree.suppliers |= dict.fromkeys(("hit", "hit_normal"), supply)
    tree.supplied_from |= dict.fromkeys(("hit", "hit_normal"), ("index",))


def is_held(tree: BodyTree, solid: Solid) -> NodeSocket:
    """Tells whether a piece is in free flight, or still has its collider under it."""
    point, depth = tree.value("support")
    down = tree.scale(tree.value("hit_normal")[0], tree.math("MULTIPLY", depth, -1.0))
    is_free = tree.math("LESS_THAN", depth, 1e-9)
    return tree.math("MAXIMUM", cast_ray(tree, solid, point, down).is_hit, is_free)
