"""Writes a graph as Math and Vector Math nodes, which materials and the compositor share.

Up to three components travel in a vector socket, with 0 in an unused z. A fourth travels apart.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import cast

import bpy
from bpy.types import NodeSocket, NodeTree

from ...compiler.cycles_stack import works_on_vectors
from ...compiler.graph import Function, Node
from .builder import NodeBuilder, Wire
from .supplied import is_cycles

# A node's value as its vector or float socket, and the socket of its fourth component.
Wires = tuple[Wire, Wire | None]

_VECTOR_MATH = {
    "add": "ADD",
    "subtract": "SUBTRACT",
    "multiply": "MULTIPLY",
    "divide": "DIVIDE",
    "min": "MINIMUM",
    "max": "MAXIMUM",
    "abs": "ABSOLUTE",
    "floor": "FLOOR",
    "ceil": "CEIL",
    "sin": "SINE",
}
_MATH = _VECTOR_MATH | {
    "less": "LESS_THAN",
    "cos": "COSINE",
    "tan": "TANGENT",
    "asin": "ARCSINE",
    "acos": "ARCCOSINE",
    "atan": "ARCTANGENT",
    "atan2": "ARCTAN2",
    "exp": "EXPONENT",
    "sqrt": "SQRT",
    "sign": "SIGN",
    "fract": "FRACT",
    "pow": "POWER",
    "mod": "FLOORED_MODULO",
}
Sample = Callable[["NodeWriter", str, Wire], Wires]
_HAS_OWN_SOCKETS = ("input", "call", "sample")


class NodeWriter(NodeBuilder):
    def __init__(
        self,
        tree: NodeTree,
        function: Function,
        group_for: Callable[[Node], NodeTree],
        sample: Sample | None,
    ) -> None:
        """`group_for` gives the group that a call stands for."""
        super().__init__(tree)
        # In the compositor, this holds each texture's socket. Groups pass the frame on.
        self.images: dict[str, Wire] = {}
        self.passed_in: frozenset[str] = frozenset()
        self.sockets: dict[Node, Wires] = {}
        self._names, self._group_for, self._read = function.names, group_for, sample
        self._uses = Counter(
            [*function.outputs.values(), *(a for n in function.nodes for a in n.args)]
        )
        self._floats: dict[tuple[Node, int], Wire] = {}
        self._vectors: dict[tuple[Node, int], Wire] = {}
        self._separated: dict[Node, bpy.types.Node] = {}

    def wires(self, node: Node) -> list[Wire]:
        """Gives a wire for each socket that a value of this width takes."""
        if node.width == 1:
            return [self.scalar(node)]
        return [self.vector(node), self.scalar(node, 3)] if node.width == 4 else [self.vector(node)]

    def _labeled(self, node: Node, wire: Wire, suffix: str = "") -> Wire:
        is_named = node in self._names and node.op not in ("input", "part")
        if is_named and isinstance(wire, NodeSocket) and wire.node.type != "GROUP_INPUT":
            wire.node.label = wire.node.label or self._names[node] + suffix
        return wire

    def scalar(self, node: Node, index: int = 0) -> Wire:
        key = (node, index if node.width > 1 else 0)
        if key not in self._floats:
            is_one_component = node.width > 1 and (index == 3 or not works_on_vectors(node))
            suffix = f".{'xyzw'[index]}" if is_one_component else ""
            self._floats[key] = self._labeled(node, self._make_float(*key), suffix)
        return self._floats[key]

    def vector(self, node: Node, width: int | None = None) -> Wire:
        """Gives the value as a vector. A float is repeated to fill `width`."""
        key = (node, min(width or node.width, 3))
        if key not in self._vectors:
            self._vectors[key] = self._labeled(node, self._make_vector(*key))
        return self._vectors[key]

    def _make_float(self, node: Node, index: int) -> Wire:
        if node.op == "constant":
            return node.data[index]
        if node.op == "vector":
            return self.scalar(node.args[index])
        if node.op == "part":
            return self.scalar(node.args[0], node.data)
        if node.op == "footprint":
            return 0.0
        if node.op == "sqrt" and (squared := node.args[0]).op == "dot":
            a, b = squared.args
            if a is b and a.width < 4:
                return self.vector_math("LENGTH", self.vector(a))
        if node.op == "dot":
            a, b = node.args
            total = self.vector_math("DOT_PRODUCT", self.vector(a), self.vector(b))
            if a.width == 4:
                return self.math("MULTIPLY_ADD", self.scalar(a, 3), self.scalar(b, 3), total)
            return total
        if node.width > 1 and index < 3 and works_on_vectors(node):
            if node not in self._separated:
                self._separated[node] = self.add("ShaderNodeSeparateXYZ", [self.vector(node)])
            return self._separated[node].outputs[index]
        if node.op in _HAS_OWN_SOCKETS:
            wire = self._own_sockets(node)[index // 3]
            assert wire is not None  # The graph reads no alpha from a texture that has none.
            return wire
        if fused := self._fused(node):
            return self.math("MULTIPLY_ADD", *(self.scalar(arg, index) for arg in fused))
        return self._float_operation(node.op, [self.scalar(arg, index) for arg in node.args])

    def _fused(self, node: Node) -> tuple[Node, ...]:
        """Gives the arguments of one Multiply Add that can do this addition, if there is one.
        Cycles pays by the node."""
        if node.op != "add":
            return ()
        for product, addend in (node.args, node.args[::-1]):
            is_spare = self._uses[product] == 1 and product not in self._names
            if product.op == "multiply" and is_spare and product.width == node.width:
                return (*product.args, addend)
        return ()

    def _float_operation(self, op: str, args: list[Wire]) -> Wire:
        match op:
            case "mix":
                return self.mix(args[0], args[1], args[2])
            case "select":
                return self.mix(args[2], args[1], args[0])
            case "clamp":
                return self.add("ShaderNodeClamp", args).outputs[0]
            case "smoothstep":
                inputs = (args[2], args[0], args[1])
                # The curve stays in range, and Cycles would add a node for the Clamp option.
                return self.one(
                    "ShaderNodeMapRange", *inputs, interpolation_type="SMOOTHSTEP", clamp=False
                )
            case "equal":
                return self.math("COMPARE", args[0], args[1], 0.0)
            case "log":
                return self.math("LOGARITHM", args[0], math.e)
        return self.math(_MATH[op], *args)

    def _without_combining(self, node: Node) -> Wire | None:
        """Gives a socket that already holds the first three components, as for `color.rgb` or
        `vec3(gray)`. Cycles runs Separate XYZ and Combine XYZ once for each component."""
        parts = node.args[:3] if node.op == "vector" else (node,) * 3
        if parts[0] is parts[1] is parts[2] and parts[0].width == 1:
            gray = self.scalar(parts[0])
            return gray if isinstance(gray, NodeSocket) else None
        sources = [(part.args[0], part.data) for part in parts if part.op == "part"]
        if sources and sources == [(sources[0][0], index) for index in range(3)]:
            return self.vector(sources[0][0])
        return None

    def _make_vector(self, node: Node, width: int) -> Wire:
        if width == 3 and self.tree.type == "SHADER" and (found := self._without_combining(node)):
            return found
        if node.width == 1 or not works_on_vectors(node):
            parts = [self.scalar(node, index) for index in range(width)] + [0.0] * (3 - width)
            if all(isinstance(part, float) for part in parts):
                return cast(tuple[float, ...], tuple(parts))
            return self.add("ShaderNodeCombineXYZ", parts).outputs[0]
        if node.op in _HAS_OWN_SOCKETS:
            return self._own_sockets(node)[0]
        if fused := self._fused(node):
            # A float socket fills a vector, and the other factor keeps an unused z at 0.
            given = (self.vector(f) if f.width > 1 else self.scalar(f) for f in fused[:2])
            factors = ((f,) * 3 if isinstance(f, float) else f for f in given)
            return self.vector_math("MULTIPLY_ADD", *factors, self.vector(fused[2], width))
        match node.op, node.args:
            case ("mix", (a, b, t)) | ("select", (t, b, a)):
                ends = self.vector(a, width), self.vector(b, width)
                is_clamped = t.op == "clamp" and t.args[1].is_all(0) and t.args[2].is_all(1)
                factor = t.args[0] if is_clamped else t
                return self.mix(*ends, self.scalar(factor), vectors=True, clamp=is_clamped)
            case ("multiply", (a, b)) if 1 in (a.width, b.width):
                factor, vector = (a, b) if a.width == 1 else (b, a)
                return self.scale(self.vector(vector), self.scalar(factor))
            case ("clamp", (x, low, high)):
                raised = self.vector_math("MAXIMUM", self.vector(x, width), self.vector(low, width))
                return self.vector_math("MINIMUM", raised, self.vector(high, width))
        args = (self.vector(arg, width) for arg in node.args)
        return self.vector_math(_VECTOR_MATH[node.op], *args)

    def _own_sockets(self, node: Node) -> Wires:
        if node not in self.sockets:
            self.sockets[node] = self._call(node) if node.op == "call" else self._sample(node)
            self._labeled(node, self.sockets[node][0])
        return self.sockets[node]

    def _call(self, node: Node) -> Wires:
        outputs = self.group_node(node.data, node.args, lambda: self._group_for(node)).outputs
        return outputs[0], outputs[-1]

    def group_node(
        self, function: Function, args: Sequence[Node], group: Callable[[], NodeTree]
    ) -> bpy.types.Node:
        inputs = [wire for arg in args for wire in self.wires(arg)]
        call = self.add(self.tree.bl_idname.replace("Tree", "Group"), inputs, node_tree=group())
        passed_on = sorted(function.textures & self.passed_in)
        for key, socket in zip(passed_on, call.inputs[len(inputs) :], strict=True):
            self.connect(self.images[key], socket)
        return call

    def _linked(self, uv: Wire) -> Wire:
        """Makes sure that the UVs come from a node. An image node with no link ignores its socket's
        value, and reads the mesh's UVs. In Blender 4.5 so does one that is linked to a group's
        input that has none."""
        is_worked_out = isinstance(uv, NodeSocket) and uv.node.type != "GROUP_INPUT"
        if is_worked_out or self.tree.type != "SHADER":
            return uv
        return self.vector_math("ADD", uv, (0.0, 0.0, 0.0))

    def _sample(self, node: Node) -> Wires:
        assert self._read is not None  # A function that reads textures is given a way to.
        found = self._read(self, node.data, self._linked(self.vector(node.args[0])))
        # EEVEE picks mips from screen derivatives, so it needs a sample on each side of a seam.
        if len(node.args) == 1 or self.tree.type != "SHADER":
            return found
        other = self._read(self, node.data, self.vector(node.args[1]))
        # For Cycles this is a constant 0, with which it drops all that leads to the other sample.
        in_eevee = self.math("SUBTRACT", 1.0, is_cycles(self))
        side = self.math("MULTIPLY", self.scalar(node.args[2]), in_eevee)
        return self.mix(found[0], other[0], side), None
