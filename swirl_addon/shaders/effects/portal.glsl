// SPDX-License-Identifier: MIT
// Two layers of noise that scroll in polar coordinates, inside a rim and round a core.
// A point `p` is measured so that the outline spans -1 to 1.

const float PORTAL_EXTENT = 1.12;
// The second layer's zoom, and its fraction of the spin and of the inward flow.
const vec3 PORTAL_SECOND = vec3(0.7, -0.6 * 1.3, 1.3);
const float PORTAL_DEEPER = 2.5;  // how much deeper it lies
const float PORTAL_TRACED = 0.65;  // how much of a trace goes to drawing the ring

// This file groups what is the same for every pixel, which Cycles then works out only once.
vec2 portal_from_center(vec2 uv, float unit) {
    float span = 2.0 * PORTAL_EXTENT / unit;
    return (uv * (span * u_reach) + (0.5 - 0.5 * u_reach - u_center) * span) * fx_scale();
}

vec2 portal_offset(vec2 uv) {
    return portal_from_center(uv, 1.0);
}

float portal_growth(float opened) {
    float left = 1.0 - min(opened / 0.22, 1.0);
    return u_opening == OPENING_BURST ? 1.0 - left * left * left : 1.0;
}

float portal_size() {
    return u_radius * portal_growth(u_opened);
}

vec2 portal_point(vec2 uv) {
    return portal_from_center(uv, max(portal_size(), FX_TINY));
}

// Half the width and the height of a tear.
vec2 portal_slit(float opened) {
    float pulled = max(opened - 0.25, 1e-4) / 0.75;
    return vec2(outline_half().x * 1.4 * pulled * pulled + 3.0 * pow(pulled, 10.0), 3.0 * opened + 1e-3);
}

// From 0 to about 1: bites of every size, with sharp corners.
float portal_torn(vec2 p) {
    vec3 broad = abs(fract(p.x * vec3(0.9, -0.5, 0.3) + p.y * vec3(0.47, 0.83, -1.31) + vec3(0.1, 0.45, 0.8)) - 0.5);
    vec3 middle = abs(fract(p.x * vec3(3.1, -2.3, 4.3) + p.y * vec3(2.3, 3.7, -1.1) + 1.7 * broad.yzx) - 0.5);
    vec3 fine = abs(fract(p.x * vec3(11.0, -7.0, 13.0) + p.y * vec3(5.0, 12.0, -9.0) + 2.3 * middle.zxy) - 0.5);
    return max(dot(broad, vec3(1.1)) + dot(middle, vec3(0.5)) + dot(fine, vec3(0.17)) - 0.85, 0.0);
}

// From 0 to 1: round lumps that crawl along the edge.
float portal_goo(vec2 p) {
    vec3 cycles = vec3(fx_body_cycles(0.5), fx_body_cycles(-0.4), fx_body_cycles(0.8));
    vec3 lumps = sin(FX_TAU * (fx_turns(p) * vec3(5.0, 9.0, 16.0) - cycles) + length(p) * vec3(3.0, -9.0, 12.0));
    return 0.5 + dot(lumps, vec3(0.17, 0.19, 0.14));
}

// The outline's edge coordinate, or that of a tear or a burn within it, which the rim then follows.
float portal_settled_edge(vec2 p, float opened) {
    float edge = outline_edge(p);
    if (u_edge_style == EDGE_STYLE_TORN) {
        // A rift keeps its sharp tips.
        float depth = 0.55 * u_edge_amount * outline_narrowest() * (u_outline == OUTLINE_RIFT ? max(1.3 - 1.2 * dot(p, p), 0.0) : 1.0);
        edge = max(edge + depth * (portal_torn(p) - 0.35), max(abs(p.x), abs(p.y)));
    }
    if (u_opening == OPENING_TEAR) {
        vec2 slit = portal_slit(opened);
        float across = abs(p.x - 0.09 * outline_zigzag(0.8 * p.y));
        float wide = (slit.x + 0.05) * (1.0 - fx_square(p.y / slit.y)) * (1.0 + 0.3 * outline_zigzag(p.y + 5.0));
        return max(edge, u_rim_position + (across - wide + 0.05) / outline_depth());
    }
    if (u_opening == OPENING_BURN) {
        float fuel = length(p / outline_half()) + 1.1 * (t_noise(0.3 * p + 0.5) - u_noise_mean);
        return max(edge, u_rim_position + 0.6 * (fuel + 0.45 - 1.4 * sqrt(opened + 1e-4) - 2.6 * pow(opened + 1e-4, 8.0)));
    }
    if (u_opening == OPENING_BURST) {
        float billow = max(t_noise(0.35 * p / (0.4 + opened) + 0.5) - 0.3, 0.0);
        return edge + (u_finish == FINISH_LIQUID ? 0.3 : 0.9) * billow * (1.0 - smoothstep(0.1, 0.55, opened));
    }
    return edge;
}

