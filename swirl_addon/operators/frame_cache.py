"""Fills and frees the frame cache of a user's shader."""

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Event

from .. import api
from ..model.parameters import Value
from .base import EditingOperator, active_owner
from .modal import JobOperator, Task


class SWIRL_OT_bake_to_texture(JobOperator):
    """Draw all of this shader's frames now, as a farm needs them. A render here draws its own"""

    bl_idname = "swirl.bake_to_texture"
    bl_label = "Cache All Frames"
    bl_options = {"UNDO"}
    canceled = "Canceled: the frames that were drawn are kept"

    frame_start: IntProperty(
        name="Start Frame", description="The first frame to draw", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(
        name="End Frame", description="The last frame to draw", options={"SKIP_SAVE"}
    )
    size: IntProperty(name="Size", description="The longer side of a frame", options={"SKIP_SAVE"})

    def tasks(self, context: Context) -> list[Task]:
        from ..api import frame_cache

        is_set = self.properties.is_property_set
        first, last, size = (
            getattr(self, key) if is_set(key) else None
            for key in ("frame_start", "frame_end", "size")
        )
        steps = frame_cache.steps_for(active_owner(context), first, last, size)
        return [Task("Caching frames", steps, uses_the_scene=True)]

    def finished(self, results: list[Value]) -> None:
        self.report({"INFO"}, f"The cache is complete. Frames drawn: {results[0]}")


class SWIRL_OT_free_texture(EditingOperator):
    """Delete this shader's cached frames. They are drawn again when they are needed"""

    bl_idname = "swirl.free_texture"
    bl_label = "Free Cached Frames"

    def run(self, context: Context) -> None:
        api.free_texture(active_owner(context))


def _show_progress(context: Context, text: str | None) -> None:
    """A render's window has no status bar, so its image's header has the text too."""
    if context.workspace:
        context.workspace.status_text_set(text)
    for area in context.screen.areas:
        if area.type == "IMAGE_EDITOR":
            area.header_text_set(text)


class SWIRL_OT_wait_for_frames(bpy.types.Operator):
    """Show how far the frame that a render waits for has got, and stop drawing it on Esc"""

    bl_idname = "swirl.wait_for_frames"
    bl_label = "Wait for Frames"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        self._timer = context.window_manager.event_timer_add(0.2, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        from ..scene.frame_cache import filling

        if not (ticket := filling.render.ticket):
            self.cancel(context)
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC":
            filling.cancel_render()
        elif event.type == "TIMER":
            _show_progress(context, f"{filling.render.label}: {ticket.fraction:.0%}. Esc cancels")
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        _show_progress(context, None)
