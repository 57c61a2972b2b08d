"""Lays the takes of an object's layers on one timeline: an opening, a middle and a closing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..model.effect import Effect
from ..model.keyframes import Samples
from ..model.parameters import Role
from ..model.ramps import Beat, Shape, usual_end
from ..model.srgb import Floats
from .takes import Take, ramp_row

_SETTLED = 1e-4


@dataclass(frozen=True)
class Cues:
    """Each number is an index into the takes' samples."""

    first: int
    hold: int  # Here the object is fully open.
    release: int  # Here it starts to close.
    last: int
    # This many samples are added, for an object whose keys do not open it or do not close it.
    before: int
    after: int

    def laid_out(self, samples: Floats) -> Floats:
        """Gives one of a take's arrays with a row for each sample of the object's timeline."""
        wanted = np.arange(self.first - self.before, self.last + self.after + 1)
        return np.asarray(samples[wanted.clip(self.first, self.last)])

    def on_timeline(self, index: int) -> int:
        return index - self.first + self.before

    def ramps_of(self, effect: Effect, take: Take) -> Samples:
        """Gives the strength, the radius, how far open it is, and 1 while that falls."""
        ramps, is_lit = self.laid_out(take.ramps), self.laid_out(_amount(effect, take) > 0)
        opening = np.linspace(0, ramps[0, 2], self.before + 1)[:-1]
        closing = np.linspace(ramps[-1, 2], 0, self.after + 1)[1:]
        for index, progress in enumerate(opening):
            ramps[index] = ramp_row(take.curves.at(progress))
        for index, progress in enumerate(closing, -self.after):
            ramps[index] = ramp_row(take.curves.at(progress, Beat.CLOSE))
        ramps[:, 0] *= is_lit & (ramps[:, 2] > 0)
        change = np.diff(ramps[:, 2], prepend=0)
        latest_change = np.maximum.accumulate(np.arange(len(change)) * (change != 0))
        return np.column_stack([ramps.clip(0), change[latest_change] < 0])


def _amount(effect: Effect, take: Take) -> Samples:
    """How much there is of the effect, which is 0 while it does not show."""
    amount: Floats = take.ramps[:, :2].clip(0).prod(axis=1) * (take.ramps[:, 2] > 0) * take.shown
    for key in (effect.roles.get(role, "") for role in (Role.STRENGTH, Role.RADIUS)):
        if key in take.values and np.ptp(take.values[key]):
            amount = amount * np.abs(take.values[key][:, 0])
    return np.asarray(amount)


def _is_settled(effect: Effect, take: Take) -> NDArray[np.bool_]:
    """Tells for each sample whether the effect has opened, and has not begun to close."""
    amount = _amount(effect, take)
    if not amount.any():
        return amount > 0
    if np.ptp(take.ramps, axis=0).any():
        opened = ramp_row(take.curves.at(take.ramps[:, 2].max()))
        at_rest = np.abs(take.ramps - opened).max(axis=1) < _SETTLED
        if at_rest.any():
            return np.asarray(at_rest & (amount > 0))
    # Keys on its strength or its radius open it, or it turns back between two samples.
    return np.asarray(amount >= 0.98 * np.median(amount[amount > 0]))


def cues_of(layers: Sequence[tuple[Effect, Take]]) -> Cues:
    """The middle runs from the first moment at which the most layers are open to the last."""
    step, lit = layers[0][1].step, np.any([_amount(*layer) > 0 for layer in layers], axis=0)
    showing = np.flatnonzero(lit) if lit.any() else np.arange(len(lit))
    first, last = max(int(showing[0]) - 1, 0), min(int(showing[-1]) + 1, len(lit) - 1)
    settled = np.sum([_is_settled(*layer) for layer in layers], axis=0)
    # A flash never settles, so all of it counts as its opening.
    middle = np.flatnonzero(settled == settled.max()) if settled.any() else [last]
    hold, release = int(middle[0]), int(middle[-1])
    before, after = (
        max(round(usual_end(shape, 0, 100) / 100 / step), 1) for shape in (Shape.OPEN, Shape.CLOSE)
    )
    return Cues(first, hold, release, last, before * (hold == first), after * bool(lit[last]))
