"""Writes a function of each pixel as the kernels and image reads of `compiler/kernels.py`.

In these groups a value of four components travels in one color socket, as an image does.
"""

import hashlib
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Final, cast

from bpy.types import NodeSocket, NodeTree

from ... import compat
from ...compiler.graph import Function, Node
from ...compiler.kernels import Kernel, Plan
from ...model.effect import Effect
from ...model.parameters import Value
from ..nodes import image_nodes
from ..nodes.builder import NodeBuilder, Wire, declare_sockets
from ..nodes.generated import shared_group
from ..nodes.groups import GroupLibrary, digest_of
from ..nodes.writer import NodeWriter
from ..state.images import Shown
from . import pixels

_TREE: Final = "CompositorNodeTree"
_SOCKETS = {1: "Float", 2: "Vector", 3: "Vector", 4: "Color"}


def _declare(group: NodeTree, outputs: Mapping[str, Node], inputs: Iterable[Node]) -> None:
    declare_sockets(group, {name: _SOCKETS[node.width] for name, node in outputs.items()}, {})
    for node in inputs:
        socket = group.interface.new_socket(
            node.data, socket_type=f"NodeSocket{_SOCKETS[node.width]}"
        )
        if node.width == 2 and compat.IS_5:
            # Otherwise UVs would be copied into a wider image.
            cast(Value, socket).dimensions = 2


class _KernelWriter(NodeWriter):
    def __init__(self, group: NodeTree, function: Function) -> None:
        super().__init__(group, function, _has_no_calls, None)
        self._channels: dict[Node, list[NodeSocket]] = {}
        for node, socket in zip(function.inputs, self.add("NodeGroupInput").outputs, strict=False):
            self.sockets[node] = socket, None
            if node.width == 4:
                self._channels[node] = [*self.add("CompositorNodeSeparateColor", [socket]).outputs]

    def scalar(self, node: Node, index: int = 0) -> Wire:
        if node in self._channels:
            return self._channels[node][index]
        return super().scalar(node, index)

    def whole(self, node: Node) -> Wire:
        if node.width == 4:
            channels = (self.scalar(node, index) for index in range(4))
            return self.one("CompositorNodeCombineColor", *channels)
        return self.scalar(node) if node.width == 1 else self.vector(node)


def _has_no_calls(call: Node) -> NodeTree:
    raise AssertionError(f"A kernel calls {call.data.name}")


def _fill_kernel(function: Function, group: NodeTree) -> None:
    _declare(group, function.outputs, function.inputs)
    writer = _KernelWriter(group, function)
    writer.add("NodeGroupOutput", [writer.whole(node) for node in function.outputs.values()])


class KernelGroups:
    """Finds or makes the groups of one effect with one set of images."""

    def __init__(self, effect: Effect, images: Mapping[str, Shown]) -> None:
        self._effect, self._images = effect, images
        self.library = GroupLibrary(_TREE, effect, images, partial(pixels.sample, effect, images))

    def passed_in(self, function: Function) -> list[str]:
        """Names the textures that have no image, such as the frame. They are a group's last
        inputs."""
        return sorted(function.textures - self._images.keys())

    def group_for(self, plan: Plan) -> NodeTree:
        read = sorted(plan.function.textures & self._images.keys())
        readings = [[*map(int, self._images[key].reading)] for key in read]
        text = f"kernels {digest_of(plan.function)} {[n.data for n in plan.inputs]} {readings}"
        digest = hashlib.sha1(text.encode()).hexdigest()
        images = {key: self._images[key].image for key in read}
        return shared_group(plan.function.name, _TREE, digest, partial(self._fill, plan), images)

    def _fill(self, plan: Plan, group: NodeTree) -> None:
        passed_in = self.passed_in(plan.function)
        _declare(group, plan.outputs, plan.inputs)
        declare_sockets(group, {}, {f"t_{key}": "Color" for key in passed_in})
        nodes = NodeBuilder(group)
        sockets = iter(nodes.add("NodeGroupInput").outputs)
        wires: dict[Node, Wire] = dict(zip(plan.inputs, sockets, strict=False))
        textures: dict[str, Wire] = dict(zip(passed_in, sockets, strict=False))
        self._add_once(nodes, plan.once, wires, textures)
        for step in plan.steps:
            if isinstance(step, Kernel):
                self._add_kernel(nodes, step, wires)
            else:
                wires[step] = self._read(nodes, step, wires, textures)
        nodes.add("NodeGroupOutput", [wires[node] for node in plan.outputs.values()])

    def _add_once(
        self,
        nodes: NodeBuilder,
        once: Kernel,
        wires: dict[Node, Wire],
        textures: Mapping[str, Wire],
    ) -> None:
        if once.gives:
            inputs = [
                wire for node in once.takes for wire in pixels.apart(nodes, wires[node], node.width)
            ]
            inputs += (textures[key] for key in self.passed_in(once.function))
            group = self.library.group_for(once.function)
            outputs = nodes.add("CompositorNodeGroup", inputs, node_tree=group).outputs
            joined = pixels.joined(nodes, outputs, [node.width for node in once.gives])
            wires.update(zip(once.gives, joined, strict=True))

    def _add_kernel(self, nodes: NodeBuilder, kernel: Kernel, wires: dict[Node, Wire]) -> None:
        function = kernel.function
        fill = partial(_fill_kernel, function)
        group = shared_group(function.name, _TREE, f"kernel {digest_of(function)}", fill)
        inputs = [wires[node] for node in kernel.takes]
        outputs = nodes.add("CompositorNodeGroup", inputs, node_tree=group).outputs
        wires.update(zip(kernel.gives, outputs, strict=True))

    def _read(
        self, nodes: NodeBuilder, read: Node, wires: Mapping[Node, Wire], textures: dict[str, Wire]
    ) -> Wire:
        key, at = read.data, wires[read.args[0]]
        if read.op == "grid":
            return pixels.grid_of(nodes, at, wires[read.args[1]])
        if read.op == "from_grid":
            return pixels.mapped(nodes, wires[read.args[1]], at, repeats=False)
        if key not in self._images:
            return pixels.mapped(nodes, textures[key], at, repeats=False)
        shown = self._images[key]
        if key not in textures:
            textures[key] = pixels.texture_node(nodes, self._effect, key, shown)
        if any(shown.reading.turn):
            at = pixels.as_map(nodes, image_nodes.in_file(nodes, at, shown.reading))
        return pixels.mapped(nodes, textures[key], at, pixels.repeats(self._effect, key))