float portal_edge(vec2 p, float opened) {
    return portal_settled_edge(p, opened) + (u_edge_style == EDGE_STYLE_GOOEY ? 0.25 * u_edge_amount * portal_goo(p) : 0.0);
}

// A liquid's slope across and up, and its height.
vec3 portal_waves(vec2 p) {
    return waves_all(p) * u_wave_height;
}

// The waves catch the light of the middle on the slopes that face it, and focus it into thin caustics.
float portal_glints(vec2 p) {
    vec2 slope = waves_all(p).xy;
    float facing = dot(slope, p + vec2(0.05, 0.12)) / (length(p) + 0.15);
    float r = min(outline_radius(p), 1.0);
    float sheen = fx_square(smoothstep(-8.0, 9.0, facing - 3.0 * r));
    float caustic = exp(-20.0 * abs(t_noise(0.4 * p + 0.006 * slope) - u_noise_mean));
    return min(50.0 * u_wave_height, 1.0) * (0.04 + sheen * (0.5 - 0.2 * r) + caustic * (0.14 + 0.75 * sheen));
}

// How far out the plume is, from 0 to 1. It falls back past the surface once, and settles.
float portal_surge() {
    float rising = 1.0 - min(max(u_opened - 0.1, 0.0) / 0.3, 1.0);
    float rebound = smoothstep(0.66, 0.82, u_opened) * (1.0 - smoothstep(0.82, 1.0, u_opened));
    return (1.0 - rising * rising) * (1.0 - smoothstep(0.42, 0.8, u_opened)) - 0.16 * rebound;
}

// The plume's height at a point, from 0 to 1; and how much foam is there.
vec2 portal_plume(vec2 p) {
    float height = max(1.0 - fx_square(outline_radius(p) / 0.8), 0.0);
    return vec2(height, min(3.0 * height, 1.0) * min(3.0 * abs(portal_surge()) * u_plume, 1.0));
}

// The point of a layer that is seen there, whose middle lies `depth` behind the opening.
vec2 portal_sunk(vec2 seen, float depth) {
    vec2 p = u_finish == FINISH_LIQUID ? seen + portal_waves(seen).xy * (0.4 * depth) : seen;
    if (u_use_parallax == OFF) {
        return p;
    }
    vec2 shift = u_slope.xy * (u_depth * depth);
    return p + shift * (outline_narrowest() * max(1.0 - outline_radius(p), 0.0) / (1.0 + 0.8 * length(shift)));
}

float portal_turns(vec2 p) {
    return fx_turns(p / outline_half());
}

float portal_radius(vec2 p) {
    float r = min(outline_radius(p), 2.0);
    float ripple = 0.05 * (1.0 - u_opened) * sin(22.0 * r - 30.0 * u_opened) * min(3.0 * r, 1.0);
    return u_opening == OPENING_BURST ? r + ripple : r;
}

// Where a layer reads the noise. It has a zoom, and a fraction of the spin and of the inward flow.
// `incoming` is 1 for the sample that a loop hands over to.
vec2 portal_swirl(vec2 p, vec3 layer, float incoming) {
    vec2 traveled = vec2(-u_spin_phase.x, u_inward_phase.x)
        - (incoming > 0.5 ? vec2(-u_spin_phase.z, u_inward_phase.z) : vec2(-u_spin_phase.y, u_inward_phase.y));
    vec2 rounded = vec2(fx_traveled(-layer.y * u_spin_phase).x, fx_traveled(layer.z * u_inward_phase).x);
    vec2 moved = FX_REPEATS == ON ? rounded : layer.yz * traveled;
    float r = portal_radius(p);
    vec2 wound = u_twist_mode == TWIST_MODE_LOG
        ? log(max(r, 1e-3)) * vec2(u_twist, 0.0) + (r * vec2(0.0, layer.x * u_radial_tiling) + (moved + vec2(u_twist * log(layer.x), 0.0)))
        : r * (layer.x * vec2(u_twist, u_radial_tiling)) + moved;
    return portal_turns(p) * vec2(u_arms, 0.0) + wound;
}

