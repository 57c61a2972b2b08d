"""The geometry nodes of each shape of body."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bpy.types import NodeSocket, NodeTree

from ... import compat
from ...compiler.bodies import joined_steps, steps_of
from ...model.bodies.base import Body, Shape
from ..component import Look
from ..meshes import RELIEF_ATTRIBUTE
from ..nodes.builder import Wire
from ..nodes.generated import shared_group
from ..nodes.groups import digest_of
from . import world
from .tree import BodyTree

HEAT, DATA = "swirl_heat", "swirl_data"  # These attributes carry a body's data to its material.
_VERSION = 4  # Raise this when the nodes here or in world.py change.
_SKIN_GAP, _GROUND_GAP = 0.004, 0.004
_GROUND_SIDE, _HIGHEST_LIGHT = 6.0, 0.45  # These are in the effect's units.


class Layout(NamedTuple):
    """What a body's group must have inputs for, beside its GLSL."""

    is_conformed: bool = False
    has_path: bool = False
    has_platform: bool = False
    colliders: int = 0
    contacts: int = 0
    # These are uniforms that the user has keyed or driven, which stay when options leave them idle.
    kept: tuple[str, ...] = ()


def attribute_of(body: Body) -> str:
    return HEAT if body.shape is Shape.TRAILS else DATA


def _stored(tree: BodyTree, geometry: Wire, name: str, kind: str, value: Wire) -> NodeSocket:
    node = tree.add("GeometryNodeStoreNamedAttribute", [geometry, None, name], data_type=kind)
    tree.feed(node, {"Value": value})
    return node.outputs[0]


def _same_along(tree: BodyTree, step: str) -> list[str]:
    """Names the arguments behind a step that differ between trails, but not along one."""
    found = []
    for name in tree.arguments_of(step):
        if tree.varies_with(name, "along"):
            found += _same_along(tree, name)
        elif tree.varies_with(name, "index"):
            found.append(name)
    return found


def _trails(tree: BodyTree, layout: Layout, share: Wire) -> NodeSocket:
    count, points_along = tree.math("MULTIPLY", tree.input("pieces"), share), tree.input("points")
    pieces = tree.one("GeometryNodePoints", tree.math("CEIL", count))
    index = tree.one("GeometryNodeInputIndex")
    tree.values["index"] = (tree.math("FLOOR", tree.math("DIVIDE", index, share)),)
    if tree.has_step("alive"):
        # Leaving pieces out renumbers the rest, so all that is known of them is stored first.
        tree.value("alive")
        pieces = tree.capture(pieces, [n for n in tree.values if tree.varies_with(n, "index")])
        pieces = tree.only(pieces, tree.value("alive")[0])
    solid = world.obstacles(tree, layout.colliders, layout.has_platform)
    if solid:
        world.supply_hits(tree, solid)
    shared = dict.fromkeys(["index", *_same_along(tree, "place"), *_same_along(tree, "heat")])
    if not tree.varies_with("heat", "along"):
        shared["heat"] = None
    if solid:
        tree.values["is_held"] = (world.is_held(tree, solid),)
        shared["is_held"] = None
    pieces = tree.capture(pieces, shared)
    for test in (name for name in ("radius", "is_held") if name in shared):
        pieces = tree.only(pieces, tree.value(test)[0])

    copies = tree.add("GeometryNodeDuplicateElements", [pieces, None, points_along]).outputs
    last = tree.math("SUBTRACT", points_along, 1.0)
    along = tree.math("DIVIDE", copies[1], last)
    tree.values["along"] = (along,)
    points = tree.capture(copies[0], ("place", "heat"))
    place, radius = tree.value("place")

    # A trail is at least as long as it is thick, so that one at rest still shows.
    def at(field: Wire, offset: Wire, kind: str) -> NodeSocket:
        node = tree.add("GeometryNodeFieldAtIndex", data_type=kind)
        first = tree.math("SUBTRACT", index, copies[1])
        tree.feed(node, {"Value": field, "Index": tree.math("ADD", first, offset)})
        return node.outputs[0]

    chord = tree.minus(at(place, last, "FLOAT_VECTOR"), at(place, 0.0, "FLOAT_VECTOR"))
    way = tree.vector_math("NORMALIZE", tree.plus(chord, (0.0, 0.0, 1e-9)))
    width = tree.math("MULTIPLY", at(radius, 0.0, "FLOAT"), 2.0)
    lacks = tree.math("SUBTRACT", width, tree.vector_math("LENGTH", chord))
    longer = tree.math("MULTIPLY", tree.math("MAXIMUM", lacks, 0.0), along)
    # This is where the shortest turn from Z to the trail's way takes X.
    side = tree.vector_math("REFLECT", (1.0, 0.0, 0.0), tree.plus(way, (0.0, 0.0, 1.0)))
    tree.values |= {"drawn_out": (tree.plus(place, tree.scale(way, longer)),), "side": (side,)}
    points = tree.capture(points, ("drawn_out", "side"))
    points = tree.one("GeometryNodeSetPosition", points, None, tree.value("drawn_out")[0])
    points = _stored(tree, points, HEAT, "FLOAT", tree.value("heat")[0])
    curves = tree.one("GeometryNodePointsToCurves", points, tree.value("index")[0])
    straight = tree.add("GeometryNodeSetCurveNormal", [curves])
    compat.choose(straight, "Mode", "Free", before_5="mode")
    tree.feed(straight, {"Normal": tree.value("side")[0]})
    curves = tree.either(tree.math("LESS_THAN", last, 1.5), straight.outputs[0], curves, "GEOMETRY")
    profile = tree.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": 3}).outputs[0]
    tubes = {"Curve": curves, "Profile Curve": profile, "Scale": radius, "Fill Caps": True}
    return tree.from_world(tree.add("GeometryNodeCurveToMesh", tubes).outputs[0])


