"""Finds out whether there is a graphics driver, and starts the gpu module on it."""

import inspect
import subprocess
import sys
from contextlib import suppress
from functools import cache

_WORKS = "the gpu module works"
_PATIENCE = 120  # seconds


def start_gpu() -> None:
    """Brings the gpu module up in background mode. Without a driver this kills the process."""
    import bpy
    import gpu

    if hasattr(gpu, "init"):
        gpu.init()
        return
    # Before 5.2 only a render does it.
    had_result = any(image.type == "RENDER_RESULT" for image in bpy.data.images)
    scene = bpy.data.scenes.new("Swirl FX")
    lens = bpy.data.cameras.new("Swirl FX")
    scene.camera = camera = bpy.data.objects.new("Swirl FX", lens)
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.display.render_aa = "OFF"  # type: ignore[union-attr]
    bpy.ops.render.render(scene=scene.name)
    results = [i for i in bpy.data.images if i.type == "RENDER_RESULT" and not had_result]
    bpy.data.batch_remove([scene, camera, lens, *results])


def probe_script() -> str:
    script = f"import os\n{inspect.getsource(start_gpu)}\nstart_gpu()\n"
    return script + f"print({_WORKS!r}, flush=True)\nos._exit(0)"


@cache
def probe(blender: str) -> "subprocess.Popen[bytes] | None":
    """A child that tries it. `blender` is the application, or empty for the bpy module, so the
    command can start this before it imports bpy itself."""
    script = probe_script()
    command = [sys.executable, "-c", script]
    if blender:
        command = [blender, "--background", "--factory-startup", "--python-expr", script]
    with suppress(OSError):
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    return None


@cache
def is_there(blender: str) -> bool:
    if not (child := probe(blender)):
        return False
    try:
        return _WORKS.encode() in child.communicate(timeout=_PATIENCE)[0]
    except subprocess.TimeoutExpired:
        child.kill()
        return False
