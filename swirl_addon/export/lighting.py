"""Lights the six-way player with an engine's own lights, in place of the sun that it has itself.

The player's GLSL gives a pixel's glow, its tint and its six sides. shaders/engines/lighting.glsl
has, for each engine, the code that goes through that engine's lights.
"""

from collections.abc import Mapping
from dataclasses import replace
from string import Template

from .. import shaders
from ..compiler.frontend import translate
from ..compiler.targets.engine_source import MAIN
from .shader import EngineShader

_OWN_SUN, _DARK = "fx_lit", "fx_lit_dark"
# Beside MAIN, which gives the glow and the alpha, the engine's code calls these.
ENTRIES = {f"swirl_{part}": f"fx_lit_{part}" for part in ("positive", "negative", "tint")}


def with_engine_lights(shader: EngineShader) -> EngineShader:
    """Gives the shader as an engine that has lights takes it. Only the lit player changes."""
    if shader.program.entry != _OWN_SUN:
        return shader
    program = replace(shader.program, entry=_DARK)
    entries = {name: translate(program)[function] for name, function in ENTRIES.items()}
    return replace(shader, program=program, own_entries={**shader.own_entries, **entries})


def is_lit(shader: EngineShader) -> bool:
    return shader.program.entry == _DARK


def piece(shader: EngineShader, name: str, host: Mapping[str, str]) -> str:
    """Gives that part of lighting.glsl with its calls filled in, or nothing if it is not lit."""
    if not is_lit(shader):
        return ""
    calls = {entry: shader.call(host, entry) for entry in (MAIN, *ENTRIES)}
    text = shaders.load(f"engines/lighting#{name}").text.strip("\n")
    return f"\n{Template(text).substitute(calls)}\n"


def call(shader: EngineShader, engine: str, host: Mapping[str, str]) -> str:
    """Gives the expression of a pixel's color, whether the shader is lit or not."""
    return piece(shader, f"{engine}_call", host).strip() or shader.call(host)
