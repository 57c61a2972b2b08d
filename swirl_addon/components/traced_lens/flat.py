"""The flat lens, which turns each ray once, on a plane through the center."""

from ...scene import parts
from ...scene.component import Copy, Look
from ...scene.nodes.builder import NodeBuilder, Wire
from .base import IN_OWN_SPACE, Ray, crossed_discs, in_world, only_where, onward
from .surround import BlackHoleLens, surrounds


class FlatLens(BlackHoleLens):
    name = "lens"
    label = "Lens"
    hooks = ("traced_light", "traced_position", "traced_direction")
    transparent_layers = 3

    def is_wanted(self, copy: Copy) -> bool:
        return super().is_wanted(copy) and not surrounds(copy)

    def geometry(self, nodes: NodeBuilder, radius: Wire, look: Look) -> Wire:
        return crossed_discs(nodes, radius)

    def shader(self, nodes: NodeBuilder, look: Look) -> Wire:
        ray = Ray(nodes)
        given = {"start": ray.start, "point": ray.point, **IN_OWN_SPACE}
        light, lost, place, way = parts.new_hooks_node(nodes, look, self.hooks, given).outputs
        bent = in_world(nodes, place, "POINT"), in_world(nodes, way, "VECTOR")
        return only_where(nodes, ray.meets_facing_disc(), onward(nodes, light, lost, *bent))
