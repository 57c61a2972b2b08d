"""The quads that the add-on adds, which a modifier keeps large enough for their effect.

An attribute marks their vertices, so that it leaves alone whatever is joined to them.
"""

from functools import lru_cache
from typing import cast

import bpy
import numpy as np
from bpy.types import GeometryNodeTree, Material, Mesh, NodesModifier, NodeTree, Object

from ... import compat
from ...compiler.graph import Builder, Function, Term, function_of
from ...compiler.linking import link, with_clamped_inputs
from ...compiler.targets.driver_expression import expression
from ...compiler.targets.numpy_kernel import evaluate
from ...model.effect import Effect, Options
from ...model.parameters import Role, Value, Values
from ..animation import fcurves, ramp_state
from ..animation.drivers import Variable, drive, driven_terms, driver_of, variables_of
from ..animation.timelines import keyed_state
from ..nodes.builder import NodeBuilder, Wire, declare_sockets
from ..nodes.generated import modifiers_made, shared_group
from ..state.owner import (
    EFFECT_KEY,
    PREFIX,
    Owner,
    effect_of,
    is_editable,
    materials_of,
    path_of,
    require_effect,
    store,
)
from . import meshes

REACH_KEY = f"{PREFIX}reach"
# Of each vertex: its u from the middle, and the reach and the aspect that it lies at.
MARK = "swirl_quad"
_DIGEST = "quad 1"
_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


def square(name: str, size: float) -> Mesh:
    """Flat in XY."""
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
    corners = meshes.array_of(mesh.loops, "vertex_index", 1, np.int32)[loops, 0]
    marks[corners] = 0, reach, aspect
    if uvs := meshes.render_uvs(mesh):
        marks[corners, 0] = meshes.array_of(uvs.uv, "vector", 2, np.float32)[loops, 0] - 0.5
    _marks(mesh.attributes.new(MARK, "FLOAT_VECTOR", "POINT")).foreach_set("vector", marks.ravel())


def _marks(attribute: bpy.types.Attribute) -> "bpy.types.bpy_prop_collection[Value]":
    return cast(bpy.types.FloatVectorAttribute, attribute).data


def marked_with(obj: Object, material: Material) -> tuple[float, float] | None:
    """The reach and the aspect of the mesh itself, if that material is on an added quad."""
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
    # So that applying the modifier leaves the marks true.
    now = nodes.add("ShaderNodeCombineXYZ", [across, reach, aspect]).outputs[0]
    marked = nodes.add(
        "GeometryNodeStoreNamedAttribute", [moved, selection, MARK], data_type="FLOAT_VECTOR"
    )
    nodes.feed(marked, {"Value": now})
    nodes.add("NodeGroupOutput", [marked.outputs[0]])


def modifiers_of(obj: Object) -> dict[NodesModifier, Material | None]:
    """The add-on's own, with the material that each makes room for."""
    return {m: compat.get_modifier_input(m, "Material") for m in modifiers_made(obj, _DIGEST)}


def add_modifier(obj: Object, material: Material) -> None:
    modifier = cast(NodesModifier, obj.modifiers.new("Swirl FX Size", "NODES"))
    group = shared_group("Swirl FX Size", "GeometryNodeTree", _DIGEST, _fill_modifier)
    modifier.node_group = cast(GeometryNodeTree, group)
    modifier.show_expanded = modifier.show_group_selector = False
    obj.modifiers.move(len(obj.modifiers) - 1, 0)
    _follow(modifier, material)


def _image_texel(material: Material) -> list[Variable]:
    key = (effect := require_effect(material)).roles.get(Role.IMAGE)
    return variables_of(material, effect, f"{key}_texel") if key else []


def _follow(modifier: NodesModifier, material: Material) -> None:
    compat.set_modifier_input(modifier, "Material", material)
    reach = Variable(material, path_of(REACH_KEY), 1.0)
    drive(*compat.modifier_input(modifier, "Reach"), "reach", reach=reach)
    texel = dict(zip("uv", _image_texel(material), strict=False))
    drive(*compat.modifier_input(modifier, "Aspect"), "v/u if u else 1" if texel else "1", **texel)


