"""The effect itself as a shader, with the artist's values as its defaults."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .. import shaders
from ..compiler.graph import Builder, Term
from ..compiler.linking import INVERSE, clamped, link, with_depth
from ..compiler.program import Program, program_of
from ..flipbook.plan import Plan
from ..flipbook.settings import ROWS
from ..model.effect import Uniforms, is_gradual, uses_depth
from ..model.keyframes import Samples
from ..model.parameters import OPENED, ParamType
from ..model.ramps import PROGRESS, RAMPS, Ramps
from ..model.textures import Pixels, Texture, TextureKind
from ..model.timeline import CLOCK, RAMP_SAMPLES, loop_at
from ..render.backend import Size
from .shader import (
    COLOR_UNIFORMS,
    DEPTH,
    SCREEN,
    EngineShader,
    Parameter,
    Place,
    Play,
    along_keys,
    host,
    parameter_of,
)
from .textures import ImageFile, gain_of, image_of

_TIPS = {
    "mean": "The texture's average; change it when you change the texture",
    "texel": "One over the texture's width and height in pixels",
    "aspect": "Width over height of the surface, so that circles stay round",
    "reach": "How many default sizes the surface spans; larger makes the effect smaller",
}
_RAMPS = (*RAMPS, OPENED)
_PLACES = np.linspace(0, 1, RAMP_SAMPLES)
_TOLERANCE = 0.003
_POST = "Post Processing"


class _LiveRamps(NamedTuple):
    values: Samples  # of each of _RAMPS, at each of _PLACES
    resting: float  # the progress to show when nothing plays
    seconds: float | None  # how long the keyed animation lasts


def live(plan: Plan) -> EngineShader:
    effect, ramps, pixels = plan.effect, _live_ramps(plan), _pixels(plan)
    program, images = with_files(plan, pixels)
    parameters = _parameters(plan, ramps, pixels)
    anchored = effect.on_screen and plan.values["anchor"] == "object"
    place = Place.SCREEN if effect.on_screen else Place.SURFACE
    if anchored or plan.values.get("size_unit") == "world":
        place = Place.SCREEN_AT_OBJECT
    play = ramps.seconds and Play("progress", 0.0, 1.0, ramps.seconds, plan.loop)
    return EngineShader(
        id="live",
        program=_program(plan, program),
        all_state=_state(plan, ramps, parameters),
        all_parameters=parameters,
        all_images=images,
        place=place,
        multiplies=plan.values.get("blend") == "multiply",
        behind_nearer=not effect.on_screen or uses_depth(plan.values),
        pixels=plan.inner_size,
        meters=size_in_meters(plan, plan.inner_size),
        plays={"play": play} if play else {},
    )


def size_in_meters(plan: Plan, pixels: Size) -> tuple[float, float]:
    """Of a quad that shows this much of a cell, with the effect as large as in Blender."""
    pixel = plan.effect.size * plan.cells[0].get("reach", (1.0,))[0] / min(plan.inner_size)
    if plan.values.get("size_unit") == "world":
        pixel = 1 / (max(plan.cells[0]["view_scale"][0], 1e-6) * plan.inner_size[1])
    return pixels[0] * pixel, pixels[1] * pixel


def _pixels(plan: Plan) -> dict[Texture, Pixels]:
    """At full size, since a shader is not bound to a cell."""
    own = (texture for texture in plan.effect.textures if texture.key != plan.effect.frame_key)
    return {t: t.pixels(plan.values, plan.source.images.get(t.key)) for t in own}


def with_files(
    plan: Plan, pixels: Mapping[Texture, Pixels] | None = None
) -> tuple[Program, list[ImageFile]]:
    """The effect as it reads an engine's files or its screen, and those files."""
    effect, linked, pixels = plan.effect, link(plan.effect, plan.options), pixels or _pixels(plan)
    sources, aliases = [*program_of("", "lib/tonemap", "playback/color").sources], [*linked.aliases]
    for key in (
        texture.key for texture in effect.textures if texture.kind is not TextureKind.NOISE
    ):
        reader = "screen" if key == effect.frame_key else "image"
        sources.append(shaders.load(f"playback/live#read_{reader}").for_texture(key))
        aliases += [(f"t_{key}", f"fx_{key}_at"), (f"t_{key}_stored", f"t_{key}")]
    # Folded in, so that what only Blender's camera and world would use is left out.
    at_rest = {f"u_{k}": rest[0] for k, rest in effect.extra_uniforms.items() if len(rest) == 1}
    gains = {f"FX_{texture.key}_GAIN": gain_of(image) for texture, image in pixels.items()}
    program = replace(linked, sources=(*sources, *linked.sources[1:]), aliases=tuple(aliases))
    files = [image_of(t, plan.name, image, effect.on_screen) for t, image in pixels.items()]
    return program.with_constants(**gains, **at_rest), files


def _program(plan: Plan, effect: Program) -> Program:
    kind = plan.effect.kind
    program = (
        effect.with_sources(f"fx_live_{kind}", f"playback/live#{kind}")
        .with_uniforms(**COLOR_UNIFORMS, exposure_gain=1, tone_map=1)
        .with_textures(TextureKind.DATA, SCREEN)
        .with_constants(**plan.constants)
    )
    if is_gradual(plan.values):
        program = with_depth(program).with_aliases(t_nearest=f"t_{DEPTH}")
        return program.with_sources("fx_live_gradual", "playback/live#gradual")
    return program


