// SPDX-License-Identifier: MIT
// An effect as the cells of a flipbook hold it.

// [sprite]
vec4 fx_sprite(vec2 uv) {
    return fx_premultiplied(EFFECT_color(uv), 1.0);
}

// [layers]
// What the effect reads, before it is shaded.
vec4 fx_layers(vec2 uv) {
    return vec4(EFFECT_layer_values((uv - 0.5) * u_cell_scale + 0.5), 0.0, 1.0);
}

// [distortion]
// How far from itself each pixel of a cell reads the scene, in cells.
vec4 fx_distortion(vec2 uv) {
    vec2 inner = (uv - 0.5) * u_cell_scale + 0.5;
    vec2 offset = (EFFECT_source(inner) - inner) / u_cell_scale;
    if (u_fades_at_edge == ON) {
        // An effect with no end would show its cell as a square.
        vec2 kept = smoothstep(0.01, 0.15, min(inner, 1.0 - inner));
        offset *= kept.x * kept.y;
    }
    return vec4(clamp(offset, -4.0, 4.0), 0.0, 0.0);
}

// [bodies]
// Their light covers no more than the effect's own glow does.
vec4 fx_sprite_with_bodies(vec2 uv) {
    vec4 bodies = t_bodies(uv);
    vec4 behind = mix(fx_sprite(uv), vec4(0.0, 0.0, 0.0, 1.0), bodies.a);
    return vec4(behind.rgb + bodies.rgb, max(behind.a, fx_premultiplied(vec4(bodies.rgb, 0.0), 1.0).a));
}
