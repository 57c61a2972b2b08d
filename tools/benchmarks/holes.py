"""What a black hole or a wormhole adds to a 1080p render, with Glow off, against release 0.2.0."""

import tempfile

from environment import ROOT

from .release import printed_by, unpacked
from .report import figure

_RELEASE = "0c556b4"
# Each script runs in a process of its own. The cube of a new file stands in front of the hole.
_SCENE = """
import bpy, json, os, sys, time
import numpy as np
bpy.ops.wm.read_homefile(use_factory_startup=True)
scene, folder = bpy.context.scene, sys.argv[1]
scene.render.engine, scene.cursor.location = "CYCLES", (-3, 1, 0)
scene.render.compositor_device, scene.render.dither_intensity = "CPU", 0

def finish(result):
    print("\\n" + json.dumps(result), flush=True)
    os._exit(0)
"""
# The frame is rendered once, since Cycles' own time varies by more than an effect takes.
_RENDER = """
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 1, False, 0
scene.view_layers[0].use_pass_z, scene.render.image_settings.file_format = True, "OPEN_EXR"
scene.compositing_node_group = tree = bpy.data.node_groups.new("Pass", "CompositorNodeTree")
tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
layer, output = tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new("NodeGroupOutput")
for name in ("Image", "Depth"):
    tree.links.new(layer.outputs[name], output.inputs[0])
    scene.render.filepath = f"{folder}/{name}.exr"
    bpy.ops.render.render(write_still=True)
finish(None)
"""
_COMPOSITE = """
import swirl_addon
from swirl_addon import api
swirl_addon.register()
effect = api.add_effect(sys.argv[2])
if "use_bloom" in api.get_values(effect):
    api.set_values(effect, use_bloom=False)
tree = scene.compositing_node_group
[ours] = [node for node in tree.nodes if node.type == "GROUP"]
tree.nodes.remove(next(node for node in tree.nodes if node.type == "R_LAYERS"))
for name, socket in zip(("Image", "Depth"), ours.inputs):
    node = tree.nodes.new("CompositorNodeImage")
    node.image = bpy.data.images.load(f"{folder}/{name}.exr")
    tree.links.new(node.outputs[0], socket)

def cost(is_muted):
    ours.mute, scene.render.compositor_device, times = is_muted, sys.argv[3], []
    for _ in range(3):
        started = time.process_time()
        bpy.ops.render.render()
        times.append(time.process_time() - started)
    assert scene.render.compositor_device == sys.argv[3]
    return min(times), int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024

def shown():
    bpy.data.images["Render Result"].save_render(f"{folder}/shown.png")
    return np.array(bpy.data.images.load(f"{folder}/shown.png").pixels).reshape(-1, 4)[:, :3]

without, match = cost(is_muted=True), None
added = [a - b for a, b in zip(cost(is_muted=False), without)]
nodes = [node for each in bpy.data.node_groups for node in each.nodes if "original" in node.inputs]
for node in (node for node in nodes if "fewest_rows" in node.inputs and sys.argv[3] == "CPU"):
    half = shown()
    node.inputs["fewest_rows"].default_value = scene.render.resolution_y
    bpy.ops.render.render()
    match = -10 * np.log10(np.mean((half - shown()) ** 2))
finish([*added, match])
"""
# These are the most time and memory that each may add, against 0.2.0.
_TARGETS = {"black_hole": (0.6, 1.0), "schwarzschild": (0.4, 0.5)}


def run() -> None:
    script, seconds = _SCENE + _COMPOSITE, {}
    with unpacked(_RELEASE) as old, tempfile.TemporaryDirectory() as folder:
        printed_by(ROOT, _SCENE + _RENDER, folder)
        for preset in (*_TARGETS, "sphere_wormhole"):
            seconds[preset], memory, match = printed_by(ROOT, script, folder, preset, "CPU")
            figure(f"{preset}: adds, in processor time", seconds[preset], "s")
            figure(f"{preset}: adds", memory, "MB")
            if match:  # The plain black hole has no part at half size.
                figure(f"{preset}: against its full-size picture", match, "dB", at_least=40)
            if preset in _TARGETS:
                most_time, most_memory = _TARGETS[preset]
                before = printed_by(old, script, folder, preset, "CPU")
                ratio = seconds[preset] / before[0]
                figure(f"{preset}: time, against 0.2.0", ratio, "×", at_most=most_time)
                ratio = memory / before[1]
                figure(f"{preset}: memory, against that", ratio, "×", at_most=most_memory)
        ratio = seconds["sphere_wormhole"] / seconds["schwarzschild"]
        figure("sphere_wormhole / schwarzschild", ratio, "×", at_most=1)
        # A graphics card's own time is no processor time, so this tells of software drivers alone.
        for preset in _TARGETS:
            on_gpu = printed_by(ROOT, script, folder, preset, "GPU")[0]
            figure(f"{preset}: the GPU compositor / the CPU's", on_gpu / seconds[preset], "×")
