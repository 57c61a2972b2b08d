"""A modifier that cuts a mesh at a portal, and shows the rest at the exit.

That part is an instance. If the exit is in another scene it is shrunk to nothing here, and a twin
there gives it its size back.
"""

from collections.abc import Iterable
from functools import partial
from typing import cast

import bpy
from bpy.types import ID, Material, NodesModifier, NodeSocket, NodeTree, Object, Scene, bpy_struct

from ... import compat
from ...compiler.gates import GATE_UNIFORMS, gate_function
from ...model.hue import hue_of
from ...scene import sync
from ...scene.animation.driver_graph import DriverGraph, components
from ...scene.component import ObjectComponent, Order
from ...scene.nodes import edits, modifiers
from ...scene.nodes.builder import NodeBuilder, Wire, declare_sockets
from ...scene.nodes.generated import shared_group
from ...scene.nodes.groups import GroupLibrary
from ...scene.nodes.materials import helper_material
from ...scene.state import survey
from ...scene.state.owner import (
    DIGEST_KEY,
    FORMAT,
    FORMAT_KEY,
    is_editable,
    read,
    require_effect,
    takes_modifiers,
)
from ...scene.state.schema import Key
from . import exits
from .exits import Link

TWIN_KEY = Key("twin_of", Object)
_DIGEST, _GLOW, _CARRIER = "pass through ", "swirl_glow", "swirl_carrier"
_FUNCTION = partial(gate_function, "passing", "normal", "x", "y", "z", "origin")
_GLOW_GAIN, _ON_PLANE = 12.0, 1e-4


def _capture(nodes: NodeBuilder, geometry: Wire, domain: str) -> tuple[NodeSocket, NodeSocket]:
    """Gives the geometry, and a field that is true on it alone."""
    node = nodes.add("GeometryNodeCaptureAttribute", [geometry], domain=domain)
    cast(bpy.types.GeometryNodeCaptureAttribute, node).capture_items.new("BOOLEAN", "Mark")
    nodes.feed(node, {"Mark": True})
    return node.outputs[0], node.outputs["Mark"]


def _fill_half(group: NodeTree) -> None:
    """Builds the group that keeps what lies before a plane. Only the faces that cross the plane go
    through the slow Boolean node."""
    kinds = {"Geometry": "Geometry", "To World": "Matrix", "Position": "Vector", "Normal": "Vector"}
    declare_sockets(
        group,
        {"Geometry": "Geometry"},
        kinds | {"Width": "Float", "Glow": "Color", "Material": "Material"},
    )
    nodes = NodeBuilder(group)
    mesh, to_world, position, normal, width, glow, material, _ = nodes.add("NodeGroupInput").outputs
    own = nodes.add("GeometryNodeInputPosition").outputs[0]
    offset = nodes.vector_math(
        "SUBTRACT", nodes.one("FunctionNodeTransformPoint", own, to_world), position
    )
    ahead = nodes.vector_math("DOT_PRODUCT", offset, normal)
    is_before = nodes.math("GREATER_THAN", ahead, _ON_PLANE)
    before = nodes.one("GeometryNodeFieldOnDomain", is_before, domain="POINT")
    split = partial(nodes.add, "GeometryNodeSeparateGeometry", domain="FACE")
    touching = split([mesh, nodes.math("GREATER_THAN", before, 0.0)]).outputs[0]
    whole, crossing = split([touching, nodes.math("GREATER_THAN", before, 0.9999)]).outputs
    spread = nodes.add(
        "GeometryNodeAttributeStatistic", [crossing, None, nodes.vector_math("LENGTH", offset)]
    )
    size = nodes.math("MULTIPLY_ADD", spread.outputs["Max"], 4.0, 1.0)
    middle = nodes.vector_math(
        "ADD", position, nodes.scale(normal, nodes.math("MULTIPLY", size, -0.5))
    )
    turn = nodes.add("FunctionNodeAlignRotationToVector", {"Vector": normal}).outputs[0]
    box = nodes.one("GeometryNodeTransform", nodes.one("GeometryNodeMeshCube"))
    nodes.feed(box.node, {"Translation": middle, "Rotation": turn, "Scale": size})
    in_own = nodes.one(
        "FunctionNodeTransformPoint", own, nodes.one("FunctionNodeInvertMatrix", to_world)
    )
    box = nodes.add("GeometryNodeSetPosition", {"Geometry": box, "Position": in_own}).outputs[0]
    box, is_box = _capture(nodes, box, "FACE")
    cut = nodes.add("GeometryNodeMeshBoolean", [crossing, box], solver="EXACT")
    nodes.feed(cut, {"Hole Tolerant": True})
    rest = split([cut.outputs[0], is_box]).outputs[1]
    on_cut = nodes.math("LESS_THAN", before, 0.0001)
    line = nodes.one("GeometryNodeMeshToCurve", rest, on_cut)
    profile = nodes.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": 4, "Radius": width})
    tube = nodes.one("GeometryNodeCurveToMesh", line, profile.outputs[0])
    lit = nodes.add("GeometryNodeStoreNamedAttribute", [tube, None, _GLOW], data_type="FLOAT_COLOR")
    nodes.feed(lit, {"Value": glow})
    tube = nodes.one("GeometryNodeSetMaterial", lit.outputs[0], width, material)
    nodes.add("NodeGroupOutput", [nodes.join(tube, rest, whole)])


