// SPDX-License-Identifier: MIT
// A panoramic camera, as the perspective camera that looks straight at an effect and draws its
// surroundings at the same place and size. Each facing_ function gives what takes the place of a
// camera's uniform. Directions are right, up and forward.
//   u_render_has_panoramas  0 where the render engine takes every camera for a perspective one
//   u_camera_panorama     Blender's number for the type, a fisheye's field of view, and its lens
//   u_camera_longitudes, _latitudes   the ranges of an equirectangular frame
//   u_camera_cylinder_u, _v           those of a cylindrical one; _v ends with the radius
//   u_camera_polynomial, _high        a lens polynomial's coefficients: 0 to 2, then 3 and 4

const float PANORAMA_EQUIRECTANGULAR = 0.0;
const float PANORAMA_EQUIDISTANT = 1.0;
const float PANORAMA_EQUISOLID = 2.0;
const float PANORAMA_MIRROR_BALL = 3.0;
const float PANORAMA_POLYNOMIAL = 4.0;
const float PANORAMA_CUBE_FACE = 5.0;
const float PANORAMA_CYLINDER = 6.0;
const float PANORAMA_STEP = 0.002;  // Slopes are measured over this angle.

bool panorama_is_used() {
    return u_camera_kind.x == 2.0 && u_render_has_panoramas > 0.5;
}

float panorama_between(vec2 range, float value) {
    return (value - range.x) / (range.y == range.x ? FX_TINY : range.y - range.x);
}

// The radius on the sensor at which a lens polynomial gives that angle, by Newton's method.
float panorama_polynomial_radius(float angle) {
    vec3 low = u_camera_polynomial;
    vec2 high = u_camera_polynomial_high;
    float r = 0.0;
    for (int i = 0; i < 5; i++) {
        float error = angle + low.x + r * (low.y + r * (low.z + r * (high.x + r * high.y)));
        float slope = low.y + r * (2.0 * low.z + r * (3.0 * high.x + r * 4.0 * high.y));
        r = clamp(r - error / min(slope, -FX_TINY), 0.0, 1000.0);
    }
    return r;
}

// How far from the middle of a round image the angle from its axis lies, in UV.
vec2 panorama_radius(float angle) {
    float type = u_camera_panorama.x;
    float fitted = u_camera_kind.y == 2.0 ? u_camera_lens.z : u_camera_lens.y;
    vec2 sensor = max(fitted * vec2(u_aspect, 1.0) / camera_fitted_side(), FX_TINY);
    if (type == PANORAMA_EQUIDISTANT) {
        return vec2(angle / max(u_camera_panorama.y, FX_TINY));
    }
    if (type == PANORAMA_EQUISOLID) {
        return 2.0 * u_camera_panorama.z * sin(0.5 * angle) / sensor;
    }
    return type == PANORAMA_POLYNOMIAL ? panorama_polynomial_radius(angle) / sensor : vec2(0.5 * sin(0.5 * angle));
}

vec2 panorama_uv(vec3 d) {
    float type = u_camera_panorama.x;
    float longitude = atan(d.x, d.z);
    float level = max(length(d.xz), FX_TINY);
    if (type == PANORAMA_EQUIRECTANGULAR) {
        return vec2(
            panorama_between(u_camera_longitudes, longitude), panorama_between(u_camera_latitudes, atan(d.y, level))
        );
    }
    if (type == PANORAMA_CYLINDER) {
        float height = u_camera_cylinder_v.z * d.y / level;
        return vec2(panorama_between(u_camera_cylinder_u, longitude), panorama_between(u_camera_cylinder_v.xy, height));
    }
    if (type == PANORAMA_CUBE_FACE) {
        return 0.5 + vec2(longitude, atan(d.y, d.z)) * (2.0 / FX_PI);
    }
    return 0.5 + panorama_radius(atan(length(d.xy), d.z)) * d.xy / max(length(d.xy), FX_TINY);
}

vec3 panorama_toward() {
    return camera_unit(camera_to_object());
}

// With panorama_north, this spans the plane that faces the camera at the effect.
vec3 panorama_east() {
    return camera_unit(vec3(panorama_toward().z, 0.0, -panorama_toward().x) + vec3(FX_TINY, 0.0, 0.0));
}

vec3 panorama_north() {
    return cross(panorama_toward(), panorama_east());
}

// How fast the UV changes along `way`. It steps away from the seam behind the camera.
vec2 panorama_slope(vec3 way) {
    vec3 d = panorama_toward();
    float stride = d.x > 0.0 ? -PANORAMA_STEP : PANORAMA_STEP;
    return (panorama_uv(d + stride * way) - panorama_uv(d)) / stride;
}

// The direction, east and north, in which the frame's V grows, and how fast it does.
vec2 panorama_rise() {
    return vec2(panorama_slope(panorama_east()).y, panorama_slope(panorama_north()).y);
}

vec3 panorama_up() {
    return camera_unit(panorama_rise().x * panorama_east() + panorama_rise().y * panorama_north());
}

vec3 panorama_right() {
    return cross(panorama_up(), panorama_toward());
}

vec3 panorama_in_world(vec3 d) {
    return d.x * camera_unit(u_camera_x) + d.y * camera_unit(u_camera_y) - d.z * camera_unit(u_camera_z);
}

vec3 facing_x() {
    return panorama_is_used() ? panorama_in_world(panorama_right()) : u_camera_x;
}

vec3 facing_y() {
    return panorama_is_used() ? panorama_in_world(panorama_up()) : u_camera_y;
}

// It looks away from an effect that is outside a fisheye's field of view, which hides that.
vec3 facing_z() {
    float type = u_camera_panorama.x;
    bool is_fisheye = type == PANORAMA_EQUIDISTANT || type == PANORAMA_EQUISOLID || type == PANORAMA_POLYNOMIAL;
    bool is_outside = is_fisheye && panorama_toward().z < cos(min(0.5 * u_camera_panorama.y, FX_PI));
    return panorama_is_used() ? panorama_in_world(panorama_toward()) * (is_outside ? 1.0 : -1.0) : u_camera_z;
}

// A panorama stretches what it shows, and this stretches the effect alike.
float facing_aspect() {
    float across = max(panorama_slope(panorama_right()).x, FX_TINY);
    return panorama_is_used() && u_anchor == ANCHOR_OBJECT ? length(panorama_rise()) / across : u_aspect;
}

vec3 facing_lens() {
    return panorama_is_used() ? vec3(length(panorama_rise()), 1.0, 1.0) : u_camera_lens;
}

vec3 facing_shift() {
    vec2 uv = panorama_uv(panorama_toward()) - u_camera_shift.xy;
    return panorama_is_used() ? vec3((0.5 - uv) * vec2(facing_aspect(), 1.0), 1.0) : u_camera_shift;
}

vec2 facing_kind() {
    return panorama_is_used() ? vec2(0.0, 2.0) : u_camera_kind;
}
