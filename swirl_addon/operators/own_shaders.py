"""Makes effects of the user's own GLSL, and edits them."""

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Text

from .. import api
from ..errors import SwirlError, unknown
from ..model.menus import SHADER_SUFFIXES, TEMPLATES
from ..model.parameters import Menu, Value
from ..model.passes import BUFFERS, IMAGE_TAB, Filter, Stock, Wrap
from .add import show_controls
from .base import EditingOperator, Operator, active_owner, sequencer_of

PLACES = (
    ("AUTO", "Automatic", "On the screen if it reads an input image, and otherwise on a new quad"),
    ("QUAD", "On a New Quad", "A material, at the 3D cursor"),
    ("SELECTED", "On Selected Meshes", "One material for them all"),
    ("SCREEN", "On the Screen", "Over the frame, which Shadertoy's iChannel0 then reads"),
    ("STRIP", "On the Active Strip", "In the Sequencer"),
    ("TRANSITION", "Between Two Strips", "In the Sequencer, where the selected strips overlap"),
)


def _items(menu: type[Menu]) -> list[tuple[str, str, str]]:
    return [(str(id), label, tooltip) for id, label, tooltip in menu.choices()]


def _make(source: Text | str, place: str, context: Context) -> None:
    from ..api import own_shaders as shaders

    if place == "SELECTED":
        api.apply_shader(source)
        return
    if place not in ("STRIP", "TRANSITION"):
        api.add_shader(source, {"QUAD": False, "SCREEN": True}.get(place))
        return
    preset, editor = shaders.at_render_size(api.load_shader(source, True)), sequencer_of(context)
    selected = [s for s in getattr(editor, "strips_all", ()) if s.select and s.type != "SOUND"]
    if place == "STRIP":
        empty = api.add_strip_effect(getattr(editor, "active_strip", None), preset)
    elif len(selected) == 2:
        empty = api.add_transition(selected[0], selected[1], preset)
    else:
        raise SwirlError("Select two strips that overlap")
    shaders.keep_source(empty, source)


def _text_named(name: str, context: Context) -> Text:
    if name and name not in bpy.data.texts:
        raise unknown("text", name, bpy.data.texts.keys())
    if not (text := bpy.data.texts[name] if name else getattr(context, "edit_text", None)):
        raise SwirlError("Open a shader in the Text Editor")
    return text


def _show(operator: Operator, text: Text, context: Context) -> None:
    """Shows the text in a Text Editor that is open, or else in a new one beside this editor."""
    if not (operator.options.is_invoke and context.area):
        return
    areas = [area for window in context.window_manager.windows for area in window.screen.areas]
    area = next((a for a in (context.area, *areas) if a.type == "TEXT_EDITOR"), None)
    if not area:
        with context.temp_override(area=max(context.screen.areas, key=lambda a: a.width)):
            bpy.ops.screen.area_split(direction="VERTICAL", factor=0.45)
        if not (area := next((a for a in context.screen.areas if a not in areas), None)):
            operator.report({"INFO"}, f"Open {text.name!r} in the Text Editor")
            return
        area.type = "TEXT_EDITOR"
    space: Value = area.spaces.active
    space.text, space.top = text, 0


