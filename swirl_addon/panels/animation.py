"""The buttons that animate an effect, and its ramps' curves."""

from bpy.types import Context, NodeTree, UILayout

from ..model.effect import Effect, Family
from ..model.parameters import Role
from ..model.ramps import PROGRESS, WRAP, Beat, Pair, Shape
from ..scene.animation import clock, ramp_keys, ramp_state
from ..scene.component import ACTIONS
from ..scene.state import widgets
from ..scene.state.owner import Owner, is_editable, path_of
from .parameters import draw_components, draw_row
from .widgets import section

_SHAPE_ROWS = (
    (Shape.OPEN, Shape.CLOSE),
    (Shape.OPEN_CLOSE, Shape.BIRTH),
    (Shape.PULSE, Shape.FLICKER, Shape.COLLAPSE),
)


def draw_beats(
    layout: UILayout, context: Context, owner: Owner, effect: Effect, in_scene: bool
) -> None:
    buttons = layout.column(align=True)
    for shapes in _SHAPE_ROWS:
        row = buttons.row(align=True)
        for shape in shapes:
            row.operator("swirl.add_ramp", text=shape.choice.label).shape = shape
    if in_scene:
        _draw_action(layout.column(align=True), owner, effect)
    column = layout.column()
    column.use_property_split = True
    if key := effect.roles.get(Role.OPENING):
        draw_row(column, owner, effect.by_key[key], {})
    if PROGRESS.key in owner:
        column.prop(owner, path_of(PROGRESS.key), text=PROGRESS.label, slider=True)
        draw_row(column, owner, WRAP, {})
    if clock.SCENE_TIME_SCALE in context.scene:
        column.prop(context.scene, path_of(clock.SCENE_TIME_SCALE), text="Scene Time")


def _draw_action(column: UILayout, owner: Owner, effect: Effect) -> None:
    draw_components(column, owner, ACTIONS)
    if Role.SIDE in effect.roles:
        column.operator("swirl.fly_through")
    row = column.row(align=True)
    if effect.on_screen or effect.family is Family.PORTAL:
        row.operator("swirl.pull_in", icon="FORCE_VORTEX")
    row.operator("swirl.playblast", text="Playblast", icon="RENDER_ANIMATION")


def draw_curves(layout: UILayout, owner: Owner) -> None:
    editor, playhead = widgets.editor_of(owner), ramp_keys.playhead(owner)
    if ramp_keys.beat_curves(owner):
        layout.operator("swirl.convert_ramp", icon="KEYFRAME_HLT")
    if editor is None:
        return
    for beat in ramp_state.beats_of(owner):
        if body := section(layout, f"{beat.choice.label} Curves", closed=beat is not Beat.OPEN):
            body.use_property_split, body.enabled = False, is_editable(owner)
            _draw_pair(body, editor, owner, beat, playhead.get(beat))


def _draw_pair(
    body: UILayout, editor: NodeTree, owner: Owner, beat: Beat, along: float | None
) -> None:
    """Draws a beat's two curves. Blender's widget cannot draw a playhead, so a bar over it runs
    along the same axis."""
    curves = ramp_state.ramps_of(owner).of(beat)
    for label, name, shape in zip(Pair._fields, ramp_state.names_of(beat), curves, strict=True):
        if name in editor.nodes:
            column = body.column(align=True)
            text = label.title() + ("" if along is None else f": {shape(along):.2f}")
            column.progress(factor=ramp_state.across_widget(along or 0), text=text)
            column.template_curve_mapping(editor.nodes[name], "mapping")
