"""The Add menu, and the other menus that offer presets."""

import math

import bpy
from bpy.types import Context, UILayout

from .. import api
from ..activity import ACTIVITY
from ..operators.base import active_owner
from .widgets import ICON

# So many pictures fit above one another on a laptop's screen, and so many portals side by side.
_ROWS, _PORTAL_COLUMNS = 4, 2
_MOST_FAMILIES = 8
_COLUMN_WIDTH = 140  # pixels, with room for a long name


def _columns(row: UILayout, operator: str, presets: "list[api.Preset]", count: int) -> None:
    """Draws a grid that reads from left to right. A menu can lay one out only column by column."""
    from . import gallery

    for first in range(count):
        column = row.column()
        for preset in presets[first::count]:
            gallery.tile(column, operator, preset)


def _gallery(row: UILayout, context: Context, operator: str, presets: "list[api.Preset]") -> None:
    """Draws all of these presets, family by family."""
    from ..scene.state import user_library

    ordered = [preset for members in user_library.families(presets).values() for preset in members]
    # A menu scrolls up and down but not sideways, so it grows longer only when it cannot be wider.
    assert context.window is not None  # The menu is drawn in it.
    room = int(context.window.width / (_COLUMN_WIDTH * context.preferences.system.ui_scale)) - 1
    _columns(row, operator, ordered, max(min(math.ceil(len(ordered) / _ROWS), room), 1))


def _families() -> "list[tuple[str, list[api.Preset], list[api.Preset]]]":
    """Gives each family's title, the presets that the Add menu shows at once, and the others."""
    from ..scene.state import user_library

    found = []
    for index, (title, members) in enumerate(user_library.families(api.presets()).items()):
        shown = _ROWS * (_PORTAL_COLUMNS if index == 0 else 1)
        found.append((title, members[:shown], members[shown:]))
    return found


def _menu_of_the_rest(index: int) -> type[bpy.types.Menu]:
    """A menu takes no arguments, so each place in the Add menu has a class of its own."""

    def draw(self: bpy.types.Menu, context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        for _, _, rest in _families()[index : index + 1]:
            _gallery(self.layout.row(), context, "swirl.add_effect", rest)

    fields = {"bl_label": "More", "bl_description": "Show the rest of this family", "draw": draw}
    return type(f"SWIRL_MT_more_{index}", (bpy.types.Menu,), fields)


MORE_MENUS = tuple(map(_menu_of_the_rest, range(_MOST_FAMILIES)))


def _single_presets() -> "list[api.Preset]":
    return [preset for preset in api.presets() if not preset.layers]


def portal_scene_buttons(layout: UILayout) -> None:
    for text, icon, new_scene in (
        ("Portal Scene", "SCENE_DATA", True),
        ("Portal in Stone Ring", "MESH_TORUS", False),
    ):
        layout.operator("swirl.add_portal_scene", text=text, icon=icon).new_scene = new_scene
    layout.operator("swirl.add_portal_room", icon="HOME")


class SWIRL_MT_add(bpy.types.Menu):
    bl_label = "Swirl FX"
    bl_description = "Add a portal, a black hole, a swirl or a distortion at the 3D cursor"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        row = self.layout.row()
        for (title, shown, rest), more in zip(_families(), MORE_MENUS, strict=False):
            count = math.ceil(len(shown) / _ROWS)
            for first in range(count):
                column = row.column()
                column.label(text=" " if first else title)
                _columns(column, "swirl.add_effect", shown[first::count], 1)
                if rest and first == count - 1:
                    column.menu(more.__name__, text=f"{len(rest)} More")
        scenes = row.column()
        scenes.label(text="Scenes")
        portal_scene_buttons(scenes)


class SWIRL_MT_apply(bpy.types.Menu):
    bl_label = "Apply Preset"
    bl_description = "Give the selected meshes an effect as their material"

    def draw(self, context: Context) -> None:
        from ..model.registry import effects

        shaders = {effect.shader for effect in effects().values() if not effect.on_screen}
        materials = [preset for preset in _single_presets() if preset.effect.shader in shaders]
        _gallery(self.layout.row(), context, "swirl.apply_preset", materials)


class SWIRL_MT_switch(bpy.types.Menu):
    bl_label = "Switch Preset"
    bl_description = "Give this effect the look of another preset, keeping its animation"

    def draw(self, context: Context) -> None:
        from ..scene.state.owner import effect_of

        effect = effect_of(active_owner(context))
        alike = [p for p in _single_presets() if effect and p.effect.shader == effect.shader]
        _gallery(self.layout.row(), context, "swirl.switch_preset", alike)


class SWIRL_MT_strip(bpy.types.Menu):
    bl_label = "Swirl FX"
    bl_description = "Bend the picture of a strip, or swirl from one strip into another"

    def draw(self, context: Context) -> None:
        row = self.layout.row()
        between = row.column()
        between.label(text="Two Strips")
        between.operator("swirl.add_transition", icon=ICON)
        screens = [preset for preset in _single_presets() if preset.effect.on_screen]
        _gallery(row, context, "swirl.add_strip_effect", screens)


class SWIRL_MT_notices(bpy.types.Menu):
    bl_label = "Notes"
    bl_description = "Show what the add-on has changed by itself, and why"

    def draw(self, context: Context) -> None:
        for text in ACTIVITY.notices:
            self.layout.label(text=text, translate=False)
        self.layout.operator("swirl.dismiss_notices", icon="CHECKMARK")


def notices_button(row: UILayout) -> None:
    """They need no answer, so they take no room and move no other button."""
    if ACTIVITY.notices:
        row.menu("SWIRL_MT_notices", text="", icon="INFO")


def strip_menu_entry(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.menu("SWIRL_MT_strip", icon=ICON)


def add_menu_entry(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.menu("SWIRL_MT_add", icon=ICON)


def view_menu_entry(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator("swirl.playblast", icon="RENDER_ANIMATION")
