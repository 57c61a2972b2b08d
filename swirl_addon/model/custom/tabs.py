"""Shadertoy's tabs, held in one text in which a line such as `// [Buffer A]` starts each."""

import json
import re
from collections.abc import Mapping

from ...errors import CompileError
from ...shaders import Source
from ..parameters import Value
from ..passes import BUFFERS, IMAGE_TAB, Stock

COMMON = "Common"
NAME = re.compile(r"(?<![a-z])(?:image|common|buf(?:fer)?[ _-]?([a-d]))(?![a-z])", re.IGNORECASE)
MARK = re.compile(rf"//\s*\[({NAME.pattern})\]\s*", re.IGNORECASE)
# This is how people mark tabs by hand. It counts only in a text with several main functions.
_LOOSE_MARK = re.compile(rf"/[/*]\W*({NAME.pattern})(?: tab)?\W*", re.IGNORECASE)
_BUFFER_IDS = {"257": 0, "258": 1, "259": 2, "260": 3}
_BUFFER_IDS |= {"4dXGR8": 0, "XsXGR8": 1, "4sXGR8": 2, "XdfGR8": 3}
# Shadertoy names its textures by a hash. Any that is not listed is a photo.
_STOCK_FILES = {
    "f735bee5": Stock.COLOR_NOISE,
    "3083c722": Stock.SMALL_COLOR_NOISE,
    "0c7bf5fe": Stock.GRAY_NOISE,
    "0a405623": Stock.SMALL_GRAY_NOISE,
    "cb49c003": Stock.BLUE_NOISE,
    "85a6d686": Stock.BAYER,
    "ad56fba9": Stock.PEBBLES,
    "e6e5631c": Stock.STARS,
}
_FONT_FILE = "08b42b43"
_STOCK_TYPES = {"cubemap": Stock.SKY, "volume": Stock.VOLUME_NOISE}
_STOCK_TYPES |= {"video": Stock.IMAGE, "webcam": Stock.IMAGE}
_STOCK_TYPES |= {"music": Stock.SOUND, "musicstream": Stock.SOUND, "mic": Stock.SOUND}


def named_in(text: str) -> str | None:
    """Gives the tab that a text names, such as `Buffer A` for "hole_bufA.glsl"."""
    if not (match := NAME.search(text)):
        return None
    return f"Buffer {match[1].upper()}" if match[1] else match[0].title()


def stem_and_tab(name: str) -> tuple[str, str]:
    """Splits a text's name, such as "Hole Buffer A.glsl". With no tab in it, it is Image."""
    stem = re.sub(r"\.[a-z]\w{1,3}$", "", name, flags=re.IGNORECASE)
    tab = IMAGE_TAB
    if match := re.search(rf"(?:{NAME.pattern})\W*$", stem, re.IGNORECASE):
        stem, tab = stem[: match.start()], named_in(match[0]) or IMAGE_TAB
    return " ".join(re.findall(r"[^\W_]+", stem.lower())), tab


def has_tabs(text: str) -> bool:
    return is_export(text) or any(_tab_of_each_line(text))


def _tab_of_each_line(text: str) -> list[str | None]:
    """Lines before the first mark have no tab."""
    lines = text.split("\n")
    has_marks = any(MARK.fullmatch(line.strip()[:200]) for line in lines)
    is_loose = not has_marks and len(re.findall(r"\bvoid\s+mainImage\b", text)) > 1
    tab, found = None, []
    for line in lines:
        if match := (_LOOSE_MARK if is_loose else MARK).fullmatch(line.strip()[:200]):
            tab = named_in(match[1])
        found.append(tab)
    return found if has_marks or set(found) & set(BUFFERS) else [None] * len(lines)


def split(text: str) -> dict[str, str]:
    """Gives each tab in the order in which they run, with Common first. Every other line is blank,
    so that lines keep their numbers. What comes before the first mark is the Image tab if no mark
    names that, and otherwise part of Common."""
    tabs = _tab_of_each_line(text)
    first = COMMON if IMAGE_TAB in tabs else IMAGE_TAB
    lines = [(tab or first, line) for tab, line in zip(tabs, text.split("\n"), strict=True)]
    present = {IMAGE_TAB, *(tab for tab, _ in lines)}
    found = {}
    for name in (COMMON, *BUFFERS, IMAGE_TAB):
        if name in present:
            found[name] = "\n".join(line if tab == name else "" for tab, line in lines)
    return found


