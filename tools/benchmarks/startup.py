"""Enabling the add-on and adding a first effect, each in a fresh process."""

import os
import subprocess
import sys
import tempfile

from .report import figure

# Blender's own add-ons have imported numpy by the time that this one is enabled.
_SCRIPT = """
import bpy, numpy, os, sys, time
marks = [time.perf_counter()]
import swirl_addon
swirl_addon.register()
for _ in range(2):
    marks.append(time.perf_counter())
    # This is what a click does. The still for exporters is drawn in the user's next pause.
    from swirl_addon.scene import sync
    with sync.deferring_slow_updates():
        bpy.ops.swirl.add_effect(preset=sys.argv[1])
marks.append(time.perf_counter())
sync.run_deferred_updates()
marks.append(time.perf_counter())
print(*numpy.diff(marks) * 1e3, flush=True)
os._exit(0)
"""


def _best(preset: str, cache: str) -> list[float]:
    """With compiled bytecode, as on every start but the first after installing."""
    command = [sys.executable, "-c", _SCRIPT, preset]
    environment = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
    runs = (subprocess.check_output(command, env=environment).split()[-4:] for _ in range(5))
    return [min(map(float, column)) for column in zip(*runs, strict=True)]


def run() -> None:
    presets = ("portal", "black_hole", "swirl", "heat_haze", "schwarzschild")
    with tempfile.TemporaryDirectory() as cache:
        times = [_best(preset, cache) for preset in presets]
    for preset, (enabling, first, second, later) in zip(presets, times, strict=True):
        limit = 400 if preset == "schwarzschild" else 200
        if preset == "portal":
            figure("Enabling the add-on", enabling, "ms", at_most=50)
        figure(f"Adding {preset}: the first after starting", first, "ms", at_most=limit)
        figure(f"Adding {preset}: the next", second, "ms", at_most=200)
        figure(f"Adding {preset}: left for the next pause", later, "ms")
