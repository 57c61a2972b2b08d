"""Keeps the viewport quick in a crowd, by showing only a few of its bodies there.

Blender works every body out again after any edit of the scene. Renders show them all.
"""

import bpy
from bpy.types import Object, Scene

from ..activity import ACTIVITY
from ..model.bodies import all_bodies
from ..scene import parts, sync
from ..scene.bodies.keys import CROWDED_KEY
from ..scene.component import Order, SceneComponent
from ..scene.nodes import modifiers
from ..scene.state import survey
from ..scene.state.contents import effects_in
from ..scene.state.owner import is_editable

MOST_SHOWN = 8


def _has_body(obj: Object) -> bool:
    for kind, part in obj.get(parts.PARTS_KEY, {}).items():
        if kind in all_bodies() and part and parts.OFF_KEY not in part:
            return True
    return bool(modifiers.modifiers_made(obj, "relief "))


@survey.remembered
def _with_bodies(scene: Scene) -> list[Object]:
    """Sorts them by name, which mostly puts the newest last."""
    objects = filter(is_editable, {placed.obj for placed in effects_in(scene)})
    return sorted(filter(_has_body, objects), key=lambda obj: obj.name)


def _marked(scene: Scene) -> set[Object]:
    return {placed.obj for placed in effects_in(scene) if CROWDED_KEY in placed.obj}


class Crowd(SceneComponent):
    name = "crowd"
    order = Order.SETTINGS
    keys = (CROWDED_KEY,)
    example = f"""
for _ in range({MOST_SHOWN + 1}):
    api.set_values(api.add_effect('classic_portal'), throat=1)
"""

    def is_wanted(self, scene: Scene) -> bool:
        return len(_with_bodies(scene)) > MOST_SHOWN

    def signature(self, scene: Scene) -> object:
        return [(obj, CROWDED_KEY in obj) for obj in _with_bodies(scene)]

    def build(self, scene: Scene) -> None:
        marked, crowded = _marked(scene), set(_with_bodies(scene)[:-MOST_SHOWN])
        if not marked:
            ACTIVITY.tell(f"The viewport shows the bodies of {MOST_SHOWN} portals; a render, all")
        for obj in crowded - marked:
            obj[CROWDED_KEY] = True
            sync.touch(obj)
        _unmark(marked - crowded)

    def mute(self, scene: Scene) -> None:
        _unmark(_marked(scene))


def _unmark(objects: set[Object]) -> None:
    """An object may be in a crowd in another scene, also one that only instances it."""
    for scene in filter(survey.is_users_scene, bpy.data.scenes) if objects else ():
        objects = objects.difference(_with_bodies(scene)[:-MOST_SHOWN])
    for obj in filter(is_editable, objects):
        del obj[CROWDED_KEY]
        sync.touch(obj)
