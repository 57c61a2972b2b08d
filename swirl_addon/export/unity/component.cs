// $notice
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Events;
using UnityEngine.Rendering.Universal;
#if UNITY_EDITOR
using UnityEditor;
#endif

/// <summary>An effect that a game opens and closes. Both are safe to call at any moment.</summary>
public class $name : MonoBehaviour
{
    public bool startsOpen;
    [Min(0)] public float openSeconds = 2, closeSeconds = 1.5f;
    public AnimationCurve strengthCurve, radiusCurve;
    [Min(0)] public float timeScale = 1;
    public Color color = Color.white;
    [Min(0)] public float intensity = 1, lightEnergy;
    [Range(0, 1)] public float transparency;
    public bool billboard;
    [Min(0)] public float softFade = 0.3f, floorBelow = 1;
    public UnityEvent opened = new UnityEvent(), closed = new UnityEvent();

    [Header("From the Bake")]
    public Material material;
    public MeshRenderer quad;
    // What the effect generates round its surface, such as sparks.
    public Material[] bodyMaterials = { };
    public MeshRenderer[] bodies = { };
    public Light lamp;
    public FullScreenPassRendererFeature[] passes = { };
    [HideInInspector] public Vector2 size, growth;
    [HideInInspector] public bool hasPlace;
    [HideInInspector] public int[] bodyTriangles = { };
    [HideInInspector] public float historyStep = 1;

    /// <summary>0 is closed and 1 is open.</summary>
    public float Progress { get; private set; }

    static readonly int[] HistoryIds = new int[9];
    readonly Vector3[] history = new Vector3[9];
    readonly List<Material> own = new List<Material>();
    readonly List<Mesh> meshes = new List<Mesh>();
    FullScreenPassRendererFeature pass;
    Material passDefault;
    float target, clock;
    bool closing;

    public void Open() { target = 1; }
    public void Close() { target = 0; }

    void Awake()
    {
        own.Add(material = new Material(material));
        if (quad) quad.sharedMaterial = material;
        for (int i = 0; i < bodies.Length; i++)
        {
            own.Add(bodies[i].sharedMaterial = bodyMaterials[i] = new Material(bodyMaterials[i]));
            meshes.Add(bodies[i].GetComponent<MeshFilter>().sharedMesh = BodyMesh(bodyTriangles[i]));
        }
        if (startsOpen) Progress = target = 1;
        for (int i = 0; i < history.Length; i++)
        {
            history[i] = Ramps();
            HistoryIds[i] = Shader.PropertyToID("_ObjectHistory" + (i + 1));
        }
    }

    void LateUpdate()
    {
        float before = Progress, seconds = target > before ? openSeconds : closeSeconds;
        if (before == 0 || before == 1) closing = before == 1;
        Progress = Mathf.MoveTowards(before, target, Time.deltaTime / Mathf.Max(seconds, 1e-4f));
        Vector3 ramps = Ramps();
        int steps = (int)(clock / historyStep);
        clock += Time.deltaTime * Mathf.Max(timeScale, 0);
        int passed = (int)(clock / historyStep) - steps;
        for (int i = history.Length - 1; i >= 0; i--) history[i] = i < passed ? ramps : history[i - passed];
        Camera eye = Camera.main;
        if (billboard && eye) transform.rotation = eye.transform.rotation;
        float depth = eye ? Vector3.Dot(transform.position - eye.transform.position, eye.transform.forward) : 0;
        foreach (Material each in own) Drive(each, ramps, depth);
        Show(ramps, depth);
        if (Progress != before && Progress == target) (Progress == 1 ? opened : closed).Invoke();
    }

    Vector3 Ramps()
    {
        float strength = Progress > 0 ? strengthCurve.Evaluate(Progress) : 0;
        return new Vector3(Mathf.Max(strength, 0), Mathf.Max(radiusCurve.Evaluate(Progress), 0), Progress);
    }

