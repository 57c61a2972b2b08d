"""What a portal costs in Cycles, and its sparks on a frame change."""

import importlib

import bpy

from swirl_addon import api
from swirl_addon.scene.nodes.builder import NodeBuilder

from .report import fastest, figure


def _render_seconds() -> list[float]:
    """Of the portal filling the frame, and of a flat quad that also only adds light."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    importlib.import_module("support.studio").set_up_render(size=(384, 384), samples=16)
    portal = api.add_effect("portal")
    flat = importlib.import_module("support.stage").glowing_plane((1, 0.5, 1), (0, 0, 0), 2.24)
    nodes = NodeBuilder(flat.active_material.node_tree)
    nodes.tree.nodes.clear()
    nodes.emit(nodes.add("ShaderNodeRGB").outputs[0], (1.0, 1.0, 1.0))

    def render(shown: bpy.types.Object) -> None:
        portal.hide_render, flat.hide_render = shown != portal, shown != flat
        bpy.ops.render.render()

    return fastest(lambda: render(portal), lambda: render(flat), rounds=3)


def _frame_change_seconds(sparks: bool) -> float:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    api.add_ramp(api.add_effect("spark_ring"), "open", 1, 9)
    api.set_values(use_sparks=sparks, spark_count=5000)
    scene = bpy.context.scene
    scene.frame_set(50)
    return fastest(lambda: scene.frame_set(scene.frame_current + 1), rounds=40)[0]


def run() -> None:
    portal, flat = _render_seconds()
    figure("Cycles: a plain portal, against a flat emissive quad", portal / flat, "×", at_most=2)
    added = _frame_change_seconds(True) - _frame_change_seconds(False)
    figure("5,000 sparks add to a frame change", added * 1e3, "ms", at_most=5)
