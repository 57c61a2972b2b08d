"""Chooses what draws a bake."""

import inspect
import subprocess
import sys
from functools import cache

import bpy
import gpu

from .. import compat
from ..errors import SwirlError
from .backend import Backend, NumpyBackend

_WORKS = "the gpu module works"
_PROBE_SECONDS = 120


@cache
def _has_driver() -> bool:
    """Asks a child process, because starting the gpu module without a driver is fatal."""
    script = f"import os\n{inspect.getsource(compat.start_gpu)}\nstart_gpu()\n"
    script += f"print({_WORKS!r}, flush=True)\nos._exit(0)"
    command = [sys.executable, "-c", script]
    if blender := bpy.app.binary_path:
        command = [blender, "--background", "--factory-startup", "--python-expr", script]
    try:
        child = subprocess.run(command, capture_output=True, timeout=_PROBE_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return _WORKS.encode() in child.stdout


def _gpu_is_up() -> bool:
    try:
        return gpu.state.active_framebuffer_get() is not None
    except (SystemError, RuntimeError):
        return False


def choose_backend(wanted: str) -> Backend:
    if wanted == "cpu":
        return NumpyBackend()
    if bpy.app.background and not _gpu_is_up():
        if not _has_driver():
            if wanted == "gpu":
                raise SwirlError("No GPU driver was found: bake with the cpu backend instead")
            return NumpyBackend()
        compat.start_gpu()
    from .gpu_backend import GpuBackend

    return GpuBackend()
