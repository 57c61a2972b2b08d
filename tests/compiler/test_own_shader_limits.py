"""What a pasted text may do to the front end. None of this needs Blender."""

import codecs
import random
import re

import pytest

from support.mutations import mutated, outcome
from support.own_shaders import GRADIENT, HASHED, INVERT, WIPE, image_of
from support.runaways import RUNAWAYS
from swirl_addon.model.custom import effect_for, texts
from swirl_addon.model.menus import TEMPLATES


def effect_of(source, **more):
    return effect_for(texts.shader_from("mine.glsl", source, **more))


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_is_refused_by_line(name):
    source, cause = RUNAWAYS[name]
    assert re.match(rf"mine\.glsl:\d+: .*{cause}", outcome(source))


def _isf(table):
    return f"\n/*{{{table}}}*/\nvoid main() {{ gl_FragColor = vec4(1); }}"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (_isf('"PASSES": [' + "{}, " * 17 + "]"), "2: a shader may have 16 passes"),
        (_isf('"PASSES": [{"TARGET": "a", "WIDTH": "open(1)"}]'), "2: the size 'open(1)'"),
        (_isf('"INPUTS": [{"NAME": "a", "TYPE": "audioFFT"}]'), "2: audio"),
        (_isf('"INPUTS": [{"NAME": "a;b", "TYPE": "float"}]'), "2: 'a;b' cannot be the NAME"),
        (_isf('"INPUTS": [\n{]'), "3: the JSON"),
        ('{"renderpass": [{"type": "cubemap"}]}', "1: its Cube A tab"),
        ('{"renderpass": [{"type": "image"}]}', "1: this JSON is not laid out"),
        (f"{GRADIENT}// [Buffer A]\nfloat a;", "9: the Buffer A tab has no mainImage"),
        ("\nvec2 mainSound(int n, float t) { return vec2(0); }", "2: audio"),
        (image_of('#include "mine.glsl"'), "3: #include reads no file"),
        ("float a(float x) { return x; }", "1: there is no mainImage"),
        (image_of("color.r = f(1.);", "float f(float x) { return f(x); }"), "1: 'f' calls itself"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(source, cause):
    assert outcome(source).startswith(f"mine.glsl:{cause}")


def test_damaged_source_gives_only_clean_errors():
    chance = random.Random(17)
    sources = [GRADIENT, HASHED, INVERT, WIPE, *(texts.template(name).text for name in TEMPLATES)]
    found = [outcome(mutated(chance.choice(sources), chance)) for _ in range(300)]
    assert 30 < found.count(None) < 270
    assert [cause for cause in found if cause and not re.match(r"mine\.glsl:\d+: ", cause)] == []


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + INVERT.replace("\n", "\r\n").encode(),
        INVERT.encode("utf-16"),
        INVERT.replace("\n", "\r").replace(" ", "\xa0").encode("cp1252"),
    ],
    ids=["windows", "utf-16", "from a page"],
)
def test_a_file_as_people_save_it_is_the_same_effect(tmp_path, content):
    (file := tmp_path / "mine.glsl").write_bytes(content)
    assert effect_for(texts.read(file)) is effect_of(INVERT)


def test_sliders_take_their_defaults_ranges_and_tooltips_from_the_source():
    effect = effect_of(GRADIENT, sliders=("GAIN",))
    amount = effect.by_key["amount"]
    assert (amount.default, amount.limits, amount.tooltip) == (0.25, (0, 2), "How fast blue rises")
    assert (effect.offered, effect.defaults["gain"]) == (("GAIN", "LIFT"), 1)
    assert "lift" not in effect.by_key
    assert effect_of(WIPE).defaults["direction"] == (1, 0)


def test_names_and_labels_stay_text():
    table = r'"CREDIT": "a *\/ b\\", "INPUTS": [{"NAME": "loop", "TYPE": "float", '
    table += r'"LABEL": "<b>\"]);\n{x}"}, {"NAME": "u_blend", "TYPE": "float"}]'
    effect = effect_of(_isf(table).replace("vec4(1)", "vec4(loop + u_blend)"))
    assert effect.credit == "a * / b"
    assert not set(effect.by_key["loop_2"].label) & set('<>"]\n{}')
    assert effect.defaults["loop"] is False
    assert "u_blend" in effect.by_key


def test_approximations_are_named_by_line():
    source = image_of("color.r = fwidth(uv.x);\ncolor.g = fract(sin(uv.x) * 43758.5);")
    found = effect_of(source.replace("color.a = 1.", "color.a = float(isnan(uv.x))")).approximations
    assert sorted(line.split()[0] for line in found) == [f"mine.glsl:{n}:" for n in (2, 3, 4)]


@pytest.mark.parametrize(
    ("value", "is_hash"),
    [
        ("mod(sin(dot(uv, vec2(17.1, 61.3))) * 31415.9, 1.0)", True),
        ("fract(300.0 * cos(uv.x * 91.0))", True),
        ("fract(cell.x * (cell.x + cell.y))", True),
        ("fract(uv.x * 300.0 + sin(uv.y))", False),
        ("fract(cell.x * uv.y)", False),
        ("mod(uv.x * 9000.0, 360.0)", False),
    ],
)
def test_hashes_are_told_from_patterns(value, is_hash):
    source = image_of(f"vec2 cell = 40.0 * fract(uv * 0.37); color.r = {value};")
    assert any("hash" in line for line in effect_of(source).approximations) == is_hash


def test_qualifiers_of_later_versions_may_be_names():
    head = "float precise(float flat) { precise float smooth = flat; smooth++; return smooth; }"
    assert outcome(image_of("precise(1.0); color.r = precise(uv.x);", head)) is None


def test_a_shader_with_no_loop_that_is_too_rich_is_refused_by_line():
    head = f"float step_on(float x) {{ {'x = sin(x + 1.0);' * 500} return x; }}\n"
    source = image_of("color.r = uv.x;" + "color.r = step_on(color.r);" * 11, head)
    assert re.match(r"mine\.glsl:2: it takes 11,\d+ operations", outcome(source))
