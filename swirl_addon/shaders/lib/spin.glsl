// SPDX-License-Identifier: MIT
// Ways to keep a fixed image turning. Under differential rotation it can neither loop nor last.

// The angle that time adds, a second angle, and the fraction of the image that takes the second.
vec3 fx_spin(vec3 phase, float falloff, float fraction_of_radius) {
    float ramp = max(u_strength_ramp, 0.0);
    float turned = phase.x - phase.y;
    float in_loop = phase.z - phase.y;
    if (u_motion == MOTION_RIGID) {
        float mask = (1.0 - smoothstep(0.8, 1.0, fraction_of_radius)) * min(ramp, 1.0);
        return vec3(FX_TAU * fx_cycles(phase / FX_TAU, u_loop, u_loop_phase), 0.0, 1.0 - mask);
    }
    if (u_motion == MOTION_FLOW) {
        float stride = u_loop == ON ? in_loop : 1.0;
        float along = u_loop == ON ? u_loop_phase : fract(turned);
        vec2 angles = vec2(along, along - 1.0) * (stride * falloff * ramp);
        return vec3(angles, smoothstep(0.0, 1.0, along));
    }
    if (u_loop == ON) {
        turned = in_loop / FX_TAU * sin(FX_TAU * u_loop_phase);
    } else if (u_motion == MOTION_PULSE) {
        turned = sin(turned);
    }
    return vec3(turned * falloff * ramp, 0.0, 0.0);
}

bool fx_spins_twice() {
    return u_motion == MOTION_RIGID || u_motion == MOTION_FLOW;
}
