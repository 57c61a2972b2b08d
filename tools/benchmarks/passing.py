"""What Pass Through costs in a frame, on a mesh of 100,000 faces."""

import time
from functools import partial

import bpy
from bpy.types import Object

import swirl_addon
from swirl_addon import api

from .report import fastest, figure

# The opening has a radius of 1, and lies in the XZ plane.
_PLACES = {"half way through": 0.0, "over the rim": 0.8, "passing by": 3.0}


def _ball_in_a_portal() -> tuple[Object, Object]:
    """Gives the portal, and a smooth ball that has UVs and 98,304 faces."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    portal = api.add_effect("doorway")
    api.set_values(portal, outline="circle")
    bpy.context.scene.collection.objects.link(far := bpy.data.objects.new("Exit", None))
    far.location.x = 30
    api.set_destination(portal, far)
    bpy.ops.mesh.primitive_cube_add(size=1.6, location=(0, -2, 0), rotation=(0.3, 0.2, 0.5))
    ball = bpy.context.object
    bpy.ops.object.subdivision_set(level=7)
    bpy.ops.object.convert(target="MESH")
    bpy.ops.object.shade_smooth()
    api.add_pass_through(portal, [ball])
    return portal, ball


def _move(ball: Object, across: float) -> None:
    ball.location = across, 0.01, 0
    bpy.context.view_layer.update()


def run() -> None:
    portal, ball = _ball_in_a_portal()
    moves = [partial(_move, ball, across) for across in _PLACES.values()]
    for title, use_contact in (("With Contact", True), ("The cut alone", False)):
        api.set_values(portal, use_contact=use_contact)
        # A move by hand has the add-on look for crossings again, which a frame change does not.
        swirl_addon.unregister()
        times = fastest(*moves, rounds=2, clock=time.process_time)
        swirl_addon.register()
        for label, seconds in zip(_PLACES, times, strict=True):
            figure(f"{title}, {label}: processor time", 1000 * seconds, "ms")
