"""Keys a wormhole's Camera's Side, so that it changes as a camera flies through the throat."""

from itertools import pairwise

import bpy
from bpy.types import Object, Scene
from mathutils import Vector

from ... import compat
from ...compiler.placement import measure
from ...errors import SwirlError
from ...model.effect import Effect
from ...model.parameters import Role
from ..state import playhead
from ..state.owner import path_of, read, write

_HALVINGS = 16


def _offset(wormhole: Object, camera: Object, scene: Scene, frame: float) -> Vector:
    """Gives the camera's place in the wormhole's own space on that frame."""
    playhead.go_to(scene, frame)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    own, eye = (obj.evaluated_get(depsgraph).matrix_world for obj in (wormhole, camera))
    return own.inverted_safe() @ eye.translation


def _throat(wormhole: Object, effect: Effect) -> float:
    values, derived = read(wormhole.evaluated_get(bpy.context.evaluated_depsgraph_get()), effect)
    uniforms = effect.to_uniforms(values, derived)
    return measure(effect, effect.chosen(values), "EFFECT_horizon", uniforms)[0]


def _passages(
    wormhole: Object, effect: Effect, camera: Object, scene: Scene
) -> tuple[Vector | None, list[float]]:
    """Gives the way in which the camera first goes through the throat, and the frames on which it
    crosses the throat's middle."""
    frames = range(scene.frame_start, scene.frame_end + 1)
    places = {frame: _offset(wormhole, camera, scene, frame) for frame in frames}
    way, found = None, []
    for (first, before), (last, after) in pairwise(places.items()):
        across = (after - before).normalized() if way is None else way
        is_ahead = before.dot(across) > 0
        if is_ahead == (after.dot(across) > 0):
            continue
        low, high = float(first), float(last)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            place = _offset(wormhole, camera, scene, middle)
            low, high = (middle, high) if (place.dot(across) > 0) == is_ahead else (low, middle)
        if place.length < _throat(wormhole, effect):
            way = across
            found.append(high)
    return way, found


def clear(wormhole: Object, effect: Effect) -> None:
    """Removes the keys, which leaves the camera on our side."""
    key = effect.roles[Role.SIDE]
    for curve in list(compat.action_curves(wormhole)):
        if curve.data_path == path_of(key):
            for frame in [point.co.x for point in curve.keyframe_points]:
                wormhole.keyframe_delete(path_of(key), frame=frame)
    write(wormhole, effect, {key: 0.0})


def key_passages(wormhole: Object, effect: Effect, camera: Object, scene: Scene) -> None:
    with playhead.kept(scene):
        way, frames = _passages(wormhole, effect, camera, scene)
        if way is None:
            raise SwirlError(
                f"{camera.name!r} never goes through {wormhole.name!r}: animate it through the "
                "sphere first"
            )
        clear(wormhole, effect)
        write(wormhole, effect, {effect.roles[Role.WAY]: tuple(way)})
        key = effect.roles[Role.SIDE]
        for count, frame in enumerate([scene.frame_start - 1, *frames]):
            wormhole[key] = float(count % 2)
            wormhole.keyframe_insert(path_of(key), frame=frame)
        for curve in compat.action_curves(wormhole):
            if curve.data_path == path_of(key):
                for point in curve.keyframe_points:
                    point.interpolation = "CONSTANT"
