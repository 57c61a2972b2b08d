// $notice
// SwirlEffect draws this. So can a Full Screen Pass Renderer Feature, with Fetch Color Buffer on.
Shader "$name"
{
    Properties
    {
$properties
    }
    SubShader
    {
        Tags { "RenderPipeline" = "UniversalPipeline" }
        Pass
        {
            ZWrite Off
            ZTest Always
            Cull Off

            HLSLPROGRAM
#pragma target 3.5
#pragma vertex Vert
#pragma fragment SwirlFragment
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.core/Runtime/Utilities/Blit.hlsl"
$includes
$declarations

$functions

float3 SwirlSeen(float3 axis) {
    return normalize(TransformWorldToView(axis) - TransformWorldToView(float3(0.0, 0.0, 0.0))) * float3(1.0, 1.0, -1.0);
}

float3 SwirlOrigin(float3 world) {
    float3 view = TransformWorldToView(world);
    float4 projected = mul(unity_CameraProjection, float4(view, 1.0));
    float w = max(projected.w, 1e-4);
    return float3(0.5 + 0.5 * projected.xy / w, view.z < 0.0 ? 0.5 * unity_CameraProjection[1][1] / w : 0.0);
}

float4 SwirlFragment(Varyings input) : SV_Target {
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    float2 at = input.texcoord;
    float4 tint = float4(1.0, 1.0, 1.0, 1.0);
    float4 color = $call$hidden;
    return color + (1.0 - color.a) * SAMPLE_TEXTURE2D_X_LOD(_BlitTexture, sampler_LinearClamp, at, 0);
}
            ENDHLSL
        }
    }
}
