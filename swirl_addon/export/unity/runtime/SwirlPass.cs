// $notice
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.Rendering.Universal;
#if UNITY_6000_0_OR_NEWER
using UnityEngine.Rendering.RenderGraphModule;
#endif

/// <summary>
/// Draws one screen effect over one camera's picture. With no material it draws nothing, and only has URP
/// prepare the textures that a surface reads.
/// </summary>
public class SwirlPass : ScriptableRenderPass
{
    readonly Material material;

    public SwirlPass(Material drawn, bool readsScreen)
    {
        material = drawn;
        renderPassEvent = drawn ? RenderPassEvent.BeforeRenderingPostProcessing : RenderPassEvent.BeforeRenderingTransparents;
#if UNITY_6000_0_OR_NEWER
        requiresIntermediateTexture = drawn;
        // Before Unity 6, only asking for the color keeps a camera from drawing straight to the screen.
        readsScreen &= !drawn;
#endif
        ConfigureInput(ScriptableRenderPassInput.Depth | (readsScreen ? ScriptableRenderPassInput.Color : ScriptableRenderPassInput.None));
    }

#if UNITY_6000_0_OR_NEWER
    class Drawing
    {
        public TextureHandle source;
        public Material material;
    }

    public override void RecordRenderGraph(RenderGraph graph, ContextContainer frame)
    {
        UniversalResourceData resources = frame.Get<UniversalResourceData>();
        if (!material || resources.isActiveTargetBackBuffer) return;
        TextureDesc description = graph.GetTextureDesc(resources.activeColorTexture);
        description.name = "Swirl FX Copy";
        description.clearBuffer = false;
        description.msaaSamples = MSAASamples.None;
        TextureHandle copied = graph.CreateTexture(description);
        Record(graph, resources, resources.activeColorTexture, copied, null);
        Record(graph, resources, copied, resources.activeColorTexture, material);
    }

    static void Record(RenderGraph graph, UniversalResourceData resources, TextureHandle source, TextureHandle target, Material drawn)
    {
        Drawing drawing;
        using (IRasterRenderGraphBuilder builder = graph.AddRasterRenderPass<Drawing>("Swirl FX", out drawing))
        {
            drawing.source = source;
            drawing.material = drawn;
            builder.UseTexture(source, AccessFlags.Read);
            if (drawn && resources.cameraDepthTexture.IsValid()) builder.UseTexture(resources.cameraDepthTexture, AccessFlags.Read);
            builder.SetRenderAttachment(target, 0, AccessFlags.Write);
            builder.SetRenderFunc((Drawing data, RasterGraphContext context) =>
            {
                var whole = new Vector4(1, 1, 0, 0);
                if (data.material) Blitter.BlitTexture(context.cmd, data.source, whole, data.material, 0);
                else Blitter.BlitTexture(context.cmd, data.source, whole, 0, false);
            });
        }
    }
#endif

#if UNITY_6000_3_OR_NEWER
    public void Release() { }
#else
    // Unity 6 calls this way of drawing obsolete, and still uses it in Compatibility Mode.
#pragma warning disable 618, 672
    RTHandle copy;

    public void Release()
    {
        if (copy != null) copy.Release();
        copy = null;
    }

    public override void Execute(ScriptableRenderContext context, ref RenderingData renderingData)
    {
        if (!material) return;
        RenderTextureDescriptor description = renderingData.cameraData.cameraTargetDescriptor;
        description.depthBufferBits = 0;
        description.msaaSamples = 1;
        RenderingUtils.ReAllocateIfNeeded(ref copy, description, FilterMode.Bilinear, TextureWrapMode.Clamp);
        RTHandle picture = renderingData.cameraData.renderer.cameraColorTargetHandle;
        CommandBuffer commands = CommandBufferPool.Get("Swirl FX");
        Blitter.BlitCameraTexture(commands, picture, copy);
        Blitter.BlitCameraTexture(commands, copy, picture, material, 0);
        context.ExecuteCommandBuffer(commands);
        CommandBufferPool.Release(commands);
    }
#pragma warning restore 618, 672
#endif
}
