// SPDX-License-Identifier: MIT
// From a portal to its exit. Each has three axes and a position, in the world. A point has the same
// coordinates at both, so what goes in along -z goes on along the exit's -z.
// `side` is -1 for what goes in from behind, which is turned round to come out the same way.

const float GATE_CLEARANCE = 0.002;  // keeps the exit's own surface out of sight

// This is -1 for a mirrored end. It keeps its front and its top, and does not mirror the view.
float gate_handedness(vec3 x, vec3 y, vec3 z) {
    return dot(cross(x, y), z) < 0.0 ? -1.0 : 1.0;
}

float gate_entrance_handedness() {
    return gate_handedness(u_entrance_x, u_entrance_y, u_entrance_z);
}

vec3 gate_entrance_right() {
    return camera_unit(u_entrance_x) * gate_entrance_handedness();
}

vec3 gate_entrance_normal() {
    return camera_unit(cross(gate_entrance_right(), u_entrance_y));
}

vec3 gate_exit_right() {
    return camera_unit(u_exit_x) * gate_handedness(u_exit_x, u_exit_y, u_exit_z);
}

vec3 gate_exit_normal() {
    return camera_unit(cross(gate_exit_right(), u_exit_y));
}

// One number, so that a stretched portal does not stretch its view.
float gate_scale(vec3 x, vec3 y) {
    return max(sqrt(length(x) * length(y)), FX_TINY);
}

vec3 gate_in(vec3 way, float side) {
    vec3 x = gate_entrance_right();
    vec3 z = gate_entrance_normal();
    return vec3(side * dot(way, x), dot(way, cross(z, x)), side * dot(way, z)) / gate_scale(u_entrance_x, u_entrance_y);
}

vec3 gate_out(vec3 way) {
    vec3 x = gate_exit_right();
    vec3 z = gate_exit_normal();
    return (way.x * x + way.y * cross(z, x) + way.z * z) * gate_scale(u_exit_x, u_exit_y);
}

vec3 gate_carried(vec3 way, float side) {
    return gate_out(gate_in(way, side));
}

vec3 gate_carried_point(vec3 point, float side) {
    return u_exit_position + gate_carried(point - u_entrance_position, side);
}

float gate_side(vec3 way_back) {
    return dot(way_back, gate_entrance_normal()) < 0.0 ? -1.0 : 1.0;
}

// A step along the portal's u and v, in the coordinates that gate_in gives.
vec3 gate_step(vec2 step_in_uv, float side) {
    return vec3(side * gate_entrance_handedness() * step_in_uv.x, step_in_uv.y, 0.0);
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
    return u_exit_position + gate_out(at + gate_step(bend.xy, side) - vec3(0.0, 0.0, GATE_CLEARANCE));
}

// Cycles measures a ray anew from a liquid's skin or a haze, just in front of the portal. The whole
// path of a camera's ray is never shorter than the way `from_camera`, which is 0 for any other.
vec3 ray_direction(vec3 incoming, float traveled, float from_camera, vec3 bend) {
    float side = gate_side(incoming);
    return camera_unit(gate_out(gate_in(incoming * -(max(traveled, from_camera) + 0.01), side) + gate_step(bend.xy, side)));
}

// An exit that is instanced along with its portal is given in the entrance's own axes.

vec3 gate_depth_axis() {
    return gate_entrance_normal() * gate_scale(u_entrance_x, u_entrance_y);
}

vec3 gate_relative(vec3 way) {
    vec3 z = gate_depth_axis();
    float volume = max(abs(dot(cross(u_entrance_x, u_entrance_y), z)), 1e-18) * gate_entrance_handedness();
    return vec3(dot(cross(way, u_entrance_y), z), dot(cross(u_entrance_x, way), z), dot(cross(u_entrance_x, u_entrance_y), way)) / volume;
}

vec3 gate_absolute(vec3 way) {
    return way.x * u_entrance_x + way.y * u_entrance_y + way.z * gate_depth_axis();
}

// The portal's surface, whose UV square has these `sides` in its object's own units. These are the
// columns of the matrix from a point's u, v and height over the surface to the world.

vec3 surface_x(vec2 sides) {
    return u_entrance_x * sides.x;
}

vec3 surface_y(vec2 sides) {
    return u_entrance_y * sides.y;
}

vec3 surface_z() {
    return gate_entrance_normal();
}

vec3 surface_origin(vec2 sides) {
    return u_entrance_position - 0.5 * (surface_x(sides) + surface_y(sides));
}

// These are the columns of the matrix that carries a mesh to the exit.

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
// `is_through` is 1 or 0 as its course was recorded, or negative if the plane alone decides.

float flying_ahead(float side, float near) {
    return dot(u_camera_position - near * camera_unit(u_camera_z) - u_entrance_position, gate_entrance_normal()) * side;
}

bool flying_has_crossed(float side, float near, float is_through) {
    return is_through < 0.0 ? flying_ahead(side, near) < 0.0 : is_through > 0.5;
}

float flying_beyond(float side, float near, float is_through) {
    return flying_has_crossed(side, near, is_through) ? side : 0.0;
}

vec3 flying_axis(vec3 axis, float side, float near, float is_through) {
    return camera_unit(flying_has_crossed(side, near, is_through) ? gate_carried(axis, side) : axis);
}

// It cannot jump while the shutter is open, so while `is_crossing` it waits at the plane.
vec3 flying_location(float side, float near, float is_through, float is_crossing) {
    bool has_crossed = flying_has_crossed(side, near, is_through);
    float ahead = flying_ahead(side, near);
    float too_far = has_crossed ? max(ahead, 0.0) : min(ahead, 0.0);
    vec3 place = u_camera_position - gate_entrance_normal() * (side * is_crossing * 1.01 * too_far);
    return has_crossed ? gate_carried_point(place, side) : place;
}

vec3 flying_rotation(float side, float near, float is_through) {
    return gate_euler(flying_axis(u_camera_x, side, near, is_through), flying_axis(u_camera_y, side, near, is_through),
        flying_axis(u_camera_z, side, near, is_through));
}
