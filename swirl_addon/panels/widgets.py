"""Pieces of layout that the panels share."""

import textwrap

import bpy
from bpy.types import UILayout

ICON = "FORCE_VORTEX"
_PIXELS_PER_LETTER = 6.4


def notice(layout: UILayout, text: str, icon: str = "ERROR") -> None:
    """Draws a label that wraps."""
    context = bpy.context
    width = context.region.width / context.preferences.system.ui_scale - 75
    column = layout.column(align=True)
    column.scale_y = 0.85
    for index, line in enumerate(textwrap.wrap(text, max(int(width / _PIXELS_PER_LETTER), 12))):
        column.label(text=line, icon="BLANK1" if index else icon)


def section(layout: UILayout, title: str, closed: bool = True) -> UILayout | None:
    """Draws a sub-panel's header. Gives its body, or None while it is closed."""
    header, body = layout.panel(f"swirl_{title}", default_closed=closed)
    header.label(text=title)
    if body:
        body.use_property_split = True
    return body
