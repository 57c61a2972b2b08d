"""The route for Cycles: a Ray Portal in the portal's material carries each ray to the exit."""

from collections.abc import Iterable
from functools import partial
from typing import cast

from bpy.types import (
    ID,
    Material,
    NodeSocket,
    NodeTree,
    ShaderNodeGroup,
    ShaderNodeTree,
    bpy_struct,
)

from ...compiler.gates import gate_function
from ...scene.animation.driver_graph import DriverGraph, clear_steps, components
from ...scene.animation.drivers import targets_of
from ...scene.component import Look, LookComponent, Order
from ...scene.nodes import edits, supplied
from ...scene.nodes.builder import NodeBuilder, Wire, bypass
from ...scene.nodes.effect_node import AFTER_EFFECT_KEY, effect_nodes, outputs_of
from ...scene.nodes.generated import edited_in, shared_group
from ...scene.nodes.groups import GroupLibrary
from ...scene.state import survey
from ...scene.state.owner import DIGEST_KEY, PREFIX, store
from . import exits
from .exits import EXIT_KEY, GATE_PREFIX, Link

_EXIT = ("exit_x", "exit_y", "exit_position")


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
        **{f"entrance_{axis}": supplied.in_world(nodes, GATE_PREFIX + axis) for axis in "xy"},
        "entrance_position": supplied.in_world(nodes, f"{GATE_PREFIX}position", "POINT"),
        **{"point": seen["Position"], "incoming": seen["Incoming"]},
        "traveled": nodes.add("ShaderNodeLightPath").outputs["Ray Length"],
        "bend": nodes.scale(window, unit.outputs[2]),
    }
    ray = nodes.add("ShaderNodeGroup", [given[key] for key in keys], node_tree=inner).outputs
    weight = nodes.add("ShaderNodeSeparateXYZ", [window]).outputs[2]
    weight = nodes.math("MULTIPLY", weight, supplied.is_cycles(nodes))
    portal = nodes.add("ShaderNodeBsdfRayPortal", [weight, *ray]).outputs[0]
    nodes.add("NodeGroupOutput", [nodes.add("ShaderNodeAddShader", [shader, portal]).outputs[0]])


def _group() -> NodeTree:
    function = gate_function("ray", "position", "direction")
    inner = GroupLibrary("ShaderNodeTree").group_for(function)
    fill = partial(_fill, inner, [wanted.data.removeprefix("u_") for wanted in function.inputs])
    return shared_group("Ray to Exit", "ShaderNodeTree", f"rays {inner[DIGEST_KEY]}", fill)


def _nodes(material: Material) -> list[ShaderNodeGroup]:
    groups = (node for node in material.node_tree.nodes if isinstance(node, ShaderNodeGroup))
    return [node for node in groups if AFTER_EFFECT_KEY in node]


def _window(material: Material) -> NodeSocket | None:
    return next((outputs_of(node).get("window") for node in effect_nodes(material)), None)


def _links(look: Look) -> list[Link]:
    found = map(exits.link_of, survey.carriers_of(look.owner))
    return [link for link in found if link and link.material == look.owner]


def _traced_link(look: Look) -> Link | None:
    """Finds a link that Cycles can trace, because both of its ends are in one scene."""
    for link in _links(look):
        for scene in survey.scenes_of(link.portal) or [look.scene]:
            if link.far_scene(scene) == scene:
                return link
    return None


def _insert(material: Material) -> list[ShaderNodeGroup]:
    """Puts the node last, before the output."""
    tree = material.node_tree
    output = tree.get_output_node("CYCLES")
    if not (output and output.inputs[0].is_linked):
        return []
    shader = output.inputs[0].links[0].from_socket
    node = NodeBuilder(tree).add(
        "ShaderNodeGroup", [shader], node_tree=_group(), label="Ray to Exit"
    )
    node.location, node.select = (output.location.x, output.location.y - 160), False
    node[AFTER_EFFECT_KEY], node.hide = True, True
    edits.note_as_made(node)
    tree.links.new(node.outputs[0], output.inputs[0])
    return [cast(ShaderNodeGroup, node)]


def _switch_off(material: Material) -> None:
    for node in _nodes(material):
        for socket in node.inputs[2:]:
            socket.driver_remove("default_value")
        is_rewired = any(link.from_socket != _window(material) for link in node.inputs[1].links)
        if is_rewired or edits.is_touched(node) or edited_in(node.node_tree):
            edits.mute(node)
        else:
            bypass(node)
    clear_steps(material)


class Rays(LookComponent):
    name = "rays"
    order = Order.PARTS
    keys = (AFTER_EFFECT_KEY,)
    watches_collections = True
    example = "api.set_destination(api.add_effect('blue_oval'), target)"

    def applies_to(self, look: Look) -> bool:
        return EXIT_KEY in look.owner

    def is_wanted(self, look: Look) -> bool:
        return bool(_links(look))

    def signature(self, look: Look) -> object:
        material, link = look.material, _traced_link(look)
        are_fed = [node.inputs[1].is_linked for node in _nodes(material)]
        is_driven = link is not None and link.exit in targets_of(material.node_tree)
        return link and (link.exit, link.exit_gate), are_fed, is_driven, _window(material) is None

    def sources(self, look: Look) -> Iterable[ID | None]:
        return [each for obj in survey.carriers_of(look.owner) for each in exits.link_sources(obj)]

    def build(self, look: Look) -> None:
        material, link = look.material, _traced_link(look)
        store(material, f"{PREFIX}has_exit", 2 if link else 1)
        if not (link and (window := _window(material))):
            _switch_off(material)
            return
        clear_steps(material)
        ends = link.in_graph(graph := DriverGraph(material))
        for node in _nodes(material) or _insert(material):
            edits.unmute(node)
            if not edited_in(node.node_tree):
                node.node_tree = cast(ShaderNodeTree, _group())
            if not node.inputs[1].is_linked:
                material.node_tree.links.new(window, node.inputs[1])
            for key, socket in zip(_EXIT, node.inputs[2:], strict=False):
                graph.drive(components(socket, "default_value", ends[key]))

    def mute(self, look: Look) -> None:
        self.remove(look.material)

    def remove(self, material: Material) -> None:
        store(material, f"{PREFIX}has_exit", 0)
        _switch_off(material)

    def made(self, look: Look) -> Iterable[bpy_struct]:
        return _nodes(look.material)
