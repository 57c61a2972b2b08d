// SPDX-License-Identifier: MIT
// The view through a portal as a second image. Its camera looks squarely at the exit, with a shifted
// lens, so its near plane lies on the exit and cuts away all that stands behind that. It takes in
// only the part of the portal that is in the frame.
//   u_half_size   of the portal's mesh, in the object's own units
//   u_bulge       how far that mesh leaves its plane
//   u_has_aspect  1 if the image must have the frame's shape
//   u_border      the Render Region's left, bottom, right and top, which the image has too
//   u_beyond      the side from which the camera has flown through to another scene, or 0. The
//                 image is then the whole frame.

// [camera]
// A shifted lens cannot look along parallel rays, so these come from that many frame heights away.
const float WINDOW_FAR_EYE = 500.0;

// No formula here finds a panorama's pixels. Its image takes in the whole portal, and the pass adds
// each pixel's place on the portal to the bend.
bool window_is_panoramic() {
    return u_camera_kind.x > 1.5;
}

bool window_is_beyond() {
    return u_beyond != 0.0;
}

float window_focal() {
    return max(camera_is_orthographic() ? WINDOW_FAR_EYE : camera_focal(), FX_TINY);
}

vec3 window_from_entrance() {
    vec3 eye = u_camera_position - u_entrance_position;
    vec3 back = camera_unit(u_camera_z);
    return camera_is_orthographic() ? eye + back * (WINDOW_FAR_EYE / max(camera_focal(), FX_TINY) - dot(eye, back)) : eye;
}

float window_side() {
    return gate_side(window_from_entrance());
}

vec3 window_eye() {
    vec3 eye = gate_in(window_from_entrance(), window_side());
    return vec3(eye.xy, max(eye.z, 1e-4));
}

// The ray at uv is window_ray + u * window_ray_across + v * window_ray_up.
vec3 window_ray_across() {
    return gate_in(camera_unit(u_camera_x), window_side()) * (u_aspect / window_focal());
}

vec3 window_ray_up() {
    return gate_in(camera_unit(u_camera_y), window_side()) / window_focal();
}

vec3 window_ray() {
    vec2 axis = camera_axis_uv();
    return -gate_in(camera_unit(u_camera_z), window_side()) - axis.x * window_ray_across() - axis.y * window_ray_up();
}

// Where the ray meets the plane, as a box. One that misses it leaves the box unbounded.
vec4 window_hit(vec3 ray) {
    vec2 at = window_eye().xy + ray.xy * (window_eye().z / max(-ray.z, FX_TINY));
    return -ray.z > FX_TINY ? vec4(at, -at) : vec4(-1e6);
}

vec2 window_stretch() {
    return vec2(length(u_entrance_x), length(u_entrance_y)) / gate_scale(u_entrance_x, u_entrance_y);
}

vec4 window_hit_at(float u, float v) {
    return window_hit(window_ray() + u * window_ray_across() + v * window_ray_up());
}

// Left and bottom, then minus right and top.
vec4 window_box() {
    vec4 seen = min(min(window_hit_at(u_border.x, u_border.y), window_hit_at(u_border.z, u_border.y)),
        min(window_hit_at(u_border.x, u_border.w), window_hit_at(u_border.z, u_border.w)));
    vec2 half_size = u_half_size * window_stretch();
    half_size += (half_size + abs(window_eye().xy)) * (u_bulge / max(window_eye().z - u_bulge, 0.25 * window_eye().z));
    return clamp(window_is_panoramic() ? vec4(-1e6) : seen, -half_size.xyxy, half_size.xyxy);
}

// The image's size and center on the portal's plane. The box fills its Render Region.
vec2 window_size() {
    vec2 size = max(-window_box().xy - window_box().zw, 1e-5) / max(u_border.zw - u_border.xy, 1e-3);
    float width = max(size.x, size.y * u_aspect);
    return u_has_aspect > 0.5 ? vec2(width, width / max(u_aspect, FX_TINY)) : size;
}

vec2 window_center() {
    return 0.5 * (window_box().xy - window_box().zw + (1.0 - u_border.xy - u_border.zw) * window_size());
}

vec3 window_location() {
    return window_is_beyond() ? gate_carried_point(u_camera_position, u_beyond) : u_exit_position + gate_out(window_eye());
}

