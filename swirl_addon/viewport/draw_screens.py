"""Draws screen effects, over whatever the viewport's engine has drawn."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from bpy.types import Context, Depsgraph
from gpu.types import GPUFrameBuffer, GPUTexture

from ..compiler.linking import link
from ..compiler.placement import boxes, placed
from ..compiler.program import Program
from ..model.effect import Effect, Options, Uniforms, is_traced, uses_depth
from ..model.parameters import Role, Values
from ..render.depth import depth_program, traces_program
from ..render.gpu_backend import as_texture
from ..scene.compositor import cameras, screens, sky
from ..scene.state import substitutes
from ..scene.state.contents import Placed
from ..scene.state.owner import effect_of, read
from . import background, scene_depth, snapshot
from .blender_textures import Named, named, storage_of, textures_for
from .caches import CACHES, Until
from .camera_frame import frame_of, shows_materials, view_of
from .canvas import Canvas, effect_shader
from .meshes import Name, is_visible, name_of
from .scene_buffer import Box, capture_of
from .scene_depth import SceneDepth

# Captures grow in steps, so that dragging an effect does not resize every texture on each move.
_STEP = 64


@dataclass(frozen=True)
class _Screen:
    placer: Name  # This object's visibility decides whether the effect is drawn.
    effect: Effect
    options: Options
    values: Values
    uniforms: Uniforms
    images: Named
    uses_depth: bool
    is_traced: bool
    shrink: int

    @property
    def is_gradual(self) -> bool:
        return self.uses_depth and bool(self.values["use_gradual"])


_found: dict[int, list[_Screen]] = CACHES.table(Until.SCREEN_EDIT)


def _read(placed: Placed, effect: Effect, depsgraph: Depsgraph) -> _Screen:
    values, derived = read(placed.obj.evaluated_get(depsgraph), effect)
    in_use = substitutes.in_viewport(placed.obj, effect)
    effect = substitutes.previewed(placed.obj, effect)
    uniforms = effect.to_uniforms(values, derived)
    if effect.frame_key:
        in_use.pop(effect.frame_key, None)
    if Role.SKY in effect.roles:
        world = sky.seen_by(placed, depsgraph.scene)
        in_use |= sky.textures(effect, world, may_write=False)
        uniforms |= sky.uniforms(world, depsgraph)
    return _Screen(
        placer=name_of(placed.outermost),
        effect=effect,
        options=effect.chosen(values),
        values=values,
        uniforms={
            **uniforms,
            **storage_of(in_use),
            **cameras.columns("object", placed.matrix(depsgraph)),
        },
        images=named(in_use),
        uses_depth=uses_depth(values),
        is_traced=is_traced(values),
        shrink=2 if values["half_resolution"] else 1,
    )


def compositor_shows(context: Context) -> bool:
    """Tells whether the viewport compositor is applying the effects already."""
    mode = view_of(context).shading.use_compositor
    in_camera = context.region_data.view_perspective == "CAMERA"
    return shows_materials(context) and (mode == "ALWAYS" or (mode == "CAMERA" and in_camera))


def _visible(context: Context, depsgraph: Depsgraph) -> list[_Screen]:
    key = depsgraph.as_pointer()
    is_rendered = view_of(context).shading.type == "RENDERED"
    if key not in _found:
        found = ((placed, effect_of(placed.obj)) for placed in screens.in_scene(context.scene))
        _found[key] = [_read(placed, effect, depsgraph) for placed, effect in found if effect]
    shown, is_composited = [], compositor_shows(context)
    for screen in _found[key]:
        # With Cycles as the engine the compositor leaves out a traced effect, in any shading mode.
        is_lens = screen.is_traced and context.engine == "CYCLES"
        is_shown_already = is_rendered if is_lens else is_composited
        has_failed = (screen.effect, screen.options) in CACHES.failures
        if is_visible(screen.placer, view_of(context)) and not (is_shown_already or has_failed):
            shown.append(screen)
    return shown


def _with_reflection(left: float, bottom: float, right: float, top: float) -> tuple[float, ...]:
    """Samples that leave the frame come back mirrored."""
    return min(left, 2 - right), min(bottom, 2 - top), max(right, -left), max(top, -bottom)


def draw(context: Context, scene_buffer: GPUFrameBuffer) -> None:
    depsgraph = context.evaluated_depsgraph_get()
    if not (visible := _visible(context, depsgraph)):
        return
    frame = frame_of(context, depsgraph)
    jobs, reads = [], []
    for screen in visible:
        uniforms = placed(screen.effect, screen.options, screen.uniforms, frame.camera)
        changes, looks_at = boxes(screen.effect, screen.options, uniforms)
        if uniforms["view_scale"][0] > 0 and min((box := frame.box_of(*changes)).size) > 0:
            jobs.append((replace(screen, uniforms=uniforms), box))
            reads.append(frame.box_of(*_with_reflection(*looks_at)).joined(box))
    if not jobs:
        return
    needed = reduce(Box.joined, reads)
    low, high = [s // _STEP * _STEP for s in needed[:2]], [s + -s % _STEP for s in needed[2:]]
    capture = capture_of(
        context.region.as_pointer(),
        scene_buffer,
        Box(*low, *high).within(frame.visible),
        (context.region_data.perspective_matrix.copy(), view_of(context).shading.type, frame.size),
    )
    canvas = Canvas(
        frame, capture, capture.image, background.uniforms(context), shows_materials(context)
    )
    for index, (screen, box) in enumerate(jobs, 1):
        with CACHES.reporting((screen.effect, screen.options), screen.effect.label):
            if not snapshot.is_safe(screen.effect):
                continue
            later = zip(jobs[index:], reads[index:], strict=True)
            is_depth_read = any(
                other.is_gradual and min(box.within(area).size) > 0 for (other, _), area in later
            )
            depth = None
            if screen.uses_depth or is_depth_read:
                depth = scene_depth.read(context, scene_buffer, canvas, screen.uniforms)
            shaded = _shade(canvas, screen, box, depth)
            canvas.present(shaded, box, scene_buffer)
            if index < len(jobs):
                canvas.merge(shaded)
            if depth and is_depth_read:
                _bend_depth(canvas, screen, box, depth)


def _textures(canvas: Canvas, screen: _Screen) -> dict[str, GPUTexture]:
    textures = textures_for(screen.effect, screen.values, screen.uniforms, screen.images)
    if screen.effect.frame_key:
        textures[screen.effect.frame_key] = canvas.image
    return textures


def _shade(canvas: Canvas, screen: _Screen, box: Box, depth: SceneDepth | None) -> GPUTexture:
    uniforms, textures = screen.uniforms, _textures(canvas, screen)
    program: Callable[[Effect, Options], Program] = link
    if screen.uses_depth and depth and depth.nearest.any():
        uniforms = {**uniforms, **depth.uniforms}
        textures |= depth.textures()
        program = depth_program
    shader = effect_shader(screen.effect, screen.options, program)
    return canvas.shade(shader, uniforms, textures, box, screen.shrink)


def _bend_depth(canvas: Canvas, screen: _Screen, box: Box, depth: SceneDepth) -> None:
    textures = {**_textures(canvas, screen), **depth.textures()}
    if screen.effect.frame_key:
        textures[screen.effect.frame_key] = as_texture(np.zeros((1, 1, 4)))
    shader = effect_shader(screen.effect, screen.options, traces_program)
    traces = canvas.pixels(shader, {**screen.uniforms, **depth.uniforms}, textures, box)
    canvas.depth = scene_depth.bent(depth, traces, canvas, box, screen.uses_depth)
