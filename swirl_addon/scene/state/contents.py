"""What a scene shows: its own objects, its background sets' and those of collection instances."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from bpy.types import Collection, Depsgraph, Object, Scene
from mathutils import Matrix

STUDIO_KEY = "swirl_studio"  # on the scene that a bake renders in, which needs no upkeep
VIEW_KEY = "swirl_is_view"  # on a scene that renders the view through a portal


class Placed(NamedTuple):
    obj: Object
    instancers: tuple[Object, ...] = ()  # outermost first

    @property
    def outermost(self) -> Object:
        return (*self.instancers, self.obj)[0]

    def matrix(self, depsgraph: Depsgraph | None = None) -> Matrix:
        matrix = Matrix()
        for obj in (*self.instancers, self.obj):
            matrix @= (obj.evaluated_get(depsgraph) if depsgraph else obj).matrix_world
            if obj != self.obj:
                matrix @= Matrix.Translation(-obj.instance_collection.instance_offset)
        return matrix


def with_sets(scene: Scene) -> Iterator[Scene]:
    while scene:
        yield scene
        scene = scene.background_set


def placed_in(scene: Scene, is_wanted: Callable[[Object], object]) -> list[Placed]:
    def among(objects: Iterable[Object]) -> Iterator[Placed]:
        for obj in objects:
            if is_wanted(obj):
                yield Placed(obj)
            if obj.instance_type == "COLLECTION" and obj.instance_collection:
                for inner in inside(obj.instance_collection):
                    yield Placed(inner.obj, (obj, *inner.instancers))

    @cache
    def inside(collection: Collection) -> list[Placed]:
        return list(among(collection.all_objects))

    return list(dict.fromkeys(p for each in with_sets(scene) for p in among(each.objects)))
