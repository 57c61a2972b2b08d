// SPDX-License-Identifier: MIT
// Twists the image and pulls it into a black disc, with hot gas round the edge.

// The fraction of the twist, and of the turning, that reaches distance d.
vec2 black_hole_falloffs(float d) {
    float window = fx_square(max(1.0 - fx_square(min(d / max(u_radius, FX_TINY), 1.0)), 0.0));
    return exp(-min(d / u_range * vec2(u_falloff, 1.0), 60.0)) * window;
}

vec2 black_hole_bent(vec2 delta, float twist, float turned) {
    return fx_uv_at(fx_rotate(delta, -twist - turned) * exp(clamp(u_pull * twist, -12.0, 12.0)));
}

vec3 black_hole_spin(float d, float falloff) {
    return fx_spin(u_rotation_speed_phase, falloff, d / max(u_radius, FX_TINY));
}

vec2 black_hole_source(vec2 uv) {
    vec2 delta = fx_offset(uv);
    vec2 falloffs = black_hole_falloffs(length(delta));
    vec3 spin = black_hole_spin(length(delta), falloffs.y);
    return black_hole_bent(delta, u_strength * falloffs.x, spin.z < 0.5 ? spin.x : spin.y);
}

float black_hole_bounds() {
    return min(u_hole_radius * (1.05 + u_glow_width * u_use_glow), u_radius);
}

float black_hole_horizon() {
    return u_hole_radius;
}

vec2 black_hole_extent() {
    return u_radius * vec2(1.0, exp(clamp(u_pull * u_strength, 0.0, 12.0)));
}

// Noise that slides inward along logarithmic spirals, so that it turns faster near the hole.
vec2 black_hole_gas_uv(vec2 delta) {
    float depth = log(clamp(length(delta) / max(u_hole_radius, FX_TINY), 0.5, 100.0));
    return vec2(2.0 * fx_turns(delta) + u_glow_twist * depth, 0.45 * depth);
}

vec4 black_hole_coordinates(vec2 uv) {
    vec2 gas = black_hole_gas_uv(fx_offset(uv)) + vec2(0.0, fx_traveled(u_glow_speed_phase).x);
    return vec4(black_hole_source(uv), u_use_glow == ON ? gas : black_hole_source(uv));
}

float black_hole_gas(vec2 delta) {
    vec2 at = black_hole_gas_uv(delta);
    vec2 traveled = fx_traveled(u_glow_speed_phase);
    float outgoing = t_noise(at + vec2(0.0, traveled.x));
    if (u_loop == OFF || FX_REPEATS == ON) {
        return outgoing;
    }
    return fx_dissolve(outgoing, t_noise(at + vec2(0.0, traveled.y)), u_noise_mean, u_loop_phase);
}

vec3 black_hole_glow(vec2 delta, float d) {
    float r = min(d / max(u_hole_radius, FX_TINY), 100.0);
    float out_by = clamp((r - 1.0) / u_glow_width, 0.0, 1.0);
    float gas = clamp(black_hole_gas(delta) - u_noise_mean + 0.5, 0.0, 1.0);
    float body = exp(-2.6 * out_by) * fx_square(1.0 - out_by) * (0.2 + 14.0 * gas * gas * gas);
    float ring = u_glow_edge * exp(-min(fx_square((r - 1.0) / 0.06), 60.0)) * (2.0 + 4.0 * gas);
    float heat = body + ring;
    vec3 emission = u_glow_color * heat + fx_brightest(u_glow_color) * 0.025 * heat * min(heat, 8.0);
    return emission * u_glow * (1.0 - smoothstep(0.8, 1.0, d / max(u_radius, FX_TINY)));
}

vec4 black_hole_color(vec2 uv) {
    vec2 delta = fx_offset(uv);
    float d = length(delta);
    vec2 falloffs = black_hole_falloffs(d);
    float twist = u_strength * falloffs.x;
    vec3 spin = black_hole_spin(d, falloffs.y);
    bool inside = d < u_radius;
    vec2 source = inside ? black_hole_bent(delta, twist, spin.x) : uv;
    vec4 color = fx_image(source, uv);
    if (fx_spins_twice()) {
        color = mix(color, fx_image(black_hole_bent(delta, twist, spin.y), uv), spin.z);
    }
    float edge = min(u_hole_edge, 0.999);
    bool has_hole = inside && u_hole_radius > 0.0;
    float clear = has_hole ? smoothstep(edge, 1.0, d / max(u_hole_radius, FX_TINY)) : 1.0;
    if (u_use_glow == ON) {
        vec3 glow = has_hole ? black_hole_glow(delta, d) : vec3(0.0);
        float alpha = u_light_alpha == ON ? min(fx_brightest(glow), 1.0) : 0.0;
        color = vec4(color.rgb + glow, max(color.a, alpha));
    }
    color = mix(vec4(0.0, 0.0, 0.0, 1.0), color, clear);
    return fx_debug_view(color, source, falloffs.x, d / max(u_radius, FX_TINY));
}
