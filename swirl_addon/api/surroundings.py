"""What a portal touches, lies on, and throws its sparks at."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Collection, Material, Object
from mathutils import Matrix, Vector

from ..errors import SwirlError
from ..scene import motion, sync
from ..scene.bodies import keys
from ..scene.meshes import array_of
from ..scene.state import owner
from .effects import set_values

__all__ = ["add_contact", "conform", "remove_contact", "set_colliders"]

_SPREAD = 0.4  # The three vertices that carry a portal lie so many of its radii from its middle.


def _portal(portal: Object | None) -> Object:
    obj = owner.given_or_active(portal)
    if not isinstance(obj, Object):
        raise SwirlError(f"{obj.name!r} is no object: give the object that has the portal")
    found = owner.owner_of(obj) or obj
    if not isinstance(found, Material) or "use_contact" not in owner.require_effect(found).by_key:
        raise SwirlError(f"{obj.name!r} is no portal")
    owner.require_editable(obj, found)
    return obj


def takes_contact(obj: Object) -> bool:
    """Tells whether it is a portal that can be given objects to touch."""
    found = owner.owner_of(obj)
    effect = owner.effect_of(found)
    if not (found and effect and "use_contact" in effect.by_key):
        return False
    return owner.is_editable(obj) and owner.is_editable(found)


def _with_faces(objects: Iterable[Object] | Object | None) -> list[Object]:
    given = bpy.context.selected_objects if objects is None else objects
    found = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(each, Object) for each in found):
        raise SwirlError("Contact takes objects")
    return owner.geometry_among(found)


def _require_few(objects: list[Object], what: str) -> None:
    if len(objects) > keys.MOST_OBJECTS:
        raise SwirlError(
            f"A portal takes {keys.MOST_OBJECTS} {what} at most, not {len(objects)}: "
            "join some of them"
        )


def _set_contact(portal: Object, objects: list[Object]) -> None:
    portal[keys.CONTACT_KEY] = {str(index): obj for index, obj in enumerate(objects)}
    sync.update(portal)


def add_contact(
    portal: Object | None = None, objects: Iterable[Object] | None = None
) -> list[Object]:
    """Draws a bright line and ripples where the objects (by default, the selected ones) and their
    children cross the portal. Gives all that now do so."""
    portal, added = _portal(portal), _with_faces(objects)
    if not added:
        raise SwirlError("Select what is to touch the portal, then the portal")
    _require_few(list({*keys.contacts_of(portal), *added}), "objects in contact")
    return add_contact_that_fits(portal, added)


def add_contact_that_fits(portal: Object, objects: list[Object]) -> list[Object]:
    """Adds as many of the objects as the portal has room for, and turns Contact on."""
    together = list(dict.fromkeys([*keys.contacts_of(portal), *objects]))[: keys.MOST_OBJECTS]
    _set_contact(portal, together)
    set_values(portal, use_contact=True)
    return together


def remove_contact(portal: Object | None = None, objects: Iterable[Object] | None = None) -> None:
    """Takes the objects and their children out of the portal's Contact: by default, all of them."""
    portal = _portal(portal)
    had = keys.contacts_of(portal)
    removed = had if objects is None else _with_faces(objects)
    _set_contact(portal, [obj for obj in had if obj not in removed])


def set_colliders(portal: Object | None, collection: Collection | None) -> None:
    """Has the portal's sparks bounce on the collection's objects too, or on none."""
    portal = _portal(portal)
    if not isinstance(collection, Collection | None):
        raise SwirlError("Colliders are a collection, or None")
    if collection:
        _require_few(list(filter(keys.is_solid, collection.all_objects)), "colliders")
    owner.declare_key(portal, keys.COLLIDERS_KEY, collection)
    sync.update(portal)


def _laid_on(portal: Object, surface: Object) -> Matrix:
    """Gives the portal's matrix at the nearest point of the surface, facing away from it."""
    evaluated = surface.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if not (evaluated.is_evaluated and evaluated.data.polygons):
        raise SwirlError(f"{surface.name!r} has no faces in this scene")
    to_own = surface.matrix_world.inverted_safe()
    place, turn, scale = portal.matrix_world.decompose()
    _, nearest, normal, _ = evaluated.closest_point_on_mesh(to_own @ place)
    nearest, normal = surface.matrix_world @ nearest, to_own.to_3x3().transposed() @ normal
    front = turn @ Vector((0, 0, 1))
    # A sheet, such as a cloth, has two sides.
    if normal.dot(front) < 0 and normal.dot(place - nearest) <= 1e-6:
        normal.negate()
    return Matrix.LocRotScale(nearest, front.rotation_difference(normal) @ turn, scale)


def _carrying_vertices(matrix: Matrix, surface: Object) -> list[int]:
    """Finds three of the surface's own vertices round a portal with that matrix."""
    mesh = surface.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    # A modifier that adds vertices mostly leaves the mesh's own first.
    places = array_of(mesh.vertices, "co", 3, np.float32)[: len(surface.data.vertices)]
    found: list[int] = []
    for corner in ((0, 1, 0), (-0.87, -0.5, 0), (0.87, -0.5, 0)):
        point = surface.matrix_world.inverted_safe() @ matrix @ (Vector(corner) * _SPREAD)
        distances = np.linalg.norm(places - point[:], axis=1)
        distances[found] = np.inf
        found.append(int(distances.argmin()))
    return found


def _attach(portal: Object, surface: Object) -> None:
    matrix = _laid_on(portal, surface)
    portal.parent, portal.parent_type = surface, "OBJECT"
    if surface.modifiers or surface.data.shape_keys:
        portal.parent_vertices = _carrying_vertices(matrix, surface)
        portal.parent_type = "VERTEX_3"
    portal.matrix_parent_inverse = portal.matrix_basis = Matrix()
    bpy.context.view_layer.update()
    portal.matrix_parent_inverse = portal.matrix_world.inverted_safe()
    portal.matrix_basis = matrix


def conform(portal: Object | None, surface: Object | None) -> None:
    """Lays the portal on a curved or moving mesh. Unless it has a parent or keys already, it moves
    to the nearest point of the mesh and becomes its child. None makes it flat again."""
    portal = _portal(portal)
    bpy.context.view_layer.update()
    if surface is not None:
        if not (isinstance(surface, Object) and surface.type == "MESH" and keys.is_solid(surface)):
            raise SwirlError("A portal conforms to a mesh that has no effect of its own")
        if portal in motion.movers_of(surface):
            raise SwirlError(f"{surface.name!r} follows the portal, so the portal cannot lie on it")
        _laid_on(portal, surface)  # This refuses a mesh with no faces before anything changes.
    if portal.parent and portal.parent == keys.SURFACE_KEY.on(portal):
        matrix = portal.matrix_world.copy()
        portal.parent, portal.parent_type, portal.matrix_basis = None, "OBJECT", matrix
    if surface and not portal.parent and not motion.is_animated(portal):
        _attach(portal, surface)
    owner.declare_key(portal, keys.SURFACE_KEY, surface)
    bpy.context.view_layer.update()
    sync.update(portal)