def _fill(inner: NodeTree, keys: list[str], group: NodeTree) -> None:
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = {"Geometry": "Geometry", "Portal": "Object", "Glow": "Color", "Glow Width": "Float"}
    own = {"material": "Material", "side": "Float", "is_elsewhere": "Bool"}
    own |= dict.fromkeys(GATE_UNIFORMS, "Vector") | {"has_exit": "Bool"}
    for name, kind in (kinds | own).items():
        socket = group.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
        socket.hide_in_modifier = name in own
    nodes = NodeBuilder(group)
    given = dict(zip(kinds | own, nodes.add("NodeGroupInput").outputs, strict=False))
    normal, *columns = nodes.add(
        "GeometryNodeGroup", [given[k] for k in keys], node_tree=inner
    ).outputs
    to_world = nodes.one("GeometryNodeObjectInfo", nodes.one("GeometryNodeSelfObject"))
    # The cut parts faces from their neighbors, which would change their shading.
    smooth = nodes.add(
        "GeometryNodeSetMeshNormal", [given["Geometry"]], mode="FREE", domain="CORNER"
    )
    nodes.feed(smooth, {"Custom Normal": nodes.one("GeometryNodeInputNormal")})
    half = shared_group("Before a Plane", "GeometryNodeTree", "half 1", _fill_half)
    look = [given[name] for name in ("Glow Width", "Glow", "material")]
    near, far = (
        nodes.one(
            "GeometryNodeGroup",
            smooth.outputs[0],
            to_world,
            given["entrance_position"],
            way,
            *look,
            node_tree=half,
        )
        for way in (normal, nodes.scale(normal, -1.0))
    )
    rows = (nodes.add("ShaderNodeSeparateXYZ", [column]).outputs for column in columns)
    carry = nodes.one(
        "FunctionNodeCombineMatrix", *(entry for row in rows for entry in (*row, None))
    )
    carried = nodes.one("FunctionNodeMatrixMultiply", carry, to_world)
    held = nodes.add(
        "GeometryNodeStoreNamedAttribute",
        [nodes.one("GeometryNodeGeometryToInstance", far), None, _CARRIER],
        data_type="FLOAT4X4",
        domain="INSTANCE",
    )
    nodes.feed(held, {"Value": carried})
    place = nodes.one(
        "FunctionNodeMatrixMultiply", nodes.one("FunctionNodeInvertMatrix", to_world), carried
    )
    placed = nodes.one("GeometryNodeSetInstanceTransform", held.outputs[0], None, place)
    placed = nodes.one("GeometryNodeScaleInstances", placed, given["is_elsewhere"], (0.0, 0.0, 0.0))
    cut = nodes.join(placed, near)
    shown = nodes.one(
        "GeometryNodeSwitch", given["has_exit"], given["Geometry"], cut, input_type="GEOMETRY"
    )
    nodes.add("NodeGroupOutput", [shown])


