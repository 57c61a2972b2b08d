"""Draws the view through each portal that has an exit, where the engine leaves it black.

Blender draws a scene offscreen only after the viewport's own, and clips its highlights unless it
also applies the view transform. So that image is added last, to the overlays.
"""

from dataclasses import dataclass
from typing import cast

import bpy
import gpu
import numpy as np
from bpy.types import Context, Depsgraph, Object, Scene, SpaceView3D
from gpu.types import GPUFrameBuffer, GPUOffScreen, GPUTexture
from mathutils import Euler, Matrix

from ..compiler.gates import SOURCE_UNIFORMS, window_function
from ..compiler.linking import link
from ..compiler.program import program_of
from ..compiler.targets.gpu_source import host_text, supersampling_main
from ..compiler.targets.numpy_kernel import evaluate
from ..components.destination import exits, far_view, fly_through
from ..model import history
from ..model.effect import Effect, Options, Uniforms
from ..model.textures import TextureKind
from ..render.backend import Size
from ..render.gpu_backend import FullFrame, Textures, drawing
from ..scene.meshes import aspect_of
from ..scene.state import images
from ..scene.state.contents import placed_in
from ..scene.state.owner import materials_of, read, require_effect
from . import meshes, snapshot
from .blender_textures import Named, named, storage_of, textures_of
from .caches import CACHES, Until
from .camera_frame import region_view, view_of
from .meshes import MeshInstance, MeshShader, Name, name_of

_STEP = 64  # The image grows in steps, so that moving the view does not resize it each time.


@dataclass(frozen=True)
class _Window:
    instance: MeshInstance
    effect: Effect
    options: Options
    uniforms: Uniforms
    images: Named
    is_traced: bool
    view_scene: Name | None  # This is set if the exit is in another scene.


_found: dict[int, list[_Window]] = CACHES.table(Until.EDIT)
_blockers: dict[int, list[MeshInstance]] = CACHES.table(Until.EDIT)
_drawn_from: dict[tuple[int, int], object] = CACHES.table(Until.EDIT)
_offscreens: dict[tuple[int, int], GPUOffScreen] = CACHES.table(Until.LOAD)


@CACHES.memoized(8)
def _shader(effect: Effect, options: Options) -> MeshShader:
    program = link(effect, options).with_uniforms(**SOURCE_UNIFORMS, region=2)
    parts = ("lib/tonemap", "lib/window#source", "lib/window#viewport")
    return snapshot.surface_shader(
        program.with_sources("window_shown", *parts).with_textures(TextureKind.DATA, "view")
    )


@CACHES.memoized(1)
def _from_layer() -> FullFrame:
    return FullFrame(
        program_of("main").with_textures(TextureKind.DATA, "color"), host_text("viewport#copy")
    )


@CACHES.memoized(1)
def _whole_view() -> FullFrame:
    program = program_of("window_whole", "lib/tonemap", "lib/window#whole")
    return FullFrame(program.with_textures(TextureKind.DATA, "view"), supersampling_main(1, True))


def _carries(instancer: Object, exit_: Object) -> bool:
    placements = placed_in(bpy.context.scene, lambda each: each == exit_)
    return any(each.outermost == instancer for each in placements)


def _side_flown_from(scene: Scene, portal: Object, depsgraph: Depsgraph) -> float:
    """Gives the side from which the scene's camera has gone through to another scene, or 0."""
    flight = fly_through.FLIGHT_KEY.on(scene.camera)
    if not (scene.camera and flight and flight.get("portal") == portal):
        return 0.0
    return fly_through.BEYOND_KEY.on(scene.camera.evaluated_get(depsgraph)) or 0.0


