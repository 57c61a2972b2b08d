"""Bezier keys for a sampled animation, or for the running integral of a keyed rate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .curves import Curve

Samples = NDArray[np.float64]
# Points must stay this far apart, plus this fraction of x, to be told apart in an F-curve.
NEAREST, _NEAREST_SHARE = 1e-6, 1e-6
_STEP = 1e-2  # frames, for measuring a slope


def _fewest(y: Samples, tolerance: float, between: Callable[[int, int], Samples]) -> list[int]:
    """Indices to keep, so that `between(first, last)` stays near the samples that it spans."""

    def error(first: int, last: int) -> Samples:
        return np.abs(between(first, last) - y[first : last + 1])

    # A hold keeps both of its ends, or it would drift.
    level = np.diff(y) == 0
    fixed = [0, *(1 + np.flatnonzero(level[1:] != level[:-1])).tolist(), len(y) - 1]
    kept, spans = set(fixed), list(pairwise(fixed))
    while spans:
        first, last = spans.pop()
        if last - first > 1 and (errors := error(first, last)).max() > tolerance:
            kept.add(worst := first + 1 + int(errors[1:-1].argmax()))
            spans += [(first, worst), (worst, last)]
    found = sorted(kept)
    for index in range(len(found) - 2, 0, -1):
        needed = error(found[index - 1], found[index + 1]).max() > tolerance
        if not (needed or found[index] in fixed):
            del found[index]
    return found


def linear_keys(x: Samples, y: Samples, tolerance: float) -> list[tuple[float, float]]:
    def between(first: int, last: int) -> Samples:
        return np.interp(x[first : last + 1], x[[first, last]], y[[first, last]])

    return [(float(x[index]), float(y[index])) for index in _fewest(y, tolerance, between)]


def bezier_keys(value: Callable[[float], float], x: Samples, fraction: float) -> Samples:
    """Keys × (left handle, key, right handle) × (frame, value), on some of the frames `x`.
    On all of them the error is within `fraction` of the largest value."""
    early, y, late = (np.array([value(at + nudge) for at in x]) for nudge in (-_STEP, 0, _STEP))
    # Next to a jump, a slope would send the handle far off.
    steepest = 3 * np.ptp(y) / np.diff(x).min()
    slopes = np.array([y - early, late - y]) / _STEP
    before, after = np.where(np.abs(slopes) > steepest, 0, slopes)

    def between(first: int, last: int) -> Samples:
        span, rise = x[last] - x[first], y[last] - y[first]
        t = (x[first : last + 1] - x[first]) / span
        bend = (1 - t) * (after[first] * span - rise) + t * (rise - before[last] * span)
        return np.asarray(y[first] + t * rise + t * (1 - t) * bend)

    kept = _fewest(y, fraction * float(np.abs(y).max()), between)
    return with_handles(x[kept], y[kept], before[kept], after[kept])


def swept(curve: Curve, keys: Sequence[tuple[float, float]]) -> Samples | None:
    """The curve's own points as Bezier keys, for Progress keys that are all 0 or 1."""
    shape = curve.bezier
    spans_all = curve.points[0].x == 0 and curve.points[-1].x == 1
    if (
        not spans_all
        or min(map(curve, np.linspace(0, 1, 65))) < 0
        or {p for _, p in keys} != {0, 1}
    ):
        return None
    found: list[Samples] = []
    for (start, before), (end, after) in pairwise(keys):
        if before == after:
            level = np.full(2, curve(before))
            part = with_handles(np.array([start, end]), level, np.zeros(2), np.zeros(2))
        elif before < after:
            part = shape * (end - start, 1) + (start, 0)
        else:
            part = shape[::-1, ::-1] * (start - end, 1) + (end, 0)
        if found:
            part[0, 0] = found.pop()[0]
        found += list(part)
    return np.array(found)


def with_handles(x: Samples, y: Samples, slope_before: Samples, slope_after: Samples) -> Samples:
    """Bezier keys that have these slopes, and run evenly in x."""
    third = np.diff(x, prepend=x[0] - 1, append=x[-1] + 1) / 3
    arms = ((-third[:-1], slope_before), (0.0, 0.0), (third[1:], slope_after))
    return np.stack([np.stack([x + run, y + run * slope], axis=1) for run, slope in arms], axis=1)


@dataclass(frozen=True)
class Integral:
    """Cubic between its points and straight beyond them. Slopes may differ across a point."""

    x: Samples
    y: Samples
    slope_before: Samples
    slope_after: Samples

    def __call__(self, x: float) -> float:
        if x <= self.x[0]:
            return float(self.y[0] + (x - self.x[0]) * self.slope_before[0])
        if x >= self.x[-1]:
            return float(self.y[-1] + (x - self.x[-1]) * self.slope_after[-1])
        i = int(np.searchsorted(self.x, x, side="right")) - 1
        span, rise = self.x[i + 1] - self.x[i], self.y[i + 1] - self.y[i]
        t = (x - self.x[i]) / span
        bend = (1 - t) * (self.slope_after[i] * span - rise) + t * (
            rise - self.slope_before[i + 1] * span
        )
        return float(self.y[i] + t * rise + t * (1 - t) * bend)

    def inverse(self, y: float) -> float:
        """Of one that never falls, and near enough."""
        if self.y[0] <= y <= self.y[-1]:
            return float(np.interp(y, self.y, self.x))
        end, slope = (0, self.slope_before[0]) if y < self.y[0] else (-1, self.slope_after[-1])
        return float(self.x[end] + (y - self.y[end]) / max(slope, 1e-9))

    @classmethod
    def through(cls, keys: Sequence[tuple[float, float]]) -> Self:
        """Straight between the keys, and level beyond them."""
        x, y = np.array(keys).T
        slopes = np.diff(y) / np.diff(x)
        return cls(x, y, np.append(0, slopes), np.append(slopes, 0))


def integrate(rate: Callable[[float], float], frames: Samples, x: Samples, zero: float) -> Integral:
    """The integral of `rate(frame)` over `x`, which is given at `frames` and never falls.
    It is 0 at `x == zero`. Keys of the rate must lie on `frames`."""

    def at(fraction: float) -> Samples:
        return np.array([rate(frame) for frame in frames[:-1] + fraction * np.diff(frames)])

    # Two-point Gauss quadrature: exact for cubics, and it never samples a step itself.
    early, late = at(0.5 - 0.5 / np.sqrt(3)), at(0.5 + 0.5 / np.sqrt(3))
    mean, tilt = (early + late) / 2, (late - early) * np.sqrt(3) / 2
    # A slope outside these bounds would make a rate that stops overshoot and run backwards.
    tilt = np.where(early * late >= 0, np.clip(tilt, -np.abs(mean), np.abs(mean)), tilt)
    y = np.concatenate([[0.0], np.cumsum(mean * np.diff(x))])
    before = np.concatenate([[rate(frames[0] - 1)], mean + tilt])
    after = np.concatenate([mean - tilt, [rate(frames[-1] + 1)]])
    # A pause maps many frames to one x: keep the slope into the first and out of the last.
    first = np.flatnonzero(np.diff(x, prepend=-np.inf) > NEAREST + _NEAREST_SHARE * np.abs(x))
    last = np.append(first[1:], len(x)) - 1
    unshifted = Integral(x[first], y[first], before[first], after[last])
    return Integral(unshifted.x, unshifted.y - unshifted(zero), before[first], after[last])
