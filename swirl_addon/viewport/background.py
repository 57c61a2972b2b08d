"""Keeps the viewport's background behind what the handlers draw into the scene.

Blender has already added the background to the overlays, wherever the scene was transparent.
So where an effect changes the scene's alpha, that much background is taken out or put in.
"""

from collections.abc import Sequence

from bpy.types import Context
from mathutils import Color

from ..compiler.program import Program, program_of
from ..model.effect import Uniforms
from ..model.textures import TextureKind
from .camera_frame import view_of

_GRADIENT, _RADIAL, _CHECKER = 1.0, 2.0, 3.0


def program(*textures: str) -> Program:
    """Gives the program for a pass of host/viewport.glsl that needs the background."""
    uniforms = {"high": 3, "low": 3, "pattern": 2, "region": 2}
    found = program_of("main", "host/viewport#background").with_uniforms(**uniforms)
    return found.with_textures(TextureKind.DATA, *textures)


def _linear(color: Sequence[float]) -> Color:
    return Color(color[:3]).from_srgb_to_scene_linear()


def uniforms(context: Context) -> Uniforms:
    shading, scene, preferences = view_of(context).shading, context.scene, context.preferences
    theme = preferences.themes[0]
    gradients, interface = theme.view_3d.space.gradients, theme.user_interface
    high, low = _linear(gradients.high_gradient), _linear(gradients.gradient)
    pattern = {"LINEAR": _GRADIENT, "RADIAL": _RADIAL}.get(gradients.background_type, 0.0)
    own_world = {"MATERIAL": shading.use_scene_world, "RENDERED": shading.use_scene_world_render}
    if scene.render.film_transparent and own_world.get(shading.type):
        high, pattern = _linear(interface.transparent_checker_primary), _CHECKER
        low = _linear(interface.transparent_checker_secondary)
    elif shading.background_type == "WORLD" and scene.world:
        high, pattern = scene.world.color, 0.0
    elif shading.background_type == "VIEWPORT" and shading.type in ("SOLID", "WIREFRAME"):
        high, pattern = shading.background_color, 0.0
    return {
        "high": [max(part, 1e-6) ** (1 / 2.2) for part in high],
        "low": [max(part, 1e-6) ** (1 / 2.2) for part in low],
        "pattern": (pattern, interface.transparent_checker_size * preferences.system.pixel_size),
        "region": (context.region.width, context.region.height),
    }
