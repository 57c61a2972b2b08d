"""Where the panels appear: a sidebar tab, and the Material properties."""

import bpy
from bpy.types import Context, UILayout

from ..model.effect import Effect, Family
from ..model.parameters import Role
from ..operators.add import TAB
from ..operators.bake import settings_holder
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


class _Bake:
    bl_label = "Flipbook"
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        """Any object can be baked, from the sidebar."""
        is_plain = (
            context.area.type == "VIEW_3D" and context.active_object and not active_owner(context)
        )
        return bool(is_plain or effect_of(active_owner(context)))

    def draw(self, context: Context) -> None:
        flipbook.draw(self.layout, context, settings_holder(context))


def _draw_shot_buttons(column: UILayout, effect: Effect) -> None:
    if effect.on_screen or effect.family is Family.PORTAL:
        column.operator("swirl.pull_in", icon="FORCE_VORTEX")
    if effect.on_screen:
        column.operator("swirl.add_passes", icon="RENDERLAYERS")
    elif Role.IMAGE in effect.roles:
        column.operator("swirl.fit_to_camera", icon="VIEW_CAMERA")


def _draw_effect(layout: UILayout, context: Context, owner: Owner | None) -> None:
    if effect := effect_of(owner):
        library.draw_active(layout, context, owner)
        parameters.draw(layout, context, owner, effect)
        library.draw_lights(layout, owner)
        _draw_shot_buttons(layout.column(align=True), effect)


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


class _SequencerSidebar(bpy.types.Panel):
    bl_space_type = "SEQUENCE_EDITOR"
    bl_region_type = "UI"
    bl_category = TAB


class SWIRL_PT_strip(_SequencerSidebar):
    bl_label = "Swirl FX"

    def draw(self, context: Context) -> None:
        self.layout.menu("SWIRL_MT_strip", text="Add", icon=ICON)
        if effect := effect_of(owner := active_owner(context)):
            parameters.draw(self.layout, context, owner, effect)


class SWIRL_PT_strip_animation(_Animation, _SequencerSidebar):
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
