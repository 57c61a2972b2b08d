// SPDX-License-Identifier: MIT
// The light that sparks throw on the ground, from the nearest one to each point of it.

// `nearest` is the way to that spark, and its heat.
vec3 spark_light_data(vec4 nearest, vec2 uv) {
    vec3 way = nearest.xyz / body_unit();
    float height = max(way.z, 0.0) + 0.06;
    float squared = dot(way.xy, way.xy) + height * height;
    vec2 border = min(uv, 1.0 - uv);
    float light = 0.004 * height / (squared * sqrt(squared)) * nearest.w * min(12.0 * min(border.x, border.y), 1.0);
    return vec3(nearest.w, 0.0, max(light - 0.004, 0.0));
}

vec4 spark_light_color(vec3 data, float facing) {
    return vec4(EFFECT_spark_color(vec2(0.6)).rgb * (0.35 * data.z * u_spark_light), 0.0);
}

// It only ever adds to the floor.
float spark_light_transmitted(vec4 color) {
    return 1.0 - u_view_film * min(fx_brightest(color.rgb), 1.0);
}
