"""Redraws in a real window, which needs the applications from .ci/install-apps."""

import importlib
import tempfile
from typing import Any

from .report import figure

# Runs inside the window. A redraw turns the view, so that the engine has to draw anew.
TOOLS = """
import gpu, os, time
handlers, Space = addon.viewport.handlers, bpy.types.SpaceView3D

def wait():
    gpu.state.active_framebuffer_get().read_color(0, 0, 1, 1, 4, 0, 'UBYTE')

def redraw(count=6, extra=None, stage='POST_VIEW', moved=None):
    wanted = (extra, stage), (wait, 'POST_PIXEL')
    added = [Space.draw_handler_add(call, (), 'WINDOW', when) for call, when in wanted if call]
    times = []
    for _ in range(count):
        (space.region_3d.view_location if moved is None else moved).x += 1e-3
        bpy.context.view_layer.update()
        started = time.perf_counter()
        bpy.ops.wm.redraw_timer(type='DRAW', iterations=1)
        times.append(time.perf_counter() - started)
    for handler in added:
        Space.draw_handler_remove(handler, 'WINDOW')
    return min(times)

def resident():
    return int(open('/proc/self/statm').read().split()[1]) * os.sysconf('SC_PAGE_SIZE') / 2**20
"""
_SCENE = """
for x in range(-3, 4):
    bpy.ops.mesh.primitive_monkey_add(location=(2.2 * x, 4, x % 3 - 1))
ship = bpy.context.object
hole = api.add_effect('black_hole')
space.overlay.show_overlays = True
bpy.context.preferences.system.viewport_aa = "8"
bpy.ops.screen.screen_full_area(use_hide_panels=True)
"""
_REDRAWS = """
offscreen, busy = gpu.types.GPUOffScreen(region.width, region.height, format='RGBA16F'), []

def draw_again():
    if not busy:
        busy.append(True)
        view = space.region_3d
        offscreen.draw_view3d(bpy.context.scene, bpy.context.view_layer, space, region,
                              view.view_matrix, view.window_matrix, do_color_management=False)
        busy.clear()

def read_buffer():
    buffer = addon.viewport.scene_buffer
    box = buffer.Box(0, 0, region.width, region.height)
    buffer.as_texture(buffer.read_color(handlers._scene_buffer[0], (0, 0), box.size))

hole.hide_set(True)
handlers.uninstall()
noting = Space.draw_handler_add(handlers._note_scene_buffer, (), 'WINDOW', 'PRE_VIEW')
result = {'off': redraw(), 'read': redraw(6, read_buffer)}
result['again'] = redraw(2, draw_again, 'POST_PIXEL')
Space.draw_handler_remove(noting, 'WINDOW')
handlers.install()
hole.hide_set(False)
result['on'] = redraw()
ship.location = (1, -2, 0)
result['ship'] = redraw()
ship.location.y = 4
"""
DRIVER_TIME = """
import importlib, time
in_driver, meshes = [0.0], importlib.import_module('.viewport.meshes', addon.__name__)

# A software driver works out vertices on this thread, which a graphics card does by itself.
def draw_call(instance, shader, draw=meshes.MeshInstance.draw):
    started = time.thread_time()
    draw(instance, shader)
    in_driver[0] += time.thread_time() - started

meshes.MeshInstance.draw = draw_call
"""
_PORTALS = """
for index in range(50):
    api.add_effect('portal').location = (2.4 * (index % 10) - 11, 25, 2.4 * (index // 10) - 5)
surfaces, spent = importlib.import_module('.viewport.draw_surfaces', addon.__name__), []
real = surfaces.draw

def timed(*given):
    started = time.thread_time() - in_driver[0]
    real(*given)
    spent.append(time.thread_time() - in_driver[0] - started)

surfaces.draw = timed
redraw(12)
result = [min(spent)]
spent.clear()
for frame in range(2, 12):
    bpy.context.scene.frame_set(frame)
    redraw(1)
result.append(min(spent))
surfaces.draw = real
"""
_CHURN = """
for step in range(200):
    if step % 10 == 0:
        hole['radius'] = 0.1 + 0.013 * (step // 10)
        hole.update_tag()
    redraw(1)
result = resident()
"""


def _redraws(window: Any) -> None:
    window.run(_SCENE)
    for mode in ("SOLID", "MATERIAL"):
        window.run(f"space.shading.type = {mode!r}")
        window.run("redraw()")
        took, name = window.run(_REDRAWS), mode.title()
        figure(f"{name}: redraw with no effect", took["off"] * 1e3, "ms")
        figure(f"{name}: black hole, against no effect", took["on"] / took["off"], "×", at_most=2.3)
        figure(f"{name}: the same with a ship in front", took["ship"] / took["off"], "×")
        ratio = took["on"] / took["again"]
        figure(f"{name}: against a bare draw_view3d capture", ratio, "×", at_most=1.2)
        figure(f"{name}: against a bare buffer read", took["on"] / took["read"], "×")


def _memory(window: Any, folder: str) -> None:
    window.run("api.add_effect('portal').location.y = 2; hole = api.add_effect('glowing_hole')")
    sizes = []
    for round_ in range(11):
        width, height = 640 + 24 * (round_ % 4), 480 + 16 * (round_ % 3)
        window.xdotool("search", "--name", "Blender", "windowsize", width, height)
        window.screenshot()
        window.run(
            f"for _ in range(5): api.bake_flipbook('portal', {folder!r}, frames=16, size=128)"
        )
        sizes.append(window.run(_CHURN))
    figure(
        "Memory after 2,000 redraws and 50 bakes, against before",
        sizes[-1] / sizes[0],
        "×",
        at_most=1.05,
    )


def run() -> None:
    driver = importlib.import_module("support.window")
    with tempfile.TemporaryDirectory() as folder:
        window = driver.Window(folder, driver.build_zip(folder), (1920, 1080))
        try:
            window.reset()
            window.run(TOOLS)
            _redraws(window)
            window.reset()
            still, playing = (seconds * 1e3 / 50 for seconds in window.run(DRIVER_TIME + _PORTALS))
            figure("Handler time for each of 50 portals, view moving", still, "ms", at_most=0.1)
            figure("The same while the timeline plays", playing, "ms", at_most=0.1)
            window.reset()
            _memory(window, folder)
        finally:
            window.close()
