"""Brings what an earlier version stored up to the present format, a step at a time."""

from collections.abc import Callable

import bpy
from bpy.types import ID

from ..state.owner import FORMAT_KEY, is_editable
from . import from_1, from_2

# Each takes a data-block from that format to the next. Never change one that has been released.
STEPS: dict[int, Callable[[ID], None]] = {1: from_1.step, 2: from_2.step}


def migrate_all() -> None:
    """Brings the file's data up to the present format. Linked data, and data from a newer version,
    stay as they are."""
    data, was_old = bpy.data, False
    for blocks in (data.images, data.meshes, data.node_groups, data.materials, data.objects):
        for block in blocks:
            while (version := block.get(FORMAT_KEY)) in STEPS and is_editable(block):
                STEPS[version](block)
                block[FORMAT_KEY], was_old = version + 1, True
    if was_old:
        for obj in filter(is_editable, data.objects):
            from_2.upgrade_users_object(obj)
