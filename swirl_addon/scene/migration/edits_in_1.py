"""Tells whether the user has edited a group of format 1, whose groups had no seal.

Release 0.1 could make only so many kinds of node input: a function, an operation, a socket, and a
constant or the operation that feeds it. inputs_1.txt lists a checksum of each. It was gathered from
every preset with each of its options changed in turn and in random combinations, in Blender 4.5,
5.2 and 5.3, and again after opening those files in the later versions. Any other is the user's.
"""

import re
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from bpy.types import Node, NodeSocket, NodeTree

_FUNCTION = re.compile(r"\.?([a-z]+_\w+)(\.\d+)?")
_LAYOUT_ONLY = ("FRAME", "REROUTE")


@cache
def _known() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("inputs_1.txt").read_text("ascii").split())


def _kind(node: Node) -> str:
    clamp = getattr(node, "use_clamp", False)
    return f"{getattr(node, 'operation', node.type)} {node.mute} {clamp}"


def _feed(socket: NodeSocket) -> object:
    """Gives the kind of node that feeds the socket, or else its constant."""
    while socket.is_linked and socket.links[0].from_node.type == "REROUTE":
        socket = socket.links[0].from_node.inputs[0]
    if socket.is_linked:
        return _kind(socket.links[0].from_node), socket.links[0].is_muted
    if socket.type in ("VALUE", "VECTOR", "RGBA"):
        value = socket.default_value
        return [f"{part:.5g}" for part in ([value] if socket.type == "VALUE" else value)]
    return getattr(socket, "default_value", None)


def checksums(group: NodeTree) -> Iterator[str]:
    match = _FUNCTION.fullmatch(group.name)
    data = group.animation_data
    driven = {curve.data_path for curve in data.drivers} if data else set()
    for node in group.nodes:
        if node.type in _LAYOUT_ONLY:
            continue
        is_read = any(socket.is_linked for socket in node.outputs)
        rows: list[object] = [is_read]
        for socket in node.inputs:
            is_value = socket.enabled and hasattr(socket, "default_value")
            if is_value and socket.path_from_id("default_value") not in driven:
                # The sockets of a group come and go with the options.
                place = socket.name if node.type.startswith("GROUP") else socket.identifier
                rows.append((place, _feed(socket)))
        for row in rows:
            yield f"{zlib.crc32(repr((match and match[1], _kind(node), row)).encode()):08x}"


def is_edited(group: NodeTree) -> bool:
    has_keys = group.animation_data is not None and group.animation_data.action is not None
    return "swirl_digest" in group and (has_keys or not _known().issuperset(checksums(group)))
