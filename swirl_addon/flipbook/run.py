"""Runs a planned bake."""

import json
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from warnings import warn

import numpy as np

from ..errors import SwirlError
from ..model.effect import MapType, Target
from ..model.parameters import Value
from ..model.sparks import has_sparks
from ..render.backend import Backend, Texels
from . import data_cells, pixel_art, report, sidecar
from .cells import CellRenderer, LoadedEffect
from .encode import write_image, write_sheet
from .gradient import Strip
from .maps import GRAY, STRIP, VECTOR_MAPS, Grid, Map
from .output import Guard, Output, frame_file, writing_to
from .plan import Plan
from .preview import AnimatedPreview
from .result import BakeResult, Steps
from .settings import Alpha, Device, Engine


class _Sheets:
    """Writes a bake's images. Each generator yields how many more cells' worth is done."""

    def __init__(self, loaded: LoadedEffect, output: Output) -> None:
        self._loaded, self.plan, self._output = loaded, loaded.plan, output
        self.paths = {n: output.path(m.file(self.plan.name)) for n, m in self.plan.maps.items()}
        self.strengths: dict[str, float] = {}
        self.inspector = report.Inspector(self.plan)

    def write(self) -> Generator[float, None, None]:
        if self.plan.settings.palette_size and not self.plan.settings.palette:
            yield from self._find_palette()
        for name, sheet in self.plan.maps.items():
            if name == MapType.COLOR:
                yield from self._color(sheet)
            elif name == GRAY:
                yield from self._gradient(sheet)
            elif name == STRIP:
                continue
            elif name in VECTOR_MAPS:
                yield from self._vectors(sheet)
            else:
                cells = data_cells.cells_of(sheet, self._loaded)
                yield from write_sheet(self.paths[name], sheet, map(sheet.stored, cells))

    def _find_palette(self) -> Iterator[float]:
        samples, settings = [], self.plan.settings
        for cell in CellRenderer(self._loaded).cells():
            samples.append(pixel_art.samples_of(cell, self.plan.grid.frames))
            yield 0.0
        palette = pixel_art.palette_for(np.vstack(samples), settings.palette_size)
        self.plan = replace(
            self.plan, settings=replace(settings, palette=pixel_art.as_text(palette))
        )

    def _gradient(self, sheet: Map) -> Iterator[float]:
        strip, loaded = Strip(), self._loaded
        cells = CellRenderer(LoadedEffect(self.plan.plain(), loaded.backend, loaded.frames)).cells()
        yield from write_sheet(self.paths[sheet.name], sheet, map(strip.gray_of, cells))
        write_image(self.paths[STRIP], strip.colors())
        self.inspector.figures["gradient_fit"] = strip.fit()
        yield float(sheet.grid.frames)

    def _color(self, sheet: Map) -> Iterator[float]:
        plan, render = self.plan, CellRenderer(self._loaded)
        palette = pixel_art.listed(plan.settings.palette) if plan.settings.palette else None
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
                if animation:
                    animation.add(index, cell)
                if plan.settings.sequence:
                    waiting.append((index, cell))
                yield cell

        blank = (0, 0, 0, sheet.white * (plan.settings.alpha is Alpha.ADDITIVE))
        still = replace(sheet, grid=Grid(1, 1, sheet.grid.cell))
        for done in write_sheet(self.paths[MapType.COLOR], sheet, cells(), blank):
            yield done
            while waiting:
                index, cell = waiting.pop()
                path = self._output.path(frame_file(plan.name, index, plan.settings.format))
                yield from (0.0 for _ in write_sheet(path, still, [cell]))
        if animation:
            animation.write()
        if quantized:
            file = self._output.path(f"{plan.name}_preview.gif")
            yield from (0.0 for _ in quantized.write_gif(file, plan.fps))

    def _vectors(self, sheet: Map) -> Iterator[float]:
        """All are drawn before any is stored, since the longest sets the scale."""
        cells, longest = [], 0.0
        for drawn in data_cells.cells_of(sheet, self._loaded):
            cells.append(cell := np.dstack(list(drawn.transpose(2, 0, 1))))  # a compact copy
            longest = max(longest, float(cell.max()), -float(cell.min()))
            yield 0.5
        strength = self.strengths[sheet.name] = sheet.strength_for(longest)
        stored = (sheet.stored(cell, 0.5 / strength, sheet.zero) for cell in cells)
        neutral = sheet.zero * sheet.white
        blank = (neutral, neutral, 0) if sheet.channels == 3 else (neutral,)
        for done in write_sheet(self.paths[sheet.name], sheet, stored, blank):
            yield done / 2


