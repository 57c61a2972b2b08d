// Stands in for the samples that Unreal gives a Custom node.
float4 Texture2DSample(Texture2D map, SamplerState state, float2 at) {
    return map.Sample(state, at);
}

float4 Texture2DSampleLevel(Texture2D map, SamplerState state, float2 at, float level) {
    return map.SampleLevel(state, at, level);
}
