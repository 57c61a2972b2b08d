"""A game object: layers of effects on one timeline, which every engine's script plays alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..flipbook.plan import Plan
from ..model.bodies import bodies_of
from ..model.bodies.base import ELEVATION
from ..model.curves import Curve
from ..model.keyframes import bezier_keys
from ..model.parameters import Value
from ..model.ramps import LEVEL, Beat, Ramps, opening_curves
from ..model.timeline import steady
from .cues import Cues, cues_of
from .folder import plain_name
from .instance import own_color, soft_fade_of
from .layers import Layer, Source, layer_of, light_of, pace_of, rounded
from .open_close import open_close_of
from .shader import EngineShader
from .takes import Take, frames_between, ramp_row, scales_of, take_of, without_scale
from .textures import ImageFile

Keys = list[tuple[float, float, float, float]]  # progress, value, the slopes before and after
_WHITE = (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class GameObject:
    """Its times are seconds on its timeline, which starts at 0."""

    layers: Sequence[Layer]
    step: float  # from one row of a track to the next
    hold: float  # Here it is fully open.
    release: float  # Here it starts to close.
    duration: float
    play_end: float  # `play()` ends here. That is `hold` for a sheet that has no closing.
    # These are where the object's settings start.
    time_scale: float
    color: tuple[float, ...]  # linear
    light_energy: float
    floor_below: float
    soft_fade: float
    # A single effect has its strength and radius curves, if they alone open and close it.
    curves: tuple[Keys, Keys] | None = None
    source: str = "layers"  # For a single effect this is "sheet" or "live".
    suffix: str = ""  # of its files' names; the main object has none

    @property
    def images(self) -> list[ImageFile]:
        shaders = (shader for layer in self.layers for shader in layer.shaders)
        return list({image.file: image for shader in shaders for image in shader.images}.values())

    @property
    def size(self) -> tuple[float, float]:
        """The width and the height of its largest layer while it is open, in meters."""
        row = round(self.hold / self.step)
        scales = (layer.tracks["scale"] for layer in self.layers)
        held = (np.abs(track[min(row, len(track) - 1), :2]) for track in scales)
        sizes = [scale * layer.size for scale, layer in zip(held, self.layers, strict=True)]
        width, height = rounded(max(sizes, key=np.prod))
        return width, height

    def settings(self) -> dict[str, Value]:
        return {
            "open_seconds": self.hold,
            "close_seconds": rounded([self.duration - self.release])[0],
            "time_scale": self.time_scale,
            "light_energy": self.light_energy,
            "floor_below": self.floor_below,
            "soft_fade": self.soft_fade,
        }

    def described(self) -> dict[str, Value]:
        """The numbers that are the same for every engine."""
        first, last = (round(time / self.step) for time in (self.hold, self.release))
        groups = (group for each in self.layers for group in (each.tracks, each.parameters))
        tracks = (track for group in groups for track in group.values())
        middles = [track[first : last + 1] for track in tracks if len(track) > 1]
        times = ("step", "hold", "release", "duration", "play_end")
        return {
            **{key: getattr(self, key) for key in times},
            "is_still": all(np.ptp(middle, axis=0).max() < 1e-3 for middle in middles),
            # A middle that ends elsewhere than it began plays once, and waits at its end.
            "loops": last > first and all(np.allclose(m[0], m[-1], atol=0.01) for m in middles),
        }


def object_of(sources: Sequence[Source], time_scale: float = 1.0) -> GameObject:
    """Each take's matrices are already within the object."""
    cues, step = _cues(sources), sources[0].take.step
    lights = [light_of(source) for source in sources]
    energy = round(float(np.max(lights)), 2)
    # With no lamp, the first layer takes any light that the game asks for.
    shares = [light / energy if energy else light + (n == 0) for n, light in enumerate(lights)]
    floors = [source.take.floor for source in sources if source.take.floor is not None]
    marks = (cues.hold, cues.release, cues.last + cues.after)
    hold, release, duration = rounded([cues.on_timeline(mark) * step for mark in marks])
    return GameObject(
        [layer_of(s, cues, time_scale, share) for s, share in zip(sources, shares, strict=True)],
        *(step, hold, release, duration, duration),
        time_scale,
        own_color(sources[0].plan) if len(sources) == 1 else _WHITE,
        energy,
        rounded([-min(floors, default=0.0)])[0],
        soft_fade_of(sources[0].plan),
    )


def _cues(sources: Sequence[Source]) -> Cues:
    return cues_of([(source.plan.effect, source.take) for source in sources])


def player_among(plan: Plan, offered: Sequence[EngineShader]) -> EngineShader | None:
    """The shader that an object plays the plan's sheet with."""
    players = [kind.player for kind in plan.map_types if kind.player and kind.player.suits_objects]
    return next((shader for shader in offered if shader.id == players[-1].id), None)


