// SPDX-License-Identifier: MIT
// Twists an image about one center, or about several in a ring.

vec2 swirl_rect_size() {
    return u_use_rect == ON ? max(u_rect_max - u_rect_min, 1e-4) : vec2(1.0);
}

// UV within the sprite.
vec2 swirl_local(vec2 uv) {
    return u_use_rect == ON ? (uv - u_rect_min) / swirl_rect_size() : uv;
}

vec2 swirl_global(vec2 local) {
    return u_use_rect == ON ? u_rect_min + local * swirl_rect_size() : local;
}

vec2 swirl_scale() {
    vec2 size = swirl_rect_size();
    return fx_scale() * size / min(size.x, size.y);
}

float swirl_fraction(vec2 delta) {
    return u_radius > 0.0 ? min(length(delta) / max(u_radius, FX_TINY), 2.0) : 2.0;
}

float swirl_falloff(float fraction) {
    float falloff = clamp(1.0 - fraction, 0.0, 1.0);
    if (u_falloff == FALLOFF_SMOOTH) {
        return smoothstep(0.0, 1.0, falloff);
    }
    return u_falloff == FALLOFF_EXPONENTIAL ? (exp(4.0 * falloff) - 1.0) / 53.59815 : falloff;
}

// 0 shows the first image and 1 the second.
float swirl_mix() {
    float cycles = fx_cycles(u_speed_phase / FX_TAU, u_loop, u_loop_phase);
    return u_transition == TRANSITION_CYCLE ? 0.5 - 0.5 * cos(FX_TAU * cycles) : u_transition_mix;
}

// The point turned about one swirl; `second` picks which of the spin's two angles to use.
vec2 swirl_turned(vec2 delta, float direction, float second) {
    float fraction = swirl_fraction(delta);
    float falloff = swirl_falloff(fraction);
    vec3 spin = fx_spin(u_speed_phase, falloff, fraction);
    float angle = u_strength * falloff + mix(spin.x, spin.y, second) * step(fraction, 1.0);
    if (u_transition != TRANSITION_OFF) {
        angle += u_transition_twist * fx_square(sin(FX_PI * swirl_mix())) * falloff;
    }
    return fx_rotate(delta, -direction * angle);
}

vec2 swirl_vortex(float index) {
    return fx_rotate(vec2(0.0, u_spread), FX_TAU * index / u_count);
}

// Where a point of the sprite reads the sprite.
vec2 swirl_bent(vec2 local, float second) {
    vec2 before = (local - fx_center()) * swirl_scale();
    vec2 p = before;
    if (u_several == OFF) {
        p = swirl_turned(p, 1.0, second);
    } else {
        for (int i = 0; i < 6; i++) {
            vec2 vortex = swirl_vortex(float(i));
            float direction = u_alternate == ON ? 1.0 - 2.0 * mod(float(i), 2.0) : 1.0;
            p = vortex + swirl_turned(p - vortex, float(i) < u_count ? direction : 0.0, second);
        }
    }
    return local + (p - before) / swirl_scale();
}

// Distance from the nearest swirl's center, as a fraction of the radius.
float swirl_nearest(vec2 local) {
    vec2 p = (local - fx_center()) * swirl_scale();
    if (u_several == OFF) {
        return swirl_fraction(p);
    }
    float fraction = 2.0;
    for (int i = 0; i < 6; i++) {
        fraction = min(fraction, swirl_fraction(p - swirl_vortex(min(float(i), u_count - 1.0))));
    }
    return fraction;
}

bool swirl_in_rect(vec2 local) {
    vec2 from_middle = abs(local - 0.5);
    return u_use_rect == OFF || max(from_middle.x, from_middle.y) < 0.5;
}

vec2 swirl_source(vec2 uv) {
    vec2 local = swirl_local(uv);
    float second = step(0.5, fx_spin(u_speed_phase, 0.0, swirl_nearest(local)).z);
    return swirl_in_rect(local) ? swirl_global(swirl_bent(local, second)) : uv;
}

