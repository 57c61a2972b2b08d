"""An effect's parameters, laid out from its table, and its ramps."""

import bpy
from bpy.types import Context, NodeTree, UILayout

from ..model.effect import Effect
from ..model.parameters import Param, ParamType, Role, Unit, Values
from ..model.ramps import PROGRESS, WRAP, Beat, Pair, Shape
from ..model.textures import Texture
from ..scene.animation import clock, ramp_keys, ramp_state
from ..scene.compositor import strips
from ..scene.destinations.fly_through import FLIGHT_KEY, flights
from ..scene.state import image_files, images, widgets
from ..scene.state.owner import Owner, is_editable, path_of, read
from ..scene.surfaces import custom_outline, exits
from .widgets import notice, section

_OPEN_AT_FIRST = ("Color", "Motion", "Stages")
_NEED_A_SCENE = ("anchor", "size_unit", "half_resolution", "use_traced")
_SHAPE_ROWS = (
    (Shape.OPEN, Shape.CLOSE),
    (Shape.OPEN_CLOSE, Shape.BIRTH),
    (Shape.PULSE, Shape.FLICKER, Shape.COLLAPSE),
)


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
        needs_scene = (param.key in _NEED_A_SCENE or param.role is Role.MIX) and strips.is_on_strip(
            owner
        )
        if param.section == title and param.is_shown(values) and not needs_scene:
            line = column.column()
            line.active = param.key not in replaced
            _draw_row(line, owner, param, values)
    if title == "Outline":
        _draw_custom_outline(column, owner, values)
    if title == "Destination":
        _draw_exit(column, owner, values)
    shows_glow = title == "Light" and values["use_bloom"]
    if (title == "Placement" or shows_glow) and (
        shading := getattr(bpy.context.space_data, "shading", None)
    ):
        row = column.row(align=True)
        row.use_property_decorate = False
        row.prop(shading, "use_compositor", text="Viewport Compositor")
        row.label(icon="BLANK1")


def _draw_exit(column: UILayout, owner: Owner, values: Values) -> None:
    if values["destination"] == "exit" and exits.EXIT_KEY in owner:
        row = column.row()
        row.use_property_decorate = False
        row.prop(owner, path_of(exits.EXIT_KEY), text="Exit")
    row = column.row(align=True)
    row.operator("swirl.link_portals", icon="LINKED")
    row.operator("swirl.open_destination", text="", icon="IMAGE_DATA")
    if values["destination"] == "exit":
        flies = any(f[FLIGHT_KEY].get("portal") == bpy.context.object for f in flights())
        row = column.row(align=True)
        row.operator("swirl.pass_through")
        row.operator("swirl.fly_through", depress=flies).remove = flies
        column.operator("swirl.capture_panorama", icon="WORLD")


def _draw_custom_outline(column: UILayout, owner: Owner, values: Values) -> None:
    if values["outline"] == "custom" and custom_outline.SOURCE_KEY in owner:
        row = column.row()
        row.use_property_decorate = False
        row.prop(owner, path_of(custom_outline.SOURCE_KEY), text="Follows")
    row = column.row(align=True)
    from_other = len(bpy.context.selected_objects) > 1
    row.operator(
        "swirl.set_outline", text="Shape of Selected" if from_other else "Shape of This Mesh"
    )
    row.operator("swirl.open_outline", text="", icon="IMAGE_ALPHA")


def _draw_row(line: UILayout, owner: Owner, param: Param, values: Values) -> None:
    if param.key not in owner:
        return
    if param.type is ParamType.GRADIENT:
        if (editor := widgets.editor_of(owner)) and param.key in editor.nodes:
            line.use_property_split, line.enabled = False, is_editable(owner)
            line.template_color_ramp(editor.nodes[param.key], "color_ramp", expand=True)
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
    for shapes in _SHAPE_ROWS:
        row = buttons.row(align=True)
        for shape in shapes:
            row.operator("swirl.add_ramp", text=shape.choice.label).shape = shape
    layout.operator("swirl.playblast", text="Playblast", icon="RENDER_ANIMATION")
    column = layout.column()
    column.use_property_split = True
    if PROGRESS.key in owner:
        column.prop(owner, path_of(PROGRESS.key), text=PROGRESS.label, slider=True)
        _draw_row(column, owner, WRAP, {})
    if clock.SCENE_TIME_SCALE in context.scene:
        column.prop(context.scene, path_of(clock.SCENE_TIME_SCALE), text="Scene Time")
    editor, playhead = widgets.editor_of(owner), ramp_keys.playhead(owner)
    for beat in ramp_state.beats_of(owner) if editor else ():
        if body := section(layout, f"{beat.choice.label} Curves", closed=beat is not Beat.OPEN):
            body.use_property_split, body.enabled = False, is_editable(owner)
            _draw_curves(body, editor, owner, beat, playhead.get(beat))
    convert = layout.row()
    convert.enabled = bool(ramp_keys.beat_curves(owner))
    convert.operator("swirl.convert_ramp", icon="KEYFRAME_HLT")


def _draw_curves(
    body: UILayout, editor: NodeTree, owner: Owner, beat: Beat, along: float | None
) -> None:
    """Blender's widget cannot draw a playhead, so a bar over it runs along the same axis."""
    curves = ramp_state.ramps_of(owner).of(beat)
    for label, name, shape in zip(Pair._fields, ramp_state.names_of(beat), curves, strict=True):
        if name in editor.nodes:
            column = body.column(align=True)
            text = label.title() + ("" if along is None else f": {shape(along):.2f}")
            column.progress(factor=ramp_state.across_widget(along or 0), text=text)
            column.template_curve_mapping(editor.nodes[name], "mapping")
