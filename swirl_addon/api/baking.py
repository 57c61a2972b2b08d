"""Flipbooks."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

import bpy
from bpy.types import Object

from .. import compat
from ..errors import SwirlError
from ..flipbook.result import BakeResult, Steps, run_to_end
from ..flipbook.settings import Settings
from ..model import presets
from ..model.parameters import Value, Values
from ..model.preset_format import Preset
from ..scene.sets import flipbook_plane
from ..scene.state import image_files, owner, user_library
from .effects import EffectLike, PathLike, owner_from

if TYPE_CHECKING:
    from ..flipbook.plan import Plan

__all__ = ["BakeResult", "bake_flipbook", "plan_bake", "preview_flipbook", "start_bake"]
Bakeable = PathLike | Preset | EffectLike


def _is_preset_file(source: Bakeable) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".json")


def plan_bake(
    source: Bakeable = None,
    *,
    values: Values | None = None,
    image: PathLike | None = None,
    **options: Value,
) -> "Plan":
    """Checks a bake and settles its grid and timing, drawing nothing. See `bake_flipbook`."""
    from ..scene import bake_sources  # here, like the renderer, to keep enabling the add-on quick

    settings = Settings().updated(options)
    origin = {} if image is None else {"image": os.fspath(image)}
    if _is_preset_file(source):
        origin["preset"], source = Path(source).name, presets.load(image_files.absolute(source))
    elif isinstance(source, str | os.PathLike):
        source = user_library.find(os.fspath(source))
    if isinstance(source, Preset):
        plan = bake_sources.plan_preset(source, settings, values or {}, image)
    else:
        owner.require_effect(found := owner_from(source))
        name, scene = (source or bpy.context.active_object).name, bpy.context.scene
        plan = bake_sources.plan_owner(found, name, scene, settings, values or {}, image)
    return replace(plan, source=replace(plan.source, origin={**plan.source.origin, **origin}))


def start_bake(source: Bakeable, directory: PathLike, **options: Value) -> Steps:
    """As `bake_flipbook`, in short steps: a generator that yields the fraction done and returns the
    result. It has read all that it needs of the scene, and closing it cancels the bake."""
    return prepare_bake(source, directory, **options)[1]


def bake_flipbook(
    source: Bakeable,
    directory: PathLike,
    *,
    progress: Callable[[float], object] | None = None,
    **options: Value,
) -> BakeResult:
    """Bakes a preset id, a preset's .json file or an effect.

    `options` are those of `swirl bake`, with `values` for `--set` and `loop=False` for `--once`.
    `progress` is called with the fraction done.
    """
    return run_to_end(start_bake(source, directory, **options), progress)


def preview_flipbook(sidecar: PathLike, beside: Object | None = None) -> Object:
    """Adds a plane that plays the bake whose JSON is `sidecar`, and gives it. It stands beside
    that object, or else at the 3D cursor."""
    return flipbook_plane.show(image_files.absolute(sidecar), bpy.context, beside)


def prepare_bake(
    source: Bakeable, directory: PathLike, **options: Value
) -> tuple[set[Path], Steps]:
    """Also gives the files that it will write."""
    from ..export import export
    from ..flipbook.output import Guard
    from ..flipbook.run import bake_steps
    from ..render.devices import choose_backend

    if not os.fspath(directory).strip():
        raise SwirlError("Choose a folder to bake into")
    if "\0" in os.fspath(directory):
        raise SwirlError("A folder's name cannot hold a null character")
    folder = image_files.absolute(directory)
    plan = plan_bake(source, **options)
    read = [
        *plan.source.files,
        *([image_files.absolute(source)] if _is_preset_file(source) else []),
    ]
    guard = Guard(folder, plan.name, read, image_files.files_in_use())
    guard.check(plan.files)
    compat.expose_bundled_modules()
    return {folder / name for name in plan.files}, bake_steps(plan, guard, choose_backend, export)
