// Iris Transition, a Swirl FX template. SPDX-License-Identifier: MIT

uniform float softness;  // = 0.1 [0.001, 0.5] How blurred the edge is
uniform float twist;     // = 2.0 [-10, 10] How far the edge drags the images round

// The form of gl-transitions: progress runs from 0 to 1, from one image to the other.
vec4 transition(vec2 uv) {
    vec2 shape = vec2(ratio, 1.0);
    vec2 p = (uv - 0.5) * shape;

    // The edge starts inside the center and ends past the corners.
    float edge = mix(-softness, 0.5 * length(shape) + softness, progress);
    float inside = 1.0 - smoothstep(edge - softness, edge + softness, length(p));

    float angle = twist * inside * (1.0 - inside);
    vec2 at = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * p / shape + 0.5;
    return mix(getFromColor(at), getToColor(at), inside);
}
