"""Flipbooks, and live shaders."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import bpy
from bpy.types import Object

from .. import compat
from ..errors import SwirlError
from ..flipbook.result import BakeResult, Steps, run_to_end
from ..model.parameters import Value, Values
from ..scene.state import image_files, user_library

# What bakes is imported on first use, so that a script which bakes nothing does not wait for it.
if TYPE_CHECKING:
    from ..flipbook.plan import Plan
    from ..flipbook.sources import Bakeable
    from .effects import PathLike
    from .games import ExportSteps

Overwrite = bool | Collection[str | os.PathLike[str]]
__all__ = [
    "BakeResult",
    "bake_flipbook",
    "bake_variants",
    "export_live",
    "pack_gradients",
    "plan_bake",
    "preview_flipbook",
    "start_bake",
]


def plan_bake(
    source: Bakeable = None,
    *,
    values: Values | None = None,
    image: PathLike | None = None,
    **options: Value,
) -> Plan:
    """Checks a bake and settles its grid and timing, drawing nothing. See `bake_flipbook`."""
    from ..flipbook.sources import plan_for

    compat.expose_bundled_modules()
    return plan_for(source, options, values or {}, image)


def start_bake(
    source: Bakeable, directory: PathLike, *, overwrite: Overwrite = False, **options: Value
) -> Steps:
    """Bakes as `bake_flipbook` does, in short steps. It gives a generator that yields the fraction
    done and returns the result. Closing it cancels the bake. Unless it renders, it has read all
    that it needs of the scene."""
    return prepare_bake(source, directory, overwrite=overwrite, **options).steps


def bake_flipbook(
    source: Bakeable,
    directory: PathLike,
    *,
    progress: Callable[[float], object] | None = None,
    overwrite: Overwrite = False,
    **options: Value,
) -> BakeResult:
    """Bakes a preset id, a preset's or a sheet's .json file, an effect, a collection, objects,
    a movie, or one file of a numbered sequence.

    `options` are those of `swirl bake`, with `values` for `--set` and `loop=False` for `--once`.
    `progress` is called with the fraction done. A file that no bake of this name wrote, or that was
    edited since, is replaced only if `overwrite` is true or lists it.
    """
    return run_to_end(start_bake(source, directory, overwrite=overwrite, **options), progress)


def bake_variants(
    source: Bakeable,
    table: PathLike,
    directory: PathLike,
    *,
    progress: Callable[[float], object] | None = None,
    overwrite: Overwrite = False,
    **options: Value,
) -> list[BakeResult]:
    """Runs a bake for each row of a CSV or JSON file, whose cells win over `options`. All are
    checked before any begins."""
    from ..flipbook import variants
    from ..flipbook.sources import source_for

    found = source_for(source)
    stem = options.pop("name", None) or found.name
    rows, merged = variants.read(image_files.absolute(table), found.effect, stem), []
    for row in rows:
        values = {**(options.get("values") or {}), **row.options["values"]}
        merged.append({**options, **row.options, "values": values})
    places: dict[str, str] = {}
    for row, own in zip(rows, merged, strict=True):
        with variants.at(row.place):
            for file in sorted(prepare_bake(source, directory, overwrite=overwrite, **own).files):
                if (first := places.setdefault(str(file).casefold(), row.place)) != row.place:
                    raise SwirlError(f"{first} writes {file.name} too: give each a name of its own")
    results: list[BakeResult] = []

    def advanced(fraction: float) -> None:
        if progress:
            progress((len(results) + fraction) / len(rows))

    for own in merged:
        results.append(
            bake_flipbook(source, directory, progress=advanced, overwrite=overwrite, **own)
        )
    return results


def export_live(
    source: Bakeable,
    directory: PathLike,
    *,
    overwrite: Overwrite = False,
    sheets: Collection[str] | None = None,
    **options: Value,
) -> list[Path]:
    """Writes a game object with live shaders for each `engine`, and gives the files.

    A collection, or a preset of several effects, becomes one object with a layer for each effect.
    `sheets` names the layers that are to play a sheet instead.
    """
    from . import games

    return games.run_export(start_export(source, directory, overwrite, sheets, options))


def start_export(
    source: Bakeable,
    directory: PathLike,
    overwrite: Overwrite,
    sheets: Collection[str] | None,
    options: Values,
) -> ExportSteps:
    from ..scene import layered
    from . import games

    folder, allowed = _folder(directory), _allowed(overwrite)
    if isinstance(source, bpy.types.Collection):
        return games.export_collection(source, folder, allowed, sheets, options)
    if preset := games.layered_preset(source):
        with layered.set_up_apart(preset) as collection:
            stem = preset.id if user_library.is_built_in(preset) else preset.label
            named = {**options, "name": options.get("name") or stem}
            return games.export_collection(collection, folder, allowed, sheets, named)
    if sheets:
        raise SwirlError("Only a collection has layers: to play one effect as a sheet, bake it")
    return games.export_effect(source, plan_bake(source, **options), folder, allowed, options)


def pack_gradients(
    sidecars: Sequence[PathLike],
    directory: PathLike,
    name: str = "sheets",
    *,
    overwrite: Overwrite = False,
) -> Path:
    """Puts the gray sheets of up to four bakes into the channels of NAME_packed.png."""
    from ..flipbook import gray_sheets

    compat.expose_bundled_modules()
    return gray_sheets.pack(
        [*map(image_files.absolute, sidecars)], _folder(directory), name, _allowed(overwrite)
    )


def preview_flipbook(sidecar: PathLike, beside: Object | None = None) -> Object:
    """Adds a plane that plays the bake whose JSON is `sidecar`, and gives it. It stands beside
    that object, or else at the 3D cursor."""
    from ..sets import flipbook_plane

    return flipbook_plane.show(image_files.absolute(sidecar), bpy.context, beside)


def _folder(directory: PathLike) -> Path:
    if not os.fspath(directory).strip():
        raise SwirlError("Choose a folder to bake into")
    if "\0" in os.fspath(directory):
        raise SwirlError("A folder's name cannot hold a null character")
    return image_files.absolute(directory)


def _allowed(overwrite: Overwrite) -> bool | set[Path]:
    if isinstance(overwrite, bool):
        return overwrite
    if isinstance(overwrite, str) or not isinstance(overwrite, Collection):
        raise SwirlError(f"overwrite must be true, false or a list of files, not {overwrite!r}")
    return {image_files.absolute(file) for file in overwrite}


class Prepared(NamedTuple):
    files: set[Path]  # The bake will write these.
    steps: Steps
    uses_the_scene: bool
    name: str


def prepare_bake(
    source: Bakeable, directory: PathLike, *, overwrite: Overwrite = False, **options: Value
) -> Prepared:
    from ..flipbook.guard import Guard
    from ..flipbook.run import bake_steps
    from ..render.devices import choose_backend

    folder, plan = _folder(directory), plan_bake(source, **options)
    guard = Guard(
        folder, plan.name, plan.source.files, image_files.files_in_use(), _allowed(overwrite)
    )
    guard.check(plan.files)
    paths = {}
    for key, file in plan.source.origin_files.items():
        with suppress(ValueError):  # It may be on another drive.
            paths[key] = Path(os.path.relpath(file, folder)).as_posix()
    origin = {**plan.source.origin, **({"paths": paths} if paths else {})}
    plan = plan.with_source(origin=origin)
    exporter = None
    if plan.settings.engine:
        from .games import exporter_for

        exporter = exporter_for(source, plan, options)
    steps = bake_steps(plan, guard, choose_backend, exporter)
    return Prepared(
        {folder / name for name in plan.files}, steps, plan.source.uses_the_scene, plan.name
    )
