"""What a black hole or a wormhole adds to a 1080p render, with Glow off, against release 0.2.0."""

from environment import ROOT

from .release import printed_by, unpacked
from .report import figure

_RELEASE = "0c556b4"
# Runs in a process of its own, with either version. The cube stands in front of the hole.
_RENDERS = """
import bpy, json, os, sys, time
import swirl_addon
from swirl_addon import api
swirl_addon.register()
bpy.ops.wm.read_homefile(use_factory_startup=True)
scene = bpy.context.scene
scene.render.engine, scene.cursor.location = "CYCLES", (-3, 1, 0)
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 1, False, 0

def cost():
    scene.render.compositor_device, times = sys.argv[2], []
    for _ in range(2):
        started = time.process_time()
        bpy.ops.render.render()
        times.append(time.process_time() - started)
    return min(times), int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024

without = cost()
effect = api.add_effect(sys.argv[1])
if "use_bloom" in api.get_values(effect):
    api.set_values(effect, use_bloom=False)
print("\\n" + json.dumps([a - b for a, b in zip(cost(), without)]), flush=True)
os._exit(0)
"""
# These are the most time and memory that each may add, against 0.2.0.
_TARGETS = {"black_hole": (0.6, 1.0), "schwarzschild": (0.4, 0.5)}


def run() -> None:
    seconds = {}
    with unpacked(_RELEASE) as old:
        for preset, (most_time, most_memory) in _TARGETS.items():
            before, now = (printed_by(each, _RENDERS, preset, "CPU") for each in (old, ROOT))
            seconds[preset] = now[0]
            figure(f"{preset}: adds, in processor time", now[0], "s")
            figure(f"{preset}: time, against 0.2.0", now[0] / before[0], "×", at_most=most_time)
            figure(f"{preset}: adds", now[1], "MB")
            figure(f"{preset}: memory, against that", now[1] / before[1], "×", at_most=most_memory)
    wormhole = printed_by(ROOT, _RENDERS, "sphere_wormhole", "CPU")[0]
    figure("sphere_wormhole / schwarzschild", wormhole / seconds["schwarzschild"], "×", at_most=1)
    # A graphics card's own time is no processor time, so this tells of software drivers alone.
    on_gpu = printed_by(ROOT, _RENDERS, "black_hole", "GPU")[0]
    figure("black_hole: the GPU compositor / the CPU's", on_gpu / seconds["black_hole"], "×")
