"""A preset, and the same as JSON data. Every key may be left out; none may be unknown."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple, TypeVar

from ..errors import SwirlError, unknown
from . import custom
from .curves import HANDLES, Curve, Point
from .effect import CustomShader, Effect, Kind
from .former_defaults import former_defaults
from .hue import with_recolor
from .menus import POST_PROCESSING
from .parameters import Param, ParamType, Value, Values, check
from .ramps import (
    ONCE,
    PROGRESS,
    WRAP,
    Beat,
    BeatKeys,
    Keys,
    Pair,
    Ramps,
    Wrap,
    for_opening,
    opening_curves,
)
from .registry import as_kind, effect_named
from .timeline import CLOCK, FIRST_FRAME, Timeline, steady

Rows = Sequence[tuple[float, ...]]  # Each is a key: its seconds, and then its value.


class PresetLayer(NamedTuple):
    """One effect of a layered preset. Its seconds count from the start of the whole."""

    preset: "Preset"
    moves: Mapping[str, Rows]  # its location, rotation and scale, and when it is `hidden`
    keys: Mapping[str, Rows]  # of its parameters


@dataclass(frozen=True)
class Preset:
    id: str
    label: str
    description: str
    effect: Effect
    values: Values  # every parameter
    finish: Values  # some of POST_PROCESSING
    ramps: Ramps = field(default_factory=Ramps)
    # In seconds from the start of the scene. One key alone is a Progress that stands still.
    progress: Keys = ((0.0, PROGRESS.default),)
    beats: BeatKeys = field(default_factory=dict)  # in seconds too
    once: float = 0.0  # if not 0, it plays for so many seconds from the frame that it is added on
    # If it has several effects, these are they, and the fields above repeat the first one's look.
    layers: Sequence[PresetLayer] = ()

    def require_single(self) -> None:
        if self.layers:
            raise SwirlError(
                f"{self.label!r} has several effects: add it to a scene, and use its collection"
            )

    @property
    def is_animated(self) -> bool:
        return len(self.progress) > 1 or bool(self.beats)

    def placed(self, on_screen: bool) -> "Preset":
        """The same look as a screen effect, or as a material."""
        self.require_single()
        kind, own = Kind.SCREEN if on_screen else Kind.MATERIAL, self.effect.custom
        effect = custom.effect_for(replace(own, kind=kind)) if own else as_kind(self.effect, kind)
        values = {key: self.values.get(key, default) for key, default in effect.defaults.items()}
        return replace(self, effect=effect, values=values)

    def keys_by_frame(self, start: float, fps: float) -> tuple[Keys, BeatKeys]:
        def by_frame(keys: Keys) -> Keys:
            return [(round(start + seconds * fps, 2), value) for seconds, value in keys]

        return by_frame(self.progress), {beat: by_frame(keys) for beat, keys in self.beats.items()}

    def timeline(self, values: Values | None = None) -> Timeline:
        """`values` are checked, and take the place of the preset's."""
        self.require_single()
        effect = self.effect
        chosen = {**self.values, **with_recolor(effect, effect.checked(values or {}))}
        ramps = for_opening(
            self.ramps, effect.draws_opening(self.values), effect.draws_opening(chosen)
        )
        still = steady(effect, chosen)
        return still.following(ramps, *self.keys_by_frame(FIRST_FRAME, still.fps))


FORMAT = 3
LONGEST_LABEL = 63
MOST_LAYERS = 32
_MOST_POINTS = 1000
_UNMOVED = {"location": (0, 0, 0), "rotation": (0, 0, 0), "scale": (1, 1, 1)}
_SURROGATE = re.compile("[\ud800-\udfff]")
_T = TypeVar("_T")
_TYPE_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
_UNNAMED_EFFECT = "portal"  # what the format means by a preset that names none
_UNNAMED_FORMAT = 2  # fixed, so that such a preset keeps its look when a default changes
_VERSION = Param("format", limits=(1, 1e9), type=ParamType.INT)


def _typed(what: str, value: Value, kind: type[_T]) -> _T:
    # JSON can spell half of a surrogate pair, which is no text to Blender.
    if type(value) is not kind or (isinstance(value, str) and _SURROGATE.search(value)):
        raise SwirlError(f"{what} must be {_TYPE_NAMES[kind]}, not {reprlib.repr(value)}")
    return value


def _object(what: str, value: Value, known: Iterable[str]) -> dict[str, Value]:
    for key in _typed(what, value, dict):
        if key not in known:
            raise unknown(f"{what} key", key, known)
    return dict(value)


