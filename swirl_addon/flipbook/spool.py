"""Cells that wait on disk until all are drawn, because the brightest of them sets their scale."""

import tempfile
from collections.abc import Iterator
from typing import Self

import numpy as np

from ..model.srgb import Floats
from ..model.textures import Pixels

_LARGEST = float(np.finfo(np.float16).max)


class Spool:
    """`peaks` and `sums` have a number for each channel, over all the cells so far."""

    def __enter__(self) -> Self:
        self._file, self._count = tempfile.TemporaryFile(), 0
        self.peaks: Floats = np.zeros(1)
        self.sums: Floats = np.zeros(1)
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, cell: Pixels) -> None:
        np.save(self._file, np.minimum(cell, _LARGEST).astype(np.float16))
        self._count += 1
        self.peaks = np.maximum(self.peaks, cell.max(axis=(0, 1)))
        self.sums = self.sums + cell.sum(axis=(0, 1))

    def __iter__(self) -> Iterator[Pixels]:
        self._file.seek(0)
        for _ in range(self._count):
            yield np.load(self._file).astype(np.float32)
