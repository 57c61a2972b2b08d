"""A shader's text: from a file, in stored data, and the comment at its head."""

import codecs
import json
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from ... import shaders
from ...errors import CompileError, SwirlError
from ..effect import CustomShader, Effect, Kind
from ..parameters import Value
from ..registry import FOLDER, Table
from . import channels, tabs

LARGEST = 256 * 1024  # bytes
_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32"}
_MARKS |= {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_BLANKS = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")
_UNSEEN = re.compile("[\ufeff\u200b-\u200f\x1a\ud800-\udfff]")
_LONGEST_CREDIT = 8000


def _too_large(name: str) -> CompileError:
    return CompileError(name, 1, f"it is larger than {LARGEST // 1024} KB, too large for a shader")


def shader_from(
    name: str, text: str, kind: Kind | None = None, sliders: tuple[str, ...] = ()
) -> CustomShader:
    """With what editors and web pages add to a text taken out. Shadertoy's JSON becomes tabs."""
    if len(text) > 4 * LARGEST:
        raise _too_large(name)
    if tabs.is_export(text := _UNSEEN.sub("", text)):
        title, text = tabs.from_export(name, text)
        name = f"{as_label(title)}.glsl" if as_label(title) else name
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())[:63] or "Shader"
    text = _BLANKS.sub(" ", _UNSEEN.sub("", re.sub(r"\r\n?", "\n", text)))
    if len(text.encode()) > LARGEST:
        raise _too_large(name)
    if "\0" in text.rstrip("\0"):
        raise CompileError(name, 1, "it is no text: save it as UTF-8")
    return CustomShader(name, text.rstrip("\0\n") + "\n", kind, tuple(sorted(set(sliders))))


def _text_in(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            content = stream.read(4 * LARGEST + 8)
    except (OSError, ValueError) as error:
        raise SwirlError(f"{file}: {getattr(error, 'strerror', error)}") from None
    encoding = next((name for mark, name in _MARKS.items() if content.startswith(mark)), "utf-8")
    try:
        return content.decode(encoding)
    except UnicodeDecodeError:
        if len(content) > 4 * LARGEST:
            raise _too_large(file.name) from None
        return content.decode("cp1252", "replace")


def read(file: Path) -> CustomShader:
    return shader_from(file.name, _text_in(file))


def is_export(file: Path) -> bool:
    """Tells whether the file is Shadertoy's JSON."""
    try:
        return file.is_file() and tabs.is_export(_UNSEEN.sub("", _text_in(file)))
    except (SwirlError, OSError):
        return False


def template(name: str) -> CustomShader:
    return shader_from(f"{name}.glsl", shaders.text_of(f"templates/{name}.glsl"))


def copy_of(effect: Effect) -> CustomShader:
    """In our own form: a built-in effect's table, then its GLSL."""
    if effect.custom:
        return effect.custom
    table = (FOLDER / effect.shader / "effect.json").read_text("utf-8").strip()
    text = f"/*{table}*/\n{effect.sources[-1].text}"
    return shader_from(f"{effect.label}.glsl", text, effect.kind)


def to_data(shader: CustomShader) -> dict[str, Value]:
    return {
        "name": shader.name,
        "kind": shader.kind,
        "sliders": list(shader.sliders),
        "channels": None if shader.is_from_0_2 else dict(shader.channels),
        "source": shader.text,
    }


def from_data(data: Value) -> CustomShader:
    match data:
        case {"name": str(name), "kind": "material" | "screen" as kind, "source": str(text)}:
            sliders, chosen = data.get("sliders", []), data.get("channels") or {}
            is_listed = isinstance(sliders, list) and isinstance(chosen, dict)
            if is_listed and all(isinstance(each, str) for each in (*sliders, *chosen.values())):
                return replace(
                    shader_from(name, text, Kind(kind), tuple(sliders)),
                    channels=tuple(sorted(chosen.items())),
                    is_from_0_2=data.get("channels") is None,
                )
    raise SwirlError("shader must have a name, a kind, a source and a list of sliders")


def _head(text: str) -> list[re.Match[str]]:
    """The comments before any code. Directives may stand among them."""
    found, end = [], 0
    for comment in shaders.COMMENT.finditer(text):
        lines = text[end : comment.start()].split("\n")
        if any(line.strip()[:1] not in ("", "#") for line in lines):
            break
        found += [] if lines[-1].strip() else [comment]
        end = comment.end()
    return found


def _is_table(comment: str) -> bool:
    return bool(re.match(r'/\*\s*\{\s*["}]', comment))


def table_in(shader: CustomShader) -> tuple[Table | None, int]:
    """The JSON in a comment at its head, and its line."""
    if not (comment := next((c for c in _head(shader.text) if _is_table(c[0])), None)):
        return None, 1
    line = shader.text.count("\n", 0, comment.start()) + 1
    # Hosts forgive a comma at the end of a list, and published files have them.
    text = re.sub(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[]}])', r"\1", comment[0][2:].removesuffix("*/"))
    try:
        table: Table = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        cause = f"the JSON in this comment is wrong: {getattr(error, 'msg', 'it is too large')}"
        raise CompileError(shader.name, line + getattr(error, "lineno", 1) - 1, cause) from None
    return table, line


def credit_in(shader: CustomShader, table: Table | None) -> str:
    """As plain lines, none of which can end or continue a comment."""
    lines = [str(table[key]) for key in ("CREDIT", "LICENSE") if table and table.get(key)]
    comments = [comment[0] for comment in _head(shader.text) if not _is_table(comment[0])]
    comments = [c for c in comments if not (tabs.MARK.fullmatch(c) or channels.COMMENT.match(c))]
    lines += (c[2:].removesuffix("*/") if c[1] == "*" else c.lstrip("/") for c in comments)
    seen = (_visible(line).strip(" *\\") for line in "\n".join(lines).splitlines())
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(seen)).strip()[:_LONGEST_CREDIT].rstrip("\\")
    return text.replace("*/", "* /").replace("/*", "/ *")


def _visible(text: str) -> str:
    return "".join(" " if unicodedata.category(c)[0] in "CZ" else c for c in text)


def as_label(text: object, longest: int = 48) -> str:
    """Words alone, which no panel, path or engine's file takes for more."""
    return " ".join(re.sub(r"[^\w.,;:'()%+?!=-]", " ", str(text)[: 4 * longest]).split())[:longest]
