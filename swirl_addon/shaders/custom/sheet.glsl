// SPDX-License-Identifier: MIT
// What a render shows of a shader that is too rich for nodes: its baked frames, or nothing.

vec4 fx_baked(vec2 uv, float frame) {
    if (FX_CELLS == 0.0) {
        return vec4(0.0);
    }
    float cell = mod(floor(frame - FX_FIRST + 0.001) + 0.5, FX_CELLS);
    vec2 corner = vec2(floor(mod(cell, FX_COLUMNS)), FX_ROWS - 1.0 - floor(cell / FX_COLUMNS));
    vec2 edge = 0.5 / vec2(FX_WIDTH, FX_HEIGHT);
    return t_sheet((corner + clamp(uv, edge, 1.0 - edge)) / vec2(FX_COLUMNS, FX_ROWS));
}

vec3 emission(vec2 uv, float frame) {
    return fx_baked(uv, frame).rgb;
}

float alpha(vec2 uv, float frame) {
    return fx_baked(uv, frame).a;
}

vec3 transparency(vec2 uv, float frame) {
    return vec3(1.0 - alpha(uv, frame));
}
