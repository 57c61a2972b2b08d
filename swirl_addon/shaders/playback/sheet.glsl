// SPDX-License-Identifier: MIT
// From what a color sheet stores to linear, premultiplied color.

bool fx_sheet_blends_in_srgb() {
    return u_eight_bit == ON && u_blend_space == BLEND_SPACE_SRGB && u_alpha != ALPHA_ADDITIVE;
}

// A sample, in the space that the sheet is blended in.
vec4 fx_sheet_texel(vec4 texel) {
    if (fx_sheet_blends_in_srgb()) {
        return vec4(u_reads_srgb > 0.5 ? texel.rgb : fx_to_srgb(texel.rgb), texel.a);
    }
    return u_eight_bit == ON ? vec4(fx_read_srgb(texel.rgb), texel.a) : texel;
}

vec4 fx_sheet_premultiplied(vec4 texel) {
    if (u_alpha == ALPHA_STRAIGHT) {
        return vec4(texel.rgb * texel.a, texel.a);
    }
    return u_alpha == ALPHA_ADDITIVE ? vec4(texel.rgb, 0.0) : texel;
}

vec4 fx_sheet_light(vec4 blended) {
    return fx_sheet_blends_in_srgb() ? fx_from_srgb_blending(blended) : blended;
}
