"""The running integral of a keyed rate, in a form that an F-curve can hold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]
# Points must stay this far apart, plus this fraction of x, to be told apart in an F-curve.
NEAREST, _NEAREST_SHARE = 1e-6, 1e-6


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
