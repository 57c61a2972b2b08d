// SPDX-License-Identifier: MIT
// Waves on a liquid, and the shimmer of hot air.

// Three waves, with these wave numbers across and up: their slope across and up, and their height.
vec3 waves_three(vec2 p, vec3 across, vec3 up, vec3 cycles) {
    vec3 angle = across * p.x + up * p.y - FX_TAU * cycles;
    vec3 rise = sin(angle + 0.5 * FX_PI);
    return vec3(dot(rise, across), dot(rise, up), dot(sin(angle), vec3(1.0)));
}

vec3 waves_cycles() {
    return vec3(fx_body_cycles(0.45), fx_body_cycles(0.62), fx_body_cycles(-0.53));
}

// The swell, which is large enough for a mesh to follow. Its height is within 1.
vec3 waves_swell(vec2 p) {
    vec3 crossing = waves_three(p, vec3(7.3, -4.1, 2.2), vec3(2.6, 7.9, -10.4), waves_cycles());
    float r = length(p) + 1e-4;
    float ring = 24.0 * r + 0.7 * crossing.z - FX_TAU * fx_body_cycles(0.9);
    return 0.24 * crossing + 0.2 * vec3(p * (24.0 * cos(ring) * min(1.0 / r, 6.0)), sin(ring));
}

// With finer waves, which the swell bends.
vec3 waves_all(vec2 p) {
    vec3 swell = waves_swell(p);
    vec3 chop = waves_three(p + 0.008 * swell.xy, vec3(21.0, -23.0, 3.0), vec3(14.0, 11.0, -29.0), 2.0 * waves_cycles().yzx);
    vec3 fine = waves_three(p + 0.0007 * chop.xy, vec3(53.0, -17.0, -43.0), vec3(-12.0, 57.0, -48.0), 3.0 * waves_cycles());
    return swell + 0.12 * chop + 0.03 * fine;
}

// Within 1. It rises.
vec2 waves_shimmer(vec2 p) {
    vec2 broad = waves_three(p, vec3(9.0, -7.0, 2.0), vec3(8.0, 11.0, 15.0), 2.0 * abs(waves_cycles())).xy / 30.0;
    vec2 fine = waves_three(p + 0.12 * broad, vec3(31.0, -24.0, 5.0), vec3(22.0, 33.0, 47.0), 5.0 * abs(waves_cycles())).xy / 90.0;
    return 0.5 * (broad + fine);
}
