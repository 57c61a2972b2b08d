// SPDX-License-Identifier: MIT
// Shared by the effects that distort an image.

vec2 fx_in_bounds(vec2 at) {
    return u_edge == EDGE_MIRROR ? fx_mirrored(at) : clamp(at, 0.0, 1.0);
}

// How much of the undistorted image to show in place of a sample that nears the edge.
float fx_edge_fade(vec2 at) {
    vec2 out_by = abs(at - 0.5) - 0.5;
    return smoothstep(-0.04, 0.0, max(out_by.x, out_by.y));
}

vec4 fx_image_at(vec2 at, vec2 uv) {
    vec4 color = t_picture(fx_in_bounds(at));
    return u_edge == EDGE_FADE ? mix(color, t_picture(uv), fx_edge_fade(at)) : color;
}

// The image, for the pixel at `uv` that the effect sends to `at`.
vec4 fx_image(vec2 at, vec2 uv) {
    return fx_image_at(fx_reached(at, uv), uv);
}

vec4 fx_debug_view(vec4 color, vec2 source, float falloff, float fraction_of_radius) {
    if (u_debug == DEBUG_SWIRLED) {
        return vec4(source, 0.0, 1.0);
    }
    if (u_debug == DEBUG_FALLOFF) {
        return vec4(vec3(falloff), 1.0);
    }
    float marked = max(step(fraction_of_radius, 0.04), step(abs(fraction_of_radius - 0.985), 0.01));
    return u_debug == DEBUG_CENTER ? mix(color, vec4(1.0, 0.0, 0.0, 1.0), marked) : color;
}
