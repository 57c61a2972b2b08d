"""Reads images and their alpha in the compositor."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import cast

import bpy
from bpy.types import NodeSocket

from ... import compat
from ...model.effect import FRAMES, Effect
from ...model.textures import TextureKind
from ..nodes import image_nodes
from ..nodes.builder import NodeBuilder, Wire
from ..nodes.writer import NodeWriter, Wires
from ..state.images import Shown
from .shared import SharedNodes

# Map UV multiplies by its third component.
_OPAQUE = (0.0, 0.0, 1.0)


def repeats(effect: Effect, key: str) -> bool:
    return effect.texture(key).kind is TextureKind.NOISE


def image_node(nodes: NodeBuilder, shown: Shown) -> NodeSocket:
    node = nodes.add("CompositorNodeImage", image=shown.image)
    image_nodes.play(cast(bpy.types.CompositorNodeImage, node), shown.reading)
    return node.outputs[0]


def texture_node(nodes: NodeBuilder, effect: Effect, key: str, shown: Shown) -> NodeSocket:
    """Gives an effect's image. A cached frame that is missing is magenta, as it is in a material.
    A filter's frame holds layers and not colors, so its own GLSL sees to that."""
    image = image_node(nodes, shown)
    if key != FRAMES.key or effect.is_filter:
        return image
    width = nodes.add("ShaderNodeSeparateXYZ", [size_of(nodes, image)]).outputs[0]
    return switch(nodes, nodes.math("LESS_THAN", width, 0.5), image, (1.0, 0.0, 1.0, 1.0))


def sample(
    effect: Effect, images: Mapping[str, Shown], writer: NodeWriter, key: str, uv: Wire
) -> Wires:
    """Adds the nodes that read a texture. A texture with no image, such as the frame, comes in
    through the group's sockets."""
    is_noise = key in images and repeats(effect, key)
    if key not in writer.images:
        writer.images[key] = texture_node(writer, effect, key, images[key])
    uv = image_nodes.in_file(writer, uv, images[key].reading) if key in images else uv
    color, alpha = filtered(writer, writer.images[key], uv, is_noise)
    return (writer.vector_math("DOT_PRODUCT", color, (1 / 3,) * 3) if is_noise else color), alpha


def apart(nodes: NodeBuilder, wire: Wire, width: int) -> list[Wire]:
    """Gives the wires that a function's group takes a value in. An alpha has one of its own."""
    return [wire, alpha_of(nodes, wire)] if width == 4 else [wire]


def joined(nodes: NodeBuilder, sockets: Iterable[NodeSocket], widths: Iterable[int]) -> list[Wire]:
    """Gives a wire for each output of a function's group, with any alpha back in its color."""
    left, found = iter(sockets), list[Wire]()
    for width in widths:
        found.append(with_alpha(nodes, next(left), next(left)) if width == 4 else next(left))
    return found


def alpha_of(writer: NodeBuilder, color: Wire) -> NodeSocket:
    return writer.add("CompositorNodeSeparateColor", [color]).outputs[3]


def with_alpha(writer: NodeBuilder, color: Wire, alpha: Wire) -> NodeSocket:
    node = writer.add("CompositorNodeSetAlpha", [color, alpha])
    compat.choose(node, "Type", "Replace Alpha", before_5="mode")
    return node.outputs[0]


def as_map(nodes: NodeBuilder, uv: Wire) -> NodeSocket:
    return nodes.vector_math("MULTIPLY_ADD", uv, (1.0, 1.0, 0.0), _OPAQUE)


def filtered(writer: NodeBuilder, image: Wire, uv: Wire, repeats: bool) -> Wires:
    color = mapped(writer, image, as_map(writer, uv), repeats)
    return color, None if repeats else alpha_of(writer, color)


def mapped(nodes: NodeBuilder, image: Wire, at: Wire, repeats: bool) -> NodeSocket:
    """Reads an image bilinearly. The third component of `at` must be 1."""
    if not compat.IS_5:
        return _BY_HAND[repeats](nodes, image, at)[0]
    node = nodes.add("CompositorNodeMapUV", [image, at])
    node.inputs["Interpolation"].default_value = "Bilinear"
    for axis in "XY":
        node.inputs[f"Extension {axis}"].default_value = "Repeat" if repeats else "Extend"
    return node.outputs[0]


