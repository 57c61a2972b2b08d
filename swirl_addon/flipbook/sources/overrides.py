"""Changes to the user's data that last only as long as a bake renders."""

from contextlib import ExitStack

import numpy as np
from bpy.types import Scene

from ...model.parameters import OPENED, Value
from ...model.ramps import RAMPS
from ...scene import parts, sync
from ...scene.state.owner import PREFIX, is_editable, path_of, read, write
from .stack import Layer


def set_until(undo: ExitStack, holder: Value, name: str, value: Value) -> None:
    """Gives a property that value until `undo` closes."""
    if (before := getattr(holder, name)) != value:
        undo.callback(setattr, holder, name, before)
        setattr(holder, name, value)


def set_loop(layer: Layer, scene: Scene, undo: ExitStack) -> None:
    """Gives the effect the loop that its plan has, until `undo` closes."""
    had = read(layer.owner, effect := layer.plan.effect)[0]
    changes = {
        k: v for k in ("loop", "loop_length", "use_repeat") if (v := layer.plan.values[k]) != had[k]
    }
    if changes and is_editable(layer.owner):
        undo.callback(sync.update, layer.owner)
        undo.callback(write, layer.owner, effect, {key: had[key] for key in changes})
        write(layer.owner, effect, changes)
        sync.update(layer.owner)


def mute_ramps(layer: Layer, undo: ExitStack) -> list[tuple[str, Value, str]]:
    """Mutes the drivers of its ramps until `undo` closes, so that the bake can set them. Gives the
    key of each such uniform, with the holder and the path of its property."""
    found: list[tuple[str, Value, str]] = [
        (k, layer.owner, path_of(PREFIX + k)) for k in (*RAMPS, OPENED)
    ]
    found += parts.ramp_inputs(layer.obj)
    for _, holder, path in found:
        block, before = holder.id_data, np.array(holder.path_resolve(path)).tolist()
        whole = path
        if holder != block:
            whole = holder.path_from_id() + (path if path.startswith("[") else f".{path}")
        for curve in getattr(block.animation_data, "drivers", ()):
            if curve.data_path == whole:
                undo.callback(setattr, curve, "mute", curve.mute)
                curve.mute = True
        undo.callback(put, holder, path, before)
    return found


def put(holder: Value, path: str, value: Value) -> None:
    if path.startswith("["):
        holder[path[2:-2]] = value
    else:
        setattr(holder, path, value)
    holder.id_data.update_tag()
