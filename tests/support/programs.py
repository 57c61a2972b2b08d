"""Random programs over the whole language, which stay clear of undefined results and of ties."""

import random

import numpy as np

from swirl_addon.compiler.program import Program
from swirl_addon.compiler.targets.numpy_kernel import Kernel
from swirl_addon.shaders import Source

KNOB, SIDE = (0.37, -0.81, 1.29), 16
TYPES = {1: "float", 2: "vec2", 3: "vec3", 4: "vec4"}
# {a} to {c} have the result's width, and {f} and {g} are floats.
_ANY_WIDTH = (
    *(f"{name}({{a}})" for name in ("sin", "cos", "abs", "atan")),
    *(f"{name}({{a}} + NUDGE)" for name in ("sign", "floor", "ceil", "fract")),
    *("({a} + {b})", "({a} - {f})", "({f} * {a})", "({a} * {b})", "(-{a})"),
    *("({a} / (1.5 + abs({b})))", "({f} / (1.5 + abs({b})))"),
    *(
        "min({a}, {b})",
        "max({a}, {f})",
        "mod({a} + NUDGE, 0.7 + abs({f}))",
        "step({f}, {a} + NUDGE)",
    ),
    *("clamp({a}, -0.4, 0.9)", "mix({a}, {b}, {f})", "mix({a}, {b}, {c})"),
    *("smoothstep(-0.3, 0.8, {a})", "sqrt(abs({a}) + 0.1)", "log(abs({a}) + 0.1)"),
    *("exp(sin({a}))", "pow(abs({a}) + 0.1, cos({b}))", "tan(sin({a}))"),
    # A GPU's are off in the fourth digit, so these are nudged by as much.
    *("(asin(0.9 * sin({a})) - 10.0 * NUDGE)", "(acos(0.9 * cos({a})) - 10.0 * NUDGE)"),
    "atan({a}, 0.3 + abs({b}))",
    *("normalize(abs({a}) + 0.2)", "({f} < {g} + NUDGE ? {a} : {b})"),
    "({f} >= NUDGE && !({g} > 2.0 * NUDGE) || {g} <= -NUDGE ? {a} : {b})",
    *(f"{name}(sin({{a}}))" for name in ("sinh", "cosh", "tanh", "asinh", "exp2", "radians")),
    *(f"{name}(1.2 + abs({{a}}))" for name in ("log2", "inversesqrt", "acosh")),
    *("round({a} + NUDGE)", "trunc({a} + NUDGE)", "atanh(0.8 * sin({a}))", "HALVED({a})"),
    *("reflect({a}, sin({b}))", "refract(0.3 * sin({a}), 0.3 * cos({b}), 0.8)"),
    *("smoothstep(0.8, -0.3, {a})", "fma({a}, {b}, {c})", "roundEven({a} + NUDGE)"),
    *("faceforward({a}, sin({b}) + NUDGE, 1.5 + cos({c}))", "(0.01 * degrees({a}))"),
)
_HEAD = """#define HALVED(x) (0.5 * (x))
#define JOINED(a, b) a##b
#if defined(HALVED) && 2 > 1
#define TURNS 3
#endif
struct Ray { vec3 way; float weights[2]; };
float tally = 0.25;
float counted(float x) { tally += 0.1 * sin(x); return tally; }
vec2 counted(vec2 p) { return vec2(counted(p.y), tally * p.x); }
void bounce(inout Ray ray, out float rest, float by) {
    rest = ray.weights[0];
    if (by < NUDGE) return;
    ray.way = ray.way.yzx * cos(by);
    ray.weights[0] = ray.weights[1];
}
int first_over(float row[3], float least) {
    for (int i = 0; i < row.length(); i++)
        for (int j = 0; j <= i; j++)
            if (row[i] - 0.3 * float(j) > least) return 2 * i + j; else if (row[j] < -least) break;
    return -1;
}"""
# Each changes the vec3 `kept`. {f} and {g} are floats, {p} a vec2, and {n} an int from -4 to 4.
_STATEMENTS = (
    "for (int i = 0; i < 2; i++) {{ kept.zx += 0.3 * float(i) * {p}; }}",
    "if ({f} > NUDGE) {{ kept.y = {g}; }} else kept *= 0.5;",
    "for (float t = 0.; t < 2.5; t++) {{ if (kept.x > t + NUDGE) break; kept.x += 0.4; }}",
    "for (int i = TURNS; i > 0; --i) "
    "{{ if ({f} < NUDGE * float(i)) continue; kept[i - 1] += 0.3; }}",
    "{{ int n = 0, most = {n}; while (n < most) {{ kept.y += 0.1 * float(n++); }} }}",
    "{{ int n = 0; do {{ kept = cos(kept.zxy); }} while (++n < 3 && {f} > NUDGE); }}",
    "{{ int n = {n}; kept.x += 0.2 * float(n / 3 + abs(n) % 3 - (abs(n) >> 1) + (n & 3)); }}",
    "switch ({n}) {{ case -1: kept.x += 0.5; case 2: kept.y -= {f}; break; default: kept.z++; }}",
    "kept.xy = mat2(cos({f}), 0.3, {p}) * kept.xy + {p} * mat2(0.5);",
    "{{ mat3 m = mat3(2.0) + 0.3 * outerProduct(sin(kept), vec3({p} * 0.0, cos({f}))); "
    "kept = transpose(inverse(m)) * kept + 0.1 * determinant(m * m[1].y); }}",
    "{{ float row[5] = float[](0.1, {f}, 0.3, 0.4, {g}); row[abs({n})] = kept.z; "
    "kept.x = row[abs({n})] + row[1] * float(row.length()) * 0.1; }}",
    "{{ Ray ray = Ray(kept, float[2]({f}, 0.7)); float rest; bounce(ray, rest, {g}); "
    "kept = ray.way + rest * ray.weights[0]; }}",
    "kept.xz = counted({p}); if ({f} > NUDGE && counted({g}) > NUDGE) kept.y = tally;",
    "{{ bvec2 low = lessThan({p}, vec2(NUDGE)); kept.xy = mix(kept.xy, kept.zx, low); "
    "kept.z += float(any(low) ^^ all(not(low))) + float(low.x); }}",
    "{{ uint n = uint(abs({n})); n = (n << 2u | 1u) ^ 6u; n += n / 3u; "
    "kept.y += 0.05 * float(n % 7u) + 0.1 * float(~{n} & 5); }}",
    "{{ ivec2 n = ivec2({n}, 3); n = clamp(n.yx * n - 2, -7, 5) / ivec2(2, -3); "
    "kept.xz += 0.2 * vec2(sign(n) + max(n, n.yx)) + 0.1 * vec2(equal(n, ivec2(-1, 0))); }}",
    "{{ mat2x3 m = mat2x3(sin(kept), {p}, {f}); m = matrixCompMult(m, m / 2.0 - 1.0); "
    "kept = sin(m * (mat2(mat3(m)) * (kept * m)) + (m * transpose(m))[2]); }}",
    "{{ float whole, part = modf(2.0 * {f} + NUDGE, whole); "
    "JOINED(ke, pt).xy += (whole *= 0.2, vec2(whole, part)); }}",
    "kept.z += 0.2 * float(first_over(float[](kept.x, {f}, {g}), NUDGE));",
    "{{ Ray rays[2]; rays[0] = rays[1] = Ray(vec3(1), float[](0.5, 2.0)); int n = {n}; "
    "rays[n & 1].weights[int(n > 0)] *= float(n); "
    "kept.x += rays[0] == rays[1] ? 0.3 : 0.1 * rays[1].weights[1]; }}",
)


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.names = {}

    def leaf(self, width):
        name, has = self.random.choice(list(self.names.items()))
        if has > 1:
            return f"{name}." + "".join(self.random.choices("xyzw"[:has], k=width))
        scaled = f"{name} * {self.random.uniform(0.3, 2):.3f}"
        return f"{TYPES[width]}({scaled})"

    def value(self, width, depth):
        pick, other = self.random.random(), self.random.randint(2, 4)
        calls = [(name, takes) for name, takes, gives in self.functions if gives == width]
        if depth == 0:
            return self.leaf(width)
        if pick < 0.15 and calls:
            name, takes = self.random.choice(calls)
            return f"{name}({self.value(takes, depth - 1)})"
        if pick < 0.3 and width == 1:
            a, b = self.value(other, depth - 1), self.value(other, depth - 1)
            return self.random.choice([f"dot({a}, {b})", f"length({a})", f"distance({a}, {b})"])
        if pick < 0.2 and width == 3:
            return f"cross({self.value(3, depth - 1)}, {self.value(3, depth - 1)})"
        if pick < 0.35:
            first = self.random.randint(1, width - 1) if width > 1 else 1
            sizes = [size for size in (first, width - first) if size]
            return f"{TYPES[width]}({', '.join(self.value(n, depth - 1) for n in sizes)})"
        form = self.random.choice(_ANY_WIDTH)
        widths = {key: 1 if key in "fg" else width for key in "abcfg" if f"{{{key}}}" in form}
        return form.format(**{key: self.value(n, depth - 1) for key, n in widths.items()})

    def statement(self, form):
        f, g, p, n = (self.value(width, 1) for width in (1, 1, 2, 1))
        return form.format(f=f, g=g, p=p, n=f"int(clamp(3.0 * {n} + NUDGE, -4.5, 4.5))")

    def function(self, name, argument, takes, gives):
        self.names = {argument: takes, "u_knob": 3}
        lines = [f"{TYPES[gives]} {name}({TYPES[takes]} {argument}) {{"]
        lines.append(f"vec3 kept = {self.value(3, 2)};")
        self.names["kept"] = 3
        forms = [form for form in _STATEMENTS if "counted" not in form or argument == "uv"]
        lines += map(self.statement, self.random.sample(forms, 3))
        lines += [
            f"if ({self.value(1, 1)} < -NUDGE) {{ return sin({self.value(gives, 2)}); }}",
            f"return sin({self.value(gives, 2)} + kept.y);",
        ]
        self.functions.append((name, takes, gives))
        return "\n".join([*lines, "}"])


