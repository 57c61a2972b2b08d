"""Shaders in Godot's language, for 2D and for 3D."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import groupby
from string import Template

import numpy as np

from ... import shaders
from ...compiler.targets.dialects import GODOT, identifier, number
from ...compiler.targets.engine_source import Binding
from ...model.parameters import ParamType
from ...model.srgb import to_srgb
from .. import lighting, spatial
from ..folder import filled
from ..instance import SOFT_FADE
from ..shader import (
    CORNER,
    DATA,
    DEPTH,
    EXIT,
    SCREEN,
    EngineShader,
    Parameter,
    Place,
    gap_from,
    slope_from,
)
from ..textures import ImageFile, Usage


class Space(StrEnum):
    FLAT = "2d"
    SPATIAL = "3d"


_ROLLOVER = 3600.0  # seconds, by Godot's default
_MOST_STRETCH = 0.01
_HOST = {
    "fx_uv": "fx_at",
    "fx_texel": "texture(TEXTURE, UV)",
    "fx_reads_srgb": "fx_srgb",
    "fx_writes_srgb": "fx_srgb",
    "fx_screen_uv": "fx_screen",
    "fx_uv_steps": "vec4(dFdx(fx_at), dFdy(fx_at))",
    "fx_screen_steps": "vec4(dFdx(fx_screen), dFdy(fx_screen))",
    "fx_origin": "fx_place",
    "fx_nearness": "FRAGCOORD.z",
    "fx_slope": slope_from("fx_place", GODOT),
    "fx_modulate": "fx_tint",
    "fx_particle": "fx_place.xy",
    "fx_data": "fx_varied",
    **{"fx_across": "fx_x", "fx_up": "fx_y", "fx_eye": "fx_from", "fx_pixel": "fx_angle"},
}
_SEEN = "normalize((VIEW_MATRIX * MODEL_MATRIX[{}]).xyz) * vec3(1.0, 1.0, -1.0)"
_HOSTS = {
    Space.FLAT: _HOST
    | {"fx_screen_size": "1.0 / SCREEN_PIXEL_SIZE", "fx_gap": "vec2(-1.0)", "fx_focal": "0.0"}
    | {"fx_pole": "vec3(0.0, 1.0, 0.0)", "fx_meridian": "vec3(1.0, 0.0, 0.0)"},
    Space.SPATIAL: _HOST
    | {
        "fx_screen_size": "VIEWPORT_SIZE",
        "fx_gap": gap_from("fx_clearance", "VERTEX", GODOT),
        "fx_focal": "PROJECTION_MATRIX[3].w > 0.5 ? -1.0 : 0.5 * abs(PROJECTION_MATRIX[1].y)",
        "fx_pole": _SEEN.format(1),
        "fx_meridian": _SEEN.format(0),
    },
}


def _piece(name: str, is_needed: bool = True) -> str:
    return shaders.load(f"engines/godot#{name}").text.lstrip("\n") if is_needed else ""


def texture_name(image: ImageFile) -> str:
    return f"{image.key}_texture"


def in_space(shader: EngineShader, space: Space) -> EngineShader:
    return spatial.in_3d(shader) if space is Space.SPATIAL else shader


def source(shader: EngineShader, space: Space) -> str:
    shader = in_space(shader, space)
    parameters, images = shader.parameters, shader.images
    textures = {image.key: Binding(texture_name(image), image.mips) for image in images}
    textures |= {SCREEN: Binding("screen_texture"), EXIT: Binding("exit_texture")}
    has_depth = shader.reads_depth and space is Space.SPATIAL
    textures[DEPTH] = Binding("depth_texture", read=None if has_depth else "vec4(0.0)")
    writer = shader.writer(GODOT, {p.key: _read(p) for p in parameters}, textures)
    taken = [identifier(p.key) for p in parameters] + [t.name for t in textures.values()]
    functions = shader.functions(writer, taken)
    if any(parameter.type is ParamType.COLOR for parameter in parameters):
        functions = _piece("linear_color") + functions
    modes = [] if lighting.is_lit(shader) else ["unshaded"]
    modes.append("blend_mul" if shader.multiplies else "blend_premul_alpha")
    host = {**spatial.host_for(shader, _HOSTS[space]), "fx_time": _time(shader.period)}
    vertex, call = "", lighting.call(shader, "godot", host)
    if shader.place is Place.BODY:
        corner, data = (shader.call(host | {"fx_uv": "UV"}, entry) for entry in (CORNER, DATA))
        vertex = _piece(f"axes_{space}") + _piece(f"corner_{space}") + _piece("data")
        vertex = Template(vertex).substitute(corner=corner, data=data)
    elif shader.place is Place.PARTICLE:
        vertex = _piece("particle_2d") + _piece("particle_3d", space is Space.SPATIAL)
    elif space is Space.SPATIAL and shader.on_screen:
        vertex = _piece("screen_3d")
        if has_depth or not shader.behind_nearer:
            modes.append("depth_test_disabled")
    elif shader.place is Place.SCREEN_AT_OBJECT:
        vertex = _piece("origin_2d")
    elif "fx_slope" in shader.arguments:
        vertex = _piece(f"ray_{space}")
    if shader.place is Place.SURFACE and CORNER in shader.entries:
        corner = shader.call(host | {"fx_uv": "vec2(UV.x, 1.0 - UV.y)"}, CORNER)
        vertex += Template(_piece("axes_3d") + _piece("corner_3d")).substitute(corner=corner)
    turns = space is Space.SPATIAL and shader.place is not Place.PARTICLE
    vertex = _piece("billboard", turns) + vertex + _piece("viewer", shader.reads_exit)
    fades = space is Space.SPATIAL and "fx_gap" in shader.arguments
    overlaps = space is Space.SPATIAL and shader.reads_screen
    uniforms = [*map(_sampler, images)]
    if shader.reads_screen:
        uniforms.append(_piece("screen"))
    if has_depth:
        uniforms.append(_piece("depth"))
    elif fades:
        is_on = any(each.key == SOFT_FADE.key and each.default[0] for each in parameters)
        uniforms.append(Template(_piece("soft_fade")).substitute(on=int(is_on)))
    if shader.reads_exit:
        uniforms.append(_piece("exit"))
    uniforms += _uniforms(parameters)
    if turns:
        uniforms.append(_piece("placing"))
    if overlaps:
        uniforms.append(_piece("holes"))
    functions = lighting.piece(shader, "godot_varyings", host) + functions
    text = filled(
        f"godot_{space}.gdshader",
        modes=", ".join(modes),
        uniforms="\n".join(uniforms),
        fragment=_piece("gap", fades)
        + spatial.relief_piece(shader, "godot", host)
        + _piece("overlap", overlaps)
        + lighting.piece(shader, "godot_fragment", host),
        functions=functions,
        vertex=vertex,
        uv="fx_screen" if shader.on_screen else "vec2(UV.x, 1.0 - UV.y)",
        call=call,
    )
    return text + lighting.piece(shader, "godot_light", host)


def _time(period: float | None) -> str:
    """TIME starts again each hour. It is stretched a little, so that a loop ends just then."""
    stretch = round(_ROLLOVER / period) * period / _ROLLOVER if period else 1.0
    is_needed = 1e-7 < abs(stretch - 1) < _MOST_STRETCH
    return f"TIME * {number(stretch)}" if is_needed else "TIME"


def _read(parameter: Parameter) -> str:
    name = identifier(parameter.key)
    if parameter.type is ParamType.COLOR:
        return f"fx_linear({name}, fx_writes_srgb)"
    return f"float({name})" if parameter.type in (ParamType.BOOL, ParamType.INT) else name


def _sampler(image: ImageFile) -> str:
    hints = ["source_color"] if image.is_srgb else []
    plain = "filter_nearest" if image.is_nearest else "filter_linear"
    hints.append("filter_linear_mipmap_anisotropic" if image.has_mips else plain)
    hints.append("repeat_enable" if image.usage is Usage.NOISE else "repeat_disable")
    return f"uniform sampler2D {texture_name(image)} : {', '.join(hints)};"


def _uniforms(parameters: list[Parameter]) -> Iterator[str]:
    for section, members in groupby(parameters, lambda parameter: parameter.section):
        yield f"\ngroup_uniforms {section.replace(' ', '')};" if section else ""
        for parameter in members:
            yield f"/** {parameter.remark} */\nuniform {_declaration(parameter)};"


def _declaration(parameter: Parameter) -> str:
    name, default = identifier(parameter.key), parameter.default
    match parameter.type, parameter.slider:
        case ParamType.BOOL, _:
            return f"bool {name} = {str(bool(default[0])).lower()}"
        case ParamType.INT, (low, high):
            return f"int {name} : hint_range({low:.0f}, {high:.0f}) = {default[0]:.0f}"
        case ParamType.COLOR, _:
            encoded = to_srgb(np.array(default)).tolist()
            return f"vec3 {name} : source_color = {GODOT.constant(encoded)}"
        case ParamType.FLOAT, (low, high):
            hint = f"hint_range({number(low)}, {number(high)}, 0.001)"
            return f"float {name} : {hint} = {number(default[0])}"
    return f"{GODOT.type(len(default))} {name} = {GODOT.constant(default)}"
