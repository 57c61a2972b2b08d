"""The nodes that supply an effect with what no driver can: facts of the ray and of the object."""

from collections.abc import Callable
from typing import cast

from bpy.types import EnumProperty, ImageFormatSettings, Node, NodeSocket, NodeTree

from ...compiler.linking import SHUTTER
from ..animation import clock
from ..animation.drivers import Variable, drive
from ..meshes import AXIS_KEYS, TILE_KEY
from ..state.owner import DIGEST_KEY, path_of
from ..state.plates import HAS_PLATE_KEY, LENS_FIT_KEY, NO_LENS_FIT
from ..state.survey import VIEW_KEY
from .builder import NodeBuilder, declare_sockets
from .generated import shared_group


def in_world(nodes: NodeBuilder, key: str, kind: str = "VECTOR") -> NodeSocket:
    """Gives, in world space, a vector or a point that the object holds in its own space."""
    held = nodes.add("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=key)
    spaces = {"convert_from": "OBJECT", "convert_to": "WORLD", "vector_type": kind}
    return nodes.add("ShaderNodeVectorTransform", [held.outputs["Vector"]], **spaces).outputs[0]


def handedness(nodes: NodeBuilder) -> NodeSocket:
    """Gives a socket that is -1 on a mirrored object, and 1 on any other."""
    spaces = {"convert_from": "OBJECT", "convert_to": "WORLD"}
    axes = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    x, y, z = (nodes.one("ShaderNodeVectorTransform", axis, **spaces) for axis in axes)
    volume = nodes.vector_math("DOT_PRODUCT", nodes.vector_math("CROSS_PRODUCT", x, y), z)
    return nodes.math("MULTIPLY_ADD", nodes.math("LESS_THAN", volume, 0.0), -2.0, 1.0)


def _fill_aspect(group: NodeTree) -> None:
    group.interface.new_socket("Aspect", in_out="OUTPUT", socket_type="NodeSocketFloat")
    nodes = NodeBuilder(group)
    lengths = [nodes.vector_math("LENGTH", in_world(nodes, key)) for key in AXIS_KEYS]
    nodes.add("NodeGroupOutput", [nodes.math("DIVIDE", *lengths)])


def aspect_node(nodes: NodeBuilder) -> NodeSocket:
    group = shared_group("UV Aspect", "ShaderNodeTree", "aspect 1", _fill_aspect)
    return nodes.add("ShaderNodeGroup", node_tree=group, label="UV Aspect").outputs[0]


def _fill_slope(group: NodeTree) -> None:
    group.interface.new_socket("Slope", in_out="OUTPUT", socket_type="NodeSocketVector")
    nodes = NodeBuilder(group)
    incoming = nodes.add("ShaderNodeNewGeometry").outputs["Incoming"]
    axes = [nodes.vector_math("NORMALIZE", in_world(nodes, key)) for key in AXIS_KEYS]
    axes.append(nodes.vector_math("CROSS_PRODUCT", *axes))
    across, up, out = (nodes.vector_math("DOT_PRODUCT", incoming, axis) for axis in axes)
    steepness = nodes.math("DIVIDE", -1.0, nodes.math("MAXIMUM", nodes.math("ABSOLUTE", out), 0.05))
    parts = [*(nodes.math("MULTIPLY", way, steepness) for way in (across, up))]
    mirrored = nodes.math("MULTIPLY_ADD", handedness(nodes), -0.5, 1.5)
    side = nodes.math("MULTIPLY", nodes.math("SIGN", out), mirrored)
    slope = nodes.add("ShaderNodeCombineXYZ", [*parts, side])
    nodes.add("NodeGroupOutput", [slope.outputs[0]])


def slope_node(nodes: NodeBuilder) -> NodeSocket:
    group = shared_group("View Slope", "ShaderNodeTree", "slope 2", _fill_slope)
    return nodes.add("ShaderNodeGroup", node_tree=group, label="View Slope").outputs[0]


def _fill_shutter(group: NodeTree) -> None:
    """Renders blur no shader, so each sample takes a moment of its own. Cycles drops these nodes
    while motion blur is off."""
    group.interface.new_socket("Seconds", in_out="OUTPUT", socket_type="NodeSocketFloat")
    nodes = NodeBuilder(group)
    chance = nodes.add("ShaderNodeTexWhiteNoise", [nodes.add("ShaderNodeNewGeometry").outputs[0]])
    moment = nodes.math("ADD", chance.outputs[0], 0.0)
    seconds = nodes.math("MULTIPLY", moment, 0.0)
    names = ("use_motion_blur", "motion_blur_shutter", "fps_base", "fps", "motion_blur_position")
    on, shutter, base, fps, position = (Variable(None, f"render.{name}") for name in names)
    scale = Variable(None, path_of(clock.SCENE_TIME_SCALE), 1.0)
    drive(moment.node.inputs[1], "default_value", "-0.5*(at==0)-(at==2)", at=position)
    length = {"on": on, "shutter": shutter, "base": base, "fps": fps, "scale": scale}
    drive(seconds.node.inputs[1], "default_value", "on*shutter*base/fps*scale", **length)
    nodes.add("NodeGroupOutput", [seconds])


def is_cycles(nodes: NodeBuilder) -> NodeSocket:
    """Gives a socket that is 1 in Cycles and 0 in EEVEE. Cycles ignores Shader to RGB, and reads
    the socket's own 0.5 instead."""
    white = nodes.add("ShaderNodeCombineXYZ", [1.0, 1.0, 1.0]).outputs[0]
    return nodes.math("LESS_THAN", nodes.add("ShaderNodeShaderToRGB", [white]).outputs[0], 0.75)


def is_main_view(nodes: NodeBuilder) -> NodeSocket:
    is_camera = nodes.add("ShaderNodeLightPath").outputs["Is Camera Ray"]
    found = nodes.math("MULTIPLY", is_camera, 1.0)
    drive(found.node.inputs[1], "default_value", "1-a", a=Variable(None, path_of(VIEW_KEY), 0.0))
    return found


def _fill_ray(group: NodeTree) -> None:
    """Builds the group that describes the ray, as lib/destination.glsl wants it."""
    group.interface.new_socket("Ray", in_out="OUTPUT", socket_type="NodeSocketVector")
    nodes = NodeBuilder(group)
    spare = nodes.math(
        "LESS_THAN", nodes.add("ShaderNodeLightPath").outputs["Transparent Depth"], 1.0
    )
    most = Variable(None, "cycles.transparent_max_bounces", 8.0)
    drive(spare.node.inputs[1], "default_value", "max(min(most,64)-3,1)", most=most)
    ray = nodes.add("ShaderNodeCombineXYZ", [is_main_view(nodes), is_cycles(nodes), spare])
    nodes.add("NodeGroupOutput", [ray.outputs[0]])


def _ray_node(nodes: NodeBuilder) -> NodeSocket:
    group = shared_group("Kind of Ray", "ShaderNodeTree", "ray 1", _fill_ray)
    return nodes.add("ShaderNodeGroup", node_tree=group, label="Kind of Ray").outputs[0]


def _shutter_node(nodes: NodeBuilder) -> NodeSocket:
    group = shared_group("Shutter", "ShaderNodeTree", "shutter 1", _fill_shutter)
    return nodes.add("ShaderNodeGroup", node_tree=group, label="Shutter").outputs[0]


def _fill_film(group: NodeTree) -> None:
    """Builds the group that tells whether the saved image would lose light that has no alpha."""
    declare_sockets(group, {"Loses Light": "Float"}, {})
    nodes = NodeBuilder(group)
    formats = cast(EnumProperty, ImageFormatSettings.bl_rna.properties["file_format"])
    loses = nodes.math("ADD", 0.0, 0.0)
    keeps = [item.value for item in formats.enum_items if "EXR" in item.identifier]
    formula = "*".join(["clear", "(1-plate)", *(f"(kind!={number})" for number in keeps)])
    clear = Variable(None, "render.film_transparent")
    kind = Variable(None, "render.image_settings.file_format")
    plate = Variable(None, path_of(HAS_PLATE_KEY), 0.0)
    drive(loses.node.inputs[0], "default_value", formula, clear=clear, kind=kind, plate=plate)
    nodes.add("NodeGroupOutput", [loses])


def _film_node(nodes: NodeBuilder) -> NodeSocket:
    group = shared_group("Transparent Film", "ShaderNodeTree", "film 2", _fill_film)
    return nodes.add("ShaderNodeGroup", node_tree=group, label="Transparent Film").outputs[0]


def _fill_frame(group: NodeTree) -> None:
    """Builds the group that gives the pixel's UV in the finished frame, which is the plate's."""
    declare_sockets(group, {"UV": "Vector"}, {})
    nodes = NodeBuilder(group)
    fit = [nodes.math("ADD", 0.0, 0.0) for _ in NO_LENS_FIT]
    for index, (number, rest) in enumerate(zip(fit, NO_LENS_FIT, strict=True)):
        variable = Variable(None, f"{path_of(LENS_FIT_KEY)}[{index}]", rest)
        drive(number.node.inputs[0], "default_value", "a", a=variable)
    in_render, in_plate = (nodes.one("ShaderNodeCombineXYZ", *fit[n : n + 2]) for n in (0, 2))
    window = nodes.add("ShaderNodeTexCoord").outputs["Window"]
    offset = nodes.vector_math("SUBTRACT", window, in_render)
    square = nodes.vector_math("MULTIPLY", offset, nodes.one("ShaderNodeCombineXYZ", fit[4], 1.0))
    squared, factor = nodes.vector_math("DOT_PRODUCT", square, square), fit[-1]
    for coefficient in fit[-2:4:-1]:
        factor = nodes.math("MULTIPLY_ADD", factor, squared, coefficient)
    uv = nodes.vector_math("MULTIPLY_ADD", offset, factor, in_plate)
    nodes.add("NodeGroupOutput", [nodes.vector_math("MULTIPLY_ADD", uv, (1, 1, 0), (0, 0, 1))])


def _frame_node(nodes: NodeBuilder) -> NodeSocket:
    group = shared_group("Place in Frame", "ShaderNodeTree", "frame 1", _fill_frame)
    return nodes.add("ShaderNodeGroup", node_tree=group, label="Place in Frame").outputs[0]


def _fill_tile(group: NodeTree) -> None:
    declare_sockets(group, {"UV": "Vector"}, {"UV": "Vector"})
    nodes = NodeBuilder(group)
    tile = nodes.add("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=TILE_KEY)
    moved = nodes.vector_math("SUBTRACT", nodes.one("NodeGroupInput"), tile.outputs["Vector"])
    nodes.add("NodeGroupOutput", [moved])


def in_first_tile(nodes: NodeBuilder, uv: NodeSocket) -> NodeSocket:
    group = shared_group("UV Tile", "ShaderNodeTree", "tile 1", _fill_tile)
    return nodes.one("ShaderNodeGroup", uv, node_tree=group, label="UV Tile")


def is_tile_node(node: Node) -> bool:
    return (DIGEST_KEY.on(getattr(node, "node_tree", None)) or "").startswith("tile ")


def _uv_node(nodes: NodeBuilder) -> NodeSocket:
    return nodes.add("ShaderNodeTexCoord").outputs["UV"]


# These are keyed by the input that each feeds, in the order in which they lie beside the node.
SUPPLIERS: dict[str, Callable[[NodeBuilder], NodeSocket]] = {
    "uv": _uv_node,
    "u_aspect": aspect_node,
    "u_slope": slope_node,
    SHUTTER: _shutter_node,
    "u_ray": _ray_node,
    "u_view_film": _film_node,
    "u_in_frame": _frame_node,
}
