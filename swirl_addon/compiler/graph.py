"""The expression graph that every target is generated from.

Besides the component-wise operations, a node's `op` is one of:

    constant   data: the components          input    data: the name
    part       data: a component's index     vector   args: one float for each component
    dot        args: two vectors             call     data: the Function; args: its inputs
    sample     data: the texture's key; args: uv, or uv, the same across the seam, which to use
    footprint  args: as sample; the size of a pixel in uv, which only the GPU knows
"""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from .operations import COMPONENT_WISE

FREE = ("input", "constant", "part", "vector")


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    op: str
    width: int
    args: tuple["Node", ...] = ()
    data: Any = None

    def is_all(self, number: float) -> bool:
        return self.op == "constant" and self.data.count(number) == self.width


@dataclass(frozen=True, eq=False)
class Function:
    """Its inputs are the arguments and the uniforms that the outputs depend on."""

    name: str
    inputs: tuple[Node, ...]
    outputs: Mapping[str, Node]
    names: Mapping[Node, str] = field(default_factory=dict)  # of the variables that held them
    place: tuple[str, int] = ("", 0)  # the file and line of its longest loop, or of itself

    @property
    def result(self) -> Node:
        return next(iter(self.outputs.values()))

    @cached_property
    def nodes(self) -> list[Node]:
        """Each after its arguments."""
        return walk(self.outputs.values())

    @cached_property
    def size(self) -> int:
        """Its operations, with those of every call."""
        return sum(n.data.size if n.op == "call" else n.op not in FREE for n in self.nodes)

    @cached_property
    def textures(self) -> frozenset[str]:
        """The keys of those that it reads, also through calls."""
        own = frozenset(node.data for node in self.nodes if node.op == "sample")
        return own.union(*(node.data.textures for node in self.nodes if node.op == "call"))


def walk(roots: Iterable[Node]) -> list[Node]:
    """Every node under `roots`, each after its arguments."""
    ordered: dict[Node, None] = {}
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            ordered[node] = None
        elif node not in ordered:
            stack.append((node, True))
            stack.extend((arg, False) for arg in reversed(node.args))
    return list(ordered)


def heaviest(function: Function) -> tuple[str, int]:
    """Where most of its operations come from."""
    calls = (node.data for node in function.nodes if node.op == "call")
    largest = max(calls, key=lambda called: called.size, default=None)
    return heaviest(largest) if largest and 3 * largest.size > function.size else function.place


def function_of(
    name: str,
    outputs: Mapping[str, Node],
    order: Sequence[str] = (),
    names: Mapping[Node, str] | None = None,
) -> Function:
    rank = {key: index for index, key in enumerate(order)}
    inputs = [node for node in walk(outputs.values()) if node.op == "input"]
    inputs.sort(key=lambda node: rank.get(node.data, len(rank)))
    return Function(name, tuple(inputs), outputs, names or {})


