"""Lets a player follow an effect that grows or shrinks, with no motion map.

A cross-fade between two frames of an opening would show two rings. So each frame is scaled to the
radius of the moment that is shown.
"""

import numpy as np

from ..compiler.graph import Term
from ..flipbook.plan import Plan
from ..model.parameters import Role
from ..model.srgb import Floats
from .shader import along_keys

_SMALLEST = 0.01  # of the largest radius, so that a closed frame has one too


def growth(plan: Plan, frame: Term, edge_frame: Term) -> Term:
    """Gives the players' uniform `growth`, which has two zooms for each of those moments."""
    first, *others = (*_zooms(plan, frame), *_zooms(plan, edge_frame))
    return first.joined(*others)


def _zooms(plan: Plan, frame: Term) -> tuple[Term, Term]:
    """Gives how much larger the frame before and the frame after are than that moment."""
    radii = _radii(plan)
    if not np.ptp(radii):
        return frame.build.number(1), frame.build.number(1)
    last = len(radii) - 1
    at = frame.apply("mod", last) if plan.loop else frame.apply("clamp", 0, last)
    whole, places = at.apply("floor"), np.arange(len(radii), dtype=float)
    before, after = (along_keys(each, places, radii, 0.002) for each in (whole, whole + 1))
    now = before + (after - before) * (at - whole)
    return before / now, after / now


def _radii(plan: Plan) -> Floats:
    """Gives each frame's radius against the largest, or all ones where scaling would be wrong."""
    effect, cells = plan.effect, plan.cells[: plan.settings.frames]
    is_centered = all(tuple(cell.get("center", (0.5, 0.5))) == (0.5, 0.5) for cell in cells)
    is_scalable = plan.is_sprite and effect.bounded and not plan.settings.is_pixel_art
    if not (is_scalable and is_centered and Role.RADIUS in effect.roles):
        return np.ones(1)
    radii = np.abs([cell[effect.roles[Role.RADIUS]][0] for cell in cells])
    radii = np.maximum(radii / max(radii.max(), 1e-9), _SMALLEST)
    return np.append(radii, radii[0]) if plan.loop else radii
