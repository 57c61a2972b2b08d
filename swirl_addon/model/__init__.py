"""Parameters, the registry of effects, presets, time and ramps. Needs no Blender."""
