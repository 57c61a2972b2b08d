// $notice
using System;
using UnityEngine;
using UnityEngine.Events;
using UnityEngine.Rendering;
using UnityEngine.Rendering.Universal;

/// <summary>Layers of effects on one timeline. Its methods are safe to call at any moment.</summary>
[ExecuteAlways]
public class SwirlEffect : MonoBehaviour
{
    [Tooltip("Plays it once, whenever it is enabled")]
    public bool autoplay;
    public bool startsOpen, freeWhenFinished;
    [Min(0)] public float openSeconds = 2, closeSeconds = 1.5f;
    [Tooltip("From closed to open. With no keys, it follows those that it had in Blender")]
    public AnimationCurve strengthCurve, radiusCurve;
    [Min(0)] public float timeScale = 1;
    [Tooltip("Starts the swirl at a random moment, so that copies differ")]
    public bool varies = true;
    public Color color = Color.white;
    [Min(0)] public float intensity = 1, lightEnergy;
    [Range(0, 1)] public float transparency;
    public bool billboard;
    [Min(0)] public float softFade = 0.3f;
    public float floorBelow = 1;
    [Tooltip("Only these cameras show it. If there are none, all do whose Culling Mask has its layer")]
    public Camera[] cameras = { };
    [Tooltip("How far open the editor shows it")]
    [Range(0, 1)] public float preview = 1;
    public UnityEvent opened = new UnityEvent(), closed = new UnityEvent(), finished = new UnityEvent();

    [Header("From the Export")]
    public SwirlEffectData effect;
    // These are the settings that the prefab was written with.
    [HideInInspector] public SwirlSettings exported;

    /// <summary>Seconds along its timeline.</summary>
    public float Time { get; private set; }
    public float Duration { get { return Timeline.duration; } }
    /// <summary>0 is closed and 1 is open.</summary>
    public float Progress { get { return isOn ? Timeline.ProgressAt(Time) : 0; } }

    enum Aim { Rest, Play, Open, Close }

    class Layer
    {
        public SwirlLayerData data;
        public Material[] materials;
        public Light lamp;
        public SwirlPass pass;
        public bool isHidden;
        public Matrix4x4 place;
        public Vector4 ramps;
        public int steps;
        // These are its ramps when the sparks that are now in the air were thrown.
        public Vector3[] history;
        public bool HasSparks { get { return Array.Exists(history, each => each.x > 0); } }
    }

    // Closing from within the middle blends into the closing for this long.
    const float BlendSeconds = 0.25f;
    static readonly string[] HistoryNames = Array.ConvertAll(new[] { 1, 2, 3, 4, 5, 6, 7, 8, 9 }, n => "_ObjectHistory" + n);

    Layer[] layers = { };
    Aim aim;
    bool isOn, hasArrived;
    float clock, clockStart, leftAt, blend;

    SwirlTimeline Timeline { get { return effect.Timeline; } }
    bool HasSparks { get { return Array.Exists(layers, layer => layer.HasSparks); } }
    bool IsInGame { get { return Application.IsPlaying(gameObject); } }

    /// <summary>Plays the whole timeline once, from its start.</summary>
    public void Play() { isOn = false; Begin(Aim.Play); }

    /// <summary>Plays up to the middle, and stays there until Close.</summary>
    public void Open() { Begin(Aim.Open); }

    public void Close() { if (isOn) aim = Aim.Close; }

    /// <summary>Hides it at once, and signals nothing.</summary>
    public void Stop()
    {
        aim = Aim.Rest;
        isOn = false;
        RecallSparks();
        Pose();
    }

    /// <summary>Goes to that moment of the timeline. If it is not playing, it stands still there.</summary>
    public void Seek(float seconds)
    {
        if (!isOn) aim = Aim.Rest;
        isOn = true;
        Time = Mathf.Clamp(seconds, 0, Duration);
        clock = Time * timeScale;
        blend = 0;
        RecallSparks();
        Pose();
    }

    /// <summary>Sets a material property of this instance: of every layer, or of the one with that name.</summary>
    public void SetParameter(string property, float value, string layerName = null)
    {
        foreach (Layer layer in Named(layerName)) foreach (Material each in layer.materials) each.SetFloat(property, value);
    }

    public void SetParameter(string property, Vector4 value, string layerName = null)
    {
        foreach (Layer layer in Named(layerName)) foreach (Material each in layer.materials) each.SetVector(property, value);
    }

    public void ShowLayer(string layerName, bool isShown)
    {
        foreach (Layer layer in Named(layerName)) layer.isHidden = !isShown;
    }