// The same place, with the angle's seam on the opposite side.
vec2 portal_other_seam(vec2 p, vec2 at) {
    return u_seam_fix == ON ? float(p.y < 0.0) * vec2(u_arms, 0.0) + at : at;
}

float portal_noise(vec2 p, vec2 at, vec3 layer) {
    vec2 other = portal_other_seam(p, at);
    float broad = t_noise_seamless(at, other, float(p.x < 0.0));
    if (u_use_detail == OFF || layer.x < 1.0) {
        return broad;
    }
    // In the first layer, the broad noise bends the fine one, which is folded into thin veins.
    vec2 bent = broad * vec2(0.3, 0.9);
    float fine = t_noise_seamless(at * vec2(2.0, 4.0) + bent, other * vec2(2.0, 4.0) + bent, float(p.x < 0.0));
    return broad * max(abs(fine - u_noise_mean) * -2.6 + 1.32, 0.2);
}

float portal_layer(vec2 p, vec3 layer) {
    float outgoing = portal_noise(p, portal_swirl(p, layer, 0.0), layer);
    if (u_loop == OFF || FX_REPEATS == ON) {
        return outgoing;
    }
    return fx_dissolve(outgoing, portal_noise(p, portal_swirl(p, layer, 1.0), layer), u_noise_mean, u_loop_phase);
}

float portal_first(vec2 p) {
    return portal_layer(portal_sunk(p, 1.0), vec3(1.0));
}

float portal_second(vec2 p) {
    return u_use_second_layer == ON ? portal_layer(portal_sunk(p, PORTAL_DEEPER), PORTAL_SECOND) : 0.5;
}

float portal_density(float first, float second) {
    return clamp(2.0 * first * second, FX_TINY, 1.0);
}

float portal_wisps(float r, float density) {
    float hollow = u_hollow > 0.0 ? smoothstep(0.4 * u_hollow - 0.002, u_hollow - 0.001, r) : 1.0;
    return pow(density, u_contrast) * hollow;
}

// It falls from `height` at 0 to a third of that at `width`.
float portal_bell(float x, float width, float height) {
    return exp(x * x * (-1.0 / (width * width))) * height;
}

// How much of the inside shows, and of the rim, and what the opening adds to the rim's brightness.
vec3 portal_revealed(vec2 p) {
    if (u_opening != OPENING_TRACE) {
        return vec3(1.0, 1.0, 0.0);
    }
    float head = 1.02 * u_opened / PORTAL_TRACED;
    float behind = head - outline_along(p);
    float drawn = smoothstep(0.0, 0.02, min(behind, outline_along(p) + 0.3 * max(head - 0.95, 0.0)));
    float filled = smoothstep(PORTAL_TRACED, 1.0, u_opened);
    float inside = smoothstep(0.0, 0.5, outline_radius(p) - 1.1 + 1.6 * filled);
    return vec3(inside * drawn, drawn, 2.5 * drawn * exp(-14.0 * max(behind, 0.0)) * (1.0 - filled));
}

float portal_disc(vec2 p) {
    return smoothstep(-1.0, u_edge_softness - 1.0, -portal_edge(p, u_opened)) * portal_revealed(p).x;
}

// The white water of a burst, which clears from the middle outward.
float portal_foam(float r, float first, float second) {
    float left = 1.0 - smoothstep(0.12, 0.8, u_opened);
    return 0.9 * left * max(first, second) * smoothstep(-0.3, 0.5, r - 2.2 * (u_opened - 0.25));
}

// A color of the gradient. Recolored, it keeps its brightness and takes its hue from the two colors.
vec3 portal_hot(float along, float heat) {
    vec3 own = fx_hot(along, heat);
    if (u_use_recolor == OFF) {
        return own;
    }
    float brighter = smoothstep(0.1, min(1.0 + 0.5 * u_intensity, 3.2), fx_brightest(own));
    float inner = u_coloring == COLORING_RADIUS ? 1.0 - smoothstep(0.1, 0.8, along) : brighter;
    vec3 hue = mix(u_color_outer / max(fx_brightest(u_color_outer), 1.0), u_color_inner / max(fx_brightest(u_color_inner), 1.0), inner);
    return hue * fx_brightest(own);
}

