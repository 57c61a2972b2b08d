// SPDX-License-Identifier: MIT
// Bends what is behind a surface by the distortion map, and lays fx_played over that.

vec2 fx_bend_at(vec2 uv, float frame) {
    return fx_vectors(t_distortion(fx_in_sheet(uv, frame, u_distortion_texel)), u_distortion_vectors).xy;
}

vec2 fx_bend_between(vec2 uv, vec3 between) {
    return mix(fx_bend_at(uv, between.x), fx_bend_at(uv, between.y), between.z);
}

// In cells.
vec2 fx_bend(vec2 uv) {
    vec2 edge = fx_bend_between(uv, fx_between(u_edge_frame));
    return mix(fx_bend_between(uv, fx_between(u_frame)), edge, u_edge_share) * u_distortion;
}

// The screen UV of the point that lies `offset` further along the surface, however that is turned.
vec2 fx_along_surface(vec2 offset) {
    vec4 steps = u_uv_steps;
    float area = steps.x * steps.w - steps.y * steps.z;
    vec2 pixels = vec2(offset.x * steps.w - offset.y * steps.z, offset.y * steps.x - offset.x * steps.y)
        / (abs(area) < 1e-20 ? 1e-20 : area);
    vec2 source = u_screen_uv + pixels.x * u_screen_steps.xy + pixels.y * u_screen_steps.zw;
    return 1.0 - abs(1.0 - mod(source, 2.0));
}

vec2 fx_bent_uv(vec2 uv) {
    return fx_along_surface(fx_bend(uv));
}

// Clear where nothing bends, so that what the screen's copy lacks stays in sight.
vec4 fx_distortion(vec2 uv) {
    vec2 offset = fx_bend(uv);
    vec4 behind = fx_read_screen(t_screen(fx_along_surface(offset))) * step(1e-4, length(offset));
    vec2 closer = (uv - 0.5) * u_zoom;
    float is_within = step(max(abs(closer.x), abs(closer.y)), 0.5);
    vec4 color = u_is_sprite == ON ? fx_played(closer + 0.5) * is_within : vec4(0.0);
    return fx_written(color + (1.0 - color.a) * behind);
}
