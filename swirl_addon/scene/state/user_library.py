"""The user's own presets, in a folder that an update leaves alone.

A file is named by a random id. The name that the user gives is only ever text inside it.
"""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import bpy

from ...errors import SwirlError, unknown
from ...model import presets, registry
from ...model.effect import Kind
from ...model.preset_format import LONGEST_LABEL, Preset, checked_label

THUMBNAIL_SUFFIX = ".jpg"
KIND_LABELS = {Kind.MATERIAL: "Surface", Kind.SCREEN: "Bends Frame"}
_PACKAGE = __name__.rsplit(".", 3)[0]


class UserLibrary(NamedTuple):
    presets: tuple[Preset, ...]
    problems: tuple[str, ...]  # one for each file that cannot be read


def folder() -> Path:
    if _PACKAGE.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(_PACKAGE, path="presets"))
    # An add-on installed with pip keeps them where an extension from a zip does.
    return Path(bpy.utils.user_resource("EXTENSIONS"), ".user/user_default/swirl_fx/presets")


@lru_cache(maxsize=1)
def _read(files: tuple[tuple[Path, int, int], ...]) -> UserLibrary:
    found, problems = [], []
    for file, _, _ in files:
        try:
            if file.stem in presets.all_built_in():
                raise SwirlError(f"{file}: a built-in preset has that id, so rename the file")
            found.append(presets.load(file))
        except SwirlError as error:
            problems.append(str(error))
    return UserLibrary(
        tuple(sorted(found, key=lambda preset: preset.label.casefold())), tuple(problems)
    )


def read_library() -> UserLibrary:
    """Reads the files again only when one has changed."""
    stats = ((file, file.lstat()) for file in sorted(folder().glob("*.json")))
    return _read(tuple((file, stat.st_mtime_ns, stat.st_ino) for file, stat in stats))


def _labeled(label: str) -> Preset | None:
    return next((p for p in read_library().presets if p.label.casefold() == label.casefold()), None)


def find(name: str) -> Preset:
    """Finds any preset by its id, or one of the user's by its name."""
    if found := presets.built_in_named(name):
        return found
    by_id = presets.all_built_in() | {preset.id: preset for preset in read_library().presets}
    if found := by_id.get(name) or _labeled(str(name).strip()):
        return found
    raise unknown(
        "preset", str(name), [*presets.all_built_in(), *(p.label for p in read_library().presets)]
    )


def is_built_in(preset: Preset) -> bool:
    return preset.id in presets.all_built_in()


def shelves(offered: Iterable[Preset]) -> dict[str, dict[Kind, list[Preset]]]:
    """Groups the presets as the gallery and the Asset Browser show them."""
    found: dict[str, dict[Kind, list[Preset]]] = {}
    for preset in offered:
        title = "Layered" if preset.layers else preset.effect.family.choice.label
        title = title if is_built_in(preset) else "Your Own"
        found.setdefault(title, {}).setdefault(preset.effect.kind, []).append(preset)
    for kinds in found.values():
        for members in kinds.values():
            members.sort(key=_rank)
    return found


def families(offered: Iterable[Preset]) -> dict[str, list[Preset]]:
    """Groups the presets as the menus show them, with the best of each family first."""
    found = {}
    for title, kinds in shelves(offered).items():
        members = [preset for each in kinds.values() for preset in each]
        found[title] = sorted(members, key=_rank)
    return found


@cache
def _best_first() -> list[str]:
    return list(json.loads((registry.FOLDER / "best_first.json").read_bytes()))


def _rank(preset: Preset) -> int:
    best = _best_first()
    return best.index(preset.id) if preset.id in best else len(best)


def own(name: str) -> Preset:
    """Finds a preset that may be changed. One of the user's comes before a built-in of that
    name."""
    found = _labeled(name.strip()) or find(name)
    if is_built_in(found):
        raise SwirlError(f"{found.label!r} is built in: only your own presets can be changed")
    return found


def thumbnail_of(preset: Preset) -> Path:
    own = registry.FOLDER / preset.effect.shader / "presets"
    home = presets.LAYERED_FOLDER if preset.layers else own
    return (home if is_built_in(preset) else folder()) / (preset.id + THUMBNAIL_SUFFIX)


def free_label(label: str) -> str:
    number, free = 1, label
    while _labeled(free):
        number += 1
        free = f"{label[: LONGEST_LABEL - 6]} {number}"
    return free


def _write(preset: Preset) -> Preset:
    presets.save(preset, folder() / f"{preset.id}.json")
    return preset


def add(preset: Preset, name: str, overwrite: bool = False) -> Preset:
    label = checked_label(name)
    if (taken := _labeled(label)) and not overwrite:
        raise SwirlError(f"You already have a preset named {taken.label!r}")
    preset_id = taken.id if taken else f"user_{os.urandom(6).hex()}"
    return _write(replace(preset, id=preset_id, label=label))


def rename(preset: Preset, name: str) -> Preset:
    label = checked_label(name)
    if (taken := _labeled(label)) and taken.id != preset.id:
        raise SwirlError(f"You already have a preset named {taken.label!r}")
    return _write(replace(preset, label=label))


def delete(preset: Preset) -> None:
    try:
        (folder() / f"{preset.id}.json").unlink()
        thumbnail_of(preset).unlink(missing_ok=True)
    except OSError as error:
        raise SwirlError(f"{error.filename} cannot be deleted: {error.strerror}") from None