def _grid(tree: BodyTree, share: Wire) -> NodeSocket:
    """Gives a grid whose positions are its UVs."""
    thinning = tree.math("SQRT", share)
    sides = (tree.math("MULTIPLY", tree.input(name), thinning) for name in ("points", "rows"))
    grid = tree.one("GeometryNodeMeshGrid", 1.0, 1.0, *sides)
    tree.values["uv"] = (tree.position,)
    return tree.one("GeometryNodeSetPosition", grid, None, None, (0.5, 0.5, 0.0))


def _with_data(tree: BodyTree, mesh: Wire) -> NodeSocket:
    """Stores the data that was captured, and leaves out the faces on which nothing shows."""
    [data] = tree.value("data")
    mesh = _stored(tree, mesh, DATA, "FLOAT_VECTOR", data)
    mesh = tree.only(mesh, tree.math("GREATER_THAN", tree.xyz(data)[2], 0.0), "FACE")
    return tree.one("GeometryNodeSetShadeSmooth", mesh)


def _sheets(tree: BodyTree, layout: Layout, share: Wire) -> NodeSocket:
    one = tree.one("GeometryNodeGeometryToInstance", _grid(tree, share))
    given = [one, None, tree.input("pieces")]
    copies = tree.add("GeometryNodeDuplicateElements", given, domain="INSTANCE").outputs
    tree.values["index"] = (copies[1],)
    mesh = tree.capture(tree.one("GeometryNodeRealizeInstances", copies[0]), ("place", "data"))
    return _with_data(tree, tree.moved_to(mesh, tree.value("place")[0]))


def _fine_faces(tree: BodyTree, whole: Wire, share: Wire) -> tuple[NodeSocket, NodeSocket]:
    """Gives the effect's faces, subdivided to about the body's mesh, and the other faces."""
    has_effect = tree.one("GeometryNodeMaterialSelection", tree.input("effect", "Material"))
    own, others = tree.add(
        "GeometryNodeSeparateGeometry", [whole, has_effect], domain="FACE"
    ).outputs
    had = tree.add("GeometryNodeAttributeDomainSize", [own]).outputs["Face Count"]
    wanted = tree.math("MULTIPLY", tree.input("points"), tree.input("rows"))
    finer = tree.math("DIVIDE", tree.math("MULTIPLY", wanted, share), had)
    level = tree.math("MAXIMUM", tree.math("ROUND", tree.math("LOGARITHM", finer, 4.0)), 0.0)
    uv = tree.attribute(tree.input("uv_map", "String"))
    tree.values["uv"] = (tree.minus(uv, tree.input("tile", "Vector")),)
    return tree.one("GeometryNodeSubdivideMesh", own, level), others


