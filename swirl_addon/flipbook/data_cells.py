"""The numbers in each cell of a data map, as floats with the top row first.

What is smooth may come smaller than its cell.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..compiler.linking import defines
from ..compiler.program import Program
from ..model.effect import MapType, Uniforms
from ..model.textures import Pixels, TextureKind, shrunk
from ..render.backend import DeviceTexture, RenderPass, Size
from .cells import Filters, LoadedEffect, at_most
from .framing import warps_past_cell, zoomed
from .maps import LAYER_MOTION, Map
from .plan import Plan
from .timing import in_one_loop

# The fraction of the way to a neighbor over which a sample's change is measured.
_INSTANT = 1 / 32
# Which sample shows most is judged at this size, and blurred at the second.
_JUDGED_SIDE = 128
_BLURRED_SIDE = 96
_MOTION_TEXTURES = ("soon", "coordinates", "shape")


def cells_of(sheet: Map, loaded: LoadedEffect) -> Iterator[Pixels]:
    if loaded.frames:
        return (
            _padded(loaded.plan, sheet, loaded.frames(sheet.name, index)[::-1])
            for index in range(sheet.grid.frames)
        )
    return _MAKERS[sheet.name](loaded, sheet.grid.cell)


def _padded(plan: Plan, sheet: Map, pixels: Pixels) -> Pixels:

    if sheet.name == MapType.MOTION:
        pixels = (pixels / plan.cell_scale).astype(np.float32)
    padded = np.pad(pixels, [*[(plan.padding,) * 2] * 2, (0, 0)], "edge")
    return shrunk(padded, sheet.grid.cell)


class _MotionPasses:
    """The entries of motion.glsl, for one cell at a time."""

    def __init__(self, loaded: LoadedEffect, size: tuple[int, int]) -> None:
        self._loaded, self._size = loaded, size
        blank = loaded.backend.upload(np.zeros((1, 1, 4), np.float32), TextureKind.DATA)
        self._unread = dict.fromkeys(_MOTION_TEXTURES, blank)
        self.drawn: dict[str, RenderPass] = {}

    def go_to(self, index: int) -> None:
        plan = self._loaded.plan
        cell, (lead, later) = plan.cells[index], plan.neighbors[index]
        # A vector serves the time before its frame too, so measure across both where they join.
        before, earlier = plan.neighbors[index - 1]
        joins = index and min(before, lead) > 0 and in_one_loop(earlier, cell)
        earlier, fraction = (earlier, _INSTANT / 2) if joins else (cell, _INSTANT)
        soon = {
            key: tuple(x + (b - a) * fraction for x, a, b in zip(now, *ends, strict=True))
            for key, now in cell.items()
            if (ends := (earlier[key], later[key]))[0] != ends[1]
        }
        leads = {"lead": (lead * _INSTANT, lead)}
        self.now, self.later = {**cell, **leads}, {**later, **leads}
        self._soon = {**self.now, **soon}

    def draw(self, entry: str, uniforms: Uniforms, **textures: DeviceTexture) -> DeviceTexture:
        loaded = self._loaded
        if entry not in self.drawn:
            program = loaded.program.with_sources(entry, "passes/motion").with_uniforms(lead=2)
            program = program.with_textures(TextureKind.DATA, *_MOTION_TEXTURES)
            program = program.with_constants(u_is_sprite=loaded.plan.is_sprite)
            self.drawn[entry] = loaded.backend.render_pass(program, self._size)
        return loaded.draw(self.drawn[entry], uniforms, **self._unread | textures)

    def layer_velocities(self) -> DeviceTexture:
        return self.draw(
            "fx_layer_velocities", self.now, soon=self.draw("fx_coordinates", self._soon)
        )

    def shape_velocity(self) -> DeviceTexture:
        return self.draw("fx_shape_velocity", self.now, soon=self.draw("fx_shape", self._soon))


def _layer_velocities(loaded: LoadedEffect, size: tuple[int, int]) -> Iterator[Pixels]:
    passes = _MotionPasses(loaded, size)
    for index in range(loaded.plan.grid.frames):
        passes.go_to(index)
        passes.layer_velocities()
        yield passes.drawn["fx_layer_velocities"].read()[::-1]


def _motion(loaded: LoadedEffect, size: tuple[int, int]) -> Iterator[Pixels]:
    plan = loaded.plan
    if not (plan.is_sprite or defines(plan.effect, "coordinates")):  # only the image moves
        yield from (velocities[..., :2] for velocities in _layer_velocities(loaded, size))
        return
    passes = _MotionPasses(loaded, at_most(size, _JUDGED_SIDE))
    steps = ("fx_box", 0.5, 0.5), ("fx_box", 1, 1)
    blur = Filters(loaded.backend, at_most(size, _BLURRED_SIDE), *steps)
    for index in range(plan.grid.frames):
        passes.go_to(index)
        velocities = {"coordinates": passes.layer_velocities(), "shape": passes.shape_velocity()}
        later = passes.draw("fx_brightness", passes.later)
        misses = passes.draw("fx_misses", passes.now, soon=later, **velocities)
        passes.draw("fx_motion", passes.now, soon=blur(misses), **velocities)
        yield passes.drawn["fx_motion"].read()[::-1, :, :2]


def _drawn(
    loaded: LoadedEffect, program: Program, size: Size, cells: Sequence[Uniforms]
) -> Iterator[Pixels]:
    through = loaded.backend.render_pass(program, size)
    for cell in cells:
        loaded.draw(through, cell)
        yield through.read()[::-1, :, :2]


def _distortion(loaded: LoadedEffect, size: Size) -> Iterator[Pixels]:
    plan, program = (
        loaded.plan,
        loaded.program.with_sources("fx_distortion", "passes/maps#distortion"),
    )
    cells = plan.cells if plan.zoom == 1 else [zoomed(cell, 1 / plan.zoom) for cell in plan.cells]
    fades = plan.is_sprite and warps_past_cell(plan.effect, plan.options, cells)
    return _drawn(loaded, program.with_constants(u_fades_at_edge=fades), size, cells)


def _layers(loaded: LoadedEffect, size: Size) -> Iterator[Pixels]:
    return _drawn(
        loaded,
        loaded.program.with_sources("fx_layers", "passes/maps#layers"),
        size,
        loaded.plan.cells,
    )


_MAKERS = {
    MapType.MOTION: _motion,
    MapType.DISTORTION: _distortion,
    MapType.LAYERS: _layers,
    LAYER_MOTION: _layer_velocities,
}
