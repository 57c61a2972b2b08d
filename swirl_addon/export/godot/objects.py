"""The scenes that a game uses: objects with a script, a linked pair, and particles."""

import math

import numpy as np

from ...model.parameters import Value
from ...model.srgb import to_srgb
from ..folder import filled
from ..objects import GameObject, Keys
from ..shader import EngineShader
from .gdshader import Space
from .resources import Document, Raw, made, node_name, value
from .scenes import material

_PIXELS_PER_METER = 100.0


def script(space: Space) -> str:
    exports, _, functions = filled(f"godot/object_{space}.gd").partition("\n\n")
    return filled("godot/object.gd", base=f"Node{space.upper()}", exports=exports + "\n",
                  functions=functions.rstrip())  # fmt: skip


def pair_script(name: str) -> str:
    return filled("godot/pair.gd", base=value(f"./{name}_3d.gd"))


def _curve(document: Document, keys: Keys) -> Raw:
    points = [[made("Vector2", x, y), before, after, 0, 0] for x, y, before, after in keys]
    top = max(2.0, *(float(math.ceil(key[1])) for key in keys))
    data = {"_limits": [0.0, top, 0.0, 1.0], "_data": [item for point in points for item in point]}
    return document.internal("Curve", data | {"point_count": len(keys)})


def _properties(document: Document, name: str, item: GameObject, space: Space) -> dict[str, Value]:
    shader = item.shader
    found: dict[str, Value] = {
        "open_seconds": item.open_seconds,
        "close_seconds": item.close_seconds,
        "strength_curve": _curve(document, item.strength_curve),
        "radius_curve": _curve(document, item.radius_curve),
        "time_scale": item.time_scale,
        "color": made("Color", *to_srgb(np.array(item.color)).round(5).tolist(), 1),
        "light_energy": item.light_energy,
        "size": made("Vector2", *shader.meters),
        "growth": made("Vector2", *item.growth),
        "reach": item.reach,
        "on_screen": shader.on_screen,
        "history_step": item.history_step,
    }
    if space is Space.FLAT and not shader.on_screen:
        found["pixels_per_meter"] = shader.pixels[1] / shader.meters[1]

    def material_of(each: EngineShader) -> Raw:
        return material(document, each, f"{name}_{each.id}_{space}.gdshader")

    found["effect_material"] = material_of(shader)
    if item.bodies:
        materials = [material_of(body.shader) for body in item.bodies]
        triangles = [body.triangles for body in item.bodies]
        found["body_materials"] = made("Array[ShaderMaterial]", materials)
        found["body_triangles"] = made("PackedInt32Array", *triangles)
    return found


def scene(name: str, item: GameObject, space: Space) -> str:
    document = Document("gd_scene")
    attached = {"script": document.external("Script", f"{name}_{space}.gd")}
    attributes = {"name": node_name(name), "type": f"Node{space.upper()}"}
    document.add("node", attributes, attached | _properties(document, name, item, space))
    return document.text()


def pair_scene(name: str, item: GameObject) -> str:
    document = Document("gd_scene")
    attached = {"script": document.external("Script", f"{name}_pair_3d.gd")}
    ends = [attached | _properties(document, name, item, Space.SPATIAL) for _ in "AB"]
    document.add("node", {"name": node_name(f"{name}_pair"), "type": "Node3D"}, {})
    for properties, own, other, side in zip(ends, "AB", "BA", (-2, 2), strict=True):
        attributes = {"name": own, "type": "Node3D", "parent": "."}
        placed = {"position": made("Vector3", side, 1, 0), "exit": made("NodePath", f"../{other}")}
        links = {"node_paths": made("PackedStringArray", "exit")}
        document.add("node", attributes | links, properties | placed)
    return document.text()


def particles_scene(name: str, shader: EngineShader, space: Space, seconds: float) -> str:
    document, is_flat = Document("gd_scene"), space is Space.FLAT
    drawn = material(document, shader, f"{name}_{shader.id}_{space}.gdshader")
    alphas = (part for alpha in (0, 1, 1, 0) for part in (1, 1, 1, alpha))
    fade = {"offsets": made("PackedFloat32Array", 0, 0.15, 0.6, 1)}
    gradient = document.internal("Gradient", fade | {"colors": made("PackedColorArray", *alphas)})
    speed = _PIXELS_PER_METER if is_flat else 1.0
    motion = {
        "particle_flag_disable_z": is_flat,
        "direction": made("Vector3", 0, -1 if is_flat else 1, 0),
        "gravity": made("Vector3", 0, 0, 0),
        **{"initial_velocity_min": 0.5 * speed, "initial_velocity_max": speed},
        **{"scale_min": 0.25, "scale_max": 0.5, "anim_offset_max": 1.0},
        "color_ramp": document.internal("GradientTexture1D", {"gradient": gradient}),
    }
    properties: dict[str, Value] = {"amount": 12, "lifetime": seconds}
    properties["process_material"] = document.internal("ParticleProcessMaterial", motion)
    if is_flat:  # where the texture gives a particle its size
        cell = dict(zip(("width", "height"), shader.pixels, strict=True))
        properties |= {"material": drawn, "texture": document.internal("GradientTexture2D", cell)}
    else:
        quad = {"material": drawn, "size": made("Vector2", *shader.meters)}
        properties |= {"cast_shadow": 0, "draw_pass_1": document.internal("QuadMesh", quad)}
    attributes = {"name": node_name(f"{name}_particles"), "type": f"GPUParticles{space.upper()}"}
    document.add("node", attributes, properties)
    return document.text()
