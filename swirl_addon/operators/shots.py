"""Fits an effect into a shot: its objects, its compositing and its footage."""

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context

from .. import api
from ..errors import SwirlError
from .add import PresetOperator
from .base import OnActiveEffect, Operator, sequencer_of


class SWIRL_OT_pull_in(OnActiveEffect):
    """Make the other selected objects spiral into this effect, from the current frame on"""

    bl_idname = "swirl.pull_in"
    bl_label = "Pull In"

    frames: IntProperty(name="Frames", description="How long it takes", default=72, min=1)
    rigid: BoolProperty(name="Rigid", description="Keep their shapes, as debris does")

    def run(self, context: Context) -> None:
        end = context.scene.frame_current + self.frames
        api.pull_in(context.active_object, frame_end=end, rigid=self.rigid)


class SWIRL_OT_add_passes(Operator):
    """Also save each frame as a multilayer EXR, with the effects in layers of their own"""

    bl_idname = "swirl.add_passes"
    bl_label = "Save Passes"

    def run(self, context: Context) -> None:
        output = context.scene.render.filepath.replace("\\", "/")
        api.add_passes(folder := f"{output[: output.rfind('/') + 1] or '//'}passes")
        self.report({"INFO"}, f"Renders will also be saved in {folder}")


class SWIRL_OT_fit_to_camera(OnActiveEffect):
    """Make the quad fill the camera's frame, and follow the camera"""

    bl_idname = "swirl.fit_to_camera"
    bl_label = "Fit to Camera"

    def run(self, context: Context) -> None:
        api.fit_to_camera(context.active_object)


class SWIRL_OT_add_strip_effect(PresetOperator):
    """Put a screen effect on the active strip"""

    bl_idname = "swirl.add_strip_effect"
    bl_label = "Add Swirl FX to Strip"

    def run(self, context: Context) -> None:
        api.add_strip_effect(getattr(sequencer_of(context), "active_strip", None), self.preset)


class SWIRL_OT_add_transition(Operator):
    """Swirl from one selected strip to the other, for as long as they overlap"""

    bl_idname = "swirl.add_transition"
    bl_label = "Swirl Transition"

    def run(self, context: Context) -> None:
        strips = getattr(sequencer_of(context), "strips_all", ())
        if len(pair := [s for s in strips if s.select and s.type != "SOUND"]) != 2:
            raise SwirlError("Select two strips that overlap")
        api.add_transition(*pair)
