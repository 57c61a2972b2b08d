// SPDX-License-Identifier: MIT

vec3 fx_gradient(float along) {
    return t_gradient_strip(clamp(along, 0.0005, 0.9995) * vec2(1.0, 0.0) + vec2(0.0, 0.5)).rgb;
}

// The widget shows hues, and brightness grows from them in even stops.
vec3 fx_hot(float along, float heat) {
    return fx_gradient(along) * pow(u_intensity, clamp(heat, 0.0, 1.0));
}
