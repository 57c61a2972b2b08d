"""What camera.glsl needs of a camera and an Empty: read now, or supplied by drivers."""

import string
from typing import TypeGuard

from bpy.types import ID, NodeSocket, Object, Scene
from mathutils import Matrix

from ... import compat
from ...compiler.graph import Term
from ...model.effect import Uniforms
from ..animation.driver_graph import Destination, DriverGraph
from ..animation.drivers import Variable, drive
from ..state.contents import Placed
from ..state.owner import FORMAT_KEY, path_of
from ..state.schema import Key

_COLUMNS = {"x": 0, "y": 1, "z": 2, "position": 3}
_LENS = {
    "camera_lens": ("lens", "sensor_width", "sensor_height"),
    "camera_shift": ("shift_x", "shift_y", "ortho_scale"),
    "camera_kind": ("type", "sensor_fit"),
}
# One expression picks among the cameras of a scene's markers, and holds 255 characters.
MOST_CAMERAS = 20
# This driver variable reads whether the object that places an effect is hidden. Files store it.
PLACER_HIDDEN = "gate"
_SHOT_KEY = Key("shot", float)
_SIDES = ("resolution_x", "pixel_aspect_x", "resolution_y", "pixel_aspect_y")


def frame_aspect(scene: Scene) -> float:
    render = scene.render
    width = render.resolution_x * render.pixel_aspect_x
    return float(width / (render.resolution_y * render.pixel_aspect_y))


def columns(prefix: str, matrix: Matrix) -> Uniforms:
    return {f"{prefix}_{name}": matrix.col[index][:3] for name, index in _COLUMNS.items()}


def lens_of(camera: Object) -> Uniforms:
    def number(name: str) -> float:
        value = getattr(camera.data, name)
        if isinstance(value, str):
            return float(camera.data.bl_rna.properties[name].enum_items[value].value)
        return float(value)

    return {key: tuple(map(number, names)) for key, names in _LENS.items()}


def is_camera(obj: Object | None) -> TypeGuard[Object]:
    return obj is not None and obj.type == "CAMERA"


def seen_by(camera: Object, owner: Object, aspect: float, height: float) -> Uniforms:
    return {**view_through(camera, aspect, height), **columns("object", owner.matrix_world)}


def view_through(camera: Object, aspect: float, height: float) -> Uniforms:
    """Gives the uniforms of an evaluated camera, in a frame of that aspect and height in pixels."""
    return {
        **columns("camera", camera.matrix_world),
        **lens_of(camera),
        **{"aspect": (aspect,), "shown": (1.0,)},
        **{"frame_height": (height,), "frame_pixels": (height,)},
    }


def cuts(scene: Scene) -> list[tuple[int, Object]]:
    """Lists the frames on which markers switch camera."""
    found: dict[int, Object] = {}
    for marker in scene.timeline_markers:
        if is_camera(marker.camera) and not marker.camera.hide_render:
            found.setdefault(marker.frame, marker.camera)
    return sorted(found.items())


def _of_camera(camera: Object, path: str) -> Variable:
    return Variable(camera.data, path[5:]) if path.startswith("data.") else Variable(camera, path)


def _drive_from_camera(place: Destination, path: str, scene: Scene) -> None:
    """Drives a property from whichever camera is in force. It reads the markers' cameras
    themselves, since on the frame of a cut Blender 4.5 shows a driver the previous
    `scene.camera`."""
    target, own_path, index = place
    if not (cameras := _cut_to(scene)):
        drive(target, own_path, "a", index, a=Variable(None, f"camera.{path}", 0.0))
        return
    names = zip(string.ascii_lowercase, cameras, strict=False)
    variables = {name: _of_camera(camera, path) for name, camera in names}
    chosen = "+".join(f"{name}*(z=={number})" for number, name in enumerate(variables))
    drive(
        target, own_path, chosen, index, z=Variable(target.id_data, path_of(_SHOT_KEY)), **variables
    )


def _paths(key: str) -> list[str]:
    if key in _LENS:
        return [f"data.{name}" for name in _LENS[key]]
    return [f"matrix_world[{_COLUMNS[key.partition('_')[2]]}][{row}]" for row in range(3)]


