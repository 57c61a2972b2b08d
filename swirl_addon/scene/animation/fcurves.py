"""The keys and strips that animate an owner."""

from collections.abc import Iterable, Iterator

import bpy
import numpy as np
from bpy.types import FCurve, NlaStrip, Scene

from ... import compat
from ...model.keyframes import Samples
from ..state.owner import PREFIX, Owner, path_of

_MOST_SAMPLES = 20_000


def _key_of(curve: FCurve) -> str:
    return str(curve.data_path[2:-2]) if curve.data_path.startswith('["') else ""


def keyed(block: Owner | Scene) -> dict[tuple[str, int], FCurve]:
    """The F-curves on custom properties, by key and component."""
    curves = (curve for curve in compat.action_curves(block) if not (curve.mute or curve.is_empty))
    return {(key, curve.array_index): curve for curve in curves if (key := _key_of(curve))}


def _keys_of(curves: Iterable[FCurve]) -> set[str]:
    return {key for curve in curves if not curve.mute and (key := _key_of(curve))}


def strips(block: Owner | Scene) -> Iterator[tuple[NlaStrip, set[str]]]:
    """Each NLA strip that plays, with the custom properties that it sets."""
    data = block.animation_data
    tracks = data.nla_tracks if data and data.use_nla else ()
    waiting = [strip for track in tracks if not track.mute for strip in track.strips]
    for strip in waiting:
        if not strip.mute:
            waiting += strip.strips  # of a meta strip
            yield strip, _keys_of(compat.slot_curves(strip.action, strip.action_slot))


def indirectly_animated(block: Owner | Scene) -> set[str]:
    """The custom properties that the user's drivers or NLA strips set."""
    data = block.animation_data
    if not data:
        return set()
    is_ours = block.id_type != "SCENE"  # a scene has no derived properties
    curves = [c for c in data.drivers if not (is_ours and _key_of(c).startswith(PREFIX))]
    return _keys_of(curves).union(*(animated for _, animated in strips(block)))


def ensure_curve(block: Owner | Scene, key: str) -> FCurve:
    data = block.animation_data_create()
    data.action = data.action or bpy.data.actions.new(f"{block.name}Action")
    return data.action.fcurve_ensure_for_datablock(block, path_of(key))


def remove_curve(block: Owner | Scene, key: str) -> None:
    curves = compat.action_curves(block)
    for curve in [each for each in curves or () if each.data_path == path_of(key)]:
        curves.remove(curve)


def set_bezier(curve: FCurve, triples: Samples) -> None:
    """Replaces the keys with keys × (left handle, key, right handle) × (x, y)."""
    points = curve.keyframe_points
    points.clear()
    points.add(len(triples))
    for point in points:
        point.interpolation = "BEZIER"
        point.handle_left_type = point.handle_right_type = "FREE"
    for index, name in enumerate(("handle_left", "co", "handle_right")):
        points.foreach_set(name, triples[:, index].ravel())
    curve.update()


def fingerprint(curve: FCurve) -> bytes:
    """Changes whenever the curve's shape does."""
    shape: list[object] = [curve.extrapolation]
    for point in curve.keyframe_points:
        shape += (*point.co, *point.handle_left, *point.handle_right, point.interpolation)
        shape += (point.easing, point.back, point.amplitude, point.period)
    if curve.modifiers:
        shape += [curve.evaluate(frame * 7.3) for frame in range(-4, 40)]
    return repr(shape).encode()


def key_frames(curves: list[FCurve]) -> list[float]:
    return [point.co.x for curve in curves for point in curve.keyframe_points]


def sample_frames(curves: list[FCurve], *also: float) -> Samples:
    """Every key, and every frame of any scene on which one of the curves can change."""
    marks = key_frames(curves) + list(also)
    if any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves):
        marks += [end for scene in bpy.data.scenes for end in (scene.frame_start, scene.frame_end)]
    first, last = np.floor(min(marks)) - 1, np.ceil(max(marks)) + 1
    frames = np.arange(first, last + 1, np.ceil((last - first) / _MOST_SAMPLES))
    return np.union1d(frames, np.round(marks, 3))
