"""Which moment of the timeline each cell shows."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..errors import SwirlError
from ..model.effect import Numbers, Uniforms
from ..model.history import HISTORY
from ..model.parameters import Role, Value, Values
from ..model.ramps import Beat, Shape, Wrap
from ..model.timeline import FIRST_FRAME, Timeline, steady
from .settings import OWN_RAMP, Settings

FEWEST_CLIP_FRAMES = 8
_SEARCHED_FRAMES = 250
_OVERVIEW = 8
_BLENDED = 4  # A loop is blended shut over one part in so many.
_FEW_FRAMES = 24  # Optical flow looks at four moments for each of so few frames, and else at two.


class Clip(NamedTuple):
    name: str  # "" for a whole sheet
    first: int
    frames: int
    loop: bool


class Neighbor(NamedTuple):
    """The effect half a flipbook frame from a cell, from which its motion follows."""

    lead: float  # in flipbook frames; negative if it is earlier
    uniforms: Uniforms


@dataclass(frozen=True)
class Timing:
    timeline: Timeline
    values: Values  # on the first frame
    loop: bool
    loop_length: float | None  # in effect time
    duration: float  # with clips, of the loop
    fps: float
    first: float  # the timeline frame of the first cell
    step: float  # timeline frames from one cell to the next
    clips: tuple[Clip, ...]  # without the Clips setting, one

    def moment(self, index: float) -> float:
        return self.first + self.step * index

    def uniforms(self, index: float) -> Numbers:
        if len(self.clips) == 1:
            return self.timeline.uniforms(self.moment(index), self.loop_length)
        return self._clip_uniforms(index)

    def _clip_uniforms(self, index: float) -> Numbers:
        """Sparks remember the effect as it was at their birth, which would keep clips from joining.
        So the opening forgets itself as it ends, and the closing fades out the last sparks."""
        (opening, _, closing), moment = self.clips, self.moment(index)
        uniforms = self.timeline.uniforms(moment, self.loop_length)
        if HISTORY[0] not in uniforms:
            return uniforms
        first, last = self.moment(opening.frames), self.moment(max(index, closing.first))
        held = replace(
            self.timeline, state=lambda at: self.timeline.state(min(max(at, first), last))
        )
        steady = held.uniforms(moment, self.loop_length)
        forgotten = _eased(2 * index / opening.frames - 1)
        left = _eased(2 - 2 * (index - closing.first) / (closing.frames - 1))
        for key in HISTORY:
            radius, strength, progress = (
                own * (1 - forgotten) + other * forgotten
                for own, other in zip(uniforms[key], steady[key], strict=True)
            )
            uniforms[key] = (radius, strength * left, progress)
        return uniforms

    def in_between_indices(self) -> list[float]:
        """Gives the moments between the cells that optical flow looks at."""
        frames = sum(clip.frames for clip in self.clips)
        parts = 4 if frames <= _FEW_FRAMES else 2
        return [n / parts for n in range(parts * (frames - (not self.loop))) if n % parts]

    def overview(self) -> list[Numbers]:
        """A few moments, which are the same however many frames the sheet has."""
        steps = sum(clip.frames for clip in self.clips) - (not self.loop)
        return [self.uniforms(steps * (n + 0.5) / _OVERVIEW) for n in range(_OVERVIEW)]

    def neighbor(self, index: int, cell: Uniforms) -> Neighbor:
        """Never past the end of a one-shot, nor over a loop's start, where the phases jump."""
        is_last = not self.loop and 0 < index == sum(clip.frames for clip in self.clips) - 1
        for lead in (-0.5, 0.5) if is_last else (0.5, -0.5):
            uniforms = self.uniforms(index + lead)
            if in_one_loop(cell, uniforms) if lead > 0 else in_one_loop(uniforms, cell):
                return Neighbor(lead, uniforms)
        return Neighbor(0.5, cell)


def _eased(along: float) -> float:
    along = min(max(along, 0.0), 1.0)
    return along * along * (3 - 2 * along)


