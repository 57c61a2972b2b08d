"""The line and the ripples where objects cross the surface."""

from ..parameters import Values
from .base import Body, Mesh, Shape


class Contact(Body):
    id, label, prefix, switch = "contact", "Contact", "contact", "use_contact"
    shape, needs_flat_mesh = Shape.SKIN, False
    needs_contact = True
    transparent_layers = 2
    example = "api.add_contact(api.add_effect('classic_portal'), [prop])"

    def mesh(self, values: Values) -> Mesh:
        return Mesh(1, 128, 128)
