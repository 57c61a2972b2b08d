"""Mist round the rim."""

from ..parameters import Values
from .base import Body, Mesh, Shape


class Mist(Body):
    id, label, prefix, switch = "mist", "Mist", "mist", "use_mist"
    shape, includes, is_baked = Shape.SHEETS, ("rim",), True
    transparent_layers = 5

    def mesh(self, values: Values) -> Mesh:
        return Mesh(1, 81, 21)
