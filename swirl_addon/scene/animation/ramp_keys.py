"""Keys Progress, reads those keys back, and turns a ramp into ordinary keys."""

import numpy as np
from bpy.types import FCurve

from ...errors import SwirlError
from ...model import keyframes
from ...model.effect import Effect
from ...model.keyframes import Samples
from ...model.parameters import Param, clamp
from ...model.ramps import PROGRESS, Keys, Ramps, Wrap
from ..state.owner import Owner, is_editable, path_of
from . import fcurves, ramp_state
from .drivers import driver_of

_CONVERTED_KEY = "swirl_ramp_converted"
_SAME_FRAME = 0.01
_ERROR = 0.01  # of a conversion, as a fraction of the largest value
_PROGRESS_ERROR = 0.001


def require_keyable(owner: Owner) -> None:
    action = owner.animation_data and owner.animation_data.action
    if action and not is_editable(action):
        raise SwirlError(f"The action {action.name!r} is linked from another file: make it local")
    if driver_of(owner, path_of(PROGRESS.key)):
        raise SwirlError("Progress has a driver, which would override keys: remove it first")


def key_progress(owner: Owner, new: Keys) -> None:
    """Replaces the keys from the first of `new` to its last."""
    curve = fcurves.ensure_curve(owner, PROGRESS.key)
    curve.mute, points = False, curve.keyframe_points
    for index in reversed(range(len(points))):
        if new[0][0] - _SAME_FRAME < points[index].co.x < new[-1][0] + _SAME_FRAME:
            points.remove(points[index], fast=True)
    for frame, progress in new:
        points.insert(frame, progress).interpolation = "LINEAR"
    curve.update()


def set_progress(owner: Owner, new: Keys) -> None:
    """Replaces every key. One alone is a Progress that stands still."""
    fcurves.remove_curve(owner, PROGRESS.key)
    owner[PROGRESS.key] = float(new[0][1])
    if len(new) > 1:
        key_progress(owner, new)
    owner.update_tag()


def progress_keys(owner: Owner) -> Keys:
    """Keys with straight lines between them, however the real ones are eased."""
    curve = ramp_state.progress_curve(owner)
    if curve is None:
        return [(0.0, float(owner.get(PROGRESS.key, PROGRESS.default)))]
    frames = _frames_across([curve], per_frame=2)
    return keyframes.linear_keys(frames, np.array([*map(curve.evaluate, frames)]), _PROGRESS_ERROR)


def _frames_across(curves: list[FCurve], per_frame: int) -> Samples:
    marks = fcurves.key_frames(curves)
    first, last = min(marks), max(marks)
    step = max(1 / per_frame, np.ceil((last - first) / 2000) if last - first > 2000 else 0)
    grid = np.arange(np.ceil(first), last, step)
    return np.union1d(grid[np.abs(grid[:, None] - marks).min(axis=1) > 2 * _SAME_FRAME], marks)


def _ramped(effect: Effect) -> list[Param]:
    return [param for param in effect.params if param.ramp]


def ramped_range(owner: Owner, effect: Effect) -> tuple[float, float] | None:
    """The frames over which the ramp runs, also once it is in a strip or converted to keys."""
    keyed = fcurves.keyed(owner)
    names = [PROGRESS.key]
    if owner.get(_CONVERTED_KEY):
        names += [param.key for param in _ramped(effect)]
    marks = [end for name in names if (name, 0) in keyed for end in keyed[name, 0].range()]
    for strip, animated in fcurves.strips(owner):
        marks += (strip.frame_start, strip.frame_end) if animated & set(names) else ()
    return (min(marks), max(marks)) if marks and min(marks) < max(marks) else None


def _as_keys(owner: Owner, param: Param) -> tuple[Samples, Wrap]:
    """Bezier keys for the parameter times its ramp, and how they go on past their ends."""
    progress, shapes = ramp_state.progress_curve(owner), ramp_state.ramps_of(owner)
    own, points = fcurves.keyed(owner).get((param.key, 0)), progress.keyframe_points
    curves = [progress, own] if own else [progress]

    def product(frame: float) -> float:
        ramp = shapes.at(progress.evaluate(frame))[param.ramp][0]
        return clamp(param, own.evaluate(frame) if own else owner[param.key]) * max(ramp, 0.0)

    # Only a ramp alone can go on repeating by itself.
    wrap = Wrap.CLAMP if own else shapes.wrap
    if wrap is Wrap.CLAMP and any(curve.modifiers for curve in curves):
        return keyframes.bezier_keys(product, fcurves.sample_frames(curves), _ERROR), wrap
    if not own and all(point.interpolation == "LINEAR" for point in points):
        exact = keyframes.swept(
            shapes.curves[param.ramp], [(point.co.x, point.co.y) for point in points]
        )
        if exact is not None:
            return exact * (1, clamp(param, owner[param.key])), wrap
    return keyframes.bezier_keys(product, _frames_across(curves, per_frame=1), _ERROR), wrap


def convert(owner: Owner, effect: Effect) -> None:
    """Keys what the ramps multiply with the product, and puts the ramps at rest."""
    require_keyable(owner)
    progress, keyed = ramp_state.progress_curve(owner), fcurves.keyed(owner)
    if progress is None or len(progress.keyframe_points) < 2:
        raise SwirlError("Progress has no keys to convert: add a ramp first")
    indirect = fcurves.indirectly_animated(owner)
    for param in (PROGRESS, *_ramped(effect)):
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
    set_progress(owner, [(0.0, PROGRESS.default)])
    ramp_state.set_ramps(owner, Ramps())
    owner[_CONVERTED_KEY] = True
