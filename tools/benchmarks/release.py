"""What a user waits for, against the first release. Each side runs in a process of its own."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from environment import ROOT

from .report import figure

_FIRST_RELEASE = "663a194"
_WAITS = """
import bpy, json, numpy, os, tempfile, time
seconds = {}
def timed(label, job, rounds=1):
    for _ in range(rounds):
        started = time.perf_counter()
        job()
        seconds[label] = min(seconds.get(label, 1e9), time.perf_counter() - started)

timed("Enabling", lambda: __import__("swirl_addon").register())
from swirl_addon import api
timed("A first portal", lambda: api.add_effect("portal"))
timed("Another portal", lambda: api.add_effect("portal"), 5)
with tempfile.TemporaryDirectory() as out:
    timed("The default bake", lambda: api.bake_flipbook("portal", out), 5)
    timed("A numpy bake", lambda: api.bake_flipbook("portal", out, frames=16, backend="cpu"), 2)
    timed("A bake with vectors", lambda: api.bake_flipbook("portal", out, maps="motion"), 3)
    timed("A bake for Godot", lambda: api.bake_flipbook("portal", out, engine="godot"), 3)
scene = bpy.context.scene
timed("100 frame changes, six portals", lambda: [scene.frame_set(n) for n in range(100)], 3)
bpy.ops.wm.read_homefile(use_factory_startup=True)
scene = bpy.context.scene
scene.render.engine, scene.render.resolution_percentage = "CYCLES", 20
scene.cycles.samples, scene.cycles.use_denoising = 8, False
api.add_effect("portal").scale = (3, 3, 3)
timed("A portal in Cycles", bpy.ops.render.render, 3)
for preset in ("swirl", "black_hole", "schwarzschild"):
    timed(f"A first {preset}", lambda: api.add_effect(preset))
print("\\n" + json.dumps(seconds), flush=True)
os._exit(0)
"""


@contextmanager
def unpacked(commit: str) -> Iterator[Path]:
    """Gives a folder that holds the add-on as it was in that commit."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, "swirl_addon"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


@contextmanager
def first_release() -> Iterator[Path]:
    with unpacked(_FIRST_RELEASE) as old:
        needs = [sys.executable, "-m", "pip", "install", "--target", old, "pycparser==3.*"]
        subprocess.run(needs, capture_output=True, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", old, ROOT / "swirl_addon"])
        yield old


def printed_by(checkout: Path, script: str, *arguments: str) -> Any:
    """The JSON on a script's last line, run with that checkout's add-on."""
    command = [sys.executable, "-E", "-c", script, *arguments]
    return json.loads(subprocess.check_output(command, cwd=checkout).splitlines()[-1])


def run() -> None:
    with first_release() as old:
        runs = [[printed_by(checkout, _WAITS) for checkout in (old, ROOT)] for _ in range(4)]
    for label in runs[0][0]:
        before, now = (min(each[label] for each in side) for side in zip(*runs, strict=True))
        figure(f"{label}: {now * 1e3:.0f} ms", now / before, "×", at_most=1.1)
