"""The JavaScript module that shows a bake's shaders in three.js."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from string import Template
from urllib.parse import quote

from ... import shaders
from ...compiler.targets.dialects import GLSL, identifier
from ...compiler.targets.engine_source import MAIN, Binding
from ...model.parameters import Values
from .. import lighting, spatial
from ..folder import filled
from ..layers import in_camel_case, rounded
from ..objects import GameObject
from ..shader import CORNER, DATA, DEPTH, SCREEN, EngineShader, gap_from, slope_from
from ..textures import ImageFile

_SEEN = "normalize(modelViewMatrix[{}].xyz) * vec3(1.0, 1.0, -1.0)"
_HOST = {
    "fx_time": "time",
    "fx_modulate": "modulate * fx_vertex_color",
    "fx_reads_srgb": "0.0",
    "fx_writes_srgb": "fx_srgb",
    "fx_screen_uv": "fx_screen",
    "fx_screen_size": "screen_size",
    "fx_uv_steps": "vec4(dFdx(fx_at), dFdy(fx_at))",
    "fx_screen_steps": "vec4(dFdx(fx_screen), dFdy(fx_screen))",
    "fx_origin": "fx_place",
    "fx_nearness": "1.0 / max(fx_distance, 1e-4)",
    "fx_slope": slope_from("fx_place", GLSL),
    "fx_uv": "fx_at",
    "fx_gap": gap_from("fx_clearance", "fx_view", GLSL),
    "fx_focal": "isOrthographic ? -1.0 : 0.5 * projectionMatrix[1].y",
    "fx_pole": _SEEN.format(1),
    "fx_meridian": _SEEN.format(0),
    "fx_particle": "fx_place.xy",
    "fx_data": "fx_varied",
    **{"fx_across": "fx_x", "fx_up": "fx_y", "fx_eye": "fx_from", "fx_pixel": "fx_angle"},
}
_GIVEN = ("float time", "vec4 modulate", "vec2 screen_size", "sampler2D depth_texture")
_TAKEN = {"time", "modulate", "screen_size", "emitter"}
_DEPTH = "vec4(step(fx_scene_distance({at}), 1e8) / fx_scene_distance({at}))"


def url_of(file: str) -> str:
    return f"./{quote(file)}"


def _piece(name: str) -> str:
    return shaders.load(f"engines/three#{name}").text.lstrip("\n")


def _uniform_name(key: str) -> str:
    return f"{key}_value" if key in _TAKEN else identifier(key)


def module(
    offered: Sequence[EngineShader], particles: EngineShader | None, items: Sequence[GameObject]
) -> str:
    """`offered` are the shaders that can be loaded alone."""
    parts = {"particles": particles} if particles else {}
    for item in items:
        for index, layer in enumerate(item.layers):
            parts |= {_part_name(item, index, shader): shader for shader in layer.shaders}
    kinds = {shader.id: shader for shader in offered}
    return filled(
        "web/three.js",
        vertex=filled("three.vert", varyings=_piece("varyings"), functions="", corner=""),
        kinds="\n".join(_kind(name, shader) for name, shader in kinds.items()),
        parts="\n".join(_kind(name, each) for name, each in parts.items() if name not in kinds),
        sources="\n".join(map(_source, items)),
        objects=filled("web/objects.js").rstrip(),
    )


def _part_name(item: GameObject, layer: int, shader: EngineShader) -> str:
    return f"{shader.id}_{layer}" if len(item.layers) > 1 else shader.id


def _stage(shader: EngineShader, *entries: str) -> tuple[str, str]:
    """Gives the uniforms and the functions that those entries need."""
    names = {parameter.key: _uniform_name(parameter.key) for parameter in shader.parameters}
    textures = {image.key: Binding(f"{image.key}_texture", image.mips) for image in shader.images}
    textures |= {SCREEN: Binding("screen_texture")} if shader.reads_screen else {}
    uniforms = [f"uniform {given};" for given in _GIVEN]
    uniforms += [f"uniform sampler2D {texture.name};" for texture in textures.values()]
    uniforms += [
        f"uniform {GLSL.type(len(p.default))} {names[p.key]}; // {p.remark}"
        for p in shader.parameters
    ]
    writer = shader.writer(GLSL, names, textures | {DEPTH: Binding("depth_texture", read=_DEPTH)})
    return "\n".join(uniforms), shader.functions(writer, [*names.values()], *entries)


def fragment_shader(shader: EngineShader) -> str:
    declarations, functions = _stage(shader, MAIN, spatial.RELIEF, *lighting.ENTRIES)
    host = spatial.host_for(shader, _HOST)
    functions += lighting.piece(shader, "three_functions", host)
    pieces = {name: _piece(name) for name in ("varyings", "depth")}
    return filled(
        "three.frag",
        declarations=declarations,
        functions=functions,
        relief=spatial.relief_piece(shader, "three", host),
        call=lighting.call(shader, "three", host),
        **pieces,
    )


def _vertex_shader(shader: EngineShader) -> str:
    corner = Template(_piece("corner")).substitute(corner=shader.call(_HOST, CORNER))
    if DATA in shader.entries:
        corner += Template(_piece("data")).substitute(data=shader.call(_HOST, DATA))
    functions = "\n\n".join(_stage(shader, CORNER, DATA)) + "\n"
    return filled("three.vert", varyings=_piece("varyings"), functions=functions, corner=corner)


def _entry(name: str, fields: dict[str, object], *more: str) -> str:
    lines = [*(f"{key}: {json.dumps(item)}," for key, item in fields.items()), *more]
    return "\n".join([f"  {name}: {{", *(f"    {line}" for line in lines), "  },"])


def _kind(name: str, shader: EngineShader) -> str:
    shader = spatial.in_3d(shader)
    fields = {
        "size": shader.meters,
        "isLit": lighting.is_lit(shader),
        "onScreen": shader.on_screen,
        "readsScreen": shader.reads_screen,
        "depthTest": shader.behind_nearer,
        "multiplies": shader.multiplies,
        "plays": {key: asdict(play) for key, play in shader.plays.items()},
        "defaults": {
            _uniform_name(p.key): p.default if p.is_vector else p.default[0]
            for p in shader.parameters
        },
    }
    textures = "textures: {", *(f"  {_texture(image)}," for image in shader.images), "},"
    sources = [f"fragmentShader: /* glsl */ `\n{fragment_shader(shader)}`,"]
    if CORNER in shader.entries:
        sources.append(f"vertexShader: /* glsl */ `\n{_vertex_shader(shader)}`,")
    return _entry(name, fields, *textures, *sources)


def _source(item: GameObject) -> str:
    layers = []
    for index, layer in enumerate(item.layers):
        parts: list[Values] = [{"kind": _part_name(item, index, layer.surface)}]
        for shader, grid, lingers in layer.bodies:
            parts.append(
                {"kind": _part_name(item, index, shader), "grid": grid, "lingers": lingers}
            )
        own = {
            "parts": parts,
            "readsDepth": layer.surface.reads_depth,
            "mesh": layer.mesh and [rounded(rows.ravel()) for rows in layer.mesh],
            "tracks": {key: rounded(rows) for key, rows in layer.tracks.items()},
            "parameters": {_uniform_name(p.key): rounded(r) for p, r in layer.parameters.items()},
        }
        layers.append(in_camel_case(layer.described()) | own)
    own = {"settings": in_camel_case(item.settings()), "color": item.color, "curves": item.curves}
    return _entry(item.source, in_camel_case(item.described()) | own | {"layers": layers})


def _texture(image: ImageFile) -> str:
    # Bundlers find and copy a file that is named in this form.
    url = f"new URL({json.dumps(url_of(image.file))}, import.meta.url)"
    fields = {"role": image.usage.name.lower(), "srgb": image.is_srgb, "mips": image.has_mips}
    fields |= {"nearest": True} if image.is_nearest else {}
    rest = (f"{key}: {json.dumps(item)}" for key, item in fields.items())
    return f"{image.key}_texture: {{ url: {url}, {', '.join(rest)} }}"
