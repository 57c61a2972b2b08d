// SPDX-License-Identifier: MIT
// Haze: a clear sheet behind the rim, which bends the view. There is one for each side.

const float HAZE_REACH = 1.7;

vec2 haze_point(vec2 uv, float index) {
    return (uv - 0.5) * vec2(2.0 - 4.0 * index, 2.0) * HAZE_REACH;
}

vec4 haze_anchor(vec2 point, float index, float room) {
    float behind = min(0.25 * EFFECT_size(), 0.5 * room) + 0.003;
    return vec4(point * EFFECT_size(), behind * (2.0 * index - 1.0), 0.0);
}

// Cycles renders two sheets in one plane black, so portals side by side each have theirs elsewhere.
vec4 haze_place(vec4 anchor) {
    float share = 1.0 - 0.2 * fract(dot(u_frame_center, vec3(0.3713, 0.6131, 0.2357)));
    return vec4(body_in_world(anchor.xyz * vec3(1.0, 1.0, share)), 0.0);
}

vec3 haze_data(vec2 point) {
    return vec3(point, EFFECT_haze_weight(point));
}

vec4 haze_optics(vec3 data) {
    return vec4(EFFECT_shimmer(data.xy) * data.z, 0.0, 1.0);
}

vec4 haze_color(vec3 data, float facing) {
    return vec4(0.0);
}
