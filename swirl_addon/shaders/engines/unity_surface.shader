// $notice
Shader "$name"
{
    Properties
    {
$properties
    }
    SubShader
    {
        Tags { "RenderPipeline" = "UniversalPipeline" "RenderType" = "Transparent" "Queue" = "$queue" "PreviewType" = "Plane" }
        Pass
        {
            Blend $blend
            ZWrite Off
            Cull Off

            HLSLPROGRAM
#pragma target 3.5
#pragma vertex SwirlVertex
#pragma fragment SwirlFragment
#pragma multi_compile_instancing
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
$includes
$declarations

$functions

struct SwirlAttributes {
    float4 position : POSITION;
    float4 uv : TEXCOORD0;  // a particle's Age Percent and Stable Random follow its UV
    float4 color : COLOR;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

struct SwirlVaryings {
    float4 position : SV_POSITION;
    float4 uv : TEXCOORD0;
    float4 color : COLOR;
    float3 ray : TEXCOORD1;
    float3 view : TEXCOORD2;
    float4 data : TEXCOORD3;
    UNITY_VERTEX_OUTPUT_STEREO
};

SwirlVaryings SwirlVertex(SwirlAttributes input) {
    SwirlVaryings output = (SwirlVaryings)0;
    UNITY_SETUP_INSTANCE_ID(input);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
    output.position = TransformObjectToHClip(input.position.xyz);
    output.uv = input.uv;
    output.ray = TransformWorldToObjectDir(-GetWorldSpaceViewDir(TransformObjectToWorld(input.position.xyz)), false);
    output.ray.z = -output.ray.z;  // Unity's quad faces its -z
    output.color = input.color;
    output.view = TransformWorldToView(TransformObjectToWorld(input.position.xyz));
$vertex    return output;
}

float4 SwirlFragment(SwirlVaryings input$output) : SV_Target {
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    float2 at = input.uv.xy;
    float2 screen = GetNormalizedScreenSpaceUV(input.position);
    float4 tint = input.color;
$fragment    return $call;
}
            ENDHLSL
        }
    }
}
