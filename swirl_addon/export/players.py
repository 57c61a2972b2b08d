"""The shaders that play a bake's maps.

An entry takes UV over one cell, with v up. `frame` is seconds times fps, from the sheet's first
cell; it wraps if the sheet loops. With clips the host keeps it from `first` up to
`first + frames`: the cell after a clip is always the right one to blend towards.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ..compiler.graph import Builder, Term
from ..compiler.program import Program, program_of
from ..compiler.targets.engine_source import Mips
from ..flipbook.maps import GRAY, STRIP
from ..flipbook.plan import Plan
from ..flipbook.run import Baked
from ..flipbook.settings import Alpha, Depth, Offer
from ..model.effect import MapType, Target
from ..model.parameters import ParamType
from ..model.textures import TextureKind
from .gates import gates_of
from .instance import eased, instance, with_instance
from .live import live, size_in_meters, with_files
from .shader import SCREEN, EngineShader, Parameter, Place, Play, along_keys, host
from .textures import ImageFile, Usage

_HOST_UNIFORMS = ("screen_uv", "uv_steps", "screen_steps", "texel")
_DISTORTION = Parameter(
    "distortion", "Distortion", "How far the scene is bent; 1 is as baked", (1.0,), slider=(0, 2)
)


_THROUGH_GRADIENT = (
    Parameter("intensity", "Intensity", "How many times brighter the strip's right end is",
              (1.0,), slider=(0.0, 32.0)),
    Parameter("channel", "Channel", "Of a packed texture: red, green, blue or alpha, from 0",
              (0.0,), ParamType.INT, (0.0, 3.0)),
)  # fmt: skip


def players_of(baked: Baked) -> list[EngineShader]:
    makers = {MapType.COLOR: flipbook, MapType.LAYERS: layers, MapType.DISTORTION: distortion}
    wanted = baked.maps if baked.plan.settings.offers(Offer.PLAYER) else ()
    return [make(baked) for name, make in makers.items() if name in wanted]


def shaders_of(baked: Baked) -> list[EngineShader]:
    is_live = Target.LIVE in baked.plan.effect.targets and baked.plan.settings.offers(Offer.LIVE)
    return [*players_of(baked), *([live(baked.plan)] if is_live else [])]


def has_sprite(baked: Baked) -> bool:
    return bool(baked.maps) and baked.plan.settings.offers(Offer.SPRITE)


def images_of(baked: Baked, used_by: Iterable[EngineShader] = ()) -> list[ImageFile]:
    """Every map, read by a shader or not, and each texture that one reads."""
    plan, settings, images = baked.plan, baked.plan.settings, []
    # Mips of an image that fills its cell would show the neighbors.
    mips = Mips.LOOKUP if plan.is_sprite and not settings.is_pixel_art else Mips.NONE
    for name, path in (
        baked.maps.items() if has_sprite(baked) or settings.offers(Offer.PLAYER) else ()
    ):
        sheet = plan.maps[name]
        label, file = name.replace("_", " ").title(), sheet.file(plan.name)
        image = ImageFile(name, label, file, Usage.MAP, sheet.grid.size, path)
        if name == MapType.COLOR:
            image = replace(image, usage=Usage.SHEET, is_straight=settings.alpha is Alpha.STRAIGHT)
            image = replace(image, is_compressed=settings.compress)
        if name in (MapType.COLOR, GRAY):
            image = replace(image, mips=mips, is_nearest=settings.is_pixel_art)
        image = replace(image, usage=Usage.STRIP) if name == STRIP else image
        images.append(replace(image, is_16_bit=sheet.depth is Depth.WORD))
    images += (image for shader in used_by for image in shader.images)
    return list({image.file: image for image in images}.values())


def flipbook(baked: Baked) -> EngineShader:
    """Blends frames: along the vectors if there are any."""
    return _player("flipbook", baked, _blending(baked))


def layers(baked: Baked) -> EngineShader:
    """Tone-mapped as the sheet is, without its bloom."""
    program, files = with_files(baked.plan)
    names = "lib/grade", "playback/frames", "playback/layers"
    shader = _player("layers", baked, program.with_sources("fx_play_layers", *names))
    return replace(shader, all_images=[*shader.all_images, *files])


def distortion(baked: Baked) -> EngineShader:
    program, zoom = _blending(baked).with_sources("fx_distortion", "playback/bend"), baked.plan.zoom
    program = program.with_textures(TextureKind.DATA, SCREEN).with_constants(u_zoom=zoom)
    shader = _player("distortion", baked, program, _DISTORTION)
    width, height = (round(side * zoom) for side in shader.pixels)
    return replace(
        shader, pixels=(width, height), meters=size_in_meters(baked.plan, (width, height))
    )


def particles(baked: Baked) -> EngineShader | None:
    """Plays the sheet once in a particle's life; a loop from a random frame."""
    if not baked.maps or not baked.plan.settings.offers(Offer.PLAYER):
        return None
    plan, shader = baked.plan, flipbook(baked)
    particle = host(shader.all_state["frame"].build, "particle")
    frame = particle[0] * (plan.settings.frames - 1)
    if plan.loop:
        frame = (particle[0] + particle[1]) * plan.settings.frames
    return replace(
        shader,
        id="particles",
        program=shader.program.with_constants(u_gate=0),
        all_state={**shader.all_state, "frame": frame},
        place=Place.PARTICLE,
    )


def sprite(baked: Baked) -> EngineShader:
    """Shows one texel that the engine's own sprite has sampled."""
    return _player(
        "sprite", baked, _blending(baked).with_sources("fx_sprite", "playback/play#sprite")
    )


