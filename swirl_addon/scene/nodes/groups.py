"""One node group for each GLSL function. Groups never change once made, so effects share them."""

import hashlib
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Literal

import bpy
from bpy.types import Image, NodeTree

from ...compiler.graph import Function, Node
from ...model.effect import Effect
from ...model.parameters import Param, ParamType
from ..state.owner import DIGEST_KEY, FORMAT, FORMAT_KEY, tooltip
from .writer import NodeWriter, Sample

_IMAGES_KEY = "swirl_images"
TreeType = Literal["ShaderNodeTree", "CompositorNodeTree", "GeometryNodeTree"]
Colors = frozenset[Node]


@lru_cache(maxsize=512)
def _digest(function: Function) -> str:
    """Of what the function computes, and the names that it uses."""
    number = {node: index for index, node in enumerate(function.nodes)}
    rows: list[object] = [function.name, [node.data for node in function.inputs], *function.outputs]
    for node in function.nodes:
        data = _digest(node.data) if node.op == "call" else node.data
        rows.append((node.op, [number[arg] for arg in node.args], data, function.names.get(node)))
    return hashlib.sha1(repr(rows).encode()).hexdigest()


def _passed(call: Node, colors: Collection[Node]) -> Colors:
    pairs = zip(call.data.inputs, call.args, strict=True)
    return frozenset(wanted for wanted, given in pairs if given in colors)


@lru_cache(maxsize=512)
def _colors(function: Function, given: Colors) -> Colors:
    """GLSL has no type for colors, so these are what comes of images and of `given`."""
    found = set(given)
    for node in function.nodes:
        match node.op:
            case "sample":
                is_color = node.width == 4
            case "call":
                is_color = node.data.result in _colors(node.data, _passed(node, found))
            case "part":
                is_color = node.args[0] in found and node.data < 3
            case "vector":
                is_color = node.width > 2 and found.issuperset(node.args[:3])
            case _:
                is_color = node.width > 2 and any(a.width > 2 and a in found for a in node.args)
        found.update([node] * is_color)
    return frozenset(found)


class GroupLibrary:
    """Finds or makes the groups of one effect with one set of images."""

    def __init__(
        self, tree_type: TreeType, effect: Effect, images: Mapping[str, Image], sample: Sample
    ):
        self._tree_type, self._effect = tree_type, effect
        self._images, self._sample = images, sample

    def group_for(self, function: Function, colors: Colors = frozenset()) -> NodeTree:
        """`colors` are arguments and outputs that get color sockets, as color parameters do."""
        params = [self._param(node) for node in function.inputs]
        typed = zip(function.inputs, params, strict=True)
        colors |= {node for node, param in typed if param and param.type is ParamType.COLOR}
        looks = [node in colors for node in function.inputs], params
        digest = hashlib.sha1(f"{_digest(function)}{looks}".encode()).hexdigest()
        images = {key: self._images[key] for key in function.textures if key in self._images}
        for group in bpy.data.node_groups:
            alike = group.get(DIGEST_KEY) == digest and group.bl_idname == self._tree_type
            if alike and not group.library and dict(group[_IMAGES_KEY]) == images:
                return group
        # The dot keeps it out of the Add menu.
        group = bpy.data.node_groups.new(f".{function.name}", self._tree_type)
        self._fill(group, function, _colors(function, colors))
        group[DIGEST_KEY], group[_IMAGES_KEY], group[FORMAT_KEY] = digest, images, FORMAT
        return group

    def _param(self, node: Node) -> Param | None:
        return self._effect.by_key.get(node.data[2:]) if node.data.startswith("u_") else None

    def _fill(self, group: NodeTree, function: Function, colors: Colors) -> None:
        writer = NodeWriter(
            group,
            function.names,
            lambda n: self.group_for(n.data, _passed(n, colors)),
            self._sample,
        )
        writer.passed_in = function.textures - set(self._images)
        for node in function.inputs:
            self._add_input(group, node, node in colors)
        for _ in writer.passed_in:
            group.interface.new_socket("Frame", socket_type="NodeSocketColor")
        for name, node in function.outputs.items():
            _add_sockets(group, name, node.width, node in colors, "OUTPUT")
        sockets = iter(writer.add("NodeGroupInput").outputs)
        for node in function.inputs:
            writer.sockets[node] = next(sockets), next(sockets) if node.width == 4 else None
        writer.images.update(zip(sorted(writer.passed_in), sockets, strict=False))
        writer.add(
            "NodeGroupOutput", [w for n in function.outputs.values() for w in writer.wires(n)]
        )
        writer.arrange()

    def _add_input(self, group: NodeTree, node: Node, is_color: bool) -> None:
        if not (param := self._param(node)):
            _add_sockets(group, node.data.removeprefix("u_"), node.width, is_color, "INPUT")
            return
        repeats = sum(other.label == param.label for other in self._effect.params) > 1
        label = f"{param.section} {param.label}".strip() if repeats else param.label
        socket = _add_sockets(group, label, node.width, is_color, "INPUT")
        described = {"description": tooltip(param), "default_value": param.default}
        if param.width > 1:
            described["default_value"] = (*param.default, float(is_color))[: 3 + is_color]
        if not is_color:
            described["min_value"], described["max_value"] = param.limits
        for name, value in described.items():
            setattr(socket, name, value)


def _add_sockets(
    group: NodeTree, name: str, width: int, is_color: bool, side: Literal["INPUT", "OUTPUT"]
) -> bpy.types.NodeTreeInterfaceSocket:
    label = "UV" if name == "uv" else name.replace("_", " ").title() if name.islower() else name
    kind = "Float" if width == 1 else "Color" if is_color else "Vector"
    socket = group.interface.new_socket(label, in_out=side, socket_type=f"NodeSocket{kind}")
    if width == 4:
        group.interface.new_socket(f"{label} Alpha", in_out=side, socket_type="NodeSocketFloat")
    return socket


def remove_unused() -> None:
    while unused := [
        group
        for group in bpy.data.node_groups
        if DIGEST_KEY in group and group.users == 0 and not group.library
    ]:
        bpy.data.batch_remove(unused)
