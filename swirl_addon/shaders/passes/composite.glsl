// SPDX-License-Identifier: MIT
// Lays a screen effect over the frame. `front` is how much of what is nearer covers it, and `behind`
// is the frame with the background in place of that object's edge.

float fx_uncovered(vec2 uv, float front) {
    bool is_inside = u_view_scale > 0.0 && length(fx_offset(uv)) < EFFECT_extent().x;
    return is_inside ? (fx_uses_depth() ? 1.0 - front : 1.0) : 0.0;
}

vec4 fx_composite(vec2 uv, vec4 original, vec4 behind, float front) {
    float uncovered = fx_uncovered(uv, front);
    if (uncovered <= 0.0) {
        return original;
    }
    if (!fx_uses_depth()) {
        return EFFECT_color(uv);
    }
    // Swapping the background under a soft edge keeps that edge's own color.
    vec4 color = max(original + uncovered * (EFFECT_color(uv) - behind), 0.0);
    return vec4(color.rgb, min(color.a, 1.0));
}

// The background under a wide, soft edge is not known, so there the effect simply fades in.
vec4 fx_composite_render(vec2 uv, vec4 original, vec4 background, float front, float is_soft) {
    return fx_composite(uv, original, mix(background, original, is_soft), front);
}

// Over a frame with nothing in it, this is the effect's own light and how much it covers.
vec4 fx_composite_alone(vec2 uv, float front) {
    return EFFECT_color(uv) * fx_uncovered(uv, front);
}

// As a Map UV node wants it.
vec3 fx_composite_map(vec2 uv, float front) {
    vec2 at = fx_uncovered(uv, front) > 0.5 ? fx_reached(EFFECT_source(uv), uv) : uv;
    return vec3(fx_mirrored(at), 1.0);
}
