"""Ramps: the curves that multiply an effect's strength and radius, and the beats that play them.

Progress opens an effect as it rises, and closes or collapses it as it falls. A pulse or a flicker
has keys of its own, and multiplies whatever Progress gives.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

from ..errors import SwirlError
from .curves import Curve, curve
from .menus import Shape as Shape
from .parameters import OPENED, RADIUS_RAMP, STRENGTH_RAMP, Menu, Param, ParamType, Unit, check


class Wrap(Menu):
    CLAMP = "clamp", "Clamp", "Stay as they began and ended"
    LOOP = "loop", "Loop", "Start again from the beginning"
    PING_PONG = "ping_pong", "Ping-Pong", "Run back and forth"


class Beat(Menu):
    OPEN = "open", "Open", "The curves that Progress rises along"
    CLOSE = "close", "Close", "The curves that it falls along; at first, Open's backwards"
    COLLAPSE = "collapse", "Collapse", "The curves of a collapse"
    PULSE = "pulse", "Pulse", "The curves of a pulse"
    FLICKER = "flicker", "Flicker", "The curves of a flicker"


# A movement is a beat that plays along Progress. One of them is in force at any time.
MOVEMENTS = (Beat.OPEN, Beat.CLOSE, Beat.COLLAPSE)
PROGRESS = Param("progress", "Progress", "How far open the effect is",
                 1.0, (-1e6, 1e6), (0.0, 1.0), Unit.FACTOR)  # fmt: skip
ACCENTS = {
    beat: replace(PROGRESS, key=f"{beat}_progress", label=beat.choice.label, default=0.0,
                  tooltip=f"How far along its {beat} the effect is")
    for beat in (Beat.PULSE, Beat.FLICKER)
}  # fmt: skip
WRAP = Param("ramp_wrap", "Extrapolation", "What the ramps do before and after their keys",
             Wrap.CLAMP, type=ParamType.ENUM, choices=Wrap.choices())  # fmt: skip
RAMPS = (STRENGTH_RAMP, RADIUS_RAMP)


class Pair(NamedTuple):
    """From the start of a beat to its end."""

    strength: Curve
    radius: Curve


_LEVEL = curve((0, 1), (1, 1))
LEVEL = Pair(_LEVEL, _LEVEL)
_GROW = Pair(
    curve((0, 0), (0.3, 1.35), (0.85, 1), (1, 1)),
    curve((0, 0), (0.22, 0.16), (0.62, 1.06), (0.9, 1), (1, 1)),
)
# For an opening that the shader draws at its full size.
_DRAWN = Pair(curve((0, 0), (0.02, 1), (1, 1)), _LEVEL)
_BIRTH = Pair(
    curve((0, 0), (0.25, 2.5), (0.85, 1), (1, 1)), curve((0, 0), (0.3, 1.2), (0.85, 1), (1, 1))
)
ONCE = Pair(curve((0, 0, "vector"), (0.01, 1, "vector"), (0.95, 1), (1, 0)), _LEVEL)
_GUTTERING = (1, 0.25, 1.2, 0.9, 0.1, 0.55, 0.05, 1.35, 0.7, 0.3, 1.1, 0.8, 1)
_USUAL = {
    Beat.COLLAPSE: Pair(
        curve((0, 1), (0.3, 1.2), (0.7, 2), (0.84, 14), (0.95, 0.6), (1, 0)),
        curve((0, 1), (0.3, 1.08), (0.58, 0.75), (0.76, 0.05), (0.86, 0.45), (1, 0)),
    ),
    Beat.PULSE: Pair(
        curve((0, 1), (0.05, 1), (0.35, 1.9), (0.95, 1), (1, 1)),
        curve((0, 1), (0.05, 1), (0.4, 1.1), (0.95, 1), (1, 1)),
    ),
    Beat.FLICKER: Pair(
        curve(*((round(n / 12, 3), level) for n, level in enumerate(_GUTTERING))),
        curve((0, 1), (0.33, 0.95), (0.5, 0.92), (0.6, 1), (1, 1)),
    ),
}


def opening_curves(is_drawn: bool) -> Pair:
    return _DRAWN if is_drawn else _GROW


@dataclass(frozen=True)
class Ramps:
    """At first an opening, so that Progress does something as soon as it is moved."""

    strength: Curve = _GROW.strength
    radius: Curve = _GROW.radius
    wrap: Wrap = Wrap.CLAMP
    edited: tuple[tuple[Beat, Pair], ...] = ()  # the other beats, where they are not as usual

    def of(self, beat: Beat) -> Pair:
        if beat is Beat.OPEN:
            return Pair(self.strength, self.radius)
        backwards = Pair(self.strength.mirrored, self.radius.mirrored)
        return dict(self.edited).get(beat) or _USUAL.get(beat, backwards)

    def with_beat(self, beat: Beat, pair: Pair) -> Self:
        if beat is Beat.OPEN:
            return replace(self, strength=pair.strength, radius=pair.radius)
        others = replace(self, edited=tuple(item for item in self.edited if item[0] is not beat))
        edited = sorted([*others.edited, (beat, pair)], key=lambda item: item[0])
        return others if pair == others.of(beat) else replace(self, edited=tuple(edited))

    def by_progress(self, movement: Beat) -> Pair:
        """Gives a movement's curves, laid along Progress."""
        if movement is Beat.OPEN or (movement is Beat.CLOSE and movement not in dict(self.edited)):
            return self.of(Beat.OPEN)
        return Pair(*(each.mirrored for each in self.of(movement)))

    def at(
        self,
        progress: float,
        movement: Beat = Beat.OPEN,
        accents: Mapping[Beat, float] | None = None,
    ) -> dict[str, tuple[float, ...]]:
        along = wrapped(progress, self.wrap)
        played = [(self.by_progress(movement), along)]
        played += [(self.of(beat), x) for beat, x in (accents or {}).items()]
        found = {key: math.prod(pair[n](x) for pair, x in played) for n, key in enumerate(RAMPS)}
        found[OPENED] = math.ceil(along) if movement is Beat.COLLAPSE else along
        return {key: (value,) for key, value in found.items()}


