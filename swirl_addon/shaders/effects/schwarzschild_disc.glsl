// SPDX-License-Identifier: MIT
// A thin disc of gas on circular orbits, from the innermost stable one outward. r is in masses.

const float ACCRETION_INNER = 6.0;

bool accretion_is_gas() {
    return u_disc_style == DISC_STYLE_GAS;
}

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

// The noise slides along fixed spirals, so it turns faster inside and never winds up. For Streaks their
// pitch gives Kepler's speeds. Gas has looser spirals, which also turn as a whole.
vec2 accretion_gas_uv(float r, float turns) {
    float orbit = ACCRETION_INNER / r;
    float along = accretion_direction() * turns;
    float lag = orbit * sqrt(orbit);
    return vec2(accretion_is_gas() ? 2.0 * along - lag : along - 2.0 * lag, -u_rings * log(orbit));
}

// How far the noise has moved since a loop's start, and then since its end.
vec4 accretion_traveled() {
    vec2 inward = fx_traveled(u_speed_phase * (u_rings * (accretion_is_gas() ? 0.8 : 1.0 / 3.0)));
    vec2 onward = accretion_is_gas() ? fx_traveled(u_speed_phase * -0.8) : vec2(0.0);
    return vec4(onward.x, inward.x, onward.y, inward.y);
}

// The noise about its mean, `scale` times finer. That is whole, so that it still tiles and loops.
float accretion_noise(vec2 at, vec2 scale, vec2 shift) {
    vec4 traveled = accretion_traveled();
    float outgoing = t_noise((at + traveled.xy) * scale + shift);
    if (u_loop == OFF || FX_REPEATS == ON) {
        return outgoing - u_noise_mean;
    }
    float incoming = t_noise((at + traveled.zw) * scale + shift);
    return fx_dissolve(outgoing, incoming, u_noise_mean, u_loop_phase) - u_noise_mean;
}

// The logarithm of the gas's density: lanes, clouds and wisps, each curled by the one before.
// A pixel spans `blur` tiles, and what is finer than that is left out.
float accretion_wisps(vec2 at, float blur, bool is_fine) {
    vec3 spans = blur * vec3(3.0, 12.0, 45.0);
    vec3 held = 1.0 / (1.0 + spans * spans);
    float lanes = accretion_noise(at, vec2(1.0), vec2(0.0));
    float clouds = accretion_noise(at, vec2(4.0, 3.0), lanes * vec2(0.3, 0.16));
    float total = 4.6 * held.x * lanes + 3.6 * held.y * clouds;
    if (!is_fine) {
        return total;
    }
    return total + 2.4 * held.z * accretion_noise(at, vec2(19.0, 12.0), vec2(lanes, clouds) * vec2(0.9, 0.35));
}

// The flux of a disc with no torque at its inner edge, 1 at its peak.
float accretion_flux(float r) {
    float orbit = ACCRETION_INNER / r;
    return max(17.65 * orbit * orbit * orbit * (1.0 - sqrt(orbit)), 1e-6);
}

// `heat` is the flux. Gas runs through more hues than a black body of that flux would.
vec3 accretion_shine(float r, float shift, float heat) {
    float outward = (r - ACCRETION_INNER) / (u_disc_size - ACCRETION_INNER);
    float warmth = accretion_is_gas() ? 0.25 + heat * (0.36 + 0.26 * heat) : sqrt(sqrt(heat));
    vec3 color = u_colors == COLORS_OWN
        ? mix(u_color_inner, u_color_outer, sqrt(clamp(outward, 0.0, 1.0)))
        : accretion_black_body(u_temperature * shift * warmth);
    return color * (u_brightness * (accretion_is_gas() ? heat * heat : heat) * fx_square(fx_square(shift)));
}

vec3 accretion_light(float r, float shift) {
    return accretion_shine(r, shift, accretion_flux(r));
}