def _open_windows(scene: Scene, depsgraph: Depsgraph) -> list[_Window]:
    found = []
    shown = filter(None, map(far_view.view_of, far_view.nodes_in(scene)))
    views = {view.background_set: view for view in shown}
    for obj, matrix, placer in snapshot.placements(depsgraph, exits.may_have_exit):
        if not (ends := exits.link_of(obj.original)):
            continue
        material = next(
            each for each in materials_of(obj) if each and each.original == ends.material
        )
        values, derived = read(material, effect := require_effect(material))
        uniforms = effect.to_uniforms(values, {**derived, "aspect": (aspect_of(obj, matrix),)})
        radius, strength, opened = history.birth_state(effect, uniforms)
        is_closed = min(radius, strength, opened if effect.draws_opening(values) else 1) <= 0
        beyond = _side_flown_from(scene, ends.portal, depsgraph)
        if is_closed and not beyond:
            continue
        in_use = images.shown(material)
        own, far = ends.entrance_gate, ends.far_scene(scene)
        growth = uniforms["reach"][0] / own.reach if own.reach else 1
        exit_matrix = ends.exit.evaluated_get(depsgraph).matrix_world
        if placer != ends.portal and _carries(placer, ends.exit):
            exit_matrix = matrix @ obj.matrix_world.inverted_safe() @ exit_matrix
        gates = ends.uniforms(matrix, exit_matrix)
        uniforms |= {
            "half_size": tuple(growth * side for side in own.half_size),
            "unit": (own.unit,),
            "bulge": (own.bulge,),
            "beyond": (beyond,),
            "border": (0.0, 0.0, 1.0, 1.0),
        }
        uniforms |= {"has_aspect": (0.0,), "ray": snapshot.MAIN_RAY, **storage_of(in_use)}
        batch = meshes.batch_of(obj, materials_of(obj).index(material))
        if batch and (far == scene or far in views):
            instance = MeshInstance(name_of(placer), matrix, batch, meshes.corners_of(obj, matrix))
            view = None if far == scene else name_of(views[far])
            look = effect, effect.chosen(values), {**uniforms, **gates}, named(in_use)
            is_traced = scene.render.engine == "CYCLES" and ends.is_traceable(scene)
            found.append(_Window(instance, *look, is_traced, view))
    return found


def _size_on_screen(instance: MeshInstance, context: Context) -> Size | None:
    """Gives the size in pixels at which to draw a window's view, or None if it is out of sight."""
    clip = instance.corners @ np.array(context.region_data.perspective_matrix, np.float32).T
    ends, w = clip[:, :3], clip[:, 3:]
    if (ends > w).all(axis=0).any() or (ends < -w).all(axis=0).any():
        return None
    spans = np.ptp(np.clip(ends[:, :2] / w, -1, 1), axis=0) / 2 if (w > 0).all() else (1, 1)
    width, height = np.multiply(spans, (context.region.width, context.region.height)) // _STEP + 1
    return int(width) * _STEP, int(height) * _STEP


def _frustum(found: Uniforms) -> Matrix:
    (near, far), (width, height) = found["window_clip"], found["window_size"]
    zoom, shift = found["window_lens"][0] / found["window_lens"][1], found["window_shift"]
    across, up = np.array([(zoom, 0, shift[0], 0), (0, zoom, shift[1], 0)]) * [
        [2],
        [2 * width / height],
    ]
    depth = (0, 0, (near + far) / (near - far), 2 * near * far / (near - far))
    return Matrix([across, up, depth, (0, 0, -1, 0)])


