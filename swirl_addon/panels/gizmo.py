"""Rings for the active effect's radii and a cross for its center, drawn over the viewport."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import bpy
import gpu
import numpy as np
from bpy.types import Context
from gpu_extras.batch import batch_for_shader
from numpy.typing import NDArray

from ..activity import ACTIVITY
from ..model.parameters import RADIUS_RAMP

if TYPE_CHECKING:
    from ..viewport.handles import Handles

Points = NDArray[np.float64]
_ANGLES = np.linspace(0, 2 * np.pi, 97)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_KNOB, _GRIP = 5.0, 11.0  # pixels: a handle's radius, and how near the pointer must come
_AT_REST, _UNDER_POINTER = (1.0, 0.75, 0.3), (1.0, 1.0, 1.0)
_MOVING_TOOLS = ("builtin.move", "builtin.rotate", "builtin.scale", "builtin.transform")


def _segments(path: Points) -> Points:
    return np.stack([path[:-1], path[1:]], axis=1)


def _distances(path: Points, point: Sequence[int]) -> Points:
    """Gives the point's distance from each of the path's segments."""
    steps, away = np.diff(path, axis=0), point - path[:-1]
    along = (away * steps).sum(axis=1) / np.maximum((steps * steps).sum(axis=1), 1e-9)
    return np.asarray(np.hypot(*(away - np.clip(along, 0, 1)[:, None] * steps).T))


def _draw_lines(context: Context, segments: Points, width: float, color: tuple[float, ...]) -> None:
    ends = segments[np.isfinite(segments).all(axis=(1, 2))].reshape(-1, 2)
    if not len(ends):
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("viewportSize", (context.region.width, context.region.height))
    shader.uniform_float("lineWidth", width * context.preferences.system.ui_scale)
    shader.uniform_float("color", color)
    batch_for_shader(shader, "LINES", {"pos": [(x, y, 0) for x, y in ends]}).draw(shader)


class SWIRL_GT_handle(bpy.types.Gizmo):
    bl_idname = "SWIRL_GT_handle"
    __slots__ = ("knob", "ring")

    def setup(self) -> None:
        self.knob: Points = np.full(2, np.nan)
        self.ring: Points | None = None

    def place(self, handles: "Handles", radius: float | None) -> None:
        self.ring = None if radius is None else handles.to_pixels(_CIRCLE * radius)
        self.knob = handles.to_pixels((radius or 0.0, 0.0))

    def draw(self, context: Context) -> None:
        color = _UNDER_POINTER if self.is_highlight else _AT_REST
        size = _KNOB * context.preferences.system.ui_scale
        gpu.state.blend_set("ALPHA")
        if self.ring is None:
            mark = self.knob + 1.6 * size * np.array([[[-1, 0], [1, 0]], [[0, -1], [0, 1]]])
        else:
            _draw_lines(context, _segments(self.ring), 1.0, (*color, 0.45))
            mark = _segments(self.knob + size * _CIRCLE[::4])
        _draw_lines(context, mark, 4.0, (0.0, 0.0, 0.0, 0.6))
        _draw_lines(context, mark, 2.0, (*color, 1.0))
        gpu.state.blend_set("NONE")

    def test_select(self, context: Context, location: Sequence[int]) -> int:
        grip = _GRIP * context.preferences.system.ui_scale
        on_knob = np.hypot(*(self.knob - location)) < grip
        on_ring = self.ring is not None and (_distances(self.ring, location) < grip / 3).any()
        return 0 if on_knob or on_ring else -1


def _keys() -> list[str]:
    from ..model.registry import effects
    from ..viewport.handles import CENTER

    sizes = (p.key for effect in effects().values() for p in effect.params if p.ramp == RADIUS_RAMP)
    return [*dict.fromkeys(sizes), CENTER]


def _shows_handles(context: Context) -> bool:
    from ..scene.state.owner import effect_of, is_editable, owner_of
    from ..viewport.camera_frame import view_of

    obj = context.active_object
    owner = owner_of(obj)
    if not (obj and owner and effect_of(owner) and is_editable(owner) and context.mode == "OBJECT"):
        return False
    return bool(view_of(context).show_gizmo_context and obj.select_get())


class SWIRL_GGT_effect(bpy.types.GizmoGroup):
    bl_label = "Swirl FX"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return ACTIVITY.has_effects and _shows_handles(context)

    def setup(self, context: Context) -> None:
        self._keys = _keys()
        for key in self._keys:
            gizmo = self.gizmos.new(SWIRL_GT_handle.bl_idname)
            gizmo.use_draw_modal = True
            gizmo.target_set_operator("swirl.drag_handle").key = key

    def draw_prepare(self, context: Context) -> None:
        from ..viewport.handles import CENTER, handles_of

        handles = handles_of(context)
        # The object's own gizmo has the same middle, and must stay within reach.
        tool = context.workspace.tools.from_space_view3d_mode("OBJECT")
        is_free = not (tool and tool.idname in _MOVING_TOOLS)
        for key, gizmo in zip(self._keys, cast(list[SWIRL_GT_handle], self.gizmos), strict=True):
            if handles and key in handles.radii:
                gizmo.place(handles, handles.radii[key])
            elif handles and key == CENTER and handles.center_per_unit is not None and is_free:
                gizmo.place(handles, None)
            else:
                gizmo.setup()
