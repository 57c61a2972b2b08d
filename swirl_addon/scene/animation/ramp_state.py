"""An owner's ramps: its curve widgets, a copy of their curves, and the drivers that play them."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import Final, cast

import bpy
from bpy.types import CurveMapping, FCurve, NodeTree

from ...model.curves import Curve, Point, curve
from ...model.effect import Effect
from ...model.parameters import OPENED, Value, Values
from ...model.ramps import (
    ACCENTS,
    MOVEMENTS,
    PROGRESS,
    RAMPS,
    WRAP,
    Beat,
    Keys,
    Pair,
    Ramps,
    Wrap,
    for_opening,
    movements_of,
)
from ..state import widgets
from ..state.owner import PREFIX, Owner, declare_param, path_of
from ..state.schema import Key
from . import fcurves
from .drivers import Variable, drive, driver_of

COLLAPSE_KEY_TYPE: Final = "EXTREME"  # marks the key of Progress that a collapse starts on
# This holds the index of the movement in force. Saved files and their drivers call it "gate".
MOVEMENT_KEY = Key("gate", float)
_CURVES_KEY, _DRAWN_KEY = Key("ramp_curves", str), Key("ramp_drawn", bool)
_WRAP_APPLIED_KEY = Key("ramp_wrap", str)
_BEAT_KEYS = Key("*_ramp", float)
# An F-curve takes keys that are nearer than 0.01 for one, so Progress is spread out.
_SPREAD = 1000
# `model.ramps.wrapped`, for each of WRAP's choices.
_WRAPPED = (
    "(clamp(p,0,1) if wrap<1 else"
    " (p-ceil(p)+1 if p>1 else p-floor(p) if p<0 else p) if wrap<2 else"
    " 1-abs(p-2*floor(p/2)-1))"
)
_CYCLES: Values = {Wrap.LOOP: "REPEAT", Wrap.PING_PONG: "MIRROR"}
_SIDE, _HEADROOM = 0.04, 0.15


def names_of(beat: Beat) -> list[str]:
    """Gives the names of a beat's two widgets, which are also those of their stored curves."""
    return [name if beat is Beat.OPEN else f"{beat}_{name}" for name in Pair._fields]


def _to_text(ramps: Ramps) -> str:
    beats = (Beat.OPEN, *dict(ramps.edited))
    named = (item for beat in beats for item in zip(names_of(beat), ramps.of(beat), strict=True))
    return json.dumps({name: shape.points for name, shape in named})


@lru_cache(maxsize=256)
def _from_text(text: str) -> Ramps:
    stored, ramps = json.loads(text), Ramps()
    for beat in (beat for beat in Beat if names_of(beat)[0] in stored):
        ramps = ramps.with_beat(beat, Pair(*(curve(*stored[name]) for name in names_of(beat))))
    return ramps


def ramps_of(owner: Owner) -> Ramps:
    wrap = Wrap(WRAP.choice_at(owner.get(WRAP.key, 0)).id)
    return replace(_from_text(owner.get(_CURVES_KEY, "{}")), wrap=wrap)


def progress_curve(owner: Owner) -> FCurve | None:
    return fcurves.played(owner).get((PROGRESS.key, 0))


def collapses_of(progress: FCurve | None) -> Keys:
    points = progress.keyframe_points if progress else ()
    return [(point.co.x, point.co.y) for point in points if point.type == COLLAPSE_KEY_TYPE]


def movements_in(owner: Owner) -> list[tuple[float, Beat]]:
    if not (progress := progress_curve(owner)):
        return [(0.0, Beat.OPEN)]
    return movements_of(
        [(p.co.x, p.co.y) for p in progress.keyframe_points], collapses_of(progress)
    )


def accents_of(owner: Owner) -> list[Beat]:
    return [beat for beat, param in ACCENTS.items() if param.key in owner]


def beats_of(owner: Owner) -> list[Beat]:
    """Lists the beats that the owner plays, or has curves of its own for."""
    used = {
        Beat.OPEN,
        *dict(ramps_of(owner).edited),
        *accents_of(owner),
        *dict(movements_in(owner)).values(),
    }
    return [beat for beat in Beat if beat in used]


def peaks(owner: Owner) -> dict[str, float]:
    """Gives the most that each ramp can reach, or 0 if nothing moves it."""
    moving = {key for key, _ in fcurves.keyed(owner)} | fcurves.indirectly_animated(owner)
    ramps, movements = ramps_of(owner), dict(movements_in(owner)).values()
    accents = [beat for beat, param in ACCENTS.items() if param.key in moving]
    found = {}
    for index, key in enumerate(RAMPS):
        found[key] = max(ramps.by_progress(movement)[index].peak for movement in movements)
        if PROGRESS.key not in moving:
            found[key] = ramps.at(owner[PROGRESS.key])[key][0] if accents else 0.0
        for beat in accents:
            found[key] *= ramps.of(beat)[index].peak
    return found


