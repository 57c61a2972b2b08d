// Plays copies of a prefab for two cameras, and prints a line of JSON for each frame.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.Rendering.Universal;

static class Play
{
    static void Call(string method, SwirlEffect on)
    {
        typeof(SwirlEffect).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(on, null);
    }

    static SwirlEffect Spawn(SwirlEffectData data)
    {
        var made = new GameObject("").AddComponent<SwirlEffect>();
        JsonUtility.FromJsonOverwrite(File.ReadAllText("prefab.txt"), made);
        made.effect = data;
        made.transform.position = new Vector3(0, 0, 10);
        Call("Awake", made);
        Call("OnEnable", made);
        return made;
    }

    static string Text(Vector4 v) { return $"[{v.x:R}, {v.y:R}, {v.z:R}, {v.w:R}]"; }

    static string Drawn(Mesh mesh, Matrix4x4 matrix, Material material)
    {
        bool fits = mesh.triangles.Max() < (mesh.indexFormat == IndexFormat.UInt16 ? Math.Min(65536, mesh.vertices.Length) : mesh.vertices.Length);
        string values = string.Concat(material.Values.Select(each => $", \"{each.Key}\": {Text(each.Value)}"));
        string columns = string.Join(", ", Enumerable.Range(0, 4).Select(i => Text(matrix.GetColumn(i))));
        return $"\"{material.name}\": {{\"vertices\": {(fits ? mesh.vertices.Length : -1)}, \"matrix\": [{columns}]{values}}}";
    }

    // Each word says what to do before a frame.
    static void Main(string[] words)
    {
        Material[] materials = Array.ConvertAll(File.ReadAllLines("materials.txt"), each => new Material(null) { name = each });
        var data = new SwirlEffectData { json = File.ReadAllText("timeline.txt"), materials = materials };
        SwirlEffect effect = Spawn(data);
        var all = new List<SwirlEffect> { effect };
        Camera[] cameras = { new GameObject("").AddComponent<Camera>(), new GameObject("").AddComponent<Camera>() };
        var signals = new List<string>();
        effect.opened.AddListener(() => signals.Add("\"opened\""));
        effect.closed.AddListener(() => signals.Add("\"closed\""));
        effect.finished.AddListener(() => signals.Add("\"finished\""));
        foreach (string word in words)
        {
            if (word == "open") effect.Open();
            if (word == "close") effect.Close();
            if (word == "play") { effect.freeWhenFinished = true; effect.varies = false; effect.Play(); }
            if (word == "more") for (int i = 0; i < 6; i++) { all.Add(Spawn(data)); all.Last().Open(); }
            if (word == "mask") cameras[1].cullingMask = 0;
            if (word == "only") effect.cameras = new[] { cameras[1] };
            if (word == "fast") effect.timeScale *= 3;
            if (word == "behind") effect.transform.position *= -1;
            if (word == "fog") { RenderSettings.fog = true; RenderSettings.fogMode = FogMode.Exponential; RenderSettings.fogDensity = 0.1f; }
            foreach (SwirlEffect each in all) Call("LateUpdate", each);
            var drawn = new List<string>();
            Graphics.OnDraw = (mesh, matrix, material, camera) => { if (camera == cameras[0]) drawn.Add(Drawn(mesh, matrix, material)); };
            int[] passes = Array.ConvertAll(cameras, camera =>
            {
                ScriptableRenderer.Queue.Clear();
                RenderPipelineManager.Render(camera);
                return ScriptableRenderer.Queue.Count(pass => pass.renderPassEvent == RenderPassEvent.BeforeRenderingPostProcessing);
            });
            Console.WriteLine($"{{\"signals\": [{string.Join(", ", signals)}], \"progress\": {effect.Progress:R}, \"passes\": [{string.Join(", ", passes)}], "
                + $"\"freed\": {(effect.gameObject.isDestroyed ? 1 : 0)}, \"lamp\": {Light.All.Sum(each => each.intensity):R}, \"drawn\": {{{string.Join(", ", drawn)}}}}}");
        }
    }
}