float portal_strength() {
    return u_radius > 0.0 && (u_opening == OPENING_GROW || u_opened > 0.0) ? u_strength : 0.0;
}

// How much of the opening shows another place. It ends under the rim.
float portal_cover(vec2 p) {
    float rim = min(u_rim_position + 0.03, 1.0);
    float inside = smoothstep(-rim, 0.04 - rim, -portal_edge(p, u_opened)) * smoothstep(0.1, 0.4, portal_revealed(p).x);
    return inside * min(20.0 * portal_strength(), 1.0) * destination_is_shown();
}

float portal_veil(vec2 p) {
    return destination_veil(portal_radius(p), portal_cover(p));
}

float portal_alpha(vec2 p) {
    return portal_disc(p) * portal_veil(p) * (u_opacity * min(portal_strength(), 1.0));
}

// In default sizes.
vec2 portal_bend(vec2 p, float first) {
    return destination_bend(p, portal_edge(p, u_opened) / max(u_rim_position, 0.5), first) * u_radius
        + (u_finish == FINISH_LIQUID ? portal_waves(p).xy * (0.3 * u_radius) : vec2(0.0));
}

vec4 portal_shade(vec2 p, float first, float second) {
    float r = portal_radius(portal_sunk(p, PORTAL_DEEPER));
    float edge = portal_edge(p, u_opened);
    vec3 revealed = portal_revealed(p);
    float density = portal_density(first, second);
    float pattern = portal_wisps(r, density) * u_pattern_gain + (u_opening == OPENING_BURST && u_finish == FINISH_LIGHT ? portal_foam(r, first, second) : 0.0);
    if (u_finish == FINISH_LIQUID) {
        float froth = fx_square(t_noise(1.1 * p + 0.6 * u_opened) + t_noise(2.7 * p - 1.1 * u_opened)) * 0.42;
        pattern = mix(pattern + portal_glints(p), froth, portal_plume(p).y);
    }
    float disc = portal_disc(p) * portal_veil(p);
    float tearing = u_rim_turbulence * 0.3;
    float from_rim = first * -tearing + edge + (tearing * u_noise_mean - u_rim_position);
    float blotches = density * density * (2.5 * u_rim_turbulence * u_rim_gain) + (1.0 - u_rim_turbulence) * u_rim_gain;
    float rim = portal_bell(from_rim, u_rim_width, blotches * revealed.y + revealed.z * u_rim_gain);
    float is_inside = u_outline == OUTLINE_CIRCLE && u_opening == OPENING_GROW ? portal_veil(p) : disc;
    float core = portal_bell(r, u_core_size, u_core_gain) * is_inside * (u_finish == FINISH_LIQUID ? 1.0 - 0.6 * portal_plume(p).y : 1.0);
    float glow = pattern * disc + rim;
    float strength = portal_strength();
    float window = smoothstep(-PORTAL_EXTENT, -1.0, -edge);
    float alpha = disc * (u_opacity * min(strength, 1.0));
    if (u_coloring == COLORING_COLORS) {
        vec3 tint = mix(u_color_inner, u_color_outer, min(1.2 * r, 1.0));
        return vec4((tint * glow + u_color_inner * core) * (strength * window), alpha);
    }
    float flash = portal_bell(r, 1.0 / 1.5, 0.15 * max(u_strength_ramp - 3.0, 0.0));
    float heat = (glow + core + flash) * window;
    if (u_coloring == COLORING_RADIUS) {
        return vec4(portal_hot(r, heat) * (heat * strength), alpha);
    }
    heat *= min(strength, 1.0);
    return vec4(portal_hot(heat, heat) * (max(disc * min(strength, 1.0), min(10.0 * heat, 1.0)) * max(strength, 1.0)), alpha);
}

vec3 portal_beyond(vec2 p, float first) {
    return destination_color(p * (u_radius_ramp * portal_growth(u_opened)), portal_bend(p, first));
}

vec4 portal_composed(vec2 p, float first, float second) {
    vec4 swirl = portal_shade(p, first, second);
    if (u_destination == DESTINATION_NONE) {
        return swirl;
    }
    return destination_under(swirl, portal_cover(p), portal_beyond(p, first));
}

