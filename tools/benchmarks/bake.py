"""A bake against the usual method, against its floor, and as it grows."""

import math
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from swirl_addon import api, compat
from swirl_addon.flipbook.cells import LoadedEffect
from swirl_addon.flipbook.encode import write_image
from swirl_addon.flipbook.settings import Engine
from swirl_addon.render.devices import choose_backend

from .report import fastest, fastest_by_both, figure

FRAMES, COLUMNS, SIZE, SAMPLES = 64, 8, 256, 4

ROOT = Path(__file__).parents[2]

# Needs Linux. The peak that `resource` gives would include the parent's.
_MEMORY = """
import os, sys
from swirl_addon import api
def kilobytes(key):
    return int(open("/proc/self/status").read().partition(key)[2].split()[0])
api.bake_flipbook("classic_portal", sys.argv[1], frames=1, size=16)
idle = kilobytes("VmRSS:")
api.bake_flipbook("classic_portal", sys.argv[1], frames=64, size=1024, maps=sys.argv[2])
print("grew", kilobytes("VmHWM:") - idle, flush=True)
os._exit(0)
"""


def _portal_before_a_camera() -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, portal = bpy.context.scene, api.add_effect("classic_portal")
    api.set_values(portal, loop=True)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location, scene.camera.rotation_euler = (0, -5, 0), (math.pi / 2, 0, 0)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2.24
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_x = scene.render.resolution_y = SIZE
    scene.render.fps, scene.frame_end = FRAMES // 2, FRAMES
    scene.cycles.samples, scene.cycles.use_denoising = SAMPLES, False
    scene.render.use_persistent_data = True
    return portal


def _light_material() -> Any:
    """What an artist might wire by hand: one noise that glows."""
    material = bpy.data.materials.new("Light")
    tree = compat.node_tree_of(material)
    kinds = ("TexNoise", "Emission", "BsdfTransparent", "MixShader")
    noise, glow, clear, mix = (tree.nodes.new(f"ShaderNode{kind}") for kind in kinds)
    tree.links.new(noise.outputs[1], glow.inputs[0])
    for source, target in zip((noise, clear, glow), mix.inputs, strict=True):
        tree.links.new(source.outputs[0], target)
    tree.links.new(mix.outputs[0], tree.nodes["Material Output"].inputs[0])
    return material


def _render_and_stitch(folder: Path) -> None:
    """With persistent data, no denoising, and the same fast encoder for the sheet."""
    import OpenImageIO as oiio

    bpy.context.scene.render.filepath = f"{folder}/frame"
    bpy.ops.render.render(animation=True)
    files = (f"{folder}/frame{number + 1:04}.png" for number in range(FRAMES))
    cells = [oiio.ImageBuf(file).get_pixels(oiio.UINT8) for file in files]
    rows = [np.hstack(cells[first : first + COLUMNS]) for first in range(0, FRAMES, COLUMNS)]
    write_image(folder / "stitched.png", np.vstack(rows))


def _floor(sheet: Path) -> tuple[Any, Any]:
    """One draw of the bare effect over a whole sheet with one read-back, and one encode."""
    import OpenImageIO as oiio

    plan = api.plan_bake("classic_portal")
    loaded = LoadedEffect(plan, choose_backend("gpu"))
    program = loaded.program.with_sources("fx_sprite", "passes/maps#sprite")
    stage = loaded.backend.render_pass(program, plan.grid.size, SAMPLES, eight_bit=True)
    straight = oiio.ImageSpec()
    straight.attribute("oiio:UnassociatedAlpha", 1)
    pixels = oiio.ImageBuf(str(sheet), 0, 0, straight).get_pixels(oiio.UINT8)

    def draw() -> None:
        loaded.draw(stage, plan.cells[1])
        stage.read()

    return draw, lambda: write_image(sheet.with_name("floor.png"), pixels)


def _memory(folder: Path, maps: str) -> float:
    command = [sys.executable, "-c", _MEMORY, str(folder), maps]
    child = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    return int(child.stdout.partition("grew")[2].split()[0]) * 1024 / 1e6


def _longest_step(folder: Path, **options: Any) -> float:
    moments = [time.perf_counter()]
    api.bake_flipbook(
        "classic_portal", folder, progress=lambda _: moments.append(time.perf_counter()), **options
    )
    return max(b - a for a, b in pairwise([*moments, time.perf_counter()]))


def run() -> None:
    compat.expose_bundled_modules()
    portal = _portal_before_a_camera()
    everything: dict[str, Any] = {"maps": "color,motion", "engine": list(Engine)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def bake(**options: Any) -> Any:
            return lambda: api.bake_flipbook(portal, folder, **{"backend": "gpu", **options})

        draw, encode = _floor(bake()().sheet)
        clock, processor = fastest_by_both(bake(), draw, encode, bake(**everything), rounds=9)
        gpu, drawn, encoded, _ = clock
        for unit, (alone, *floor, full) in {"time": clock, "processor time": processor}.items():
            figure(f"Default bake / its floor, in {unit}", alone / sum(floor), "×", at_most=1.3)
            label = f"Vectors and four engines / color, in {unit}"
            figure(label, full / alone, "×", at_most=2.5)
        usual, cpu = fastest(lambda: _render_and_stitch(folder), bake(backend="cpu"), rounds=1)
        portal.hide_render = True
        bpy.ops.mesh.primitive_plane_add(rotation=(math.pi / 2, 0, 0))
        bpy.context.object.active_material = _light_material()
        (light,) = fastest(lambda: _render_and_stitch(folder), rounds=1)
        # Ten bakes, so that both sides run for as long and meet the same noise.
        ten, many = fastest(
            lambda: [bake()() for _ in range(10)], bake(frames=10 * FRAMES), rounds=2
        )
        figure("Default bake", gpu, "s")
        figure("Render in Cycles and stitch", usual, "s")
        figure("Render and stitch of a light material / default bake", light / gpu, "×")
        figure("numpy bake", cpu, "s")
        figure("Floor: one draw and read-back", drawn, "s")
        figure("Floor: one PNG encode", encoded, "s")
        figure("Render and stitch / default bake", usual / gpu, "×", at_least=12)
        figure("Render and stitch / numpy bake", usual / cpu, "×", at_least=1)
        figure("640 frames / 64 frames", 10 * many / ten, "×", at_most=11)
        for label, options in (("vectors", {"maps": "motion"}), ("four engines too", everything)):
            longest = min(_longest_step(folder, **options) for _ in range(3))
            figure(f"Longest step, with {label}", 1000 * longest, "ms", at_most=100)
        figure("8192² sheet, above idle", _memory(folder, "color"), "MB", at_most=1000)
        figure(
            "8192² sheet with vectors, above idle", _memory(folder, "motion"), "MB", at_most=1000
        )
