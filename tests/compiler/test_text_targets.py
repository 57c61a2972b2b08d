"""The compiler's text for engines. Real compilers and engines run it in tests/apps."""

import re
from dataclasses import replace

import numpy as np
import pytest

from swirl_addon.compiler.graph import Builder
from swirl_addon.compiler.operations import BUILTINS
from swirl_addon.compiler.program import Program
from swirl_addon.compiler.targets import dialects
from swirl_addon.compiler.targets.engine_source import Binding, Mips, Writer
from swirl_addon.compiler.targets.numpy_kernel import Kernel
from swirl_addon.model.textures import TextureKind
from swirl_addon.shaders import Source

EXPRESSIONS = [
    *(f"vec4({name}(0.1 + 0.8 * p), {name}(0.1 + 0.8 * x), 0.0)" for name in BUILTINS[1]),
    "vec4(atan(y, x), atan(p - 0.5, p.yx - 0.4), pow(x, y))",
    "vec4(mod(p - 0.7, 0.3), mod(-x, y + 0.1), mod(x + y, 0.4 - 1.0))",
    "vec4(min(p, x * y), max(p, p.yx))",
    "vec4(clamp(p, 0.2, 0.7), clamp(p, vec2(0.1, 0.4), 0.7 + p.yx))",
    "vec4(mix(p, p.yx, x), mix(p, vec2(1.0), p))",
    "vec4(smoothstep(0.2, 0.8, p), step(0.5, p))",
    "vec4(step(x, y), step(p, p.yx), length(p))",
    "vec4(normalize(p), distance(p, vec2(0.3)), dot(p, p.yx))",
    "vec4(cross(vec3(p, 1.0), p.yxy), sign(x - y))",
    "vec4(x - (y - u_k), x / (y * u_k), x / (u_k / y), (x + y) * u_k)",
    "vec4(-(x + y), x - -y, -(-x), -(x * y) / -2.0)",
    "vec4(float(x < y), float(x >= 0.5), float(0.3 < x), float(!(0.3 < y)))",
    "vec4(x <= y ? 1.0 : 2.0, 0.4 >= x ? y : x, u_k == 3.0 ? x : y, u_k != 3.0 ? x : y)",
    "(x < 0.5 && y > 0.3) || !(x < 0.9) ? vec4(p, p) : vec4(y)",
    "vec4((x < y ? p : p.yx).x, (x < 0.5 ? x : y) + 1.0, x < 0.3 ? y : y < 0.5 ? x : 0.0, 1.0)",
    "vec4((p + 1.0).yx, (p * u_k).y, 1e-7 * x * 2e7)",
]


def program_of(text, *textures):
    return Program((Source("test.glsl", text),), "main", (("k", 1),), textures)


def writer_of(program, dialect, **textures):
    state = {"u_k": Builder().input("k", 1)}
    return Writer(program, state, dialect, {"uv": "uv", "k": "u_k"}, textures)


def as_glsl(hlsl):
    """Renames what means the same. HLSL's own `fmod` and `atan` would not pass."""
    assert not re.search(r"\b(vec\d|mix|fract|mod)\(", hlsl)
    text = re.sub(r"\((float\d?)\)\(", r"\1(", hlsl)
    for old, new in (
        (r"float(\d)", r"vec\1"),
        ("lerp", "mix"),
        ("frac", "fract"),
        ("atan2", "atan"),
    ):
        text = re.sub(rf"\b{old}\b", new, text)
    return text


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_written_text_computes_what_the_source_does(expression):
    program = program_of(
        f"vec4 main(vec2 uv) {{ vec2 p = uv; float x = p.x; float y = p.y; return {expression}; }}"
    )
    expected = Kernel(program, (7, 5))({"k": (3.0,)}, {})
    assert np.isfinite(expected).all()
    for dialect, read in ((dialects.GLSL, str), (dialects.UNREAL, as_glsl)):
        body = read(writer_of(program, dialect).flattened({}))
        again = Kernel(program_of(f"vec4 main(vec2 uv) {{ {body} }}"), (7, 5))
        np.testing.assert_allclose(again({"k": (3.0,)}, {}), expected, atol=1e-5, err_msg=body)


def test_a_new_language_is_only_a_table():
    dialect = replace(
        dialects.GLSL,
        vector_type="vec{width}f",
        function_names={"sin": "sine"},
        spellings={"fract": dialects.Spelling("frac<{type}>({0}, {0})")},
    )
    program = program_of("vec4 main(vec2 uv) { return vec4(fract(sin(uv)), uv); }")
    assert writer_of(program, dialect).flattened({}).splitlines() == [
        "vec2f v1 = sine(uv);",
        "vec2f v2 = frac<vec2f>(v1, v1);",
        "return vec4f(v2, uv);",
    ]


def test_functions_and_variables_keep_their_names():
    program = program_of("""
        float unused(float x) { return x * x + 1.0; }
        float wave(float x, float line) {
            float height = sin(x * u_k) + line;
            return height * height;
        }
        vec4 main(vec2 uv) { float gain = wave(uv.x, uv.y); return vec4(gain * 2.0); }""")
    text = writer_of(program, dialects.UNITY).functions({"uv": 2}, ["gain"])
    assert re.findall(r"^\w+ (\w+)\(", text, re.MULTILINE) == ["wave", "main", "swirl_fx"]
    assert "float height = sin(x * u.k) + line_value;" in text
    assert "float gain2 = wave(uv.x, uv.y, u);" in text


def test_no_look_up_is_left_inside_a_branch():
    program = program_of(
        """vec4 read(vec2 at) { return t_map(at * u_k) * 2.0; }
        vec4 main(vec2 uv) { return uv.x < 0.5 ? read(uv) : t_map(uv); }""",
        ("map", TextureKind.IMAGE),
    )
    writer = writer_of(program, dialects.GODOT, map=Binding("map_texture", Mips.LOOKUP))
    text = writer.functions({"uv": 2}, [])
    assert re.findall(r"\?.*", text) == ["? v1 : v2;"]
    assert "texture(map_texture, vec2(at.x, 1.0 - at.y))" in text


@pytest.mark.parametrize("value", [0.0, -1.0, 0.1, 1 / 3, 1e-6, 123456.7, 1e9, -2.5e-20, 3e38])
def test_a_number_is_a_float_literal_that_loses_nothing(value):
    text = dialects.number(value)
    assert re.fullmatch(r"-?\d+\.\d+(e-?\d+)?", text)
    assert np.float32(text) == np.float32(value)


def test_what_a_dead_branch_folds_to_is_still_a_literal():
    assert [dialects.number(n) for n in (np.nan, np.inf, -np.inf)] == ["0.0", "1.0e38", "-1.0e38"]
