"""An owner's ramps: its curve widgets, a copy of their curves, and the drivers that run along them.

Blender keeps a curve only in a node, so each owner has a hidden node group, which nothing renders.
"""

import json
from dataclasses import replace
from functools import lru_cache
from typing import cast

import bpy
from bpy.types import CurveMapping, FCurve, NodeTree

from ...model.curves import Curve, Point, curve
from ...model.parameters import Value, Values
from ...model.ramps import PROGRESS, WRAP, Ramps, Wrap
from ..state.owner import FORMAT, FORMAT_KEY, PREFIX, Owner, declare_param, is_editable, path_of
from . import fcurves
from .drivers import Variable, drive, driver_of

_CURVES_KEY = "swirl_ramp_curves"
_WRAP_APPLIED_KEY = "swirl_ramp_wrap"
# An F-curve takes keys that are nearer than 0.01 for one, so Progress is spread out.
_SPREAD = 1000
# `model.ramps.wrapped`, for each of WRAP's choices.
_WRAPPED = (
    "clamp(p,0,1) if wrap<1 else"
    " (p-ceil(p)+1 if p>1 else p-floor(p) if p<0 else p) if wrap<2 else"
    " 1-abs(p-2*floor(p/2)-1)"
)
_CYCLES: Values = {Wrap.LOOP: "REPEAT", Wrap.PING_PONG: "MIRROR"}


def _to_text(curves: dict[str, Curve]) -> str:
    return json.dumps({name: shape.points for name, shape in curves.items()})


@lru_cache(maxsize=256)
def _from_text(text: str) -> Ramps:
    curves: Values = {name: curve(*rows) for name, rows in json.loads(text).items()}
    return Ramps(**curves)


def ramps_of(owner: Owner) -> Ramps:
    wrap = Wrap(WRAP.choice_at(owner.get(WRAP.key, 0)).id)
    return replace(_from_text(owner.get(_CURVES_KEY, "{}")), wrap=wrap)


def progress_curve(owner: Owner) -> FCurve | None:
    return fcurves.keyed(owner).get((PROGRESS.key, 0))


def _widget(editor: NodeTree, name: str) -> CurveMapping:
    return cast(bpy.types.ShaderNodeFloatCurve, editor.nodes[name]).mapping


def _drawn(editor: NodeTree, name: str) -> Curve:
    points = _widget(editor, name).curves[0].points
    rows = (
        Point(round(p.location.x, 6), round(p.location.y, 6), p.handle_type.lower()) for p in points
    )
    return Curve(tuple(sorted(rows, key=lambda point: point.x)))


def _show(editor: NodeTree, ramps: Ramps) -> None:
    for name, shape in zip(NAMES, ramps.curves.values(), strict=True):
        mapping = _widget(editor, name)
        points = mapping.curves[0].points
        while len(points) > len(shape.points):
            points.remove(points[1])
        while len(points) < len(shape.points):
            points.new(0.5, 0.5)
        for point, wanted in zip(points, shape.points, strict=True):
            point.location, point.handle_type, point.select = (
                wanted[:2],
                cast(Value, wanted.handle.upper()),
                False,
            )
        _frame(mapping)
        mapping.update()
    editor.update_tag()


def set_ramps(owner: Owner, ramps: Ramps) -> None:
    refresh(owner)
    _show(editor_of(owner), ramps)
    owner[WRAP.key] = WRAP.index(ramps.wrap)
    refresh(owner)
    owner.update_tag()


def refresh(owner: Owner) -> None:
    """Copies the widgets' curves to the owner. Writes nothing when they are the same."""
    for param in (PROGRESS, WRAP):
        if param.key not in owner:
            declare_param(owner, param)
    editor = _own_editor(owner)
    if editor is None:
        _show(editor := _new_editor(owner), ramps_of(owner))
    text = _to_text({name: _drawn(editor, name) for name in NAMES})
    edited = owner.get(_CURVES_KEY) != text
    if edited:
        owner[_CURVES_KEY] = text
        _keep_in_view(editor)
    ramps = ramps_of(owner)
    for key, shape in ramps.curves.items():
        if edited or not driver_of(owner, path_of(PREFIX + key)):
            _write_driver(owner, path_of(PREFIX + key), shape)
    _repeat_progress(owner, ramps.wrap)


