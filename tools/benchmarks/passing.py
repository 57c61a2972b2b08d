"""What Pass Through costs in a frame, on a mesh of 100,000 faces, against release 0.2.0."""

from environment import ROOT

from .release import printed_by, unpacked
from .report import figure

_SECOND_RELEASE = "0c556b4"
# This runs in a process of its own, with either version. The opening has a radius of 1, and lies in
# the XZ plane. The ball is smooth, has UVs, and has 98,304 faces.
_FRAMES = """
import bpy, json, os, time
import swirl_addon
from swirl_addon import api
swirl_addon.register()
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
swirl_addon.unregister()

def cost(place):
    times = []
    for nudge in (0.01, 0.02):
        ball.location = place[0], place[1] + nudge, 0
        started = time.process_time()
        bpy.context.view_layer.update()
        times.append(time.process_time() - started)
    return min(times)

places = {"Half way through": (0, 0), "Over the rim": (0.8, 0), "Passing by": (3, 0)}
print("\\n" + json.dumps({label: cost(place) for label, place in places.items()}), flush=True)
os._exit(0)
"""


def run() -> None:
    with unpacked(_SECOND_RELEASE) as old:
        before, now = (printed_by(checkout, _FRAMES) for checkout in (old, ROOT))
    for label, seconds in now.items():
        figure(f"{label}: processor time", 1000 * seconds, "ms")
        figure("  release 0.2.0 / that", before[label] / seconds, "×", at_least=10)