def _widget(editor: NodeTree, name: str) -> CurveMapping:
    return cast(bpy.types.ShaderNodeFloatCurve, editor.nodes[name]).mapping


def _drawn(editor: NodeTree, name: str) -> Curve:
    points = _widget(editor, name).curves[0].points
    rows = (
        Point(round(p.location.x, 6), round(p.location.y, 6), p.handle_type.lower()) for p in points
    )
    return Curve(tuple(sorted(rows, key=lambda point: point.x)))


def _show(editor: NodeTree, beat: Beat, pair: Pair) -> None:
    for name, shape in zip(names_of(beat), pair, strict=True):
        widgets.ensure_node(editor, name, "ShaderNodeFloatCurve")
        mapping = _widget(editor, name)
        mapping.use_clip, mapping.extend, points = False, "HORIZONTAL", mapping.curves[0].points
        while len(points) > len(shape.points):
            points.remove(points[1])
        while len(points) < len(shape.points):
            points.new(0.5, 0.5)
        for point, wanted in zip(points, shape.points, strict=True):
            point.location, point.select = wanted[:2], False
            point.handle_type = cast(Value, wanted.handle.upper())
        _frame(mapping)
        mapping.update()
    editor.update_tag()


def set_ramps(owner: Owner, ramps: Ramps) -> None:
    editor = widgets.own_editor(owner)
    owner[_CURVES_KEY], owner[WRAP.key] = _to_text(ramps), WRAP.index(ramps.wrap)
    declare_param(owner, WRAP)
    owner.pop(_DRAWN_KEY, None)
    for beat in (beat for beat in Beat if names_of(beat)[0] in editor.nodes):
        _show(editor, beat, ramps.of(beat))
    owner.update_tag()


def follow_widgets(owner: Owner, effect: Effect, values: Values) -> None:
    """Copies the widgets' curves to the owner, and writes the drivers that play them."""
    for param in (PROGRESS, WRAP):
        if param.key not in owner:
            declare_param(owner, param)
    editor, stored, is_drawn = (
        widgets.own_editor(owner),
        ramps_of(owner),
        effect.draws_opening(values),
    )
    shown = {
        beat: Pair(*(_drawn(editor, name) for name in names_of(beat)))
        for beat in Beat
        if all(name in editor.nodes for name in names_of(beat))
    }
    ramps = stored
    for beat, pair in shown.items():
        ramps = ramps if pair == stored.of(beat) else ramps.with_beat(beat, pair)
    if owner.get(_DRAWN_KEY) != is_drawn:
        ramps = for_opening(ramps, bool(owner.get(_DRAWN_KEY, is_drawn)), is_drawn)
        owner[_DRAWN_KEY] = is_drawn
    if ramps != stored or _CURVES_KEY not in owner:
        owner[_CURVES_KEY] = _to_text(ramps)
        _keep_in_view(editor)
    for beat in {*beats_of(owner), *shown}:
        if shown.get(beat) != ramps.of(beat):
            _show(editor, beat, ramps.of(beat))
    _repeat_keys(owner, ramps.wrap)
    _write_drivers(owner, ramps)


def _driver(owner: Owner, key: str, formula: str, **keys: str) -> FCurve:
    """Gives a driver with this formula on the property. A new driver would have Blender rebuild its
    dependency graph, so one that fits stays."""
    if key not in owner:
        owner[key] = 1.0
    found = driver_of(owner, path_of(key))
    if found and found.driver.expression == formula:
        return found
    return drive(
        owner, path_of(key), formula, **{n: Variable(owner, path_of(k)) for n, k in keys.items()}
    )


