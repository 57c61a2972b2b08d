// SPDX-License-Identifier: MIT
// The motions of an effect's body, which all repeat exactly in a loop.

// The cycles so far of a motion that makes so many in a second, at a Body Speed of 1.
float fx_body_cycles(float rate) {
    return fx_cycles(u_body_speed_phase * rate, u_loop, u_loop_phase);
}
