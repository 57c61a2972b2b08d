// SPDX-License-Identifier: MIT
// Finds what is nearer than a screen effect and paints it out, from a pyramid of the rest.
// u_step is one texel of the finer texture. A negative alpha marks a texel with no color yet.

float fx_nearer(vec2 uv) {
    return 1.0 - step(u_limit, t_depth(uv).r);
}

// In red, the fraction of the pixel that is covered. In green, 1 where its color may have spilled.
vec4 fx_front(vec2 uv) {
    float beside = 0.0;
    float around = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 along = floor(fx_rotate(vec2(1.0, 0.0), float(i) * FX_TAU / 4.0) + 0.5);
        beside += fx_nearer(uv + along * u_step);
        around += fx_nearer(uv + (along + vec2(-along.y, along.x)) * u_step);
        around += fx_nearer(uv + 2.0 * along * u_step);
    }
    float here = fx_nearer(uv);
    return vec4(0.6 * here + 0.1 * beside, min(here + beside + around, 1.0), 0.0, 0.0);
}

vec4 fx_shrink(vec2 uv) {
    vec4 sum = vec4(0.0);
    float count = 0.0;
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            vec2 at = (floor(uv / u_step + vec2(float(i), float(j)) - 1.5) + 0.5) * u_step;
            vec4 color = t_finer(at);
            float known = u_is_finest == ON ? step(t_front(at).g, 0.01) : step(-0.01, color.a);
            sum += known * color;
            count += known;
        }
    }
    return count > 0.0 ? sum / max(count, 1.0) : vec4(0.0, 0.0, 0.0, -1.0);
}

vec4 fx_fill(vec2 uv) {
    vec4 color = t_finer(uv);
    bool known = u_is_finest == ON ? t_front(uv).g < 0.5 : color.a > -0.01;
    return known ? color : max(t_coarser(uv), 0.0);
}