def _surface(tree: BodyTree, layout: Layout, share: Wire) -> NodeSocket:
    mesh, others = _fine_faces(tree, tree.input("Geometry", "Geometry"), share)
    mesh = tree.capture(mesh, ("place", "anchor"))
    [at_rest] = tree.step("at_rest", **dict(zip(world.FRAME_UNIFORMS, _frame(tree), strict=True)))
    offset = tree.direction_in(tree.to_own, tree.minus(tree.value("place")[0], at_rest))
    if not layout.is_conformed:
        mesh = _stored(tree, mesh, RELIEF_ATTRIBUTE, "FLOAT_VECTOR", offset)
        offset = tree.attribute(RELIEF_ATTRIBUTE)
    mesh = tree.one("GeometryNodeSetPosition", mesh, None, None, offset)
    # EEVEE and Solid view blend faces in their order, so the deepest must come first.
    depth = {"Geometry": mesh, "Sort Weight": tree.xyz(tree.value("anchor")[0])[2]}
    mesh = tree.add("GeometryNodeSortElements", depth, domain="FACE").outputs[0]
    return tree.join(tree.one("GeometryNodeSetShadeSmooth", mesh), others)


def _skin(tree: BodyTree, layout: Layout, share: Wire) -> NodeSocket:
    carrier = tree.input("carrier", "Object")
    whole = tree.add("GeometryNodeObjectInfo", [carrier], transform_space="RELATIVE")
    mesh, _ = _fine_faces(tree, whole.outputs["Geometry"], share)
    gap = _SKIN_GAP
    if layout.contacts:
        point = tree.point_in(tree.to_world, tree.position)
        nearest = world.nearest_on(tree, world.solid_of(tree, "contact", layout.contacts), point)
        distance = tree.vector_math("LENGTH", tree.minus(nearest, point))
        tree.values["touch"] = (tree.math("DIVIDE", distance, tree.value("unit")[0]),)
        gap *= 2  # It lies over a liquid's skin.
    mesh = _with_data(tree, tree.capture(mesh, ["data"]))
    lift = tree.scale(tree.one("GeometryNodeInputNormal"), gap)
    sides = (mesh, tree.one("GeometryNodeFlipFaces", mesh))
    return tree.join(*(tree.one("GeometryNodeSetPosition", s, None, None, lift) for s in sides))


def _ground(tree: BodyTree, layout: Layout, share: Wire) -> NodeSocket:
    [unit], [floor] = tree.value("unit"), tree.value(f"u_{tree.body.floor_key}")
    followed = tree.add("GeometryNodeObjectInfo", [tree.input("followed", "Object")]).outputs
    in_world = tree.point_in(followed["Transform"], tree.position)
    stride = tree.math("MULTIPLY", tree.input("followed_points"), 3.0)
    index = tree.math("MODULO", tree.one("GeometryNodeInputIndex"), stride)
    heads = tree.one(
        "GeometryNodeMeshToPoints",
        followed["Geometry"],
        tree.math("LESS_THAN", index, 0.5),
        in_world,
    )
    solid = world.obstacles(tree, layout.colliders, layout.has_platform)
    if not solid:
        highest = tree.math("MULTIPLY_ADD", unit, _HIGHEST_LIGHT, floor)
        heads = tree.only(heads, tree.math("LESS_THAN", tree.xyz(tree.position)[2], highest))

    # The grid moves by whole cells, so that the light does not swim.
    side = tree.math("MULTIPLY", unit, _GROUND_SIDE)
    points = tree.math(
        "FLOOR", tree.math("MULTIPLY", tree.input("points"), tree.math("SQRT", share))
    )
    cell = tree.math("DIVIDE", side, tree.math("SUBTRACT", points, 1.0))
    spread = tree.add("GeometryNodeAttributeStatistic", [heads], data_type="FLOAT_VECTOR")
    tree.feed(spread, {"Attribute": tree.position})
    middle = tree.vector_math("SNAP", spread.outputs["Mean"], cell)
    grid = tree.capture(_grid(tree, share), ["uv"])
    offset = tree.scale(tree.minus(tree.value("uv")[0], (0.5, 0.5, 0.0)), side)
    x, y, _ = tree.xyz(tree.plus(middle, offset))
    height = floor
    if solid:
        top = tree.math("MULTIPLY_ADD", unit, _GROUND_GAP, tree.xyz(_frame(tree)[0])[2])
        down = tree.one("ShaderNodeCombineXYZ", 0.0, 0.0, tree.math("SUBTRACT", floor, top))
        hit = world.cast_ray(tree, solid, tree.one("ShaderNodeCombineXYZ", x, y, top), down)
        height = tree.either(hit.is_hit, tree.xyz(hit.point)[2], floor, "FLOAT")
    place = tree.one(
        "ShaderNodeCombineXYZ", x, y, tree.math("MULTIPLY_ADD", unit, _GROUND_GAP, height)
    )
    grid = tree.one("GeometryNodeSetPosition", grid, None, place)
    rise = tree.xyz(tree.one("GeometryNodeInputNormal"))[2]
    grid = tree.only(grid, tree.math("GREATER_THAN", rise, 0.8), "FACE")

    def of_nearest(field: Wire, kind: str) -> NodeSocket:
        node = tree.add("GeometryNodeSampleIndex", data_type=kind)
        tree.feed(node, {"Geometry": heads, "Value": field, "Index": nearest})
        return node.outputs[0]

    nearest = tree.one("GeometryNodeSampleNearest", heads)
    way = tree.minus(of_nearest(tree.position, "FLOAT_VECTOR"), tree.position)
    tree.values["nearest"] = way, of_nearest(tree.attribute(HEAT, "FLOAT"), "FLOAT")
    return tree.from_world(_with_data(tree, tree.capture(grid, ["data"])))


