"""Enough transparent bounces in Cycles for a ray to pass through every effect in the scene."""

from itertools import islice

import bpy
from bpy.types import Object, Scene

from ..scene import parts
from ..scene.settings import SettingComponent
from ..scene.state import survey
from ..scene.state.contents import effects_in

_SPARE = 4  # These are left for the user's own transparent surfaces.
_MOST_BOUNCES = 1024  # This is the most that Cycles takes.
_MOST_INSTANCES = 50_000


def _layers(obj: Object) -> int:
    """Counts the transparent surfaces of one effect that a ray can cross."""
    return (obj.type == "MESH") + parts.transparent_layers(obj)


def _may_scatter(obj: Object) -> bool:
    if obj.instance_type in ("VERTS", "FACES") or obj.particle_systems:
        return True
    groups = (getattr(modifier, "node_group", None) for modifier in obj.modifiers)
    return any(group and "swirl_digest" not in group for group in groups)


def _scattered_layers(scene: Scene) -> int:
    """Counts those of the instances that geometry nodes or particles make."""
    depsgraph = scene.view_layers[0].depsgraph
    if not (depsgraph and any(map(_may_scatter, scene.objects))):
        return 0
    total = 0
    for instance in islice(depsgraph.object_instances, _MOST_INSTANCES):
        instancer = instance.parent if instance.is_instance else None
        if instancer and instancer.instance_type != "COLLECTION":
            slots = instance.object.material_slots
            total += any(slot.material and "swirl_effect" in slot.material for slot in slots)
    return total


@survey.remembered
def _layers_in(scene: Scene) -> int:
    return sum(_layers(placed.obj) for placed in effects_in(scene)) + _scattered_layers(scene)


class TransparentBounces(SettingComponent):
    """It is set whatever the engine, since a farm may render the file with Cycles."""

    name = "transparent_bounces"
    path = "cycles.transparent_max_bounces"
    is_slow = True
    example = "for _ in range(6): api.add_effect('swirl')"

    def may_edit(self, block: bpy.types.ID) -> bool:
        """Also requires Cycles, which is an add-on and may be off."""
        return super().may_edit(block) and hasattr(block, "cycles")

    def needed(self, scene: Scene, users_value: int) -> int | None:
        layers = _layers_in(scene)
        wanted = min(layers + _SPARE, _MOST_BOUNCES)
        return wanted if layers > 1 and wanted > users_value else None

    def notice(self, value: int) -> str:
        return f"Light Paths > Transparent is now {value}, so that Cycles sees through every effect"
