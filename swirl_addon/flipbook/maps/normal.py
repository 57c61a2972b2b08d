"""The normal map of rendered objects, in the camera's space."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .base import Content, MapType, RenderedFrame, SheetSpec

if TYPE_CHECKING:
    from ...model.textures import Pixels
    from ..plan import Plan


class NormalMap(MapType):
    id, label = "normal", "Normal"
    tooltip = "The way that each surface faces, for the game to light it"
    number = 5
    sheets = (SheetSpec("normal", Content.NUMBERS),)
    render_pass = "use_pass_normal"
    needs_render = True

    def from_render(self, frame: RenderedFrame, plan: Plan) -> Pixels:
        import numpy as np

        in_world = np.dstack([frame.passes[f"Normal.{axis}"] for axis in "XYZ"])
        normal = in_world @ frame.camera_axes()
        normal[..., 2] += 1e-3  # so that an empty texel faces the camera
        return np.asarray(0.5 + 0.5 * normal / np.linalg.norm(normal, axis=2, keepdims=True))

    def from_picture(self, color: Pixels, plan: Plan) -> Pixels:
        from ..cloud import normals

        return 0.5 + 0.5 * normals(color)
