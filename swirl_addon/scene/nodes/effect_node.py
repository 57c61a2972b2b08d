"""The group node that runs an effect's GLSL in a material, with drivers on its inputs.

When another group is needed, it is put into the same node. The user's wires, keys and drivers move
to the sockets that stand for the same things.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import cast

import bpy
from bpy.types import Material, NodeSocket, NodeTree, ShaderNodeGroup, ShaderNodeTree

from ...compiler.graph import Builder, Function, Node
from ...model.effect import Effect
from ...model.textures import TextureKind
from ..animation import fcurves
from ..animation.drivers import drive_from, driver_of, drivers_of
from ..state.images import Shown
from ..state.owner import Owner
from ..state.schema import Key
from . import image_nodes
from .builder import NodeBuilder, Wire
from .generated import edited_in
from .groups import GroupLibrary
from .supplied import SUPPLIERS
from .writer import NodeWriter, Wires

# These are on the group's node, and say what each socket stands for, whatever its label.
INPUTS_KEY, OUTPUTS_KEY = Key("inputs", str), Key("outputs", str)
# This marks a node that a component has put between the effect's shader and the output.
AFTER_EFFECT_KEY = Key("rays", bool)
_SOCKET_WIDTHS = {"VALUE": 1, "VECTOR": 3, "RGBA": 3}
_Unused = frozenset[tuple[str, int]]  # These are the keys and widths of sockets.


def sample(
    effect: Effect, images: Mapping[str, Shown], writer: NodeWriter, key: str, uv: Wire
) -> Wires:
    kind, (image, reading) = effect.texture(key).kind, images[key]
    extension = "REPEAT" if kind is TextureKind.NOISE else "EXTEND"
    at = image_nodes.in_file(writer, uv, reading)
    if writer.tree.type == "GEOMETRY":
        node = writer.add("GeometryNodeImageTexture", [image, at], extension=extension)
    else:
        node = writer.add("ShaderNodeTexImage", [at], image=image, extension=extension)
        image_nodes.play(cast(bpy.types.ShaderNodeTexImage, node).image_user, reading)
    color, alpha = node.outputs
    if kind is TextureKind.STRIP:
        cast(bpy.types.ShaderNodeTexImage, node).interpolation = "Closest"  # This turns mips off.
        return color, 1.0
    if kind is TextureKind.NOISE:
        return writer.vector_math("DOT_PRODUCT", color, (1 / 3,) * 3), None
    return color if kind is TextureKind.DATA else writer.scale(color, alpha), alpha


def effect_nodes(material: Material) -> list[ShaderNodeGroup]:
    groups = (node for node in material.node_tree.nodes if isinstance(node, ShaderNodeGroup))
    return [node for node in groups if INPUTS_KEY in node]


def inputs_of(node: bpy.types.Node) -> dict[str, NodeSocket]:
    return dict(zip(node[INPUTS_KEY].split(), node.inputs, strict=False))


def outputs_of(node: bpy.types.Node) -> dict[str, NodeSocket]:
    return dict(zip(node[OUTPUTS_KEY].split(), node.outputs, strict=False))


def output_keys(function: Function) -> list[str]:
    """Gives a key for each output socket. A fourth component has a socket of its own."""
    keys = []
    for name, node in function.outputs.items():
        keys += [name, f"{name}_alpha"] if node.width == 4 else [name]
    return keys


def has_our_drivers(socket: NodeSocket) -> bool:
    for index in range(_SOCKET_WIDTHS.get(socket.type, 0)):
        curve = driver_of(socket, "default_value", index)
        if not curve or curve.driver.expression != "value":
            return False
    return True


def lacks_drivers(node: bpy.types.Node) -> bool:
    """Tells whether one of its inputs has neither a wire nor a driver."""
    driven = {curve.data_path for curve in drivers_of(node.id_data)}
    free = (socket for socket in node.inputs if not socket.is_linked)
    return any(socket.path_from_id("default_value") not in driven for socket in free)


def _is_supplied(key: str, socket: NodeSocket) -> bool:
    """Tells whether it is fed by one of the add-on's nodes, which can come and go with it."""
    is_needed_only_by_options = key in ("u_slope", "u_ray", "u_view_film", "u_in_frame")
    return is_needed_only_by_options and any(k.from_node.type == "GROUP" for k in socket.links)


def sockets_in_use(node: bpy.types.Node) -> tuple[_Unused, _Unused]:
    """Gives the inputs and the outputs that the user has wired, keyed or taken over."""
    keyed = {curve.data_path for curve in fcurves.all_curves(node.id_data)}
    inputs, outputs = set(), set()
    for key, socket in inputs_of(node).items():
        if socket.is_linked:
            is_used = not _is_supplied(key, socket)
        else:
            is_used = not has_our_drivers(socket) or socket.path_from_id("default_value") in keyed
        if is_used:
            inputs.add((key, _SOCKET_WIDTHS.get(socket.type, 1)))
    for key, socket in outputs_of(node).items():
        if socket.is_linked and any(AFTER_EFFECT_KEY not in k.to_node for k in socket.links):
            outputs.add((key, _SOCKET_WIDTHS.get(socket.type, 1)))
    return frozenset(inputs), frozenset(outputs)


@lru_cache(maxsize=64)
def with_sockets(function: Function, inputs: _Unused, outputs: _Unused) -> Function:
    """Adds those of these sockets that it lacks, so that what is attached to them can stay."""
    had_inputs, had_outputs = {node.data for node in function.inputs}, output_keys(function)
    idle = [
        Node("input", width, data=key) for key, width in sorted(inputs) if key not in had_inputs
    ]
    build = Builder()
    empty = {
        key: build.vector([build.constant(0.0)] * width)
        for key, width in sorted(outputs)
        if key not in had_outputs
    }
    if not (idle or empty):
        return function
    return replace(
        function, inputs=(*function.inputs, *idle), outputs={**function.outputs, **empty}
    )


