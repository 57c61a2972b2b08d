"""The surface out of its plane: a throat, or a liquid's waves and plume."""

from ..parameters import Values
from .base import Body, Mesh, Shape


class Relief(Body):
    id, label, prefix, switch = "relief", "Relief", "relief", "throat"
    shape = Shape.SURFACE
    example = "api.set_values(api.add_effect('classic_portal'), throat=0.5)"

    def is_on(self, values: Values) -> bool:
        return bool(values.get(self.switch) or values.get("finish") == "liquid")

    def mesh(self, values: Values) -> Mesh:
        side = 128 if values["finish"] == "liquid" else 32 if values["outline"] == "circle" else 64
        return Mesh(1, side, side)
