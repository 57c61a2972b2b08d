"""Strands of light, which wind round the rim and leave it."""

from ..parameters import Values
from .base import Body, Mesh, Shape


class Strands(Body):
    id, label, prefix, switch = "strands", "Strands", "strand", "use_strands"
    shape, includes, is_baked = Shape.TRAILS, ("rim",), True

    def mesh(self, values: Values) -> Mesh:
        return Mesh(int(values["strand_count"]), 28)
