"""The active collection as one game object."""

import bpy
from bpy.types import Context

from ..activity import ACTIVITY
from ..operators.add import TAB
from ..operators.games import LIVE_ENGINES, active_collection
from ..operators.modal import running
from ..scene.state.bake_settings import SAVED

_MOST_LISTED = 16


class SWIRL_PT_collection(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", TAB
    bl_label = "Collection"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not ACTIVITY.has_effects or not (collection := active_collection(context)):
            return False
        from ..scene.state.owner import owner_of

        return any(owner_of(obj) or obj.instance_collection for obj in collection.all_objects)

    def draw(self, context: Context) -> None:
        from ..scene.takes import members_of

        if not (collection := active_collection(context)):
            return
        layout, saved, members = self.layout, getattr(collection, SAVED), members_of(collection)
        layout.label(text=collection.name, icon="OUTLINER_COLLECTION", translate=False)
        layers = layout.box().column(align=True)
        for member in members[:_MOST_LISTED]:
            row = layers.split(factor=0.65)
            row.label(text=member.placed.obj.name, translate=False)
            row.prop(getattr(member.owner, SAVED), "is_sheet_layer")
        if len(members) > _MOST_LISTED:
            layers.label(text=f"and {len(members) - _MOST_LISTED} more")
        engines = layout.row(align=True)
        for engine in LIVE_ENGINES:
            engines.prop_enum(saved, "engine", engine)
        layout.prop(saved, "directory", text="", placeholder="Folder")
        buttons = layout.row(align=True)
        if running.job:
            buttons.progress(factor=running.job.fraction, text=running.job.label)
            return
        buttons.operator("swirl.export_collection", text="Export", icon="EXPORT")
        buttons.operator("swirl.save_collection_preset", text="Save Preset", icon="ADD")


def outliner_menu_entry(menu: bpy.types.Menu, context: Context) -> None:
    if ACTIVITY.has_effects:
        menu.layout.separator()
        menu.layout.operator_context = "INVOKE_DEFAULT"
        menu.layout.operator("swirl.export_collection", text="Export Swirl FX Game Object")
        menu.layout.operator("swirl.save_collection_preset", text="Save as Swirl FX Preset")
