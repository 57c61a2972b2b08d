// Stands in for the parts of Unity that an exported component calls, with their published signatures.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public class Object
    {
        public string name;
        public bool isDestroyed;
        public static implicit operator bool(Object it) { return it != null; }
        public static void Destroy(Object it) { it.isDestroyed = true; }
        public HideFlags hideFlags;
    }
    public enum HideFlags { None, DontSave }
    public class ScriptableObject : Object { }
    public static class Application { public static bool IsPlaying(Object it) { return true; } }
    public static class Random { static float last; public static float value { get { return last = (last + 0.618f) % 1; } } }
    public class GameObject : Object
    {
        readonly List<Component> parts = new List<Component>();
        public Transform transform { get; } = new Transform();
        public int layer;
        public GameObject(string title) { name = title; }
        public T GetComponent<T>() { return parts.OfType<T>().FirstOrDefault(); }
        public T AddComponent<T>() where T : Component
        {
            var made = Activator.CreateInstance<T>();
            made.gameObject = this;
            parts.Add(made);
            if (made is Light) Light.All.Add(made as Light);
            if (made is ParticleSystem) AddComponent<ParticleSystemRenderer>();
            return made;
        }
    }
    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform { get { return gameObject.transform; } }
        public T GetComponent<T>() { return gameObject.GetComponent<T>(); }
    }
    public class Transform
    {
        public Vector3 position, localPosition;
        public Quaternion rotation = new Quaternion(0, 0, 0, 1);
        public Vector3 lossyScale { get { return Vector3.one; } }
        public Vector3 forward { get { return new Vector3(0, 0, 1); } }
        public Matrix4x4 localToWorldMatrix { get { return Matrix4x4.TRS(position, rotation, lossyScale); } }
        public void SetParent(Transform parent, bool worldPositionStays) { }
    }
    public class Behaviour : Component { public bool enabled = true; }
    public class MonoBehaviour : Behaviour { }
    public enum CameraType { Game, SceneView, Preview, Reflection }
    public class Camera : Behaviour { public CameraType cameraType; public int cullingMask = -1; }
    public class Light : Behaviour { public static readonly List<Light> All = new List<Light>(); public Color color; public float intensity, range; }
    public class Renderer : Component { public Material sharedMaterial; }
    public struct Bounds { public Bounds(Vector3 center, Vector3 size) { } }
    public class Mesh : Object { public Vector3[] vertices; public Vector2[] uv; public int[] triangles; public Bounds bounds; public Rendering.IndexFormat indexFormat; }
    public class Material : Object
    {
        public readonly Dictionary<string, Vector4> Values = new Dictionary<string, Vector4>();
        public Material(Material source) { name = source?.name; }
        public void CopyMatchingPropertiesFromMaterial(Material mat) { }
        public void SetFloat(string title, float value) { Values[title] = new Vector4(value, 0, 0, 0); }
        public void SetVector(string title, Vector4 value) { Values[title] = value; }
    }
    public class MaterialPropertyBlock { }
    public static class Graphics
    {
        public static Action<Mesh, Matrix4x4, Material, Camera> OnDraw;
        public static void DrawMesh(Mesh mesh, Matrix4x4 matrix, Material material, int layer, Camera camera, int submeshIndex, MaterialPropertyBlock properties, bool castShadows, bool receiveShadows) { OnDraw(mesh, matrix, material, camera); }
    }
    public enum FilterMode { Bilinear }
    public enum TextureWrapMode { Clamp }
    public struct RenderTextureDescriptor { public int depthBufferBits, msaaSamples; }
    public struct Quaternion { public float x, y, z, w; public Quaternion(float a, float b, float c, float d) { x = a; y = b; z = c; w = d; } }
    public struct Matrix4x4
    {
        Vector4[] columns;
        public Vector4 GetColumn(int index) { return columns[index]; }
        Vector4 Times(Vector4 v) { return columns[0] * v.x + columns[1] * v.y + columns[2] * v.z + columns[3] * v.w; }
        public Vector3 MultiplyPoint3x4(Vector3 p) { return Times(new Vector4(p.x, p.y, p.z, 1)); }
        public static Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b) { return new Matrix4x4 { columns = Array.ConvertAll(b.columns, a.Times) }; }
        public static Matrix4x4 Translate(Vector3 by) { return TRS(by, new Quaternion(0, 0, 0, 1), Vector3.one); }
        public static Matrix4x4 Scale(Vector3 by) { return TRS(Vector3.zero, new Quaternion(0, 0, 0, 1), by); }
        public static Matrix4x4 TRS(Vector3 p, Quaternion q, Vector3 s)
        {
            return new Matrix4x4 { columns = new[] {
                new Vector4(1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w), 2 * (q.x * q.z - q.y * q.w), 0) * s.x,
                new Vector4(2 * (q.x * q.y - q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.x * q.w), 0) * s.y,
                new Vector4(2 * (q.x * q.z + q.y * q.w), 2 * (q.y * q.z - q.x * q.w), 1 - 2 * (q.x * q.x + q.y * q.y), 0) * s.z,
                new Vector4(p.x, p.y, p.z, 1) } };
        }
    }
    public struct Vector2 { public float x, y; public Vector2(float a, float b) { x = a; y = b; } }
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float a, float b, float c) { x = a; y = b; z = c; }
        public static Vector3 zero { get { return new Vector3(); } }
        public static Vector3 one { get { return new Vector3(1, 1, 1); } }
        public static float Dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
        public static Vector3 operator -(Vector3 a, Vector3 b) { return new Vector3(a.x - b.x, a.y - b.y, a.z - b.z); }
        public static Vector3 operator *(Vector3 a, float k) { return new Vector3(a.x * k, a.y * k, a.z * k); }
    }
    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float a, float b, float c, float d) { x = a; y = b; z = c; w = d; }
        public static implicit operator Vector4(Vector3 v) { return new Vector4(v.x, v.y, v.z, 0); }
        public static implicit operator Vector3(Vector4 v) { return new Vector3(v.x, v.y, v.z); }
        public static Vector4 zero { get { return new Vector4(); } }
        public float this[int i] { set { if (i == 0) x = value; else if (i == 1) y = value; else if (i == 2) z = value; else w = value; } }
        public Vector4 normalized { get { return this * (1 / (float)Math.Sqrt(x * x + y * y + z * z + w * w)); } }
        public static Vector4 operator *(Vector4 a, float k) { return new Vector4(a.x * k, a.y * k, a.z * k, a.w * k); }
        public static Vector4 operator +(Vector4 a, Vector4 b) { return new Vector4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w); }
        public static Vector4 Lerp(Vector4 a, Vector4 b, float t) { return a * (1 - t) + b * t; }
    }
    public struct Color
    {
        public float r, g, b, a;
        public static bool operator ==(Color one, Color other) { return one.r == other.r && one.g == other.g && one.b == other.b; }
        public static bool operator !=(Color one, Color other) { return !(one == other); }
        public override bool Equals(object other) { return other is Color && this == (Color)other; }
        public override int GetHashCode() { return r.GetHashCode(); }
        public Color(float red, float green, float blue) { r = red; g = green; b = blue; a = 1; }
        public static Color white { get { return new Color(1, 1, 1); } }
        Color Raised(double power) { return new Color((float)Math.Pow(r, power), (float)Math.Pow(g, power), (float)Math.Pow(b, power)); }
        public Color linear { get { return Raised(2.2); } }
        public Color gamma { get { return Raised(1 / 2.2); } }
    }
    public struct Keyframe { public float time, value, inSlope, outSlope; }
    public class AnimationCurve
    {
        public Keyframe[] keys;
        public int length { get { return keys.Length; } }
        public float Evaluate(float time)
        {
            int next = Math.Max(Array.FindIndex(keys, key => key.time >= time), 1);
            Keyframe a = keys[next - 1], b = keys[next];
            float span = b.time - a.time, t = (time - a.time) / span, s = 1 - t;
            return s * s * ((1 + 2 * t) * a.value + t * span * a.outSlope) + t * t * ((3 - 2 * t) * b.value - s * span * b.inSlope);
        }
    }
    public static class Mathf
    {
        public static float Max(float a, float b) { return Math.Max(a, b); }
        public static float Exp(float power) { return (float)Math.Exp(power); }
        public static float Clamp(float value, float min, float max) { return Math.Min(Math.Max(value, min), max); }
        public static float InverseLerp(float a, float b, float value) { return Clamp((value - a) / (b - a), 0, 1); }
        public static float Min(float a, float b) { return Math.Min(a, b); }
        public static int FloorToInt(float value) { return (int)Math.Floor(value); }
        public static float Lerp(float a, float b, float t) { return a + (b - a) * Clamp(t, 0, 1); }
        public static float SmoothStep(float from, float to, float t) { return Lerp(from, to, t * t * (3 - 2 * t)); }
    }
    public static class Time { public static float deltaTime { get { return 0.05f; } } }
    public enum FogMode { Linear = 1, Exponential, ExponentialSquared }
    public static class RenderSettings
    {
        public static bool fog;
        public static FogMode fogMode;
        public static Color fogColor;
        public static float fogDensity, fogStartDistance, fogEndDistance;
    }
    public class MinAttribute : Attribute { public MinAttribute(float min) { } }
    public class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public class HeaderAttribute : Attribute { public HeaderAttribute(string header) { } }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public class ExecuteAlways : Attribute { }
    // Unlike Unity's, this refuses a key that no public field has.
    public static class JsonUtility
    {
        public static T FromJson<T>(string json) { return (T)Read(Tokens(json), typeof(T), null); }
        public static void FromJsonOverwrite(string json, object into) { Read(Tokens(json), into.GetType(), into); }
        static Queue<string> Tokens(string json)
        {
            var found = System.Text.RegularExpressions.Regex.Matches(json, @"""(\\.|[^""])*""|[\[\]{}]|[^\s\[\]{}:,]+");
            return new Queue<string>(found.Cast<System.Text.RegularExpressions.Match>().Select(each => each.Value));
        }
        static object Read(Queue<string> tokens, Type type, object into)
        {
            string first = tokens.Dequeue();
            if (first == "[")
            {
                var items = new System.Collections.ArrayList();
                while (tokens.Peek() != "]") items.Add(Read(tokens, type.GetElementType(), null));
                into = items.ToArray(type.GetElementType());
            }
            else if (first == "{")
            {
                into = into ?? Activator.CreateInstance(type);
                while (tokens.Peek() != "}")
                {
                    string key = tokens.Dequeue().Trim('"');
                    var field = type.GetField(key);
                    if (field == null) throw new MissingFieldException(type.Name, key);
                    field.SetValue(into, Read(tokens, field.FieldType, null));
                }
            }
            else return Convert.ChangeType(first.Trim('"'), type, System.Globalization.CultureInfo.InvariantCulture);
            tokens.Dequeue();
            return into;
        }
    }
    public class HideInInspector : Attribute { }
    public struct GradientAlphaKey { public GradientAlphaKey(float alpha, float time) { } }
    public class Gradient { public GradientAlphaKey[] alphaKeys; }
    public class ParticleSystem : Component
    {
        public struct MinMaxCurve { public static implicit operator MinMaxCurve(float constant) { return new MinMaxCurve(); } }
        public struct MinMaxGradient { public static implicit operator MinMaxGradient(Gradient gradient) { return new MinMaxGradient(); } }
        public struct MainModule { public MinMaxCurve startLifetime { get; set; } public MinMaxCurve startSpeed { get; set; } }
        public struct ColorOverLifetimeModule { public bool enabled { get; set; } public MinMaxGradient color { get; set; } }
        public MainModule main { get; }
        public ColorOverLifetimeModule colorOverLifetime { get; }
    }
    public enum ParticleSystemVertexStream { Position, Color, UV, AgePercent, StableRandomX }
    public class ParticleSystemRenderer : Renderer
    {
        public List<ParticleSystemVertexStream> Streams;
        public void SetActiveVertexStreams(List<ParticleSystemVertexStream> streams) { Streams = streams; }
    }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();
    public class UnityEvent
    {
        UnityAction calls;
        public void AddListener(UnityAction call) { calls += call; }
        public void Invoke() { calls?.Invoke(); }
    }
}

namespace UnityEngine.Rendering
{
    public enum IndexFormat { UInt16, UInt32 }
    public enum MSAASamples { None }
    public struct ScriptableRenderContext { public void ExecuteCommandBuffer(CommandBuffer commandBuffer) { } }
    public static class RenderPipelineManager
    {
        public static event Action<ScriptableRenderContext, Camera> beginCameraRendering;
        public static void Render(Camera camera) { beginCameraRendering?.Invoke(new ScriptableRenderContext(), camera); }
    }
    public static class CoreUtils { public static void Destroy(Object obj) { Object.Destroy(obj); } }
    public class RTHandle { public void Release() { } }
    public class CommandBuffer { }
    public class RasterCommandBuffer { }
    public class ContextContainer { public T Get<T>() where T : new() { return new T(); } }
    public static class CommandBufferPool
    {
        public static CommandBuffer Get(string name) { return new CommandBuffer(); }
        public static void Release(CommandBuffer buffer) { }
    }
    public static class Blitter
    {
        public static void BlitCameraTexture(CommandBuffer cmd, RTHandle source, RTHandle destination, float mipLevel = 0, bool bilinear = false) { }
        public static void BlitCameraTexture(CommandBuffer cmd, RTHandle source, RTHandle destination, Material material, int pass) { }
        public static void BlitTexture(RasterCommandBuffer cmd, RTHandle source, Vector4 scaleBias, float mipLevel, bool bilinear) { }
        public static void BlitTexture(RasterCommandBuffer cmd, RTHandle source, Vector4 scaleBias, Material material, int pass) { }
    }
}

namespace UnityEngine.Rendering.RenderGraphModule
{
    public enum AccessFlags { Read, Write }
    public struct TextureDesc { public string name; public bool clearBuffer; public MSAASamples msaaSamples; }
    public struct TextureHandle
    {
        public bool IsValid() { return true; }
        public static implicit operator RTHandle(TextureHandle texture) { return null; }
    }
    public struct RasterGraphContext { public RasterCommandBuffer cmd { get; } }
    public delegate void BaseRenderFunc<Data, Context>(Data data, Context context) where Data : class, new();
    public interface IRasterRenderGraphBuilder : IDisposable
    {
        void UseTexture(TextureHandle input, AccessFlags flags);
        void SetRenderAttachment(TextureHandle tex, int index, AccessFlags flags);
        void SetRenderFunc<Data>(BaseRenderFunc<Data, RasterGraphContext> renderFunc) where Data : class, new();
    }
    public abstract class RenderGraph
    {
        public abstract TextureDesc GetTextureDesc(TextureHandle texture);
        public abstract TextureHandle CreateTexture(TextureDesc desc);
        public abstract IRasterRenderGraphBuilder AddRasterRenderPass<Data>(string passName, out Data passData) where Data : class, new();
    }
}

namespace UnityEngine.Rendering.Universal
{
    [Flags] public enum ScriptableRenderPassInput { None = 0, Depth = 1, Color = 4 }
    public enum RenderPassEvent { BeforeRenderingTransparents, BeforeRenderingPostProcessing }
    public enum CameraRenderType { Base, Overlay }
    public struct CameraData { public RenderTextureDescriptor cameraTargetDescriptor; public ScriptableRenderer renderer; }
    public struct RenderingData { public CameraData cameraData; }
    public class UniversalResourceData { public bool isActiveTargetBackBuffer; public RenderGraphModule.TextureHandle activeColorTexture, cameraDepthTexture; }
    public abstract class ScriptableRenderPass
    {
        public RenderPassEvent renderPassEvent { get; set; }
        public void ConfigureInput(ScriptableRenderPassInput passInput) { }
#if UNITY_6000_0_OR_NEWER
        public bool requiresIntermediateTexture { get; set; }
        public virtual void RecordRenderGraph(RenderGraphModule.RenderGraph renderGraph, ContextContainer frameData) { }
#endif
#if !UNITY_6000_3_OR_NEWER
        public abstract void Execute(ScriptableRenderContext context, ref RenderingData renderingData);
#endif
    }
    public class ScriptableRenderer
    {
        public static readonly List<ScriptableRenderPass> Queue = new List<ScriptableRenderPass>();
        public RTHandle cameraColorTargetHandle { get; }
        public void EnqueuePass(ScriptableRenderPass pass) { Queue.Add(pass); }
    }
    public class UniversalAdditionalCameraData { public CameraRenderType renderType; public ScriptableRenderer scriptableRenderer = new ScriptableRenderer(); }
    public static class CameraExtensions { public static UniversalAdditionalCameraData GetUniversalAdditionalCameraData(this Camera camera) { return new UniversalAdditionalCameraData(); } }
    public static class RenderingUtils
    {
        public static bool ReAllocateIfNeeded(ref RTHandle handle, RenderTextureDescriptor descriptor, FilterMode filterMode, TextureWrapMode wrapMode) { return true; }
    }
}
