"""The motion of a bake's cells, as optical flow finds it in the moments between them."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ..model.bodies import bodies_of
from ..model.srgb import Floats
from ..model.textures import Pixels, shrunk
from . import flow
from .cells import CellRenderer, at_most
from .plan import Plan

_SIDE = 256  # Larger cells are followed at this size.
_FASTEST = 0.5  # cells a frame
_KEPT = 99.8  # the percentage of vectors that are not shortened
_SMALLEST_SIDE = 4
_ALPHA_WEIGHT = 0.25  # against brightness


def is_known(plan: Plan) -> bool:
    """Tells whether an effect's GLSL says all that there is to know of its motion."""
    if min(plan.grid.cell) < _SMALLEST_SIDE:
        return True
    shows_more = plan.source.has_frames or plan.source.footage or bodies_of(plan.values)
    return "motion" in plan.effect.maps and not shows_more


def tracked(plan: Plan, renderer: CellRenderer, known: Iterable[Pixels]) -> Iterator[Pixels]:
    """Gives each cell's vectors, starting from those that are known. Both are in cells a frame,
    right and up, with the top row first."""
    size = at_most(plan.grid.cell, _SIDE)
    to_pixels = np.array([size[0], -size[1]], np.float32)[:, None, None]
    pictures: dict[float, Floats] = {}
    for cell, guess in enumerate(known):
        leads = _moments_round(plan, cell)
        # Only the moments round one cell are ever in memory.
        pictures = {
            at: pictures[at] if at in pictures else _planes(renderer.cell(at), size)
            for at in sorted((cell, *leads))
        }
        planes = guess.transpose(2, 0, 1) * to_pixels
        # The guess may have another size, in whose pixels it must be measured.
        planes *= (np.divide(guess.shape[1::-1], size)).astype(np.float32)[:, None, None]
        if leads:
            round_it = {lead: pictures[at] for at, lead in leads.items()}
            planes = flow.followed(pictures[cell], round_it, planes)
        else:
            planes = flow.resampled(planes, size[::-1])
        # A few wild vectors would cost all the others their precision in eight bits.
        vectors = (planes / to_pixels).transpose(1, 2, 0)
        limit = min(float(np.percentile(np.abs(vectors[::2, ::2]), _KEPT)), _FASTEST)
        limit = max(limit, float(np.abs(guess).max()))
        yield np.clip(vectors, -limit, limit)


def _moments_round(plan: Plan, cell: int) -> dict[float, float]:
    """Gives the moments within half a frame of the cell, each with how many frames later it is."""
    frames, found = plan.settings.frames, {}
    index = cell % frames
    for lead in (-0.5, -0.25, 0.25, 0.5):
        at = (index + lead) % frames if plan.loop else index + lead
        if at not in plan.in_between:
            continue
        if plan.source.has_whole_frames:
            lead = _whole_lead(plan, index, lead)
        if lead:
            found[cell - index + at] = lead
    return found


def _whole_lead(plan: Plan, index: int, lead: float) -> float:
    """Gives how much later the frame shown then really is, for what has only whole frames."""
    now, then = (math.floor(plan.moment(at) + 1e-3) for at in (index, index + lead))
    return (then - now) / max(plan.step, 1.0)


def _planes(cell: Floats, size: tuple[int, int]) -> Floats:
    """Gives a cell's brightness and its alpha, since dark smoke shows only in the second."""
    pixels = shrunk(cell.astype(np.float32), size)
    brightness = (pixels[..., 0] + pixels[..., 1] + pixels[..., 2]) / 3
    # What is bright has been counted, and its alpha often says the same again.
    cover = np.maximum(pixels[..., 3] - brightness, 0) * _ALPHA_WEIGHT
    return np.stack([brightness, cover]) / np.float32(255)