def checked_label(name: Value) -> str:
    label = _typed("A preset's name", name, str).strip()
    if not 0 < len(label) <= LONGEST_LABEL:
        raise SwirlError(f"A preset's name must have from 1 to {LONGEST_LABEL} characters")
    if any(letter < " " for letter in label):
        raise SwirlError(f"A preset's name must be one line of text, not {label!r}")
    return label


def _rows(what: str, rows: Value, fewest: int, widths: tuple[int, ...]) -> list[tuple[Value, ...]]:
    """Rows that start with two numbers, of which the first never falls."""
    if not isinstance(rows, list | tuple) or not fewest <= len(rows) <= _MOST_POINTS:
        raise SwirlError(f"{what} must be a list of {fewest} to {_MOST_POINTS} points")
    pair = Param(f"a point of {what}", "", "", (0.0, 0.0), PROGRESS.limits, type=ParamType.VECTOR)
    for row in rows:
        if not isinstance(row, list | tuple) or len(row) not in widths:
            raise SwirlError(f"{pair.key} must be like [0.5, 1], not {reprlib.repr(row)}")
    found = [(*check(pair, row[:2]), *row[2:]) for row in rows]
    if any(after[0] < before[0] for before, after in pairwise(found)):
        raise SwirlError(f"the points of {what} must be in order")
    return found


def checked_curve(name: str, rows: Value) -> Curve:
    points = tuple(Point(*row) for row in _rows(f"the {name} curve", rows, 2, (2, 3)))
    for point in points:
        if point.handle not in HANDLES:
            raise unknown("handle", str(point.handle), HANDLES)
    return Curve(points)


def _keys(what: str, rows: Value) -> Keys:
    return [(seconds, value) for seconds, value in _rows(what, rows, 1, (2,))]


def _ramps(data: Value, is_drawn: bool) -> tuple[Ramps, Keys, BeatKeys]:
    others = list(Beat)[1:]
    given = _object("ramps", data, (*Pair._fields, "wrap", "progress", *others))
    wrap = Wrap.named(WRAP.key, given.get("wrap", Wrap.CLAMP))
    ramps, beats = Ramps(*opening_curves(is_drawn), wrap), dict[Beat, Keys]()
    for beat in Beat:
        own = (
            given
            if beat is Beat.OPEN
            else _object(beat, given.get(beat, {}), (*Pair._fields, "keys"))
        )
        curves = {key: checked_curve(key, own[key]) for key in Pair._fields if key in own}
        ramps = ramps.with_beat(beat, ramps.of(beat)._replace(**curves))
        beats |= (
            {beat: _keys(beat, own["keys"])} if "keys" in own and beat is not Beat.CLOSE else {}
        )
    progress = given.get("progress", PROGRESS.default)
    if not isinstance(progress, list):
        progress = [(0.0, check(PROGRESS, progress))]
    return ramps, _keys("progress", progress), beats


def of_shader(shader: CustomShader) -> Preset:
    """With every default."""
    effect = custom.effect_for(shader)
    return Preset(PurePath(shader.name).stem, effect.label, "", effect, effect.defaults, {})


def _effect_in(given: Values) -> Effect:
    if "shader" not in given:
        return effect_named(_typed("effect", given.get("effect", _UNNAMED_EFFECT), str))
    from .custom import texts  # here, to keep enabling the add-on quick

    return custom.effect_for(texts.from_data(given["shader"]))


def _effect_data(effect: Effect) -> Values:
    from .custom import texts

    return {"shader": texts.to_data(effect.custom)} if effect.custom else {"effect": effect.id}


def of_layers(
    preset_id: str, label: str, description: str, layers: Sequence[PresetLayer]
) -> Preset:
    lead = next((each for each in layers if not each.preset.effect.on_screen), layers[0]).preset
    return Preset(
        preset_id, label, description, lead.effect, lead.values, lead.finish, layers=layers
    )


def _timed(what: str, given: Value, width: int) -> Rows:
    """Keys, or one value that stays."""
    has_keys = isinstance(given, list | tuple) and all(
        isinstance(row, list | tuple) for row in given
    )
    rows = given if has_keys else [(0, *given) if isinstance(given, list | tuple) else (0, given)]
    number = Param(what, limits=PROGRESS.limits)
    found = _rows(what, rows, 1, (width + 1,))
    return [tuple(check(number, part) for part in row) for row in found]