def joined(tabs: Mapping[str, str]) -> str:
    """The Image tab comes first, since its head has the credit."""
    names = [name for name in (IMAGE_TAB, COMMON, *BUFFERS) if tabs.get(name, "").strip()]
    return "\n".join(f"// [{name}]\n{tabs[name].rstrip()}\n" for name in names)


def place_of(text: str, line: int) -> tuple[str, int]:
    """Gives the tab that a line of a `joined` text is in, and its number there."""
    tabs = _tab_of_each_line(text)[:line]
    return tabs[-1] or IMAGE_TAB, max(len(tabs) - tabs.index(tabs[-1]) - 1, 1)


def is_export(text: str) -> bool:
    return text.lstrip()[:1] in ("{", "[") and '"renderpass"' in text


def from_export(name: str, text: str) -> tuple[str, str]:
    """Gives the title of Shadertoy's JSON, and its tabs as one text. The files that it names are
    never opened: their names only choose look-alikes."""
    try:
        data = json.loads(text, strict=False)
        if isinstance(data, dict):
            data = data.get("shaders") or [data.get("Shader", data)]
        if len(data) > 1:
            raise CompileError(name, 1, f"it holds {len(data)} shaders: export one at a time")
        return _converted(name, data[0])
    except json.JSONDecodeError as error:
        raise CompileError(name, error.lineno, f"this JSON is wrong: {error.msg}") from None
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        raise CompileError(name, 1, "this JSON is not laid out as Shadertoy exports it") from None


def _converted(name: str, shader: Value) -> tuple[str, str]:
    passes: dict[str, Value] = {}
    for each in shader["renderpass"]:
        if each["type"] == "cubemap":
            raise CompileError(name, 1, "its Cube A tab draws a cube map, which is not supported")
        if each["type"] == "buffer":
            passes[_buffer_name(each)] = each
        elif each["type"] in ("image", "common"):
            passes[each["type"].title()] = each
    writers: dict[str, str] = {}
    for tab in passes.keys() & BUFFERS:
        writers |= {str(output["id"]): tab for output in passes[tab].get("outputs", ())}
    tabs = {}
    for tab, each in passes.items():
        # A channel that the export leaves empty is black, and nothing is to be guessed for it.
        code = "" if tab == COMMON else each["code"] + passes.get(COMMON, {}).get("code", "")
        named = re.findall(r"\biChannel([0-3])\b", Source(name, code).code)
        inputs = {int(number): {"channel": number, "type": "none"} for number in named}
        inputs |= {int(given["channel"]): given for given in each.get("inputs", ())}
        comments = "".join(_channel_comment(inputs[number], writers) for number in sorted(inputs))
        tabs[tab] = comments + re.sub(r"\r\n?", "\n", each["code"])
    info = {
        key: " ".join(str(value).split())[:200] for key, value in shader.get("info", {}).items()
    }
    head = ""
    if "name" in info and "username" in info:
        head = f"// {info['name']}, by {info['username']}.\n"
    if info.get("id", "").isalnum():
        head += f"// https://www.shadertoy.com/view/{info['id']}\n"
    return info.get("name", ""), head + joined(tabs)


def _buffer_name(given: Value) -> str:
    named = named_in(given.get("name", ""))
    return named if named in BUFFERS else BUFFERS[_BUFFER_IDS[str(given["outputs"][0]["id"])]]


def _channel_comment(given: Value, writers: Mapping[str, str]) -> str:
    # The site's export and its API name these two fields differently.
    kind, file = given.get("ctype") or given["type"], given.get("src") or given.get("filepath", "")
    stem = file.rpartition("/")[2][:8]
    if kind == "buffer":
        id = str(given.get("id"))
        source = writers.get(id) or BUFFERS[_BUFFER_IDS[id] if id in _BUFFER_IDS else int(stem[-1])]
    elif kind == "texture":
        stock = Stock.IMAGE if stem == _FONT_FILE else _STOCK_FILES.get(stem, Stock.STONE)
        source = stock.choice.label
    else:
        source = _STOCK_TYPES.get(kind, Stock.NOTHING).choice.label
    sampler = given.get("sampler", {})
    words = [word for key in ("filter", "wrap") if (word := str(sampler.get(key, ""))).isalpha()]
    return f"// iChannel{int(given['channel'])}: {', '.join([source, *words])}\n"
