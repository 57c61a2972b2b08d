"""The depth map: how many meters in front of the subject's middle each texel lies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .base import Content, MapType, RenderedFrame, SheetSpec

if TYPE_CHECKING:
    from ...model.textures import Pixels
    from ..plan import Plan

_SLICES = 6
_FAINTEST = 0.01  # alpha
_MOSTLY_SURFACES = 0.8  # of all the alpha; the rest is then taken for their soft edges


class DepthMap(MapType):
    id, label = "depth", "Depth"
    tooltip = "How near each pixel is, so that it meets the game's walls and floor in its own shape"
    number = 8
    sheets = (SheetSpec("depth", Content.METERS, channels=1),)
    render_pass = "use_pass_z"
    needs_render = needs_depth = True
    playback_steps = {"relief": "playback/play#depth"}

    def from_render(self, frame: RenderedFrame, plan: Plan) -> Pixels:
        import numpy as np

        from .motion import dilated

        (near, far), distance = frame.depth_range(), frame.passes["Depth.Z"][..., None]
        is_known = distance <= far + 0.01 * (far - near + 1)
        if (frame.alpha * is_known).sum() < _MOSTLY_SURFACES * frame.alpha.sum():
            is_known = is_known | (frame.alpha > _FAINTEST)
            distance = _mean_distance(frame, near, far)
        in_front = np.where(is_known, (near + far) / 2 - distance, 0).astype(np.float32)
        return dilated(in_front, is_known)

    def from_picture(self, color: Pixels, plan: Plan) -> Pixels:
        from ..cloud import thickness

        return thickness(color) * plan.effect.size


def _mean_distance(frame: RenderedFrame, near: float, far: float) -> Pixels:
    """A depth pass leaves volumes out. This sees how much of the alpha lies before each of several
    planes, and gives the distance at which it lies on average."""
    import numpy as np

    step, total = (far - near) / _SLICES, np.maximum(frame.alpha, _FAINTEST)
    distance = np.full_like(total, near + step / 2)
    for plane in range(1, _SLICES):
        distance += step * np.clip(1 - frame.alpha_before(near + plane * step) / total, 0, 1)
    return distance
