"""Adds effects."""

import time

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, OperatorProperties, SpaceView3D

from .. import api
from ..model.menus import Align
from ..viewport.handlers import all_areas
from .base import EditingOperator, Operator, active_owner


def _preset_ids(_: object, context: Context, typed: str) -> list[tuple[str, str]]:
    return [(preset.id, preset.label) for preset in api.presets()]


class PresetOperator(Operator):
    preset: StringProperty(
        name="Preset",
        description="The look that the effect gets",
        default="portal",
        search=_preset_ids,
    )

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return next((p.description for p in api.presets() if p.id == properties.preset), "")


class SWIRL_OT_add_effect(PresetOperator):
    """Add an effect at the 3D cursor"""

    bl_idname = "swirl.add_effect"
    bl_label = "Add Swirl FX Effect"

    align: EnumProperty(
        name="Align",
        description="Which way the effect faces",
        items=[tuple(choice) for choice in Align.choices()],
    )
    size: FloatProperty(
        name="Size",
        description="How wide the effect is",
        default=2,
        min=0.001,
        soft_max=20,
        unit="LENGTH",
    )

    world_units: BoolProperty(
        name="World Units",
        description="Give a screen effect a size in meters, so that it shrinks with distance",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.world_units = True
        return self.execute(context)

    def run(self, context: Context) -> None:
        api.add_effect(self.preset, align=self.align, size=self.size, world_units=self.world_units)
        if api.find_preset(self.preset).layers:
            start = context.scene.frame_start
            self.report({"INFO"}, f"It starts closed. Play from frame {start} to see it")
        show_controls(self, context)


class SWIRL_OT_apply_preset(PresetOperator):
    """Give the selected meshes an effect as their material"""

    bl_idname = "swirl.apply_preset"
    bl_label = "Apply Swirl FX Preset"

    def run(self, context: Context) -> None:
        api.apply_preset(self.preset)


class SWIRL_OT_switch_preset(PresetOperator, EditingOperator):
    """Give this effect the look of another preset, keeping its animation"""

    bl_idname = "swirl.switch_preset"
    bl_label = "Switch Swirl FX Preset"

    def run(self, context: Context) -> None:
        api.switch_preset(active_owner(context), self.preset, keep_setup=True)


def _portal_ids(_: object, context: Context, typed: str) -> list[tuple[str, str]]:
    from ..model.effect import Family

    portals = (p for p in api.presets() if p.effect.family is Family.PORTAL and not p.layers)
    return [(preset.id, preset.label) for preset in portals]


class SWIRL_OT_add_portal_scene(Operator):
    """Add a portal in a stone ring, with a light that follows it"""

    bl_idname = "swirl.add_portal_scene"
    bl_label = "Add Portal Scene"

    preset: StringProperty(
        name="Preset",
        description="The look of the portal in the ring",
        default="arcane_gate",
        search=_portal_ids,
    )
    new_scene: BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"})
    bloom: BoolProperty(
        name="Bloom", description="Add a glow in the scene's compositor", options={"SKIP_SAVE"}
    )
    aces: BoolProperty(
        name="ACES",
        description="Set the scene's view transform to ACES, if this Blender has it",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        if properties.new_scene:
            return "Make a new scene that is ready to render: portal, stone ring, set and camera"
        return "Add a portal in a stone ring at the 3D cursor, with a light that follows it"

    def run(self, context: Context) -> None:
        for name in ("bloom", "aces"):
            if not self.properties.is_property_set(name):
                setattr(self, name, self.new_scene)
        previous = context.scene.name
        api.add_portal_scene(
            self.preset, new_scene=self.new_scene, bloom=self.bloom, aces=self.aces
        )
        if self.new_scene:
            show_new_scene(self, context, previous)
        else:
            show_controls(self, context)


def show_new_scene(operator: Operator, context: Context, previous: str) -> None:
    show_controls(operator, context)
    operator.report({"INFO"}, f"This is a new scene; {previous!r} is in the scene menu, unchanged")
    if view := getattr(context.space_data, "region_3d", None):
        view.view_perspective = "CAMERA"


TAB = "Swirl FX"
_RETRY, _PATIENCE = 0.05, 10.0  # seconds


def show_controls(operator: Operator, context: Context) -> None:
    """Opens the sidebar on the add-on's tab, if it is closed. An open one is in use, and a script
    has none."""
    space = context.space_data
    if not (operator.options.is_invoke and isinstance(space, SpaceView3D)) or space.show_region_ui:
        return
    assert context.area is not None  # It holds the space.
    space.show_region_ui, area = True, context.area.as_pointer()
    deadline = time.monotonic() + _PATIENCE

    def select_tab() -> float | None:
        areas = all_areas()
        for region in (r for a in areas if a.as_pointer() == area for r in a.regions):
            if region.type == "UI":
                try:
                    region.active_panel_category = TAB  # type: ignore[assignment]
                except (AttributeError, TypeError):  # it has no tabs until it is drawn
                    return _RETRY if time.monotonic() < deadline else None
                region.tag_redraw()
        return None

    bpy.app.timers.register(select_tab, first_interval=_RETRY)