def _layer(data: Value, version: int, preset_id: str) -> PresetLayer:
    given = dict(_typed("a layer", data, dict))
    moves = {key: _timed(key, given.pop(key, rest), 3) for key, rest in _UNMOVED.items()}
    if "hidden" in given:
        moves["hidden"] = _timed("hidden", given.pop("hidden"), 1)
    keyed = _typed("keys", given.pop("keys", {}), dict)
    start = check(Param("start", limits=(0, 3600)), given.pop("start", 0))
    if "layers" in given:
        raise SwirlError("a layer cannot have layers of its own")
    preset = from_data({"format": version, **given}, preset_id)
    keys = {}
    for key, rows in keyed.items():
        if not (param := preset.effect.param(key)).keyable:
            raise SwirlError(f"{key} cannot be keyed")
        keys[key] = _timed(key, rows, param.width)
    if preset.once:
        phase = preset.values["phase"] - start * preset.values[CLOCK]
        progress = [(start, 0.0), (start + preset.once, 1.0)]
        values = {**preset.values, "phase": phase}
        preset = replace(preset, values=values, ramps=Ramps(*ONCE), progress=progress, once=0.0)
    elif start:
        raise SwirlError("start goes with once: the keys of any other layer say when it starts")
    return PresetLayer(preset, moves, keys)


def _layer_data(layer: PresetLayer) -> dict[str, Value]:
    own = {k: v for k, v in to_data(layer.preset).items() if k not in ("format", "description")}
    moves = {
        k: rows[0][1:] if k in _UNMOVED and len(rows) == 1 else rows
        for k, rows in layer.moves.items()
    }
    return {**own, **_tidy(moves), "keys": _tidy(dict(layer.keys))}


def _label_in(given: Values, preset_id: str) -> tuple[str, str]:
    """Gives the label and the description."""
    label = checked_label(_typed("label", given.get("label", preset_id[:LONGEST_LABEL]), str))
    return label, _typed("description", given.get("description", ""), str)


def from_data(data: Value, preset_id: str) -> Preset:
    # The format comes first: a newer one may well have keys that are unknown here.
    version = check(_VERSION, _typed("a preset", data, dict).get("format", _UNNAMED_FORMAT))
    if version > FORMAT:
        raise SwirlError(f"format {version} is newer than this Swirl FX reads: update the add-on")
    if "layers" in data:
        given = _object("preset", data, ("format", "label", "description", "layers"))
        if not 0 < len(_typed("layers", given["layers"], list)) <= MOST_LAYERS:
            raise SwirlError(f"layers must be a list of 1 to {MOST_LAYERS} effects")
        layers = [_layer(each, version, preset_id) for each in given["layers"]]
        return of_layers(preset_id, *_label_in(given, preset_id), layers)
    known = ("format", "label", "description", "effect", "values", "ramps", "finish", "once")
    given = _object("preset", data, (*known, "shader"))
    effect = _effect_in(given)
    stored = effect.checked(_typed("values", given.get("values", {}), dict))
    values = {**effect.defaults, **former_defaults(effect, version), **stored}
    finish = _object("finish", given.get("finish", {}), POST_PROCESSING)
    label, description = _label_in(given, preset_id)
    return Preset(
        preset_id,
        label,
        description,
        effect,
        values,
        {key: check(POST_PROCESSING[key], value) for key, value in finish.items()},
        *_ramps(given.get("ramps", {}), effect.draws_opening(values)),
        check(Param("once", limits=(0, 3600)), given.get("once", 0)),
    )


def to_data(preset: Preset) -> dict[str, Value]:
    """With every value, so that a later change of a default leaves the look alone."""
    ramps, keys = preset.ramps, preset.progress
    head = {"format": FORMAT, "label": preset.label, "description": preset.description}
    if preset.layers:
        return {**head, "layers": [*map(_layer_data, preset.layers)]}
    return {
        **head,
        **_effect_data(preset.effect),
        "values": _tidy(dict(preset.values)),
        "ramps": {
            "strength": _tidy(ramps.strength.points),
            "radius": _tidy(ramps.radius.points),
            "wrap": ramps.wrap,
            "progress": _tidy(keys if len(keys) > 1 else keys[0][1]),
            **{
                beat: _tidy(_beat_data(preset, beat))
                for beat in {*dict(ramps.edited), *preset.beats}
            },
        },
        **({"once": preset.once} if preset.once else {}),
        "finish": _tidy(dict(preset.finish)),
    }


def _tidy(value: Value) -> Value:
    """Without the noise of 32-bit floats."""
    if isinstance(value, dict):
        return {key: _tidy(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_tidy(part) for part in value]
    return float(f"{value:.7g}") if isinstance(value, float) else value


def _beat_data(preset: Preset, beat: Beat) -> dict[str, Value]:
    curves = {name: each.points for name, each in preset.ramps.of(beat)._asdict().items()}
    return curves | ({"keys": preset.beats[beat]} if beat in preset.beats else {})
