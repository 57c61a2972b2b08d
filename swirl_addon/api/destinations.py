"""Where a portal leads, and what goes through it."""

import os
from collections.abc import Iterable
from typing import cast

import bpy
from bpy.types import Image, Material, MovieClip, Object
from mathutils import Vector

from ..components import instance_mesh
from ..components.destination import course, exits, fly_through, panorama, pass_through
from ..components.traced_lens.mouth import PLACE_KEY
from ..errors import SwirlError, unknown
from ..model.parameters import Param, ParamType, Role, check
from ..model.textures import TextureKind
from ..scene import create, duplicates, sync
from ..scene.animation import passage
from ..scene.compositor import cameras
from ..scene.state import image_files, images, owner, plates, playhead, survey
from ..sets import portal_room, portal_scene
from .animation import add_ramp
from .effects import EffectLike, PathLike, owner_from, set_values
from .library import add_effect
from .surroundings import add_contact_that_fits, remove_contact, takes_contact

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

_KINDS = ("panorama", "plate", "image")


def _portal(effect: EffectLike) -> tuple[Material, str]:
    """Gives the portal's material, and the key of its destination image."""
    table = owner.require_effect(found := owner_from(effect), editable=True)
    if Role.DESTINATION not in table.roles:
        raise SwirlError(f"{found.name!r} is no portal, so it cannot lead anywhere")
    return cast(Material, found), table.roles[Role.FAR_SIDE]


def _wormhole(effect: EffectLike) -> Object | None:
    """Gives the effect's Empty if it is a wormhole."""
    table = owner.require_effect(found := owner_from(effect), editable=True)
    return cast(Object, found) if Role.SIDE in table.roles else None


def _checked(target: object) -> Object | Image | None:
    """Loads a destination that is a path, and refuses one that cannot be shown."""
    bpy.context.view_layer.update()
    if isinstance(target, str | os.PathLike):
        target = image_files.load(target, TextureKind.IMAGE, reuse=True)
    if not isinstance(target, Object | Image | None):
        raise SwirlError("A destination is an object, an image, the path of an image, or None")
    if isinstance(target, Object) and not target.users_scene:
        raise SwirlError(f"{target.name!r} is in no scene, so it cannot be an exit")
    if isinstance(target, Image) and (problem := image_files.problem_with(target)):
        raise SwirlError(problem)
    return target


def _lead_wormhole(wormhole: Object, target: Object | Image | None) -> None:
    if isinstance(target, Object):
        if set(target.users_scene).isdisjoint(wormhole.users_scene):
            raise SwirlError(f"{target.name!r} is in another scene, which rays cannot reach")
        owner.declare_key(wormhole, PLACE_KEY, target)
        set_values(wormhole, use_traced=True)
        return
    owner.declare_key(wormhole, PLACE_KEY)
    wormhole[owner.require_effect(wormhole).roles[Role.FAR_SIDE]] = target
    sync.update(wormhole)


def _carriers(portal: EffectLike, material: Material) -> list[Object]:
    """Gives the object that was named or, for a material, all that have it."""
    given = portal or bpy.context.active_object
    return [given] if isinstance(given, Object) else survey.carriers_of(material)


def _image_of(clip: MovieClip) -> Image:
    file = image_files.file_of(clip)
    path = file if clip.library else clip.filepath
    image = image_files.load(path, TextureKind.IMAGE, True, image_files.starts_sequence(file))
    image.colorspace_settings.name = clip.colorspace_settings.name
    return image


def _kind_of(image: Image) -> str:
    (width, height), render = image_files.size_of(image), bpy.context.scene.render
    is_framed = abs(width - height * render.resolution_x / render.resolution_y) <= 2
    if is_framed and plates.plate_of(bpy.context.scene):
        return "plate"
    return "panorama" if abs(width - 2 * height) <= 2 else "image"


def set_destination(
    portal: EffectLike,
    target: Object | Image | MovieClip | PathLike | None,
    kind: str | None = None,
) -> None:
    """Sets where a portal leads. An object is the exit. An image twice as wide as high is a
    panorama. A movie clip, or an image of the shape of the scene's plate, is a second plate. Any
    other is flat. `kind` overrules that: `panorama`, `plate` or `image`. None removes the
    destination.

    It is this copy's alone: one that shares its material is first given its own.

    For a wormhole any image is a panorama, and an object is the place that Cycles shows instead.
    """
    wormhole = _wormhole(portal)
    kinds = ("panorama",) if wormhole else _KINDS
    if kind not in (None, *kinds):
        raise unknown("kind", str(kind), kinds)
    if wormhole:
        _lead_wormhole(wormhole, _checked(target))
        return
    material, key = _portal(portal)
    start = bpy.context.scene.get(plates.START_KEY, 1)
    if isinstance(target, MovieClip):
        kind, start = kind or "plate", target.frame_start - target.frame_offset
        target = _image_of(target)
    elif isinstance(target, str | os.PathLike):
        is_filmed = kind == "plate" or (not kind and plates.plate_of(bpy.context.scene))
        is_sequence = bool(is_filmed) and image_files.starts_sequence(image_files.absolute(target))
        target = image_files.load(target, TextureKind.IMAGE, reuse=True, sequence=is_sequence)
    target = _checked(target)
    carriers = _carriers(portal, material)
    if len(carriers) == 1:
        material = duplicates.own_material(carriers[0], material)
    values: dict[str, object] = {"destination": "exit"}
    if isinstance(target, Image):
        values["destination"] = kind or _kind_of(target)
        material[key] = target
    elif target or exits.EXIT_KEY in material:
        for holder in filter(owner.is_editable, (material, *carriers)):
            owner.declare_key(holder, exits.EXIT_KEY, target)
    if target is None:
        material[key], values = None, {"destination": "none", "use_stand_in": False}
    set_values(material, **values)
    if (
        values["destination"] == "plate"
        and (first := images.playback_params(key)["start"].key) in material
    ):
        material[first] = start
        sync.update(material)


