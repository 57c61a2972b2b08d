// SPDX-License-Identifier: MIT
// Lays a screen effect over the frame. `behind` is the frame with what is nearer than the effect
// painted out, which is the image that the effect bends, and `front` is how much that covers.

vec4 fx_composite(vec2 uv, vec4 original, vec4 behind, float front) {
    if (u_view_scale <= 0.0 || length(fx_offset(uv)) >= EFFECT_extent().x) {
        return original;
    }
    if (u_use_depth == OFF || u_anchor == ANCHOR_SCREEN) {
        return EFFECT_color(uv);
    }
    // Swapping the background under a soft edge keeps that edge's own color.
    vec4 color = max(original + (1.0 - front) * (EFFECT_color(uv) - behind), 0.0);
    return vec4(color.rgb, min(color.a, 1.0));
}
