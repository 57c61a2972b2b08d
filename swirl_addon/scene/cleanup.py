"""Removes the add-on's own data once nothing uses it."""

from collections.abc import Iterator

import bpy
from bpy.types import ID

from .state.owner import EFFECT_KEY, FORMAT_KEY, is_editable
from .state.survey import VIEW_KEY

# This holds the session uids of the node groups that fell out of use together, the latest last.
_retired: list[set[int]] = []


def _candidates() -> Iterator[ID]:
    data = bpy.data
    yield from data.node_groups
    yield from data.images
    yield from data.objects
    yield from data.materials
    yield from data.cameras
    yield from data.lights
    yield from data.meshes


def _is_unused(block: ID) -> bool:
    """Tells whether the block is the add-on's and has no users. An effect's owner is the user's, so
    Blender alone decides when it goes."""
    if block.users or block.library or FORMAT_KEY not in block or EFFECT_KEY in block:
        return False
    return not (isinstance(block, bpy.types.Mesh) and block.vertices)


def _unused_views() -> list[bpy.types.Scene]:
    """Finds the scenes for the view through a portal that no compositor renders any more."""
    views = [scene for scene in bpy.data.scenes if VIEW_KEY in scene and is_editable(scene)]
    if not views:
        return []
    embedded = (getattr(scene, "node_tree", None) for scene in bpy.data.scenes)
    trees = [*filter(None, embedded), *(group for group in bpy.data.node_groups if group.users)]
    nodes = (node for tree in trees if tree.type == "COMPOSITING" for node in tree.nodes)
    rendered = {getattr(node, "scene", None) for node in nodes}
    return [view for view in views if view not in rendered]


def _can_undo() -> bool:
    for window in bpy.context.window_manager.windows[:1]:
        with bpy.context.temp_override(window=window):
            return bool(bpy.ops.ed.undo.poll())  # type: ignore[call-arg]
    return False


def _wanted_by_undo() -> set[int]:
    """Gives the unused node groups that an undo may put back into a tree. If Blender reads that
    tree into the memory that such a group had, it takes one for the other, and crashes."""
    unused = {group.session_uid for group in filter(_is_unused, bpy.data.node_groups)}
    if not (unused and _can_undo()):
        return set()
    _retired[:] = filter(
        None, [*(each & unused for each in _retired), unused.difference(*_retired)]
    )
    return set().union(*_retired[-bpy.context.preferences.edit.undo_steps :])


def remove_unused(spares_undo: bool = True) -> None:
    """Removes the add-on's data that nothing uses. Never call this in a depsgraph handler, where
    removing data can crash Blender."""
    spared = _wanted_by_undo() if spares_undo else set()

    def may_go(block: ID) -> bool:
        return _is_unused(block) and block.session_uid not in spared

    # Even an empty batch counts as an edit, which would bring us back here for ever.
    while unused := [*filter(may_go, _candidates())] or _unused_views():
        bpy.data.batch_remove(unused)
