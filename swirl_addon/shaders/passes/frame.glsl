// SPDX-License-Identifier: MIT
// A screen effect over a frame that has something in front of it.

vec4 fx_frame(vec2 uv) {
    float front = depth_front(depth_own(uv));
    vec2 near_and_known = vec2(0.0);
    vec4 around = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 way = sign(fx_rotate(vec2(1.0), float(i) * FX_TAU / 4.0)) * u_depth_pixel * 1.5;
        float near = depth_front(depth_decoded(t_depth(uv + way).r));
        float known = (1.0 - near) * (1.0 - depth_front(depth_decoded(t_depth(uv + 2.0 * way).r)));
        near_and_known += vec2(step(0.99, near), known);
        around += known * t_picture(uv + 2.0 * way);
    }
    vec4 own = t_picture(uv);
    vec4 color = fx_composite(uv, own, own, front);
    if (near_and_known.x > 0.5 && near_and_known.y > 0.5 && front < 1.0) {
        // The edge's color is put back, unless the pixel reads itself and so has it already.
        vec2 moved = (fx_reached(EFFECT_source(uv), uv) - uv) / u_depth_pixel;
        float hidden = 1.0 - length(color.rgb) / max(length(own.rgb), FX_TINY);
        float lost = clamp(max(length(moved), hidden), 0.0, 1.0) * fx_uncovered(uv, front);
        color = max(color + lost * (own - around / max(near_and_known.y, 0.5)), 0.0);
    }
    return vec4(color.rgb, min(color.a, 1.0));
}

// Over a frame with nothing in it, this gives how far off a pixel reads, and how much the effect hides or lights it.
vec4 fx_frame_traces(vec2 uv) {
    float front = depth_front(depth_own(uv));
    vec4 glow = fx_composite_alone(uv, front);
    return vec4(fx_composite_map(uv, front).xy - uv, max(fx_brightest(glow.rgb), glow.a), 1.0);
}
