// SPDX-License-Identifier: MIT
// An effect as an engine draws it.

// [read_image]
vec4 fx_KEY_at(vec2 at) {
    return fx_read_image(t_KEY_stored(at)) * vec4(vec3(FX_KEY_GAIN), 1.0);
}

// [read_far_side]
vec4 fx_KEY_at(vec2 at) {
    vec4 color = fx_read_image(t_KEY_stored(at));
    return vec4(fx_recolored(color.rgb * FX_KEY_GAIN, -1.0), color.a);
}

// [read_screen]
vec4 fx_KEY_at(vec2 at) {
    return fx_scenery(t_screen(at));
}

// [screen]
// Clear outside its extent, so that several can share a frame.
vec4 fx_live_screen(vec2 uv) {
    bool inside = u_view_scale > 0.0 && length(fx_offset(uv)) < EFFECT_extent().x;
    return fx_written(inside ? fx_shown(vec4(EFFECT_color(uv).rgb, 1.0)) : vec4(0.0));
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

vec3 fx_finished(vec3 emission) {
    return fx_tonemapped(max(fx_recolored(emission * u_exposure_gain, 1.0), 0.0));
}

vec4 fx_live_material(vec2 uv) {
    vec4 color = EFFECT_color(uv);
    if (u_blend == BLEND_MULTIPLY) {
        vec3 through = fx_transmitted(vec4(max(fx_recolored(color.rgb, 1.0), 0.0), color.a));
        return fx_written_factor(mix(vec3(1.0), through, fx_clear_air()));
    }
    vec4 covering = fx_premultiplied(color, 1.0);
    return fx_written(fx_fogged(vec4(fx_finished(covering.rgb), covering.a)));
}
// [linked]
// The texture `exit` is what the eye would see through the whole quad.
vec4 fx_live_linked(vec2 uv) {
    vec4 covering = fx_premultiplied(EFFECT_color(uv), 1.0);
    vec4 window = EFFECT_window(uv);
    vec2 at = uv + window.xy / (EFFECT_offset(vec2(1.0)) - EFFECT_offset(vec2(0.0)));
    vec3 far = fx_read_srgb(t_exit(vec2(u_slope.z < -0.5 ? 1.0 - at.x : at.x, at.y)).rgb);
    return fx_written(fx_fogged(vec4(fx_finished(covering.rgb) + far * window.z, covering.a)));
}
