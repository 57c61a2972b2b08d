"""Keys Progress, reads those keys back, and turns a ramp into ordinary keys."""

from itertools import pairwise

import bpy
import numpy as np
from bpy.types import FCurve

from ...errors import SwirlError
from ...model import keyframes
from ...model.effect import Effect
from ...model.keyframes import Samples
from ...model.parameters import Param, clamp
from ...model.ramps import (
    ACCENTS,
    LEVEL,
    MOVEMENTS,
    PROGRESS,
    RAMPS,
    Beat,
    BeatKeys,
    Keys,
    Ramps,
    Wrap,
    movement_at,
    wrapped,
)
from ..state.owner import Owner, declare_param, is_editable, path_of, read
from ..state.schema import Key
from . import fcurves, ramp_state
from .drivers import driver_of

_CONVERTED_KEY = Key("ramp_converted", bool)
_SAME_FRAME = 0.01
_ERROR = 0.01  # A conversion to keys may be off by this fraction of the largest value.
_PROGRESS_ERROR = 0.001


def why_not_keyable(owner: Owner) -> str | None:
    action = owner.animation_data and owner.animation_data.action
    if action and not is_editable(action):
        return f"The action {action.name!r} is linked from another file: make it local"
    if driver_of(owner, path_of(PROGRESS.key)):
        return "Progress has a driver, which would override keys: remove it first"
    return None


def require_keyable(owner: Owner) -> None:
    if reason := why_not_keyable(owner):
        raise SwirlError(reason)


def _frames_across(curves: list[FCurve], per_frame: int) -> Samples:
    marks = fcurves.key_frames(curves)
    first, last = min(marks), max(marks)
    step = max(1 / per_frame, np.ceil((last - first) / 2000) if last - first > 2000 else 0)
    grid = np.arange(np.ceil(first), last, step)
    return np.union1d(grid[np.abs(grid[:, None] - marks).min(axis=1) > 2 * _SAME_FRAME], marks)


def _ramped(effect: Effect) -> list[Param]:
    return [param for param in effect.params if param.ramp]


def ramped_range(owner: Owner, effect: Effect) -> tuple[float, float] | None:
    """Gives the frames over which the ramp runs, also once it is in a strip or converted to
    keys."""
    keyed = fcurves.keyed(owner)
    names = [param.key for param in (PROGRESS, *ACCENTS.values())]
    if owner.get(_CONVERTED_KEY):
        names += [param.key for param in _ramped(effect)]
    marks = [end for name in names if (name, 0) in keyed for end in keyed[name, 0].range()]
    for strip, animated in fcurves.strips(owner):
        if animated & set(names):
            marks += (strip.frame_start, strip.frame_end)
    return (min(marks), max(marks)) if marks and min(marks) < max(marks) else None


def _key(owner: Owner, key: str, new: Keys) -> FCurve:
    """Replaces the keys from the first of `new` to its last."""
    curve = fcurves.ensure_curve(owner, key)
    curve.mute, points = False, curve.keyframe_points
    for index in reversed(range(len(points))):
        if new[0][0] - _SAME_FRAME < points[index].co.x < new[-1][0] + _SAME_FRAME:
            points.remove(points[index], fast=True)
    for frame, value in new:
        points.insert(frame, value).interpolation = "LINEAR"
    curve.update()
    return curve


def add_keys(owner: Owner, progress: Keys, beats: BeatKeys) -> None:
    """Keys Progress and the beats. The owner's other keys stay."""
    before = ramp_state.collapses_of(ramp_state.progress_curve(owner))
    if progress:
        kept = [key for key in before if abs(key[0] - progress[-1][0]) < _SAME_FRAME]
        for point in _key(owner, PROGRESS.key, progress).keyframe_points:
            if any(
                abs(point.co.x - f) < _SAME_FRAME for f, _ in (*kept, *beats.get(Beat.COLLAPSE, ()))
            ):
                point.type = ramp_state.COLLAPSE_KEY_TYPE
    for beat in beats.keys() & ACCENTS.keys():
        declare_param(owner, ACCENTS[beat])
        points = _key(owner, ACCENTS[beat].key, beats[beat]).keyframe_points
        for point, following in pairwise(points):  # between two plays it waits at its end
            point.interpolation = "CONSTANT" if following.co.y < point.co.y else point.interpolation


def set_keys(owner: Owner, progress: Keys, beats: BeatKeys | None = None) -> None:
    """Replaces every key. One alone is a Progress that stands still."""
    for param in (PROGRESS, *ACCENTS.values()):
        fcurves.remove_curve(owner, param.key)
    for param in (param for param in ACCENTS.values() if param.key in owner):
        owner[param.key] = 0.0
    owner[PROGRESS.key] = float(progress[0][1])
    declare_param(owner, PROGRESS)
    add_keys(owner, progress if len(progress) > 1 else [], beats or {})
    owner.update_tag()


