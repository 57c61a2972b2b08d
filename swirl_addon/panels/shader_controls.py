"""The controls of a user's own shader, in the sidebar."""

from bpy.types import Text, UILayout

from ..model.effect import Effect
from ..scene import own_shaders
from ..scene.state import substitutes
from ..scene.state.owner import Owner, effect_of, is_editable, path_of
from .widgets import notice, section


def draw_error(layout: UILayout, text: Text | None) -> None:
    if text and (error := text.get(own_shaders.ERROR_KEY)):
        box = layout.box()
        box.alert = True
        notice(box, error)


def _draw_texture(layout: UILayout, owner: Owner, effect: Effect) -> None:
    sheet, cause = substitutes.sheet_of(owner), substitutes.refusal_for(owner, effect)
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
    """Draws the controls of an effect's shader. A built-in effect gets Edit a Copy."""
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
    draw_error(column, own_shaders.text_of(owner))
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
