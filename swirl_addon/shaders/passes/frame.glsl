// SPDX-License-Identifier: MIT
// A screen effect over a frame that has something in front of it.

vec4 fx_frame(vec2 uv) {
    return fx_composite(uv, t_original(uv), t_picture(uv), t_front(uv).r);
}
