"""A portal in a plate, and its layers. A render of a yard stands for the filmed shot."""

from pathlib import Path

import bpy
import numpy as np

from support import plates
from swirl_addon import api

from .stage import factory_scene, montage, still

_SIZE = (560, 315)


def _bricks(obj: bpy.types.Object, color: tuple[float, ...], scale: float) -> None:
    obj.active_material = material = bpy.data.materials.new("Bricks")
    nodes, links = material.node_tree.nodes, material.node_tree.links
    bricks = nodes.new("ShaderNodeTexBrick")
    bricks.inputs["Color1"].default_value = (*color, 1)
    bricks.inputs["Color2"].default_value = (*np.multiply(color, 0.6), 1)
    bricks.inputs["Scale"].default_value = scale
    links.new(nodes.new("ShaderNodeTexCoord").outputs["Object"], bricks.inputs["Vector"])
    links.new(bricks.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])


def _actor() -> None:
    limbs = [((0, 1.6), (0.11, 0.13)), ((0, 1.15), (0.2, 0.36))]
    for side in (-1, 1):
        limbs += [((0.1 * side, 0.48), (0.09, 0.5)), ((0.23 * side, 1.1), (0.06, 0.34))]
    for (x, z), (width, height) in limbs:
        bpy.ops.mesh.primitive_uv_sphere_add(
            location=(1.05 + x, -0.9, z), scale=(width, 0.1, height)
        )
        bpy.ops.object.shade_smooth()
        _bricks(bpy.context.object, (0.1, 0.16, 0.25), 0.01)


def _film(folder: Path) -> tuple[Path, Path]:
    scene = factory_scene(_SIZE, 2)
    scene.camera.data.lens = 30
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.3, 0.36, 0.5, 1)
    _bricks(floor := bpy.context.object, (0.3, 0.3, 0.3), 0.6)
    bpy.ops.mesh.primitive_plane_add(size=30, location=(0, 2.5, 0), rotation=(np.pi / 2, 0, 0))
    _bricks(wall := bpy.context.object, (0.3, 0.14, 0.1), 1.6)
    _actor()
    plate = still(folder / "Plate.png", 1)
    floor.hide_render = wall.hide_render = scene.render.film_transparent = True
    scene.cycles.samples, scene.cycles.use_denoising = 6, False
    return plate, still(folder / "actor.png", 1)


def make(folder: Path) -> None:
    plate, matte = _film(folder)
    scene = factory_scene(_SIZE, 12)
    scene.camera.data.lens, scene.cycles.use_denoising = 30, False
    bpy.data.objects.remove(bpy.context.object)
    api.set_up_footage(plate, matte)
    portal = api.add_effect("spark_ring")
    api.set_destination(portal, plates.write(folder / "far.png", plates.picture(1, _SIZE) + 60))
    api.add_passes(str(folder))
    montage([plate, still(folder / "Shot.png", 40)], 2, "jobs/filmed-shot.jpg")
    layers = plates.read_layers(folder / "swirl_passes_0040.exr")
    layers["Light"] /= 4
    files = []
    for name in ("Light", "Matte", "ST Map", "Far View", "Sparks", "Glow"):
        shown = plates.levels(layers[name] * np.ones(3))[:314]
        half = shown.reshape(157, 2, 280, 2, 3).mean(axis=(1, 3))
        files.append(plates.write(folder / f"{name}.png", np.uint8(half)))
    montage(files, 3, "jobs/layers.jpg", labels=True)
