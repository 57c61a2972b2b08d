"""Runs a planned bake."""

import json
import time
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from ..model.parameters import Value
from ..render.backend import Backend, Texels
from . import report, sidecar
from .cells import LoadedEffect
from .guard import Guard
from .output import Output, writing_to
from .plan import Plan
from .records import add_checksums
from .result import BakeResult, Steps
from .settings import Device
from .spool import Spool
from .writer import SheetWriter

_GETTING_READY = 0.3  # Opening a source counts in the progress for so much of one sheet.


@dataclass(frozen=True)
class Baked:
    """A finished bake, as an engine's exporter is given it."""

    plan: Plan
    sidecar: dict[str, Value]
    maps: Mapping[str, Path]  # by the names in `plan.maps`; they can be read already
    directory: Path  # where the files will be; it still holds the previous bake
    cells: Iterable[Texels] = ()  # of the color sheet, if the plan needs a web atlas


# Writes the engines' folders, and yields the fraction done.
Exporter = Callable[[Baked, Output], Generator[float, None, None]]


def bake_steps(
    plan: Plan, guard: Guard, backend_for: Callable[[Device], Backend], export: Exporter | None
) -> Steps:
    started, settings, directory = time.perf_counter(), plan.settings, guard.directory
    with writing_to(guard) as output, ExitStack() as exporting, ExitStack() as held:
        yield 0.0
        backend = backend_for(settings.backend)
        frames, done = None, 0.0
        total = plan.grid.frames * (len(plan.maps) + 0.1 * len(settings.engine))
        if plan.source.open_frames:
            done = _GETTING_READY * plan.grid.frames
            total += done
            opening = held.enter_context(closing(plan.source.open_frames(plan, backend, held)))
            plan, frames = yield from scaled(opening, done / total)
        kept = exporting.enter_context(Spool()) if plan.needs_web_atlas else None
        sheets = SheetWriter(LoadedEffect(plan, backend, frames), output, kept)
        with closing(sheets.write()) as steps:
            for more in steps:
                done += more
                yield min(done / total, 1.0)
        held.close()
        plan = sheets.plan
        found, seconds = sheets.inspector.report(), time.perf_counter() - started
        description = sidecar.describe(plan, backend.name, seconds, sheets.scales, found)
        if export and settings.engine:
            baked = Baked(plan, description, sheets.paths, directory, kept or ())
            writing = exporting.enter_context(closing(export(baked, output)))
            share = min(done / total, 1.0)
            yield from scaled(writing, 1 - share, share)
        sums = {name: output.checksum_of(file) for name, file in output.sheets.items()}
        add_checksums(description, sums, f"{plan.name}.json")
        output.path(f"{plan.name}.json").write_text(json.dumps(description, indent=1), "utf-8")
    warnings = report.sheet_warnings(settings, plan.grid, plan.bloom, plan.values)
    warnings += [*report.warnings(found), *sheets.warnings]
    warnings += [*plan.source.warnings, *output.warnings]
    if settings.engine and plan.source.footage:
        warnings.append("Live shaders hold the first frame of a movie; the sheet plays it")
    if (backend.name, settings.backend) == (Device.CPU, Device.AUTO):
        warnings.append("No GPU driver was found, so numpy did the bake")
    sheet = directory / plan.sheet.file(plan.name)
    return BakeResult(sheet, output.files, description, warnings, output.kept)


def scaled(
    steps: Generator[float, None, Value], share: float, done: float = 0.0
) -> Generator[float, None, Value]:
    """Gives the steps as that share of a longer job, of which so much is `done` already."""
    while True:
        try:
            fraction = next(steps)
        except StopIteration as end:
            return end.value
        yield done + fraction * share
