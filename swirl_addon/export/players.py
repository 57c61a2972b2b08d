"""The shaders that play a bake's maps.

An entry takes UV over one cell, with v up. `frame` is seconds times fps, from the sheet's first
cell; it wraps if the sheet loops. With clips the host keeps it from `first` up to
`first + frames`: the cell after a clip is always the right one to blend towards.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..compiler.graph import Builder, Term
from ..compiler.program import Program, program_of
from ..compiler.targets.engine_source import Mips
from ..flipbook.maps.base import Content, Player
from ..flipbook.plan import Plan
from ..flipbook.run import Baked
from ..flipbook.settings import Alpha, Depth, Offer
from ..flipbook.sheets import Sheet, shown_among
from ..flipbook.timing import Clip
from ..model.parameters import ParamType
from ..model.textures import TextureKind
from .growth import growth
from .instance import SOFT_FADE, eased, instance, with_instance
from .live import size_in_meters, with_files
from .open_close import open_close_of
from .shader import (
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
from .textures import ImageFile, Usage

_HOST_UNIFORMS = ("screen_uv", "uv_steps", "screen_steps", "texel")
_SPRITE = Player("sprite", "fx_sprite", ("playback/play#sprite",))


def players_of(baked: Baked) -> list[EngineShader]:
    """The player of each map that has one."""
    if not baked.maps or not baked.plan.settings.offers(Offer.PLAYER):
        return []
    return [_shader(kind.player, baked) for kind in baked.plan.map_types if kind.player]


def has_sprite(baked: Baked) -> bool:
    return bool(baked.maps) and baked.plan.settings.offers(Offer.SPRITE)


def images_of(baked: Baked, used_by: Iterable[EngineShader] = ()) -> list[ImageFile]:
    """Every sheet, read by a shader or not, and each texture that one reads."""
    plan, images = baked.plan, []
    if has_sprite(baked) or plan.settings.offers(Offer.PLAYER):
        images = [_image(plan, plan.maps[name], path) for name, path in baked.maps.items()]
    images += (image for shader in used_by for image in shader.images)
    return list({image.file: image for image in images}.values())


def _texture_key(sheet: str) -> str:
    """The level's own depth has the name that a depth map would get."""
    return f"{sheet}_map" if sheet == DEPTH else sheet


def _image(plan: Plan, sheet: Sheet, path: Path) -> ImageFile:
    settings, key = plan.settings, _texture_key(sheet.name)
    label = key.replace("_", " ").title()
    image = ImageFile(key, label, sheet.file(plan.name), Usage.MAP, sheet.grid.size, path)
    if sheet.spec.content is Content.COLOR and sheet.spec.table_size:
        image = replace(image, usage=Usage.STRIP)
    elif sheet.spec.content is Content.COLOR:
        is_straight = settings.alpha is Alpha.STRAIGHT
        image = replace(
            image, usage=Usage.SHEET, is_straight=is_straight, is_compressed=settings.compress
        )
    if sheet.spec.is_shown:
        # Mips of an image that fills its cell would show the neighbors.
        mips = Mips.LOOKUP if plan.is_sprite and not settings.is_pixel_art else Mips.NONE
        image = replace(image, mips=mips, is_nearest=settings.is_pixel_art)
    return replace(image, is_16_bit=sheet.depth is Depth.WORD)


def particles(baked: Baked) -> EngineShader | None:
    """Plays the sheet once in a particle's life. Of a loop or of clips it plays the loop alone,
    from a random frame."""
    plan, players = baked.plan, [kind.player for kind in baked.plan.map_types if kind.player]
    if not baked.maps or not plan.settings.offers(Offer.PLAYER):
        return None
    shader = _shader(next((each for each in players if each.is_lit), players[0]), baked)
    particle = host(shader.all_state["frame"].build, "particle")
    frame = particle[0] * (plan.settings.frames - 1)
    if (clip := repeated_clip(plan)).loop:
        frame = (particle[0] + particle[1]).apply("fract") * clip.frames + clip.first
    return replace(
        shader,
        id="particles",
        program=shader.program.with_constants(u_edge_share=0),
        all_state={**shader.all_state, "frame": frame, "growth": growth(plan, frame, frame)},
        place=Place.PARTICLE,
        plays={},
    )


