"""The JSON at the head of an ISF shader."""

import re
from collections.abc import Iterator

from ...glsl.types import NAMED, Mistake, Type
from ..parameters import Value
from ..registry import Table
from .inputs import MOST_ROWS, Input

_TYPES = {"float": "float", "long": "int", "bool": "bool", "event": "bool"}
_TYPES |= {"point2D": "vec2", "color": "vec4"}
_MOST_CHOICES = 128


def _numbers(given: Value) -> list[float]:
    try:
        return [float(part) for part in (given if isinstance(given, list) else [given])]
    except (TypeError, ValueError, OverflowError):
        return []


def _rows(table: Table, key: str) -> list[Table]:
    rows = table.get(key) or []
    if isinstance(rows, dict) and key == "IMPORTED":
        rows = [
            {"NAME": name} | (row if isinstance(row, dict) else {}) for name, row in rows.items()
        ]
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise Mistake(f"{key} must be a list of objects")
    if len(rows) > MOST_ROWS:
        raise Mistake(f"a shader may have {MOST_ROWS} inputs at most")
    return rows


def inputs_in(table: Table, sampler: Type) -> Iterator[Input]:
    passes = _rows(table, "PASSES")
    if passes[1:] or any(p.get("TARGET") for p in passes) or table.get("PERSISTENT_BUFFERS"):
        raise Mistake("multipass shaders and persistent buffers are not supported")
    for row in (
        *_rows(table, "INPUTS"),
        *({"TYPE": "image", **r} for r in _rows(table, "IMPORTED")),
    ):
        name, kind, label = row.get("NAME"), str(row.get("TYPE")), str(row.get("LABEL") or "")
        if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_]\w{0,99}", name, re.ASCII)):
            raise Mistake(f"{str(name)[:40]!r} cannot be the NAME of an input")
        if kind in ("audio", "audioFFT", "cube"):
            what = "cube maps are" if kind == "cube" else "audio is"
            raise Mistake(f"{what} not supported, and '{name}' is of that TYPE")
        if kind == "image":
            yield Input(name, sampler, label=label)
            continue
        if kind not in _TYPES:
            raise Mistake(f"the TYPE of '{name}' is unknown")
        low, high, values = (_numbers(row.get(key)) for key in ("MIN", "MAX", "VALUES"))
        found = Input(name, NAMED[_TYPES[kind]], _numbers(row.get("DEFAULT")), None, label)
        found.is_color, found.ends = (
            kind == "color",
            (min(low), max(high)) if low and high else None,
        )
        if (
            kind == "long"
            and 0 < len(values) <= _MOST_CHOICES
            and all(abs(v) < 1e7 for v in values)
        ):
            labels = row.get("LABELS")
            labels = labels if isinstance(labels, list) and len(labels) == len(values) else values
            found.choices = [(str(text), int(v)) for text, v in zip(labels, values, strict=True)]
        yield found
