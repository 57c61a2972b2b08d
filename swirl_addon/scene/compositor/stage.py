"""A stage: the node group that applies one screen effect, with the drivers that place it."""

import hashlib
from collections.abc import Mapping
from functools import cached_property, partial, reduce
from typing import NamedTuple

from bpy.types import ID, NodeSocket, NodeTree, Scene

from ...compiler import placement
from ...compiler.graph import Function
from ...compiler.grids import FEWEST_ROWS, FRAME, FRAME_SIZE
from ...compiler.kernels import plan_of
from ...compiler.linking import composite_function
from ...model.effect import Effect, Options, option_constants, uses_depth
from ...model.parameters import Role
from ...render.depth import LEAST_COVER
from ..animation.drivers import drive_from, targets_of
from ..nodes.builder import NodeBuilder, Wire, declare_sockets
from ..nodes.generated import new_group
from ..state import images, plates, substitutes
from ..state.contents import Placed
from ..state.images import Shown
from ..state.owner import read
from ..state.schema import Key
from . import depth, region, sky, view
from .depth import Given
from .kernel_groups import KernelGroups
from .pixels import (
    alpha_of,
    apart,
    as_number,
    gated,
    joined,
    keep_on_transparent_film,
    nearest,
    size_of,
    switch,
    unbent_map,
    uv_of,
)
from .sky import Sky

STAGE_KEY = Key("stage", bool)
# These inputs of passes/composite.glsl differ from pixel to pixel.
_IMAGES = frozenset(("uv", "original", "background", "front", "is_soft", "u_share"))
# A longer function, such as a user's shader with loops, would take too long to write out.
_MOST_FOR_KERNELS = 6000

PASSES = {"Glow": "Color", "Matte": "Float", "ST Map": "Color"}  # These follow the image output.
# This is the depth of the image as the effects so far have left it, with their own light in it.
BENT_DEPTH = "Bent Depth"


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
    textures, world = dict(given), sky.seen_by(placed, scene) if Role.SKY in effect.roles else None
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


def add_sockets(group: NodeTree, depth_name: str = "Depth") -> None:
    group.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    add_passes(group)
    group.interface.new_socket("Image", socket_type="NodeSocketColor")
    add_depth_socket(group, depth_name)


def add_depth_socket(group: NodeTree, name: str) -> None:
    socket = group.interface.new_socket(name, socket_type="NodeSocketFloat")
    socket.description, socket.hide_value = "The Depth pass of a layer in the image", True


def add_passes(group: NodeTree) -> None:
    for name in (name for name in PASSES if name not in group.interface.items_tree):
        group.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{PASSES[name]}")


def build(stage: EffectStage, scene: Scene) -> NodeTree:
    def fill(group: NodeTree) -> None:
        # With Gradual, the depth of an image that is no longer there would tear the one that is.
        is_gradual = option_constants(stage.effect.options, stage.options).get("u_use_gradual")
        add_sockets(group, BENT_DEPTH if is_gradual else "Depth")
        declare_sockets(group, {BENT_DEPTH: "Float"}, {})
        nodes = NodeBuilder(group)
        image, depth, _ = nodes.add("NodeGroupInput").outputs
        nodes.add("NodeGroupOutput", EffectNodes(nodes, stage, scene).over(image, depth))
        group[STAGE_KEY] = True

    return new_group(stage.placed.obj.name, "CompositorNodeTree", stage.digest, fill)


