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
// Where a frame is read to show the moment `ahead` of it. It is `zoom` times that moment's size.
vec2 fx_moved(vec2 uv, float frame, float ahead, float zoom) {
    return uv + (uv - 0.5) * (zoom - 1.0);
}

// [motion]
vec2 fx_motion_at(vec2 uv, float frame) {
    return fx_vectors(t_motion(fx_in_sheet(uv, frame, u_motion_texel)), u_motion_vectors).xy;
}

// `ahead` is in frames. The vector half way along follows a curved path better.
vec2 fx_moved(vec2 uv, float frame, float ahead, float zoom) {
    vec2 halfway = uv - 0.5 * ahead * fx_motion_at(uv, frame);
    return uv - ahead * fx_motion_at(halfway, frame);
}

// [flipbook]
vec4 fx_blended(vec2 uv, vec3 between, vec2 zoom) {
    vec4 before = fx_frame_color(fx_moved(uv, between.x, between.z, zoom.x), between.x);
    vec4 after = fx_frame_color(fx_moved(uv, between.y, between.z - 1.0, zoom.y), between.y);
    return mix(before, after, between.z);
}

// A game opens and closes at any moment of the loop, so it fades by u_edge_share into those clips.
vec4 fx_played(vec2 uv) {
    vec4 edge = fx_blended(uv, fx_between(u_edge_frame), u_growth.zw);
    vec4 blended = mix(fx_blended(uv, fx_between(u_frame), u_growth.xy), edge, u_edge_share);
    return fx_shown(fx_sheet_light(blended));
}

vec4 fx_flipbook(vec2 uv) {
    return fx_written(fx_played(uv));
}

// Other maps are read from whichever clip shows most.
vec3 fx_main_between() {
    return fx_between(mix(u_frame, u_edge_frame, step(0.5, u_edge_share)));
}

// Where the frame before is read, and the frame after.
vec4 fx_main_places(vec2 uv) {
    vec3 between = fx_main_between();
    vec4 zoom = mix(u_growth.xyxy, u_growth.zwzw, step(0.5, u_edge_share));
    return vec4(fx_moved(uv, between.x, between.z, zoom.x), fx_moved(uv, between.y, between.z - 1.0, zoom.y));
}

// The same two places in a sheet.
vec4 fx_main_taps(vec2 uv, vec2 texel) {
    vec3 between = fx_main_between();
    vec4 places = fx_main_places(uv);
    return vec4(fx_in_sheet(places.xy, between.x, texel), fx_in_sheet(places.zw, between.y, texel));
}

// [depth]
// How far in front of the quad a pixel stands: in the quad's widths, and then further in meters.
// The map holds the middle of smoke, so that is where half of the soft fade is over.
vec4 fx_relief(vec2 uv) {
    vec4 taps = fx_main_taps(uv, u_depth_texel);
    vec4 texel = mix(t_depth_map(taps.xy), t_depth_map(taps.zw), fx_main_between().z);
    return vec4(fx_vectors(texel, u_depth_vectors).x / u_cell_meters, 0.5 * u_soft_fade, 0.0, 0.0);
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
