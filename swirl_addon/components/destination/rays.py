"""The route for Cycles: a Ray Portal in the portal's material carries each ray to the exit."""

from collections.abc import Iterable
from functools import partial
from typing import cast

import bpy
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
from ...compiler.graph import Function, Term
from ...scene.animation.driver_graph import DriverGraph, clear_steps, components
from ...scene.animation.drivers import targets_of
from ...scene.component import Look, LookComponent, Order
from ...scene.nodes import edits, supplied
from ...scene.nodes.builder import NodeBuilder, Wire, bypass, group_of
from ...scene.nodes.effect_node import AFTER_EFFECT_KEY, effect_nodes, outputs_of
from ...scene.nodes.generated import edited_in, shared_group
from ...scene.nodes.groups import GroupLibrary
from ...scene.state import plates, survey
from ...scene.state.contents import effects_in
from ...scene.state.owner import DIGEST_KEY, store
from . import exits
from .exits import EXIT_KEY, GATE_PREFIX, Link

_EXIT = ("exit_x", "exit_y", "exit_position", "exit_z")
_RELATIVE_MARK = "relative"  # This is in the digest of a group that takes the exit so.
_RAY = partial(gate_function, "ray", "position", "direction")
_RELATIVE = partial(gate_function, "gate", "relative")
_ABSOLUTE = partial(gate_function, "gate", "absolute")


def _call(nodes: NodeBuilder, function: Function, given: dict[str, Wire]) -> list[NodeSocket]:
    inputs = [given[wanted.data.removeprefix("u_")] for wanted in function.inputs]
    group = GroupLibrary("ShaderNodeTree").group_for(function)
    return list(nodes.add("ShaderNodeGroup", inputs, node_tree=group).outputs)


def _fill(is_relative: bool, group: NodeTree) -> None:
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
    axes = [supplied.in_world(nodes, GATE_PREFIX + axis) for axis in "xy"]
    handedness, path = supplied.handedness(nodes), nodes.add("ShaderNodeLightPath").outputs
    from_camera = nodes.add("ShaderNodeCameraData").outputs["View Distance"]
    given: dict[str, Wire] = {
        **dict(zip(_EXIT, far, strict=True)),
        **{"entrance_x": axes[0], "entrance_y": axes[1]},
        "entrance_z": nodes.scale(nodes.vector_math("CROSS_PRODUCT", *axes), handedness),
        "entrance_position": supplied.in_world(nodes, f"{GATE_PREFIX}position", "POINT"),
        **{"point": seen["Position"], "incoming": seen["Incoming"]},
        "traveled": path["Ray Length"],
        "from_camera": nodes.math("MULTIPLY", from_camera, path["Is Camera Ray"]),
        "bend": nodes.scale(window, unit.outputs[2]),
    }
    if is_relative:
        for key in _EXIT:
            [given[key]] = _call(nodes, _ABSOLUTE(), {**given, "way": given[key]})
        ends = given["entrance_position"], given["exit_position"]
        given["exit_position"] = nodes.vector_math("ADD", *ends)
    ray = _call(nodes, _RAY(), given)
    weight = nodes.add("ShaderNodeSeparateXYZ", [window]).outputs[2]
    weight = nodes.math("MULTIPLY", weight, supplied.is_cycles(nodes))
    portal = nodes.add("ShaderNodeBsdfRayPortal", [weight, *ray]).outputs[0]
    nodes.add("NodeGroupOutput", [nodes.add("ShaderNodeAddShader", [shader, portal]).outputs[0]])


def _group(is_relative: bool) -> NodeTree:
    library = GroupLibrary("ShaderNodeTree")
    digest = f"rays {library.group_for(_RAY())[DIGEST_KEY]}"
    if is_relative:
        digest += f" {_RELATIVE_MARK} {library.group_for(_ABSOLUTE())[DIGEST_KEY]}"
    return shared_group("Ray to Exit", "ShaderNodeTree", digest, partial(_fill, is_relative))


def _nodes(material: Material) -> list[ShaderNodeGroup]:
    groups = (node for node in material.node_tree.nodes if isinstance(node, ShaderNodeGroup))
    return [node for node in groups if AFTER_EFFECT_KEY in node]


def _window(material: Material) -> NodeSocket | None:
    return next((outputs_of(node).get("window") for node in effect_nodes(material)), None)


