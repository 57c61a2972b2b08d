// SPDX-License-Identifier: MIT
// Turns a frame's emission (rgb) and alpha (a) into the texels of a flipbook cell.

vec4 fx_cell(vec2 uv) {
    vec2 inner = (uv - 0.5) * u_cell_scale + 0.5;
    vec4 frame = max(t_frame(inner), 0.0);
    vec3 emission = frame.rgb * u_gain;
    float coverage = min(frame.a, 1.0);
    vec2 edge = min(inner, 1.0 - inner);
    if (u_blooms == ON) {
        // A sprite's bloom ends inside its cell, or the cell would show as a square.
        float fade = u_is_sprite == ON ? 1.0 - smoothstep(0.36, 0.5, length(inner - 0.5)) : 1.0;
        emission += t_bloom(inner).rgb * (u_bloom * fade * fade);
    }
    if (u_is_sprite == ON && min(edge.x, edge.y) < 0.0) {
        emission = vec3(0.0);
        coverage = 0.0;
    }
    emission = fx_graded(emission);
    if (u_alpha == ALPHA_ADDITIVE) {
        return vec4(fx_encoded(emission), 1.0);
    }
    bool after_encoding = u_eight_bit == ON && u_blend_space == BLEND_SPACE_SRGB;
    if (after_encoding) {
        emission = fx_premultiplied_encoded(emission, coverage);
    }
    if (u_alpha == ALPHA_PREMULTIPLIED) {
        return vec4(after_encoding ? emission : fx_encoded(emission), coverage);
    }
    float alpha = min(max(coverage, fx_brightest(emission)), 1.0);
    if (u_eight_bit == ON) {
        // Rounded up, so that the color can make up the difference and faint glow survives.
        alpha = max(ceil(alpha * 255.0 - 0.02), 0.0) / 255.0;
    }
    vec3 straight = alpha > 0.0 ? emission / alpha : t_fill(inner).rgb;
    return vec4(after_encoding && alpha > 0.0 ? straight : fx_encoded(straight), alpha);
}
