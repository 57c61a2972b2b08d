"""The preset of the active effect, the gallery, and the user's own presets."""

from bpy.types import Context, UILayout

from .. import api
from ..scene import duplicates
from ..scene.state import user_library
from ..scene.state.owner import PRESET_KEY, Owner, is_editable, owner_of
from . import gallery, menus
from .widgets import notice, section


def draw_active(layout: UILayout, context: Context, owner: Owner) -> None:
    preset = next((p for p in api.presets() if p.id == owner.get(PRESET_KEY)), None)
    row = layout.row(align=True)
    looks = row.row(align=True)
    looks.enabled = is_editable(owner)
    label, icon = (preset.label, gallery.thumbnail(preset)) if preset else ("Preset", 0)
    looks.menu("SWIRL_MT_switch", text=label, icon_value=icon, translate=False)
    row.operator("swirl.save_preset", text="", icon="ADD")
    row.operator("swirl.duplicate_effect", text="", icon="DUPLICATE")
    row.operator("swirl.copy_look", text="", icon="BRUSH_DATA")
    obj = context.active_object
    if obj and owner_of(obj) == owner and (others := duplicates.shared_with(obj)):
        box = layout.box()
        noun = "others" if others > 1 else "other"
        notice(box, f"Shared with {others} {noun}", icon="LINKED")
        box.operator("swirl.make_independent")


def draw_gallery(layout: UILayout, context: Context) -> None:
    menus.portal_scene_buttons(layout.column(align=True))
    width = context.region.width / context.preferences.system.ui_scale - 45
    columns = max(int(width / (20 * gallery.TILE + 12)), 1)
    for index, (title, kinds) in enumerate(user_library.shelves(api.presets()).items()):
        if body := section(layout, title, index > 0):
            for kind, members in kinds.items():
                gallery.heading(body, kind)
                gallery.grid(body, "swirl.add_effect", members, columns)


def draw_own(layout: UILayout) -> None:
    read_library = user_library.read_library()
    for problem in read_library.problems:
        notice(layout, problem)
    column = layout.column(align=True)
    for preset in read_library.presets:
        row = column.row(align=True)
        icon = gallery.thumbnail(preset)
        add = row.operator("swirl.add_effect", text=preset.label, icon_value=icon, translate=False)
        add.preset = preset.id
        for action, symbol in (("rename", "GREASEPENCIL"), ("export", "EXPORT"), ("delete", "X")):
            row.operator(f"swirl.{action}_preset", text="", icon=symbol).preset = preset.id
    row = layout.row(align=True)
    row.operator("swirl.save_preset", text="Save", icon="ADD")
    row.operator("swirl.import_preset", text="Import", icon="IMPORT")