    Layer[] Named(string layerName) { return Array.FindAll(layers, layer => layerName == null || layer.data.name == layerName); }

    void Awake()
    {
        clockStart = 60 * UnityEngine.Random.value;
        if (!effect || !IsInGame) return;
        FollowExport();
        if (!startsOpen || isOn) return;
        aim = Aim.Open;
        isOn = hasArrived = true;
        Time = Timeline.hold;
    }

    // A prefab that was edited is not written again, so the settings that were left alone catch up here.
    void FollowExport()
    {
        SwirlSettings now = Timeline.settings;
        if (openSeconds == exported.openSeconds) openSeconds = now.openSeconds;
        if (closeSeconds == exported.closeSeconds) closeSeconds = now.closeSeconds;
        if (timeScale == exported.timeScale) timeScale = now.timeScale;
        if (lightEnergy == exported.lightEnergy) lightEnergy = now.lightEnergy;
        if (floorBelow == exported.floorBelow) floorBelow = now.floorBelow;
        if (softFade == exported.softFade) softFade = now.softFade;
        if (color == exported.color) color = now.color;
    }

    void OnEnable()
    {
        if (!effect) return;
        if (layers.Length == 0) Build();
        if (autoplay && IsInGame) Play();
        RecallSparks();
        Pose();
        RenderPipelineManager.beginCameraRendering += Draw;
    }

    void OnDisable()
    {
        RenderPipelineManager.beginCameraRendering -= Draw;
        foreach (Layer layer in layers) if (layer.lamp) layer.lamp.enabled = false;
        if (!IsInGame) OnDestroy();
    }

    void OnDestroy()
    {
        foreach (Layer layer in layers)
        {
            foreach (Material each in layer.materials) CoreUtils.Destroy(each);
            layer.pass.Release();
        }
        layers = new Layer[0];
    }

    void Build()
    {
        int next = 0;
        layers = Array.ConvertAll(Timeline.layers, data =>
        {
            var layer = new Layer { data = data, materials = new Material[1 + data.bodies.Length] };
            Material surface = effect.materials[next];
            for (int i = 0; i < layer.materials.Length; i++)
            {
                layer.materials[i] = new Material(effect.materials[next++]) { hideFlags = HideFlags.DontSave };
                // What is set in the layer's material reaches its bodies too.
                if (i > 0) layer.materials[i].CopyMatchingPropertiesFromMaterial(surface);
            }
            layer.history = new Vector3[data.historyStep > 0 ? HistoryNames.Length : 0];
            layer.pass = new SwirlPass(data.onScreen ? layer.materials[0] : null, data.readsScreen);
            return layer;
        });
    }

    void Begin(Aim wanted)
    {
        if (!isOn)
        {
            Time = blend = 0;
            if (!HasSparks) clock = 0;
        }
        hasArrived = hasArrived && Progress == 1;
        isOn = true;
        aim = wanted;
    }

    void LateUpdate()
    {
        if (!effect || !IsInGame || (aim == Aim.Rest && !isOn)) return;
        bool wasOn = isOn;
        float seconds = aim == Aim.Rest ? 0 : UnityEngine.Time.deltaTime;
        clock += seconds * Mathf.Max(timeScale, 0);
        blend = Mathf.Max(blend - seconds / BlendSeconds, 0);
        if (isOn && aim != Aim.Rest) Advance(seconds);
        Pose();
        if (!hasArrived && (aim == Aim.Play ? Time >= Timeline.hold : aim == Aim.Open && Progress == 1))
        {
            hasArrived = true;
            opened.Invoke();
        }
        if (wasOn && !isOn) closed.Invoke();
        if (isOn || aim == Aim.Rest || (timeScale > 0 && HasSparks)) return;
        Stop();
        finished.Invoke();
        if (freeWhenFinished && !isOn) Destroy(gameObject);
    }

    void Advance(float seconds)
    {
        float hold = Timeline.hold, release = Timeline.release;
        float opening = hold / Mathf.Max(openSeconds, 1e-4f), closing = (Duration - release) / Mathf.Max(closeSeconds, 1e-4f);
        if (aim == Aim.Play)
        {
            RunTo(Duration, closing, RunTo(release, 1, RunTo(hold, opening, seconds)));
            isOn = Time < Timeline.playEnd;
        }
        else if (aim == Aim.Open)
        {
            if (Time < hold) RunTo(hold, opening, seconds);
            else if (Time > release) Time = Mathf.Max(Time - seconds * closing, release);
            else Time = Timeline.loops ? hold + (Time + seconds - hold) % (release - hold) : Mathf.Min(Time + seconds, release);
        }
        else if (Time < hold)
        {
            Time = Mathf.Max(Time - seconds * opening, 0);
            isOn = Time > 0;
        }
        else
        {
            if (Time < release)
            {
                leftAt = Time;
                blend = Timeline.isStill ? 0 : 1;
                Time = release;
            }
            RunTo(Duration, closing, seconds);
            isOn = Time < Duration;
        }
    }

