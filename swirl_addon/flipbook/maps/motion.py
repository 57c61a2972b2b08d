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


_SPREAD = 3  # pixels past an object's outline that take its vector


class MotionMap(MapType):
    id, label = "motion", "Motion"
    tooltip = "Vectors that let an engine blend fewer frames smoothly"
    number = 1
    sheets = (SheetSpec("motion", Content.VECTORS),)
    render_pass = "use_pass_vector"
    needs_neighbors = saves_frames = True
    playback_steps = {"blend": "playback/play#motion"}

    def render_refusal(self, shutter: float) -> str | None:
        if shutter:
            return "A render gives vectors or motion blur, not both: set the shutter to 0"
        return None

    def from_effect(self, loaded: LoadedEffect, sheet: Sheet) -> Iterator[Pixels]:
        from ..velocities import picture_velocities

        return picture_velocities(loaded, sheet.grid.cell)

    def from_render(self, frame: RenderedFrame, plan: Plan) -> Pixels:
        import numpy as np

        # The pass points backward, in pixels for each frame of the timeline.
        backward = np.dstack([frame.passes["Vector.Z"], frame.passes["Vector.W"]])
        vectors = backward * np.float32(-plan.step) / np.array(plan.inner_size, np.float32)
        return _dilated(vectors, frame.alpha > 0)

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


def _dilated(vectors: Pixels, known: Floats) -> Pixels:
    """Spreads the known vectors outward, since a player reads one where a thing is about to be."""
    import numpy as np

    for _ in range(_SPREAD):
        for axis, step in ((0, 1), (0, -1), (1, 1), (1, -1)):
            vectors = np.where(known, vectors, np.roll(vectors, step, axis))
            known = np.logical_or(known, np.roll(known, step, axis))
    return vectors
