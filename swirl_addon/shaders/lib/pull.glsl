// SPDX-License-Identifier: MIT
// Pulls a point into a hole at the origin, round the z axis. `span` is how far from the hole the
// object's nearest and farthest points are.

// Near parts set off first, which draws the object out.
float pull_progress(vec3 point, vec2 span) {
    float behind = (length(point) - span.x) / max(span.y - span.x, FX_TINY);
    float lead = 0.35 * u_stretch * u_amount;
    return clamp(u_amount * (1.0 + lead) - lead * behind, 0.0, 1.0);
}

float pull_distance(vec3 point, vec2 span) {
    return length(point) * (1.0 - fx_square(pull_progress(point, span)));
}

vec3 pull_position(vec3 point, vec2 span) {
    float progress = pull_progress(point, span);
    float turned = FX_TAU * u_turns * progress * progress * (0.4 + 0.6 * progress);
    vec3 flattened = vec3(fx_rotate(point.xy, turned), point.z * (1.0 - 0.9 * progress * progress));
    return flattened * (pull_distance(point, span) / max(length(flattened), FX_TINY));
}

bool pull_is_gone(vec3 point, vec2 span) {
    return pull_distance(point, span) <= max(u_horizon, 1e-4);
}
