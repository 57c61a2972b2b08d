"""The controls of a user's own shader, in the sidebar."""

from bpy.types import Text, UILayout

from ..model.effect import Effect
from ..model.parameters import Value
from ..model.passes import BUFFERS, Stock
from ..scene import own_shaders
from ..scene.state import substitutes
from ..scene.state.owner import Owner, effect_of, is_editable, path_of
from .widgets import notice, section


def draw_error(layout: UILayout, text: Text | None) -> None:
    if text and (error := text.get(own_shaders.ERROR_KEY)):
        box = layout.box()
        box.alert = True
        notice(box, error)


def _draw_cache(layout: UILayout, owner: Owner) -> None:
    if substitutes.SHEET_KEY.on(owner):
        notice(layout, "Renders play a sheet that was baked earlier", "IMAGE_DATA")
    elif substitutes.FRAMES_KEY.on(owner):
        text = "Renders draw its frames into a folder beside the .blend. A farm needs them all"
        notice(layout, text, "RENDERLAYERS")
    else:
        return
    row = layout.row(align=True)
    row.operator("swirl.bake_to_texture", icon="FILE_CACHE")
    row.operator("swirl.free_texture", text="", icon="X")


def _draw_channels(layout: UILayout, effect: Effect) -> None:
    column = layout.column(align=True)
    for channel in effect.channels:
        source = channel.source if channel.source in BUFFERS else Stock(channel.source).choice.label
        split = column.split(factor=0.5)
        split.label(text=f"{channel.tab}: {channel.name}")
        icon = "QUESTION" if channel.is_guess else "TEXTURE"
        button: Value = split.operator("swirl.set_channel", text=source, icon=icon)
        button.tab, button.channel, button.source = channel.tab, channel.name, channel.source
        button.filter, button.wrap = channel.filter, channel.wrap
    if any(channel.source == Stock.SKY for channel in effect.channels):
        layout.operator("swirl.use_world", icon="WORLD")


def draw(layout: UILayout, owner: Owner) -> None:
    """Draws the controls of an effect's shader. A built-in effect gets Edit a Copy."""
    if not (effect := effect_of(owner)):
        return
    column = layout.column()
    column.enabled, column.use_property_split = is_editable(owner), False
    if not effect.custom:
        column.operator("swirl.edit_copy", icon="TEXT")
        return
    from ..cache import trial

    if own_shaders.TEXT_KEY in owner:
        column.prop(owner, path_of(own_shaders.TEXT_KEY), text="")
    row = column.row(align=True)
    row.operator("swirl.edit_shader", text="Edit", icon="TEXT")
    row.operator("swirl.recompile", icon="FILE_REFRESH")
    draw_error(column, own_shaders.text_of(owner))
    if trial.is_running(effect):
        notice(column, "Compiling: it shows when the graphics driver is done", "TIME")
    _draw_cache(column, owner)
    if effect.channels and (body := section(layout, "Channels")):
        _draw_channels(body, effect)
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
