"""Scenes for screen effects: an image of UVs, plain backgrounds, and finding a hole."""

import tempfile
from pathlib import Path

import bpy
import numpy as np

from support.pixels import pixel_centers
from support.studio import bake_linear, set_up_render
from support.tables import textures_on
from swirl_addon import api, compat
from swirl_addon.compiler.linking import link
from swirl_addon.flipbook.encode import write_image
from swirl_addon.render.devices import choose_backend
from swirl_addon.scene.compositor import user_tree
from swirl_addon.scene.nodes.builder import NodeBuilder


def uv_picture(size):
    """Red is u and green is v."""
    u, v = pixel_centers(*size)
    return np.stack([u, v, np.ones_like(u), np.ones_like(u)], axis=-1).astype(np.float32)


def write_picture(path, pixels):
    write_image(path, np.ascontiguousarray(pixels))
    return path


def bake_over(picture, source, time=0.0, **options):
    """The effect `time` seconds in, over a float image of the cell's size."""
    with tempfile.TemporaryDirectory() as folder:
        path = write_picture(Path(folder) / "picture.exr", picture)
        size = picture.shape[1::-1]
        timing = {"loop": False, "frame_start": 1 + 24 * time}
        return bake_linear(source, image=path, size=size, **timing | options)[0]


def source_uv(preset, size, time=0.0, backend="gpu", **values):
    """Where each pixel reads the image, without the half floats that a bake is saved in."""
    options = {"loop": False, "frame_start": 1 + 24 * time, "backdrop": "picture"}
    plan = api.plan_bake(preset, values=values, size=size, frames=1, **options)
    effect, device = plan.effect, choose_backend(backend)
    textures, measured = textures_on(
        device, effect, plan.values, size, picture=uv_picture(size)[::-1]
    )
    stage = device.render_pass(link(effect, plan.options), size)
    stage({**plan.cells[0], **measured}, textures)
    return stage.read()[::-1].copy()


def plain_world(color=(1, 1, 1)):
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("World")
    background = compat.node_tree_of(scene.world).nodes["Background"]
    background.inputs["Color"].default_value = (*color, 1)
    return scene.world.node_tree, background


def compass_world():
    """A sky whose color is its own direction, plus 2."""
    tree, background = plain_world()
    nodes = NodeBuilder(tree)
    way = nodes.vector_math("ADD", nodes.one("ShaderNodeTexCoord"), (2, 2, 2))
    nodes.connect(way, background.inputs["Color"])
    bpy.context.scene.world.cycles.sampling_method = "NONE"


def camera_rays(scene):
    """The direction in the world of each pixel of a square render, row by row from the top."""
    u, v = pixel_centers(scene.render.resolution_x, scene.render.resolution_y)
    own = np.stack([u - 0.5, v - 0.5, 0 * u - scene.camera.data.lens / 36], axis=-1).reshape(-1, 3)
    ways = own @ np.array(scene.camera.matrix_world)[:3, :3].T
    return ways / np.linalg.norm(ways, axis=1, keepdims=True)


def largest_jump(frames):
    """The most that the step between two frames is, over the mean of the steps beside it."""
    steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
    return (2 * steps[1:-1] / (steps[:-2] + steps[2:])).max()


def shot(size=(96, 64), engine="CYCLES", color=(1, 1, 1)):
    """A perspective camera 5 m from the origin, under a plain sky."""
    scene = set_up_render(engine, size)
    scene.camera.data.type = "PERSP"
    scene.render.image_settings.color_depth = "32"
    plain_world(color)
    return scene


def feed_compositor(picture):
    """Makes the screen effects bend `picture` instead of the render."""
    height, width = picture.shape[:2]
    image = bpy.data.images.new("Feed", width, height, alpha=True, float_buffer=True, is_data=True)
    image.pixels.foreach_set(picture[::-1].ravel())
    tree = user_tree.editable_tree(bpy.context.scene)
    node = tree.nodes.new("CompositorNodeImage")
    node.image = image
    tree.links.new(node.outputs[0], node_in(bpy.context.scene).inputs[0])


def glowing_plane(color, location, size):
    """Faces the camera of `shot`."""
    bpy.ops.mesh.primitive_plane_add(size=size, location=location, rotation=(np.pi / 2, 0, 0))
    plane, material = bpy.context.object, bpy.data.materials.new("Glowing")
    tree = compat.node_tree_of(material)
    emission = tree.nodes.new("ShaderNodeEmission")
    emission.inputs["Color"].default_value = (*color, 1)
    tree.links.new(emission.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    plane.data.materials.append(material)
    return plane


def find_hole(picture):
    """Column and row of the middle of the dark part of a white image, and its radius."""
    dark = 1 - np.clip(picture[..., :3].mean(axis=-1), 0, 1)
    rows, columns = np.indices(dark.shape) + 0.5
    area = dark.sum()
    assert area > 1, "there is no hole"
    return np.array([(columns * dark).sum(), (rows * dark).sum()]) / area, np.sqrt(area / np.pi)


def node_in(scene):
    """The add-on's own, in its compositor."""
    return next((path[-1] for path in user_tree.paths(scene)), None)
