// SPDX-License-Identifier: MIT
// From scene light to what a display shows.

// Leaves the darks alone and rolls each channel off towards 1, so that hot cores turn white.
vec3 fx_tonemap_soft(vec3 rgb) {
    vec3 over = max(rgb - 0.4, 0.0) / 0.6;
    return min(rgb, 0.4) + 0.6 * over / (1.0 + over);
}

// Krzysztof Narkowicz's fit of the ACES curve.
vec3 fx_tonemap_aces(vec3 rgb) {
    vec3 x = 0.6 * rgb;
    return min(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 1.0);
}

vec3 fx_to_srgb(vec3 rgb) {
    vec3 curve = 1.055 * pow(max(rgb, 0.003), vec3(1.0 / 2.4)) - 0.055;
    return mix(12.92 * rgb, curve, step(0.0031308, rgb));
}

vec3 fx_from_srgb(vec3 rgb) {
    vec3 curve = pow((max(rgb, 0.04) + 0.055) / 1.055, vec3(2.4));
    return mix(rgb / 12.92, curve, step(0.04045, rgb));
}
