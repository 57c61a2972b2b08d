"""What the gizmo's handles do."""

import numpy as np
from bpy.props import StringProperty
from bpy.types import Context, Event, OperatorProperties
from numpy.typing import NDArray

from ..model.parameters import clamp
from .base import EditingOperator

_FINE = 0.1


def _set_header(context: Context, text: str | None) -> None:
    """Shows the text in place of the editor's header. None brings the header back."""
    if context.area:
        context.area.header_text_set(text)


class SWIRL_OT_drag_handle(EditingOperator):
    """Drag to change the effect"""

    bl_idname = "swirl.drag_handle"
    bl_label = "Adjust Effect"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    key: StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        from ..scene.state.owner import owner_of, require_effect

        param = require_effect(owner_of(context.active_object)).by_key[properties.key]
        return f"Drag to set {param.label}. Hold Shift for fine steps"

    def _measure(self, event: Event) -> NDArray[np.float64]:
        """Gives the pointer's place, in the parameter's units."""
        from ..viewport.handles import CENTER

        place = self._handles.to_plane((event.mouse_region_x, event.mouse_region_y))
        scale = self._handles.center_per_unit
        return place * scale if self.key == CENTER and scale is not None else np.hypot(*place)

    def _set(self, context: Context, value: NDArray[np.float64]) -> None:
        from ..scene.state.owner import require_effect, require_owner, write
        from ..viewport.handles import CENTER

        owner = require_owner(context.active_object)
        effect = require_effect(owner)
        parts = [clamp(effect.by_key[self.key], float(part)) for part in np.atleast_1d(value)]
        write(owner, effect, {self.key: parts if self.key == CENTER else parts[0]})
        shown = ", ".join(f"{part:.3f}" for part in parts)
        _set_header(context, f"{effect.by_key[self.key].label}: {shown}")
        if context.area:
            context.area.tag_redraw()

    def invoke(self, context: Context, event: Event) -> set[str]:
        from ..scene.state.owner import require_owner
        from ..viewport.handles import handles_of

        if not (handles := handles_of(context)):
            return {"CANCELLED"}
        self._handles = handles
        owner = require_owner(context.active_object)
        self._before = self._value = np.array(owner[self.key], np.float64)
        self._last = self._measure(event)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        from ..scene.animation import fcurves
        from ..scene.state.owner import path_of, require_owner

        if event.type == "MOUSEMOVE" and np.isfinite(now := self._measure(event)).all():
            step = np.nan_to_num(now - self._last) * (_FINE if event.shift else 1)
            self._value, self._last = self._value + step, now
            self._set(context, self._value)
        elif event.type in ("RIGHTMOUSE", "ESC"):
            self._set(context, self._before)
            _set_header(context, None)
            return {"CANCELLED"}
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
            owner = require_owner(context.active_object)
            uses_auto_keying = context.tool_settings.use_keyframe_insert_auto
            if uses_auto_keying and (self.key, 0) in fcurves.keyed(owner):
                owner.keyframe_insert(path_of(self.key))
            _set_header(context, None)
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        self.report({"ERROR"}, "This works by dragging the gizmo; scripts call set_values")
        return {"CANCELLED"}
