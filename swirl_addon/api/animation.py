"""Ramps and time."""

from collections.abc import Iterator, Sequence

import bpy
from bpy.types import Scene

from ..errors import unknown
from ..model.parameters import check
from ..model.preset_format import checked_curve
from ..model.ramps import PROGRESS, WRAP, Beat, Pair, Shape, shaped, usual_end
from ..scene import sync
from ..scene.animation import clock, ramp_keys, ramp_state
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
    sync.update(found)
    return found


def _beat(found: owner.Owner, beat: str | None) -> Beat:
    """Gives the beat of that name. The default is Open, unless the effect plays only an accent."""
    if beat is not None:
        return Beat.named("beat", beat)
    return (
        Beat.OPEN
        if ramp_state.progress_curve(found)
        else (Beat.OPEN, *ramp_state.accents_of(found))[-1]
    )


def _curve_name(name: str) -> str:
    if name not in Pair._fields:
        raise unknown("curve", str(name), Pair._fields)
    return name


def add_ramp(
    effect: EffectLike = None,
    shape: str = "open",
    frame_start: float | None = None,
    frame_end: float | None = None,
) -> tuple[float, float]:
    """Keys one more beat, by default from the current frame, also on a shader that is inside the
    effect. Gives the range."""
    found, scene = _editable(effect), bpy.context.scene
    ramp_keys.require_keyable(found)
    start = scene.frame_current if frame_start is None else frame_start
    recipe = Shape.named("ramp", shape)
    end = usual_end(recipe, start, clock.fps_of(scene)) if frame_end is None else frame_end
    for each in dict.fromkeys([found, *_shaders_inside(found)]):
        table = owner.require_effect(each)
        is_drawn = table.draws_opening(owner.read(each, table)[0])
        curves, keys, beats = shaped(recipe, ramp_state.ramps_of(each), start, end, is_drawn)
        ramp_keys.add_keys(each, keys, beats)
        ramp_state.set_ramps(each, curves)
        sync.update(each)
    return start, end


def _shaders_inside(portal: owner.Owner) -> Iterator[owner.Owner]:
    """Gives the shaders that Put Inside has left in a portal, as far as they can take keys."""
    for obj in bpy.data.objects:
        inside = owner.owner_of(obj) if owner.owner_of(obj.parent) == portal else None
        if inside and owner.is_editable(inside) and (table := owner.effect_of(inside)):
            is_round = owner.read(inside, table)[0].get("use_round")
            if is_round and not ramp_keys.why_not_keyable(inside):
                yield inside


def convert_ramp(effect: EffectLike = None) -> None:
    """Replaces the ramp with a few keys on strength, radius and whatever else it multiplies."""
    found = _editable(effect)
    ramp_keys.convert(found, owner.require_effect(found))
    sync.update(found)


def get_ramp_curve(
    effect: EffectLike, name: str, beat: str | None = None
) -> list[tuple[float, float, str]]:
    """Gives the points of a beat's `strength` or `radius` curve. Each is how far along it lies, its
    factor and its handle type."""
    owner.require_effect(found := owner_from(effect))
    sync.update(found)
    return list(
        getattr(ramp_state.ramps_of(found).of(_beat(found, beat)), _curve_name(name)).points
    )


def set_ramp_curve(
    effect: EffectLike, name: str, points: Sequence[Sequence[float | str]], beat: str | None = None
) -> None:
    """Replaces a beat's `strength` or `radius` curve. A point is how far along, a factor and, if
    wanted, `auto`, `auto_clamped` or `vector`."""
    found = _editable(effect)
    ramps, which = ramp_state.ramps_of(found), _beat(found, beat)
    pair = ramps.of(which)._replace(**{_curve_name(name): checked_curve(name, points)})
    ramp_state.set_ramps(found, ramps.with_beat(which, pair))
    sync.update(found)


def set_ramp_wrap(effect: EffectLike, wrap: str) -> None:
    """Sets what the ramps do past their ends: `clamp`, `loop` or `ping_pong`."""
    found = _editable(effect)
    found[WRAP.key] = WRAP.index(check(WRAP, wrap))
    found.update_tag()
    sync.update(found)


def set_progress(effect: EffectLike, progress: float) -> None:
    found = _editable(effect)
    found[PROGRESS.key] = check(PROGRESS, progress)
    found.update_tag()
    sync.update(found)


def set_scene_time_scale(scale: float, scene: Scene | None = None) -> None:
    """Sets how fast time runs for every effect. To animate it, key `scene["swirl_time_scale"]`."""
    owner.require_editable(scene := scene or bpy.context.scene)
    checked = check(clock.SCENE_SCALE, scale)
    owner.declare_param(scene, clock.SCENE_SCALE)
    scene[clock.SCENE_TIME_SCALE] = checked
    scene.update_tag()
    sync.update(scene)
