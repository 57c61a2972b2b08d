"""Where the panels appear: a sidebar tab, and the Material properties."""

import bpy
from bpy.types import Context, UILayout

from ..operators.add import TAB
from ..operators.base import active_owner
from ..scene.state.owner import Owner, effect_of
from . import flipbook, library, parameters, problems
from .menus import ICON


class _Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB


class _MaterialProperties(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "material"


class _OfEffect:
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return effect_of(active_owner(context)) is not None


class _Animation(_OfEffect):
    bl_label = "Animation"

    def draw(self, context: Context) -> None:
        parameters.draw_ramps(self.layout, context, active_owner(context))


class _Bake(_OfEffect):
    bl_label = "Flipbook"

    def draw(self, context: Context) -> None:
        flipbook.draw(self.layout, context, active_owner(context))


def _draw_effect(layout: UILayout, context: Context, owner: Owner | None) -> None:
    if effect := effect_of(owner):
        library.draw_active(layout, context, owner)
        parameters.draw(layout, context, owner, effect)
        library.draw_lights(layout, owner)


class SWIRL_PT_effect(_Sidebar):
    bl_label = "Effect"

    def draw(self, context: Context) -> None:
        problems.draw(self.layout)
        row = self.layout.row(align=True)
        row.menu("SWIRL_MT_add", text="Add", icon=ICON)
        row.menu("SWIRL_MT_apply", text="Apply", icon="MATERIAL")
        if owner := active_owner(context):
            _draw_effect(self.layout, context, owner)
        else:
            library.draw_gallery(self.layout, context)


class SWIRL_PT_animation(_Animation, _Sidebar):
    pass


class SWIRL_PT_presets(_Sidebar):
    bl_label = "Your Presets"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        library.draw_own(self.layout)


class SWIRL_PT_bake(_Bake, _Sidebar):
    pass


class SWIRL_PT_material(_MaterialProperties):
    bl_label = "Swirl FX"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None and context.object.type == "MESH"

    def draw(self, context: Context) -> None:
        problems.draw(self.layout)
        self.layout.menu("SWIRL_MT_apply", icon=ICON)
        _draw_effect(self.layout, context, context.material)


class SWIRL_PT_material_animation(_Animation, _MaterialProperties):
    bl_parent_id = "SWIRL_PT_material"
    bl_options = {"DEFAULT_CLOSED"}


class SWIRL_PT_material_bake(_Bake, _MaterialProperties):
    bl_parent_id = "SWIRL_PT_material"
    bl_options = {"DEFAULT_CLOSED"}
