"""The add-on's own node groups: found by what they were made from, and sealed against edits."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

import bpy
from bpy.types import Image, NodesModifier, NodeSocket, NodeTree, Object

from ..state.owner import DIGEST_KEY, FORMAT, FORMAT_KEY, is_editable
from .builder import NodeBuilder

TreeType = Literal["ShaderNodeTree", "CompositorNodeTree", "GeometryNodeTree"]
_SEAL_KEY = "swirl_seal"
# Loose nodes note which images a group was made from. In a custom property, each would lose a user
# whenever Blender 4.5 compiles the group for EEVEE.
_IMAGE_NODES = {
    "ShaderNodeTree": "ShaderNodeTexImage",
    "CompositorNodeTree": "CompositorNodeImage",
    "GeometryNodeTree": "GeometryNodeInputImage",
}
_BLENDER = "{}.{} ".format(*bpy.app.version)


def _noted(images: Mapping[str, Image]) -> list[tuple[str, Image]]:
    return [(f"Made from {index}", images[key]) for index, key in enumerate(sorted(images))]


def is_made_from(group: NodeTree | None, digest: str, images: Mapping[str, Image]) -> bool:
    if not group or group.get(DIGEST_KEY) != digest:
        return False
    return all(getattr(group.nodes.get(name), "image", None) == i for name, i in _noted(images))


def modifiers_made(obj: Object, digest_start: str) -> list[NodesModifier]:
    found = (m for m in obj.modifiers if isinstance(m, NodesModifier) and m.node_group)
    return [m for m in found if m.node_group.get(DIGEST_KEY, "").startswith(digest_start)]


def shared_group(
    name: str,
    kind: TreeType,
    digest: str,
    fill: Callable[[NodeTree], object],
    images: Mapping[str, Image] | None = None,
) -> NodeTree:
    for group in bpy.data.node_groups:
        alike = is_made_from(group, digest, images or {}) and group.bl_idname == kind
        if alike and not group.library and not edited_in(group):
            return group
    return new_group(name, kind, digest, fill, images)


def new_group(
    name: str,
    kind: TreeType,
    digest: str,
    fill: Callable[[NodeTree], object],
    images: Mapping[str, Image] | None = None,
) -> NodeTree:
    group = bpy.data.node_groups.new(f".{name}", kind)  # the dot keeps it out of the Add menu
    fill(group)
    nodes = NodeBuilder(group)
    for note, image in _noted(images or {}):
        nodes.add(_IMAGE_NODES[kind], name=note, image=image, hide=True)
    nodes.arrange()
    group[DIGEST_KEY], group[FORMAT_KEY] = digest, FORMAT
    seal(group)
    return group


def _setting(socket: NodeSocket) -> object:
    value = None if socket.is_linked else getattr(socket, "default_value", None)
    return tuple(value) if socket.type in ("VECTOR", "RGBA") and value is not None else value


def fingerprint(group: NodeTree) -> str:
    """Of what it computes. Moving, labeling and framing its nodes change nothing."""
    links = ((k.from_socket, k.to_socket) for k in group.links if not k.is_muted)
    ends = ((a.node.name, a.identifier, b.node.name, b.identifier) for a, b in links)
    rows: list[object] = [sorted(ends)]
    is_driven = group.animation_data is not None
    for node in group.nodes:
        if node.type not in ("FRAME", "GROUP_INPUT"):
            rows.append((node.mute, getattr(node, "operation", node.type)))
            rows += () if is_driven else map(_setting, node.inputs.values())
    return f"{_BLENDER}{zlib.crc32(repr(rows).encode())}"


def seal(group: NodeTree) -> None:
    group[_SEAL_KEY] = fingerprint(group)


def reseal() -> None:
    """Another version of Blender may have changed the nodes itself."""
    for group in bpy.data.node_groups:
        if not group.get(_SEAL_KEY, _BLENDER).startswith(_BLENDER) and is_editable(group):
            seal(group)


def nested(tree: NodeTree) -> Iterator[NodeTree]:
    """The tree, and each group that it uses at any depth."""
    found = [tree]
    for group in found:
        yield group
        inner = (node.node_tree for node in group.nodes if node.type == "GROUP")  # type: ignore[attr-defined]
        found += [each for each in dict.fromkeys(inner) if each and each not in found]


def is_edited(group: NodeTree) -> bool:
    sealed = group.get(_SEAL_KEY, "")
    return bool(sealed.startswith(_BLENDER) and sealed != fingerprint(group))


def edited_in(tree: NodeTree | None) -> NodeTree | None:
    return next(filter(is_edited, nested(tree)), None) if tree else None