def _fill_twin(group: NodeTree) -> None:
    declare_sockets(group, {"Geometry": "Geometry"}, {"Object": "Object"})
    nodes = NodeBuilder(group)
    whole = nodes.add("GeometryNodeObjectInfo", [nodes.one("NodeGroupInput")]).outputs["Geometry"]
    far = nodes.add("GeometryNodeSeparateComponents", [whole]).outputs["Instances"]
    place = nodes.one("GeometryNodeInputNamedAttribute", _CARRIER, data_type="FLOAT4X4")
    nodes.add("NodeGroupOutput", [nodes.one("GeometryNodeSetInstanceTransform", far, None, place)])


def _glow_material() -> Material:
    material = helper_material(".Cut Glow")
    material.diffuse_color, nodes = (1.0, 1.0, 1.0, 1.0), NodeBuilder(material.node_tree)
    color = nodes.one("ShaderNodeAttribute", attribute_name=_GLOW)
    nodes.add("ShaderNodeOutputMaterial", [color])
    nodes.arrange()
    return material


def _group() -> NodeTree:
    function = _FUNCTION()
    inner = GroupLibrary("GeometryNodeTree").group_for(function)
    fill = partial(_fill, inner, [wanted.data.removeprefix("u_") for wanted in function.inputs])
    return shared_group("Pass Through", "GeometryNodeTree", f"{_DIGEST}2 {inner[DIGEST_KEY]}", fill)


def modifiers_of(obj: Object) -> dict[NodesModifier, Object | None]:
    """Gives the object's Pass Through modifiers, each with its portal."""
    found = modifiers.modifiers_made(obj, _DIGEST)
    return {modifier: compat.get_modifier_input(modifier, "Portal") for modifier in found}


def add(objects: list[Object], link: Link, side: float) -> None:
    """Gives the objects a Pass Through modifier. An object that passes through this portal already
    keeps its modifier and its settings."""
    effect, material = require_effect(link.material), _glow_material()
    glow = [_GLOW_GAIN * part for part in hue_of(effect, read(link.material, effect)[0])]
    for obj in objects:
        had = [modifier for modifier, portal in modifiers_of(obj).items() if portal == link.portal]
        if had:
            modifiers.set_inputs(had[0], {"side": side})
            continue
        inputs = {"Portal": link.portal, "Glow": (*glow, 1.0), "material": material, "side": side}
        inputs["Glow Width"] = 0.012 / (obj.matrix_world.median_scale or 1)
        modifiers.set_inputs(modifiers.new_modifier(obj, "Pass Through", _group()), inputs)


def remove(obj: Object, portal: Object) -> None:
    for modifier in modifiers.own_modifiers(obj, _DIGEST):
        if compat.get_modifier_input(modifier, "Portal") == portal:
            modifiers.remove(modifier)


def _links(obj: Object) -> list[Link | None]:
    return [exits.link_in_scene(portal) for portal in modifiers_of(obj).values()]


def _scene_elsewhere(obj: Object) -> Scene | None:
    """Gives the scene that the object comes out in, if its portal is not in that one."""
    for link in filter(None, _links(obj)):
        homes = survey.scenes_of(link.portal)
        if (far := link.far_scene(homes[0])) not in homes:
            return far
    return None


def _twins_of(obj: Object) -> list[Object]:
    return [twin for twin in bpy.data.objects if TWIN_KEY.on(twin) == obj and is_editable(twin)]


