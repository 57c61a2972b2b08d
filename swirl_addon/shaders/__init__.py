"""The GLSL sources, which are MIT-licensed."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


class Source(NamedTuple):
    name: str
    text: str
    gpu_text: str | None = None  # what a GPU gets in its place; see glsl/gpu_printer.py

    @property
    def for_gpu(self) -> "Source":
        return self if self.gpu_text is None else Source(self.name, self.gpu_text)

    @property
    def code(self) -> str:
        """Without comments. Lines keep their numbers."""
        return COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), self.text)

    def for_texture(self, key: str) -> "Source":
        """Of a source that is written once for every texture, with KEY in place of its key."""
        return self._replace(text=self.text.replace("KEY", key))


@cache
def text_of(file: str) -> str:
    return (Path(__file__).parent / file).read_text("utf-8")


@cache
def load(name: str) -> Source:
    """A file, as "lib/common", or the part of one that follows `// [part]`, as "file#part"."""
    stem, _, part = name.partition("#")
    text = text_of(f"{stem}.glsl")
    if part:
        before, after = text.split(f"// [{part}]\n")
        text = "\n" * (before.count("\n") + 1) + after.partition("// [")[0]
    return Source(f"{stem}.glsl", text)
