"""The maps that a bake can write. Each is a module of this package, with a subclass of `MapType`.

Enabling the add-on imports them all, to list them in menus. So a map imports numpy, and whatever
else it draws with, inside its methods.
"""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from ...model.discovery import members_of
from .base import MapType

if TYPE_CHECKING:
    from ...model.effect import Effect


@cache
def map_types() -> dict[str, MapType]:
    """By id, in the order of their numbers."""
    members = sorted(members_of(__name__, MapType), key=lambda kind: kind.number)
    return {kind.id: kind for kind in members}


def map_types_named(ids: Iterable[str] | None) -> list[MapType]:
    return [map_types()[each] for each in ids or ()]


def optional_maps(effect: "Effect | None") -> list[str]:
    """The ids that a user may ask for: of an effect, or with None of objects that are rendered."""
    optional = [kind for kind in map_types().values() if not kind.is_always_baked]
    if effect is None:
        return [kind.id for kind in optional if kind.is_made_from_color or kind.needs_render]
    return [kind.id for kind in optional if kind.is_offered_by(effect)]
