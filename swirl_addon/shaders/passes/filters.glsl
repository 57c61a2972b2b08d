// SPDX-License-Identifier: MIT
// Low-resolution passes of a bake. u_step is the distance between taps, in UV.

vec4 fx_box(vec2 uv) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            sum += t_source(uv + (vec2(float(i), float(j)) - 1.5) * u_step);
        }
    }
    return sum / 16.0;
}

// The mean of five taps along u_step.
vec4 fx_line(vec2 uv) {
    vec4 near = t_source(uv - u_step) + t_source(uv) + t_source(uv + u_step);
    return (near + t_source(uv - 2.0 * u_step) + t_source(uv + 2.0 * u_step)) / 5.0;
}

// What is bright enough to bloom.
vec4 fx_highlights(vec2 uv) {
    vec3 emission = max(fx_box(uv).rgb, 0.0) * u_gain;
    return vec4(emission * smoothstep(0.2, 1.2, fx_brightest(emission)), 0.0);
}

// A narrow bell on a wide one, along u_step.
vec4 fx_blur(vec2 uv) {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int i = 0; i < 17; i++) {
        float along = float(i) - 8.0;
        float weight = exp(-along * along / 3.0) + 0.35 * exp(-along * along / 24.0);
        sum += weight * t_source(uv + along * u_step);
        total += weight;
    }
    return sum / total;
}

// The straight color of whatever is nearest, for texels that have none of their own.
vec4 fx_spread(vec2 uv) {
    vec4 sum = t_source(uv);
    for (int i = 0; i < 4; i++) {
        float ring = pow(2.5, float(i));
        for (int j = 0; j < 6; j++) {
            float angle = (float(j) + 0.5 * float(i)) * FX_TAU / 6.0;
            sum += t_source(uv + ring * vec2(cos(angle), sin(angle)) * u_step) / pow(ring, 3.0);
        }
    }
    return vec4(sum.rgb / max(max(sum.a, fx_brightest(sum.rgb)), 1e-12), 1.0);
}

vec4 fx_gained(vec2 uv) {
    return t_source(uv) * u_gain;
}

// Adds a frame, times u_gain, to the sum of those before it, times u_step.x.
vec4 fx_added(vec2 uv) {
    return t_source(uv) * u_gain + (u_step.x > 0.0 ? t_sum(uv) : vec4(0.0));
}
