"""A viewport's animation, as files in the scene's output format.

Blender runs no draw handler offscreen, so this draws the real view and reads it back. The scene's
buffer and the overlays' meet only on their way to the screen, and are joined here the same way.
"""

import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import bpy
import gpu
import numpy as np
from bpy.types import Area, ImageStrip, Region, Scene, SpaceView3D, View3DShading, Window
from gpu.types import GPUFrameBuffer

from .. import compat
from ..errors import SwirlError
from ..flipbook.encode import read_image, write_image
from ..model.srgb import from_srgb
from ..model.textures import resized
from ..render.backend import Size, Texels, to_bytes
from ..render.gpu_backend import read_color
from ..scene.state import image_files, playhead
from ..scene.state.renders import as_still, leaving_no_result
from . import cached_frames, draw_windows
from .camera_frame import frame_of

_MOST_SAMPLES = 8
_GAMMA = 2.2  # Blender blends its overlays under this gamma.


def steps(window: Window, area: Area, filepath: str) -> Generator[float, None, str]:
    """Yields the fraction done, and gives the first file's path. Closed early, it writes none."""
    scene, space = window.scene, cast(SpaceView3D, area.spaces.active)
    if space.shading.type == "RENDERED" and scene.render.engine == "CYCLES":
        raise SwirlError("Cycles draws too late for a playblast: choose Solid or Material Preview")
    image_files.absolute(filepath or scene.render.filepath)
    region = next(region for region in area.regions if region.type == "WINDOW")
    first, last = scene.frame_start, scene.frame_end
    if scene.use_preview_range:
        first, last = scene.frame_preview_start, scene.frame_preview_end
    frames, scale = range(first, last + 1, scene.frame_step), scene.render.resolution_percentage
    size = scene.render.resolution_x * scale // 100, scene.render.resolution_y * scale // 100
    with tempfile.TemporaryDirectory() as folder, playhead.kept(scene), _view_kept(scene, space):
        files = [Path(folder, f"{frame}.png") for frame in frames]
        for index, (frame, file) in enumerate(zip(frames, files, strict=True)):
            yield index / len(frames)
            scene.frame_set(frame)
            cached_frames.finish(scene)
            with bpy.context.temp_override(window=window, area=area, region=region):
                if space.region_3d.view_perspective == "CAMERA":
                    bpy.ops.view3d.view_center_camera()
                color, overlays = _buffers(space, region)
                shown = _shown(scene, space.shading, color, overlays, Path(folder))
                write_image(file, to_bytes(resized(_framed(shown, size), size)))
        return _encode(scene, files, frames, filepath or scene.render.filepath)


@contextmanager
def _view_kept(scene: Scene, space: SpaceView3D) -> Iterator[None]:
    view = space.region_3d
    zoom = view.view_camera_zoom, view.view_camera_offset[:]
    # It would smear each frame into the next.
    reprojects, scene.eevee.use_taa_reprojection = scene.eevee.use_taa_reprojection, False
    try:
        yield
    finally:
        scene.eevee.use_taa_reprojection = reprojects
        view.view_camera_zoom, view.view_camera_offset = zoom


def _buffers(space: SpaceView3D, region: Region) -> list[Texels]:
    """Reads the scene's image and the overlays', both linear, after as many redraws as smooth the
    edges."""
    smoothing = bpy.context.preferences.system.viewport_aa
    samples = int(smoothing) if smoothing.isdigit() else 1
    if space.shading.type in ("MATERIAL", "RENDERED"):
        samples = bpy.context.scene.eevee.taa_samples or _MOST_SAMPLES
    samples, size = min(samples, _MOST_SAMPLES), (region.width, region.height)
    noted: list[GPUFrameBuffer] = []
    found: list[Texels] = []

    def note() -> None:
        noted.append(gpu.state.active_framebuffer_get())

    def read() -> None:
        nonlocal found
        if len(noted) == samples:
            overlays = read_color(gpu.state.active_framebuffer_get(), (0, 0), size, eight_bit=True)
            overlays = overlays / np.float32(255)
            overlays[..., :3] = from_srgb(overlays[..., :3])
            found = [read_color(noted[-1], (0, 0), size), overlays]

    def add_windows() -> None:
        if found and (drawn := draw_windows.layer(bpy.context)):
            windows = read_color(drawn[0], (0, 0), size)
            found[1] = found[1] * (1 - windows[..., 3:]) + windows

    moments = ((note, "PRE_VIEW"), (read, "POST_VIEW"), (add_windows, "POST_PIXEL"))
    added = [SpaceView3D.draw_handler_add(call, (), "WINDOW", when) for call, when in moments]
    try:
        bpy.ops.wm.redraw_timer(type="DRAW", iterations=samples)
    finally:
        for handler in added:
            SpaceView3D.draw_handler_remove(handler, "WINDOW")
    if not found:
        raise SwirlError("The viewport was not drawn: keep it on the screen during a playblast")
    return found


