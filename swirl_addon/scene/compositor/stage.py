"""A stage: the node group that applies one screen effect, with the drivers that place it."""

import hashlib
from collections.abc import Mapping
from functools import cached_property, partial
from typing import NamedTuple

import bpy
from bpy.types import ID, NodeTree, Scene

from ...compiler import placement
from ...compiler.graph import Function
from ...compiler.linking import composite_function
from ...model.effect import Effect, Options, uses_depth
from ...model.parameters import Role
from ..animation.drivers import drive_from, targets_of
from ..nodes.builder import NodeBuilder, Wire
from ..nodes.generated import new_group
from ..nodes.groups import GroupLibrary
from ..state import images, plates, substitutes
from ..state.contents import Placed
from ..state.images import Shown
from ..state.owner import read
from ..state.schema import Key
from . import depth, region, sky, view
from .depth import Given
from .pixels import (
    alpha_of,
    gated,
    keep_on_transparent_film,
    sample,
    switch,
    unbent_map,
    uv_of,
    with_alpha,
)
from .sky import Sky

STAGE_KEY = Key("stage", bool)


PASSES = {"Glow": "Color", "Matte": "Float", "ST Map": "Color"}  # These follow the image output.


class EffectStage(NamedTuple):
    placed: Placed
    effect: Effect
    options: Options
    images: Mapping[str, Shown]
    uses_depth: bool
    sky: Sky | None
    is_traced: bool  # It then rests while Cycles renders.
    digest: str  # This changes when its group must be built again.


def stage_of(placed: Placed, effect: Effect, scene: Scene, is_traced: bool = False) -> EffectStage:
    values, shown = read(placed.obj, effect)[0], images.shown(placed.obj)
    effect, options, given = substitutes.rendered(placed.obj, effect, effect.chosen(values), shown)
    textures, world = dict(given), sky.sky_of(scene.world) if Role.SKY in effect.roles else None
    if effect.frame_key:
        textures.pop(effect.frame_key, None)
    if world:
        world = sky.behind_plate(world) if plates.plate_of(scene) else world
        textures |= sky.textures(effect, world)
    of_scene = world, view.summary_of(scene), scene.render.film_transparent
    homes = [instancer.instance_collection for instancer in placed.instancers]
    summary = repr((placed, homes, effect.digest, options, textures, is_traced, of_scene))
    digest = hashlib.sha1(summary.encode()).hexdigest()
    has_depth = uses_depth(values)
    return EffectStage(placed, effect, options, textures, has_depth, world, is_traced, digest)


def is_stage(group: NodeTree | None) -> bool:
    return group is not None and STAGE_KEY in group


def placed_by(group: NodeTree) -> tuple[ID | None, ...]:
    """Gives a stage's Empty, and then its instancers or else the Empty again. One that was deleted
    is None."""
    return tuple(targets_of(group, view.EXISTS, *view.PLACERS_HIDDEN))


def add_sockets(group: NodeTree) -> None:
    group.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    add_passes(group)
    group.interface.new_socket("Image", socket_type="NodeSocketColor")
    add_depth_socket(group, "Depth")


def add_depth_socket(group: NodeTree, name: str) -> None:
    socket = group.interface.new_socket(name, socket_type="NodeSocketFloat")
    socket.description, socket.hide_value = "The Depth pass of a layer in the image", True


def add_passes(group: NodeTree) -> None:
    for name in (name for name in PASSES if name not in group.interface.items_tree):
        group.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{PASSES[name]}")


def build(stage: EffectStage, scene: Scene) -> NodeTree:
    def fill(group: NodeTree) -> None:
        add_sockets(group)
        nodes = NodeBuilder(group)
        image, depth, _ = nodes.add("NodeGroupInput").outputs
        nodes.add("NodeGroupOutput", EffectNodes(nodes, stage, scene).over(image, depth))
        group[STAGE_KEY] = True

    return new_group(stage.placed.obj.name, "CompositorNodeTree", stage.digest, fill)