float accretion_density(float r) {
    float outer = 1.0 - smoothstep(0.5 * (ACCRETION_INNER + u_disc_size) - 1.0, u_disc_size, r);
    return outer * smoothstep(ACCRETION_INNER, ACCRETION_INNER + 0.4, r);
}

// Emission and alpha. A pixel spans `blur` tiles of the noise.
vec4 accretion_color(float r, float turns, float shift, float blur, bool is_fine) {
    vec2 at = accretion_gas_uv(r, turns);
    float density = accretion_density(r);
    float most = u_opacity * min(10.0 * u_brightness, 1.0);
    if (accretion_is_gas()) {
        float wisps = u_turbulence * accretion_wisps(at, blur, is_fine);
        // Towards its edges only the densest wisps are left.
        float cover = smoothstep(0.0, 1.0, density * (1.5 + 0.6 * wisps) + 0.45 * wisps * min(6.0 * density, 1.0));
        float outward = (r - ACCRETION_INNER) / (u_disc_size - ACCRETION_INNER);
        float heat = accretion_flux(r) * exp(0.5 * wisps - 0.7 * outward);
        return vec4(accretion_shine(r, shift, heat) * cover, most * cover);
    }
    float noise = clamp(accretion_noise(at, vec2(1.0), vec2(0.0)), -0.5, 0.5);
    float gas = exp(5.0 * u_turbulence * noise / (1.0 + fx_square(3.0 * blur)));
    return vec4(accretion_light(r, shift) * (density * gas), most * min(1.5 * density * gas, 1.0));
}

// The parts of two Gaussians that lie between two distances along a ray.
vec2 accretion_passed(vec2 rate, vec2 from_peak, float first, float last) {
    return smoothstep(-1.7, 1.7, rate * (from_peak + last)) - smoothstep(-1.7, 1.7, rate * (from_peak + first));
}

// How much haze a straight ray passes within `reach` of `start`. The haze is a flat Gaussian cloud less a
// smaller one, so this is exact, and the pieces of a ray add up.
float accretion_column(vec3 start, vec3 way, float reach, vec3 pole) {
    float to_nearest = -dot(start, way);
    vec3 nearest = start + to_nearest * way;
    float height = dot(nearest, pole) / max(u_thickness, 1e-3);
    float climb = dot(way, pole) / max(u_thickness, 1e-3);
    vec2 sizes = vec2(0.42 * u_disc_size + 3.0, ACCRETION_INNER);
    vec2 curvature = 1.0 / (sizes * sizes);
    vec2 along = curvature + climb * climb;
    vec2 peak = exp(-min(curvature * (dot(nearest, nearest) + height * height / along), 60.0));
    vec2 rate = sqrt(along);
    vec2 from_peak = height * climb / along - to_nearest;
    // There is none in the gap between the disc and the hole.
    float half_gap = sqrt(max(25.0 - dot(nearest, nearest), 0.0));
    vec2 gap = clamp(to_nearest + vec2(-half_gap, half_gap), 0.0, reach);
    vec2 passed = accretion_passed(rate, from_peak, 0.0, gap.x) + accretion_passed(rate, from_peak, gap.y, reach);
    return max(dot(peak * passed / rate, vec2(1.0, -1.0)), 0.0) / sizes.x;
}

// Emission and alpha of that much haze, on a ray that passes the hole at 1 / e.
vec4 accretion_haze(float column, float e, float momentum, float camera_u) {
    float r = clamp(1.0 / e, 8.0, max(u_disc_size, 8.0));
    float cover = (1.0 - exp(-1.5 * column)) * min(10.0 * u_brightness, 1.0) * min(100.0 * u_thickness, 1.0);
    cover *= 1.0 - smoothstep(0.7, 1.1, 1.0 / (e * u_disc_size));
    // In front of the shadow the gas moves across the ray.
    float shift = accretion_shift(r, momentum * clamp((0.19 - e) / 0.07, 0.0, 1.0), camera_u);
    vec3 light = accretion_shine(r, shift, 0.85 * accretion_flux(r));
    return vec4(light, u_opacity) * cover;
}