def in_graph(graph: DriverGraph, scene: Scene) -> dict[str, list[Term]]:
    """Gives the uniforms of lens.glsl and `far`, also where another scene is being evaluated. The
    graph's holder needs a shot counter, and the scene needs a camera."""

    def read(path: str) -> Term:
        if not _cut_to(scene):
            assert scene.camera is not None
            return graph.read(_of_camera(scene.camera, path))
        place, term = graph.step()
        _drive_from_camera(place, path, scene)
        return term

    keys = (*_LENS, *(f"camera_{column}" for column in _COLUMNS))
    a, b, c, d = (graph.read(Variable(scene, f"render.{name}")) for name in _SIDES)
    found = {key: [*map(read, _paths(key))] for key in keys}
    return found | {"aspect": [a * b / (c * d)], "far": [read("data.clip_end")]}


def _cut_to(scene: Scene) -> list[Object]:
    """Lists the cameras that markers cut to. The list is empty where the scene's camera is used as
    is."""
    cameras = list(dict.fromkeys(camera for _, camera in cuts(scene)))
    return cameras if len(cameras) <= MOST_CAMERAS else []


def follows_cuts(scene: Scene) -> bool:
    return compat.IS_5 or bool(_cut_to(scene)) or not cuts(scene)


def add_shot_counter(holder: ID, scene: Scene) -> None:
    """Adds a property with the number of the camera in force. A node would make a dependency
    cycle."""
    if cameras := _cut_to(scene):
        holder[_SHOT_KEY] = 0.0
        curve = drive(holder, path_of(_SHOT_KEY), "frame")
        for frame, camera in cuts(scene):
            curve.keyframe_points.insert(frame, cameras.index(camera)).interpolation = "CONSTANT"
        curve.extrapolation = "CONSTANT"


def _drive_from_object(socket: NodeSocket, index: int, column: int, placed: Placed) -> None:
    def entry(obj: Object, column: int, row: int) -> Variable:
        return Variable(obj, f"matrix_world[{column}][{row}]")

    if not placed.instancers:
        drive(socket, "default_value", "a", index, a=entry(placed.obj, column, index))
        return
    [instancer], is_point = placed.instancers, int(column == 3)
    variables = {f"i{n}": entry(instancer, n, index) for n in range(4)}
    variables |= {f"o{n}": entry(placed.obj, column, n) for n in range(3)}
    home = instancer.instance_collection
    variables |= {f"c{n}": Variable(home, f"instance_offset[{n}]") for n in range(3)}
    turned = "+".join(f"i{n}*(o{n}-{is_point}*c{n})" for n in range(3))
    drive(socket, "default_value", f"{turned}+{is_point}*i3", index, **variables)


def drive_socket(socket: NodeSocket, key: str, placed: Placed, scene: Scene) -> None:
    """Drives a socket with the uniform `key`, which is `aspect` or one of CAMERA_UNIFORMS."""
    prefix, _, column = key.partition("_")
    if key == "aspect":
        sides = {
            v: Variable(None, f"render.{name}") for v, name in zip("abcd", _SIDES, strict=True)
        }
        drive(socket, "default_value", "a*b/(c*d)", **sides)
    elif key == "frame_height":
        drive(socket, "default_value", "a", a=Variable(None, "render.resolution_y"))
    elif key == "frame_pixels":
        height, fraction = (
            Variable(None, f"render.resolution_{name}") for name in ("y", "percentage")
        )
        drive(socket, "default_value", "a*b/100", a=height, b=fraction)
    elif key == "shown":
        # Every property of a deleted object reads 0.
        exists = Variable(placed.obj, path_of(FORMAT_KEY), 0.0)
        hidden = Variable(placed.obj, "hide_render", 0.0)
        placer_hidden = Variable(placed.outermost, "hide_render", 0.0)
        variables = {"exists": exists, "hidden": hidden, PLACER_HIDDEN: placer_hidden}
        formula = f"min(exists,1)*(1-hidden)*(1-{PLACER_HIDDEN})"
        drive(socket, "default_value", formula, **variables)
    elif prefix == "camera":
        for index, path in enumerate(_paths(key)):
            _drive_from_camera((socket, "default_value", index), path, scene)
    else:
        for index in range(3):
            _drive_from_object(socket, index, _COLUMNS[column], placed)
