"""An effect's parameters and images, and the arguments that name an effect."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

import bpy
from bpy.types import Image, Material, Object

from ..components import outline
from ..errors import SwirlError, unknown
from ..model.effect import Effect
from ..model.hue import with_recolor
from ..model.parameters import Role, Value, check
from ..model.textures import TextureKind
from ..scene import create, duplicates, quads, sync
from ..scene.component import Copy, Look, values_for_place
from ..scene.compositor import cameras, screens
from ..scene.state import image_files, images, owner
from ..scene.state.owner import Owner, owner_of

PathLike = str | os.PathLike[str]
# An object with an effect, or the effect's material. None is the active object.
EffectLike = Object | Material | None
__all__ = [
    "fill_opening",
    "get_gradient",
    "get_values",
    "set_gradient",
    "set_image",
    "set_outline",
    "set_size_unit",
    "set_values",
]


def get_values(effect: EffectLike = None) -> dict[str, Value]:
    found = owner_from(effect)
    values, _ = owner.read(found, owner.require_effect(found))
    return {key: tuple(v) if isinstance(v, list) else v for key, v in values.items()}


def set_values(effect: EffectLike = None, /, **values: Value) -> None:
    """Changes all of the parameters, or none if one is wrong."""
    found = owner_from(effect)
    table = owner.require_effect(found, editable=True)
    owner.write(found, table, with_recolor(table, table.checked(values)))
    if "size_unit" in values:
        screens.fit_sliders(found, table)
    sync.update(found)


def set_image(
    effect: EffectLike,
    image: Image | PathLike | None,
    key: str | None = None,
    *,
    sequence: bool = False,
    start: int | None = None,
    offset: int | None = None,
    loop: bool | None = None,
) -> None:
    """Uses an image, a movie or a file as the effect's first texture, or as `key`. None goes back
    to the generated one. With `sequence`, the file is the first of a numbered run. What moves
    begins on the frame `start`, skips `offset` frames of its own, and may `loop`."""
    found = owner_from(effect)
    table = owner.require_effect(found, editable=True)
    texture = next((texture for texture in table.textures if key in (None, texture.key)), None)
    if texture is None:
        raise unknown("image", str(key), (texture.key for texture in table.textures))
    rows, given = (
        images.playback_params(texture.key),
        {"start": start, "offset": offset, "loop": loop},
    )
    playback = {
        rows[name].key: check(replace(rows[name], key=name), value)
        for name, value in given.items()
        if value is not None
    }
    if isinstance(image, str | os.PathLike):
        image = image_files.load(image, texture.kind, reuse=True, sequence=sequence)
    if image is not None and (problem := image_files.problem_with(image)):
        raise SwirlError(problem)
    for name, value in {texture.key: image, **playback}.items():
        found[name] = value
    found.update_tag()
    sync.update(found)


def _with(effect: EffectLike, key: str, what: str) -> tuple[Owner, Effect]:
    table = owner.require_effect(found := owner_from(effect))
    if key not in table.by_key:
        raise SwirlError(f"{table.label} has no {what}")
    return found, table


def get_gradient(effect: EffectLike = None) -> list[tuple[float, tuple[float, ...]]]:
    found, _ = _with(effect, "gradient", "gradient")
    sync.update(found)
    return list(get_values(found)["gradient"])


def set_gradient(effect: EffectLike, stops: Sequence[tuple[float, Sequence[float]]]) -> None:
    """Replaces the effect's gradient. Each stop is a position from 0 to 1 and a linear color, which
    may be above 1. An effect that had plain colors is then colored by heat."""
    found, table = _with(effect, "gradient", "gradient")
    row, values = table.by_key["gradient"], get_values(found)
    switch = {} if row.is_shown(values) else {row.shown_if[0]: row.shown_if[1]}
    set_values(found, gradient=stops, **switch)


def set_outline(effect: EffectLike, source: Object | Iterable[Object] | Image | PathLike) -> None:
    """Takes it from closed curves, text or flat meshes, which it then follows, or from an image's
    alpha. Given the mesh that the effect is on, it fills that mesh."""
    found, table = _with(effect, "outline", "outline")
    owner.require_editable(material := cast(Material, found))
    bpy.context.view_layer.update()
    if isinstance(source, str | os.PathLike):
        with image_files.temporary(image_files.load(source, TextureKind.IMAGE)) as image:
            values = outline.use(material, image)
    elif (
        isinstance(source, Object) and source.type == "MESH" and found in owner.materials_of(source)
    ):
        owner.require_editable(source, source.data)
        create.leave_edit_mode(bpy.context)
        found = material = duplicates.own_material(source, material)
        values = outline.use_own_mesh(material, table, source)
    elif isinstance(source, Image):
        values = outline.use(material, source)
    else:
        objects = list(source) if isinstance(source, Iterable) else [source]
        if not objects or not all(isinstance(each, Object) for each in objects):
            raise SwirlError("An outline comes from a curve, text, a flat mesh or an image")
        values = outline.use(material, objects)
    set_values(found, **values)


def fill_opening(portal: Object | None = None, frame: Iterable[Object] | None = None) -> None:
    """Moves, turns, sizes and shapes the portal to fill the gap in an arch, a ring or a door frame:
    by default, in the other selected objects and their children."""
    portal = owner.given_or_active(portal)
    effect = owner.require_effect(material := owner.owner_of(portal), editable=True)
    is_quad = isinstance(material, Material) and quads.marked_with(portal, material)
    if not (is_quad and isinstance(material, Material) and "outline" in effect.by_key):
        raise SwirlError(f"{portal.name!r} is no portal from Add > Swirl FX")
    owner.require_editable(portal)
    given = bpy.context.selected_objects if frame is None else frame
    if not (stones := owner.geometry_among(obj for obj in given if obj != portal)):
        raise SwirlError("Select the arch or the frame, then the portal")
    bpy.context.view_layer.update()
    mask, portal.matrix_world = outline.opening_in(stones)
    material = duplicates.own_material(portal, material)
    outline.use_opening(material, mask)
    values = values_for_place(Copy(portal, Look(material, effect, bpy.context.scene)))
    values |= {"outline": "custom", "center": (0.5, 0.5), effect.roles[Role.RADIUS]: 1}
    set_values(material, **values)


def set_size_unit(effect: EffectLike, unit: str) -> None:
    """Measures a screen effect in another unit, converting its lengths and their keys so that it
    keeps its size as the camera sees it now."""
    found, scene = owner_from(effect), bpy.context.scene
    table = owner.require_effect(found, editable=True)
    changed = table.checked({"size_unit": unit})
    if not cameras.is_camera(scene.camera):
        raise SwirlError("Lengths cannot be converted without a camera in the scene")
    units = get_values(found)["size_unit"], unit
    old, new = (screens.scale_in(each, cast(Object, found), table, scene) for each in units)
    if min(old, new) <= 0:
        raise SwirlError(f"{found.name!r} is behind the camera, so its size cannot be converted")
    screens.rescale(found, table, old / new)
    set_values(found, **changed)


def owner_from(effect: EffectLike) -> Owner:
    if sync.has_new_scene():  # Its copies must have their own effects before one is changed.
        sync.update()
    block = owner.given_or_active(None) if effect is None else effect
    return (owner_of(block) or block) if isinstance(block, bpy.types.Object) else block
