"""What the operators share."""

from collections.abc import Callable

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, SequenceEditor

from ..errors import SwirlError
from ..scene.compositor import strips
from ..scene.state.owner import Owner, effect_of, is_editable, owner_of


def sequencer_of(context: Context) -> SequenceEditor | None:
    return (getattr(context, "sequencer_scene", None) or context.scene).sequence_editor


def active_owner(context: Context) -> Owner:
    """That of the active strip or of the material shown, in their editors; else the active
    object's effect."""
    if isinstance(context.space_data, bpy.types.SpaceSequenceEditor):
        found = strips.owners_of(getattr(sequencer_of(context), "active_strip", None))
        return next(found, None)
    return getattr(context, "material", None) or owner_of(context.active_object)


def has_active_effect(operator_class: type[bpy.types.Operator], context: Context) -> bool:
    """For `poll`."""
    operator_class.poll_message_set("Select an object with a Swirl FX effect")
    return effect_of(active_owner(context)) is not None


class Operator(bpy.types.Operator):
    """Reports bad input as one message."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def reporting(self, action: Callable[[], set[str] | None]) -> set[str]:
        try:
            return action() or {"FINISHED"}
        except SwirlError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    def execute(self, context: Context) -> set[str]:
        return self.reporting(lambda: self.run(context))


class OnActiveEffect(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_active_effect(cls, context)


class EditingOperator(Operator):
    """Changes the active effect."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not has_active_effect(cls, context):
            return False
        cls.poll_message_set("The effect is linked from another file: make it local to edit it")
        return is_editable(active_owner(context))


class ImageOpener(EditingOperator):
    """Asks for an image file for the active effect."""

    filepath: StringProperty(subtype="FILE_PATH", options={"PATH_SUPPORTS_BLEND_RELATIVE"})
    filter_image: BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}
