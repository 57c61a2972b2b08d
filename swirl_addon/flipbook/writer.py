"""Draws a bake's cells and writes them into its sheets."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..errors import EmptyBake
from ..model.parameters import Values
from ..model.textures import Pixels, shrunk
from ..render.backend import Texels
from . import palettes, pixel_art
from .cells import CellRenderer, LoadedEffect, blended_shut
from .encode import write_sheet
from .maps.base import Content, MapType
from .names import frame_file
from .output import Output
from .preview import AnimatedPreview
from .report import Inspector
from .settings import Alpha
from .sheets import Grid, Sheet
from .spool import Spool


class SheetWriter:
    """Each of its generators yields how many more cells' worth is done."""

    def __init__(self, loaded: LoadedEffect, output: Output, kept: Spool | None) -> None:
        """The color sheet's cells are also added to `kept`."""
        self._kept = kept
        self._loaded, self.plan, self._output = loaded, loaded.plan, output
        self.paths = {n: output.path(s.file(self.plan.name)) for n, s in self.plan.maps.items()}
        self.scales: dict[str, Values] = {}  # of the sheets whose numbers are scaled to fit
        self.inspector = Inspector(self.plan)
        self.warnings: list[str] = []

    def write(self) -> Generator[float, None, None]:
        if self.plan.settings.palette_size and not self.plan.settings.palette:
            yield from self._find_palette()
        for kind in self.plan.map_types:
            yield from kind.write(self)

    def _find_palette(self) -> Iterator[float]:
        samples, settings = [], self.plan.settings
        for cell in CellRenderer(self._loaded).cells():
            samples.append(pixel_art.samples_of(cell, self.plan.grid.frames))
            yield 0.0
        palette = pixel_art.palette_for(np.vstack(samples), settings.palette_size)
        settings = replace(settings, palette=palettes.as_text(palette))
        self.plan = replace(self.plan, settings=settings)

    def premultiplied(self) -> CellRenderer:
        """Draws the color in sRGB bytes, premultiplied in linear light, whatever the sheet has."""
        loaded = LoadedEffect(self.plan.plain(), self._loaded.backend, self._loaded.frames)
        return CellRenderer(loaded)

    def write_color(self) -> Iterator[float]:
        """The color sheet, and the sequence and previews that show the same cells."""
        plan, sheet, render = self.plan, self.plan.sheet, CellRenderer(self._loaded)
        palette = palettes.typed(plan.settings.palette) if plan.settings.palette else None
        quantized = None if palette is None else pixel_art.Quantizer(palette, plan.settings.dither)
        animation = None
        if plan.settings.preview:
            animation = AnimatedPreview(plan, self._output.path(f"{plan.name}_preview.webp"))
        # Cells that the sheet has and the sequence has not.
        waiting: list[tuple[int, Texels]] = []

        def probe(index: int) -> None:
            if self.inspector.wants_emission(index):
                self.inspector.see_emission(render.emission())

        def cells() -> Iterator[Texels]:
            drawn = render.cells(probe)
            for index, cell in enumerate(map(quantized, drawn) if quantized else drawn):
                self.inspector.see(cell)
                if self._kept:
                    self._kept.add(cell)
                if animation:
                    animation.add(index, cell)
                if plan.settings.sequence:
                    waiting.append((index, cell))
                yield cell

        blank = (0, 0, 0, sheet.white if plan.settings.alpha is Alpha.ADDITIVE else 0)
        still = replace(sheet, grid=Grid(1, 1, sheet.grid.cell))
        for done in write_sheet(self.paths[sheet.name], sheet, cells(), blank):
            yield done
            while waiting:
                index, cell = waiting.pop()
                path = self._output.path(frame_file(plan.name, index, plan.settings.format))
                yield from (0.0 for _ in write_sheet(path, still, [cell]))
        if self.inspector.is_empty and not any(kind.holds_warp for kind in plan.map_types):
            raise EmptyBake(plan.name, plan.source.why_empty)
        if animation:
            animation.write()
        if quantized:
            file = self._output.path(f"{plan.name}_preview.gif")
            yield from (0.0 for _ in quantized.write_gif(file, plan.fps))

    def write_data(self, sheet: Sheet, cells: Iterable[Pixels]) -> Iterator[float]:
        if sheet.spec.content in (Content.VECTORS, Content.METERS):
            return self._write_signed(sheet, cells)
        stored = (sheet.stored(shrunk(cell, sheet.grid.cell)) for cell in cells)
        return write_sheet(self.paths[sheet.name], sheet, stored)

    def data_cells(self, kind: MapType, sheet: Sheet) -> Iterator[Pixels]:
        """Gives each cell of that map from the bake's source, with its padding, top row first."""
        frames, plan = self._loaded.frames, self.plan
        if frames is None:
            yield from kind.from_effect(self._loaded, sheet)
            return
        border = (plan.padding, plan.padding)
        for cell in range(sheet.grid.frames):
            direction, index = divmod(cell, plan.settings.frames)
            pixels = blended_shut(plan, partial(frames.data, kind, direction), index)[::-1]
            if sheet.spec.content is Content.VECTORS:  # they are measured in whole cells
                pixels = (pixels / plan.cell_scale).astype(np.float32)
            yield np.pad(pixels, (border, border, (0, 0)), "constant" if kind.is_light else "edge")

    def _write_signed(self, sheet: Sheet, drawn: Iterable[Pixels]) -> Iterator[float]:
        """All are drawn before any is stored, since the largest sets the scale."""
        cells, longest = [], 0.0
        for view in drawn:
            planes = shrunk(view, sheet.grid.cell).transpose(2, 0, 1)
            cell = np.dstack(list(planes))  # a compact copy
            cells.append(cell)
            longest = max(longest, float(cell.max()), -float(cell.min()))
            yield 0.8
        strength = sheet.strength_for(longest)
        self.scales[sheet.name] = {"strength": strength}
        stored = (sheet.stored(cell, 0.5 / strength, sheet.zero) for cell in cells)
        neutral = sheet.zero * sheet.white
        blank = (neutral, neutral, 0) if sheet.channels == 3 else (neutral,)
        for done in write_sheet(self.paths[sheet.name], sheet, stored, blank):
            yield 0.2 * done
