"""A modifier that cuts a mesh at a portal, and shows the rest at the exit.

That part is an instance. If the exit is in another scene it is shrunk to nothing here, and a twin
there gives it its size back.
"""

from functools import partial
from typing import cast

import bpy
from bpy.types import GeometryNodeTree, Material, NodesModifier, NodeSocket, NodeTree, Object

from ... import compat
from ...compiler.gates import GATE_UNIFORMS, gate_function
from ...model.hue import hue_of
from ..animation.driver_graph import DriverGraph, components
from ..nodes.builder import NodeBuilder, Wire, declare_sockets
from ..nodes.generated import modifiers_made, shared_group
from ..nodes.groups import GroupLibrary
from ..state.owner import DIGEST_KEY, FORMAT, FORMAT_KEY, is_editable, read, require_effect
from ..surfaces.exits import Link, link_of
from ..surfaces.material import helper_material

TWIN_KEY, _STAMP_KEY = "swirl_twin_of", "swirl_passes"
_DIGEST, _GLOW, _CARRIER = "pass through ", "swirl_glow", "swirl_carrier"
_FUNCTION = partial(gate_function, "passing", "normal", "x", "y", "z", "origin")
_GLOW_GAIN, _ON_PLANE = 12.0, 1e-4


def _capture(nodes: NodeBuilder, geometry: Wire, domain: str) -> tuple[NodeSocket, NodeSocket]:
    """The geometry, and a field that is true on it alone."""
    node = nodes.add("GeometryNodeCaptureAttribute", [geometry], domain=domain)
    cast(bpy.types.GeometryNodeCaptureAttribute, node).capture_items.new("BOOLEAN", "Mark")
    nodes.feed(node, {"Mark": True})
    return node.outputs[0], node.outputs["Mark"]


def _fill_half(group: NodeTree) -> None:
    """What lies before a plane. Only the faces that cross it go through the slow Boolean node."""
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
    own |= dict.fromkeys(GATE_UNIFORMS, "Vector")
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
    nodes.add("NodeGroupOutput", [nodes.join(placed, near)])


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


def modifiers_of(obj: Object) -> dict[NodesModifier, Object | None]:
    """With the portal of each."""
    return {m: compat.get_modifier_input(m, "Portal") for m in modifiers_made(obj, _DIGEST)}


def add(objects: list[Object], link: Link, side: float) -> None:
    effect, function, material = require_effect(link.material), _FUNCTION(), _glow_material()
    inner = GroupLibrary("GeometryNodeTree", effect).group_for(function)
    fill = partial(_fill, inner, [wanted.data.removeprefix("u_") for wanted in function.inputs])
    group = shared_group("Pass Through", "GeometryNodeTree", _DIGEST + inner[DIGEST_KEY], fill)
    glow = [_GLOW_GAIN * part for part in hue_of(effect, read(link.material, effect)[0])]
    for obj in objects:
        remove(obj, link.portal)
        modifier = cast(NodesModifier, obj.modifiers.new("Swirl FX Pass Through", "NODES"))
        modifier.node_group, modifier.show_group_selector = cast(GeometryNodeTree, group), False
        inputs = {"Portal": link.portal, "Glow": (*glow, 1.0), "material": material, "side": side}
        inputs["Glow Width"] = 0.012 / (obj.matrix_world.median_scale or 1)
        for name, value in inputs.items():
            compat.set_modifier_input(modifier, name, value)
        obj[_STAMP_KEY] = ""
    refresh()


def remove(obj: Object, portal: Object | None) -> None:
    for modifier in [m for m, own in modifiers_of(obj).items() if own == portal]:
        for key in GATE_UNIFORMS:
            bpy.types.bpy_struct.driver_remove(*compat.modifier_input(modifier, key))
        compat.remove_modifier(modifier)
        if (data := obj.animation_data) and not (data.action or data.drivers or data.nla_tracks):
            obj.animation_data_clear()


def refresh() -> None:
    elsewhere: dict[Object, bpy.types.Scene] = {}
    for obj in [obj for obj in bpy.data.objects if _STAMP_KEY in obj and is_editable(obj)]:
        links = {}
        for modifier, portal in modifiers_of(obj).items():
            if portal and portal.users_scene and (link := link_of(portal)):
                links[modifier] = link, link.far_scene(portal.users_scene[0])
            else:
                remove(obj, portal)
        elsewhere.update((obj, far) for k, far in links.values() if far not in k.portal.users_scene)
        if not links:
            del obj[_STAMP_KEY]
        elif obj[_STAMP_KEY] != (stamp := repr([*links.values()])):
            obj[_STAMP_KEY] = stamp
            for modifier, (link, _) in links.items():
                compat.set_modifier_input(modifier, "is_elsewhere", obj in elsewhere)
                for key, terms in link.in_graph(graph := DriverGraph(obj)).items():
                    graph.drive(components(*compat.modifier_input(modifier, key), terms))
    _refresh_twins({obj: far for obj, far in elsewhere.items() if obj.users_scene})


def _refresh_twins(wanted: dict[Object, bpy.types.Scene]) -> None:
    for twin in [obj for obj in bpy.data.objects if TWIN_KEY in obj and obj.users]:
        if wanted.get(twin[TWIN_KEY]) in twin.users_scene:
            del wanted[twin[TWIN_KEY]]
        elif is_editable(twin):
            for home in twin.users_collection:
                home.objects.unlink(twin)
    for obj, scene in wanted.items():
        twin = bpy.data.objects.new(f"{obj.name} at the Exit", bpy.data.meshes.new("Twin"))
        twin[TWIN_KEY], twin.hide_select = obj, True
        twin[FORMAT_KEY] = twin.data[FORMAT_KEY] = FORMAT
        modifier = cast(NodesModifier, twin.modifiers.new("Swirl FX Twin", "NODES"))
        modifier.node_group = cast(
            GeometryNodeTree, shared_group("Twin", "GeometryNodeTree", "twin 1", _fill_twin)
        )
        compat.set_modifier_input(modifier, "Object", obj)
        scene.collection.objects.link(twin)
