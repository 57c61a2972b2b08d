"""The add-on's handlers. None of them runs during a render, or on a job's thread, though those of
the frame cache do.

They import the rest of the add-on only once the open file has an effect.
"""

import sys
import time
from _thread import get_ident
from collections.abc import Callable
from functools import cache
from types import ModuleType

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Scene

from .activity import ACTIVITY
from .viewport import handlers as viewport

_MAIN_THREAD = get_ident()
_QUIET_SECONDS = 0.4  # The user has paused when there has been no edit for this long.
_PUBLISH_SECONDS = 0.5

_has_missed_edits = False
_quiet_at = 0.0


def _on_main_thread(callback: Callable[..., None]) -> Callable[..., None]:
    """A job such as a cloth's bake calls handlers on its own thread, where writing is unsafe."""

    def guarded(first: object = None, second: object = None) -> None:
        global _has_missed_edits
        if get_ident() != _MAIN_THREAD:
            _has_missed_edits = True
            return
        if _has_missed_edits and not is_busy():
            _has_missed_edits = False
            _after_undo()
        callback(first, second)

    return guarded


def is_busy() -> bool:
    """Tells whether a job is reading the scene on another thread."""
    is_locked = bpy.context.window_manager.is_interface_locked
    return bool(is_locked or bpy.app.is_job_running("RENDER"))


def _is_users_edit(scene: Scene, depsgraph: Depsgraph) -> bool:
    """Leaves out renders, and the scenes that the add-on evaluates for itself."""
    is_ours = "swirl_is_view" in scene or "swirl_studio" in scene
    return not is_ours and depsgraph.mode == "VIEWPORT"


@cache
def _changes() -> ModuleType:
    from .scene import changes

    return changes


def _edited(scene: Scene, depsgraph: Depsgraph) -> None:
    if ACTIVITY.has_effects and _is_users_edit(scene, depsgraph):
        viewport.scene_changed(depsgraph, is_edit=True)
        if not bpy.app.is_job_running("RENDER") and _changes().after_edit(scene, depsgraph):
            when_quiet()


def _frame_changed(scene: Scene, depsgraph: Depsgraph) -> None:
    if ACTIVITY.has_effects and _is_users_edit(scene, depsgraph):
        viewport.scene_changed(depsgraph)
        if not bpy.app.is_job_running("RENDER"):
            if _changes().after_frame_change(scene):
                when_quiet()
            if ACTIVITY.has_own_shaders and not bpy.app.background:
                from .viewport import cached_frames

                cached_frames.after_frame_change(scene)


def when_quiet() -> None:
    """Has the work that is left done in a timer, and its slow part only once the user pauses."""
    global _quiet_at
    _quiet_at = time.monotonic() + _QUIET_SECONDS
    catch_up()


def catch_up() -> None:
    """The same, for a caller that is no edit and so must not put the slow part off."""
    if not bpy.app.timers.is_registered(_go_on):
        bpy.app.timers.register(_go_on)


def _follow_own_shaders() -> float:
    """Shows what the child process has drawn, and the progress of a render that waits for it."""
    from .scene import sync
    from .scene.frame_cache import filling
    from .viewport import cached_frames

    if filling.render.ticket:
        for window in bpy.context.window_manager.windows:
            if "SWIRL_OT_wait_for_frames" not in window.modal_operators:
                with bpy.context.temp_override(window=window):
                    bpy.ops.swirl.wait_for_frames("INVOKE_DEFAULT")  # type: ignore[attr-defined]
    if sync.has_deferred_updates():
        catch_up()
    return cached_frames.tick(is_busy())


def _go_on() -> float | None:
    from .scene import changes, sync

    is_followed = bpy.app.background or bpy.app.timers.is_registered(_follow_own_shaders)
    if ACTIVITY.has_own_shaders and not is_followed:
        bpy.app.timers.register(_follow_own_shaders)
    if is_busy():
        return _QUIET_SECONDS
    if not changes.run_slice():
        return 0.0
    if (wait := _quiet_at - time.monotonic()) > 0:
        return wait
    return None if sync.run_deferred_updates(changes.SLICE_SECONDS) else 0.0