_BUILDERS: dict[Shape, Callable[[BodyTree, Layout, Wire], NodeSocket]] = {
    Shape.TRAILS: _trails,
    Shape.SHEETS: _sheets,
    Shape.SURFACE: _surface,
    Shape.SKIN: _skin,
    Shape.GROUND: _ground,
}


def _frame(tree: BodyTree) -> world.Frame:
    """Gives the effect's UV square in the world, as it is now. A part's own axes span it."""
    if "frame" not in tree.values:
        own: list[Wire] = [(0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)]
        if tree.body.shape is Shape.SURFACE:
            own = [tree.input(name, "Vector") for name in ("middle", "across", "up")]
        grown = (tree.scale(side, tree.input("growth")) for side in own[1:])
        sides = (tree.direction_in(tree.to_world, side) for side in grown)
        tree.values["frame"] = tree.point_in(tree.to_world, own[0]), *sides
    return list(tree.values["frame"])


def _fill(look: Look, body: Body, layout: Layout, group: NodeTree) -> None:
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    tree = BodyTree(group, look, body)
    given = tree.input("Geometry", "Geometry")
    frame = _frame(tree)
    world.supply_frame(tree, frame, layout.is_conformed, layout.has_path)
    lengths = (tree.vector_math("LENGTH", side) for side in frame[1:])
    tree.values["u_aspect"] = (tree.math("DIVIDE", *lengths),)
    shares = tree.input("viewport_share"), tree.input("share")
    share = tree.either(tree.one("GeometryNodeIsViewport"), *shares, "FLOAT")
    made = _BUILDERS[body.shape](tree, layout, share)
    is_shown = tree.math("GREATER_THAN", share, 0.0)
    if body.shape is Shape.SURFACE:
        made = tree.either(is_shown, made, given, "GEOMETRY")
    else:
        made = tree.one("GeometryNodeSetMaterial", made, None, tree.input("material", "Material"))
        made = tree.one("GeometryNodeSwitch", is_shown, None, made, input_type="GEOMETRY")
    for name in layout.kept:
        tree.value(name, look.effect.uniforms[name.removeprefix("u_")])
    tree.add("NodeGroupOutput", [made])


def group_for(look: Look, body: Body, layout: Layout) -> NodeTree:
    """Gives the group of the body's modifier."""
    steps = [name for name in ("place", "heat", "data", "at_rest") if name in steps_of(body)]
    function = joined_steps(look.effect, look.options, body, tuple(steps))
    checksum = zlib.crc32(repr((_VERSION, digest_of(function), layout)).encode())
    images = {key: look.images[key].image for key in function.textures}
    fill = partial(_fill, look, body, layout)
    return shared_group(body.label, "GeometryNodeTree", f"{body.id} {checksum:08x}", fill, images)
