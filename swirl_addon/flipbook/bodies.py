"""Draws an effect's bodies into a cell, as they are seen from straight in front of it."""

from collections.abc import Mapping

import numpy as np

from ..compiler.bodies import joined_steps, step_function, steps_of
from ..compiler.placement import measure
from ..compiler.targets.numpy_kernel import evaluate_each
from ..compiler.targets.sampling import Sampler
from ..model.bodies import bodies_of
from ..model.bodies.base import ELEVATION, Body, Mesh, Shape
from ..model.effect import Effect, Uniforms
from ..model.parameters import Values
from ..model.srgb import Floats
from ..model.streaks import Sheets, Streaks
from ..model.textures import Pixels


class BodyRenderer:
    """The bodies that an effect has switched on, with the textures that their GLSL reads."""

    def __init__(self, effect: Effect, values: Values, images: Mapping[str, Pixels]) -> None:
        self.effect, self.options = effect, effect.chosen(values)
        self.bodies, self._values = bodies_of(values), values
        self.samplers: dict[str, Sampler] = {}
        for texture in effect.textures:
            if self.bodies and texture.is_shown(values):
                pixels = texture.pixels(values, images.get(texture.key))
                self.samplers[texture.key] = Sampler(pixels, texture.kind)

    def drawings(self, uniforms: Uniforms) -> list[Streaks | Sheets]:
        found: list[Streaks | Sheets] = []
        for body in self.bodies:
            cell, mesh = _Cell(self, body, uniforms), body.mesh(self._values)
            found.append(cell.trails(mesh) if body.shape is Shape.TRAILS else cell.sheets(mesh))
        return found

    def spread(self, uniforms: Uniforms) -> float:
        """How many times wider that frame's cell must be to hold them."""
        return max(drawing.spread() for drawing in self.drawings(uniforms))

    def light(self, uniforms: Uniforms, size: tuple[int, int]) -> Pixels:
        first, *others = (drawing.drawn(size) for drawing in self.drawings(uniforms))
        for layer in others:
            first[..., :3] += layer[..., :3]
            first[..., 3] += layer[..., 3] * (1 - first[..., 3])
        return first


class _Cell:
    """The effect stands upright, at the size of an added quad."""

    def __init__(self, renderer: BodyRenderer, body: Body, uniforms: Uniforms) -> None:
        self._compiled = renderer.effect, renderer.options, body
        self._body, self._samplers = body, renderer.samplers
        low, high = (
            measure(renderer.effect, renderer.options, "EFFECT_offset", {**uniforms, "uv": corner})
            for corner in ((0, 0), (1, 1))
        )
        self.width, self._height = high[0] - low[0], high[1] - low[1]
        self.uniforms: Uniforms = {
            **uniforms,
            "frame_center": (0.0, 0.0, ELEVATION),
            "frame_u": (self.width, 0.0, 0.0),
            "frame_v": (0.0, 0.0, self._height),
        }

    def _evaluate(self, steps: tuple[str, ...], count: int, **given: list[Floats]) -> list[Floats]:
        function = joined_steps(*self._compiled, steps)
        return evaluate_each(function, count, {**self.uniforms, **given}, self._samplers)

    def _vertices(self, data: str, count: int, **given: list[Floats]) -> list[Floats]:
        """Gives their places, their data, and how much of each the surface leaves in view."""
        if "seen" in steps_of(self._body):
            return self._evaluate(("place", data, "seen"), count, **given)
        return [*self._evaluate(("place", data), count, **given), np.ones((count, 1), np.float32)]

    def _colors(self, data: Floats, facing: Floats) -> Floats:
        color = step_function(*self._compiled, "color")
        given: Values = {**self.uniforms, "data": list(data.T), "facing": [facing]}
        return evaluate_each(color, len(data), given, self._samplers)[0]

    def _to_uv(self, places: Floats) -> Floats:
        across_and_up = places[:, (0, 2)] - (0, ELEVATION)
        return np.asarray(across_and_up / (self.width, self._height) + 0.5)

    def trails(self, mesh: Mesh) -> Streaks:
        indices = np.arange(mesh.pieces, dtype=np.float32)
        if "radius" in steps_of(self._body):
            [radii] = self._evaluate(("radius",), mesh.pieces, index=[indices])
            indices = indices[radii[:, 0] > 0]
        index = indices.repeat(mesh.along)
        along = np.tile(np.linspace(0, 1, mesh.along, dtype=np.float32), len(indices))
        places, heat, seen = self._vertices("heat", len(index), index=[index], along=[along])
        uvs, radii = self._to_uv(places), places[:, 3] * seen[:, 0] / self.width
        heads = np.flatnonzero(along < 1)
        heads = heads[radii[heads] + radii[heads + 1] > 0]
        colors = self._colors(heat[heads].repeat(3, axis=1), np.ones(len(heads), np.float32))
        tails = heads + 1
        return Streaks(uvs[heads], uvs[tails], radii[heads], radii[tails], colors, mesh.along - 1)

    def sheets(self, mesh: Mesh) -> Sheets:
        axes = np.arange(mesh.pieces), np.linspace(0, 1, mesh.along), np.linspace(0, 1, mesh.across)
        index, u, v = np.array(np.meshgrid(*axes, indexing="ij"), np.float32).reshape(3, -1)
        places, data, seen = self._vertices("data", len(index), index=[index], uv=[u, v])
        grid = places[:, :3].reshape(*mesh, 3)
        normals = np.cross(*np.gradient(grid, axis=(1, 2))).reshape(-1, 3)
        facing = normals[:, 1:2] / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-20)
        first = np.arange(len(index)).reshape(mesh)[:, :-1, :-1].reshape(-1, 1, 1)
        halves = (0, mesh.across, mesh.across + 1), (0, mesh.across + 1, 1)
        triangles = (first + halves).reshape(-1, 3)

        def shade(values: Floats) -> Floats:
            return self._colors(values[:, :3], np.abs(values[:, 3])) * values[:, 4:]

        values = np.hstack([data, facing, seen])[triangles]
        return Sheets(self._to_uv(places).astype(np.float32)[triangles], values, shade)
