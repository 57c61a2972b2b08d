"""Makes a collection of effects from a layered preset, and such a preset from a collection."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Collection, Context, Material, Object, Scene
from mathutils import Euler, Matrix

from ..activity import ACTIVITY
from ..compiler.capacity import require_measures
from ..errors import SwirlError
from ..export.takes import Y_UP, Take
from ..model.keyframes import Samples, linear_keys
from ..model.menus import Align
from ..model.preset_format import LONGEST_LABEL, MOST_LAYERS, Preset, PresetLayer, Rows, of_layers
from ..model.timeline import CLOCK, effect_time
from . import create, placing, sync, takes
from .animation import clock
from .compositor import user_tree
from .state import color, playhead
from .state.owner import owner_of, path_of, require_editable

_PATHS = {"location": "location", "rotation": "rotation_euler", "scale": "scale"}
_TOLERANCE = 0.004  # Saved keys may be off by this fraction of what the real ones span.


def _key(
    block: Object | Material, path: str, rows: Rows, scene: Scene, kind: str = "LINEAR"
) -> None:
    data = block.animation_data_create()
    data.action = data.action or bpy.data.actions.new(f"{block.name}Action")
    for index in range(len(rows[0]) - 1):
        curve = data.action.fcurve_ensure_for_datablock(block, path, index=index)
        for seconds, *parts in rows:
            frame = round(scene.frame_start + seconds * clock.fps_of(scene), 2)
            curve.keyframe_points.insert(frame, parts[index]).interpolation = kind  # type: ignore[assignment]
        curve.update()


def _add_layer(layer: PresetLayer, root: Object, collection: Collection, scene: Scene) -> None:
    preset, (location, rotation, scale) = layer.preset, (layer.moves[key][0][1:] for key in _PATHS)
    # Its own time starts with its keys, wherever the scene's range does.
    pace = preset.values[CLOCK] * clock.scene_time_scale(scene)
    phase = preset.values["phase"] - effect_time(scene.frame_start, clock.fps_of(scene), pace)
    preset = replace(preset, values={**preset.values, "phase": phase})
    matrix = Matrix.LocRotScale(location, Euler(rotation), scale)
    obj = create.new_object(preset, root.matrix_basis @ matrix, collection, scene)
    obj.parent, obj.location, obj.rotation_euler, obj.scale = root, location, rotation, scale
    for key, rows in layer.moves.items():
        if key == "hidden":
            _key(obj, "hide_render", rows, scene, "CONSTANT")
        elif len(rows) > 1:
            _key(obj, _PATHS[key], rows, scene)
    owner = owner_of(obj)
    assert owner
    for key, rows in layer.keys.items():
        shown = (color.converted(preset.effect, {key: row[1:]}, color.primaries()) for row in rows)
        converted = [(row[0], *values[key]) for row, values in zip(rows, shown, strict=True)]
        _key(owner, path_of(key), converted, scene)


def add(preset: Preset, context: Context, align: Align = Align.WORLD, scale: float = 1.0) -> Object:
    """Adds the effects in a new collection, as children of an Empty at the 3D cursor. Gives that
    Empty, which is selected and active."""
    scene = context.scene
    require_editable(home := context.collection or scene.collection)
    for each in (layer.preset for layer in preset.layers):
        require_measures(each.effect, each.effect.chosen(each.values))
        if each.effect.on_screen:
            user_tree.require_local(scene)
    create.leave_edit_mode(context)
    root = bpy.data.objects.new(preset.label, None)
    root.matrix_basis = placing.transform(context, align, scale, is_flat=False)
    collection = bpy.data.collections.new(preset.label)
    collection.objects.link(root)
    home.children.link(collection)
    for layer in preset.layers:
        _add_layer(layer, root, collection, scene)
    playhead.go_to(scene, scene.frame_current + scene.frame_subframe)
    sync.update(*filter(None, map(owner_of, collection.objects)))
    create.select_only(root, context)
    return root


@contextmanager
def set_up_apart(preset: Preset) -> Iterator[Collection]:
    """Gives the preset's collection in a scene of its own. Afterwards the file is as it was."""
    before = set(bpy.data.user_map())
    try:
        scene = bpy.data.scenes.new(preset.label)
        place = bpy.context.temp_override(
            scene=scene,
            view_layer=scene.view_layers[0],
            collection=scene.collection,
            mode="OBJECT",
            selected_objects=[],
        )
        with ACTIVITY.hushed(), place:
            yield add(preset, bpy.context).users_collection[0]
    finally:
        bpy.data.batch_remove([block for block in bpy.data.user_map() if block not in before])


def _rows(seconds: Samples, samples: Samples) -> Rows:
    """Gives the fewest keys that follow the samples when they are joined by straight lines."""
    kept = {0.0}
    for part in samples.T:
        if np.ptp(part) > 1e-5:
            kept.update(
                x for x, _ in linear_keys(seconds, part.round(6), _TOLERANCE * np.ptp(part))
            )
    return [(x, *samples[np.searchsorted(seconds, x)].tolist()) for x in sorted(kept)]


def _moves(take: Take, is_empty: bool, seconds: Samples) -> dict[str, Rows]:
    turn, places = Euler(), []
    for matrix in Y_UP.T @ take.matrices @ (Y_UP if is_empty else np.eye(4)):
        location, rotation, scale = Matrix(matrix.tolist()).decompose()
        turn = rotation.to_euler("XYZ", turn)
        places.append([location[:], turn[:], scale[:]])
    parts = np.array(places).swapaxes(0, 1)
    found = {key: _rows(seconds, part) for key, part in zip(_PATHS, parts, strict=True)}
    if not take.shown.all():
        changes = [0, *(1 + np.flatnonzero(np.diff(take.shown)))]
        found["hidden"] = [(float(seconds[n]), float(not take.shown[n])) for n in changes]
    return found


def preset_of(collection: Collection, description: str, scene: Scene) -> Preset:
    """Gives its effects with their places and all their keys. The preset has no name yet."""
    members = takes.require_members(collection)
    if len(members) > MOST_LAYERS:
        raise SwirlError(f"A preset holds at most {MOST_LAYERS} effects, not {len(members)}")
    frames, layers = takes.frames_of(members, scene), []
    seconds = (frames - frames[0]) / clock.fps_of(scene)
    found = takes.takes_of(members, scene, frames, takes.origin_of(collection, members, frames[0]))
    for member, take in zip(members, found, strict=True):
        own = create.preset_of(member.owner, "", scene, frames[0])
        values = {
            **own.values,
            "phase": float(np.clip(own.values["phase"] + take.clock[0], -3600, 3600)),
        }
        own = replace(own, label=member.placed.obj.name[:LONGEST_LABEL], values=values)
        keys = {key: _rows(seconds, rows) for key, rows in take.values.items()}
        moves = _moves(take, own.effect.on_screen, seconds)
        layers.append(
            PresetLayer(own, moves, {k: rows for k, rows in keys.items() if len(rows) > 1})
        )
    return of_layers("", "", description, layers)