vec3 portal_debug(vec2 p) {
    vec2 at = portal_swirl(p, vec3(1.0), 0.0);
    if (u_debug == DEBUG_POLAR) {
        return vec3(portal_turns(p), min(portal_radius(p), 1.0), 0.0);
    }
    if (u_debug == DEBUG_SWIRLED) {
        return vec3(fract(at), 0.0);
    }
    if (u_debug == DEBUG_LAYER) {
        return vec3(step(u_noise_mean, portal_layer(p, vec3(1.0))));
    }
    // White is mip level 10 of a 256 px noise.
    float texels = 256.0 * fx_footprint(at, portal_other_seam(p, at), float(p.x < 0.0));
    return vec3(log(max(texels, 1.0)) / log(1024.0));
}

vec4 portal_color(vec2 uv) {
    vec2 p = portal_point(uv);
    if (u_debug != DEBUG_OFF) {
        return vec4(portal_debug(portal_sunk(p, 1.0)), 1.0);
    }
    return portal_composed(p, portal_first(p), portal_second(p));
}

// The rest are hooks: see lib/hooks.glsl.

float portal_bounds() {
    return u_radius + 2.0 * max(abs(u_center.x - 0.5), abs(u_center.y - 0.5));
}

// Nothing shows beyond the disc but the tails of the rim, the core and the flash.
float portal_empty(vec2 uv) {
    float tails = max(u_rim_position + 0.3 * u_rim_turbulence + 4.0 * u_rim_width, 4.5 * u_core_size);
    float farthest = u_strength_ramp > 3.0 ? PORTAL_EXTENT : clamp(tails, 1.0, PORTAL_EXTENT);
    return u_debug == DEBUG_OFF ? float(portal_edge(portal_point(uv), u_opened) > farthest) : 0.0;
}

float portal_radial(vec2 uv) {
    return outline_radius(portal_point(uv));
}

float portal_mask(vec2 uv) {
    return portal_disc(portal_point(uv));
}

float portal_pattern(vec2 uv) {
    vec2 p = portal_point(uv);
    return portal_wisps(portal_radius(portal_sunk(p, PORTAL_DEEPER)), portal_density(portal_first(p), portal_second(p)));
}

vec4 portal_coordinates(vec2 uv) {
    vec2 p = portal_point(uv);
    vec2 second = portal_swirl(portal_sunk(p, PORTAL_DEEPER), PORTAL_SECOND, 0.0);
    return vec4(portal_swirl(portal_sunk(p, 1.0), vec3(1.0), 0.0), second);
}

vec2 portal_layer_values(vec2 uv) {
    return vec2(portal_first(portal_point(uv)), portal_second(portal_point(uv)));
}

vec4 portal_from_layers(vec2 uv, vec2 layers) {
    return portal_composed(portal_point(uv), layers.x, layers.y);
}

vec4 portal_window(vec2 uv) {
    vec2 p = portal_point(uv);
    return destination_window(portal_bend(p, portal_first(p)), portal_alpha(p), portal_cover(p));
}

vec4 portal_far_view(vec2 uv) {
    vec2 p = portal_point(uv);
    return vec4(destination_weight(portal_alpha(p), portal_cover(p)) * portal_beyond(p, portal_first(p)), portal_cover(p));
}

float portal_outside(vec2 uv) {
    vec2 p = portal_point(uv);
    float beyond = (portal_edge(p, u_opened) - 1.0) * u_radius * portal_growth(u_opened);
    return portal_strength() > 0.0 && portal_revealed(p).x > 0.25 ? beyond : max(beyond, 0.01);
}

float portal_light() {
    return u_strength * u_radius * (u_opening == OPENING_GROW ? 1.0 : u_opened);
}

// How much brighter the lamp is, at that time of a loop of that length.
float portal_flicker(float time, float loop_length) {
    return u_use_sparks == ON ? 1.0 + 0.7 * u_spark_clumping * (fx_gust(time, loop_length) - 0.5) : 1.0;
}

// A point near the rim, that far round, when the portal is that far open.
vec2 portal_near_rim(float along, float opened) {
    vec2 p = outline_near(along);
    if (u_opening == OPENING_TEAR) {
        return p * min(portal_slit(opened) + vec2(0.03, 0.0), 1.0);
    }
    return u_opening == OPENING_BURN ? p * min(0.05 + 1.3 * opened, 1.0) : p;
}

