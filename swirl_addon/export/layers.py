"""One effect in a game object: its shaders, and the tracks that an engine's script plays."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..compiler.placement import measure
from ..flipbook.plan import BLOOM_MARGIN, Plan
from ..model.bodies.base import OPEN_AIR
from ..model.effect import Family
from ..model.keyframes import Samples
from ..model.parameters import Value, Values
from ..model.timeline import CLOCK
from .bodies import DRIFT, ROOM, SHOWN, LiveBody, history_step, live_bodies, with_relief
from .cues import Cues
from .instance import own_color
from .live import lead_of, unit_in_meters
from .shader import EngineShader, Parameter, Place
from .takes import OwnMesh, Take, rotations_of, scales_of, without_scale

_LARGEST = 1000.0
_WATTS = 75.0  # of Blender's, for a light of energy 1 in a game
_USUAL_LAG = 0.3  # Strands and mist trail about this many seconds behind an effect that moves.
_MOST_MEASURED = 40
# These look the same whatever their clock says, so each copy may start anywhere in its motion.
_ENDLESS = (Family.PORTAL, Family.BLACK_HOLE)


class Source(NamedTuple):
    """What a layer is made from."""

    name: str
    plan: Plan
    shader: EngineShader  # the live one, or a player of the plan's sheet
    take: Take

    @property
    def is_live(self) -> bool:
        return self.shader.id in ("live", "pair")


@dataclass(frozen=True)
class Layer:
    """A track has a row for each sample of the object's timeline, or one if it never changes.

    position, rotation, scale   within the object, with y up
    ramps                       as `Cues.ramps_of` gives them
    lead                        what is added to `pace` times the object's clock, to give its own
    light                       the energy of its lamp, against the object's
    """

    name: str
    stem: str  # of its files' names
    surface: EngineShader
    flat_surface: EngineShader  # the same with no relief, for 2D
    size: tuple[float, float]  # of its quad, in meters
    color: tuple[float, ...]  # linear
    pace: float
    tracks: Mapping[str, Samples]
    parameters: Mapping[Parameter, Samples]  # the tracks of its shaders' parameters
    growth: tuple[float, float] = (1.0, 1.0)  # The quad follows the radius between these.
    reach: float = 0.0  # It bends the screen this many meters out.
    divisions: int = 1  # of its quad, along each side
    mesh: OwnMesh | None = None  # in place of the quad
    bodies: Sequence[LiveBody] = ()
    history_step: float = 0.0  # in its own seconds; 0 if no body reads its history

    @property
    def shaders(self) -> list[EngineShader]:
        return [self.surface, *(body.shader for body in self.bodies)]

    def described(self) -> dict[str, Value]:
        """The numbers that are the same for every engine."""
        return {
            "name": self.name,
            "size": rounded(self.size),
            "color": rounded(self.color),
            "pace": self.pace,
            "growth": self.growth,
            "reach": self.reach,
            "on_screen": self.surface.on_screen,
            "divisions": self.divisions,
            "history_step": self.history_step,
        }


def rounded(numbers: Samples | Sequence[float]) -> Value:
    return (np.round(np.asarray(numbers, float), 5) + 0.0).tolist()


def in_camel_case(fields: Values) -> dict[str, Value]:
    return {re.sub("_(.)", lambda found: found[1].upper(), k): v for k, v in fields.items()}


def _track(samples: Samples) -> Samples:
    rows = samples.reshape(len(samples), -1).astype(float)
    return rows if np.ptp(rows, axis=0).max() > 1e-5 else rows[:1]


def light_of(source: Source) -> Samples:
    """The energy of its lamp while it is fully open."""
    if not source.plan.values.get("use_light"):
        return np.zeros(len(source.take.frames))
    return np.asarray(source.take.values["light_power"][:, 0] / _WATTS)


def pace_of(source: Source, cues: Cues) -> float:
    """How fast its clock runs while the object is held open. A sheet has that baked in."""
    clock, take = source.take.clock, source.take
    if not source.is_live:
        return 1.0
    if len(clock) == 1:
        return float(take.values[CLOCK][0, 0] * source.plan.timeline.scene_time_scale)
    index = min(cues.hold, len(clock) - 2)
    return round(float(clock[index + 1] - clock[index]) / take.step, 5)


def layer_of(source: Source, cues: Cues, time_scale: float, light: Samples) -> Layer:
    """`time_scale` is the object's own, and `light` is the track of that name."""
    plan, shader, take = source.plan, source.shader, source.take
    ramps, pace = cues.ramps_of(plan.effect, take), pace_of(source, cues)
    # What only flashes by, as a shock wave does, keeps time with the timeline and not the clock.
    is_off_while_held = not ramps[cues.on_timeline(cues.hold), 0]
    if source.is_live and is_off_while_held and plan.effect.family not in _ENDLESS:
        pace = 0.0
    seconds = (np.arange(len(take.frames)) + cues.on_timeline(0)) * take.step
    scales = scales_of(take.matrices)
    if not source.is_live and plan.values.get("keep_round"):
        scales = np.sign(scales) * np.abs(scales[:, :2]).min(axis=1, keepdims=True)
    tracks = {
        "position": take.matrices[:, :3, 3],
        "rotation": rotations_of(take.matrices),
        "scale": np.where(np.abs(scales) < 1e-4, 1e-4, scales),
        "lead": (take.clock - pace * seconds) * source.is_live,
        "light": light,
    }
    tracks = {key: _track(cues.laid_out(samples)) for key, samples in tracks.items()}
    layer = Layer(
        source.name,
        plan.name,
        shader,
        shader,
        shader.meters,
        own_color(plan),
        pace / time_scale if time_scale else float(pace > 0 or not is_off_while_held),
        tracks | {"ramps": _track(ramps)},
        {},
    )
    if source.is_live:
        return _live(layer, source, cues)
    reach = min(shader.meters) / 2 if shader.reads_screen else 0.0
    return replace(layer, growth=(0.0, _LARGEST), reach=reach)


