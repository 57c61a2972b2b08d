"""A ramp's curve, with the shape that Blender's curve widget gives its points."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

HANDLES = ("auto", "auto_clamped", "vector")
# Blender's automatic handles reach 1 / 2.5614 of the way to their neighbors.
_AUTO_SPAN = 2.5614
_MOST_STEPS, _TOLERANCE = 40, 1e-12  # of the search for a place on a span

Places = NDArray[np.float64]


class Point(NamedTuple):
    x: float
    y: float
    handle: str = "auto_clamped"


@dataclass(frozen=True)
class Curve:
    """Two points or more, from left to right. Level beyond the ends."""

    points: tuple[Point, ...]

    @cached_property
    def bezier(self) -> Places:
        """Points × (left handle, point, right handle) × (x, y)."""
        places = np.array([point[:2] for point in self.points], float)
        padded = np.vstack([2 * places[0] - places[1], places, 2 * places[-1] - places[-2]])
        last = len(places) - 1
        triples = np.array(
            [
                _with_handles(padded[index : index + 3], point.handle, 0 < index < last)
                for index, point in enumerate(self.points)
            ]
        )
        for end, neighbor, inward in ((0, 1, 2), (last, last - 1, 0)) if last > 1 else ():
            if self.points[end].handle == "auto":
                _aim(triples[end], inward, triples[neighbor, 2 - inward])
        for index in range(last):
            _keep_single_valued(triples[index], triples[index + 1])
        return triples

    @cached_property
    def _spans(self) -> list[list[list[float]]]:
        """From each point to the next, the four controls of x and then those of y."""
        return [np.vstack([a[1:], b[:2]]).T.tolist() for a, b in pairwise(self.bezier)]

    @cached_property
    def peak(self) -> float:
        """The highest value from 0 to 1."""
        places = (*np.linspace(0, 1, 65), *(point.x for point in self.points if 0 < point.x < 1))
        return max(map(self, places))

    @cached_property
    def mirrored(self) -> "Curve":
        return Curve(tuple(p._replace(x=round(1 - p.x, 6)) for p in reversed(self.points)))

    def __call__(self, x: float) -> float:
        if not self.points[0].x < x < self.points[-1].x:
            return self.points[0 if x <= self.points[0].x else -1].y
        index = next(index for index, point in enumerate(self.points) if point.x > x)
        if x == self.points[index - 1].x:
            return self.points[index - 1].y
        xs, ys = self._spans[index - 1]
        return _cubic(ys, _solved(xs, x))


def curve(*points: tuple[float, float] | tuple[float, float, str]) -> Curve:
    return Curve(tuple(Point(*point) for point in points))


def _cubic(controls: list[float], t: float) -> float:
    a, b, c, d = controls
    return a + t * (3 * (b - a) + t * (3 * (a - 2 * b + c) + t * (d - a + 3 * (b - c))))


def _solved(controls: list[float], x: float) -> float:
    """Finds where a rising cubic reaches x by Newton's method, and by halving where that strays."""
    a, b, c, d = controls
    low, high, t = 0.0, 1.0, (x - a) / (d - a)
    for _ in range(_MOST_STEPS):
        miss = _cubic(controls, t) - x
        if abs(miss) < _TOLERANCE:
            break
        low, high = (t, high) if miss < 0 else (low, t)
        slope = 3 * ((b - a) * (1 - t) ** 2 + 2 * (c - b) * t * (1 - t) + (d - c) * t * t)
        t = t - miss / slope if slope > 0 else low
        if not low < t < high:
            t = (low + high) / 2
    return t


def _with_handles(three: Places, handle: str, is_inner: bool) -> Places:
    before, place, after = three
    steps = np.array([before - place, after - place])
    lengths = np.hypot(*steps.T)[:, None]
    directions = steps / np.where(lengths > 0, lengths, 1)
    tangent = directions[1] - directions[0]
    if handle == "vector" or not tangent.any():
        arms = steps / 3
    else:
        arms = [[-1], [1]] * lengths * tangent / (np.hypot(*tangent) * _AUTO_SPAN)
    if handle == "auto_clamped" and is_inner:
        rises = steps[:, 1]
        on_a_slope = rises[0] * rises[1] < 0
        arms[:, 1] = np.clip(arms[:, 1], np.minimum(rises, 0), np.maximum(rises, 0)) * on_a_slope
    return np.array([place + arms[0], place, place + arms[1]])


def _aim(triple: Places, inward: int, target: Places) -> None:
    """Turns an end's handle towards its neighbor's."""
    way = target - triple[1]
    way[0] = max(way[0], 0) if inward == 2 else min(way[0], 0)
    if way.any():
        triple[inward] = triple[1] + way * np.hypot(*(triple[inward] - triple[1])) / np.hypot(*way)


def _keep_single_valued(left: Places, right: Places) -> None:
    out, back = left[2] - left[1], right[0] - right[1]
    room, wanted = right[1, 0] - left[1, 0], abs(out[0]) + abs(back[0])
    if wanted > room:
        left[2], right[0] = left[1] + out * room / wanted, right[1] + back * room / wanted
