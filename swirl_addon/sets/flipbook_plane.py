"""A plane that plays a baked sheet, with plain nodes and one driver."""

import json
import math
from pathlib import Path
from typing import NamedTuple, cast

import bpy
from bpy.types import Context, Image, Material, NodeTree, Object, ShaderNodeTexImage
from mathutils import Vector

from .. import compat
from ..errors import SwirlError
from ..flipbook.result import SIDECAR_FORMAT
from ..flipbook.settings import Alpha
from ..model.textures import TextureKind
from ..scene import quads
from ..scene.animation.drivers import Variable, drive
from ..scene.nodes.builder import NodeBuilder
from ..scene.state import image_files
from ..scene.state.owner import FORMAT, FORMAT_KEY, is_editable
from ..scene.state.schema import Key

SIDECAR_KEY = Key("flipbook", str)
_HEIGHT = 2.24
# The nodes that a new bake sets. The rest of the material is the user's to change.
_SHEET = "Sheet"
_NUMBERS = ("Frames Played", "Frames", "Columns", "Rows", "Is Straight", "Covers")


class _Flipbook(NamedTuple):
    image: Path
    columns: int
    rows: int
    frames: int
    fps: float
    alpha: str


def _read(sidecar: Path) -> _Flipbook:
    try:
        meta = json.loads(sidecar.read_bytes())["meta"]
        swirl = meta["swirl"]
        if swirl["format"] > SIDECAR_FORMAT:
            raise SwirlError(f"{sidecar} was baked by a newer Swirl FX: update the add-on")
        counts = (max(int(swirl[key]), 1) for key in ("columns", "rows", "frames"))
        columns, rows, frames = counts
        image = sidecar.with_name(meta["image"])
        return _Flipbook(image, columns, rows, frames, float(swirl["fps"]), swirl["alpha"])
    except OSError as error:
        raise SwirlError(f"{sidecar} cannot be read: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, OverflowError):
        raise SwirlError(f"{sidecar} is not the JSON of a Swirl FX bake") from None


def _plane_of(sidecar: Path) -> Object | None:
    ours = (obj for obj in bpy.data.objects if obj.get(SIDECAR_KEY) == str(sidecar))
    return next((obj for obj in ours if is_editable(obj) and obj.active_material), None)


def refresh(sidecar: Path) -> None:
    """After a new bake, if a plane plays the old one."""
    if plane := _plane_of(sidecar):
        flipbook = _read(sidecar)
        _play(plane, flipbook, image_files.load(flipbook.image, TextureKind.IMAGE))


def show(sidecar: Path, context: Context, beside: Object | None) -> Object:
    """The plane stays out of renders. Showing the same file again reuses it."""
    flipbook = _read(sidecar)
    image = image_files.load(flipbook.image, TextureKind.IMAGE)
    plane = _plane_of(sidecar) or _new_plane(sidecar)
    _play(plane, flipbook, image)
    if plane.name not in context.scene.objects:
        context.scene.collection.objects.link(plane)
        plane.rotation_euler, plane.location = (math.pi / 2, 0, 0), context.scene.cursor.location
        if beside:
            context.view_layer.update()
            if beside.type == "MESH":
                plane.rotation_euler = beside.matrix_world.to_euler()
            gap = 0.55 * (max(beside.dimensions.x, _HEIGHT) + _HEIGHT * plane.scale.x)
            along = Vector((gap, 0, 0))
            along.rotate(plane.rotation_euler)
            plane.location = beside.matrix_world.translation + along
    return plane


def _new_plane(sidecar: Path) -> Object:
    mesh = quads.square(name := f"{sidecar.stem} Flipbook", _HEIGHT)
    mesh.materials.append(_new_material(name))
    plane = bpy.data.objects.new(name, mesh)
    plane[SIDECAR_KEY], plane[FORMAT_KEY], plane.hide_render = str(sidecar), FORMAT, True
    return plane


def _new_material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    material.surface_render_method = "BLENDED"
    nodes = NodeBuilder(compat.node_tree_of(material))
    nodes.tree.nodes.clear()
    played, frames, columns, rows, is_straight, covers = (
        nodes.add("ShaderNodeValue", name=each, label=each).outputs[0] for each in _NUMBERS
    )
    frame = nodes.math("FLOORED_MODULO", nodes.math("ADD", played, 0.5), frames)
    row = nodes.math("FLOOR", nodes.math("DIVIDE", frame, columns))
    column = nodes.math("FLOOR", nodes.math("FLOORED_MODULO", frame, columns))
    rows_below = nodes.math("SUBTRACT", rows, nodes.math("ADD", row, 1))
    corner = nodes.add("ShaderNodeCombineXYZ", [column, rows_below]).outputs[0]
    cells = nodes.add("ShaderNodeCombineXYZ", [columns, rows, 1.0]).outputs[0]
    uv = nodes.vector_math("ADD", nodes.add("ShaderNodeTexCoord").outputs["UV"], corner)
    uv = nodes.vector_math("DIVIDE", uv, cells)
    color, alpha = nodes.add("ShaderNodeTexImage", [uv], name=_SHEET, extension="EXTEND").outputs
    light = nodes.scale(color, nodes.mix(1.0, alpha, is_straight))
    nodes.emit(light, nodes.math("SUBTRACT", 1, nodes.math("MULTIPLY", alpha, covers)))
    return material


def _player_tree(plane: Object) -> NodeTree:
    """A material that lacks one of the nodes is replaced, and kept in the file."""
    material = plane.active_material
    assert material
    if not {_SHEET, *_NUMBERS}.issubset(compat.node_tree_of(material).nodes.keys()):
        material.use_fake_user = True
        material = plane.active_material = _new_material(material.name)
    return compat.node_tree_of(material)


def _play(plane: Object, flipbook: _Flipbook, image: Image) -> None:
    nodes, (_, columns, rows, frames, fps, mode) = _player_tree(plane).nodes, flipbook
    texture = cast(ShaderNodeTexImage, nodes[_SHEET])
    before, texture.image, image.alpha_mode = texture.image, image, "CHANNEL_PACKED"
    if before and not before.users:
        bpy.data.images.remove(before)
    plane.scale.x = plane.scale.y * image.size[0] * rows / image.size[1] / columns
    played, *others = (nodes[name].outputs[0] for name in _NUMBERS)
    rate = {"fps": Variable(None, "render.fps"), "base": Variable(None, "render.fps_base")}
    drive(played, "default_value", f"floor((frame - 1) * base / fps * {fps:.9f} + 0.001)", **rate)
    numbers = (frames, columns, rows, mode == Alpha.STRAIGHT, mode != Alpha.ADDITIVE)
    for socket, number in zip(others, numbers, strict=True):
        socket.default_value = float(number)
