"""An effect's material: the generated group, driven by the material's own properties."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import cast

import bpy
from bpy.types import Material, NodeSocket, NodeTree, ShaderNodeTree

from ... import compat
from ...compiler.graph import Function, Node
from ...compiler.linking import SHUTTER, link, surface_function, with_clamped_inputs
from ...model.effect import Effect, Options, Target
from ...model.textures import TextureKind
from ..animation import clock
from ..animation.drivers import Variable, drive, drive_from, driver_of
from ..nodes import image_nodes
from ..nodes.builder import NodeBuilder, Wire
from ..nodes.generated import edited_in, shared_group
from ..nodes.groups import GroupLibrary
from ..nodes.writer import NodeWriter, Wires
from ..state import images, stand_ins
from ..state.contents import VIEW_KEY
from ..state.images import Shown
from ..state.owner import FORMAT, FORMAT_KEY, Owner, path_of, read, require_effect
from . import meshes, still

# On the group's node, whose stamp they are: what each socket stands for, whatever its label.
INPUTS_KEY, OUTPUTS_KEY = "swirl_inputs", "swirl_outputs"
HELPER_KEY = "swirl_helper"  # on a material that is removed once nothing uses it
RAYS_KEY = "swirl_rays"  # on the node that carries rays to an exit
_SUPPLIED = (
    "uv",
    "u_aspect",
    "u_slope",
    SHUTTER,
    "u_ray",
)  # by nodes, where the others have drivers


def new_material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    material.surface_render_method = "BLENDED"
    material.use_transparent_shadow = True
    compat.sample_as_light(material, True)
    # Solid view then draws nothing, and leaves the image to the draw handler.
    material.diffuse_color = (0.0, 0.0, 0.0, 0.0)
    tree = compat.node_tree_of(material)
    tree.nodes.clear()
    node = NodeBuilder(tree).add("ShaderNodeGroup", name="Swirl FX", label="Swirl FX", width=200)
    node[INPUTS_KEY] = node[OUTPUTS_KEY] = ""
    return material


def helper_material(name: str) -> Material:
    """With no nodes, and invisible in Solid view."""
    material = bpy.data.materials.new(name)
    material[HELPER_KEY] = material[FORMAT_KEY] = FORMAT
    material.diffuse_color = (0.0, 0.0, 0.0, 0.0)
    compat.node_tree_of(material).nodes.clear()
    return material


def sample(
    effect: Effect, images: Mapping[str, Shown], writer: NodeWriter, key: str, uv: Wire
) -> Wires:
    kind, (image, reading) = effect.texture(key).kind, images[key]
    extension = "REPEAT" if kind is TextureKind.NOISE else "EXTEND"
    at = image_nodes.in_file(writer, uv, reading)
    if writer.tree.type == "GEOMETRY":
        node = writer.add("GeometryNodeImageTexture", [image, at], extension=extension)
    else:
        node = writer.add("ShaderNodeTexImage", [at], image=image, extension=extension)
        image_nodes.play(cast(bpy.types.ShaderNodeTexImage, node).image_user, reading)
    color, alpha = node.outputs
    if kind is TextureKind.STRIP:
        cast(bpy.types.ShaderNodeTexImage, node).interpolation = "Closest"  # and so without mips
        return color, 1.0
    if kind is TextureKind.NOISE:
        return writer.vector_math("DOT_PRODUCT", color, (1 / 3,) * 3), None
    return color if kind is TextureKind.DATA else writer.scale(color, alpha), alpha


@lru_cache(maxsize=64)
def _surface(effect: Effect, options: Options, wired: frozenset[str]) -> Function:
    """An input that is wired stays while the options leave it unused, so that its link does."""
    function = surface_function(effect, options)
    unused = wired - {node.data for node in function.inputs}
    idle = (
        Node("input", w, data=f"u_{k}") for k, w in effect.uniforms.items() if f"u_{k}" in unused
    )
    return replace(function, inputs=(*function.inputs, *idle))


def effect_nodes(material: Material) -> list[bpy.types.ShaderNodeGroup]:
    groups = (n for n in material.node_tree.nodes if isinstance(n, bpy.types.ShaderNodeGroup))
    return [node for node in groups if INPUTS_KEY in node]


def outputs_of(node: bpy.types.Node) -> dict[str, NodeSocket]:
    return dict(zip(node[OUTPUTS_KEY].split(), node.outputs, strict=False))


def compiled_node(
    nodes: NodeBuilder, owner: Owner, hooks: list[str], given: Mapping[str, Wire]
) -> bpy.types.Node:
    """Some of an effect's hooks in another material, with drivers on what is not given."""
    effect, shown = require_effect(owner), images.shown(owner)
    program = link(effect, effect.chosen(read(owner, effect)[0]))
    function = with_clamped_inputs(effect, program, {hook: f"EFFECT_{hook}" for hook in hooks})
    library = GroupLibrary("ShaderNodeTree", effect, shown, partial(sample, effect, shown))
    node = nodes.add("ShaderNodeGroup", node_tree=library.group_for(function))
    for wanted, socket in zip(function.inputs, node.inputs, strict=True):
        if source := given.get(wanted.data) or _own_source(nodes, wanted.data):
            nodes.connect(source, socket)
        else:
            drive_from(socket, owner, effect, wanted.data.removeprefix("u_"))
    return node


