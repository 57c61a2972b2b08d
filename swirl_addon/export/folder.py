"""One engine's folder in a bake's output, and the templates of its files."""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from string import Template

from .. import shaders
from ..flipbook.output import Output
from ..flipbook.run import Baked
from .import_settings import merged
from .textures import ImageFile

_COPYING = 60  # seconds by which the files of one export may differ in age


def _checksum(file: Path) -> int:
    """The same after version control has changed the line ends."""
    content = file.read_bytes()
    return zlib.crc32(content if b"\0" in content[:512] else content.replace(b"\r\n", b"\n"))


class Folder:
    """Two hidden files, which engines ignore, list what a bake wrote and record how it was then."""

    def __init__(self, engine: str, baked: Baked, output: Output) -> None:
        self._engine, self._output, self._final = engine, output, baked.directory / engine
        self._baked, self._written = baked, dict[str, Path]()
        self._listing, self._record = (f".{baked.plan.name}.{end}" for end in ("files", "record"))
        self._listed = set(filter(None, self.previous(self._listing).split("\n")))
        # By file: its checksum, or for import settings their text.
        self._earlier: dict[str, int | str] = {}
        with suppress(ValueError, TypeError):
            self._earlier = dict(json.loads(self.previous(self._record)))
        self._settings: dict[str, str] = {}
        self._credit = baked.plan.effect.credit

    def path(self, file: str) -> Path:
        return self._written.setdefault(file, self._output.path(f"{self._engine}/{file}"))

    def write(self, file: str, text: str) -> None:
        self.path(file).write_text(_credited(text, self._credit), "utf-8", newline="\n")

    def write_json(self, file: str, data: object) -> None:
        self.write(file, json.dumps(data, indent=1))

    def write_settings(self, file: str, text: str, unrecorded: str | None = None) -> None:
        """Keeps what the user has changed. `unrecorded` stands for what an export with no record
        wrote."""
        self._settings[file], earlier = text, self._earlier.get(file)
        base = earlier if isinstance(earlier, str) else unrecorded or text
        self.write(file, merged(base, self.previous(file), text))

    def add_image(self, image: ImageFile) -> None:
        image.write(self.path(image.file))

    def previous(self, file: str) -> str:
        """What the file holds from before this bake, if anything."""
        path = self._final / file
        return path.read_text("utf-8", errors="replace") if path.is_file() else ""

    def _is_edited(self, file: str) -> bool:
        path, earlier = self._final / file, self._earlier.get(file)
        if not path.is_file() or file in self._settings or isinstance(earlier, str):
            return False
        if earlier is None and file in self._listed:
            return path.stat().st_mtime > (self._final / self._listing).stat().st_mtime + _COPYING
        return _checksum(path) != earlier

    def finish(self) -> None:
        """Spares what the user has edited, and removes what would no longer fit the sheet."""
        if self._credit:
            self.write(f"{self._baked.plan.name}_CREDIT.txt", f"{self._credit}\n")
        record: dict[str, int | str] = {f: _checksum(path) for f, path in self._written.items()}
        name, outdated = self._baked.plan.name, sorted(self._listed - record.keys())
        edited = [
            f for f in record if self._is_edited(f) and _checksum(self._final / f) != record[f]
        ]
        for file in edited:
            self._output.withdraw(f"{self._engine}/{file}")
        if self._baked.maps:
            ours = (f for f in outdated if f.startswith(name) and Path(f).name == f)
            self._output.remove(f"{self._engine}/{f}" for f in ours if not self._is_edited(f))
            outdated = []
        record |= {file: self._earlier[file] for file in outdated + edited if file in self._earlier}
        self.write(self._listing, "\n".join([*self._written, *outdated]))
        self.write_json(self._record, record | self._settings)
        self.write("SwirlFX_LICENSE.txt", shaders.text_of("LICENSE"))
        if edited:
            self._output.warnings.append(
                f"Left as you edited them in {self._engine}: {', '.join(edited)}. "
                "Delete them and bake again to get new ones"
            )


@contextmanager
def folder_of(engine: str, baked: Baked, output: Output) -> Iterator[Folder]:
    yield (folder := Folder(engine, baked, output))
    folder.finish()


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
