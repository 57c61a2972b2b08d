"""Installs the draw handlers, and tells their caches what has changed."""

import sys
from collections.abc import Iterator

import bpy
import gpu
from bpy.types import ID, Depsgraph, Object, Scene, SpaceView3D
from gpu.types import GPUFrameBuffer

from ..activity import ACTIVITY
from .caches import CACHES, Until

_installed: list[object] = []
_scene_buffer: list[GPUFrameBuffer] = []


def _note_scene_buffer() -> None:
    if ACTIVITY.has_effects:
        _scene_buffer.clear()
        _scene_buffer.append(gpu.state.active_framebuffer_get())


def _draw() -> None:
    if not ACTIVITY.has_effects:
        return
    from . import draw_screens, draw_surfaces

    # It is kept for this redraw only, since Blender frees it when the region is resized.
    framebuffer = _scene_buffer.pop() if _scene_buffer else None
    # Surfaces go first, so that screen effects bend them too.
    for kind, label in ((draw_surfaces, "Surface effects"), (draw_screens, "Screen effects")):
        if framebuffer and label not in CACHES.failures:
            with CACHES.reporting(label, label):
                kind.draw(bpy.context, framebuffer)


def _draw_windows() -> None:
    if not ACTIVITY.has_effects:
        return
    from . import draw_windows

    if (label := "The view through a portal") not in CACHES.failures:
        with CACHES.reporting(label, label):
            draw_windows.draw(bpy.context)


def install() -> None:
    moments = (
        (_note_scene_buffer, "PRE_VIEW"),
        (_draw, "POST_VIEW"),
        (_draw_windows, "POST_PIXEL"),
    )
    for callback, moment in moments:
        _installed.append(SpaceView3D.draw_handler_add(callback, (), "WINDOW", moment))


def uninstall() -> None:
    while _installed:
        SpaceView3D.draw_handler_remove(_installed.pop(), "WINDOW")
    CACHES.end(Until.DISABLE)
    if backend := sys.modules.get(f"{__package__.rpartition('.')[0]}.render.gpu_backend"):
        backend.full_frame.cache_clear()


def data_replaced() -> None:
    """Drops what was kept of the file, after a load or an undo."""
    ACTIVITY.edits += 1
    CACHES.end(Until.LOAD)


def _belongs_to_screen_effects(block: ID) -> bool:
    """Tells whether an edit to a screen effect can explain this block's update. The compositor's
    drivers read their parameters, so it and its scene change with them."""
    if isinstance(block, Object):
        return "swirl_effect" in block
    return isinstance(block, bpy.types.CompositorNodeTree | Scene)


def scene_changed(depsgraph: Depsgraph, is_edit: bool = False) -> None:
    if is_edit:
        ACTIVITY.edits += 1
        CACHES.failures.clear()
    if bpy.app.background:
        CACHES.batches.clear()
        CACHES.end(Until.EDIT)
        return
    changed = []
    for update in depsgraph.updates:
        changed.append(block := update.id.original)
        if update.is_updated_geometry:
            CACHES.batches.pop(block.session_uid, None)
    has_object = any(isinstance(block, Object) for block in changed)
    only_screens = has_object and all(map(_belongs_to_screen_effects, changed))
    # Blender does not report what a change of frame has animated, nor who uses an image.
    is_complete = is_edit and not depsgraph.id_type_updated("IMAGE")
    uids = [block.session_uid for block in changed] if is_complete else None
    CACHES.end(Until.SCREEN_EDIT if only_screens else Until.EDIT, uids)
    if any("swirl_effect" in block for block in changed):
        # Blender does not know that Solid view depends on a custom property that a script has set.
        for area in all_areas():
            if area.type == "VIEW_3D":
                area.tag_redraw()


def all_areas() -> Iterator[bpy.types.Area]:
    return (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
