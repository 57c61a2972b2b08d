// SPDX-License-Identifier: MIT
// From a portal to its exit. Each has an x axis, a y axis and a position, in the world. A point has
// the same coordinates at both, so what goes in along -z goes on along the exit's -z.
// `side` is -1 for what goes in from behind, which is turned round to come out the same way.

const float GATE_CLEARANCE = 0.002;  // keeps the exit's own surface out of sight

vec3 gate_normal(vec3 x, vec3 y) {
    return camera_unit(cross(x, y));
}

// One number, so that a stretched portal does not stretch its view.
float gate_scale(vec3 x, vec3 y) {
    return max(sqrt(length(x) * length(y)), FX_TINY);
}

vec3 gate_in(vec3 way, float side) {
    vec3 x = camera_unit(u_entrance_x);
    vec3 z = gate_normal(u_entrance_x, u_entrance_y);
    return vec3(side * dot(way, x), dot(way, cross(z, x)), side * dot(way, z)) / gate_scale(u_entrance_x, u_entrance_y);
}

vec3 gate_out(vec3 way) {
    vec3 x = camera_unit(u_exit_x);
    vec3 z = gate_normal(u_exit_x, u_exit_y);
    return (way.x * x + way.y * cross(z, x) + way.z * z) * gate_scale(u_exit_x, u_exit_y);
}

vec3 gate_carried(vec3 way, float side) {
    return gate_out(gate_in(way, side));
}

vec3 gate_carried_point(vec3 point, float side) {
    return u_exit_position + gate_carried(point - u_entrance_position, side);
}

float gate_side(vec3 way_back) {
    return dot(way_back, cross(u_entrance_x, u_entrance_y)) < 0.0 ? -1.0 : 1.0;
}

// Of a rotation's columns. Finding z from x keeps it right where x is undecided.
vec3 gate_euler(vec3 x, vec3 y, vec3 z) {
    float first = atan(y.z, z.z);
    float c = cos(first);
    float s = sin(first);
    return vec3(first, atan(-x.z, length(x.xy)), atan(s * z.x - c * y.x, c * y.y - s * z.y));
}

// A ray of Cycles', which has come `traveled` to `point`.

vec3 ray_position(vec3 point, vec3 incoming, vec3 bend) {
    float side = gate_side(incoming);
    vec3 at = gate_in(point - u_entrance_position, side);
    return u_exit_position + gate_out(at + vec3(side * bend.x, bend.y, -GATE_CLEARANCE));
}

vec3 ray_direction(vec3 incoming, float traveled, vec3 bend) {
    float side = gate_side(incoming);
    return camera_unit(gate_out(gate_in(incoming * -(traveled + 0.01), side) + vec3(side * bend.x, bend.y, 0.0)));
}

// A mesh that passes through: the plane's normal, and the columns of what carries it.

vec3 passing_normal(float side) {
    return gate_normal(u_entrance_x, u_entrance_y) * side;
}

vec3 passing_x(float side) {
    return gate_carried(vec3(1.0, 0.0, 0.0), side);
}

vec3 passing_y(float side) {
    return gate_carried(vec3(0.0, 1.0, 0.0), side);
}

vec3 passing_z(float side) {
    return gate_carried(vec3(0.0, 0.0, 1.0), side);
}

vec3 passing_origin(float side) {
    return gate_carried_point(vec3(0.0), side);
}

// A camera that flies through. It jumps as its near plane crosses, which would cut the portal away.

bool flying_has_crossed(float side, float near) {
    return dot(u_camera_position - near * camera_unit(u_camera_z) - u_entrance_position, passing_normal(side)) < 0.0;
}

vec3 flying_axis(vec3 axis, float side, float near) {
    return camera_unit(flying_has_crossed(side, near) ? gate_carried(axis, side) : axis);
}

vec3 flying_location(float side, float near) {
    return flying_has_crossed(side, near) ? gate_carried_point(u_camera_position, side) : u_camera_position;
}

vec3 flying_rotation(float side, float near) {
    return gate_euler(flying_axis(u_camera_x, side, near), flying_axis(u_camera_y, side, near), flying_axis(u_camera_z, side, near));
}