def inputs_of(node: bpy.types.Node) -> dict[str, NodeSocket]:
    return dict(zip(node[INPUTS_KEY].split(), node.inputs, strict=False))


def refresh_nodes(
    material: Material,
    effect: Effect,
    options: Options,
    images: Mapping[str, Shown],
    force: bool = False,
) -> None:
    """Puts in the group for these options and images. One that the user has edited is replaced
    only by force."""
    effect, options, images = stand_ins.rendered(material, effect, options, images)
    library = GroupLibrary("ShaderNodeTree", effect, images, partial(sample, effect, images))
    for node in effect_nodes(material) if Target.NODES in effect.targets else ():
        wired = ((key, socket) for key, socket in inputs_of(node).items() if socket.is_linked)
        sources = {key: socket.links[0].from_socket for key, socket in wired}
        function = _surface(effect, options, frozenset(sources) - {"u_slope", "u_ray"})
        colors = frozenset(list(function.outputs.values())[:2])
        if force or not (
            library.fits(node.node_tree, function, colors) or edited_in(node.node_tree)
        ):
            _swap(material, effect, node, function, library.group_for(function, colors), sources)


def _swap(
    material: Material,
    effect: Effect,
    node: bpy.types.ShaderNodeGroup,
    function: Function,
    group: NodeTree,
    sources: Mapping[str, NodeSocket],
) -> None:
    nodes, is_new = NodeBuilder(material.node_tree), node.node_tree is None
    readers = [(key, k.to_socket) for key, socket in outputs_of(node).items() for k in socket.links]
    for socket in node.inputs:
        socket.driver_remove("default_value")
    for stale in [each for each in nodes.tree.links if node in (each.from_node, each.to_node)]:
        nodes.tree.links.remove(stale)
    node.node_tree, keys = cast(ShaderNodeTree, group), [wanted.data for wanted in function.inputs]
    node[INPUTS_KEY], node[OUTPUTS_KEY] = " ".join(keys), " ".join(function.outputs)
    for key, socket in zip(keys, node.inputs, strict=True):
        if source := sources.get(key) or _own_source(nodes, key):
            nodes.connect(source, socket)
            if key not in sources:
                source.node.location = (
                    node.location.x - 220,
                    node.location.y - 130 * _SUPPLIED.index(key),
                )
        if key not in _SUPPLIED:
            drive_from(socket, material, effect, key.removeprefix("u_"))
    for key in set(_SUPPLIED[1:]).intersection(sources).difference(keys):
        if sources[key].node.type == "GROUP" and not sources[key].is_linked:
            nodes.tree.nodes.remove(sources[key].node)
    outputs = outputs_of(node)
    for key, reader in readers:
        if key in outputs:
            nodes.connect(outputs[key], reader)
    if is_new:
        nodes.emit(outputs["emission"], outputs["transparency"])
        still.add_nodes(material)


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


