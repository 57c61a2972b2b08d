"""Draws screen effects, over whatever the viewport's engine has drawn."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from bpy.types import Context, Depsgraph
from gpu.types import GPUFrameBuffer, GPUTexture
from mathutils import Vector

from ..compiler.placement import boxes, placed
from ..model.effect import Effect, Options, Uniforms, uses_depth
from ..model.parameters import Role
from ..render.backend import Texels
from ..render.gpu_backend import as_texture
from ..scene.compositor import cameras, screens, sky
from ..scene.state import images
from ..scene.state.contents import Placed
from ..scene.state.owner import effect_of, read
from . import background, meshes, scene_buffer
from .blender_textures import Named, named, storage_of, textures_of
from .caches import CACHES, Until
from .camera_frame import frame_of, shows_materials, view_of
from .canvas import Canvas, effect_shader, foreground
from .meshes import Name, is_visible, name_of
from .scene_buffer import Box, Capture, capture_of

# Captures grow in steps, so that dragging an effect does not resize every texture on each move.
_STEP = 64


@dataclass(frozen=True)
class _Screen:
    gate: Name
    effect: Effect
    options: Options
    uniforms: Uniforms
    images: Named
    uses_depth: bool
    shrink: int


_found: dict[int, list[_Screen]] = CACHES.table(Until.SCREEN_EDIT)


def _read(placed: Placed, effect: Effect, depsgraph: Depsgraph) -> _Screen:
    values, derived = read(placed.obj.evaluated_get(depsgraph), effect)
    uniforms, in_use = effect.to_uniforms(values, derived), images.shown(placed.obj)
    in_use.pop(effect.frame_key, None)
    if Role.SKY in effect.roles:
        world = sky.sky_of(depsgraph.scene.world)
        in_use |= sky.textures(effect, world, may_write=False)
        uniforms |= sky.uniforms(world, depsgraph)
    return _Screen(
        gate=name_of(placed.outermost),
        effect=effect,
        options=effect.chosen(values),
        uniforms={
            **uniforms,
            **storage_of(in_use),
            **cameras.columns("object", placed.matrix(depsgraph)),
        },
        images=named(in_use),
        uses_depth=uses_depth(values),
        shrink=2 if values["half_resolution"] else 1,
    )


def compositor_shows(context: Context) -> bool:
    """Whether the viewport compositor is applying the effects already."""
    mode = view_of(context).shading.use_compositor
    in_camera = context.region_data.view_perspective == "CAMERA"
    return shows_materials(context) and (mode == "ALWAYS" or (mode == "CAMERA" and in_camera))


def _visible(context: Context, depsgraph: Depsgraph) -> list[_Screen]:
    key = depsgraph.as_pointer()
    if key not in _found:
        found = ((placed, effect_of(placed.obj)) for placed in screens.in_scene(context.scene))
        _found[key] = [_read(placed, effect, depsgraph) for placed, effect in found if effect]
    return [
        screen
        for screen in _found[key]
        if is_visible(screen.gate, view_of(context))
        and (screen.effect, screen.options) not in CACHES.failures
    ]


def _with_reflection(left: float, bottom: float, right: float, top: float) -> tuple[float, ...]:
    """Samples that leave the frame come back mirrored."""
    return min(left, 2 - right), min(bottom, 2 - top), max(right, -left), max(top, -bottom)


def draw(context: Context, scene_buffer: GPUFrameBuffer) -> None:
    depsgraph = context.evaluated_depsgraph_get()
    if not (visible := _visible(context, depsgraph)) or compositor_shows(context):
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
            place = tuple(screen.uniforms["object_position"])
            mask = depth_mask(context, scene_buffer, capture, place) if screen.uses_depth else None
            shaded = _shade(canvas, screen, box, mask)
            canvas.present(shaded, box, scene_buffer)
            if index < len(jobs):
                canvas.merge(shaded)


def _shade(canvas: Canvas, screen: _Screen, box: Box, mask: GPUTexture | None) -> GPUTexture:
    textures = textures_of(screen.images) | {screen.effect.frame_key: canvas.image}
    if mask:
        textures |= foreground(canvas.capture.box.size)(canvas.image, mask, 0.5)
    shader = effect_shader(screen.effect, screen.options, bool(mask))
    return canvas.shade(shader, screen.uniforms, textures, box, screen.shrink)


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
