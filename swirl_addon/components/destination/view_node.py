"""The compositor group that adds the view through one portal to the frame."""

from functools import partial

import bpy
from bpy.types import NodeSocket, NodeTree, Object, Scene

from ...compiler.gates import SOURCE_UNIFORMS, gate_function
from ...scene.animation.drivers import Variable, drive
from ...scene.compositor import region
from ...scene.compositor.pixels import (
    alpha_of,
    as_number,
    filtered,
    gated,
    switch,
    uv_of,
    with_alpha,
)
from ...scene.compositor.view import IS_CYCLES
from ...scene.nodes.builder import NodeBuilder, Wire, declare_sockets
from ...scene.nodes.generated import new_group
from ...scene.nodes.groups import GroupLibrary
from ...scene.state.owner import PREFIX, path_of
from .sights import Sight
from .view_scene import HELD
from .window import ENGINE

INPUTS = ("Image", "Window", "View", "Spare View", "Origins")
_NOTHING = (0.0, 0.0, 0.0, 0.0)


def _held(nodes: NodeBuilder, camera: Object, key: str) -> NodeSocket:
    """Gives a value that the drivers of the view's camera have worked out."""
    width = HELD[key]
    node = nodes.add(
        "ShaderNodeCombineXYZ" if width > 1 else "ShaderNodeMath", [0.0, 0.0], label=key
    )
    for index in range(width):
        path = path_of(PREFIX + key) + (f"[{index}]" if width > 1 else "")
        drive(node.inputs[index], "default_value", "a", a=Variable(camera, path, 0.0))
    return node.outputs[0]


def _by_engine(nodes: NodeBuilder, formula: str) -> NodeSocket:
    value = nodes.math("ADD", 0.0, 0.0)
    drive(value.node.inputs[0], "default_value", formula, engine=ENGINE, cycles=IS_CYCLES)
    return value


def _is_used(nodes: NodeBuilder, sight: Sight, scene: Scene) -> NodeSocket:
    is_traceable = sight.link.is_traceable(scene)
    is_used = _by_engine(nodes, "engine==0" if is_traceable else "engine==0 or cycles")
    if not sight.eye:
        return is_used
    with bpy.context.temp_override(scene=scene):
        by_view = nodes.add("CompositorNodeSwitchView")
    for socket in by_view.inputs:
        nodes.connect((float(socket.name == sight.eye),) * 3, socket)
    return nodes.math("MULTIPLY", is_used, as_number(nodes, by_view.outputs[0]))


def _is_own(nodes: NodeBuilder, camera: Object, origins: Wire, weight: Wire) -> NodeSocket:
    """Tells the pixels of this window from those of its other instances."""
    origin = nodes.vector_math("DIVIDE", origins, weight)
    offset = nodes.vector_math("SUBTRACT", origin, _held(nodes, camera, "window_origin"))
    leeway = _held(nodes, camera, "window_leeway")
    return nodes.math("LESS_THAN", nodes.vector_math("LENGTH", offset), leeway)


def _source(nodes: NodeBuilder, camera: Object, window: Wire) -> NodeSocket:
    function = gate_function("window", "source_from_pass")
    given = {"uv": uv_of(nodes, window), "window": window}
    given |= {f"u_{key}": _held(nodes, camera, key) for key in SOURCE_UNIFORMS}
    group = GroupLibrary("CompositorNodeTree").group_for(function)
    inputs = [given[wanted.data] for wanted in function.inputs]
    return nodes.one("CompositorNodeGroup", *inputs, node_tree=group)


def _fill(sight: Sight, scene: Scene, camera: Object, group: NodeTree) -> None:
    declare_sockets(group, {"Image": "Color"}, dict.fromkeys(INPUTS, "Color"))
    nodes = NodeBuilder(group)
    rendered, window, view, spare, origins, _ = nodes.add("NodeGroupInput").outputs
    is_used = _is_used(nodes, sight, scene)
    if not sight.link.is_traceable(scene):
        is_spare = _by_engine(nodes, "not cycles" if scene.render.engine == "CYCLES" else "cycles")
        view = switch(nodes, is_spare, view, spare)

    def in_whole_frame(image: Wire) -> NodeSocket:
        return region.whole_frame(nodes, gated(nodes, is_used, image), _NOTHING)[0]

    image, window, view = map(in_whole_frame, (rendered, window, view))
    far = filtered(nodes, view, _source(nodes, camera, window), repeats=False)[0]
    weight = nodes.add("ShaderNodeSeparateXYZ", [window]).outputs[2]
    if sight.rivals:
        is_own = _is_own(nodes, camera, in_whole_frame(origins), weight)
        weight = nodes.math("MULTIPLY", weight, is_own)
    total = nodes.vector_math("MULTIPLY_ADD", far, weight, image)
    total = with_alpha(nodes, total, alpha_of(nodes, image))
    total = switch(nodes, _held(nodes, camera, "window_is_beyond"), total, view)
    total = region.cut_out(nodes, gated(nodes, is_used, rendered), total)[0]
    nodes.add("NodeGroupOutput", [switch(nodes, is_used, rendered, total)])


def digest_for(sight: Sight, scene: Scene) -> str:
    """Sums up what the group is built for. A Switch View node belongs to one scene."""
    is_traceable = sight.link.is_traceable(scene)
    engine = None if is_traceable else scene.render.engine == "CYCLES"
    eyes = sight.eye and (sight.eye, scene, [view.name for view in scene.render.views if view.use])
    return f"view 2 {is_traceable, engine, eyes, bool(sight.rivals)}"


def new_view_group(sight: Sight, scene: Scene, camera: Object) -> NodeTree:
    fill = partial(_fill, sight, scene, camera)
    return new_group("Portal View", "CompositorNodeTree", digest_for(sight, scene), fill)
