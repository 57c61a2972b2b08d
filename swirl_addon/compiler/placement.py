"""Where an effect lies and how far it spreads, worked out on the processor from its GLSL."""

from dataclasses import replace
from functools import lru_cache

from ..model.effect import Effect, Options, Uniforms
from .frontend import translate
from .graph import Function
from .linking import link, side_by_side
from .program import Program
from .targets.numpy_kernel import evaluate

# What camera.glsl is given, beside `aspect`.
CAMERA_UNIFORMS = {
    **dict.fromkeys(("camera_x", "camera_y", "camera_z", "camera_position"), 3),
    **dict.fromkeys(("object_x", "object_z", "object_position"), 3),
    **{"camera_lens": 3, "camera_shift": 3, "camera_kind": 2, "shown": 1},
    **{"frame_height": 1, "frame_pixels": 1},
}
# What stereo.glsl, panorama.glsl and blur.glsl are given as well. Only a render needs those.
RENDER_UNIFORMS = {
    **dict.fromkeys(("render_is_cycles", "render_has_panoramas", "render_shutter"), 1),
    **dict.fromkeys(("render_eye", "camera_has_focus"), 1),
    **dict.fromkeys(("camera_rig", "camera_longitudes", "camera_latitudes"), 2),
    **dict.fromkeys(("camera_cylinder_u", "camera_polynomial_high"), 2),
    **dict.fromkeys(("camera_stereo", "camera_panorama", "camera_cylinder_v"), 3),
    **dict.fromkeys(("camera_polynomial", "camera_dof", "camera_focus"), 3),
}
Rectangle = tuple[float, float, float, float]  # left, bottom, right, top


def _camera_program(effect: Effect, options: Options, *more: str) -> Program:
    program = replace(link(effect, options), sources=())
    program = program.with_uniforms(**CAMERA_UNIFORMS, **RENDER_UNIFORMS)
    return program.with_sources("", "lib/common", "lib/lens", "lib/camera", *more)


@lru_cache(maxsize=64)
def placement(effect: Effect, options: Options) -> Function:
    """It has one output for each `view_*` uniform."""
    outputs = tuple(key for key in effect.derived if key.startswith("view_"))
    return side_by_side("Placement", _camera_program(effect, options), outputs)


def stereo_eye(effect: Effect, options: Options) -> Function:
    """Its output `eye_x` takes the place of the uniform `camera_x`, and so on."""
    outputs = tuple(f"eye_{name}" for name in ("x", "y", "z", "position", "shift"))
    return side_by_side("Stereo Eye", _camera_program(effect, options, "lib/stereo"), outputs)


def panorama(effect: Effect, options: Options) -> Function:
    """Its outputs take the place of uniforms, as those of `stereo_eye` do."""
    names = ("x", "y", "z", "lens", "shift", "kind", "aspect")
    outputs = tuple(f"facing_{name}" for name in names)
    return side_by_side("Panorama", _camera_program(effect, options, "lib/panorama"), outputs)


def blur_reach(effect: Effect, options: Options) -> Function:
    outputs = ("blur_reach", "blur_defocus", "blur_is_on", "blur_has_defocus")
    return side_by_side("Blur Reach", _camera_program(effect, options, "lib/blur"), outputs)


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