def _shown(
    scene: Scene, shading: View3DShading, color: Texels, overlays: Texels, folder: Path
) -> Texels:
    """Combines the scene's image and the overlays as the screen shows them, with the top row
    first."""
    color[..., 3] = 1
    lit_by_scene = {
        "MATERIAL": shading.use_scene_lights or shading.use_scene_world,
        "RENDERED": shading.use_scene_lights_render or shading.use_scene_world_render,
    }
    image = bpy.data.images.new("Playblast", *color.shape[1::-1], float_buffer=True)
    with image_files.temporary(image), _copy_of(scene) as copy:
        image.pixels.foreach_set(color.ravel())
        if not lit_by_scene.get(shading.type):
            _plain_view(copy, keep_transform=shading.type in lit_by_scene)
        as_still(copy.render.image_settings, "TIFF", "16").tiff_codec = "NONE"
        copy.render.image_settings.color_management = "FOLLOW_SCENE"
        image.save_render(str(folder / "shown.tif"), scene=copy)
    under, over = read_image(folder / "shown.tif")[..., :3], overlays[::-1]
    return np.asarray((under**_GAMMA * (1 - over[..., 3:]) + over[..., :3]) ** (1 / _GAMMA))


def _framed(shown: Texels, size: Size) -> Texels:
    """Crops the image to the camera's frame, or else the middle of the view in the output's
    shape."""
    context, (height, width) = bpy.context, shown.shape[:2]
    box = frame_of(context, context.evaluated_depsgraph_get()).visible
    if box.size != (width, height):
        return shown[height - box.top : height - box.bottom, box.left : box.right]
    scale = min(width / size[0], height / size[1])
    left, top = round((width - scale * size[0]) / 2), round((height - scale * size[1]) / 2)
    return shown[top : height - top, left : width - left]


@contextmanager
def _copy_of(scene: Scene) -> Iterator[Scene]:
    copy = scene.copy()
    try:
        yield copy
    finally:
        bpy.data.scenes.remove(copy)


def _plain_view(scene: Scene, keep_transform: bool = False) -> None:
    view = scene.view_settings
    view.exposure, view.gamma, view.use_curve_mapping, view.use_white_balance = 0, 1, False, False
    if not keep_transform:
        compat.use_standard_view(scene)


def _encode(scene: Scene, files: list[Path], frames: range, filepath: str) -> str:
    """Writes the frames through the Sequencer of a copy of the scene, which has its format, stamp
    and sound."""
    with _copy_of(scene) as copy, leaving_no_result():
        copy.animation_data_clear()
        strips, output = copy.sequence_editor_create().strips, copy.render
        for other in [strip for strip in strips if strip.type != "SOUND"]:
            other.mute = True
        strip = cast(ImageStrip, strips.new_image("Playblast", str(files[0]), 128, frames.start))
        for frame in range(1, frames.stop - frames.start):
            strip.elements.append(files[frame // frames.step].name)
        strip.transform.scale_x = strip.transform.scale_y = 100 / output.resolution_percentage
        _plain_view(copy)
        copy.frame_start, copy.frame_end = frames.start, frames[-1]
        output.image_settings.color_management, output.filepath = "FOLLOW_SCENE", filepath
        output.use_sequencer, output.use_compositing, output.dither_intensity = True, False, 0
        output.use_border = output.use_multiview = False
        try:
            compat.render(copy, animation=True)
        except RuntimeError as error:
            raise SwirlError(f"The playblast cannot be written: {error}") from None
        return output.frame_path(frame=frames.start)