def wrapped(along: float, wrap: Wrap) -> float:
    """Brings a number into 0 to 1. A loop reaches its end before it starts again."""
    if wrap is Wrap.PING_PONG:
        return 1 - abs(along % 2 - 1)
    if wrap is Wrap.LOOP:
        return along - math.ceil(along) + 1 if along > 1 else along % 1 if along < 0 else along
    return min(max(along, 0.0), 1.0)


# When, and the value then. It runs evenly from one key to the next.
Keys = Sequence[tuple[float, float]]
# Each accent's keys, and those among the keys of Progress that a collapse starts on.
BeatKeys = Mapping[Beat, Keys]


def movements_of(progress: Keys, collapses: Keys) -> list[tuple[float, Beat]]:
    """Gives each movement of Progress, with the frame on which it starts."""
    starts, found = {frame for frame, _ in collapses}, []
    for (frame, before), (_, after) in pairwise(progress):
        falls = Beat.COLLAPSE if frame in starts else Beat.CLOSE
        if after != before:
            found.append((frame, Beat.OPEN if after > before else falls))
    return found or [(progress[0][0], Beat.OPEN)]


def movement_at(movements: Sequence[tuple[float, Beat]], frame: float) -> Beat:
    return movements[max(bisect_right(movements, frame, key=lambda movement: movement[0]) - 1, 0)][
        1
    ]


def accent_at(keys: Keys, frame: float) -> float:
    """Between two plays it waits at its end."""
    for (start, before), (end, after) in pairwise(keys):
        if start <= frame < end:
            return before + max(after - before, 0) * (frame - start) / (end - start)
    return keys[0 if frame < keys[0][0] else -1][1]


class _Recipe(NamedTuple):
    keys: Keys = ((0.0, 0.0), (1.0, 1.0))  # in fractions of the range
    seconds: float = 2.0


_FALLING = ((0.0, 1.0), (1.0, 0.0))
_RECIPES = {
    Shape.CLOSE: _Recipe(_FALLING, 1.5),
    Shape.OPEN_CLOSE: _Recipe(((0.0, 0.0), (0.35, 1.0), (0.7, 1.0), (1.0, 0.0)), 5.0),
    Shape.PULSE: _Recipe(seconds=1.0),
    Shape.FLICKER: _Recipe(seconds=1.0),
    Shape.COLLAPSE: _Recipe(_FALLING, 1.0),
}
_LAST_FRAME = 1_048_574  # Blender's


def _check_frame(name: str, frame: float) -> None:
    check(Param(name, limits=(-_LAST_FRAME, _LAST_FRAME)), frame)


def usual_end(shape: Shape, frame_start: float, fps: float) -> float:
    _check_frame("frame_start", frame_start)
    return frame_start + max(round(_RECIPES.get(shape, _Recipe()).seconds * fps), 1)


def shaped(
    shape: Shape, existing: Ramps, frame_start: float, frame_end: float, is_drawn: bool
) -> tuple[Ramps, Keys, BeatKeys]:
    """The curves of a ready-made ramp, its keys of Progress, and its other keys, by frame."""
    _check_frame("frame_start", frame_start)
    _check_frame("frame_end", frame_end)
    if frame_end <= frame_start:
        raise SwirlError(
            f"The end frame ({frame_end:g}) must come after the start frame ({frame_start:g})"
        )
    span, fractions = frame_end - frame_start, _RECIPES.get(shape, _Recipe()).keys
    keys = [(frame_start + fraction * span, progress) for fraction, progress in fractions]
    if span >= len(keys) * 2:  # keys on whole frames are easier to edit
        keys[1:-1] = [(round(frame), progress) for frame, progress in keys[1:-1]]
    if shape in (Shape.PULSE, Shape.FLICKER):
        return existing, [], {Beat(shape): keys}
    if shape in (Shape.CLOSE, Shape.COLLAPSE):
        return existing, keys, {Beat.COLLAPSE: keys[:1]} if shape is Shape.COLLAPSE else {}
    curves = _BIRTH if shape is Shape.BIRTH else opening_curves(is_drawn)
    return existing.with_beat(Beat.OPEN, curves), keys, {}


def for_opening(ramps: Ramps, was_drawn: bool, is_drawn: bool) -> Ramps:
    """Curves that the user has left alone follow a change of opening."""
    is_usual = ramps.of(Beat.OPEN) == opening_curves(was_drawn)
    return ramps.with_beat(Beat.OPEN, opening_curves(is_drawn)) if is_usual else ramps
