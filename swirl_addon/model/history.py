"""The state that an effect had in the recent past, for particles that were born then.

It is sampled on a grid that stands still in time, so that a particle's birthplace does too.
"""

import math

from .effect import Effect, Uniforms
from .parameters import OPENED, Role, Value

HISTORY = tuple(f"history_{index}" for index in range(10))  # the uniforms, the latest first
# The time between two samples, in lives. A loop may stretch a life by a quarter. The first sample
# lies ahead, and the last before any birth.
STEP = 1.25 / (len(HISTORY) - 2)
Number = Value  # a float, or a `Term`


def clock(time: Number, origin: Number, length: Number, life: Number) -> tuple[Number, ...]:
    """The time within the loop, its length or 0, and how many steps ahead the first sample lies."""
    steps = time / (life * STEP)
    return time - origin, length, math.floor(steps) + 1 - steps


def sample_time(time: Number, life: Number, index: int) -> Number:
    """The effect time of that sample of HISTORY."""
    return (math.floor(time / (life * STEP)) + (1 - index)) * (life * STEP)


def birth_state(effect: Effect, uniforms: Uniforms) -> tuple[float, ...]:
    """What one sample holds: the radius, the strength and how far open the effect is."""
    keys = (effect.roles[Role.RADIUS], effect.roles[Role.STRENGTH], OPENED)
    return tuple(uniforms[key][0] for key in keys)
