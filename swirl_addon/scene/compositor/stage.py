"""A stage: the node group that applies one screen effect, with the drivers that place it."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, cast

import bpy
from bpy.types import ID, NodeSocket, NodeTree, Scene

from ... import compat
from ...compiler.graph import Function
from ...compiler.linking import link, with_clamped_inputs
from ...compiler.placement import CAMERA_UNIFORMS, placement
from ...model.effect import Effect, Options, uses_depth
from ...model.parameters import Role
from ...model.textures import TextureKind
from ..animation.drivers import drive_from, targets_of
from ..nodes import image_nodes
from ..nodes.builder import NodeBuilder, Wire
from ..nodes.generated import new_group
from ..nodes.groups import GroupLibrary
from ..nodes.writer import NodeWriter, Wires
from ..state import images
from ..state.contents import Placed
from ..state.images import Shown
from ..state.owner import DIGEST_KEY, read
from . import cameras, sky
from .sky import Sky

_SPILL = 2  # pixels past its depth that an object's color reaches
_PAINT_REACH = 10_000
STAGE_KEY = "swirl_stage"


@lru_cache(maxsize=64)
def _composite(effect: Effect, options: Options) -> Function:
    program = link(effect, options).with_sources("fx_composite", "passes/composite")
    return with_clamped_inputs(effect, program, {"color": program.entry})


class Stage(NamedTuple):
    placed: Placed
    effect: Effect
    options: Options
    images: Mapping[str, Shown]
    uses_depth: bool
    sky: Sky | None
    digest: str  # changes when its group must be built again


def stage_of(placed: Placed, effect: Effect, scene: Scene) -> Stage:
    values, textures = read(placed.obj, effect)[0], images.shown(placed.obj)
    options, world = effect.chosen(values), Role.SKY in effect.roles and sky.sky_of(scene.world)
    textures.pop(effect.frame_key, None)
    textures |= sky.textures(effect, world) if world else {}
    shots = [(frame, camera, camera.data) for frame, camera in cameras.cuts(scene)]
    homes = [instancer.instance_collection for instancer in placed.instancers]
    summary = repr((placed, homes, effect.digest, options, textures, world, shots))
    digest = hashlib.sha1(summary.encode()).hexdigest()
    return Stage(placed, effect, options, textures, uses_depth(values), world or None, digest)


def is_stage(group: NodeTree | None) -> bool:
    return group is not None and STAGE_KEY in group


def placed_by(group: NodeTree) -> tuple[ID | None, ...]:
    """The Empty and what places it in the scene; None for one that was deleted."""
    return tuple(targets_of(group, "exists", "gate"))


def is_current(group: NodeTree, stage: Stage) -> bool:
    """An object may be deleted, and another take its name."""
    is_whole = placed_by(group) == (stage.placed.obj, stage.placed.outermost)
    return group[DIGEST_KEY] == stage.digest and is_whole and all(targets_of(group, "i0", "c0"))


def add_sockets(group: NodeTree) -> None:
    group.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    group.interface.new_socket("Image", socket_type="NodeSocketColor")
    add_depth_socket(group, "Depth")


def add_depth_socket(group: NodeTree, name: str) -> None:
    socket = group.interface.new_socket(name, socket_type="NodeSocketFloat")
    socket.description, socket.hide_value = "The Depth pass of a layer in the image", True


def build(stage: Stage, scene: Scene) -> NodeTree:
    def fill(group: NodeTree) -> None:
        add_sockets(group)
        nodes = NodeBuilder(group)
        image, depth, _ = nodes.add("NodeGroupInput").outputs
        cameras.add_shot_counter(group, scene)
        nodes.add("NodeGroupOutput", [_EffectNodes(nodes, stage, scene).over(image, depth)])
        group[STAGE_KEY] = True

    return new_group(stage.placed.obj.name, "CompositorNodeTree", stage.digest, fill)


class _EffectNodes:
    def __init__(self, writer: NodeBuilder, entry: Stage, scene: Scene) -> None:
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
        if "Frame" in node.inputs:
            writer.connect(behind, node.inputs["Frame"])
        return with_alpha(writer, *node.outputs)

    def _node(self, function: Function, given: Mapping[str, Sequence[Wire]]) -> bpy.types.Node:
        """The function's group, with drivers on every input that is not given."""
        owner, effect = self._entry.placed.obj, self._entry.effect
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
                cameras.drive_socket(next(sockets), key, self._entry.placed, self._scene)
            elif self._entry.sky and key in sky.functions():
                sky.drive_socket(next(sockets), key, self._entry.sky)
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
    effect: Effect, images: Mapping[str, Shown], writer: NodeWriter, key: str, uv: Wire
) -> Wires:
    """A texture with no image is the frame, which comes in through the group's sockets."""
    repeats = effect.texture(key).kind is TextureKind.NOISE
    if key not in writer.images:
        node = writer.add("CompositorNodeImage", image=images[key].image)
        image_nodes.play(cast(bpy.types.CompositorNodeImage, node), images[key].reading)
        writer.images[key] = node.outputs[0]
    uv = image_nodes.in_file(writer, uv, images[key].reading) if key in images else uv
    color, alpha = filtered(writer, writer.images[key], uv, repeats)
    return (writer.vector_math("DOT_PRODUCT", color, (1 / 3,) * 3) if repeats else color), alpha


def alpha_of(writer: NodeBuilder, color: Wire) -> NodeSocket:
    return writer.add("CompositorNodeSeparateColor", [color]).outputs[3]


def with_alpha(writer: NodeBuilder, color: Wire, alpha: Wire) -> NodeSocket:
    node = writer.add("CompositorNodeSetAlpha", [color, alpha])
    compat.choose(node, "Type", "Replace Alpha", before_5="mode")
    return node.outputs[0]


def filtered(writer: NodeBuilder, image: Wire, uv: Wire, repeats: bool) -> Wires:
    if not compat.IS_5:
        return _filtered_by_hand(writer, image, uv, repeats)
    at = writer.vector_math("MULTIPLY_ADD", uv, (1.0, 1.0, 0.0), _OPAQUE)
    node = writer.add("CompositorNodeMapUV", [image, at])
    node.inputs["Interpolation"].default_value = "Bilinear"
    for axis in "XY":
        node.inputs[f"Extension {axis}"].default_value = "Repeat" if repeats else "Extend"
    return node.outputs[0], None if repeats else alpha_of(writer, node.outputs[0])


def _filtered_by_hand(writer: NodeBuilder, image: Wire, uv: Wire, repeats: bool) -> Wires:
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
