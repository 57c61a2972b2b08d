"""Shaders for Unity's Universal Render Pipeline."""

import re
from collections.abc import Iterator
from itertools import groupby
from string import Template

import numpy as np

from ... import shaders
from ...compiler.targets.dialects import UNITY
from ...compiler.targets.engine_source import Binding
from ...model.parameters import ParamType
from .. import lighting, spatial
from ..folder import filled
from ..instance import SECTION
from ..shader import (
    CORNER,
    DATA,
    DEPTH,
    SCREEN,
    EngineShader,
    Parameter,
    gap_from,
    plain_text,
    slope_from,
)
from ..textures import ImageFile

_HOST = {
    "fx_uv": "at",
    "fx_time": "_Time.y",
    "fx_modulate": "tint",
    "fx_reads_srgb": "SWIRL_SRGB",
    "fx_writes_srgb": "SWIRL_SRGB",
    "fx_screen_uv": "screen",
    "fx_screen_size": "_ScreenParams.xy",
    "fx_uv_steps": "float4(ddx(at), ddy(at))",
    "fx_screen_steps": "float4(ddx(screen), ddy(screen))",
    "fx_slope": slope_from("input.ray", UNITY),
    "fx_nearness": "-1.0 / TransformWorldToView(_WorldPosition.xyz).z",
    "fx_origin": "SwirlOrigin(_WorldPosition.xyz) * float3(1.0, 1.0, length(_WorldRight.xyz))",
    "fx_gap": gap_from("clearance", "input.view", UNITY),
    "fx_focal": "unity_OrthoParams.w > 0.5 ? -1.0 : 0.5 * unity_CameraProjection[1][1]",
    "fx_pole": "SwirlSeen(_WorldUp.xyz)",
    "fx_meridian": "SwirlSeen(_WorldRight.xyz)",
    "fx_particle": "input.uv.zw",
    "fx_data": "input.data",
    **{"fx_across": "across", "fx_up": "upward", "fx_eye": "eye", "fx_pixel": "angle"},
}
_COLOR_SPACE = """#ifdef UNITY_COLORSPACE_GAMMA
#define SWIRL_SRGB 1.0
#else
#define SWIRL_SRGB 0.0
#endif
"""
_DECLARE = (
    '#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Declare{}Texture.hlsl"\n'
)
_DEPTH = "float4(1.0 / SwirlSceneDepth({at}), 0.0, 0.0, 0.0)"
# A pass has no depth test. Only the component's passes are sure to have the depth.
_HIDDEN = f" * step(_ObjectDriven, SwirlSceneDepth(at) * {_HOST['fx_nearness']})"
# These are the global variables of URP's headers.
_TAKEN = re.compile(
    r"""_((Sin|Cos)?Time|(Last)?TimeParameters|(Projection|Screen|ScaledScreen|ZBuffer)Params
    |ScreenSize(Override)?|ScreenCoordScaleBias|ScaleBias(Rt)?|FrustumPlanes|GlobalMipBias
    |WorldSpaceCameraPos|Inv(Proj|Camera).*|.*(View|Proj)Matrix.*|AlphaToMaskAvailable
    |(MainLight|AdditionalLights|GlossyEnvironment|RenderingLayer|Camera(Depth|Opaque)|Blit).+
    |SubtractiveShadowColor|AmbientOcclusionParam|SourceSize|RTHandleScale|FPParams.
    |Queue(Offset|Control))""",
    re.VERBOSE,
)
_TRANSFORM = [
    Parameter(f"world_{key}", f"World {key.title()}", "", default, ParamType.VECTOR)
    for key, default in (("position", (0, 0, 0)), ("right", (1, 0, 0)), ("up", (0, 1, 0)))
]


def _piece(name: str) -> str:
    return shaders.load(f"engines/unity#{name}").text.lstrip("\n")


def property_name(key: str) -> str:
    name = "_" + key.title().replace("_", "")
    return f"{name}Value" if _TAKEN.fullmatch(name) else name


def texture_name(image: ImageFile) -> str:
    return f"{property_name(image.key)}Tex"


def parameters_of(shader: EngineShader) -> list[Parameter]:
    """A full-screen pass has no object, so its material says where the effect is."""
    shader = spatial.in_3d(shader)
    return _TRANSFORM + shader.parameters if shader.on_screen else shader.parameters


def decimal(number: float) -> str:
    """ShaderLab reads no exponents."""
    return np.format_float_positional(np.float32(number), trim="-")


