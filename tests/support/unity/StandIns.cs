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
        public static void DestroyImmediate(Object it) { it.isDestroyed = true; }
    }
    public class ScriptableObject : Object { public static T CreateInstance<T>() where T : ScriptableObject { return Activator.CreateInstance<T>(); } }
    public class GameObject : Object
    {
        readonly List<Component> parts = new List<Component>();
        public Transform transform { get; } = new Transform();
        public GameObject(string title) { name = title; }
        public T GetComponent<T>() { return parts.OfType<T>().FirstOrDefault(); }
        public T AddComponent<T>() where T : Component
        {
            var made = Activator.CreateInstance<T>();
            made.gameObject = this;
            parts.Add(made);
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
        public Vector3 position, localPosition, localScale;
        public Quaternion rotation;
        public Vector3 lossyScale { get { return Vector3.one; } }
        public Vector3 right { get { return new Vector3(1, 0, 0); } }
        public Vector3 up { get { return new Vector3(0, 1, 0); } }
        public Vector3 forward { get { return new Vector3(0, 0, 1); } }
        public void SetParent(Transform parent, bool worldPositionStays) { }
        public void Rotate(float xAngle, float yAngle, float zAngle) { }
    }
    public class Behaviour : Component { public bool enabled = true; }
    public class MonoBehaviour : Behaviour { }
    public class Camera : Behaviour { public static Camera main { get; } = new GameObject("").AddComponent<Camera>(); }
    public class Light : Behaviour { public Color color; public float intensity, range; }
    public class Renderer : Component { public bool enabled = true; public Material sharedMaterial; }
    public class MeshRenderer : Renderer { }
    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class Mesh : Object { public Vector3[] vertices; public Vector2[] uv; public int[] triangles; }
    public static class Resources { public static T GetBuiltinResource<T>(string path) where T : Object { return Activator.CreateInstance<T>(); } }
    public static class Shader
    {
        public static readonly List<string> Names = new List<string>();
        public static int PropertyToID(string title) { Names.Add(title); return Names.Count - 1; }
    }
    public class Material : Object
    {
        public readonly Dictionary<string, Vector4> Values = new Dictionary<string, Vector4>();
        public Material(Material source) { name = source?.name; }
        public void SetFloat(string title, float value) { Values[title] = new Vector4(value, 0, 0, 0); }
        public void SetVector(string title, Vector4 value) { Values[title] = value; }
        public void SetVector(int id, Vector4 value) { Values[Shader.Names[id]] = value; }
    }
    public struct Quaternion { }
    public struct Vector2 { public float x, y; public Vector2(float a, float b) { x = a; y = b; } }
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float a, float b, float c) { x = a; y = b; z = c; }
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
    }
    public struct Color
    {
        public float r, g, b;
        public Color(float red, float green, float blue) { r = red; g = green; b = blue; }
        public static Color white { get { return new Color(1, 1, 1); } }
        Color Raised(double power) { return new Color((float)Math.Pow(r, power), (float)Math.Pow(g, power), (float)Math.Pow(b, power)); }
        public Color linear { get { return Raised(2.2); } }
        public Color gamma { get { return Raised(1 / 2.2); } }
    }
    public struct Keyframe
    {
        public float time, value, inTangent, outTangent;
        public Keyframe(float at, float height, float before, float after) { time = at; value = height; inTangent = before; outTangent = after; }
    }
    public class AnimationCurve
    {
        readonly Keyframe[] keys;
        public AnimationCurve(params Keyframe[] given) { keys = given; }
        public float Evaluate(float time)
        {
            int next = Math.Max(Array.FindIndex(keys, key => key.time >= time), 1);
            Keyframe a = keys[next - 1], b = keys[next];
            float span = b.time - a.time, t = (time - a.time) / span, s = 1 - t;
            return s * s * ((1 + 2 * t) * a.value + t * span * a.outTangent) + t * t * ((3 - 2 * t) * b.value - s * span * b.inTangent);
        }
    }
    public static class Mathf
    {
        public static float Max(float a, float b) { return Math.Max(a, b); }
        public static float Exp(float power) { return (float)Math.Exp(power); }
        public static float Clamp(float value, float min, float max) { return Math.Min(Math.Max(value, min), max); }
        public static float InverseLerp(float a, float b, float value) { return Clamp((value - a) / (b - a), 0, 1); }
        public static float MoveTowards(float current, float target, float maxDelta) { return Clamp(target, current - maxDelta, current + maxDelta); }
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

namespace UnityEngine.Rendering.Universal
{
    public enum ScriptableRenderPassInput { None, Depth }
    public class ScriptableRendererFeature : ScriptableObject
    {
        public bool isActive { get; private set; } = true;
        public void SetActive(bool active) { isActive = active; }
    }
    public class FullScreenPassRendererFeature : ScriptableRendererFeature
    {
        public enum InjectionPoint { AfterRenderingPostProcessing, BeforeRenderingPostProcessing }
        public InjectionPoint injectionPoint;
        public ScriptableRenderPassInput requirements;
        public bool fetchColorBuffer;
        public Material passMaterial;
    }
    public class ScriptableRendererData : ScriptableObject
    {
        public static readonly ScriptableRendererData Only = new ScriptableRendererData();
        public List<ScriptableRendererFeature> rendererFeatures { get; } = new List<ScriptableRendererFeature>();
    }
    public class UniversalRenderPipeline { public static ScriptableObject asset { get; } = new ScriptableObject(); }
}

namespace UnityEditor
{
    using UnityEngine;
    using UnityEngine.Rendering.Universal;

    public class MenuItem : Attribute { public MenuItem(string itemName) { } }
    public class SerializedProperty
    {
        public int intValue, arraySize;
        public long longValue;
        public Object objectReferenceValue
        {
            get { return ScriptableRendererData.Only; }
            set { ScriptableRendererData.Only.rendererFeatures.Add((ScriptableRendererFeature)value); }
        }
        public SerializedProperty GetArrayElementAtIndex(int index) { return this; }
    }
    public class SerializedObject
    {
        public SerializedObject(Object it) { }
        public SerializedProperty FindProperty(string path) { return new SerializedProperty(); }
        public bool ApplyModifiedProperties() { return true; }
    }
    public static class AssetDatabase
    {
        public static string GUIDToAssetPath(string guid) { return "Assets/" + guid; }
        public static T LoadAssetAtPath<T>(string path) where T : Object { return new Material(null) { name = path } as T; }
        public static string GetAssetPath(Object it) { return it.name; }
        public static void AddObjectToAsset(Object added, Object asset) { }
        public static bool TryGetGUIDAndLocalFileIdentifier(Object it, out string guid, out long id) { guid = ""; id = 1; return true; }
        public static void SaveAssets() { }
    }
    public static class PrefabUtility
    {
        public static readonly Dictionary<string, GameObject> Saved = new Dictionary<string, GameObject>();
        public static GameObject SaveAsPrefabAsset(GameObject root, string path) { return Saved[path] = root; }
    }
}