def sprite(baked: Baked) -> EngineShader:
    """Shows one texel that the engine's own sprite has sampled."""
    return _shader(_SPRITE, baked)


def _steps(plan: Plan) -> dict[str, str]:
    """The GLSL for each step of playback, as the last map that has one says."""
    return {step: source for kind in plan.map_types for step, source in kind.playback_steps.items()}


def _blending(plan: Plan) -> Program:
    """Reads the sheet that is shown, and blends between its frames, as the maps say."""
    steps = _steps(plan)
    common = [f"playback/{name}" for name in ("color", "object", "sheet", "frames")]
    own = steps["read"], steps["blend"], "playback/play#flipbook"
    return program_of("", "lib/tonemap", *common, *own)


def _shader(player: Player, baked: Baked) -> EngineShader:
    plan, rows = baked.plan, list(player.parameters)
    images, constants, (width, height) = images_of(baked), plan.constants, plan.grid.cell
    relief = ""
    if player.shades_effect:
        program, textures = with_files(plan)
        images += textures
    else:
        program = _blending(plan)
        rows += (row for kind in plan.map_types for row in kind.playback_parameters)
        if shown_among(plan.maps) is not plan.sheet:  # it was made from the plain color
            constants = plan.plain().constants
        if player is not _SPRITE and (source := _steps(plan).get("relief")):
            program, relief = program.with_sources("", source), "fx_relief"
    program = program.with_sources(player.entry, *(_steps(plan).get(s, s) for s in player.sources))
    if player.bends_screen:
        program = program.with_textures(TextureKind.DATA, SCREEN).with_constants(u_zoom=plan.zoom)
        width, height = round(width * plan.zoom), round(height * plan.zoom)
    if not plan.settings.clips:
        constants["u_edge_share"] = 0
    more = [parameter_of(row, row.default) for row in rows]
    state, parameters = _state(baked, more, is_surface=player is not _SPRITE)
    # What the player does not set is the effect's own, and follows the frame.
    tracks = {
        key: _track(plan, key, state["frame"]) for key, _ in program.uniforms if key not in state
    }
    program = with_instance(program, plan)
    program = program.with_uniforms(**{key: term.node.width for key, term in state.items()})
    program = program.with_textures(TextureKind.DATA, *map(_texture_key, plan.maps))
    return EngineShader(
        id=player.id,
        program=program.with_constants(**constants),
        all_state=tracks | state,
        all_parameters=parameters,
        all_images=images,
        pixels=(width, height),
        meters=size_in_meters(plan, (width, height)),
        plays=_plays(plan),
        period=repeated_clip(plan).frames / plan.fps,
        relief=relief,
    )