def _write_driver(owner: Owner, path: str, shape: Curve) -> None:
    # A new driver would have Blender rebuild its dependency graph.
    driver = driver_of(owner, path) or drive(
        owner,
        path,
        f"{_SPREAD}*({_WRAPPED})",
        p=Variable(owner, path_of(PROGRESS.key)),
        wrap=Variable(owner, path_of(WRAP.key)),
    )
    fcurves.set_bezier(driver, shape.bezier * (_SPREAD, 1))
    driver.extrapolation = "CONSTANT"
    owner.update_tag()


def _repeat_progress(owner: Owner, wrap: Wrap) -> None:
    """Keys hold Progress between 0 and 1, so for it to pass the ends they must repeat too."""
    keyed = progress_curve(owner)
    if keyed is None:
        return
    cycles = next((m for m in keyed.modifiers if m.type == "CYCLES"), None)
    # With Clamp, a Cycles modifier that the user adds stays.
    if owner.get(_WRAP_APPLIED_KEY, Wrap.CLAMP) == wrap and (cycles or wrap is Wrap.CLAMP):
        return
    owner[_WRAP_APPLIED_KEY] = wrap
    if cycles:
        keyed.modifiers.remove(cycles)
    repeat(keyed, wrap)
    keyed.id_data.update_tag()


def repeat(keyed: FCurve, wrap: Wrap) -> None:
    if wrap in _CYCLES and (
        cycles := cast(bpy.types.FModifierCycles, keyed.modifiers.new("CYCLES"))
    ):
        cycles.mode_before = cycles.mode_after = _CYCLES[wrap]


EDITOR_KEY = "swirl_ramp_editor"
NAMES = ("strength", "radius")
_NODE = "ShaderNodeFloatCurve"
_SIDE, _HEADROOM = 0.04, 0.15


def editor_of(owner: Owner) -> NodeTree:
    """None if it is missing or has been taken apart."""
    tree = owner.get(EDITOR_KEY)
    whole = isinstance(tree, bpy.types.NodeTree) and all(name in tree.nodes for name in NAMES)
    return tree if whole else None


def _own_editor(owner: Owner) -> NodeTree:
    """A duplicate starts out sharing the original's."""
    tree = editor_of(owner)
    if tree and (tree.users - tree.use_fake_user > 1 or not is_editable(tree)):
        tree = owner[EDITOR_KEY] = tree.copy()
        owner.update_tag()
    return tree


def _new_editor(owner: Owner) -> NodeTree:
    tree = bpy.data.node_groups.new(".Swirl FX Ramps", "ShaderNodeTree")
    tree[FORMAT_KEY] = FORMAT
    for index, name in enumerate(NAMES):
        node = tree.nodes.new(_NODE)
        node.name, node.label, node.location = name, name.title(), (300 * index, 0)
        _widget(tree, name).use_clip, _widget(tree, name).extend = False, "HORIZONTAL"
    owner[EDITOR_KEY] = tree
    owner.update_tag()
    return tree


def _frame(mapping: CurveMapping) -> None:
    """The view can only be set to the clipping box, which is otherwise unused."""
    xs, ys = zip(*(point.location for point in mapping.curves[0].points), strict=True)
    top = max(*ys, 1.25)
    mapping.clip_min_x, mapping.clip_max_x = min(*xs, 0) - _SIDE, max(*xs, 1) + _SIDE
    mapping.clip_min_y = min(*ys, 0) - top * _HEADROOM / 2
    mapping.clip_max_y = top * (1 + _HEADROOM)
    mapping.reset_view()


def _keep_in_view(tree: NodeTree) -> None:
    """A point that was dragged out of the widget could not be picked up again."""
    for mapping in (_widget(tree, name) for name in NAMES):
        for x, y in (point.location for point in mapping.curves[0].points):
            across = mapping.clip_min_x <= x <= mapping.clip_max_x
            if not (across and mapping.clip_min_y <= y <= mapping.clip_max_y):
                _frame(mapping)
