"""Settles everything about a bake before any pixel is drawn."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..compiler.capacity import graph_refusal
from ..compiler.linking import link
from ..compiler.targets.numpy_kernel import Kernel
from ..errors import SwirlError
from ..model.effect import Effect, MapType, Options, Uniforms, choice_constants
from ..model.parameters import Role, Values
from ..model.preset_format import POST_PROCESSING, Tonemap
from ..model.sparks import has_sparks
from ..model.textures import Pixels
from ..model.timeline import Timeline
from ..render.backend import Backend, Size
from .budget import fitting
from .framing import fit, lit_share, zoomed
from .maps import Grid, Map, maps_for
from .output import frame_file, safe_stem
from .settings import ROWS, Alpha, Backdrop, BlendSpace, Format, Settings, resolve_defaults
from .timing import Clip, Neighbor, Timing, first_given, time_cells

# A map's name and a cell's index, to its pixels within the padding.
Frames = Callable[[str, int], Pixels]
_EXPOSURES = 8  # over the time that a shutter is open
_PROBED_FRAMES, _PROBED_SIDE = 8, 64
BLOOM_MARGIN = 1.12  # room in the cell for the glow


@dataclass(frozen=True)
class BakeSource:
    """A preset, or an effect in a scene."""

    name: str
    timeline: Timeline
    finish: Values = field(default_factory=dict)  # as a preset's
    images: Mapping[str, Pixels] = field(default_factory=dict)  # in place of generated textures
    origin: Values = field(default_factory=dict)  # for the sidecar
    origin_files: Mapping[str, Path] = field(default_factory=dict)  # that those entries name
    has_image: bool = False  # of the user's own
    # For those of `images` that move: the pixels on a frame of the timeline.
    footage: Mapping[str, Callable[[float], Pixels]] = field(default_factory=dict)
    files: Sequence[Path] = ()  # that those are read from
    warnings: Sequence[str] = ()
    is_staged: bool = False  # it is not one effect, and `stage` opens what draws its frames
    stage: Callable[[Backend], AbstractContextManager[Frames]] | None = None
    uses_the_scene: bool = False  # while it bakes


@dataclass(frozen=True)
class Plan(Timing):
    source: BakeSource
    settings: Settings  # with no "auto" left but the backend's
    name: str
    maps: Mapping[str, Map]
    cells: tuple[Uniforms, ...]
    neighbors: tuple[Neighbor, ...]  # of each cell, if a map needs its motion
    padding: int
    exposure: float
    tonemap: Tonemap
    bloom: float
    exposures: tuple[tuple[Uniforms, ...], ...] = ()  # of each cell, with a shutter
    zoom: float = 1.0  # of the other maps, against the distortion map

    @property
    def directed_clips(self) -> list[Clip]:
        """Each direction's in turn, named after its angle."""
        count, frames = self.settings.directions, self.settings.frames
        return [
            clip._replace(
                name=clip.name + f"_{360 * n // count:03}" * (count > 1),
                first=clip.first + n * frames,
            )
            for n in range(count)
            for clip in self.clips
        ]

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
        frames = (
            frame_file(name, n, settings.format)
            for n in range(self.grid.frames * settings.sequence)
        )
        sheets = (sheet.file(name) for sheet in self.maps.values())
        previews = {
            f"{name}_preview.webp": settings.preview,
            f"{name}_preview.gif": settings.is_pixel_art,
        }
        return {f"{name}.json", *sheets, *frames, *filter(previews.get, previews)}

    @property
    def grid(self) -> Grid:
        return self.maps[MapType.COLOR].grid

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
    def options(self) -> Options:
        return self.effect.chosen(self.values)

    @property
    def inner_size(self) -> Size:
        return self.grid.cell[0] - 2 * self.padding, self.grid.cell[1] - 2 * self.padding

    @property
    def cell_scale(self) -> tuple[float, float]:
        """How much larger a cell is than the image inside its padding."""
        return self.grid.cell[0] / self.inner_size[0], self.grid.cell[1] / self.inner_size[1]


