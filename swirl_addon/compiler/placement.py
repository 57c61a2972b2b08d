"""Where an effect lies and how far it spreads, worked out on the processor from its GLSL."""

from dataclasses import replace
from functools import lru_cache

from ..model.effect import Effect, Options, Uniforms
from .frontend import translate
from .graph import Function
from .linking import link, side_by_side
from .targets.numpy_kernel import evaluate

# What camera.glsl is given, beside `aspect`.
CAMERA_UNIFORMS = {
    **dict.fromkeys(("camera_x", "camera_y", "camera_z", "camera_position"), 3),
    **dict.fromkeys(("object_x", "object_z", "object_position"), 3),
    **{"camera_lens": 3, "camera_shift": 3, "camera_kind": 2, "shown": 1},
    **{"frame_height": 1, "frame_pixels": 1},
}
Rectangle = tuple[float, float, float, float]  # left, bottom, right, top


@lru_cache(maxsize=64)
def placement(effect: Effect, options: Options) -> Function:
    """It has one output for each `view_*` uniform."""
    program = replace(link(effect, options), sources=()).with_uniforms(**CAMERA_UNIFORMS)
    program = program.with_sources("", "lib/common", "lib/lens", "lib/camera")
    return side_by_side("Placement", program, tuple(k for k in effect.derived if k[:5] == "view_"))


def placed(effect: Effect, options: Options, uniforms: Uniforms, camera: Uniforms) -> Uniforms:
    """`uniforms` as seen by a camera, which gives CAMERA_UNIFORMS and `aspect`."""
    function = placement(effect, options)
    found = zip(function.outputs, evaluate(function, {**uniforms, **camera}), strict=True)
    return {**uniforms, "aspect": camera["aspect"], **dict(found)}


@lru_cache(maxsize=256)
def function_named(effect: Effect, options: Options, name: str) -> Function:
    return translate(link(effect, options))[name]


def measure(effect: Effect, options: Options, name: str, given: Uniforms) -> tuple[float, ...]:
    """The result of one of the effect's functions, from its uniforms and arguments."""
    return evaluate(function_named(effect, options, name), given)[0]


def boxes(effect: Effect, options: Options, uniforms: Uniforms) -> list[Rectangle]:
    """What the effect changes and what it reads, in UV."""
    (u, v), (across, up), radii = (
        measure(effect, options, name, uniforms)
        for name in ("fx_center", "fx_scale", "EFFECT_extent")
    )
    return [(u - r / across, v - r / up, u + r / across, v + r / up) for r in radii]
