"""Adds nodes to a tree, and lays it out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import bpy
from bpy.types import NodeSocket, NodeTree

# An output socket, or a constant.
Wire = NodeSocket | bpy.types.ID | float | str | tuple[float, ...]
Inputs = Sequence[Wire | None] | Mapping[str, Wire]
_COLUMN, _HEADER, _SOCKET = 210, 75, 24


class NodeBuilder:
    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree

    def add(self, kind: str, inputs: Inputs = (), **settings: object) -> bpy.types.Node:
        node = self.tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        self.feed(node, inputs)
        return node

    def feed(self, node: bpy.types.Node, inputs: Inputs) -> None:
        """Connects a node's inputs by name, or in order. The order counts hidden sockets too, and
        None skips one."""
        pairs: list[tuple[Wire | None, NodeSocket]]
        if isinstance(inputs, Mapping):
            pairs = [(wire, node.inputs[name]) for name, wire in inputs.items()]
        else:
            pairs = list(zip(inputs, node.inputs.values(), strict=False)) if inputs else []
        for wire, socket in pairs:
            if wire is not None:
                self.connect(wire, socket)

    def connect(self, wire: Wire, socket: NodeSocket) -> None:
        if isinstance(wire, NodeSocket):
            self.tree.links.new(wire, socket)
        else:
            is_short = isinstance(wire, tuple) and socket.type == "RGBA"
            socket.default_value = (*cast(tuple[float, ...], wire), 1.0)[:4] if is_short else wire

    def one(self, kind: str, *inputs: Wire | None, **settings: object) -> NodeSocket:
        """Adds a node, and gives its first output."""
        return self.add(kind, inputs, **settings).outputs[0]

    def join(self, *geometries: Wire) -> NodeSocket:
        node = self.add("GeometryNodeJoinGeometry")
        for geometry in geometries:
            self.connect(geometry, node.inputs[0])
        return node.outputs[0]

    def math(self, operation: str, *inputs: Wire) -> NodeSocket:
        return self.add("ShaderNodeMath", inputs, operation=operation).outputs[0]

    def vector_math(self, operation: str, *inputs: Wire | None) -> NodeSocket:
        node = self.add("ShaderNodeVectorMath", inputs, operation=operation)
        return node.outputs["Value" if operation in ("DOT_PRODUCT", "LENGTH") else "Vector"]

    def scale(self, vector: Wire, factor: Wire) -> NodeSocket:
        return self.vector_math("SCALE", vector, None, None, factor)

    def mix(
        self, a: Wire, b: Wire, factor: Wire, vectors: bool = False, clamp: bool = False
    ) -> NodeSocket:
        kind, gap = ("VECTOR", 3) if vectors else ("FLOAT", 1)
        inputs = (factor, *[None] * gap, a, b)
        node = self.add("ShaderNodeMix", inputs, data_type=kind, clamp_factor=clamp)
        return node.outputs.values()[int(vectors)]

    def emit(self, emission: Wire, transparency: Wire, empty: Wire | None = None) -> None:
        """Ends a material: what is behind it times `transparency`, plus `emission`. An Emission
        node would have the glTF exporter walk every path that leads to it, for minutes.

        Where `empty` is 1 the material is clear, and Cycles runs none of the other nodes.
        """
        clear = self.add("ShaderNodeBsdfTransparent", [transparency]).outputs[0]
        total = self.add("ShaderNodeAddShader", [emission, clear]).outputs[0]
        if empty is not None:
            nothing = self.one("ShaderNodeBsdfTransparent")
            total = self.one("ShaderNodeMixShader", empty, total, nothing, label="Skip Empty Space")
        self.add("ShaderNodeOutputMaterial", [total])
        self.arrange()

    def arrange(self) -> None:
        """Lays out the tree. Each node goes one column left of the first that reads it."""
        nodes = {node.name: node for node in self.tree.nodes}
        sources: dict[str, list[str]] = defaultdict(list)
        readers_left = dict.fromkeys(nodes, 0)
        for link in self.tree.links:
            sources[link.to_node.name].append(link.from_node.name)
            readers_left[link.from_node.name] += 1
        column, depth = [name for name, count in readers_left.items() if count == 0], 0
        places = {name: tuple(node.location) for name, node in nodes.items()}
        while column:
            heights = [_height(nodes[name]) for name in column]
            top, following = sum(heights) / 2, []
            for name, height in zip(column, heights, strict=True):
                places[name] = -depth * _COLUMN, top
                top -= height
                for source in sources[name]:
                    readers_left[source] -= 1
                    if readers_left[source] == 0:
                        following.append(source)
            column, depth = following, depth + 1
        # Set one by one, each would have Blender update the whole tree.
        self.tree.nodes.foreach_set("location", [x for place in places.values() for x in place])
        self.tree.nodes.foreach_set("select", [False] * len(nodes))


def _height(node: bpy.types.Node) -> float:
    shown = [socket for socket in (*node.inputs, *node.outputs) if socket.enabled]
    with_fields = (s for s in shown if s.type == "VECTOR" and not (s.is_output or s.is_linked))
    return _HEADER + _SOCKET * (len(shown) + 3 * len(list(with_fields)))


def declare_sockets(group: NodeTree, outputs: Mapping[str, str], inputs: Mapping[str, str]) -> None:
    """Adds outputs and inputs to a group. Each is a name and a kind, such as `Float` or
    `Geometry`."""
    for name, kind in outputs.items():
        group.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{kind}")
    for name, kind in inputs.items():
        group.interface.new_socket(name, socket_type=f"NodeSocket{kind}")


def group_of(node: bpy.types.Node) -> NodeTree:
    """Gives the group of a node that is known to have one."""
    group: NodeTree | None = getattr(node, "node_tree", None)
    assert group, f"{node.name} has no group"
    return group


def bypass(node: bpy.types.Node) -> None:
    """Removes the node, and joins what it stood between."""
    tree = node.id_data
    if node.inputs:
        for source in node.inputs[0].links:
            for reader in [link.to_socket for link in node.outputs[0].links]:
                tree.links.new(source.from_socket, reader)
    tree.nodes.remove(node)


def upstream(socket: NodeSocket) -> Iterator[bpy.types.Node]:
    """Yields each node that feeds the socket, nearest first."""
    queue, seen = [socket], set()
    while queue:
        for link in queue.pop(0).links:
            if link.from_node not in seen and not link.is_muted:
                seen.add(link.from_node)
                yield link.from_node
                queue += link.from_node.inputs
