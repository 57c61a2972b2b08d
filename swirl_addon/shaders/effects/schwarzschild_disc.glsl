// SPDX-License-Identifier: MIT
// A thin disc of gas on circular orbits, from the innermost stable one outward. r is in masses.

const float ACCRETION_INNER = 6.0;

float accretion_direction() {
    return u_spin == SPIN_CLOCKWISE ? -1.0 : 1.0;
}

// Planck's law at three wavelengths, white at 6500 K, with its brightest channel at 1.
vec3 accretion_black_body(float kelvin) {
    vec3 scale = vec3(23590.0, 26160.0, 30940.0);
    vec3 rgb = (exp(scale / 6500.0) - 1.0) / (exp(scale / clamp(kelvin, 700.0, 1e5)) - 1.0);
    return fx_from_rec709(rgb / fx_brightest(rgb));
}

// Seen frequency over emitted. `momentum` is the light's, about the disc's axis.
float accretion_shift(float r, float momentum, float camera_u) {
    float gravity = sqrt((1.0 - 2.0 / r) / (1.0 - 2.0 * camera_u));
    float approach = accretion_direction() * momentum / (r * sqrt(r));
    float doppler = sqrt((r - 3.0) / (r - 2.0)) / max(1.0 - approach, 0.2);
    return exp(u_redshift * log(gravity) + u_doppler * log(doppler));
}

// The noise slides along fixed spirals, whose pitch gives Kepler's speeds, so it never winds up.
vec2 accretion_gas_uv(float r, float turns) {
    float orbit = ACCRETION_INNER / r;
    return vec2(accretion_direction() * turns - 2.0 * orbit * sqrt(orbit), -u_rings * log(orbit));
}

vec2 accretion_traveled() {
    return fx_traveled(u_speed_phase * (u_rings / 3.0));
}

float accretion_gas(float r, float turns) {
    vec2 at = accretion_gas_uv(r, turns);
    vec2 traveled = accretion_traveled();
    float outgoing = t_noise(at + vec2(0.0, traveled.x));
    if (u_loop == OFF || FX_REPEATS == ON) {
        return outgoing - u_noise_mean;
    }
    float incoming = t_noise(at + vec2(0.0, traveled.y));
    return fx_dissolve(outgoing, incoming, u_noise_mean, u_loop_phase) - u_noise_mean;
}

// The flux of a disc with no torque at its inner edge, 1 at its peak.
float accretion_flux(float r) {
    float orbit = ACCRETION_INNER / r;
    return max(17.65 * orbit * orbit * orbit * (1.0 - sqrt(orbit)), 1e-6);
}

vec3 accretion_light(float r, float shift) {
    float flux = accretion_flux(r);
    float outward = (r - ACCRETION_INNER) / (u_disc_size - ACCRETION_INNER);
    vec3 color = u_colors == COLORS_OWN
        ? mix(u_color_inner, u_color_outer, sqrt(clamp(outward, 0.0, 1.0)))
        : accretion_black_body(u_temperature * shift * sqrt(sqrt(flux)));
    return color * (u_brightness * flux * fx_square(fx_square(shift)));
}

float accretion_density(float r) {
    float outer = 1.0 - smoothstep(0.5 * (ACCRETION_INNER + u_disc_size) - 1.0, u_disc_size, r);
    return outer * smoothstep(ACCRETION_INNER, ACCRETION_INNER + 0.4, r);
}

// Emission and alpha. `detail` is the fraction of the noise that the pixels are fine enough to hold.
vec4 accretion_color(float r, float turns, float shift, float detail) {
    float gas = exp(5.0 * u_turbulence * detail * clamp(accretion_gas(r, turns), -0.5, 0.5));
    float density = accretion_density(r);
    float alpha = u_opacity * min(1.5 * density * gas, 1.0) * min(10.0 * u_brightness, 1.0);
    return vec4(accretion_light(r, shift) * (density * gas), alpha);
}
