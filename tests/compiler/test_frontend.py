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
        ("while (x < 1.0) { x += 1.0; }", "While is not in the GLSL subset"),
        ("for (int i = 0; i < x; i++) { x += 1.0; }", "constant bounds"),
        ("for (int i = 0; i < 99; i++) { x += 1.0; }", "at most 64"),
        ("mat2 m = 1.0;", "not in the GLSL subset"),
        ("int n = 1;", "only float, bool, vec2"),
        ("float y;", "needs an initial value"),
        ("float u_knob = 1.0;", "hides another name"),
        ("x = dFdx(x);", "no function 'dFdx'"),
        ("x = y;", "'y' is not declared"),
        ("x = 1 / 2;", "integer division"),
        ("x = -3 / 2;", "integer division"),
        ("x = u_knob.w;", "no component '.w'"),
        ("x = u_knob;", r"3 component\(s\) given where 1"),
        ("x = (u_knob + vec2(x)).x;", "different sizes"),
        ("u_knob.x = x;", "only local variables"),
        ("x = f(x);", "no function 'f'"),
        ("x = ;", "not in the GLSL subset"),
    ],
)
def test_what_is_outside_the_subset_names_its_file_and_line(statement, cause):
    text = f"/* two\nlines */\nfloat f(float x) {{\n{statement}\nreturn x;\n}}"
    with pytest.raises(SwirlError, match=rf"^test\.glsl:4: .*{cause}"):
        translate(program_from(text))


def test_constants_are_folded_and_repeats_shared():
    text = "float f(float x) { return sin(x) * (2.0 - 1.0) + sin(x) + 0.0 * exp(x) + cos(0.0); }"
    operations = [node.op for node in walk([translate(program_from(text))["f"].result])]
    assert sorted(operations) == ["add", "add", "constant", "input", "sin"]


def test_a_loop_counts_as_glsl_does_and_any_name_will_do():
    text = """float make_ring(float x) { return x + 1.0; }
    float f() { float n = 0.; for (float i = 0.; i < 2.5; i++) { n = make_ring(n); } return n; }"""
    assert translate(program_from(text))["f"].result.data == (3.0,)
