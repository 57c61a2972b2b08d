"""Records what NLA strips and drivers do to the properties that time depends on.

A phase is the sum of a speed over all earlier frames, and a particle is born in an earlier state.
Both need a whole curve, and Blender gives none for a strip or a driver. So it is asked to play them
in a scene of its own, and the result is kept as an F-curve that other components read like keys.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import ID, FCurve, NlaStrip, Object, Scene
from idprop.types import IDPropertyArray

from .. import compat
from ..model.keyframes import Samples, linear_keys
from ..model.parameters import Role
from ..model.ramps import ACCENTS, PROGRESS
from ..model.timeline import CLOCK
from ..scene.animation import clock, fcurves
from ..scene.animation.drivers import Variable, drive, drivers_of
from ..scene.animation.ramp_state import COLLAPSE_KEY_TYPE
from ..scene.component import Component, Order, Reader
from ..scene.state import playhead, substitutes, survey
from ..scene.state.owner import Owner, effect_of, path_of

_MOST_SAMPLES = 2000
_ERROR = 2e-4  # This is a fraction of the largest value.
_Keys = list[tuple[float, float]]


def _timed_keys(block: Owner | Scene) -> list[str]:
    """Names the properties whose past matters, among those that a strip or a driver sets."""
    if not (indirect := fcurves.indirectly_animated(block)):
        return []
    keys: list[str] = [clock.SCENE_TIME_SCALE]
    if effect := effect_of(block):
        keys = [CLOCK, *(param.key for param in (PROGRESS, *ACCENTS.values(), *effect.rates))]
        keys += [
            effect.roles[role] for role in (Role.RADIUS, Role.STRENGTH) if role in effect.roles
        ]
        if effect.custom and substitutes.FRAMES_KEY.on(block):  # Frames are drawn from all of them.
            keys += [param.key for param in effect.params if param.keyable]
    return [key for key in dict.fromkeys(keys) if key in indirect and key in block]


def _paths(block: ID, keys: list[str]) -> dict[str, str]:
    """Gives the path of each number in those properties, by the name of its recording."""
    found: dict[str, str] = {}
    for key in keys:
        if isinstance(block[key], IDPropertyArray):
            found |= {f"{key}:{n}": f"{path_of(key)}[{n}]" for n in range(len(block[key]))}
        else:
            found[key] = path_of(key)
    return found


def _drivers(block: ID, keys: list[str]) -> list[FCurve]:
    paths = set(map(path_of, keys))
    return [curve for curve in drivers_of(block) if curve.data_path in paths]


def _frames(block: Owner | Scene, keys: list[str]) -> Samples:
    """Gives every half frame on which one of them can change."""
    marks = fcurves.key_frames([c for (key, _), c in fcurves.keyed(block).items() if key in keys])
    for strip, _ in fcurves.strips(block):
        marks += strip.frame_start, strip.frame_end
    if _drivers(block, keys):
        for scene in filter(survey.is_users_scene, bpy.data.scenes):
            marks += scene.frame_start, scene.frame_end
    first, last = np.floor(min(marks)) - 1, np.ceil(max(marks)) + 1
    step = max(0.5, np.ceil((last - first) / _MOST_SAMPLES * 2) / 2)
    return np.arange(first, last + step, step)


def _empty_copy(scene: Scene) -> Scene:
    """Makes a copy of the scene with no objects. Blender plays a scene's own animation only while
    it evaluates that very scene."""
    copy = scene.copy()
    for child in list(copy.collection.children):
        copy.collection.children.unlink(child)
    for obj in list(copy.collection.objects):
        copy.collection.objects.unlink(obj)
    copy.background_set = None
    return copy


@contextmanager
def _probe(block: ID, keys: list[str]) -> Iterator[tuple[Scene, Object]]:
    """Gives a scene with nothing in it but an Empty that mirrors those properties."""
    if isinstance(block, Scene):
        block = scene = _empty_copy(block)
    else:
        scene, like = bpy.data.scenes.new("Recording"), bpy.context.scene.render
        scene.render.fps, scene.render.fps_base = like.fps, like.fps_base
    probe = bpy.data.objects.new("Probe", None)
    try:
        scene[survey.STUDIO_KEY] = True
        scene.collection.objects.link(probe)
        for key, path in _paths(block, keys).items():
            probe[key] = 0.0
            drive(probe, path_of(key), "value", value=Variable(block, path))
        compat.fill_in_view_layers()
        yield scene, probe
    finally:
        bpy.data.batch_remove([scene, probe])
        compat.fill_in_view_layers()


def _collapses(block: Owner | Scene) -> list[float]:
    """Finds the frames on which a strip plays a key of Progress that starts a collapse."""
    curves: list[tuple[FCurve, NlaStrip | None]] = []
    if keyed := fcurves.keyed(block).get((PROGRESS.key, 0)):
        curves.append((keyed, None))
    for played, _ in fcurves.strips(block):
        for curve in compat.slot_curves(played.action, played.action_slot):
            if curve.data_path == path_of(PROGRESS.key):
                curves.append((curve, played))
    found = []
    for curve, strip in curves:
        for point in curve.keyframe_points:
            if point.type != COLLAPSE_KEY_TYPE:
                continue
            if strip is None:
                found.append(point.co.x)
                continue
            first = strip.frame_start + (point.co.x - strip.action_frame_start) * strip.scale
            period = (strip.frame_end - strip.frame_start) / strip.repeat
            found += np.arange(first, strip.frame_end, period).tolist()
    return found


@survey.remembered
def _recorded(block: Owner | Scene) -> dict[str, _Keys]:
    keys, collapses = _timed_keys(block), _collapses(block)
    frames, rows = np.union1d(_frames(block, keys), collapses), []
    names = list(_paths(block, keys))
    with _probe(block, keys) as (scene, probe):
        for frame in frames:
            playhead.go_to(scene, frame)
            evaluated = probe.evaluated_get(scene.view_layers[0].depsgraph)
            rows.append([evaluated[name] for name in names])
    found = {}
    for key, values in zip(names, np.nan_to_num(rows).T, strict=True):
        kept = set(linear_keys(frames, values, _ERROR * max(np.abs(values).max(), 1e-6)))
        if key == PROGRESS.key:
            kept |= {(frame, float(np.interp(frame, frames, values))) for frame in collapses}
        found[key] = sorted((round(float(x), 3), round(float(y), 6)) for x, y in kept)
    return found


class Recordings(Component[Owner | Scene]):
    name = "recordings"
    order = Order.SCENE_TIME
    holders = (bpy.types.Material, Object, Scene)
    keys = (fcurves.PLAYED_KEYS, fcurves.RECORDED_KEY)
    is_slow = True
    example = """
