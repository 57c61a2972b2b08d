// SPDX-License-Identifier: MIT

float fx_gust_wave(float time, float loop_length, float rate) {
    return sin(FX_TAU * time * (u_loop == ON ? ceil(rate * loop_length) / loop_length : rate));
}

// From 0 to 1: the uneven beat in which sparks burst out.
float fx_gust(float time, float loop_length) {
    return 0.5 + 0.5 * fx_gust_wave(time, loop_length, 1.37) * fx_gust_wave(time, loop_length, 3.71);
}
