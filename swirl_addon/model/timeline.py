"""What an effect does over time, as the uniforms for any frame."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from .effect import Effect, Numbers, Uniforms
from .keyframes import Integral
from .parameters import Value, Values, clamp
from .ramps import Keys, Ramps, Shape, Wrap, shaped, wrapped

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
        return self.effect.to_uniforms(values, {**derived, **phases})

    def following(self, ramps: Ramps, keys: Keys) -> "Timeline":
        """With these curves and Progress keys in place of its own."""
        frames, progresses = np.array(keys, float).T
        first, span = float(frames[0]), float(frames[-1] - frames[0])

        def state(frame: float) -> State:
            values, derived = self.state(frame)
            if span and not first <= frame <= first + span:
                frame = first + span * wrapped((frame - first) / span, ramps.wrap)
            return values, {**derived, **ramps.at(float(np.interp(frame, frames, progresses)))}

        keyed_range = (first, first + span) if span else None
        return replace(self, state=state, ramps=ramps, ramped_range=keyed_range)

    def ramped(self, shape: Shape, frame_start: float, frame_end: float) -> "Timeline":
        """With a ready-made ramp in place of its own, held before and after."""
        existing = replace(self.ramps, wrap=Wrap.CLAMP)
        return self.following(*shaped(shape, existing, frame_start, frame_end))


def steady(effect: Effect, values: Values, fps: float = 24.0) -> Timeline:
    """The timeline of an effect without keys."""
    return Timeline(effect, fps, lambda frame: (values, {}))
