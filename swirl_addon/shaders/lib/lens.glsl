// SPDX-License-Identifier: MIT
// A camera. The uniforms are Blender's own values:
//   u_camera_x, _y, _z, _position   columns of its world matrix
//   u_camera_lens   focal length, sensor width, sensor height
//   u_camera_shift  shift x, shift y, orthographic scale
//   u_camera_kind   type (1 is orthographic), sensor fit (0 automatic, 1 horizontal, 2 vertical)

bool camera_is_orthographic() {
    return u_camera_kind.x == 1.0;
}

// The side of the frame that the sensor spans, in frame heights.
float camera_fitted_side() {
    float fit = u_camera_kind.y;
    return fit == 1.0 || (fit == 0.0 && u_aspect > 1.0) ? u_aspect : 1.0;
}

// Frame heights covered by one unit, at distance 1 if the camera has perspective.
float camera_focal() {
    float sensor = u_camera_kind.y == 2.0 ? u_camera_lens.z : u_camera_lens.y;
    float zoom = camera_is_orthographic()
        ? 1.0 / max(u_camera_shift.z, FX_TINY)
        : u_camera_lens.x / max(sensor, FX_TINY);
    return zoom * camera_fitted_side();
}

// Where the lens's axis meets the frame, in UV.
vec2 camera_axis_uv() {
    return 0.5 - u_camera_shift.xy * camera_fitted_side() / vec2(max(u_aspect, FX_TINY), 1.0);
}

vec3 camera_unit(vec3 v) {
    return v / max(length(v), FX_TINY);
}
