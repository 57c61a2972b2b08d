"""An effect's parameters, laid out from its table."""

from collections.abc import Iterable

import bpy
from bpy.types import Context, UILayout

from ..components import strips
from ..model.bodies import all_bodies
from ..model.effect import Effect
from ..model.parameters import Param, ParamType, Role, Unit, Values
from ..model.textures import Texture
from ..scene.component import Reader, components
from ..scene.state import image_files, images, widgets
from ..scene.state.owner import Owner, is_editable, owner_of, path_of, read
from ..scene.state.schema import Scope
from .widgets import section

_OPEN_AT_FIRST = ("Color", "Disc", "Motion", "Stages")
_NEED_A_SCENE = ("anchor", "size_unit", "half_resolution", "use_traced")
# What most shots change comes before the fine print.
_ORDER = {"": -6, "Color": -5, "Disc": -5, "Gradient": -4, "Body": -3}
_ORDER |= {"Outline": -1, "Destination": -1}
_ORDER |= {body.label: -2 for body in all_bodies().values()}
_BODY = "Body"
_DEBUG = "Debug"


def sections_of(context: Context, owner: Owner, effect: Effect) -> list[str]:
    values, _ = read(owner, effect)
    table: tuple[Param | Texture, ...] = (*effect.params, *effect.textures)
    titles = dict.fromkeys(row.section for row in table if row.label and row.is_shown(values))
    # What a component adds to the picture comes next.
    order = {component.section: -1 for component in components()} | _ORDER
    shown = sorted((t for t in titles if t != _DEBUG), key=lambda t: order.get(t, 0))
    if _DEBUG in titles and context.preferences.view.show_developer_ui:
        shown.append(_DEBUG)
    return shown


def draw(layout: UILayout, owner: Owner, effect: Effect, titles: Iterable[str]) -> None:
    values, _ = read(owner, effect)
    layout.use_property_split = True
    titles, inner = list(titles), _sections_in_body(effect)
    for title in (title for title in titles if title not in inner):
        body = section(layout, title, title not in _OPEN_AT_FIRST) if title else layout
        if not body:
            continue
        _draw_section(body.column(), owner, effect, values, title)
        for part in (part for part in titles if title == _BODY and part in inner):
            if rows := section(body, part):
                _draw_section(rows.column(), owner, effect, values, part)


def _sections_in_body(effect: Effect) -> set[str]:
    """Gives the sections that a switch under Body brings. They are drawn inside it."""
    switches = {param.key for param in effect.params if param.section == _BODY}
    return {body.label for body in all_bodies().values() if body.switch in switches}


def _draw_section(
    column: UILayout, owner: Owner, effect: Effect, values: Values, title: str
) -> None:
    draw_components(column, owner, title)
    chosen = images.chosen(owner, effect)
    replaced = {key for t in effect.textures if t.key in chosen for key in t.depends_on}
    for texture in effect.textures:
        if texture.label and texture.section == title and texture.is_shown(values):
            row = column.row(align=True)
            row.use_property_decorate = False
            row.prop(owner, path_of(texture.key), text=texture.label)
            row.operator("swirl.open_image", text="", icon="FILEBROWSER").key = texture.key
            if texture.key in chosen and image_files.moves(chosen[texture.key]):
                for setting in images.playback_params(texture.key).values():
                    draw_row(column, owner, setting, values)
    for param in effect.params:
        needs_scene = param.key in _NEED_A_SCENE or param.role is Role.MIX
        is_elsewhere = param.role is Role.OPENING or (needs_scene and strips.is_on_strip(owner))
        if param.section == title and param.is_shown(values) and not is_elsewhere:
            line = column.column()
            line.active = param.key not in replaced
            draw_row(line, owner, param, values)
    shows_glow = title == "Light" and values.get("use_bloom")
    if (title == "Placement" or shows_glow) and (
        shading := getattr(bpy.context.space_data, "shading", None)
    ):
        row = column.row(align=True)
        row.use_property_decorate = False
        row.prop(shading, "use_compositor", text="Compositor")
        row.label(icon="BLANK1")


def draw_components(column: UILayout, owner: Owner, title: str) -> None:
    """Draws the rows that components have for this section."""
    reader, obj = Reader(bpy.context.scene), bpy.context.active_object
    for component in components():
        if component.section != title:
            continue
        block = owner if isinstance(owner, component.holders) else obj
        if block is None or (block != owner and owner_of(obj) != owner):
            continue
        if (subject := component.subject(block, reader)) is not None:
            for key in component.keys:
                holder = owner if key.scope is Scope.LOOK else block
                if key.label and key in holder:
                    column.prop(holder, path_of(key), text=key.label)
            component.draw(column, subject)


def draw_row(line: UILayout, owner: Owner, param: Param, values: Values) -> None:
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
    if not param.keyable:  # This lines it up with the rows that have a keyframe dot.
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
