"""What an effect does over time, as the uniforms for any frame."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from . import history
from .bodies import bodies_of
from .effect import Effect, Numbers, Uniforms
from .keyframes import Integral
from .parameters import Value, Values, clamp
from .ramps import (
    PROGRESS,
    Beat,
    BeatKeys,
    Keys,
    Ramps,
    Shape,
    Wrap,
    accent_at,
    movement_at,
    movements_of,
    shaped,
    wrapped,
)

FIRST_FRAME = 1.0  # effect time is 0 here, wherever the scene's range starts
CLOCK = "time_scale"
RAMP_SAMPLES = 201
State = tuple[Values, Uniforms]
# A float, or a `Term` of the compiler's: drivers and live shaders come from the same arithmetic.
Number = Value


def effect_time(frame: Number, fps: Number, time_scale: Number) -> Number:
    return (frame - FIRST_FRAME) / fps * time_scale


def loop_at(
    time: Number, offset: Number, length: Number, loops: Number
) -> tuple[Number, Number, Number]:
    """The time that phases count from, how long a loop lasts, and the fraction of it that has
    passed. `loops` is 1 or 0."""
    cycles = (time + offset) / length
    whole = math.floor(cycles)
    return loops * whole * length - offset, loops * length, loops * (cycles - whole)


@dataclass(frozen=True)
class Timeline:
    effect: Effect
    fps: float
    # The parameters on a frame, and the ramps' values or other derived uniforms.
    state: Callable[[float], State]
    # For keyed rates: effect time to phase. For a keyed time scale (CLOCK): frame to effect time.
    integrals: Mapping[str, Integral] = field(default_factory=dict)
    scene_time_scale: float = 1.0
    start: float = FIRST_FRAME
    ramped_range: tuple[float, float] | None = None
    ramps: Ramps = field(default_factory=Ramps)  # the curves behind the ramps' values in `state`

    def ramp_frames(self) -> list[float]:
        """Evenly over the ramped range, and close enough to trace the ramps."""
        first, last = self.ramped_range or (self.start, self.start)
        return [first + (last - first) * step / (RAMP_SAMPLES - 1) for step in range(RAMP_SAMPLES)]

    def _number(self, values: Values, key: str) -> float:
        return clamp(self.effect.by_key[key], values[key])

    def clock(self, frame: float, values: Values) -> float:
        """Effect time, in seconds."""
        if CLOCK in self.integrals:
            return self.integrals[CLOCK](frame)
        scale = self._number(values, CLOCK) * max(self.scene_time_scale, 0.0)
        return float(effect_time(frame, self.fps, scale))

    def _traveled(self, key: str, time: float, values: Values) -> float:
        integral = self.integrals.get(key)
        return integral(time) if integral else self._number(values, key) * time

    def uniforms(self, frame: float, loop_length: float | None) -> Numbers:
        """`loop_length` is in effect time; None does not loop."""
        values, derived = self.state(frame)
        time, offset = self.clock(frame, values), self._number(values, "phase")
        origin, length, along = loop_at(time, offset, loop_length or 1.0, float(bool(loop_length)))
        phases: Numbers = {"loop_phase": (along,)}
        for rate in self.effect.rates:
            moments = (time, origin, origin + length)
            now, first, last = (self._traveled(rate.key, moment, values) for moment in moments)
            phases[f"{rate.key}_phase"] = (now - first, 0.0, last - first)
        for body in bodies_of(values):
            if body.lifetime:
                life = self._number(values, body.lifetime.key)
                phases[body.lifetime.clock] = history.clock(time, origin, length, life)
                for index, key in enumerate(history.HISTORY):
                    phases[key] = self._birth_state(history.sample_time(time, life, index), frame)
        return self.effect.to_uniforms(values, {**derived, **phases})

    def _birth_state(self, time: float, now: float) -> tuple[float, ...]:
        """The state at an effect time. `now` is the frame that asks."""
        pace = self.clock(FIRST_FRAME + 1, self.state(now)[0])
        frame = FIRST_FRAME + time / pace if pace > 0 else now
        if clock := self.integrals.get(CLOCK):
            frame = clock.inverse(time)
        uniforms = self.effect.to_uniforms(*self.state(round(frame, 4)))
        return history.birth_state(self.effect, uniforms)

    def with_values(self, **fixed: Value) -> "Timeline":
        def state(frame: float) -> State:
            values, derived = self.state(frame)
            return {**values, **fixed}, derived

        return replace(self, state=state)

    def following(self, ramps: Ramps, keys: Keys, beats: BeatKeys | None = None) -> "Timeline":
        """With these curves, keys of Progress and other keys in place of its own."""
        others, keys = dict(beats or {}), keys or [(self.start, PROGRESS.default)]
        movements = movements_of(keys, others.pop(Beat.COLLAPSE, ()))
        frames, progresses = np.array(keys).T
        animated = [each for each in (keys, *others.values()) if len(each) > 1]
        marks = [frame for each in animated for frame, _ in each]
        first, span = min(marks, default=0.0), max(marks, default=0.0) - min(marks, default=0.0)

        def state(frame: float) -> State:
            values, derived = self.state(frame)
            if span and not first <= frame <= first + span:
                frame = first + span * wrapped((frame - first) / span, ramps.wrap)
            accents = {beat: accent_at(each, frame) for beat, each in others.items()}
            progress = float(np.interp(frame, frames, progresses))
            return values, {**derived, **ramps.at(progress, movement_at(movements, frame), accents)}

        keyed_range = (first, first + span) if span else None
        return replace(self, state=state, ramps=ramps, ramped_range=keyed_range)

    def ramped(self, shape: Shape, frame_start: float, frame_end: float) -> "Timeline":
        """With a ready-made ramp in place of its own, held before and after."""
        existing = replace(self.ramps, wrap=Wrap.CLAMP)
        is_drawn = self.effect.draws_opening(self.state(frame_start)[0])
        return self.following(*shaped(shape, existing, frame_start, frame_end, is_drawn))


def steady(effect: Effect, values: Values, fps: float = 24.0) -> Timeline:
    """The timeline of an effect without keys."""
    return Timeline(effect, fps, lambda frame: (values, {}))
