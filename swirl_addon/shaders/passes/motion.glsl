// SPDX-License-Identifier: MIT
// The passes behind a motion map. Each covers a whole cell, padding included.

const float FX_NUDGE = 0.001;
const float FX_FASTEST = 0.25;

vec2 fx_inner(vec2 uv) {
    return (uv - 0.5) * u_cell_scale + 0.5;
}

vec4 fx_coordinates(vec2 uv) {
    return EFFECT_coordinates(fx_inner(uv));
}

// A pixel's place in what only follows the center and radius, such as a rim.
vec4 fx_shape(vec2 uv) {
    return vec4(EFFECT_offset(fx_inner(uv)) / max(EFFECT_RADIUS, 1e-3), 0.0, 0.0);
}

// About as the eye weighs it.
vec4 fx_brightness(vec2 uv) {
    vec4 color = max(fx_premultiplied(EFFECT_color(fx_inner(uv)), 1.0), 0.0);
    return sqrt(color / (1.0 + color));
}

// Solves across * v.x + up * v.y = -change. Damped, for where a sample is flat along one line.
vec2 fx_velocity(vec2 across, vec2 up, vec2 change) {
    float size = dot(across, across) + dot(up, up);
    float damping = 1e-5 * size + 1e-6;
    float area = across.x * up.y - across.y * up.x;
    vec2 exact = vec2(up.y * change.x - up.x * change.y, across.x * change.y - across.y * change.x);
    vec2 along = vec2(dot(across, change), dot(up, change));
    return -(area * exact + damping * along) / (area * area + damping * (size + damping));
}

vec2 fx_limited(vec2 velocity) {
    return velocity * (FX_FASTEST / max(length(velocity), FX_FASTEST));
}

vec4 fx_within_a_tile(vec4 difference) {
    return difference - floor(difference + 0.5);
}

// t_soon holds fx_coordinates, u_lead.x frames later. In cells per frame.
vec4 fx_layer_velocities(vec2 uv) {
    vec2 nudge = vec2(FX_NUDGE, 0.0);
    vec4 across = fx_within_a_tile(fx_coordinates(uv + nudge) - fx_coordinates(uv - nudge));
    vec4 up = fx_within_a_tile(fx_coordinates(uv + nudge.yx) - fx_coordinates(uv - nudge.yx));
    vec4 change = fx_within_a_tile(t_soon(uv) - fx_coordinates(uv)) / u_lead.x;
    across /= 2.0 * FX_NUDGE;
    up /= 2.0 * FX_NUDGE;
    return vec4(
        fx_limited(fx_velocity(across.xy, up.xy, change.xy)),
        fx_limited(fx_velocity(across.zw, up.zw, change.zw)));
}

// t_soon holds fx_shape, u_lead.x frames later.
vec4 fx_shape_velocity(vec2 uv) {
    vec2 here = fx_shape(uv).xy;
    vec2 across = (fx_shape(uv + vec2(0.1, 0.0)).xy - here) / 0.1;
    vec2 up = (fx_shape(uv + vec2(0.0, 0.1)).xy - here) / 0.1;
    vec2 velocity = fx_velocity(across, up, (t_soon(uv).xy - here) / u_lead.x);
    // Far from a small shape its growth would be fast, and would cost the map its precision.
    return vec4(fx_limited(velocity * min(1.5 / max(length(here), FX_TINY), 1.0)), 0.0, 0.0);
}

float fx_miss(vec4 now, vec2 uv, vec2 velocity) {
    vec4 difference = t_later(uv + velocity * u_lead.y) - now;
    return dot(difference, difference);
}

// How badly each velocity explains the image. t_later holds fx_brightness, u_lead.y frames later.
vec4 fx_misses(vec2 uv) {
    vec4 now = fx_brightness(uv);
    vec4 coordinates = t_coordinates(uv);
    vec2 shape = t_shape(uv).xy;
    return vec4(
        fx_miss(now, uv, coordinates.xy), fx_miss(now, uv, coordinates.zw), fx_miss(now, uv, shape), 0.0);
}

// One vector must serve things that move apart, so it follows whichever shows most there.
// t_misses holds fx_misses, blurred. Where nothing shows, a sprite keeps its shape, and an
// image follows the first sample.
vec4 fx_motion(vec2 uv) {
    vec3 misses = t_misses(uv).xyz + (u_is_sprite == ON ? vec3(1e-6, 1e-6, 1e-8) : vec3(1e-8, 1e-6, 1e-6));
    vec3 weights = min(min(misses.x, misses.y), misses.z) / misses;
    weights *= weights;
    vec4 coordinates = t_coordinates(uv);
    vec2 sum = weights.x * coordinates.xy + weights.y * coordinates.zw + weights.z * t_shape(uv).xy;
    return vec4(sum / (weights.x + weights.y + weights.z), 0.0, 0.0);
}
