"""The sheets that a bake writes: where each frame lies in them, and how they store numbers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from ..errors import SwirlError
from ..render.backend import Texels
from .flow import interpolated
from .maps import map_types_named
from .maps.base import Content, SheetSpec, Storage
from .settings import MAX_SIDE, Depth, Format, Settings

_DTYPES = {Depth.BYTE: np.uint8, Depth.WORD: np.uint16, Depth.HALF: np.float16}
PORTABLE_SIDE = 4096


@dataclass(frozen=True)
class Grid:
    """From the top left, row by row."""

    frames: int
    columns: int
    cell: tuple[int, int]

    @property
    def rows(self) -> int:
        return math.ceil(self.frames / self.columns)

    @property
    def size(self) -> tuple[int, int]:
        return self.columns * self.cell[0], self.rows * self.cell[1]

    def corner(self, frame: int) -> tuple[int, int]:
        row, column = divmod(frame, self.columns)
        return column * self.cell[0], row * self.cell[1]

    def warnings(self) -> list[str]:
        found = []
        if empty := self.columns * self.rows - self.frames:
            found.append(f"{empty} empty cell(s): particle systems play those too")
        if max(self.size) > PORTABLE_SIDE:
            found.append(f"Phones and browsers may not load a sheet past {PORTABLE_SIDE} px")
        return found


def lay_out(frames: int, cell: tuple[int, int], columns: int | None = None) -> Grid:
    grid = Grid(frames, min(columns, frames), cell) if columns else _squarest(frames, cell)
    if max(grid.size) > MAX_SIDE:
        raise SwirlError(
            f"The sheet would be {grid.size[0]}x{grid.size[1]} px, past the limit of {MAX_SIDE} "
            "a side: use fewer frames or a smaller size"
        )
    return grid


def _squarest(frames: int, cell: tuple[int, int]) -> Grid:
    """A full grid if one fits and is at most three times as wide as tall."""
    near = math.ceil(math.sqrt(frames))
    full = (Grid(frames, n, cell) for n in range(near, frames + 1) if frames % n == 0)
    grids = [grid for grid in full if grid.columns <= 3 * grid.rows]
    grids.append(Grid(frames, near, cell))
    grids.append(min((Grid(frames, n + 1, cell) for n in range(frames)), key=lambda g: max(g.size)))
    return next((grid for grid in grids if max(grid.size) <= MAX_SIDE), grids[-1])


@dataclass(frozen=True)
class Sheet:
    """One image file of a bake."""

    spec: SheetSpec
    grid: Grid
    depth: Depth
    extension: Format
    is_main: bool = False  # the color sheet, which has the bake's own name
    has_alpha: bool = True  # if its spec has four channels
    smallest: bool = False

    @property
    def name(self) -> str:
        return self.spec.name

    def file(self, stem: str) -> str:
        suffix = "" if self.is_main else f"_{self.name}"
        return f"{stem}{suffix}.{self.extension}"

    @property
    def dtype(self) -> DTypeLike:
        return _DTYPES[self.depth]

    @property
    def channels(self) -> int:
        return self.spec.channels if self.has_alpha else 3

    @property
    def encoding(self) -> str:
        """As the sidecar gives it."""
        if self.spec.content is Content.COLOR:
            return "linear" if self.depth is Depth.HALF else "srgb"
        return "vectors" if self.spec.content is Content.VECTORS else self.name

    @property
    def white(self) -> int:
        """The stored number that a shader reads as 1."""
        return 1 if self.depth is Depth.HALF else int(np.iinfo(self.dtype).max)

    @property
    def zero(self) -> float:
        """What a shader reads where a vector is zero. No whole number is exactly half way."""
        return 0.5 if self.depth is Depth.HALF else (self.white + 1) / 2 / self.white

    @property
    def video_bytes(self) -> int:
        """Uncompressed and without mips. A GPU pads three channels to four."""
        channels = 1 if self.channels == 1 else 4
        return math.prod(self.grid.size) * channels * int(np.dtype(self.dtype).itemsize)

    def strength_for(self, longest: float) -> float:
        """The least that holds a vector's largest component unclipped, and never 0."""
        return float(f"{max(longest, 1e-4) * 1.01:.4g}")

    def stored(self, numbers: Texels, gain: float = 1.0, offset: float = 0.0) -> Texels:
        """`numbers * gain + offset`, from 0 to 1, as a cell of this sheet."""
        width, height = self.grid.cell
        cell = np.zeros((height, width, self.channels), self.dtype)
        for channel in range(numbers.shape[2]):
            plane = numbers[..., channel] * (gain * self.white) + offset * self.white
            plane = np.clip(plane, 0, self.white).astype(np.float32, copy=False)
            if self.depth is not Depth.HALF:
                plane += 0.5  # so that the cast rounds
            cell[..., channel] = interpolated(interpolated(plane, 1, width), 0, height)
        return cell


def sheets_for(settings: Settings) -> dict[str, Sheet]:
    """By name, with the color sheet first. The settings' defaults must be resolved."""
    grid = lay_out(settings.frames * settings.directions, settings.size, settings.columns)
    specs = [spec for kind in map_types_named(settings.maps) for spec in kind.sheets]
    main, *others = (_sheet(spec, grid, settings) for spec in specs)
    return {sheet.name: sheet for sheet in (replace(main, is_main=True), *others)}


def _sheet(spec: SheetSpec, grid: Grid, settings: Settings) -> Sheet:
    depth, extension = Depth.BYTE, Format.TGA if settings.format is Format.TGA else Format.PNG
    if spec.storage is Storage.PICTURE:
        depth, extension = Depth.HALF if settings.is_hdr else Depth.BYTE, settings.format
    elif spec.storage is Storage.DATA:
        depth = settings.data_depth
        extension = {Depth.WORD: Format.PNG, Depth.HALF: Format.EXR}.get(depth, extension)
        scale = min(settings.data_scale, spec.largest_scale)
        width, height = (max(round(side * scale), min(side, 8)) for side in grid.cell)
        grid = replace(grid, cell=(width, height))
    if spec.table_size:
        grid = Grid(1, 1, spec.table_size)
    return Sheet(spec, grid, depth, extension, smallest=settings.smallest)


def main_among(sheets: Mapping[str, Sheet]) -> Sheet:
    return next(sheet for sheet in sheets.values() if sheet.is_main)


def shown_among(sheets: Mapping[str, Sheet]) -> Sheet:
    """The one that an engine shows: the color sheet, or what takes its place."""
    return [sheet for sheet in sheets.values() if sheet.spec.is_shown][-1]
