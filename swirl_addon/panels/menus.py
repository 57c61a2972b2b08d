"""The Add menu, and the other menus that offer presets."""

import math

import bpy
from bpy.types import Context, UILayout

from .. import api
from ..operators.base import active_owner
from .widgets import ICON

_FEWEST_ROWS = 3
_COLUMN_WIDTH = 140  # pixels, with room for a long name


def _gallery(row: UILayout, context: Context, operator: str, presets: "list[api.Preset]") -> None:
    """Draws the presets column by column, which is the only way that a menu lays out a grid."""
    from ..scene.state import user_library
    from . import gallery

    groups = [
        (t, *pair) for t, kinds in user_library.shelves(presets).items() for pair in kinds.items()
    ]
    # A menu scrolls up and down but not sideways, so it grows longer until it fits across.
    assert context.window is not None  # The menu is drawn in it.
    room = context.window.width / (_COLUMN_WIDTH * context.preferences.system.ui_scale) - 1
    rows, sizes = _FEWEST_ROWS, [len(members) for *_, members in groups]
    while sum(math.ceil(size / rows) for size in sizes) > max(room, len(sizes)):
        rows += 1
    for title, kind, members in groups:
        height = math.ceil(len(members) / math.ceil(len(members) / rows))
        for first in range(0, len(members), height):
            column = row.column()
            column.label(text=" " if first else title)
            if first:
                column.label(text=" ")
            else:
                gallery.heading(column, kind)
            for preset in members[first : first + height]:
                gallery.tile(column, operator, preset)


def portal_scene_buttons(layout: UILayout) -> None:
    for text, icon, new_scene in (
        ("Portal Scene", "SCENE_DATA", True),
        ("Portal in Stone Ring", "MESH_TORUS", False),
    ):
        layout.operator("swirl.add_portal_scene", text=text, icon=icon).new_scene = new_scene
    layout.operator("swirl.add_portal_room", icon="HOME")


class SWIRL_MT_add(bpy.types.Menu):
    bl_label = "Swirl FX"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        row = self.layout.row()
        finished = row.column()
        finished.label(text="Finished")
        finished.operator("swirl.add_effect", text="Portal", icon=ICON).preset = "portal"
        portal_scene_buttons(finished)
        _gallery(row, context, "swirl.add_effect", api.presets())


class SWIRL_MT_apply(bpy.types.Menu):
    bl_label = "Apply Preset"
    bl_description = "Give the selected meshes an effect as their material"

    def draw(self, context: Context) -> None:
        from ..model.registry import effects

        shaders = {effect.shader for effect in effects().values() if not effect.on_screen}
        materials = [preset for preset in api.presets() if preset.effect.shader in shaders]
        _gallery(self.layout.row(), context, "swirl.apply_preset", materials)


class SWIRL_MT_switch(bpy.types.Menu):
    bl_label = "Switch Preset"
    bl_description = "Give this effect the look of another preset, keeping its animation"

    def draw(self, context: Context) -> None:
        from ..scene.state.owner import effect_of

        effect = effect_of(active_owner(context))
        alike = [p for p in api.presets() if effect and p.effect.shader == effect.shader]
        _gallery(self.layout.row(), context, "swirl.switch_preset", alike)


class SWIRL_MT_strip(bpy.types.Menu):
    bl_label = "Swirl FX"

    def draw(self, context: Context) -> None:
        row = self.layout.row()
        between = row.column()
        between.label(text="Two Strips")
        between.operator("swirl.add_transition", icon=ICON)
        screens = [preset for preset in api.presets() if preset.effect.on_screen]
        _gallery(row, context, "swirl.add_strip_effect", screens)


def strip_menu_entry(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.menu("SWIRL_MT_strip", icon=ICON)


def add_menu_entry(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.menu("SWIRL_MT_add", icon=ICON)


def view_menu_entry(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator("swirl.playblast", icon="RENDER_ANIMATION")
