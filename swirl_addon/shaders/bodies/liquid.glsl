// SPDX-License-Identifier: MIT
// A liquid's skin, which reflects the scene and refracts what is behind it.

vec3 liquid_data(vec2 uv) {
    return vec3(clamp(EFFECT_point(uv), -2.0, 2.0), EFFECT_mask(uv) * min(u_strength, 1.0));
}

vec4 liquid_optics(vec3 data) {
    return vec4(EFFECT_waves(data.xy).xy * -data.z, data.z, 0.35);
}

// Light from within leaves where the plume turns away from the eye.
vec4 liquid_color(vec3 data, float facing) {
    float foam = EFFECT_plume(data.xy).y;
    return vec4(EFFECT_glow(0.75) * (data.z * min(foam, 1.0) * pow(max(1.0 - facing, FX_TINY), 3.0)), 0.0);
}