@dataclass(frozen=True)
class Baked:
    """A finished bake, as an engine's exporter is given it."""

    plan: Plan
    sidecar: dict[str, Value]
    maps: Mapping[str, Path]  # by the names in `plan.maps`; staged, so readable now
    directory: Path  # where the files will be; it still holds the previous bake


Exporter = Callable[[Engine, Baked, Output], Generator[None, None, None]]


def bake_steps(
    plan: Plan, guard: Guard, backend_for: Callable[[Device], Backend], export: Exporter
) -> Steps:
    started, settings, directory = time.perf_counter(), plan.settings, guard.directory
    with writing_to(guard) as output, ExitStack() as stage:
        yield 0.0
        backend = backend_for(settings.backend)
        if backend.name == Device.CPU and Target.NUMPY not in plan.effect.targets:
            raise SwirlError(f"{plan.effect.label} bakes only on a GPU")
        frames = stage.enter_context(plan.source.stage(backend)) if plan.source.stage else None
        sheets, done = _Sheets(LoadedEffect(plan, backend, frames), output), 0.0
        total = plan.grid.frames * (len(plan.maps) + 0.1 * len(settings.engine))
        with closing(sheets.write()) as steps:
            for more in steps:
                done += more
                yield min(done / total, 1.0)
        stage.close()
        plan = sheets.plan
        found, seconds = sheets.inspector.report(), time.perf_counter() - started
        description = sidecar.describe(plan, backend.name, seconds, sheets.strengths, found)
        baked = Baked(plan, description, sheets.paths, directory)
        for engine in settings.engine:
            with closing(export(engine, baked, output)) as exporting:
                yield from (min(done / total, 1.0) for _ in exporting)
            done += 0.1 * plan.grid.frames
            yield min(done / total, 1.0)
        output.path(f"{plan.name}.json").write_text(json.dumps(description, indent=1), "utf-8")
    warnings = report.sheet_warnings(
        settings, plan.maps, plan.bloom, has_sparks(plan.values)
    ) + report.warnings(found)
    warnings += [*plan.source.warnings, *output.warnings]
    if settings.engine and plan.source.footage:
        warnings.append("Live shaders hold the first frame of a movie; the sheet plays it")
    if (backend.name, settings.backend) == (Device.CPU, Device.AUTO):
        warnings.append("No GPU driver was found, so numpy did the bake")
    if settings.engine and Target.LIVE not in plan.effect.targets and not plan.source.stage:
        warnings.append(f"{plan.effect.label} has no live shader, so engines get only the sheet")
    sheet = directory / plan.maps[MapType.COLOR].file(plan.name)
    return BakeResult(sheet, output.files, description, warnings)


def export_live(plan: Plan, directory: Path, export: Exporter) -> list[Path]:
    """The engines' folders with no sheet. A bake of that name keeps its own files."""
    guard = Guard(directory, plan.name, plan.source.files)
    guard.earlier = set()
    with writing_to(guard) as output:
        for engine in plan.settings.engine:
            deque(export(engine, Baked(plan, {}, {}, directory), output), maxlen=0)
    for message in output.warnings:
        warn(message, stacklevel=3)
    return output.files
