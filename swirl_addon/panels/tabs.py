"""Which of an effect's views the panel shows."""

import bpy

from ..model.parameters import Menu

VIEW = "swirl_view"


class View(Menu):
    LOOK = "LOOK", "Look", "Colors, shape, and what shows through"
    ANIMATE = "ANIMATE", "Animate", "Opening, closing, motion and time"
    BAKE = "BAKE", "Bake", "A flipbook or a live shader for a game"


def attach() -> None:
    items = [choice[:] for choice in View.choices()]
    setattr(bpy.types.WindowManager, VIEW, bpy.props.EnumProperty(name="View", items=items))


def detach() -> None:
    delattr(bpy.types.WindowManager, VIEW)