class Builder:
    """Makes nodes, folding constants and sharing repeats."""

    def __init__(self) -> None:
        self._made: dict[tuple[object, ...], Node] = {}
        self._components: dict[tuple[Node, int], Node] = {}
        self._expanded: dict[tuple[object, ...], Node] = {}

    def node(self, op: str, width: int, args: Sequence[Node] = (), data: Any = None) -> Node:
        key = (op, width, tuple(args), data)
        if (found := self._made.get(key)) is None:
            found = self._made[key] = Node(*key)
        return found

    def __len__(self) -> int:
        return len(self._made)

    def constant(self, *parts: float) -> Node:
        return self.node("constant", len(parts), data=tuple(array("f", parts)))

    def term(self, name: str, width: int = 1) -> "Term":
        return Term(self, self.input(name, width))

    def number(self, *parts: float) -> "Term":
        return Term(self, self.constant(*parts))

    def input(self, name: str, width: int) -> Node:
        return self.node("input", width, data=name)

    def part(self, whole: Node, index: int) -> Node:
        if whole.width == 1:
            return whole
        if whole.op == "constant":
            return self.constant(whole.data[index])
        if whole.op == "vector":
            return whole.args[index]
        return self.node("part", 1, [whole], index)

    def parts(self, whole: Node) -> list[Node]:
        return [self.part(whole, index) for index in range(whole.width)]

    def vector(self, parts: Sequence[Node]) -> Node:
        if len(parts) == 1:
            return parts[0]
        if all(part.op == "constant" for part in parts):
            return self.constant(*(part.data[0] for part in parts))
        if parts[0].op == "part" and list(parts) == self.parts(parts[0].args[0]):
            return parts[0].args[0]
        return self.node("vector", len(parts), parts)

    def widen(self, value: Node, width: int) -> Node:
        return value if value.width == width else self.vector([value] * width)

    def dot(self, a: Node, b: Node) -> Node:
        if a.width == 1:
            return self.apply("multiply", a, b)
        if a.op == b.op == "constant":
            return self.constant(float(np.dot(a.data, b.data)))
        return self.node("dot", 1, [a, b])

    def apply(self, op: str, *args: Node) -> Node:
        """A component-wise operation. Floats among vectors stand for every component."""
        width = max(arg.width for arg in args)
        if all(arg.op == "constant" for arg in args):
            with np.errstate(all="ignore"):
                folded = COMPONENT_WISE[op](*(np.array(arg.data, np.float32) for arg in args))
            return self.constant(*folded)
        simpler = _identity(op, args)
        return self.widen(simpler, width) if simpler else self.node(op, width, args)

    def call(self, function: Function, argument: Callable[[Node], Node]) -> Node:
        """`argument` supplies the value for each of the function's inputs."""
        args = [argument(wanted) for wanted in function.inputs]
        trivial = function.size < 2
        if (is_constant := all(arg.op == "constant" for arg in args)) or trivial:
            bound = dict(zip(function.inputs, args, strict=True))
            return self.inline(function, bound, deep=is_constant)[0]
        return self.node("call", function.result.width, args, function)

    def inline(
        self,
        function: Function,
        bound: Mapping[Node, Node],
        deep: bool = True,
        blank: str | None = None,
    ) -> list[Node]:
        """Its outputs with `bound` inputs replaced, and if `deep` every call expanded. The texture
        `blank` reads 0."""
        copies = dict(bound)
        for node in function.nodes:
            if node not in copies:
                copies[node] = self._copy(node, [copies[arg] for arg in node.args], deep, blank)
        return [copies[output] for output in function.outputs.values()]

    def _copy(self, node: Node, args: list[Node], deep: bool, blank: str | None) -> Node:
        match node.op:
            case "call" if deep or blank in node.data.textures:
                if (key := (node.data, deep, blank, *args)) not in self._expanded:
                    bound = dict(zip(node.data.inputs, args, strict=True))
                    self._expanded[key] = self.inline(node.data, bound, deep, blank)[0]
                return self._expanded[key]
            case "sample" if node.data == blank:
                return self.constant(*[0.0] * node.width)
            case "part":
                return self.part(args[0], node.data)
            case "vector":
                return self.vector(args)
            case "dot":
                return self.dot(*args)
            case op if op in COMPONENT_WISE:
                return self.apply(op, *args)
        return self.node(node.op, node.width, args, node.data)

    def component(self, whole: Node, index: int) -> Node:
        """As `part`, but worked out from floats alone."""
        if (whole, index) not in self._components:
            self._components[whole, index] = self._component(whole, index)
        return self._components[whole, index]

    def _component(self, whole: Node, index: int) -> Node:
        if whole.op == "part":
            return self.component(whole.args[0], whole.data)
        if whole.op == "vector":
            return self.component(whole.args[index], 0)
        if whole.op == "dot":
            a, b = ([self.component(arg, i) for i in range(arg.width)] for arg in whole.args)
            products = (self.apply("multiply", *pair) for pair in zip(a, b, strict=True))
            return reduce(partial(self.apply, "add"), products)
        if whole.op in COMPONENT_WISE:
            return self.apply(whole.op, *(self.component(a, index % a.width) for a in whole.args))
        return self.part(whole, index)


@dataclass(frozen=True)
class Term:
    """A node that Python's arithmetic works on."""

    build: Builder
    node: Node

    def apply(self, op: str, *others: "Term | float") -> "Term":
        args = (o.node if isinstance(o, Term) else self.build.constant(o) for o in others)
        return Term(self.build, self.build.apply(op, self.node, *args))

    def __add__(self, other: "Term | float") -> "Term":
        return self.apply("add", other)

    def __sub__(self, other: "Term | float") -> "Term":
        return self.apply("subtract", other)

    def __mul__(self, other: "Term | float") -> "Term":
        return self.apply("multiply", other)

    def __truediv__(self, other: "Term | float") -> "Term":
        return self.apply("divide", other)

    def __floor__(self) -> "Term":
        return self.apply("floor")

    def __getitem__(self, index: int) -> "Term":
        return Term(self.build, self.build.part(self.node, index))

    def joined(self, *others: "Term") -> "Term":
        """As a vector."""
        return Term(self.build, self.build.vector([self.node, *(other.node for other in others)]))


def _identity(op: str, args: Sequence[Node]) -> Node | None:
    """The argument that the operation would return unchanged, if any."""
    match op, args:
        case "select", (test, yes, no) if test.op == "constant" or yes is no:
            return no if test.is_all(0) else yes
        case "mix", (a, b, t) if t.is_all(0) or t.is_all(1):
            return a if t.is_all(0) else b
        case "multiply", (a, b) if a.is_all(0) or b.is_all(1):
            return a
        case "multiply", (a, b) if b.is_all(0) or a.is_all(1):
            return b
        case (("add" | "subtract"), (a, b)) if b.is_all(0):
            return a
        case "add", (a, b) if a.is_all(0):
            return b
        case (("divide" | "pow"), (a, b)) if b.is_all(1):
            return a
    return None
