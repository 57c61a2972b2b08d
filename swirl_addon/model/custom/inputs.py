"""What a shader lets its user set, as the rows of a table."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ... import shaders
from ...glsl import tree
from ...glsl.types import NAMED, Mistake, Type
from ..parameters import Value
from ..registry import Table, keys_read_by_code
from ..srgb import from_srgb
from . import defaults
from .defaults import NUMBER as _NUMBER
from .texts import as_label

NO_LIMIT = 1e6
MOST_ROWS, MOST_IMAGES = 128, 8
_LITERAL = re.compile(rf"\(?(?:(i?vec[234])\(([^()]*)\)|({_NUMBER})[fF]?)\)?")
_RANGE = re.compile(rf"\[\s*({_NUMBER})\s*,\s*({_NUMBER})\s*\]")
_COLOR_WORDS = re.compile(r"col(ou?r|$|_)|tint|background|^bg|rgb")
# What live shaders call their own parameters, and what Cycles keeps on a material or an object.
_TAKEN = "uv progress exposure auto_play ramp_seconds tone_map time position normal origin clock "
_TAKEN += "cycles cycles_visibility"
# The GLSL that is joined to an effect's, and has uniforms of its own.
_JOINED = "custom/effect custom/formats custom/substitutes passes/frame passes/maps passes/solid "
_JOINED += "lib/camera lib/lens lib/depth playback/live playback/color playback/object"
_TAKEN_FORM = re.compile(
    r"(swirl|fx|gl|view|object)_.*|.*_(phase|texel|mean|storage|stored|repeat)"
)


@dataclass
class Input:
    name: str
    type: Type
    default: Sequence[float] = ()
    ends: tuple[float, float] | None = None
    label: str = ""
    tooltip: str = ""
    is_color: bool | None = None  # None leaves it to its name
    choices: Sequence[tuple[str, int]] = field(default_factory=list)
    bounds_a_loop: bool = False


def literal(text: str) -> tuple[Type, list[float]] | None:
    """Of a number, or a vector of numbers."""
    text = "".join(text.split())[:200]
    if text in ("true", "false"):
        return NAMED["bool"], [float(text == "true")]
    if not (match := _LITERAL.fullmatch(text)):
        return None
    parts = [part.rstrip("fF") for part in (match[3] or match[2]).split(",")]
    if not all(re.fullmatch(_NUMBER, part) for part in parts):
        return None
    kind = NAMED[match[1] or ("int" if parts[0].lstrip("+-").isdigit() else "float")]
    return (kind, [*map(float, parts)]) if len(parts) in (1, kind.width) else None


def numbers_in(value: tree.Expression | None) -> list[float]:
    """Empty unless it is a plain number, or a vector of them."""
    if not value or not value.type.width:
        return []
    args = value.args if isinstance(value, tree.Construct) and value.type.width > 1 else [value]
    numbers = [tree.number_in(arg) for arg in args]
    return [] if None in numbers else [float(number or 0) for number in numbers]


def annotated(given: Input, line: str, is_strict: bool, is_from_0_2: bool) -> Input:
    """From the comment after its name: `// = 0.5 [0, 2] What it does`. If `is_strict`, a default
    that cannot be read is refused."""
    after = re.split(rf"\b{given.name}\b", line[:2000], maxsplit=1)[-1]
    if not (comment := shaders.COMMENT.search(after)):
        return given
    text = comment[0][2:].removesuffix("*/")
    if is_from_0_2:
        if match := re.match(r"\s*=\s*(\w+\s*\([^()]*\)|[^\s;[]+);?", text):
            given.default = found[1] if (found := literal(match[1])) else given.default
            text = text[match.end() :]
    elif given.type.width and (start := defaults.START.match(text)):
        try:
            given.default, text = defaults.read(text[start.end() :], given.name, given.type)
        except Mistake:
            if is_strict:
                raise
    if match := _RANGE.search(text):
        given.ends, text = (float(match[1]), float(match[2])), text.replace(match[0], "")
    given.tooltip = text
    return given


@cache
def _reserved() -> frozenset[str]:
    used = (re.findall(r"\b[ut]_([a-z]\w*)", shaders.load(name).text) for name in _JOINED.split())
    return frozenset((*keys_read_by_code(), *_TAKEN.split())).union(*used)


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name[:40])
    return "_".join(re.findall("[a-z0-9]+", spaced.lower()))


def _numbered(stem: str, taken: Iterable[str]) -> str:
    known = set(taken)
    return next(k for n in range(1, len(known) + 2) if (k := stem + f"_{n}" * (n > 1)) not in known)


def _finite(number: float) -> float:
    return min(max(number, -1e30), 1e30) if not math.isnan(number) else 0.0


class Rows:
    """`in_srgb` if the shader works in display-encoded color."""

    def __init__(self, taken: Iterable[str], in_srgb: bool) -> None:
        self.rows: dict[str, Table] = {}
        self._added: dict[object, tuple[str, str]] = {}  # the key of each input, and its GLSL
        self._taken, self._in_srgb = {*taken, *_reserved()}, in_srgb

    def key_for(self, name: str) -> str:
        if len(self.rows) >= MOST_ROWS:
            raise Mistake(f"a shader may have {MOST_ROWS} inputs at most")
        stem = _words(name)
        stem = f"my_{stem}_value" if _TAKEN_FORM.fullmatch(stem) else stem
        stem = stem if stem[:1].isalpha() else f"value_{stem}".rstrip("_")
        self._taken.add(key := _numbered(stem, self._taken))
        return key

    def _row_of(self, given: Input) -> tuple[str, str]:
        """Tabs that have the same input share its row."""
        identity = given.name, given.type, tuple(given.default)
        if identity not in self._added:
            key = self.key_for(given.name)
            self._added[identity] = key, self._new_row(key, given)
        return self._added[identity]

    def key_of(self, given: Input) -> str:
        return self._row_of(given)[0]

    def add(self, given: Input) -> str:
        """Gives the GLSL that reads it."""
        return self._row_of(given)[1]

    def _new_row(self, key: str, given: Input) -> str:
        kind = given.type
        if not kind.width or (kind.base == "bool" and kind.width > 1):
            raise Mistake(f"'{given.name}' is a {kind.name}, which cannot be a slider")
        label = as_label(given.label) or _words(given.name).replace("_", " ").title() or "Value"
        tooltip = as_label(given.tooltip, 200) or f"{as_label(given.name)} in the shader"
        default = np.resize([*map(_finite, given.default)] or [0.0], kind.width).tolist()
        row: dict[str, Value] = {"label": label, "tooltip": tooltip}
        self.rows[key] = row
        if kind.base == "bool":
            row |= {"type": "bool", "default": bool(default[0])}
            return f"(u_{key} == ON)"
        if given.choices:
            return _as_menu(row, key, given.choices, default[0])
        is_color = given.is_color
        if is_color is None:
            is_color = bool(_COLOR_WORDS.search(key)) and kind.base == "float"
        if is_color and kind.width > 2 and 0 <= min(default) <= max(default) <= 10:
            rgb = from_srgb(np.array(default[:3])).tolist() if self._in_srgb else default[:3]
            row |= {"type": "color", "default": rgb, "slider": (0, 1)}
            text = f"fx_to_srgb(u_{key})" if self._in_srgb else f"u_{key}"
        else:
            text = _as_numbers(row, key, given, default)
        if kind.width == 4:
            fourth = "Alpha" if is_color else "W"
            ends = (0.0, 1.0) if is_color else given.ends
            last = Input(
                f"{key}_{fourth}", NAMED["float"], default[3:], ends, f"{label} {fourth}", tooltip
            )
            text = f"vec4({text}, {self.add(last)})"
        return text if kind.base == "float" else f"{kind.name}(floor({text} + 0.5))"


def _as_menu(
    row: dict[str, Value], key: str, listed: Sequence[tuple[str, int]], default: float
) -> str:
    ids: list[str] = []
    for label, _ in listed:
        ids.append(_numbered(_words(label) or "choice", ids))
    numbers = [number for _, number in listed]
    choices = [(id, as_label(label) or id, "") for id, (label, _) in zip(ids, listed, strict=True)]
    chosen = ids[numbers.index(int(default)) if default in numbers else 0]
    row |= {"type": "enum", "choices": choices, "default": chosen}
    terms = (f"int(u_{key} == {index}.0) * {number}" for index, number in enumerate(numbers))
    return f"({' + '.join(terms)})"


def _as_numbers(row: dict[str, Value], key: str, given: Input, default: Sequence[float]) -> str:
    is_whole, width = given.type.is_whole, given.type.width
    most = 1e9 if is_whole else 1e30
    default = [min(max(round(n) if is_whole else n, -most), most) for n in default]
    size = max(map(abs, default))
    if given.ends and given.ends[0] != given.ends[1]:
        ends = [min(max(_finite(end), -most), most) for end in given.ends]
        limits = slider = min(*ends, *default), max(*ends, *default)
    else:
        reach = 2 * size or (10 if is_whole else 1)
        slider = -min(reach, most) * (min(default) < 0), min(reach, most)
        # Nodes hold every turn that a loop could take.
        limit = max(2 * size, 8) if given.bounds_a_loop else max(NO_LIMIT, min(reach, most))
        limits = -limit * (given.type.base != "uint"), limit
        slider = max(slider[0], limits[0]), min(slider[1], limit)
    shown = default[:3] if width > 1 else default[0]
    row |= {"default": shown, "limits": limits, "slider": slider}
    row["type"] = "vector" if width > 1 else "int" if is_whole else "float"
    # Said again in the GLSL, where the compiler looks for a loop's bound.
    is_narrow = width == 1 and limits[1] < NO_LIMIT
    return (
        f"clamp(u_{key}, {float(limits[0])!r}, {float(limits[1])!r})" if is_narrow else f"u_{key}"
    )
