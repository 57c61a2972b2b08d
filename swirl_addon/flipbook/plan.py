"""Settles everything about a bake before any pixel is drawn."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from ..compiler.capacity import graph_refusal
from ..compiler.linking import link
from ..compiler.targets.numpy_kernel import Kernel
from ..errors import SwirlError, UnusedOption
from ..model.bodies import bodies_of
from ..model.effect import Effect, Options, Uniforms, choice_constants
from ..model.menus import POST_PROCESSING, Tonemap
from ..model.parameters import Role, Value, Values
from ..model.textures import Pixels
from ..model.timeline import Timeline
from ..render.backend import Backend, Size
from .budget import fitting
from .defaults import resolve_defaults
from .framing import fit, lit_share, zoomed
from .maps import map_types_named
from .maps.base import MapType
from .names import frame_file, safe_stem
from .settings import ROWS, Alpha, Backdrop, BlendSpace, Engine, Format, Offer, Settings
from .sheets import Grid, Sheet, main_among, sheets_for
from .timing import Clip, Neighbor, Timing, first_given, overlap_of, time_cells

_EXPOSURES = 8  # over the time that a shutter is open
_PROBED_FRAMES, _PROBED_SIDE = 8, 64
BLOOM_MARGIN = 1.12  # room in the cell for the glow


class Frames(Protocol):
    """The cells of a source that is more than one effect's GLSL. Each is given without its padding,
    bottom row first."""

    def color(self, direction: int, index: float, /) -> Pixels:
        """Linear and premultiplied. The index may lie between two frames, or past a loop's end."""

    def data(self, kind: MapType, direction: int, index: int, /) -> Pixels:
        """Each cell of a map is asked for once, in order."""


# Gets a source ready, until the stack closes. It yields the fraction done, and gives the frames
# with the plan, to which it adds what it has measured.
Opener = Callable[["Plan", Backend, ExitStack], Generator[float, None, tuple["Plan", Frames]]]
# Gives the picture of a user's shader with passes, from its uniforms and the timeline's frame.
DrawPasses = Callable[[Uniforms, float], Pixels]


@dataclass(frozen=True)
class BakeSource:
    """All that a plan needs of what is baked, with no reference to Blender's data."""

    name: str
    timeline: Timeline
    finish: Values = field(default_factory=dict)  # its own post-processing, as a preset has it
    images: Mapping[str, Pixels] = field(default_factory=dict)  # in place of generated textures
    origin: Values = field(default_factory=dict)  # the sidecar's `source`
    origin_files: Mapping[str, Path] = field(default_factory=dict)  # that those entries name
    has_image: bool = False  # of the user's own
    # For those of `images` that move: the pixels on a frame of the timeline.
    footage: Mapping[str, Callable[[float], Pixels]] = field(default_factory=dict)
    files: Sequence[Path] = ()  # all that the bake reads
    warnings: Sequence[str] = ()
    credits: Sequence[str] = ()  # of the users' shaders that its frames show
    # With `has_frames`, the effect only shows the frames that `open_frames` gives.
    has_frames: bool = False
    open_frames: Opener | None = None
    has_whole_frames: bool = False  # it shows nothing new between two frames of the timeline
    uses_the_scene: bool = False  # those frames are rendered while it bakes
    why_empty: str = "the effect is closed, or has no strength, in these frames"
    # A user's shader has this called, with the backend's name, before it is drawn.
    open_shader: Callable[["Plan", str], DrawPasses | None] | None = None


