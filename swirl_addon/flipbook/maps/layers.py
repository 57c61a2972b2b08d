"""The layers map: an effect's two noise layers, which an engine moves apart and then shades."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .base import Content, MapType, Player, SheetSpec

if TYPE_CHECKING:
    from ...model.bodies.base import Body
    from ...model.textures import Pixels
    from ..cells import LoadedEffect
    from ..sheets import Sheet


_VALUES = SheetSpec("layers", Content.NUMBERS)
# Each layer moves smoothly, so a small sheet holds the vectors of both.
_VECTORS = SheetSpec("layer_motion", Content.VECTORS, channels=4, largest_scale=0.25)


class LayersMap(MapType):
    id, label = "layers", "Layers"
    tooltip = "The unshaded noise, for the smoothest playback"
    number = 3
    sheets = (_VALUES, _VECTORS)
    needs_neighbors = True
    player = Player(
        "layers",
        "fx_play_layers",
        ("lib/grade", "playback/frames", "playback/layers"),
        shades_effect=True,
        suits_objects=False,
    )

    def warnings(self, bloom: float, bodies: Sequence[Body]) -> list[str]:
        found = [f"The layers map plays without the {body.label.lower()}" for body in bodies]
        if bloom:
            found.append("The layers map plays without the bloom: use the engine's own")
        return found

    def from_effect(self, loaded: LoadedEffect, sheet: Sheet) -> Iterator[Pixels]:
        from ..velocities import layer_velocities

        if sheet.spec is _VECTORS:
            return layer_velocities(loaded, sheet.grid.cell)
        program = loaded.program.with_sources("fx_layers", "passes/maps#layers")
        return (cell[..., :2] for cell in loaded.drawn(program, sheet.grid.cell, loaded.plan.cells))
