"""Changes the active effect: its ramps, images and units, and copies of it."""

from functools import cache

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, OperatorProperties

from .. import api
from ..activity import ACTIVITY
from ..errors import SwirlError
from ..model.menus import Shape
from .base import EditingOperator, ImageOpener, OnActiveEffect, Operator, active_owner


class SWIRL_OT_add_ramp(EditingOperator):
    """Animate the effect's strength and radius, from the current frame on"""

    bl_idname = "swirl.add_ramp"
    bl_label = "Add Ramp"

    shape: EnumProperty(
        name="Shape",
        description="How the effect grows, fades or flickers",
        items=[tuple(shape) for shape in Shape.choices()],
    )
    frame_start: IntProperty(
        name="Start", description="The frame on which it starts", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(
        name="End", description="The frame on which it ends", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        tooltip = Shape(properties.shape).choice.tooltip
        return f"{tooltip}, from the current frame on"

    def run(self, context: Context) -> None:
        given = [
            getattr(self, name) if self.properties.is_property_set(name) else None
            for name in ("frame_start", "frame_end")
        ]
        owner = active_owner(context)
        self.frame_start, self.frame_end = start, end = api.add_ramp(owner, self.shape, *given)
        last = context.scene.frame_end
        cut_off = f". The scene ends on frame {last}, before it does" if end > last else ""
        self.report({"INFO"}, f"Play frames {start} to {end} to see it{cut_off}")


class SWIRL_OT_convert_ramp(EditingOperator):
    """Replace the ramp with a few ordinary keys on strength and radius"""

    bl_idname = "swirl.convert_ramp"
    bl_label = "Convert to Keyframes"

    def run(self, context: Context) -> None:
        api.convert_ramp(active_owner(context))


class SWIRL_OT_duplicate_effect(OnActiveEffect):
    """Make a copy with values and animation of its own, and move it"""

    bl_idname = "swirl.duplicate_effect"
    bl_label = "Duplicate Effect"

    def invoke(self, context: Context, event: Event) -> set[str]:
        result = self.execute(context)
        if "FINISHED" in result and context.area and context.area.type == "VIEW_3D":
            view = next(region for region in context.area.regions if region.type == "WINDOW")
            with context.temp_override(region=view):
                bpy.ops.transform.translate("INVOKE_DEFAULT", True)
        return result

    def run(self, context: Context) -> None:
        api.duplicate_effect(context.active_object)


class SWIRL_OT_make_independent(OnActiveEffect):
    """Give this object its own copy of the effect and its animation"""

    bl_idname = "swirl.make_independent"
    bl_label = "Make Independent"

    def run(self, context: Context) -> None:
        api.make_independent(context.active_object)


class SWIRL_OT_open_image(ImageOpener):
    """Use an image or a movie in place of the generated one. Select several for a sequence"""

    bl_idname = "swirl.open_image"
    bl_label = "Open Image"

    key: StringProperty(options={"HIDDEN", "SKIP_SAVE"})
    filter_movie: BoolProperty(default=True, options={"HIDDEN"})
    files: CollectionProperty(
        type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"}
    )
    relative_path: BoolProperty(
        name="Relative Path", description="Store the path relative to the .blend", default=True
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.relative_path = context.preferences.filepaths.use_relative_paths
        return super().invoke(context, event)

    def run(self, context: Context) -> None:
        names, path = sorted(file.name for file in self.files), self.filepath
        is_sequence = len(names) > 1
        if is_sequence:
            path = path.removesuffix(bpy.path.basename(path)) + names[0]
        api.set_image(active_owner(context), path, self.key or None, sequence=is_sequence)


@cache  # Blender needs the texts of a menu's items to stay in memory.
def _size_units() -> list[tuple[str, ...]]:
    from ..model.effect import Kind
    from ..model.registry import shared_param

    return [tuple(choice) for choice in shared_param(Kind.SCREEN, "size_unit").choices]


class SWIRL_OT_set_size_unit(EditingOperator):
    """Measure the effect in another unit, keeping its size as the camera sees it now"""

    bl_idname = "swirl.set_size_unit"
    bl_label = "Set Size Unit"

    unit: EnumProperty(
        name="Unit",
        description="What the effect's lengths are measured in",
        items=lambda operator, context: _size_units(),
    )

    def run(self, context: Context) -> None:
        api.set_size_unit(active_owner(context), self.unit)


class SWIRL_OT_fix_problem(Operator):
    """Change what is needed to mend this problem"""

    bl_idname = "swirl.fix_problem"
    bl_label = "Fix Problem"

    message: StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Context) -> None:
        problems = api.check_scene(context.scene, for_farm=False)
        fixes = (each.fix for each in problems if each.message == self.message and each.fix)
        if not (fix := next(fixes, None)):
            raise SwirlError("That problem is gone, or has no fix")
        fix()
        context.scene.update_tag()


class SWIRL_OT_dismiss_notices(Operator):
    """Hide these notices"""

    bl_idname = "swirl.dismiss_notices"
    bl_label = "OK"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        ACTIVITY.notices.clear()


class SWIRL_OT_set_outline(EditingOperator):
    """Take the portal's outline from the other selected curves, text or flat meshes, or else from
    the mesh that it is on"""

    bl_idname = "swirl.set_outline"
    bl_label = "Take Outline"

    def run(self, context: Context) -> None:
        owner, active = active_owner(context), context.active_object
        others = [obj for obj in context.selected_objects if obj != active]
        shapes = [obj for obj in others if obj.type != "EMPTY"]
        api.set_outline(owner, shapes or others or active or [])


class SWIRL_OT_fill_opening(EditingOperator):
    """Move and shape the portal to fill the gap in the selected arch, ring or door frame"""

    bl_idname = "swirl.fill_opening"
    bl_label = "Fill Opening"

    def run(self, context: Context) -> None:
        api.fill_opening(context.active_object)


class SWIRL_OT_open_outline(ImageOpener):
    """Take the portal's outline from an image's alpha"""

    bl_idname = "swirl.open_outline"
    bl_label = "Outline from Image"

    def run(self, context: Context) -> None:
        api.set_outline(active_owner(context), self.filepath)


class SWIRL_OT_copy_look(OnActiveEffect):
    """Give the other selected effects this one's look, keeping their animation"""

    bl_idname = "swirl.copy_look"
    bl_label = "Copy Look to Selected"

    def run(self, context: Context) -> None:
        if not api.copy_look(active_owner(context)):
            raise SwirlError("Select other effects of this kind too")