def link_portals(first: Object, second: Object) -> None:
    """Makes each the other's exit."""
    if first == second:
        raise SwirlError("Select two portals to link")
    _portal(second)
    set_destination(first, second)
    set_destination(second, first)


def _link(portal: EffectLike) -> exits.Link:
    found = _portal(portal)[0]
    links = map(exits.link_of, _carriers(portal, found))
    if not (link := next(filter(None, links), None)):
        raise SwirlError(f"{found.name!r} has no exit: choose one under Destination")
    return link


def capture_panorama(portal: EffectLike = None, width: int = 2048) -> Image:
    """Renders what the exit sees, and shows that instead. If the portal is set to show its exit
    again, the panorama stands in wherever that cannot be drawn."""
    size = check(Param("width", limits=(16, 16384), type=ParamType.INT), width)
    link = _link(portal)
    image = panorama.capture(link, bpy.context.scene, size)
    set_destination(portal, image, "panorama")
    set_values(portal, use_stand_in=True, destination_turn=0)
    return image


def _starts(objects: list[Object], link: exits.Link) -> dict[Object, tuple[float, Vector]]:
    """Gives each object's side of the portal as the scene starts, 1 being the front, and its place
    then."""
    scene, found = bpy.context.scene, {}
    with playhead.kept(scene):
        scene.frame_set(scene.frame_start)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for obj in objects:
            side = course.side_of(obj, link, depsgraph)
            found[obj] = side, obj.matrix_world.translation.copy()
    return found


def _given_or_selected(objects: Iterable[Object] | None) -> Iterable[Object]:
    return bpy.context.selected_objects if objects is None else objects


def add_pass_through(
    portal: EffectLike = None, objects: Iterable[Object] | None = None
) -> list[Object]:
    """Cuts the objects (by default, the selected ones) and their children at the portal's opening,
    and shows what has gone through at the exit. They make Contact at both ends. Gives those that
    it cuts."""
    link = _link(portal)
    if not (found := instance_mesh.modifiable_among(_given_or_selected(objects))):
        raise SwirlError("Select what is to pass through, then the portal")
    pass_through.add(_starts(found, link), link)
    sync.update(*found)
    for end in filter(takes_contact, (link.portal, link.exit)):
        add_contact_that_fits(end, found)
    return found


def remove_pass_through(portal: EffectLike = None, objects: Iterable[Object] | None = None) -> None:
    found = list(filter(owner.takes_modifiers, owner.geometry_among(_given_or_selected(objects))))
    for carrier in _carriers(portal, _portal(portal)[0]):
        for obj in found:
            pass_through.remove(obj, carrier)
        link = exits.link_of(carrier)
        for end in filter(takes_contact, (carrier, link.exit) if link else (carrier,)):
            remove_contact(end, found)
    sync.update(*found)


def add_fly_through(portal: EffectLike = None, camera: Object | None = None) -> Object:
    """Gives a camera that takes the place of `camera` (by default, the scene's), follows it, and
    jumps to the exit as it goes through the opening.

    A wormhole needs no other camera: it is keyed to change sides as this one goes through."""
    scene = bpy.context.scene
    camera = camera or scene.camera
    if not cameras.is_camera(camera):
        raise SwirlError("The scene has no camera to fly through with")
    if wormhole := _wormhole(portal):
        passage.key_passages(wormhole, owner.require_effect(wormhole), camera, scene)
        sync.update(wormhole)
        return camera
    link = _link(portal)
    if camera.get(fly_through.FLIGHT_KEY, {}).get("portal") == link.portal:
        return camera
    flying = fly_through.add(camera, link, _starts([camera], link)[camera][0], scene)
    sync.update(flying)
    return flying


def remove_fly_through(portal: EffectLike = None) -> None:
    if wormhole := _wormhole(portal):
        passage.clear(wormhole, owner.require_effect(wormhole))
        return
    for carrier in _carriers(portal, _portal(portal)[0]):
        for flying in fly_through.flights_through(carrier):
            fly_through.remove(flying)
    sync.update()


def add_portal_room() -> Object:
    """Makes a new scene, which becomes the current one: a room whose portal opens on a sunlit
    place, and a camera that flies through. Gives the portal."""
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
