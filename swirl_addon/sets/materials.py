"""The portal scene's procedural materials: stone, runes and the night sky."""

import bpy
from bpy.types import Material, World

from .. import compat
from ..scene.nodes.builder import Inputs, NodeBuilder
from .masonry import SHADE


def _shade(nodes: NodeBuilder, inputs: Inputs) -> None:
    """Feeds the shader that a new material or world comes with."""
    shaders = (node for node in nodes.tree.nodes if node.type in ("BSDF_PRINCIPLED", "BACKGROUND"))
    nodes.feed(next(shaders), inputs)
    nodes.arrange()


def stone(name: str, color: tuple[float, float, float], roughness: float) -> Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color, nodes = (*color, 1), NodeBuilder(compat.node_tree_of(material))
    place = nodes.add("ShaderNodeTexCoord").outputs["Object"]
    noise: Inputs = {"Vector": place, "Scale": 4.5, "Detail": 4, "Roughness": 0.68}
    grain = nodes.add("ShaderNodeTexNoise", noise).outputs[0]
    shade = nodes.add("ShaderNodeAttribute", attribute_name=SHADE).outputs[2]
    tone = nodes.math("MULTIPLY_ADD", shade, 0.22, grain)
    gain = nodes.add("ShaderNodeMapRange", [tone, 0.35, 0.85, 0.35, 1.5]).outputs[0]
    bump = nodes.add(
        "ShaderNodeBump", {"Height": grain, "Distance": 0.06, "Strength": 0.8}
    ).outputs[0]
    _shade(nodes, {"Base Color": nodes.scale(color, gain), "Normal": bump, "Roughness": roughness})
    return material


def rune_glow() -> Material:
    """Its emission color is left to a driver."""
    material = bpy.data.materials.new("Runes")
    material.diffuse_color, nodes = (
        (0.05, 0.05, 0.06, 1),
        NodeBuilder(compat.node_tree_of(material)),
    )
    _shade(nodes, {"Base Color": (0.01, 0.01, 0.012), "Roughness": 1.0, "Emission Strength": 2.2})
    return material


def night_sky() -> World:
    """Lighter towards the horizon, with stars."""
    world = bpy.data.worlds.new("Night")
    nodes = NodeBuilder(compat.node_tree_of(world))
    direction = nodes.add("ShaderNodeTexCoord").outputs["Generated"]
    height = nodes.add("ShaderNodeSeparateXYZ", [direction]).outputs["Z"]
    haze = nodes.add("ShaderNodeMapRange", [height, -0.1, 0.4, 1.0, 0.2]).outputs[0]
    cells = nodes.add("ShaderNodeTexVoronoi", {"Vector": direction, "Scale": 70})
    stars = nodes.add("ShaderNodeMapRange", [cells.outputs["Distance"], 0, 0.07, 1.5, 0]).outputs[0]
    _shade(nodes, [nodes.vector_math("ADD", nodes.scale((0.022, 0.042, 0.1), haze), stars)])
    return world


def plain(name: str, color: tuple[float, float, float]) -> Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*color, 1)
    _shade(NodeBuilder(compat.node_tree_of(material)), {"Base Color": color, "Roughness": 0.9})
    return material


def day_sky() -> World:
    world = bpy.data.worlds.new("Day")
    nodes = NodeBuilder(compat.node_tree_of(world))
    height = nodes.add("ShaderNodeSeparateXYZ", [nodes.one("ShaderNodeTexCoord")]).outputs["Z"]
    overhead = nodes.one("ShaderNodeMapRange", height, 0.0, 0.3)
    _shade(nodes, [nodes.mix((0.55, 0.8, 1.1), (0.06, 0.24, 0.8), overhead, vectors=True)])
    return world
