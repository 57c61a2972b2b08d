"""A liquid's skin. Its waves and its plume are in the relief, and its glow is the surface's."""

from ..parameters import Values
from .base import Body, Mesh, Shape


class Liquid(Body):
    id, label, prefix, switch = "liquid", "Liquid", "liquid", "finish"
    shape, needs_flat_mesh = Shape.SKIN, False
    transparent_layers = 8
    example = "api.add_effect('liquid_gate')"

    def is_on(self, values: Values) -> bool:
        return values.get(self.switch) == "liquid"

    def mesh(self, values: Values) -> Mesh:
        return Mesh(1, 32, 32)
