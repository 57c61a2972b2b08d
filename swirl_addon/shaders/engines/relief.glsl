// SPDX-License-Identifier: MIT
// Moves each pixel of a player along its ray, as its depth map says, in each engine's own language.
// The quad's width comes from how its UV runs across the screen, so it holds for a particle too.
// The depth test hides what is behind the level. The gap has no sign, so that a pixel which that
// test only just lets through is faded out.

// [godot]
    vec4 fx_runs = vec4(dFdx(fx_at), dFdy(fx_at));
    float fx_width = length(dFdx(VERTEX) * fx_runs.w - dFdy(VERTEX) * fx_runs.y) / max(abs(fx_runs.x * fx_runs.w - fx_runs.y * fx_runs.z), 1e-20);
    float fx_lift = min(dot($swirl_relief.xy, vec2(fx_width, 1.0)), -VERTEX.z - 1e-3);
    vec3 fx_lifted = VERTEX + fx_lift * (PROJECTION_MATRIX[3].w > 0.5 ? vec3(0.0, 0.0, 1.0) : VERTEX / VERTEX.z);
    vec4 fx_projected = PROJECTION_MATRIX * vec4(fx_lifted, 1.0);
    DEPTH = clamp((fx_projected.z / fx_projected.w - CLIP_SPACE_FAR) / (1.0 - CLIP_SPACE_FAR), 0.0, 1.0);
#if SOFT_FADE
    vec2 fx_relief_gap = vec2(abs(fx_clearance + fx_lift), 1.0);
#else
    vec2 fx_relief_gap = vec2(-1.0);
#endif
// [three]
    vec4 fx_runs = vec4(dFdx(fx_at), dFdy(fx_at));
    float fx_width = length(dFdx(fx_view) * fx_runs.w - dFdy(fx_view) * fx_runs.y) / max(abs(fx_runs.x * fx_runs.w - fx_runs.y * fx_runs.z), 1e-20);
    float fx_lift = min(dot($swirl_relief.xy, vec2(fx_width, 1.0)), -fx_view.z - 1e-3);
    vec3 fx_lifted = fx_view + fx_lift * (isOrthographic ? vec3(0.0, 0.0, 1.0) : fx_view / fx_view.z);
    vec4 fx_projected = projectionMatrix * vec4(fx_lifted, 1.0);
    float fx_stored = fx_projected.z / fx_projected.w;
#ifndef USE_REVERSED_DEPTH_BUFFER
    fx_stored = 0.5 * fx_stored + 0.5;
#endif
#ifdef USE_LOGARITHMIC_DEPTH_BUFFER
    if (!isOrthographic) fx_stored = 0.5 * logDepthBufFC * log2(1.0 - fx_lifted.z);
#endif
    gl_FragDepth = clamp(fx_stored, 0.0, 1.0);
    vec2 fx_relief_gap = vec2(abs(fx_clearance + fx_lift), 1.0);
// [unity_output]
, out float depth : SV_Depth
// [unity]
    float4 runs = float4(ddx(at), ddy(at));
    float width = length(ddx(input.view) * runs.w - ddy(input.view) * runs.y) / max(abs(runs.x * runs.w - runs.y * runs.z), 1e-20);
    float lift = min(dot($swirl_relief.xy, float2(width, 1.0)), -input.view.z - 1e-3);
    float3 lifted = input.view + lift * (unity_OrthoParams.w > 0.5 ? float3(0.0, 0.0, 1.0) : input.view / input.view.z);
    float4 projected = TransformWViewToHClip(lifted);
#if UNITY_REVERSED_Z
    depth = saturate(projected.z / projected.w);
#else
    depth = saturate(0.5 * projected.z / projected.w + 0.5);
#endif
    float2 fx_relief_gap = float2(abs(clearance + lift), 1.0);
