// SPDX-License-Identifier: MIT
// Plays a color sheet. fx_blended gives the moment between two frames, premultiplied.

// [read]
vec4 fx_shaded(vec4 texel) {
    return fx_sheet_premultiplied(fx_sheet_texel(texel));
}

vec4 fx_frame_color(vec2 uv, float frame) {
    return fx_shaded(t_color(fx_in_sheet(uv, frame, u_color_texel)));
}
// [read_gray]
vec4 fx_shaded(vec4 texel) {
    float gray = dot(texel, 1.0 - min(abs(vec4(0.0, 1.0, 2.0, 3.0) - u_channel), 1.0));
    vec4 color = t_strip(vec2((gray * 255.0 + 0.5) / 256.0, 0.5));
    return vec4(fx_read_srgb(color.rgb) * pow(max(u_intensity, 1e-3), gray), color.a);
}

vec4 fx_frame_color(vec2 uv, float frame) {
    return fx_shaded(t_gray(fx_in_sheet(uv, frame, u_gray_texel)));
}

// [cross_fade]
vec4 fx_blended(vec2 uv, vec3 between) {
    return mix(fx_frame_color(uv, between.x), fx_frame_color(uv, between.y), between.z);
}

// [motion]
vec2 fx_motion_at(vec2 uv, float frame) {
    return fx_vectors(t_motion(fx_in_sheet(uv, frame, u_motion_texel)), u_motion_vectors).xy;
}

// `ahead` is in frames. The vector half way along follows a curved path better.
vec4 fx_moved(vec2 uv, float frame, float ahead) {
    vec2 halfway = uv - 0.5 * ahead * fx_motion_at(uv, frame);
    return fx_frame_color(uv - ahead * fx_motion_at(halfway, frame), frame);
}

vec4 fx_blended(vec2 uv, vec3 between) {
    vec4 before = fx_moved(uv, between.x, between.z);
    return mix(before, fx_moved(uv, between.y, between.z - 1.0), between.z);
}

// [flipbook]
// A game opens and closes at any moment of the loop, so it fades by u_edge_share into those clips.
vec4 fx_played(vec2 uv) {
    vec4 blended = mix(fx_blended(uv, fx_between(u_frame)), fx_blended(uv, fx_between(u_edge_frame)), u_edge_share);
    return fx_shown(fx_sheet_light(blended));
}

vec4 fx_flipbook(vec2 uv) {
    return fx_written(fx_played(uv));
}

// [sprite]
vec4 fx_sprite(vec2 uv) {
    return fx_written(fx_sheet_light(fx_shaded(u_texel)));
}

// [levels]
// What a sprite shows for each gray, across, and each alpha, up.
vec4 fx_levels(vec2 uv) {
    vec4 texel = floor(uv.xxxy * 256.0) / 255.0;
    return fx_written(fx_sheet_light(fx_sheet_premultiplied(fx_sheet_texel(texel))));
}
