"""Tells whether the user has changed a node or an object that the add-on made.

What they have changed is muted when it is no longer wanted. Only the rest may be deleted.
"""

import zlib

from bpy.types import Node, Object, bpy_struct

from ..animation import fcurves
from ..state.schema import PREFIX, Key

_AS_MADE_KEY = Key("as_made", str)
MUTED_KEY = Key("muted", bool)  # This is on a node that the add-on, and not the user, has muted.


def _appearance(node: Node) -> str:
    place = [round(each) for each in node.location_absolute]
    summary = place, node.label, node.parent is None, node.use_custom_color
    return f"{zlib.crc32(repr(summary).encode()):08x}"


def note_as_made(node: Node) -> None:
    node[_AS_MADE_KEY] = _appearance(node)


def has_users_properties(holder: bpy_struct) -> bool:
    """Tells whether the user has added custom properties. Before Blender 5, the settings that other
    add-ons register are stored among them."""
    names = (name for name in holder.keys() if name not in holder.bl_rna.properties)  # noqa: SIM118
    return any(not name.startswith(PREFIX) for name in names)


def holds_users_work(node: Node) -> bool:
    """Tells whether the node has keys or custom properties of the user's."""
    path = node.path_from_id()
    is_keyed = any(curve.data_path.startswith(path) for curve in fcurves.all_curves(node.id_data))
    return is_keyed or has_users_properties(node)


def is_touched(node: Node) -> bool:
    """Tells whether the user has changed the node, even if they have only moved, framed or labeled
    it."""
    return holds_users_work(node) or node.get(_AS_MADE_KEY) not in (None, _appearance(node))


def mute(node: Node) -> None:
    if not node.mute:
        node.mute = node[MUTED_KEY] = True


def unmute(node: Node) -> None:
    """Unmutes a node that the add-on has muted. A node that the user has muted stays so."""
    if node.pop(MUTED_KEY, None):
        node.mute = False


def is_object_touched(obj: Object) -> bool:
    has_additions = obj.constraints or obj.children or fcurves.all_curves(obj)
    is_moved = any(obj.delta_location) or any(obj.delta_rotation_euler)
    return bool(has_additions or is_moved or has_users_properties(obj))
