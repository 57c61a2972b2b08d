"""What the view through a portal costs. Needs the applications from .ci/install-apps."""

import importlib
import math
import tempfile

import bpy

from swirl_addon import api, compat

from .report import fastest, figure
from .viewport import TOOLS

# The ready room from where the open portal fills a quarter of the frame.
_ROOM = """
portal = api.add_portal_room()
scene, far = bpy.context.window_manager.windows[0].scene, bpy.data.objects["Exit"]
api.remove_fly_through(portal)
api.set_values(portal, use_sparks=False, use_bloom=False)
scene.camera.animation_data_clear()
scene.camera.location, scene.camera.rotation_euler.z = (0, -3.75, 1.2), 0
scene.frame_set(70)
"""


def _render_ratio(engine: str) -> float:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    exec(_ROOM, made := {"api": api, "bpy": bpy})
    scene = made["scene"]
    scene.render.engine, scene.render.resolution_percentage = engine, 25
    scene.cycles.samples, scene.eevee.taa_render_samples = 16, 2
    scene.cycles.use_denoising = False
    seconds = []
    for destination in (None, made["far"]):
        api.set_destination(made["portal"], destination)
        seconds += fastest(bpy.ops.render.render, rounds=1 + (engine == "CYCLES"))
    return seconds[1] / seconds[0]


def _viewport() -> None:
    driver = importlib.import_module("support.window")
    with tempfile.TemporaryDirectory() as folder:
        window = driver.Window(folder, driver.build_zip(folder))
        try:
            window.reset()
            for snippet in (TOOLS, _ROOM, "space.region_3d.view_perspective = 'CAMERA'"):
                window.run(snippet)
            window.run("space.region_3d.view_camera_zoom = 29")
            # Material Preview has no target, since an exit needs a second draw of the scene.
            cases = (("SOLID", 70, 2.2), ("MATERIAL", 70, math.inf), ("SOLID", 1, 1.05))
            for mode, frame, most in cases:
                window.run(f"space.shading.type = {mode!r}; scene.frame_set({frame})")
                seconds = []
                for destination in ("None", "far"):
                    window.run(f"api.set_destination(portal, {destination})")
                    window.screenshot()
                    seconds.append(window.run("result = redraw(8, moved=scene.camera.location)"))
                state = "open" if frame > 1 else "closed"
                label = f"{mode.title()} view, {state}: with an exit, against none"
                figure(label, seconds[1] / seconds[0], "×", at_most=most)
        finally:
            window.close()


def run() -> None:
    for name, engine, most in (("Cycles", "CYCLES", 1.6), ("EEVEE", compat.EEVEE, 2.2)):
        figure(f"{name}: with an exit, against none", _render_ratio(engine), "×", at_most=most)
    _viewport()
