"""Guesses the shape of what footage shows, by taking it for a round cloud that is thickest where
it covers most. Pictures are linear and premultiplied, with the bottom row first."""

import numpy as np

from ..model.srgb import Floats
from ..model.textures import Pixels, resized

_SHAPE_SIDE = 24  # The cloud's outline is smoothed to this many pixels.
_THICKEST = 0.25  # in heights of the picture, from its middle plane to its front
_DETAIL = 0.05  # the part of the thickness that follows the brightness
_SHADOW = 4.0  # the optical depth across a picture that is covered everywhere


def _cover(color: Pixels) -> Pixels:
    """Footage with no alpha covers as much as it is bright."""
    is_opaque = color[..., 3].min() > 0.999
    return np.clip(color[..., :3].max(axis=2, keepdims=True) if is_opaque else color[..., 3:], 0, 1)


def thickness(color: Pixels) -> Pixels:
    """Gives how far its front stands out, in heights of the picture."""
    size = color.shape[1], color.shape[0]
    smooth = resized(resized(_cover(color), (_SHAPE_SIDE, _SHAPE_SIDE)), size)
    brightness = np.clip(color[..., :3].mean(axis=2, keepdims=True), 0, 1)
    return np.asarray(_THICKEST * (smooth + _DETAIL * np.sqrt(brightness)), np.float32)


def normals(color: Pixels) -> Pixels:
    height: Floats = np.pad(thickness(color)[..., 0], 1, "edge") * len(color)
    up, across = height[2:, 1:-1] - height[:-2, 1:-1], height[1:-1, 2:] - height[1:-1, :-2]
    normal = np.dstack([-across, -up, np.full_like(up, 2)])
    return np.asarray(normal / np.linalg.norm(normal, axis=2, keepdims=True), np.float32)


def lit_from(color: Pixels, direction: tuple[float, float, float]) -> Pixels:
    """Gives its color under a sun that shines along one of the picture's axes."""
    cover = _cover(color)
    if direction[2]:
        return color if direction[2] > 0 else np.asarray(color * (1 - cover), np.float32)
    axis, sign = (1, direction[0]) if direction[0] else (0, direction[1])
    passed: Floats = np.cumsum(cover, axis)
    if sign > 0:
        passed = cover.sum(axis, keepdims=True) - passed
    return np.asarray(color * np.exp(-_SHADOW * passed / len(color)), np.float32)
