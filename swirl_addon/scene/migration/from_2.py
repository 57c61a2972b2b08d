"""From format 2, which release 0.2 wrote, to format 3.

The names here are written out, since they must stay what they were when the step was released.
"""

import bpy
from bpy.types import ID, Light, Material, NodesModifier, Object

from ... import compat
from ...model.former_defaults import former_defaults
from ..animation.drivers import driver_of, note_written
from ..nodes.effect_node import INPUTS_KEY, OUTPUTS_KEY
from ..state.owner import DIGEST_KEY, EFFECT_KEY, effect_of, is_editable, write
from .from_1 import WANTS_STILL
from .sockets import key_of, name_of

# Each feature had a stamp of its own, where there is now one signature for each component.
_OLD_STAMPS = ("swirl_clock_stamp", "swirl_ramp_stamp", "swirl_follows_stamp")


def _name_hook_sockets(material: Material) -> None:
    """Records what the sockets of the node in a part's material stand for, as an effect's node
    does."""
    for node in material.node_tree.nodes:
        is_ours = isinstance(node, bpy.types.ShaderNodeGroup) and DIGEST_KEY.on(node.node_tree)
        if is_ours and any(driver_of(socket, "default_value") for socket in node.inputs):
            node[INPUTS_KEY] = " ".join(map(key_of, node.inputs))
            node[OUTPUTS_KEY] = " ".join(map(name_of, node.outputs))
            if node[OUTPUTS_KEY].startswith("spark_color"):
                node[INPUTS_KEY] = node[INPUTS_KEY].replace("uv", "data")
                node[OUTPUTS_KEY] = node[OUTPUTS_KEY].replace("spark_color", "color")


def _keep_removed_drivers(light: Light) -> None:
    for path, count in (("color", 3), ("energy", 1)):
        for index in range(count):
            if not driver_of(light, path, index):
                note_written(light, path, index)


def _upgrade_part(part: Object) -> None:
    """Upgrades a part, and has its parent point at it."""
    kind, parent = part["swirl_attachment"], part.parent
    part.pop(DIGEST_KEY, None)
    part.pop("swirl_follows_parent", None)
    if parent and is_editable(parent):
        parent["swirl_parts"] = {kind: part, **parent.get("swirl_parts", {})}
    if isinstance(part.data, Light):
        _keep_removed_drivers(part.data)
    # A window's material was made for one render engine, so it is made again.
    modifier = part.modifiers.get("Swirl FX Window") if kind == "window" else None
    if isinstance(modifier, NodesModifier) and modifier.node_group:
        compat.set_modifier_input(modifier, "Material", None)


def _upgrade_material(material: Material) -> None:
    if not material.pop(WANTS_STILL, None):
        material["swirl_has_still"] = True
    if material.get("outline_image") and not material.get("swirl_outline_source"):
        material["swirl_fills"] = True
    for node in material.node_tree.nodes:
        node.pop("swirl_stamp", None)
    if material.get("use_sparks") and (effect := effect_of(material)):
        # Its sparks keep their picture, and their floor stays where it is.
        for key, value in former_defaults(effect, 2).items():
            material[key] = material.get(key, value)
        material["swirl_found_floor"] = 1e9


def _upgrade_empty(empty: Object) -> None:
    """Gives a screen effect, for each setting that is new, the value that keeps its picture."""
    if effect := effect_of(empty):
        former = former_defaults(effect, 2)
        write(empty, effect, {key: value for key, value in former.items() if key not in empty})


def step(block: ID) -> None:
    for key in _OLD_STAMPS:
        block.pop(key, None)
    if isinstance(block, Object) and "swirl_attachment" in block:
        _upgrade_part(block)
    elif isinstance(block, Object) and "swirl_flight" in block:
        block.pop(DIGEST_KEY, None)
    elif isinstance(block, Object) and EFFECT_KEY in block:
        _upgrade_empty(block)
    elif isinstance(block, Material) and "swirl_helper" in block:
        _name_hook_sockets(block)
    elif isinstance(block, Material) and EFFECT_KEY in block:
        _upgrade_material(block)


def upgrade_users_object(obj: Object) -> None:
    """Upgrades an object of the user's, which had no format number."""
    for key in ("swirl_passes", *_OLD_STAMPS):
        obj.pop(key, None)
    is_follower = "swirl_follows_parent" in obj and "swirl_built" not in obj
    if is_follower and isinstance(obj.data, Light) and is_editable(obj.data):
        _keep_removed_drivers(obj.data)