vec2 swirl_offset(vec2 uv) {
    return (swirl_local(uv) - fx_center()) * swirl_scale();
}

float swirl_radial(vec2 uv) {
    return swirl_nearest(swirl_local(uv));
}

float swirl_mask(vec2 uv) {
    return swirl_falloff(swirl_radial(uv));
}

vec2 swirl_extent() {
    bool everywhere = u_transition != TRANSITION_OFF || u_use_rect == ON || u_edge_fade == ON || u_use_margin == ON;
    return vec2(everywhere ? 1e9 : u_radius + (u_several == ON ? u_spread : 0.0));
}

// Kept a texel inside the sprite, where filtering cannot reach its neighbors.
vec2 swirl_in_bounds(vec2 at, vec2 local) {
    vec2 inset = u_use_rect == ON ? min(u_picture_texel / swirl_rect_size(), 0.5) : vec2(0.0);
    inset *= step(1e-5, length(at - local));
    return swirl_global(clamp(fx_in_bounds(at), inset, 1.0 - inset));
}

// How much of the surface the image spans: with a border, its corners stay within the inner circle.
float swirl_span() {
    return u_use_margin == ON ? 0.68 : 1.0;
}

vec4 swirl_images(vec2 place, float second_fraction) {
    vec2 at = u_use_margin == ON ? 0.5 + (place - 0.5) / swirl_span() : place;
    vec2 inside = clamp((0.5 - abs(at - 0.5)) / max(u_picture_texel, 1e-4) + 0.5, 0.0, 1.0);
    vec4 color = u_transition == TRANSITION_OFF ? t_picture(at) : mix(t_picture(at), t_second(at), second_fraction);
    return u_use_margin == ON ? color * (inside.x * inside.y) : color;
}

vec4 swirl_sample(vec2 wanted, vec2 local, float second_fraction) {
    vec2 at = swirl_local(fx_reached(swirl_global(wanted), swirl_global(local)));
    vec4 color = swirl_images(swirl_in_bounds(at, local), second_fraction);
    if (u_edge == EDGE_FADE) {
        return mix(color, swirl_images(swirl_global(local), second_fraction), fx_edge_fade(at));
    }
    return color;
}

vec4 swirl_shaded(vec4 color, vec2 at, float fraction) {
    float falloff = swirl_falloff(fraction);
    // On the screen the tint stops at the radius, like everything else.
    vec3 tint = FX_ON_SCREEN == ON ? mix(vec3(1.0), u_base_color, falloff) : u_base_color;
    vec3 rgb = color.rgb * tint * fx_square(1.0 - min(u_darken, 1.0) * falloff);
    float grain = 0.05 + 0.9 * clamp(t_noise(at), 0.0, 1.0);
    float kept = 1.0 - smoothstep(0.0, 0.04, 2.0 * u_dissolve * falloff - grain);
    float fade = u_edge_fade == ON ? 1.0 - smoothstep(0.8, 1.0, fraction) : 1.0;
    return (vec4(rgb, color.a) * kept + vec4(u_glow_color * u_glow * falloff * falloff, 0.0)) * fade;
}

vec4 swirl_color(vec2 uv) {
    vec2 local = swirl_local(uv);
    float fraction = swirl_nearest(local);
    // The second image opens from the center.
    float second_fraction = smoothstep(0.0, 0.5, 1.5 * swirl_mix() - 0.5 * fraction);
    vec2 at = swirl_bent(local, 0.0);
    vec4 color = swirl_sample(at, local, second_fraction);
    if (fx_spins_twice()) {
        vec4 other = swirl_sample(swirl_bent(local, 1.0), local, second_fraction);
        color = mix(color, other, fx_spin(u_speed_phase, 0.0, fraction).z);
    }
    color = swirl_in_rect(local) ? swirl_shaded(color, at, fraction) : t_picture(uv);
    return fx_covering(fx_debug_view(color, swirl_global(at), swirl_falloff(fraction), fraction));
}
