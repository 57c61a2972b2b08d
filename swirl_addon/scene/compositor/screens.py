"""The Empties that own screen effects."""

from collections.abc import Iterator

import bpy
from bpy.types import LayerCollection, Object, Scene

from ... import compat
from ...compiler import placement
from ...model.effect import Effect
from ...model.parameters import Unit
from ..state import survey
from ..state.contents import Placed, effects_in, with_sets
from ..state.owner import EFFECT_KEY, Owner, describe, path_of, read, write
from . import cameras

USUAL_HEIGHT = 8.0  # The frame is taken to be this many meters high if there is no camera.
DEEPEST_INSTANCE = 7  # Blender shows nothing that is nested in more instances than this.
_SOFT_MAX = {"frame": 1.0, "pixels": 1000.0, "world": 10.0}


def new_empty(name: str) -> Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size = "PLAIN_AXES", 0.3
    return empty


def in_scene(scene: Scene) -> list[Placed]:
    """Lists the scene's screen effects in the order in which they are applied. Those of a newer
    version are among them."""
    found = [placed for placed in effects_in(scene) if EFFECT_KEY in placed.obj]
    found = [placed for placed in found if len(placed.instancers) <= DEEPEST_INSTANCE]
    return sorted(found, key=lambda placed: [o.name_full for o in (placed.obj, *placed.instancers)])


def _rendered_collections(layer_collection: LayerCollection) -> Iterator[bpy.types.Collection]:
    if not layer_collection.collection.hide_render:
        if not layer_collection.exclude:
            yield layer_collection.collection
        for child in layer_collection.children:
            yield from _rendered_collections(child)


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
        if curve.data_path not in paths:
            continue
        for point in curve.keyframe_points:
            for place in (point.co, point.handle_left, point.handle_right):
                place.y *= factor


def rendered(found: list[Placed], scene: Scene) -> list[Placed]:
    """Gives the effects that no collection hides. An object's own switch can be keyed, so a driver
    reads it."""
    if not found:
        return []
    shown: set[bpy.types.Collection] = set()
    for each in with_sets(scene):
        for top in (layer.layer_collection for layer in each.view_layers if layer.use):
            # A view layer has none until it is first evaluated.
            whole = (each.collection, *each.collection.children_recursive)
            shown.update(_rendered_collections(top) if top else whole)
    return [
        placed
        for placed in found
        if not shown.isdisjoint(survey.collections_of(placed.outermost))
        and not any(map(_is_in_hidden_collections, (*placed.instancers, placed.obj)))
    ]


def _is_in_hidden_collections(obj: Object) -> bool:
    return all(home.hide_render for home in survey.collections_of(obj))


def scale_in(unit: str, obj: Object, effect: Effect, scene: Scene) -> float:
    """Gives that unit in frame heights, as the scene's camera sees it. Gives 0 if the camera does
    not see the effect."""
    if not cameras.is_camera(scene.camera):
        return 0.0
    bpy.context.view_layer.update()
    values, derived = read(obj, effect)
    view = cameras.seen_by(
        scene.camera, obj, cameras.frame_aspect(scene), scene.render.resolution_y
    )
    options = effect.chosen(values | {"size_unit": unit})
    return placement.placed(effect, options, effect.to_uniforms(values, derived), view)[
        "view_scale"
    ][0]


def meters_in_unit(obj: Object, effect: Effect, scene: Scene) -> float:
    """Gives how long the effect's own unit is at its Empty."""
    unit = read(obj, effect)[0]["size_unit"]
    own, world = (scale_in(each, obj, effect, scene) for each in (unit, "world"))
    if unit == "world" or world > 0:
        return (own / world if world else 1.0) * obj.matrix_world.col[0].length
    return USUAL_HEIGHT / (scene.render.resolution_y if unit == "pixels" else 1)
