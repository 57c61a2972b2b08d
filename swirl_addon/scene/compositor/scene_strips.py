"""Which camera the Scene strips of other scenes render a scene with, frame by frame."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene

from ... import compat
from ...model.parameters import Value
from ..state import survey

_ANY_FRAME = 1_000_000  # This is the slack of a strip that does not play frame for frame.


class Span(NamedTuple):
    """From `start` on, a strip shows the edit's frame plus `lead`, to within less than `slack`."""

    start: int
    camera: Object | None = None  # None is the scene's own.
    lead: int = 0
    slack: int = 0


class Track(NamedTuple):
    """Spans of one edit that follow each other. Strips that overlap are on several tracks."""

    edit: Scene
    spans: list[Span]


def _is_muted(strip: Value) -> bool:
    meta = strip.parent_meta()
    channels = (meta or strip.id_data.sequence_editor).channels
    return bool(strip.mute or channels[strip.channel].mute or (meta and _is_muted(meta)))


class _Strips(NamedTuple):
    of_scene: dict[Scene, list[Value]]
    multicams: list[Value]
    effects_on: dict[Value, list[Value]]


@survey.remembered
def _strips_in(edit: Scene) -> _Strips:
    found = _Strips(defaultdict(list), [], defaultdict(list))
    strips: Value = edit.sequence_editor.strips_all if edit.sequence_editor else ()
    for strip in strips:
        inputs = [getattr(strip, name, None) for name in ("input_1", "input_2")]
        if not (strip.type in ("SCENE", "MULTICAM") or any(inputs)) or _is_muted(strip):
            continue
        if strip.type == "MULTICAM":
            found.multicams.append(strip)
        elif strip.type == "SCENE" and strip.scene_input == "CAMERA":
            found.of_scene[strip.scene].append(strip)
        for each in filter(None, inputs):
            found.effects_on[each].append(strip)
    return found


def _edits_of(scene: Scene) -> Iterator[Scene]:
    """Yields the scenes in which a strip shows this one through a camera of its own."""
    for edit in bpy.data.scenes:
        if edit != scene and any(strip.scene_camera for strip in _strips_in(edit).of_scene[scene]):
            yield edit


def _rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def _span(strip: Value, start: int) -> Span:
    edit, scene, times = strip.id_data, strip.scene, compat.strip_times(strip)
    is_retimed = (
        any(effect.type == "SPEED" for effect in _strips_in(edit).effects_on[strip])
        or len(strip.retiming_keys) > 0
        or strip.use_reverse_frames
        or strip.strobe > 1
        or _rate(edit) != _rate(scene)
    )
    is_held = times.left < times.content_start or times.right > times.content_end
    lead = scene.frame_start + times.trimmed - times.content_start
    return Span(start, strip.scene_camera, lead, _ANY_FRAME if is_retimed or is_held else 1)


def _stacks(edit: Scene, scene: Scene) -> Iterator[tuple[int, list[Value]]]:
    """Yields each frame on which the scene's strips change, with those that then play. The one
    that is seen comes first."""
    strips = _strips_in(edit)
    changes = defaultdict[int, set[Value]](set)
    for strip in (*strips.of_scene[scene], *strips.multicams):
        times = compat.strip_times(strip)
        changes[times.left].add(strip)
        changes[times.right].add(strip)
    playing: set[Value] = set()
    for frame in sorted(changes):
        playing ^= changes[frame]
        stack = []
        for strip in sorted(playing, key=lambda each: (-each.channel, each.name)):
            channel = strip.multicam_source if strip.type == "MULTICAM" else strip.channel
            stack += [each for each in playing if each.channel == channel and each.type == "SCENE"]
        yield frame, list(dict.fromkeys(stack))


def tracks_of(scene: Scene) -> tuple[Track, ...]:
    """Where several tracks fit a frame, the first counts."""
    found = []
    for edit in _edits_of(scene):
        stacks = list(_stacks(edit, scene))
        for level in range(max(len(stack) for _, stack in stacks)):
            spans = [Span(stacks[0][0] - 1)]
            for frame, stack in stacks:
                spans.append(_span(stack[level], frame) if level < len(stack) else Span(frame))
            found.append(Track(edit, spans))
    return tuple(found)


def _covers(strip: Value) -> bool:
    """Tells whether the strip hides all that is under it."""
    path, place = strip.path_from_id(), strip.transform
    is_keyed = any(c.data_path.startswith(path) for c in compat.action_curves(strip.id_data))
    is_moved = place.offset_x or place.offset_y or min(place.scale_x, place.scale_y) < 1
    is_mixed = any(hasattr(each, "input_2") for each in _strips_in(strip.id_data).effects_on[strip])
    return strip.blend_alpha == 1 and not (is_keyed or is_moved or is_mixed)


def look_alikes(scene: Scene) -> Iterator[tuple[str, str]]:
    """Names strips that show the same frame at once through two cameras. Nothing that a driver can
    read differs between their renders."""
    for edit in _edits_of(scene):
        for frame, stack in _stacks(edit, scene):
            for upper, lower in pairwise(stack):
                if _covers(upper):
                    break
                a, b = _span(upper, frame), _span(lower, frame)
                is_same_frame = abs(a.lead - b.lead) < a.slack
                if is_same_frame and (a.camera or scene.camera) != (b.camera or scene.camera):
                    yield upper.name, lower.name
