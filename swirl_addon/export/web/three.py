"""The JavaScript module that shows a bake's shaders in three.js."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from urllib.parse import quote

from ...compiler.targets.dialects import GLSL, identifier
from ...compiler.targets.engine_source import Binding
from ..folder import filled
from ..shader import DEPTH, SCREEN, EngineShader, Place, slope_from
from ..textures import ImageFile

_HOST = {
    "fx_time": "time",
    "fx_modulate": "modulate",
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
}


# Without a texture it reads 0, which must come out as the sky does.
_DEPTH = "fract(1.0 - textureLod(depth_texture, {at}, 0.0))"


def url_of(file: str) -> str:
    return f"./{quote(file)}"


def module(offered: Iterable[EngineShader]) -> str:
    return filled("web/three.js", vertex=filled("three.vert"), kinds="\n".join(map(_kind, offered)))


def fragment_shader(shader: EngineShader) -> str:
    names = {parameter.key: identifier(parameter.key) for parameter in shader.parameters}
    textures = {image.key: Binding(f"{image.key}_texture", image.mips) for image in shader.images}
    textures |= {SCREEN: Binding("screen_texture")} if shader.reads_screen else {}
    textures |= {DEPTH: Binding("depth_texture", read=_DEPTH)} if shader.reads_depth else {}
    uniforms = [f"uniform sampler2D {texture.name};" for texture in textures.values()]
    uniforms += [
        f"uniform {GLSL.type(len(p.default))} {names[p.key]}; // {p.tooltip}"
        for p in shader.parameters
    ]
    writer = shader.writer(GLSL, names, textures)
    return filled(
        "three.frag",
        uniforms="\n".join(uniforms),
        functions=writer.functions(shader.arguments, [*names.values()]),
        call=shader.call(_HOST),
    )


def _kind(shader: EngineShader) -> str:
    fields = {
        "size": shader.meters,
        "onScreen": shader.place is not Place.SURFACE,
        "readsScreen": shader.reads_screen,
        "depthTest": shader.behind_nearer,
        "multiplies": shader.multiplies,
        "plays": {name: asdict(play) for name, play in shader.plays.items()},
        "defaults": {
            identifier(p.key): p.default if p.default[1:] else p.default[0]
            for p in shader.parameters
        },
    }
    lines = [f"{key}: {json.dumps(item)}," for key, item in fields.items()]
    lines += ["textures: {", *(f"  {_texture(image)}," for image in shader.images), "},"]
    source = fragment_shader(shader).replace("`", "'")
    lines.append(f"fragmentShader: /* glsl */ `\n{source}`,")
    return "\n".join([f"  {shader.id}: {{", *(f"    {line}" for line in lines), "  },"])


def _texture(image: ImageFile) -> str:
    # Bundlers find and copy a file that is named in this form.
    url = f"new URL({json.dumps(url_of(image.file))}, import.meta.url)"
    fields = {"role": image.usage.name.lower(), "srgb": image.is_srgb, "mips": image.has_mips}
    fields |= {"nearest": True} if image.is_nearest else {}
    rest = (f"{key}: {json.dumps(item)}" for key, item in fields.items())
    return f"{image.key}_texture: {{ url: {url}, {', '.join(rest)} }}"
