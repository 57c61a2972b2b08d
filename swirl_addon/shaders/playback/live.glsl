// SPDX-License-Identifier: MIT
// An effect as an engine draws it.

// [read_image]
vec4 fx_KEY_at(vec2 at) {
    return fx_read_image(t_KEY_stored(at)) * vec4(vec3(FX_KEY_GAIN), 1.0);
}

// [read_screen]
vec4 fx_KEY_at(vec2 at) {
    return fx_read_screen(t_screen(at));
}

// [screen]
// Clear outside its extent, so that several can share a frame.
vec4 fx_live_screen(vec2 uv) {
    bool inside = u_view_scale > 0.0 && length(fx_offset(uv)) < EFFECT_extent().x;
    return fx_written(inside ? vec4(EFFECT_color(uv).rgb, 1.0) : vec4(0.0));
}

// [gradual]
vec4 fx_live_gradual(vec2 uv) {
    return fx_live_screen(uv) * (1.0 - depth_front(depth_own(uv)));
}
// [material]
vec3 fx_tonemapped(vec3 emission) {
    if (u_tonemap == TONEMAP_NONE) {
        return emission;
    }
    vec3 mapped = u_tonemap == TONEMAP_SOFT ? fx_tonemap_soft(emission) : fx_tonemap_aces(emission);
    return mix(emission, mapped, u_tone_map);
}

vec4 fx_live_material(vec2 uv) {
    vec4 color = EFFECT_color(uv);
    if (u_blend == BLEND_MULTIPLY) {
        return fx_written_factor(fx_transmitted(color));
    }
    vec4 covering = fx_premultiplied(color, 1.0);
    return fx_written(vec4(fx_tonemapped(covering.rgb * u_exposure_gain), covering.a));
}
