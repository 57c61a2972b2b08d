// SPDX-License-Identifier: MIT
// What lies in a direction from the camera: the frame where it holds that, and the sky beyond.
// Directions are right, up and forward. With no camera, as in a flipbook, there is no sky;
// nor in a game, where u_sky_stars is negative.

const float SKY_SHARP = 2.0;  // up to this stretch, which is the Einstein ring's, one sample will do

// This is for a branch that only saves time. The compositor works out both sides of any, so there it is
// better to have none.
bool sky_is_needed(bool is_needed) {
    return is_needed || FX_CAN_SKIP == OFF;
}

vec2 sky_axis() {
    return u_view_is_perspective > 0.5 ? u_view_axis : fx_center();
}

vec2 sky_zoom() {
    return u_view_focal / vec2(max(u_aspect, FX_TINY), 1.0);
}

vec3 sky_direction(vec2 uv) {
    return normalize(vec3((uv - sky_axis()) / sky_zoom(), 1.0));
}

// From the camera to the effect's center, in the effect's units.
vec3 sky_to_center() {
    return vec3((fx_center() - sky_axis()) / sky_zoom(), u_view_ahead) * (u_view_focal / max(u_view_scale, 1e-12));
}

// The way in which a ray sets off round the center. `home` points from there to where it starts.
vec3 sky_ahead(vec3 direction, vec3 home) {
    vec3 aside = direction - dot(direction, home) * home;
    return aside / max(length(aside), 1e-9);
}

// A pixel's angle.
float sky_pixel() {
    return min((u_view_has_camera > 0.5 ? u_view_pixel : max(u_picture_texel.y, 1e-4)) / u_view_focal, 0.01);
}

// 1 near the center, and 0 from `extent` on.
float sky_window(float distance_out, float extent) {
    return extent > 0.0 ? 1.0 - smoothstep(0.5, 1.0, distance_out / max(extent, 1e-9)) : 0.0;
}

// As Blender's Environment Texture node maps an equirectangular image.
vec2 sky_map_uv(vec3 d) {
    return vec2(1.0 - fx_turns(d.xy), atan(d.z, length(d.xy) + FX_TINY) / FX_PI + 0.5);
}

vec2 sky_frame_uv(vec3 direction) {
    return sky_axis() + direction.xy / max(direction.z, 0.1) * sky_zoom();
}

// The rectangle in UV that holds a flat disc round the center, padded all round as by a ball. The disc is
// at right angles to `pole`. Unless all of it is in front of the camera, the rectangle has no bounds.
vec4 sky_rectangle(float radius, float padding, vec3 pole) {
    vec3 center = sky_to_center();
    vec3 squares = radius * radius * (1.0 - pole * pole) + padding * padding;
    // The slopes of the planes through the camera that touch this ellipsoid solve a quadratic.
    float in_front = center.z * abs(center.z) - squares.z;
    float divisor = max(in_front, 0.2 * center.z * center.z + 1e-12);
    vec2 middle = (center.xy * center.z + radius * radius * pole.xy * pole.z) / divisor;
    vec2 product = (center.xy * center.xy - squares.xy) / divisor;
    if (in_front < 0.2 * center.z * center.z) {
        return vec4(-1e3, -1e3, 1e3, 1e3);
    }
    vec2 spread = sqrt(max(middle * middle - product, 0.0));
    return sky_axis().xyxy + vec4(middle - spread, middle + spread) * sky_zoom().xyxy;
}

bool sky_is_outside(vec2 uv, vec4 rectangle) {
    vec2 inside = min(uv - rectangle.xy, rectangle.zw - uv);
    return min(inside.x, inside.y) <= 0.0;
}

vec3 sky_turned(vec3 v) {
    vec3 world = v.x * u_view_right + v.y * u_view_up + v.z * u_view_forward;
    return vec3(dot(world, u_sky_x), dot(world, u_sky_y), dot(world, u_sky_z));
}

// How far the sky's UV moves for a small change in its direction `d`.
vec2 sky_map_step(vec3 d, vec3 change) {
    float level = max(dot(d.xy, d.xy), 1e-3);
    return vec2((d.y * change.x - d.x * change.y) / (FX_TAU * level), change.z / (FX_PI * sqrt(level)));
}

