"""Bodies: geometry or light that an effect's GLSL generates round its surface.

A module of this package that defines a subclass of `Body` joins bakes and live shaders.
"""

from functools import cache

from ..discovery import members_of
from ..parameters import Value, Values
from .base import Body


@cache
def all_bodies() -> dict[str, Body]:
    return {body.id: body for body in members_of(__name__, Body)}


def bodies_of(values: Values) -> list[Body]:
    """Those that an effect with these values has switched on."""
    return [body for body in all_bodies().values() if body.is_on(values)]


def without_bodies(values: Values) -> dict[str, Value]:
    """The changes to these values that leave the effect's surface alone."""
    return {body.switch: False for body in bodies_of(values)}