def shader_groups(effect: Effect, images: Mapping[str, Shown]) -> GroupLibrary:
    return GroupLibrary("ShaderNodeTree", effect, images, partial(sample, effect, images))


def put_function(
    node: ShaderNodeGroup,
    owner: Owner,
    library: GroupLibrary,
    function: Function,
    color_outputs: int = 0,
    force: bool = False,
) -> bool:
    """Has the node run this function of the owner's effect. So many of its first outputs are
    colors. A group that the user has edited stays, and then this gives False. With `force` their
    edits go, and so do their changes to the drivers."""
    inputs, outputs = sockets_in_use(node)
    function = with_sockets(function, inputs, outputs)
    colors = frozenset(list(function.outputs.values())[:color_outputs])
    if not force and library.fits(node.node_tree, function, colors):
        _follow(node, owner)
        return True
    if not force and edited_in(node.node_tree):
        _follow(node, owner)
        return False
    theirs = set() if force else {key for key, _ in inputs}
    _swap(node, function, library.group_for(function, colors), theirs)
    assert library.effect
    uniforms = {f"u_{key}" for key in (*library.effect.uniforms, *library.effect.by_key)}
    for key, socket in inputs_of(node).items():
        is_set_by_hand = key in theirs and not socket.is_linked
        if key in uniforms and key not in SUPPLIERS and not is_set_by_hand:
            drive_from(socket, owner, library.effect, key.removeprefix("u_"))
    return True


def _follow(node: bpy.types.Node, owner: Owner) -> None:
    """Points the node's drivers at the owner, which is another one after a copy."""
    for socket in node.inputs:
        for index in range(_SOCKET_WIDTHS.get(socket.type, 0)):
            curve = driver_of(socket, "default_value", index)
            variable = curve.driver.variables.get("value") if curve else None
            if variable and variable.targets[0].id != owner:
                variable.targets[0].id_type, variable.targets[0].id = owner.id_type, owner


def _value_of(socket: NodeSocket) -> Wire:
    value = socket.default_value
    return float(value) if socket.type == "VALUE" else tuple(value)[:3]


def _swap(
    node: ShaderNodeGroup, function: Function, group: NodeTree, theirs: Collection[str]
) -> None:
    """Puts the group into the node. The inputs `theirs` keep their values, keys and drivers."""
    nodes, before = NodeBuilder(node.id_data), inputs_of(node)
    sources = {
        key: (link.from_socket, link.is_muted) for key in before for link in before[key].links
    }
    readers = [
        (key, link.to_socket, link.is_muted)
        for key, socket in outputs_of(node).items()
        for link in socket.links
    ]
    values = {key: _value_of(before[key]) for key in theirs}
    paths = {key: socket.path_from_id("default_value") for key, socket in before.items()}
    for key, socket in before.items():
        if key not in theirs or socket.is_linked:
            socket.driver_remove("default_value")
    for link in [each for each in nodes.tree.links if node in (each.from_node, each.to_node)]:
        nodes.tree.links.remove(link)

    node.node_tree = cast(ShaderNodeTree, group)
    node[INPUTS_KEY] = " ".join(wanted.data for wanted in function.inputs)
    node[OUTPUTS_KEY] = " ".join(output_keys(function))
    inputs, outputs = inputs_of(node), outputs_of(node)
    moved = {paths[key]: inputs[key].path_from_id("default_value") for key in paths.keys() & inputs}
    fcurves.move_paths(nodes.tree, moved)
    for key, socket in inputs.items():
        if key in values:
            nodes.connect(values[key], socket)
        if key in sources:
            source, is_muted = sources.pop(key)
            nodes.tree.links.new(source, socket).is_muted = is_muted
        elif key in SUPPLIERS and key not in values:
            nodes.connect(source := SUPPLIERS[key](nodes), socket)
            row = list(SUPPLIERS).index(key)
            source.node.location = node.location.x - 220, node.location.y - 130 * row
    for source, _ in sources.values():
        if source.node.type == "GROUP" and not source.is_linked:
            nodes.tree.nodes.remove(source.node)
    for key, reader, is_muted in readers:
        if key in outputs:
            nodes.tree.links.new(outputs[key], reader).is_muted = is_muted


def new_node(
    nodes: NodeBuilder,
    owner: Owner,
    library: GroupLibrary,
    function: Function,
    given: Mapping[str, Wire],
) -> ShaderNodeGroup:
    """Adds a node for the function, with these wires or constants on some of its inputs."""
    node = cast(ShaderNodeGroup, nodes.add("ShaderNodeGroup"))
    node[INPUTS_KEY] = node[OUTPUTS_KEY] = ""
    widths = {wanted.data: wanted.width for wanted in function.inputs}
    for key, wire in given.items():
        widths.setdefault(key, 1 if isinstance(wire, float) else 3)
    # Each stays an input even while the options leave it unused, so that its wire does.
    kept = frozenset((key, widths[key]) for key in given)
    put_function(node, owner, library, with_sockets(function, kept, frozenset()))
    for key, socket in inputs_of(node).items():
        if key in given:
            socket.driver_remove("default_value")
            for link in socket.links:
                nodes.tree.nodes.remove(link.from_node)
            nodes.connect(given[key], socket)
    return node
