"""Optical flow: pyramidal Lucas-Kanade, from one frame to several moments round it.

A picture here is planes × rows × columns. A flow is two such planes, in pixels a frame along the
rows and along the columns. It is fitted to the way that players use it: the vector at a point
carries the picture through that point, from half a step before it to half a step after.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from ..model.srgb import Floats

Moments = Mapping[float, Floats]  # pictures, by how many frames later they are

_SMALLEST_SIDE = 12  # of the pyramid's top
_STEPS = 2  # on each level
# Where the squared gradient is below this, a vector follows its neighbors.
_FLAT = 2e-5
# These are added to the errors of the guess, the flow that was found, and standing still.
_DOUBTS = np.array([1e-6, 1e-5, 1e-4], np.float32)
_SMOOTH = 0.005  # It also does so along an edge, by this part of the gradient across it.


def followed(picture: Floats, moments: Moments, known: Floats) -> Floats:
    """Gives the flow that predicts those moments best. `known` is a guess, which may be zero."""
    pyramid = [(picture, moments)]
    while min(pyramid[-1][0].shape[1:]) >= 2 * _SMALLEST_SIDE:
        finer, around = pyramid[-1]
        pyramid.append((_halved(finer), {lead: _halved(each) for lead, each in around.items()}))
    flow = np.zeros((2, *pyramid[-1][0].shape[1:]), np.float32)
    for now, around in reversed(pyramid):
        guess = resampled(known, now.shape[1:])
        flow = _best_of([guess, resampled(flow, now.shape[1:])], now, around)
        for _ in range(_STEPS):
            flow = _improved(flow, now, around)
    return _best_of([guess, flow, np.zeros_like(flow)], picture, moments)


def resampled(flow: Floats, shape: tuple[int, ...]) -> Floats:
    """Gives the same motion for a picture of another size."""
    while min(np.divide(flow.shape[1:], shape)) >= 2:
        flow = _halved(flow) / 2
    ratios = np.divide(shape, flow.shape[1:]).astype(np.float32)
    return _resized(flow, shape) * ratios[::-1, None, None]


def _improved(flow: Floats, picture: Floats, moments: Moments) -> Floats:
    """Takes one Gauss-Newton step, which solves for one vector in each window."""
    sums = np.zeros((5, *flow.shape[1:]), np.float32)
    for lead, moment in moments.items():
        before, after = _both_ends(flow, picture, moment, lead)
        down, across = np.gradient((before + after) * np.float32(lead / 2), axis=(1, 2))
        change = across * flow[0] + down * flow[1] - (after - before)
        for total, first, second in zip(
            sums,
            (across, across, down, across, down),
            (across, down, down, change, change),
            strict=True,
        ):
            total += (first * second).sum(axis=0)
    xx, xy, yy, x, y = _windowed(sums)
    damping = _FLAT * sum(lead**2 for lead in moments) + _SMOOTH * (xx + yy)
    usual = _windowed(flow)
    xx, yy, x, y = xx + damping, yy + damping, x + damping * usual[0], y + damping * usual[1]
    solved = np.stack([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy * xy)
    return _resized(solved, flow.shape[1:])


def _best_of(flows: list[Floats], picture: Floats, moments: Moments) -> Floats:
    """Mixes the flows, by how well each predicts the moments round each point. Where they
    do so equally, it takes the first."""
    misses = np.zeros((len(flows), *picture.shape[1:]), np.float32)
    for miss, flow in zip(misses, flows, strict=True):
        for lead, moment in moments.items():
            before, after = _both_ends(flow, picture, moment, lead)
            miss += np.square(after - before).sum(axis=0)
    misses = _windowed(misses) + _DOUBTS[: len(flows), None, None]
    misses[0] += _DOUBTS[-1] * ~_halved(flows[0]).any(axis=0)  # A guess of zero says nothing.
    weights = np.square(np.square(misses.min(axis=0) / misses))
    weights = _resized(weights / weights.sum(axis=0), picture.shape[1:])
    return np.asarray(sum(flow * weight for flow, weight in zip(flows, weights, strict=True)))


def _both_ends(flow: Floats, picture: Floats, moment: Floats, lead: float) -> tuple[Floats, Floats]:
    """Gives what the two pictures show at each vector's ends. The right flow makes them equal."""
    places, half = _places(flow.shape[1:]), flow * np.float32(lead / 2)
    return _read(picture, places - half), _read(moment, places + half)


@lru_cache(maxsize=16)
def _places(shape: tuple[int, ...]) -> Floats:
    return np.indices(shape, np.float32)[::-1]


def _read(picture: Floats, places: Floats) -> Floats:
    """Samples the picture bilinearly, clamped to its edges."""
    planes, height, width = picture.shape
    x, y = np.clip(places[0], 0, width - 1.001), np.clip(places[1], 0, height - 1.001)
    column, row = np.floor(x), np.floor(y)
    x -= column
    y -= row
    first, flat = (row * width + column).astype(np.intp), picture.reshape(planes, -1)
    a, b, c, d = (flat[:, n:].take(first, axis=1) for n in (0, 1, width, width + 1))
    a += (b - a) * x
    c += (d - c) * x
    return np.asarray(a + (c - a) * y)


def _halved(planes: Floats) -> Floats:
    height, width = (side // 2 * 2 for side in planes.shape[1:])
    rows = planes[:, 0:height:2] + planes[:, 1:height:2]
    return np.asarray((rows[..., 0:width:2] + rows[..., 1:width:2]) * np.float32(0.25))


def _windowed(planes: Floats) -> Floats:
    """Gives the mean over about six pixels each way, at half the size."""
    planes = np.pad(_halved(planes), ((0, 0), (1, 1), (1, 1)), "edge")
    for _ in range(2):
        planes = planes[:, 1:] + planes[:, :-1]
        planes = planes[..., 1:] + planes[..., :-1]
    return np.asarray(planes / np.float32(16))


def _resized(planes: Floats, shape: tuple[int, ...]) -> Floats:
    return interpolated(interpolated(planes, 2, shape[1]), 1, shape[0])


def interpolated(numbers: Floats, axis: int, length: int) -> Floats:
    """Gives the array that length along one axis, by linear interpolation."""
    given = numbers.shape[axis]
    if given == length:
        return numbers
    before, after, fractions = _steps(given, length)
    start, rise = numbers.take(before, axis), numbers.take(after, axis)
    rise -= start
    rise *= fractions.reshape(-1, *[1] * (numbers.ndim - 1 - axis))
    rise += start
    return np.asarray(rise)


@lru_cache(maxsize=32)
def _steps(given: int, length: int) -> tuple[Floats, Floats, Floats]:
    """Gives the two samples that each new one lies between, and how far along it lies."""
    at = np.clip((np.arange(length, dtype=np.float32) + 0.5) * given / length - 0.5, 0, given - 1)
    before = at.astype(int)
    return before, np.minimum(before + 1, given - 1), at % 1
