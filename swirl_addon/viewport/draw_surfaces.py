"""Draws materials where Blender does not: in Solid and Wireframe.

Solid view leaves the depth of each effect's invisible mesh behind, which would hide one effect
behind another. So all are drawn to a layer of their own, which is then tested against the scene.
"""

import gpu
import numpy as np
from bpy.types import Context
from gpu.types import GPUFrameBuffer, GPUShaderCreateInfo

from ..compiler.targets.gpu_source import host_text
from ..render.backend import Texels
from ..render.gpu_backend import DepthTest, FullFrame, drawing
from . import background, draw_haze, meshes, snapshot
from .caches import CACHES
from .camera_frame import shows_materials, view_of


class _LayerShader(FullFrame):
    depth_textures = ("depth",)

    def describe(self, info: GPUShaderCreateInfo) -> None:
        super().describe(info)
        info.depth_write("ANY")


@CACHES.memoized(2)
def _from_layer(covers_background: bool) -> _LayerShader:
    program = background.program("color", "depth").with_constants(
        u_covers_background=covers_background
    )
    return _LayerShader(program, host_text("viewport#layer"))


def draw(context: Context, scene_buffer: GPUFrameBuffer) -> None:
    if shows_materials(context):
        return
    depsgraph, space = context.evaluated_depsgraph_get(), view_of(context)
    taken = snapshot.take(depsgraph)
    shown = [i for i, (instance, _) in enumerate(taken.surfaces) if instance.is_visible(space)]
    if not shown:
        return
    view = gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix()
    clip = taken.corners[shown] @ np.array(view, np.float32).T
    surfaces = [taken.surfaces[shown[i]] for i in np.argsort(-clip[..., 2].sum(axis=1))]
    sees_through = space.shading.type == "WIREFRAME" or space.shading.show_xray
    blockers = taken.blockers(depsgraph) if not sees_through and _any_overlap(clip) else []
    framebuffer, layer = meshes.layer((context.region.width, context.region.height))
    with framebuffer.bind():
        meshes.draw_depth((b for b in blockers if b.is_visible(space)), view, clear=framebuffer)
        if not sees_through:
            draw_haze.draw(context, scene_buffer, surfaces, view)
        for is_opaque in (True, False):
            with drawing("ALPHA_PREMULT", "LESS_EQUAL", write_depth=is_opaque):
                for instance, material in surfaces:
                    if material.is_opaque == is_opaque:
                        material.bind(view, instance)
                        instance.draw(material.shader.native)
                gpu.shader.unbind()
        meshes.draw_depth((instance for instance, _ in surfaces), view)
    depth_test: DepthTest = "NONE" if sees_through else "LESS_EQUAL"
    block = _from_layer(False).block(background.uniforms(context))
    with scene_buffer.bind(), drawing("ALPHA_PREMULT", depth_test):
        _from_layer(False).draw(block, layer)
    with drawing("SUBTRACT", depth_test):
        _from_layer(True).draw(block, layer)


def _any_overlap(clip: Texels) -> bool:
    """Tells whether any two bounding boxes, given in clip space, meet on screen."""
    screen = clip[..., :2] / np.maximum(clip[..., 3:], 1e-6)
    low, high = screen.min(axis=1), screen.max(axis=1)
    meet = ((low[:, None] < high) & (high[:, None] > low)).all(axis=2)
    return bool(np.triu(meet, 1).any())
