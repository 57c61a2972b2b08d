"""Sparks in the scene: a child of the portal, whose modifier is compiled from lib/sparks.glsl."""

import hashlib
from functools import partial
from typing import cast

import bpy
import numpy as np
from bpy.types import GeometryNodeTree, Material, NodesModifier, NodeTree, Object, Scene

from ... import compat
from ...compiler.graph import Builder, Term
from ...compiler.linking import body_function, clamped
from ...model import history as past
from ...model.bodies import all_bodies
from ...model.effect import Effect, Options
from ...model.keyframes import Integral, linear_keys
from ...model.parameters import OPENED, Role, Value, Values
from ...model.timeline import CLOCK
from ..animation import clock, fcurves, ramp_keys, ramp_state
from ..animation.drivers import Variable, drive, map_through, targets_of, variables_of
from ..animation.timelines import keyed_state
from ..nodes.builder import NodeBuilder, Wire
from ..nodes.generated import shared_group
from ..nodes.groups import GroupLibrary
from ..state import images
from ..state.owner import DIGEST_KEY, Owner, materials_of, path_of, read
from .material import compiled_node, helper_material, sample
from .quads import REACH_KEY

HEAT = "swirl_heat"
_BODY = all_bodies()["sparks"]
_MODIFIER_DIGEST = "sparks "
_FRAME = ("u_frame_center", "u_frame_u", "u_frame_v")


def new_object() -> Object:
    obj = bpy.data.objects.new("Sparks", bpy.data.meshes.new("Sparks"))
    obj.hide_select, obj.color, obj.display.show_shadows = True, (1, 1, 1, 0), False
    obj.visible_shadow = obj.visible_diffuse = obj.visible_volume_scatter = False
    if settings := getattr(obj, "cycles", None):
        settings.use_motion_blur = False  # each is a streak already
    return obj


def _fill(inner: NodeTree, keys: list[str], group: NodeTree) -> None:
    """A spike for each index of the compiled group. The object's own axes span the UV square."""
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    nodes = NodeBuilder(group)
    call = nodes.add("GeometryNodeGroup", node_tree=inner)
    sockets = dict(zip(keys, call.inputs, strict=True))
    kinds = {"material": "NodeSocketMaterial", "growth": "NodeSocketFloat"}
    kinds |= {key: s.bl_idname for key, s in sockets.items() if key not in ("index", *_FRAME)}
    for key, kind in kinds.items():
        group.interface.new_socket(key, socket_type=kind)
    given = dict(zip(kinds, nodes.add("NodeGroupInput").outputs, strict=False))
    myself = nodes.add("GeometryNodeSelfObject").outputs[0]
    to_world = nodes.add("GeometryNodeObjectInfo", [myself]).outputs["Transform"]
    given["index"] = nodes.add("GeometryNodeInputIndex").outputs[0]
    given[_FRAME[0]] = nodes.add("FunctionNodeTransformPoint", [None, to_world]).outputs[0]
    for key, axis in zip(_FRAME[1:], ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0)), strict=True):
        side = nodes.scale(axis, given["growth"])
        given[key] = nodes.add("FunctionNodeTransformDirection", [side, to_world]).outputs[0]
    for key, socket in sockets.items():
        nodes.connect(given[key], socket)
    head, radius, tail, heat = call.outputs

    def store(geometry: Wire, name: str, kind: str, value: Wire, **more: str) -> Wire:
        node = nodes.add(
            "GeometryNodeStoreNamedAttribute", [geometry, None, name], data_type=kind, **more
        )
        nodes.feed(node, {"Value": value})
        return node.outputs[0]

    # One node takes all that the function gives, so that it is evaluated once.
    points = nodes.add("GeometryNodePoints", [given["u_spark_count"]]).outputs[0]
    capture = cast(
        bpy.types.GeometryNodeCaptureAttribute, nodes.add("GeometryNodeCaptureAttribute", [points])
    )
    fields = {
        "Head": head,
        "Streak": nodes.vector_math("SUBTRACT", tail, head),
        "Radius": radius,
        "Heat": heat,
    }
    for name, field in fields.items():
        capture.capture_items.new("VECTOR" if field.type == "VECTOR" else "FLOAT", name)
    nodes.feed(capture, fields)
    head, streak, radius, heat = (capture.outputs.get(name) for name in fields)
    placed = nodes.add(
        "GeometryNodeSetPosition", {"Geometry": capture.outputs[0], "Position": head}
    )
    length = nodes.math(
        "MAXIMUM", nodes.vector_math("LENGTH", streak), nodes.math("MULTIPLY", radius, 2.0)
    )
    spike = nodes.add("GeometryNodeMeshCone", {"Vertices": 3, "Depth": 1.0}).outputs[0]
    instances = {
        "Points": placed.outputs[0],
        "Selection": radius,
        "Instance": spike,
        "Rotation": nodes.add("FunctionNodeAlignRotationToVector", {"Vector": streak}).outputs[0],
        "Scale": nodes.add("ShaderNodeCombineXYZ", [radius, radius, length]).outputs[0],
    }
    spikes = nodes.add("GeometryNodeInstanceOnPoints", instances).outputs[0]
    mesh = store(
        nodes.add("GeometryNodeRealizeInstances", [spikes]).outputs[0], HEAT, "FLOAT", heat
    )
    to_own = nodes.add("FunctionNodeInvertMatrix", [to_world]).outputs[0]
    position = nodes.add("GeometryNodeInputPosition").outputs[0]
    own = nodes.add("FunctionNodeTransformPoint", [position, to_own]).outputs[0]
    mesh = nodes.add("GeometryNodeSetPosition", {"Geometry": mesh, "Position": own}).outputs[0]
    lit = nodes.add("GeometryNodeSetMaterial", {"Geometry": mesh, "Material": given["material"]})
    nodes.add("NodeGroupOutput", [lit.outputs[0]])