// A pixel that takes in a patch of sky would flicker with one sample. So it adds three more round
// the first, and then fades to a blurred copy. These two give how far the patch reaches each way.
vec3 sky_along(vec3 direction, vec3 sideways, float stretch) {
    return cross(sideways, direction) * (0.4 * sky_pixel() * min(2.0 * max(stretch - SKY_SHARP, 0.0), min(stretch, 8.0)));
}

vec3 sky_across(vec3 sideways, float stretch) {
    return sideways * (0.35 * sky_pixel() * clamp(stretch - SKY_SHARP, 0.0, 6.0));
}

// These give the same two as steps in the sky's UV, and in the frame's.
vec4 sky_smooth_map_steps(vec3 direction, vec3 sideways, float stretch) {
    vec3 d = sky_turned(direction);
    vec3 along = sky_turned(sky_along(direction, sideways, stretch));
    return vec4(sky_map_step(d, along), sky_map_step(d, sky_turned(sky_across(sideways, stretch))));
}

vec4 sky_smooth_frame_steps(vec3 direction, vec3 sideways, float stretch) {
    vec2 along = sky_frame_uv(direction + sky_along(direction, sideways, stretch));
    vec2 across = sky_frame_uv(direction + sky_across(sideways, stretch));
    return vec4(along, across) - sky_frame_uv(direction).xyxy;
}

vec4 sky_from_map(vec3 direction, vec3 sideways, float stretch, float blurred) {
    vec2 at = sky_map_uv(sky_turned(direction));
    vec3 rgb = vec3(0.0);
    if (sky_is_needed(blurred < 1.0)) {
        rgb = t_sky(at).rgb;
        if (sky_is_needed(stretch > SKY_SHARP)) {
            vec4 steps = sky_smooth_map_steps(direction, sideways, stretch);
            vec2 back = at - 0.5 * steps.xy;
            rgb = 0.25 * (rgb + t_sky(at + steps.xy).rgb + t_sky(back + steps.zw).rgb + t_sky(back - steps.zw).rgb);
        }
    }
    if (sky_is_needed(blurred > 0.0)) {
        rgb = mix(rgb, t_haze(at).rgb, blurred);
    }
    return vec4(u_sky_base + rgb * (u_sky_gain + u_sky_stars * u_stars), 1.0);
}

// `stretch` is the width of the pixel's patch in pixels. The frame gives way to the sky over
// `margin`, in UV, inside its edge.
vec4 sky_color(vec3 direction, vec3 sideways, float stretch, float margin, vec2 uv) {
    vec2 far = sky_frame_uv(direction);
    vec2 at = fx_reached(far, uv);
    // The sky must not replace something that the ray has met on its way. With Gradual off it meets nothing.
    bool may_stop = fx_uses_depth() && u_use_gradual == ON;
    float is_free = may_stop ? step(length(at - far), 0.3 * length(uv - far)) : 1.0;
    vec2 out_by = abs((may_stop ? at : far) - 0.5) - 0.5;
    float beyond = smoothstep(0.0, 1.0, max(out_by.x, out_by.y) / margin + 1.0);
    beyond = is_free * max(beyond, 1.0 - smoothstep(0.1, 0.2, direction.z));
    float blurred = smoothstep(4.0, 10.0, stretch);
    // A wormhole may have filled the frame with another sky by the time this effect is behind the camera.
    float is_ahead = smoothstep(-0.7, -0.3, sky_to_center().z / max(length(sky_to_center()), 1e-20));
    float is_ours = step(0.0, u_sky_stars) * clamp(1.0 + is_ahead - u_sky_foreign, 0.0, 1.0);
    float fraction = u_view_has_camera * is_ours * max(beyond, blurred);
    vec4 color = fx_image_at(at, uv);
    if (sky_is_needed(stretch > SKY_SHARP && fraction < 1.0)) {
        vec4 steps = sky_smooth_frame_steps(direction, sideways, stretch);
        vec2 back = at - 0.5 * steps.xy;
        color += fx_image_at(at + steps.xy, uv) + fx_image_at(back + steps.zw, uv) + fx_image_at(back - steps.zw, uv);
        color *= 0.25;
    }
    if (!sky_is_needed(fraction > 0.0)) {
        return color;
    }
    // As transparent as the frame is, so that transparent film stays so.
    return fraction * sky_from_map(direction, sideways, stretch, blurred) * color.a + (1.0 - fraction) * color;
}
