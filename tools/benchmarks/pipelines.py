"""Baking a collection, a cold start of the command, and the memory that footage takes."""

import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

from swirl_addon import api
from swirl_addon.flipbook.encode import read_image, write_image
from swirl_addon.render import driver
from swirl_addon.render.backend import to_bytes

from .report import fastest, fastest_by_both, figure

_FRAMES, _SIDE = 64, 128
# Needs Linux.
_PEAK = """
import os, sys
from swirl_addon import api
api.bake_flipbook(sys.argv[1], sys.argv[2], frames=16, size=128, maps="motion", tight=True)
print(open("/proc/self/status").read(), flush=True)
os._exit(0)
"""


def _collection(folder: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = importlib.import_module("support.stage").shot((_SIDE, _SIDE))
    scene.cycles.samples, scene.render.film_transparent = 4, True
    scene.render.image_settings.file_format, scene.camera.location.y = "PNG", -6
    portal = api.add_portal_scene("portal", new_scene=False)

    def plain_loop() -> None:
        cells = []
        for frame in range(1, _FRAMES + 1):
            scene.frame_set(frame)
            scene.render.filepath = f"{folder}/{frame}.png"
            bpy.ops.render.render(write_still=True)
            cells.append(read_image(Path(scene.render.filepath)))
        rows = [np.hstack(cells[first : first + 8]) for first in range(0, _FRAMES, 8)]
        write_image(Path(folder, "sheet.png"), to_bytes(np.vstack(rows)))

    def bake() -> None:
        api.bake_flipbook([portal], folder, frames=_FRAMES, size=_SIDE, view="camera", loop=False)

    baked, plain = fastest(bake, plain_loop, rounds=1)
    figure(
        "The stone ring's bake, against a plain loop of renders", baked / plain, "×", at_most=0.8
    )


def _cold_start(folder: str) -> None:
    """With compiled bytecode, as on every start but the first after installing."""
    cache = os.environ.get("PYTHONPYCACHEPREFIX", f"{folder}/bytecode")
    environment = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}

    def command(*arguments: str) -> None:
        run = [sys.executable, *arguments]
        subprocess.run(run, check=True, capture_output=True, env=environment)

    (cold, importing, warm, _), used = fastest_by_both(
        lambda: command("-m", "swirl_addon", "bake", "classic_portal", "--out", folder),
        lambda: command("-c", "import bpy, os; os._exit(0)"),
        lambda: api.bake_flipbook("classic_portal", folder),
        lambda: command("-c", driver.probe_script()),
        rounds=5,
    )
    label = "A cold `swirl bake` / import bpy and a warm bake"
    figure(label, cold / (importing + warm), "×", at_most=1.2)
    # The command looks for a graphics driver in a second process, which a free core hides.
    cold, importing, warm, probe = used
    figure("The same in processor time", cold / (importing + warm), "×")
    figure("The same without the driver's probe", (cold - probe) / (importing + warm), "×")


def _footage_memory(folder: Path) -> None:
    """The same 16 cells with vectors, from 64 frames of 640 by 360 px and from 640 frames."""
    rows, columns = np.indices((360, 640))
    for frame in range(10 * _FRAMES):
        spot = np.exp(-((columns - frame) ** 2 + (rows - 180) ** 2) / 2000)[..., None].repeat(3, 2)
        for name in ("long", "short")[: 2 if frame < _FRAMES else 1]:
            write_image(folder / f"{name}_{frame:04}.png", to_bytes(spot))

    def peak(name: str) -> int:
        command = [
            sys.executable,
            "-c",
            _PEAK,
            str(folder / f"{name}_0000.png"),
            str(folder / "out"),
        ]
        child = subprocess.run(command, capture_output=True, text=True, check=True)
        return int(child.stdout.partition("VmHWM:")[2].split()[0])

    ratio = peak("long") / peak("short")
    figure("Peak memory, footage ten times as long", ratio, "×", at_most=1.02)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _cold_start(folder)
        _collection(folder)
        _footage_memory(Path(folder))
