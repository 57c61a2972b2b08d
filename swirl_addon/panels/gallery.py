"""Presets as images to click on."""

from functools import cache

import bpy.utils.previews
from bpy.types import UILayout

from ..model.effect import Kind
from ..model.preset_format import Preset
from ..scene.state import user_library
from .widgets import ICON

TILE = 4.6  # in rows of the interface
_KIND_ICONS = {Kind.MATERIAL: "MATERIAL", Kind.SCREEN: "VIEW_CAMERA"}
_AS_WIDE_AS_A_TILE = " " * 22  # a menu takes its columns' widths from their texts


@cache
def _previews() -> bpy.utils.previews.ImagePreviewCollection:
    return bpy.utils.previews.new()


def forget() -> None:
    if _previews.cache_info().currsize:
        bpy.utils.previews.remove(_previews())
        _previews.cache_clear()


def thumbnail(preset: Preset) -> int:
    """Gives an icon's id, or 0 if the preset has no image. Blender reads the file when it is
    drawn."""
    file = user_library.thumbnail_of(preset)
    if not file.is_file():
        return 0
    key = f"{preset.id} {file.stat().st_mtime_ns}"
    if key not in _previews():
        _previews().load(key, str(file), "IMAGE", force_reload=True)
    return int(_previews()[key].icon_id)


def tile(layout: UILayout, operator: str, preset: Preset) -> None:
    column = layout.column(align=True)
    icon = thumbnail(preset)
    # A button's own icon cannot be enlarged, so the image lies over a button of no height.
    beneath = column.column(align=True)
    beneath.ui_units_y = 0.001 if icon else TILE
    button = beneath.column(align=True)
    button.scale_y = TILE
    button.operator(
        operator, text=_AS_WIDE_AS_A_TILE, icon="NONE" if icon else ICON
    ).preset = preset.id
    if icon:
        column.template_icon(icon, scale=TILE)
    column.operator(operator, text=preset.label, translate=False).preset = preset.id


def grid(layout: UILayout, operator: str, presets: list[Preset], columns: int) -> None:
    for first in range(0, len(presets), columns):
        row, shown = layout.split(), presets[first : first + columns]
        for preset in shown:
            tile(row, operator, preset)
        for _ in range(columns - len(shown)):
            row.label()


def heading(layout: UILayout, kind: Kind) -> None:
    row = layout.row()
    row.active = False
    row.label(text=user_library.KIND_LABELS[kind], icon=_KIND_ICONS[kind])
