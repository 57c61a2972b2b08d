"""The scenes that a game uses: objects with a script, a linked pair, and particles.

An object is three kinds of file, so that an edit to one does not hold the others back: a scene with
its settings, a resource with its layers and their timing, and a material for each layer.
"""

import math
from collections.abc import Iterator

import numpy as np

from ...compiler.targets.dialects import identifier
from ...model.keyframes import Samples
from ...model.parameters import ParamType, Value
from ...model.srgb import to_srgb
from ..folder import filled
from ..layers import Layer, rounded
from ..objects import GameObject, Keys
from ..shader import EngineShader
from .gdshader import Space, in_space
from .resources import Document, Raw, made, node_name, string_name, value
from .scenes import material, material_properties

_PIXELS_PER_METER = 100.0


def script(space: Space) -> str:
    exports, _, functions = filled(f"godot/object_{space}.gd").partition("\n\n")
    return filled("godot/object.gd", base=f"Node{space.upper()}", exports=exports + "\n",
                  functions=functions.rstrip())  # fmt: skip


def pair_script(name: str) -> str:
    return filled("godot/pair.gd", base=value(f"./{name}_3d.gd"))


def shaders_of(layer: Layer, space: Space) -> list[EngineShader]:
    return layer.shaders if space is Space.SPATIAL else [layer.flat_surface, *layer.shaders[1:]]


def shader_file(stem: str, shader: EngineShader, space: Space) -> str:
    return f"{stem}_{shader.id}_{space}.gdshader"


def _material_file(layer: Layer, space: Space) -> str:
    return f"{layer.stem}_{layer.flat_surface.id}_{space}_material.tres"


def resources(stem: str, item: GameObject, space: Space) -> Iterator[tuple[str, str]]:
    """Gives the name and the text of each file that the scene of that stem points at."""
    for layer in item.layers:
        document, surface = (
            Document("gd_resource", type="ShaderMaterial"),
            in_space(shaders_of(layer, space)[0], space),
        )
        file = shader_file(layer.stem, surface, space)
        document.add("resource", {}, material_properties(document, surface, file))
        yield _material_file(layer, space), document.text()
    document = Document("gd_resource", type="Resource")
    layers = [_layer(document, layer, space) for layer in item.layers]
    data = item.described() | {"settings": _settings(document, item, space), "layers": layers}
    document.add("resource", {}, {"metadata/effect": data})
    yield f"{stem}_layers.tres", document.text()


def _color(linear: Samples | tuple[float, ...]) -> Raw:
    return made("Color", *rounded(to_srgb(np.array(linear))), 1)


def _track(rows: Samples, is_color: bool = False) -> list[Value]:
    if is_color:
        return [*map(_color, rows)]
    return [made(f"Vector{len(row)}", *row) if len(row) > 1 else row[0] for row in rounded(rows)]


def _layer(document: Document, layer: Layer, space: Space) -> dict[str, Value]:
    bodies = [
        {
            "material": material(
                document, body.shader, shader_file(layer.stem, body.shader, space)
            ),
            "grid": made("Vector3i", *body.grid),
            "lingers": body.lingers,
        }
        for body in layer.bodies
    ]
    found = layer.described() | {
        "name": node_name(layer.name),
        "size": made("Vector2", *rounded(layer.size)),
        "growth": made("Vector2", *layer.growth),
        "color": _color(layer.color),
        "material": document.external("Material", _material_file(layer, space)),
        "bodies": bodies,
        "tracks": {key: _track(rows) for key, rows in layer.tracks.items()},
        "parameters": {
            string_name(identifier(each.key)): _track(rows, each.type is ParamType.COLOR)
            for each, rows in layer.parameters.items()
        },
    }
    if layer.mesh and space is Space.SPATIAL:
        found["places"] = made("PackedVector3Array", *rounded(layer.mesh.places.ravel()))
        found["uvs"] = made(
            "PackedVector2Array", *rounded((layer.mesh.uvs * (1, -1) + (0, 1)).ravel())
        )
    return found


def _curve(document: Document, keys: Keys) -> Raw:
    points = [[made("Vector2", x, y), before, after, 0, 0] for x, y, before, after in keys]
    top = max(2.0, *(float(math.ceil(key[1])) for key in keys))
    data = {"_limits": [0.0, top, 0.0, 1.0], "_data": [item for point in points for item in point]}
    return document.internal("Curve", data | {"point_count": len(keys)})


def _settings(document: Document, item: GameObject, space: Space) -> dict[str, Value]:
    strength, radius = [_curve(document, keys) for keys in item.curves or ()] or (None, None)
    found = item.settings() | {"strength_curve": strength, "radius_curve": radius}
    found |= {"color": _color(item.color), "size": made("Vector2", *item.size)}
    if space is Space.FLAT:
        del found["soft_fade"]
        first, *others = item.layers
        shader, found["pixels_per_meter"] = first.flat_surface, _PIXELS_PER_METER
        if not (others or shader.on_screen):  # A single effect is as large as a cell of its sheet.
            scale = item.size[1] / first.size[1]
            found["pixels_per_meter"] = shader.pixels[1] / shader.meters[1] / scale
    return found


def _properties(document: Document, stem: str, item: GameObject, space: Space) -> dict[str, Value]:
    effect = document.external("Resource", f"{stem}_layers.tres")
    exported = _settings(document, item, space)
    return _settings(document, item, space) | {"effect": effect, "exported": exported}


def scene(name: str, stem: str, item: GameObject, space: Space) -> str:
    document, kind = Document("gd_scene"), f"Node{space.upper()}"
    attached = {"script": document.external("Script", f"{name}_{space}.gd")}
    properties = attached | _properties(document, stem, item, space)
    document.add("node", {"name": node_name(name), "type": kind}, properties)
    for layer in item.layers if len(item.layers) > 1 else ():  # The user may hide or move each.
        document.add("node", {"name": node_name(layer.name), "type": kind, "parent": "."}, {})
    return document.text()


def pair_scene(name: str, stem: str, item: GameObject) -> str:
    document = Document("gd_scene")
    attached = {"script": document.external("Script", f"{name}_pair_3d.gd")}
    ends = [attached | _properties(document, stem, item, Space.SPATIAL) for _ in "AB"]
    document.add("node", {"name": node_name(f"{name}_pair"), "type": "Node3D"}, {})
    for properties, own, other, side in zip(ends, "AB", "BA", (-2, 2), strict=True):
        attributes = {"name": own, "type": "Node3D", "parent": "."}
        scale = item.size[1] / item.layers[0].size[1]
        placed = {"position": made("Vector3", side * scale, scale, 0)}
        placed["exit"] = made("NodePath", f"../{other}")
        links = {"node_paths": made("PackedStringArray", "exit")}
        document.add("node", attributes | links, properties | placed)
    return document.text()


def particles_scene(name: str, shader: EngineShader, space: Space, seconds: float) -> str:
    document, is_flat = Document("gd_scene"), space is Space.FLAT
    drawn = material(document, in_space(shader, space), f"{name}_{shader.id}_{space}.gdshader")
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