def _add_twin(obj: Object, scene: Scene) -> Object:
    twin = bpy.data.objects.new(f"{obj.name} at the Exit", bpy.data.meshes.new("Twin"))
    twin[TWIN_KEY], twin.hide_select = obj, True
    twin[FORMAT_KEY] = twin.data[FORMAT_KEY] = FORMAT
    group = shared_group("Twin", "GeometryNodeTree", "twin 1", _fill_twin)
    modifiers.set_inputs(modifiers.new_modifier(twin, "Twin", group), {"Object": obj})
    scene.collection.objects.link(twin)
    return twin


class PassThrough(ObjectComponent):
    """While its portal has no exit, the modifier stays and leaves the mesh whole."""

    name = "pass_through"
    order = Order.OTHER_OBJECTS
    watches_collections = True
    example = """
portal = api.add_effect('blue_oval')
api.set_destination(portal, target)
api.add_pass_through(portal, [prop])
"""

    def applies_to(self, obj: Object) -> bool:
        return bool(modifiers.modifiers_made(obj, _DIGEST))

    def may_edit(self, block: ID) -> bool:
        return isinstance(block, Object) and takes_modifiers(block)

    def signature(self, obj: Object) -> object:
        far = _scene_elsewhere(obj)
        return len(modifiers_of(obj)), _links(obj), far, far and obj

    def sources(self, obj: Object) -> Iterable[ID | None]:
        return [
            each for portal in modifiers_of(obj).values() for each in exits.link_sources(portal)
        ]

    def build(self, obj: Object) -> None:
        far = _scene_elsewhere(obj)
        for modifier in modifiers.own_modifiers(obj, _DIGEST):
            modifiers.use_group(modifier, _group())
            link = exits.link_in_scene(compat.get_modifier_input(modifier, "Portal"))
            inputs = {"is_elsewhere": far is not None, "has_exit": link is not None}
            names = modifiers.input_names(modifier)
            modifiers.set_inputs(modifier, {name: inputs[name] for name in inputs.keys() & names})
            ends = link.in_graph(graph := DriverGraph(obj)) if link else {}
            for key, terms in ends.items():
                graph.drive(components(*compat.modifier_input(modifier, key), terms))
        twins = _twins_of(obj)
        if far and not any(far in survey.scenes_of(twin) for twin in twins):
            twins.append(_add_twin(obj, far))
        sync.touch(*twins)

    def remove(self, obj: Object) -> None:
        sync.touch(*_twins_of(obj))

    def made(self, obj: Object) -> Iterable[bpy_struct]:
        return modifiers_of(obj)


class Twin(ObjectComponent):
    """A twin that is no longer needed is empty. It goes, unless the user has changed it."""

    name = "twin"
    order = Order.OTHER_OBJECTS
    keys = (TWIN_KEY,)
    watches_collections = True
    example = PassThrough.example.replace("target", "distant_target")

    def applies_to(self, obj: Object) -> bool:
        return TWIN_KEY in obj

    def is_wanted(self, twin: Object) -> bool:
        obj = TWIN_KEY.on(twin)
        return bool(
            obj and survey.scenes_of(obj) and _scene_elsewhere(obj) in survey.scenes_of(twin)
        )

    def build(self, twin: Object) -> None:
        self._show(twin, True)

    def mute(self, twin: Object) -> None:
        if edits.is_object_touched(twin) or len(twin.modifiers) > 1:
            self._show(twin, False)
            return
        for home in filter(is_editable, twin.users_collection):
            home.objects.unlink(twin)

    def _show(self, twin: Object, is_shown: bool) -> None:
        for modifier in modifiers.modifiers_made(twin, "twin "):
            modifier.show_viewport = modifier.show_render = is_shown

    def made(self, twin: Object) -> Iterable[bpy_struct]:
        return [twin]
