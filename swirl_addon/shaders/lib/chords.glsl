// SPDX-License-Identifier: MIT
// Light round a Schwarzschild hole, as a chain of straight chords that a ray tracer can follow.
//
// Nine fixed planes pass through the hole, and a chord runs from where the true path crosses one to
// where it crosses the next. So the chain has no gaps, and meets whatever lies in its way. A traced ray
// remembers nothing, but the two ends of its last chord tell which path it is on.
//
// Lengths are in masses, u is 1 / r, and its slope is by the angle turned round the hole. A straight
// line obeys u'' + u = 0, and light u'' + u = 3 u^2.

const float CHORD_REACH = 3000.0;  // how far out the planes go
const float CHORD_SKIP = 1e-4;  // how far past a plane a chord starts, as a fraction of r
// Gauss's three points along a chord, and their weights.
const vec3 CHORD_POINTS = vec3(0.11270167, 0.5, 0.88729833);
const vec3 CHORD_WEIGHTS = vec3(0.27777778, 0.44444444, 0.27777778);

// These give a vector's parts along the planes' normals, three at a time. The first plane is the disc's,
// and the others lie so that no ray turns far between two of them.
vec3 chord_planes_1(vec3 v) {
    return vec3(dot(v, vec3(0.000, 0.000, 1.000)), dot(v, vec3(0.400, -0.599, -0.694)), dot(v, vec3(-0.308, -0.799, 0.517)));
}

vec3 chord_planes_2(vec3 v) {
    return vec3(dot(v, vec3(0.414, -0.562, 0.716)), dot(v, vec3(-0.861, -0.507, -0.036)), dot(v, vec3(-0.313, -0.852, -0.419)));
}

vec3 chord_planes_3(vec3 v) {
    return vec3(dot(v, vec3(-0.891, 0.081, 0.446)), dot(v, vec3(-0.879, 0.049, -0.475)), dot(v, vec3(-0.571, 0.818, -0.065)));
}

float chord_is_on_plane(vec3 point) {
    vec3 least = min(abs(chord_planes_1(point)), min(abs(chord_planes_2(point)), abs(chord_planes_3(point))));
    return step(min(least.x, min(least.y, least.z)), 3.0 * CHORD_SKIP * length(point));
}

// The angle from `home` to the next plane.
float chord_to_next_plane(vec3 home, vec3 ahead) {
    vec3 first = chord_planes_1(ahead) / (chord_planes_1(home) + 1e-12);
    vec3 second = chord_planes_2(ahead) / (chord_planes_2(home) + 1e-12);
    vec3 third = chord_planes_3(ahead) / (chord_planes_3(home) + 1e-12);
    return atan(1.0, fx_brightest(-min(first, min(second, third))));
}

// The lens's power at each u. It fades out towards Radius, and Strength acts only outside 6 masses,
// so that the shadow and the disc keep their places.
vec3 chord_power(vec3 u) {
    vec3 window = clamp(u * (u_radius / max(u_mass, FX_TINY)) - 1.0, 0.0, 1.0);
    return window * (u_strength + (1.0 - u_strength) * clamp(12.0 * u - 1.0, 0.0, 1.0));
}

// How far u and its slope end up from those of the straight line that starts with `u` and `slope`, after
// `angle`. With `is_pinned` 1, the path is instead the one that ends on that line.
vec2 chord_drift(float u, float slope, float angle, float is_pinned) {
    vec3 straight = u * sin(angle * CHORD_POINTS + 0.5 * FX_PI) + slope * sin(angle * CHORD_POINTS);
    vec3 power = 3.0 * chord_power(straight);
    vec3 lever = CHORD_WEIGHTS * (1.0 - CHORD_POINTS);
    vec3 off = vec3(0.0);
    vec3 pull = vec3(0.0);
    for (int i = 0; i < 3; i++) {
        vec3 bent = clamp(straight + off, 0.0, 0.6);
        pull = power * bent * bent - off;
        // The pull, integrated twice up to each of the points.
        vec3 free = vec3(
            dot(pull, vec3(0.00833333, -0.00273296, 0.00075046)),
            dot(pull, vec3(0.10587477, 0.02083333, -0.00170810)),
            dot(pull, vec3(0.21591620, 0.16939963, 0.00833333))
        );
        off = (free - CHORD_POINTS * (is_pinned * dot(pull, lever))) * (angle * angle);
    }
    float moment = dot(pull, lever);
    return angle * vec2(angle * moment * (1.0 - is_pinned), dot(pull, CHORD_WEIGHTS) - is_pinned * moment);
}

// The true path's u and slope at the angle of `point`, and the angle turned since `start`. `is_chord` is 0
// for a ray that has come straight from a camera or a surface.
vec3 chord_end(vec3 start, vec3 point, vec3 way, float is_chord) {
    float u = 1.0 / max(length(start), 1e-3);
    float u_end = 1.0 / max(length(point), 1e-3);
    float miss = max(length(cross(point, way)), 1e-6 / u);
    float slope = -dot(start, way) * u / miss;
    float slope_end = -dot(point, way) * u_end / miss;
    float angle = atan(miss * distance(start, point), dot(start, point));
    // An observer at rest measures lengths towards the hole with a longer ruler.
    float power = sky_window(miss * u_mass, u_radius);
    float change = (1.0 - is_chord) * power * slope * (sqrt(1.0 - 2.0 * min(u, 1.0 / 3.0)) - 1.0);
    vec2 drift = chord_drift(u, slope + change, angle, is_chord) + change * vec2(sin(angle), cos(angle));
    return vec3(max(u_end + drift.x, 0.1 * u_end), slope_end + drift.y, angle);
}

vec3 chord_tangent(vec3 point, vec3 way, vec3 end) {
    vec3 home = normalize(point);
    return normalize(sky_ahead(way, home) * end.x - home * end.y);
}

vec3 chord_next_start(vec3 point, vec3 way, vec3 end) {
    return (normalize(point) + CHORD_SKIP * chord_tangent(point, way, end)) / end.x;
}

// It aims at the path's crossing of the next plane, unless the path ends before that, in the sky or the hole.
vec3 chord_next_way(vec3 point, vec3 way, vec3 end) {
    vec3 tangent = chord_tangent(point, way, end);
    vec3 home = normalize(chord_next_start(point, way, end));
    vec3 ahead = sky_ahead(tangent, home);
    float u = end.x;
    float slope = -u * dot(tangent, home) / max(dot(tangent, ahead), 1e-7);
    slope += 3.0 * CHORD_SKIP * u * u * dot(tangent, ahead) * chord_power(vec3(u)).x;
    float to_sky = atan(u, -slope - 0.75 * u * u * atan(u, -slope));
    float to_hole = (0.5 - u) / max(slope, 1e-6);
    float angle = max(min(chord_to_next_plane(home, ahead), min(to_sky, to_hole)), 1e-6);
    return normalize(ahead * u - home * (slope + chord_drift(u, slope, angle, 0.0).x / sin(angle)));
}
