// SPDX-License-Identifier: MIT
// The uniforms of sky.glsl, from a world's Background and Mapping nodes.

vec3 sky_base() {
    return u_world_color * u_world_strength;
}

float sky_gain() {
    return u_world_has_image * u_world_strength;
}

// Beyond a plate there are no stars, and with no image of the set, the plate is mirrored.
float sky_stars() {
    return (1.0 - u_world_has_image) * (1.0 - 2.0 * u_world_is_filmed);
}

// This is 1 for an effect that is applied after a wormhole, and 2 once the camera has gone through that.
float sky_foreign() {
    return u_world_wormhole.x + u_world_wormhole.y;
}

// A row of the matrix that the Mapping node turns directions by.
vec3 sky_row(vec3 axis) {
    vec3 row = axis;
    if (u_world_is_inverse > 0.5) {
        row.yz = fx_rotate(row.yz, u_world_rotation.x);
        row.zx = fx_rotate(row.zx, u_world_rotation.y);
        row.xy = fx_rotate(row.xy, u_world_rotation.z);
        return row;
    }
    row.xy = fx_rotate(row.xy, -u_world_rotation.z);
    row.zx = fx_rotate(row.zx, -u_world_rotation.y);
    row.yz = fx_rotate(row.yz, -u_world_rotation.x);
    return row;
}

vec3 sky_x() {
    return sky_row(vec3(1.0, 0.0, 0.0));
}

vec3 sky_y() {
    return sky_row(vec3(0.0, 1.0, 0.0));
}

vec3 sky_z() {
    return sky_row(vec3(0.0, 0.0, 1.0));
}