def _blending(baked: Baked) -> Program:
    blend = "motion" if MapType.MOTION in baked.maps else "cross_fade"
    read = "read_gray" if GRAY in baked.maps else "read"
    names = ("color", "object", "sheet", "frames", f"play#{read}", f"play#{blend}", "play#flipbook")
    return program_of("fx_flipbook", "lib/tonemap", *(f"playback/{name}" for name in names))


def _player(name: str, baked: Baked, program: Program, *more: Parameter) -> EngineShader:
    plan, grid, build = baked.plan, baked.plan.grid, Builder()
    frames, directions = plan.settings.frames, plan.settings.directions
    constants = (plan.plain() if GRAY in plan.maps and name != "layers" else plan).constants
    parameters = (
        Parameter("auto_play", "Auto Play", "Repeat on the engine's clock, starting from Frame",
                  (1.0,), ParamType.BOOL),
        Parameter("fps", "Frames a Second", "The speed of Auto Play", (plan.fps,)),
        Parameter("frame", "Frame", "The frame to show; fractions blend",
                  (0.0,), slider=(0.0, float(frames))),
        Parameter("direction", "Direction", "Which of the views to show",
                  (0.0,), ParamType.INT, (0.0, directions - 1.0)),
        *more,
        *(_THROUGH_GRADIENT if GRAY in plan.maps and name != "layers" else ()),
    )  # fmt: skip
    own = instance(build, plan, is_surface=name != "sprite")
    state = {parameter.key: parameter.term(build) for parameter in parameters} | own.state
    # Auto Play repeats the clip that loops, or else the whole sheet.
    clip = next((clip for clip in plan.clips if clip.loop), plan.clips[0])
    playing = (state["frame"] + host(build, "time") * state["fps"]).apply("mod", clip.frames)
    state["frame"] = state["auto_play"].apply("select", playing + clip.first, state["frame"])
    state |= _driven(plan, state, own.terms)
    frame, constants = state["frame"], constants | ({} if plan.settings.clips else {"u_gate": 0})
    state |= {key: host(build, key) for key in _HOST_UNIFORMS}
    state["sheet"] = build.number(grid.columns, grid.rows, frames, plan.loop)
    state["first"] = state["direction"].apply("clamp", 0, directions - 1) * (
        frames * (directions > 1)
    )
    state |= {"cell_scale": build.number(*plan.cell_scale), "gain": build.number(2**plan.exposure)}
    for key, described in baked.sidecar["meta"]["swirl"]["maps"].items():
        state[f"{key}_texel"] = build.number(*(1 / side for side in plan.maps[key].grid.cell))
        if "zero" in described:
            state[f"{key}_vectors"] = build.number(described["zero"], described["strength"])
    tracks = {key: _track(plan, key, frame) for key, _ in program.uniforms if key not in state}
    program = with_instance(program, plan)
    program = program.with_uniforms(**{key: term.node.width for key, term in state.items()})
    return EngineShader(
        id=name,
        program=program.with_textures(TextureKind.DATA, *plan.maps).with_constants(**constants),
        all_state=tracks | state,
        all_parameters=[*parameters, *own.parameters],
        all_images=images_of(baked),
        pixels=grid.cell,
        meters=size_in_meters(plan, grid.cell),
        plays=_plays(plan),
    )


def _driven(plan: Plan, state: Mapping[str, Term], own: Mapping[str, Term]) -> dict[str, Term]:
    """The uniforms that a game object's script changes."""
    strength, progress, gates = own["ramps"][0], own["ramps"][2], gates_of(plan)
    clip = next((clip for clip in plan.clips if clip.loop), None)
    gate = one = progress.build.number(1)
    if gates:
        opening, closing = (progress * (end - start) + start for start, end in gates[:2])
        gate = own["closing"].apply("select", closing, opening)
    frame = (
        (own["clock"][0] * state["fps"]).apply("mod", clip.frames) + clip.first if clip else gate
    )
    return {
        "frame": own["driven"].apply("select", frame, state["frame"]),
        "gate_frame": gate,
        "gate": eased((one - progress) * 4),
        "modulate": state["modulate"] * one.joined(one, one, strength.apply("clamp", 0, 1)),
        "object_color": state["object_color"] * strength.apply("max", 1),
    }


def _track(plan: Plan, key: str, frame: Term) -> Term:
    """One of the effect's uniforms on any frame, so that a host has nothing else to animate."""
    whole = np.array([cell[key] for cell in plan.cells + plan.cells[: plan.loop]], float)
    halves = np.repeat(whole, 2, axis=0)[:-1]
    for index, (lead, near) in enumerate(plan.neighbors[: len(whole) - 1]):
        halves[2 * index + 1] = near[key] if lead > 0 else whole[index : index + 2].mean(axis=0)
    places, at = (
        np.arange(len(halves)) / 2,
        frame.apply("mod", len(plan.cells)) if plan.loop else frame,
    )
    first, *rest = (along_keys(at, places, part, 1e-3 * np.ptp(halves)) for part in halves.T)
    return first.joined(*rest)


def _plays(plan: Plan) -> dict[str, Play]:
    plays = {}
    for clip in () if plan.loop else plan.clips:
        end = min(clip.first + clip.frames, plan.settings.frames - 1)
        seconds, then = max(end - clip.first, 1) / plan.fps, {"open": "loop"}.get(clip.name)
        if plan.settings.clips:
            plays[clip.name] = Play("frame", clip.first, end, seconds, clip.loop, then)
        else:
            plays["play"] = Play("frame", clip.first, end, seconds)
    return plays
