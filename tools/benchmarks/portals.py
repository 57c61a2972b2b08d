"""What a portal and its body cost in Cycles, and on a frame change."""

import importlib
import tempfile
import time
from dataclasses import replace

import bpy

from swirl_addon import api
from swirl_addon.model.preset_format import Preset
from swirl_addon.model.presets import built_in
from swirl_addon.scene.nodes.builder import NodeBuilder

from .report import fastest, figure

_FLAT = {"use_strands": False, "use_mist": False, "use_sparks": False, "throat": 0}
_RENDERED_FRAMES = 4  # These stand for all of a bake's frames, which would take a minute.


def _new_file() -> bpy.types.Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def _render_seconds(objects: list[bpy.types.Object]) -> list[float]:
    """Gives the processor time of a frame with each of them alone."""

    def render(shown: bpy.types.Object) -> None:
        for obj in objects:
            obj.hide_render = obj != shown
        bpy.ops.render.render()

    jobs = [lambda obj=obj: render(obj) for obj in objects]
    return fastest(*jobs, rounds=7, clock=time.process_time)


def _portal(preset: str | Preset, **values: object) -> bpy.types.Object:
    portal = api.add_effect(preset)
    api.set_values(portal, use_bloom=False, **values)
    return portal


def _renders() -> None:
    studio, stage = map(importlib.import_module, ("support.studio", "support.stage"))
    _new_file()
    studio.set_up_render(size=(256, 256), samples=24)
    quad = stage.glowing_plane((1, 0.5, 1), (0, 0, 0), 2.24)
    nodes = NodeBuilder(quad.active_material.node_tree)
    nodes.tree.nodes.clear()
    nodes.emit(nodes.add("ShaderNodeRGB").outputs[0], (1.0, 1.0, 1.0))
    portals = _portal("classic_portal"), _portal("portal", **_FLAT)
    stretching = _portal("classic_portal", keep_round=False)
    plain, classic, flat, unmeasured = _render_seconds([quad, *portals, stretching])
    figure("Cycles: classic_portal / a plain emissive quad", classic / plain, "×", at_most=2)
    figure("    with Keep Round off", unmeasured / plain, "×")
    figure("Cycles: portal with no body / that quad", flat / plain, "×", at_most=2)
    _new_file()
    studio.set_up_render(size=(384, 384), samples=16, width=3.2)  # This holds the whole body.
    flat, whole = _render_seconds([_portal("portal", **_FLAT), _portal("portal")])
    figure("Cycles: portal / the same with no body", whole / flat, "×", at_most=2.5)


def _bake() -> None:
    """The render has persistent data, and is spared its first frame's set-up and the stitching."""
    scene, portal = _new_file(), _portal("portal", loop=True)
    cells = api.plan_bake(portal).cells
    studio = importlib.import_module("support.studio")
    studio.set_up_render(size=(256, 256), samples=4, width=2.24 * cells[0]["reach"][0])
    scene.render.use_persistent_data = scene.render.film_transparent = True

    def render() -> None:
        for _ in range(_RENDERED_FRAMES):
            scene.frame_set(scene.frame_current + 1)
            bpy.ops.render.render()

    with tempfile.TemporaryDirectory() as folder:
        jobs = render, lambda: api.bake_flipbook(portal, folder)
        rendered, baked = fastest(*jobs, rounds=2, clock=time.process_time)
    figure("The default bake of portal", baked, "s")
    ratio = rendered * len(cells) / _RENDERED_FRAMES / baked
    figure("Rendering its frames / that bake", ratio, "×", at_least=12)


def _frame_change(preset: str | Preset, **values: object) -> float:
    """Gives the milliseconds of processor time, with a floor under the portal."""
    scene = _new_file()
    bpy.ops.mesh.primitive_plane_add(size=20, location=(0, 0, -1.1))
    api.add_ramp(_portal(preset, **values), "open", 1, 9)
    scene.frame_set(50)

    def step() -> None:
        scene.frame_set(scene.frame_current + 1)

    return fastest(step, rounds=40, clock=time.process_time)[0] * 1e3


def _frame_changes() -> None:
    figure("A frame change with portal", _frame_change("portal"), "ms", at_most=25)
    figure("    with Quality at Fast Viewport", _frame_change("portal", quality="preview"), "ms")
    for preset in ("spark_ring", "liquid_gate"):
        figure(f"A frame change with {preset}", _frame_change(preset), "ms")
    whole = built_in()["portal"]
    never_on = _frame_change(replace(whole, values={**whole.values, **_FLAT}))
    switched_off = _frame_change(whole, **_FLAT) - never_on
    figure("A body that has been switched off adds", switched_off, "ms", at_most=0.2)
    alone = {"use_strands": False, "use_mist": False, "spark_light": 0, "spark_count": 5000}
    without = _frame_change("spark_ring", use_sparks=False, **alone)
    straight = _frame_change("spark_ring", spark_segments=1, **alone) - without
    figure("5,000 straight sparks add to a frame change", straight, "ms", at_most=5)
    figure("5,000 curved sparks add", _frame_change("spark_ring", **alone) - without, "ms")


def run() -> None:
    _renders()
    _bake()
    _frame_changes()