def _filtered_by_hand(writer: NodeBuilder, image: Wire, uv: Wire, repeats: bool) -> list[Wire]:
    """Filters an image bilinearly, from four samples. Blender 4.5 filters only anisotropically,
    which blurs, shifts and fades the edge."""
    vector = writer.vector_math
    size = size_of(writer, image)
    texel = vector("MULTIPLY_ADD", uv, size, (-0.5, -0.5, 0.0))
    corner = vector("FLOOR", texel)
    across, up, _ = writer.add("ShaderNodeSeparateXYZ", [vector("FRACTION", texel)]).outputs
    first = vector("DIVIDE", (0.5, 0.5, 0.0), size)
    last, step = vector("SUBTRACT", (1.0, 1.0, 0.0), first), vector("DIVIDE", (1.0, 1.0, 0.0), size)

    def tap(x: float, y: float) -> Wires:
        at = vector("MULTIPLY", vector("ADD", corner, (x + 0.5, y + 0.5, 0.0)), step)
        at = (
            vector("FRACTION", at)
            if repeats
            else vector("MINIMUM", vector("MAXIMUM", at, first), last)
        )
        inputs = [image, vector("ADD", at, _OPAQUE)]
        color = writer.add("CompositorNodeMapUV", inputs, filter_type="NEAREST").outputs[0]
        return color, None if repeats else alpha_of(writer, color)

    def between(a: Wires, b: Wires, fraction: Wire) -> Wires:
        alpha = None if a[1] is None or b[1] is None else writer.mix(a[1], b[1], fraction)
        return writer.mix(a[0], b[0], fraction, vectors=True), alpha

    low, high = (between(tap(0.0, y), tap(1.0, y), across) for y in (0.0, 1.0))
    color, alpha = between(low, high, up)
    return [color if alpha is None else with_alpha(writer, color, alpha)]


_BY_HAND = {
    repeats: SharedNodes(
        "Bilinear Tile" if repeats else "Bilinear",
        partial(_filtered_by_hand, repeats=repeats),
        {"Image": "Color", "UV": "Vector"},
        {"Image": "Color"},
    )
    for repeats in (False, True)
}


def nearest(nodes: NodeBuilder, image: Wire, uv: Wire) -> NodeSocket:
    """Reads the pixel that `uv` lies in."""
    node = nodes.add("CompositorNodeMapUV", [image, as_map(nodes, uv)])
    compat.choose(node, "Interpolation", "Nearest", before_5="filter_type")
    return node.outputs[0]


def resized(nodes: NodeBuilder, image: Wire, factor: Wire) -> NodeSocket:
    """Gives the image with that many times the rows and columns, each from its nearest pixel."""
    scaled = nodes.add("CompositorNodeScale", {"Image": image, "X": factor, "Y": factor})
    compat.choose(scaled, "Interpolation", "Nearest", before_5="interpolation")
    return scaled.outputs[0]


def grown(nodes: NodeBuilder, mask: Wire, pixels: Wire) -> NodeSocket:
    return nodes.one("CompositorNodeDilateErode", mask, pixels)


def blurred(nodes: NodeBuilder, image: Wire, radius: int) -> NodeSocket:
    node = nodes.add("CompositorNodeBlur", [image])
    node.inputs["Size"].default_value[:2] = (radius, radius)
    return node.outputs[0]


def switch(nodes: NodeBuilder, is_on: Wire, off: Wire, on: Wire) -> NodeSocket:
    """Picks one of two images. Blender works out both, so to spare a branch's time, use `gated`."""
    return nodes.one("CompositorNodeSwitch", is_on, off, on)


def gated(nodes: NodeBuilder, is_on: Wire, image: Wire) -> NodeSocket:
    """Gives the image, or else a single color, for which all that follows runs only once."""
    return switch(nodes, is_on, (0.0, 0.0, 0.0, 0.0), image)


def as_number(nodes: NodeBuilder, gray: Wire) -> NodeSocket:
    """Gives back exactly the number that a color was made from."""
    return nodes.one("CompositorNodeSeparateColor", gray)


def unbent_map(nodes: NodeBuilder, image: Wire) -> NodeSocket:
    """Gives the ST map that leaves the image as it is."""
    return nodes.vector_math("ADD", uv_of(nodes, image), _OPAQUE)


def uv_of(nodes: NodeBuilder, image: Wire) -> NodeSocket:
    return nodes.add("CompositorNodeImageCoordinates", [image]).outputs["Normalized"]


def grid_of(nodes: NodeBuilder, larger: Wire, size: Wire) -> NodeSocket:
    """Gives the UVs of an image of that size in pixels. It takes any image that is no smaller."""
    width, height, _ = nodes.add("ShaderNodeSeparateXYZ", [size]).outputs
    return uv_of(nodes, nodes.one("CompositorNodeCrop", larger, 0, 0, width, height))


def size_of(nodes: NodeBuilder, image: Wire) -> NodeSocket:
    return nodes.add("CompositorNodeImageInfo", [image]).outputs["Dimensions"]


def keep_on_transparent_film(nodes: NodeBuilder, image: Wire, added: Wire) -> NodeSocket:
    """Raises the image's alpha by the brightness of `added`, since light with no alpha is lost in
    most formats."""
    red, green, blue, _ = nodes.add("CompositorNodeSeparateColor", [added]).outputs
    bright = nodes.math("MAXIMUM", nodes.math("MAXIMUM", red, green), blue)
    alpha = nodes.mix(alpha_of(nodes, image), 1.0, nodes.one("ShaderNodeClamp", bright))
    return with_alpha(nodes, image, alpha)