    void Drive(Material each, Vector3 ramps, float depth)
    {
        for (int i = 0; i < history.Length; i++) each.SetVector(HistoryIds[i], history[i]);
        Color light = color.linear, fog = RenderSettings.fogColor.linear;
        each.SetFloat("_ObjectDriven", 1);
        each.SetVector("_ObjectClock", new Vector4(clock, 1 - clock / historyStep % 1, 0, 0));
        each.SetVector("_ObjectRamps", ramps);
        each.SetFloat("_ObjectClosing", closing ? 1 : 0);
        each.SetVector("_ObjectColor", new Vector3(light.r, light.g, light.b) * intensity);
        each.SetVector("_ObjectFog", new Vector4(fog.r, fog.g, fog.b, Fog(Mathf.Max(depth, 0))));
        each.SetFloat("_ObjectOpacity", 1 - transparency);
        each.SetFloat("_SoftFade", softFade);
        each.SetFloat("_FloorBelow", floorBelow);
        each.SetVector("_WorldPosition", transform.position);
        each.SetVector("_WorldRight", transform.right * transform.lossyScale.x);
        each.SetVector("_WorldUp", transform.up);
    }

    static float Fog(float depth)
    {
        if (!RenderSettings.fog) return 0;
        if (RenderSettings.fogMode == FogMode.Linear)
            return Mathf.InverseLerp(RenderSettings.fogStartDistance, RenderSettings.fogEndDistance, depth);
        float thickness = depth * RenderSettings.fogDensity;
        return 1 - Mathf.Exp(RenderSettings.fogMode == FogMode.Exponential ? -thickness : -thickness * thickness);
    }

    void Show(Vector3 ramps, float depth)
    {
        if (quad)
        {
            quad.enabled = Progress > 0;
            quad.transform.localScale = new Vector3(size.x, size.y, 1) * Mathf.Max(Mathf.Clamp(ramps.y, growth.x, growth.y), 1e-4f);
        }
        foreach (MeshRenderer body in bodies) body.enabled = Progress > 0 || System.Array.Exists(history, each => each.x > 0);
        lamp.color = color;
        lamp.intensity = lightEnergy * intensity * (1 - transparency) * ramps.x * ramps.y * ramps.z;
        lamp.enabled = lamp.intensity > 0;
        bool isInSight = depth > 0 || !hasPlace;
        if (Progress == 0 || transparency >= 1 || !isInSight) ReleasePass();
        else if (!pass) ClaimPass();
    }

    void ClaimPass()
    {
        pass = System.Array.Find(passes, each => each && !each.isActive);
        if (!pass) return;
        passDefault = pass.passMaterial;
        pass.passMaterial = material;
        pass.SetActive(true);
    }

    void ReleasePass()
    {
        if (!pass) return;
        pass.SetActive(false);
        pass.passMaterial = passDefault;
        pass = null;
    }

    void OnDisable() { ReleasePass(); }

    void OnDestroy()
    {
        foreach (Material each in own) Destroy(each);
        foreach (Mesh each in meshes) Destroy(each);
    }

    // The shader places each corner by its UV. The positions only give the mesh its bounds.
    static Mesh BodyMesh(int count)
    {
        var corners = new Vector3[3 * count];
        var uvs = new Vector2[corners.Length];
        var triangles = new int[corners.Length];
        for (int i = 0; i < corners.Length; i++)
        {
            corners[i] = Vector3.one * (i % 2 == 0 ? -8 : 8);
            uvs[i] = new Vector2(i / 3, i % 3);
            triangles[i] = i;
        }
        return new Mesh { vertices = corners, uv = uvs, triangles = triangles };
    }

#if UNITY_EDITOR
    const string Title = "$name";

    [MenuItem("Tools/Swirl FX/Build " + Title)]
    static void Build()
    {
$prefabs
    }

    static Material Load(string guid)
    {
        return AssetDatabase.LoadAssetAtPath<Material>(AssetDatabase.GUIDToAssetPath(guid));
    }

    static void Save(GameObject root, Material beside)
    {
        string path = AssetDatabase.GetAssetPath(beside);
        PrefabUtility.SaveAsPrefabAsset(root, path.Substring(0, path.LastIndexOf('/') + 1) + root.name + ".prefab");
        DestroyImmediate(root);
    }

    static T Child<T>(GameObject root, string title) where T : Component
    {
        var child = new GameObject(title);
        child.transform.SetParent(root.transform, false);
        return child.AddComponent<T>();
    }

