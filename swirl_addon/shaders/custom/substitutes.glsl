// SPDX-License-Identifier: MIT
// What a render shows in place of a user's shader. fx_baked is linear and premultiplied.

// [sheet]
// The grid is columns, rows, and the light that white stands for. Cells run from the top left.
vec4 fx_baked(vec2 uv) {
    float row = floor((u_sheet_cell + 0.5) / u_sheet_grid.x);
    vec2 corner = vec2(u_sheet_cell - row * u_sheet_grid.x, u_sheet_grid.y - 1.0 - row);
    vec2 inside = clamp(uv, u_sheet_edge, 1.0 - u_sheet_edge);
    vec4 texel = t_swirl_baked((corner + inside) / u_sheet_grid.xy);
    return vec4(fx_from_srgb(texel.rgb) * u_sheet_grid.z, texel.a);
}

// [frames]
vec4 fx_baked(vec2 uv) {
    return t_fx_frames(uv);
}

// [none]
vec4 fx_baked(vec2 uv) {
    return vec4(0.0);
}

// [material]
vec4 fx_stand_in_color(vec2 uv) {
    return fx_baked(uv);
}

// [screen]
vec4 fx_stand_in_color(vec2 uv) {
    vec4 color = fx_baked(uv);
    return color + t_picture(uv) * (1.0 - color.a);
}