class EffectNodes:
    def __init__(self, nodes: NodeBuilder, stage: EffectStage, scene: Scene) -> None:
        self._nodes, self._stage, self._scene = nodes, stage, scene
        read_image = partial(sample, stage.effect, stage.images)
        self._library = GroupLibrary("CompositorNodeTree", stage.effect, stage.images, read_image)

    @cached_property
    def _view(self) -> view.ViewNodes:
        return view.ViewNodes(self._nodes, self._stage.placed, self._scene, self._stage.is_traced)

    def over(self, image: Wire, depth_pass: Wire) -> list[Wire]:
        """Applies the effect to an image. Gives the new image, followed by PASSES."""
        nodes, stage = self._nodes, self._stage
        given = self._placement()
        # An effect that is hidden, traced or behind the camera takes no time.
        [is_seen] = given["u_view_scale"]
        rendered = gated(nodes, is_seen, image)
        frame, whole_depth, _ = region.whole_frame(
            nodes, rendered, gated(nodes, is_seen, depth_pass)
        )
        given |= {"uv": [uv_of(nodes, frame)], "original": [frame, alpha_of(nodes, frame)]}
        if stage.uses_depth:
            given["depth"] = [whole_depth]
            margin = nodes.math("MAXIMUM", 0.0, 0.0)
            drive_from(margin.node.inputs[0], stage.placed.obj, stage.effect, "depth_margin")
            given |= depth.inputs_from_depth(
                nodes,
                self._node,
                stage.effect,
                stage.options,
                given,
                margin,
                self._scene.render.film_transparent,
            )
        results = self.applied(given, given.get("background", [frame])[0])
        bent, glow, matte, st_map = region.cut_out(nodes, rendered, *results)
        self._view.write_drivers()
        st_map = switch(nodes, is_seen, unbent_map(nodes, image), st_map)
        return [switch(nodes, is_seen, image, bent), glow, matte, st_map]

    def _placement(self) -> Given:
        """Gives the `view_*` uniforms, and the camera's where an eye or a panorama changes them."""
        effect, options, setup = self._stage.effect, self._stage.options, self._view.setup
        steps = []
        if setup.is_stereo:
            steps.append(placement.stereo_eye(effect, options))
        if setup.has_panorama:
            steps.append(placement.panorama(effect, options))
        given: Given = {}
        for step in steps:
            for name, socket in zip(step.outputs, self._node(step, given).outputs, strict=True):
                key = name.partition("_")[2]
                given["u_aspect" if key == "aspect" else f"u_camera_{key}"] = [socket]
        place = placement.placement(effect, options)
        outputs = zip(place.outputs, self._node(place, given).outputs, strict=True)
        return given | {f"u_{key}": [socket] for key, socket in outputs}

    def applied(self, given: Given, frame: Wire) -> list[Wire]:
        nodes, stage = self._nodes, self._stage
        node = self._node(composite_function(stage.effect, stage.options), given, frame)
        color, alpha, st_map, light, matte = node.outputs
        image = with_alpha(nodes, color, alpha)
        if self._scene.render.film_transparent:
            image = keep_on_transparent_film(nodes, image, light)
        return [image, with_alpha(nodes, light, matte), matte, st_map]

    def _node(self, function: Function, given: Given, image: Wire | None = None) -> bpy.types.Node:
        """Adds a node for the function's group, with drivers on every input that is not given."""
        owner, effect = self._stage.placed.obj, self._stage.effect
        colors = frozenset(node for node in function.inputs if node.data in ("original", "behind"))
        group = self._library.group_for(function, colors)
        node = self._nodes.add("CompositorNodeGroup", node_tree=group)
        sockets = iter(node.inputs)
        for wanted in function.inputs:
            key = wanted.data.removeprefix("u_")
            if wanted.data in given:
                for wire in given[wanted.data]:
                    self._nodes.connect(wire, next(sockets))
            elif key in view.UNIFORMS:
                self._nodes.connect(self._view.uniform(key), next(sockets))
            elif self._stage.sky and key in sky.functions():
                sky.drive_socket(next(sockets), key, self._stage.sky)
            else:
                drive_from(next(sockets), owner, effect, key)
        passed_in = sorted(function.textures - self._stage.images.keys())
        for key, socket in zip(passed_in, sockets, strict=True):
            texture = given[f"t_{key}"][0] if f"t_{key}" in given else image
            assert texture is not None
            self._nodes.connect(texture, socket)
        return node
