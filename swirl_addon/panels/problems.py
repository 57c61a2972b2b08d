"""The box of problems.

Checks take too long for a redraw, so the box shows what they last found. They run only while it is
in sight, when the user pauses, and a slice of time at a go.
"""

import time
from dataclasses import dataclass, field

import bpy
from bpy.types import UILayout

from ..activity import ACTIVITY
from ..events import catch_up, is_busy
from ..viewport.handlers import all_areas
from .widgets import notice

_MOST_SHOWN = 5
_PAUSE_SECONDS = 0.4

_Messages = dict[str, str]  # This holds each message, and the label of its fix.
_found: _Messages = {}


@dataclass
class _Round:
    """One run of all the checks, on the file as it was after so many edits."""

    state: tuple[int, int] = (-1, -1)
    waiting: list[int] | None = None  # These are session uids.
    found: _Messages = field(default_factory=dict)


_round = _Round()


def _state() -> tuple[int, int]:
    return ACTIVITY.edits + ACTIVITY.builds, bpy.context.scene.session_uid


def _check_some() -> float | None:
    from ..api.checks import viewport_problems
    from ..scene import changes, checks, sync
    from ..scene.state import survey

    global _round
    if _round.state != _state() or sync.has_deferred_updates() or is_busy():
        _round = _Round(_state())
        catch_up()
        return _PAUSE_SECONDS
    scene, deadline = bpy.context.scene, time.perf_counter() + changes.SLICE_SECONDS
    with survey.remembering():
        if _round.waiting is None:
            _round.waiting = [block.session_uid for block in checks.blocks_to_check(scene)][::-1]
        blocks = sync.blocks_by_uid()
        while _round.waiting and time.perf_counter() < deadline:
            if block := blocks.get(_round.waiting.pop()):
                found = checks.problems_in([block], scene)
                _round.found |= {problem.message: problem.fix_label for problem in found}
    if _round.waiting:
        return 0.0
    _show(_round.found | {problem.message: "" for problem in viewport_problems()})
    return None


def _show(found: _Messages) -> None:
    if found != _found:
        _found.clear()
        _found.update(found)
        for area in all_areas():
            area.tag_redraw()


def stop() -> None:
    if bpy.app.timers.is_registered(_check_some):
        bpy.app.timers.unregister(_check_some)


def draw(layout: UILayout) -> None:
    if not ACTIVITY.has_effects:
        return
    if _round.state != _state() and not bpy.app.timers.is_registered(_check_some):
        bpy.app.timers.register(_check_some)
    box = layout.box() if _found else layout
    for message, fix_label in list(_found.items())[:_MOST_SHOWN]:
        notice(box, message)
        if fix_label:
            box.operator("swirl.fix_problem", text=fix_label).message = message
    if len(_found) > _MOST_SHOWN:
        box.label(text=f"and {len(_found) - _MOST_SHOWN} more")
