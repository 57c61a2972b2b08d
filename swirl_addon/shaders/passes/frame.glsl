// SPDX-License-Identifier: MIT
// A screen effect over a frame that has something in front of it.
// [painted_out]
vec4 fx_frame(vec2 uv) {
    return fx_composite(uv, t_original(uv), t_picture(uv), t_front(uv).r);
}
// [gradual]
vec4 fx_frame(vec2 uv) {
    return fx_composite(uv, t_picture(uv), vec4(0.0), depth_front(depth_own(uv)));
}