def _new_material(owner: Material) -> Material:
    material = helper_material(".Sparks")
    compat.sample_as_light(material, False)  # one lamp stands for them all
    nodes = NodeBuilder(material.node_tree)
    heat = nodes.add("ShaderNodeAttribute", attribute_name=HEAT).outputs[2]
    color = compiled_node(nodes, owner, ["spark_color"], {"uv": heat}).outputs[0]
    nodes.add("ShaderNodeOutputMaterial", [color])
    nodes.arrange()
    return material


def _animation(owner: Owner, effect: Effect) -> list[bpy.types.FCurve]:
    keyed, keys = (
        fcurves.keyed(owner),
        (effect.roles[role] for role in (Role.RADIUS, Role.STRENGTH)),
    )
    return [*ramp_keys.beat_curves(owner), *(keyed[key, 0] for key in keys if (key, 0) in keyed)]


def _history(owner: Owner, effect: Effect, scene: Scene) -> list[Integral] | None:
    """Each part of the state at birth, by nominal time. None where that is the state now."""
    if not (curves := _animation(owner, effect)):
        return None
    whole = fcurves.sample_frames(curves)
    frames = np.union1d(whole, (whole[1:] + whole[:-1]) / 2)
    times, firsts = np.unique(
        clock.nominal_times(owner, effect, scene, frames).round(5), return_index=True
    )
    states = (effect.to_uniforms(*keyed_state(owner, effect, frame)) for frame in frames[firsts])
    parts = np.array([past.birth_state(effect, state) for state in states]).T
    return (
        [Integral.through(linear_keys(times, part, 5e-4)) for part in parts]
        if times[1:].size
        else None
    )


