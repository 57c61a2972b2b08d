"""Builds a body's geometry nodes, in which each step of its GLSL is a group."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import cast

from bpy.types import GeometryNodeCaptureAttribute, NodeSocket, NodeTree

from ... import compat
from ...compiler.bodies import step_function, steps_of, with_constants, with_measures_given
from ...compiler.graph import Function
from ...model.bodies.base import AT_REST, Body
from ..component import Look
from ..nodes import effect_node
from ..nodes.builder import NodeBuilder, Wire
from ..nodes.groups import GroupLibrary

_DRIVEN = ("room", "shutter")  # These arguments are inputs of the group too.
# A value has one wire, or two if it has a fourth component.
Wires = tuple[Wire, ...]


class BodyTree(NodeBuilder):
    """Works out each argument of the GLSL when it is first asked for. A uniform becomes an input of
    the group, unless `values` or `suppliers` has it."""

    def __init__(self, group: NodeTree, look: Look, body: Body) -> None:
        super().__init__(group)
        self._look, self.body = look, body
        sample = partial(effect_node.sample, look.effect, look.images)
        self._library = GroupLibrary("GeometryNodeTree", look.effect, look.images, sample)
        self._inputs = self.add("NodeGroupInput")
        self.values: dict[str, Wires] = {}
        self._captured: set[str] = set()
        self._constants: dict[str, tuple[float, ...] | None] = {}
        self._varying: dict[tuple[str, str], bool] = {}
        # Each of these puts its own name, and maybe others, into `values`.
        self.suppliers: dict[str, Callable[[], None]] = {}
        # For each name that a supplier gives, this has the names that it is worked out from.
        self.supplied_from: dict[str, tuple[str, ...]] = {}
        self.position = self.one("GeometryNodeInputPosition")
        self.to_world = self.one("GeometryNodeObjectInfo", self.one("GeometryNodeSelfObject"))
        self.to_own = self.one("FunctionNodeInvertMatrix", self.to_world)

    def input(self, name: str, kind: str = "Float") -> NodeSocket:
        if name not in self._inputs.outputs:
            self.tree.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
        return self._inputs.outputs[name]

    def has_step(self, name: str) -> bool:
        return name in steps_of(self.body)

    def _as_written(self, step: str) -> Function:
        return step_function(self._look.effect, self._look.options, self.body, step)

    def _function(self, step: str) -> Function:
        """Gives the step without its arguments that are the same in every frame and place."""
        function = with_measures_given(self._as_written(step))
        known = ((wanted.data, self._constant(wanted.data)) for wanted in function.inputs)
        return with_constants(function, tuple((name, value) for name, value in known if value))

    def _constant(self, name: str) -> tuple[float, ...] | None:
        if name in self.supplied_from or name in _DRIVEN:
            return None
        if name in AT_REST:
            return AT_REST[name]
        if name not in self._constants and self.has_step(name):
            result = self._function(name).result
            self._constants[name] = result.data if result.op == "constant" else None
        return self._constants.get(name)

    def arguments_of(self, name: str) -> tuple[str, ...]:
        if name in self.supplied_from or not self.has_step(name):
            return self.supplied_from.get(name, ())
        return tuple(wanted.data for wanted in self._function(name).inputs)

    def varies_with(self, name: str, cause: str) -> bool:
        if (name, cause) not in self._varying:
            arguments = self.arguments_of(name)
            found = name == cause or any(self.varies_with(each, cause) for each in arguments)
            self._varying[name, cause] = found
        return self._varying[name, cause]

    def value(self, name: str, width: int = 1) -> Wires:
        if name in self.values:
            return self.values[name]
        if name in self.suppliers:
            self.suppliers[name]()
        elif self.has_step(name):
            self.values[name] = self.call(self._function(name))
        else:
            self.values[name] = (self.input(name, "Float" if width == 1 else "Vector"),)
        return self.values[name]

    def call(self, function: Function, **given: Wire) -> Wires:
        wires: list[Wire] = []
        for wanted in function.inputs:
            name = wanted.data
            wires += [given[name]] if name in given else self.value(name, wanted.width)
        group = self._library.group_for(function)
        return tuple(self.add("GeometryNodeGroup", wires, node_tree=group).outputs)

    def step(self, name: str, **given: Wire) -> Wires:
        """Adds a node for the step, with these in place of its usual arguments."""
        has_own_frame = any(key.startswith("u_") for key in given)
        return self.call(self._as_written(name) if has_own_frame else self._function(name), **given)

    def capture(self, geometry: Wire, names: Iterable[str]) -> NodeSocket:
        """Stores these values on the points in one go, so that their common work is done once."""
        wanted = {name: self.value(name) for name in names if name not in self._captured}
        self._captured.update(wanted)
        node = self.add("GeometryNodeCaptureAttribute", [geometry])
        items = cast(GeometryNodeCaptureAttribute, node).capture_items
        for name, wires in wanted.items():
            kept = []
            for index, wire in enumerate(wires):
                if isinstance(wire, NodeSocket):
                    label = f"{name} {index}"
                    items.new("VECTOR" if wire.type == "VECTOR" else "FLOAT", label)
                    self.feed(node, {label: wire})
                    wire = node.outputs[label]
                kept.append(wire)
            self.values[name] = tuple(kept)
        return node.outputs[0]

    def point_in(self, matrix: Wire, point: Wire | None) -> NodeSocket:
        return self.one("FunctionNodeTransformPoint", point, matrix)

    def direction_in(self, matrix: Wire, direction: Wire) -> NodeSocket:
        return self.one("FunctionNodeTransformDirection", direction, matrix)

    def plus(self, a: Wire, b: Wire) -> NodeSocket:
        return self.vector_math("ADD", a, b)

    def minus(self, a: Wire, b: Wire) -> NodeSocket:
        return self.vector_math("SUBTRACT", a, b)

    def xyz(self, vector: Wire) -> list[NodeSocket]:
        return list(self.add("ShaderNodeSeparateXYZ", [vector]).outputs)

    def either(self, test: Wire, if_true: Wire, if_false: Wire, kind: str) -> NodeSocket:
        return self.one("GeometryNodeSwitch", test, if_false, if_true, input_type=kind)

    def attribute(self, name: Wire, kind: str = "FLOAT_VECTOR") -> NodeSocket:
        return self.one("GeometryNodeInputNamedAttribute", name, data_type=kind)

    def moved_to(self, geometry: Wire, place: Wire) -> NodeSocket:
        """Moves the points to a place in the world."""
        own = self.point_in(self.to_own, place)
        return self.one("GeometryNodeSetPosition", geometry, None, own)

    def from_world(self, geometry: Wire) -> NodeSocket:
        """Takes geometry that was built in the world into the object's own space."""
        node = self.add("GeometryNodeTransform", [geometry])
        compat.choose(node, "Mode", "Matrix", before_5="mode")
        self.feed(node, {"Transform": self.to_own})
        return node.outputs[0]

    def only(self, geometry: Wire, selection: Wire, domain: str = "POINT") -> NodeSocket:
        return self.one("GeometryNodeSeparateGeometry", geometry, selection, domain=domain)
