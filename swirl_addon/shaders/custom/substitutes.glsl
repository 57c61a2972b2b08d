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

// [filter]
// cache/filters.py describes these layers. GRID, COUNT, LEVELS and WRITTEN are filled in.
vec4 fx_filter_layer(vec2 uv, float index) {
    vec2 grid = vec2(GRID);
    float row = floor((index + 0.5) / grid.x);
    return t_fx_frames((uv + vec2(index - row * grid.x, row)) / grid) - vec4(0.0, 0.0, 0.0, WRITTEN);
}

vec4 fx_filtered(vec2 uv) {
    float levels[COUNT] = float[COUNT](LEVELS);
    vec4 offset = fx_filter_layer(uv, 0.0);
    vec4 seen = fx_read_picture(uv + offset.xy + offset.zw);
    vec4 darkest = fx_filter_layer(uv, 1.0);
    vec4 below = darkest;
    vec3 rgb = seen.rgb + darkest.rgb;
    for (int i = 1; i < COUNT; i++) {
        vec4 above = fx_filter_layer(uv, float(i + 1));
        vec3 share = max((seen.rgb - levels[i - 1]) / (levels[i] - levels[i - 1]), 0.0);
        rgb += (above.rgb - below.rgb) * (i == COUNT - 1 ? share : min(share, 1.0));
        below = above;
    }
    // Only the zeros that stand for a missing file lack the alpha that a middle layer was given.
    if (abs(fx_filter_layer(uv, 4.0).a / WRITTEN + 1.0) < 0.01) {
        return vec4(1.0, 0.0, 1.0, 1.0);
    }
    float alpha = max(seen.a + mix(darkest.a, below.a, seen.a), 0.0);
    return vec4(fx_from_srgb(max(rgb, 0.0)) * alpha, alpha);
}

// [noting]
// This goes in front of a filter, and notes the first and the last place that it reads.
vec4 fx_places = vec4(0.0);
bool fx_has_read = false;
vec4 fx_noted_picture(vec2 uv) {
    fx_places = vec4(fx_has_read ? fx_places.xy : uv, uv);
    fx_has_read = true;
    return t_picture(uv);
}
#define t_picture fx_noted_picture

// [places]
vec4 fx_places_read(vec2 uv) {
    fx_places = uv.xyxy;
    fx_custom(uv);
    return fx_places;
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
