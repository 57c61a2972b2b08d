"""Settles everything about a bake before any pixel is drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..compiler.linking import option_constants
from ..errors import SwirlError
from ..model.effect import Effect, MapType, Options, Uniforms
from ..model.parameters import Values
from ..model.preset_format import POST_PROCESSING, Tonemap
from ..model.textures import Pixels
from ..model.timeline import Timeline
from ..render.backend import Size
from .framing import fit
from .maps import Grid, Map, maps_for
from .output import frame_file, safe_stem
from .settings import ROWS, Backdrop, Settings, resolve_defaults
from .timing import Neighbor, Timing, first_given, time_cells

BLOOM_MARGIN = 1.12  # room in the cell for the glow


@dataclass(frozen=True)
class BakeSource:
    """A preset, or an effect in a scene."""

    name: str
    timeline: Timeline
    finish: Values = field(default_factory=dict)  # as a preset's
    images: Mapping[str, Pixels] = field(default_factory=dict)  # in place of generated textures
    origin: Values = field(default_factory=dict)  # for the sidecar
    has_image: bool = False  # of the user's own
    # For those of `images` that move: the pixels on a frame of the timeline.
    footage: Mapping[str, Callable[[float], Pixels]] = field(default_factory=dict)
    files: Sequence[Path] = ()  # that those are read from
    warnings: Sequence[str] = ()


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
            frame_file(name, n, settings.format) for n in range(settings.frames * settings.sequence)
        )
        sheets = (sheet.file(name) for sheet in self.maps.values())
        return {f"{name}.json", *sheets, *frames, *[f"{name}_preview.webp"] * settings.preview}

    @property
    def grid(self) -> Grid:
        return self.maps[MapType.COLOR].grid

    @property
    def constants(self) -> dict[str, float]:
        """What the shaders that encode and play a sheet know of it."""
        settings = replace(self.settings, tonemap=self.tonemap)
        rows = [ROWS[key] for key in ("tonemap", "alpha", "blend_space")]
        found = option_constants(rows, (row.index(getattr(settings, row.key)) for row in rows))
        switches = {"u_eight_bit": not settings.is_hdr, "u_is_sprite": self.is_sprite}
        return found | switches | {"u_blooms": self.bloom > 0}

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
    settings = replace(resolve_defaults(settings, effect, source.has_image), name=name)
    maps, is_sprite = maps_for(settings), settings.backdrop is Backdrop.NONE
    padding = padding_for(settings)
    post = {
        key: first_given(getattr(settings, key), source.finish.get(key), row.default)
        for key, row in POST_PROCESSING.items()
    }
    timing = time_cells(source.timeline, settings)
    cells = [timing.uniforms(index) for index in range(settings.frames)]
    moving = cells if MapType.MOTION in maps or MapType.LAYERS in maps else ()
    neighbors = (timing.neighbor(index, cell) for index, cell in enumerate(moving))
    inner = settings.size[0] - 2 * padding, settings.size[1] - 2 * padding
    margin = (BLOOM_MARGIN if post["bloom"] else 1.0) if is_sprite else None
    fitted = fit(effect, timing.values, cells, inner, margin, MapType.DISTORTION in maps)
    clips = tuple(clip._replace(name=clip.name or name) for clip in timing.clips)
    return Plan(
        **vars(replace(timing, clips=clips)),
        source=source,
        settings=settings,
        name=name,
        maps=maps,
        cells=tuple(cell | fitted for cell in cells),
        neighbors=tuple(Neighbor(lead, {**near, **fitted}) for lead, near in neighbors),
        padding=padding,
        **post,
    )


def padding_for(settings: Settings) -> int:
    side = min(settings.size)
    usual = min(2, (side - 1) // 2) if settings.backdrop is Backdrop.NONE else 0
    padding: int = first_given(settings.padding, usual)
    if 2 * padding >= side:
        raise SwirlError(f"padding {padding} leaves nothing of a {side} px cell")
    return padding
