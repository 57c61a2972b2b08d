// SPDX-License-Identifier: MIT
// Helpers that every shader may call.

const float FX_PI = 3.14159265;
const float FX_TAU = 6.28318531;
const float FX_TINY = 1e-6;

float fx_square(float x) {
    return x * x;
}

float fx_brightest(vec3 rgb) {
    return max(rgb.r, max(rgb.g, rgb.b));
}

// Counterclockwise.
vec2 fx_rotate(vec2 p, float angle) {
    float c = cos(angle);
    float s = sin(angle);
    return vec2(c * p.x - s * p.y, s * p.x + c * p.y);
}

// From 0 to 1, and back again beyond.
vec2 fx_mirrored(vec2 at) {
    return 1.0 - abs(1.0 - mod(at, 2.0));
}

// 0 to 1 round the circle, wrapping on the negative x axis.
float fx_turns(vec2 p) {
    return atan(p.y, p.x + 1e-12) * (1.0 / FX_TAU) + 0.5;
}

// A rate's phase holds its integral now, at the start of this loop, and at the loop's end.
// The cycles of a periodic motion so far. A loop holds a whole number, and at least one.
float fx_cycles(vec3 phase, float loops, float loop_phase) {
    float in_loop = phase.z - phase.y;
    float whole = sign(in_loop) * max(floor(abs(in_loop) + 0.5), 1.0);
    return loops > 0.5 ? whole * loop_phase : phase.x - phase.y;
}

// Gives the noise tiles traveled since the start, and the (negative) distance since the end. With
// rounded speeds a loop travels a whole number of them.
vec2 fx_traveled(vec3 phase) {
    vec2 exact = vec2(phase.x - phase.y, phase.x - phase.z);
    float in_loop = phase.z - phase.y;
    return FX_REPEATS == ON ? vec2(fx_cycles(phase, 1.0, in_loop == 0.0 ? 0.0 : exact.x / in_loop)) : exact;
}

// Hands a loop over from one noise sample to the next without losing contrast.
float fx_dissolve(float outgoing, float incoming, float mean, float loop_phase) {
    float angle = 0.5 * FX_PI * loop_phase;
    return mean + cos(angle) * (outgoing - mean) + sin(angle) * (incoming - mean);
}