def _remove(obj: Object, modifier: NodesModifier) -> None:
    for name in ("Reach", "Aspect"):
        bpy.types.bpy_struct.driver_remove(*compat.modifier_input(modifier, name))
    obj.modifiers.remove(modifier)


def refresh_object(obj: Object) -> None:
    """After a change to its mesh or its materials."""
    if obj.type != "MESH" or not is_editable(obj):
        return
    materials, sized = materials_of(obj), modifiers_of(obj)
    effects = [material for material in materials if effect_of(material)]
    spare = [material for material in effects if material not in sized.values()]
    for modifier, material in sized.items():
        if material not in materials or material is None:
            _follow(modifier, spare.pop(0)) if spare else _remove(obj, modifier)
    if not any(material and EFFECT_KEY in material for material in materials):
        for key in {*meshes.AXIS_KEYS, meshes.OLD_ASPECT_KEY}.intersection(obj.keys()):
            del obj[key]
    elif effects and (axes := meshes.uv_axes(obj.data)) is not None:
        for material in filter(effect_of, modifiers_of(obj).values()):
            sides = [
                cast(float, material.path_resolve(variable.path))
                for variable in _image_texel(material)
            ]
            if sides and sides[0] and (marks := marked_with(obj, material)):
                axes[0] *= sides[1] / sides[0] / marks[1]
        meshes.store_axes(obj, axes)


@lru_cache(maxsize=64)
def _reach(effect: Effect, options: Options) -> Function:
    """At least `keyed_reach`, and with each ramp at least at its `_peak`."""
    build = Builder()
    bounds = with_clamped_inputs(effect, link(effect, options), {"bounds": "EFFECT_bounds"})
    ramps = (node for node in bounds.inputs if node.data.endswith("_ramp"))
    peaks = {n: build.term(n.data).apply("max", build.term(f"{n.data}_peak")).node for n in ramps}
    reach = build.term("u_keyed_reach").apply("max", Term(build, build.inline(bounds, peaks)[0]))
    return function_of("reach", {"reach": reach.node})


def refresh_reach(material: Owner, effect: Effect, values: Values) -> None:
    """A driver makes room for the effect. Keys count ahead, so that the size holds still."""
    if not effect.bounded:
        return
    if not values.get("fit", True):
        if driver_of(material, path_of(REACH_KEY)):
            material.driver_remove(path_of(REACH_KEY))
        store(material, REACH_KEY, 1.0)
        return
    keyed, reach = fcurves.keyed(material), _reach(effect, effect.chosen(values))
    keys = [node.data.removeprefix("u_") for node in reach.inputs]
    stored = {f"{key}_peak": peak for key, peak in ramp_state.peaks(material).items()}
    stored = {key: peak for key, peak in stored.items() if key in keys} | {"keyed_reach": 1.0}
    if curves := [curve for (key, _), curve in keyed.items() if key in keys]:
        frames = fcurves.sample_frames(curves)
        for frame in np.union1d(
            frames[:: len(frames) // 100 + 1], fcurves.key_frames(curves)[:100]
        ):
            then, derived = keyed_state(material, effect, frame)
            given = {
                key: np.ravel(value).tolist()
                for key, value in {**then, **derived, **stored}.items()
                if key in keys
            }
            stored["keyed_reach"] = evaluate(reach, given)[0][0]
    for key, number in stored.items():
        store(material, PREFIX + key, number)
    sources = {key: [Variable(material, path_of(PREFIX + key))] for key in stored}
    sources |= {key: variables_of(material, effect, key) for key in keys if key not in stored}
    [[formula]], variables = driven_terms(reach, sources)
    driver = driver_of(material, path_of(REACH_KEY))
    if not driver or driver.driver.expression != expression(formula.node):
        drive(material, path_of(REACH_KEY), formula, **variables)
