"""Shaders that would take all time or memory, each with words from its refusal."""

from support.own_shaders import image_of


def _doubling(first, form, count):
    return first + "".join(form.format(n=n + 1, last=n) for n in range(count))


_LOOP = "for (int i = 0; i < 100; i++) "
_MACROS = _doubling("#define M0 1.\n", "#define M{n} M{last} + M{last}\n", 40)
_CALLS = _doubling(
    "float f0(float x) { return sin(x); }\n",
    "float f{n}(float x) {{ return f{last}(f{last}(x)); }}\n",
    40,
)
_LOOPED_CALLS = _doubling(
    "float f0(float x) { return sin(x); }\n",
    "float f{n}(float x) {{ " + _LOOP + "x = f{last}(x); return x; }}\n",
    5,
)
_STRUCTS = _doubling("struct S0 { float a; };\n", "struct S{n} {{ S{last} a, b; }};\n", 40)
RUNAWAYS = {
    "size": (image_of("// padding\n" * 30_000), "larger than 256 KB"),
    "macros": (image_of("color.r = M40;", _MACROS), "expand without end"),
    "arguments": (image_of("D(" * 40 + "x" + ")" * 40, "#define D(x) x x\n"), "expand without end"),
    "parentheses": (image_of(f"color.r = {'(' * 50_000}1.{')' * 50_000};"), "nested too deeply"),
    "blocks": (image_of("{" * 50_000 + "}" * 50_000), "nested too deeply"),
    "sum": (image_of("color.r = uv.x" + "+uv.y" * 30_000 + ";"), "operations deep"),
    "calls": (image_of("color.r = f40(uv.x);", _CALLS), "too large"),
    "structs": (image_of("S40 s;", _STRUCTS), "holds more than"),
    "array": (image_of("float a[999999999];"), "holds more than"),
    "comparisons": (
        image_of("float a[16000], b[16000];" + "color.r += float(a == b);" * 300),
        "arrays are too large",
    ),
    "loops": (image_of(_LOOP * 4 + "color.r = sin(color.r + uv.x);"), "too long to write out"),
    "looped calls": (image_of("color.r = f5(uv.x);", _LOOPED_CALLS), "too long to write out"),
    "empty loop": (image_of("for (int i = 0; i < 9999999; i++) {}"), "too long to write out"),
}
