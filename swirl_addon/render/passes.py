"""Runs the passes of a user's shader on the GPU, and carries its buffers from step to step.

Buffers advance sixty steps a second of the shader's own time, from 0. So any moment is the same
whichever was asked for before it, and at any frame rate.
"""

import math
import weakref
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import bpy
import gpu
import numpy as np
from gpu.types import GPUFrameBuffer, GPUTexture, GPUUniformBuf

from .. import shaders
from ..compiler.program import Program, program_of
from ..compiler.targets import gpu_source
from ..errors import SwirlError
from ..glsl.types import Mistake
from ..model.custom.isf import evaluated
from ..model.effect import Effect, Options, Uniforms, option_constants
from ..model.passes import LARGEST_SIDE, STEPS_A_SECOND, Channel, Pass, remembering
from ..model.textures import Pixels, TextureKind
from .backend import Size
from .gpu_backend import Textures, as_texture, drawing, full_frame, read_color

_ON_A_STEP = 1e-5  # seconds


class _Painter:
    """Draws one program, with one block of uniforms for all of its draws."""

    def __init__(self, program: Program) -> None:
        self._program, self._shader = program, full_frame(program, 1)
        self._block: GPUUniformBuf | None = None

    def draw(
        self,
        target: GPUTexture,
        uniforms: Uniforms,
        textures: Textures,
        box: tuple[int, int, int, int] | None = None,
    ) -> None:
        if self._block is None:
            self._block = self._shader.block(uniforms)
        else:
            self._block.update(gpu_source.pack(self._program, uniforms))
        framebuffer = GPUFrameBuffer(color_slots=target)
        with framebuffer.bind(), drawing():
            if box:
                gpu.state.viewport_set(*box)
            self._shader.draw(self._block, textures, fx_texel=(1 / target.width, 1 / target.height))


def _new_texture(size: Size, is_float: bool = True) -> GPUTexture:
    try:
        return GPUTexture(size, format="RGBA32F" if is_float else "RGBA8")
    except RuntimeError:
        raise SwirlError(f"The GPU has no room for a {size[0]}x{size[1]} px buffer") from None


def _mip_program() -> Program:
    program = program_of("fx_reduced", "custom/passes#common")
    reader = shaders.load("custom/passes#bilinear").for_texture("finer")
    sources = (*program.sources, reader, shaders.load("custom/passes#mip"))
    program = replace(program, sources=sources).with_textures(TextureKind.TEXELS, "finer")
    return program.with_uniforms(finer_size=2, target_size=2, corner=2)


class Sampled:
    """A texture that a channel reads. Its mips are made when they are first asked for."""

    def __init__(self, texture: GPUTexture) -> None:
        self.texture, self.size = texture, (texture.width, texture.height)
        self.has_mips = False  # Clear this after drawing into the texture.

    @classmethod
    def of(cls, pixels: Pixels) -> "Sampled":
        return cls(as_texture(pixels))

    @classmethod
    def tile(cls, pixels: Pixels) -> "Sampled":
        """Only a texture that is made from an image repeats and has the driver's own mips, which
        take one read in place of twelve. No image may be made while the viewport is drawn."""
        height, width, _ = pixels.shape
        image = bpy.data.images.new(
            "Tile", width, height, alpha=True, float_buffer=True, is_data=True
        )
        image.alpha_mode, image.use_half_precision = "CHANNEL_PACKED", False
        image.pixels.foreach_set(np.ascontiguousarray(pixels, np.float32).ravel())
        tile = cls(gpu.texture.from_image(image))
        weakref.finalize(tile, bpy.data.images.remove, image).atexit = False
        return tile

    @cached_property
    def _mip_targets(self) -> tuple[_Painter, GPUTexture, list[GPUTexture]]:
        width, height = self.size
        numbers = range(1, max(width, height, 2).bit_length())
        levels = [_new_texture((max(width >> n, 1), max(height >> n, 1))) for n in numbers]
        stack = _new_texture((levels[0].width, height + len(levels)))
        return _Painter(_mip_program()), stack, levels

    def mips(self) -> GPUTexture:
        """Gives them all in one texture, as `fx_mip_corner` expects them."""
        painter, stack, levels = self._mip_targets
        if self.has_mips:
            return stack
        finer, height = self.texture, self.size[1]
        for number, level in enumerate(levels):
            row = height - (height >> number) + number
            # No texture may be read while it is drawn into, so each level is drawn twice.
            for target, corner in ((level, (0, 0)), (stack, (0, row))):
                uniforms = {
                    "finer_size": (finer.width, finer.height),
                    "target_size": (target.width, target.height),
                    "corner": corner,
                }
                box = (*corner, level.width, level.height)
                painter.draw(target, uniforms, {"finer": finer}, box)
            finer = level
        self.has_mips = True
        return stack


