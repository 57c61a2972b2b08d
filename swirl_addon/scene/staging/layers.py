"""The effects among a bake's objects, and the fast way to draw them when there is nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...compiler.targets.sampling import Sampler
from ...flipbook import data_cells
from ...flipbook.cells import CellRenderer, LoadedEffect
from ...flipbook.plan import Frames, Plan
from ...model.effect import MapType
from ...model.srgb import Floats
from ...model.textures import Pixels, TextureKind
from ...render.backend import Backend, Size
from ..state.owner import Owner
from .views import Framing


class Layer(NamedTuple):
    obj: Object
    owner: Owner
    plan: Plan  # linear, premultiplied, and with no padding
    # The cell's sides and its lower left corner, in the world; None if it is not on an added quad.
    cell: Floats | None

    @property
    def corners(self) -> Floats:
        return np.array([(u, v, 1) for u in (0, 1) for v in (0, 1)]) @ self.cell


class _Placed:
    """A layer's frames, resampled into the bake's."""

    def __init__(self, layer: Layer, framing: Framing, size: Size, backend: Backend) -> None:
        self._loaded = LoadedEffect(layer.plan, backend)
        self._render = CellRenderer(self._loaded)
        own = layer.cell - np.outer((0, 0, 1), framing.matrix.translation[:])
        seen = own @ np.array(framing.matrix.to_3x3())
        self.nearness = seen[2, 2]
        extent = np.array([framing.width, framing.width * size[1] / size[0]])
        self._sides = seen[:2, :2] / extent
        grid = np.stack(np.meshgrid(*((np.arange(n) + 0.5) / n - 0.5 for n in size)), axis=-1)
        self._uv = ((grid - seen[2, :2] / extent) @ np.linalg.inv(self._sides)).astype(np.float32)
        self._inside = (np.abs(self._uv - 0.5) <= 0.5).all(axis=2, keepdims=True)

    def _resampled(self, pixels: Pixels) -> Pixels:
        channels = Sampler(pixels, TextureKind.IMAGE)(self._uv[..., 0], self._uv[..., 1])
        return np.asarray(np.dstack(channels) * self._inside)

    def color(self, index: int) -> Pixels:
        return self._resampled(self._render.linear(index))

    def motion(self) -> Iterator[Pixels]:
        for cell in data_cells.cells_of(self._loaded.plan.maps[MapType.MOTION], self._loaded):
            yield np.asarray(self._resampled(cell[::-1]) @ self._sides, np.float32)


@contextmanager
def stacked(
    layers: Sequence[Layer], framing: Framing, size: Size, backend: Backend
) -> Iterator[Frames]:
    placed = sorted(
        (_Placed(each, framing, size, backend) for each in layers), key=lambda p: p.nearness
    )
    vectors = zip(*(each.motion() for each in placed), strict=True)

    def frames(name: str, index: int) -> Pixels:
        colors = [each.color(index) for each in placed]
        if name == MapType.MOTION:  # asked for once, in order
            weights = [np.square(color.max(axis=2, keepdims=True)) + 1e-9 for color in colors]
            return np.asarray(np.multiply(next(vectors), weights).sum(axis=0) / sum(weights))
        total = colors[0]
        for color in colors[1:]:
            total = color + (1 - color[..., 3:]) * total
        return total

    yield frames
