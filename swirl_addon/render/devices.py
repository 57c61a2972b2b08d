"""Chooses what draws a bake."""

import bpy
import gpu

from ..errors import SwirlError
from . import driver
from .backend import Backend, NumpyBackend


def _gpu_is_up() -> bool:
    try:
        return gpu.state.active_framebuffer_get() is not None
    except (SystemError, RuntimeError):
        return False


def choose_backend(wanted: str) -> Backend:
    if wanted == "cpu":
        return NumpyBackend()
    if bpy.app.background and not _gpu_is_up():
        if not driver.is_there(bpy.app.binary_path):
            if wanted == "gpu":
                raise SwirlError("No GPU driver was found: bake with the cpu backend instead")
            return NumpyBackend()
        driver.start_gpu()
    from .gpu_backend import GpuBackend

    return GpuBackend()
