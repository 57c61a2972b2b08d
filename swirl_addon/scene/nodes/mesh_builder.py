"""Adds the geometry nodes that modifiers of the user's meshes have in common."""

from typing import cast

import bpy
from bpy.types import NodeSocket

from .builder import NodeBuilder, Wire

_CAPTURED_AS = {"VALUE": "FLOAT", "VECTOR": "VECTOR", "BOOLEAN": "BOOLEAN", "INT": "INT"}


class MeshBuilder(NodeBuilder):
    def position(self) -> NodeSocket:
        return self.one("GeometryNodeInputPosition")

    def xyz(self, vector: Wire) -> tuple[NodeSocket, NodeSocket, NodeSocket]:
        x, y, z = self.add("ShaderNodeSeparateXYZ", [vector]).outputs
        return x, y, z

    def vector(self, x: Wire, y: Wire, z: Wire) -> NodeSocket:
        return self.one("ShaderNodeCombineXYZ", x, y, z)

    def negated(self, condition: Wire) -> NodeSocket:
        return self.math("SUBTRACT", 1.0, condition)

    def own_matrix(self) -> NodeSocket:
        """Gives the world matrix of the object that has the modifier."""
        return self.one("GeometryNodeObjectInfo", self.one("GeometryNodeSelfObject"))

    def matrix(self, *columns: Wire) -> NodeSocket:
        """Makes a matrix of three axes and a position."""
        entries: list[Wire | None] = []
        for column in columns:
            entries += (*self.xyz(column), None)
        return self.one("FunctionNodeCombineMatrix", *entries)

    def inverted(self, matrix: Wire) -> NodeSocket:
        return self.one("FunctionNodeInvertMatrix", matrix)

    def product(self, outer: Wire, inner: Wire) -> NodeSocket:
        return self.one("FunctionNodeMatrixMultiply", outer, inner)

    def transformed(self, point: Wire, matrix: Wire) -> NodeSocket:
        return self.one("FunctionNodeTransformPoint", point, matrix)

    def on_domain(self, field: Wire, domain: str) -> NodeSocket:
        """Evaluates a number on that domain. Any other domain then reads the mean of those."""
        return self.one("GeometryNodeFieldOnDomain", field, domain=domain)

    def capture(
        self, geometry: Wire, field: NodeSocket, domain: str = "POINT"
    ) -> tuple[NodeSocket, NodeSocket]:
        """Gives the geometry, and a field that keeps the values which `field` has on it now."""
        node = self.add("GeometryNodeCaptureAttribute", [geometry], domain=domain)
        items = cast(bpy.types.GeometryNodeCaptureAttribute, node).capture_items
        items.new(_CAPTURED_AS[field.type], "Kept")  # type: ignore[arg-type]
        self.feed(node, {"Kept": field})
        return node.outputs[0], node.outputs["Kept"]

    def store(
        self,
        geometry: Wire,
        name: str,
        kind: str,
        value: Wire,
        domain: str = "POINT",
        where: Wire | None = None,
    ) -> NodeSocket:
        node = self.add(
            "GeometryNodeStoreNamedAttribute",
            [geometry, where, name],
            data_type=kind,
            domain=domain,
        )
        self.feed(node, {"Value": value})
        return node.outputs[0]

    def split_faces(self, mesh: Wire, selection: NodeSocket) -> tuple[NodeSocket, NodeSocket]:
        """Gives the faces that are selected, and the rest. The selection is captured, since the
        node would work it out again for each of the two."""
        mesh, selection = self.capture(mesh, selection, "FACE")
        node = self.add("GeometryNodeSeparateGeometry", [mesh, selection], domain="FACE")
        return node.outputs[0], node.outputs[1]

    def face_count(self, mesh: Wire) -> NodeSocket:
        return self.add("GeometryNodeAttributeDomainSize", [mesh]).outputs["Face Count"]

    def statistics(
        self, geometry: Wire, field: NodeSocket, domain: str = "POINT", where: Wire | None = None
    ) -> bpy.types.NodeOutputs:
        """Gives the outputs `Min`, `Max`, `Mean` and so on."""
        kind = "FLOAT_VECTOR" if field.type == "VECTOR" else "FLOAT"
        inputs = [geometry, where, field]
        node = self.add("GeometryNodeAttributeStatistic", inputs, data_type=kind, domain=domain)
        return node.outputs

    def any_true(
        self, geometry: Wire, test: NodeSocket, domain: str = "POINT", where: Wire | None = None
    ) -> NodeSocket:
        """Is positive if the test holds anywhere. For a maximum, Blender would sort all values."""
        return self.statistics(geometry, test, domain, where)["Sum"]

    def either(self, condition: Wire, if_true: Wire | None, if_false: Wire | None) -> NodeSocket:
        """Chooses one of two geometries. Blender does not work out the other."""
        return self.one("GeometryNodeSwitch", condition, if_false, if_true, input_type="GEOMETRY")
