"""The things that a bake can be given, and the plan of each."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

import bpy
from bpy.types import Collection, Material, Object, Text

from ..errors import SwirlError, unknown
from ..flipbook.settings import Settings, View
from ..model import presets
from ..model.custom import is_shader_file
from ..model.effect import Effect, MapType
from ..model.former_defaults import former_defaults
from ..model.parameters import Value, Values, differs
from ..model.preset_format import Preset, of_shader
from ..model.registry import effect_named
from ..scene.own_shaders import shader_in
from ..scene.state import image_files, owner, user_library
from ..scene.surfaces import material
from .effects import EffectLike, PathLike, owner_from

# What bakes is imported on first use, to keep enabling the add-on quick.
if TYPE_CHECKING:
    from ..flipbook.plan import Plan

Bakeable = PathLike | Text | Preset | EffectLike | Collection | Iterable[Object]


def _is_json(source: Bakeable) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".json")


def sidecar_in(source: Bakeable) -> Path | None:
    from ..flipbook import sidecar

    file = image_files.absolute(source) if _is_json(source) else None
    return file if file and sidecar.is_sidecar(file) else None


def _preset_in(source: Bakeable) -> Preset | None:
    if _is_json(source):
        return presets.load(image_files.absolute(source))
    if is_shader_file(source) or isinstance(source, Text):
        return of_shader(shader_in(source))
    if isinstance(source, str | os.PathLike):
        return user_library.find(os.fspath(source))
    return source if isinstance(source, Preset) else None


def effect_in(source: Bakeable) -> tuple[Effect, str]:
    """The table that `values` are checked against, and the name that the files get."""
    from ..flipbook import sidecar
    from ..scene.staging.plans import staged_effect

    if file := sidecar_in(source):
        swirl = sidecar.read(file)
        if "credit" in swirl:  # a user's shader, which only its source knows
            return effect_in(_source_of(file, swirl["source"]))[0], file.stem
        name = swirl["effect"]
        return staged_effect() if name == staged_effect().id else effect_named(name), file.stem
    if preset := _preset_in(source):
        return preset.effect, preset.id
    found: Value = source or bpy.context.active_object
    effect = isinstance(found, Object | Material) and owner.effect_of(owner_from(found))
    return effect or staged_effect(), getattr(found, "name", "Selection")


def _objects_in(source: Value, settings: Settings) -> tuple[list[Object], Values] | None:
    """With their entry in the JSON; None for an effect that bakes by its own shader."""
    if isinstance(source, Collection):
        return list(source.all_objects), {"collection": source.name}
    if isinstance(source, Object | Material):
        found = owner_from(source)
        is_rewired = (
            isinstance(found, Material) and owner.effect_of(found) and material.is_rewired(found)
        )
        needs_camera = (
            settings.view is not View.AUTO
            or settings.directions > 1
            or MapType.NORMAL in (settings.maps or ())
        )
        if owner.EFFECT_KEY in found and not (is_rewired or needs_camera):
            return None
        carriers = (o for o in bpy.context.scene.objects if source in owner.materials_of(o))
        source = [source] if isinstance(source, Object) else list(carriers)[:1]
    objects = list(source) if isinstance(source, Iterable) else []
    if not objects or not all(isinstance(obj, Object) for obj in objects):
        raise SwirlError("No effect is active, and nothing is selected to bake")
    return objects, {"objects": [obj.name for obj in objects]}


def _with_palette(settings: Settings) -> tuple[Settings, list[Path]]:
    """Its colors in place of its file, so that the JSON holds them."""
    from ..flipbook import pixel_art

    if not settings.palette or pixel_art.listed(settings.palette) is not None:
        return settings, []
    colors = pixel_art.read_palette(file := image_files.absolute(settings.palette))
    return replace(settings, palette=pixel_art.as_text(colors)), [file]


def plan_of(source: Bakeable, values: Values, image: PathLike | None, options: Values) -> "Plan":
    from ..scene import bake_sources
    from ..scene.staging.plans import plan_objects

    if file := sidecar_in(source):
        return _plan_again(file, values, image, options)
    (settings, read), scene = _with_palette(Settings().updated(options)), bpy.context.scene
    origin: dict[str, Value] = {} if image is None else {"image": os.fspath(image)}
    files = {} if image is None else {"image": image_files.absolute(image)}
    if preset := _preset_in(source):
        if settings.view is not View.AUTO or settings.directions > 1:
            raise SwirlError(
                "A preset is baked face on: for a view or directions, add it to a scene"
            )
        if _is_json(source) or is_shader_file(source):
            origin["preset"], files["preset"] = Path(source).name, image_files.absolute(source)
        if (is_shader_file(source) or isinstance(source, Text)) and "resolution" in preset.values:
            # A bare shader draws as it would on a canvas of the cell's size.
            size = bake_sources.plan_preset(preset, settings, values, image).inner_size
            preset = replace(preset, values={**preset.values, "resolution": size[1]})
        plan = bake_sources.plan_preset(preset, settings, values, image)
    else:
        given: Value = bpy.context.active_object if source is None else source
        files |= {"file": Path(bpy.data.filepath)} if bpy.data.filepath else {}
        if staged := _objects_in(given, settings):
            if values or image:
                raise SwirlError("What is rendered bakes as it is in the scene: change it there")
            plan = plan_objects(
                staged[0], getattr(given, "name", staged[0][0].name), scene, settings
            )
            origin |= {"file": bpy.path.basename(bpy.data.filepath), **staged[1]}
        else:
            plan = bake_sources.plan_owner(
                owner_from(given), given.name, scene, settings, values, image
            )
            plan = _warned_of_children(plan, given)
    read += [*plan.source.files, *files.values()]
    origin = {**plan.source.origin, **origin}
    return replace(plan, source=replace(plan.source, origin=origin, origin_files=files, files=read))


def _warned_of_children(plan: "Plan", given: Value) -> "Plan":
    children = owner.geometry_among(given.children) if isinstance(given, Object) else []
    warnings = [
        f"{child.name!r} is left out: bake the selection, to have children too"
        for child in children[:1]
    ]
    return replace(plan, source=replace(plan.source, warnings=[*plan.source.warnings, *warnings]))


def file_behind(sidecar: Path, origin: Values, key: str) -> Path:
    """One that a sheet was baked from. The first release kept only its name."""
    name, paths = str(origin[key]), origin.get("paths")
    known = [sidecar.parent / str(paths[key])] if isinstance(paths, dict) and key in paths else []
    places = (
        *known,
        *(folder / name for folder in (sidecar.parent, sidecar.parent.parent, Path())),
    )
    if not (found := next(filter(Path.is_file, places), None)):
        raise SwirlError(
            f"{sidecar} was baked from {name or 'an unsaved file'}: put that beside it"
        )
    return found


def _source_of(sidecar: Path, origin: Values) -> Bakeable:
    if "preset" in origin:
        name = str(origin["preset"])
        return (
            file_behind(sidecar, origin, "preset")
            if _is_json(name) or is_shader_file(name)
            else name
        )
    if origin.get("file") != bpy.path.basename(bpy.data.filepath):
        raise SwirlError(f"{sidecar} was baked from {origin.get('file')}: open that file first")

    def named(blocks: Value, name: Value) -> Value:
        if str(name) not in blocks:
            raise unknown(f"source of {sidecar.name}", str(name), blocks.keys())
        return blocks[str(name)]

    if "collection" in origin:
        return named(bpy.data.collections, origin["collection"])
    if isinstance(origin.get("objects"), list):
        return [named(bpy.data.objects, name) for name in origin["objects"]]
    return named({**bpy.data.materials, **bpy.data.objects}, origin.get("object"))


def _plan_again(file: Path, values: Values, image: PathLike | None, options: Values) -> "Plan":
    """From what it was baked from, with the values that were set for the bake."""
    from ..flipbook import sidecar

    swirl, effect = sidecar.read(file), effect_in(file)[0]
    stored = sidecar.checked(file, "settings", swirl["settings"], Settings().updated)
    had = effect.checked(sidecar.checked(file, "values", swirl["values"], effect.checked))
    # A sidecar lists every value of its day, so one that it lacks is from before that parameter.
    had = {**former_defaults(effect, 1), **had}
    origin, options = (
        swirl["source"],
        {**stored, **({"loop": None} if stored.get("clips") else {}), **options},
    )
    source = _source_of(file, origin)
    image = image or (file_behind(file, origin, "image") if "image" in origin else None)
    plan = plan_of(source, {}, image, options)
    changed = {
        k: v
        for k, v in had.items()
        if k in plan.values and differs(v, plan.effect.checked({k: plan.values[k]})[k])
    }
    return plan_of(source, changed | dict(values), image, options) if changed or values else plan
