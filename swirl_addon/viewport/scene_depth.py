"""The viewport's depth, in the form that screen effects take it."""

from typing import NamedTuple

import numpy as np
from bpy.types import Context
from gpu.types import GPUFrameBuffer
from mathutils import Vector

from ..model.effect import Uniforms
from ..render.backend import Texels
from ..render.depth import LEAST_COVER, nearest
from ..render.gpu_backend import Textures, as_texture
from . import meshes
from .camera_frame import shows_materials, view_of
from .canvas import Canvas
from .scene_buffer import Box, Capture, read_depth


class SceneDepth(NamedTuple):
    """What lib/depth.glsl needs. In the arrays a larger value is nearer, and the sky is 0."""

    uniforms: Uniforms
    stored: Texels
    nearest: Texels  # This is all 0 if nothing is in the rays' way.
    own: float  # This is the effect's own value.

    def textures(self) -> Textures:
        return {"depth": as_texture(self.stored), "nearest": as_texture(self.nearest)}


def _stored(context: Context, framebuffer: GPUFrameBuffer, capture: Capture) -> Texels:
    """Reads the depth buffer. EEVEE and Cycles fill it only for the overlays' sake, so without
    those it is drawn from the meshes."""
    if view_of(context).overlay.show_overlays or not shows_materials(context):
        if capture.depth is None:
            capture.depth = read_depth(framebuffer, capture.box)
        return capture.depth
    found = meshes.opaque(context.evaluated_depsgraph_get(), lambda _: True)
    if not (shown := [mesh for mesh in found if mesh.is_visible(view_of(context))]):
        return np.ones((1, 1))
    own, _ = meshes.layer((context.region.width, context.region.height))
    with own.bind():
        meshes.draw_depth(shown, context.region_data.perspective_matrix, clear=own)
    return read_depth(own, capture.box)


def read(
    context: Context, framebuffer: GPUFrameBuffer, canvas: Canvas, effect: Uniforms
) -> SceneDepth:
    """Gives the depth for an effect with these uniforms. With Gradual, that is the depth of the
    image as earlier effects have left it, or it would tear them."""
    view, (width, height) = context.region_data, canvas.frame.size
    if effect["use_gradual"][0] and canvas.depth is not None:
        stored = canvas.depth
    else:
        stored = 1 - _stored(context, framebuffer, canvas.capture)
    lines = int(view_of(context).overlay.show_overlays)
    clip = view.perspective_matrix @ Vector(effect["object_position"]).to_4d()
    own = 0.5 - 0.5 * clip.z / max(clip.w, 1e-9)
    # An orthographic view's effects are placed from an eye further back than its own.
    setback = effect["view_depth"][0] + (view.view_matrix @ Vector(effect["object_position"])).z
    z, w = (np.array([-2 * row[2], row[2] + row[3]]) for row in view.window_matrix.inverted()[2:])
    uniforms = {
        "depth_terms": (*(setback * w - z), *w),
        "depth_step": (lines / width, lines / height),
        "depth_pixel": (1 / width, 1 / height),
    }
    return SceneDepth(uniforms, stored, nearest(stored, own, height, effect, lines), own)


def bent(depth: SceneDepth, traces: Texels, canvas: Canvas, box: Box, is_placed: bool) -> Texels:
    """Gives the depth of the image that an effect leaves, from its `fx_frame_traces` within `box`.
    One that `is_placed` among the scene's objects puts its own light at its own distance."""
    (width, height), (left, bottom) = canvas.capture.box.size, box.corner_in(canvas.capture.box)
    whole = np.broadcast_to(depth.stored, (height, width)).copy()
    rows, columns = np.ogrid[bottom : bottom + box.size[1], left : left + box.size[0]]
    moved = np.rint(traces[..., :2] * canvas.frame.size).astype(int)
    found = whole[
        (rows + moved[..., 1]).clip(0, height - 1), (columns + moved[..., 0]).clip(0, width - 1)
    ]
    if is_placed:
        # The effect never shows what is in front of it anywhere else.
        found = np.where(found > depth.own, whole[rows, columns], found)
        found = np.where(traces[..., 2] > LEAST_COVER, depth.own, found)
    whole[rows, columns] = found
    return whole
