"""What an earlier bake wrote, and whether each of those files is still as it left it.

A sidecar has the checksums of the files beside it, and an engine's folder has a hidden record.
A file's date counts for nothing, since version control and copying set it anew.
"""

import json
import os
import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from ..model.parameters import Value
from .encode import is_our_png
from .names import frame_file, safe_stem
from .settings import Engine

_MEASURED = ("bake_seconds", "backend", "report")  # in a sidecar; they say how one run went
_MOST_FRAMES = 100_000


class State(Enum):
    ABSENT = auto()
    UNTOUCHED = auto()  # it is shown to be as a bake wrote it
    UNPROVEN = auto()  # a release that kept no checksums wrote it, and it may have been edited
    FOREIGN = auto()  # it was edited, or no bake of this name wrote it


def checksum(file: Path) -> int:
    """The same after version control has changed a text's line ends."""
    content = file.read_bytes()
    return zlib.crc32(content if b"\0" in content[:512] else content.replace(b"\r\n", b"\n"))


class Record:
    """The files that a bake wrote into one folder."""

    def __init__(self, folder: Path, entries: Mapping[str, int | str | None]) -> None:
        """An entry is a checksum, the whole text of import settings, or None if none was kept."""
        self.folder, self.entries = folder, entries

    def state(self, name: str) -> State:
        file = self.folder / name
        if not os.path.lexists(file):
            return State.ABSENT
        if name not in self.entries or not file.is_file():
            return State.FOREIGN
        entry = self.entries[name]
        if entry is None and not self._is_known_by_encoding(file):
            return State.UNPROVEN
        with suppress(OSError):  # what cannot be read cannot be shown to be ours
            if self._matches(file, entry):
                return State.UNTOUCHED
        return State.FOREIGN

    def _is_known_by_encoding(self, file: Path) -> bool:
        return file.suffix == ".png"

    def _matches(self, file: Path, entry: int | str | None) -> bool:
        if entry is None:
            return is_our_png(file)
        return checksum(file) == (zlib.crc32(entry.encode()) if isinstance(entry, str) else entry)

    def is_kept_in(self, name: str, new: Path) -> bool:
        """Whether the new file holds all that the present one does."""
        file = self.folder / name
        return file.is_file() and checksum(file) == checksum(new)


def export_record_file(stem: str) -> str:
    return f".{stem}.record"  # engines ignore a hidden file


def export_record(folder: Path, stem: str) -> Record:
    """Of an engine's folder. Release 0.1 kept only a list of the names."""
    with suppress(OSError, ValueError, TypeError):
        return Record(folder, dict(json.loads((folder / export_record_file(stem)).read_bytes())))
    with suppress(OSError, ValueError):
        names = (folder / f".{stem}.files").read_text("utf-8").splitlines()
        return Record(folder, dict.fromkeys(names))
    return Record(folder, {})


class SheetRecord(Record):
    """Of the files outside the engines' folders, as the sidecar among them tells."""

    def __init__(self, folder: Path, stem: str) -> None:
        self._sidecar, self._stem = f"{stem}.json", stem
        self._description: Value = None
        self._is_smallest = False
        entries: Mapping[str, int | None] = {}
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            self._description = json.loads((folder / self._sidecar).read_bytes())
            swirl = self._description["meta"]["swirl"]
            self._is_smallest = bool(swirl["settings"].get("smallest"))
            stored = swirl.get("checksums") or dict.fromkeys(_names_in(swirl, stem))
            entries = {name: entry for name, entry in stored.items() if _is_named(name, stem)}
        super().__init__(folder, entries)

    def state(self, name: str) -> State:
        state = super().state(name)
        if state in (State.UNPROVEN, State.FOREIGN) and self.entries.get(name, 0) is None:
            return State.UNTOUCHED if self._was_exported(name) else state
        return state

    def _is_known_by_encoding(self, file: Path) -> bool:
        """Smallest PNG compresses as an editor may."""
        return super()._is_known_by_encoding(file) and not self._is_smallest

    def _was_exported(self, name: str) -> bool:
        """Release 0.2 kept checksums only in the engines' folders, which hold copies of sheets."""
        copies = [
            export_record(self.folder / each, self._stem).entries.get(name) for each in Engine
        ]
        with suppress(OSError):
            return checksum(self.folder / name) in copies
        return False

    def _matches(self, file: Path, entry: int | str | None) -> bool:
        if file.name == self._sidecar:
            return _own_checksum(self._description, self._sidecar) == entry
        return super()._matches(file, entry)

    def is_kept_in(self, name: str, new: Path) -> bool:
        if name != self._sidecar or self.state(name) is not State.UNPROVEN:
            return super().is_kept_in(name, new)
        return _contains(json.loads(new.read_bytes()), self._description, _MEASURED)


def add_checksums(description: Value, of_files: Mapping[str, int], sidecar: str) -> None:
    """Puts those of the files into a sidecar's data, and then that of the data itself."""
    checksums = dict(of_files)
    description["meta"]["swirl"]["checksums"] = checksums
    checksums[sidecar] = _own_checksum(description, sidecar)


def _own_checksum(description: Value, sidecar: str) -> int:
    """Of the data without this checksum, so that the layout of the text does not count."""
    data = json.loads(json.dumps(description))
    data["meta"]["swirl"]["checksums"].pop(sidecar, None)
    return zlib.crc32(json.dumps(data, sort_keys=True).encode())


def _names_in(swirl: Value, stem: str) -> list[str]:
    """The files of a sidecar that has no checksums."""
    settings, names = swirl["settings"], [each["file"] for each in swirl["maps"].values()]
    if settings["sequence"]:
        frames, extension = min(swirl["frames"], _MOST_FRAMES), safe_stem(settings["format"])
        names += [frame_file(stem, index, extension) for index in range(frames)]
    if settings["preview"]:
        names.append(f"{stem}_preview.webp")
    if settings.get("palette"):
        names.append(f"{stem}_preview.gif")
    return [*names, f"{stem}.json"]


def _is_named(name: str, stem: str) -> bool:
    """Whether a bake of that stem can have such a file. A sidecar may be a copy of another's."""
    file = name.removeprefix(f"{stem}_frames/")
    return Path(file).name == file and file.startswith(stem)


def _contains(whole: Value, part: Value, ignored: Collection[str]) -> bool:
    if not (isinstance(whole, dict) and isinstance(part, dict)):
        return bool(whole == part)
    keys = part.keys() - ignored
    return all(key in whole and _contains(whole[key], part[key], ignored) for key in keys)
