"""The table at the head of a shader in our own form. Unlike a built-in one it may be wrong."""

import re
from pathlib import Path

from ... import shaders
from ...errors import SwirlError
from ...glsl.types import Mistake
from ...shaders import Source
from ..effect import Effect, Kind
from ..parameters import Param, ParamType, Role, Value
from ..registry import Table, from_table
from ..textures import Texture
from .texts import as_label

_KEY = re.compile(r"(?!swirl_)[a-z][a-z0-9]*(_[a-z0-9]+)*")
_WORDS = {"label": 48, "tooltip": 200}


def _plain(value: Value, field: str = "") -> Value:
    if field == "sections":
        return {as_label(title): _plain(rows) for title, rows in value.items()}
    if isinstance(value, dict):
        return {key: _plain(part, key) for key, part in value.items()}
    if field == "choices":
        return [(id, as_label(label), as_label(tip, 200)) for id, label, tip in value]
    if field == "includes":
        folder = Path(shaders.__file__).parent
        known = {f"{file.parent.name}/{file.stem}" for file in folder.glob("*/*.glsl")}
        if not known.issuperset(value):
            raise Mistake("includes may name only the add-on's own GLSL")
    return as_label(value, _WORDS[field]) if field in _WORDS else value


def _is_sound(row: Param | Texture, effect: Effect) -> bool:
    names = [row.key, *(f"a_{choice.id}" for choice in getattr(row, "choices", ()))]
    needed = (*row.shown_if[:1], *getattr(row, "depends_on", ()))
    if not all(len(n) <= 44 and _KEY.fullmatch(n) for n in names) or set(needed) - {*effect.by_key}:
        return False
    if isinstance(row, Texture):
        return (
            row.pixels(effect.defaults).ndim == 3 if row.depends_on else row.role != Role.STRENGTH
        )
    is_number = row.type in (ParamType.FLOAT, ParamType.INT)
    has_ends = all(
        len(ends) == 2 and ends[0] <= ends[1] for ends in (row.limits, row.slider) if ends
    )
    fits = row.width in (2, 3) if row.type is ParamType.VECTOR else row.width in (1, 3)
    return has_ends and fits and (is_number or not (row.rate or row.ramp))


def checked(table: Table, kind: Kind | None, shader: str) -> tuple[Table, Kind]:
    """With one kind."""
    try:
        table = _plain(table)
        kinds = table.get("kinds") or {kind or Kind.MATERIAL: {}}
        kind = kind or Kind(next(iter(kinds)))
        if kind not in kinds:
            raise Mistake(f"its table has no kind '{kind}'")
        table = {**table, "kinds": {kind: {"id": "", "label": "", **kinds[kind]}}}
        [effect] = from_table(shader, table, Source("", ""))
        rows: tuple[Param | Texture, ...] = (*effect.params, *effect.textures)
        wrong = [row.key for row in rows if not _is_sound(row, effect)]
        wrong += [
            k
            for k, v in effect.extra_uniforms.items()
            if not _KEY.fullmatch(k) or not 0 < len(v) < 4
        ]
    except SwirlError as error:
        raise Mistake(str(error).replace(f" of {shader}", "")) from None
    except (
        TypeError,
        ValueError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise Mistake(f"The table is wrong: {error!r}") from None
    if wrong:
        raise Mistake(f"The table's row {wrong[0][:44]!r} is wrong")
    return table, kind