def overlap_of(settings: Settings) -> int:
    """Gives how many frames past a loop's end are faded into its start."""
    return max(settings.frames // _BLENDED, 1) if settings.blend_loop else 0


def in_one_loop(earlier: Uniforms, later: Uniforms) -> bool:
    return earlier["loop_phase"][0] <= later["loop_phase"][0]


def first_given(*candidates: Value) -> Value:
    return next((candidate for candidate in candidates if candidate is not None), None)


def time_cells(timeline: Timeline, settings: Settings) -> Timing:
    if settings.clips:
        return _clips(timeline, settings)
    keyed = timeline.ramped_range if settings.ramp == OWN_RAMP else None
    loop = first_given(
        settings.loop, settings.blend_loop or (keyed is None and settings.ramp == OWN_RAMP)
    )
    start = first_given(settings.frame_start, keyed and keyed[0], timeline.start)
    values = dict(timeline.state(start)[0])
    end = first_given(settings.frame_end, keyed and keyed[1])
    span = _span(timeline, settings, values, start, end, loop)
    if settings.ramp != OWN_RAMP:
        timeline = timeline.ramped(Shape(settings.ramp), start, start + span)
    loop_length = values["loop_length"] if values["loop"] else None
    if loop:
        loop_length = _elapsed(timeline, start, span, values) or None
        values |= {"loop": True, "loop_length": loop_length or values["loop_length"]}
    steps = settings.frames if loop else max(settings.frames - 1, 1)
    duration = first_given(settings.duration, span / timeline.fps)
    clips = (Clip("", 0, settings.frames, loop),)
    return Timing(
        timeline, values, loop, loop_length, duration, steps / duration, start, span / steps, clips
    )


def clip_edge(frames: int) -> int:
    """The frames of the opening clip, and of the closing one."""
    if frames < FEWEST_CLIP_FRAMES:
        raise SwirlError(f"Clips need at least {FEWEST_CLIP_FRAMES} frames, not {frames}")
    return frames // 4


def _clips(timeline: Timeline, settings: Settings) -> Timing:
    """One run at one frame rate, through a whole loop in its middle, so that every join fits."""
    if settings.ramp != OWN_RAMP:
        timeline = timeline.ramped(Shape(settings.ramp), 0, 1)
    still = steady(timeline.effect, _fullest_values(timeline, settings), timeline.fps)
    still = replace(still, scene_time_scale=timeline.scene_time_scale)
    edge = clip_edge(settings.frames)
    middle = settings.frames - 2 * edge
    looped = time_cells(still, Settings(frames=middle, duration=settings.duration))
    progress = ((-edge, 0.0), (0, 1.0), (middle, 1.0), (middle + edge - 1, 0.0))
    keys = [(FIRST_FRAME + index * looped.step, value) for index, value in progress]
    beats = {Beat.COLLAPSE: keys[2:3]} if settings.ramp == Shape.COLLAPSE else {}
    return replace(
        looped,
        timeline=still.following(replace(timeline.ramps, wrap=Wrap.CLAMP), keys, beats),
        loop=False,
        first=keys[0][0],
        clips=(
            Clip("open", 0, edge, False),
            Clip("loop", edge, middle, True),
            Clip("close", edge + middle, edge, False),
        ),
    )


def _fullest_values(timeline: Timeline, settings: Settings) -> Values:
    """Keys could not repeat in the loop, so clips hold the values of the largest moment."""
    start = first_given(settings.frame_start, timeline.start)
    end = first_given(settings.frame_end, start + _SEARCHED_FRAMES)
    states = (timeline.state(float(frame))[0] for frame in np.linspace(start, end, 26))
    keys = [
        key for role, key in timeline.effect.roles.items() if role in (Role.STRENGTH, Role.RADIUS)
    ]
    return dict(max(states, key=lambda values: abs(math.prod(values[key] for key in keys))))


def _elapsed(timeline: Timeline, start: float, frames: float, values: Values) -> float:
    return timeline.clock(start + frames, values) - timeline.clock(start, values)


def _span(
    timeline: Timeline,
    settings: Settings,
    values: Values,
    start: float,
    end: float | None,
    loop: bool,
) -> float:
    """How many timeline frames the flipbook covers."""
    if end is not None:
        if end <= start:
            raise SwirlError(f"The end frame ({end:g}) must come after the start frame ({start:g})")
        # A loop plays its last frame whole before it returns to the first.
        return end - start + loop
    if settings.duration:
        return settings.duration * timeline.fps
    length: float = max(values["loop_length"], 0.01) * timeline.fps
    pace = _elapsed(timeline, start, length, values) * timeline.fps / length
    return length / pace if values["loop"] and pace > 0 else length
