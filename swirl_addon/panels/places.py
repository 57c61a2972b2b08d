"""Where the panels appear: a sidebar tab, the Sequencer and the Material properties."""

import bpy
from bpy.types import Context

from ..operators.add import TAB
from ..operators.base import active_owner
from . import menus, problems, tabs
from .widgets import ICON


class _Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB


class SWIRL_PT_effect(_Sidebar):
    bl_label = "Swirl FX"

    @classmethod
    def register(cls) -> None:
        tabs.attach()

    @classmethod
    def unregister(cls) -> None:
        tabs.detach()

    def draw(self, context: Context) -> None:
        from ..scene.state.owner import effect_of
        from . import views

        problems.draw(self.layout)
        row = self.layout.row(align=True)
        row.menu("SWIRL_MT_add", text="Add", icon=ICON)
        row.menu("SWIRL_MT_apply", text="Apply", icon="MATERIAL")
        menus.notices_button(row)
        owner = active_owner(context)
        if owner and (effect := effect_of(owner)):
            views.draw(self.layout, context, owner, effect)


class _WithoutEffect(_Sidebar):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return not active_owner(context)


class SWIRL_PT_bake(_WithoutEffect):
    """Bakes an object that has no effect, or footage."""

    bl_label = "Bake to Flipbook"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        from . import flipbook

        flipbook.draw(self.layout, context, context.active_object or context.scene)


class SWIRL_PT_footage(_Sidebar):
    bl_label = "Footage"

    def draw(self, context: Context) -> None:
        from . import footage

        footage.draw(self.layout, context.scene)


class SWIRL_PT_gallery(_WithoutEffect):
    bl_label = "Presets"
    bl_order = 1  # It is long, so the Collection panel comes before it.

    def draw(self, context: Context) -> None:
        from . import library

        library.draw_gallery(self.layout, context)


class SWIRL_PT_presets(_Sidebar):
    bl_label = "Your Presets"
    bl_order = 2
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        from . import library

        library.draw_own(self.layout)


class SWIRL_PT_strip(bpy.types.Panel):
    bl_space_type = "SEQUENCE_EDITOR"
    bl_region_type = "UI"
    bl_category = TAB
    bl_label = "Swirl FX"

    def draw(self, context: Context) -> None:
        from ..scene.state.owner import effect_of
        from . import views

        self.layout.menu("SWIRL_MT_strip", text="Add", icon=ICON)
        owner = active_owner(context)
        if owner and (effect := effect_of(owner)):
            views.draw(self.layout, context, owner, effect)


class SWIRL_PT_material(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "material"
    bl_label = "Swirl FX"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None and context.object.type == "MESH"

    def draw(self, context: Context) -> None:
        from ..scene.state.owner import effect_of
        from . import views

        problems.draw(self.layout)
        self.layout.menu("SWIRL_MT_apply", icon=ICON)
        if context.material and (effect := effect_of(context.material)):
            views.draw(self.layout, context, context.material, effect)
