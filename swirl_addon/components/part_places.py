"""Keeps each part in the collections of its effect, or out of all of them while it is off.

A part that the user has moved to a collection of their own stays there.
"""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Object
from idprop.types import IDPropertyGroup

from ..scene import parts
from ..scene.component import ObjectComponent, Order
from ..scene.parts import KIND_KEY, OFF_KEY
from ..scene.state import survey
from ..scene.state.owner import FORMAT_KEY, is_editable
from ..scene.state.schema import Key

# This names the collections that the effect's object was last seen in and, as `own`, those that the
# user has put the part in instead.
_HOMES_KEY = Key("homes", IDPropertyGroup)


def _move(part: Object, wanted: list[str]) -> None:
    collections, had = survey.collections(), _scene_homes(part)
    for name in {*wanted, *had}:
        collection = collections.get(name)
        if collection is None or not is_editable(collection):
            continue
        is_there = collection in part.users_collection
        if name in wanted and not is_there:
            collection.objects.link(part)
        elif name not in wanted and is_there:
            collection.objects.unlink(part)


@survey.remembered
def _light_linking() -> set[str]:
    """Names the collections that only say what a light shines on."""
    links = (obj.light_linking for obj in bpy.data.objects)
    used = {each for link in links for each in (link.receiver_collection, link.blocker_collection)}
    shown = {each for scene in bpy.data.scenes for each in scene.collection.children_recursive}
    return {name for name, each in survey.collections().items() if each in used - shown}


def _scene_homes(obj: Object) -> list[str]:
    homes = survey.homes_of(obj)
    return [name for name in homes if name not in _light_linking()] if len(homes) > 1 else homes


def _release(part: Object) -> None:
    """Makes a part that the user has duplicated by itself an ordinary object of theirs."""
    for key in (KIND_KEY, FORMAT_KEY, _HOMES_KEY):
        part.pop(key, None)
    part.hide_select = False


class PartPlaces(ObjectComponent):
    name = "part_places"
    order = Order.OTHER_OBJECTS
    keys = (KIND_KEY, OFF_KEY, parts.PARTS_KEY, parts.HIDDEN_KEY, _HOMES_KEY)
    watches_collections = True

    def applies_to(self, obj: Object) -> bool:
        return KIND_KEY in obj

    def may_edit(self, block: ID) -> bool:
        """A linked part is never changed, but the user's own collections can take it."""
        return not block.override_library

    def signature(self, part: Object) -> object:
        carrier = parts.carrier_of(part)
        homes = survey.homes_of(part), carrier and survey.homes_of(carrier)
        is_keyed = part.animation_data and part.animation_data.action
        place = part.matrix_parent_inverse[:], None if is_keyed else part.matrix_basis[:]
        return carrier, part.parent, OFF_KEY in part, homes, place

    def sources(self, part: Object) -> Iterable[Object]:
        return [part]

    def build(self, part: Object) -> None:
        carrier = parts.carrier_of(part)
        if part.library:
            if carrier:
                self._follow_linked(part, carrier)
        elif carrier:
            if part.parent == carrier:
                parts.keep_frame(part)
            self._follow(part, carrier)
        elif parts.has_lost_its_carrier(part):
            _move(part, [])
        elif part.users == len(survey.homes_of(part)):
            _release(part)

    def _follow_linked(self, part: Object, carrier: Object) -> None:
        """Blender puts an object that is linked by itself into the scene without its children."""
        now, collections = _scene_homes(carrier), survey.collections()
        if not now or OFF_KEY in part:
            _move(part, [])
        elif not any(is_editable(collections[name]) for name in _scene_homes(part)):
            _move(part, now)

    def _follow(self, part: Object, carrier: Object) -> None:
        now, homes = _scene_homes(carrier), _scene_homes(part)
        noted = part[_HOMES_KEY].to_dict() if _HOMES_KEY in part else {}
        own = [name for name in noted.get("own", ()) if name in survey.collections()]
        if homes:
            is_moved = homes not in (now, list(noted.get("followed", now)))
            own = homes if is_moved else []
        is_shown = bool(now) and OFF_KEY not in part
        _move(part, (own or now) if is_shown else [])
        part[_HOMES_KEY] = {"followed": now, "own": own}
