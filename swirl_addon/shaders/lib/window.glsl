// SPDX-License-Identifier: MIT
// The view through a portal as a second image. Its camera looks squarely at the exit, with a shifted
// lens, so its near plane lies on the exit and cuts away all that stands behind that. It takes in
// only the part of the portal that is in the frame.
//   u_half_size   of the portal's mesh, in the object's own units
//   u_has_aspect  1 if the image must have the frame's shape

// [camera]
// A shifted lens cannot look along parallel rays, so these come from that many frame heights away.
const float WINDOW_FAR_EYE = 500.0;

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

// Left and bottom, then minus right and top.
vec4 window_box() {
    vec3 top = window_ray() + window_ray_up();
    vec4 seen = min(min(window_hit(window_ray()), window_hit(window_ray() + window_ray_across())),
        min(window_hit(top), window_hit(top + window_ray_across())));
    vec2 half_size = u_half_size * vec2(length(u_entrance_x), length(u_entrance_y)) / gate_scale(u_entrance_x, u_entrance_y);
    return clamp(seen, -half_size.xyxy, half_size.xyxy);
}

vec2 window_center() {
    return 0.5 * (window_box().xy - window_box().zw);
}

vec2 window_size() {
    vec2 size = max(-window_box().xy - window_box().zw, 1e-5);
    float width = max(size.x, size.y * u_aspect);
    return u_has_aspect > 0.5 ? vec2(width, width / max(u_aspect, FX_TINY)) : size;
}

vec3 window_location() {
    return u_exit_position + gate_out(window_eye());
}

vec3 window_rotation() {
    vec3 x = camera_unit(u_exit_x);
    vec3 z = gate_normal(u_exit_x, u_exit_y);
    return gate_euler(x, cross(z, x), z);
}

// The focal length and the sensor's width, neither of which Blender lets be small.
vec2 window_lens() {
    float zoom = window_eye().z / window_size().x;
    return 36.0 * vec2(max(zoom, 1.0), max(1.0 / zoom, 1.0));
}

// In widths of the image.
vec2 window_shift() {
    return (window_center() - window_eye().xy) / window_size().x;
}

vec2 window_clip(float far) {
    float scale = gate_scale(u_exit_x, u_exit_y);
    return (window_eye().z * 1.00001 + vec2(GATE_CLEARANCE, far / gate_scale(u_entrance_x, u_entrance_y))) * scale;
}

// Where a ray is found in the image, in homogeneous UV.
vec3 window_found(vec3 ray) {
    vec2 from = window_eye().xy - window_center() + 0.5 * window_size();
    return vec3((ray.xy * window_eye().z - from * ray.z) / window_size(), -ray.z);
}

vec3 window_across() {
    return window_found(window_ray_across());
}

vec3 window_up() {
    return window_found(window_ray_up());
}

vec3 window_corner() {
    return window_found(window_ray());
}

vec2 window_per_bend(float unit) {
    return vec2(window_side(), 1.0) * unit / window_size();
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
