"""How fast each texel of an effect moves, from its GLSL: in cells a frame, top row first.

Motion is smooth, so a result may be smaller than the cell that was asked for.
"""

from collections.abc import Iterator

import numpy as np

from ..compiler.linking import defines
from ..model.effect import Uniforms
from ..model.textures import Pixels, TextureKind
from ..render.backend import DeviceTexture, RenderPass
from .cells import Filters, LoadedEffect, at_most
from .timing import in_one_loop

# The fraction of the way to a neighbor over which a sample's change is measured.
_INSTANT = 1 / 32
# Which sample shows most is judged at this size, and blurred at the second.
_JUDGED_SIDE = 128
_BLURRED_SIDE = 96
# A shape only grows and shifts, so few texels hold its motion.
_SHAPE_SIDE = 48
_MOTION_TEXTURES = ("soon", "coordinates", "shape", "later", "misses")
_ALIGNED = ("soon", "coordinates")  # Each has the size of the pass that reads it.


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
        soon = {}
        for key, now in cell.items():
            if earlier[key] != later[key]:
                parts = zip(now, earlier[key], later[key], strict=True)
                soon[key] = tuple(part + (end - start) * fraction for part, start, end in parts)
        leads = {"lead": (lead * _INSTANT, lead)}
        self.now, self.later = {**cell, **leads}, {**later, **leads}
        self._soon = {**self.now, **soon}

    def draw(self, entry: str, uniforms: Uniforms, **textures: DeviceTexture) -> DeviceTexture:
        loaded = self._loaded
        if entry not in self.drawn:
            program = loaded.program.with_sources(entry, "passes/motion").with_uniforms(lead=2)
            for key in _MOTION_TEXTURES:
                kind = TextureKind.ALIGNED if key in _ALIGNED else TextureKind.DATA
                program = program.with_textures(kind, key)
            program = program.with_constants(u_is_sprite=loaded.plan.is_sprite)
            size = at_most(self._size, _SHAPE_SIDE) if "shape" in entry else self._size
            self.drawn[entry] = loaded.backend.render_pass(program, size)
        return loaded.draw(self.drawn[entry], uniforms, **self._unread | textures)

    def layer_velocities(self) -> DeviceTexture:
        return self.draw(
            "fx_layer_velocities", self.now, soon=self.draw("fx_coordinates", self._soon)
        )

    def shape_velocity(self) -> DeviceTexture:
        return self.draw("fx_shape_velocity", self.now, soon=self.draw("fx_shape", self._soon))


def layer_velocities(loaded: LoadedEffect, size: tuple[int, int]) -> Iterator[Pixels]:
    """Of the two places where the effect reads what moves: in RG and in BA."""
    passes = _MotionPasses(loaded, size)
    for index in range(loaded.plan.grid.frames):
        passes.go_to(index)
        passes.layer_velocities()
        yield passes.drawn["fx_layer_velocities"].read()[::-1]


def picture_velocities(loaded: LoadedEffect, size: tuple[int, int]) -> Iterator[Pixels]:
    """One vector a texel: a mean of its layers' and its shape's, by how well each predicts it."""
    plan = loaded.plan
    if not (plan.is_sprite or defines(plan.effect, "coordinates")):  # only the image moves
        yield from (velocities[..., :2] for velocities in layer_velocities(loaded, size))
        return
    passes = _MotionPasses(loaded, at_most(size, _JUDGED_SIDE))
    steps = ("fx_line", 0.7, 0), ("fx_line", 0, 0.7)
    blur = Filters(loaded.backend, at_most(size, _BLURRED_SIDE), *steps)
    for index in range(plan.grid.frames):
        passes.go_to(index)
        velocities = {"coordinates": passes.layer_velocities(), "shape": passes.shape_velocity()}
        later = passes.draw("fx_brightness", passes.later)
        misses = passes.draw("fx_misses", passes.now, later=later, **velocities)
        passes.draw("fx_motion", passes.now, misses=blur(misses), **velocities)
        yield passes.drawn["fx_motion"].read()[::-1, :, :2]