class Inputs(NamedTuple):
    """What a shader is given at one moment."""

    uniforms: Uniforms
    texture_of: Callable[[Channel], Sampled]  # for a channel that reads no buffer


def pass_program(effect: Effect, options: Options, each: Pass, has_tiles: bool) -> Program:
    program = Program(each.sources, "fx_pass", tuple(effect.uniforms.items()))
    program = program.with_constants(**option_constants(effect.options, options), FX_IS_CUSTOM=1)
    program = program.with_uniforms(pass_size=2, pass_seconds=1, pass_step=1, pass_index=1)
    for index, channel in enumerate(each.channels):
        is_mipped = has_tiles and channel.is_plain_tile
        program = program.with_constants(**{f"u_c{index}_is_mipped": is_mipped})
        program = program.with_uniforms(**{f"c{index}_size": 2})
        program = program.with_textures(TextureKind.TEXELS, f"c{index}")
        if channel.has_mip_texture:
            program = program.with_textures(TextureKind.TEXELS, f"c{index}_mips")
    return program


def step_at(seconds: float) -> int:
    return max(math.floor(seconds * STEPS_A_SECOND + 1e-3), 0)


class Simulation:
    """The buffers of one shader at one size. Whatever its earlier steps read must stay the same.
    With `has_tiles`, each channel that is a plain tile is given as `Sampled.tile`."""

    def __init__(self, effect: Effect, options: Options, size: Size, has_tiles: bool) -> None:
        self._passes, self._size = effect.passes, size
        self._remembering = remembering(effect.passes)
        self._painters = {
            p: _Painter(pass_program(effect, options, p, has_tiles)) for p in effect.passes
        }
        self._textures: dict[str, list[Sampled]] = defaultdict(list)  # Each buffer takes turns.
        self._kept: dict[str, Sampled] = {}  # These are the buffers after `_steps` steps.
        self._steps = 0
        # These are the buffers of the last picture, if that was the step after those.
        self._ahead: dict[str, Sampled] = {}
        # These are the steps and buffers of the picture before. A loop that is blended shut goes to
        # and fro between two times, and would otherwise start from 0 for every frame.
        self._left: tuple[int, dict[str, Sampled]] = 0, {}

    def picture(
        self,
        seconds: float,
        now: Inputs,
        past: Callable[[float], Inputs] | None,
        report: Callable[[float], None],
    ) -> GPUTexture:
        """Gives the last pass at that time. `past` gives the inputs at an earlier time, unless they
        never change. `report` is told the fraction that is done.

        A frame that lies between two steps has its last step drawn at its own time, so that motion
        is smooth. That one is not kept.
        """
        step = step_at(seconds)
        is_on_step = past is None and abs(seconds - step / STEPS_A_SECOND) < _ON_A_STEP
        if self._ahead and self._steps < step:
            self._keep(self._ahead)
        if self._steps != step:
            self._start_near(step)
        first, self._ahead = self._steps, {}
        while self._remembering and self._steps < step:
            then = self._steps / STEPS_A_SECOND
            self._keep(self._run(self._remembering, then, self._steps, past(then) if past else now))
            report((self._steps - first) / (step + 1 - first))
        if is_on_step:
            seconds = step / STEPS_A_SECOND
        buffers = self._run(self._passes, seconds, step, now)
        if is_on_step and self._remembering:
            self._ahead = buffers
        return buffers[self._passes[-1].target].texture

    def _start_near(self, step: int) -> None:
        """Goes to the latest buffers that are not past that step."""
        here = self._steps, self._kept
        starts = (each for each in (here, self._left, (0, {})) if each[0] <= step)
        (self._steps, self._kept), self._left = max(starts, key=lambda each: each[0]), here

    def _keep(self, buffers: Mapping[str, Sampled]) -> None:
        self._kept = {p.target: buffers[p.target] for p in self._remembering if p.is_persistent}
        self._steps += 1
        # Reading a pixel waits for the GPU, so that steps cannot pile up there.
        last = buffers[self._remembering[-1].target].texture
        read_color(GPUFrameBuffer(color_slots=last), (0, 0), (1, 1))

    def _size_of(self, each: Pass, uniforms: Uniforms) -> Size:
        names = {f"u_{key}": value[0] for key, value in uniforms.items()}
        names |= {"WIDTH": self._size[0], "HEIGHT": self._size[1]}
        try:
            width, height = (max(int(evaluated(formula, names)), 1) for formula in each.size)
        except Mistake as mistake:
            raise SwirlError(str(mistake)) from None
        if max(width, height) > LARGEST_SIDE:
            raise SwirlError(f"A buffer of {width}x{height} px is over {LARGEST_SIDE} px across")
        return width, height

    def _free_texture(self, each: Pass, size: Size, buffers: Mapping[str, Sampled]) -> Sampled:
        in_use = [held.get(each.target) for held in (self._kept, self._left[1], buffers)]
        own = [texture for texture in self._textures[each.target] if texture.size == size]
        found = next((texture for texture in own if texture not in in_use), None)
        if found is None:
            own.append(found := Sampled(_new_texture(size, each.is_float)))
        self._textures[each.target], found.has_mips = own, False
        return found

    def _cleared(self, each: Pass, size: Size) -> Sampled:
        found = self._free_texture(each, size, {})
        framebuffer = GPUFrameBuffer(color_slots=found.texture)
        with framebuffer.bind():
            framebuffer.clear(color=(0.0, 0.0, 0.0, 0.0))
        return found

    def _run(
        self, passes: tuple[Pass, ...], seconds: float, step: int, inputs: Inputs
    ) -> dict[str, Sampled]:
        buffers, writers = dict(self._kept), {each.target: each for each in self._passes}
        for each in passes:
            size, textures = self._size_of(each, inputs.uniforms), {}
            uniforms = {**inputs.uniforms, "pass_size": size, "pass_index": (each.index,)}
            uniforms |= {"pass_seconds": (seconds,), "pass_step": (step,)}
            for index, channel in enumerate(each.channels):
                if (writer := writers.get(channel.source)) and channel.source not in buffers:
                    blank_size = self._size_of(writer, inputs.uniforms)
                    buffers[channel.source] = self._cleared(writer, blank_size)
                read = buffers[channel.source] if writer else inputs.texture_of(channel)
                textures[f"c{index}"], uniforms[f"c{index}_size"] = read.texture, read.size
                if channel.has_mip_texture:
                    textures[f"c{index}_mips"] = read.mips()
            target = self._free_texture(each, size, buffers)
            self._painters[each].draw(target.texture, uniforms, textures)
            buffers[each.target] = target
        return buffers


def finish_program(effect: Effect, options: Options) -> Program:
    """Turns the last pass, as the textures `now` and `later`, into the effect's picture."""
    program = program_of("fx_custom", "lib/tonemap", "custom/passes#finish")
    frames = shaders.load("custom/effect#frames")
    sources = (*program.sources, frames._replace(text=frames.text.replace("ENTRY", "fx_drawn")))
    program = replace(program, sources=sources, uniforms=tuple(effect.uniforms.items()))
    program = program.with_constants(**option_constants(effect.options, options))
    return program.with_textures(TextureKind.DATA, "now", "later")
