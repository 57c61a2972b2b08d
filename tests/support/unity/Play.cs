// Runs the menu command and then the components, and prints a line of JSON for each frame.
using System;
using System.Linq;
using System.Reflection;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering.Universal;

static class Play
{
    static void Call(string method, Effect on)
    {
        typeof(Effect).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static).Invoke(on, null);
    }

    static Effect Spawn(string prefab)
    {
        Call("Build", null);
        var made = PrefabUtility.Saved[prefab].GetComponent<Effect>();
        made.transform.position = new Vector3(0, 0, 10);
        Call("Awake", made);
        return made;
    }

    static string Numbers(Material material)
    {
        return string.Join(", ", material.Values.Select(p => $"\"{p.Key}\": [{p.Value.x:R}, {p.Value.y:R}, {p.Value.z:R}, {p.Value.w:R}]"));
    }

    // The prefab, and then what to do before each frame.
    static void Main(string[] words)
    {
        Effect effect = Spawn(words[0]), other = Spawn(words[0]);
        int opened = 0, closed = 0;
        effect.opened.AddListener(() => opened++);
        effect.closed.AddListener(() => closed++);
        var passes = ScriptableRendererData.Only.rendererFeatures.Cast<FullScreenPassRendererFeature>().ToList();
        int early = passes.Count(p => p.injectionPoint == FullScreenPassRendererFeature.InjectionPoint.BeforeRenderingPostProcessing);
        foreach (string word in words.Skip(1))
        {
            if (word == "open") effect.Open();
            if (word == "close") effect.Close();
            if (word == "other") other.Open();
            if (word == "fast") effect.timeScale *= 3;
            if (word == "behind") effect.transform.position *= -1;
            if (word == "fog") { RenderSettings.fog = true; RenderSettings.fogMode = FogMode.Exponential; RenderSettings.fogDensity = 0.1f; }
            Call("LateUpdate", effect);
            Call("LateUpdate", other);
            Console.WriteLine($"{{\"opened\": {opened}, \"closed\": {closed}, \"other\": {other.Progress:R}, \"early\": {early}, "
                + $"\"active\": {passes.Count(p => p.isActive)}, \"lamp\": {effect.lamp.intensity:R}, \"prefabs\": {PrefabUtility.Saved.Count}, {Numbers(effect.material)}}}");
        }
    }
}
