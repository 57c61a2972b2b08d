// SPDX-License-Identifier: MIT
// Steps of a walk that lays the portal's plane on a surface, and keeps its lengths.

// A vector across the normal `was`, turned with that normal.
vec3 conform_turned(vec3 way, vec3 was, vec3 normal) {
    return way - (was + normal) * (dot(way, normal) / max(1.0 + dot(was, normal), 0.05));
}

// The surface's normal, on the side that the walk is on.
vec3 conform_normal(vec3 found, vec3 was) {
    return normalize(found * (dot(found, was) < 0.0 ? -1.0 : 1.0) + 1e-4 * was);
}

// Past the surface's border, the walk goes straight on.
vec3 conform_landed(vec3 point, vec3 nearest, vec3 normal) {
    return point + normal * dot(nearest - point, normal);
}
