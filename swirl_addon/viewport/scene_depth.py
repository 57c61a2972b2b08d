"""The viewport's depth, in the form that screen effects take it."""

from typing import NamedTuple

import numpy as np
from bpy.types import Context
from gpu.types import GPUFrameBuffer
from mathutils import Vector

from ..model.effect import Uniforms
from ..render.backend import Texels
from ..render.depth import nearest
from ..render.gpu_backend import Textures, as_texture
from . import meshes
from .camera_frame import shows_materials, view_of
from .canvas import Canvas
from .scene_buffer import Capture, read_depth


class SceneDepth(NamedTuple):
    """The uniforms and textures that lib/depth.glsl needs."""

    uniforms: Uniforms
    textures: Textures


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
) -> SceneDepth | None:
    """Gives the depth for an effect with these uniforms, or None if nothing is in its rays' way."""
    view, (width, height) = context.region_data, canvas.frame.size
    stored = 1 - _stored(context, framebuffer, canvas.capture)
    lines = int(view_of(context).overlay.show_overlays)
    clip = view.perspective_matrix @ Vector(effect["object_position"]).to_4d()
    own = 0.5 - 0.5 * clip.z / max(clip.w, 1e-9)
    around = nearest(stored, own, height, effect, lines)
    if not around.any():
        return None
    # An orthographic view's effects are placed from an eye further back than its own.
    setback = effect["view_depth"][0] + (view.view_matrix @ Vector(effect["object_position"])).z
    z, w = (np.array([-2 * row[2], row[2] + row[3]]) for row in view.window_matrix.inverted()[2:])
    uniforms = {
        "depth_terms": (*(setback * w - z), *w),
        "depth_step": (lines / width, lines / height),
        "depth_pixel": (1 / width, 1 / height),
    }
    return SceneDepth(uniforms, {"depth": as_texture(stored), "nearest": as_texture(around)})
