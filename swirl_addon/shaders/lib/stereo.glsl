// SPDX-License-Identifier: MIT
// One eye of a stereo camera. Each eye_ function gives what takes the place of a camera's uniform.
//   u_render_eye     1 for the left eye, -1 for the right, and 0 without stereo
//   u_camera_stereo  interocular distance, convergence distance, Spherical Stereo
//   u_camera_rig     mode (0 off-axis, 1 parallel, 2 toe-in), pivot (0 left, 1 right, 2 center)

bool eye_is_spherical() {
    return u_camera_stereo.z * u_render_is_cycles > 0.5 && !camera_is_orthographic();
}

// How far the eye is to the left of the camera, in interocular distances.
float eye_offset() {
    if (u_camera_rig.y == 2.0 || eye_is_spherical()) {
        return 0.5 * u_render_eye;
    }
    return u_camera_rig.y == 0.0 ? min(u_render_eye, 0.0) : max(u_render_eye, 0.0);
}

// The axis that the eye turns about.
vec3 eye_up() {
    return eye_is_spherical() && u_camera_kind.x == 0.0 ? vec3(0.0, 0.0, 1.0) : camera_unit(u_camera_y);
}

// In spherical stereo the head turns to whatever it looks at, which here is the effect.
vec3 eye_spherical_right() {
    return cross(camera_unit(u_object_position - u_camera_position), eye_up());
}

// The angle by which the eye turns to its right, to meet the other at the convergence distance.
float eye_toe() {
    float slope = 0.5 * u_camera_stereo.x / max(u_camera_stereo.y, FX_TINY);
    if (eye_is_spherical()) {
        return u_camera_rig.x == 1.0 ? 0.0 : u_render_eye * atan(slope, length(eye_spherical_right()));
    }
    return u_camera_rig.x == 2.0 ? 2.0 * eye_offset() * atan(slope) : 0.0;
}

vec3 eye_turned(vec3 v, float angle) {
    vec3 up = eye_up();
    return mix(up * dot(up, v), v, cos(angle)) - cross(up, v) * sin(angle);
}

vec3 eye_x() {
    return eye_turned(u_camera_x, eye_toe());
}

vec3 eye_y() {
    return eye_turned(u_camera_y, eye_toe());
}

vec3 eye_z() {
    return eye_turned(u_camera_z, eye_toe());
}

// With the pivot on one eye, the line to the other turns half as far as that eye does.
vec3 eye_position() {
    vec3 right = eye_turned(u_camera_x, u_camera_rig.y == 2.0 ? 0.0 : 0.5 * eye_toe());
    right = camera_unit(eye_is_spherical() ? eye_spherical_right() : right);
    return u_camera_position - right * (eye_offset() * u_camera_stereo.x);
}

vec3 eye_shift() {
    bool is_shifted = u_camera_rig.x == 0.0 && u_camera_kind.x != 2.0 && !eye_is_spherical();
    float slope = eye_offset() * u_camera_stereo.x / max(u_camera_stereo.y, FX_TINY);
    float shift = is_shifted ? slope * u_camera_lens.x / max(u_camera_lens.y, FX_TINY) : 0.0;
    return u_camera_shift + vec3(shift, 0.0, 0.0);
}
