"""The node group that applies a scene's screen effects, one after another."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import bpy
from bpy.types import Image, NodeSocket, NodeTree, Scene

from ... import compat
from ...compiler.graph import Function
from ...compiler.linking import link, with_clamped_inputs
from ...compiler.placement import CAMERA_UNIFORMS, placement
from ...model.effect import Effect, Options
from ...model.textures import TextureKind
from ..animation.drivers import drive_from
from ..nodes.builder import NodeBuilder, Wire
from ..nodes.groups import GroupLibrary
from ..nodes.writer import NodeWriter, Wires
from ..state.owner import Owner
from . import cameras

_SPILL = 2  # pixels past its depth that an object's color reaches
_PAINT_REACH = 10_000


class Link(NamedTuple):
    """One effect of the chain."""

    owner: Owner
    effect: Effect
    options: Options
    images: Mapping[str, Image]
    uses_depth: bool


@lru_cache(maxsize=64)
def _composite(effect: Effect, options: Options) -> Function:
    program = link(effect, options).with_sources("fx_composite", "passes/composite")
    return with_clamped_inputs(effect, program, {"color": program.entry})


def build(name: str, links: list[Link], scene: Scene) -> NodeTree:
    group = bpy.data.node_groups.new(name, "CompositorNodeTree")
    group.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    group.interface.new_socket("Image", socket_type="NodeSocketColor")
    depth_input = group.interface.new_socket("Depth", socket_type="NodeSocketFloat")
    depth_input.description, depth_input.hide_value = "The render's Depth pass", True
    nodes = NodeBuilder(group)
    image, depth, _ = nodes.add("NodeGroupInput").outputs
    cameras.add_shot_counter(group, scene)
    for entry in links:
        image = _EffectNodes(nodes, entry, scene).over(image, depth)
    nodes.add("NodeGroupOutput", [image])
    nodes.arrange()
    return group


class _EffectNodes:
    def __init__(self, writer: NodeBuilder, entry: Link, scene: Scene) -> None:
        self._writer, self._entry, self._scene = writer, entry, scene
        sample = partial(_sample, entry.effect, entry.images)
        self._library = GroupLibrary("CompositorNodeTree", entry.effect, entry.images, sample)

    def over(self, image: Wire, depth: Wire) -> NodeSocket:
        writer, entry = self._writer, self._entry
        place = placement(entry.effect, entry.options)
        outputs = zip(place.outputs, self._node(place, {}).outputs, strict=True)
        given: dict[str, list[Wire]] = {f"u_{key}": [socket] for key, socket in outputs}
        behind = image
        if entry.uses_depth:
            behind, front = self._painted_out(image, depth, given["u_view_depth"][0])
            given |= {"behind": [behind, alpha_of(writer, behind)], "front": [front]}
        given["uv"] = [writer.add("CompositorNodeImageCoordinates", [image]).outputs["Normalized"]]
        given["original"] = [image, alpha_of(writer, image)]
        node = self._node(_composite(entry.effect, entry.options), given)
        node.label = entry.owner.name
        if "Frame" in node.inputs:
            writer.connect(behind, node.inputs["Frame"])
        return with_alpha(writer, *node.outputs)

    def _node(self, function: Function, given: Mapping[str, Sequence[Wire]]) -> bpy.types.Node:
        """The function's group, with drivers on every input that is not given."""
        owner, effect = self._entry.owner, self._entry.effect
        colors = frozenset(node for node in function.inputs if node.data in ("original", "behind"))
        group = self._library.group_for(function, colors)
        node = self._writer.add("CompositorNodeGroup", node_tree=group)
        sockets = iter(node.inputs)
        for wanted in function.inputs:
            key = wanted.data.removeprefix("u_")
            if wanted.data in given:
                for wire in given[wanted.data]:
                    self._writer.connect(wire, next(sockets))
            elif key in CAMERA_UNIFORMS or key == "aspect":
                cameras.drive_socket(next(sockets), key, owner, self._scene)
            else:
                drive_from(next(sockets), owner, effect, key)
        return node

    def _painted_out(self, image: Wire, depth: Wire, limit: Wire) -> tuple[NodeSocket, NodeSocket]:
        """The image without what is nearer than `limit`, and how much that covers."""
        writer = self._writer
        # A missing pass reads 0.
        has_depth = writer.math("GREATER_THAN", depth, 0.0)
        depth_mask = writer.math("MULTIPLY", writer.math("LESS_THAN", depth, limit), has_depth)
        spilled = writer.add("CompositorNodeDilateErode", [depth_mask, _SPILL]).outputs[0]
        known = writer.math("SUBTRACT", 1.0, spilled)
        color, alpha = (
            writer.add("CompositorNodeInpaint", [with_alpha(writer, part, known), _PAINT_REACH])
            for part in (image, alpha_of(writer, image))
        )
        front = writer.add("CompositorNodeAntiAliasing", [depth_mask]).outputs[0]
        return with_alpha(writer, color.outputs[0], alpha.outputs[0]), front


# Map UV multiplies by its third component.
_OPAQUE = (0.0, 0.0, 1.0)


def _sample(
    effect: Effect, images: Mapping[str, Image], writer: NodeWriter, key: str, uv: Wire
) -> Wires:
    """A texture with no image is the frame, which comes in through the group's sockets."""
    repeats = effect.texture(key).kind is TextureKind.NOISE
    if key not in writer.images:
        writer.images[key] = writer.add("CompositorNodeImage", image=images[key]).outputs[0]
    read = _filtered if compat.IS_5 else _filtered_by_hand
    color, alpha = read(writer, writer.images[key], uv, repeats)
    return (writer.vector_math("DOT_PRODUCT", color, (1 / 3,) * 3) if repeats else color), alpha


def alpha_of(writer: NodeBuilder, color: Wire) -> NodeSocket:
    return writer.add("CompositorNodeSeparateColor", [color]).outputs[3]


def with_alpha(writer: NodeBuilder, color: Wire, alpha: Wire) -> NodeSocket:
    node = writer.add("CompositorNodeSetAlpha", [color, alpha])
    compat.choose(node, "Type", "Replace Alpha", before_5="mode")
    return node.outputs[0]


def _filtered(writer: NodeWriter, image: Wire, uv: Wire, repeats: bool) -> Wires:
    at = writer.vector_math("MULTIPLY_ADD", uv, (1.0, 1.0, 0.0), _OPAQUE)
    node = writer.add("CompositorNodeMapUV", [image, at])
    node.inputs["Interpolation"].default_value = "Bilinear"
    for axis in "XY":
        node.inputs[f"Extension {axis}"].default_value = "Repeat" if repeats else "Extend"
    return node.outputs[0], None if repeats else alpha_of(writer, node.outputs[0])


def _filtered_by_hand(writer: NodeWriter, image: Wire, uv: Wire, repeats: bool) -> Wires:
    """Blender 4.5 filters only anisotropically, which blurs, shifts and fades the edge."""
    vector = writer.vector_math
    size = writer.add("CompositorNodeImageInfo", [image]).outputs["Dimensions"]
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
        alpha = None if repeats else writer.mix(a[1], b[1], fraction)
        return writer.mix(a[0], b[0], fraction, vectors=True), alpha

    low, high = (between(tap(0.0, y), tap(1.0, y), across) for y in (0.0, 1.0))
    return between(low, high, up)
