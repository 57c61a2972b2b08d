"""A game object: an effect's shaders, and the numbers that every engine's script plays them by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..compiler.placement import measure
from ..flipbook.plan import Plan
from ..model.curves import Curve
from ..model.keyframes import bezier_keys
from ..model.parameters import OPENED
from ..model.ramps import LEVEL, Beat, Shape, opening_curves, usual_end
from ..model.timeline import CLOCK
from .bodies import LiveBody, history_step, live_bodies
from .instance import own_color
from .live import unit_in_meters
from .open_close import open_close_of
from .shader import EngineShader, Place

Keys = list[tuple[float, float, float, float]]  # progress, value, the slopes before and after
_LARGEST = 1000.0
_WATTS = 75.0  # of Blender's, for a light of energy 1 in a game


@dataclass(frozen=True)
class GameObject:
    source: str  # "sheet" or "live"
    shader: EngineShader
    open_seconds: float
    close_seconds: float
    strength_curve: Keys
    radius_curve: Keys
    color: tuple[float, ...]  # linear
    light_energy: float
    time_scale: float = 1.0
    growth: tuple[float, float] = (1.0, 1.0)  # the quad follows the radius between these
    reach: float = 0.0  # in meters: how far out it bends the screen
    bodies: Sequence[LiveBody] = ()
    history_step: float = 1.0  # the effect's seconds between two samples of the history
    suffix: str = ""  # of its files' names; the main object has none


def objects_of(plan: Plan, offered: Sequence[EngineShader]) -> list[GameObject]:
    """The main one comes first. A sheet is cheaper, but only a live shader bends the whole view."""
    by_id = {shader.id: shader for shader in offered}
    players = [kind.player for kind in plan.map_types if kind.player]
    player = [each for each in players if each.suits_objects][-1]
    found = []
    if player.id in by_id:
        found.append(_sheet(plan, by_id[player.id]))
    if "live" in by_id:
        found.append(_live(plan, by_id["live"]))
    if plan.effect.on_screen:
        found.reverse()
    return [*found[:1], *(replace(other, suffix=f"_{other.source}") for other in found[1:])]


def body_shaders(objects: Sequence[GameObject]) -> list[EngineShader]:
    return [body.shader for item in objects for body in item.bodies]


def _keys(curve: Curve) -> Keys:
    before, key, after = bezier_keys(curve, np.linspace(0, 1, 101), 0.004).transpose(1, 2, 0)
    slopes = ((end[1] - key[1]) / (end[0] - key[0]) for end in (before, after))
    return [(x, y, a, b) for x, y, a, b in np.round([*key, *slopes], 4).T.tolist()]


def _seconds(plan: Plan) -> tuple[float, float]:
    """As long as the artist's own keys take."""
    timeline = plan.timeline
    frames = timeline.ramp_frames()
    steps = np.diff([timeline.state(frame)[1].get(OPENED, (1.0,))[0] for frame in frames])
    rates = (np.abs(steps[way * steps > 1e-6]) * timeline.fps for way in (1, -1))
    opening, closing = (
        round(float((frames[1] - frames[0]) / np.median(rate)), 2)
        if len(rate) > 2
        else usual_end(shape, 0, 100) / 100
        for rate, shape in zip(rates, (Shape.OPEN, Shape.CLOSE), strict=True)
    )
    return opening, closing


def _object(source: str, plan: Plan, shader: EngineShader, curves: Sequence[Curve]) -> GameObject:
    power = plan.values["light_power"] if plan.values.get("use_light") else 0.0
    strength, radius = map(_keys, curves)
    return GameObject(
        source, shader, *_seconds(plan), strength, radius, own_color(plan), round(power / _WATTS, 2)
    )


def _sheet(plan: Plan, shader: EngineShader) -> GameObject:
    frames = open_close_of(plan)
    curves = LEVEL if frames and frames.starts_empty else opening_curves(is_drawn=False)
    made = replace(_object("sheet", plan, shader, curves), growth=(0.0, _LARGEST))
    if frames:
        spans = (frames.opening, frames.closing)
        opening, closing = (max(abs(end - start), 1) / plan.fps for start, end in spans)
        made = replace(made, open_seconds=opening, close_seconds=closing)
    return replace(made, reach=min(shader.meters) / 2 if shader.reads_screen else 0.0)


def _live(plan: Plan, shader: EngineShader) -> GameObject:
    effect, values = plan.effect, plan.values
    made = _object("live", plan, shader, plan.timeline.ramps.of(Beat.OPEN))
    made = replace(made, time_scale=values[CLOCK])
    if shader.place is Place.SCREEN_AT_OBJECT:
        uniforms = effect.to_uniforms(values, {"view_has_camera": (1.0,)})
        extent = measure(effect, plan.options, "EFFECT_extent", uniforms)[0]
        return replace(made, reach=min(extent * unit_in_meters(plan), _LARGEST))
    if effect.bounded and not effect.on_screen:
        made = replace(made, growth=(1.0, _LARGEST))
    return replace(made, bodies=live_bodies(plan, shader), history_step=history_step(plan))