def _drive_inputs(modifier: NodesModifier, owner: Material, effect: Effect, scene: Scene) -> None:
    term, variables = Builder().term, clock.variables_of(owner, effect)
    variables |= {key: variables_of(owner, effect, key)[0] for key in effect.uniforms}

    def put(key: str, parts: list[Term]) -> list[bpy.types.FCurve]:
        target, indices = (
            compat.modifier_input(modifier, key),
            range(len(parts)) if parts[1:] else [-1],
        )
        return [
            drive(*target, part, index, **variables)
            for part, index in zip(parts, indices, strict=True)
        ]

    def now(key: str) -> Term:
        return clamped(effect, key, term)

    time, life, history = term(clock.TIME), now("spark_life"), _history(owner, effect, scene)
    length = now("loop_length") * term("loop")
    put("u_spark_clock", [*past.clock(time, term(clock.ORIGIN), length, life)])
    pace = clock.pace(owner, scene, term)
    for index, key in enumerate(past.HISTORY):
        state = [now(effect.roles[Role.RADIUS]), now(effect.roles[Role.STRENGTH]), now(OPENED)]
        curves = put(
            f"u_{key}", [past.sample_time(time, life, index) / pace] * 3 if history else state
        )
        for curve, part in zip(curves, history or (), strict=False):
            map_through(curve, part)
    for item in modifier.node_group.interface.items_tree:
        if (
            key := cast(bpy.types.NodeTreeInterfaceSocket, item).name.removeprefix("u_")
        ) in effect.uniforms:
            parts = variables_of(owner, effect, key)
            variables |= {f"part{index}": part for index, part in enumerate(parts)}
            put(
                f"u_{key}",
                [term(f"part{n}") for n in range(len(parts))] if parts[1:] else [now(key)],
            )


def refresh(
    obj: Object, owner: Material, effect: Effect, scene: Scene, grown_from: float | None
) -> None:
    """`grown_from` is the reach at which the mesh is, if a modifier sizes it."""
    values, shown = read(owner, effect)[0], images.shown(owner)
    options, curves = effect.chosen(values), _animation(owner, effect)
    state = [values[effect.roles[role]] for role in (Role.RADIUS, Role.STRENGTH)] if curves else []
    timing = [
        *map(fcurves.fingerprint, curves),
        state,
        ramp_state.stamp_of(owner),
        clock.stamp_of(owner),
    ]
    look = repr((owner, effect.digest, options, shown, grown_from))
    stamps = [
        hashlib.sha1(text.encode()).hexdigest()
        for text in (look, repr((timing, bool(curves) and values[CLOCK])))
    ]
    follows = set(targets_of(obj, clock.TIME)) == {owner}
    if list(obj.get(DIGEST_KEY, ())) == stamps and follows:
        return
    if obj.get(DIGEST_KEY, [""])[0] != stamps[0] or not follows or not obj.modifiers:
        obj.animation_data_clear()
        for modifier in list(obj.modifiers):
            compat.remove_modifier(modifier)
        _add_modifier(obj, owner, effect, options, grown_from)
    _drive_inputs(cast(NodesModifier, obj.modifiers[0]), owner, effect, scene)
    obj[DIGEST_KEY] = stamps


def _add_modifier(
    obj: Object, owner: Material, effect: Effect, options: Options, grown_from: float | None
) -> None:
    function, shown = body_function(effect, options, _BODY), images.shown(owner)
    inner = GroupLibrary(
        "GeometryNodeTree", effect, shown, partial(sample, effect, shown)
    ).group_for(function)
    fill = partial(_fill, inner, [node.data for node in function.inputs])
    digest, read = (
        _MODIFIER_DIGEST + inner[DIGEST_KEY],
        {k: shown[k].image for k in function.textures},
    )
    modifier = cast(NodesModifier, obj.modifiers.new("Swirl FX Sparks", "NODES"))
    modifier.node_group = cast(
        GeometryNodeTree, shared_group("Spark Spikes", "GeometryNodeTree", digest, fill, read)
    )
    compat.set_modifier_input(modifier, "material", _new_material(owner))
    reach = Variable(owner, path_of(REACH_KEY), 1.0)
    drive(
        *compat.modifier_input(modifier, "growth"),
        f"reach/{grown_from}" if grown_from else "1",
        reach=reach,
    )


def floor_in_cell(owner: Owner, effect: Effect) -> dict[str, Value]:
    """The floor as a bake or a preset has it, where the effect stands at ELEVATION."""
    values: Values = read(owner, effect)[0]
    carriers = (o for o in bpy.data.objects if owner in materials_of(o) and _BODY.is_on(values))
    if not (obj := next(carriers, None)):
        return {}
    matrix = obj.matrix_world
    return _BODY.values_in_cell(values, matrix.translation.z, matrix.median_scale or 1)
