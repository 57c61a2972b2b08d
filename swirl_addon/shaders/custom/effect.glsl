// SPDX-License-Identifier: MIT
// What makes an effect of a shader that works in pixels and in display-encoded color. The words in
// capitals that are no constants are filled in for each shader.

// [resolution]
vec2 fx_resolution() {
    vec2 scale = fx_scale();
    return vec2(max(floor(u_resolution * scale.x / scale.y + 0.5), 1.0), u_resolution);
}

vec4 fx_as_displayed(vec4 color) {
    return vec4(fx_to_srgb(color.rgb / max(color.a, FX_TINY)), color.a);
}

// [pixel]
vec2 fx_pixel_at(vec2 at) {
    return at;
}

// [pixel_on_a_gpu]
// A pixel's center is given exactly, since a hash would magnify the rounding of its UV.
vec2 fx_pixel_at(vec2 at) {
    vec2 center = floor(at) + 0.5;
    return max(abs(at.x - center.x), abs(at.y - center.y)) < 0.002 ? center : at;
}

// [image]
vec4 fx_read_KEY(vec2 uv) {
    return fx_as_displayed(t_KEY(uv));
}

vec2 fx_size_KEY(vec2 uv) {
    return fx_resolution();
}

// [channel]
// An image stops at its edges, so within half a texel of one the far side is mixed in.
vec4 fx_tiled_KEY(vec2 uv) {
    vec2 at = fract(uv);
    vec2 far = 1.0 - at;
    vec2 share = max(0.5 - min(at, far) / max(u_KEY_texel, FX_TINY), 0.0);
    vec4 near_row = mix(t_KEY(at), t_KEY(vec2(far.x, at.y)), share.x);
    return mix(near_row, mix(t_KEY(vec2(at.x, far.y)), t_KEY(far), share.x), share.y);
}

vec2 fx_size_KEY(vec2 uv) {
    return floor(1.0 / max(u_KEY_texel, FX_TINY) + 0.5);
}

vec4 fx_read_KEY(vec2 uv) {
    vec2 at = IS_NEAREST ? (floor(uv * fx_size_KEY(uv)) + 0.5) / fx_size_KEY(uv) : uv;
    return fx_as_displayed(u_KEY_repeat == ON ? fx_tiled_KEY(at) : t_KEY(at));
}

// [inputs]
const bool FX_HAS_TIME = MOVES;
const bool FX_IS_FILTER = FILTERS;

vec4 fx_read(int index, vec2 uv, float level, bool is_bias) {
    return READ;
}

vec2 fx_size(int index, vec2 uv) {
    return SIZE;
}

float fx_slices(int index) {
    return 1.0;
}

// Outside the image it is 0, as in WebGL.
vec4 fx_fetch(int index, ivec2 at, int level) {
    vec2 uv = (vec2(at) + 0.5) / fx_size(index, vec2(0.0));
    return fx_read(index, uv, 0.0, false) * float(max(abs(uv.x - 0.5), abs(uv.y - 0.5)) < 0.5);
}

// An image that is read by a direction is a panorama.
vec4 fx_read_around(int index, vec3 at, float level, bool is_bias) {
    float up = atan(at.y, length(at.xz)) / FX_PI + 0.5;
    return fx_read(index, vec2(fx_turns(vec2(-at.z, at.x)), up), level, is_bias);
}

int fx_steps(float seconds) {
    return int(max(seconds * 60.0 + 0.001, 0.0));
}

int fx_pass_index() {
    return 0;
}

// [passes]
const bool FX_IS_FILTER = false;

// [progress]
float fx_progress() {
    if (u_use_play == OFF) {
        return u_transition_mix;
    }
    float seconds = u_play_speed_phase.x - u_play_speed_phase.y;
    return u_loop == ON ? u_loop_phase : clamp(seconds / u_loop_length, 0.0, 1.0);
}

// [frames]
// Linear and premultiplied. A driver's max drops a NaN, as a screen does.
vec4 fx_custom_at(vec2 uv, float seconds) {
    vec4 color = max(ENTRY(uv, seconds), 0.0);
    vec3 rgb = fx_from_srgb(min(color.rgb, u_use_clip == ON ? 1.0 : 100.0));
    if (u_alpha_from == ALPHA_FROM_SHADER) {
        float alpha = min(color.a, 1.0);
        return vec4(rgb * (alpha * u_light_gain), alpha);
    }
    float alpha = u_alpha_from == ALPHA_FROM_OPAQUE ? 1.0 : min(fx_brightest(rgb), 1.0);
    return vec4(rgb * u_light_gain, alpha);
}

// A loop starts with what would follow its end, and fades from that to its own start.
vec4 fx_custom(vec2 uv) {
    vec3 phase = u_play_speed_phase - u_play_speed_phase.y;
    vec4 now = fx_custom_at(uv, phase.x);
    if (FX_HAS_TIME && u_loop == ON && u_use_loop_blend == ON) {
        float arrived = smoothstep(0.0, u_loop_blend, u_loop_phase);
        return arrived < 1.0 ? mix(fx_custom_at(uv, phase.x + phase.z), now, arrived) : now;
    }
    return now;
}

// [material]
// The radius ramp grows it from its center.
vec4 SHADER_color(vec2 uv) {
    vec2 at = (uv - u_center) / max(u_radius_ramp, FX_TINY);
    bool is_inside = u_radius_ramp >= 1.0 || max(abs(at.x), abs(at.y)) < 0.5;
    float shown = u_use_round == ON ? 1.0 - smoothstep(0.44, 0.5, length(at)) : (is_inside ? 1.0 : 0.0);
    return fx_covering(PICTURE(at + 0.5) * (shown * min(u_presence, 1.0)));
}

// [screen]
// What does not read the frame lies over it.
vec4 SHADER_color(vec2 uv) {
    vec4 frame = t_picture(uv);
    vec4 color = PICTURE(uv);
    return mix(frame, FX_IS_FILTER ? color : color + frame * (1.0 - color.a), min(u_presence, 1.0));
}
