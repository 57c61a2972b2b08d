"""The Empties that own screen effects."""

from collections.abc import Iterator

import bpy
from bpy.types import LayerCollection, Object, Scene

from ... import compat
from ...model.effect import Effect
from ...model.parameters import Unit
from ..state.owner import Owner, describe, effect_of, path_of, read, write

_SOFT_MAX = {"frame": 1.0, "pixels": 1000.0, "world": 10.0}


def new_empty(name: str) -> Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size = "PLAIN_AXES", 0.3
    return empty


def in_scene(scene: Scene) -> list[tuple[Object, Effect]]:
    """In the order that they are applied."""
    found = [(obj, effect) for obj in scene.objects if (effect := effect_of(obj))]
    return sorted(found, key=lambda pair: pair[0].name_full)


def _rendered_collections(layer_collection: LayerCollection) -> Iterator[bpy.types.Collection]:
    if not layer_collection.collection.hide_render:
        if not layer_collection.exclude:
            yield layer_collection.collection
        for child in layer_collection.children:
            yield from _rendered_collections(child)


def in_render(scene: Scene) -> list[tuple[Object, Effect]]:
    """Those that no collection hides. An object's own switch can be keyed, so a driver reads it."""
    found = in_scene(scene)
    layers = [layer for layer in scene.view_layers if layer.use and found]
    shown = {c for layer in layers for c in _rendered_collections(layer.layer_collection)}
    return [pair for pair in found if not shown.isdisjoint(pair[0].users_collection)]


def fit_sliders(owner: Owner, effect: Effect) -> None:
    """Gives the sliders of lengths a range that suits the size unit."""
    scale = _SOFT_MAX[read(owner, effect)[0]["size_unit"]]
    for param in effect.params:
        if param.unit is Unit.LENGTH and param.slider:
            low, high = (end * scale for end in param.slider)
            describe(owner, param.key, soft_min=low, soft_max=high, step=scale)


def rescale(owner: Owner, effect: Effect, factor: float) -> None:
    """Multiplies every length, and its keys."""
    values, _ = read(owner, effect)
    lengths = [param for param in effect.params if param.unit is Unit.LENGTH]
    write(owner, effect, {param.key: float(values[param.key] * factor) for param in lengths})
    paths = {path_of(param.key) for param in lengths}
    for curve in compat.action_curves(owner):
        for point in curve.keyframe_points if curve.data_path in paths else ():
            for place in (point.co, point.handle_left, point.handle_right):
                place.y *= factor
