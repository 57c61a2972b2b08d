// SPDX-License-Identifier: MIT
// Moves each layer of two frames to the moment between them, then shades the result.

vec4 fx_layer_motion_at(vec2 uv, float frame) {
    return fx_vectors(t_layer_motion(fx_in_sheet(uv, frame, u_layer_motion_texel)), u_layer_motion_vectors);
}

// `ahead` is in frames. The vector half way along follows a curved path better.
vec2 fx_moved_layers(vec2 uv, float frame, float ahead) {
    vec4 halfway = uv.xyxy - 0.5 * ahead * fx_layer_motion_at(uv, frame);
    vec2 first = uv - ahead * fx_layer_motion_at(halfway.xy, frame).xy;
    vec2 second = uv - ahead * fx_layer_motion_at(halfway.zw, frame).zw;
    return vec2(
        t_layers(fx_in_sheet(first, frame, u_layers_texel)).r,
        t_layers(fx_in_sheet(second, frame, u_layers_texel)).g);
}

// Premultiplied.
vec4 fx_play_layers(vec2 uv) {
    vec3 between = fx_between(u_frame);
    vec2 before = fx_moved_layers(uv, between.x, between.z);
    vec2 layers = mix(before, fx_moved_layers(uv, between.y, between.z - 1.0), between.z);
    vec2 inner = (uv - 0.5) * u_cell_scale + 0.5;
    vec4 color = max(fx_premultiplied(EFFECT_from_layers(inner, layers), 1.0), 0.0);
    return fx_written(fx_shown(vec4(fx_graded(color.rgb * u_gain), min(color.a, 1.0))));
}
