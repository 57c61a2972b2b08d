"""Copies of an effect that share nothing with the original."""

import bpy
from bpy.types import Action, AnimData, Context, Material, NlaStrip, Object, Scene

from .refresh import refresh, refresh_carriers
from .state.owner import (
    Owner,
    is_editable,
    materials_of,
    owner_of,
    require_editable,
    require_effect,
)
from .surfaces import attachments


def _animation_holders(owner: Owner) -> list[AnimData | NlaStrip]:
    """Whatever points at an action: the owner's animation data, and its strips."""
    blocks = (owner, getattr(owner, "node_tree", None))
    holders = [block.animation_data for block in blocks if block and block.animation_data]
    strips = [strip for data in holders for track in data.nla_tracks for strip in track.strips]
    for strip in strips:
        strips += strip.strips
    return [holder for holder in holders + strips if holder.action]


def _own_actions(owner: Owner) -> None:
    copies: dict[Action, Action] = {}
    for holder in _animation_holders(owner):
        action, slot = holder.action, holder.action_slot
        if action not in copies:
            copies[action] = action.copy()
        holder.action = copies[action]
        if slot:
            holder.action_slot = copies[action].slots[slot.identifier]


def shared_with(obj: Object) -> int:
    """How many others an edit of this object's effect, or of its keys, would change too."""
    owner = owner_of(obj)
    if owner != obj:
        users = (o for o in bpy.data.objects if owner in materials_of(o))
        if others := sum(1 for user in users if user != obj and user.users):
            return others
    data = owner.animation_data
    slot = data and data.action_slot
    return len(slot.users()) - 1 if slot else 0


def make_independent(obj: Object, scene: Scene) -> Owner:
    owner = owner_of(obj)
    effect = require_effect(owner or obj)
    require_editable(obj)
    if isinstance(owner, Material):
        shared, owner = owner, owner.copy()
        slots = [index for index, slot in enumerate(obj.material_slots) if slot.material == shared]
        if obj.data.users > 1 or not is_editable(obj.data):
            obj.data = obj.data.copy()
        for index in slots:
            obj.material_slots[index].material = owner
        refresh_carriers([obj], scene)
    _own_actions(owner)
    refresh(owner, effect, scene)
    return owner


def duplicate(obj: Object, context: Context) -> Object:
    """With its children, such as a portal's ring and light."""
    children = (child for child in obj.children_recursive if attachments.KIND_KEY not in child)
    copies = {original: original.copy() for original in (obj, *children)}
    for original, copy in copies.items():
        homes = [home for home in original.users_collection if is_editable(home)]
        for home in homes or [context.scene.collection]:
            home.objects.link(copy)
        if original != obj:
            inverse = copy.matrix_parent_inverse.copy()
            copy.parent, copy.matrix_parent_inverse = copies[original.parent], inverse
        if owner_of(copy) != copy:
            _own_actions(copy)
    for copy in filter(owner_of, copies.values()):
        make_independent(copy, context.scene)
    return copies[obj]
