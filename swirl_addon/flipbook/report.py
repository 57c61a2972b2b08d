"""What a bake says of its own quality: afterwards, and ahead from its settings alone."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..model.bodies import bodies_of
from ..model.effect import Effect
from ..model.menus import Tonemap
from ..model.parameters import Unit, Values
from ..model.textures import Pixels
from ..render.backend import Texels
from .budget import video_bytes
from .defaults import resolve_defaults
from .maps import map_types_named
from .plan import Plan, padding_for
from .settings import Alpha, Engine, Settings
from .sheets import Grid, main_among, sheets_for
from .timing import clip_edge, in_one_loop

_GODOT_PARTICLE_CELLS = 128
_THUMBNAIL_SIDE = 32
_FRAMES_PROBED = 8
# The light at which each tone map reaches the last of 8 bits.
_WHITE = {Tonemap.NONE: 1.01, Tonemap.SOFT: 80.0, Tonemap.ACES: 12.0}
_POPS = 2.0
_TOO_MUCH_CLIPPED = 0.02


class Inspector:
    """Is shown each color cell in order."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._thumbnails: list[Texels] = []
        self.is_empty = True
        self._lit = self._clipped = 0
        self.figures: dict[str, float] = {}  # that others have measured

    def see(self, cell: Texels) -> None:
        if self.is_empty:
            shown = {Alpha.STRAIGHT: slice(3, 4), Alpha.ADDITIVE: slice(3)}
            self.is_empty = not cell[..., shown.get(self._plan.settings.alpha, slice(4))].any()
        stride = max(max(cell.shape[:2]) // _THUMBNAIL_SIDE, 1)
        self._thumbnails.append(cell[::stride, ::stride].copy())

    def wants_emission(self, index: int) -> bool:
        every = math.ceil(self._plan.grid.frames / _FRAMES_PROBED)
        return not self._plan.settings.is_hdr and index % every == 0

    def see_emission(self, emission: Pixels) -> None:
        brightest = emission[..., :3].max(axis=2)
        self._lit += int((brightest > 1e-3).sum())
        self._clipped += int((brightest > _WHITE[self._plan.tonemap]).sum())

    def _seam(self) -> float | None:
        """The step from a loop's last frame to its first, in its other steps' mean."""
        clip = next((clip for clip in self._plan.clips if clip.loop and clip.frames > 1), None)
        if clip is None:
            return None
        frames = np.array(self._thumbnails[clip.first :][: clip.frames], np.float32)
        frames /= self._plan.sheet.white
        if self._plan.settings.alpha is Alpha.STRAIGHT:
            frames[..., :3] *= frames[..., 3:]
        # A fifth of a byte, so that rounding in a nearly still loop is no seam.
        steps = np.abs(np.diff(frames, axis=0, append=frames[:1])).mean(axis=(1, 2, 3)) + 8e-4
        return round(float(steps[-1] / steps[:-1].mean()), 2)

    def report(self) -> Values:
        plan = self._plan
        pairs = [(a, b) for a, b in pairwise(plan.cells) if in_one_loop(a, b)]
        steps = {
            key: max(
                (abs(b[f"{key}_phase"][0] - a[f"{key}_phase"][0]) for a, b in pairs), default=0
            )
            for key in (rate.key for rate in plan.effect.rates)
        }
        return {
            **self.figures,
            "loop_seam": self._seam(),
            "clipped_highlights": round(self._clipped / max(self._lit, 1), 4),
            "spin_per_frame": round(repeats_per_frame(plan.effect, plan.values, steps), 4),
        }


def repeats_per_frame(effect: Effect, values: Values, steps: Mapping[str, float]) -> float:
    """The fastest motion, from how far each rate goes in a frame. The image repeats after one
    noise tile, which is one arm of a portal, after one cycle, or after one turn."""
    rates = (rate for rate in effect.rates if rate.is_shown(values))
    fractions = (
        abs(steps[r.key]) / (math.tau if r.unit is Unit.RADIANS_PER_SECOND else 1) for r in rates
    )
    return max(fractions, default=0.0)


def aliasing_warnings(repeats: float) -> list[str]:
    if repeats <= 0.5:
        return []
    return [
        f"The spin or flow moves {repeats:.2g} of an arm or turn a frame, and past 0.5 it seems "
        "to run backwards: use more frames or less speed"
    ]


def warnings(report: Values) -> list[str]:
    found = aliasing_warnings(report["spin_per_frame"])
    if (report["loop_seam"] or 0) > _POPS:
        found.append(
            f"The loop pops: its seam is {report['loop_seam']:.1f} times a usual step. "
            "End its keys where they began, blend it shut, or bake it to play once"
        )
    if report["clipped_highlights"] > _TOO_MUCH_CLIPPED:
        found.append(
            f"{report['clipped_highlights']:.0%} of the light is clipped to white: "
            "lower the exposure or use a tone map"
        )
    return found


class Estimate(NamedTuple):
    grid: Grid
    video_bytes: int
    warnings: list[str]


def estimate(settings: Settings, effect: Effect, values: Values, has_image: bool) -> Estimate:
    """Refuses what a bake would refuse. It judges the spin as if nothing were keyed."""
    settings = resolve_defaults(settings, effect, has_image)
    sheets = sheets_for(settings)
    grid = main_among(sheets).grid
    padding_for(settings)
    frames = settings.frames - (2 * clip_edge(settings.frames) if settings.clips else 0)
    pace, length = values["time_scale"], settings.duration or values["loop_length"]
    seconds = length if values["loop"] and not settings.duration else length * pace
    per_frame = seconds / frames if frames > 1 else 0.0
    steps = {rate.key: values[rate.key] * per_frame for rate in effect.rates}
    found = sheet_warnings(settings, grid, settings.bloom or 0, values)
    found += aliasing_warnings(repeats_per_frame(effect, values, steps))
    return Estimate(grid, video_bytes(settings, sheets), found)


def sheet_warnings(settings: Settings, grid: Grid, bloom: float, values: Values) -> list[str]:
    found = grid.warnings()
    is_uneven = any(side & (side - 1) for side in grid.size)
    if Engine.UNREAL in settings.engine and is_uneven:
        found.append("Unreal streams and mips only a sheet whose sides are powers of two")
    elif Engine.UNITY in settings.engine and settings.compress and is_uneven:
        found.append("Unity compresses mips only if the sheet is a power of two")
    if Engine.GODOT in settings.engine and max(grid.columns, grid.rows) > _GODOT_PARTICLE_CELLS:
        found.append(f"Godot's particles play at most {_GODOT_PARTICLE_CELLS} columns and rows")
    for kind in map_types_named(settings.maps):
        found += kind.warnings(bloom, bodies_of(values))
    return found
