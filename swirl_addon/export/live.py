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
from ..model.effect import Uniforms, uses_depth
from ..model.keyframes import Samples
from ..model.parameters import OPENED, ParamType, Role
from ..model.ramps import PROGRESS, RAMPS, Ramps
from ..model.textures import Pixels, Texture, TextureKind
from ..model.timeline import CLOCK, RAMP_SAMPLES, loop_at
from ..render.backend import Size
from .instance import SECTION, Instance, instance, with_instance
from .shader import (
    DEPTH,
    EXIT,
    SCREEN,
    EngineShader,
    Parameter,
    Place,
    Play,
    along_keys,
    host,
    parameter_of,
    type_of,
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
LOOP_CLOCK = "loop_clock"  # in a live shader's state: the time within the loop, and its length
_POST = "Post Processing"
_FROM_CAMERA = ("view_has_camera", "view_is_perspective", "view_focal", "view_pixel")


class _LiveRamps(NamedTuple):
    values: Samples  # of each of _RAMPS, at each of _PLACES
    resting: float  # the progress to show when nothing plays
    seconds: float | None  # how long the keyed animation lasts


def live(plan: Plan) -> EngineShader:
    effect, ramps, pixels = plan.effect, _live_ramps(plan), _pixels(plan)
    program, images = with_files(plan, pixels)
    parameters, build = _parameters(plan, ramps, pixels), Builder()
    own = instance(build, plan, is_surface=not effect.on_screen)
    anchored = effect.on_screen and plan.values["anchor"] == "object"
    place = Place.SCREEN if effect.on_screen else Place.SURFACE
    if anchored or plan.values.get("size_unit") == "world":
        place = Place.SCREEN_AT_OBJECT
    plays = {"play": Play("progress", 0.0, 1.0, ramps.seconds, plan.loop)} if ramps.seconds else {}
    if plan.settings.clips:
        seconds = plan.clips[0].frames / plan.fps
        plays["open"] = Play("progress", 0.0, 1.0, seconds, next="loop")
        plays["loop"] = Play("progress", 1.0, 1.0, plan.duration, loop=True)
        plays["close"] = Play("progress", 1.0, 0.0, seconds)
    return EngineShader(
        id="live",
        program=_program(plan, program),
        all_state=_state(build, plan, ramps, parameters, own),
        all_parameters=[*parameters, *own.parameters],
        all_images=images,
        place=place,
        multiplies=plan.values.get("blend") == "multiply",
        behind_nearer=not effect.on_screen or uses_depth(plan.values),
        pixels=plan.inner_size,
        meters=size_in_meters(plan, plan.inner_size),
        plays=plays,
        period=ramps.seconds or _loop_seconds(plan),
    )


def lead_of(rate: str) -> str:
    """Names the parameter that holds how far a keyed speed is ahead of a steady one."""
    return f"object_{rate}_lead"


def _loop_seconds(plan: Plan) -> float | None:
    values = plan.values
    return values["loop_length"] / values[CLOCK] if values["loop"] and values[CLOCK] > 0 else None


def linked(plan: Plan) -> EngineShader | None:
    """As a portal with an exit, if the effect can have one."""
    key = plan.effect.roles.get(Role.DESTINATION)
    if not key or plan.values["blend"] == "multiply":
        return None
    shader = live(replace(plan, values={**plan.values, key: "exit", "use_stand_in": False}))
    program = shader.program.with_sources("fx_live_linked", "playback/live#linked")
    program = program.with_textures(TextureKind.DATA, EXIT).with_constants(u_has_exit=1)
    own_rays = {"ray": shader.all_state["ray"].build.number(1, 0, 0)}
    state = {**shader.all_state, **own_rays}
    return replace(shader, id="pair", program=program, all_state=state)


def unit_in_meters(plan: Plan) -> float:
    """Of a screen effect, so that it is as large as its sheet."""
    return plan.cells[0]["view_scale"][0] * size_in_meters(plan, plan.inner_size)[1]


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
    shared = program_of("", "lib/tonemap", "playback/color", "playback/object")
    sources, aliases = [*shared.sources], [*linked.aliases]
    readers = {effect.frame_key: "screen", effect.roles.get(Role.FAR_SIDE): "far_side"}
    for key in (
        texture.key for texture in effect.textures if texture.kind is not TextureKind.NOISE
    ):
        reader = readers.get(key, "image")
        sources.append(shaders.load(f"playback/live#read_{reader}").for_texture(key))
        aliases += [(f"t_{key}", f"fx_{key}_at"), (f"t_{key}_stored", f"t_{key}")]
    # Folded in, so that what only Blender's world would use is left out.
    extra = {**effect.extra_uniforms, "sky_stars": (-1.0,)}.items()
    at_rest = {f"u_{k}": v[0] for k, v in extra if len(v) == 1 and k not in _FROM_CAMERA}
    gains = {f"FX_{texture.key}_GAIN": gain_of(image) for texture, image in pixels.items()}
    program = replace(linked, sources=(*sources, *linked.sources[1:]), aliases=tuple(aliases))
    files = [image_of(t, plan.name, image, effect.on_screen) for t, image in pixels.items()]
    return with_instance(program, plan).with_constants(**gains, **at_rest), files


def _program(plan: Plan, effect: Program) -> Program:
    kind = plan.effect.kind
    program = (
        effect.with_sources(f"fx_live_{kind}", f"playback/live#{kind}")
        .with_uniforms(exposure_gain=1, tone_map=1)
        .with_textures(TextureKind.DATA, SCREEN)
        .with_constants(**plan.constants)
    )
    if plan.effect.on_screen and uses_depth(plan.values):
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
    found += [
        Parameter(lead_of(rate.key), f"{rate.label} Lead", "What its keys add", (0.0,),
                  section=SECTION)
        for rate in effect.rates if rate.key in plan.timeline.integrals
    ]  # fmt: skip
    measured = {
        k: v for texture, image in pixels.items() for k, v in texture.measured(image).items()
    }
    for key in (key for key in effect.derived if key not in effect.extra_uniforms):
        default, label = tuple(measured.get(key, plan.cells[0][key])), key.replace("_", " ").title()
        tooltip = _TIPS.get(key.rpartition("_")[2], label)
        found.append(Parameter(key, label, tooltip, default, type_of(default), section="Advanced"))
    return found


def _state(
    build: Builder, plan: Plan, ramps: _LiveRamps, parameters: Sequence[Parameter], own: Instance
) -> dict[str, Term]:
    """The uniforms, from the material's parameters and the engine's clock and camera."""
    effect, driven = plan.effect, own.terms["driven"]
    found = {parameter.key: parameter.term(build) for parameter in parameters} | own.state
    found |= {key: build.number(*rest) for key, rest in effect.extra_uniforms.items()}
    found["exposure_gain"] = (found["exposure"] * math.log(2)).apply("exp")
    time, progress = host(build, "time"), found["progress"]
    if ramps.seconds:
        playing = (time / found["ramp_seconds"].apply("max", 0.001)).apply("fract")
        progress = progress.apply("mix", playing, found["auto_play"])
    for index, (key, values) in enumerate(zip(_RAMPS, ramps.values, strict=True)):
        by_progress = along_keys(progress, _PLACES, values, _TOLERANCE)
        found[key] = driven.apply("select", own.terms["ramps"][index], by_progress)
    if "reach" in found:  # the script makes the quad larger while the radius overshoots
        found["reach"] *= own.terms["ramps"][1].apply("max", 1)
    time = driven.apply("select", own.terms["clock"][0], time * found[CLOCK])
    length, loops = (
        clamped(effect, "loop_length", found.__getitem__),
        build.number(plan.values["loop"]),
    )
    origin, length, found["loop_phase"] = loop_at(time, found["phase"], length, loops)
    for rate in effect.rates:
        speed, zero = found[rate.key], build.number(0)
        traveled = speed * (time - origin) + found.get(lead_of(rate.key), zero)
        found[f"{rate.key}_phase"] = traveled.joined(zero, speed * length)
    found[LOOP_CLOCK] = (time - origin).joined(length)
    found |= _placement(plan, driven) if effect.on_screen else {"slope": host(build, "slope")}
    return {key: clamped(effect, key, found.__getitem__) for key in found}


def _placement(plan: Plan, driven: Term) -> dict[str, Term]:
    """As camera.glsl, from where the engine projects the object. A game object has a size in the
    world and is seen by the game's camera."""
    build = driven.build
    one, size, origin = build.number(1), host(build, "screen_size"), host(build, "origin")
    scale = {"frame": one, "pixels": one / size[1], "world": origin[2]}[plan.values["size_unit"]]
    if plan.values["anchor"] == "object" and plan.values["size_unit"] != "world":
        scale *= build.number(0).apply("less", origin[2])
        scale = driven.apply("select", origin[2] * unit_in_meters(plan), scale)
    focal = host(build, "focal") * driven * (plan.values["anchor"] == "object")
    is_perspective = build.number(0).apply("less", focal)
    camera = (
        build.number(0).apply("less", focal.apply("abs")),
        is_perspective,
        is_perspective.apply("select", focal, 1),
        one / size[1],
    )
    return {
        **dict(zip(_FROM_CAMERA, camera, strict=True)),
        **{"view_pole": host(build, "pole"), "view_meridian": host(build, "meridian")},
        "aspect": size[0] / size[1],
        f"{plan.effect.frame_key}_texel": one / size,
        "view_center": origin[0].joined(origin[1]),
        "view_scale": scale,
        **dict.fromkeys(
            ("view_depth", "view_eye"), one / host(build, "nearness").apply("max", 1e-9)
        ),
        **{"depth_terms": build.number(*INVERSE), "depth_step": build.number(0, 0)},
    }
