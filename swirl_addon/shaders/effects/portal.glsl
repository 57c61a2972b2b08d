// SPDX-License-Identifier: MIT
// Two layers of noise that scroll in polar coordinates, inside a rim and round a core.

const float PORTAL_EXTENT = 1.12;
// The second layer's zoom, and its fraction of the spin and of the inward flow.
const vec3 PORTAL_SECOND = vec3(0.7, -0.6 * 1.3, 1.3);

vec2 portal_offset(vec2 uv) {
    vec2 from_center = (uv - 0.5) * u_reach - (u_center - 0.5);
    return from_center * fx_scale() * (2.0 * PORTAL_EXTENT);
}

// The angle, the radius, and the angle again with its seam on the opposite side.
vec3 portal_polar(vec2 uv) {
    vec2 p = portal_offset(uv);
    float turns = fx_turns(p);
    float other = u_seam_fix == ON ? turns + step(turns, 0.5) : turns;
    return vec3(turns, length(p) / max(u_radius, FX_TINY), other);
}

// Where a layer reads the noise before it scrolls: u, v, and u with the other seam.
vec3 portal_swirl(vec3 polar, float zoom) {
    float r = zoom * min(polar.y, 2.0);
    float wind = u_twist * (u_twist_mode == TWIST_MODE_LOG ? log(max(r, 1e-3)) : r);
    return vec3(polar.x * u_arms + wind, r * u_radial_tiling, polar.z * u_arms + wind);
}

float portal_near_seam(vec3 polar) {
    return step(0.25, abs(polar.x - 0.5));
}

float portal_layer(vec3 polar, float zoom, float spin_gain, float inward_gain) {
    vec3 at = portal_swirl(polar, zoom);
    vec2 across = -spin_gain * fx_traveled(u_spin_phase);
    vec2 along = inward_gain * fx_traveled(u_inward_phase);
    float near_seam = portal_near_seam(polar);
    vec2 scroll = vec2(across.x, along.x);
    float outgoing = t_noise_seamless(at.xy + scroll, at.zy + scroll, near_seam);
    if (u_loop == OFF) {
        return outgoing;
    }
    vec2 next = vec2(across.y, along.y);
    float incoming = t_noise_seamless(at.xy + next, at.zy + next, near_seam);
    return fx_dissolve(outgoing, incoming, u_noise_mean, u_loop_phase);
}

vec2 portal_layers(vec3 polar) {
    float second = portal_layer(polar, PORTAL_SECOND.x, PORTAL_SECOND.y, PORTAL_SECOND.z);
    return vec2(portal_layer(polar, 1.0, 1.0, 1.0), second);
}

float portal_density(vec2 layers) {
    return clamp(2.0 * layers.x * layers.y, 0.0, 1.0);
}

float portal_wisps(float r, vec2 layers) {
    float hollow = smoothstep(0.4 * u_hollow - 0.002, u_hollow - 0.001, r);
    return pow(max(portal_density(layers), FX_TINY), u_contrast) * hollow;
}

float portal_disc(float r) {
    return 1.0 - smoothstep(1.0 - u_edge_softness, 1.0, r);
}

vec4 portal_shade(float r, vec2 layers) {
    float density = portal_density(layers);
    float pattern = portal_wisps(r, layers);
    float disc = portal_disc(r);
    float torn = r - u_rim_turbulence * 0.3 * (layers.x - u_noise_mean);
    float rim = exp(-min(fx_square((torn - u_rim_position) / u_rim_width), 60.0))
        * mix(1.0, 2.5 * density * density, u_rim_turbulence);
    float core = exp(-min(fx_square(r / u_core_size), 60.0));
    vec3 tint = mix(u_color_inner, u_color_outer, clamp(1.2 * r, 0.0, 1.0));
    float strength = u_radius > 0.0 ? u_strength : 0.0;
    float window = 1.0 - smoothstep(1.0, PORTAL_EXTENT, r);
    vec3 emission = tint * (pattern * disc + u_rim_gain * rim) + u_color_inner * (u_core_gain * core);
    return vec4(emission * (strength * window), u_opacity * disc * min(strength, 1.0));
}

vec3 portal_debug(vec3 polar) {
    vec3 at = portal_swirl(polar, 1.0);
    if (u_debug == DEBUG_POLAR) {
        return vec3(polar.x, min(polar.y, 1.0), 0.0);
    }
    if (u_debug == DEBUG_SWIRLED) {
        vec2 scroll = vec2(-fx_traveled(u_spin_phase).x, fx_traveled(u_inward_phase).x);
        return vec3(fract(at.xy + scroll), 0.0);
    }
    if (u_debug == DEBUG_LAYER) {
        return vec3(step(u_noise_mean, portal_layer(polar, 1.0, 1.0, 1.0)));
    }
    // White is mip level 10 of a 256 px noise.
    float texels = 256.0 * fx_footprint(at.xy, at.zy, portal_near_seam(polar));
    return vec3(log(max(texels, 1.0)) / log(1024.0));
}

vec4 portal_color(vec2 uv) {
    vec3 polar = portal_polar(uv);
    if (u_debug != DEBUG_OFF) {
        return vec4(portal_debug(polar), 1.0);
    }
    return portal_shade(polar.y, portal_layers(polar));
}

// The rest are hooks: see lib/hooks.glsl.

float portal_bounds() {
    return u_radius + 2.0 * max(abs(u_center.x - 0.5), abs(u_center.y - 0.5));
}

float portal_radial(vec2 uv) {
    return portal_polar(uv).y;
}

float portal_mask(vec2 uv) {
    return portal_disc(portal_radial(uv));
}

float portal_pattern(vec2 uv) {
    vec3 polar = portal_polar(uv);
    return portal_wisps(polar.y, portal_layers(polar));
}

vec4 portal_coordinates(vec2 uv) {
    vec3 polar = portal_polar(uv);
    vec2 scroll = vec2(-fx_traveled(u_spin_phase).x, fx_traveled(u_inward_phase).x);
    vec2 second = portal_swirl(polar, PORTAL_SECOND.x).xy + PORTAL_SECOND.yz * scroll;
    return vec4(portal_swirl(polar, 1.0).xy + scroll, second);
}

vec2 portal_layer_values(vec2 uv) {
    return portal_layers(portal_polar(uv));
}

vec4 portal_from_layers(vec2 uv, vec2 layers) {
    return portal_shade(portal_polar(uv).y, layers);
}
