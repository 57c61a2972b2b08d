"""The add-on's own node groups: found by what they were made from, and sealed against edits."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

import bpy
from bpy.types import Image, NodeSocket, NodeTree

from ..animation.fcurves import all_curves
from ..state.owner import DIGEST_KEY, FORMAT, FORMAT_KEY, is_editable
from ..state.schema import Key
from ..state.survey import remembered
from .builder import NodeBuilder

TreeType = Literal["ShaderNodeTree", "CompositorNodeTree", "GeometryNodeTree"]
SEAL_KEY = Key("seal", str)  # This is the group's fingerprint as it was made.
# This stays on a group that was found edited, since another Blender could no longer tell.
EDITED_KEY = Key("edited", bool)
# Loose nodes note which images a group was made from. In a custom property, each would lose a user
# whenever Blender 4.5 compiles the group for EEVEE.
_IMAGE_NODES = {
    "ShaderNodeTree": "ShaderNodeTexImage",
    "CompositorNodeTree": "CompositorNodeImage",
    "GeometryNodeTree": "GeometryNodeInputImage",
}
_SOCKETS_OF_5_3 = ("LightIndex",)  # Blender 5.3 adds these inputs to the nodes of older files.
_BLENDER = "{}.{} ".format(*bpy.app.version)


def _noted(images: Mapping[str, Image]) -> list[tuple[str, Image]]:
    return [(f"Made from {index}", images[key]) for index, key in enumerate(sorted(images))]


def is_made_from(group: NodeTree | None, digest: str, images: Mapping[str, Image]) -> bool:
    if not group or group.get(DIGEST_KEY) != digest:
        return False
    return all(getattr(group.nodes.get(name), "image", None) == i for name, i in _noted(images))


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


def fingerprint(group: NodeTree, without: tuple[str, ...] = ()) -> str:
    """Gives a checksum of what the group computes. Moving, labeling and framing its nodes change
    nothing."""
    links = ((k.from_socket, k.to_socket) for k in group.links if not k.is_muted)
    ends = ((a.node.name, a.identifier, b.node.name, b.identifier) for a, b in links)
    rows: list[object] = [sorted(ends)]
    is_driven = group.animation_data is not None
    for node in group.nodes:
        if node.type not in ("FRAME", "GROUP_INPUT"):
            rows.append((node.mute, getattr(node, "operation", node.type)))
            if not is_driven:
                rows += (_setting(each) for each in node.inputs if each.identifier not in without)
    return f"{_BLENDER}{zlib.crc32(repr(rows).encode())}"


def seal(group: NodeTree) -> None:
    group[SEAL_KEY] = fingerprint(group)


def reseal() -> None:
    """Seals again the groups that another version of Blender sealed, since it may have converted
    their nodes. It leaves shader nodes as they are, so there a difference is the user's."""
    for group in bpy.data.node_groups:
        sealed = SEAL_KEY.on(group)
        if sealed and not sealed.startswith(_BLENDER) and is_editable(group):
            prints = fingerprint(group), fingerprint(group, _SOCKETS_OF_5_3)
            is_alike = sealed.split()[-1] in (each.split()[-1] for each in prints)
            if group.type == "SHADER" and not is_alike:
                group[EDITED_KEY] = True
            seal(group)


def nested(tree: NodeTree) -> Iterator[NodeTree]:
    """Yields the tree, and each group that it uses at any depth."""
    found = [tree]
    for group in found:
        yield group
        inner = (node.node_tree for node in group.nodes if node.type == "GROUP")  # type: ignore[attr-defined]
        found += [each for each in dict.fromkeys(inner) if each and each not in found]


@remembered
def is_edited(group: NodeTree) -> bool:
    """Tells whether the user has changed what one of the add-on's groups computes."""
    sealed = SEAL_KEY.on(group)
    if not sealed:
        return False
    if EDITED_KEY in group or all_curves(group):
        return True
    return sealed.startswith(_BLENDER) and sealed != fingerprint(group)


def note_edits() -> None:
    """Marks the edited groups in a file that is being saved, for another Blender to know."""
    for group in bpy.data.node_groups:
        if group.type != "SHADER" and is_editable(group) and is_edited(group):
            group[EDITED_KEY] = True


@remembered
def edited_in(tree: NodeTree | None) -> NodeTree | None:
    return next(filter(is_edited, nested(tree)), None) if tree else None
