"""An effect's parameters, laid out from its table, and its ramps."""

import bpy
from bpy.types import Context, UILayout

from ..model.effect import Effect
from ..model.parameters import Param, Unit, Values
from ..model.ramps import PROGRESS, WRAP, Shape
from ..model.textures import Texture
from ..scene.animation import clock, ramp_state
from ..scene.state import image_files, images
from ..scene.state.owner import Owner, is_editable, path_of, read
from .widgets import notice, section

_OPEN_AT_FIRST = ("Motion", "Stages")


def _section_order(title: str) -> int:
    return {"": -1, "Debug": 1}.get(title, 0)


def draw(layout: UILayout, context: Context, owner: Owner, effect: Effect) -> None:
    if not is_editable(owner):
        notice(layout, "Linked from another file", "LINKED")
    values, _ = read(owner, effect)
    layout.use_property_split = True
    table: tuple[Param | Texture, ...] = (*effect.params, *effect.textures)
    rows = [row for row in table if row.label and row.is_shown(values)]
    for title in sorted(dict.fromkeys(row.section for row in rows), key=_section_order):
        body = section(layout, title, title not in _OPEN_AT_FIRST) if title else layout
        if body:
            _draw_section(body.column(), owner, effect, values, title)


def _draw_section(
    column: UILayout, owner: Owner, effect: Effect, values: Values, title: str
) -> None:
    chosen = images.chosen(owner, effect)
    replaced = {key for t in effect.textures if t.key in chosen for key in t.depends_on}
    for texture in effect.textures:
        if texture.label and texture.section == title and texture.is_shown(values):
            row = column.row(align=True)
            row.use_property_decorate = False
            row.prop(owner, path_of(texture.key), text=texture.label)
            row.operator("swirl.open_image", text="", icon="FILEBROWSER").key = texture.key
            moves = texture.key in chosen and image_files.moves(chosen[texture.key])
            for setting in images.playback_params(texture.key).values() if moves else ():
                _draw_row(column, owner, setting, values)
    for param in effect.params:
        if param.section == title and param.is_shown(values):
            line = column.column()
            line.active = param.key not in replaced
            _draw_row(line, owner, param, values)
    if title == "Placement" and (shading := getattr(bpy.context.space_data, "shading", None)):
        row = column.row(align=True)
        row.use_property_decorate = False
        row.prop(shading, "use_compositor", text="Viewport Compositor")
        row.label(icon="BLANK1")


def _draw_row(line: UILayout, owner: Owner, param: Param, values: Values) -> None:
    if param.key not in owner:
        return
    if not param.keyable:
        line = line.row(align=True)
        line.use_property_decorate = False
    _draw_value(line, owner, param, values)
    if not param.keyable:  # keeps it in line with the rows that have a keyframe dot
        line.label(icon="BLANK1")


def _draw_value(line: UILayout, owner: Owner, param: Param, values: Values) -> None:
    if param.key != "size_unit":
        line.prop(owner, path_of(param.key), text=param.label, slider=param.unit is Unit.FACTOR)
        return
    # Through an operator, which converts the lengths as well.
    split = line.split(factor=0.43)
    heading = split.row()
    heading.alignment = "RIGHT"
    heading.label(text=param.label)
    current = param.choices[param.index(values[param.key])].label
    split.operator_menu_enum("swirl.set_size_unit", "unit", text=current)


def draw_ramps(layout: UILayout, context: Context, owner: Owner) -> None:
    buttons = layout.column(align=True)
    for shapes in (Shape.choices()[:2], Shape.choices()[2:3], Shape.choices()[3:]):
        row = buttons.row(align=True)
        for shape in shapes:
            row.operator("swirl.add_ramp", text=shape.label).shape = shape.id
    layout.operator("swirl.playblast", text="Playblast", icon="RENDER_ANIMATION")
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