class SWIRL_OT_make_effect(Operator):
    """Make an effect of this GLSL: from Shadertoy, ISF, gl-transitions, or in Swirl FX's form"""

    bl_idname = "swirl.make_effect"
    bl_label = "Make Effect"

    text: StringProperty(name="Text", options={"HIDDEN", "SKIP_SAVE"})
    place: EnumProperty(
        name="Place", description="Where the shader shows", items=PLACES, options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        text = _text_named(self.text, context)
        self.text = text.name  # Adjust Last Operation may run in another editor.
        _make(text, self.place, context)


class SWIRL_OT_open_shader(Operator):
    """Make an effect of a GLSL file, or of Shadertoy's JSON"""

    bl_idname = "swirl.open_shader"
    bl_label = "Open Shader"

    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(
        default=";".join(f"*{s}" for s in (*SHADER_SUFFIXES, ".json")), options={"HIDDEN"}
    )
    place: EnumProperty(
        name="Place", description="Where the shader shows", items=PLACES, options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.filepath:  # The file was dropped.
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        _make(self.filepath, self.place, context)
        show_controls(self, context)


class SWIRL_FH_shader(bpy.types.FileHandler):
    bl_label = "Swirl FX Shader"
    bl_import_operator = "swirl.open_shader"
    bl_file_extensions = ";".join(s for s in (*SHADER_SUFFIXES, ".json") if s != ".txt")

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area and context.area.type == "VIEW_3D")


class SWIRL_OT_new_shader(Operator):
    """Start a shader of your own from a short, commented template"""

    bl_idname = "swirl.new_shader"
    bl_label = "New Shader"

    template: EnumProperty(
        name="Template",
        description="The shader to start from",
        items=[
            (name, label, f"Start from the {label} shader") for name, label in TEMPLATES.items()
        ],
    )

    def run(self, context: Context) -> None:
        text = api.new_shader(self.template)
        if not isinstance(context.space_data, bpy.types.SpaceTextEditor):
            api.add_shader(text)
            show_controls(self, context)
        _show(self, text, context)


class SWIRL_OT_recompile(Operator):
    """Compile the text again, for every effect that was made from it. Values and keys stay"""

    bl_idname = "swirl.recompile"
    bl_label = "Recompile"

    def run(self, context: Context) -> None:
        from ..scene import own_shaders
        from ..scene.state.owner import is_editable

        text = getattr(context, "edit_text", None) or api.shader_text(active_owner(context))
        if not (owners := [*filter(is_editable, own_shaders.owners_of(text))]):
            raise SwirlError(f"No effect was made from {text.name!r}: use Make Effect")
        for owner in owners:
            api.recompile(owner)
        if context.screen:
            for area in context.screen.areas:
                area.tag_redraw()


class SWIRL_OT_edit_shader(EditingOperator):
    """Show this effect's GLSL in the Text Editor"""

    bl_idname = "swirl.edit_shader"
    bl_label = "Edit Shader"

    def run(self, context: Context) -> None:
        _show(self, api.shader_text(active_owner(context)), context)


class SWIRL_OT_edit_copy(EditingOperator):
    """Have this effect run a copy of its GLSL, and show that in the Text Editor"""

    bl_idname = "swirl.edit_copy"
    bl_label = "Edit a Copy"

    def run(self, context: Context) -> None:
        _show(self, api.edit_copy(active_owner(context)), context)


class SWIRL_OT_toggle_slider(EditingOperator):
    """Make a slider of this number in the shader, or fix it again"""

    bl_idname = "swirl.toggle_slider"
    bl_label = "Toggle Slider"

    name: StringProperty(name="Name", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        from ..scene.state.owner import require_effect

        effect = require_effect(owner := active_owner(context))
        ticked = set(effect.offered).intersection(effect.custom.sliders if effect.custom else ())
        api.set_sliders(owner, ticked ^ {self.name})


class SWIRL_OT_open_tab(Operator):
    """Show the text for this tab of the shader, or start one to paste the tab into"""

    bl_idname = "swirl.open_tab"
    bl_label = "Open Tab"

    tab: EnumProperty(
        name="Tab",
        description="The part of the shader to edit",
        items=[
            (name, name, f"Edit the shader's {name} tab, or paste it")
            for name in (IMAGE_TAB, "Common", *BUFFERS)
        ],
    )

    def run(self, context: Context) -> None:
        from ..scene import own_shaders

        text = getattr(context, "edit_text", None) or api.shader_text(active_owner(context))
        _show(self, own_shaders.text_for_tab(text, self.tab), context)


class SWIRL_OT_set_channel(EditingOperator):
    """Choose what this channel of the shader reads"""

    bl_idname = "swirl.set_channel"
    bl_label = "Channel"

    tab: StringProperty(default=IMAGE_TAB, options={"HIDDEN"})
    channel: StringProperty(default="iChannel0", options={"HIDDEN"})
    source: EnumProperty(
        name="Reads",
        description="The picture that the shader gets from this channel",
        items=[*_items(Stock), *((name, name, "What that tab has drawn") for name in BUFFERS)],
    )
    filter: EnumProperty(
        name="Filter",
        description="How the picture looks between its pixels",
        items=_items(Filter),
        default="linear",
    )
    wrap: EnumProperty(
        name="Wrap", description="What shows beyond the picture's edge", items=_items(Wrap)
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        self._owner = active_owner(context)  # The dialog's context has no Properties editor.
        return context.window_manager.invoke_props_dialog(self, title=self.channel)

    def run(self, context: Context) -> None:
        owner = getattr(self, "_owner", None) or active_owner(context)
        api.set_channel(owner, self.channel, f"{self.source}, {self.filter}, {self.wrap}", self.tab)


class SWIRL_OT_use_world(EditingOperator):
    """Render the scene's world as it is now, and have the shader's cube map show that"""

    bl_idname = "swirl.use_world"
    bl_label = "Use the World"

    def run(self, context: Context) -> None:
        api.use_world(active_owner(context))
