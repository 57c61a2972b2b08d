"""Each body of model/bodies as a component: a part beside its effect or, for the relief, a modifier
on the effect's own mesh."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

import bpy
from bpy.types import NodesModifier, Object, Scene, UILayout, bpy_struct
from mathutils import Matrix

from .. import compat
from ..model.bodies import all_bodies
from ..model.bodies.base import Body, Shape
from ..model.history import HISTORY
from ..model.parameters import Value
from ..scene import parts, quads
from ..scene.animation import fcurves
from ..scene.bodies import keys, material
from ..scene.bodies import modifier as body_modifier
from ..scene.component import Copy, CopyComponent, Look, Order, Problem
from ..scene.nodes import modifiers
from ..scene.settings import SettingComponent
from ..scene.state import plates, survey
from ..scene.state.contents import effects_in
from ..scene.state.schema import Key

_HIDDEN_KEY = Key("hidden_in_viewport", bool)  # The add-on, and not the user, has hidden the part.


def _is_switched_on(look: Look, body: Body) -> bool:
    """A switch that is a number may be animated, and so be on at other frames."""
    if body.is_on(look.values):
        return True
    if not look.effect.by_key[body.switch].keyable:
        return False
    owner = look.owner
    return (body.switch, 0) in fcurves.keyed(owner) or body.switch in fcurves.indirectly_animated(
        owner
    )


class BodyPart(parts.PartComponent):
    body: ClassVar[Body]
    keys = (_HIDDEN_KEY,)

    def applies_to(self, look: Look) -> bool:
        return self.body.switch in look.values and not look.effect.on_screen

    def is_wanted(self, copy: Copy) -> bool:
        body, obj, look = self.body, copy.obj, copy.look
        if not _is_switched_on(look, body) or (body.needs_flat_mesh and not parts.is_flat(copy)):
            return False
        if body.refracts_in_eevee and plates.is_only_over_plates(obj):
            return False  # There is nothing to refract, so the compositor bends the plate instead.
        near = body_modifier.neighbors_of(copy, body)
        if body.follows:
            is_typed = body_modifier.has_typed_floor(look, body)
            has_ground = keys.HAS_FLOOR_KEY.on(obj) or is_typed or near.collider
            return bool(near.followed and has_ground)
        return bool(near.contact) or not body.needs_contact

    def built_from(self, copy: Copy) -> object:
        return body_modifier.built_from(copy, self.body)

    def cause(self, copy: Copy) -> Object | None:
        return body_modifier.neighbors_of(copy, self.body).followed

    def frame(self, copy: Copy) -> Matrix | None:
        return parts.surface_frame(copy, spans_uvs=True)

    def new_object(self) -> Object:
        obj = bpy.data.objects.new(self.label, bpy.data.meshes.new(self.label))
        obj.hide_select, obj.color, obj.display.show_shadows = True, (1, 1, 1, 0), False
        obj.visible_shadow = obj.visible_diffuse = obj.visible_volume_scatter = False
        # Cycles cannot blur what changes its number of vertices, so trails that die draw their own.
        is_steady = self.body.is_baked and not self.body.lifetime
        if not is_steady and (settings := getattr(obj, "cycles", None)):
            settings.use_motion_blur = self.body.shape is Shape.SKIN
            settings.use_deform_motion = False
        return obj

    def _modifiers(self, part: Object) -> list[NodesModifier]:
        return modifiers.modifiers_made(part, f"{self.name} ")

    def update(self, copy: Copy, part: Object) -> None:
        look, body = copy.look, self.body
        group = body_modifier.group_of(copy, body, next(iter(self._modifiers(part)), None))
        modifier = parts.part_modifier(part, self.label, f"{self.name} ", group)
        if own := parts.own_material(modifier, "material"):
            material.update_material(own, look, body)
        else:
            modifiers.set_inputs(modifier, {"material": material.new_material(look, body)})
        body_modifier.feed(modifier, copy, body)
        # What the viewport does not show, it must not even evaluate.
        if body_modifier.shares_of(copy, body)[1] == 0:
            if not part.hide_viewport:
                part.hide_viewport = part[_HIDDEN_KEY] = True
        elif part.pop(_HIDDEN_KEY, None):
            part.hide_viewport = False

    def ramp_inputs(self, part: Object) -> Iterator[tuple[str, bpy_struct, str]]:
        for modifier in self._modifiers(part) if self.body.lifetime else ():
            for key in HISTORY:
                yield key, *compat.modifier_input(modifier, f"u_{key}")

    def copy_rows(self, look: Look) -> Iterable[str]:
        if self.body.needs_contact:
            return [self.body.switch]
        return [self.body.floor_key] if self.body.floor_key else []

    def portable_values(self, look: Look) -> dict[str, Value]:
        carriers = survey.carriers_of(look.owner) if self.body.is_on(look.values) else []
        if not carriers:
            return {}
        matrix = carriers[0].matrix_world
        return self.body.values_in_cell(look.values, matrix.translation.z, matrix.median_scale or 1)

    def problems(self, copy: Copy, scene: Scene) -> Iterator[Problem]:
        yield from super().problems(copy, scene)
        if self.body.lifetime and self.is_wanted(copy) and not parts.is_flat(copy):
            name, label = repr(copy.obj.name), self.label.lower()
            yield Problem(f"{name} is curved or unevenly mapped, so {label} miss its rim")


class Relief(CopyComponent):
    """Subdivides the effect's own faces and moves them, so its material needs no change."""

    body = all_bodies()["relief"]
    name, example, section = body.id, body.example, "Body"
    order = Order.PARTS

    def applies_to(self, look: Look) -> bool:
        return self.body.switch in look.values and not look.effect.on_screen

    def is_wanted(self, copy: Copy) -> bool:
        is_on = _is_switched_on(copy.look, self.body) or keys.surface_of(copy.obj)
        return bool(is_on and parts.is_flat(copy))

    def _modifiers(self, obj: Object) -> list[NodesModifier]:
        return modifiers.modifiers_made(obj, f"{self.name} ")

    def signature(self, copy: Copy) -> object:
        frame, count = parts.surface_frame(copy, spans_uvs=True), len(self._modifiers(copy.obj))
        axes = frame and [round(entry, 5) for row in frame for entry in row]
        return axes, count, body_modifier.built_from(copy, self.body)

    def build(self, copy: Copy) -> None:
        obj, frame = copy.obj, parts.surface_frame(copy, spans_uvs=True)
        if frame is None:
            return
        modifier = next(iter(self._modifiers(obj)), None)
        group = body_modifier.group_of(copy, self.body, modifier)
        if modifier:
            modifiers.use_group(modifier, group)
        else:
            modifier = modifiers.new_modifier(obj, self.body.label, group)
            modifier.show_expanded = False
            obj.modifiers.move(len(obj.modifiers) - 1, len(quads.modifiers_of(obj)))
        across, up, _, middle = (column[:3] for column in frame.col)
        modifiers.set_inputs(modifier, {"middle": middle, "across": across, "up": up})
        body_modifier.feed(modifier, copy, self.body)

    def rebuild(self, copy: Copy) -> None:
        for modifier in self._modifiers(copy.obj):
            modifiers.remove(modifier)
        self.build(copy)

    def mute(self, copy: Copy) -> None:
        self.remove(copy.obj)

    def remove(self, obj: Object) -> None:
        for modifier in self._modifiers(obj):
            if modifiers.is_touched(modifier):
                # With no material to select, it leaves every face alone.
                modifiers.set_inputs(modifier, {"effect": None})
            else:
                modifiers.remove(modifier)

    def made(self, copy: Copy) -> Iterable[bpy_struct]:
        return self._modifiers(copy.obj)

    def draw(self, layout: UILayout, copy: Copy) -> None:
        if not parts.is_flat(copy):
            layout.label(text="A body needs a flat mesh: see Conform", icon="INFO")


class EeveeRaytracing(SettingComponent):
    """It is set whatever the engine, since a farm may render the file with EEVEE."""

    name = "eevee_raytracing"
    path = "eevee.use_raytracing"
    example = "api.set_values(api.add_effect('classic_portal'), use_haze=True)"

    def needed(self, scene: Scene, users_value: bool) -> bool | None:
        kinds = [body.id for body in all_bodies().values() if body.refracts_in_eevee]
        for placed in effects_in(scene) if not users_value else ():
            for part in filter(None, (parts.pointed_at(placed.obj, kind) for kind in kinds)):
                if parts.OFF_KEY not in part:
                    return True
        return None

    def notice(self, value: bool) -> str:
        return "EEVEE's Raytracing is now on, so that it shows Haze"


def _declare_part(body: Body) -> None:
    """Declares the body's component, which joins the registry by its name."""
    declared = {
        "body": body,
        "name": body.id,
        "label": body.label,
        "example": body.example,
        "transparent_layers": body.transparent_layers,
    }
    type(type(body).__name__, (BodyPart,), declared)


for _body in all_bodies().values():
    if _body.shape is not Shape.SURFACE:
        _declare_part(_body)
