"""What sparks know of time: a clock, and the state that the effect had when each was born.

That state is sampled on a grid that stands still in time, so that a spark's birthplace does too.
"""

import math
from collections.abc import Callable

from .effect import Effect, Numbers, Uniforms
from .parameters import OPENED, Role, Value, Values

HISTORY = tuple(f"history_{index}" for index in range(10))  # the latest first
# A loop may stretch a life by a quarter. The first sample lies ahead, the last before any birth.
STEP = 1.25 / (len(HISTORY) - 2)
# What lib/sparks.glsl is given beside the effect's uniforms. The frame is the UV square's middle
# and sides, in the world.
UNIFORMS = {**dict.fromkeys((*HISTORY, "frame_center", "frame_u", "frame_v"), 3), "spark_clock": 3}
Number = Value  # a float, or a `Term`


def has_sparks(values: Values) -> bool:
    return bool(values.get("use_sparks"))


def clock(time: Number, origin: Number, length: Number, life: Number) -> tuple[Number, ...]:
    """The time within the loop, its length or 0, and how many steps ahead the first sample lies."""
    steps = time / (life * STEP)
    return time - origin, length, math.floor(steps) + 1 - steps


def sample_time(time: Number, life: Number, index: int) -> Number:
    return (math.floor(time / (life * STEP)) + (1 - index)) * (life * STEP)


def birth_state(effect: Effect, uniforms: Uniforms) -> tuple[float, ...]:
    keys = (effect.roles[Role.RADIUS], effect.roles[Role.STRENGTH], OPENED)
    return tuple(uniforms[key][0] for key in keys)


def history(time: float, life: float, state_at: Callable[[float], tuple[float, ...]]) -> Numbers:
    return {key: state_at(sample_time(time, life, index)) for index, key in enumerate(HISTORY)}
