"""Glow is one switch, on every effect that gives light."""

import bpy
import numpy as np
import pytest

from support.stage import shot
from support.studio import render
from swirl_addon import api

SHADER = (
    "void mainImage(out vec4 c, in vec2 p) { c = vec4(step(length(p / iResolution.xy - .5), .2)); }"
)


def own_shader():
    (text := bpy.data.texts.new("Dot")).write(SHADER)
    api.set_values(found := api.add_shader(text), light_gain=20)
    return found


def swirl():
    api.set_values(found := api.add_effect("screen_swirl"), glow=20, radius=0.1)
    return found


@pytest.mark.parametrize("add", [lambda: api.add_effect("glowing_hole"), swirl, own_shader])
def test_it_spreads_an_effects_light_until_the_effect_is_hidden(scene, add):
    shot((64, 64), color=(0, 0, 0)).render.compositor_device = "CPU"
    api.set_values(effect := add(), use_bloom=False)
    plain = render(1)[..., :3]
    api.set_values(effect, use_bloom=True, bloom_amount=1)
    assert render(1)[..., :3][plain == 0].mean() > 1e-3
    if effect.type == "EMPTY":
        effect.hide_render = True
        scene.world.node_tree.nodes["Background"].inputs[0].default_value = (3, 3, 3, 1)
        assert np.allclose(render(1)[..., :3], 3, atol=1e-4)
