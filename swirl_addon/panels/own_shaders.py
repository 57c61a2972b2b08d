"""What the Text Editor offers for a user's own shader."""

import bpy
from bpy.types import Context, Text

from ..activity import ACTIVITY
from ..model.menus import TEMPLATES
from ..operators.add import TAB
from ..operators.own_shaders import PLACES
from .widgets import ICON


class SWIRL_MT_shader(bpy.types.Menu):
    bl_label = "Your Own Shader"
    bl_description = "Start a shader of your own from a template or a file"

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
        from ..scene import own_shaders
        from .shader_controls import draw_error

        layout, text = self.layout, getattr(context, "edit_text", None)
        layout.menu("SWIRL_MT_shader", text="Templates", icon="TEXT")
        if not text:
            return
        if own_shaders.owners_of(text):
            layout.operator("swirl.recompile", icon="FILE_REFRESH")
        draw_error(layout, text)
        layout.label(text="Make Effect")
        column = layout.column(align=True)
        for place, label, _ in PLACES[1:]:
            column.operator("swirl.make_effect", text=label).place = place


def _has_effects(text: Text) -> bool:
    from ..scene import own_shaders

    return bool(own_shaders.owners_of(text))


def text_header_entry(header: bpy.types.Header, context: Context) -> None:
    """Draws the add-on's buttons in the Text Editor's header, unless the text is a script."""
    if (text := getattr(context, "edit_text", None)) and not text.name.endswith((".py", ".osl")):
        row = header.layout.row(align=True)
        if ACTIVITY.has_effects and _has_effects(text):
            row.operator("swirl.recompile", icon="FILE_REFRESH")
        row.operator_menu_enum("swirl.open_tab", "tab", text="Tabs")
        row.operator("swirl.make_effect", icon=ICON)
        row.operator_menu_enum("swirl.make_effect", "place", text="", icon="DOWNARROW_HLT")


def template_menu_entry(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.menu("SWIRL_MT_shader", text="Swirl FX")
