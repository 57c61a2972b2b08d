"""Runs screen effects over a capture, and puts the result into the scene's buffer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import gpu
from gpu.types import GPUFrameBuffer, GPUShaderCreateInfo, GPUTexture

from ..compiler.linking import link
from ..compiler.program import Program
from ..compiler.targets.gpu_source import host_text
from ..model.effect import Effect, Options, Uniforms
from ..model.textures import TextureKind
from ..render.backend import Size, Texels
from ..render.gpu_backend import FullFrame, Textures, drawing, read_color
from . import background
from .blender_textures import SAMPLERS, with_storage
from .caches import CACHES
from .camera_frame import Frame
from .scene_buffer import Box, Capture

_UNTOUCHED = -1000.0  # This alpha marks a pixel that the effect has left alone.
_CAPTURED = ("depth", "nearest")
_WHOLE = (0.0, 0.0, 1.0, 1.0)


class BoxShader(FullFrame):
    """Covers `fx_box` of the framebuffer, with `fx_uv` running over `fx_uvs`."""

    corners = ((0, 0), (1, 0), (0, 1), (1, 1))

    def describe(self, info: GPUShaderCreateInfo) -> None:
        interface = gpu.types.GPUStageInterfaceInfo("swirl_box")
        interface.no_perspective("VEC2", "fx_uv")
        info.vertex_in(0, "VEC2", "position")
        info.vertex_out(interface)
        info.vertex_source(host_text("viewport#box_vertex"))
        for name in ("fx_box", "fx_uvs", "fx_to_capture"):
            info.push_constant("VEC4", name)


@CACHES.memoized(32)
def effect_shader(
    effect: Effect, options: Options, linked: Callable[[Effect, Options], Program] = link
) -> BoxShader:
    """Gives the shader of a screen effect. Like the compositor, it uses no mips."""
    program, captured = linked(effect, options), (effect.frame_key, *_CAPTURED)
    textures = ((k, TextureKind.FRAME if k in captured else kind) for k, kind in program.textures)
    program = with_storage(replace(program, textures=tuple(textures)))
    main, head = host_text("viewport#box_color"), host_text("viewport#unmipped", "viewport#storage")
    return BoxShader(program.with_constants(FX_UNTOUCHED=_UNTOUCHED), main, SAMPLERS, head)


@CACHES.memoized(8)
def pass_shader(name: str) -> BoxShader:
    """Gives the shader of one of the passes that take a shaded image to the screen."""
    return BoxShader(background.program("after", "before"), host_text(f"viewport#{name}"))


@CACHES.memoized(8)
def _target(size: Size, _purpose: str) -> tuple[GPUTexture, GPUFrameBuffer]:
    texture = GPUTexture(size, format="RGBA16F")
    return texture, GPUFrameBuffer(color_slots=texture)


@dataclass
class Canvas:
    """A region's image, as the effects change it one by one."""

    frame: Frame
    capture: Capture
    image: GPUTexture
    background: Uniforms
    is_tone_mapped: bool
    depth: Texels | None = None  # This is the depth of `image`, once an effect has changed it.
    _merges: int = 0

    def _in_capture(self, box: Box) -> tuple[float, ...]:
        return box.fraction_of(self.capture.box[:2], self.capture.box.size)

    def shade(
        self, shader: BoxShader, uniforms: Uniforms, textures: Textures, box: Box, shrink: int
    ) -> GPUTexture:
        """Draws the effect within `box`, into a texture that covers the capture."""
        frame, (width, height) = self.frame, self.capture.box.size
        texture, target = _target((-(-width // shrink), -(-height // shrink)), "shaded")
        left, bottom, right, top = self.capture.box.fraction_of(frame.corner, frame.size)
        across, up = 1 / (right - left), 1 / (top - bottom)
        with target.bind(), drawing():
            if box != self.capture.box:
                target.clear(color=(0, 0, 0, _UNTOUCHED))
            shader.draw(
                shader.block(uniforms),
                textures,
                fx_box=self._in_capture(box),
                fx_uvs=box.fraction_of(frame.corner, frame.size),
                fx_to_capture=(across, up, -left * across, -bottom * up),
            )
        return texture

    def pixels(self, shader: BoxShader, uniforms: Uniforms, textures: Textures, box: Box) -> Texels:
        """Gives what the shader draws within `box`. It overwrites the last result of `shade`."""
        self.shade(shader, uniforms, textures, box, 1)
        _, target = _target(self.capture.box.size, "shaded")
        return read_color(target, box.corner_in(self.capture.box), box.size)

    def _pass(
        self, name: str, shaded: GPUTexture, box: Sequence[float], uvs: Sequence[float]
    ) -> None:
        shader, textures = pass_shader(name), {"after": shaded, "before": self.image}
        shader.draw(shader.block(self.background), textures, fx_box=box, fx_uvs=uvs)

    def present(self, shaded: GPUTexture, box: Box, scene_buffer: GPUFrameBuffer) -> None:
        place = box.fraction_of((0, 0), self.background["region"]), self._in_capture(box)
        with scene_buffer.bind(), drawing():
            self._pass("present" if self.is_tone_mapped else "present_whitened", shaded, *place)
        if not self.capture.is_opaque:
            with drawing("SUBTRACT"):
                self._pass("cover_background", shaded, *place)
            with drawing("ADDITIVE_PREMULT"):
                self._pass("show_background", shaded, *place)

    def merge(self, shaded: GPUTexture) -> None:
        """Makes the result the image that the next effect bends."""
        self._merges += 1
        texture, target = _target(self.capture.box.size, f"merged {self._merges % 2}")
        with target.bind(), drawing():
            self._pass("merge", shaded, _WHOLE, _WHOLE)
        self.image = texture
