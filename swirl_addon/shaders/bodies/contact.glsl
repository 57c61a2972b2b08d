// SPDX-License-Identifier: MIT
// A bright line where objects cross the surface, and ripples that run out from it.

const float CONTACT_REACH = 0.7;  // of the ripples

// The distance to the nearest object, the pattern there, and how much of it shows.
vec3 contact_data(vec2 uv, float touch) {
    float shown = EFFECT_mask(uv) * min(u_strength, 1.0) * max(1.0 - touch / CONTACT_REACH, 0.0);
    return vec3(touch, EFFECT_layer_values(uv).x - u_noise_mean, shown);
}

vec4 contact_color(vec3 data, float facing) {
    float line = exp(-data.x * (80.0 - 70.0 * clamp(data.y, -0.4, 0.4)));
    float wave = sin(48.0 * sqrt(data.x + 0.03) + 1.2 * data.y - FX_TAU * fx_body_cycles(1.3));
    float ripple = u_contact_ripples * data.z * data.z;
    float crest = ripple * pow(0.5 + 0.499 * wave, 10.0);
    vec3 light = EFFECT_glow(1.0) * (3.0 * line * data.z) + EFFECT_glow(0.5 + 0.4 * data.z) * crest;
    return vec4(light * u_contact_brightness, min(1.6 * ripple, 0.8) * (0.5 - 0.5 * wave));
}
