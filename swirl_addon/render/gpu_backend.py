"""Programs as shaders of Blender's gpu module, and the backend that draws them offscreen."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Literal

import gpu
import numpy as np
from gpu.types import (
    GPUBatch,
    GPUFrameBuffer,
    GPUShader,
    GPUShaderCreateInfo,
    GPUTexture,
    GPUUniformBuf,
)
from gpu_extras.batch import batch_for_shader

from ..compiler.frontend import check, declarations
from ..compiler.operations import Floats
from ..compiler.program import Program
from ..compiler.targets import gpu_source
from ..compiler.targets.gpu_source import PLAIN, Samplers
from ..compiler.targets.sampling import pack_bilinear_texels
from ..errors import CompileError, SwirlError
from ..model.effect import Uniforms
from ..model.parameters import Value
from ..model.textures import Pixels, TextureKind
from .backend import Size, Texels

Textures = Mapping[str, GPUTexture]
Blend = Literal["NONE", "ALPHA_PREMULT", "ADDITIVE_PREMULT", "SUBTRACT"]
DepthTest = Literal["NONE", "LESS_EQUAL"]


class Shader:
    """A program with a `main`. A subclass gives it its vertex stage."""

    # The keys of its textures that have a depth format. Metal has a type of their own for them.
    depth_textures: tuple[str, ...] = ()

    def __init__(self, program: Program, main: str, samplers: Samplers = PLAIN, head: str = ""):
        self.program, self._samplers, self._head = program, samplers, head
        self._unused: set[str] = set()
        if not (native := self._compiled(program, main)):
            raise self._located_error()
        self.native = native

    def describe(self, info: GPUShaderCreateInfo) -> None:
        raise NotImplementedError

    def _compiled(self, program: Program, main: str) -> GPUShader | None:
        info = GPUShaderCreateInfo()
        if program.uniforms:
            info.typedef_source(gpu_source.block_definition(program))
            info.uniform_buf(0, gpu_source.BLOCK_TYPE, "fx_block")
        for slot, (key, _) in enumerate(program.textures):
            info.sampler(slot, "DEPTH_2D" if key in self.depth_textures else "FLOAT_2D", f"s_{key}")
        info.fragment_out(0, "VEC4", "fx_out")
        info.fragment_source(self._head + gpu_source.library(program, self._samplers) + main)
        self.describe(info)
        with suppress(Exception):  # a bare one, for a bad shader
            return gpu.shader.create_from_info(info)
        return None

    def _located_error(self) -> CompileError:
        """A driver writes only to the console, so this finds the first thing that it refuses."""
        check(self.program)
        sources = [source.for_gpu for source in self.program.sources]
        main = gpu_source.host_text("viewport#mesh_depth")
        places = [(n, *item) for n, source in enumerate(sources) for item in declarations(source)]

        def fails_before(index: int) -> bool:
            number, _, line = places[index]
            text = "\n".join(sources[number].text.split("\n")[: line - 1])
            start = (*sources[:number], sources[number]._replace(text=text))
            return not self._compiled(replace(self.program, sources=start), main)

        number, name, line = places[bisect_left(range(len(places)), True, key=fails_before) - 1]
        if (source := self.program.sources[number]).gpu_text is not None:
            line = dict(declarations(source)).get(name, 1)
        cause = f"the graphics driver refuses '{name}'; its reason is in the console"
        return CompileError(sources[number].name, line, cause)

    def block(self, uniforms: Uniforms) -> GPUUniformBuf:
        return GPUUniformBuf(gpu_source.pack(self.program, uniforms))

    def bind(self, block: GPUUniformBuf, textures: Textures, **constants: Floats) -> None:
        native = self.native
        native.bind()
        if self.program.uniforms:
            self._set(native.uniform_block, "fx_block", block)
        for key, _ in self.program.textures:
            self._set(native.uniform_sampler, f"s_{key}", textures[key])
        for name, value in constants.items():
            self._set(native.uniform_float, name, value)

    def _set(self, setter: Callable[..., None], name: str, value: object) -> None:
        if name not in self._unused:
            try:
                setter(name, value)
            except ValueError:  # OpenGL drops what a shader does not read
                self._unused.add(name)


class FullFrame(Shader):
    """Covers the whole framebuffer."""

    corners: Sequence[tuple[int, int]] = ((-1, -1), (3, -1), (-1, 3))

    def describe(self, info: GPUShaderCreateInfo) -> None:
        info.vertex_in(0, "VEC2", "position")
        info.vertex_source(gpu_source.host_text("prelude#vertex"))
        info.push_constant("VEC2", "fx_texel")

    @cached_property
    def _batch(self) -> GPUBatch:
        return batch_for_shader(self.native, "TRI_STRIP", {"position": self.corners})

    def draw(self, block: GPUUniformBuf, textures: Textures, **constants: Floats) -> None:
        self.bind(block, textures, **constants)
        self._batch.draw(self.native)
        # Freeing a bound shader crashes Blender.
        gpu.shader.unbind()


@lru_cache(maxsize=48)
def full_frame(program: Program, samples: int) -> FullFrame:
    return FullFrame(program, gpu_source.supersampling_main(samples, not program.is_custom))


def as_texture(pixels: Texels, eight_bit: bool = False) -> GPUTexture:
    """Otherwise in the format of the data, which spares a conversion."""
    flat = np.ascontiguousarray(pixels, np.float32).ravel()
    return GPUTexture(
        pixels.shape[1::-1],
        format="RGBA8" if eight_bit else "R32F" if pixels.ndim == 2 else "RGBA32F",
        data=gpu.types.Buffer("FLOAT", flat.size, flat),
    )


def read_color(
    framebuffer: GPUFrameBuffer, corner: Size, size: Size, eight_bit: bool = False
) -> Texels:
    kind, dtype = ("UBYTE", np.uint8) if eight_bit else ("FLOAT", np.float32)
    pixels = np.empty(size[0] * size[1] * 4, dtype)
    with framebuffer.bind():
        into = gpu.types.Buffer(kind, pixels.size, pixels)
        framebuffer.read_color(*corner, *size, 4, 0, kind, data=into)
    return pixels.reshape(*size[::-1], 4)


@contextmanager
def drawing(
    blend: Blend = "NONE", depth: DepthTest = "NONE", write_depth: bool = False
) -> Iterator[None]:
    """Sets the state that a draw depends on, and puts it back."""
    state = gpu.state
    before: Value = state.blend_get(), state.depth_test_get(), state.depth_mask_get()
    state.blend_set(blend)
    state.depth_test_set(depth)
    state.depth_mask_set(write_depth)
    state.face_culling_set("NONE")
    try:
        yield
    finally:
        state.blend_set(before[0])
        state.depth_test_set(before[1])
        state.depth_mask_set(before[2])


class GpuPass:
    def __init__(self, program: Program, size: Size, samples: int, texture_format: str) -> None:
        self._shader = full_frame(program, samples)
        self._size, self._eight_bit = size, texture_format == "RGBA8"
        self._uniforms: Uniforms | None = None
        try:
            self._target = GPUTexture(size, format=texture_format)
        except RuntimeError:
            raise SwirlError(f"The GPU has no room for a {size[0]}x{size[1]} px frame") from None

    def __call__(self, uniforms: Uniforms, textures: Textures) -> GPUTexture:
        if uniforms != self._uniforms:
            self._uniforms, self._block = dict(uniforms), self._shader.block(uniforms)
        # A framebuffer belongs to one window's context, and a modal bake may go on in another's.
        framebuffer = GPUFrameBuffer(color_slots=self._target)
        with framebuffer.bind(), drawing():
            self._shader.draw(self._block, textures, fx_texel=[1 / side for side in self._size])
        return self._target

    def read(self) -> Texels:
        framebuffer = GPUFrameBuffer(color_slots=self._target)
        return read_color(framebuffer, (0, 0), self._size, self._eight_bit)


class GpuBackend:
    name = "gpu"

    def __init__(self, float_format: str = "RGBA32F") -> None:
        self._float_format = float_format

    def upload(self, pixels: Pixels, kind: TextureKind) -> GPUTexture:
        if kind is not TextureKind.NOISE:
            return as_texture(pixels)
        rounding = np.abs(np.round(np.clip(pixels, 0, 1) * 255) - pixels * 255).max()
        return as_texture(pack_bilinear_texels(pixels), eight_bit=bool(rounding < 1e-3))

    def flush(self) -> None:
        # The gpu module has no flush, but drivers start on one target's work at the next target.
        target = GPUTexture((1, 1))
        framebuffer = GPUFrameBuffer(color_slots=target)
        with framebuffer.bind():
            framebuffer.clear(color=(0, 0, 0, 0))

    def render_pass(
        self, program: Program, size: Size, samples: int = 1, eight_bit: bool = False
    ) -> GpuPass:
        return GpuPass(program, size, samples, "RGBA8" if eight_bit else self._float_format)
