"""Ramps: two curves that Progress runs along, which multiply an effect's strength and radius."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..errors import SwirlError
from .curves import Curve, curve
from .parameters import RADIUS_RAMP, STRENGTH_RAMP, Menu, Param, ParamType, Unit, check


class Wrap(Menu):
    CLAMP = "clamp", "Clamp", "Stay as they began and ended"
    LOOP = "loop", "Loop", "Start again"
    PING_PONG = "ping_pong", "Ping-Pong", "Run back and forth"


class Shape(Menu):
    OPEN = "open", "Open", "Grow from nothing, overshoot a little and settle"
    CLOSE = "close", "Close", "Run backwards along the curves that the effect has"
    OPEN_CLOSE = "open_close", "Open and Close", "Open, stay for a while, then close"
    BIRTH = "birth", "Birth", "Burst from nothing to a peak, then sink to a steady value"
    PULSE = "pulse", "Pulse", "Swell from the steady value and return to it"


PROGRESS = Param("progress", "Progress", "How far along its ramps the effect is",
                 1.0, (-1e6, 1e6), (0.0, 1.0), Unit.FACTOR)  # fmt: skip
WRAP = Param("ramp_wrap", "Extrapolation", "What the ramps do before and after their keys",
             Wrap.CLAMP, type=ParamType.ENUM, choices=Wrap.choices())  # fmt: skip


@dataclass(frozen=True)
class Ramps:
    """At first an opening, so that Progress does something as soon as it is moved."""

    strength: Curve = curve((0, 0), (0.3, 1.35), (0.85, 1), (1, 1))
    radius: Curve = curve((0, 0), (0.22, 0.16), (0.62, 1.06), (0.9, 1), (1, 1))
    wrap: Wrap = Wrap.CLAMP

    @property
    def curves(self) -> dict[str, Curve]:
        return {STRENGTH_RAMP: self.strength, RADIUS_RAMP: self.radius}

    def at(self, progress: float) -> dict[str, tuple[float, ...]]:
        along = wrapped(progress, self.wrap)
        return {key: (shape(along),) for key, shape in self.curves.items()}


def wrapped(along: float, wrap: Wrap) -> float:
    """Brings a number into 0 to 1. A loop reaches its end before it starts again."""
    if wrap is Wrap.PING_PONG:
        return 1 - abs(along % 2 - 1)
    if wrap is Wrap.LOOP:
        return along - math.ceil(along) + 1 if along > 1 else along % 1 if along < 0 else along
    return min(max(along, 0.0), 1.0)


# When, and Progress then. Progress runs evenly from one key to the next.
Keys = Sequence[tuple[float, float]]


class _Recipe(NamedTuple):
    ramps: Ramps | None  # None keeps the effect's own
    keys: Keys = ((0.0, 0.0), (1.0, 1.0))  # in fractions of the range
    seconds: float = 2.0


_RECIPES = {
    Shape.OPEN: _Recipe(Ramps()),
    Shape.CLOSE: _Recipe(None, ((0.0, 1.0), (1.0, 0.0)), 1.5),
    Shape.OPEN_CLOSE: _Recipe(Ramps(), ((0.0, 0.0), (0.35, 1.0), (0.7, 1.0), (1.0, 0.0)), 5.0),
    Shape.BIRTH: _Recipe(
        Ramps(
            curve((0, 0), (0.25, 2.5), (0.85, 1), (1, 1)),
            curve((0, 0), (0.3, 1.2), (0.85, 1), (1, 1)),
        )
    ),
    Shape.PULSE: _Recipe(
        Ramps(
            curve((0, 1), (0.05, 1), (0.35, 1.9), (0.95, 1), (1, 1)),
            curve((0, 1), (0.05, 1), (0.4, 1.1), (0.95, 1), (1, 1)),
        ),
        seconds=1.0,
    ),
}
_LAST_FRAME = 1_048_574  # Blender's


def _check_frame(name: str, frame: float) -> None:
    check(Param(name, limits=(-_LAST_FRAME, _LAST_FRAME)), frame)


def usual_end(shape: Shape, frame_start: float, fps: float) -> float:
    _check_frame("frame_start", frame_start)
    return frame_start + max(round(_RECIPES[shape].seconds * fps), 1)


def shaped(
    shape: Shape, existing: Ramps, frame_start: float, frame_end: float
) -> tuple[Ramps, Keys]:
    """The curves of a ready-made ramp, and its Progress keys by frame."""
    ramps, fractions, _ = _RECIPES[shape]
    _check_frame("frame_start", frame_start)
    _check_frame("frame_end", frame_end)
    if frame_end <= frame_start:
        raise SwirlError(
            f"The end frame ({frame_end:g}) must come after the start frame ({frame_start:g})"
        )
    span = frame_end - frame_start
    keys = [(frame_start + fraction * span, progress) for fraction, progress in fractions]
    if span >= len(keys) * 2:  # keys on whole frames are easier to edit
        keys[1:-1] = [(round(frame), progress) for frame, progress in keys[1:-1]]
    return replace(ramps or existing, wrap=existing.wrap), keys
