"""Renders and bakes in linear light, for comparison."""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

from support.pixels import cells, read_image
from swirl_addon import api, compat
from swirl_addon.errors import EmptyBake, UnusedOption

ROOT = Path(__file__).parents[2]
LINEAR = {"format": "exr", "alpha": "premultiplied", "padding": 0, "bloom": 0}


def bake_linear(source, **options):
    """Each frame's premultiplied float image. A bake that is refused as empty gives zeros."""
    with tempfile.TemporaryDirectory() as folder:
        defaults = {"frames": 1, "size": 96, "samples": 1, **LINEAR}
        try:
            return cells(api.bake_flipbook(source, folder, **defaults | options))
        except UnusedOption as error:
            if error.key != "samples" or "samples" in options:
                raise
            return bake_linear(source, samples=None, **options)
        except EmptyBake:
            grid = api.plan_bake(source, **defaults | options).grid
            return np.zeros((grid.frames, *grid.cell[::-1], 4), np.float32)


def set_up_render(engine="CYCLES", size=(96, 96), samples=1, width=2.24):
    """An orthographic camera that looks along +Y at the origin. One sample is a pixel's center."""
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location, scene.camera.rotation_euler = (0, -5, 0), (math.pi / 2, 0, 0)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", width
    scene.render.engine = compat.EEVEE if engine == "EEVEE" else engine
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.color_mode = "RGBA"
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.filter_width = scene.render.filter_size = 0.01
    scene.eevee.use_shadows = False  # they take seconds on a software driver
    # Mesa's anisotropic filter alone would drop a match to 26 dB.
    bpy.context.preferences.system.anisotropic_filter = "FILTER_0"
    if hasattr(scene.render, "anisotropic_filter"):
        scene.render.anisotropic_filter = "FILTER_0"
    return scene


def render(frame=None):
    scene = bpy.context.scene
    if frame is not None:
        scene.frame_set(int(frame), subframe=frame % 1)
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/still.exr"
        bpy.ops.render.render(write_still=True)
        return read_image(scene.render.filepath)


_FARM = """
import bpy, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
scene = bpy.context.scene
scene.render.filepath = sys.argv[2]
exec(sys.argv[3])
bpy.ops.render.render(animation=True)
assert not bpy.app.autoexec_fail, bpy.app.autoexec_fail_message
os._exit(0)
"""


def render_on_farm(first, last, step=1, script="", views=("",)):
    """Render Animation of the saved scene, in a fresh process with no add-on and scripts off. The
    farm's own `script` may change `scene` first. Each frame gives an image for each view."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.frame_step = first, last, step
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/shot.blend", copy=True)
        command = [sys.executable, "-I", "-c", _FARM, f"{folder}/shot.blend", f"{folder}/f"]
        done = subprocess.run([*command, script], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        frames = range(first, last + 1, step)
        return [read_image(f"{folder}/f{frame:04}{view}.exr") for frame in frames for view in views]


def swirl(*arguments, cwd=None, **environment):
    """The command line, in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "swirl_addon", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )


def key(owner, name, values_by_frame, interpolation="LINEAR"):
    for frame, value in values_by_frame.items():
        owner[name] = value
        owner.keyframe_insert(f'["{name}"]', frame=frame)
    for curve in compat.action_curves(owner):
        for point in curve.keyframe_points if curve.data_path == f'["{name}"]' else ():
            point.interpolation = interpolation
    bpy.context.view_layer.update()
