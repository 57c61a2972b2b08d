"""The route for Cycles: a Ray Portal in the portal's material carries each ray to the exit."""

from functools import partial

import bpy
from bpy.types import Material, NodeTree

from ...compiler.gates import gate_function
from ...model.effect import Effect
from ..animation.driver_graph import DriverGraph, components
from ..animation.drivers import targets_of
from ..nodes.builder import NodeBuilder, Wire, bypass
from ..nodes.generated import shared_group
from ..nodes.groups import GroupLibrary
from ..state.owner import DIGEST_KEY
from ..surfaces import material as surface
from ..surfaces import meshes
from ..surfaces.exits import GATE_PREFIX, Link

_EXIT = ("exit_x", "exit_y", "exit_position")
_STAMP_KEY = "swirl_stamp"


def _fill(inner: NodeTree, keys: list[str], group: NodeTree) -> None:
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    group.interface.new_socket("Shader", socket_type="NodeSocketShader")
    for name in ("Window", *_EXIT):
        group.interface.new_socket(name.replace("_", " ").title(), socket_type="NodeSocketVector")
    nodes = NodeBuilder(group)
    shader, window, *far, _ = nodes.add("NodeGroupInput").outputs
    seen = nodes.add("ShaderNodeNewGeometry").outputs
    unit = nodes.add(
        "ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=f"{GATE_PREFIX}unit"
    )
    given: dict[str, Wire] = {
        **dict(zip(_EXIT, far, strict=True)),
        **{f"entrance_{axis}": meshes.in_world(nodes, GATE_PREFIX + axis) for axis in "xy"},
        "entrance_position": meshes.in_world(nodes, f"{GATE_PREFIX}position", "POINT"),
        **{"point": seen["Position"], "incoming": seen["Incoming"]},
        "traveled": nodes.add("ShaderNodeLightPath").outputs["Ray Length"],
        "bend": nodes.scale(window, unit.outputs[2]),
    }
    ray = nodes.add("ShaderNodeGroup", [given[key] for key in keys], node_tree=inner).outputs
    weight = nodes.add("ShaderNodeSeparateXYZ", [window]).outputs[2]
    weight = nodes.math("MULTIPLY", weight, surface.is_cycles(nodes))
    portal = nodes.add("ShaderNodeBsdfRayPortal", [weight, *ray]).outputs[0]
    nodes.add("NodeGroupOutput", [nodes.add("ShaderNodeAddShader", [shader, portal]).outputs[0]])


def _remove(node: bpy.types.Node) -> None:
    for socket in node.inputs[2:]:
        socket.driver_remove("default_value")
    bypass(node)


def refresh(material: Material, effect: Effect, link: Link | None) -> None:
    """It goes last, before the output. `link` is None where Cycles cannot trace one."""
    tree, stamp = material.node_tree, repr(link and (link.exit, link.exit_gate))
    window = next(
        (surface.outputs_of(n).get("window") for n in surface.effect_nodes(material)), None
    )
    for node in [node for node in tree.nodes if surface.RAYS_KEY in node]:
        is_fed = node.inputs[1].is_linked and link and link.exit in targets_of(tree)
        if node[_STAMP_KEY] == stamp and is_fed:
            return
        _remove(node)
    output = tree.get_output_node("CYCLES")
    if not (link and window and output and output.inputs[0].is_linked):
        return
    function = gate_function("ray", "position", "direction")
    inner = GroupLibrary("ShaderNodeTree", effect).group_for(function)
    fill = partial(_fill, inner, [wanted.data.removeprefix("u_") for wanted in function.inputs])
    group = shared_group("Ray to Exit", "ShaderNodeTree", f"rays {inner[DIGEST_KEY]}", fill)
    inputs = [output.inputs[0].links[0].from_socket, window]
    node = NodeBuilder(tree).add("ShaderNodeGroup", inputs, node_tree=group, label="Ray to Exit")
    node.location, node.select = (output.location.x, output.location.y - 160), False
    node[surface.RAYS_KEY], node[_STAMP_KEY], node.hide = True, stamp, True
    tree.links.new(node.outputs[0], output.inputs[0])
    ends = link.in_graph(graph := DriverGraph(material))
    for key, socket in zip(_EXIT, node.inputs[2:], strict=True):
        graph.drive(components(socket, "default_value", ends[key]))