def make_plan(source: BakeSource, settings: Settings) -> Plan:
    effect, name = source.timeline.effect, safe_stem(first_given(settings.name, source.name))
    if settings.budget:
        settings = replace(settings, columns=None).updated(
            fitting(settings, effect, source.has_image)
        )
    settings = replace(resolve_defaults(settings, effect, source.has_image), name=name)
    maps, is_sprite = maps_for(settings), settings.backdrop is Backdrop.NONE
    padding = padding_for(settings)
    post = {
        key: first_given(getattr(settings, key), source.finish.get(key), row.default)
        for key, row in POST_PROCESSING.items()
    }
    timeline = source.timeline.with_values(use_repeat=True) if settings.repeat else source.timeline
    timing = time_cells(timeline, settings)
    if settings.engine and (cause := graph_refusal(effect, effect.chosen(timing.values))):
        on_gpu_alone = replace(timing.timeline, effect=replace(effect, targets=()))
        timing = replace(timing, timeline=on_gpu_alone)
        source = replace(source, warnings=[*source.warnings, cause])
    cells = [timing.uniforms(index) for index in range(settings.frames)]
    moving = cells if {MapType.MOTION, MapType.LAYERS} & maps.keys() else ()
    neighbors = (timing.neighbor(index, cell) for index, cell in enumerate(moving))
    inner = settings.size[0] - 2 * padding, settings.size[1] - 2 * padding
    margin = (BLOOM_MARGIN if post["bloom"] else 1.0) if is_sprite else None
    fitted = fit(timing, cells, inner, margin, MapType.DISTORTION in maps)
    clips = tuple(clip._replace(name=clip.name or name) for clip in timing.clips)
    moments = (np.arange(_EXPOSURES) + 0.5) / _EXPOSURES - 0.5
    blurred = range(settings.frames * (settings.shutter > 0 and not source.is_staged))
    plan = Plan(
        **vars(replace(timing, clips=clips)),
        source=source,
        settings=settings,
        name=name,
        maps=maps,
        cells=tuple(cell | fitted for cell in cells) * settings.directions,
        exposures=tuple(
            tuple(
                timing.uniforms(index + settings.shutter * moment) | fitted
                for moment in moments.tolist()
            )
            for index in blurred
        ),
        neighbors=tuple(Neighbor(lead, {**near, **fitted}) for lead, near in neighbors),
        padding=padding,
        **post,
    )
    return _trimmed(plan) if settings.tight or settings.drop_alpha else plan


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
        kernel(cell, textures) * gain
        for cell in plan.cells[:: len(plan.cells) // _PROBED_FRAMES + 1]
    ]


def _trimmed(plan: Plan) -> Plan:
    """Without the border and the alpha that hold nothing."""
    settings, is_known = plan.settings, not (plan.source.is_staged or plan.source.has_image)
    frames = _probed(plan) if is_known and not graph_refusal(plan.effect, plan.options) else []
    covers_nothing = frames and max(frame[..., 3].max() for frame in frames) <= 0
    covers_all = frames and not plan.padding and min(frame[..., 3].min() for frame in frames) >= 1
    if (
        settings.drop_alpha
        and not settings.is_pixel_art
        and (covers_nothing or covers_all or settings.alpha is Alpha.ADDITIVE)
    ):
        color: dict[str, Map] = {MapType.COLOR: replace(plan.maps[MapType.COLOR], is_opaque=True)}
        alpha = settings.alpha if covers_all else Alpha.ADDITIVE
        plan = replace(plan, settings=replace(settings, alpha=alpha), maps={**plan.maps, **color})
    if not (settings.tight and frames and plan.is_sprite and plan.effect.bounded) or has_sparks(
        plan.values
    ):
        return plan
    zoom = max(1 / (lit_share(frames) * (BLOOM_MARGIN if plan.bloom else 1)), 1.0)
    return replace(
        plan,
        cells=tuple(zoomed(cell, zoom) for cell in plan.cells),
        neighbors=tuple(Neighbor(lead, zoomed(near, zoom)) for lead, near in plan.neighbors),
        exposures=tuple(tuple(zoomed(each, zoom) for each in cell) for cell in plan.exposures),
        zoom=zoom,
    )


def padding_for(settings: Settings) -> int:
    side = min(settings.size)
    usual = min(2, (side - 1) // 2) if settings.backdrop is Backdrop.NONE else 0
    padding: int = first_given(settings.padding, usual)
    if 2 * padding >= side:
        raise SwirlError(f"padding {padding} leaves nothing of a {side} px cell")
    return padding
