// SPDX-License-Identifier: MIT
// Each engine's lights on a six-way map, in that engine's own language.
// The picture's right and up come from how its UV runs across the screen, so they hold for a
// billboard or a particle too. An even sky counts as six suns, each of 2/3 of its radiance.
// The six sides are weighed as in playback/lit.glsl.

// [godot_varyings]
varying vec3 fx_positive;
varying vec3 fx_negative;
varying vec3 fx_hue;
varying mat3 fx_axes;
// [godot_fragment]
    vec4 fx_dark = $swirl_fx;
    fx_positive = $swirl_positive.rgb;
    fx_negative = $swirl_negative.rgb;
    fx_hue = $swirl_tint.rgb;
    vec4 fx_steps = vec4(dFdx(fx_at), dFdy(fx_at));
    fx_steps *= sign(fx_steps.x * fx_steps.w - fx_steps.y * fx_steps.z);
    vec3 fx_right = normalize(dFdx(VERTEX) * fx_steps.w - dFdy(VERTEX) * fx_steps.y);
    vec3 fx_above = normalize(dFdy(VERTEX) * fx_steps.x - dFdx(VERTEX) * fx_steps.z);
    vec3 fx_back = normalize(cross(fx_right, fx_above));
    fx_back *= -sign(dot(fx_back, VIEW));
    fx_axes = mat3(fx_right, fx_above, fx_back);
    NORMAL = -fx_back;
    SPECULAR = 0.0;
    // Godot multiplies its ambient light by the albedo. The Compatibility renderer decodes both.
    vec3 fx_ambient = fx_hue * dot(fx_positive + fx_negative, vec3(2.0 / 3.0));
    fx_ambient = mix(fx_ambient, pow(max(fx_ambient, 0.0), vec3(1.0 / 2.2)), fx_srgb);
    EMISSION = mix(fx_dark.rgb, pow(max(fx_dark.rgb, 0.0), vec3(1.0 / 2.2)), fx_srgb);
// [godot_call]
vec4(fx_ambient, fx_dark.a)
// [godot_light]

// Specular light is not multiplied by the albedo.
void light() {
    vec3 way = LIGHT * fx_axes;
    float lit = max(0.5 * dot(way, (way + 1.0) * fx_positive + (way - 1.0) * fx_negative), 0.0);
    SPECULAR_LIGHT += fx_hue * LIGHT_COLOR * (lit * ATTENUATION / PI);
}
// [three_functions]

#include <common>
#include <lights_pars_begin>

vec3 fx_under(IncidentLight light, mat3 axes, vec3 positive, vec3 negative) {
    vec3 way = light.direction * axes;
    return light.color * max(0.5 * dot(way, (way + 1.0) * positive + (way - 1.0) * negative), 0.0);
}

