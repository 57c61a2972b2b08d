"""Keeps the frame under the playhead drawn, for the views that show a frame cache.

These are the very frames that a render needs, so playing a shot once fills its cache.
"""

import time
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Depsgraph, Image, Scene

from ..activity import ACTIVITY
from ..cache import files, trial
from ..cache.files import State
from ..cache.worker import Ticket
from ..errors import SwirlError
from ..scene import sync
from ..scene.frame_cache import filling, sizes, storage
from ..scene.frame_cache.filling import Frame
from ..scene.frame_cache.pictures import Pictures
from ..scene.state import survey
from ..scene.state.owner import Owner, all_owners, require_effect
from ..scene.state.substitutes import FRAMES_KEY, previews_its_cache
from .caches import CACHES, Until
from .handlers import all_areas

_BUSY_SECONDS, _IDLE_SECONDS = 0.03, 0.25
# Playback waits so long for a frame. One that is no longer wanted gets as long to finish, so that
# a slider shows something while it is dragged.
_PATIENCE_SECONDS = 0.5


@dataclass
class _Preview:
    ticket: Ticket | None = None
    asked_at: float = 0.0
    last_shown: Path | None = None
    placeholder: Path | None = None  # This keeps a frame from being magenta until it is drawn.
    failed: bytes = b""  # This is the key of a picture that could not be drawn.


_previews: dict[int, _Preview] = CACHES.table(Until.DISABLE)
_looked_at: object = None
_trials_finished = 0


def _shading() -> list[tuple[str, str]]:
    """Gives each 3D view's shading mode, and when its compositor runs."""
    spaces = (area.spaces.active for area in all_areas())
    views = (space for space in spaces if isinstance(space, bpy.types.SpaceView3D))
    return [(view.shading.type, view.shading.use_compositor) for view in views]


def _is_in_view(owner: Owner) -> bool:
    effect = require_effect(owner)
    for mode, compositor in _shading():
        if mode in ("MATERIAL", "RENDERED") and not (effect.on_screen and compositor == "DISABLED"):
            return True
    if previews_its_cache(owner, effect):
        return True
    return any(area.type == "SEQUENCE_EDITOR" for area in all_areas())


def _redraw() -> None:
    for area in all_areas():
        area.tag_redraw()


def _hold_place(frame: Frame, preview: _Preview, image: Image) -> None:
    """Shows the last frame in place of one that is missing, until the playhead moves on."""
    if preview.placeholder and preview.placeholder != frame.file:
        files.remove_placeholder(preview.placeholder)
    if frame.state is not State.MISSING:
        preview.last_shown = frame.file
    elif not frame.file.exists():
        files.write_placeholder(frame.file, preview.last_shown)
        preview.placeholder = frame.file
        image.buffers_free()


def _follow(owner: Owner, scene: Scene, depsgraph: Depsgraph | None, seconds: float) -> bool:
    """Waits so long for the frame, and gives whether it is still being drawn."""
    preview, image = _previews.setdefault(owner.session_uid, _Preview()), owner[FRAMES_KEY]
    pictures = Pictures(owner, scene)
    # A frame that is too small for the camera will do here, until a render asks for more.
    size = pictures.size(depsgraph)._replace(height=pictures.size(None).height)
    frame = Frame.of(image, pictures.on(scene.frame_current, size))
    ticket, has_changed = preview.ticket, False
    if ticket and not ticket.is_done():
        asked = ticket.request
        is_wanted = asked.file == frame.file and asked.picture.key == frame.picture.key
        if not is_wanted and (seconds or time.monotonic() > preview.asked_at + _PATIENCE_SECONDS):
            ticket.cancel()
    elif trial.failure(pictures.effect):  # The checks tell of it.
        _hold_place(frame, preview, image)
        return False
    elif not ticket and frame.is_due and frame.picture.key != preview.failed:
        _hold_place(frame, preview, image)
        if trial.has_passed(pictures.effect):
            preview.ticket, preview.asked_at = frame.ticket(can_wait=True), time.monotonic()
    if (ticket := preview.ticket) and ticket.wait(seconds):
        preview.ticket = None
        if not ticket.is_canceled:
            preview.failed = ticket.request.picture.key
            ticket.result()
            preview.failed, preview.last_shown, has_changed = b"", ticket.request.file, True
            filling.failures.pop(owner.session_uid, None)
    if has_changed:
        if preview.placeholder:
            files.remove_placeholder(preview.placeholder)
        if seconds:  # The frame is about to be shown anyway.
            image.buffers_free()
        else:
            storage.refresh(image, scene.frame_current)
        _redraw()
    _hold_place(frame, preview, image)
    return preview.ticket is not None or (frame.is_due and frame.picture.key != preview.failed)


def show(scene: Scene, seconds: float = 0.0) -> bool:
    """Has the current frames drawn, and waits so long for each. Gives whether any is not done."""
    is_waiting = False
    with survey.remembering():
        for owner in filter(_is_in_view, filling.owners_in(scene)):
            try:
                is_waiting |= _follow(owner, scene, sizes.depsgraph_of(scene), seconds)
            except SwirlError as error:
                filling.note_failure(owner, error)
    return is_waiting


def _is_playing() -> bool:
    return any(each.screen.is_animation_playing for each in bpy.context.window_manager.windows)


def after_frame_change(scene: Scene) -> None:
    if not ACTIVITY.is_caching:
        show(scene, _PATIENCE_SECONDS if _is_playing() else 0.0)


def finish(scene: Scene) -> None:
    """Waits until the views can show the current frame."""
    while show(scene, _PATIENCE_SECONDS):
        pass


def _show_tried_shaders() -> None:
    """Has all that waited for a trial done: the drawing, the checks and the export still."""
    CACHES.failures.clear()
    CACHES.end(Until.EDIT)
    ACTIVITY.edits += 1
    sync.touch(*(owner for owner, effect in all_owners() if effect.custom))
    _redraw()


def tick(is_rendering: bool) -> float:
    """Does what a timer must, and gives the seconds until it is needed again."""
    global _looked_at, _trials_finished
    before, _trials_finished = _trials_finished, trial.count_finished()
    if before != _trials_finished:
        _show_tried_shaders()
    state = CACHES.edits, ACTIVITY.builds, _shading()
    if is_rendering or ACTIVITY.is_caching or state == _looked_at:
        return _IDLE_SECONDS
    if show(bpy.context.scene):
        _looked_at = None
        return _BUSY_SECONDS
    if not _is_playing():
        for _, image in storage.cached_owners():
            storage.hold_frame(image, bpy.context.scene.frame_current)
    _looked_at = state
    return _IDLE_SECONDS
