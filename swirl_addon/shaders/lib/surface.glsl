// SPDX-License-Identifier: MIT
// How a surface effect's emission (rgb) and alpha (a) combine with what is behind it:
// behind * fx_transmitted + fx_emitted.

const float FX_ON_SCREEN = 0.0;

vec2 fx_center() {
    return u_center;
}

// Scales UV so that the shorter side of the surface measures 1.
vec2 fx_scale() {
    // An aspect of 0, which is that of a mesh that was never measured, counts as 1.
    return u_keep_round == ON ? max(vec2(u_aspect, u_aspect / (u_aspect * u_aspect + 1e-12)), 1.0) : vec2(1.0);
}

vec2 fx_reached(vec2 at, vec2 uv) {
    return at;
}

vec3 fx_emitted(vec4 color) {
    return u_blend == BLEND_MULTIPLY ? vec3(0.0) : color.rgb;
}

// Light gets an alpha if that is asked for, and wherever a saved image would lose it otherwise.
float fx_alpha_of_light(vec3 light) {
    return min(fx_brightest(light), 1.0) * (u_light_alpha == ON ? 1.0 : u_view_film);
}

vec3 fx_transmitted(vec4 color) {
    if (u_blend == BLEND_MULTIPLY) {
        return mix(vec3(1.0), color.rgb, color.a);
    }
    float alpha = u_blend == BLEND_ALPHA || FX_LEADS_SOMEWHERE == ON ? color.a : 0.0;
    return vec3(1.0 - max(alpha, fx_alpha_of_light(color.rgb)));
}

float fx_alpha(vec4 color) {
    return color.a;
}

// As one premultiplied color. One alpha cannot tint, so multiply is exact only over a gray
// of the given level.
vec4 fx_premultiplied(vec4 color, float gray) {
    vec3 through = fx_transmitted(color);
    float least = min(min(through.r, through.g), min(through.b, 1.0));
    return vec4(fx_emitted(color) + (through - least) * gray, 1.0 - least);
}

// A premultiplied image as emission and alpha.
vec4 fx_covering(vec4 color) {
    if (u_blend == BLEND_MULTIPLY) {
        return vec4(color.rgb / max(color.a, FX_TINY), color.a * u_opacity);
    }
    return u_blend == BLEND_ALPHA ? color * u_opacity : color;
}
