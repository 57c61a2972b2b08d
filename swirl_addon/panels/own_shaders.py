"""The controls of a user's own shader, in the sidebar and in the Text Editor."""

import bpy
from bpy.types import Context, Text, UILayout

from ..model.custom import TEMPLATES
from ..model.effect import Effect
from ..operators.add import TAB
from ..operators.own_shaders import PLACES
from ..scene import own_shaders
from ..scene.state import stand_ins
from ..scene.state.owner import Owner, effect_of, is_editable, path_of
from .gallery import ICON
from .widgets import notice, section


def _draw_error(layout: UILayout, text: Text | None) -> None:
    if text and (error := text.get(own_shaders.ERROR_KEY)):
        box = layout.box()
        box.alert = True
        notice(box, error)


def _draw_texture(layout: UILayout, owner: Owner, effect: Effect) -> None:
    sheet, cause = stand_ins.sheet_of(owner), stand_ins.refusal_for(owner, effect)
    if sheet:
        notice(layout, "Renders play its baked frames", "IMAGE_DATA")
    elif cause:
        notice(layout, f"Too rich for nodes. {cause}", "INFO")
    if not (effect.on_screen and effect.reads_frame):
        row = layout.row(align=True)
        row.operator("swirl.bake_to_texture", icon="RENDER_STILL")
        if sheet:
            row.operator("swirl.free_texture", text="", icon="X")


def draw(layout: UILayout, owner: Owner) -> None:
    """Of any effect: a built-in one gets Edit a Copy."""
    if not (effect := effect_of(owner)):
        return
    column = layout.column()
    column.enabled, column.use_property_split = is_editable(owner), False
    if not effect.custom:
        column.operator("swirl.edit_copy", icon="TEXT")
        return
    if own_shaders.TEXT_KEY in owner:
        column.prop(owner, path_of(own_shaders.TEXT_KEY), text="")
    row = column.row(align=True)
    row.operator("swirl.edit_shader", text="Edit", icon="TEXT")
    row.operator("swirl.recompile", icon="FILE_REFRESH")
    _draw_error(column, own_shaders.text_of(owner))
    _draw_texture(column, owner, effect)
    if effect.offered and (body := section(layout, "Make Sliders")):
        ticks = body.column(align=True)
        for name in effect.offered:
            icon = "CHECKBOX_HLT" if name in effect.custom.sliders else "CHECKBOX_DEHLT"
            row = ticks.row()
            row.alignment = "LEFT"
            row.operator(
                "swirl.toggle_slider", text=name, icon=icon, emboss=False, translate=False
            ).name = name
    if effect.approximations and (body := section(layout, "Approximations")):
        for line in effect.approximations:
            notice(body, line, "INFO")


class SWIRL_MT_shader(bpy.types.Menu):
    bl_label = "Your Own Shader"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        for name, label in TEMPLATES.items():
            self.layout.operator("swirl.new_shader", text=label, icon="TEXT").template = name
        self.layout.separator()
        self.layout.operator("swirl.open_shader", text="Open...", icon="FILEBROWSER")


class SWIRL_PT_text(bpy.types.Panel):
    bl_space_type = "TEXT_EDITOR"
    bl_region_type = "UI"
    bl_category = TAB
    bl_label = "Swirl FX"

    def draw(self, context: Context) -> None:
        layout, text = self.layout, getattr(context, "edit_text", None)
        layout.menu("SWIRL_MT_shader", text="Templates", icon="TEXT")
        if not text:
            return
        if own_shaders.owners_of(text):
            layout.operator("swirl.recompile", icon="FILE_REFRESH")
        _draw_error(layout, text)
        layout.label(text="Make Effect")
        column = layout.column(align=True)
        for place, label, _ in PLACES[1:]:
            column.operator("swirl.make_effect", text=label).place = place


def text_header_entry(header: bpy.types.Header, context: Context) -> None:
    """Not over a script."""
    if (text := getattr(context, "edit_text", None)) and not text.name.endswith((".py", ".osl")):
        row = header.layout.row(align=True)
        if own_shaders.owners_of(text):
            row.operator("swirl.recompile", icon="FILE_REFRESH")
        row.operator("swirl.make_effect", icon=ICON)
        row.operator_menu_enum("swirl.make_effect", "place", text="", icon="DOWNARROW_HLT")


def template_menu_entry(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.menu("SWIRL_MT_shader", text="Swirl FX")
