"""Copies of an effect that share nothing with the original."""

from bpy.types import Context, Material, Object

from . import parts, sync
from .animation.fcurves import own_actions
from .state import survey
from .state.owner import Owner, is_editable, owner_of, require_editable, require_effect


def shared_with(obj: Object) -> int:
    """Counts the others that an edit of this object's effect, or of its keys, would change too."""
    owner = owner_of(obj)
    if owner is None:
        return 0
    if others := sum(1 for each in survey.carriers_of(owner) if each != obj and each.users):
        return others
    data = owner.animation_data
    slot = data.action_slot if data else None
    return len(slot.users()) - 1 if slot else 0


def give_own_material(obj: Object, shared: Material) -> Material:
    """Puts a copy of the material, with keys of its own, wherever this object has it."""
    own = shared.copy()
    own_actions(own)
    slots = [slot for slot in obj.material_slots if slot.material == shared]
    is_on_mesh = any(slot.link == "DATA" for slot in slots)
    if is_on_mesh and (obj.data.users > 1 or not is_editable(obj.data)):
        obj.data = obj.data.copy()
    for slot in slots:
        slot.material = own
    sync.touch(obj, own)
    return own


def own_material(obj: Object, material: Material) -> Material:
    """Gives a material to store something of this copy's in: its own, if others share this one."""
    is_shared = any(each != obj and each.users for each in survey.carriers_of(material))
    return give_own_material(obj, material) if is_shared and is_editable(obj) else material


def make_independent(obj: Object) -> Owner:
    owner = owner_of(obj) or obj
    require_effect(owner)
    require_editable(obj)
    if isinstance(owner, Material):
        owner = give_own_material(obj, owner)
    else:
        own_actions(owner)
    sync.update(owner)
    return owner


def duplicate(obj: Object, context: Context) -> Object:
    """Copies the object with its children, such as a portal's ring and its parts."""
    copies = {original: original.copy() for original in (obj, *obj.children_recursive)}
    for original, copy in copies.items():
        homes = [home for home in original.users_collection if is_editable(home)]
        if not homes and parts.OFF_KEY not in original:
            homes = [context.scene.collection]
        for home in homes:
            home.objects.link(copy)
        if original != obj and original.parent:
            inverse = copy.matrix_parent_inverse.copy()
            copy.parent, copy.matrix_parent_inverse = copies[original.parent], inverse
        parts.follow_copies(copy, copies)
        own_actions(copy)
    for copy in copies.values():
        if isinstance(owner := owner_of(copy), Material):
            give_own_material(copy, owner)
    sync.update(*copies.values())
    return copies[obj]