def _write_drivers(owner: Owner, ramps: Ramps) -> None:
    steps, progress = movements_in(owner), {"p": PROGRESS.key, "wrap": WRAP.key}
    movements = [movement for movement in MOVEMENTS if movement in dict(steps).values()]
    curves_differ = len({ramps.by_progress(movement) for movement in movements}) > 1
    switches = curves_differ or Beat.COLLAPSE in movements
    if switches:
        _write_movements(owner, steps, ramps.wrap)
    elif MOVEMENT_KEY in owner:
        owner.driver_remove(path_of(MOVEMENT_KEY))
        del owner[MOVEMENT_KEY]
    opened = f"min({_WRAPPED}*(1e9 if gate>1.5 else 1),1)" if switches else _WRAPPED
    switch = {"gate": MOVEMENT_KEY} if switches else {}
    _driver(owner, PREFIX + OPENED, opened, **progress, **switch)
    movements, accents = movements if switches else movements[:1], accents_of(owner)
    for index, key in enumerate(RAMPS):
        parts = {str(beat): f"{PREFIX}{beat}_{key}" for beat in (*movements, *accents)}
        for beat, part in parts.items():
            is_movement, target = beat in MOVEMENTS, part if switches or accents else PREFIX + key
            along = progress if is_movement else {"p": ACCENTS[Beat(beat)].key}
            driver = _driver(
                owner, target, f"{_SPREAD}*{_WRAPPED if is_movement else 'p'}", **along
            )
            shape = (ramps.by_progress if is_movement else ramps.of)(Beat(beat))[index]
            fcurves.set_bezier(driver, shape.bezier * (_SPREAD, 1))
            driver.extrapolation = "CONSTANT"
        if switches or accents:
            chosen = (
                "+".join(f"{each}*(gate=={MOVEMENTS.index(each)})" for each in movements)
                if switches
                else movements[0]
            )
            parts |= switch
            _driver(owner, PREFIX + key, "*".join([f"({chosen})", *accents]), **parts)
    owner.update_tag()


def _write_movements(owner: Owner, steps: list[tuple[float, Beat]], wrap: Wrap) -> None:
    owner[MOVEMENT_KEY] = 0.0
    driver, progress = drive(owner, path_of(MOVEMENT_KEY), "frame"), progress_curve(owner)
    assert progress is not None  # The steps were read from it.
    first, last = progress.range()
    for frame, movement in ((first, steps[0][1]), *steps, (last, steps[-1][1])):
        driver.keyframe_points.insert(frame, MOVEMENTS.index(movement)).interpolation = "CONSTANT"
    driver.extrapolation = "CONSTANT"
    repeat(driver, wrap)


def _repeat_keys(owner: Owner, wrap: Wrap) -> None:
    """Has the keys repeat as the ramps do. Keys hold Progress between 0 and 1, so for it to pass
    the ends they must repeat too."""
    keyed, applied = fcurves.keyed(owner), owner.get(_WRAP_APPLIED_KEY, Wrap.CLAMP)
    accents = [keyed[p.key, 0] for p in ACCENTS.values() if (p.key, 0) in keyed]
    for each in filter(None, [keyed.get((PROGRESS.key, 0)), *accents]):
        cycles = next((m for m in each.modifiers if m.type == "CYCLES"), None)
        # With Clamp, a Cycles modifier that the user adds stays.
        if applied != wrap or not (cycles or wrap is Wrap.CLAMP):
            owner[_WRAP_APPLIED_KEY] = wrap
            if cycles:
                each.modifiers.remove(cycles)
            repeat(each, wrap)
            each.id_data.update_tag()


def repeat(keyed: FCurve, wrap: Wrap) -> None:
    if wrap in _CYCLES and (
        cycles := cast(bpy.types.FModifierCycles, keyed.modifiers.new("CYCLES"))
    ):
        cycles.mode_before = cycles.mode_after = _CYCLES[wrap]


def _frame(mapping: CurveMapping) -> None:
    """Fits a widget's view to its curve. The view can only be set to the clipping box, which is
    otherwise unused."""
    xs, ys = zip(*(point.location for point in mapping.curves[0].points), strict=True)
    top = max(*ys, 1.25)
    mapping.clip_min_x, mapping.clip_max_x = min(*xs, 0) - _SIDE, max(*xs, 1) + _SIDE
    mapping.clip_min_y = min(*ys, 0) - top * _HEADROOM / 2
    mapping.clip_max_y = top * (1 + _HEADROOM)
    mapping.reset_view()


def _keep_in_view(tree: NodeTree) -> None:
    """Fits the view of each widget that has a point outside it. A point that was dragged out of the
    widget could not be picked up again."""
    for mapping in (
        node.mapping for node in tree.nodes if isinstance(node, bpy.types.ShaderNodeFloatCurve)
    ):
        for x, y in (point.location for point in mapping.curves[0].points):
            across = mapping.clip_min_x <= x <= mapping.clip_max_x
            if not (across and mapping.clip_min_y <= y <= mapping.clip_max_y):
                _frame(mapping)


def curves_behind(owner: Owner) -> object:
    """Gives its curves and when each is played, for use in a signature."""
    stored = [owner.get(key) for key in (_CURVES_KEY, _DRAWN_KEY, WRAP.key)]
    return stored, movements_in(owner), accents_of(owner)


def across_widget(along: float) -> float:
    return (along + _SIDE) / (1 + 2 * _SIDE)
