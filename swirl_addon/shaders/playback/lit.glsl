// SPDX-License-Identifier: MIT
// Lights a sheet through its six-way map. All light here is linear and premultiplied.

// [frames]
// Under a sun to the right, above and behind, and then the alpha.
vec4 fx_lit_positive(vec2 uv) {
    vec4 taps = fx_main_taps(uv, u_six_way_positive_texel);
    vec4 texel = mix(t_six_way_positive(taps.xy), t_six_way_positive(taps.zw), fx_main_between().z);
    return vec4(texel.rgb * u_six_way_positive_strength, texel.a);
}

// Under a sun to the left, below and in front, and then how much it glows.
vec4 fx_lit_negative(vec2 uv) {
    vec4 taps = fx_main_taps(uv, u_six_way_negative_texel);
    vec4 texel = mix(t_six_way_negative(taps.xy), t_six_way_negative(taps.zw), fx_main_between().z);
    return vec4(texel.rgb * u_six_way_negative_strength, texel.a);
}

vec3 fx_lit_hue(vec2 uv) {
    vec4 taps = fx_main_taps(uv, u_six_way_tint_texel);
    return mix(t_six_way_tint(taps.xy), t_six_way_tint(taps.zw), fx_main_between().z).rgb;
}

// [own_glow]
vec3 fx_lit_glow(vec2 uv) {
    return u_six_way_negative_emission * fx_lit_negative(uv).a;
}

// [emission_map]
vec3 fx_lit_glow(vec2 uv) {
    vec4 taps = fx_main_taps(uv, u_emission_texel);
    vec3 before = t_emission(taps.xy).rgb;
    vec3 after = t_emission(taps.zw).rgb;
    if (u_eight_bit == ON) {
        before = fx_read_srgb(before);
        after = fx_read_srgb(after);
    }
    return mix(before, after, fx_main_between().z) * u_emission_strength;
}

// [player]
// With a sun of its own, where an engine gives a shader no lights.
vec4 fx_lit(vec2 uv) {
    vec4 positive = fx_lit_positive(uv);
    vec3 negative = fx_lit_negative(uv).rgb;
    vec3 way = u_sun_direction * vec3(1.0, 1.0, -1.0) / max(length(u_sun_direction), FX_TINY);
    // Along each axis, a parabola goes through the light from both its sides. It follows the shadows
    // of thick smoke better than a blend of the three sides that face the sun.
    float direct = max(0.5 * dot(way, (way + 1.0) * positive.rgb + (way - 1.0) * negative), 0.0);
    // An even sky is six suns, each of a sixth of the sphere over pi.
    float ambient = dot(positive.rgb + negative, vec3(2.0 / 3.0));
    vec3 light = fx_lit_hue(uv) * (u_sun_color * direct + u_ambient_color * ambient);
    return fx_written(fx_shown(vec4(light + fx_lit_glow(uv) * u_glow, positive.a)));
}

// An engine that has lights adds them to this, each through the two sheets and times fx_lit_tint.
vec4 fx_lit_dark(vec2 uv) {
    vec4 dark = fx_shown(vec4(fx_lit_glow(uv) * u_glow, fx_lit_positive(uv).a));
    return vec4(dark.rgb * u_modulate.rgb, dark.a) * u_modulate.a;
}

vec4 fx_lit_tint(vec2 uv) {
    return vec4(fx_shown(vec4(fx_lit_hue(uv), 0.0)).rgb * u_modulate.rgb * u_modulate.a, 1.0);
}
