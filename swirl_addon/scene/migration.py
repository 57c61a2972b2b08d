"""Brings what an earlier version stored up to the present format, a step at a time."""

import json
import re
from collections.abc import Callable

import bpy
from bpy.types import ID, Image, Material, NodeSocket

from ..model.effect import Effect
from ..model.textures import Placeholder
from .animation.drivers import driver_of
from .state import images
from .state.owner import DIGEST_KEY, FORMAT_KEY, PREFIX, effect_of, is_editable
from .surfaces import material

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
            node[material.OUTPUTS_KEY] = " ".join(list(material.OUTPUTS)[:2])


def _from_1(block: ID) -> None:
    if isinstance(block, Image) and images.RECIPE_KEY in block:
        _name_placeholder(block)
    elif isinstance(block, Material) and (effect := effect_of(block)):
        _stamp_nodes(block, effect)


# Each takes a data-block from that format to the next. Never change one that has been released.
STEPS: dict[int, Callable[[ID], None]] = {1: _from_1}


def migrate_all() -> None:
    """Linked data, and data from a newer version, stay as they are."""
    data = bpy.data
    for block in (*data.images, *data.meshes, *data.node_groups, *data.materials, *data.objects):
        while (version := block.get(FORMAT_KEY)) in STEPS and is_editable(block):
            STEPS[version](block)
            block[FORMAT_KEY] = version + 1
