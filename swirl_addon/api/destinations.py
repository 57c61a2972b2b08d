"""Where a portal leads, and what goes through it."""

import os
from collections.abc import Iterable
from typing import cast

import bpy
from bpy.types import Image, Material, Object
from mathutils import Vector

from ..errors import SwirlError, unknown
from ..model.parameters import Param, ParamType, Role, check
from ..model.textures import TextureKind
from ..scene import create, duplicates
from ..scene.compositor import cameras
from ..scene.destinations import fly_through, panorama, pass_through
from ..scene.refresh import refresh_all, remove_unused
from ..scene.sets import portal_room, portal_scene
from ..scene.state import image_files, owner, playhead
from ..scene.surfaces import exits
from .animation import add_ramp
from .effects import EffectLike, PathLike, owner_from, set_image, set_values
from .library import add_effect

__all__ = [
    "add_fly_through",
    "add_pass_through",
    "add_portal_room",
    "capture_panorama",
    "link_portals",
    "remove_fly_through",
    "remove_pass_through",
    "set_destination",
]


def _portal(effect: EffectLike) -> tuple[Material, str]:
    """With the key of its image."""
    table = owner.require_effect(found := owner_from(effect), editable=True)
    if Role.DESTINATION not in table.roles:
        raise SwirlError(f"{found.name!r} is no portal, so it cannot lead anywhere")
    return cast(Material, found), table.roles[Role.FAR_SIDE]


def _settle() -> None:
    refresh_all(bpy.context.scene)
    remove_unused()


def set_destination(
    portal: EffectLike, target: Object | Image | PathLike | None, kind: str | None = None
) -> None:
    """An object is the exit. An image twice as wide as high is a panorama and any other is flat,
    unless `kind` is `panorama` or `image`. None removes the destination."""
    found, key = _portal(portal)
    if kind not in (None, "panorama", "image"):
        raise unknown("kind", str(kind), ("panorama", "image"))
    bpy.context.view_layer.update()
    if isinstance(target, str | os.PathLike):
        target = image_files.load(target, TextureKind.IMAGE, reuse=True)
    if isinstance(target, Object):
        if not target.users_scene:
            raise SwirlError(f"{target.name!r} is in no scene, so it cannot be an exit")
        exits.declare(found)
        found[exits.EXIT_KEY], kind = target, "exit"
    elif isinstance(target, Image):
        set_image(found, target, key)
        width, height = image_files.size_of(target)
        kind = kind or ("panorama" if abs(width - 2 * height) <= 2 else "image")
    elif target is None:
        found[key], kind = None, "none"
        set_values(found, use_stand_in=False)
    else:
        raise SwirlError("A destination is an object, an image, the path of an image, or None")
    if target and found["blend"] == owner.require_effect(found).param("blend").index("multiply"):
        set_values(found, blend="alpha")
    set_values(found, destination=kind)
    _settle()
    if target is None:
        exits.forget(found)


def link_portals(first: Object, second: Object) -> None:
    """Makes each the other's exit."""
    if first == second:
        raise SwirlError("Select two portals to link")
    if _portal(first)[0] == _portal(second)[0]:
        duplicates.make_independent(second, bpy.context.scene)
    set_destination(first, second)
    set_destination(second, first)


def _link(portal: EffectLike) -> exits.Link:
    found = _portal(portal)[0]
    given = portal or bpy.context.active_object
    carriers = [given] if isinstance(given, Object) else bpy.data.objects
    links = (exits.link_of(obj) for obj in carriers if found in owner.materials_of(obj))
    if not (link := next(filter(None, links), None)):
        raise SwirlError(f"{found.name!r} has no exit: choose one under Destination")
    return link


def capture_panorama(portal: EffectLike = None, width: int = 2048) -> Image:
    """Renders what the exit sees, and shows that instead. If the portal is set to show its exit
    again, the panorama stands in wherever that cannot be drawn."""
    size = check(Param("width", limits=(16, 16384), type=ParamType.INT), width)
    link = _link(portal)
    set_values(link.material, use_stand_in=True, destination_turn=0)
    set_destination(
        link.material, image := panorama.capture(link, bpy.context.scene, size), "panorama"
    )
    return image


def _starting_side(obj: Object, link: exits.Link) -> float:
    """1 if it is in front of the portal as the scene starts, else -1."""
    scene = bpy.context.scene
    with playhead.kept(scene):
        scene.frame_set(scene.frame_start)
        to_gate = link.axes("entrance", link.portal.matrix_world).inverted_safe() @ obj.matrix_world
        depth = sum((to_gate @ Vector(corner)).z for corner in obj.bound_box)
    return -1.0 if depth < -1e-4 else 1.0


def _meshes(objects: Iterable[Object] | None) -> list[Object]:
    return owner.geometry_among(bpy.context.selected_objects if objects is None else objects)


def add_pass_through(
    portal: EffectLike = None, objects: Iterable[Object] | None = None
) -> list[Object]:
    """Cuts the objects (by default, the selected ones) and their children at the portal's plane,
    and shows what has gone through at the exit. Gives those that it cuts."""
    link, found = _link(portal), _meshes(objects)
    if not found:
        raise SwirlError("Select what is to pass through, then the portal")
    owner.require_editable(*found)
    pass_through.add(found, link, _starting_side(found[0], link))
    return found


def remove_pass_through(portal: EffectLike = None, objects: Iterable[Object] | None = None) -> None:
    link = _link(portal)
    for obj in filter(owner.is_editable, _meshes(objects)):
        pass_through.remove(obj, link.portal)
    _settle()


def add_fly_through(portal: EffectLike = None, camera: Object | None = None) -> Object:
    """Gives a camera that takes the place of `camera` (by default, the scene's), follows it, and
    jumps to the exit as it crosses the portal."""
    link, scene = _link(portal), bpy.context.scene
    camera = camera or scene.camera
    if not cameras.is_camera(camera):
        raise SwirlError("The scene has no camera to fly through with")
    if (far := link.far_scene(scene)) != scene:
        raise SwirlError(
            f"A camera cannot leave its scene: link the collections of {far.name!r} into this one"
        )
    if camera.get(fly_through.FLIGHT_KEY, {}).get("portal") == link.portal:
        return camera
    flying = fly_through.add(camera, link, _starting_side(camera, link), scene)
    _settle()
    return flying


def remove_fly_through(portal: EffectLike = None) -> None:
    link = _link(portal)
    for flying in fly_through.flights():
        if flying[fly_through.FLIGHT_KEY].get("portal") == link.portal:
            fly_through.remove(flying)
    _settle()


def add_portal_room() -> Object:
    """A new scene, which becomes the current one: a room whose portal opens on a sunlit place, and
    a camera that flies through. Gives the portal."""
    context = bpy.context
    create.leave_edit_mode(context)
    window = context.window or context.window_manager.windows[0]
    window.scene = scene = portal_room.new_shot(context.scene)
    scene.collection.objects.link(far := bpy.data.objects.new("Exit", None))
    far.location, far.empty_display_type = portal_room.EXIT_AT, "ARROWS"
    portal = add_effect("spark_ring", size=2.6)
    add_ramp(portal, "open", 1)
    set_destination(portal, far)
    add_fly_through(portal)
    portal_scene.raise_contrast(scene)
    return portal
