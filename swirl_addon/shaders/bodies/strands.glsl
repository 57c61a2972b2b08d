// SPDX-License-Identifier: MIT
// Strands of light. In each of its lives a strand slides along a track of its own, which winds round
// the rim. Most tracks stay close, some leave it, and some spiral into the middle.

const float STRAND_LIVES = 0.55;  // in a second

// How much of its life has passed, and which of its lives this is.
vec2 strand_life(float index) {
    float lives = max(floor(abs(u_body_speed_phase.z - u_body_speed_phase.y) * STRAND_LIVES + 0.5), 1.0);
    float lived = fx_body_cycles(STRAND_LIVES) + fract(0.618034 * index);
    return vec2(fract(lived), mod(floor(lived), u_loop == ON ? lives : 2048.0));
}

vec3 strand_seed(float index, vec2 life) {
    return body_seed(index + 31.0, life.y) / 2048.0;
}

vec3 strand_random(vec3 seed) {
    return body_shuffled(2048.0 * seed) / 2048.0;
}

// How far its track leaves the rim, from 0 to 1; and 1 if it is drawn into the middle instead.
vec2 strand_kind(vec3 seed) {
    float is_drawn_in = float(fract(17.0 * seed.z) < u_strand_inflow);
    return vec2(pow(seed.y + FX_TINY, 2.2) * (1.0 - is_drawn_in), is_drawn_in);
}

// How far along its track a point lies, from 0 to 1.
float strand_gone(float along, vec2 life) {
    return 0.55 * (1.0 - along) + 0.45 * life.x;
}

float strand_turns(float gone, vec3 seed, vec3 random, vec2 kind) {
    return seed.x + u_strand_wind * (0.6 + 0.8 * random.x + 0.5 * kind.y) * gone * (1.0 - 0.4 * kind.x * gone);
}

vec4 strand_anchor(float gone, float turns, vec3 seed, vec3 random, vec2 kind, float room) {
    vec4 rim = EFFECT_close_rim(fract(turns));
    float size = EFFECT_thickness();
    float away = u_strand_reach * kind.x * gone * gone;
    // It corkscrews round the rim, and straightens as it leaves.
    float screw = FX_TAU * (random.y + (1.3 - 1.1 * kind.x) * (random.z + 0.3) * gone);
    vec2 coil = sin(vec2(screw + 0.5 * FX_PI, screw));
    vec2 bearing = sin(4.4 * seed.z - 2.2 + 1.2 * (random.z - 0.5) * gone + vec2(0.5 * FX_PI, 0.0));
    vec3 curl = sin(FX_TAU * (random + vec3(1.7, 2.3, 1.3) * gone)) + 0.4 * sin(FX_TAU * (seed + vec3(4.1, 3.3, 4.7) * gone));
    vec3 kink = body_shuffled(floor(2048.0 * fract(random + 0.0137 * floor(40.0 * gone)))) / 1024.0 - 1.0;
    vec2 cross_section = coil * vec2(0.7, 1.3) * (u_strand_reach * (0.02 + 0.13 * fx_square(fract(29.0 * seed.y)))) + bearing * away;
    vec3 offset = vec3(rim.zw * cross_section.x, cross_section.y) + curl * (0.14 * away)
        + kink * (u_strand_crackle * (0.02 + 0.12 * away));
    float inward = kind.y * (0.35 + 0.6 * seed.y) * gone;
    float sunk = EFFECT_sunk_by(1.0 - inward, room) + kind.y * size * 0.22 * random.y * sin(FX_PI * gone);
    vec3 point = vec3(rim.xy * (1.0 - inward), 0.0) + offset * size;
    return vec4(point.xy, body_off_wall(point.z, u_strand_reach * size, room) + sunk, body_lag(0.5 * away));
}

// From 0 to 1: it swells and fades in each life, and is thickest near its head.
float strand_fullness(float along, vec2 life, float turns) {
    float taper = sin(FX_PI * pow(along + FX_TINY, 0.6));
    return max(taper, 0.0) * sqrt(4.0 * life.x * (1.0 - life.x)) * EFFECT_rim_shown(fract(turns), 0.03);
}

// It thins as it is drawn out behind a portal that moves.
vec4 strand_place(vec4 anchor, float fullness, vec3 random, vec2 kind, vec3 carried) {
    float stretch = 1.0 + length(carried) * (anchor.w / body_unit());
    float radius = u_strand_width * (0.5 + 0.6 * fx_square(fract(13.0 * random.x))) * (1.0 - 0.35 * kind.y) / stretch;
    return vec4(body_in_world(anchor.xyz), radius * fullness * sqrt(EFFECT_thickness()) * body_unit());
}

float strand_heat(float fullness, float gone, vec3 random, vec2 kind) {
    float own = 0.5 + 0.5 * pow(fract(13.0 * random.x) + FX_TINY, 2.5);
    return own * (0.7 + 0.3 * fullness) * (1.0 - 0.3 * kind.x * gone - 0.2 * kind.y);
}

vec4 strand_color(vec3 data, float facing) {
    return vec4(EFFECT_glow(data.x) * (u_strand_brightness * max(u_strength, 1.0)), 1.0);
}
