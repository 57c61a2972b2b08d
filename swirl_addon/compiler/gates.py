"""The functions of lib/gate.glsl and lib/window.glsl, for each route to an exit."""

from .graph import Function
from .linking import side_by_side
from .placement import CAMERA_UNIFORMS, RENDER_UNIFORMS
from .program import Program, program_of

GATE_UNIFORMS = tuple(
    f"{end}_{part}" for end in ("entrance", "exit") for part in ("x", "y", "z", "position")
)
# What finds a pixel of the frame in the second image.
SOURCE_UNIFORMS = {"window_corner": 3, "window_across": 3, "window_up": 3, "window_per_bend": 2}
_WINDOW_UNIFORMS = {
    "aspect": 1,
    "half_size": 2,
    "bulge": 1,
    "has_aspect": 1,
    "border": 4,
    "beyond": 1,
}


def _program() -> Program:
    uniforms = {**dict.fromkeys(GATE_UNIFORMS, 3), **SOURCE_UNIFORMS}
    uniforms |= CAMERA_UNIFORMS | RENDER_UNIFORMS
    parts = ("lib/window#camera", "lib/window#source", "lib/window#from_pass")
    program = program_of("", "lib/lens", "lib/stereo", "lib/gate", *parts)
    return program.with_uniforms(**uniforms, **_WINDOW_UNIFORMS)


def gate_function(prefix: str, *outputs: str) -> Function:
    return side_by_side(prefix.title(), _program(), tuple(f"{prefix}_{name}" for name in outputs))


def window_function(*more: str) -> Function:
    """Gives the second camera, and SOURCE_UNIFORMS."""
    camera = ("location", "rotation", "lens", "shift", "clip", "size", *more)
    return gate_function("window", *camera, *(k.removeprefix("window_") for k in SOURCE_UNIFORMS))
