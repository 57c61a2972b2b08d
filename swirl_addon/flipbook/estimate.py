"""What can be said of a bake from its settings alone, quickly enough for a panel."""

from collections.abc import Mapping
from typing import NamedTuple

from ..model.effect import Effect, MapType
from ..model.parameters import Values
from .maps import Grid, Map, maps_for
from .plan import padding_for
from .report import aliasing_warnings, repeats_per_frame
from .settings import Engine, Settings, resolve_defaults
from .timing import clip_edge

_GODOT_PARTICLE_CELLS = 128


class Estimate(NamedTuple):
    grid: Grid
    video_bytes: int
    warnings: list[str]


def of(settings: Settings, effect: Effect, values: Values, has_image: bool) -> Estimate:
    """Refuses what a bake would refuse. It judges the spin as if nothing were keyed."""
    settings = resolve_defaults(settings, effect, has_image)
    maps = maps_for(settings)
    padding_for(settings)
    frames = settings.frames - (2 * clip_edge(settings.frames) if settings.clips else 0)
    pace, length = values["time_scale"], settings.duration or values["loop_length"]
    seconds = length if values["loop"] and not settings.duration else length * pace
    steps = {rate.key: values[rate.key] * seconds / frames * (frames > 1) for rate in effect.rates}
    found = warnings(settings, maps, settings.bloom or 0)
    found += aliasing_warnings(repeats_per_frame(effect, values, steps))
    return Estimate(
        maps[MapType.COLOR].grid, sum(sheet.video_bytes for sheet in maps.values()), found
    )


def warnings(settings: Settings, maps: Mapping[str, Map], bloom: float) -> list[str]:
    grid = maps[MapType.COLOR].grid
    found = grid.warnings()
    if Engine.UNREAL in settings.engine and any(side & (side - 1) for side in grid.size):
        found.append("Unreal streams and mips only a sheet whose sides are powers of two")
    if Engine.GODOT in settings.engine and max(grid.columns, grid.rows) > _GODOT_PARTICLE_CELLS:
        found.append(f"Godot's particles play at most {_GODOT_PARTICLE_CELLS} columns and rows")
    if MapType.LAYERS in maps and bloom:
        found.append("The layers map plays without the bloom: use the engine's own")
    return found
