"""What a scene shows: its own objects, its background sets' and those of collection instances."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from bpy.types import Collection, Depsgraph, Object, Scene
from mathutils import Matrix

from .owner import EFFECT_KEY
from .schema import Key
from .survey import remembered

# This is on an Empty, and is the mesh that shows its collection for it.
INSTANCE_MESH_KEY = Key("instance_mesh", Object)


class Placed(NamedTuple):
    obj: Object
    instancers: tuple[Object, ...] = ()  # The outermost comes first.

    @property
    def outermost(self) -> Object:
        return (*self.instancers, self.obj)[0]

    def matrix(self, depsgraph: Depsgraph | None = None) -> Matrix:
        matrix = Matrix()
        for obj in (*self.instancers, self.obj):
            matrix @= (obj.evaluated_get(depsgraph) if depsgraph else obj).matrix_world
            if obj != self.obj and obj.instance_collection:
                matrix @= Matrix.Translation(-obj.instance_collection.instance_offset)
        return matrix


def instanced_collection(obj: Object) -> Collection | None:
    is_shown = obj.instance_type == "COLLECTION" or INSTANCE_MESH_KEY in obj
    return obj.instance_collection if is_shown else None


def with_sets(scene: Scene) -> Iterator[Scene]:
    yield scene
    if scene.background_set:
        yield from with_sets(scene.background_set)


def placed_in(scene: Scene, is_wanted: Callable[[Object], object]) -> list[Placed]:
    def among(objects: Iterable[Object]) -> Iterator[Placed]:
        for obj in objects:
            if is_wanted(obj):
                yield Placed(obj)
            if obj.instance_collection and (collection := instanced_collection(obj)):
                for inner in inside(collection):
                    yield Placed(inner.obj, (obj, *inner.instancers))

    @cache
    def inside(collection: Collection) -> list[Placed]:
        return list(among(collection.all_objects))

    return list(dict.fromkeys(p for each in with_sets(scene) for p in among(each.objects)))


def _has_effect(obj: Object) -> bool:
    if EFFECT_KEY in obj:
        return True
    return any(slot.material and EFFECT_KEY in slot.material for slot in obj.material_slots)


@remembered
def effects_in(scene: Scene) -> list[Placed]:
    """Finds every object with an effect that the scene shows, also those of a newer version."""
    return placed_in(scene, _has_effect)
