"""An owner's state on any frame."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import bpy
from bpy.types import Scene

from ...model.effect import Effect, Uniforms
from ...model.parameters import Values
from ...model.timeline import Timeline
from ..state import playhead
from ..state.owner import Owner, read
from . import clock, fcurves, ramp_keys, ramp_state


def keyed_state(owner: Owner, effect: Effect, frame: float) -> tuple[Values, Uniforms]:
    """Reads the values on a frame from the owner's own F-curves, without touching the scene."""
    values, derived = read(owner, effect)
    for (key, index), curve in fcurves.played(owner).items():
        param = effect.by_key.get(key)
        if param and param.keyable and param.width > 1:
            values[key][index] = curve.evaluate(frame)
        elif param and param.keyable:
            values[key] = curve.evaluate(frame)
    return values, {**derived, **ramp_keys.ramps_at(owner, frame)}


@contextmanager
def timeline_of(owner: Owner, effect: Effect, scene: Scene) -> Iterator[Timeline]:
    """Gives the owner's animation as a timeline for a bake. Drivers and NLA strips need the scene
    stepped through; its frame is put back after."""
    must_step = bool(fcurves.indirectly_animated(owner))

    # With no keys at all, every frame is the same.
    is_steady = not (must_step or fcurves.played(owner))
    steady = keyed_state(owner, effect, scene.frame_start) if is_steady else None

    def state(frame: float) -> tuple[Values, Uniforms]:
        if steady:
            return steady
        if not must_step:
            return keyed_state(owner, effect, frame)
        playhead.go_to(scene, frame)
        return read(owner.evaluated_get(bpy.context.evaluated_depsgraph_get()), effect)

    with playhead.kept(scene) if must_step else nullcontext():
        yield Timeline(
            effect,
            clock.fps_of(scene),
            state,
            clock.integrals(owner, effect, scene),
            clock.scene_time_scale(scene),
            start=scene.frame_start,
            ramped_range=ramp_keys.ramped_range(owner, effect),
            ramps=ramp_state.ramps_of(owner),
        )