api.add_effect('classic_portal').active_material.driver_add('["time_scale"]')
api.set_values()
"""

    def subject(self, block: Owner | Scene, reader: Reader) -> Owner | Scene | None:
        is_timed = survey.is_users_scene(block) if isinstance(block, Scene) else reader.look(block)
        return block if is_timed else None

    def is_wanted(self, block: Owner | Scene) -> bool:
        return bool(_timed_keys(block))

    def signature(self, block: Owner | Scene) -> object:
        return _recorded(block), _collapses(block)

    def sources(self, block: Owner | Scene) -> Iterable[ID | None]:
        """Gives the block, the scene and whatever the user's drivers read, since an edit to any of
        them can change a recording."""
        keys = _timed_keys(block)
        found: list[ID | None] = [block, bpy.context.scene] if keys else []
        for curve in _drivers(block, keys):
            found += [target.id for each in curve.driver.variables for target in each.targets]
        return found

    def build(self, block: Owner | Scene) -> None:
        self.mute(block)
        recorded, collapses = _recorded(block), _collapses(block)
        for key, points in recorded.items():
            block[name := fcurves.played_key(key)] = 0.0
            curve = drive(block, path_of(name), "frame")
            for frame, value in points:
                point = curve.keyframe_points.insert(frame, value, options={"FAST"})
                point.interpolation = "LINEAR"
                if key == PROGRESS.key and any(abs(frame - each) < 0.01 for each in collapses):
                    point.type = COLLAPSE_KEY_TYPE
            curve.extrapolation = "CONSTANT"
            curve.update()
        block[fcurves.RECORDED_KEY] = " ".join(recorded)

    def mute(self, block: Owner | Scene) -> None:
        for key in block.pop(fcurves.RECORDED_KEY, "").split():
            block.driver_remove(path_of(fcurves.played_key(key)))
            block.pop(fcurves.played_key(key), None)
