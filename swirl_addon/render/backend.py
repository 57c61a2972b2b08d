"""What draws a program, and the backend that does so on the processor."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..compiler.operations import Floats
from ..compiler.program import Program
from ..compiler.targets.numpy_kernel import Kernel
from ..model.effect import Uniforms
from ..model.textures import Pixels, TextureKind

DeviceTexture = Any  # a backend's own kind of texture
Texels = NDArray[Any]  # rows × columns × channels, in the type that they are stored in
Size = tuple[int, int]


class RenderPass(Protocol):
    """A program with its own target. What it returns is valid until its next call."""

    def __call__(
        self, uniforms: Uniforms, textures: Mapping[str, DeviceTexture]
    ) -> DeviceTexture: ...

    def read(self) -> Texels:
        """The last result, bottom row first: uint8 for an 8-bit pass, else float32."""


class Backend(Protocol):
    name: str

    def upload(self, pixels: Pixels, kind: TextureKind) -> DeviceTexture: ...

    def flush(self) -> None:
        """Sets what has been drawn going, without waiting for it."""

    def render_pass(
        self, program: Program, size: Size, samples: int = 1, eight_bit: bool = False
    ) -> RenderPass: ...


def to_bytes(numbers: Floats) -> Texels:
    return np.asarray(np.clip(numbers, 0, 1) * 255 + 0.5, np.uint8)


class NumpyPass:
    def __init__(self, kernel: Kernel, eight_bit: bool) -> None:
        self._kernel, self._eight_bit = kernel, eight_bit

    def __call__(self, uniforms: Uniforms, textures: Mapping[str, Pixels]) -> Pixels:
        self._result = self._kernel(uniforms, textures)
        return self._result

    def read(self) -> Texels:
        return to_bytes(self._result) if self._eight_bit else self._result


class NumpyBackend:
    name = "cpu"

    def upload(self, pixels: Pixels, kind: TextureKind) -> Pixels:
        return pixels

    def flush(self) -> None:
        pass

    def render_pass(
        self, program: Program, size: Size, samples: int = 1, eight_bit: bool = False
    ) -> NumpyPass:
        return NumpyPass(Kernel(program, size, samples), eight_bit)
