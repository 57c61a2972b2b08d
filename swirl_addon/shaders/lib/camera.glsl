// SPDX-License-Identifier: MIT
// Where the camera of lens.glsl sees a screen effect's Empty.
//   u_object_x, _z, _position   columns of the Empty's world matrix
//   u_frame_height  in pixels at 100%;  u_frame_pixels  the same, as really drawn
//   u_shown         0 while the Empty is hidden

// A world direction as right, up and forward. A camera's scale does not change its image.
vec3 camera_space(vec3 world) {
    vec3 scale = max(vec3(length(u_camera_x), length(u_camera_y), length(u_camera_z)), FX_TINY);
    return vec3(dot(world, u_camera_x), dot(world, u_camera_y), -dot(world, u_camera_z)) / scale;
}

vec3 camera_to_object() {
    return camera_space(u_object_position - u_camera_position);
}

bool camera_is_surrounded() {
    bool is_in_scene = u_anchor == ANCHOR_OBJECT && u_size_unit == SIZE_UNIT_WORLD;
    return FX_SURROUNDS == ON && is_in_scene && !camera_is_orthographic();
}

// An effect that surrounds the camera stays in front of it, however far to the side its Empty is.
float camera_depth() {
    vec3 to_object = camera_to_object();
    return camera_is_surrounded() ? max(max(to_object.z, 0.5 * length(to_object)), 1e-4) : to_object.z;
}

// The Empty's true depth, as a fraction of that one.
float view_ahead() {
    return camera_is_surrounded() ? camera_to_object().z / camera_depth() : 1.0;
}

// What is nearer than this hides the effect. Nothing does once the camera has gone through it.
float view_depth() {
    return EFFECT_SIDE > 0.5 ? 1e-4 : camera_depth();
}

float camera_magnification() {
    return camera_focal() / (camera_is_orthographic() ? 1.0 : max(camera_depth(), 1e-4));
}

vec2 view_center() {
    vec2 heights = camera_to_object().xy * camera_magnification();
    return camera_axis_uv() + heights / vec2(max(u_aspect, FX_TINY), 1.0);
}

// Frame heights to one of the effect's units; 0 while it is hidden or behind the camera.
float view_scale() {
    float scale = u_size_unit == SIZE_UNIT_PIXELS ? 1.0 / max(u_frame_height, 1.0) : 1.0;
    if (u_size_unit == SIZE_UNIT_WORLD) {
        scale = length(u_object_x) * camera_magnification();
    }
    bool has_a_place = u_anchor == ANCHOR_OBJECT || u_size_unit == SIZE_UNIT_WORLD;
    return has_a_place && camera_depth() <= 0.0 ? 0.0 : scale * u_shown;
}

// How far the eye is from the effect, for depth.glsl.
float view_eye() {
    return camera_is_orthographic() ? 1.0 / max(camera_focal(), FX_TINY) : view_depth();
}

// The rest is for effects that follow rays. Their values at rest stand for having no camera.

float view_has_camera() {
    return 1.0;
}

// Parallel rays would all be bent out of the frame, so an orthographic camera is given a lens.
float view_is_perspective() {
    return camera_is_orthographic() ? 0.0 : 1.0;
}

float view_focal() {
    return camera_is_orthographic() ? 1.0 : max(camera_focal(), 1e-3);
}

vec2 view_axis() {
    return camera_axis_uv();
}

// In frame heights.
float view_pixel() {
    return 1.0 / max(u_frame_pixels, 1.0);
}

vec3 view_pole() {
    return camera_unit(camera_space(u_object_z));
}

vec3 view_meridian() {
    return camera_unit(camera_space(u_object_x));
}

vec3 view_right() {
    return camera_unit(u_camera_x);
}

vec3 view_up() {
    return camera_unit(u_camera_y);
}

vec3 view_forward() {
    return -camera_unit(u_camera_z);
}
