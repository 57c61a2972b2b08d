"""The viewport's animation."""

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event

from .. import compat
from ..errors import SwirlError
from .modal import JobOperator, Task


class SWIRL_OT_playblast(JobOperator):
    """Write the viewport's animation, effects included, in the scene's output format"""

    bl_idname = "swirl.playblast"
    bl_label = "Playblast with Effects"
    canceled = "Playblast canceled: nothing was written"

    filepath: StringProperty(
        description="In place of the scene's output path",
        subtype="FILE_PATH",
        options={"SKIP_SAVE", "HIDDEN", "PATH_SUPPORTS_BLEND_RELATIVE"},
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self.execute(context)

    def tasks(self, context: Context) -> list[Task]:
        from ..viewport import playblast  # A late import keeps enabling the add-on quick.

        window = context.window or next(iter(context.window_manager.windows), None)
        areas = window.screen.areas if window and not bpy.app.background else ()
        views = [area for area in areas if area.type == "VIEW_3D"]
        if not (window and views):
            raise SwirlError("A playblast needs a window with a 3D viewport")
        area = (
            context.area if context.area in views else max(views, key=lambda a: a.width * a.height)
        )
        if window.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        compat.expose_bundled_modules()
        return [
            Task("Playblast", playblast.steps(window, area, self.filepath), uses_the_scene=True)
        ]

    def finished(self, results: list[str]) -> None:
        self.report({"INFO"}, f"Playblast saved to {results[0]}")
