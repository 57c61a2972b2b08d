"""Ramps, Progress and the scene's time."""

from bpy.types import Context, UILayout

from ..model.ramps import PROGRESS, WRAP, Shape
from ..scene.animation import clock, ramp_state
from ..scene.state.owner import Owner, is_editable, path_of
from .widgets import section


def draw(layout: UILayout, context: Context, owner: Owner) -> None:
    buttons = layout.column(align=True)
    for shapes in (Shape.choices()[:2], Shape.choices()[2:3], Shape.choices()[3:]):
        row = buttons.row(align=True)
        for shape in shapes:
            row.operator("swirl.add_ramp", text=shape.label).shape = shape.id
    column = layout.column()
    column.use_property_split = True
    if PROGRESS.key in owner:
        column.prop(owner, path_of(PROGRESS.key), text=PROGRESS.label, slider=True)
        row = column.row(align=True)
        row.use_property_decorate = False
        row.prop(owner, path_of(WRAP.key), text=WRAP.label)
        row.label(icon="BLANK1")
    if clock.SCENE_TIME_SCALE in context.scene:
        column.prop(context.scene, path_of(clock.SCENE_TIME_SCALE), text="Scene Time")
    editor = ramp_state.editor_of(owner)
    for name in ramp_state.NAMES if editor else ():
        if body := section(layout, f"{name.title()} Curve", closed=False):
            body.use_property_split, body.enabled = False, is_editable(owner)
            body.template_curve_mapping(editor.nodes[name], "mapping")
    convert = layout.row()
    convert.enabled = ramp_state.progress_curve(owner) is not None
    convert.operator("swirl.convert_ramp", icon="KEYFRAME_HLT")
