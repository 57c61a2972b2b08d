"""Records where an effect's object is on each frame, since nodes cannot read a past transform.

Its bodies lag behind it along that path.
"""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import ID, Object

from .. import compat
from ..model.bodies import all_bodies
from ..model.keyframes import Samples
from ..scene import motion
from ..scene.animation import fcurves
from ..scene.bodies.keys import PATH_KEY
from ..scene.component import Copy, CopyComponent, Look, Order
from ..scene.state import playhead, survey

_MOST_SAMPLES = 2000
_LONGEST_LAG = (
    100  # The path starts so many frames before a scene that the object moves all through.
)


def _frames(movers: list[Object]) -> Samples:
    """Gives every half frame on which the object can move."""
    curves = [curve for obj in movers for curve in compat.action_curves(obj)]
    marks = fcurves.key_frames(curves)
    is_endless = any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves)
    if is_endless or not marks or not all(map(motion.is_only_keyed, movers)):
        for scene in filter(survey.is_users_scene, bpy.data.scenes):
            marks += scene.frame_start - _LONGEST_LAG, scene.frame_end
    first, last = np.floor(min(marks)) - 1, np.ceil(max(marks)) + 1
    step = max(0.5, np.ceil((last - first) / _MOST_SAMPLES * 2) / 2)
    return np.arange(first, last + step, step)


def _recorded(obj: Object, frames: Samples) -> Samples:
    """Has Blender play the object in a scene of its own. Gives rows as PATH_KEY holds them."""
    scene, like = bpy.data.scenes.new("Recording"), bpy.context.scene.render
    probe, rows = bpy.data.objects.new("Probe", None), []
    try:
        scene[survey.STUDIO_KEY] = True
        scene.render.fps, scene.render.fps_base = like.fps, like.fps_base
        probe.parent = obj
        scene.collection.objects.link(probe)
        compat.fill_in_view_layers()
        for frame in frames:
            playhead.go_to(scene, frame)
            matrix = probe.evaluated_get(scene.view_layers[0].depsgraph).matrix_world
            rows.append([frame, *matrix[0], *matrix[1], *matrix[2]])
    finally:
        bpy.data.batch_remove([scene, probe])
    return np.nan_to_num(rows)


class Path(CopyComponent):
    name = "path"
    order = Order.SURFACE
    keys = (PATH_KEY,)
    # A script has no pauses, and may read the next frame at once.
    is_slow = not bpy.app.background
    example = """
portal = api.add_effect('portal')
for frame in (1, 9):
    portal.location.x = frame
    portal.keyframe_insert('location', frame=frame)
api.set_values(portal)
"""

    def applies_to(self, look: Look) -> bool:
        return any(body.switch in look.values for body in all_bodies().values())

    def is_wanted(self, copy: Copy) -> bool:
        if not any(body.is_on(copy.look.values) for body in all_bodies().values()):
            return False
        movers = motion.movers_of(copy.obj)
        return any(map(motion.is_animated, movers)) and not any(map(motion.is_simulated, movers))

    def signature(self, copy: Copy) -> object:
        movers = motion.movers_of(copy.obj)
        frames = _frames(movers)
        return copy.obj, [*map(motion.summary_of, movers)], frames[0], frames[-1]

    def sources(self, copy: Copy) -> Iterable[ID | None]:
        movers = motion.movers_of(copy.obj)
        return [*movers, *(obj.animation_data.action for obj in movers if obj.animation_data)]

    def build(self, copy: Copy) -> None:
        rows = _recorded(copy.obj, _frames(motion.movers_of(copy.obj)))
        if np.ptp(rows[:, 1:], axis=0).max() > 1e-5:
            copy.obj[PATH_KEY] = rows.ravel().tolist()
        else:
            self.remove(copy.obj)

    def mute(self, copy: Copy) -> None:
        self.remove(copy.obj)

    def remove(self, obj: Object) -> None:
        obj.pop(PATH_KEY, None)
