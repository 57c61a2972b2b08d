// SPDX-License-Identifier: MIT
// A bake's tone map and encoding.

vec3 fx_graded(vec3 emission) {
    if (u_eight_bit == OFF) {
        return min(emission, 65000.0);
    }
    if (u_tonemap == TONEMAP_SOFT) {
        return fx_tonemap_soft(emission);
    }
    return u_tonemap == TONEMAP_ACES ? fx_tonemap_aces(emission) : min(emission, 1.0);
}

vec3 fx_encoded(vec3 rgb) {
    return u_eight_bit == ON ? fx_to_srgb(rgb) : rgb;
}

// Premultiplied after encoding: the covered part is encoded as a straight color, and the glow
// above it adds what it would add over black.
vec3 fx_premultiplied_encoded(vec3 emission, float alpha) {
    vec3 covered = min(emission, alpha);
    vec3 body = fx_to_srgb(covered / max(alpha, FX_TINY)) * alpha;
    return min(body + fx_to_srgb(emission) - fx_to_srgb(covered), 1.0);
}
