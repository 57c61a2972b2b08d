"""What the add-on does when Blender's data changes. None of it runs during a render."""

from collections.abc import Callable

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Scene

from .scene import refresh
from .viewport import handlers as viewport
from .viewport.caches import CACHES, Until


def _is_rendering(depsgraph: Depsgraph) -> bool:
    return bool(depsgraph.mode == "RENDER" or bpy.app.is_job_running("RENDER"))


def _is_playing() -> bool:
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)


def _edited(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT":
        viewport.scene_changed(depsgraph)
    if not _is_rendering(depsgraph):
        refresh.after_edit(scene, depsgraph)


def _frame_changed(scene: Scene, depsgraph: Depsgraph) -> None:
    """An edit made just before a frame change is evaluated with it, and never reported alone."""
    if _is_rendering(depsgraph) or not _is_playing():
        _edited(scene, depsgraph)
    else:
        viewport.scene_changed(depsgraph)
        refresh.refresh_next(scene)


def _catch_up(*_: object) -> None:
    if not bpy.app.is_job_running("RENDER"):
        refresh.refresh_all(bpy.context.scene)


def _data_replaced(*_: object) -> None:
    CACHES.end(Until.LOAD)


def _data_arrived(*_: object) -> None:
    refresh.upgrade(bpy.context.scene)


_HOOKS: tuple[tuple[list[Callable[..., None]], Callable[..., None]], ...] = (
    (handlers.depsgraph_update_post, _edited),
    (handlers.frame_change_post, _frame_changed),
    (handlers.animation_playback_post, _catch_up),
    (handlers.save_pre, _catch_up),
    (handlers.load_post, _data_replaced),
    (handlers.undo_post, _data_replaced),
    (handlers.redo_post, _data_replaced),
    (handlers.load_post, _data_arrived),
    (handlers.blend_import_post, _data_arrived),
)


def subscribe() -> None:
    for hook, callback in _HOOKS:
        hook.append(handlers.persistent(callback))
    viewport.install()
    bpy.app.timers.register(_data_arrived)  # the open file is out of reach while enabling


def unsubscribe() -> None:
    if bpy.app.timers.is_registered(_data_arrived):
        bpy.app.timers.unregister(_data_arrived)
    viewport.uninstall()
    for hook, callback in _HOOKS:
        hook.remove(callback)
