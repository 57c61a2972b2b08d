// SPDX-License-Identifier: MIT
// What one instance in a game does to an effect's light: its own color, and the level's fog.
// Both are linear, so they can be undone on scenery that the effect only passes on.

// Two axes of hue and saturation, and one of gray.
vec3 fx_opponent(vec3 rgb) {
    return vec3(dot(rgb, vec3(0.816497, -0.408248, -0.408248)), 0.707107 * (rgb.g - rgb.b), dot(rgb, vec3(0.577350)));
}

vec3 fx_from_opponent(vec3 c) {
    return c.x * vec3(0.816497, -0.408248, -0.408248) + c.y * vec3(0.0, 0.707107, -0.707107) + c.z * 0.577350;
}

vec3 fx_own_color() {
    return vec3(FX_OWN_RED, FX_OWN_GREEN, FX_OWN_BLUE);
}

// The turn of hue, as a complex number, and the gain that take the effect's color to the instance's.
vec3 fx_recoloring() {
    vec3 own = fx_opponent(fx_own_color());
    vec3 asked = fx_opponent(max(u_object_color, 1e-3));
    vec2 turn = vec2(dot(asked.xy, own.xy), asked.y * own.x - asked.x * own.y) / max(dot(own.xy, own.xy), 1e-4);
    float gain = asked.z / own.z;
    return vec3(length(turn) < 0.02 * gain ? vec2(0.02 * gain, 0.0) : turn, gain);
}

// `way` is 1, or -1 to undo it. A gray effect has no hue to turn, and is multiplied.
vec3 fx_recolored(vec3 rgb, float way) {
    if (length(fx_opponent(fx_own_color()).xy) < 0.2) {
        return rgb * pow(max(u_object_color, 1e-3) / fx_own_color(), vec3(way));
    }
    vec3 by = fx_recoloring();
    vec3 c = fx_opponent(rgb);
    vec3 k = way > 0.0 ? by : vec3(vec2(by.x, -by.y) / dot(by.xy, by.xy), 1.0 / by.z);
    return fx_from_opponent(vec3(k.x * c.x - k.y * c.y, k.y * c.x + k.x * c.y, k.z * c.z));
}

float fx_clear_air() {
    return max(1.0 - u_object_fog.a, 0.004);
}

// Premultiplied.
vec4 fx_fogged(vec4 color) {
    return vec4(mix(u_object_fog.rgb * color.a, max(color.rgb, 0.0), fx_clear_air()), color.a);
}

vec4 fx_shown(vec4 color) {
    return fx_fogged(vec4(fx_recolored(color.rgb, 1.0), color.a));
}

// The screen, as fx_shown must be given it to leave it as it is.
vec4 fx_scenery(vec4 texel) {
    vec3 clear = (fx_read_screen(texel).rgb - u_object_fog.rgb * (1.0 - fx_clear_air())) / fx_clear_air();
    return vec4(fx_recolored(clear, -1.0), 1.0);
}