    // Gives the seconds that are left on arriving.
    float RunTo(float end, float speed, float seconds)
    {
        if (Time >= end) return seconds;
        float needed = (end - Time) / speed;
        Time = needed <= seconds + 1e-4f ? end : Time + seconds * speed;
        return Mathf.Max(seconds - needed, 0);
    }

    Vector4 Now(SwirlTrack track)
    {
        return Vector4.Lerp(track.At(Time / Timeline.step), track.At(leftAt / Timeline.step), Mathf.SmoothStep(0, 1, blend));
    }

    // The object's own curves take the place of a layer's while it opens and closes.
    Vector4 Curved(Vector4 ramps, float time)
    {
        float along = Timeline.ProgressAt(time);
        if (along == 1 && !Timeline.isStill) return ramps;
        if (strengthCurve != null && strengthCurve.length > 0) ramps.x = along > 0 ? Mathf.Max(strengthCurve.Evaluate(along), 0) : 0;
        if (radiusCurve != null && radiusCurve.length > 0) ramps.y = Mathf.Max(radiusCurve.Evaluate(along), 0);
        return ramps;
    }

    float ClockOf(Layer layer) { return (clock + (varies ? clockStart : 0)) * layer.data.pace + Now(layer.data.lead).x; }

    // Works out what each layer has thrown, as if the timeline had been played up to now.
    void RecallSparks()
    {
        bool isHeld = aim == Aim.Open && Progress == 1;
        foreach (Layer layer in Array.FindAll(layers, each => each.history.Length > 0))
        {
            float steps = ClockOf(layer) / layer.data.historyStep;
            float secondsAStep = layer.data.historyStep / Mathf.Max(timeScale * layer.data.pace, 1e-4f);
            layer.steps = Mathf.FloorToInt(steps);
            for (int i = 0; i < layer.history.Length; i++)
            {
                float then = isHeld ? Time : Mathf.Max(Time - (steps - layer.steps + i) * secondsAStep, 0);
                layer.history[i] = isOn ? (Vector3)Curved(layer.data.ramps.At(then / Timeline.step), then) : Vector3.zero;
            }
        }
    }

    void Pose()
    {
        foreach (Layer layer in layers)
        {
            SwirlLayerData data = layer.data;
            Vector4 turn = Now(data.rotation).normalized, ramps = layer.ramps = isOn ? Curved(Now(data.ramps), Time) : Vector4.zero;
            Vector3 position = Now(data.position), scale = Now(data.scale);
            layer.place = Matrix4x4.TRS(position, new Quaternion(turn.x, turn.y, turn.z, turn.w), scale);
            float own = ClockOf(layer), steps = data.historyStep > 0 ? own / data.historyStep : 0;
            int passed = Math.Max(Mathf.FloorToInt(steps) - layer.steps, 0);
            layer.steps = Mathf.FloorToInt(steps);
            for (int i = layer.history.Length - 1; i >= 0; i--) layer.history[i] = i < passed ? (Vector3)ramps : layer.history[i - passed];
            Color tint = color == Timeline.settings.color ? new Color(data.color[0], data.color[1], data.color[2]) : color.linear;
            foreach (Material each in layer.materials)
            {
                for (int i = 0; i < layer.history.Length; i++) each.SetVector(HistoryNames[i], layer.history[i]);
                each.SetFloat("_ObjectDriven", 1);
                each.SetVector("_ObjectClock", new Vector4(own, 1 - (steps - layer.steps), 0, 0));
                each.SetVector("_ObjectRamps", ramps);
                each.SetFloat("_ObjectClosing", ramps.w > 0.5f ? 1 : 0);
                each.SetVector("_ObjectColor", new Vector3(tint.r, tint.g, tint.b) * intensity);
                each.SetFloat("_ObjectOpacity", 1 - transparency);
                each.SetFloat("_SoftFade", softFade);
                each.SetFloat("_FloorBelow", (floorBelow + position.y) / Math.Abs(scale.y));
                foreach (SwirlTrack track in data.parameters)
                {
                    if (track.width > 1) each.SetVector(track.name, Now(track));
                    else each.SetFloat(track.name, Now(track).x);
                }
            }
            float energy = lightEnergy * intensity * (1 - transparency) * Now(data.light).x * ramps.x * ramps.y * ramps.z;
            Shine(layer, layer.isHidden ? 0 : energy, tint, Math.Abs(scale.y * transform.lossyScale.y));
        }
    }

