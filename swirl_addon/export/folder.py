"""One engine's folder in a bake's output, and the templates of its files."""

import json
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from string import Template

from .. import shaders
from ..flipbook.output import Output
from ..flipbook.records import Record, export_record, export_record_file
from .import_settings import merged
from .textures import ImageFile

_LICENSE = "SwirlFX_LICENSE.txt"  # the bakes in a folder share it


class Folder:
    """It keeps a hidden record of what it wrote, by which the next bake tells the user's edits."""

    def __init__(
        self, engine: str, name: str, output: Output, credit: str, replaces: str | None
    ) -> None:
        """Earlier files whose names begin with `replaces` are removed, unless written again."""
        self._engine, self._output, self.name = engine, output, name
        self.location = output.guard.directory / engine
        self._credit, self._replaces = credit, replaces
        self._written: dict[str, Path] = {}
        self._originals: dict[str, Path] = {}  # of the written files that are copies
        self._settings: dict[str, tuple[str, str]] = {}
        output.before_commit.append(self._finish)

    def path(self, file: str) -> Path:
        return self._written.setdefault(file, self._output.path(file, self._engine))

    @property
    def notices(self) -> list[str]:
        """The files that state the terms of the others."""
        return [_LICENSE, f"{self.name}_CREDIT.txt"] if self._credit else [_LICENSE]

    def has(self, file: str) -> bool:
        return file in self._written

    def write(self, file: str, text: str) -> None:
        _write_text(self.path(file), _credited(text, self._credit))

    def write_json(self, file: str, data: object) -> None:
        self.write(file, json.dumps(data, indent=1))

    def write_settings(self, file: str, text: str, unrecorded: str | None = None) -> None:
        """Import settings, which an engine rewrites. What the user has changed in them stays.
        `unrecorded` is what release 0.1, which kept no record, wrote in their place."""
        self._settings[file] = text, unrecorded or text

    def add_image(self, image: ImageFile) -> None:
        if not self.has(image.file):
            image.write(self.path(image.file))
            if isinstance(image.content, Path):
                self._originals[image.file] = image.content

    def previous(self, file: str) -> str:
        """What the file holds from before this bake, if anything."""
        path = self.location / file
        return path.read_text("utf-8", errors="surrogateescape") if path.is_file() else ""

    def _finish(self) -> None:
        """Spares what the user has edited, and removes what would no longer fit the sheet."""
        if self._credit:
            self.write(f"{self.name}_CREDIT.txt", f"{self._credit}\n")
        output, earlier = self._output, export_record(self.location, self.name)
        contents = self._written | self._originals
        entries: dict[str, int | str | None] = {
            f: output.checksum_of(p) for f, p in contents.items()
        }
        edited = output.make_room(earlier, self._written)
        for file in edited:
            output.withdraw(file)
            # It keeps its old entry, so that it is ours again if the user takes the edit back.
            del entries[file.name]
            if file.name in earlier.entries:
                entries[file.name] = earlier.entries[file.name]
        for name, (text, unrecorded) in self._settings.items():
            base = earlier.entries.get(name)
            self._merge_settings(name, base if isinstance(base, str) else unrecorded, text)
            entries[name] = text
        outdated = sorted(earlier.entries.keys() - entries.keys())
        entries |= {name: earlier.entries[name] for name in self._retire(earlier, outdated)}
        self._write_record(earlier, entries)
        if not (self.location / _LICENSE).exists():
            _write_text(output.path(_LICENSE, self._engine), shaders.text_of("LICENSE"))
        if edited:
            output.kept += edited
            output.warnings.append(
                f"Left as you edited them in {self._engine}: {', '.join(f.name for f in edited)}. "
                "To get new ones, overwrite them or delete them"
            )

    def _merge_settings(self, name: str, base: str, ours: str) -> None:
        theirs = self.previous(name)
        text = merged(base, theirs, ours)
        if text is None and theirs.strip():
            self._output.set_aside(self.location / name)
        _write_text(self._output.path(name, self._engine), ours if text is None else text)

    def _retire(self, earlier: Record, outdated: list[str]) -> list[str]:
        """Gives those that stay."""
        if self._replaces is None:
            return outdated
        staying = []
        for name in outdated:  # a file comes before its import settings, which stay with it
            is_ours = name.startswith(self._replaces) and Path(name).name == name
            if not is_ours or Path(name).stem in staying or not self._output.retire(earlier, name):
                staying.append(name)
        return staying

    def _write_record(self, earlier: Record, entries: Mapping[str, int | str | None]) -> None:
        name = export_record_file(self.name)
        if (self.location / name).is_file() and not earlier.entries:  # as after a merge conflict
            self._output.set_aside(self.location / name)
        _write_text(self._output.path(name, self._engine), json.dumps(entries, indent=1))
        self._output.remove(self.location / f".{self.name}.files")  # the record has taken it over


def plain_name(name: str) -> str:
    """For a class or an asset. Names that differ only in other characters stay apart."""
    plain = re.sub(r"[^A-Za-z0-9_]", "", name)
    return plain if plain == name else f"{plain}_{zlib.crc32(name.encode()):08x}"


def _write_text(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", errors="surrogateescape", newline="\n")


NOTICE = "Made by Swirl FX. SPDX-License-Identifier: MIT"


_NOTICE_LINE = re.compile(rf"^(// |# |<!-- |){re.escape(NOTICE)}( -->|)$", re.MULTILINE)
_INERT = str.maketrans("<>\\", "() ")


def _credited(text: str, credit: str) -> str:
    """With a user's shader's header below the notice, in comments of the same kind."""
    if not credit:
        return text
    lines = ["The effect is from a shader with terms of its own:"]
    lines += (f"| {line}" for line in credit.translate(_INERT).splitlines())
    return _NOTICE_LINE.sub(
        lambda own: "\n".join([own[0], *(own[1] + line + own[2] for line in lines)]), text, count=1
    )


def filled(template: str, /, **fields: object) -> str:
    """A file of this package, or of `shaders/engines`, with each `$field` replaced once."""
    own = Path(__file__).parent / template
    text = own.read_text("utf-8") if "/" in template else shaders.text_of(f"engines/{template}")
    return Template(text).substitute(fields, notice=NOTICE)
