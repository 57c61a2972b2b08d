// SPDX-License-Identifier: MIT
// Pulls a point into a hole at the origin, round the z axis.
//   span     how far from the hole the object's nearest and farthest points are
//   middle   the middle of the object; `size` is how far its farthest point is from there
//   up       the world's up, and `floor_level` how far along that the floor is

vec3 pull_tumbled(vec3 point, vec3 middle) {
    vec3 axis = u_tumble_axis / max(length(u_tumble_axis), FX_TINY);
    float angle = FX_TAU * u_tumble * u_amount * u_amount;
    vec3 arm = point - middle;
    return point + cross(axis, arm) * sin(angle) + cross(axis, cross(axis, arm)) * (1.0 - cos(angle));
}

// Near parts set off first, which draws the object out.
float pull_progress(vec3 point, vec2 span) {
    float behind = (length(point) - span.x) / max(span.y - span.x, FX_TINY);
    float lead = 0.35 * u_stretch * u_amount * (1.0 - u_rigid);
    return clamp(u_amount * (1.0 + lead) - lead * behind, 0.0, 1.0);
}

float pull_distance(vec3 point, float progress) {
    return length(point) * (1.0 - progress * progress);
}

vec3 pull_turned(vec3 point, float progress) {
    return vec3(fx_rotate(point.xy, FX_TAU * u_turns * progress * progress * (0.4 + 0.6 * progress)), point.z);
}

vec3 pull_spiral(vec3 point, float progress) {
    vec3 flattened = pull_turned(point, progress) * vec3(1.0, 1.0, 1.0 - 0.9 * progress * progress);
    return flattened * (pull_distance(point, progress) / max(length(flattened), FX_TINY));
}

// A rigid object keeps its size until it is about to touch the horizon, and then shrinks into it.
vec3 pull_rigid(vec3 point, vec3 middle, float size) {
    float room = max(min(size, length(middle) - u_horizon), FX_TINY);
    float scale = clamp((pull_distance(middle, u_amount) - u_horizon) / room, 0.0, 1.0);
    return pull_spiral(middle, u_amount) + pull_turned(point - middle, u_amount) * scale;
}

// Where the spiral would dip under the floor, the object skids along it instead.
float pull_lift(vec3 middle, float progress, vec3 up, float floor_level) {
    float depth = floor_level - dot(pull_spiral(middle, progress), up);
    return u_use_floor * max(depth - max(floor_level - dot(middle, up), 0.0), 0.0);
}

vec3 pull_position(vec3 point, vec2 span, vec3 middle, float size, vec3 up, float floor_level) {
    float progress = pull_progress(point, span);
    vec3 pulled = u_rigid > 0.5 ? pull_rigid(point, middle, size) : pull_spiral(point, progress);
    return pulled + up * pull_lift(middle, progress, up, floor_level);
}

bool pull_is_gone(vec3 point, vec2 span, vec3 middle) {
    return pull_distance(u_rigid > 0.5 ? middle : point, pull_progress(point, span)) <= max(u_horizon, 1e-4);
}