    void Shine(Layer layer, float energy, Color tint, float unit)
    {
        if (!layer.lamp && energy > 0 && IsInGame)
        {
            layer.lamp = new GameObject(layer.data.name + " Light").AddComponent<Light>();
            layer.lamp.transform.SetParent(transform, false);
        }
        if (!layer.lamp) return;
        layer.lamp.transform.localPosition = layer.place.MultiplyPoint3x4(new Vector3(0, 0, -0.7f));
        layer.lamp.color = tint.gamma;
        layer.lamp.range = 3 * layer.data.size[1] * unit;
        layer.lamp.intensity = energy * unit * unit;
        layer.lamp.enabled = energy > 0;
    }

    bool IsFor(Camera eye)
    {
        if (eye.cameraType == CameraType.Preview || (eye.cullingMask & (1 << gameObject.layer)) == 0) return false;
        return cameras.Length == 0 || eye.cameraType == CameraType.SceneView || Array.IndexOf(cameras, eye) >= 0;
    }

    // Each camera draws it for itself, so that a billboard and the fog suit every one.
    void Draw(ScriptableRenderContext context, Camera eye)
    {
        if (!IsInGame)
        {
            if (preview > 0) Seek(preview * Timeline.hold);
            else Stop();
        }
        if ((aim == Aim.Rest && !isOn) || transparency >= 1 || !IsFor(eye)) return;
        Transform view = eye.transform;
        Matrix4x4 root = billboard ? Matrix4x4.TRS(transform.position, view.rotation, transform.lossyScale) : transform.localToWorldMatrix;
        Color fog = RenderSettings.fogColor.linear;
        int drawn = 0;
        foreach (Layer layer in layers)
        {
            if (layer.isHidden) continue;
            Matrix4x4 place = root * layer.place;
            float depth = Vector3.Dot((Vector3)place.GetColumn(3) - view.position, view.forward);
            for (int i = 0; i < layer.materials.Length; i++)
            {
                if (layer.ramps.x <= 0 && !(i > 0 && layer.data.bodies[i - 1].lingers && layer.HasSparks)) continue;
                Material material = layer.materials[i];
                material.SetVector("_ObjectFog", new Vector4(fog.r, fog.g, fog.b, Fog(Mathf.Max(depth, 0))));
                if (layer.data.onScreen)
                {
                    material.SetVector("_WorldPosition", place.GetColumn(3));
                    material.SetVector("_WorldRight", place.GetColumn(0));
                    material.SetVector("_WorldUp", place.GetColumn(1));
                    if (depth > 0 || !layer.data.hasPlace) Enqueue(layer.pass, eye);
                    continue;
                }
                if (i == 0 && (softFade > 0 || layer.data.readsScreen)) Enqueue(layer.pass, eye);
                float growth = i > 0 ? 1 : Mathf.Max(Mathf.Clamp(layer.ramps.y, layer.data.growth[0], layer.data.growth[1]), 1e-4f);
                // Transparent things are sorted by distance, so each part stands a little nearer than the last.
                Matrix4x4 matrix = Matrix4x4.Translate(view.forward * (-0.0005f * drawn++)) * place * Matrix4x4.Scale(Vector3.one * growth);
                Mesh mesh = i > 0 ? layer.data.bodies[i - 1].Mesh : layer.data.Mesh;
                Graphics.DrawMesh(mesh, matrix, material, gameObject.layer, eye, 0, null, false, false);
            }
        }
    }

    // An overlay camera draws over its base camera's picture, which has been bent already.
    void Enqueue(SwirlPass pass, Camera eye)
    {
        if (eye.cameraType == CameraType.Reflection) return;
        UniversalAdditionalCameraData data = eye.GetUniversalAdditionalCameraData();
        if (data.renderType == CameraRenderType.Base || Array.IndexOf(cameras, eye) >= 0) data.scriptableRenderer.EnqueuePass(pass);
    }

    static float Fog(float depth)
    {
        if (!RenderSettings.fog) return 0;
        if (RenderSettings.fogMode == FogMode.Linear)
            return Mathf.InverseLerp(RenderSettings.fogStartDistance, RenderSettings.fogEndDistance, depth);
        float thickness = depth * RenderSettings.fogDensity;
        return 1 - Mathf.Exp(RenderSettings.fogMode == FogMode.Exponential ? -thickness : -thickness * thickness);
    }
}
