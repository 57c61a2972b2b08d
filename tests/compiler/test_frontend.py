import pytest

from swirl_addon.compiler.frontend import translate
from swirl_addon.compiler.graph import walk
from swirl_addon.compiler.program import Program
from swirl_addon.errors import SwirlError
from swirl_addon.shaders import Source


def program_from(text):
    return Program((Source("test.glsl", text),), "f", (("knob", 3),))


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("while (x < 1.0) { x += 1.0; }", "no bound within 256 turns"),
        ("for (int i = 0; i < 999999; i++) { x = sin(x); }", "too long to write out"),
        ("x = float(uint(x) * 2654435761u);", "32-bit integers"),
        ("x = float(floatBitsToInt(x));", "reads the bits"),
        ("x = dFdx(x);", "a pixel's neighbors"),
        ("mat2 m = 1.0;", "float given where mat2"),
        ("x = y;", "'y' is not declared"),
        ("x = u_knob.w;", "vec3 has no '.w'"),
        ("x = u_knob;", "vec3 given where float"),
        ("x = (u_knob + vec2(x)).x;", "between vec3 and vec2"),
        ("u_knob.x = x;", "cannot be assigned"),
        ("float a[2]; x = a[2];", "no element 2"),
        ("break;", "outside a loop"),
        ("x = ;", "a value is expected"),
        ('#include "other.glsl"', "reads no file"),
    ],
)
def test_what_a_graph_cannot_hold_names_its_file_and_line(statement, cause):
    text = f"/* two\nlines */\nfloat f(float x) {{\n{statement}\nreturn x;\n}}"
    with pytest.raises(SwirlError, match=rf"^test\.glsl:4: .*{cause}"):
        translate(program_from(text))["f"]


@pytest.mark.parametrize(
    ("head", "body", "expected"),
    [
        ("", "return float(-3 / 2) + float(7 % 4) * 0.5;", 0.5),
        ("", "return float((5 << 2 | 3) ^ 9 & ~1);", 31),
        ("#define e 2.0", "return 5e-1 * e;", 1),
        ("#define J(a, b) a##b\n#define TWICE(x) (x + x)", "return TWICE(TWICE(J(1, .5)));", 6),
        ("#if defined(A) || 2 * 3 < 5\n#error no\n#elif 1\n#define A 4.\n#endif", "return A;", 4),
        ("", "return (mat2(1, 2, 3, 4) * vec2(1, 10)).x + (vec2(1, 10) * mat2(1, 2, 3, 4)).x;", 52),
        ("", "return inverse(mat3(2))[1][1] * determinant(mat2(1, 2, 3, 4));", -1),
        ("float g; float next() { return ++g; }", "false && next() > 0.; return next();", 1),
        (
            "void swap(inout int a, out int b) { b = a++; }",
            "int a = 3, b; swap(a, b); return float(a * b);",
            12,
        ),
        (
            "float h(int n) { return 1.; } float h(float x) { return 2.; }",
            "return h(1) - h(1.);",
            -1,
        ),
        (
            "struct S { float a[2]; };",
            "S s = S(float[](1., 2.)), t = s; t.a[1] = 5.; return s.a[1];",
            2,
        ),
        ("", "float x = 1.; { float x = x + 1.; x *= 5.; } return x;", 1),
        (
            "",
            "float x; switch (2) { case 2: x++; case 3: x++; break; default: x = 9.; } return x;",
            2,
        ),
        ("", "int i = 0; do { if (++i < 3) continue; } while (i < 0); return float(i);", 1),
    ],
)
def test_it_means_what_glsl_means(head, body, expected):
    result = translate(program_from(f"{head}\nfloat f() {{ {body} }}"))["f"].result
    assert result.data == pytest.approx((expected,))


def test_constants_are_folded_and_repeats_shared():
    text = "float f(float x) { return sin(x) * (2.0 - 1.0) + sin(x) + 0.0 * exp(x) + cos(0.0); }"
    operations = [node.op for node in walk([translate(program_from(text))["f"].result])]
    assert sorted(operations) == ["add", "add", "constant", "input", "sin"]


def test_a_loop_counts_as_glsl_does_and_any_name_will_do():
    text = """float make_ring(float x) { return x + 1.0; }
    float f() { float n = 0.; for (float i = 0.; i < 2.5; i++) { n = make_ring(n); } return n; }"""
    assert translate(program_from(text))["f"].result.data == (3.0,)
