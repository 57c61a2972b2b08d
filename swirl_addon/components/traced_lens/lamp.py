"""A traced hole's disc as a lamp, which only lights the scene."""

from ...scene import parts
from ...scene.component import Copy, Look
from ...scene.nodes.builder import NodeBuilder, Wire
from .base import TracedPart, in_own_space


class DiscLight(TracedPart):
    name = "disc"
    label = "Disc Light"
    hooks = ("traced_lamp",)
    is_lamp = True

    def geometry(self, nodes: NodeBuilder, radius: Wire, copy: Copy) -> Wire:
        return nodes.one("GeometryNodeMeshCircle", 48, radius, fill_type="NGON")

    def shader(self, nodes: NodeBuilder, look: Look) -> Wire:
        position = nodes.add("ShaderNodeNewGeometry").outputs["Position"]
        given = {"point": in_own_space(nodes, position, "POINT")}
        light = parts.new_hooks_node(nodes, look, self.hooks, given).outputs[0]
        return nodes.one("ShaderNodeAddShader", light, nodes.one("ShaderNodeBsdfTransparent"))