def objects_of(plan: Plan, offered: Sequence[EngineShader], take: Take) -> list[GameObject]:
    """The objects of a single effect, of which the main one comes first. A sheet is cheaper, but
    only a live shader bends the whole view."""
    found = []
    if player := player_among(plan, offered):
        found.append(_sheet(plan, player, take))
    if live := next((shader for shader in offered if shader.id == "live"), None):
        found.append(live_object(plan, live, take))
    if plan.effect.on_screen:
        found.reverse()
    return [*found[:1], *(replace(other, suffix=f"_{other.source}") for other in found[1:])]


def live_object(plan: Plan, shader: EngineShader, take: Take) -> GameObject:
    if not np.ptp(
        take.ramps, axis=0
    ).any():  # A Progress with no keys is only the artist's preview.
        take = _held_open(take, take.curves)
    return replace(_single(Source(plan.name, plan, shader, take)), source="live")


def _held_open(take: Take, curves: Ramps) -> Take:
    ramps = np.tile(ramp_row(curves.at(1.0)), (len(take.frames), 1))
    return replace(take, curves=curves, ramps=ramps)


def _single(source: Source) -> GameObject:
    """It stands upright at the object's origin while it is open, whatever its place in Blender."""
    plan, take, cues = source.plan, source.take, _cues([source])
    held = take.matrices[cues.hold][None]
    floors = [plan.values[body.floor_key] for body in bodies_of(plan.values) if body.floor_key]
    floor = (min(floors, default=0.0) - ELEVATION) * abs(scales_of(held)[0, 1])
    take = replace(take, matrices=np.linalg.inv(without_scale(held)) @ take.matrices, floor=floor)
    made = object_of(
        [source._replace(name=plain_name(source.name), take=take)], pace_of(source, cues)
    )
    return replace(made, curves=_curves(made, take.curves))


@lru_cache(maxsize=8)
def _keys(curve: Curve) -> Keys:
    before, key, after = bezier_keys(curve, np.linspace(0, 1, 101), 0.004).transpose(1, 2, 0)
    slopes = ((end[1] - key[1]) / (end[0] - key[0]) for end in (before, after))
    return [(x, y, a, b) for x, y, a, b in np.round([*key, *slopes], 4).T.tolist()]


def _curves(item: GameObject, ramps: Ramps) -> tuple[Keys, Keys] | None:
    found = item.layers[0].tracks["ramps"]
    times = (0, item.hold, item.release + 1e-9, item.duration)
    progress = np.interp(np.arange(len(found)) * item.step, times, (0, 1, 1, 0))
    expected = np.array([ramp_row(ramps.at(each)) for each in progress])
    if not np.allclose(found[1:-1, :3], expected[1:-1].clip(0), atol=0.005):
        return None
    strength, radius = ramps.of(Beat.OPEN)
    return _keys(strength), _keys(radius)


def _sheet(plan: Plan, shader: EngineShader, take: Take) -> GameObject:
    """What the sheet holds of the effect's keys is not played a second time."""
    spans, growing = open_close_of(plan), Ramps(*opening_curves(is_drawn=False))
    held = take.frames[cues_of([(plan.effect, take)]).hold]
    still = steady(plan.effect, plan.values)
    if spans is None:
        own = replace(take, values=take_of(still, take.frames).values)
        if np.ptp(take.ramps, axis=0).any():
            own = _placed(take_of(still), take, held)
        return replace(_single(Source(plan.name, plan, shader, _held_open(own, growing))),
                       source="sheet")  # fmt: skip
    opening, closing = (max(abs(end - start), 1) for start, end in (spans.opening, spans.closing))
    curves = Ramps(*LEVEL) if spans.starts_empty or spans.is_plain else growing
    keys = [(0, 0), (opening, 1), (opening + closing, 0)]
    timeline = replace(still, fps=plan.fps).following(curves, keys)
    own = take_of(timeline, frames_between(0, opening + closing))
    follows_keys = not plan.settings.clips and spans.opening[0] == 0
    own = _placed(own, take, plan.first + plan.step * own.frames if follows_keys else held)
    made = replace(_single(Source(plan.name, plan, shader, own)), source="sheet")
    return replace(made, play_end=made.hold) if spans.is_plain else made


def _placed(own: Take, take: Take, frames: Value) -> Take:
    """Gives `own` where `take` stands on those frames."""
    places = np.interp(frames, take.frames, np.arange(len(take.frames)))
    nearest = np.broadcast_to(np.rint(places).astype(int), len(own.frames))
    return replace(own, matrices=take.matrices[nearest])
