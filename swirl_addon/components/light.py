"""Light from a portal: its lamp, and any other child that takes its color and follows its ramp."""

from collections.abc import Iterable
from typing import cast

import bpy
from bpy.types import ID, Light, Material, Object, PointLight, UILayout, bpy_struct

from ..compiler.graph import Term
from ..compiler.linking import defines, link, with_clamped_inputs
from ..model.hue import gradient_hue
from ..model.parameters import Param, Role, Unit
from ..scene import sync
from ..scene.animation.drivers import Variable, drive_unless_changed, driven_terms, variables_of
from ..scene.component import Component, Copy, Look, Order, Reader
from ..scene.parts import PartComponent
from ..scene.state import survey
from ..scene.state.owner import FORMAT, declare_param, is_editable, owner_of, path_of
from ..scene.state.schema import Key

FOLLOWS_KEY = Key("follows_parent", int)
POWER = Param(
    "power",
    "Light Power",
    "The light's power while the portal is fully open",
    80.0,
    limits=(0.0, 1e6),
    slider=(0.0, 1000.0),
    unit=Unit.WATTS,
)
# These are the shares of the inner color in a lamp's light, and in a mesh's glow.
_INNER_IN_LAMP, _INNER_IN_GLOW = 0.5, 0.85


class _Shine:
    """Writes the drivers that give something the portal's color, as bright as it is open."""

    def __init__(self, look: Look) -> None:
        self._look, effect = look, look.effect
        level = with_clamped_inputs(effect, link(effect, look.options), {"": "EFFECT_light"})
        keys = [node.data.removeprefix("u_") for node in level.inputs]
        sources = {key: variables_of(look.owner, effect, key) for key in keys}
        [[self.openness]], self._variables = driven_terms(level, sources)
        self.term = self.openness.build.term

    def drive_color(self, holder: bpy_struct, path: str, inner: float, gain: Term | float) -> None:
        owner, effect = self._look.owner, self._look.effect
        hue = gradient_hue(effect, self._look.values)
        mixed = (self.term("inner") * inner + self.term("outer") * (1 - inner)).apply("max", 0)
        for index in range(3):
            variables = dict(self._variables)
            for name, role in (("inner", Role.INNER_COLOR), ("outer", Role.OUTER_COLOR)):
                variables[name] = variables_of(owner, effect, effect.roles[role])[index]
            color = self.openness.build.number(hue[index]) if hue else mixed
            drive_unless_changed((holder, path, index), "color", color * gain, variables)

    def drive_lamp(self, light: Light, watts: Term, variables: dict[str, Variable]) -> None:
        self.drive_color(light, "color", _INNER_IN_LAMP, 1.0)
        energy = watts * self.openness
        drive_unless_changed((light, "energy", -1), "energy", energy, variables | self._variables)


def _lit_by(look: Look) -> object:
    """Gives all that the drivers are made from, for use in a signature."""
    effect, values = look.effect, look.values
    return look.owner, effect.digest, effect.draws_opening(values), gradient_hue(effect, values)


def _own_light(lamp: Object) -> Light:
    if lamp.data.users > 1:
        lamp.data = lamp.data.copy()
    return cast(Light, lamp.data)


class PortalLight(PartComponent):
    """The lamp of the Light switch. It grows brighter with the portal's area."""

    name = "lamp"
    label = section = "Light"

    def applies_to(self, look: Look) -> bool:
        return "use_light" in look.values and defines(look.effect, "light")

    def is_wanted(self, copy: Copy) -> bool:
        return bool(copy.look.values["use_light"])

    def built_from(self, copy: Copy) -> object:
        return _lit_by(copy.look)

    def new_object(self) -> Object:
        light = cast(PointLight, bpy.data.lights.new("Portal Light", "POINT"))
        light.specular_factor, light.shadow_soft_size = 0.1, 0.3
        lamp = bpy.data.objects.new(self.label, light)
        lamp.location.z, lamp.visible_glossy = 0.3, False
        return lamp

    def update(self, copy: Copy, lamp: Object) -> None:
        shine = _Shine(copy.look)
        variables = {f"s{row}": Variable(lamp, f"matrix_world[0][{row}]") for row in range(3)}
        x, y, z = map(shine.term, variables)
        variables["power"] = variables_of(copy.look.owner, copy.look.effect, "light_power")[0]
        shine.drive_lamp(_own_light(lamp), shine.term("power") * (x * x + y * y + z * z), variables)

    def draw(self, layout: UILayout, copy: Copy) -> None:
        """Shows the power of any light of the user's that follows the portal too."""
        for child in survey.children_of(copy.obj):
            if FOLLOWS_KEY in child and child.type == "LIGHT" and POWER.key in child.data:
                layout.prop(child.data, path_of(POWER.key), text=POWER.label)


def follow_parent(obj: Object) -> None:
    """Gives a light the color and the ramp of the portal that is its parent. On a mesh, the first
    material glows in that color."""
    obj[FOLLOWS_KEY] = FORMAT
    sync.update(obj)


def _own_glow_material(obj: Object) -> Material | None:
    slot = obj.material_slots[0] if obj.material_slots else None
    if slot and slot.material and (slot.material.users > 1 or obj.data.users > 1):
        own = slot.material.copy()
        slot.link = "OBJECT"
        slot.material = own
    return slot.material if slot else None


class Follower(Component[Copy]):
    """A light or a glowing mesh of the user's, with the look of its parent."""

    name = "follower"
    order = Order.OTHER_OBJECTS
    holders = (Object,)
    keys = (FOLLOWS_KEY,)
    example = "api.add_portal_scene(new_scene=False)"

    def subject(self, obj: Object, reader: Reader) -> Copy | None:
        look = reader.look(owner_of(obj.parent)) if FOLLOWS_KEY in obj else None
        return Copy(obj, look) if look and defines(look.effect, "light") else None

    def may_edit(self, block: ID) -> bool:
        return is_editable(block) and is_editable(cast(Object, block).data)

    def signature(self, copy: Copy) -> object:
        return copy.obj, _lit_by(copy.look)

    def sources(self, copy: Copy) -> Iterable[ID | None]:
        return [copy.obj.parent]

    def build(self, copy: Copy) -> None:
        obj, shine = copy.obj, _Shine(copy.look)
        if obj.type == "LIGHT":
            declare_param(light := _own_light(obj), POWER)
            power = {"power": Variable(light, path_of(POWER.key))}
            shine.drive_lamp(light, shine.term("power"), power)
        elif material := _own_glow_material(obj):
            sockets = (node.inputs.get("Emission Color") for node in material.node_tree.nodes)
            if glow := next(filter(None, sockets), None):
                shine.drive_color(glow, "default_value", _INNER_IN_GLOW, shine.openness)

    def made(self, copy: Copy) -> Iterable[bpy_struct]:
        return [copy.obj]
