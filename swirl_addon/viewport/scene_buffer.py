"""The viewport's own image of the scene: scene-linear, before overlays and the view transform.

After the scene is drawn only the overlays' framebuffer is active. The scene's is active before,
so a handler notes it there. Reading it costs far less than drawing the scene again, and what is
drawn into it gets Blender's color management and lies under every overlay.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import gpu
import numpy as np
from gpu.types import GPUFrameBuffer, GPUTexture

from ..render.backend import Size, Texels
from ..render.gpu_backend import as_texture, read_color
from .caches import CACHES, Until

_MOST_REGIONS = 6


class Box(NamedTuple):
    """A rectangle, in pixels of the region."""

    left: int
    bottom: int
    right: int
    top: int

    @property
    def size(self) -> Size:
        return self.right - self.left, self.top - self.bottom

    def corner_in(self, other: "Box") -> Size:
        return self.left - other.left, self.bottom - other.bottom

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def fraction_of(self, corner: Sequence[float], size: Sequence[float]) -> tuple[float, ...]:
        """Gives its corners, from 0 to 1 across a rectangle."""
        return tuple((side - corner[i % 2]) / size[i % 2] for i, side in enumerate(self))


def read_depth(framebuffer: GPUFrameBuffer, box: Box) -> Texels:
    depth = np.empty(math.prod(box.size), np.float32)
    with framebuffer.bind():
        framebuffer.read_depth(
            *box[:2], *box.size, data=gpu.types.Buffer("FLOAT", depth.size, depth)
        )
    return depth.reshape(box.size[::-1])


@dataclass
class Capture:
    """One for each region, shared by its screen effects."""

    box: Box
    view: object  # This is the view that it was captured from.
    image: GPUTexture
    is_opaque: bool
    depth: Texels | None = None  # This is read when an effect first needs it.
    edits: int = 0  # This is the count of edits when it was last drawn.


_captures: dict[int, Capture] = CACHES.table(Until.EDIT)


def capture_of(region: int, framebuffer: GPUFrameBuffer, box: Box, view: object) -> Capture:
    capture = _captures.pop(region, None)
    fits = capture and capture.view == view and capture.box.within(box) == box
    # Only an edit to a screen effect can reuse it: another redraw may bring a more finished image.
    if capture is None or not fits or capture.edits == CACHES.edits:
        color = read_color(framebuffer, box[:2], box.size)
        capture = Capture(box, view, as_texture(color), bool(color[::4, ::4, 3].min() > 0.999))
    capture.edits, _captures[region] = CACHES.edits, capture
    if len(_captures) > _MOST_REGIONS:
        del _captures[next(iter(_captures))]
    return capture
