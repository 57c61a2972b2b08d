"""The keys and strips that animate an owner."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import bpy
import numpy as np
from bpy.types import ID, Action, AnimData, FCurve, NlaStrip, Scene
from numpy.typing import NDArray

from ... import compat
from ...model.keyframes import Samples
from ..state.owner import PREFIX, Owner, path_of
from ..state.schema import Key

_MOST_SAMPLES = 20_000
# Each of these has a driver whose F-curve records a property as its strips or drivers play it.
PLAYED_KEYS = Key("played_*", float)
RECORDED_KEY = Key("recorded", str)  # This names the properties that have such a recording.


def _key_of(curve: FCurve) -> str:
    return str(curve.data_path[2:-2]) if curve.data_path.startswith('["') else ""


def keyed(block: Owner | Scene) -> dict[tuple[str, int], FCurve]:
    """Gives the F-curves on custom properties, by key and component."""
    curves = (curve for curve in compat.action_curves(block) if not (curve.mute or curve.is_empty))
    return {(key, curve.array_index): curve for curve in curves if (key := _key_of(curve))}


def played_key(key: str) -> str:
    return PLAYED_KEYS.replace("*", key)


def played(block: Owner | Scene) -> dict[tuple[str, int], FCurve]:
    """Gives what `keyed` does, and the recordings of what NLA strips and drivers do to the
    properties that time depends on."""
    found, start = keyed(block), played_key("")
    for name in block.get(RECORDED_KEY, "").split():
        if curve := block.animation_data and block.animation_data.drivers.find(
            path_of(start + name)
        ):
            key, _, index = name.partition(":")
            found[key, int(index or 0)] = curve
    return found


def _keys_of(curves: Iterable[FCurve]) -> set[str]:
    return {key for curve in curves if not curve.mute and (key := _key_of(curve))}


def strips(block: Owner | Scene) -> Iterator[tuple[NlaStrip, set[str]]]:
    """Yields each NLA strip that plays, with the custom properties that it sets."""
    data = block.animation_data
    tracks = data.nla_tracks if data and data.use_nla else ()
    waiting = [strip for track in tracks if not track.mute for strip in track.strips]
    for strip in waiting:
        if not strip.mute:
            waiting += strip.strips  # A meta strip holds more strips.
            yield strip, _keys_of(compat.slot_curves(strip.action, strip.action_slot))


def indirectly_animated(block: Owner | Scene) -> set[str]:
    """Names the custom properties that the user's drivers or NLA strips set."""
    data = block.animation_data
    if not data:
        return set()
    # The scene's time scale has the prefix too, but is the user's to drive.
    ours = played_key("") if block.id_type == "SCENE" else PREFIX
    curves = [curve for curve in data.drivers if not _key_of(curve).startswith(ours)]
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
    """Gives the frame of every key, and every frame of any scene on which one of the curves can
    change."""
    marks = key_frames(curves) + list(also)
    if any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves):
        marks += [end for scene in bpy.data.scenes for end in (scene.frame_start, scene.frame_end)]
    first, last = np.floor(min(marks)) - 1, np.ceil(max(marks)) + 1
    frames = np.arange(first, last + 1, np.ceil((last - first) / _MOST_SAMPLES))
    return np.union1d(frames, np.round(marks, 3))


def _action_holders(block: ID) -> list[AnimData | NlaStrip]:
    """Finds whatever points at an action: the animation data, its node tree's, and their strips."""
    holders: list[AnimData | NlaStrip] = []
    for each in (block, getattr(block, "node_tree", None)):
        if data := getattr(each, "animation_data", None):
            waiting = [strip for track in data.nla_tracks for strip in track.strips]
            for strip in waiting:
                waiting += strip.strips
            holders += [data, *waiting]
    return [holder for holder in holders if holder.action]


def own_actions(block: ID) -> None:
    """Gives the data-block copies of its actions, so that its keys are its own."""
    copies: dict[Action, Action] = {}
    for holder in _action_holders(block):
        action, slot = holder.action, holder.action_slot
        assert action
        if action not in copies:
            copies[action] = action.copy()
        holder.action = copies[action]
        if slot:
            holder.action_slot = copies[action].slots[slot.identifier]


def shares_keys(block: ID) -> bool:
    """Tells whether an edit of its keys would change another data-block, or another file's."""
    for holder in _action_holders(block):
        slot = holder.action_slot
        if (slot and len(slot.users()) > 1) or (holder.action and holder.action.library):
            return True
    return False


def channel_bags(block: ID) -> list[compat.Curves]:
    """Gives the sets of F-curves of its action and of its NLA strips, each once."""
    slots = dict.fromkeys((each.action, each.action_slot) for each in _action_holders(block))
    return [compat.slot_curves(action, slot) for action, slot in slots]


def all_curves(block: ID) -> list[FCurve]:
    return [curve for curves in channel_bags(block) for curve in curves]


def mix_channels(
    curves: compat.Curves, path: str, rest: Sequence[float], matrix: NDArray[np.float32]
) -> None:
    """Multiplies a keyed color by a matrix. `rest` has the values of channels that have no keys."""
    channels = [
        curves.find(path, index=index) or curves.new(path, index=index) for index in range(3)
    ]
    frames = sorted(set(key_frames(channels)))
    for curve, value in zip(channels, rest, strict=True):
        values = [curve.evaluate(frame) if curve.keyframe_points else value for frame in frames]
        had = {point.co.x for point in curve.keyframe_points}
        for frame, then in zip(frames, values, strict=True):
            if frame not in had:
                curve.keyframe_points.insert(frame, then)
    for points in zip(*(curve.keyframe_points for curve in channels), strict=True):
        for name in ("co", "handle_left", "handle_right"):
            places = [getattr(point, name) for point in points]
            for place, mixed in zip(places, [place.y for place in places] @ matrix, strict=True):
                place.y = mixed
    for curve in channels:
        curve.update()


def move_paths(block: ID, moves: Mapping[str, str]) -> None:
    """Has its keys and drivers follow properties whose paths have changed."""
    moves = {old: new for old, new in moves.items() if old != new}
    if shares_keys(block) and any(curve.data_path in moves for curve in all_curves(block)):
        own_actions(block)
    data = getattr(block, "animation_data", None)
    for curve in (*all_curves(block), *(data.drivers if data else ())):
        if curve.data_path in moves:
            curve.data_path = moves[curve.data_path]
