"""Any parameters in range give finite pixels."""

import random

import numpy as np
import pytest

from support.tables import textures_on
from swirl_addon.compiler.linking import link
from swirl_addon.model.parameters import ParamType
from swirl_addon.model.registry import effects
from swirl_addon.model.timeline import steady
from swirl_addon.render.devices import choose_backend

# Odd, so that a pixel lies exactly on the center.
SIZE = (9, 7)


def random_value(chance, param):
    if param.choices:
        return chance.choice(param.choices).id
    if param.type is ParamType.BOOL:
        return chance.random() < 0.5
    if param.type is ParamType.GRADIENT:
        return param.default
    low, high = param.limits

    def number(default):
        within = chance.uniform(*param.slider or param.limits)
        return chance.choice([low, high, min(max(0, low), high), default, within, within])

    if param.width > 1:
        return tuple(map(number, param.default))
    return round(number(param.default)) if param.type is ParamType.INT else number(param.default)


@pytest.mark.parametrize("backend", ["gpu", "cpu"])
@pytest.mark.parametrize("effect", effects().values(), ids=effects())
def test_pixels_are_finite(effect, backend):
    chance, device = random.Random(effect.id), choose_backend(backend)
    textures, measured = textures_on(device, effect, effect.defaults, (64, 64))
    for round_ in range(4):
        options = {param.key: random_value(chance, param) for param in effect.options}
        options["debug"] = options["debug"] if round_ == 0 else "off"
        stage = device.render_pass(link(effect, effect.chosen(options)), SIZE)
        for _ in range(25):
            values = {param.key: random_value(chance, param) for param in effect.params} | options
            length = values["loop_length"] if values["loop"] else None
            uniforms = steady(effect, values).uniforms(chance.choice([1, 37.5, -20, 1e5]), length)
            stage({**uniforms, **measured}, textures)
            assert np.isfinite(stage.read()).all(), values
