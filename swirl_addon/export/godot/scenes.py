"""Scenes that show one shader, ready to be dragged into a level."""

from collections.abc import Mapping

from ...model.parameters import Value
from ..shader import EngineShader, Place, Play
from ..textures import ImageFile
from .gdshader import Space, in_space, texture_name
from .resources import Document, Raw, made, node_name, string_name

_FAR = 16384.0  # a margin that keeps a screen effect from being culled
_FULL_RECT, _IGNORE_MOUSE, _COPY_VIEWPORT, _DISCRETE = 15, 2, 2, 1


def scene(name: str, shader: EngineShader, space: Space, shader_file: str) -> str:
    document, shader = Document("gd_scene"), in_space(shader, space)
    nodes = (_nodes_2d if space is Space.FLAT else _nodes_3d)(
        document, shader, material(document, shader, shader_file)
    )
    if shader.plays:
        path = (
            "Effect:material" if space is Space.FLAT else ".:material_override"
        ) + ":shader_parameter/"
        nodes["AnimationPlayer"] = "AnimationPlayer", _player(document, shader.plays, path)
    for child, (kind, properties) in nodes.items():
        attributes = {"name": child or node_name(name), "type": kind}
        document.add("node", attributes | ({"parent": "."} if child else {}), properties)
    return document.text()


_Nodes = dict[str, tuple[str, dict[str, Value]]]  # by name; the root's is empty


def material(document: Document, shader: EngineShader, shader_file: str) -> Raw:
    properties = material_properties(document, shader, shader_file)
    return document.internal("ShaderMaterial", {"resource_local_to_scene": True, **properties})


def material_properties(
    document: Document, shader: EngineShader, shader_file: str
) -> dict[str, Value]:
    properties: dict[str, Value] = {"shader": document.external("Shader", shader_file)}
    if shader.reads_screen:
        # Godot's copy of a 3D screen has nothing transparent in it, so those are drawn afterwards.
        properties["render_priority"] = -1
    for image in shader.images:
        texture = document.external("Texture2D", imported_file(image))
        properties[f"shader_parameter/{texture_name(image)}"] = texture
    return properties


def _nodes_2d(document: Document, shader: EngineShader, material: Raw) -> _Nodes:
    root: tuple[str, dict[str, Value]] = "Node2D", {}
    rect = {"material": material, "mouse_filter": _IGNORE_MOUSE}
    if shader.place is Place.SCREEN:
        root = "CanvasLayer", {}
        whole = {"anchors_preset": _FULL_RECT, "anchor_right": 1.0, "anchor_bottom": 1.0}
        effect: tuple[str, dict[str, Value]] = "ColorRect", rect | whole
    elif shader.place is Place.SCREEN_AT_OBJECT:  # a rectangle's origin would be its corner
        corners = made("PackedVector2Array", *(_FAR * n for n in (-1, -1, 1, -1, 1, 1, -1, 1)))
        effect = "Polygon2D", {"material": material, "polygon": corners}
    else:
        x, y = (side / 2 for side in shader.pixels)
        box = {"offset_left": -x, "offset_top": -y, "offset_right": x, "offset_bottom": y}
        effect = "ColorRect", rect | box
    # Without a copy of its own, a second effect would read the screen from before the first.
    copy = {"Copy": ("BackBufferCopy", {"copy_mode": _COPY_VIEWPORT})}
    return {"": root, **(copy if shader.reads_screen else {}), "Effect": effect}


def _nodes_3d(document: Document, shader: EngineShader, material: Raw) -> _Nodes:
    on_surface = shader.place is Place.SURFACE
    size = made("Vector2", *(shader.meters if on_surface else (1.0, 1.0)))
    properties: dict[str, Value] = {"material_override": material, "cast_shadow": 0}
    properties |= {} if on_surface else {"extra_cull_margin": _FAR}
    properties["mesh"] = document.internal("QuadMesh", {"size": size})
    return {"": ("MeshInstance3D", properties)}


def _player(document: Document, plays: Mapping[str, Play], path: str) -> dict[str, Value]:
    animations = {string_name(key): _animation(document, play, path) for key, play in plays.items()}
    library = document.internal("AnimationLibrary", {"_data": animations})
    properties = {"libraries": {string_name(""): library}, "autoplay": next(iter(plays))}
    return properties | {f"next/{key}": string_name(p.next) for key, p in plays.items() if p.next}


def _animation(document: Document, play: Play, path: str) -> Raw:
    properties: dict[str, Value] = {"length": play.seconds, "loop_mode": int(play.loop)}
    tracks: dict[str, list[Value]] = {"auto_play": [False]}
    tracks[play.key] = [float(play.start), float(play.end)]
    for index, (key, values) in enumerate(tracks.items()):
        keys = {
            "times": made("PackedFloat32Array", *(0.0, play.seconds)[: len(values)]),
            "transitions": made("PackedFloat32Array", *[1] * len(values)),
            "update": _DISCRETE * (len(values) == 1),
            "values": values,
        }
        track = {"type": "value", "path": made("NodePath", path + key), "loop_wrap": False}
        properties |= {f"tracks/{index}/{k}": v for k, v in (track | {"keys": keys}).items()}
    return document.internal("Animation", properties)


def imported_file(image: ImageFile) -> str:
    """Godot keeps only 8 bits of a PNG."""
    return image.file[:-3] + "exr" if image.is_16_bit else image.file
