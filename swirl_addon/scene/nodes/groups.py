"""One node group for each GLSL function. Groups never change once made, so effects share them."""

import hashlib
from collections.abc import Collection, Mapping
from functools import lru_cache, partial
from typing import Literal

import bpy
from bpy.types import Image, NodeTree

from ...compiler.graph import Function, Node
from ...compiler.partition import partition
from ...model.effect import Effect
from ...model.parameters import Param, ParamType
from ..state.images import Shown
from ..state.owner import tooltip
from .generated import TreeType, is_made_from, shared_group
from .writer import NodeWriter, Sample

Colors = frozenset[Node]


@lru_cache(maxsize=512)
def digest_of(function: Function) -> str:
    """Gives a hash of what the function computes, and the names that it uses."""
    number = {node: index for index, node in enumerate(function.nodes)}
    rows: list[object] = [function.name, [node.data for node in function.inputs], *function.outputs]
    for node in function.nodes:
        data = digest_of(node.data) if node.op == "call" else node.data
        args = [number[arg] for arg in node.args]
        rows.append((node.op, node.width, args, data, function.names.get(node)))
    rows += (number[node] for node in function.outputs.values())
    return hashlib.sha1(repr(rows).encode()).hexdigest()


def _passed(call: Node, colors: Collection[Node]) -> Colors:
    pairs = zip(call.data.inputs, call.args, strict=True)
    return frozenset(wanted for wanted, given in pairs if given in colors)


@lru_cache(maxsize=512)
def _colors(function: Function, given: Colors) -> Colors:
    """Finds the values that are colors. GLSL has no type for them, so they are what comes of images
    and of `given`."""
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
        if is_color:
            found.add(node)
    return frozenset(found)


class GroupLibrary:
    """Finds or makes the groups of one effect with one set of images."""

    def __init__(
        self,
        tree_type: TreeType,
        effect: Effect | None = None,
        images: Mapping[str, Shown] | None = None,
        sample: Sample | None = None,
    ):
        self._tree_type, self.effect = tree_type, effect
        self._images, self._sample = images or {}, sample
        self._found: dict[tuple[Function, Colors], NodeTree] = {}

    def _identity(self, function: Function, colors: Colors) -> tuple[str, dict[str, Image]]:
        read = sorted(function.textures & set(self._images))
        looks = [node in colors for node in function.inputs], [*map(self._param, function.inputs)]
        text = f"{digest_of(function)}{looks}{[[*map(int, self._images[k].reading)] for k in read]}"
        return hashlib.sha1(text.encode()).hexdigest(), {k: self._images[k].image for k in read}

    def _with_color_params(self, function: Function, colors: Colors) -> Colors:
        typed = ((node, self._param(node)) for node in function.inputs)
        return colors | {node for node, param in typed if param and param.type is ParamType.COLOR}

    def fits(self, group: NodeTree | None, function: Function, colors: Colors) -> bool:
        """Tells whether the group was made for that function, whatever has been done to it
        since."""
        return is_made_from(
            group, *self._identity(function, self._with_color_params(function, colors))
        )

    def group_for(self, function: Function, colors: Colors = frozenset()) -> NodeTree:
        """Gives the node group of a function. `colors` are arguments and outputs that get color
        sockets, as color parameters do."""
        colors = self._with_color_params(function, colors)
        if (function, colors) not in self._found:
            digest, images = self._identity(function, colors)
            self._found[function, colors] = shared_group(
                function.name,
                self._tree_type,
                digest,
                lambda group: self._fill(group, function, _colors(function, colors)),
                images,
            )
        return self._found[function, colors]

    def _param(self, node: Node) -> Param | None:
        is_uniform = node.data.startswith("u_")
        return self.effect.by_key.get(node.data[2:]) if self.effect and is_uniform else None

    def _fill(self, group: NodeTree, function: Function, colors: Colors) -> None:
        parts, rest = partition(function)
        writer = NodeWriter(
            group, rest, lambda n: self.group_for(n.data, _passed(n, colors)), self._sample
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
        inputs = (node for each in (*parts, rest) for node in each.nodes if node.op == "input")
        named = {node.data: node for node in inputs}
        for part in parts:
            given = iter(
                writer.group_node(part, part.inputs, partial(self.group_for, part)).outputs
            )
            for node in map(named.__getitem__, part.outputs):
                writer.sockets[node] = next(given), next(given) if node.width == 4 else None
        writer.add("NodeGroupOutput", [w for n in rest.outputs.values() for w in writer.wires(n)])

    def _add_input(self, group: NodeTree, node: Node, is_color: bool) -> None:
        if not (param := self._param(node)):
            _add_sockets(group, node.data.removeprefix("u_"), node.width, is_color, "INPUT")
            return
        assert self.effect
        repeats = sum(other.label == param.label for other in self.effect.params) > 1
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