vec4 fx_lighted(vec4 dark, vec3 positive, vec3 negative, vec3 tint) {
    vec4 steps = vec4(dFdx(fx_at), dFdy(fx_at));
    steps *= sign(steps.x * steps.w - steps.y * steps.z);
    vec3 right = normalize(dFdx(fx_view) * steps.w - dFdy(fx_view) * steps.y);
    vec3 up = normalize(dFdy(fx_view) * steps.x - dFdx(fx_view) * steps.z);
    vec3 back = normalize(cross(right, up));
    mat3 axes = mat3(right, up, back * sign(isOrthographic ? -back.z : dot(back, fx_view)));
    vec3 sky = ambientLightColor;
    vec3 total = vec3(0.0);
    IncidentLight light;
#if NUM_DIR_LIGHTS > 0
    for (int i = 0; i < NUM_DIR_LIGHTS; i++) {
        getDirectionalLightInfo(directionalLights[i], light);
        total += fx_under(light, axes, positive, negative);
    }
#endif
#if NUM_POINT_LIGHTS > 0
    for (int i = 0; i < NUM_POINT_LIGHTS; i++) {
        getPointLightInfo(pointLights[i], fx_view, light);
        total += fx_under(light, axes, positive, negative);
    }
#endif
#if NUM_SPOT_LIGHTS > 0
    for (int i = 0; i < NUM_SPOT_LIGHTS; i++) {
        getSpotLightInfo(spotLights[i], fx_view, light);
        total += fx_under(light, axes, positive, negative);
    }
#endif
#if NUM_HEMI_LIGHTS > 0
    for (int i = 0; i < NUM_HEMI_LIGHTS; i++) {
        sky += 0.5 * (hemisphereLights[i].skyColor + hemisphereLights[i].groundColor);
    }
#endif
    total += sky * dot(positive + negative, vec3(2.0 / 3.0));
    // A canvas blends after encoding. This alpha makes up for that, as fx_for_srgb_blending does.
    vec3 color = dark.rgb + tint * total * RECIPROCAL_PI;
    float darkest = min(color.r, min(color.g, color.b));
    vec3 over = linearToOutputTexel(vec4(darkest, darkest + 0.2 * (1.0 - dark.a), 0.2, 1.0)).rgb;
    return vec4(linearToOutputTexel(vec4(color, 1.0)).rgb, 1.0 - (over.y - over.x) / over.z);
}
// [three_call]
fx_lighted($swirl_fx, $swirl_positive.rgb, $swirl_negative.rgb, $swirl_tint.rgb)
// [unity_includes]
#pragma multi_compile _ _ADDITIONAL_LIGHTS_VERTEX _ADDITIONAL_LIGHTS
#pragma multi_compile _ _FORWARD_PLUS
#pragma multi_compile _ _CLUSTER_LIGHT_LOOP
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
// [unity_functions]

float3 SwirlUnder(Light light, float3x3 axes, float3 positive, float3 negative) {
    float3 way = mul(axes, light.direction);
    float lit = max(0.5 * dot(way, (way + 1.0) * positive + (way - 1.0) * negative), 0.0);
    return light.color * (light.distanceAttenuation * lit);
}

float4 SwirlLighted(float4 dark, float3 positive, float3 negative, float3 tint, float2 at, float3 view, float2 screen) {
    // URP's light loop reads this variable by its name.
    InputData inputData = (InputData)0;
    float3 place = mul(UNITY_MATRIX_I_V, float4(view, 1.0)).xyz;
    inputData.positionWS = place;
    inputData.normalizedScreenSpaceUV = screen;
    float4 steps = float4(ddx(at), ddy(at));
    steps *= sign(steps.x * steps.w - steps.y * steps.z);
    float3 right = normalize(ddx(place) * steps.w - ddy(place) * steps.y);
    float3 up = normalize(ddy(place) * steps.x - ddx(place) * steps.z);
    float3 back = normalize(cross(right, up));
    float3x3 axes = float3x3(right, up, back * -sign(dot(back, GetWorldSpaceViewDir(place))));
    float3 total = SampleSH(float3(0.0, 0.0, 0.0)) * (dot(positive + negative, float3(2.0, 2.0, 2.0)) / 3.0);
    Light sun = GetMainLight();
    sun.distanceAttenuation = 1.0;
    total += SwirlUnder(sun, axes, positive, negative);
#if defined(_FORWARD_PLUS) || defined(_CLUSTER_LIGHT_LOOP)
    for (uint further = 0; further < min(URP_FP_DIRECTIONAL_LIGHTS_COUNT, MAX_VISIBLE_LIGHTS); further++) {
        total += SwirlUnder(GetAdditionalLight(further, place), axes, positive, negative);
    }
#endif
#if defined(_ADDITIONAL_LIGHTS) || defined(_ADDITIONAL_LIGHTS_VERTEX) || defined(_FORWARD_PLUS) || defined(_CLUSTER_LIGHT_LOOP)
    uint count = GetAdditionalLightsCount();
    LIGHT_LOOP_BEGIN(count)
        total += SwirlUnder(GetAdditionalLight(lightIndex, place), axes, positive, negative);
    LIGHT_LOOP_END
#endif
    float3 color = max(dark.rgb + tint * total, 0.0);
    return float4(lerp(color, pow(color, 1.0 / 2.2), SWIRL_SRGB), dark.a);
}
// [unity_call]
SwirlLighted($swirl_fx, $swirl_positive.rgb, $swirl_negative.rgb, $swirl_tint.rgb, at, input.view, screen)
