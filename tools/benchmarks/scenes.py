"""What the add-on costs in a large scene, and with a large image."""

import subprocess
import sys
import tempfile

import bpy

import swirl_addon
from swirl_addon import api

from .report import fastest, figure

_LARGE_IMAGE = """
import os, resource, sys
from swirl_addon import api
quad = api.add_effect("swirl")
api.set_image(quad, sys.argv[1] + "/8k.png")
api.bake_flipbook(quad, sys.argv[1], frames=4, size=64)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, flush=True)
os._exit(0)
"""


def _frame_changes(portals: int) -> list[float]:
    """With the add-on, and without."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, first = bpy.context.scene, api.add_effect("portal")
    for _ in range(portals - 1):
        copy = first.copy()
        copy.data = first.data.copy()
        copy.active_material = first.active_material.copy()
        scene.collection.objects.link(copy)
    api.check_scene()

    def play() -> None:
        for _ in range(4):
            scene.frame_set(scene.frame_current + 1)

    times = []
    for _ in range(3):
        on = fastest(play)[0]
        swirl_addon.unregister()
        times.append((on, fastest(play)[0]))
        swirl_addon.register()
    return [min(column) / 4 for column in zip(*times, strict=True)]


def run() -> None:
    few, many = _frame_changes(50), _frame_changes(500)
    figure("A frame change with 50 portals", few[0] * 1e3, "ms")
    figure("With 500, against 50", many[0] / few[0], "×")
    for count, (on, off) in ((50, few), (500, many)):
        figure(f"With {count}, against the add-on disabled", on / off, "×", at_most=1.5)
    import OpenImageIO as oiio

    with tempfile.TemporaryDirectory() as folder:
        image = oiio.ImageBuf(oiio.ImageSpec(8192, 8192, 3, "uint8"))
        oiio.ImageBufAlgo.fill(image, (0.8, 0.4, 0.2))
        image.write(f"{folder}/8k.png")
        image.clear()
        peak = subprocess.check_output([sys.executable, "-c", _LARGE_IMAGE, folder]).split()[-1]
    figure("Peak memory of a 128 px sheet of an 8K image", float(peak), "MB", at_most=1500)
