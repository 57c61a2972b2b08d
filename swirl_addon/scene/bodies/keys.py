"""What a copy of an effect stores about the world round it, for its bodies to read."""

from bpy.types import Collection, Object
from idprop.types import IDPropertyArray, IDPropertyGroup

from ..parts import KIND_KEY
from ..state import survey
from ..state.owner import owner_of
from ..state.schema import Key, Scope

SURFACE_KEY = Key("surface", Object, Scope.COPY, tooltip="The mesh that the portal lies on")
COLLIDERS_KEY = Key(
    "colliders", Collection, Scope.COPY, tooltip="The objects that sparks bounce on"
)
CONTACT_KEY = Key("contact", IDPropertyGroup, Scope.COPY)  # This holds the objects of Contact.
# For each sample, this holds a frame, and the upper three rows of the object's matrix then.
PATH_KEY = Key("path", IDPropertyArray)
ROOM_KEY = Key("room", float)  # This is the distance to a wall behind, in the effect's units.
FLOOR_KEY = Key("floor", float)  # This is the height of the floor under this copy.
LOWEST_KEY = Key("lowest_floor", float)  # This is the height of the lowest floor round it.
# Where the floor has an edge near this copy, this holds the triangles above that lowest floor.
PLATFORM_KEY = Key("platform", IDPropertyArray)
HAS_FLOOR_KEY = Key("has_floor", bool)  # Without this, that height is only a guess.
# This is on the owner, and is the height that the add-on last wrote to its floor's parameter.
FOUND_FLOOR_KEY = Key("found_floor", float)
NEVER_FOUND = 1e9  # With this there, the parameter is the user's.
CROWDED_KEY = Key("crowded", bool)  # This is on a copy whose body the viewport leaves out.
MOST_OBJECTS = 256  # This limits Contact, and the colliders.
_WITH_FACES = ("MESH", "CURVE", "FONT", "SURFACE")


def is_solid(obj: Object) -> bool:
    """Tells whether a body may read the object. An effect or a part might read the body in turn."""
    return obj.type in _WITH_FACES and KIND_KEY not in obj and not owner_of(obj)


def _present(objects: list[Object | None]) -> list[Object]:
    """Leaves out what was deleted, which stays in the file while anything points at it."""
    return [obj for obj in objects if obj and survey.homes_of(obj) and is_solid(obj)]


def surface_of(obj: Object) -> Object | None:
    return next(iter(_present([SURFACE_KEY.on(obj)])), None)


def colliders_of(obj: Object) -> list[Object]:
    collection = COLLIDERS_KEY.on(obj)
    return _present(list(collection.all_objects)) if collection else []


def contacts_of(obj: Object) -> list[Object]:
    return _present(list(obj.get(CONTACT_KEY, {}).values()))
