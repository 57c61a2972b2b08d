"""Runs every preset's GLSL on a hardware driver through moderngl, where Blender is not installed.

Needs numpy and moderngl. Prints each one's agreement with numpy, and its time at 4K.
"""

import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import moderngl
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from swirl_addon.compiler.linking import link
from swirl_addon.compiler.program import Program
from swirl_addon.compiler.targets import gpu_source
from swirl_addon.compiler.targets.numpy_kernel import Kernel
from swirl_addon.compiler.targets.sampling import pack_bilinear_texels
from swirl_addon.model.effect import Uniforms
from swirl_addon.model.presets import built_in
from swirl_addon.model.textures import Pixels, TextureKind
from swirl_addon.model.timeline import steady
from swirl_addon.shaders import Source

SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160)}
# A 50 mm lens, 11 m from a true black hole of the default mass.
LENS = {"view_has_camera": (1,), "view_is_perspective": (1,), "view_focal": (2.47,)}
LENS |= {"view_pixel": (1 / 1080,)}
_PLACE = {"view_pole": (0.0, 0.98, -0.2), "view_scale": (2.47 / 11,)}
_VERTEX = """#version 430
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"""
_COPY = Program(
    (Source("copy", "vec4 fx_copy(vec2 uv) { return t_picture(uv); }"),),
    "fx_copy",
    textures=(("picture", TextureKind.IMAGE),),
)


def header(program: Program) -> str:
    lines = ["#version 430", gpu_source.block_definition(program), "out vec4 fx_out;"]
    lines += ["layout(std140, binding = 0) uniform Block { SwirlBlock fx_block; };"]
    for slot, (key, _) in enumerate(program.textures):
        lines.append(f"layout(binding = {slot}) uniform sampler2D s_{key};")
    return "\n".join([*lines, "uniform vec2 fx_texel;", ""])


def drawer(
    gl: Any, program: Program, uniforms: Uniforms, textures: Mapping[str, Pixels], size: Any
) -> tuple[Callable[[], None], Any]:
    source = gpu_source.library(program) + gpu_source.supersampling_main(1)
    shader = gl.program(vertex_shader=_VERTEX, fragment_shader=header(program) + source)
    shader["fx_texel"] = (1 / size[0], 1 / size[1])
    gl.buffer(gpu_source.pack(program, uniforms)).bind_to_uniform_block(0)
    target = gl.framebuffer(gl.texture(size, 4, dtype="f2"))
    for slot, (key, kind) in enumerate(program.textures):
        pixels = pack_bilinear_texels(textures[key]) if kind is TextureKind.NOISE else textures[key]
        data = np.ascontiguousarray(pixels, np.float16)
        texture = gl.texture(pixels.shape[1::-1], 4, data, dtype="f2")
        texture.repeat_x = texture.repeat_y = False
        texture.use(slot)
    target.use()
    triangle = gl.vertex_array(shader, [])
    return lambda: triangle.render(vertices=3), target


def milliseconds(gl: Any, draw: Callable[[], None]) -> float:
    """The best of twelve."""
    times = []
    for _ in range(12):
        started = time.perf_counter()
        draw()
        gl.finish()
        times.append(time.perf_counter() - started)
    return min(times) * 1e3


def report(gl: Any, name: str, program: Program, uniforms: Uniforms, textures: Any) -> None:
    draw, target = drawer(gl, program, uniforms, textures, (480, 270))
    draw()
    found = np.frombuffer(target.read(components=4, dtype="f4"), np.float32).reshape(270, 480, 4)
    # Light goes far past 1, so both are tone mapped first.
    images = found, Kernel(program, (480, 270))(uniforms, textures)
    error = np.mean(np.subtract(*(each / (1 + np.abs(each)) for each in images)) ** 2)
    size = SIZES["4K"]
    frame = {"picture": np.resize(np.float16(textures.get("picture", 1)), (*size[::-1], 4))}

    def best(program: Program) -> float:
        draw, _ = drawer(gl, program, uniforms, textures | frame, size)
        return milliseconds(gl, draw)

    # By turns, since the card's clock changes with its load.
    copy, own = np.min([(best(_COPY), best(program)) for _ in range(4)], axis=0)
    agreement = -10 * np.log10(error + 1e-12)
    print(f"{name:18}{agreement:6.1f} dB {own:6.2f} ms {own / copy:5.2f} copies", flush=True)


def report_capture(gl: Any) -> None:
    """The viewport's round trip through main memory, in each number format."""
    for label, size in SIZES.items():
        line, scene = (
            f"capture at {label:7}",
            gl.framebuffer(gl.texture(size, 4, dtype="f2"), gl.depth_texture(size)),
        )
        for name, kind, width in (
            ("floats", "f4", 4),
            ("halves", "f2", 4),
            ("bytes", "f1", 4),
            ("depth", "f4", 1),
        ):
            pixels = np.empty(size[0] * size[1] * width * int(kind[1]), np.uint8)

            def round_trip(scene: Any, kind: str, width: int, pixels: Any) -> None:
                scene.clear(0.5)
                scene.read_into(pixels, components=width, dtype=kind, attachment=-(width == 1))
                gl.texture(scene.size, width, pixels, dtype=kind).release()

            took = milliseconds(gl, partial(round_trip, scene, kind, width, pixels))
            line += f"   {name} {took:6.2f} ms"
        print(line, flush=True)


def main() -> None:
    gl = moderngl.create_standalone_context(backend="egl", require=430)
    print(gl.info["GL_RENDERER"], gl.info["GL_VERSION"])
    report_capture(gl)
    for preset in built_in().values():
        effect, values = preset.effect, preset.values
        uniforms = steady(effect, values).uniforms(30, None) | {"aspect": (16 / 9,)}
        uniforms |= LENS | _PLACE if "view_pole" in uniforms else {}
        textures = {t.key: t.pixels(values) for t in effect.textures}
        report(gl, preset.id, link(effect, effect.chosen(values)), uniforms, textures)


if __name__ == "__main__":
    main()
