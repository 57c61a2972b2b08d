// SPDX-License-Identifier: MIT
// Pieces of HLSL that only some of Unity's shaders need.

// [gap]
    float clearance = min(SwirlSceneDepth(screen) + input.view.z, 1000.0);
// [scene_depth]
float SwirlSceneDepth(float2 at) {
    float stored = SampleSceneDepth(at);
#if UNITY_REVERSED_Z
    float along = 1.0 - stored;
#else
    float along = stored;
#endif
    return unity_OrthoParams.w > 0.5 ? lerp(_ProjectionParams.y, _ProjectionParams.z, along) : LinearEyeDepth(stored, _ZBufferParams);
}
// [swirl_corner]
    float3 origin = TransformObjectToWorld(float3(0.0, 0.0, 0.0));
    float3 across = (TransformObjectToWorld(float3(1.0, 0.0, 0.0)) - origin).xzy;
    float3 upward = (TransformObjectToWorld(float3(0.0, 1.0, 0.0)) - origin).xzy;
    bool is_flat = unity_OrthoParams.w > 0.5;
    float3 eye = (is_flat ? 1000.0 * GetWorldSpaceViewDir(origin) : _WorldSpaceCameraPos - origin).xzy;
    float angle = (is_flat ? 0.002 : 2.0) / (unity_CameraProjection[1][1] * _ScreenParams.y);
    float2 at = input.uv.xy;
    float3 corner = origin + $call.xzy;
    output.position = TransformWorldToHClip(corner);
    output.view = TransformWorldToView(corner);
    output.color = float4(1.0, 1.0, 1.0, 1.0);
// [swirl_data]
    output.data = $call;
