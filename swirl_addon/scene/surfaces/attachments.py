"""The children that an effect gives its object: sparks, a lamp, a window on its exit, or a lens."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import cast

import bpy
import numpy as np
from bpy.types import Material, Object, Scene
from mathutils import Matrix, Vector

from ...compiler.operations import Floats
from ...model.bodies import all_bodies
from ...model.effect import is_traced
from ..animation.drivers import Variable, drive, targets_of
from ..state.owner import (
    FORMAT,
    FORMAT_KEY,
    Owner,
    effect_of,
    is_editable,
    materials_of,
    read,
    require_effect,
)
from . import exits, linked_lights, meshes, quads, sparks, traced, window

KIND_KEY = "swirl_attachment"
SPARKS, LAMP, WINDOW, LENS, DISC = "sparks", "lamp", "window", "lens", "disc"


_MAKERS: dict[str, Callable[[], Object]] = {
    SPARKS: sparks.new_object,
    LAMP: linked_lights.new_lamp,
    WINDOW: window.new_object,
    LENS: partial(traced.new_object, is_lamp=False),
    DISC: partial(traced.new_object, is_lamp=True),
}


def is_traced_in(obj: Object, scene: Scene) -> bool:
    effect = scene.render.engine == "CYCLES" and obj.get("use_traced") and effect_of(obj)
    return bool(effect and is_traced(read(obj, effect)[0]))


def _wanted(obj: Object) -> dict[str, Owner]:
    found: dict[str, Owner] = {}
    for material in materials_of(obj) if obj.type == "MESH" and obj.users else ():
        if effect := effect_of(material):
            values = {
                key: material.get(key) for key in effect.by_key.keys() & {"use_sparks", "use_light"}
            }
            for kind in [SPARKS] * all_bodies()[SPARKS].is_on(values) + [LAMP] * bool(
                values.get("use_light")
            ):
                found.setdefault(kind, material)
    if obj.users and (link := exits.link_of(obj)) and any(map(link.needs_window, obj.users_scene)):
        found[WINDOW] = link.material
    if (
        obj.users
        and obj.get("use_traced")
        and any(is_traced_in(obj, s) for s in obj.users_scene or bpy.data.scenes)
    ):
        found[LENS] = found[DISC] = obj
    return found


def of(obj: Object) -> dict[str, Object]:
    return {child[KIND_KEY]: child for child in obj.children if KIND_KEY in child and child.users}


def refresh(objects: Iterable[Object], scene: Scene) -> None:
    """One that is no longer wanted is only unlinked, since this runs in handlers."""
    attached: dict[tuple[Object, str], Object] = {}
    for child in [
        obj for obj in bpy.data.objects if KIND_KEY in obj and obj.users and is_editable(obj)
    ]:
        is_wanted = child.parent and child[KIND_KEY] in _wanted(child.parent)
        if not is_wanted or attached.setdefault((child.parent, child[KIND_KEY]), child) != child:
            for home in filter(is_editable, child.users_collection):
                home.objects.unlink(child)
            child.parent = None
    for obj in filter(is_editable, objects):
        for kind, owner in _wanted(obj).items():
            if isinstance(owner, Object):
                child = attached.get((obj, kind)) or _new(obj, kind)
                traced.refresh(child, is_lamp=kind == DISC)
                _follow(child, Matrix())
            elif plane := meshes.uv_plane(obj, owner):
                _attach(attached.get((obj, kind)) or _new(obj, kind), owner, plane[0], scene)


def _new(parent: Object, kind: str) -> Object:
    child = _MAKERS[kind]()
    child.name = f"{parent.name} {child.name}"
    child.parent, child[KIND_KEY] = parent, kind
    child[FORMAT_KEY] = child.data[FORMAT_KEY] = FORMAT
    return child


def _attach(child: Object, material: Material, plane: Floats, scene: Scene) -> None:
    parent, effect = child.parent, require_effect(material)
    across, up, middle = (Vector(column[:3]) for column in (*plane.T[:2], plane @ (0.5, 0.5, 1)))
    marks = material in quads.modifiers_of(parent).values() and quads.marked_with(parent, material)
    unit = min(across.length, up.length) / effect.size / (marks[0] if marks else 1)
    axes = [across, up, cast(Vector, across.cross(up)).normalized() * unit]
    if child[KIND_KEY] == SPARKS:
        sparks.refresh(child, material, effect, scene, marks[0] if marks else None)
    elif child[KIND_KEY] == WINDOW:
        axes, middle = [Vector(axis) for axis in np.eye(3).tolist()], Vector()
        window.refresh(child, exits.link_of(parent))
    else:
        axes = [axis.normalized() * unit for axis in axes]
        linked_lights.follow_if_needed(child, material)
    _follow(child, Matrix.Translation(middle) @ Matrix(axes).transposed().to_4x4())


def _follow(child: Object, frame: Matrix) -> None:
    parent = child.parent
    if not np.allclose(np.array(frame), np.array(child.matrix_parent_inverse), atol=1e-5):
        child.matrix_parent_inverse = frame
    if child[KIND_KEY] != LAMP and child.matrix_basis != Matrix():
        child.matrix_basis = Matrix()
    if targets_of(child, "hidden") != [parent]:
        drive(child, "hide_render", "hidden", hidden=Variable(parent, "hide_render"))
    homes, had = set(filter(is_editable, parent.users_collection)), set(child.users_collection)
    for home in homes - had:
        home.objects.link(child)
    for home in filter(is_editable, had - homes):
        home.objects.unlink(child)


def stranded(scene: Scene) -> list[Object]:
    """The objects whose attachments are missing, or in other collections."""
    homes: dict[Object, set[bpy.types.Collection]] = defaultdict(set)
    for collection in (scene.collection, *bpy.data.collections):
        for obj in collection.objects:
            homes[obj].add(collection)
    placed = {
        (o.parent, o[KIND_KEY]) for o in homes if KIND_KEY in o and homes[o] == homes.get(o.parent)
    }
    return [obj for obj in homes if any((obj, kind) not in placed for kind in _wanted(obj))]