// `born` is the radius, the strength and the opening at the time.
vec4 portal_rim_at(float along, vec3 born) {
    vec2 p = portal_near_rim(along, born.z);
    vec2 outward = p / 0.88;
    bool keeps_shape = u_edge_style != EDGE_STYLE_TORN && (u_opening == OPENING_GROW || u_opening == OPENING_TRACE);
    if (u_outline == OUTLINE_CIRCLE && keeps_shape) {
        p = outward * u_rim_position;
    } else {
        // One of Newton's steps takes it to the rim. It is a wide one where the edge is rough.
        float stride = u_edge_style == EDGE_STYLE_TORN ? 0.15 : 0.02;
        vec2 ahead = u_edge_style == EDGE_STYLE_TORN ? stride * sign(p + 1e-6) : vec2(stride);
        float edge = portal_settled_edge(p, born.z);
        vec2 rise = vec2(portal_settled_edge(p + vec2(ahead.x, 0.0), born.z), portal_settled_edge(p + vec2(0.0, ahead.y), born.z));
        rise = (rise - edge) * (ahead / stride);
        outward = rise / (length(rise) + 1e-4);
        p -= outward * clamp(stride * (edge - u_rim_position) / (length(rise) + 1e-4), -0.35, 0.35);
    }
    return vec4(p * (born.x * portal_growth(born.z)), outward);
}

// The rim as it is now. What slides along it must not jump at a corner, so a shape that has corners
// is measured along rays from its middle.
vec4 portal_close_rim(float along) {
    bool has_corners = u_outline == OUTLINE_RECTANGLE || u_outline == OUTLINE_ARCH || u_outline == OUTLINE_POLYGON;
    if (!has_corners) {
        return portal_rim_at(along, vec3(u_radius, u_strength, u_opened));
    }
    vec2 p = portal_near_rim(along, u_opened);
    float edge = portal_settled_edge(p, u_opened);
    float rise = max(portal_settled_edge(1.1 * p, u_opened) - edge, 0.02);
    float farther = clamp(0.1 * (u_rim_position - edge) / rise, -0.35, 0.35);
    return vec4(p * ((1.0 + farther) * portal_size()), normalize(outline_near(along) / outline_half()));
}

// The same, but for the bites and zigzags that would crumple a tube.
vec4 portal_loose_rim(float along) {
    if (u_outline != OUTLINE_RIFT && u_edge_style != EDGE_STYLE_TORN) {
        return portal_close_rim(along);
    }
    vec2 p = outline_near(along);
    vec2 open = u_opening == OPENING_TEAR ? min(portal_slit(u_opened) + vec2(0.03, 0.0), 1.0) : vec2(1.0);
    return vec4(p * open * vec2(u_outline == OUTLINE_RIFT ? 0.62 : 1.0, 1.0) * portal_size(), normalize(p / outline_half()));
}

vec4 portal_rim(vec2 random, vec3 born) {
    float along = random.x;
    float vigor = 1.0;
    if (u_opening == OPENING_TRACE) {
        // Most fly from the head, until it has come round.
        float head = born.z / PORTAL_TRACED;
        along = min(head, 1.0) * (head < 1.0 && random.y < 0.6 ? 1.0 - 0.01 * along : along);
    }
    if (u_opening == OPENING_BURST) {
        vigor = 1.0 + 2.0 * (1.0 - smoothstep(0.15, 0.45, born.z));
    }
    float is_open = u_opening == OPENING_GROW ? 1.0 : min(50.0 * born.z, 1.0);
    vec4 rim = portal_rim_at(along, born);
    return vec4(rim.xy, rim.zw * (vigor * is_open));
}

// An outline of several shapes is hidden for `gap` on each side of a jump from one to the next.
float portal_rim_shown(float along, float gap) {
    float shown = min(portal_strength(), 1.0);
    if (u_opening == OPENING_TRACE) {
        float head = 1.15 * u_opened / PORTAL_TRACED - 0.03;
        shown *= smoothstep(0.0, 0.1, min(head - along, along + max(head - 1.0, 0.0)));
    }
    if (u_outline == OUTLINE_CUSTOM) {
        vec2 before = outline_near(fract(along - gap));
        vec2 here = outline_near(along);
        vec2 after = outline_near(fract(along + gap));
        vec2 strays = vec2(outline_edge(0.5 * (before + here)), outline_edge(0.5 * (here + after))) - 1.0;
        shown *= 1.0 - smoothstep(0.12, 0.19, max(abs(strays.x), abs(strays.y)));
    }
    return shown;
}

