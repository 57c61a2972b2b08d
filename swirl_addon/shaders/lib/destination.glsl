// SPDX-License-Identifier: MIT
// What shows through an opening. Here an exit only leaves it black, for the route to fill.
//   u_has_exit  0, 1, or 2 if Cycles can trace it
//   u_ray       1 for the main view's own rays; 1 in Cycles; 1 while Cycles has bounces to spare
//   u_in_frame  the pixel's UV in the camera's frame; and 1 if there is a frame, which a bake lacks

const float DESTINATION_EYE = 2.5;  // in radii, where there is no eye
const vec2 DESTINATION_FRAMES = vec2(0.1, 0.18);  // about how much of the frame a radius takes up

float destination_faces_us() {
    float side = abs(u_slope.z) > 1.5 ? -u_slope.z : u_slope.z;
    return u_back == BACK_SAME || side > -0.5 ? 1.0 : 0.0;
}

float destination_sees_exit() {
    float is_drawn = u_has_exit * u_ray.y > 1.5 ? u_ray.z : u_ray.x * min(u_has_exit, 1.0);
    return u_destination == DESTINATION_EXIT ? is_drawn : 0.0;
}

float destination_is_shown() {
    bool needs_exit = u_destination == DESTINATION_EXIT && u_use_stand_in == OFF;
    return u_destination == DESTINATION_NONE ? 0.0 : destination_faces_us() * (needs_exit ? destination_sees_exit() : 1.0);
}

// How much of the swirl is left, at a radius from 0 to 1.
float destination_veil(float r, float cover) {
    float cleared = 1.4 * u_clearing * smoothstep(0.6, 1.0, u_opened);
    return mix(1.0, u_veil * smoothstep(cleared - 0.45, cleared, r), cover);
}

// How far from `p` the view is read.
vec2 destination_bend(vec2 p, float r, float noise) {
    float near_rim = smoothstep(0.65, 1.0, r);
    return fx_rotate(p, -2.0 * u_bend * near_rim * near_rim * noise) - p;
}

vec3 destination_panorama(vec2 way) {
    float turned = u_destination == DESTINATION_PANORAMA ? u_destination_turn : 0.0;
    vec2 at = vec2(fract(turned / FX_TAU) + 0.25 + atan(way.x) / FX_TAU, 0.5 + atan(way.y / length(vec2(way.x, 1.0))) / FX_PI);
    // Two samples, so that mips see no jump where it wraps.
    return mix(t_destination_image(at), t_destination_image(at - vec2(1.0, 0.0)), step(1.0, at.x)).rgb;
}

// It is large enough to fill the opening from the front, and mirrored beyond that.
vec3 destination_flat(vec2 p) {
    vec2 texel = max(u_destination_image_texel, FX_TINY);
    vec2 at = 0.5 + p * texel / (2.0 * max(texel.x, texel.y) * (1.0 + u_destination_depth / DESTINATION_EYE));
    return t_destination_image(fx_mirrored(at)).rgb;
}

// `p` does not change as the portal grows, and `bend` is in the same unit.
vec3 destination_color(vec2 p, vec2 bend) {
    vec2 facing = vec2(u_slope.z < -0.5 ? -1.0 : 1.0, 1.0);
    vec2 way = u_slope.xy + p * (max(1.0 - abs(u_slope.z), 0.0) / DESTINATION_EYE);
    if (u_destination == DESTINATION_PLATE) {
        vec3 framed = t_destination_image(fx_mirrored(u_in_frame.xy + bend * DESTINATION_FRAMES)).rgb;
        return mix(destination_flat((p + bend) * facing), framed, u_in_frame.z);
    }
    if (u_destination == DESTINATION_IMAGE) {
        return destination_flat((p + bend + way * u_destination_depth) * facing);
    }
    if (u_destination == DESTINATION_EXIT && u_use_stand_in == OFF) {
        return vec3(0.0);
    }
    return destination_panorama((way + bend / DESTINATION_EYE) * facing) * (1.0 - destination_sees_exit());
}

float destination_weight(float alpha, float cover) {
    return (u_blend == BLEND_ALPHA ? 1.0 - alpha : 1.0) * cover * u_destination_gain;
}

// The swirl's emission and alpha, over the other side.
vec4 destination_under(vec4 swirl, float cover, vec3 far) {
    float alpha = mix(u_blend == BLEND_ALPHA ? swirl.a : 0.0, 1.0, cover);
    float is_visible = u_back == BACK_NOTHING ? destination_faces_us() : 1.0;
    return vec4(swirl.rgb + destination_weight(swirl.a, cover) * far, alpha) * is_visible;
}

// For the routes to an exit: the bend, how much of its light is added, and how much it covers.
vec4 destination_window(vec2 bend, float alpha, float cover) {
    return vec4(bend, vec2(destination_weight(alpha, cover), cover) * destination_sees_exit());
}
