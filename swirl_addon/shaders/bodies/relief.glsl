// SPDX-License-Identifier: MIT
// The portal's own surface, out of its plane: the throat, a liquid's waves, and its plume.

vec4 relief_anchor(vec2 uv, float room) {
    return vec4(EFFECT_relief(uv, room), 0.0);
}

vec4 relief_place(vec4 anchor) {
    return vec4(body_in_world(anchor.xyz), 0.0);
}

vec3 relief_at_rest(vec2 uv) {
    return body_in_world(vec3(EFFECT_offset(uv), 0.0));
}