@dataclass(frozen=True)
class Plan(Timing):
    source: BakeSource
    settings: Settings  # with no "auto" left but the backend's
    name: str
    maps: Mapping[str, Sheet]  # the sheets of all its maps, by name
    cells: tuple[Uniforms, ...]
    neighbors: tuple[Neighbor, ...]  # of each cell, if a map needs its motion
    padding: int
    exposure: float
    tonemap: Tonemap
    bloom: float
    has_live_shader: bool
    exposures: tuple[tuple[Uniforms, ...], ...] = ()  # each cell's moments, with a shutter
    in_between: Mapping[float, Uniforms] = field(default_factory=dict)  # for optical flow, by index
    zoom: float = 1.0  # of the other maps, against one that holds the warp

    def with_source(self, **changes: Value) -> "Plan":
        return replace(self, source=replace(self.source, **changes))

    def with_uniforms(self, change: Callable[[Uniforms], Uniforms]) -> "Plan":
        """With that change made to the uniforms of every moment that it draws."""
        return replace(
            self,
            cells=tuple(map(change, self.cells)),
            neighbors=tuple(Neighbor(lead, change(near)) for lead, near in self.neighbors),
            exposures=tuple(tuple(map(change, moments)) for moments in self.exposures),
            in_between={index: change(each) for index, each in self.in_between.items()},
        )

    def drawn_at(self, index: float) -> Uniforms:
        """Gives the uniforms of a cell, or of a moment between two cells."""
        return (
            self.in_between[index % self.settings.frames] if index % 1 else self.cells[int(index)]
        )

    @property
    def credit(self) -> str:
        return joined_credits((self.effect.credit, *self.source.credits))

    @property
    def overlap(self) -> int:
        """The frames past a loop's end that are faded into its start."""
        return overlap_of(self.settings)

    @property
    def last_index(self) -> float:
        """Of the last moment that it may draw."""
        return self.settings.frames + self.overlap - (not self.loop)

    @property
    def directed_clips(self) -> list[Clip]:
        """Each direction's in turn, named after its angle."""
        count, found = self.settings.directions, []
        for direction in range(count):
            suffix = f"_{360 * direction // count:03}" if count > 1 else ""
            for clip in self.clips:
                first = clip.first + direction * self.settings.frames
                found.append(clip._replace(name=clip.name + suffix, first=first))
        return found

    def plain(self) -> "Plan":
        """Premultiplied in linear light, for what is made from the color."""
        exact = {
            "alpha": Alpha.PREMULTIPLIED,
            "blend_space": BlendSpace.LINEAR,
            "format": Format.PNG,
        }
        return replace(self, settings=self.settings.updated(exact))

    @property
    def effect(self) -> Effect:
        return self.timeline.effect

    @property
    def moments(self) -> tuple[float, ...]:
        return tuple(map(self.moment, range(self.settings.frames)))

    @property
    def files(self) -> set[str]:
        """All that it writes outside the engines' folders."""
        settings, name = self.settings, self.name
        found = {f"{name}.json", *(sheet.file(name) for sheet in self.maps.values())}
        if settings.sequence:
            found.update(frame_file(name, n, settings.format) for n in range(self.grid.frames))
        if settings.preview:
            found.add(f"{name}_preview.webp")
        if settings.is_pixel_art:
            found.add(f"{name}_preview.gif")
        return found

    @property
    def map_types(self) -> list[MapType]:
        return map_types_named(self.settings.maps)

    @property
    def sheet(self) -> Sheet:
        """The color sheet."""
        return main_among(self.maps)

    @property
    def grid(self) -> Grid:
        return self.sheet.grid

    @property
    def constants(self) -> dict[str, float]:
        """What the shaders that encode and play a sheet know of it."""
        settings = replace(self.settings, tonemap=self.tonemap)
        rows = [ROWS[key] for key in ("tonemap", "alpha", "blend_space")]
        found = choice_constants(rows, (row.index(getattr(settings, row.key)) for row in rows))
        switches = {"u_eight_bit": not settings.is_hdr, "u_is_sprite": self.is_sprite}
        return (
            found | switches | {"u_blooms": self.bloom > 0, "u_is_pixel_art": settings.is_pixel_art}
        )

    @property
    def is_sprite(self) -> bool:
        """As against an image that fills the cell."""
        return self.settings.backdrop is Backdrop.NONE

    @property
    def needs_web_atlas(self) -> bool:
        """Whether the web folder gets a sheet of its own, as browsers cannot blend this one."""
        settings = self.settings
        is_straight = (settings.alpha, settings.blend_space) == (Alpha.STRAIGHT, BlendSpace.SRGB)
        is_opaque = settings.alpha is Alpha.ADDITIVE or not self.sheet.has_alpha
        has_sprite = Engine.WEB in settings.engine and settings.offers(Offer.SPRITE)
        return has_sprite and not (is_straight or is_opaque)

    @property
    def options(self) -> Options:
        return self.effect.chosen(self.values)

    @property
    def inner_size(self) -> Size:
        return self.grid.cell[0] - 2 * self.padding, self.grid.cell[1] - 2 * self.padding

    @property
    def cell_scale(self) -> tuple[float, float]:
        """How much larger a cell is than the image inside its padding."""
        return self.grid.cell[0] / self.inner_size[0], self.grid.cell[1] / self.inner_size[1]


def resolved(settings: Settings, effect: Effect, has_image: bool) -> Settings:
    """With the budget spent and the defaults filled in, so that the frames and size are final."""
    if settings.budget:
        settings = replace(settings, columns=None).updated(fitting(settings, effect, has_image))
    return resolve_defaults(settings, effect, has_image)


def joined_credits(credits: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, credits)))


