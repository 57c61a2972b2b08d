"""Which pixels of a capture are nearer than a screen effect."""

import numpy as np
from bpy.types import Context
from gpu.types import GPUFrameBuffer, GPUTexture
from mathutils import Vector

from ..render.backend import Texels
from ..render.gpu_backend import as_texture
from . import meshes, scene_buffer
from .camera_frame import shows_materials, view_of
from .scene_buffer import Capture


def depth_mask(
    context: Context, framebuffer: GPUFrameBuffer, capture: Capture, point: tuple[float, ...]
) -> GPUTexture | None:
    """A texture that is 0 where something is nearer and 1 elsewhere; None if nothing is."""
    view, has_overlays = context.region_data, view_of(context).overlay.show_overlays
    if shows_materials(context) and not has_overlays:
        depth = _own_depth(context, capture, point)
    else:
        if capture.depth is None:
            capture.depth = scene_buffer.read_depth(framebuffer, capture.box)
        depth = capture.depth
    clip = view.perspective_matrix @ Vector(point).to_4d()
    nearer = depth < min(0.5 + 0.5 * clip.z / max(clip.w, 1e-9), 1 - 1e-7)
    if has_overlays and nearer.any():
        nearer = _without_lines(nearer)
    return as_texture(~nearer) if nearer.any() else None


def _own_depth(context: Context, capture: Capture, point: tuple[float, ...]) -> Texels:
    """EEVEE and Cycles leave a depth in the viewport only for the overlays' sake."""
    view, region = context.region_data, context.region
    backward = np.array(view.view_matrix[2], np.float32)
    limit = backward @ (*point, 1)
    found = meshes.opaque(context.evaluated_depsgraph_get(), lambda c: (c @ backward).max() > limit)
    if not (shown := [mesh for mesh in found if mesh.is_visible(view_of(context))]):
        return np.ones(1)
    framebuffer, _ = meshes.layer((region.width, region.height))
    with framebuffer.bind():
        meshes.draw_depth(shown, view.perspective_matrix, clear=framebuffer)
    return scene_buffer.read_depth(framebuffer, capture.box)


def _without_lines(mask: Texels) -> Texels:
    """The grid and the wires of empties, lights and cameras have a depth, but hide nothing."""
    for combine in (np.logical_and, np.logical_or):
        mask = np.pad(mask, 1, "edge")
        mask = combine(combine(mask[2:], mask[1:-1]), mask[:-2])
        mask = combine(combine(mask[:, 2:], mask[:, 1:-1]), mask[:, :-2])
    return mask