float portal_thickness() {
    float opened = u_opening == OPENING_TEAR || u_opening == OPENING_BURN ? min(1.5 * u_opened, 1.0) : 1.0;
    return portal_size() * opened * sqrt(outline_narrowest());
}

vec3 portal_glow(float heat) {
    if (u_coloring == COLORING_COLORS) {
        return mix(u_color_inner, u_color_outer, 0.7) * pow(8.0, heat);
    }
    return portal_hot(heat, heat);
}

// Its heat is u.
vec4 portal_spark_color(vec2 uv) {
    return vec4(portal_glow(uv.x) * u_spark_brightness, 1.0);
}

float portal_hides(vec2 offset) {
    return u_blend == BLEND_ALPHA ? portal_disc(offset / max(portal_size(), FX_TINY)) * u_opacity : 0.0;
}

// The throat's z at that fraction of the rim's radius. An opening that leads somewhere stays flat.
float portal_sunk_by(float r, float room) {
    float depth = u_destination == DESTINATION_NONE ? min(u_throat * portal_thickness(), room) : 0.0;
    return -depth * pow(max(1.0 - r * r, FX_TINY), 2.5);
}

vec3 portal_relief(vec2 uv, float room) {
    vec2 p = clamp(portal_point(uv), -2.0, 2.0);
    bool is_round = u_outline == OUTLINE_CIRCLE && u_edge_style == EDGE_STYLE_SMOOTH && u_opening == OPENING_GROW;
    float inside = smoothstep(0.0, 0.3, u_rim_position - portal_edge(p, u_opened));
    float z = portal_sunk_by(outline_radius(p) / max(u_rim_position, 0.1), room) * (is_round ? 1.0 : inside);
    if (u_finish == FINISH_LIGHT) {
        return vec3(portal_offset(uv), z);
    }
    float height = portal_plume(p).x;
    float surge = portal_surge() * inside * min(u_plume, 1.0);
    // The plume has a narrow neck and a round head, and boils as it goes.
    vec3 head = vec3(p * (1.0 + abs(surge) * height * (4.4 * height - 2.7)), max(u_plume, 1.0) * surge * smoothstep(0.0, 1.0, height));
    vec3 broad = sin(head * 4.3 + 1.3 * sin(head.yzx * 3.7) - vec3(0.0, 0.0, 9.0) * u_opened);
    vec3 fine = sin(head.zxy * 11.0 + 1.5 * broad - vec3(21.0, 0.0, 0.0) * u_opened);
    float billow = 0.14 * (length(broad) - 1.2) + 0.06 * (length(fine) - 1.2);
    head += vec3(p / (length(p) + 0.2), 0.9 * height * height * height) * (2.0 * billow * abs(surge) * min(3.0 * height, 1.0));
    float swell = waves_swell(p).z * u_wave_height * inside * portal_size();
    z = max(z + swell + max(u_wave_height * inside * portal_size() - room, 0.0) + head.z * portal_size(), -room);
    return vec3(portal_offset(uv) + (head.xy - p) * portal_size(), z);
}

float portal_haze_weight(vec2 p) {
    float from_rim = (portal_edge(p, u_opened) - u_rim_position - 0.12) / 0.5;
    float border = smoothstep(-1.65, -1.3, -max(abs(p.x), abs(p.y)));
    return fx_square(max(1.0 - from_rim * from_rim, 0.0)) * border * min(portal_strength(), 1.0) * portal_revealed(p).y;
}

// The angle by which haze turns the view.
vec2 portal_shimmer(vec2 p) {
    return waves_shimmer(p) * (0.04 * u_haze_amount);
}

// A game's distortion map takes the scene to be two units behind.
vec2 portal_source(vec2 uv) {
    vec2 p = clamp(portal_point(uv), -2.0, 2.0);
    vec2 span = portal_offset(vec2(1.0)) - portal_offset(vec2(0.0));
    return u_use_haze == ON ? uv + portal_shimmer(p) * (2.0 * portal_haze_weight(p)) / span : uv;
}