def _links(look: Look) -> list[Link]:
    found = map(exits.link_of, survey.carriers_of(look.owner))
    return [link for link in found if link and link.material == look.owner]


def _traced_link(look: Look) -> Link | None:
    """Finds a link that Cycles can trace, because both of its ends are in one scene. Over a
    plate it cannot, since the sky beyond the exit would be as transparent as the film."""
    for link in _links(look):
        for scene in survey.scenes_of(link.portal) or [look.scene]:
            if link.far_scene(scene) == scene and not plates.plate_of(scene):
                return link
    return None


def _is_relative(look: Look, link: Link) -> bool:
    """Tells whether the exit is to follow each instance of the portal. It does if the two are
    instanced together, or if they share a collection that another file may instance."""
    if len(_links(look)) > 1:
        return False
    placements = (each for scene in bpy.data.scenes for each in effects_in(scene))
    chains = [each.instancers for each in placements if each.obj == link.portal and each.instancers]
    if chains:
        return all(link.instanced_by(chain).exit_instancers == chain for chain in chains)
    # The exit would take on the portal's motion blur.
    if any(scene.render.use_motion_blur for scene in survey.scenes_of(link.portal)):
        return False
    both = {link.portal, link.exit}
    return any(both <= set(collection.all_objects) for collection in bpy.data.collections)


def _exit_terms(link: Link, graph: DriverGraph, is_relative: bool) -> dict[str, list[Term]]:
    ends = link.in_graph(graph)
    if not is_relative:
        return ends
    pairs = zip(ends["exit_position"], ends["entrance_position"], strict=True)
    ways = ends | {"exit_position": [far - near for far, near in pairs]}
    return {k: graph.call(_RELATIVE(), {**ends, "way": ways[k]})["gate_relative"] for k in _EXIT}


def _insert(material: Material, group: NodeTree) -> list[ShaderNodeGroup]:
    """Puts the node last, before the output."""
    tree = material.node_tree
    output = tree.get_output_node("CYCLES")
    if not (output and output.inputs[0].is_linked):
        return []
    shader = output.inputs[0].links[0].from_socket
    node = NodeBuilder(tree).add("ShaderNodeGroup", [shader], node_tree=group, label="Ray to Exit")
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
    version = 2
    order = Order.PARTS
    keys = (AFTER_EFFECT_KEY,)
    watches_collections = True
    example = "api.set_destination(api.add_effect('classic_portal'), target)"

    def applies_to(self, look: Look) -> bool:
        return EXIT_KEY in look.owner

    def is_wanted(self, look: Look) -> bool:
        return bool(_links(look))

    def signature(self, look: Look) -> object:
        material, link = look.material, _traced_link(look)
        are_fed = [node.inputs[1].is_linked for node in _nodes(material)]
        is_driven = link is not None and link.exit in targets_of(material.node_tree)
        ends = link and (link.exit, link.exit_gate, _is_relative(look, link) and link)
        return ends, are_fed, is_driven, _window(material) is None

    def sources(self, look: Look) -> Iterable[ID | None]:
        return [each for obj in survey.carriers_of(look.owner) for each in exits.link_sources(obj)]

    def build(self, look: Look) -> None:
        material, link = look.material, _traced_link(look)
        store(material, exits.HAS_EXIT, exits.TRACEABLE if link else 1)
        if not (link and (window := _window(material))):
            _switch_off(material)
            return
        clear_steps(material)
        group, graph = _group(_is_relative(look, link)), DriverGraph(material)
        for node in _nodes(material) or _insert(material, group):
            edits.unmute(node)
            if not edited_in(node.node_tree):
                node.node_tree = cast(ShaderNodeTree, group)
            if not node.inputs[1].is_linked:
                material.node_tree.links.new(window, node.inputs[1])
            is_relative = _RELATIVE_MARK in group_of(node).get(DIGEST_KEY, "")
            ends, results = _exit_terms(link, graph, is_relative), []
            for key, socket in zip(_EXIT, node.inputs[2:], strict=False):
                results += components(socket, "default_value", ends[key])
            graph.drive(results)

    def mute(self, look: Look) -> None:
        self.remove(look.material)

    def remove(self, material: Material) -> None:
        store(material, exits.HAS_EXIT, 0)
        _switch_off(material)

    def made(self, look: Look) -> Iterable[bpy_struct]:
        return _nodes(look.material)
