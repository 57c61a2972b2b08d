"""Cells that wait on disk until all are drawn."""

import tempfile
from collections.abc import Iterator
from typing import Self

import numpy as np

from ..model.srgb import Floats
from ..model.textures import Pixels
from ..render.backend import Texels

_LARGEST = float(np.finfo(np.float16).max)


class Spool:
    """Gives the cells back as they were added."""

    def __enter__(self) -> Self:
        self._file, self._count = tempfile.TemporaryFile(), 0
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, cell: Texels) -> None:
        np.save(self._file, np.ascontiguousarray(cell))
        self._count += 1

    def __iter__(self) -> Iterator[Texels]:
        self._file.seek(0)
        for _ in range(self._count):
            yield np.load(self._file)


class LightSpool(Spool):
    """For cells whose scale is set by the brightest of them. `peaks` and `sums` have a number for
    each channel, over all the cells so far."""

    def __init__(self) -> None:
        self.peaks: Floats = np.zeros(1)
        self.sums: Floats = np.zeros(1)

    def add(self, cell: Pixels) -> None:
        super().add(np.minimum(cell, _LARGEST).astype(np.float16))
        self.peaks = np.maximum(self.peaks, cell.max(axis=(0, 1)))
        self.sums = self.sums + cell.sum(axis=(0, 1))

    def __iter__(self) -> Iterator[Pixels]:
        return (cell.astype(np.float32) for cell in super().__iter__())
