"""Bodies: geometry or light that an effect's GLSL generates round its surface.

A module of this package that defines a subclass of `Body` joins scenes, the viewport and bakes.
"""

from functools import cache

from ..discovery import members_of
from ..parameters import Value, Values
from .base import Body


@cache
def all_bodies() -> dict[str, Body]:
    return {body.id: body for body in members_of(__name__, Body)}


def bodies_of(values: Values) -> list[Body]:
    """Gives those that are switched on, and that a bake draws over the surface."""
    return [body for body in all_bodies().values() if body.is_baked and body.is_on(values)]


def without_bodies(values: Values) -> dict[str, Value]:
    """Gives the changes to these values that leave the effect's surface alone."""
    return {body.switch: False for body in bodies_of(values)}
