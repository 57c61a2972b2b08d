"""Draws an effect's bodies into a cell, as they are seen from straight in front of it."""

from collections.abc import Mapping

import numpy as np

from ..compiler.frontend import translate
from ..compiler.linking import body_function, body_program
from ..compiler.placement import measure
from ..compiler.targets.numpy_kernel import evaluate_each
from ..compiler.targets.sampling import Sampler
from ..model.bodies import bodies_of
from ..model.bodies.base import ELEVATION, Body, Drawing
from ..model.effect import Effect, Uniforms
from ..model.parameters import Values
from ..model.srgb import Floats
from ..model.textures import Pixels


class BodyRenderer:
    """The bodies that an effect has switched on, with the textures that their GLSL reads."""

    def __init__(self, effect: Effect, values: Values, images: Mapping[str, Pixels]) -> None:
        self.effect, self.options = effect, effect.chosen(values)
        self.bodies = bodies_of(values)
        self.samplers: dict[str, Sampler] = {}
        for texture in effect.textures:
            if self.bodies and texture.is_shown(values):
                pixels = texture.pixels(values, images.get(texture.key))
                self.samplers[texture.key] = Sampler(pixels, texture.kind)

    def drawings(self, uniforms: Uniforms) -> list[Drawing]:
        return [body.in_cell(_Cell(self, body, uniforms)) for body in self.bodies]

    def spread(self, uniforms: Uniforms) -> float:
        """How many times wider that frame's cell must be to hold them."""
        return max(drawing.spread() for drawing in self.drawings(uniforms))

    def light(self, uniforms: Uniforms, size: tuple[int, int]) -> Pixels:
        first, *others = (drawing.drawn(size) for drawing in self.drawings(uniforms))
        return sum(others, first)


class _Cell:
    """The effect stands upright, at the size of an added quad."""

    def __init__(self, renderer: BodyRenderer, body: Body, uniforms: Uniforms) -> None:
        self._compiled = renderer.effect, renderer.options, body
        self._samplers = renderer.samplers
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

    def outputs(self, count: int) -> list[Floats]:
        given: Values = {**self.uniforms, "index": [np.arange(count, dtype=np.float32)]}
        return evaluate_each(body_function(*self._compiled), count, given, self._samplers)

    def evaluate(self, function: str, uv: Floats) -> Floats:
        compiled = translate(body_program(*self._compiled))[function]
        given: Values = {**self.uniforms, "uv": list(uv.T)}
        return evaluate_each(compiled, len(uv), given, self._samplers)[0]

    def to_uv(self, points: Floats) -> Floats:
        across_and_up = points[:, (0, 2)] - (0, ELEVATION)
        return np.asarray(across_and_up / (self.width, self._height) + 0.5)