def _largest(source: Source, hook: str, derived: Mapping[str, tuple[float, ...]]) -> float:
    """The most that one of the effect's measures reaches under its keys, with the ramps at rest."""
    plan, take = source.plan, source.take
    keyed = {key: rows for key, rows in take.values.items() if np.ptp(rows, axis=0).any()}
    moments = {0, *(int(rows[:, 0].argmax()) for rows in keyed.values())}
    if keyed:
        moments.update(range(0, len(take.frames), len(take.frames) // _MOST_MEASURED + 1))
    found = []
    for index in moments:
        now = {key: rows[index] for key, rows in take.values.items()}
        values = {key: row if len(row) > 1 else row[0] for key, row in now.items()}
        uniforms = plan.effect.to_uniforms({**plan.values, **values}, derived)
        found.append(measure(plan.effect, plan.options, hook, uniforms)[0])
    return max(found)


def _parameters(source: Source, cues: Cues) -> dict[str, Samples]:
    """What the keys and the object's shape make of its shaders' parameters, by their keys."""
    plan, take, ones = source.plan, source.take, np.ones(len(source.take.frames))
    found = {
        key: rows
        for key, rows in take.values.items()
        if key != CLOCK and not np.allclose(rows, plan.values[key], atol=1e-5)
    }
    for key, traveled in take.phases.items():
        # A speed stays as it is while the object is held, and the lead makes up the difference.
        speed = take.values[key][cues.hold, 0]
        found |= {key: ones * speed, lead_of(key): traveled - speed * take.clock}
    across, up, _ = np.abs(scales_of(take.matrices)).T + 1e-9
    if not plan.effect.on_screen and not np.allclose(across, up):
        found["aspect"] = across / up * plan.cells[0]["aspect"][0]
    if not take.shown.all():
        found[SHOWN.key] = ones * take.shown
    if np.ptp(places := take.matrices[:, :3, 3], axis=0).max() > 1e-5:
        steps = max(round(_USUAL_LAG / take.step), 1)
        back = places[(np.arange(len(places)) - steps).clip(0)] - places
        own = np.einsum("nij,ni->nj", without_scale(take.matrices)[:, :3, :3], back)
        own[:, ::2] *= np.sign(scales_of(take.matrices)[:, :1])  # A mirror turns its normal too.
        found[DRIFT.key] = own / (steps * take.step * up[:, None])
    if take.room < OPEN_AIR:
        found[ROOM.key] = ones * take.room
    return found | {key: ones * number for key, number in take.derived.items()}


def _live(layer: Layer, source: Source, cues: Cues) -> Layer:
    plan, shader, take = source.plan, source.shader, source.take
    effect, found = plan.effect, _parameters(source, cues)
    tracks = {key: cues.laid_out(samples) for key, samples in found.items()}
    if shader.place is Place.SCREEN_AT_OBJECT:
        extent = _largest(source, "EFFECT_extent", {"view_has_camera": (1.0,)})
        layer = replace(layer, reach=min(extent * unit_in_meters(plan), _LARGEST))
    elif take.mesh:
        layer = replace(layer, mesh=take.mesh)
        if "reach" in tracks:  # The shader expects a quad that grows as the radius overshoots.
            tracks["reach"] = tracks["reach"] / layer.tracks["ramps"][:, 1].clip(1)
    elif effect.bounded and not effect.on_screen:
        # A cell has room for the bodies too, which this quad does not need.
        least = BLOOM_MARGIN if plan.bloom else 1.0
        reach = max(_largest(source, "EFFECT_bounds", {}), least)
        width, height = (side * reach / plan.cells[0]["reach"][0] for side in shader.meters)
        shader, tracks["reach"] = replace(shader, meters=(width, height)), np.array([reach])
        layer = replace(layer, size=shader.meters, growth=(1.0, _LARGEST))
    if not effect.on_screen:
        values = {**plan.values, **{k: rows.max() for k, rows in found.items() if k in plan.values}}
        is_rigid = take.mesh or shader.reads_exit  # A far view is drawn for a flat opening.
        surface, divisions = (layer.surface, 1) if is_rigid else with_relief(plan, shader, values)
        bodies = live_bodies(plan, shader, is_flat=not take.mesh)
        layer = replace(layer, surface=surface, divisions=divisions, bodies=bodies)
        layer = replace(layer, history_step=history_step(plan))
    known = {each.key: each for part in layer.shaders for each in part.parameters}
    return replace(layer, parameters={known[k]: _track(v) for k, v in tracks.items() if k in known})
