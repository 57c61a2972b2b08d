// SPDX-License-Identifier: MIT
// Mist: a billowing tube round the rim, which shows only where it faces the eye, and so has no edge.
// u runs along the rim, and v round the tube from its inner side.

// Outward, and out of the plane.
vec2 mist_section(vec2 uv) {
    return -sin(FX_TAU * uv.y + vec2(0.5 * FX_PI, 0.0));
}

vec4 mist_anchor(vec2 uv, vec2 section, float room) {
    vec4 rim = EFFECT_loose_rim(fract(uv.x));
    vec3 drift = vec3(fx_body_cycles(0.3), fx_body_cycles(-0.45), fx_body_cycles(0.6));
    vec3 waves = sin(FX_TAU * (vec3(3.0, 5.0, 8.0) * uv.x + vec3(1.0, -1.0, 2.0) * uv.y - drift));
    float size = u_mist_size * EFFECT_thickness();
    float billow = size * (1.0 + dot(waves, vec3(0.12, 0.08, 0.03)));
    vec2 point = rim.xy + rim.zw * (billow * section.x + 0.5 * size);
    return vec4(point, body_off_wall(0.95 * billow * section.y, 1.2 * size, room), body_lag(0.4 * u_mist_size * (1.0 + section.x)));
}

// Its outer side rises.
vec4 mist_place(vec4 anchor, vec2 uv, vec2 section) {
    float on_top = max(-cos(FX_TAU * uv.x), 0.0);
    float rise = u_mist_rise * u_mist_size * EFFECT_thickness() * (0.5 + 0.5 * section.x) * (0.5 + on_top);
    return vec4(body_in_world(anchor.xyz) + vec3(0.0, 0.0, rise * body_unit()), 0.0);
}

// Where it reads the noise along the rim, how far out it lies, and how dense it is. It thins as it is
// drawn out behind a portal that moves.
vec3 mist_data(vec2 uv, vec2 section, vec3 carried) {
    float outward = 1.0 - abs(2.0 * uv.y - 1.0);
    float along = 3.0 * uv.x + 0.2 * section.y - u_mist_swirl * outward;
    float density = (1.0 - 0.25 * outward) * smoothstep(-0.15, 0.3, outward) / (1.0 + 0.06 * length(carried) / body_unit());
    return vec3(along, outward, density * EFFECT_rim_shown(uv.x, 0.02));
}

// Broad billows, and the finer noise that they bend.
vec2 mist_layers(vec2 at, float moved) {
    float broad = t_mist_noise(at * vec2(1.0, 0.3) - vec2(0.15 * u_mist_swirl, 0.14) * moved);
    return vec2(broad, t_mist_noise(at * vec2(5.0 / 3.0, 0.6) + broad * vec2(0.12, 0.35) - vec2(0.4 * u_mist_swirl, 0.42) * moved));
}

vec4 mist_color(vec3 data, float facing) {
    vec2 noise = mist_layers(data.xy, u_body_speed_phase.x - u_body_speed_phase.y);
    if (u_loop == ON) {
        vec2 incoming = mist_layers(data.xy, u_body_speed_phase.x - u_body_speed_phase.z);
        noise.x = fx_dissolve(noise.x, incoming.x, u_mist_noise_mean, u_loop_phase);
        noise.y = fx_dissolve(noise.y, incoming.y, u_mist_noise_mean, u_loop_phase);
    }
    float body = data.z * smoothstep(0.03, 0.95, facing);
    float veins = exp(-11.0 * abs(noise.y - u_mist_noise_mean));
    float veil = body * body * pow(max(1.5 * noise.x, FX_TINY), 1.5 + 4.0 * data.y) * (0.2 + 0.9 * veins) * exp(0.4 - 1.9 * data.y);
    // Where it thins, only the densest tongues are left.
    float tongues = 1.1 * fx_square(max(1.2 * noise.x + 1.9 * noise.y - 1.85 + 0.9 * body - 0.62 * data.y, 0.0)) * min(4.0 * body, 1.0) * (0.6 + 1.1 * veins);
    float density = mix(veil, tongues, u_mist_tongues);
    float heat = min(u_mist_heat * (0.6 - 0.3 * data.y + 0.9 * density), 1.0);
    float alpha = 1.0 - exp(-0.8 * u_mist_density * density);
    // Smoke fills the gaps between the tongues, so that they stand out against daylight.
    float smoke = 1.0 - exp(-u_mist_density * max(0.8 * density, (0.8 + 1.7 * u_mist_tongues) * veil));
    return vec4(EFFECT_glow(heat) * (alpha * max(u_strength, 1.0)), u_mist_smoke * smoke * min(3.0 * data.y, 1.0));
}
