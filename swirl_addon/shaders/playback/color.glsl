// SPDX-License-Identifier: MIT
// Between linear, premultiplied color and what an engine's textures and screen hold.

const float FX_GRAY = 0.2;

float fx_darkest(vec3 rgb) {
    return min(rgb.r, min(rgb.g, rgb.b));
}

// Blended after encoding, this looks as `color` does in linear light: exactly over black, and in
// its darkest channel over gray.
vec4 fx_for_srgb_blending(vec4 color) {
    float darkest = fx_darkest(color.rgb);
    vec3 over = fx_to_srgb(vec3(darkest, darkest + FX_GRAY * (1.0 - color.a), FX_GRAY));
    return vec4(fx_to_srgb(color.rgb), 1.0 - (over.y - over.x) / over.z);
}

// The inverse.
vec4 fx_from_srgb_blending(vec4 color) {
    float darkest = fx_darkest(color.rgb);
    float gray = fx_to_srgb(vec3(FX_GRAY)).x;
    vec3 over = fx_from_srgb(vec3(darkest, darkest + gray * (1.0 - color.a), 0.0));
    return vec4(fx_from_srgb(color.rgb), 1.0 - (over.y - over.x) / FX_GRAY);
}

vec3 fx_read_srgb(vec3 rgb) {
    return u_reads_srgb > 0.5 ? fx_from_srgb(rgb) : rgb;
}

vec4 fx_read_image(vec4 texel) {
    return vec4(fx_read_srgb(texel.rgb) * texel.a, texel.a);
}

vec4 fx_read_screen(vec4 texel) {
    return vec4(u_writes_srgb > 0.5 ? fx_from_srgb(texel.rgb) : texel.rgb, 1.0);
}

vec4 fx_written(vec4 color) {
    vec4 emission = vec4(max(color.rgb, 0.0), color.a);
    vec4 stored = u_writes_srgb > 0.5 ? fx_for_srgb_blending(emission) : emission;
    return vec4(stored.rgb * u_modulate.rgb, clamp(stored.a, 0.0, 1.0)) * u_modulate.a;
}

vec4 fx_written_factor(vec3 factor) {
    vec3 stored = u_writes_srgb > 0.5 ? fx_to_srgb(factor) : factor;
    return vec4(mix(vec3(1.0), stored * u_modulate.rgb, u_modulate.a), 1.0);
}
