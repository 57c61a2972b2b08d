"""Presets, and the effects that are made from them.

A `preset` argument is a preset's id, the name of one of the user's own, or a `Preset`.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Collection, Material, Object

from ..errors import SwirlError
from ..model import presets as files
from ..model.effect import Family
from ..model.menus import Align
from ..model.parameters import Param, check
from ..model.preset_format import Preset
from ..scene import create, duplicates
from ..scene.compositor import screens, user_tree
from ..scene.state import image_files, owner, user_library
from ..scene.state.owner import Owner
from .effects import EffectLike, PathLike, owner_from, set_values

__all__ = [
    "Preset",
    "add_effect",
    "add_portal_scene",
    "apply_preset",
    "copy_look",
    "delete_preset",
    "duplicate_effect",
    "export_preset",
    "find_preset",
    "import_preset",
    "make_independent",
    "presets",
    "rename_preset",
    "save_preset",
    "switch_preset",
]


def presets() -> list[Preset]:
    """Lists the built-in presets, then the user's own."""
    return [*files.all_built_in().values(), *user_library.read_library().presets]


def find_preset(preset: str | Preset) -> Preset:
    return preset if isinstance(preset, Preset) else user_library.find(preset)


def add_effect(
    preset: str | Preset = "portal",
    *,
    on_screen: bool | None = None,
    align: str = "world",
    size: float = 2.0,
    world_units: bool = False,
) -> Object:
    """Adds the effect at the 3D cursor and makes it active. Gives its object.

    `on_screen` puts a swirl or distortion on the screen or on a quad, whatever its preset says.
    `align` is `world`, `view`, `cursor` or `surface`, and `size` is its width in meters.
    `world_units` gives a screen effect that follows its object a size in meters.

    A layered preset becomes a new collection, and gives the Empty that carries its effects. For it
    a `size` of 2 is the size that it was saved with.
    """
    found, scale = find_preset(preset), check(Param("size", limits=(1e-3, 1e5)), size) / 2
    found = found if on_screen is None else found.placed(on_screen)
    if found.layers:
        from ..scene import layered

        return layered.add(found, bpy.context, Align.named("alignment", align), scale)
    obj = create.add_object(found, bpy.context, Align.named("alignment", align), scale)
    if (
        world_units
        and found.values.get("anchor") == "object"
        and found.values["size_unit"] != "world"
    ):
        meters = screens.meters_in_unit(obj, found.effect, bpy.context.scene)
        screens.rescale(obj, found.effect, meters)
        set_values(obj, size_unit="world")
    return obj


def apply_preset(
    preset: str | Preset = "portal", objects: Iterable[Object] | None = None
) -> Material:
    """Gives the meshes (by default, the selected ones) one new material, which it returns."""
    targets = list(bpy.context.selected_objects if objects is None else objects)
    return create.give_material(find_preset(preset), targets, bpy.context.scene)


def switch_preset(effect: EffectLike, preset: str | Preset, *, keep_setup: bool = False) -> None:
    """Gives an effect the look of another preset of its kind. Its keys and images stay, and so
    do its ramps unless the preset is animated. With `keep_setup`, so do a radius, timing and
    blending that were changed since its last preset."""
    create.switch_preset(owner_from(effect), find_preset(preset), bpy.context.scene, keep_setup)


def copy_look(effect: EffectLike = None, objects: Iterable[Object] | None = None) -> int:
    """Gives the objects (by default, the selected ones) that effect's look, where they have an
    effect of its kind. Their animation and setup stay. Gives how many effects changed."""
    source = owner_from(effect)
    shader = owner.require_effect(source).shader
    others = dict.fromkeys(
        map(owner.owner_of, bpy.context.selected_objects if objects is None else objects)
    )
    targets = [
        o for o in others if o and o != source and (e := owner.effect_of(o)) and e.shader == shader
    ]
    owner.require_editable(*targets)
    for target in targets:
        create.copy_look(source, target, bpy.context.scene)
    return len(targets)


