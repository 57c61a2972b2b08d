"""Haze, which bends the view behind the rim. A bake has it in the distortion map."""

from ..parameters import Values
from .base import Body, Mesh, Shape


class Haze(Body):
    id, label, prefix, switch = "haze", "Haze", "haze", "use_haze"
    shape, refracts_in_eevee = Shape.SHEETS, True
    transparent_layers = 2

    def mesh(self, values: Values) -> Mesh:
        return Mesh(2, 40, 40)
