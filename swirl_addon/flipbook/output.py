"""Writes a bake's files so that they appear whole or not at all, and harm nothing else."""

import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import SwirlError

_MAX_STEM_BYTES = 160
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_NOT_TEXT = re.compile(r"[\ud800-\udfff]")  # bytes of an argument that were not UTF-8
_WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_CLAIM = ".claim"


def safe_stem(name: str) -> str:
    """`name` as a file name that is valid everywhere and stays in its folder."""
    stem = _WINDOWS_DEVICE.sub(r"\1_", _NOT_IN_FILE_NAMES.sub("_", name).strip(". "))
    if not stem or _NOT_TEXT.search(stem):
        raise SwirlError(f"{name!r} cannot be used as a file name")
    if len(stem.encode()) > _MAX_STEM_BYTES:
        raise SwirlError(f"The name {stem[:20]!r}... is longer than {_MAX_STEM_BYTES} bytes")
    return stem


def frame_file(stem: str, index: int, extension: str) -> str:
    return f"{stem}_frames/{stem}_{index:04}.{extension}"


def files_of(directory: Path, stem: str) -> set[str]:
    """The images of the bake of that name that is in the folder, as its JSON tells."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        swirl = json.loads((directory / f"{stem}.json").read_bytes())["meta"]["swirl"]
        settings, maps = swirl["settings"], [each["file"] for each in swirl["maps"].values()]
        found = {name for name in maps if Path(name).name == name and name.startswith(stem)}
        frames = range(min(swirl["frames"], 10_000) * settings["sequence"])
        found |= {frame_file(stem, index, safe_stem(settings["format"])) for index in frames}
        found |= {f"{stem}_preview.gif"} if settings.get("palette") else set()
        return found | {f"{stem}.json", *[f"{stem}_preview.webp"] * settings["preview"]}
    return set()


def _identities(files: Iterable[Path]) -> Iterator[tuple[int, int]]:
    """The same for every path to one file."""
    for file in files:
        with suppress(OSError, ValueError):
            yield (status := file.stat()).st_dev, status.st_ino


class Guard:
    """Knows which files in a folder a bake of one name may replace or remove."""

    def __init__(
        self, directory: Path, stem: str, inputs: Iterable[Path] = (), in_use: Iterable[Path] = ()
    ) -> None:
        """The bake itself reads `inputs`. Those `in_use` may be its own earlier files."""
        self.directory, self.stem, self.earlier = directory, stem, files_of(directory, stem)
        own = set(_identities(directory / name for name in self.earlier))
        self._read = set(_identities(inputs)) | (set(_identities(in_use)) - own)

    def is_read(self, name: str) -> bool:
        return not self._read.isdisjoint(_identities([self.directory / name]))

    def check(self, names: Collection[str]) -> None:
        for name in filter(self.is_read, names):
            file = self.directory / name
            raise SwirlError(
                f"The bake would write over {file}, which is in use: give another name or folder"
            )
        # Every file of a bake starts with its name.
        cuts = {
            name[: m.start()]
            for name in names
            if "/" not in name
            for m in re.finditer("[_.]", name)
        }
        for other in cuts - {self.stem}:
            for name in sorted(files_of(self.directory, other).intersection(names)):
                raise SwirlError(
                    f"{name} belongs to the bake {other!r}: give another name or folder"
                )


class Output:
    """Collects files in a hidden folder, to be moved into place together."""

    def __init__(self, guard: Guard, staging: Path) -> None:
        self._guard, self._directory, self._staging = guard, guard.directory, staging
        self._names: dict[str, None] = {}
        self._outdated = set(guard.earlier)
        self.warnings: list[str] = []
        (staging / _CLAIM).touch()

    @property
    def is_superseded(self) -> bool:
        return not (self._staging / _CLAIM).exists()

    def path(self, name: str) -> Path:
        """Where to write the file that will become `name` in the output folder."""
        self._names[name] = None
        staged = self._staging / name
        staged.parent.mkdir(parents=True, exist_ok=True)
        return staged

    def withdraw(self, name: str) -> None:
        """Leaves the file that is there."""
        del self._names[name]

    def remove(self, names: Iterable[str]) -> None:
        """Deletes these files once the new ones are in place."""
        self._outdated.update(names)

    @property
    def files(self) -> list[Path]:
        return [self._directory / name for name in self._names]

    def commit(self) -> None:
        self._guard.check(self._names)
        for final in self.files:
            if final.is_dir():
                raise SwirlError(f"Cannot write {final}: a folder has that name")
            if final.parent.exists() and not final.parent.is_dir():
                raise SwirlError(f"Cannot write {final}: {final.parent.name} is not a folder")
        for folder in {final.parent for final in self.files}:
            folder.mkdir(parents=True, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise SwirlError(f"Cannot write to the folder {folder}: Permission denied")
        (self._staging / _CLAIM).rename(self._staging / ".committing")
        for name in self._names:
            (self._staging / name).replace(self._directory / name)
        # From the last, so that a killed process leaves a run of frames with no gap.
        for name in sorted(self._outdated - self._names.keys(), reverse=True):
            if not self._guard.is_read(name):
                (file := self._directory / name).unlink(missing_ok=True)
                with suppress(OSError):
                    file.parent.rmdir()


@contextmanager
def writing_to(guard: Guard) -> Iterator[Output]:
    """Fails at once if the folder cannot be written to, and leaves nothing behind on an error.

    It clears away what a killed bake of the same name left, and so ends one that is under way.
    """
    directory, prefix = guard.directory, f".swirl-{zlib.crc32(os.fsencode(guard.stem)):08x}-"
    created: list[Path] = []
    staging = output = None
    try:
        created = [folder for folder in (directory, *directory.parents) if not folder.exists()]
        directory.mkdir(parents=True, exist_ok=True)
        for abandoned in directory.glob(f"{prefix}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        staging = Path(tempfile.mkdtemp(prefix=prefix, dir=directory))
        yield (output := Output(guard, staging))
        output.commit()
    except OSError as error:
        if output and output.is_superseded:
            raise SwirlError(
                f"A later bake of {guard.stem!r} into {directory} took this one's place"
            ) from None
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror or error
        raise SwirlError(f"Cannot write to the folder {directory}: {cause}") from None
    finally:
        if staging:
            shutil.rmtree(staging, ignore_errors=True)
        for folder in created:
            with suppress(OSError):
                folder.rmdir()