vec3 window_axis(vec3 of_exit, vec3 of_camera) {
    return window_is_beyond() ? camera_unit(gate_carried(of_camera, u_beyond)) : of_exit;
}

vec3 window_rotation() {
    vec3 x = gate_exit_right();
    vec3 z = gate_exit_normal();
    return gate_euler(window_axis(x, u_camera_x), window_axis(cross(z, x), u_camera_y), window_axis(z, u_camera_z));
}

// The focal length and the sensor's width, neither of which Blender lets be small.
vec2 window_lens() {
    float zoom = window_is_beyond() ? window_focal() / u_aspect : window_eye().z / window_size().x;
    return 36.0 * vec2(max(zoom, 1.0), max(1.0 / zoom, 1.0));
}

// In widths of the image.
vec2 window_shift() {
    vec2 of_camera = (0.5 - camera_axis_uv()) / vec2(1.0, u_aspect);
    return window_is_beyond() ? of_camera : (window_center() - window_eye().xy) / window_size().x;
}

float window_magnification() {
    return gate_scale(u_exit_x, u_exit_y) / gate_scale(u_entrance_x, u_entrance_y);
}

vec2 window_clip(float near, float far) {
    float to_exit = (window_eye().z * 1.00001 + GATE_CLEARANCE) * gate_scale(u_exit_x, u_exit_y);
    return window_is_beyond() ? vec2(near, far) * window_magnification() : to_exit + vec2(0.0, far * window_magnification());
}

// Whether it has Depth of Field, its f-stop and its focus distance. Its plane of focus is parallel
// to the exit, and meets the true one behind the middle of the box.
vec3 window_dof() {
    vec3 back = camera_unit(u_camera_z);
    float focus = u_camera_has_focus > 0.5 ? abs(dot(u_camera_focus - u_camera_position, back)) : u_camera_dof.z;
    vec3 middle = vec3(0.5 * (window_box().xy - window_box().zw), 0.0) - window_eye();
    float slant = window_eye().z / max(-dot(middle, camera_unit(gate_in(back, window_side()))), FX_TINY);
    float f_stop = u_camera_dof.y * window_lens().x / max(u_camera_lens.x * window_magnification(), FX_TINY);
    float depth = focus * window_magnification() * (window_is_beyond() ? 1.0 : slant);
    return vec3(u_camera_kind.x == 0.0 ? u_camera_dof.x : 0.0, f_stop, depth);
}

// Where a ray is found in the image, in homogeneous UV.
vec3 window_found(vec3 ray) {
    vec2 from = window_eye().xy - window_center() + 0.5 * window_size();
    return vec3((ray.xy * window_eye().z - from * ray.z) / window_size(), -ray.z);
}

vec3 window_across() {
    return window_is_panoramic() ? vec3(0.0) : window_found(window_ray_across());
}

vec3 window_up() {
    return window_is_panoramic() ? vec3(0.0) : window_found(window_ray_up());
}

vec3 window_corner() {
    return window_is_panoramic() ? vec3(0.5 - window_center() / window_size(), 1.0) : window_found(window_ray());
}

vec2 window_per_bend(float unit) {
    return gate_step(unit * (window_is_panoramic() ? window_stretch() : vec2(1.0)), window_side()).xy / window_size();
}

// [source]
// Where a pixel of the frame reads that image.
vec2 window_source(vec2 uv, vec2 bend) {
    vec3 found = u_window_corner + uv.x * u_window_across + uv.y * u_window_up;
    return clamp(found.xy / max(found.z, 1e-9) + bend * u_window_per_bend, 0.0, 1.0);
}

// [from_pass]
// The pass holds the weight in blue, and the bend times that.
vec2 window_source_from_pass(vec2 uv, vec3 window) {
    return window_source(uv, window.xy / max(window.z, 1e-4));
}

// [viewport]
// The image is encoded for the display, and the overlays are not.
vec4 window_shown(vec2 uv) {
    vec4 window = EFFECT_window(uv);
    if (window.w <= 0.0) { discard; }
    vec3 far = fx_from_srgb(t_view(window_source(gl_FragCoord.xy / u_region, window.xy)).rgb);
    return vec4(far * window.z, 0.0);
}

// [whole]
vec4 window_whole(vec2 uv) {
    return vec4(fx_from_srgb(t_view(uv).rgb), 1.0);
}
