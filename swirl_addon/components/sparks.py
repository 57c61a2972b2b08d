"""Sparks in the scene: a part of the portal, whose modifier is compiled from lib/sparks.glsl."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

import bpy
import numpy as np
from bpy.types import Material, NodesModifier, NodeTree, Object, Scene, bpy_struct
from mathutils import Matrix

from .. import compat
from ..compiler.graph import Builder, Term
from ..compiler.linking import body_function, clamped
from ..model import history as past
from ..model.bodies import all_bodies
from ..model.effect import Effect
from ..model.keyframes import Integral, linear_keys
from ..model.parameters import OPENED, Role, Value
from ..model.timeline import CLOCK
from ..scene import meshes, parts, placing, quads
from ..scene.animation import clock, fcurves, ramp_keys, ramp_state
from ..scene.animation.drivers import Variable, variables_of
from ..scene.animation.timelines import keyed_state
from ..scene.component import Copy, Look, Problem
from ..scene.nodes import effect_node, modifiers
from ..scene.nodes.builder import NodeBuilder, Wire
from ..scene.nodes.generated import shared_group
from ..scene.nodes.groups import GroupLibrary
from ..scene.nodes.materials import helper_material
from ..scene.state import survey
from ..scene.state.owner import DIGEST_KEY, Owner, path_of

HEAT = "swirl_heat"
_BODY = all_bodies()["sparks"]
_MODIFIER_DIGEST = "sparks "
_FRAME = ("u_frame_center", "u_frame_u", "u_frame_v")
_COLOR_HOOK = ("spark_color",)


def _fill(inner: NodeTree, keys: list[str], group: NodeTree) -> None:
    """Builds a spike for each index of the compiled group. The object's own axes span the UV
    square."""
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


def _new_material(look: Look) -> Material:
    material = helper_material(".Sparks")
    compat.sample_as_light(material, False)  # One lamp stands for them all.
    nodes = NodeBuilder(material.node_tree)
    heat = nodes.add("ShaderNodeAttribute", attribute_name=HEAT).outputs[2]
    color = parts.new_hooks_node(nodes, look, _COLOR_HOOK, {"uv": heat}).outputs[0]
    nodes.add("ShaderNodeOutputMaterial", [color])
    nodes.arrange()
    return material


def _animation(owner: Owner, effect: Effect) -> list[bpy.types.FCurve]:
    keyed, keys = (
        fcurves.played(owner),
        (effect.roles[role] for role in (Role.RADIUS, Role.STRENGTH)),
    )
    return [*ramp_keys.beat_curves(owner), *(keyed[key, 0] for key in keys if (key, 0) in keyed)]


def _history(owner: Owner, effect: Effect, scene: Scene) -> list[Integral] | None:
    """Gives each part of a spark's state at birth, by nominal time. Gives None where that is the
    state now."""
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
        if len(times) > 1
        else None
    )


def _drive_inputs(modifier: NodesModifier, look: Look) -> None:
    owner, effect, scene = look.owner, look.effect, look.scene
    term, variables = Builder().term, clock.variables_of(owner, effect)
    variables |= {key: variables_of(owner, effect, key)[0] for key in effect.uniforms}
    names = modifiers.input_names(modifier)

    def put(key: str, formulas: list[Term], through: list[Integral] | None = None) -> None:
        if f"u_{key}" in names:
            modifiers.drive_input(modifier, f"u_{key}", formulas, variables, through)

    def now(key: str) -> Term:
        return clamped(effect, key, term)

    time, life, history = term(clock.TIME), now("spark_life"), _history(owner, effect, scene)
    length = now("loop_length") * term("loop")
    put("spark_clock", [*past.clock(time, term(clock.ORIGIN), length, life)])
    pace = clock.pace(owner, scene, term)
    state = [now(effect.roles[Role.RADIUS]), now(effect.roles[Role.STRENGTH]), now(OPENED)]
    for index, key in enumerate(past.HISTORY):
        then = [past.sample_time(time, life, index) / pace] * 3
        put(key, then if history else state, history)
    for key in effect.uniforms:
        components = variables_of(owner, effect, key)
        variables |= {f"part{index}": each for index, each in enumerate(components)}
        is_vector = len(components) > 1
        put(key, [term(f"part{n}") for n in range(len(components))] if is_vector else [now(key)])


def _group(look: Look, kept: Iterable[str]) -> NodeTree:
    """Gives the group of the Sparks modifier. The inputs `kept` stay even if the options leave them
    unused."""
    effect, images = look.effect, look.images
    widths = {f"u_{key}": min(width, 3) for key, width in effect.uniforms.items()}
    idle = frozenset((name, widths[name]) for name in kept if name in widths)
    function = effect_node.with_sockets(
        body_function(effect, look.options, _BODY), idle, frozenset()
    )
    sample = partial(effect_node.sample, effect, images)
    inner = GroupLibrary("GeometryNodeTree", effect, images, sample).group_for(function)
    fill = partial(_fill, inner, [node.data for node in function.inputs])
    read = {key: images[key].image for key in function.textures}
    digest = _MODIFIER_DIGEST + inner[DIGEST_KEY]
    return shared_group("Spark Spikes", "GeometryNodeTree", digest, fill, read)


class Sparks(parts.PartComponent):
    name = "sparks"
    label = section = "Sparks"
    solid_entry, solid_attribute = "sparks", HEAT

    def applies_to(self, look: Look) -> bool:
        return "use_sparks" in look.values and not look.effect.on_screen

    def is_wanted(self, copy: Copy) -> bool:
        return _BODY.is_on(copy.look.values)

    def built_from(self, copy: Copy) -> object:
        look, timing = copy.look, None
        if curves := _animation(look.owner, look.effect):
            keyed = {key for key, _ in fcurves.played(look.owner)}
            keys = (look.effect.roles[Role.RADIUS], look.effect.roles[Role.STRENGTH], CLOCK)
            steady = [look.values[key] for key in keys if key not in keyed]
            timing = (
                [*map(fcurves.fingerprint, curves)],
                steady,
                ramp_state.curves_behind(look.owner),
            )
        rates = clock.keys_behind(look.owner, look.effect, look.scene)
        return look.compiled_from, quads.built_reach(copy.obj, look.material), timing, rates

    def frame(self, copy: Copy) -> Matrix | None:
        return parts.surface_frame(copy, spans_uvs=True)

    def new_object(self) -> Object:
        obj = bpy.data.objects.new(self.label, bpy.data.meshes.new(self.label))
        obj.hide_select, obj.color, obj.display.show_shadows = True, (1, 1, 1, 0), False
        obj.visible_shadow = obj.visible_diffuse = obj.visible_volume_scatter = False
        if settings := getattr(obj, "cycles", None):
            settings.use_motion_blur = False  # Each spark is a streak already.
        return obj

    def update(self, copy: Copy, part: Object) -> None:
        look, had = copy.look, modifiers.modifiers_made(part, _MODIFIER_DIGEST)
        group = _group(look, modifiers.taken_over(had[0]) if had else ())
        modifier = parts.part_modifier(part, "Sparks", _MODIFIER_DIGEST, group)
        if material := parts.own_material(modifier, "material"):
            parts.update_hooks_node(material, look, _COLOR_HOOK)
        else:
            modifiers.set_inputs(modifier, {"material": _new_material(look)})
        built = quads.built_reach(copy.obj, look.material)
        reach = {"reach": Variable(look.owner, path_of(quads.REACH_KEY), 1.0)}
        modifiers.drive_input(modifier, "growth", [f"reach/{built}" if built else "1"], reach)
        _drive_inputs(modifier, look)

    def ramp_inputs(self, part: Object) -> Iterator[tuple[str, bpy_struct, str]]:
        for modifier in modifiers.modifiers_made(part, _MODIFIER_DIGEST):
            for key in past.HISTORY:
                yield key, *compat.modifier_input(modifier, f"u_{key}")

    def copy_rows(self, look: Look) -> Iterable[str]:
        return ["spark_floor"]

    def values_for_place(self, copy: Copy) -> dict[str, Value]:
        if not (self.applies_to(copy.look) and self.is_wanted(copy)):
            return {}
        return {"spark_floor": placing.floor_under(copy.obj, bpy.context)}

    def portable_values(self, look: Look) -> dict[str, Value]:
        carriers = survey.carriers_of(look.owner) if _BODY.is_on(look.values) else []
        if not carriers:
            return {}
        matrix = carriers[0].matrix_world
        return _BODY.values_in_cell(look.values, matrix.translation.z, matrix.median_scale or 1)

    def problems(self, copy: Copy, scene: Scene) -> Iterator[Problem]:
        yield from super().problems(copy, scene)
        plane = meshes.uv_plane(copy.obj, copy.look.owner) if self.is_wanted(copy) else None
        if plane and not plane[1]:
            name = repr(copy.obj.name)
            yield Problem(f"{name} is curved or unevenly mapped, so sparks miss its rim")
