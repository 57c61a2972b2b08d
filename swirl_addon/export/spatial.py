"""What a player gains in a 3D level: the engine's lights, and the shape that its depth map holds.

With a depth map each pixel stands as far in front of the quad as it was in Blender, so the level
hides it, and it fades, where it really meets something. shaders/engines/relief.glsl has each
engine's code for that.
"""

from collections.abc import Mapping
from dataclasses import replace
from string import Template

from .. import shaders
from ..compiler.frontend import translate
from . import lighting
from .shader import EngineShader

RELIEF = "swirl_relief"  # The engine's code calls this entry beside MAIN.


def in_3d(shader: EngineShader) -> EngineShader:
    shader = lighting.with_engine_lights(shader)
    if not shader.relief:
        return shader
    entry = translate(shader.program)[shader.relief]
    return replace(shader, own_entries={**shader.own_entries, RELIEF: entry})


def relief_piece(shader: EngineShader, name: str, host: Mapping[str, str]) -> str:
    """Gives that part of relief.glsl with its call filled in, or nothing for a flat shader."""
    if RELIEF not in shader.entries:
        return ""
    text = shaders.load(f"engines/relief#{name}").text.strip("\n")
    return Template(text).substitute({RELIEF: shader.call(host, RELIEF)}) + "\n"


def host_for(shader: EngineShader, host: Mapping[str, str]) -> Mapping[str, str]:
    """Gives the engine's text for each of HOST. A shape has a gap of its own."""
    return {**host, "fx_gap": "fx_relief_gap"} if RELIEF in shader.entries else host