def _own_source(nodes: NodeBuilder, key: str) -> NodeSocket | None:
    if key == SHUTTER:
        group = shared_group("Shutter", "ShaderNodeTree", "shutter 1", _fill_shutter)
        return nodes.add("ShaderNodeGroup", node_tree=group, label="Shutter").outputs[0]
    makers = {"u_aspect": meshes.aspect_node, "u_slope": meshes.slope_node, "u_ray": _ray_node}
    if key in makers:
        return makers[key](nodes)
    return nodes.add("ShaderNodeTexCoord").outputs["UV"] if key == "uv" else None


def is_cycles(nodes: NodeBuilder) -> NodeSocket:
    """Cycles ignores Shader to RGB, and reads the socket's own 0.5 instead."""
    white = nodes.add("ShaderNodeCombineXYZ", [1.0, 1.0, 1.0]).outputs[0]
    return nodes.math("LESS_THAN", nodes.add("ShaderNodeShaderToRGB", [white]).outputs[0], 0.75)


def is_main_view(nodes: NodeBuilder) -> NodeSocket:
    is_camera = nodes.add("ShaderNodeLightPath").outputs["Is Camera Ray"]
    found = nodes.math("MULTIPLY", is_camera, 1.0)
    drive(found.node.inputs[1], "default_value", "1-a", a=Variable(None, path_of(VIEW_KEY), 0.0))
    return found


def _fill_ray(group: NodeTree) -> None:
    """As lib/destination.glsl wants it."""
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


def _source(socket: NodeSocket) -> NodeSocket | None:
    return next((link.from_socket for link in socket.links if not link.is_muted), None)


def is_shown_plainly(material: Material, node: bpy.types.Node) -> bool:
    """Whether the node's outputs reach the material's as they did when it was made."""
    output = material.node_tree.get_output_node("ALL")
    total = output and _source(output.inputs[0])
    total = _source(total.node.inputs[0]) if total and RAYS_KEY in total.node else total
    if not total or total.node.type != "ADD_SHADER" or node.mute or len(node.outputs) < 2:
        return False
    emission, clear = map(_source, total.node.inputs)
    if emission and emission.node.type == "EMISSION":  # as format 1 has it
        color, strength = emission.node.inputs[:2]
        emission = (
            _source(color) if strength.default_value == 1 and not strength.is_linked else None
        )
    through = clear and clear.node.type == "BSDF_TRANSPARENT" and _source(clear.node.inputs[0])
    return [emission, through] == node.outputs[:2]


def is_rewired(material: Material) -> bool:
    """Whether the user's own nodes change what the effect's parameters give."""

    def is_own(key: str, source: NodeSocket) -> bool:
        if key != "uv" and key in _SUPPLIED:
            return source.node.type in ("GROUP", "ATTRIBUTE")
        if getattr(source.node, "uv_map", "") == meshes.PROJECTED_UVS:
            return True
        return key == "uv" and source.node.type == "TEX_COORD" and source.identifier == "UV"

    node = next((n for n in effect_nodes(material) if is_shown_plainly(material, n)), None)
    sources = {key: _source(socket) for key, socket in inputs_of(node).items()} if node else {}
    return not node or not all(is_own(key, source) for key, source in sources.items() if source)


def lacks_drivers(material: Material) -> bool:
    sockets = (s for node in effect_nodes(material) for s in node.inputs if not s.is_linked)
    return not all(driver_of(s.id_data, s.path_from_id("default_value")) for s in sockets)


def read_projected_uvs(material: Material) -> None:
    nodes = NodeBuilder(material.node_tree)
    for socket in (inputs_of(node)["uv"] for node in effect_nodes(material)):
        if (old := _source(socket)) and old.node.type == "TEX_COORD":
            new = nodes.add(
                "ShaderNodeUVMap", uv_map=meshes.PROJECTED_UVS, location=old.node.location
            )
            nodes.connect(new.outputs[0], socket)
            if not any(each.is_linked for each in old.node.outputs):
                nodes.tree.nodes.remove(old.node)