def four(parameter: Parameter) -> list[str]:
    spare = 1.0 if parameter.type is ParamType.COLOR else 0.0
    return [decimal(part) for part in (*parameter.default, spare, spare)[:4]]


def source(shader: EngineShader, name: str) -> str:
    shader = spatial.in_3d(shader)
    on_surface, parameters = not shader.on_screen, parameters_of(shader)
    textures = {image.key: Binding(texture_name(image), image.mips) for image in shader.images}
    blit = "SAMPLE_TEXTURE2D_X_LOD(_BlitTexture, sampler_LinearClamp, {at}, 0)"
    textures[SCREEN] = Binding(
        "", read="float4(SampleSceneColor({at}), 1.0)" if on_surface else blit
    )
    textures[DEPTH] = Binding("", read=_DEPTH)
    writer = shader.writer(UNITY, {p.key: _read(p) for p in parameters}, textures)
    lines = [
        f'[NoScaleOffset] {texture_name(image)} ("{plain_text(image.label)}", 2D) = "black" {{}}'
        for image in shader.images
    ]
    host = spatial.host_for(shader, _HOST)
    call, vertex, fades = lighting.call(shader, "unity", host), "", "fx_gap" in shader.arguments
    for entry in (CORNER, DATA):
        if entry in shader.entries:
            vertex += Template(_piece(entry)).substitute(call=shader.call(_HOST, entry))
    is_hidden = not on_surface and shader.behind_nearer and not shader.reads_depth
    includes = _DECLARE.format("Opaque") if shader.reads_screen and on_surface else ""
    if shader.reads_depth or fades or is_hidden:
        includes += _DECLARE.format("Depth") + _piece("scene_depth")
    return filled(
        "unity_surface.shader" if on_surface else "unity_screen.shader",
        name=f"Swirl FX/{name}/{shader.id.title()}",
        properties="\n".join(" " * 8 + line for line in (*lines, *_properties(parameters))),
        # The opaque texture has nothing transparent in it, so those are drawn afterwards.
        queue="Transparent-1" if shader.reads_screen else "Transparent",
        blend="DstColor Zero, Zero One" if shader.multiplies else "One OneMinusSrcAlpha",
        includes=includes + lighting.piece(shader, "unity_includes", _HOST),
        declarations="\n".join(_declarations(parameters, shader.images)),
        functions=shader.functions(writer, ()) + lighting.piece(shader, "unity_functions", _HOST),
        call=call,
        vertex=vertex,
        output=spatial.relief_piece(shader, "unity_output", host).rstrip(),
        fragment=(_piece("gap") if fades else "") + spatial.relief_piece(shader, "unity", host),
        hidden=_HIDDEN if is_hidden else "",
    )


def _read(parameter: Parameter) -> str:
    width = len(parameter.default)
    return property_name(parameter.key) + (f".{'xyzw'[:width]}" if width > 1 else "")


def _properties(parameters: list[Parameter]) -> Iterator[str]:
    for section, members in groupby(parameters, lambda parameter: parameter.section):
        if section == SECTION:
            yield from (f"[HideInInspector] {_property(member)}" for member in members)
            continue
        if section:
            yield f"[Header({section})]"
        yield from map(_property, members)


def _property(parameter: Parameter) -> str:
    attribute = {ParamType.BOOL: "[ToggleUI] ", ParamType.COLOR: "[HDR] "}.get(parameter.type, "")
    kind, default = "Float", decimal(parameter.default[0])
    if parameter.is_vector:
        kind = "Color" if parameter.type is ParamType.COLOR else "Vector"
        default = f"({', '.join(four(parameter))})"
    elif parameter.slider and parameter.type is not ParamType.BOOL:
        kind = f"Range({', '.join(map(decimal, parameter.slider))})"
        attribute = "[IntRange] " if parameter.type is ParamType.INT else ""
    label = plain_text(parameter.label)
    return f'{attribute}{property_name(parameter.key)} ("{label}", {kind}) = {default}'


def _declarations(parameters: list[Parameter], images: list[ImageFile]) -> Iterator[str]:
    yield _COLOR_SPACE
    yield "CBUFFER_START(UnityPerMaterial)"
    for parameter in parameters:
        yield f"    {'float4' if parameter.is_vector else 'float'} {property_name(parameter.key)};"
    yield "CBUFFER_END"
    for name in map(texture_name, images):
        yield f"TEXTURE2D({name});\nSAMPLER(sampler{name});"
