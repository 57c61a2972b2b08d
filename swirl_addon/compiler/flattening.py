"""Writes a screen effect out as one graph of floats, for `grids.py` and `kernels.py`.

Only what differs from pixel to pixel is written out. The rest keeps its calls and its vectors. A
`sample` gives four components here, and takes its place as a Map UV node does. There is one more
operation than those of `graph.py`, for the result of a function that need not run on every pixel:

    elsewhere   args: four components and, unless they are smooth, the rectangle that holds them
"""

from collections.abc import Collection, Iterable, Sequence
from functools import partial, reduce

from .graph import Builder, Function, Node, walk
from .operations import COMPONENT_WISE

# A function is marked by this in its name, or by an argument of that name: see lib/hooks.glsl.
_SMOOTH, _WITHIN = "_smooth_", "within"


class Flattening:
    def __init__(self, per_pixel: Collection[str], heeds_marks: bool) -> None:
        """The inputs named in `per_pixel` are images."""
        self.build, self._per_pixel, self._heeds_marks = Builder(), per_pixel, heeds_marks
        self.names: dict[Node, str] = {}
        self._varies: dict[Node, bool] = {}
        self._calls: dict[tuple[object, ...], Node] = {}

    def varies(self, node: Node) -> bool:
        """Tells whether the value differs from pixel to pixel."""
        if node not in self._varies:
            of_args = [self.varies(arg) for arg in node.args]
            is_image = node.op == "input" and node.data in self._per_pixel
            self._varies[node] = is_image or any(of_args)
        return self._varies[node]

    def noted(self, node: Node, name: str | None = None) -> Node:
        """Gives the node the next place in `in_written_order`, if it has none."""
        self.varies(node)
        if name:
            self.names.setdefault(node, name)
        return node

    def in_written_order(self, roots: Iterable[Node]) -> list[Node]:
        """Gives every node under `roots`, with the components of a vector side by side."""
        wanted = set(walk(map(self.noted, roots)))
        return [node for node in self._varies if node in wanted]

    def outputs(self, function: Function) -> list[Node]:
        inputs = [self.build.input(node.data, node.width) for node in function.inputs]
        return self._written_out(function, inputs)

    def place(self, u: Node, v: Node) -> Node:
        """Gives UVs as Map UV takes them. It multiplies by the third component."""
        return self.build.vector([u, v, self.build.constant(1.0)])

    def _written_out(self, function: Function, args: Sequence[Node]) -> list[Node]:
        copies = dict(zip(function.inputs, args, strict=True))
        for node in function.nodes:
            if node not in copies:
                copy = self.copy(node, [copies[arg] for arg in node.args])
                copies[node] = self.noted(copy, function.names.get(node))
        return [copies[output] for output in function.outputs.values()]

    def copy(self, node: Node, args: list[Node]) -> Node:
        """Gives the same operation on other arguments."""
        build = self.build
        if node.op == "part":
            return build.part(args[0], node.data)
        if node.op == "vector":
            return build.vector(args)
        if node.op == "footprint":
            return build.constant(0.0)
        if not any(map(self.varies, args)):
            if node.op in COMPONENT_WISE:
                return build.apply(node.op, *args)
            return build.node(node.op, node.width, args, node.data)
        if node.op == "call":
            return self._call(node.data, args)
        if node.op == "sample":
            return self._sample(node, build.parts(args[0])[:2])
        if node.op == "dot":
            pairs = zip(*map(build.parts, args), strict=True)
            return self._sum([build.apply("multiply", *pair) for pair in pairs])
        parts = []
        for index in range(node.width):
            parts.append(self._cheapest(node.op, [build.part(arg, index) for arg in args]))
        return build.vector(parts)

    def _sample(self, node: Node, uv: list[Node]) -> Node:
        build, is_noise = self.build, node.width == 1
        if not is_noise:
            return build.node("sample", 4, [self.place(*uv)], node.data)
        # Many tiles out, Map UV's rounding now and then reads the wrong pixel.
        in_tile = (build.apply("fract", part) for part in uv)
        read = build.node("sample", 4, [self.place(*in_tile)], node.data)
        return build.apply("multiply", self._sum(build.parts(read)[:3]), build.constant(1 / 3))

    def _cheapest(self, op: str, args: list[Node]) -> Node:
        """A division or a Mix node takes five times as long as a product."""
        build = self.build
        if op == "divide" and self.varies(args[0]) and not self.varies(args[1]):
            inverse = build.apply("divide", build.constant(1.0), args[1])
            return build.apply("multiply", args[0], inverse)
        if op == "select" and args[2].is_all(0):
            return build.apply("multiply", args[0], args[1])
        return build.apply(op, *args)

    def _sum(self, terms: Sequence[Node]) -> Node:
        return reduce(partial(self.build.apply, "add"), terms)

    def _call(self, function: Function, args: list[Node]) -> Node:
        if (key := (function, *args)) not in self._calls:
            [result] = self._written_out(function, args)
            pairs = zip(function.inputs, args, strict=True)
            within = [arg for wanted, arg in pairs if wanted.data == _WITHIN]
            if self._heeds_marks and self.varies(result) and (within or _SMOOTH in function.name):
                build = self.build
                padding = [build.constant(0.0)] * (4 - result.width)
                packed = build.vector([*build.parts(result), *padding])
                moved = build.node("elsewhere", 4, [packed, *within])
                result = build.vector(build.parts(moved)[: result.width])
            self._calls[key] = result
        return self._calls[key]
