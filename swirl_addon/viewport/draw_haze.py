"""Draws haze in Solid view, by reading the scene's image a little to one side."""

from collections.abc import Sequence
from dataclasses import replace

import gpu
import numpy as np
from bpy.types import Context
from gpu.types import GPUFrameBuffer
from mathutils import Matrix

from ..compiler.bodies import body_program, steps_of
from ..compiler.targets.gpu_source import host_text
from ..model.bodies.base import Body
from ..model.effect import Effect, Options
from ..model.textures import TextureKind
from ..render.backend import Texels
from ..render.gpu_backend import as_texture, drawing, read_color
from . import background
from .blender_textures import SAMPLERS, textures_for, with_storage
from .caches import CACHES
from .meshes import BodyShader, MeshInstance
from .scene_buffer import Box
from .snapshot import BoundMaterial


@CACHES.memoized(8)
def haze_shader(effect: Effect, options: Options, body: Body) -> BodyShader:
    program = replace(body_program(effect, options, body), entry=steps_of(body)["optics"])
    program = program.with_uniforms(box=4, **dict(background.program().uniforms))
    program = with_storage(program).with_textures(TextureKind.DATA, "scene")
    head = host_text("viewport#mipped", "viewport#storage")
    main = host_text("viewport#background", "viewport#haze_color")
    return BodyShader(program, main, SAMPLERS, head)


def _box_round(clip: Texels, region: Box) -> Box:
    """Gives the pixels that hold these points of clip space."""
    if (clip[:, 3] <= 0).any():
        return region
    pixels = ((0.5 + 0.5 * clip[:, :2] / clip[:, 3:]).clip(0, 1) * region.size).round().astype(int)
    return Box(*pixels.min(axis=0).tolist(), *pixels.max(axis=0).tolist())


def draw(
    context: Context,
    scene_buffer: GPUFrameBuffer,
    surfaces: Sequence[tuple[MeshInstance, BoundMaterial]],
    view: Matrix,
) -> None:
    """Draws the hazes among these surfaces into the bound framebuffer."""
    hazes = [pair for pair in surfaces if pair[1].body and pair[1].body.refracts_in_eevee]
    if not hazes:
        return
    clip = np.vstack([instance.corners for instance, _ in hazes]) @ np.array(view, np.float32).T
    box = _box_round(clip, Box(0, 0, context.region.width, context.region.height))
    if min(box.size) < 1:
        return
    scene = as_texture(read_color(scene_buffer, box[:2], box.size))
    shared = {**background.uniforms(context), "box": (*box[:2], *box.size)}
    with drawing("ALPHA_PREMULT", "LESS_EQUAL"):
        for instance, bound in hazes:
            assert bound.body
            shader = haze_shader(bound.effect, bound.effect.chosen(bound.values), bound.body)
            textures = textures_for(bound.effect, bound.values, bound.uniforms, bound.images)
            block = shader.block({**bound.uniforms, **shared})
            shader.bind(
                block,
                textures | {"scene": scene},
                fx_matrix=view @ instance.matrix,
                fx_to_view=gpu.matrix.get_model_view_matrix() @ instance.matrix,
            )
            instance.draw(shader.native)
            gpu.shader.unbind()
