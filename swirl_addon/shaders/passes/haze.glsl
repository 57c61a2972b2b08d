// SPDX-License-Identifier: MIT
// How far a portal's haze moves the plate behind it, in the frame's UV.
//   u_sheet_across, _up, _middle   the sides and the middle of the portal's UV square, in the world
//   focal   the focal length, in frame widths and heights;  axis   where the lens's axis meets the frame
//   seen    the point of the set that the pixel shows, or 0 if it shows none

vec2 plate_haze(vec2 at, vec2 focal, vec2 axis, vec3 seen) {
    vec3 right = normalize(u_camera_x);
    vec3 up = normalize(u_camera_y);
    vec3 forward = -normalize(u_camera_z);
    vec2 slope = (at - axis) / focal;
    vec3 ray = right * slope.x + up * slope.y + forward;
    vec3 normal = cross(u_sheet_across, u_sheet_up);
    float facing = dot(ray, normal);
    float depth = dot(u_sheet_middle - u_camera_position, normal) / (abs(facing) > FX_TINY ? facing : FX_TINY);
    vec3 hit = u_camera_position + ray * depth - u_sheet_middle;
    vec2 uv = 0.5 + vec2(dot(hit, cross(u_sheet_up, normal)), dot(hit, cross(normal, u_sheet_across))) / max(dot(normal, normal), FX_TINY);
    vec2 moved = EFFECT_source(uv) - uv;
    vec3 way = u_sheet_across * moved.x + u_sheet_up * moved.y;
    // The effect bends what is one side of its square behind it. What is nearer is bent less.
    float behind = length(seen) > 0.0 ? (dot(seen - u_camera_position, forward) - depth) / length(u_sheet_up) : 1.0;
    return vec2(dot(way, right), dot(way, up)) * focal * (depth > 0.0 ? clamp(4.0 * behind, 0.0, 1.0) / max(depth, 0.1) : 0.0);
}
