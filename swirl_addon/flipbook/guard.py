"""Decides what a bake may replace in its folder."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ..errors import SwirlError
from .records import Record, SheetRecord, State

# Whether files that the bake cannot show it wrote may be replaced: all, none, or those listed.
Overwrite = bool | Collection[Path]
_MOST_NAMED = 5


class FilesInTheWay(SwirlError):
    """The bake would destroy these, and the user may allow that."""

    def __init__(self, files: Collection[Path]) -> None:
        self.files = sorted(files)
        named = listed([str(self.files[0]), *(file.name for file in self.files[1:])])
        them = "them" if len(self.files) > 1 else "it"
        super().__init__(
            f"The bake would replace {named}, which someone else has written or edited: "
            f"give another name or folder, or overwrite {them} (--overwrite)"
        )


def listed(names: list[str]) -> str:
    """The first few, for a message."""
    text = ", ".join(names[:_MOST_NAMED])
    return f"{text} and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else text


def _identities(files: Iterable[Path]) -> set[object]:
    """One for each file that exists, which is the same for every path to it."""
    found: set[object] = set()
    for file in files:
        with suppress(OSError, ValueError):
            status = file.stat()
            # Some drives on Windows give every file the id 0. There only the path tells them apart.
            if status.st_ino:
                found.add((status.st_dev, status.st_ino))
            else:
                found.add(os.path.normcase(os.path.realpath(file)))
    return found


class Guard:
    def __init__(
        self,
        directory: Path,
        stem: str,
        inputs: Iterable[Path] = (),
        in_use: Iterable[Path] = (),
        overwrite: Overwrite = False,
        earlier: Mapping[str, None] | None = None,
    ) -> None:
        """The bake itself reads `inputs`. Those `in_use` may be its own earlier files. What writes
        no sidecar gives `earlier`, the names of the files that its last run may have left."""
        self.directory, self.stem = directory, stem
        self._overwrite, self._earlier = overwrite, earlier
        own = _identities(directory / name for name in self.record().entries)
        self._read = _identities(inputs) | (_identities(in_use) - own)

    def record(self) -> Record:
        """As the folder is now."""
        if self._earlier is None:
            return SheetRecord(self.directory, self.stem)
        return Record(self.directory, self._earlier)

    def is_read(self, file: Path) -> bool:
        return not self._read.isdisjoint(_identities([file]))

    def may_overwrite(self, file: Path) -> bool:
        if isinstance(self._overwrite, bool):
            return self._overwrite
        return file in self._overwrite

    def check(self, names: Collection[str]) -> None:
        """Raises unless the bake may write these files beside its sidecar."""
        self.check_places(names)
        record = self.record()
        foreign = [name for name in names if record.state(name) is State.FOREIGN]
        files = [self.directory / name for name in foreign]
        if in_the_way := [file for file in files if not self.may_overwrite(file)]:
            raise FilesInTheWay(in_the_way)

    def check_places(self, names: Collection[str]) -> None:
        """Raises for what no confirmation can allow."""
        stems: set[str] = set()
        for name in sorted(names):
            file = self.directory / name
            if self.is_read(file):
                raise SwirlError(
                    f"The bake would write over {file}, which is in use: "
                    "give another name or folder"
                )
            if os.path.isdir(file):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
                raise SwirlError(f"Cannot write {file}: a folder has that name")
            if "/" not in name:  # each file of another bake starts with that bake's name
                stems.update(name[: cut.start()] for cut in re.finditer("[_.]", name))
        if self._earlier is None:
            stems.discard(self.stem)
        for other in sorted(stems):
            if taken := sorted(SheetRecord(self.directory, other).entries.keys() & names):
                raise SwirlError(
                    f"{taken[0]} belongs to the bake {other!r}: give another name or folder"
                )
