"""The emission map: the light that is left when the world and the lamps are off."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .base import Content, MapType, RenderedFrame, SheetSpec, Storage

if TYPE_CHECKING:
    from ...model.textures import Pixels
    from ..plan import Plan
    from ..writer import SheetWriter

# Eight bits cannot hold more than this, and still show a faint glow.
BRIGHTEST = 16.0


class EmissionMap(MapType):
    id, label = "emission", "Emission"
    tooltip = "What glows by itself, such as the fire in smoke, for the game to add to its lighting"
    number = 7
    sheets = (SheetSpec("emission", Content.COLOR, Storage.PICTURE),)
    needs_render = is_light = True
    playback_steps = {"glow": "playback/lit#emission_map"}

    def from_render(self, frame: RenderedFrame, plan: Plan) -> Pixels:
        return frame.lit_from(None)[..., :3]

    def from_picture(self, color: Pixels, plan: Plan) -> Pixels:
        return color[..., :3]

    def write(self, writer: SheetWriter) -> Iterator[float]:
        import numpy as np

        from ...model.srgb import to_srgb
        from ..encode import write_sheet
        from ..spool import LightSpool

        sheet, gain = writer.plan.maps[self.id], 2**writer.plan.exposure
        with LightSpool() as spool:
            for cell in writer.data_cells(self, sheet):
                spool.add(np.maximum(cell, 0) * gain)
                yield 0.8
            is_hdr = writer.plan.settings.is_hdr
            strength = 1.0 if is_hdr else float(np.clip(spool.peaks.max(), 1, BRIGHTEST))
            writer.scales[sheet.name] = {"strength": strength}
            cells = spool if is_hdr else (sheet.stored(to_srgb(cell / strength)) for cell in spool)
            yield from (0.2 * done for done in write_sheet(writer.paths[sheet.name], sheet, cells))
