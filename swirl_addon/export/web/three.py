"""The JavaScript module that shows a bake's shaders in three.js."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from urllib.parse import quote

from ...compiler.targets.dialects import GLSL, identifier
from ...compiler.targets.engine_source import Binding
from ..folder import filled
from ..objects import GameObject
from ..shader import DEPTH, SCREEN, EngineShader, Place, gap_from, slope_from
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
    "fx_nearness": "1.0 - gl_FragCoord.z",
    "fx_slope": slope_from("fx_place", GLSL),
    "fx_uv": "fx_at",
    "fx_gap": gap_from("fx_clearance", "fx_view", GLSL),
    "fx_focal": "isOrthographic ? -1.0 : 0.5 * projectionMatrix[1].y",
    "fx_pole": _SEEN.format(1),
    "fx_meridian": _SEEN.format(0),
    "fx_particle": "fx_place.xy",
    **{"fx_across": "fx_x", "fx_up": "fx_y", "fx_eye": "fx_from", "fx_pixel": "fx_angle"},
}
_GIVEN = ("float time", "vec4 modulate", "vec2 screen_size", "sampler2D depth_texture")
_BODY_FRAGMENT = "varying vec4 fx_color;\nvoid main() { gl_FragColor = fx_color; }"

# Without a texture it reads 0, which must come out as the sky does.
_DEPTH = "fract(1.0 - textureLod(depth_texture, {at}, 0.0))"


def url_of(file: str) -> str:
    return f"./{quote(file)}"


def module(
    offered: Iterable[EngineShader], parts: Iterable[EngineShader], items: Iterable[GameObject]
) -> str:
    """`parts` are the shaders that cannot be loaded alone."""
    return filled(
        "web/three.js",
        vertex=filled("three.vert"),
        kinds="\n".join(map(_kind, offered)),
        parts="\n".join(map(_kind, parts)),
        sources="\n".join(map(_source, items)),
        objects=filled("web/objects.js").rstrip(),
    )


def main_shader(shader: EngineShader) -> str:
    """The fragment shader, or for a body the vertex shader."""
    names = {parameter.key: identifier(parameter.key) for parameter in shader.parameters}
    textures = {image.key: Binding(f"{image.key}_texture", image.mips) for image in shader.images}
    textures |= {SCREEN: Binding("screen_texture")} if shader.reads_screen else {}
    uniforms = [f"uniform {given};" for given in _GIVEN]
    uniforms += [f"uniform sampler2D {texture.name};" for texture in textures.values()]
    uniforms += [
        f"uniform {GLSL.type(len(p.default))} {names[p.key]}; // {p.remark}"
        for p in shader.parameters
    ]
    writer = shader.writer(GLSL, names, textures | {DEPTH: Binding("depth_texture", read=_DEPTH)})
    return filled(
        "three_body.vert" if shader.place is Place.BODY else "three.frag",
        declarations="\n".join(uniforms),
        functions=writer.functions(shader.arguments, [*names.values()]),
        call=shader.call(_HOST),
    )


def _entry(name: str, fields: dict[str, object], *more: str) -> str:
    lines = [*(f"{key}: {json.dumps(item)}," for key, item in fields.items()), *more]
    return "\n".join([f"  {name}: {{", *(f"    {line}" for line in lines), "  },"])


def _kind(shader: EngineShader) -> str:
    fields = {
        "size": shader.meters,
        "onScreen": shader.on_screen,
        "readsScreen": shader.reads_screen,
        "readsDepth": shader.reads_depth,
        "depthTest": shader.behind_nearer,
        "multiplies": shader.multiplies,
        "plays": {name: asdict(play) for name, play in shader.plays.items()},
        "defaults": {
            identifier(p.key): p.default if p.is_vector else p.default[0] for p in shader.parameters
        },
    }
    shader_kind = "fragment"
    if shader.place is Place.BODY:
        shader_kind, fields["fragmentShader"] = "vertex", _BODY_FRAGMENT
    textures = "textures: {", *(f"  {_texture(image)}," for image in shader.images), "},"
    source = f"{shader_kind}Shader: /* glsl */ `\n{main_shader(shader)}`,"
    return _entry(shader.id, fields, *textures, source)


def _source(item: GameObject) -> str:
    return _entry(
        item.source,
        {
            "kind": item.shader.id,
            "openSeconds": item.open_seconds,
            "closeSeconds": item.close_seconds,
            "strengthKeys": item.strength_curve,
            "radiusKeys": item.radius_curve,
            "timeScale": item.time_scale,
            "color": item.color,
            "lightEnergy": item.light_energy,
            "growth": item.growth,
            "bodies": {body.shader.id: body.triangles for body in item.bodies},
            "historyStep": item.history_step,
        },
    )


def _texture(image: ImageFile) -> str:
    # Bundlers find and copy a file that is named in this form.
    url = f"new URL({json.dumps(url_of(image.file))}, import.meta.url)"
    fields = {"role": image.usage.name.lower(), "srgb": image.is_srgb, "mips": image.has_mips}
    fields |= {"nearest": True} if image.is_nearest else {}
    rest = (f"{key}: {json.dumps(item)}" for key, item in fields.items())
    return f"{image.key}_texture: {{ url: {url}, {', '.join(rest)} }}"
