// Stands in for URP's header of this name: only the declarations that exported shaders use.
#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define TEXTURE2D(name) Texture2D name
#define SAMPLER(name) SamplerState name
#define SAMPLE_TEXTURE2D(map, state, at) map.Sample(state, at)
#define SAMPLE_TEXTURE2D_LOD(map, state, at, level) map.SampleLevel(state, at, level)
#define SAMPLE_TEXTURE2D_GRAD(map, state, at, dx, dy) map.SampleGrad(state, at, dx, dy)
#define SAMPLE_TEXTURE2D_X_LOD SAMPLE_TEXTURE2D_LOD
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_VERTEX_OUTPUT_STEREO
#define UNITY_SETUP_INSTANCE_ID(vertex)
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(vertex)
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(fragment)

cbuffer StandIn {
    float4 _Time;
    float4 _ScreenParams;
    float4 _ZBufferParams;
    float4 _ProjectionParams;
    float4 unity_OrthoParams;
    float3 _WorldSpaceCameraPos;
    float4x4 unity_CameraProjection;
    float4x4 stand_in_matrix;
};

float4 TransformObjectToHClip(float3 place) { return mul(stand_in_matrix, float4(place, 1.0)); }
float4 TransformWorldToHClip(float3 place) { return TransformObjectToHClip(place); }
float4 TransformWViewToHClip(float3 place) { return TransformObjectToHClip(place); }
float3 TransformWorldToView(float3 place) { return TransformObjectToHClip(place).xyz; }
float2 GetNormalizedScreenSpaceUV(float4 pixel) { return pixel.xy / _ScreenParams.xy; }

float LinearEyeDepth(float depth, float4 terms) { return 1.0 / (terms.z * depth + terms.w); }
float3 TransformObjectToWorld(float3 position) { return position; }
float3 TransformWorldToObjectDir(float3 direction, bool doNormalize = true) { return direction; }
float3 GetWorldSpaceViewDir(float3 position) { return -position; }
