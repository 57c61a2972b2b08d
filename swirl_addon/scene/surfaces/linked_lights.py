"""Children of a portal that take its color and follow its ramp: a light, and glowing runes."""

from typing import cast

import bpy
from bpy.types import ID, Object

from ...model.effect import Family
from ...model.parameters import RADIUS_RAMP, STRENGTH_RAMP, Param, Role, Unit
from ..animation.drivers import Variable, drive, targets_of
from ..state.owner import (
    FORMAT,
    PREFIX,
    Owner,
    declare_param,
    effect_of,
    is_editable,
    materials_of,
    owner_of,
    path_of,
    require_effect,
)

_FOLLOWS_KEY = "swirl_follows_parent"
POWER = Param("power", "Light Power", "The light's power while the portal is fully open",
              80.0, (0.0, 1e6), (0.0, 1000.0), Unit.WATTS)  # fmt: skip


def _drive_color(
    block: bpy.types.bpy_struct, path: str, owner: Owner, expression: str, **others: Variable
) -> None:
    roles = require_effect(owner).roles
    for index in range(3):
        colors = {
            side: Variable(owner, f"{path_of(roles[role])}[{index}]" if role in roles else "", 1.0)
            for side, role in (("inner", Role.INNER_COLOR), ("outer", Role.OUTER_COLOR))
        }
        drive(block, path, expression, index, **colors, **others)


def follow(obj: Object, owner: Owner) -> None:
    """A light gets the portal's color and power, and a mesh's material glows in that color."""
    obj[_FOLLOWS_KEY], roles = FORMAT, require_effect(owner).roles
    factors = {
        str(r): Variable(owner, path_of(roles[r]))
        for r in (Role.STRENGTH, Role.RADIUS)
        if r in roles
    }
    factors |= {key: Variable(owner, path_of(PREFIX + key)) for key in (STRENGTH_RAMP, RADIUS_RAMP)}
    openness = "*".join(f"max({name},0)" for name in factors)
    if obj.type != "LIGHT":
        slot, material = obj.material_slots[0], obj.material_slots[0].material
        if material.users > 1 or obj.data.users > 1:
            slot.link = "OBJECT"
            slot.material = material = material.copy()
        for node in material.node_tree.nodes:
            if glow := node.inputs.get("Emission Color"):
                expression = f"max(0.85*inner+0.15*outer,0)*{openness}"
                _drive_color(glow, "default_value", owner, expression, **factors)
        return
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    declare_param(obj.data, POWER)
    _drive_color(obj.data, "color", owner, "max(inner+outer,0)/2")
    power = Variable(obj.data, path_of(POWER.key))
    drive(obj.data, "energy", f"power*{openness}", power=power, **factors)


def of(owner: Owner) -> list[Object]:
    marked = (obj for obj in bpy.data.objects if _FOLLOWS_KEY in obj)
    return [obj for obj in marked if owner_of(obj.parent) == owner]


def _follows_another(obj: Object, owner: Owner) -> bool:
    """A driver that the user has removed stays removed."""
    material = next(iter(materials_of(obj)), None)
    driven = obj.data if obj.type == "LIGHT" else material and material.node_tree
    return bool(driven) and any(
        each != owner for each in targets_of(cast(ID, driven), "inner", RADIUS_RAMP)
    )


def refresh() -> None:
    """After a duplicate, or a change of material."""
    for obj in [obj for obj in bpy.data.objects if _FOLLOWS_KEY in obj]:
        effect = effect_of(owner := owner_of(obj.parent))
        is_ours = (
            effect and effect.family is Family.PORTAL and is_editable(obj) and is_editable(obj.data)
        )
        if is_ours and _follows_another(obj, owner):
            follow(obj, owner)
