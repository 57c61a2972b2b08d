"""The scene's plate and matte, and how the effects sit in them."""

from collections.abc import Iterable

import bpy
from bpy.types import Scene, UILayout

from ..model.parameters import Param, Unit
from ..scene.state import plates
from ..scene.state.owner import path_of


def _draw_controls(layout: UILayout, scene: Scene, controls: Iterable[Param]) -> None:
    column = layout.column()
    column.use_property_split = True
    for param in (param for param in controls if param.key in scene):
        column.prop(scene, path_of(param.key), text=param.label, slider=param.unit is Unit.FACTOR)


def draw(layout: UILayout, scene: Scene) -> None:
    if not (plate := plates.plate_of(scene)):
        layout.operator("swirl.set_up_footage", icon="FILE_MOVIE")
        return
    from ..components.footage.wiring import has_matte

    row = layout.row(align=True)
    row.operator("swirl.set_up_footage", text=plate.name, icon="FILE_MOVIE", translate=False)
    row.operator("swirl.remove_footage", text="", icon="X")
    row, matte = layout.row(align=True), plates.matte_of(scene)
    row.operator("swirl.set_matte", text=matte.name if matte else "Set Matte", icon="USER")
    if len(bpy.data.masks):
        row.menu("SWIRL_MT_masks", text="", icon="MOD_MASK")
    if matte:
        row.operator("swirl.set_matte", text="", icon="X").remove = True
    _draw_controls(layout, scene, plates.SHOT_CONTROLS)
    if has_matte(scene):
        _draw_controls(layout, scene, plates.MATTE_CONTROLS)
        is_behind = scene.get(plates.IN_FRONT.key, 1.0) < 0.5
        text = "Come in Front Here" if is_behind else "Go Behind Here"
        layout.operator("swirl.go_behind", text=text, icon="KEYFRAME_HLT")
    layout.operator("swirl.add_passes", icon="RENDERLAYERS")
