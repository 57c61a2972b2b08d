"""Questions about the whole file, which Blender answers only by a walk over all of its data.

During a sync or a round of checks each answer is worked out once. At any other time it is worked
out afresh, so nothing here holds Blender's data for longer than one call of the add-on.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar, cast

import bpy
from bpy.types import Collection, Material, Object, Scene

from .owner import Owner
from .schema import Key

_P = ParamSpec("_P")
_T = TypeVar("_T")
STUDIO_KEY = Key("studio", bool)  # This marks the scene that a bake renders in.
VIEW_KEY = Key("is_view", float)  # This marks a scene that renders the view through a portal.
_OURS = "Own"

_answers: list[dict[Hashable, object]] = []


@contextmanager
def remembering() -> Iterator[None]:
    if _answers:
        yield
        return
    _answers.append({})
    try:
        yield
    finally:
        _answers.clear()


def forget() -> None:
    """Drops the answers so far. Call it after a change that one of them may depend on."""
    for answers in _answers:
        answers.clear()


def remembered(question: Callable[_P, _T]) -> Callable[_P, _T]:
    @wraps(question)
    def ask(*arguments: _P.args, **options: _P.kwargs) -> _T:
        if not _answers:
            return question(*arguments, **options)
        answers, key = _answers[-1], (question, arguments)
        if key not in answers:
            answers[key] = question(*arguments, **options)
        return cast(_T, answers[key])

    return ask


def is_users_scene(scene: Scene) -> bool:
    """Tells the user's scenes from those that the add-on renders in."""
    return STUDIO_KEY not in scene and VIEW_KEY not in scene


@remembered
def _carriers() -> dict[Material, list[Object]]:
    found = defaultdict(list)
    for obj in bpy.data.objects:
        for material in {slot.material for slot in obj.material_slots}:
            if material:
                found[material].append(obj)
    return found


def carriers_of(owner: Owner) -> list[Object]:
    """Gives the objects that have this effect."""
    return [owner] if isinstance(owner, Object) else _carriers().get(owner, [])


@remembered
def _children() -> dict[Object, list[Object]]:
    found = defaultdict(list)
    for obj in bpy.data.objects:
        if obj.parent:
            found[obj.parent].append(obj)
    return found


def children_of(obj: Object) -> list[Object]:
    return _children().get(obj, [])


def _name_of(scene: Scene) -> str:
    return f"{'Scene' if is_users_scene(scene) else _OURS} {scene.name_full}"


@remembered
def collections() -> dict[str, Collection]:
    """Gives every collection, those of the scenes too, under a name that no other has."""
    found = {_name_of(scene): scene.collection for scene in bpy.data.scenes}
    return found | {f"Collection {each.name_full}": each for each in bpy.data.collections}


@remembered
def _homes() -> dict[Object, list[str]]:
    found = defaultdict(list)
    for name, collection in collections().items():
        for obj in collection.objects:
            found[obj].append(name)
    return found


def homes_of(obj: Object) -> list[str]:
    """Names the user's collections that the object is in, as `collections` does."""
    return sorted(name for name in _homes().get(obj, ()) if not name.startswith(_OURS))


def collections_of(obj: Object) -> list[Collection]:
    found = collections()
    return [found[name] for name in _homes().get(obj, ())]


@remembered
def _objects_in(scene: Scene) -> set[Object]:
    return set(scene.objects)


def scenes_of(obj: Object) -> list[Scene]:
    if not _answers:
        return [scene for scene in bpy.data.scenes if scene.objects.get(obj.name) == obj]
    return [scene for scene in bpy.data.scenes if obj in _objects_in(scene)]
