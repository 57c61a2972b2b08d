"""Light from a portal: its lamp, and any other child that takes its color and follows its ramp."""

from collections.abc import Iterable
from typing import cast

import bpy
from bpy.types import ID, Light, Material, Object, PointLight, UILayout, bpy_struct

from .. import compat
from ..compiler.graph import Builder, Term
from ..compiler.linking import defines, link, with_clamped_inputs
from ..compiler.placement import function_named
from ..model.bodies import all_bodies
from ..model.hue import gradient_hue
from ..model.parameters import Param, Role, Unit
from ..scene import quads, sync
from ..scene.animation import clock
from ..scene.animation.drivers import (
    Variable,
    drive,
    drive_unless_changed,
    driven_terms,
    variables_of,
    was_changed,
)
from ..scene.component import Component, Copy, CopyComponent, Look, Order, Reader
from ..scene.parts import PartComponent, part_of
from ..scene.state import survey
from ..scene.state.owner import FORMAT, declare_param, is_editable, owner_of, path_of
from ..scene.state.schema import Key

FOLLOWS_KEY = Key("follows_parent", int)
_FLICKER_KEY = Key("flicker", float)  # This is on a light, and multiplies its power.
_UNLIT_KEY = Key("unlit", bool)  # This is on a portal that leaves the lighting to its lamp.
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


def _drive_flicker(light: Light, look: Look) -> bool:
    """Drives the light's flicker as a property of its own, since one driver could not hold it with
    the power. Tells whether the light flickers."""
    owner, effect, path = look.owner, look.effect, path_of(_FLICKER_KEY)
    if _FLICKER_KEY in light:
        light.driver_remove(path)
        del light[_FLICKER_KEY]
    if not defines(effect, "flicker"):
        return False
    function = function_named(effect, look.options, "EFFECT_flicker")
    build, variables, bound = Builder(), clock.variables_of(owner, effect), {}
    for wanted in function.inputs:
        key = wanted.data.removeprefix("u_")
        if key == "time":
            bound[wanted] = (build.term(clock.TIME) - build.term(clock.ORIGIN)).node
        else:
            name = f"f{len(bound)}"
            [variables[name]] = variables_of(owner, effect, key)
            bound[wanted] = build.term(name).node
    if bound:
        light[_FLICKER_KEY] = 1.0
        drive(light, path, Term(build, build.inline(function, bound)[0]), **variables)
    return bool(bound)


def _lit_by(look: Look) -> object:
    """Gives all that the drivers are made from, for use in a signature."""
    effect, values = look.effect, look.values
    return look.owner, effect.digest, look.options, gradient_hue(effect, values)


def _own_light(lamp: Object) -> Light:
    if lamp.data.users > 1:
        lamp.data = lamp.data.copy()
    return cast(Light, lamp.data)


class PortalLight(PartComponent):
    """The lamp of the Light switch. It grows brighter with the portal's area."""

    name = "lamp"
    label = section = "Light"
    keys = (_FLICKER_KEY,)

    def applies_to(self, look: Look) -> bool:
        return "use_light" in look.values and defines(look.effect, "light")

    def is_wanted(self, copy: Copy) -> bool:
        return bool(copy.look.values["use_light"])

    def built_from(self, copy: Copy) -> object:
        lamp = part_of(copy.obj, self.name)
        return _lit_by(copy.look), lamp is None or self.hides_itself(lamp)

    def hides_itself(self, lamp: Object) -> bool:
        """Its power falls to 0, unless the user has taken that over."""
        return not was_changed(lamp.data, "energy", -1, "energy")

    def new_object(self) -> Object:
        light = cast(PointLight, bpy.data.lights.new("Portal Light", "POINT"))
        light.specular_factor, light.shadow_soft_size = 0.1, 0.45
        lamp = bpy.data.objects.new(self.label, light)
        lamp.location.z, lamp.visible_glossy = 0.7, False
        lamp.is_shadow_catcher = False  # Cycles would take it for a light that is in the footage.
        return lamp

    def update(self, copy: Copy, lamp: Object) -> None:
        shine, light = _Shine(copy.look), _own_light(lamp)
        variables = {f"s{row}": Variable(lamp, f"matrix_world[0][{row}]") for row in range(3)}
        x, y, z = map(shine.term, variables)
        variables["power"] = variables_of(copy.look.owner, copy.look.effect, "light_power")[0]
        variables["hidden"] = Variable(copy.obj, "hide_render")
        watts = shine.term("power") * (x * x + y * y + z * z) * (shine.term("hidden") * -1 + 1)
        if _drive_flicker(light, copy.look):
            variables["flicker"] = Variable(light, path_of(_FLICKER_KEY), 1.0)
            watts *= shine.term("flicker")
        shine.drive_lamp(light, watts, variables)

    def draw(self, layout: UILayout, copy: Copy) -> None:
        """Shows the power of any light of the user's that follows the portal too."""
        for child in survey.children_of(copy.obj):
            if FOLLOWS_KEY in child and child.type == "LIGHT" and POWER.key in child.data:
                layout.prop(child.data, path_of(POWER.key), text=POWER.label)


class LampAlone(CopyComponent):
    """Leaves the lighting to the lamp of a portal that has a body. As a light, its own mesh is slow
    and grainy, and it would cast a shadow of the lamp. The user may switch all that on again."""

    name = "lamp_alone"
    order = Order.PARTS
    keys = (_UNLIT_KEY,)

    def applies_to(self, look: Look) -> bool:
        return "use_light" in look.values and not look.effect.on_screen

    def is_wanted(self, copy: Copy) -> bool:
        values = copy.look.values
        clinging = (
            body for body in all_bodies().values() if body.needs_flat_mesh and not body.follows
        )
        has_body = values["use_light"] and any(body.is_on(values) for body in clinging)
        return bool(has_body and quads.marked_with(copy.obj, copy.look.material))

    def build(self, copy: Copy) -> None:
        if _UNLIT_KEY not in copy.obj:
            copy.obj[_UNLIT_KEY] = True
            _set_as_light(copy.obj, False)

    def mute(self, copy: Copy) -> None:
        self.remove(copy.obj)

    def remove(self, obj: Object) -> None:
        if obj.pop(_UNLIT_KEY, None):
            _set_as_light(obj, True)


def _set_as_light(obj: Object, is_light: bool) -> None:
    obj.visible_diffuse = obj.visible_shadow = is_light
    if isinstance(material := owner_of(obj), Material) and is_editable(material):
        compat.sample_as_light(material, is_light)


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