def _space_for(context: Context) -> SpaceView3D | None:
    """Finds a 3D view whose shading can be drawn offscreen. Cycles draws nothing offscreen, so then
    any other view's shading is used."""
    areas = (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D")
    spaces = (view_of(context), *(cast(SpaceView3D, area.spaces.active) for area in areas))
    return next(
        (s for s in spaces if s.shading.type != "RENDERED" or context.engine != "CYCLES"), None
    )


def _new_offscreen(size: Size) -> GPUOffScreen:
    """Makes an offscreen buffer. Making one unbinds the region's framebuffer, so that is pushed
    first, and popped after."""
    gpu.state.active_framebuffer_get().bind().__enter__()
    offscreen = GPUOffScreen(*size, format="RGBA8")
    offscreen.unbind(restore=True)
    return offscreen


def _far_side(
    context: Context, space: SpaceView3D, window: _Window, found: Uniforms, index: int, size: Size
) -> GPUTexture:
    key, scene, layer = (context.region.as_pointer(), index), context.scene, context.view_layer
    offscreen = _offscreens.get(key)
    if not offscreen or (offscreen.width, offscreen.height) != size:
        _offscreens[key] = offscreen = _new_offscreen(size)
    if _drawn_from.get(key) != (seen := (found, size, view_of(context).shading.type)):
        if window.view_scene:
            scene = bpy.data.scenes[window.view_scene]
            if scene.frame_current != context.scene.frame_current:
                scene.frame_set(context.scene.frame_current)
            (layer := scene.view_layers[0]).update()
        eye = Matrix.LocRotScale(found["window_location"], Euler(found["window_rotation"]), None)
        view = space, context.region, eye.inverted(), _frustum(found)
        offscreen.draw_view3d(scene, layer, *view, do_color_management=True)
        _drawn_from[key] = seen
    return offscreen.texture_color


def _view_through(
    context: Context, window: _Window, index: int, size: Size, is_beyond: bool = False
) -> tuple[Uniforms, GPUTexture] | None:
    """Gives what window.glsl works out, and the image. Gives None if it cannot be drawn."""
    if not (far_space := _space_for(context)):
        return None
    space, whole = view_of(context), (context.region.width, context.region.height)
    given = {**window.uniforms, **region_view(context.region_data, whole, context.scene)}
    camera = context.scene.camera
    given |= {"near": (camera.data.clip_start if camera and is_beyond else 0.0,)}
    given |= {"far": (space.clip_end,), "beyond": given["beyond"] if is_beyond else (0.0,)}
    function = window_function()
    found = dict(zip(function.outputs, evaluate(function, given), strict=True))
    if is_beyond:
        found["window_size"] = whole
    return found, _far_side(context, far_space, window, found, index, size)


def _layer_beyond(far: GPUTexture, size: Size) -> tuple[GPUFrameBuffer, Textures]:
    """Makes a layer that hides this scene, which the camera has left."""
    framebuffer, textures = meshes.layer(size)
    with framebuffer.bind(), drawing("NONE"):
        _whole_view().draw(_whole_view().block({}), {"view": far}, fx_texel=np.divide(1, size))
    return framebuffer, textures


def layer(context: Context) -> tuple[GPUFrameBuffer, Textures] | None:
    """Draws the light that all windows add into a layer. Gives None if there is none."""
    depsgraph, space, region = context.evaluated_depsgraph_get(), view_of(context), context.region
    if (key := depsgraph.as_pointer()) not in _found:
        _found[key] = _open_windows(context.scene, depsgraph)
    size, jobs = (region.width, region.height), []
    for index, window in enumerate(_found[key]):
        if window.uniforms["beyond"][0] and context.region_data.view_perspective == "CAMERA":
            seen = _view_through(context, window, index, size, is_beyond=True)
            return _layer_beyond(seen[1], size) if seen else None
        is_drawn = window.is_traced and space.shading.type == "RENDERED"
        pixels = (
            not is_drawn
            and window.instance.is_visible(space)
            and _size_on_screen(window.instance, context)
        )
        if pixels and (seen := _view_through(context, window, index, pixels)):
            jobs.append((window, *seen))
    if not jobs:
        return None
    if key not in _blockers:
        _blockers[key] = list(meshes.opaque(depsgraph, lambda _: True))
    sees_through = space.shading.type == "WIREFRAME" or space.shading.show_xray
    blockers = (b for b in _blockers.get(key, ()) if not sees_through and b.is_visible(space))
    framebuffer, textures = meshes.layer(size)
    view, to_view = context.region_data.perspective_matrix, context.region_data.view_matrix
    with framebuffer.bind():
        meshes.draw_depth(blockers, view, clear=framebuffer)
        with drawing("NONE", "LESS_EQUAL", write_depth=True):
            for window, found, far in jobs:
                shader, matrix = _shader(window.effect, window.options), window.instance.matrix
                block = shader.block({**window.uniforms, **found, "region": size})
                read_from = textures_of(window.images) | {"view": far}
                shader.bind(block, read_from, fx_matrix=view @ matrix, fx_to_view=to_view @ matrix)
                window.instance.draw(shader.native)
            gpu.shader.unbind()
    return framebuffer, textures


def draw(context: Context) -> None:
    if drawn := layer(context):
        with drawing("ALPHA_PREMULT"):
            _from_layer().draw(_from_layer().block({}), drawn[1])
