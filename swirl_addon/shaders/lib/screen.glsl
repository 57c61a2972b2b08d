// SPDX-License-Identifier: MIT
// What a screen effect has in place of surface.glsl. Its color is the finished, premultiplied frame.

const float FX_ON_SCREEN = 1.0;

vec2 fx_center() {
    return u_anchor == ANCHOR_SCREEN ? u_center : u_view_center;
}

// Scales UV to the effect's own units.
vec2 fx_scale() {
    return vec2(max(u_aspect, FX_TINY), 1.0) / max(u_view_scale, FX_TINY);
}

bool fx_uses_depth() {
    return u_use_depth == ON && u_anchor == ANCHOR_OBJECT;
}

float fx_given_share(vec2 at, vec2 uv) {
    return u_share;
}

// How far towards `at` the pixel at `uv` really reads. See depth.glsl.
vec2 fx_reached(vec2 at, vec2 uv) {
    return fx_uses_depth() ? mix(uv, at, FX_SHARE(at, uv)) : at;
}

vec4 fx_premultiplied(vec4 color, float gray) {
    return color;
}

vec4 fx_covering(vec4 color) {
    return color;
}