    static MeshRenderer Surface(GameObject root, string title, Material shown, Mesh mesh)
    {
        var made = Child<MeshRenderer>(root, title);
        made.gameObject.AddComponent<MeshFilter>().sharedMesh = mesh;
        made.sharedMaterial = shown;
        return made;
    }

    static void Prefab(string suffix, bool onScreen, System.Action<$name> fill)
    {
        var root = new GameObject(Title + suffix);
        var made = root.AddComponent<$name>();
        fill(made);
        made.lamp = Child<Light>(root, "Light");
        made.lamp.transform.localPosition = new Vector3(0, 0, -0.3f);
        made.lamp.range = 3 * made.size.y;
        made.lamp.enabled = false;
        if (onScreen) made.passes = Passes(made.material);
        else
        {
            made.quad = Surface(root, "Quad", made.material, Resources.GetBuiltinResource<Mesh>("Quad.fbx"));
            made.quad.transform.localScale = new Vector3(made.size.x, made.size.y, 1);
        }
        made.bodies = System.Array.ConvertAll(made.bodyMaterials, each => Surface(root, "Body", each, null));
        Save(root, made.material);
    }

    // Four on the default renderer of the URP asset in use, so that four can show at once.
    static FullScreenPassRendererFeature[] Passes(Material shown)
    {
        if (!UniversalRenderPipeline.asset) throw new System.InvalidOperationException("This project does not use URP");
        var pipeline = new SerializedObject(UniversalRenderPipeline.asset);
        int index = pipeline.FindProperty("m_DefaultRendererIndex").intValue;
        var data = (ScriptableRendererData)pipeline.FindProperty("m_RendererDataList").GetArrayElementAtIndex(index).objectReferenceValue;
        var found = new FullScreenPassRendererFeature[4];
        for (int i = 0; i < found.Length; i++)
        {
            string title = Title + " " + (i + 1);
            found[i] = data.rendererFeatures.Find(each => each && each.name == title) as FullScreenPassRendererFeature;
            if (found[i]) continue;
            var made = found[i] = ScriptableObject.CreateInstance<FullScreenPassRendererFeature>();
            made.name = title;
            made.injectionPoint = FullScreenPassRendererFeature.InjectionPoint.BeforeRenderingPostProcessing;
            made.requirements = ScriptableRenderPassInput.Depth;
            made.fetchColorBuffer = true;
            made.passMaterial = shown;
            made.SetActive(false);
            AssetDatabase.AddObjectToAsset(made, data);
            AssetDatabase.TryGetGUIDAndLocalFileIdentifier(made, out string _, out long id);
            var stored = new SerializedObject(data);
            Appended(stored, "m_RendererFeatures").objectReferenceValue = made;
            Appended(stored, "m_RendererFeatureMap").longValue = id;
            stored.ApplyModifiedProperties();
        }
        AssetDatabase.SaveAssets();
        return found;
    }

    static SerializedProperty Appended(SerializedObject stored, string list)
    {
        SerializedProperty items = stored.FindProperty(list);
        return items.GetArrayElementAtIndex(++items.arraySize - 1);
    }

    static void Particles(Material shown, float life)
    {
        var root = new GameObject(Title + "_particles");
        var system = root.AddComponent<ParticleSystem>();
        root.transform.Rotate(-90, 0, 0);
        var main = system.main;
        main.startLifetime = life;
        main.startSpeed = 0.75f;
        var fade = system.colorOverLifetime;
        fade.enabled = true;
        fade.color = new Gradient
        {
            alphaKeys = new[] { new GradientAlphaKey(0, 0), new GradientAlphaKey(1, 0.15f), new GradientAlphaKey(1, 0.6f), new GradientAlphaKey(0, 1) }
        };
        var drawn = root.GetComponent<ParticleSystemRenderer>();
        drawn.sharedMaterial = shown;
        drawn.SetActiveVertexStreams(new List<ParticleSystemVertexStream>
        {
            ParticleSystemVertexStream.Position, ParticleSystemVertexStream.Color, ParticleSystemVertexStream.UV,
            ParticleSystemVertexStream.AgePercent, ParticleSystemVertexStream.StableRandomX
        });
        Save(root, shown);
    }
#endif
}
