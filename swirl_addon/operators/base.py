"""What the operators share."""

from collections.abc import Callable

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Material, Object, SequenceEditor

from .. import events
from ..activity import ACTIVITY
from ..errors import SwirlError


def sequencer_of(context: Context) -> SequenceEditor | None:
    return (getattr(context, "sequencer_scene", None) or context.scene).sequence_editor


def active_owner(context: Context) -> Material | Object | None:
    """Gives the owner of the active effect. In the Sequencer that is the active strip's, among the
    material's properties it is that material, and elsewhere it is the active object's."""
    from ..components import strips
    from ..scene.state.owner import owner_of

    if isinstance(context.space_data, bpy.types.SpaceSequenceEditor):
        found = strips.owners_of(getattr(sequencer_of(context), "active_strip", None))
        return found[0] if found else None
    return getattr(context, "material", None) or owner_of(context.active_object)


def has_active_effect(operator_class: type[bpy.types.Operator], context: Context) -> bool:
    """Tells an operator's `poll` whether an effect is active, and sets its message."""
    from ..scene.state.owner import effect_of

    operator_class.poll_message_set("Select an object with a Swirl FX effect")
    return effect_of(active_owner(context)) is not None


class Operator(bpy.types.Operator):
    """Reports bad input as one message."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def reporting(self, action: Callable[[], set[str] | None]) -> set[str]:
        try:
            result = action() or {"FINISHED"}
            while ACTIVITY.notices:
                self.report({"INFO"}, ACTIVITY.notices.pop(0))
            return result
        except SwirlError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    def execute(self, context: Context) -> set[str]:
        from ..scene import sync

        if bpy.app.background or not self.options.is_invoke:
            return self.reporting(lambda: self.run(context))
        # An artist gets the result at once, and what only exporters need follows in a pause.
        with sync.deferring_slow_updates():
            events.when_quiet()
            return self.reporting(lambda: self.run(context))


class OnActiveEffect(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_active_effect(cls, context)


class EditingOperator(Operator):
    """Changes the active effect."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        from ..scene.state.owner import is_editable

        if not has_active_effect(cls, context):
            return False
        cls.poll_message_set("The effect is linked from another file: make it local to edit it")
        owner = active_owner(context)
        return owner is not None and is_editable(owner)


class ImageOpener(EditingOperator):
    """Asks for an image file for the active effect."""

    filepath: StringProperty(subtype="FILE_PATH", options={"PATH_SUPPORTS_BLEND_RELATIVE"})
    filter_image: BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}