def make_plan(source: BakeSource, settings: Settings) -> Plan:
    effect, name = source.timeline.effect, safe_stem(first_given(settings.name, source.name))
    settings = replace(resolved(settings, effect, source.has_image), name=name)
    sheets, padding = sheets_for(settings), padding_for(settings)
    post = {
        key: first_given(getattr(settings, key), source.finish.get(key), row.default)
        for key, row in POST_PROCESSING.items()
    }
    timeline = source.timeline.with_values(use_repeat=True) if settings.repeat else source.timeline
    timing = time_cells(timeline, settings)
    refusal = graph_refusal(effect, effect.chosen(timing.values)) if settings.engine else None
    if refusal:
        outcome = f"{effect.label} has no live shader, so engines get only the sheet"
        source = replace(source, warnings=[*source.warnings, refusal, outcome])
    cells = [timing.uniforms(index) for index in range(settings.frames)]
    neighbors, in_between = [], {}
    if any(kind.needs_neighbors for kind in map_types_named(settings.maps)):
        neighbors = [timing.neighbor(index, cell) for index, cell in enumerate(cells)]
    if any(kind.follows_pictures for kind in map_types_named(settings.maps)):
        in_between = {index: timing.uniforms(index) for index in timing.in_between_indices()}
    clips = tuple(clip._replace(name=clip.name or name) for clip in timing.clips)
    plan = Plan(
        **vars(replace(timing, clips=clips)),
        source=source,
        settings=settings,
        name=name,
        maps=sheets,
        cells=tuple(cells) * settings.directions,
        neighbors=tuple(neighbors),
        exposures=_exposures(timing, settings) if not source.has_frames else (),
        in_between=in_between,
        padding=padding,
        has_live_shader=settings.offers(Offer.LIVE) and not (refusal or source.has_frames),
        **post,
    )
    margin = (BLOOM_MARGIN if plan.bloom else 1.0) if plan.is_sprite else None
    holds_warp = any(kind.holds_warp for kind in plan.map_types)
    fitted = fit(timing, cells, plan.inner_size, margin, holds_warp)
    plan = plan.with_uniforms(lambda uniforms: {**uniforms, **fitted})
    if settings.tight and not plan.is_sprite:
        raise UnusedOption("tight", "A background fills the cell")
    return _trimmed(plan) if settings.tight or settings.drop_alpha else plan


def _exposures(timing: Timing, settings: Settings) -> tuple[tuple[Uniforms, ...], ...]:
    """For each cell, moments that are spread evenly over the time that the shutter is open."""
    if not settings.shutter:
        return ()
    leads = [settings.shutter * ((n + 0.5) / _EXPOSURES - 0.5) for n in range(_EXPOSURES)]
    return tuple(
        tuple(timing.uniforms(index + lead) for lead in leads) for index in range(settings.frames)
    )


def _probed(plan: Plan) -> list[Pixels]:
    """Some frames, small and premultiplied."""
    scale = _PROBED_SIDE / max(plan.inner_size)
    width, height = (max(round(side * scale), 1) for side in plan.inner_size)
    program = link(plan.effect, plan.options).with_sources("fx_sprite", "passes/maps#sprite")
    textures = {
        t.key: t.pixels(plan.values, plan.source.images.get(t.key)) for t in plan.effect.textures
    }
    if plan.is_sprite and Role.IMAGE in plan.effect.roles:
        textures[plan.effect.roles[Role.IMAGE]] = np.zeros((1, 1, 4), np.float32)
    kernel, gain = Kernel(program, (width, height)), [*[2**plan.exposure] * 3, 1]
    return [
        np.asarray(kernel(cell, textures) * gain, np.float32)
        for cell in plan.cells[:: len(plan.cells) // _PROBED_FRAMES + 1]
    ]


def _trimmed(plan: Plan) -> Plan:
    """Without the alpha and the border that hold nothing, as far as the settings ask for that."""
    settings, frames = plan.settings, []
    is_known = not (plan.source.has_frames or plan.source.has_image)
    if is_known and not graph_refusal(plan.effect, plan.options):
        frames = _probed(plan)
    if settings.drop_alpha and not settings.is_pixel_art:
        plan = _without_empty_alpha(plan, [frame[..., 3] for frame in frames])
    # A body has set the cell's size already, and the probed frames do not show it.
    can_zoom = plan.is_sprite and plan.effect.bounded and not bodies_of(plan.values)
    if not (settings.tight and frames and can_zoom):
        return plan
    zoom = max(1 / (lit_share(frames) * (BLOOM_MARGIN if plan.bloom else 1)), 1.0)
    return replace(plan.with_uniforms(lambda uniforms: zoomed(uniforms, zoom)), zoom=zoom)


def _without_empty_alpha(plan: Plan, alphas: Sequence[Pixels]) -> Plan:
    covers_nothing = alphas and np.max(alphas) <= 0
    covers_all = alphas and not plan.padding and np.min(alphas) >= 1
    if not (covers_nothing or covers_all or plan.settings.alpha is Alpha.ADDITIVE):
        return plan
    settings = plan.settings if covers_all else replace(plan.settings, alpha=Alpha.ADDITIVE)
    opaque = replace(plan.sheet, has_alpha=False)
    return replace(plan, settings=settings, maps={**plan.maps, opaque.name: opaque})


def padding_for(settings: Settings) -> int:
    side = min(settings.size)
    usual = min(2, (side - 1) // 2) if settings.backdrop is Backdrop.NONE else 0
    padding: int = first_given(settings.padding, usual)
    if 2 * padding >= side:
        raise SwirlError(f"padding {padding} leaves nothing of a {side} px cell")
    return padding
