"""Renders the README's black hole: the `schwarzschild` preset in a shot of stars and a ship."""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from swirl_addon import api, compat
from swirl_addon.model.textures import noise, placeholders

from .stage import MEDIA

_SKY_HEIGHT = 4096


def night_sky() -> Any:
    """The generated stars, sharper than the add-on needs them, over a faint nebula."""
    pixels = placeholders.star_map(_SKY_HEIGHT).copy()
    pixels[..., :3] = np.minimum(pixels[..., :3] * 0.1, 6)
    image = bpy.data.images.new("Stars", 2 * _SKY_HEIGHT, _SKY_HEIGHT, float_buffer=True)
    clouds = np.tile(noise.generate("clouds", 9), (_SKY_HEIGHT // 1024, _SKY_HEIGHT // 512, 1))
    clouds = np.kron(clouds, np.ones((4, 4, 1), np.float32))
    pixels[..., :3] += clouds**4 * np.array([0.012, 0.022, 0.05], np.float32)
    image.pixels.foreach_set(pixels.ravel())
    world = bpy.data.worlds.new("Night")
    tree = compat.node_tree_of(world)
    texture, turn, place = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexEnvironment", "Mapping", "TexCoord")
    )
    texture.image, turn.inputs["Rotation"].default_value = image, (0.0, 0.5, -math.pi / 2)
    tree.links.new(place.outputs["Generated"], turn.inputs[0])
    tree.links.new(turn.outputs[0], texture.inputs[0])
    tree.links.new(texture.outputs[0], tree.nodes["Background"].inputs[0])
    return world


def ship(location: tuple[float, ...], size: float) -> None:
    """A ring of modules on two spokes."""
    hull = bpy.data.materials.new("Hull")
    surface = compat.node_tree_of(hull).nodes["Principled BSDF"].inputs
    surface["Base Color"].default_value, surface["Roughness"].default_value = (0.3,) * 4, 0.45
    bpy.ops.mesh.primitive_torus_add(major_radius=1, minor_radius=0.035)
    ring = bpy.context.object
    parts = [((0.0, 0.0, 0.0), (1.0, 0.025, 0.025), 0.0), ((0.0, 0.0, 0.0), (0.09, 0.09, 0.6), 0.0)]
    for angle in (index * math.tau / 10 for index in range(10)):
        parts.append(((math.cos(angle), math.sin(angle), 0), (0.1, 0.19, 0.11), angle))
    for place, scale, angle in parts:
        bpy.ops.mesh.primitive_cube_add(location=place, scale=scale, rotation=(0, 0, angle))
        bpy.context.object.parent = ring
    for part in (ring, *ring.children):
        part.data.materials.append(hull)
    ring.location, ring.scale, ring.rotation_euler = location, (size,) * 3, (0.9, 0.5, 0.7)


def make(folder: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.world = night_sky()
    bpy.ops.object.camera_add(location=(0, -7, 0), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.lens, scene.camera.data.shift_x = 31, -0.07
    ship((-1.05, -3, -0.12), 0.105)
    bpy.ops.object.light_add(type="POINT", location=(-0.3, -0.6, 0.1))
    bpy.context.object.data.energy, bpy.context.object.data.color = 2500, (1, 0.62, 0.35)
    hole = api.add_effect("schwarzschild")
    hole.rotation_euler = (0.1, -0.2, 0)
    api.set_values(hole, disc_size=24.0, opacity=1.0)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.render.resolution_x, scene.render.resolution_y = 1280, 536
    scene.render.image_settings.file_format, scene.render.filepath = (
        "JPEG",
        str(MEDIA / "black-hole.jpg"),
    )
    bpy.ops.render.render(write_still=True)
