"""A take: what one effect does over time, as evenly spaced samples."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.bodies.base import OPEN_AIR
from ..model.effect import Uniforms
from ..model.keyframes import Samples
from ..model.parameters import OPENED
from ..model.ramps import RAMPS, Ramps
from ..model.timeline import Timeline

# This turns Blender's axes, where z is up, into those of Godot and three.js, where y is.
Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], float)
_SAMPLES_A_FRAME, _MOST_SAMPLES = 2, 4000


class OwnMesh(NamedTuple):
    """A mesh of the user's that carries the effect, with a row for each corner of a triangle."""

    places: Samples
    uvs: Samples


@dataclass(frozen=True)
class Take:
    """Each array has a row for each of `frames`."""

    frames: Samples
    step: float  # The samples lie this many seconds apart.
    curves: Ramps  # These open and close an effect whose keys do not.
    ramps: Samples  # the strength, the radius, and how far open it is
    values: Mapping[str, Samples]  # of each parameter that can be keyed
    clock: Samples
    phases: Mapping[str, Samples]  # how far each keyed speed has traveled
    # With y up. A surface faces its own +z, and has its table's size at a scale of 1.
    matrices: Samples
    shown: NDArray[np.bool_]
    floor: float | None = None  # the height at which sparks bounce
    room: float = OPEN_AIR  # the distance to a wall behind, in the effect's units
    mesh: OwnMesh | None = None
    derived: Mapping[str, float] = field(default_factory=dict)  # what that mesh gives the shader


def frames_between(first: float, last: float) -> Samples:
    """Keys on whole frames are among them, unless the range is very long."""
    intervals = math.ceil((last - first) * _SAMPLES_A_FRAME - 1e-6)
    end = first + intervals / _SAMPLES_A_FRAME
    return np.linspace(first, end, min(intervals, _MOST_SAMPLES) + 1)


def ramp_row(derived: Uniforms) -> list[float]:
    return [derived.get(key, (1.0,))[0] for key in (*RAMPS, OPENED)]


def take_of(timeline: Timeline, frames: Samples | None = None) -> Take:
    """Samples an effect that stands at the origin, by default over the keys of its ramps."""
    if frames is None:
        frames = frames_between(*timeline.ramped_range or (timeline.start, timeline.start))
    states = [timeline.state(float(frame)) for frame in frames]
    values = {}
    for param in (param for param in timeline.effect.params if param.keyable):
        rows = np.array([state[param.key] for state, _ in states], float).reshape(len(frames), -1)
        values[param.key] = np.clip(rows, *param.limits)
    clock = np.array([timeline.clock(f, s[0]) for f, s in zip(frames, states, strict=True)])
    keyed_rates = (rate.key for rate in timeline.effect.rates if rate.key in timeline.integrals)
    interval = frames[1] - frames[0] if len(frames) > 1 else 1 / _SAMPLES_A_FRAME
    return Take(
        frames,
        float(interval / timeline.fps),
        timeline.ramps,
        np.array([ramp_row(derived) for _, derived in states]),
        values,
        clock,
        {key: np.array([*map(timeline.integrals[key], clock)]) for key in keyed_rates},
        np.tile(np.eye(4), (len(frames), 1, 1)),
        np.ones(len(frames), bool),
    )


def scales_of(matrices: Samples) -> Samples:
    """A mirrored matrix has a negative scale along x."""
    scales = np.linalg.norm(matrices[:, :3, :3], axis=1)
    scales[:, 0] *= np.where(np.linalg.det(matrices[:, :3, :3]) < 0, -1, 1)
    return np.asarray(scales)


def without_scale(matrices: Samples) -> Samples:
    """Gives the nearest matrices that only turn and move."""
    signs = np.where(scales_of(matrices) < 0, -1, 1)[:, None]
    left, _, right = np.linalg.svd(matrices[:, :3, :3] * signs + 1e-12 * np.eye(3))
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    rigid = matrices.copy()
    rigid[:, :3, :3] = left @ right
    return rigid


def rotations_of(matrices: Samples) -> Samples:
    """Gives quaternions as x, y, z and w. Each lies on the same side as the one before it."""
    found = [np.array([0.0, 0.0, 0.0, 1.0])]
    for turn in without_scale(matrices)[:, :3, :3]:
        # This is four times the quaternion's outer product, so each row is a multiple of it.
        axis = (turn - turn.T)[(2, 0, 1), (1, 2, 0)]
        outer = np.empty((4, 4))
        outer[:3, :3] = turn + turn.T + (1 - turn.trace()) * np.eye(3)
        outer[3], outer[:3, 3] = (*axis, 1 + turn.trace()), axis
        row = outer[outer.diagonal().argmax()]
        found.append(row / math.copysign(np.linalg.norm(row), row @ found[-1]))
    return np.array(found[1:])
