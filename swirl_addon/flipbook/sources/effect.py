"""One effect in the open file, given as its object or its material."""

from typing import Self

import bpy
from bpy.types import Material, Object

from ...model.effect import Effect
from ...model.parameters import Value
from ...scene.nodes import materials
from ...scene.state import owner as owners
from ...scene.state.owner import Owner
from ..plan import Plan
from .base import Request, Source, with_origin
from .effect_plan import bake_plan_for
from .objects import ObjectsSource, with_blend_file


class EffectSource(Source):
    def __init__(self, block: Object | Material, owner: Owner) -> None:
        self._block, self._owner = block, owner

    @classmethod
    def recognize(cls, given: Value) -> Self | None:
        owner = owners.owner_of(given) if isinstance(given, Object) else given
        if isinstance(owner, Object | Material) and owners.EFFECT_KEY in owner:
            return cls(given, owner)
        return None

    @property
    def name(self) -> str:
        return self._block.name

    @property
    def effect(self) -> Effect:
        return owners.require_effect(self._owner)

    def plan(self, request: Request) -> Plan:
        if self._needs_render(request):
            return ObjectsSource.of(self._block).plan(request)
        scene, settings = bpy.context.scene, request.settings
        plan = bake_plan_for(self._owner, self.name, scene, settings, request.values, request.image)
        plan = with_origin(with_blend_file(plan), "object", self.name)
        children = self._block.children if isinstance(self._block, Object) else ()
        if left_out := owners.geometry_among(children):
            warning = f"{left_out[0].name!r} is left out: bake the selection, to have children too"
            plan = plan.with_source(warnings=[*plan.source.warnings, warning])
        return plan

    def _needs_render(self, request: Request) -> bool:
        """Whether the effect's own GLSL cannot give what is asked for."""
        owner = self._owner
        if isinstance(owner, Material) and owners.effect_of(owner) and materials.is_rewired(owner):
            return True
        return request.settings.needs_render
