"""Effect time and accumulated phases, as drivers on the owner.

A constant rate is multiplied by the time. A keyed rate or time scale is integrated here, and
its driver maps through the result, so any frame can be rendered without the ones before it.
"""

import hashlib
from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import FCurve, Object, Scene

from ...compiler.graph import Builder, Term
from ...compiler.linking import clamped
from ...model.effect import Effect
from ...model.keyframes import Integral, integrate
from ...model.parameters import Param, clamp
from ...model.timeline import CLOCK, FIRST_FRAME, effect_time, loop_at
from ..state.owner import PREFIX, Owner, declare_param, is_editable, materials_of, path_of
from . import fcurves
from .drivers import Variable, drive, driver_of, map_through

SCENE_TIME_SCALE = "swirl_time_scale"
SCENE_SCALE = Param(
    SCENE_TIME_SCALE, "Scene Time Scale", "How fast time runs for every effect; 0 pauses them all",
    1.0, (0.0, 100.0), (0.0, 4.0),
)  # fmt: skip
_TIME, _ORIGIN, _STAMP = "swirl_clock", "swirl_origin", "swirl_clock_stamp"


def fps_of(scene: Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def scene_time_scale(scene: Scene) -> float:
    return float(scene.get(SCENE_TIME_SCALE, 1.0))


def declare_scene_scale(scene: Scene) -> None:
    if SCENE_TIME_SCALE not in scene and is_editable(scene):
        declare_param(scene, SCENE_SCALE)
        scene.update_tag()


def _home(owner: Owner, scene: Scene) -> Scene:
    """The scene whose frame rate and time scale apply: this one, unless only others show it."""

    def shows(candidate: Scene) -> bool:
        if isinstance(owner, Object):
            return candidate in owner.users_scene
        return any(owner in materials_of(obj) for obj in candidate.objects)

    if len(bpy.data.scenes) == 1:
        return scene
    return next(filter(shows, (scene, *bpy.data.scenes)), scene)


def _keyed_rates(owner: Owner, effect: Effect, scene: Scene) -> dict[str, FCurve]:
    curves = fcurves.keyed(owner) | fcurves.keyed(scene)
    wanted = (CLOCK, SCENE_TIME_SCALE, *(rate.key for rate in effect.rates))
    return {key: curves[key, 0] for key in wanted if (key, 0) in curves}


def integrals(owner: Owner, effect: Effect, scene: Scene) -> dict[str, Integral]:
    curves = _keyed_rates(owner, effect, scene)
    if not curves:
        return {}

    def sampler(param: Param) -> Callable[[float], float]:
        curve = curves.get(param.key)
        return lambda frame: clamp(param, curve.evaluate(frame) if curve else owner[param.key])

    own_scale, shared = sampler(effect.by_key[CLOCK]), curves.get(SCENE_TIME_SCALE)
    fps, constant_scale = fps_of(scene), scene_time_scale(scene)

    def pace(frame: float) -> float:
        scale = shared.evaluate(frame) if shared else constant_scale
        return own_scale(frame) * max(scale, 0.0) / fps

    frames = fcurves.sample_frames(list(curves.values()), scene, FIRST_FRAME)
    clock = integrate(pace, frames, frames, zero=FIRST_FRAME)
    times = np.array([clock(frame) for frame in frames])
    keyed_rates = (rate for rate in effect.rates if rate.key in curves)
    found = {rate.key: integrate(sampler(rate), frames, times, zero=0.0) for rate in keyed_rates}
    return found | ({CLOCK: clock} if shared or CLOCK in curves else {})


def _stamp(owner: Owner, effect: Effect, scene: Scene) -> str:
    """Changes when the integrals would."""
    curves = _keyed_rates(owner, effect, scene)
    if not curves:
        return "steady"
    scales = {CLOCK: owner[CLOCK], SCENE_TIME_SCALE: scene_time_scale(scene)}
    constants = [value for key, value in scales.items() if key not in curves]
    frames = fcurves.sample_frames(list(curves.values()), scene)
    summary = repr((list(curves), constants, fps_of(scene), frames[0], frames[-1])).encode()
    return hashlib.sha1(summary + b"".join(map(fcurves.fingerprint, curves.values()))).hexdigest()


def refresh(owner: Owner, effect: Effect, scene: Scene) -> None:
    scene = _home(owner, scene)
    declare_scene_scale(scene)
    stamp = f"{effect.digest} {_stamp(owner, effect, scene)}"
    if owner.get(_STAMP) != stamp or not driver_of(owner, path_of(_TIME)):
        _write_drivers(owner, effect, integrals(owner, effect, scene))
        owner[_STAMP] = stamp


def _write_drivers(owner: Owner, effect: Effect, keyed: dict[str, Integral]) -> None:
    term = Builder().term
    keys = (CLOCK, "phase", "loop", "loop_length", _TIME, _ORIGIN, *(r.key for r in effect.rates))
    variables = {key: Variable(owner, path_of(key)) for key in keys}
    variables |= {name: Variable(None, f"render.{name}") for name in ("fps", "fps_base")}
    variables["scene_scale"] = Variable(None, path_of(SCENE_TIME_SCALE), fallback=1.0)

    def put(key: str, value: Term, integral: Integral | None = None, index: int = -1) -> None:
        curve = drive(owner, path_of(key), value, index, **variables)
        if integral:
            map_through(curve, integral)

    def limited(key: str) -> Term:
        return clamped(effect, key, term)

    owner[_TIME] = owner[_ORIGIN] = 0.0
    scale = limited(CLOCK) * term("scene_scale").apply("max", 0)
    steady_time = effect_time(term("frame"), term("fps") / term("fps_base"), scale)
    put(_TIME, term("frame") if CLOCK in keyed else steady_time, keyed.get(CLOCK))
    origin, length, along = loop_at(
        term(_TIME), limited("phase"), limited("loop_length"), term("loop")
    )
    put(_ORIGIN, origin)
    put(f"{PREFIX}loop_phase", along)
    for rate in effect.rates:
        for index, moment in enumerate((term(_TIME), term(_ORIGIN), term(_ORIGIN) + length)):
            phase = moment if rate.key in keyed else moment * limited(rate.key)
            put(f"{PREFIX}{rate.key}_phase", phase, keyed.get(rate.key), index)


def warnings(owner: Owner, effect: Effect, scene: Scene) -> list[str]:
    indirect = fcurves.indirectly_animated(owner)
    rates = (*effect.rates, effect.by_key[CLOCK])
    labels = [param.label for param in rates if param.key in indirect]
    if SCENE_TIME_SCALE in fcurves.indirectly_animated(scene):
        labels.append("The scene's Time Scale")
    found = [f"{label} jumps under a driver or NLA strip: key it instead" for label in labels]
    animated = indirect | {key for key, _ in fcurves.keyed(owner)}
    fixed = (param for param in effect.params if not param.keyable and param.key in animated)
    return found + [f"{param.label} cannot be animated in a render" for param in fixed]
