"""Brings what an earlier version stored up to the present format, a step at a time."""

import json
import re
from collections.abc import Callable

import bpy
from bpy.types import ID, Image, Material, Mesh, NodeSocket, Object

from .. import compat
from ..compiler.linking import SURFACE_OUTPUTS
from ..model.effect import Effect
from ..model.textures import Placeholder
from .animation.drivers import driver_of
from .nodes.builder import NodeBuilder
from .state import images
from .state.owner import DIGEST_KEY, FORMAT_KEY, PREFIX, effect_of, is_editable, owner_of
from .surfaces import material, meshes, quads, still

_OLD_GENERATORS = {
    "noise.generate": Placeholder.NOISE,
    "pictures.blank": Placeholder.BLANK,
    "pictures.chart": Placeholder.CHART,
    "pictures.dusk": Placeholder.DUSK,
    "pictures.stars": Placeholder.STARS,
    "star_map.stars": Placeholder.STAR_MAP,
    "star_map.haze": Placeholder.HAZE,
}


def _name_placeholder(image: Image) -> None:
    name, _, arguments = image[images.RECIPE_KEY].partition("(")
    values = json.loads(f"[{arguments[:-1]}]".replace("'", '"')) if name in _OLD_GENERATORS else []
    image[images.RECIPE_KEY] = json.dumps([_OLD_GENERATORS.get(name, name), *values])


def _key_of(socket: NodeSocket, effect: Effect) -> str:
    """Labels repeat, but each socket's driver names its property."""
    if curve := driver_of(socket.id_data, socket.path_from_id("default_value")):
        for variable in curve.driver.variables:
            if match := re.match(rf'\["(?:{PREFIX})?(\w+)"\]', variable.targets[0].data_path):
                return f"u_{match[1]}"
    keys = (f"u_{param.key}" for param in effect.params if param.label == socket.name)
    return "uv" if socket.name == "UV" else next(keys, f"u_{socket.name.lower().replace(' ', '_')}")


def _stamp_nodes(owner: Material, effect: Effect) -> None:
    for node in owner.node_tree.nodes:
        if isinstance(node, bpy.types.ShaderNodeGroup) and DIGEST_KEY in (node.node_tree or ()):
            node[material.INPUTS_KEY] = " ".join(_key_of(socket, effect) for socket in node.inputs)
            node[material.OUTPUTS_KEY] = " ".join(list(SURFACE_OUTPUTS)[:2])


def _update_nodes(owner: Material) -> None:
    """Keep Round reads the object's axes, and the ending suits exporters."""
    nodes = NodeBuilder(owner.node_tree)
    for node in material.effect_nodes(owner):
        aspect = material.inputs_of(node).get("u_aspect")
        for old in [link.from_node for link in (aspect.links if aspect else ())]:
            if getattr(old, "attribute_name", "") == meshes.OLD_ASPECT_KEY:
                nodes.connect(new := meshes.aspect_node(nodes), aspect)
                new.node.location = old.location
                nodes.tree.nodes.remove(old)
        if material.is_shown_plainly(owner, node):
            emission = next(
                k.to_node for k in node.outputs[0].links if k.to_node.type == "EMISSION"
            )
            for link in emission.outputs[0].links:
                nodes.connect(node.outputs[0], link.to_socket)
            nodes.tree.nodes.remove(emission)
            compat.sample_as_light(owner, True)
            still.add_nodes(owner)


def _size_by_modifier(mesh: Mesh) -> None:
    """Format 1 scaled the mesh itself."""
    users = [obj for obj in bpy.data.objects if obj.data == mesh]
    sizes = mesh.pop(quads.REACH_KEY), mesh.pop(meshes.OLD_ASPECT_KEY, 1.0)
    for obj in filter(is_editable, users):
        if effect_of(owner := owner_of(obj)) and isinstance(owner, Material):
            if quads.MARK not in mesh.attributes:
                quads.mark(obj, owner, *sizes)
            quads.add_modifier(obj, owner)


def _forget_sky(owner: Object, effect: Effect) -> None:
    """Format 1 kept one scene's world on the Empty."""
    for key in (
        *effect.extra_uniforms,
        *(t.key for t in effect.textures if t.role and not t.label),
    ):
        for name in {key, PREFIX + key}.intersection(owner.keys()):
            del owner[name]


def _from_1(block: ID) -> None:
    if isinstance(block, Image) and images.RECIPE_KEY in block:
        _name_placeholder(block)
    elif isinstance(block, Mesh) and quads.REACH_KEY in block:
        _size_by_modifier(block)
    elif isinstance(block, Material) and (effect := effect_of(block)):
        _stamp_nodes(block, effect)
        _update_nodes(block)
    elif isinstance(block, Object) and (effect := effect_of(block)):
        _forget_sky(block, effect)
        # Format 1 had no Gradual, and bent all that is behind the Empty alike.
        block["use_gradual"] = block.get("use_gradual", False)


# Each takes a data-block from that format to the next. Never change one that has been released.
STEPS: dict[int, Callable[[ID], None]] = {1: _from_1}


def migrate_all() -> None:
    """Linked data, and data from a newer version, stay as they are."""
    data = bpy.data
    for block in (*data.images, *data.meshes, *data.node_groups, *data.materials, *data.objects):
        while (version := block.get(FORMAT_KEY)) in STEPS and is_editable(block):
            STEPS[version](block)
            block[FORMAT_KEY] = version + 1
