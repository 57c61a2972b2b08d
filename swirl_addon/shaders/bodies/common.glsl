// SPDX-License-Identifier: MIT
// What every body shares. model/bodies/base.py describes their functions and arguments.
// A body measures in the effect's own units, with z out of its plane. The world's z is up.

vec2 body_span() {
    return EFFECT_offset(vec2(1.0)) - EFFECT_offset(vec2(0.0));
}

// One of the effect's units, in the world.
float body_unit() {
    return min(length(u_frame_u) / body_span().x, length(u_frame_v) / body_span().y);
}

vec3 body_normal() {
    vec3 normal = cross(u_frame_u, u_frame_v);
    return normal * (body_unit() / max(length(normal), 1e-12));
}

vec3 body_direction(vec3 way) {
    vec2 along = way.xy / body_span();
    return along.x * u_frame_u + along.y * u_frame_v + way.z * body_normal();
}

vec3 body_in_world(vec3 p) {
    return u_frame_center + body_direction(p - vec3(EFFECT_offset(vec2(0.5)), 0.0));
}

// Squeezes what lies behind the plane, down to `deepest`, into the room before a wall.
float body_off_wall(float z, float deepest, float room) {
    return max(z, z * min(room / max(deepest, FX_TINY), 1.0));
}

// Whole numbers below 2048 that stay below 2^24 on the way, so that every target gets the same.
vec3 body_shuffled(vec3 x) {
    vec3 mixed = x * (2.0 * x + vec3(1.0, 531.0, 1207.0)) + floor(x.yzx * 0.125) * 37.0;
    return floor(mixed * (1.0 / 2048.0)) * -2048.0 + mixed;
}

// Three such numbers for one life of one piece.
vec3 body_seed(float index, float life) {
    vec3 seed = index * vec3(613.0, 283.0, 151.0) + (life + 211.0 * floor(index / 2048.0)) * vec3(89.0, 397.0, 719.0);
    return body_shuffled(body_shuffled(floor(seed * (1.0 / 2048.0)) * -2048.0 + seed));
}

// How much of what is behind a body's light and alpha shows through it.
float body_transmitted(vec4 color) {
    return 1.0 - max(color.a, fx_alpha_of_light(color.rgb));
}