def _after_playback(*_: object) -> None:
    if ACTIVITY.has_effects:
        from .scene import sync

        sync.touch_all()
        when_quiet()


def _before_render(*_: object) -> None:
    if _may_have_effects() and not bpy.app.is_job_running("RENDER"):
        from .scene import sync

        sync.touch_all()
        sync.run(bpy.context.scene, with_slow=True)


def _before_save(*_: object) -> None:
    if _may_have_effects() and not bpy.app.is_job_running("RENDER"):
        _changes().before_save()


def _file_has_effects() -> bool:
    data = bpy.data
    blocks = (*data.materials, *data.objects, *data.node_groups)
    return any("swirl_format" in block for block in blocks)


def _may_have_effects() -> bool:
    """Under `blender -b` no timer runs, so a file that was open already has not been looked at."""
    return ACTIVITY.has_effects or _file_has_effects()


def _after_load(*_: object) -> None:
    viewport.data_replaced()
    if sync := sys.modules.get(f"{__package__}.scene.sync"):
        sync.forget()
    ACTIVITY.has_effects = ACTIVITY.has_own_shaders = False
    ACTIVITY.notices.clear()
    _after_import()


def _after_import(*_: object) -> None:
    if _file_has_effects():
        _changes().after_import()
        when_quiet()


def _after_undo(*_: object) -> None:
    viewport.data_replaced()
    if _may_have_effects():
        from .scene import sync

        ACTIVITY.has_effects = True
        sync.touch_all()
        when_quiet()


def _after_drop(*_: object) -> None:
    """An asset is placed after it is imported. Undo can bring its placeholder back."""
    if not bpy.app.timers.is_registered(_realize_assets):
        bpy.app.timers.register(_realize_assets)


def _realize_assets() -> None:
    if any("swirl_stands_for" in obj for obj in bpy.context.scene.objects):
        from .api import assets

        assets.realize(bpy.context)


def _publish_assets() -> None:
    from .api import assets

    assets.publish()


def publish_assets_soon() -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(_publish_assets):
        bpy.app.timers.register(_publish_assets, first_interval=_PUBLISH_SECONDS, persistent=True)


_HOOKS: tuple[tuple[list[Callable[..., None]], Callable[..., None]], ...] = tuple(
    (hook, handlers.persistent(_on_main_thread(callback)))
    for hook, callback in (
        (handlers.depsgraph_update_post, _edited),
        (handlers.frame_change_post, _frame_changed),
        (handlers.animation_playback_post, _after_playback),
        (handlers.render_init, _before_render),
        (handlers.save_pre, _before_save),
        (handlers.load_post, _after_load),
        (handlers.undo_post, _after_undo),
        (handlers.redo_post, _after_undo),
        (handlers.blend_import_post, _after_import),
        (handlers.blend_import_post, _after_drop),
        (handlers.undo_post, _after_drop),
        (handlers.redo_post, _after_drop),
    )
)


def subscribe() -> None:
    for hook, callback in _HOOKS:
        hook.append(callback)
    viewport.install()
    # The open file is out of reach while an add-on is being enabled, unless a script does it.
    if hasattr(bpy.data, "objects"):
        _after_load()
    else:
        bpy.app.timers.register(_after_load)
    publish_assets_soon()


def unsubscribe() -> None:
    timers = (_after_load, _go_on, _follow_own_shaders, _realize_assets, _publish_assets)
    for timer in filter(bpy.app.timers.is_registered, timers):
        bpy.app.timers.unregister(timer)
    if assets := sys.modules.get(f"{__package__}.api.assets"):
        assets.withdraw()
    if filling := sys.modules.get(f"{__package__}.scene.frame_cache.filling"):
        filling.unsubscribe()
    if worker := sys.modules.get(f"{__package__}.cache.worker"):
        worker.stop()
    viewport.uninstall()
    for hook, callback in _HOOKS:
        hook.remove(callback)
