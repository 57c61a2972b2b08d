"""Plain GLSL that Metal refuses, one construct at a time."""

_TURN = "void turn(inout vec2 v) { v = v.yx * vec2(1.0, 0.5); }"
_HIT = "struct Hit { float d; vec2 at; };"
_SUM = "float sum(float a[2]) { a[0] += a[1]; return a[0]; }"
_M = "mat2 m = mat2(p, 0.1 + p.yx * p);"
_RETURN_M = "return dot(m * vec2(0.3, 0.7), vec2(0.9, 0.2));"

# Words of the refusal, what stands at the top level, and the body of `float f(vec2 p)`.
AWKWARD = {
    "vector ==": ("== on vec2", "", "return float(floor(p * 2.0) == vec2(0.0));"),
    "vector !=": ("!= on bvec2", "", "return float(lessThan(p, p.yx) != bvec2(true, false));"),
    "matrix ==": ("== on mat2", "", "return float(mat2(floor(p * 2.0), p) == mat2(vec2(0.0), p));"),
    "struct ==": ("!= on Hit", _HIT, "Hit a, b; a.d = b.d = 1.0; a.at = floor(p * 2.0); "
                  "b.at = vec2(1.0); return float(a != b);"),
    "struct constructor": ("struct constructor", _HIT, "return Hit(p.x, p * p).at.y;"),
    "constant struct": ("struct constructor", _HIT + "const Hit H = Hit(0.5, vec2(0.25)); "
                        "const float K[2] = float[2](H.d, H.at.x);", "return K[int(p.x * 2.0)];"),
    "prototype": ("prototype", "float b(float x); float a(float x) { return b(x); } "
                  "float b(float x) { return x * x; }", "return a(p.x);"),
    "array constructor": ("array as a value", "", "return float[2](0.2, p.y)[int(p.x * 2.0)];"),
    "array copy": ("array as a value", "", "float a[2] = float[2](p.x, p.y), b[2] = a; "
                   "a[0] = 0.0; return b[0] + a[0];"),
    "array ==": ("== on int[2]", "", "int a[2] = int[2](int(p.x * 2.0), 1), b[2] = int[2](1, 1); "
                 "return float(a == b);"),
    "array parameter": ("array as a parameter", _SUM, "float a[2] = float[2](p.x, p.y); "
                        "float s = sum(a); return s - a[0];"),
    "array result": ("array as a result", "float[2] pair(vec2 p) { return float[2](p.y, p.x); }",
                     "return pair(p)[0];"),
    "array in a struct": ("array as a value", _HIT + "struct Row { Hit hits[2]; };",
                          "Hit h = Hit(p.x, p); return Row(Hit[2](h, h)).hits[1].d;"),
    "array length": ("no literal", "const int N = 2; float seen[N];",
                     "seen[0] = p.x; seen[1] = p.y; return seen[int(p.x * 2.0)];"),
    "array length on the type": ("on the type", "", "float[2] a; a[1] = p.x; return a[1];"),
    "length method": ("length()", "", "float a[3]; return p.x / float(a.length());"),
    "swizzle as inout": ("by reference", _TURN, "vec3 q = p.xyx; turn(q.zy); return q.z + q.y;"),
    "components as inout": ("by reference", "float swap(inout float a, inout float b) { "
                            "float t = a; a = b; b = t; return t * t; }",
                            "return swap(p.x, p[1]) * 0.5 + p.x * 0.1;"),
    "index with a side effect": ("by reference", _TURN, "vec3 q[2] = vec3[2](p.xyx, p.yyx); "
                                 "int i = 0; turn(q[i++].xy); return q[0].x * float(i);"),
    "call in a choice": ("by reference", _TURN, "vec3 q = p.xyx; "
                         "p.x < 0.5 ? turn(q.xy) : turn(p); return q.x * p.x;"),
    "global as inout": ("alias", "float g; void grow(inout float x) { x += 0.25; x += g; }",
                        "g = p.x; grow(g); return g;"),
    "modf": ("by reference", "", "float rest = modf(p.x * 3.0, p.y); return rest + p.y;"),
    "matrix of a vector": ("matrix constructor", "", f"mat2 m = mat2(p.xyyx * p.x); {_RETURN_M}"),
    "matrix of mixed parts": ("matrix constructor", "const mat2 C = mat2(vec3(0.5), 0.25);",
                              f"mat2 m = C * mat2(p.x, p, 1); {_RETURN_M}"),
    "matrix resized": ("matrix constructor", "", f"{_M} mat3 n = mat3(m); m = mat2(mat3x2(n)); "
                       f"m[0].x += n[2].z + mat2x3(p.x)[1].y; {_RETURN_M}"),
    "matrix and scalar": ("with a matrix", "", f"{_M} m = (1.0 - m + 0.2) / 2.0; {_RETURN_M}"),
    "matrix division": ("with a matrix", "", f"{_M} m /= mat2(1.0, 2.0, 3.0, 4.0); {_RETURN_M}"),
    "matrix negated": ("with a matrix", "", f"{_M} m = -m; {_RETURN_M}"),
    "swizzle *= matrix": ("*= with a matrix", "", f"{_M} p.yx *= m; return p.x;"),
    "vector ++": ("on vec2", "", "vec2 before = p++; return before.x * (--p).y;"),
    "vector cut short": ("drops", "", "return float(p) * vec3(p.y, p.xyxy).z + vec2(p.yxy).x;"),
    "vector of a matrix": ("takes a matrix", "", f"{_M} return vec4(m).z;"),
    "vector of mixed types": ("mixed types", "", "return vec3(ivec2(p * 4.0), p.x).y;"),
    "implicit conversion": ("implicit", "", "return (p * ivec2(p * 4.0)).y;"),
    "scalar swizzle": ("swizzle .xx", "", "float x = p.y; return x.xx.y;"),
    "stpq": ("swizzle .t", "", "return p.t;"),
    "exclusive or": ("^^", "", "return float(p.x < 0.5 ^^ p.y < 0.5);"),
    "shift": ("shift", "", "return float((uvec2(p * 8.0) >> ivec2(1, 2)).y);"),
    "least int": ("long", "", "return float(max(int(p.x * 4.0), -2147483648));"),
    "case": ("case that", "const int ONE = 1;",
             "switch (int(p.x * 2.0)) { case ONE: return p.y; } return 0.0;"),
    "declaration in a case": ("jumps over", "", "switch (int(p.x * 2.0)) { case 0: "
                              "float a[2] = float[2](p.y, 1.0); return a[0]; case 1: break; } "
                              "return 0.5;"),
    "reserved word": ("reserved word", "", "float kernel = p.x, new = p.y; return kernel * new;"),
    "own distance": ("reserved word", "float distance(vec2 p) { return p.y; }",
                     "return distance(p);"),
    "hidden function": ("hides", "", "float length = length(p); return length;"),
    "hidden variable": ("hides", "", "float x = p.x; { float x = x * x; return x; }"),
    "precision": ("precision", "", "highp float x = p.x; return x;"),
    "roundEven": ("no roundEven", "const float HALF = roundEven(2.5);",
                  "return dot(roundEven(floor(p * 8.0) * 0.5 - HALF), vec2(0.3, 0.1));"),
    "radians": ("no radians", "", "return radians(p * 40.0).x + degrees(p * 0.01).y;"),
    "scalar geometry": ("no length", "", "return length(p.x - 0.5) + distance(p.x, p.y) + "
                        "dot(p.x, p.y) + normalize(p.y - 0.5) + reflect(p.x, p.y) + "
                        "refract(p.x, p.y, 0.5) + faceforward(p.x, p.y - 0.5, 1.0);"),
    "sign of an int": ("no sign", "", "return float(sign(int(p.x * 8.0) - 4));"),
    "mix by a bool": ("no mix", "", "return mix(p.x, 0.3, p.y < 0.5);"),
    "matrix functions": ("no outerProduct", "", "mat2 m = outerProduct(p, p.yx + 0.2); "
                         f"m = matrixCompMult(m, m); {_RETURN_M}"),
    "packing": ("no pack", "", "vec2 q = p * 2.2 - 1.1; return dot(vec2(0.3, 0.6), "
                "unpackUnorm2x16(packUnorm2x16(q)) + unpackSnorm2x16(packSnorm2x16(q)));"),
    "half bits": ("no packHalf", "", "vec2 q = (p - 0.5) * exp2(floor(p.yx * 42.0) - 24.0); "
                  "uint n = packHalf2x16(q); return float(n % 251u) + "
                  "dot(unpackHalf2x16(n & 0xbfffbfffu) / q, vec2(1.0));"),
}  # fmt: skip


def text_of(name):
    """It defines `own_color`, so it is both an effect's GLSL and a shader that a user may paste."""
    _, head, body = AWKWARD[name]
    entry = "vec4 own_color(vec2 uv) { return vec4(f(uv)); }"
    return f"{head}\nfloat f(vec2 p) {{ {body} }}\n{entry}\n"