def random_text(seed):
    writer = _Writer(seed)
    sizes = [(writer.random.randint(1, 4), gives) for gives in TYPES]
    parts = [writer.function(f"fx_part{n}", "given", *size) for n, size in enumerate(sizes)]
    parts.append(writer.function("fx_whole", "uv", 2, 4))
    # Snapped, since a render's sample may lie anywhere near a pixel's center.
    at = f"3.1 * (floor(uv * {SIDE}.0) + 0.5) / {SIDE}.0 - 1.3"
    parts.append(f"vec4 fx_random(vec2 uv) {{ return 0.5 + 0.4 * fx_whole({at}); }}")
    return "\n".join([_HEAD, *parts])


def random_program(seed):
    """Its entry gives numbers from 0 to 1, and reads the vec3 `u_knob`. A sample on a step could
    rightly fall either way, so draw programs until moving every step a hair changes nothing."""
    for attempt in range(20):
        program = Program(
            (Source("random.glsl", random_text(f"{seed} {attempt}")),), "fx_random", (("knob", 3),)
        )
        nudged = [program.with_constants(NUDGE=0.2137 + hair) for hair in (0, -2e-5, 2e-5)]
        middle, *others = (Kernel(each, (SIDE, SIDE))({"knob": KNOB}, {}) for each in nudged)
        if np.abs(others - middle).max() < 1e-3 and middle.std(axis=(0, 1)).max() > 0.01:
            return nudged[0]
    raise AssertionError("every program lies on a step")
