"""The viewport's depth, in the forms that screen effects take it."""

from collections.abc import Callable

import numpy as np
from bpy.types import Context
from gpu.types import GPUFrameBuffer, GPUTexture
from mathutils import Vector

from ..model.effect import Uniforms
from ..render.backend import Texels
from ..render.depth import nearest
from ..render.gpu_backend import Textures, as_texture
from . import meshes
from .camera_frame import shows_materials, view_of
from .canvas import Canvas
from .scene_buffer import Capture, read_depth


def _stored(
    context: Context,
    framebuffer: GPUFrameBuffer,
    capture: Capture,
    counts: Callable[[Texels], bool],
) -> Texels:
    """EEVEE and Cycles leave a depth only for the overlays' sake. Without those, it is drawn from
    the meshes whose corners `counts` accepts."""
    if view_of(context).overlay.show_overlays or not shows_materials(context):
        if capture.depth is None:
            capture.depth = read_depth(framebuffer, capture.box)
        return capture.depth
    found = meshes.opaque(context.evaluated_depsgraph_get(), counts)
    if not (shown := [mesh for mesh in found if mesh.is_visible(view_of(context))]):
        return np.ones((1, 1))
    own, _ = meshes.layer((context.region.width, context.region.height))
    with own.bind():
        meshes.draw_depth(shown, context.region_data.perspective_matrix, clear=own)
    return read_depth(own, capture.box)


def mask(
    context: Context, framebuffer: GPUFrameBuffer, capture: Capture, point: tuple[float, ...]
) -> GPUTexture | None:
    """A texture that is 0 where something is nearer and 1 elsewhere; None if nothing is."""
    view = context.region_data
    backward = np.array(view.view_matrix[2], np.float32)
    limit = backward @ (*point, 1)
    depth = _stored(context, framebuffer, capture, lambda c: (c @ backward).max() > limit)
    clip = view.perspective_matrix @ Vector(point).to_4d()
    nearer = depth < min(0.5 + 0.5 * clip.z / max(clip.w, 1e-9), 1 - 1e-7)
    if view_of(context).overlay.show_overlays and nearer.any():
        nearer = _without_lines(nearer)
    return as_texture(~nearer) if nearer.any() else None


def _without_lines(nearer: Texels) -> Texels:
    """The grid and the wires of empties, lights and cameras have a depth, but hide nothing."""
    for combine in (np.logical_and, np.logical_or):
        nearer = np.pad(nearer, 1, "edge")
        nearer = combine(combine(nearer[2:], nearer[1:-1]), nearer[:-2])
        nearer = combine(combine(nearer[:, 2:], nearer[:, 1:-1]), nearer[:, :-2])
    return nearer


def gradual(
    context: Context, framebuffer: GPUFrameBuffer, canvas: Canvas, effect: Uniforms
) -> tuple[Uniforms, Textures] | None:
    """What lib/depth.glsl needs, for an effect with these uniforms; None if there is only sky."""
    view, (width, height) = context.region_data, canvas.frame.size
    stored = 1 - _stored(context, framebuffer, canvas.capture, lambda _: True)
    lines = int(view_of(context).overlay.show_overlays)
    clip = view.perspective_matrix @ Vector(effect["object_position"]).to_4d()
    around = nearest(
        stored, 0.5 - 0.5 * clip.z / max(clip.w, 1e-9), height, effect["depth_margin"][0], lines
    )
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
    return uniforms, {"depth": as_texture(stored), "nearest": as_texture(around)}
