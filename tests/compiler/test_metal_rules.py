"""The checker finds each thing that Metal refuses, and the printer emits none of them."""

import random

import pytest

from support.awkward_glsl import AWKWARD, text_of
from support.metal import refusals
from support.mutations import mutated
from support.programs import random_text
from swirl_addon.compiler.linking import link
from swirl_addon.compiler.targets import gpu_source
from swirl_addon.errors import SwirlError
from swirl_addon.model.custom import effect_for
from swirl_addon.model.effect import CustomShader


def refusals_once_pasted(text):
    effect = effect_for(CustomShader("mine.glsl", text))
    program = link(effect, effect.chosen(effect.defaults))
    head = gpu_source.block_definition(program) + "SwirlBlock fx_block;"
    head += "".join(f"sampler2D s_{key};" for key, _ in program.textures)
    return refusals(gpu_source.library(program), head)


@pytest.mark.parametrize("name", AWKWARD)
def test_a_construct_is_refused_as_written_and_passes_once_pasted(name):
    assert any(AWKWARD[name][0] in cause for cause in refusals(text_of(name)))
    assert refusals_once_pasted(text_of(name)) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("vec2 start = fx_texel;", "starts from a uniform"),
        ("sampler2D s; vec4 f(float level) { return textureLod(s, fx_texel, level); }", "hides"),
        ("#define origin middle\nfloat middle;", "ends like a qualifier"),
    ],
)
def test_what_only_the_add_ons_own_glsl_could_do_is_refused(text, cause):
    assert any(cause in found for found in refusals(text, "vec2 fx_texel;"))


def test_the_arguments_of_a_hook_may_have_any_name():
    text = "float own_span(float kernel) { return kernel; }\n" + text_of("stpq")
    assert refusals_once_pasted(text) == []


@pytest.mark.parametrize("seed", range(8))
def test_random_programs_pass_once_pasted(seed):
    head = "#define NUDGE 0.2\nuniform vec3 u_knob;\n"
    entry = "\nvec4 own_color(vec2 uv) { return fx_random(uv); }"
    assert refusals_once_pasted(head + random_text(seed) + entry) == []


def test_damaged_source_that_still_compiles_passes_too():
    chance, passed = random.Random(5), 0
    for _ in range(400):
        text = mutated(text_of(chance.choice(list(AWKWARD))), chance)
        try:
            effect_for(CustomShader("mine.glsl", text))
        except SwirlError:
            continue
        assert refusals_once_pasted(text) == [], text
        passed += 1
    assert passed > 20
