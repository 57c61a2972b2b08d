"""Children of a portal that take its color and follow its ramp: a lamp, and glowing runes."""

from typing import cast

import bpy
from bpy.types import ID, Object

from ...compiler.graph import Term
from ...compiler.linking import defines, link, with_clamped_inputs
from ...model.hue import gradient_hue
from ...model.parameters import Param, Role, Unit
from ..animation.drivers import Variable, drive, driven_terms, targets_of, variables_of
from ..state.owner import (
    FORMAT,
    FORMAT_KEY,
    Owner,
    declare_param,
    effect_of,
    is_editable,
    materials_of,
    owner_of,
    path_of,
    read,
    require_effect,
)

_FOLLOWS_KEY, _STAMP_KEY = "swirl_follows_parent", "swirl_follows_stamp"
POWER = Param("power", "Light Power", "The light's power while the portal is fully open",
              80.0, (0.0, 1e6), (0.0, 1000.0), Unit.WATTS)  # fmt: skip


def new_lamp() -> Object:
    lamp = bpy.data.objects.new("Light", light := bpy.data.lights.new("Portal Light", "POINT"))
    lamp.location.z, light.specular_factor, lamp.visible_glossy = 0.3, 0.1, False
    cast(bpy.types.PointLight, light).shadow_soft_size = 0.3
    return lamp


def _stamp(owner: Owner) -> str:
    values = read(owner, effect := require_effect(owner))[0]
    return repr((effect.draws_opening(values), gradient_hue(effect, values)))


def follow(obj: Object, owner: Owner) -> None:
    """A light gets the portal's color and power, and a mesh's material glows in that color."""
    effect, obj[_FOLLOWS_KEY], obj[_STAMP_KEY] = require_effect(owner), FORMAT, _stamp(owner)
    values = read(owner, effect)[0]
    level = with_clamped_inputs(effect, link(effect, effect.chosen(values)), {"": "EFFECT_light"})
    keys = (node.data.removeprefix("u_") for node in level.inputs)
    [[openness]], variables = driven_terms(
        level, {key: variables_of(owner, effect, key) for key in keys}
    )
    term, hue = openness.build.term, gradient_hue(effect, values)

    def drive_color(
        block: bpy.types.bpy_struct, path: str, inner: float, gain: Term | float
    ) -> None:
        for index in range(3):
            sides = {"inner": Role.INNER_COLOR, "outer": Role.OUTER_COLOR}
            colors = {
                n: variables_of(owner, effect, effect.roles[r])[index] for n, r in sides.items()
            }
            mixed = (term("inner") * inner + term("outer") * (1 - inner)).apply("max", 0)
            color = openness.build.number(hue[index]) if hue else mixed
            drive(block, path, color * gain, index, **colors, **variables)

    if obj.type != "LIGHT":
        slot, material = obj.material_slots[0], obj.material_slots[0].material
        if material.users > 1 or obj.data.users > 1:
            slot.link = "OBJECT"
            slot.material = material = material.copy()
        for glow in filter(
            None, (node.inputs.get("Emission Color") for node in material.node_tree.nodes)
        ):
            drive_color(glow, "default_value", 0.85, openness)
        return
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    drive_color(obj.data, "color", 0.5, 1.0)
    if FORMAT_KEY in obj:  # it belongs to the Light switch, and grows with the portal
        sizes = {f"s{n}": Variable(obj, f"matrix_world[0][{n}]") for n in range(3)}
        area = sum((term(name) * term(name) for name in sizes), openness.build.number(0))
        power = variables_of(owner, effect, "light_power")[0]
        drive(
            obj.data, "energy", term("power") * area * openness, power=power, **sizes, **variables
        )
    else:
        declare_param(obj.data, POWER)
        power = Variable(obj.data, path_of(POWER.key))
        drive(obj.data, "energy", term("power") * openness, power=power, **variables)


def of(owner: Owner) -> list[Object]:
    marked = (obj for obj in bpy.data.objects if _FOLLOWS_KEY in obj)
    return [obj for obj in marked if owner_of(obj.parent) == owner]


def follow_if_needed(obj: Object, owner: Owner) -> None:
    """A driver that the user has removed stays removed."""
    material = next(iter(materials_of(obj)), None)
    driven = cast(ID, obj.data if obj.type == "LIGHT" else material and material.node_tree)
    followed = set(targets_of(driven, "inner", "a", "radius_ramp")) if driven else set()
    is_stale = followed != {owner} or obj.get(_STAMP_KEY, repr((False, None))) != _stamp(owner)
    if _FOLLOWS_KEY not in obj or (followed and is_stale):
        follow(obj, owner)


def refresh() -> None:
    """After a duplicate, or a change of material."""
    for obj in [obj for obj in bpy.data.objects if _FOLLOWS_KEY in obj and FORMAT_KEY not in obj]:
        effect = effect_of(owner := owner_of(obj.parent))
        if effect and defines(effect, "light") and is_editable(obj) and is_editable(obj.data):
            follow_if_needed(obj, owner)
