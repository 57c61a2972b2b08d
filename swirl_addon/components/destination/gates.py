"""A portal's choice of exit, and the gate that its object holds for the material to read."""

from collections.abc import Iterable, Iterator
from functools import partial

import bpy
import numpy as np
from bpy.types import ID, Material, Object, Scene, UILayout

from ...activity import ACTIVITY
from ...model.effect import Effect
from ...model.parameters import Role, Value
from ...scene import sync
from ...scene.component import ACTIONS, Copy, CopyComponent, Look, LookComponent, Order, Problem
from ...scene.state import survey
from ...scene.state.owner import declare_key, owner_of, path_of, require_effect, write
from ...scene.state.schema import Key
from . import exits, fly_through
from .exits import EXIT_KEY, GATE_PREFIX, Gate, Link

# This is the exit for which the way out was last chosen. The user may then choose another way.
AIMED_KEY = Key("exit_aimed", Object)
_MULTIPLIED_KEY = Key("multiplied", bool)


def change_values(material: Material, **values: Value) -> None:
    write(material, require_effect(material), values)
    sync.update(material)


def _rows(effect: Effect) -> list[str]:
    """Names the menu of destinations, and the rows that it shows."""
    menu = effect.roles.get(Role.DESTINATION)
    return [
        param.key for param in effect.params if menu and menu in (param.key, *param.shown_if[:1])
    ]


class Destination(LookComponent):
    """Offers an exit to each portal whose menu asks for one."""

    name = "destination"
    order = Order.VALUES
    keys = (EXIT_KEY,)
    section = "Destination"
    example = "api.set_destination(api.add_effect('classic_portal'), target)"

    def applies_to(self, look: Look) -> bool:
        return Role.DESTINATION in look.effect.roles

    def is_wanted(self, look: Look) -> bool:
        return exits.destination_of(look.material) == "exit"

    def signature(self, look: Look) -> object:
        return EXIT_KEY in look.owner

    def build(self, look: Look) -> None:
        if EXIT_KEY not in look.owner:
            declare_key(look.owner, EXIT_KEY)

    def copy_rows(self, look: Look) -> Iterable[str]:
        far_side = look.effect.roles.get(Role.FAR_SIDE)
        return [*_rows(look.effect), far_side] if far_side else ()

    def preset_values(self, look: Look) -> dict[str, Value]:
        """Gives the defaults of the destination's rows, since a preset holds neither an exit nor an
        image."""
        return {key: look.effect.defaults[key] for key in _rows(look.effect)}

    def lost_in_bakes(self, look: Look) -> list[str]:
        if not self.applies_to(look) or look.values["use_stand_in"]:
            return []
        if not any(map(exits.link_of, survey.carriers_of(look.owner))):
            return []
        return [f"{look.owner.name!r} bakes without its exit: capture a panorama"]

    def draw(self, layout: UILayout, look: Look) -> None:
        row, portal = layout.row(align=True), bpy.context.active_object
        row.operator("swirl.link_portals", icon="LINKED")
        row.operator("swirl.open_destination", text="", icon="IMAGE_DATA")
        if self.is_wanted(look) and portal and EXIT_KEY in portal:
            row.operator("swirl.capture_panorama", text="", icon="WORLD")
            row = layout.row()
            row.use_property_decorate = False
            row.prop(portal, path_of(EXIT_KEY), text="Exit")


class DestinationBlend(LookComponent):
    """Multiply can only darken, so a portal blends by alpha for as long as it leads somewhere."""

    name = "destination_blend"
    order = Order.VALUES
    keys = (_MULTIPLIED_KEY,)
    example = "api.set_destination(api.add_effect('ink_whirl'), target)"

    def applies_to(self, look: Look) -> bool:
        return Role.DESTINATION in look.effect.roles

    def is_wanted(self, look: Look) -> bool:
        return exits.destination_of(look.material) != "none"

    def signature(self, look: Look) -> object:
        return look.values["blend"]

    def build(self, look: Look) -> None:
        if look.values["blend"] == "multiply":
            write(look.owner, look.effect, {"blend": "alpha"})
            look.owner[_MULTIPLIED_KEY] = True
            ACTIVITY.tell(f"{look.owner.name!r} now blends by Alpha, so that its destination shows")
        elif look.values["blend"] != "alpha":
            look.owner.pop(_MULTIPLIED_KEY, None)

    def mute(self, look: Look) -> None:
        if look.owner.pop(_MULTIPLIED_KEY, None) and look.values["blend"] == "alpha":
            write(look.owner, look.effect, {"blend": "multiply"})


def _aim(link: Link) -> None:
    """Chooses the way out of a new exit. For a plain object it is the one that keeps up up."""

    def uprightness(axis: str) -> float:
        ends = link._replace(exit_gate=Gate().turned(axis))
        near = ends.axes("entrance", link.portal.matrix_world)
        return near[2].xyz.dot(ends.axes("exit", link.exit.matrix_world)[2].xyz)

    if isinstance(owner_of(link.exit), Material):
        axis = "plus_z"
    elif link.exit.type == "CAMERA":
        axis = "minus_z"
    else:
        axis = max(("minus_z", "plus_y"), key=uprightness)
    write(link.material, require_effect(link.material), {"exit_axis": axis})


def _forget_gate(portal: Object) -> None:
    for name in Gate._fields:
        portal.pop(GATE_PREFIX + name, None)


class Gates(CopyComponent):
    name = "gates"
    order = Order.SURFACE
    keys = (exits.GATE_KEYS, AIMED_KEY)
    watches_collections = True
    section = ACTIONS
    example = Destination.example

    def applies_to(self, look: Look) -> bool:
        return EXIT_KEY in look.owner

    def is_wanted(self, copy: Copy) -> bool:
        return exits.link_of(copy.obj) is not None

    def signature(self, copy: Copy) -> object:
        return exits.link_of(copy.obj), survey.scenes_of(copy.obj)

    def sources(self, copy: Copy) -> Iterable[ID | None]:
        return exits.link_sources(copy.obj)

    def build(self, copy: Copy) -> None:
        portal, link = copy.obj, exits.link_of(copy.obj)
        assert link
        if AIMED_KEY.on(portal if AIMED_KEY in portal else link.material) != link.exit:
            _aim(link)
            survey.forget()
        portal[AIMED_KEY] = link.exit
        for name, value in link.entrance_gate._asdict().items():
            key = GATE_PREFIX + name
            if key not in portal or not np.allclose(portal[key], value):
                portal[key] = value
                portal.update_tag()
        sync.touch(link.material)

    def mute(self, copy: Copy) -> None:
        _forget_gate(copy.obj)
        sync.touch(copy.look.owner)

    def remove(self, portal: Object) -> None:
        _forget_gate(portal)
        for key in (EXIT_KEY, AIMED_KEY):
            portal.pop(key, None)

    def problems(self, copy: Copy, scene: Scene) -> Iterator[Problem]:
        portal, material = copy.obj, copy.look.material
        if exits.may_have_exit(material) and not exits.link_of(portal):
            fix = partial(change_values, material, destination="none")
            yield Problem(f"{portal.name!r} has no exit, or it was deleted", "Show Nothing", fix)

    def draw(self, layout: UILayout, copy: Copy) -> None:
        flies = bool(fly_through.flights_through(copy.obj))
        if flies or exits.may_have_exit(copy.look.material):
            row = layout.row(align=True)
            row.operator("swirl.pass_through")
            row.operator("swirl.fly_through", depress=flies).remove = flies
