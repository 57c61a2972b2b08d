"""The motion map: where each texel is one frame later."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .base import Content, MapType, RenderedFrame, SheetSpec, StackedCell

if TYPE_CHECKING:
    from ...model.srgb import Floats
    from ...model.textures import Pixels
    from ..cells import LoadedEffect
    from ..plan import Plan
    from ..sheets import Sheet
    from ..writer import SheetWriter


_SPREAD = 3  # pixels past an object's outline that take its vector


class MotionMap(MapType):
    id, label = "motion", "Motion"
    tooltip = "Vectors that let an engine blend fewer frames smoothly"
    number = 1
    sheets = (SheetSpec("motion", Content.VECTORS),)
    render_pass = "use_pass_vector"
    is_made_from_color = needs_neighbors = follows_pictures = saves_frames = True
    playback_steps = {"blend": "playback/play#motion"}

    def write(self, writer: SheetWriter) -> Iterator[float]:
        """Unless all of the motion is known, what is known is the first guess of optical flow."""
        from ..tracking import is_known, tracked

        sheet = writer.plan.maps[self.id]
        cells = writer.data_cells(self, sheet)
        if not is_known(writer.plan):
            cells = tracked(writer.plan, writer.premultiplied(), cells)
        return writer.write_data(sheet, cells)

    def from_effect(self, loaded: LoadedEffect, sheet: Sheet) -> Iterator[Pixels]:
        from ..velocities import picture_velocities

        if self.id not in loaded.plan.effect.maps:
            return (_still((2, 2)) for _ in range(sheet.grid.frames))
        return picture_velocities(loaded, sheet.grid.cell)

    def from_render(self, frame: RenderedFrame, plan: Plan) -> Pixels:
        import numpy as np

        # Motion blur, Workbench and the compositor give no vectors.
        if "Vector.Z" not in frame.passes:
            return _still(plan.inner_size)
        # The pass points backward, in pixels for each frame of the timeline.
        backward = np.dstack([frame.passes["Vector.Z"], frame.passes["Vector.W"]])
        vectors = backward * np.float32(-plan.step) / np.array(plan.inner_size, np.float32)
        return dilated(vectors, frame.alpha > 0)

    def from_picture(self, color: Pixels, plan: Plan) -> Pixels:
        return _still(plan.inner_size)

    def from_stack(self, cells: Sequence[StackedCell]) -> Pixels:
        """The brightest effect at a texel counts most."""
        import numpy as np

        total = np.zeros_like(cells[0].color[..., :2])
        weights = np.zeros_like(total)
        for cell in cells:
            weight = np.square(cell.color.max(axis=2, keepdims=True)) + 1e-9
            weights += weight
            if cell.data is not None:
                total += np.asarray(cell.data @ cell.sides, np.float32) * weight
        return total / weights


def _still(size: tuple[int, int]) -> Pixels:
    import numpy as np

    return np.zeros((*size[::-1], 2), np.float32)


def dilated(vectors: Pixels, known: Floats) -> Pixels:
    """Spreads the known vectors outward, since a player reads one where a thing is about to be."""
    import numpy as np

    for _ in range(_SPREAD):
        for axis, step in ((0, 1), (0, -1), (1, 1), (1, -1)):
            vectors = np.where(known, vectors, np.roll(vectors, step, axis))
            known = np.logical_or(known, np.roll(known, step, axis))
    return vectors
