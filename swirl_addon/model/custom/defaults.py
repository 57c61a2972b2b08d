"""A uniform's default, as people write it in a comment or after its name."""

import re

import numpy as np
from numpy.typing import NDArray

from ...glsl import tree
from ...glsl.types import Mistake, Type

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
START = re.compile(r"\s*(?:=|default\s*[:=]|default(?=\s+[-+.\d(#\[]))\s*", re.IGNORECASE)
_ITEM = rf"(?:{NUMBER}[fFuU]?|true|false)"
_LIST = rf"{_ITEM}(?:\s*,\s*{_ITEM})*"
_IN_BRACKETS = re.compile(rf"(?:[biu]?vec[234]|float|int)?\s*[(\[{{]\s*({_LIST})\s*[)\]}}]", re.I)
_WITH_COMMAS = re.compile(f"({_LIST})", re.IGNORECASE)
_HEX = re.compile(r"#((?:[0-9a-f]{2}){3,4})", re.IGNORECASE)
# What follows a value must not go on with it, as in `1/3`, `2pi` or `2.0 * PI`.
_END = re.compile(r"(?:[;,.](?!\d))?(?![^\s\[;])(?!\s*(?:[*/]|[-+]\s*[\d.(]))")
_OPERATIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


def _number(word: str) -> float:
    word = word.strip().lower()
    return float(word == "true") if word in ("true", "false") else float(word.rstrip("fu"))


def read(text: str, name: str, kind: Type) -> tuple[list[float], str]:
    """Gives the value that the text starts with, and the rest of the text."""
    with_spaces = re.compile(rf"({_ITEM}(?:\s+{_ITEM}){{{max(kind.width - 1, 0)}}})", re.IGNORECASE)
    for form in (_HEX, _IN_BRACKETS, *([with_spaces] if kind.width > 1 else []), _WITH_COMMAS):
        if not (match := form.match(text)) or not (end := _END.match(text, match.end())):
            continue
        if form is _HEX:
            numbers = [byte / 255 for byte in bytes.fromhex(match[1])]
            if (len(numbers), kind.width) == (3, 4):
                numbers.append(1.0)
        else:
            numbers = [_number(word) for word in match[1].replace(",", " ").split()]
        if len(numbers) in (1, kind.width):
            return numbers, text[end.end() :]
    example = ", ".join(("0.5", "1.0", "0.2", "1.0")[: kind.width])
    example = {"bool": "true", "float": example}.get(kind.base, ", ".join("1234"[: kind.width]))
    raise Mistake(f"the default of '{name}' cannot be read: write it as `// = {example}`")


def worked_out(value: tree.Expression) -> NDArray[np.float64] | None:
    """Gives the numbers of an initial value that is plain arithmetic, as `vec3(9, 0, 3) / 9.0`."""
    if (number := tree.number_in(value)) is not None:
        return np.array([float(number)])
    if isinstance(value, tree.Use):
        variable = value.variable
        is_simple = variable.is_const and variable.value and variable.value.depth < 4
        return worked_out(variable.value) if is_simple and variable.value else None
    parts = []
    for arg in value.args:
        if (part := worked_out(arg)) is None:
            return None
        parts.append(part)
    if isinstance(value, tree.Construct) and value.type.width:
        return np.resize(np.concatenate(parts), value.type.width)
    if not (isinstance(value, tree.Operation) and value.type.width):
        return None
    if value.sign == "-" and len(parts) == 1:
        return -parts[0]
    if value.sign not in _OPERATIONS or len(parts) != 2:
        return None
    with np.errstate(all="ignore"):
        return np.asarray(_OPERATIONS[value.sign](*parts))
