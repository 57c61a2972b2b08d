"""Puts a scene's effects into live-action footage."""

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, MovieClip

from .. import api
from ..errors import SwirlError
from .base import Operator


class _FootageOpener(Operator):
    filepath: StringProperty(
        subtype="FILE_PATH", options={"PATH_SUPPORTS_BLEND_RELATIVE", "SKIP_SAVE"}
    )
    filter_image: BoolProperty(default=True, options={"HIDDEN"})
    filter_movie: BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def browse(self, context: Context) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


def _tracked_clip(context: Context) -> MovieClip | None:
    """Gives the clip that the scene was tracked with, if there is no doubt which that is."""
    from ..scene.state.plates import tracking_of

    solved = [clip for clip in bpy.data.movieclips if tracking_of(clip).reconstruction.is_valid]
    return context.scene.active_clip or (solved[0] if len(solved) == 1 else None)


class SWIRL_OT_set_up_footage(_FootageOpener):
    """Put the effects into the scene's tracked clip, or into a movie, a sequence or a still"""

    bl_idname = "swirl.set_up_footage"
    bl_label = "Set Up Footage"

    def invoke(self, context: Context, event: Event) -> set[str]:
        from ..scene.state import plates

        is_known = _tracked_clip(context) and not plates.plate_of(context.scene)
        return self.execute(context) if is_known or self.filepath else self.browse(context)

    def run(self, context: Context) -> None:
        from ..scene.state import plates

        if not (plate := self.filepath or _tracked_clip(context)):
            raise SwirlError("Choose the file of the plate")
        api.set_up_footage(plate, plates.matte_of(context.scene))


class SWIRL_OT_set_matte(_FootageOpener):
    """Keep what is white in a sequence, a movie or a mask in front of the effects"""

    bl_idname = "swirl.set_matte"
    bl_label = "Set Matte"

    mask: StringProperty(name="Mask", options={"HIDDEN", "SKIP_SAVE"})
    remove: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        is_known = self.mask or self.remove or self.filepath
        return self.execute(context) if is_known else self.browse(context)

    def run(self, context: Context) -> None:
        from ..scene.state import plates

        if not (plate := plates.plate_of(context.scene)):
            raise SwirlError("Set up the footage first")
        if self.mask and self.mask not in bpy.data.masks:
            raise SwirlError(f"There is no mask {self.mask!r}")
        matte = bpy.data.masks[self.mask] if self.mask else self.filepath
        api.set_up_footage(plate, None if self.remove else matte)


class SWIRL_OT_go_behind(Operator):
    """Key In Front, so that the actor changes sides with the effects on the current frame"""

    bl_idname = "swirl.go_behind"
    bl_label = "Go Behind Here"

    def run(self, context: Context) -> None:
        from .. import compat
        from ..scene.state.owner import path_of
        from ..scene.state.plates import IN_FRONT

        scene, path = context.scene, path_of(IN_FRONT.key)
        if IN_FRONT.key not in scene:
            raise SwirlError("Set the matte first")
        now, before = scene.frame_current, scene[IN_FRONT.key]
        for frame, value in ((now - 1, before), (now, float(before < 0.5))):
            scene[IN_FRONT.key] = value
            scene.keyframe_insert(path, frame=frame)
        # The change stays between two frames, however the keys are scaled later.
        for curve in compat.action_curves(scene):
            for point in curve.keyframe_points if curve.data_path == path else ():
                if point.co.x in (now - 1, now):
                    point.interpolation = "CONSTANT"


class SWIRL_OT_remove_footage(Operator):
    """Take the plate and its matte out of the scene, and put its colors and nodes back"""

    bl_idname = "swirl.remove_footage"
    bl_label = "Remove Footage"

    def run(self, context: Context) -> None:
        api.remove_footage()


class SWIRL_MT_masks(bpy.types.Menu):
    """Use one of the file's masks as the matte"""

    bl_label = "Masks"

    def draw(self, context: Context) -> None:
        for mask in bpy.data.masks:
            self.layout.operator(
                "swirl.set_matte", text=mask.name, translate=False
            ).mask = mask.name
