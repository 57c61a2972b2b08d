"""What a black hole adds to a 1080p render on the CPU compositor, against the first release."""

from environment import ROOT

from .release import first_release, printed_by
from .report import figure

# Runs in a process of its own, with either version. The cube stands in front of the hole.
_RENDERS = """
import bpy, json, os, sys, time
import swirl_addon
from swirl_addon import api
swirl_addon.register()
bpy.ops.wm.read_homefile(use_factory_startup=True)
scene = bpy.context.scene
scene.render.engine, scene.render.compositor_device = "CYCLES", "CPU"
scene.cycles.samples, scene.cycles.use_denoising = 1, False
scene.cursor.location = -3, 1, 0

def cost():
    times = []
    for _ in range(3):
        started = time.perf_counter()
        bpy.ops.render.render()
        times.append(time.perf_counter() - started)
    return min(times), int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024

without = cost()
api.add_effect(sys.argv[1])
print("\\n" + json.dumps([a - b for a, b in zip(cost(), without)]), flush=True)
os._exit(0)
"""


def run() -> None:
    with first_release() as old:
        for preset, most in (("black_hole", 1 / 3), ("schwarzschild", 0.5)):
            before, now = (printed_by(checkout, _RENDERS, preset) for checkout in (old, ROOT))
            figure(f"{preset}: adds", now[0], "s")
            figure(
                f"{preset}: time, against the first release", now[0] / before[0], "×", at_most=most
            )
            figure(f"{preset}: adds", now[1], "MB")
            half = 0.5 if preset == "schwarzschild" else 1
            figure(f"{preset}: memory, against that", now[1] / before[1], "×", at_most=half)
