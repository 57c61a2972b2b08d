"""What the add-on adds to an edit that concerns no effect, and its longest stall in a crowd."""

import tempfile
from pathlib import Path

import bpy

import swirl_addon
from swirl_addon import api

from .report import fastest, figure
from .viewport import DRIVER_TIME

_CROWD = """
import time
first = api.add_effect('portal')
for index in range(199):
    copy = first.copy()
    copy.data = first.data.copy()
    copy.active_material = first.active_material.copy()
    copy.location = (2.4 * (index % 20) - 23, 45, 2.4 * (index // 20) - 11)
    bpy.context.scene.collection.objects.link(copy)
    copy.select_set(False)
api.set_values(first, use_light=False, use_sparks=True)
api.set_values(first, use_light=True, use_sparks=False)
api.check_scene()
area.spaces.active.show_region_ui = True
spent = []

def timed(function):
    def run(*given):
        started = time.thread_time() - in_driver[0]
        try:
            return function(*given)
        finally:
            spent.append((time.thread_time() - in_driver[0] - started, function.__name__))
    return run

for hook, callback in addon.events._HOOKS:
    hook[hook.index(callback)] = bpy.app.handlers.persistent(timed(callback))
for module, name in (
    (addon.events, '_go_on'), (addon.panels.problems, '_check_some'),
    (addon.viewport.draw_surfaces, 'draw'), (addon.viewport.draw_screens, 'draw'),
    (addon.viewport.draw_windows, 'draw'), (addon.panels.views, 'draw'),
):
    setattr(module, name, timed(getattr(module, name)))
"""
_SHOW_TAB = """
for region in area.regions:
    if region.type == 'UI':
        region.active_panel_category = 'Swirl FX'
"""
_SET = "m = bpy.context.object.active_material; m[{!r}] = {}; m.update_tag()"
_EDITS = {
    "exposure": "bpy.context.scene.view_settings.exposure += 0.1",
    "a slider": _SET.format("twist", 2.0),
    "the Light switch": _SET.format("use_light", False),
    "the Sparks switch": _SET.format("use_sparks", True),
    "moving them all": "for obj in bpy.context.scene.objects: obj.location.z += 0.1",
    "a duplicate": "bpy.ops.object.duplicate(); bpy.ops.ed.undo_push()",
    "a deletion": "bpy.ops.object.delete(); bpy.ops.ed.undo_push()",
    "an undo": "bpy.ops.ed.undo()",
    "keys on Scene Time": (
        "for frame in (1, 20): "
        "bpy.context.scene.keyframe_insert('[\"swirl_time_scale\"]', frame=frame)"
    ),
}
_IS_IDLE = (
    "not any(map(bpy.app.timers.is_registered, "
    "(addon.events._go_on, addon.panels.problems._check_some)))"
)


def _unrelated_edits() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    for _ in range(15):
        api.add_effect("portal")
    bpy.ops.mesh.primitive_monkey_add()
    scene, monkey, layer = bpy.context.scene, bpy.context.object, bpy.context.view_layer
    monkey.modifiers.new("Smooth", "SUBSURF")

    def change_exposure() -> None:
        scene.view_settings.exposure += 0.01

    def add_and_remove() -> None:
        scene.collection.objects.link(empty := bpy.data.objects.new("Empty", None))
        layer.update()
        bpy.data.objects.remove(empty)

    def move() -> None:
        monkey.location.x += 0.01

    edits = {
        "A change of exposure": change_exposure,
        "Adding and deleting an Empty": add_and_remove,
        "An edit of a mesh": monkey.data.update_tag,
        "Moving an object": move,
    }
    for label, edit in edits.items():
        on, off = [], []
        for _ in range(4):
            on += fastest(lambda edit=edit: (edit(), layer.update()), rounds=10)
            swirl_addon.unregister()
            off += fastest(lambda edit=edit: (edit(), layer.update()), rounds=10)
            swirl_addon.register()
        figure(f"{label}, add-on on / off", min(on) / min(off), "×", at_most=1.5)
        figure("    which adds", (min(on) - min(off)) * 1e3, "ms")


def _stalls() -> None:
    from support.window import Window, build_zip

    with tempfile.TemporaryDirectory() as folder:
        window = Window(Path(folder), build_zip(Path(folder)))
        try:
            window.reset()
            window.run("api.add_effect('portal'); area.spaces.active.show_region_ui = True")
            window.view()
            window.run(_SHOW_TAB)
            window.view()
            window.run("bpy.ops.object.delete()")
            window.run(DRIVER_TIME + _CROWD)
            for label, code in {"": "", **_EDITS}.items():
                window.run(f"spent.clear()\n{code}")
                for _ in range(2):
                    window.run("pass")  # Blender redraws between two snippets.
                    window.wait_for(_IS_IDLE)
                seconds, name = window.run("result = max(spent, default=(0, ''))")
                if label:
                    figure(f"Among 200 portals, {label} ({name})", seconds * 1e3, "ms", at_most=50)
        finally:
            window.close()


def run() -> None:
    _unrelated_edits()
    _stalls()
