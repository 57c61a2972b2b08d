"""What a black hole does to the rest of a shot."""

from collections.abc import Iterable

import bpy
from bpy.types import Node, NodesModifier, Object

from ..compiler.placement import measure
from ..components import instance_mesh, passes
from ..components import pull_in as pulling
from ..errors import SwirlError
from ..model.parameters import RADIUS_RAMP
from ..scene import sync
from ..scene.animation import clock
from ..scene.compositor import screens
from ..scene.state import owner, playhead

__all__ = ["add_passes", "pull_in"]

_SECONDS = 3


def _horizon(hole: Object) -> float:
    """Gives the radius of the effect's horizon, in meters."""
    effect = owner.require_effect(found := owner.require_owner(hole))
    values, derived = owner.read(found, effect)
    uniforms = effect.to_uniforms(values, {**derived, RADIUS_RAMP: (1.0,)})
    [own] = measure(effect, effect.chosen(values), "EFFECT_horizon", uniforms)
    return (
        own * screens.meters_in_unit(hole, effect, bpy.context.scene) if effect.on_screen else own
    )


def pull_in(
    hole: Object | None = None,
    objects: Iterable[Object] | None = None,
    frame_start: int | None = None,
    frame_end: int | None = None,
    rigid: bool = False,
) -> list[NodesModifier]:
    """Makes the objects (by default, the selected ones) and their children spiral into an effect:
    from the current frame, for three seconds. They stretch on the way, unless `rigid`. Gives their
    modifiers."""
    hole, scene = owner.given_or_active(hole), bpy.context.scene
    owner.require_effect(owner.owner_of(hole))
    start = scene.frame_current if frame_start is None else frame_start
    end = start + round(_SECONDS * clock.fps_of(scene)) if frame_end is None else frame_end
    if end <= start:
        raise SwirlError(f"It must end after it starts, not on frame {end}")
    bpy.context.view_layer.update()
    horizon = _horizon(hole)
    chosen = bpy.context.selected_objects if objects is None else objects
    if not (found := instance_mesh.modifiable_among(chosen)):
        raise SwirlError("Select what is to be pulled in, then the hole")
    modifiers = [pulling.add(obj, hole, horizon, (start, end), bool(rigid)) for obj in found]
    sync.update(*found)
    pulled = {source for obj in found for source, _ in instance_mesh.sources_of(obj)} | {*found}
    with playhead.kept(scene):
        scene.frame_set(start)
        floors = [pulling.floor_for(obj, hole, pulled) for obj in found]
    for modifier, floor in zip(modifiers, floors, strict=True):
        pulling.set_floor(modifier, floor)
    return modifiers


def add_passes(folder: str = "//passes") -> Node:
    """Has each rendered frame also saved there as a multilayer EXR, with the effects' glow, matte,
    ST map and other layers. Gives the File Output node."""
    return passes.add_output(bpy.context.scene, str(folder))
