"""Draws a user's shader that has passes but no buffers, anew on each redraw.

That is as quick as any other shader in Solid view. One with buffers, or with images of the user's,
shows its frame cache there instead.
"""

from gpu.types import GPUTexture

from ..cache.drawing import Drawer
from ..cache.picture import picture_of
from ..model.effect import FRAMES, Effect, Uniforms
from ..model.parameters import Values
from ..render.gpu_backend import GpuBackend
from .caches import CACHES

_SIDE = 1024  # This is the longer side, in pixels.


@CACHES.memoized(1)
def _drawer() -> Drawer:
    return Drawer(GpuBackend())


def textures(effect: Effect, values: Values, uniforms: Uniforms) -> dict[str, GPUTexture]:
    [aspect] = uniforms["aspect"]
    height = min(values["resolution"] or _SIDE, _SIDE / max(aspect, 1))
    size = max(round(height * aspect), 1), max(round(height), 1)
    picture = picture_of(effect, values, uniforms, size)
    return {FRAMES.key: _drawer().texture(picture)}
