// $notice
using System.Collections.Generic;
using UnityEngine;

/// <summary>Gives its object a Particle System whose particles play a sheet. After that, the system is yours to edit.</summary>
[ExecuteAlways]
public class SwirlParticles : MonoBehaviour
{
    public Material material;
    public float life = 2;

    void Start()
    {
        if (GetComponent<ParticleSystem>()) return;
        var system = gameObject.AddComponent<ParticleSystem>();
        var main = system.main;
        main.startLifetime = life;
        main.startSpeed = 0.75f;
        var fade = system.colorOverLifetime;
        fade.enabled = true;
        fade.color = new Gradient
        {
            alphaKeys = new[] { new GradientAlphaKey(0, 0), new GradientAlphaKey(1, 0.15f), new GradientAlphaKey(1, 0.6f), new GradientAlphaKey(0, 1) }
        };
        var drawn = GetComponent<ParticleSystemRenderer>();
        drawn.sharedMaterial = material;
        drawn.SetActiveVertexStreams(new List<ParticleSystemVertexStream>
        {
            ParticleSystemVertexStream.Position, ParticleSystemVertexStream.Color, ParticleSystemVertexStream.UV,
            ParticleSystemVertexStream.AgePercent, ParticleSystemVertexStream.StableRandomX
        });
    }
}
