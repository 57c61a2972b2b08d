"""Every effect, by id, from its table. docs/architecture.md describes the format."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from .. import shaders
from ..errors import SwirlError, unknown
from ..shaders import Source
from .effect import Effect, Family, Kind
from .parameters import (
    RADIUS_RAMP,
    STRENGTH_RAMP,
    Choice,
    Param,
    ParamType,
    Role,
    Unit,
    Value,
    check,
)
from .textures import Placeholder, Texture, TextureKind

FOLDER = Path(__file__).parents[1] / "effects"
Table = Mapping[str, Value]
_TEXTURE_TYPES = (TextureKind.NOISE, TextureKind.IMAGE, TextureKind.STRIP)
_USUAL_LIMITS: Table = {ParamType.COLOR: (0.0, 1000.0), Unit.LENGTH: (0.0, 1e5)}  # even pixels
_READERS: dict[str, Callable[[Value], Value]] = {
    "unit": Unit,
    "role": Role,
    "generator": Placeholder,
    "ramp": {"strength": STRENGTH_RAMP, "radius": RADIUS_RAMP}.__getitem__,
    "choices": lambda rows: tuple(Choice(*row) for row in rows),
    **dict.fromkeys(("limits", "slider"), lambda ends: tuple(map(float, ends))),
    **dict.fromkeys(("shown_if", "depends_on"), tuple),
}


@cache
def _shared() -> Table:
    """The parts that a table may use, and the one that each kind brings."""
    parts: Table = json.loads((FOLDER / "shared.json").read_bytes())
    return parts


def _row(key: str, given: Table) -> Param | Texture:
    read = {name: _READERS[name](v) if name in _READERS else v for name, v in given.items()}
    if (kind := read.pop("type", ParamType.FLOAT)) in _TEXTURE_TYPES:
        return Texture(key, kind=TextureKind(kind), **read)
    read.setdefault("limits", _USUAL_LIMITS.get(read.get("unit", kind), (0.0, 1.0)))
    param = Param(key, type=ParamType(kind), **read)
    return replace(param, default=check(param, param.default))


def _rows(layers: Sequence[Table]) -> list[Param | Texture]:
    """In the order that they first appear. Field by field, an earlier layer wins."""
    merged: dict[str, Table] = {}
    for layer in layers:
        for section, rows in layer.get("sections", {}).items():
            for key, row in rows.items():
                merged[key] = {**row, "section": section, **merged.get(key, {})}
    return [_row(key, row) for key, row in merged.items()]


def keys_read_by_code() -> set[str]:
    """The shared keys that mean something to the add-on, whichever effect has them."""
    parts = _shared()
    rows = [row for name in ("time", *Kind) for row in _rows([parts[name]])]
    for row in _rows([*parts.values()]):
        rows += [row] * bool(isinstance(row, Texture) or row.role or not row.keyable)
    uniforms = (part.get("uniforms", ()) for part in parts.values())
    return {row.key for row in rows}.union(*uniforms)


def shared_param(part: str, key: str) -> Param:
    return next(r for r in _rows([_shared()[part]]) if isinstance(r, Param) and r.key == key)


def _with_their_parts(names: Iterable[str]) -> list[str]:
    """Adds the parts that each of these parts uses in turn."""
    found = []
    for name in names:
        found += [name, *_with_their_parts(_shared()[name].get("uses", ()))]
    return list(dict.fromkeys(found))


def _effect(shader: str, kind: Kind, table: Table, source: Source) -> Effect:
    own = table["kinds"][kind]
    parts = [_shared()[name] for name in _with_their_parts([kind, *table.get("uses", ())])]
    overrides = [part["overrides"] for part in parts if "overrides" in part]
    rows = _rows([table, own, *overrides, *parts, _shared()["time"]])
    includes = [name for layer in (*parts, table) for name in layer.get("includes", ())]
    uniforms = (item for layer in (*parts, table) for item in layer.get("uniforms", {}).items())
    return Effect(
        own["id"],
        own["label"],
        kind,
        Family(table.get("family", Family.OTHER)),
        shader,
        sources=(*map(shaders.load, ("lib/common", *includes)), source),
        params=tuple(row for row in rows if isinstance(row, Param)),
        textures=tuple(sorted((r for r in rows if isinstance(r, Texture)), key=_main_first)),
        maps=tuple(table.get("maps", ["motion"])),
        bounded=table.get("bounded", False),
        size=float(table.get("size", 2)),
        extra_uniforms={key: tuple(map(float, rest)) for key, rest in uniforms},
    )


def _main_first(texture: Texture) -> tuple[bool, bool]:
    """The first texture is the one that a user's image replaces by default."""
    return texture.role is not Role.IMAGE, not texture.label or texture.role is Role.FAR_SIDE


def from_table(shader: str, table: Table, source: Source) -> list[Effect]:
    """One effect for each of the table's kinds."""
    try:
        return [_effect(shader, Kind(kind), table, source) for kind in table["kinds"]]
    except (SwirlError, KeyError, TypeError, ValueError) as error:
        raise SwirlError(f"The table of {shader} is wrong: {error!r}") from None


@cache
def effects() -> dict[str, Effect]:
    """By family. An effect that is added here is known everywhere."""
    found = []
    for file in sorted(FOLDER.glob("*/effect.json")):
        shader = file.parent.name
        source = shaders.load(f"effects/{shader}")
        found += from_table(shader, json.loads(file.read_bytes()), source)
    return {e.id: e for e in sorted(found, key=lambda effect: list(Family).index(effect.family))}


def effect_named(name: str) -> Effect:
    if name not in effects():
        raise unknown("effect", name, effects())
    return effects()[name]


def as_kind(effect: Effect, kind: Kind) -> Effect:
    """The same shader as a screen effect, or as a material."""
    for other in effects().values():
        if (other.shader, other.kind) == (effect.shader, kind):
            return other
    place = "bends the whole frame" if effect.on_screen else "is a material"
    raise SwirlError(f"{effect.label} {place}: add it from Add > Swirl FX")
