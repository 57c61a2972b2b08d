"""One engine's folder in a bake's output, and the templates of its files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import Template

from .. import shaders
from ..flipbook.output import Output
from ..flipbook.run import Baked
from .textures import ImageFile


class Folder:
    def __init__(self, engine: str, baked: Baked, output: Output) -> None:
        self._engine, self._output, self._final = engine, output, baked.directory / engine
        self.written: list[str] = []

    def path(self, file: str) -> Path:
        self.written.append(file)
        return self._output.path(f"{self._engine}/{file}")

    def write(self, file: str, text: str) -> None:
        self.path(file).write_text(text, "utf-8", newline="\n")

    def write_json(self, file: str, data: object) -> None:
        self.write(file, json.dumps(data, indent=1))

    def add_image(self, image: ImageFile) -> None:
        image.write(self.path(image.file))

    def previous(self, file: str) -> str:
        """What the file holds from before this bake, if anything."""
        path = self._final / file
        return path.read_text("utf-8", errors="replace") if path.is_file() else ""


@contextmanager
def folder_of(engine: str, baked: Baked, output: Output) -> Iterator[Folder]:
    """Also removes what the last bake of this name wrote and this one does not, which would no
    longer fit the sheet. Engines ignore the hidden file that lists them."""
    folder, listing = Folder(engine, baked, output), f".{baked.plan.name}.files"
    yield folder
    stale = set(filter(None, folder.previous(listing).split("\n"))) - set(folder.written)
    if not baked.maps:  # the sheet is as it was
        folder.written, stale = [*folder.written, *sorted(stale)], set()
    ours = (file for file in stale if file.startswith(baked.plan.name) and Path(file).name == file)
    output.remove(f"{engine}/{file}" for file in sorted(ours))
    folder.write(listing, "\n".join(folder.written))
    folder.write("SwirlFX_LICENSE.txt", shaders.text_of("LICENSE"))


NOTICE = "Made by Swirl FX. SPDX-License-Identifier: MIT"


def filled(template: str, /, **fields: object) -> str:
    """A file of this package, or of `shaders/engines`, with each `$field` replaced once."""
    own = Path(__file__).parent / template
    text = own.read_text("utf-8") if "/" in template else shaders.text_of(f"engines/{template}")
    return Template(text).substitute(fields, notice=NOTICE)