def keys_of(owner: Owner) -> tuple[Keys, BeatKeys]:
    """Gives the keys of Progress and of the beats. They stand for straight lines, however the real
    ones are eased."""
    keyed, curve = fcurves.played(owner), ramp_state.progress_curve(owner)
    accents = {beat: keyed[p.key, 0] for beat, p in ACCENTS.items() if (p.key, 0) in keyed}
    beats = {beat: [(p.co.x, p.co.y) for p in c.keyframe_points] for beat, c in accents.items()}
    if curve is None:
        return [(0.0, float(owner.get(PROGRESS.key, PROGRESS.default)))], beats
    frames, collapses = _frames_across([curve], per_frame=2), ramp_state.collapses_of(curve)
    keys = keyframes.linear_keys(frames, np.array([*map(curve.evaluate, frames)]), _PROGRESS_ERROR)
    for (start, _), (end, _) in pairwise(keys := sorted({*keys, *collapses})):
        if movement_at(ramp_state.movements_in(owner), (start + end) / 2) is Beat.COLLAPSE:
            beats.setdefault(Beat.COLLAPSE, []).append((start, 1.0))
    return keys, beats


def ramps_at(owner: Owner, frame: float) -> dict[str, tuple[float, ...]]:
    keyed = fcurves.played(owner)

    def at(param: Param) -> float:
        curve = keyed.get((param.key, 0))
        return float(curve.evaluate(frame) if curve else owner.get(param.key, param.default))

    movements = driver_of(owner, path_of(ramp_state.MOVEMENT_KEY))
    movement = (
        MOVEMENTS[round(movements.evaluate(frame))]
        if movements
        else ramp_state.movements_in(owner)[0][1]
    )
    accents = {beat: at(ACCENTS[beat]) for beat in ramp_state.accents_of(owner)}
    return ramp_state.ramps_of(owner).at(at(PROGRESS), movement, accents)


def beat_curves(owner: Owner) -> list[FCurve]:
    keyed = fcurves.played(owner)
    return [keyed[p.key, 0] for p in (PROGRESS, *ACCENTS.values()) if (p.key, 0) in keyed]


def _as_keys(owner: Owner, param: Param) -> tuple[Samples, Wrap]:
    """Gives Bezier keys for the parameter times its ramp, and how they go on past their ends."""
    beats, shapes = beat_curves(owner), ramp_state.ramps_of(owner)
    own, points = fcurves.keyed(owner).get((param.key, 0)), beats[0].keyframe_points
    curves = [*beats, own] if own else beats

    def product(frame: float) -> float:
        ramp = ramps_at(owner, frame)[param.ramp][0]
        return clamp(param, own.evaluate(frame) if own else owner[param.key]) * max(ramp, 0.0)

    # Only a ramp alone can go on repeating by itself.
    wrap = Wrap.CLAMP if own else shapes.wrap
    if wrap is Wrap.CLAMP and any(curve.modifiers for curve in curves):
        return keyframes.bezier_keys(product, fcurves.sample_frames(curves), _ERROR), wrap
    is_one_curve = (
        curves == [ramp_state.progress_curve(owner)] and ramp_state.MOVEMENT_KEY not in owner
    )
    if is_one_curve and all(point.interpolation == "LINEAR" for point in points):
        shape = shapes.by_progress(ramp_state.movements_in(owner)[0][1])[RAMPS.index(param.ramp)]
        exact = keyframes.swept(shape, [(point.co.x, point.co.y) for point in points])
        if exact is not None:
            return exact * (1, clamp(param, owner[param.key])), wrap
    return keyframes.bezier_keys(product, _frames_across(curves, per_frame=1), _ERROR), wrap


def convert(owner: Owner, effect: Effect) -> None:
    """Keys what the ramps multiply with the product, and puts the ramps at rest."""
    require_keyable(owner)
    progress, keyed = keys_of(owner), fcurves.keyed(owner)
    if all(len(curve.keyframe_points) < 2 for curve in beat_curves(owner)):
        raise SwirlError("Progress has no keys to convert: add a ramp first")
    indirect = fcurves.indirectly_animated(owner)
    for param in (PROGRESS, *ACCENTS.values(), *_ramped(effect)):
        if param.key in indirect:
            raise SwirlError(f"{param.label} is under a driver or NLA strip, so it cannot be keyed")

    fitted = {
        param.key: _as_keys(owner, param)
        for param in _ramped(effect)
        if (param.key, 0) in keyed or owner[param.key]
    }
    for key, (bezier, wrap) in fitted.items():
        fcurves.remove_curve(owner, key)
        fcurves.set_bezier(curve := fcurves.ensure_curve(owner, key), bezier)
        ramp_state.repeat(curve, wrap)
    if effect.draws_opening(read(owner, effect)[0]):  # Progress must go on drawing it.
        collapses: BeatKeys = {
            beat: keys for beat, keys in progress[1].items() if beat is Beat.COLLAPSE
        }
        set_keys(owner, progress[0], collapses)
        ramp_state.set_ramps(owner, Ramps(*LEVEL).with_beat(Beat.COLLAPSE, LEVEL))
    else:
        set_keys(owner, [(0.0, PROGRESS.default)])
        ramp_state.set_ramps(owner, Ramps())
    owner[_CONVERTED_KEY] = True


def playhead(owner: Owner) -> dict[Beat, float]:
    """Tells how far along its curves each beat in force is."""
    movement = MOVEMENTS[round(owner.get(ramp_state.MOVEMENT_KEY, 0))]
    if ramp_state.MOVEMENT_KEY not in owner:
        movement = movement_at(ramp_state.movements_in(owner), bpy.context.scene.frame_current)
    along = wrapped(owner.get(PROGRESS.key, PROGRESS.default), ramp_state.ramps_of(owner).wrap)
    accents = {beat: owner[ACCENTS[beat].key] for beat in ramp_state.accents_of(owner)}
    return {movement: along if movement is Beat.OPEN else 1 - along, **accents}
