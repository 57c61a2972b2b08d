"""The JSON at the head of an ISF shader."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping

from ...glsl.types import NAMED, Mistake, Type
from ..parameters import Value
from ..passes import MOST_PASSES, Pass
from ..registry import Table
from .inputs import MOST_ROWS, Input

_TYPES = {"float": "float", "long": "int", "bool": "bool", "event": "bool"}
_TYPES |= {"point2D": "vec2", "color": "vec4"}
_MOST_CHOICES = 128
_NAME = re.compile(r"[A-Za-z_]\w{0,99}", re.ASCII)
# These are all that the formula for a buffer's size may use.
_SIGNS: dict[type, Callable[..., float]] = {ast.Add: operator.add, ast.Sub: operator.sub}
_SIGNS |= {ast.Mult: operator.mul, ast.Div: operator.truediv, ast.USub: operator.neg}
_FUNCTIONS: dict[str, Callable[..., float]] = {"min": min, "max": max, "abs": abs, "round": round}
_FUNCTIONS |= {"floor": math.floor, "ceil": math.ceil, "sqrt": math.sqrt, "pow": math.pow}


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


def passes(table: Table) -> list[Pass]:
    """Gives its PASSES, with no GLSL yet. A shader that draws once and keeps nothing has none."""
    rows = _rows(table, "PASSES")
    if len(rows) > MOST_PASSES:
        raise Mistake(f"a shader may have {MOST_PASSES} passes at most")
    # The first version of the format lists them apart, with or without their settings.
    persistent = table.get("PERSISTENT_BUFFERS") or {}
    if isinstance(persistent, list):
        persistent = {str(name): {} for name in persistent}
    if not isinstance(persistent, dict) or not all(
        isinstance(v, dict) for v in persistent.values()
    ):
        raise Mistake("PERSISTENT_BUFFERS must be a list of names")
    found = []
    for index, given in enumerate(rows):
        target = given.get("TARGET") or ""
        if target and not (isinstance(target, str) and _NAME.fullmatch(target)):
            raise Mistake(f"{str(target)[:40]!r} cannot be the TARGET of a pass")
        row = {key.upper(): value for key, value in (persistent.get(target, {}) | given).items()}
        size = str(row.get("WIDTH") or "$WIDTH"), str(row.get("HEIGHT") or "$HEIGHT")
        is_float = bool(row.get("FLOAT")) or not target
        is_persistent = bool(row.get("PERSISTENT")) or target in persistent
        found.append(Pass((), (), target, index, size, is_float, is_persistent))
    return found if len(found) > 1 or any(each.target for each in found) else []


def buffer_named(target: str) -> str:
    """Keeps a TARGET such as "image" apart from the stock of that name."""
    return f"Buffer {target}"


def evaluated(formula: str, names: Mapping[str, float]) -> float:
    """Works out the WIDTH or HEIGHT of a pass. What has no result, as a division by 0, gives 1."""

    def value(node: ast.expr) -> float:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return float(number)
            case ast.Name(id=name) if name in names:
                return names[name]
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _SIGNS:
                return _SIGNS[type(sign)](value(left), value(right))
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _SIGNS:
                return _SIGNS[type(sign)](value(operand))
            case ast.Call(func=ast.Name(id=name), args=args) if name in _FUNCTIONS:
                return float(_FUNCTIONS[name](*map(value, args)))
        raise SyntaxError

    try:
        found = value(ast.parse(formula.strip()[:200], mode="eval").body)
    except (SyntaxError, TypeError):
        raise Mistake(f"the size {formula[:40]!r} of a pass cannot be worked out") from None
    except (ArithmeticError, ValueError):
        return 1.0
    return found if math.isfinite(found) else 1.0


def inputs_in(table: Table, sampler: Type) -> Iterator[Input]:
    for target in dict.fromkeys(each.target for each in passes(table) if each.target):
        yield Input(target, sampler)
    for row in (
        *_rows(table, "INPUTS"),
        *({"TYPE": "image", **r} for r in _rows(table, "IMPORTED")),
    ):
        name, kind, label = row.get("NAME"), str(row.get("TYPE")), str(row.get("LABEL") or "")
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            raise Mistake(f"{str(name)[:40]!r} cannot be the NAME of an input")
        if kind in ("audio", "audioFFT"):
            raise Mistake(f"audio is not supported, and '{name}' is of that TYPE")
        if kind in ("image", "cube"):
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
