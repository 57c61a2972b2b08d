"""The distortion map: how far from itself each texel reads the scene behind the effect."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...model.parameters import Param
from .base import Content, MapType, Player, SheetSpec

if TYPE_CHECKING:
    from ...model.effect import Effect
    from ...model.textures import Pixels
    from ..cells import LoadedEffect
    from ..sheets import Sheet


_AMOUNT = Param(
    "distortion", "Distortion", "How far the scene is bent; 1 is as baked", 1.0, (0.0, 2.0)
)


class DistortionMap(MapType):
    id, label = "distortion", "Distortion"
    tooltip = "The warp, for an engine to apply to its own scene"
    number = 2
    sheets = (SheetSpec("distortion", Content.VECTORS),)
    holds_warp = True
    player = Player(
        "distortion", "fx_distortion", ("playback/bend",), (_AMOUNT,), bends_screen=True
    )

    def is_default_in_games(self, effect: Effect) -> bool:
        return effect.on_screen

    def from_effect(self, loaded: LoadedEffect, sheet: Sheet) -> Iterator[Pixels]:
        from ..framing import warps_past_cell, zoomed

        plan = loaded.plan
        # Tight frames the other maps to the light, and this one must still hold the whole warp.
        cells = plan.cells if plan.zoom == 1 else [zoomed(c, 1 / plan.zoom) for c in plan.cells]
        fades = plan.is_sprite and warps_past_cell(plan.effect, plan.options, cells)
        program = loaded.program.with_sources("fx_distortion", "passes/maps#distortion")
        program = program.with_constants(u_fades_at_edge=fades)
        return (cell[..., :2] for cell in loaded.drawn(program, sheet.grid.cell, cells))