def _live_ramps(plan: Plan) -> _LiveRamps:
    """Progress runs over the keyed animation, or without one along the effect's curves.
    Clips are for a game that opens and closes the effect when it likes, so they count as none."""
    timeline = plan.timeline
    if timeline.ramped_range and not plan.settings.clips:
        first, last = timeline.ramped_range
        values = _values(timeline.state(frame)[1] for frame in timeline.ramp_frames())
        rest, seconds = _values([{}]), (last - first) / timeline.fps
    else:
        values = _along(timeline.ramps)
        rest, seconds = _values([timeline.state(timeline.start)[1]]), None
    misses = np.abs(values - rest).sum(axis=1)
    return _LiveRamps(values.T, float(_PLACES[misses <= misses.min() + 1e-6][-1]), seconds)


def _values(states: Iterable[Uniforms]) -> Samples:
    return np.array([[state.get(key, (1.0,))[0] for key in _RAMPS] for state in states])


@lru_cache(maxsize=1)
def _along(ramps: Ramps) -> Samples:
    """Each engine asks for the same."""
    return _values(map(ramps.at, _PLACES))


def _parameters(plan: Plan, ramps: _LiveRamps, pixels: Mapping[Texture, Pixels]) -> list[Parameter]:
    effect, found = plan.effect, [parameter_of(PROGRESS, ramps.resting)]
    if ramps.seconds:
        found += [
            Parameter("auto_play", "Auto Play", "Repeat the ramps, in place of Progress",
                      (1.0,), ParamType.BOOL),
            Parameter("ramp_seconds", "Ramp Seconds", "How long Auto Play takes", (ramps.seconds,)),
        ]  # fmt: skip
    numbers = (p for p in effect.params if p.keyable or p in effect.shader_params)
    found += [parameter_of(p, plan.values[p.key]) for p in numbers]
    found += [
        replace(parameter_of(ROWS["exposure"], plan.exposure), section=_POST),
        Parameter("tone_map", "Tone Map", "Turn off to leave highlights to the engine's own glow",
                  (float(not plan.settings.is_hdr),), ParamType.BOOL, section=_POST),
    ]  # fmt: skip
    measured = {
        k: v for texture, image in pixels.items() for k, v in texture.measured(image).items()
    }
    for key in (key for key in effect.derived if key not in effect.extra_uniforms):
        default, label = tuple(measured.get(key, plan.cells[0][key])), key.replace("_", " ").title()
        kind, tooltip = (
            ParamType.VECTOR if default[1:] else ParamType.FLOAT,
            _TIPS.get(key.rpartition("_")[2], label),
        )
        found.append(Parameter(key, label, tooltip, default, kind, section="Advanced"))
    return found


def _state(plan: Plan, ramps: _LiveRamps, parameters: Sequence[Parameter]) -> dict[str, Term]:
    """The uniforms, from the material's parameters and the engine's clock and camera."""
    build, effect = Builder(), plan.effect
    found = {parameter.key: parameter.term(build) for parameter in parameters}
    found |= {key: host(build, key) for key in COLOR_UNIFORMS}
    found |= {key: build.number(*rest) for key, rest in effect.extra_uniforms.items()}
    found["exposure_gain"] = (found["exposure"] * math.log(2)).apply("exp")
    time, progress = host(build, "time"), found["progress"]
    if ramps.seconds:
        playing = (time / found["ramp_seconds"].apply("max", 0.001)).apply("fract")
        progress = progress.apply("mix", playing, found["auto_play"])
    for key, values in zip(_RAMPS, ramps.values, strict=True):
        found[key] = along_keys(progress, _PLACES, values, _TOLERANCE)
    time *= found[CLOCK]
    length, loops = (
        clamped(effect, "loop_length", found.__getitem__),
        build.number(plan.values["loop"]),
    )
    origin, length, found["loop_phase"] = loop_at(time, found["phase"], length, loops)
    for rate in effect.rates:
        found[f"{rate.key}_phase"] = found[rate.key] * (time - origin).joined(
            build.number(0), length
        )
    found |= _placement(build, plan) if effect.on_screen else {"slope": host(build, "slope")}
    return {key: clamped(effect, key, found.__getitem__) for key in found}


def _placement(build: Builder, plan: Plan) -> dict[str, Term]:
    """As camera.glsl, from where the engine projects the object."""
    one, size, origin = build.number(1), host(build, "screen_size"), host(build, "origin")
    scale = {"frame": one, "pixels": one / size[1], "world": origin[2]}[plan.values["size_unit"]]
    if plan.values["anchor"] == "object" and plan.values["size_unit"] != "world":
        scale *= build.number(0).apply("less", origin[2])
    return {
        "aspect": size[0] / size[1],
        f"{plan.effect.frame_key}_texel": one / size,
        "view_center": origin[0].joined(origin[1]),
        "view_scale": scale,
        **dict.fromkeys(
            ("view_depth", "view_eye"), one / host(build, "nearness").apply("max", 1e-9)
        ),
        **{"depth_terms": build.number(*INVERSE), "depth_step": build.number(0, 0)},
    }
