// $notice
using System;
using UnityEngine;

/// <summary>The layers of an effect and their timing. Each export writes it again.</summary>
public class SwirlEffectData : ScriptableObject
{
    /// <summary>For each layer in turn: its surface, and then its bodies.</summary>
    public Material[] materials = { };
    [HideInInspector] public string json;

    [NonSerialized] SwirlTimeline timeline;
    [NonSerialized] string parsed;

    public SwirlTimeline Timeline
    {
        get
        {
            if (!ReferenceEquals(parsed, json)) timeline = JsonUtility.FromJson<SwirlTimeline>(parsed = json);
            return timeline;
        }
    }
}

/// <summary>Its times are in seconds. It is fully open from hold to release.</summary>
[Serializable]
public class SwirlTimeline
{
    public float step, hold, release, duration, playEnd;
    public bool isStill, loops;
    public SwirlSettings settings;
    public SwirlLayerData[] layers;

    public float ProgressAt(float time)
    {
        return time < hold ? time / hold : time <= release ? 1 : (duration - time) / (duration - release);
    }
}

/// <summary>What a component's settings start from.</summary>
[Serializable]
public class SwirlSettings
{
    public float openSeconds, closeSeconds, timeScale, lightEnergy, floorBelow, softFade;
    public Color color;
}

[Serializable]
public class SwirlLayerData
{
    public string name;
    public float[] size, color, growth, places, uvs;
    public float pace, reach, historyStep;
    public bool onScreen, hasPlace, readsScreen;
    public int divisions;
    public SwirlTrack position, rotation, scale, ramps, lead, light;
    public SwirlTrack[] parameters;
    public SwirlBodyData[] bodies;

    [NonSerialized] Mesh mesh;

    /// <summary>Its surface, which faces -z as Unity's own quad does. Copies share it.</summary>
    public Mesh Mesh { get { return mesh ? mesh : mesh = places.Length > 0 ? OwnMesh() : Quad(); } }

    Mesh OwnMesh()
    {
        var corners = new Vector3[places.Length / 3];
        var mapped = new Vector2[corners.Length];
        var triangles = new int[corners.Length];
        for (int i = 0; i < corners.Length; i++)
        {
            corners[i] = new Vector3(places[3 * i], places[3 * i + 1], places[3 * i + 2]);
            mapped[i] = new Vector2(uvs[2 * i], uvs[2 * i + 1]);
            triangles[i] = i;
        }
        return SwirlBodyData.MeshOf(corners, mapped, triangles);
    }

    Mesh Quad()
    {
        int side = divisions + 1;
        var corners = new Vector3[side * side];
        var mapped = new Vector2[corners.Length];
        for (int i = 0; i < corners.Length; i++)
        {
            mapped[i] = new Vector2(i % side / (float)divisions, i / side / (float)divisions);
            corners[i] = new Vector3((mapped[i].x - 0.5f) * size[0], (mapped[i].y - 0.5f) * size[1], 0);
        }
        Mesh made = SwirlBodyData.MeshOf(corners, mapped, SwirlBodyData.GridTriangles(1, side, side));
        if (divisions > 1) made.bounds = new Bounds(Vector3.zero, Vector3.one * (2 * Mathf.Max(size[0], size[1])));
        return made;
    }
}

/// <summary>What an effect generates round its surface, such as sparks.</summary>
[Serializable]
public class SwirlBodyData
{
    public int pieces, along, across;
    public bool lingers;

    [NonSerialized] Mesh mesh;

    /// <summary>The shader places each vertex by its UV. Copies share it.</summary>
    public Mesh Mesh
    {
        get
        {
            if (mesh) return mesh;
            var mapped = new Vector2[pieces * along * across];
            for (int i = 0; i < mapped.Length; i++) mapped[i] = new Vector2(i / (along * across), i % (along * across));
            mesh = MeshOf(new Vector3[mapped.Length], mapped, GridTriangles(pieces, along, across));
            mesh.bounds = new Bounds(Vector3.zero, Vector3.one * 16);
            return mesh;
        }
    }

    internal static int[] GridTriangles(int pieces, int along, int across)
    {
        var triangles = new int[6 * pieces * (along - 1) * (across - 1)];
        int[] corners = { 0, 1, across, 1, across + 1, across };
        for (int first = 0, next = 0; next < triangles.Length; first++)
        {
            int vertex = first % (along * across);
            if (vertex >= (along - 1) * across || (vertex + 1) % across == 0) continue;
            foreach (int corner in corners) triangles[next++] = first + corner;
        }
        return triangles;
    }

    internal static Mesh MeshOf(Vector3[] corners, Vector2[] mapped, int[] triangles)
    {
        // A mesh has 16-bit indices unless it is told otherwise, and they must be chosen first.
        var format = corners.Length > 65535 ? UnityEngine.Rendering.IndexFormat.UInt32 : UnityEngine.Rendering.IndexFormat.UInt16;
        return new Mesh { hideFlags = HideFlags.DontSave, indexFormat = format, vertices = corners, uv = mapped, triangles = triangles };
    }
}

/// <summary>Rows of `width` numbers, one for each step of the timeline, or one alone if it never changes.</summary>
[Serializable]
public class SwirlTrack
{
    public string name;
    public int width;
    public float[] values;

    public Vector4 At(float steps)
    {
        int last = values.Length / width - 1, row = Math.Min((int)steps, last), next = Math.Min(row + 1, last);
        var found = new Vector4();
        for (int i = 0; i < width; i++) found[i] = Mathf.Lerp(values[row * width + i], values[next * width + i], steps - row);
        return found;
    }
}
