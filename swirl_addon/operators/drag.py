"""What the gizmo's handles do."""

import numpy as np
from bpy.props import StringProperty
from bpy.types import Context, Event, OperatorProperties
from numpy.typing import NDArray

from ..model.parameters import clamp
from .base import EditingOperator

_FINE = 0.1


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
        """The pointer's place, in the parameter's units."""
        from ..viewport.handles import CENTER

        place = self._handles.to_plane((event.mouse_region_x, event.mouse_region_y))
        scale = self._handles.center_per_unit
        return place * scale if self.key == CENTER and scale is not None else np.hypot(*place)

    def _set(self, context: Context, value: NDArray[np.float64]) -> None:
        from ..scene.state.owner import owner_of, require_effect, write
        from ..viewport.handles import CENTER

        owner = owner_of(context.active_object)
        effect = require_effect(owner)
        parts = [clamp(effect.by_key[self.key], float(part)) for part in np.atleast_1d(value)]
        write(owner, effect, {self.key: parts if self.key == CENTER else parts[0]})
        shown = ", ".join(f"{part:.3f}" for part in parts)
        context.area.header_text_set(f"{effect.by_key[self.key].label}: {shown}")
        context.area.tag_redraw()

    def invoke(self, context: Context, event: Event) -> set[str]:
        from ..scene.state.owner import owner_of
        from ..viewport.handles import handles_of

        if not (handles := handles_of(context)):
            return {"CANCELLED"}
        self._handles = handles
        self._before = self._value = np.array(owner_of(context.active_object)[self.key], float)
        self._last = self._measure(event)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        from ..scene.animation import fcurves
        from ..scene.state.owner import owner_of, path_of

        if event.type == "MOUSEMOVE" and np.isfinite(now := self._measure(event)).all():
            step = np.nan_to_num(now - self._last) * (_FINE if event.shift else 1)
            self._value, self._last = self._value + step, now
            self._set(context, self._value)
        elif event.type in ("RIGHTMOUSE", "ESC"):
            self._set(context, self._before)
            context.area.header_text_set(None)
            return {"CANCELLED"}
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
            owner = owner_of(context.active_object)
            if context.tool_settings.use_keyframe_insert_auto and (self.key, 0) in fcurves.keyed(
                owner
            ):
                owner.keyframe_insert(path_of(self.key))
            context.area.header_text_set(None)
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        self.report({"ERROR"}, "This works by dragging the gizmo; scripts call set_values")
        return {"CANCELLED"}