class EffectNodes:
    def __init__(self, nodes: NodeBuilder, stage: EffectStage, scene: Scene) -> None:
        self._nodes, self._stage, self._scene = nodes, stage, scene
        self._groups = KernelGroups(stage.effect, stage.images)

    @cached_property
    def _view(self) -> view.ViewNodes:
        return view.ViewNodes(self._nodes, self._stage.placed, self._scene, self._stage.is_traced)

    def over(self, image: Wire, depth_pass: Wire) -> list[Wire]:
        """Applies the effect to an image. Gives the new image, then PASSES and BENT_DEPTH."""
        nodes, stage = self._nodes, self._stage
        given = self._placement()
        # An effect that is hidden, traced or behind the camera takes no time.
        is_seen = given["u_view_scale"]
        rendered = gated(nodes, is_seen, image)
        frame, whole_depth, _ = region.whole_frame(
            nodes, rendered, gated(nodes, is_seen, depth_pass)
        )
        given |= {"uv": uv_of(nodes, frame), "original": frame}
        if stage.uses_depth:
            given["depth"] = whole_depth
            margin = nodes.math("MAXIMUM", 0.0, 0.0)
            drive_from(margin.node.inputs[0], stage.placed.obj, stage.effect, "depth_margin")
            given |= depth.inputs_from_depth(
                nodes,
                self._results,
                stage.effect,
                stage.options,
                given,
                margin,
                self._scene.render.film_transparent,
            )
        results = self.applied(given, given.get("background", frame))
        bent, glow, matte, st_map = region.cut_out(nodes, rendered, *results)
        self._view.write_drivers()
        st_map = switch(nodes, is_seen, unbent_map(nodes, image), st_map)
        left = self._depth_left(depth_pass, given["u_view_depth"], glow, st_map)
        return [switch(nodes, is_seen, image, bent), glow, matte, st_map, left]

    def _depth_left(self, depth_pass: Wire, distance: Wire, glow: Wire, st_map: Wire) -> Wire:
        nodes = self._nodes
        bent = as_number(nodes, nearest(nodes, depth_pass, st_map))
        if not self._stage.uses_depth:
            return bent
        # The effect never shows what is in front of it anywhere else.
        is_front = nodes.math("LESS_THAN", bent, distance)
        channels: list[Wire] = list(nodes.add("CompositorNodeSeparateColor", [glow]).outputs)
        cover = reduce(partial(nodes.math, "MAXIMUM"), channels)
        is_covered = nodes.math("GREATER_THAN", cover, LEAST_COVER)
        return nodes.mix(nodes.mix(bent, depth_pass, is_front), distance, is_covered)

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
            for name, socket in zip(step.outputs, self._results(step, given), strict=True):
                key = name.partition("_")[2]
                given["u_aspect" if key == "aspect" else f"u_camera_{key}"] = socket
        place = placement.placement(effect, options)
        outputs = zip(place.outputs, self._results(place, given), strict=True)
        return given | {f"u_{key}": socket for key, socket in outputs}

    def applied(self, given: Given, frame: Wire) -> list[Wire]:
        nodes, stage = self._nodes, self._stage
        function = composite_function(stage.effect, stage.options)
        given = given | {FRAME: frame, FRAME_SIZE: size_of(nodes, frame), FEWEST_ROWS: 540.0}
        image, st_map, glow = self._results(function, given, frame, _IMAGES)
        if self._scene.render.film_transparent:
            image = keep_on_transparent_film(nodes, image, glow)
        return [image, glow, alpha_of(nodes, glow), st_map]

    def _results(
        self,
        function: Function,
        given: Given,
        image: Wire | None = None,
        per_pixel: frozenset[str] = frozenset(),
    ) -> list[Wire]:
        """Adds a node for the function, and gives its outputs. If `per_pixel` names the inputs that
        are images, it is written as kernels, which are slower to build and faster to run."""
        nodes, groups = self._nodes, self._groups
        as_kernels = bool(per_pixel) and function.size <= _MOST_FOR_KERNELS
        if as_kernels:
            heeds_marks = FRAME in given and not self._stage.effect.custom
            plan = plan_of(function, per_pixel, heeds_marks)
            group, inputs = groups.group_for(plan), plan.inputs
        else:
            group, inputs = groups.library.group_for(function), function.inputs
        node = nodes.add("CompositorNodeGroup", node_tree=group)
        sockets = iter(node.inputs)
        for wanted in inputs:
            if wanted.data not in given:
                self._supply(next(sockets), wanted.data.removeprefix("u_"))
                continue
            wire = given[wanted.data]
            for each in [wire] if as_kernels else apart(nodes, wire, wanted.width):
                nodes.connect(each, next(sockets))
        for key, socket in zip(groups.passed_in(function), sockets, strict=True):
            texture = given.get(f"t_{key}", image)
            assert texture is not None
            nodes.connect(texture, socket)
        if as_kernels:
            return list(node.outputs)
        return joined(nodes, node.outputs, [each.width for each in function.outputs.values()])

    def _supply(self, socket: NodeSocket, key: str) -> None:
        if key in view.UNIFORMS:
            self._nodes.connect(self._view.uniform(key), socket)
        elif self._stage.sky and key in sky.functions():
            sky.drive_socket(socket, key, self._stage.sky)
        else:
            drive_from(socket, self._stage.placed.obj, self._stage.effect, key)
