// Stands in for URP's header of this name: only the declarations that exported shaders use.
#define UNITY_MATRIX_I_V stand_in_matrix
#define URP_FP_DIRECTIONAL_LIGHTS_COUNT 1u
#define MAX_VISIBLE_LIGHTS 8u
#define LIGHT_LOOP_BEGIN(count) for (uint lightIndex = 0u; lightIndex < count + inputData.positionWS.x; ++lightIndex) {
#define LIGHT_LOOP_END }

struct InputData { float3 positionWS; float2 normalizedScreenSpaceUV; };
struct Light { float3 direction; float3 color; float distanceAttenuation; };

Light GetMainLight() { return (Light)0; }
Light GetAdditionalLight(uint index, float3 positionWS) { return (Light)0; }
int GetAdditionalLightsCount() { return 0; }
float3 SampleSH(float3 normalWS) { return normalWS; }
