"""Ramps and time."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
from bpy.types import Scene

from ..errors import unknown
from ..model.parameters import Values, check
from ..model.preset_format import checked_curve
from ..model.ramps import PROGRESS, WRAP, Shape, shaped, usual_end
from ..scene.animation import clock, ramp_keys, ramp_state
from ..scene.refresh import refresh, refresh_all
from ..scene.state import owner
from .effects import EffectLike, owner_from

__all__ = [
    "add_ramp",
    "convert_ramp",
    "get_ramp_curve",
    "set_progress",
    "set_ramp_curve",
    "set_ramp_wrap",
    "set_scene_time_scale",
]


def _editable(effect: EffectLike) -> owner.Owner:
    found = owner_from(effect)
    owner.require_effect(found, editable=True)
    _refresh(found)
    return found


def _refresh(found: owner.Owner) -> None:
    refresh(found, owner.require_effect(found), bpy.context.scene)


def _curve_name(name: str) -> str:
    if name not in ramp_state.NAMES:
        raise unknown("curve", str(name), ramp_state.NAMES)
    return name


def add_ramp(
    effect: EffectLike = None,
    shape: str = "open",
    frame_start: float | None = None,
    frame_end: float | None = None,
) -> tuple[float, float]:
    """Sets the curves and keys Progress, by default from the current frame. Gives the range."""
    found, scene = _editable(effect), bpy.context.scene
    ramp_keys.require_keyable(found)
    start = scene.frame_current if frame_start is None else frame_start
    recipe = Shape.named("ramp", shape)
    end = usual_end(recipe, start, clock.fps_of(scene)) if frame_end is None else frame_end
    curves, keys = shaped(recipe, ramp_state.ramps_of(found), start, end)
    ramp_keys.key_progress(found, keys)
    ramp_state.set_ramps(found, curves)
    _refresh(found)
    return start, end


def convert_ramp(effect: EffectLike = None) -> None:
    """Replaces the ramp with a few keys on strength, radius and whatever else it multiplies."""
    found = _editable(effect)
    ramp_keys.convert(found, owner.require_effect(found))
    _refresh(found)


def get_ramp_curve(effect: EffectLike, name: str) -> list[tuple[float, float, str]]:
    """The points of the `strength` or `radius` curve: Progress, factor and handle."""
    found = owner_from(effect)
    _refresh(found)
    return list(getattr(ramp_state.ramps_of(found), _curve_name(name)).points)


def set_ramp_curve(effect: EffectLike, name: str, points: Sequence[Sequence[float | str]]) -> None:
    """A point is Progress, a factor and, if wanted, `auto`, `auto_clamped` or `vector`."""
    found = _editable(effect)
    change: Values = {_curve_name(name): checked_curve(name, points)}
    ramp_state.set_ramps(found, replace(ramp_state.ramps_of(found), **change))
    _refresh(found)


def set_ramp_wrap(effect: EffectLike, wrap: str) -> None:
    """What the ramps do past their ends: `clamp`, `loop` or `ping_pong`."""
    found = _editable(effect)
    found[WRAP.key] = WRAP.index(check(WRAP, wrap))
    found.update_tag()
    _refresh(found)


def set_progress(effect: EffectLike, progress: float) -> None:
    found = _editable(effect)
    found[PROGRESS.key] = check(PROGRESS, progress)
    found.update_tag()
    _refresh(found)


def set_scene_time_scale(scale: float, scene: Scene | None = None) -> None:
    """How fast time runs for every effect. To animate it, key `scene["swirl_time_scale"]`."""
    owner.require_editable(scene := scene or bpy.context.scene)
    checked = check(clock.SCENE_SCALE, scale)
    clock.declare_scene_scale(scene)
    scene[clock.SCENE_TIME_SCALE] = checked
    scene.update_tag()
    refresh_all(scene)
