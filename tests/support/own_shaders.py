"""Shaders as a user would paste them."""

import numpy as np

from swirl_addon.model.srgb import from_srgb

# Its numbers are display-encoded: red is u, green is v, and blue is the time.
GRADIENT = """// Gradient, by A. Tester
// SPDX-License-Identifier: CC0-1.0
#define GAIN 1.0
const float LIFT = 0.0;
uniform float amount; // = 0.25 [0, 2] How fast blue rises
void mainImage(out vec4 color, in vec2 at) {
    color = vec4(GAIN * at / iResolution.xy + LIFT, amount * iTime, 0.5);
}
"""
INVERT = """/*{"CREDIT": "A. Tester", "INPUTS": [
  {"NAME": "inputImage", "TYPE": "image"},
  {"NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0.5, 1, 1]},
  {"NAME": "mode", "TYPE": "long", "VALUES": [3, 7], "LABELS": ["Keep", "Invert"], "DEFAULT": 7},
  {"NAME": "mirror", "TYPE": "bool"},
  {"NAME": "shift", "TYPE": "point2D", "DEFAULT": [0, 0]},
]}*/
void main() {
    vec2 uv = mirror ? 1.0 - isf_FragNormCoord : isf_FragNormCoord;
    vec4 seen = IMG_NORM_PIXEL(inputImage, uv + shift);
    gl_FragColor = vec4(mode == 7 ? 1.0 - seen.rgb : seen.rgb, 1.0) * tint;
}
"""
WIPE = """uniform vec2 direction /* = vec2(1.0, 0.0) */;
vec4 transition(vec2 p) { return dot(p, direction) < progress ? getToColor(p) : getFromColor(p); }
"""
# An integer hash, which floats cannot do. It changes on every frame.
HASHED = """uniform float level; // = 1.0
void mainImage(out vec4 color, in vec2 at) {
    uvec2 cell = uvec2(4.0 * at / iResolution.xy);
    uint n = (cell.x * 1597334677u) ^ (cell.y * 3812015801u) ^ uint(iTime * 24.0 + 0.5);
    n *= 1597334677u;
    color = vec4(level * (0.2 + 0.8 * vec3(uvec3(n >> 8u, n >> 16u, n >> 24u) & 255u) / 255.0), 1);
}
"""
# Buffer A adds up its slider and counts its steps, and Buffer B hands that on.
TABS = {
    "Common": "const float MOST = 400.0;",
    "Buffer A": """uniform float pace; // = 1.0
void mainImage(out vec4 color, in vec2 at) {
    color = texelFetch(iChannel0, ivec2(at), 0) + vec4(pace, 1, 0, 0);
}""",
    "Buffer B": """void mainImage(out vec4 color, in vec2 at) {
    color = texture(iChannel0, at / iResolution.xy) / MOST;
}""",
    "Image": """void mainImage(out vec4 color, in vec2 at) {
    color = vec4(texture(iChannel1, at / iResolution.xy).rg, 100.0 / MOST, 1);
}""",
}
COUNTER = "".join(f"// [{name}]\n{code}\n" for name, code in TABS.items())


def image_of(body, head=""):
    """Shadertoy's form, where `body` starts on line 3 and has `uv` and `color`."""
    start = (
        "void mainImage(out vec4 color, vec2 at) {\nvec2 uv = at / iResolution.xy; color.a = 1.;"
    )
    return f"{head} {start}\n{body}\n}}\n"


def text_block(source, name="mine.glsl"):
    import bpy  # here, since the sources also serve tests that have no Blender

    text = bpy.data.texts.new(name)
    text.from_string(source)
    return text


def hashed(side, steps, level=1.0):
    """What HASHED shows after so many 24ths of a second: linear, with the top row first."""
    x, y = np.meshgrid(*[np.arange(side, dtype=np.uint32) * 4 // side] * 2)
    n = (x * np.uint32(1597334677) ^ y * np.uint32(3812015801) ^ np.uint32(steps)) * 1597334677
    shown = 0.2 + 0.8 * (np.dstack([n >> 8, n >> 16, n >> 24]) & 255) / 255
    return from_srgb(level * shown[::-1])


def counted(seconds, pace_at=lambda seconds: 1.0):
    """The linear color of COUNTER at that time."""
    steps = int(seconds * 60 + 1e-3)
    total = sum(pace_at(step / 60) for step in range(steps)) + pace_at(seconds)
    return from_srgb(np.array([total / 400, (steps + 1) / 400, 0.25]))
