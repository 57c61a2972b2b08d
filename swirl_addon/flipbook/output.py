"""Writes a bake's files so that they appear whole or not at all, and harm nothing else."""

import os
import shutil
import stat
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import SwirlError
from .guard import FilesInTheWay, Guard, listed
from .records import Record, State, checksum

_CLAIM, _COMMITTING = ".claim", ".committing"
# On Windows a virus scanner or an engine's importer holds a new file for a moment.
_PAUSES = (0.05, 0.15, 0.4)  # seconds


class Output:
    """Collects files in a hidden folder, to be moved into place together."""

    def __init__(self, guard: Guard, work_folder: Path) -> None:
        self.guard, self._directory, self._work_folder = guard, guard.directory, work_folder
        self._pending: dict[Path, Path] = {}  # by where each will be
        self.sheets: dict[str, Path] = {}  # those outside the engines' folders, by name
        self._checksums: dict[Path, int] = {}
        self._removed: list[Path] = []
        self._set_aside: list[Path] = []
        self.kept: list[Path] = []  # what the user has edited, and the bake leaves in place
        self.warnings: list[str] = []
        # These run just before the files are moved, so that they see the user's latest edits.
        self.before_commit: list[Callable[[], None]] = []
        (work_folder / _CLAIM).touch()

    @property
    def is_superseded(self) -> bool:
        return not any((self._work_folder / name).exists() for name in (_CLAIM, _COMMITTING))

    @property
    def files(self) -> list[Path]:
        """A sidecar comes last."""
        sidecar = self._directory / f"{self.guard.stem}.json"
        return sorted(self._pending, key=lambda file: file == sidecar)

    def path(self, name: str, folder: str = "") -> Path:
        """Where to write the file that will become `name`, in an engine's folder or outside."""
        pending = self._pending[self._directory / folder / name] = self._work_folder / folder / name
        pending.parent.mkdir(parents=True, exist_ok=True)
        if not folder:
            self.sheets[name] = pending
        return pending

    def checksum_of(self, finished: Path) -> int:
        """Reads a file only once, though each engine's folder has a copy of it."""
        if finished not in self._checksums:
            self._checksums[finished] = checksum(finished)
        return self._checksums[finished]

    def withdraw(self, file: Path) -> None:
        """Leaves the file that is there."""
        del self._pending[file]

    def remove(self, file: Path) -> None:
        self._removed.append(file)

    def set_aside(self, file: Path) -> None:
        """Keeps the file under another name, which engines ignore."""
        self._set_aside.append(file)

    def make_room(self, record: Record, names: Collection[str]) -> list[Path]:
        """Makes room for those pending files in the record's folder. Gives the files that are in
        their way."""
        in_the_way = []
        for name in names:
            file, state = record.folder / name, record.state(name)
            if state in (State.ABSENT, State.UNTOUCHED) or self.guard.may_overwrite(file):
                continue
            if record.is_kept_in(name, self._pending[file]):
                continue
            if state is State.UNPROVEN:
                self.set_aside(file)
            else:
                in_the_way.append(file)
        return in_the_way

    def retire(self, record: Record, name: str) -> bool:
        """Clears away a file that the last bake wrote and this one does not, unless it was edited
        or is in use. Gives whether it will be gone."""
        file, state = record.folder / name, record.state(name)
        if state is State.FOREIGN or self.guard.is_read(file):
            return False
        if state is State.UNTOUCHED:
            self.remove(file)
        elif state is State.UNPROVEN:
            self.set_aside(file)
        return True

    def commit(self) -> None:
        for step in self.before_commit:
            step()
        self.guard.check_places([f.relative_to(self._directory).as_posix() for f in self._pending])
        record = self.guard.record()
        if in_the_way := self.make_room(record, self.sheets):
            raise FilesInTheWay(in_the_way)
        for name in sorted(record.entries.keys() - self.sheets.keys()):
            self.retire(record, name)
        folders = {file.parent for file in (*self._pending, *self._removed)} - {self._directory}
        for folder in folders:
            if folder.exists() and not folder.is_dir():
                raise SwirlError(f"Cannot write into {folder}: it is not a folder")
        (self._work_folder / _CLAIM).rename(self._work_folder / _COMMITTING)
        try:
            self._move_all()
        finally:
            for folder in folders:
                with suppress(OSError):  # unless it is empty
                    folder.rmdir()

    def _move_all(self) -> None:
        """What is replaced goes into the hidden folder first, so that every move can be undone."""
        moves: list[tuple[Path, Path]] = []

        def move(source: Path, target: Path) -> None:
            _rename(
                source, target, shown=target if source.is_relative_to(self._work_folder) else source
            )
            moves.append((source, target))

        def discard(file: Path) -> None:
            if os.path.lexists(file):
                move(file, self._work_folder / f".old-{len(moves)}")

        try:
            for file in self._set_aside:
                move(file, _backup_of(file))
            for file in self._removed:
                discard(file)
            for file in self.files:
                file.parent.mkdir(parents=True, exist_ok=True)
                discard(file)
                move(self._pending[file], file)
        except BaseException:
            for source, target in reversed(moves):
                with suppress(SwirlError):
                    _rename(target, source, shown=source)
            raise
        if backups := [target.name for _, target in moves[: len(self._set_aside)]]:
            self.warnings.append(
                f"Earlier files that may hold edits of yours were kept as {listed(backups)}. "
                "Delete them if they do not"
            )


def _backup_of(file: Path) -> Path:
    while os.path.lexists(file):
        file = file.with_name(f"{file.name}~")
    return file


def _rename(source: Path, target: Path, shown: Path) -> None:
    """Windows refuses to move a file that another program has open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            source.rename(target)
            return
        time.sleep(pause)
    try:
        source.rename(target)
    except PermissionError as error:
        raise SwirlError(
            f"Cannot replace {shown}: {error.strerror}. If a program has it open, close it there"
        ) from None


def _delete_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    # Windows deletes no read-only file, and version control makes files so.
    for file in folder.glob(".old-*"):
        with suppress(OSError):
            file.chmod(stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def writing_to(guard: Guard) -> Iterator[Output]:
    """Fails at once if the folder cannot be written to, and leaves nothing behind on an error.

    It clears away what a killed bake of the same name left, and so ends one that is under way.
    """
    directory, prefix = guard.directory, f".swirl-{zlib.crc32(os.fsencode(guard.stem)):08x}-"
    work_folder, output = directory / f"{prefix}{os.urandom(4).hex()}", None
    created: list[Path] = []
    try:
        created = [folder for folder in (directory, *directory.parents) if not folder.exists()]
        directory.mkdir(parents=True, exist_ok=True)
        for abandoned in directory.glob(f"{prefix}*"):
            _delete_folder(abandoned)
        # Not tempfile's: on Windows, files made in its private folders stay private once moved.
        work_folder.mkdir()
        output = Output(guard, work_folder)
        yield output
        output.commit()
    except OSError as error:
        if output and output.is_superseded:
            raise SwirlError(
                f"A later bake of {guard.stem!r} into {directory} took this one's place"
            ) from None
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror or error
        raise SwirlError(f"Cannot write to the folder {directory}: {cause}") from None
    finally:
        with suppress(OSError):
            _delete_folder(work_folder)
        for folder in created:
            with suppress(OSError):
                folder.rmdir()
