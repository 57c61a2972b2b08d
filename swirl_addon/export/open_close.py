"""Which frames of a sheet a game object shows while it opens, stays and closes."""

from typing import NamedTuple

import numpy as np

from ..flipbook.plan import Plan
from ..model.parameters import OPENED
from ..model.ramps import RAMPS


class OpenClose(NamedTuple):
    """Each pair holds the frames at progress 0 and at progress 1."""

    opening: tuple[int, int]
    closing: tuple[int, int]
    starts_empty: bool  # if not, the object must grow the sheet itself
    is_plain: bool = False  # No ramp shapes it, as with a puff of smoke, so it simply plays.


def open_close_of(plan: Plan) -> OpenClose | None:
    """None for a plain loop. A one-shot opens up to its fullest frame, and waits there."""
    if plan.loop:
        return None
    cells = plan.cells[: plan.settings.frames]
    sizes = np.array([np.prod([cell[key][0] for key in (*RAMPS, OPENED)]) for cell in cells])
    last, is_empty = len(sizes) - 1, sizes < 0.02 * sizes.max()
    if plan.settings.clips:
        _, loop, close = plan.clips
        return OpenClose((0, loop.first), (last, close.first), bool(is_empty[0]))
    settled = np.flatnonzero(np.abs(sizes - 1) <= np.abs(sizes - 1).min() + 1e-3)
    peak = int(settled[-1])
    opening = (last if is_empty[last] and not is_empty[0] else 0, peak)
    closing = (last, peak) if is_empty[last] else opening
    return OpenClose(opening, closing, bool(is_empty[opening[0]]), not np.ptp(sizes))
