"""A 3D view, and the frame that screen effects are laid out in: the camera's, or the region."""

import math
from dataclasses import dataclass
from typing import cast

from bpy.types import Context, Depsgraph, RegionView3D, Scene, SpaceView3D

from ..model.effect import Uniforms
from ..scene.compositor import cameras
from .scene_buffer import Box


@dataclass(frozen=True)
class Frame:
    corner: tuple[float, float]  # This is in pixels of the region, and may lie outside it.
    size: tuple[float, float]
    visible: Box
    camera: Uniforms  # These are the uniforms of camera.glsl.

    def box_of(self, left: float, bottom: float, right: float, top: float) -> Box:
        """Converts a box from UV to pixels, and cuts it to what is visible."""
        (x, y), (width, height) = self.corner, self.size
        low = math.floor(x + max(left, 0) * width), math.floor(y + max(bottom, 0) * height)
        high = math.ceil(x + min(right, 1) * width), math.ceil(y + min(top, 1) * height)
        return Box(*low, *high).within(self.visible)


def view_of(context: Context) -> SpaceView3D:
    return cast(SpaceView3D, context.space_data)


def shows_materials(context: Context) -> bool:
    mode = view_of(context).shading.type
    return mode == "MATERIAL" or (mode == "RENDERED" and "WORKBENCH" not in context.engine)


def frame_of(context: Context, depsgraph: Depsgraph) -> Frame:
    view, region, scene = context.region_data, context.region, context.scene
    whole = Box(0, 0, region.width, region.height)
    camera = view_of(context).camera
    if view.view_perspective != "CAMERA" or not cameras.is_camera(camera):
        return Frame((0, 0), whole.size, whole, region_view(view, whole.size, scene))
    camera = camera.evaluated_get(depsgraph)
    corners = [view.window_matrix @ point.to_4d() for point in camera.data.view_frame(scene=scene)]
    xs = [(0.5 + 0.5 * point.x / point.w) * region.width for point in corners]
    ys = [(0.5 + 0.5 * point.y / point.w) * region.height for point in corners]
    left, bottom, right, top = min(xs), min(ys), max(xs), max(ys)
    through = cameras.view_through(camera, cameras.frame_aspect(scene), scene.render.resolution_y)
    # In stereo this is the eye that is being drawn.
    eye = cameras.columns("camera", view.view_matrix.inverted())
    return Frame(
        (left, bottom),
        (right - left, top - bottom),
        Box(*map(round, (left, bottom, right, top))).within(whole),
        {**through, **eye, "frame_pixels": (top - bottom,)},
    )


def region_view(view: RegionView3D, size: tuple[int, int], scene: Scene) -> Uniforms:
    """Describes the whole region, as a camera with a vertical sensor of height 1."""
    window, eye, aspect = view.window_matrix, view.view_matrix.inverted(), size[0] / size[1]
    focal, shift = window[1][1] / 2, (window.col[2] - window.col[3]) / 2
    if not view.is_perspective:  # it sees what is behind its eye too, as far as the clipping
        eye.translation += eye.col[2].xyz * abs(1 / window[2][2])
    return {
        **cameras.columns("camera", eye),
        "camera_lens": (focal, 1.0, 1.0),
        "camera_shift": (shift.x * aspect, shift.y, 1 / focal),
        "camera_kind": (float(not view.is_perspective), 2.0),
        "aspect": (aspect,),
        "frame_height": (scene.render.resolution_y,),
        "frame_pixels": (size[1],),
        "shown": (1.0,),
    }
