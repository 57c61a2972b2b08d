// Stands in for URP's header of this name.
Texture2D stand_in_depth;
SamplerState stand_in_depth_sampler;
float SampleSceneDepth(float2 at) { return stand_in_depth.Sample(stand_in_depth_sampler, at).r; }
