"""What the add-on does when Blender's data changes. None of it runs during a render."""

from _thread import get_ident
from collections.abc import Callable

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Scene

from .api import assets
from .panels import problems
from .scene import refresh
from .scene.state.contents import STUDIO_KEY, VIEW_KEY
from .viewport import handlers as viewport
from .viewport.caches import CACHES, Until

_MAIN_THREAD = get_ident()
_QUIET_SECONDS = 0.4
_missed: list[bool] = []


def _on_main_thread(callback: Callable[..., None]) -> Callable[..., None]:
    """A job such as a cloth's bake calls handlers on its own thread, where writing is unsafe."""

    def guarded(first: object = None, second: object = None) -> None:
        if isinstance(first, Scene) and (VIEW_KEY in first or STUDIO_KEY in first):
            return
        if get_ident() != _MAIN_THREAD:
            _missed[:] = [True]
            return
        if _missed and not _is_busy():
            _missed.clear()
            CACHES.end(Until.LOAD)
            _catch_up()
        callback(first, second)

    return guarded


def _is_busy() -> bool:
    """Whether a job is reading the scene on another thread."""
    is_locked = bpy.context.window_manager.is_interface_locked
    return bool(is_locked or bpy.app.is_job_running("RENDER"))


def _is_rendering(depsgraph: Depsgraph) -> bool:
    return bool(depsgraph.mode == "RENDER" or bpy.app.is_job_running("RENDER"))


def _edited(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT":
        viewport.scene_changed(depsgraph, is_edit=True)
    if not _is_rendering(depsgraph):
        refresh.after_edit(scene, depsgraph)
        _when_quiet()


def _frame_changed(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT":
        viewport.scene_changed(depsgraph)
    if not _is_rendering(depsgraph):
        refresh.after_frame_change(scene)


def _when_quiet() -> None:
    """For what is too slow to do on each step of a drag."""
    if bpy.app.timers.is_registered(_settle):
        bpy.app.timers.unregister(_settle)
    bpy.app.timers.register(_settle, first_interval=_QUIET_SECONDS)


def _settle() -> float | None:
    if _is_busy():
        return _QUIET_SECONDS
    refresh.finish_up()
    problems.update(bpy.context.scene)
    return None


def _catch_up(*_: object) -> None:
    if not bpy.app.is_job_running("RENDER"):
        refresh.refresh_all(bpy.context.scene)


def _before_save(*_: object) -> None:
    _catch_up()
    refresh.finish_up()


def _data_replaced(*_: object) -> None:
    CACHES.end(Until.LOAD)
    _when_quiet()


def _data_arrived(*_: object) -> None:
    refresh.upgrade(bpy.context.scene)
    _when_quiet()


def _after_drop(*_: object) -> None:
    """An asset is placed after it is imported. Undo can bring its stand-in back."""
    if not bpy.app.timers.is_registered(_realize_assets):
        bpy.app.timers.register(_realize_assets)


def _realize_assets() -> None:
    assets.realize(bpy.context)


_HOOKS: tuple[tuple[list[Callable[..., None]], Callable[..., None]], ...] = tuple(
    (hook, handlers.persistent(_on_main_thread(callback)))
    for hook, callback in (
        (handlers.depsgraph_update_post, _edited),
        (handlers.frame_change_post, _frame_changed),
        (handlers.animation_playback_post, _catch_up),
        (handlers.render_init, _catch_up),
        (handlers.save_pre, _before_save),
        (handlers.load_post, _data_replaced),
        (handlers.undo_post, _data_replaced),
        (handlers.redo_post, _data_replaced),
        (handlers.load_post, _data_arrived),
        (handlers.blend_import_post, _data_arrived),
        (handlers.blend_import_post, _after_drop),
        (handlers.undo_post, _after_drop),
        (handlers.redo_post, _after_drop),
    )
)


def subscribe() -> None:
    for hook, callback in _HOOKS:
        hook.append(callback)
    viewport.install()
    bpy.app.timers.register(_data_arrived)  # the open file is out of reach while enabling
    assets.publish_soon()


def unsubscribe() -> None:
    for timer in filter(bpy.app.timers.is_registered, (_data_arrived, _settle, _realize_assets)):
        bpy.app.timers.unregister(timer)
    assets.withdraw()
    viewport.uninstall()
    for hook, callback in _HOOKS:
        hook.remove(callback)
