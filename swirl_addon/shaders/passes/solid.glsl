// SPDX-License-Identifier: MIT
// A material as Solid view shows it, over its dark gray. Solid view has no tone map, so glow gets
// one here, while an image keeps its own colors.

// [surface]
vec4 fx_solid_surface(vec2 uv) {
    vec4 color = fx_premultiplied(EFFECT_color(uv), 0.06);
    return vec4(u_shows_image == ON ? color.rgb : fx_tonemap_soft(color.rgb), color.a);
}

// [body]
vec4 fx_solid_body(vec3 data, float facing) {
    vec4 color = BODY_color(data, facing);
    return vec4(fx_tonemap_soft(color.rgb), color.a);
}
