// SPDX-License-Identifier: MIT
// The ways that a GPU reads the texture KEY. The first have no mips, like Cycles and numpy.

// [noise]
// Each texel holds four neighbors: not every Blender can repeat a texture made from data, and one
// fetch is faster than a software filter.
float t_KEY(vec2 uv) {
    vec2 at = fract(uv) * vec2(textureSize(s_KEY, 0) - 1) + 0.5;
    vec4 corners = texelFetch(s_KEY, ivec2(at), 0);
    vec2 rows = mix(corners.xz, corners.yw, fract(at.x));
    return mix(rows.x, rows.y, fract(at.y));
}
float t_KEY_seamless(vec2 uv, vec2 other, float use_other) { return t_KEY(uv); }

// [image]
// Less the jitter, so that supersampling leaves an undistorted image sharp.
vec4 t_KEY(vec2 uv) { return textureLod(s_KEY, uv - fx_jitter, 0.0); }

// [data]
vec4 t_KEY(vec2 uv) { return textureLod(s_KEY, uv, 0.0); }

// [aligned]
vec4 t_KEY(vec2 uv) {
    ivec2 size = textureSize(s_KEY, 0);
    return texelFetch(s_KEY, clamp(ivec2(uv * vec2(size)), ivec2(0), size - 1), 0);
}

// [texels]
vec4 t_KEY(vec2 at) { return texelFetch(s_KEY, ivec2(at), 0); }
vec4 t_KEY_linear(vec2 uv) { return textureLod(s_KEY, uv, 0.0); }
vec4 t_KEY_mipped(vec2 uv, float mip, bool is_bias) { return is_bias ? texture(s_KEY, uv, mip) : textureLod(s_KEY, uv, mip); }

// [frame]
// Past the capture, which happens only when the camera's frame is zoomed past the region, a mirror
// image is the least conspicuous guess.
vec4 t_KEY(vec2 uv) {
    return textureLod(s_KEY, 1.0 - abs(1.0 - abs(uv * fx_to_capture.xy + fx_to_capture.zw)), 0.0);
}

// [blender_noise]
// Blender's own textures repeat, and have mips for FX_READ to use or not. A seam takes two samples,
// since Mesa's anisotropic filter draws a line even when it is given gradients.
float t_KEY(vec2 uv) {
    return dot(FX_READ(s_KEY, fx_in_file(uv, u_KEY_storage)).rgb, vec3(1.0 / 3.0));
}
float t_KEY_seamless(vec2 uv, vec2 other, float use_other) {
    return mix(t_KEY(uv), t_KEY(other), use_other);
}

// [blender_image]
vec4 t_KEY(vec2 uv) {
    vec2 edge = 0.5 / vec2(textureSize(s_KEY, 0));
    vec4 color = FX_READ(s_KEY, clamp(fx_in_file(uv, u_KEY_storage), edge, 1.0 - edge));
    return vec4(color.rgb * mix(1.0, color.a, u_KEY_storage.w), color.a);
}


// [strip]
vec4 t_KEY(vec2 uv) { return texelFetch(s_KEY, ivec2(int(uv.x * float(textureSize(s_KEY, 0).x)), 0), 0); }
