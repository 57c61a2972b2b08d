"""Effect time and accumulated phases, as drivers on the owner.

A constant rate is multiplied by the time. A keyed rate or time scale is integrated here, and
its driver maps through the result, so any frame can be rendered without the ones before it.
Scenes may share an owner, so the integrals are for a nominal scene, and drivers scale them.
"""

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import FCurve, Scene

from ...compiler.graph import Builder, Term
from ...compiler.linking import clamped
from ...model.effect import Effect
from ...model.keyframes import Integral, Samples, integrate
from ...model.parameters import Param, clamp
from ...model.timeline import CLOCK, FIRST_FRAME, effect_time, loop_at
from ..state import survey
from ..state.owner import PREFIX, Owner, path_of
from ..state.schema import Key
from . import fcurves
from .drivers import Variable, drive, map_through

SCENE_TIME_SCALE = Key("time_scale", float)
SCENE_SCALE = Param(
    SCENE_TIME_SCALE, "Scene Time Scale", "How fast time runs for every effect; 0 pauses them all",
    1.0, (0.0, 100.0), (0.0, 4.0),
)  # fmt: skip
TIME, ORIGIN = Key("clock", float), Key("origin", float)
_NOMINAL_KEYS = Key("*_nominal", object)
_NOMINAL_FPS = 24.0


def fps_of(scene: Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def scene_time_scale(scene: Scene) -> float:
    return float(scene.get(SCENE_TIME_SCALE, 1.0))


def scale_curve(scene: Scene) -> FCurve | None:
    return fcurves.played(scene).get((SCENE_TIME_SCALE, 0))


def home_of(owner: Owner, scene: Scene) -> Scene:
    """Gives the scene whose keyed time scale applies: the first that shows the owner."""

    def shows(candidate: Scene) -> bool:
        return any(candidate in survey.scenes_of(obj) for obj in survey.carriers_of(owner))

    if len(bpy.data.scenes) == 1 or not any(map(scale_curve, bpy.data.scenes)):
        return scene
    return next(filter(shows, bpy.data.scenes), scene)


def _keyed_rates(owner: Owner, effect: Effect, scene: Scene) -> dict[str, FCurve]:
    curves = fcurves.played(owner) | fcurves.played(scene)
    wanted = (CLOCK, SCENE_TIME_SCALE, *(rate.key for rate in effect.rates))
    return {key: curves[key, 0] for key in wanted if (key, 0) in curves}


def integrals(owner: Owner, effect: Effect, scene: Scene) -> dict[str, Integral]:
    curves = _keyed_rates(owner, effect, scene)
    return _integrals(owner, effect, curves, fps_of(scene), scene_time_scale(scene))


def _integrals(
    owner: Owner, effect: Effect, curves: dict[str, FCurve], fps: float, constant_scale: float
) -> dict[str, Integral]:
    if not curves:
        return {}

    def sampler(param: Param) -> Callable[[float], float]:
        curve = curves.get(param.key)
        return lambda frame: clamp(param, curve.evaluate(frame) if curve else owner[param.key])

    own_scale, shared = sampler(effect.by_key[CLOCK]), curves.get(SCENE_TIME_SCALE)

    def speed(frame: float) -> float:
        scale = shared.evaluate(frame) if shared else constant_scale
        return own_scale(frame) * max(scale, 0.0) / fps

    frames = fcurves.sample_frames(list(curves.values()), FIRST_FRAME)
    clock = integrate(speed, frames, frames, zero=FIRST_FRAME)
    times = np.array([clock(frame) for frame in frames])
    keyed_rates = (rate for rate in effect.rates if rate.key in curves)
    found = {rate.key: integrate(sampler(rate), frames, times, zero=0.0) for rate in keyed_rates}
    return found | ({CLOCK: clock} if shared or CLOCK in curves else {})


def keys_behind(owner: Owner, effect: Effect, scene: Scene) -> object:
    """Gives all that the integrals are worked out from, for use in a signature."""
    curves = _keyed_rates(owner, effect, home_of(owner, scene))
    if not curves:
        return None
    frames = fcurves.sample_frames(list(curves.values()))
    shapes = {key: fcurves.fingerprint(curve) for key, curve in curves.items()}
    return shapes, CLOCK in curves or owner[CLOCK], frames[0], frames[-1]


def nominal_times(owner: Owner, effect: Effect, scene: Scene, frames: Samples) -> Samples:
    """Gives effect time on those frames in the nominal scene."""
    curves = _keyed_rates(owner, effect, home_of(owner, scene))
    if keyed := _integrals(owner, effect, curves, _NOMINAL_FPS, 1.0).get(CLOCK):
        return np.array([*map(keyed, frames)])
    return np.asarray(effect_time(frames, _NOMINAL_FPS, clamp(effect.by_key[CLOCK], owner[CLOCK])))


def pace(owner: Owner, scene: Scene, term: Callable[[str], Term]) -> Term:
    """Gives how much faster time runs in the scene that is being evaluated than in the nominal
    one."""
    scale = 1 if scale_curve(home_of(owner, scene)) else term("scene_scale").apply("max", 0)
    return (term("fps_base") / term("fps") * _NOMINAL_FPS * scale).apply("max", 1e-6)


def variables_of(owner: Owner, effect: Effect) -> dict[str, Variable]:
    keys = (CLOCK, "phase", "loop", "loop_length", TIME, ORIGIN, *(r.key for r in effect.rates))
    variables = {key: Variable(owner, path_of(key)) for key in keys}
    variables |= {name: Variable(None, f"render.{name}") for name in ("fps", "fps_base")}
    variables["scene_scale"] = Variable(None, path_of(SCENE_TIME_SCALE), fallback=1.0)
    return variables


def write_drivers(owner: Owner, effect: Effect, scene: Scene) -> None:
    curves = _keyed_rates(owner, effect, home_of(owner, scene))
    keyed = _integrals(owner, effect, curves, _NOMINAL_FPS, 1.0)
    term, variables = Builder().term, variables_of(owner, effect)
    fps, scene_scale = term("fps") / term("fps_base"), term("scene_scale").apply("max", 0)
    faster = pace(owner, scene, term)

    def put(key: str, value: Term, integral: Integral | None = None, index: int = -1) -> None:
        nominal = f"{key}_nominal"
        if nominal in owner:
            owner.driver_remove(path_of(nominal), index)
        if integral:
            owner[nominal] = owner[key]
            map_through(drive(owner, path_of(nominal), value, index, **variables), integral)
            subscript = f"[{index}]" if index >= 0 else ""
            variables["nominal"] = Variable(owner, path_of(nominal) + subscript)
        drive(
            owner, path_of(key), term("nominal") * faster if integral else value, index, **variables
        )

    def limited(key: str) -> Term:
        return clamped(effect, key, term)

    owner[TIME] = owner[ORIGIN] = 0.0
    steady_time = effect_time(term("frame"), fps, limited(CLOCK) * scene_scale)
    put(TIME, term("frame") if CLOCK in keyed else steady_time, keyed.get(CLOCK))
    origin, length, along = loop_at(
        term(TIME), limited("phase"), limited("loop_length"), term("loop")
    )
    put(ORIGIN, origin)
    put(f"{PREFIX}loop_phase", along)
    for rate in effect.rates:
        for index, moment in enumerate((term(TIME), term(ORIGIN), term(ORIGIN) + length)):
            phase = moment / faster if rate.key in keyed else moment * limited(rate.key)
            put(f"{PREFIX}{rate.key}_phase", phase, keyed.get(rate.key), index)
