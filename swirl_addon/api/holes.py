"""What a black hole does to the rest of a shot."""

from collections.abc import Iterable

import bpy
from bpy.types import Node, NodesModifier, Object

from ..compiler.placement import measure
from ..components import passes
from ..components import pull_in as pulling
from ..errors import SwirlError
from ..model.parameters import RADIUS_RAMP
from ..scene import sync
from ..scene.animation import clock
from ..scene.compositor import screens
from ..scene.state import owner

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
) -> list[NodesModifier]:
    """Makes the objects (by default, the selected ones) and their children spiral into an effect:
    from the current frame, for three seconds. Gives their modifiers."""
    hole, scene = owner.given_or_active(hole), bpy.context.scene
    owner.require_effect(owner.owner_of(hole))
    if not (
        found := owner.geometry_among(bpy.context.selected_objects if objects is None else objects)
    ):
        raise SwirlError("Select what is to be pulled in, then the hole")
    owner.require_modifiable(*found)
    start = scene.frame_current if frame_start is None else frame_start
    end = start + round(_SECONDS * clock.fps_of(scene)) if frame_end is None else frame_end
    if end <= start:
        raise SwirlError(f"It must end after it starts, not on frame {end}")
    bpy.context.view_layer.update()
    modifiers = [pulling.add(obj, hole, _horizon(hole), (start, end)) for obj in found]
    sync.update(*found)
    return modifiers


def add_passes(folder: str = "//passes") -> Node:
    """Has each rendered frame also saved there as a multilayer EXR, with the screen effects' glow,
    matte and ST map. Gives the File Output node."""
    sync.update_all()
    return passes.add_output(bpy.context.scene, str(folder))