def add_portal_scene(
    preset: str | Preset = "arcane_gate",
    *,
    new_scene: bool = True,
    bloom: bool | None = None,
    aces: bool | None = None,
) -> Object:
    """Adds a portal in a stone ring, with its light. Gives the portal's object.

    With `new_scene` it stands in a scene of its own, with a set and a camera, which becomes the
    current one; without, at the 3D cursor. `bloom` and `aces` are on only in a new scene unless
    given. A Blender without ACES keeps its view transform.
    """
    from ..sets import portal_scene

    found, context = find_preset(preset), bpy.context
    found.require_single()
    if found.effect.family is not Family.PORTAL:
        raise SwirlError(f"{found.label!r} is no portal, so it cannot stand in a stone ring")
    bloom, aces = (new_scene if wanted is None else wanted for wanted in (bloom, aces))
    if new_scene:
        create.leave_edit_mode(context)
        window = context.window or context.window_manager.windows[0]
        window.scene = portal_scene.new_shot(context.scene)
    elif bloom:
        user_tree.require_local(context.scene)
    if not bloom:
        found = replace(found, values={**found.values, "use_bloom": False})
    portal = create.add_object(found, context)
    portal_scene.add_ring(portal)
    if bloom and not found.values.get("use_bloom"):
        portal_scene.add_bloom(context.scene)
    if aces and not portal_scene.use_aces(context.scene) and new_scene:
        portal_scene.raise_contrast(context.scene)
    return portal


def _carrier(obj: Object | None) -> Object:
    obj = owner.given_or_active(obj)
    if not isinstance(obj, bpy.types.Object):
        raise SwirlError(f"{obj.name!r} is no object: give the object that has the effect")
    owner.require_effect(owner.owner_of(obj) or obj)
    create.leave_edit_mode(bpy.context)
    return obj


def duplicate_effect(obj: Object | None = None) -> Object:
    """Makes a copy of the object and its children, with an effect and animation of its own. It
    becomes the active object."""
    copy = duplicates.duplicate(_carrier(obj), bpy.context)
    create.select_only(copy, bpy.context)
    return copy


def make_independent(obj: Object | None = None) -> Owner:
    """Gives the object its own copy of an effect or animation that it shares, and returns the
    effect's owner."""
    return duplicates.make_independent(_carrier(obj))


def _add_to_library(preset: Preset, name: str, overwrite: bool = False) -> Preset:
    from .thumbnails import bake_thumbnail

    saved = user_library.add(preset, name, overwrite)
    bake_thumbnail(saved, user_library.thumbnail_of(saved))
    return saved


def save_preset(
    effect: EffectLike | Collection, name: str, *, description: str = "", overwrite: bool = False
) -> Preset:
    """Keeps the effect's values on this frame, and its ramps, among the user's own presets. Of a
    collection it keeps every effect, with its place and all its keys."""
    if isinstance(effect, Collection):
        from ..scene import layered

        whole = layered.preset_of(effect, description, bpy.context.scene)
        return _add_to_library(whole, name, overwrite)
    found = owner_from(effect)
    saved = _add_to_library(
        create.preset_of(found, description, bpy.context.scene), name, overwrite
    )
    if owner.is_editable(found):
        found[owner.PRESET_KEY] = saved.id
    return saved


def _own(preset: str | Preset) -> Preset:
    return user_library.own(preset.id if isinstance(preset, Preset) else preset)


def rename_preset(preset: str | Preset, name: str) -> Preset:
    return user_library.rename(_own(preset), name)


def delete_preset(preset: str | Preset) -> None:
    user_library.delete(_own(preset))


def _file(path: PathLike) -> Path:
    text = os.fspath(path)
    if not text.strip() or "\0" in text or image_files.absolute(path).is_dir():
        raise SwirlError(f"Choose a .json file, not {text!r}")
    return image_files.absolute(path)


def import_preset(*paths: PathLike) -> list[Preset]:
    """Adds all of the files to the user's own presets, or none if one is wrong. A name that is
    taken gets a number."""
    loaded = [files.load(_file(path)) for path in paths]
    return [_add_to_library(preset, user_library.free_label(preset.label)) for preset in loaded]


def export_preset(preset: str | Preset, path: PathLike) -> Path:
    """Gives the file's path, which ends in .json."""
    found, file = find_preset(preset), _file(path)
    file = file if file.suffix.lower() == ".json" else file.with_name(f"{file.name}.json")
    files.save(found, file)
    return file