def _state(
    baked: Baked, more: Iterable[Parameter], is_surface: bool
) -> tuple[dict[str, Term], list[Parameter]]:
    """A player's uniforms, and the parameters that they follow from."""
    plan, grid, build = baked.plan, baked.plan.grid, Builder()
    frames, directions = plan.settings.frames, plan.settings.directions
    parameters = (
        Parameter("auto_play", "Auto Play", "Repeat on the engine's clock, starting from Frame",
                  (1.0,), ParamType.BOOL),
        Parameter("fps", "Frames a Second", "The speed of Auto Play", (plan.fps,)),
        Parameter("frame", "Frame", "The frame to show; fractions blend",
                  (0.0,), slider=(0.0, float(frames))),
        Parameter("direction", "Direction", "Which of the views to show",
                  (0.0,), ParamType.INT, (0.0, directions - 1.0)),
        *more,
    )  # fmt: skip
    own = instance(build, plan, is_surface)
    state = {parameter.key: parameter.term(build) for parameter in parameters} | own.state
    clip = repeated_clip(plan)
    playing = (state["frame"] + host(build, "time") * state["fps"]).apply("mod", clip.frames)
    state["frame"] = state["auto_play"].apply("select", playing + clip.first, state["frame"])
    state |= _driven(plan, state, own.terms)
    state["growth"] = growth(plan, state["frame"], state["edge_frame"])
    state |= {key: host(build, key) for key in _HOST_UNIFORMS}
    state["sheet"] = build.number(grid.columns, grid.rows, frames, plan.loop)
    per_direction = frames if directions > 1 else 0  # with 0, Direction is compiled away
    state["first"] = state["direction"].apply("clamp", 0, directions - 1) * per_direction
    state |= {"cell_scale": build.number(*plan.cell_scale), "gain": build.number(2**plan.exposure)}
    state["cell_meters"] = build.number(size_in_meters(plan, grid.cell)[0])
    state["soft_fade"] = SOFT_FADE.term(build)
    for key, described in baked.sidecar["meta"]["swirl"]["maps"].items():
        state[f"{key}_texel"] = build.number(*(1 / side for side in plan.maps[key].grid.cell))
        if "zero" in described:
            state[f"{key}_vectors"] = build.number(described["zero"], described["strength"])
        for name in described.keys() & {"strength", "emission"}:
            state[f"{key}_{name}"] = build.number(*np.ravel(described[name]).tolist())
    return state, [*parameters, *own.parameters]


def repeated_clip(plan: Plan) -> Clip:
    """What Auto Play repeats: the clip that loops, or else the whole sheet."""
    return next((clip for clip in plan.clips if clip.loop), plan.clips[0])


def _driven(plan: Plan, state: Mapping[str, Term], own: Mapping[str, Term]) -> dict[str, Term]:
    """The uniforms that a game object's script changes. The edge is the opening or the closing."""
    strength, progress, frames = own["ramps"][0], own["ramps"][2], open_close_of(plan)
    clip = next((clip for clip in plan.clips if clip.loop), None)
    edge_frame = one = progress.build.number(1)
    if frames:
        spans = (frames.opening, frames.closing)
        opening, closing = (progress * (end - start) + start for start, end in spans)
        edge_frame = own["closing"].apply("select", closing, opening)
    frame = (
        (own["clock"][0] * state["fps"]).apply("mod", clip.frames) + clip.first
        if clip
        else edge_frame
    )
    return {
        "frame": own["driven"].apply("select", frame, state["frame"]),
        "edge_frame": edge_frame,
        "edge_share": eased((one - progress) * 4),
        "modulate": state["modulate"] * one.joined(one, one, strength.apply("clamp", 0, 1)),
        "object_color": state["object_color"] * strength.apply("max", 1),
    }


def _track(plan: Plan, key: str, frame: Term) -> Term:
    """One of the effect's uniforms on any frame, so that a host has nothing else to animate."""
    cells = (*plan.cells, plan.cells[0]) if plan.loop else plan.cells
    whole = np.array([cell[key] for cell in cells], float)
    halves = np.repeat(whole, 2, axis=0)[:-1]
    for index, (lead, near) in enumerate(plan.neighbors[: len(whole) - 1]):
        halves[2 * index + 1] = near[key] if lead > 0 else whole[index : index + 2].mean(axis=0)
    places = np.arange(len(halves)) / 2
    at = frame.apply("mod", len(plan.cells)) if plan.loop else frame
    first, *rest = (along_keys(at, places, part, 1e-3 * np.ptp(halves)) for part in halves.T)
    return first.joined(*rest)


def _plays(plan: Plan) -> dict[str, Play]:
    if plan.loop:
        return {}
    plays = {}
    for clip in plan.clips:
        end = min(clip.first + clip.frames, plan.settings.frames - 1)
        seconds, then = max(end - clip.first, 1) / plan.fps, {"open": "loop"}.get(clip.name)
        if plan.settings.clips:
            plays[clip.name] = Play("frame", clip.first, end, seconds, clip.loop, then)
        else:
            plays["play"] = Play("frame", clip.first, end, seconds)
    return plays
