// SPDX-License-Identifier: MIT
// A chain of stages, each of which moves or shades the image when it is switched on.

float distortion_cycles() {
    return fx_cycles(u_speed_phase, u_loop, u_loop_phase);
}

float distortion_fraction(vec2 p) {
    return min(length(p) / max(u_radius, FX_TINY), 1e4);
}

float distortion_inside(vec2 p) {
    float inside = 1.0 - smoothstep(1.0 - u_softness, 1.0, distortion_fraction(p));
    return u_radius > 0.0 ? (u_use_mask == ON ? inside : 1.0) : 0.0;
}

float distortion_strength() {
    return u_strength * (1.0 - u_pulse * (0.5 + 0.5 * cos(FX_TAU * distortion_cycles())));
}

// About zero.
float distortion_drifting(vec2 at, float pace) {
    vec2 risen = fx_traveled(pace * u_rise_phase);
    float outgoing = t_noise(at - vec2(0.0, risen.x));
    if (u_loop == OFF || FX_REPEATS == ON) {
        return outgoing - u_noise_mean;
    }
    float incoming = t_noise(at - vec2(0.0, risen.y));
    return fx_dissolve(outgoing, incoming, u_noise_mean, u_loop_phase) - u_noise_mean;
}

// The wave's slope, from -1 to 1.
float distortion_wave(vec2 p) {
    float d = length(p);
    if (u_wave_shape == WAVE_SHAPE_RIPPLE) {
        return sin(FX_TAU * fract(d / u_wavelength - distortion_cycles())) * min(d / u_wavelength, 1.0);
    }
    float age = fract(distortion_cycles());
    float across = clamp((d - age * u_radius) / u_wavelength * 3.0, -6.0, 6.0);
    return 2.33 * across * exp(-across * across) * smoothstep(0.0, 0.1, age) * (1.0 - age * age);
}

// A number from about -1 to 1 for each pair of whole numbers. A hash would differ between targets.
float distortion_chance(vec2 cell) {
    vec2 at = vec2(dot(cell, vec2(0.3713, 0.6171)), dot(cell, vec2(0.2339, 0.4157)));
    return clamp(4.0 * (t_noise(at) - u_noise_mean), -1.0, 1.0);
}

// Wedges cut by straight chords. Gives the shard's drift and the distance to its nearest crack.
vec3 distortion_shard(vec2 p) {
    float turns = fx_turns(p);
    float uneven = turns + 0.011 * sin(FX_TAU * 3.0 * turns + 1.0) + 0.008 * sin(FX_TAU * 7.0 * turns);
    float wedge = floor(fract(uneven) * u_shards);
    float skew = distortion_chance(vec2(wedge, 9.0));
    vec2 outward = fx_rotate(vec2(-1.0, 0.0), FX_TAU * (wedge + 0.5) / u_shards + 0.5 * skew);
    float along = max(dot(p, outward) / max(u_radius, FX_TINY), 1e-4);
    float rings = 4.0 * sqrt(along) + 0.5 * skew;
    vec2 cell = vec2(wedge, floor(rings));
    float to_spoke = (0.5 - abs(fract(uneven * u_shards) - 0.5)) * FX_TAU / u_shards * along;
    float to_chord = (0.5 - abs(fract(rings) - 0.5)) * 0.5 * sqrt(along);
    vec2 jolt = vec2(distortion_chance(cell), distortion_chance(cell + 17.0));
    // As a sum of two halves, the 580 NVIDIA driver loses its y.
    return vec3(0.5 * (outward + jolt), min(to_spoke, to_chord));
}

vec2 distortion_bent(vec2 origin) {
    vec2 p = origin;
    float amount = distortion_strength() * distortion_inside(origin);
    if (u_use_pixelate == ON) {
        float size = u_pixel_size * distortion_strength();
        vec2 block = (floor(p / max(size, FX_TINY)) + 0.5) * size;
        // Whole squares are in or out, so that the mask's edge is pixelated too.
        bool is_in = distortion_inside(block) > 0.5 && distortion_inside(origin) > 0.0;
        p = is_in && size > 1e-5 ? block : p;
    }
    if (u_use_shatter == ON) {
        p -= distortion_shard(origin).xy * (u_shatter * amount);
    }
    if (u_use_wobble == ON) {
        vec2 at = origin / u_wobble_size;
        vec2 push = vec2(distortion_drifting(at, 1.0), distortion_drifting(at + 0.37, 1.3));
        p += clamp(3.0 * push, -1.0, 1.0) * (u_wobble * amount);
    }
    if (u_use_wave == ON) {
        p += origin / max(length(origin), FX_TINY) * (u_wave * amount * distortion_wave(origin));
    }
    if (u_use_twist == ON) {
        p = fx_rotate(p, -u_twist * amount);
    }
    return u_use_pull == ON ? p * exp(clamp(u_pull * amount, -12.0, 12.0)) : p;
}

vec2 distortion_source(vec2 uv) {
    vec2 origin = fx_offset(uv);
    return uv + (distortion_bent(origin) - origin) / fx_scale();
}

float distortion_radial(vec2 uv) {
    return distortion_fraction(fx_offset(uv));
}

float distortion_mask(vec2 uv) {
    return distortion_inside(fx_offset(uv));
}

vec2 distortion_extent() {
    float pushes = u_use_wobble * u_wobble + u_use_wave * u_wave + u_use_shatter * u_shatter;
    float pushed = 1.5 * u_strength * (pushes + u_use_pixelate * u_pixel_size);
    float pulled = exp(clamp(u_use_pull * u_pull * u_strength, 0.0, 12.0));
    return u_use_mask == ON ? vec2(u_radius, (u_radius + pushed) * pulled) : vec2(1e9 * sign(u_radius));
}

vec4 distortion_blurred(vec2 at, vec2 uv, float amount) {
    vec2 stride = (fx_center() - at) * min(u_blur * amount, 1.0) / 16.0;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 16; i++) {
        sum += fx_image(at + float(i) * stride, uv);
    }
    return sum / 16.0;
}

vec4 distortion_burnt(vec4 color, vec2 p, float amount) {
    float grain = clamp(0.5 + 1.3 * (t_noise(p / u_dissolve_size) - u_noise_mean), 0.0, 1.0);
    float fuel = grain + 0.16 - 1.17 * u_dissolve * amount;
    float ember = fx_square(1.0 - smoothstep(0.0, 0.08, fuel));
    vec3 rgb = color.rgb * smoothstep(0.02, 0.16, fuel) + u_ember_color * (ember * color.a);
    return vec4(rgb, color.a) * smoothstep(0.0, 0.015, fuel);
}

vec4 distortion_color(vec2 uv) {
    vec2 p = fx_offset(uv);
    float mask = distortion_inside(p);
    float amount = distortion_strength() * mask;
    vec2 at = distortion_source(uv);
    vec4 color = u_use_blur == ON ? distortion_blurred(at, uv, amount) : fx_image(at, uv);
    if (u_use_wave == ON) {
        color.rgb *= 1.0 - u_wave_light * min(amount, 1.0) * distortion_wave(p);
    }
    if (u_use_shatter == ON) {
        vec3 shard = distortion_shard(p);
        vec3 crack = u_crack_color * (1.0 - smoothstep(0.001, 0.008, shard.z));
        float lit = min(amount, 1.0);
        color = vec4(color.rgb * (1.0 + 0.5 * lit * shard.y) + crack * (lit * color.a), color.a);
    }
    if (u_use_dissolve == ON) {
        color = distortion_burnt(color, p, amount);
    }
    return fx_covering(fx_debug_view(color, at, mask, distortion_fraction(p)));
}
