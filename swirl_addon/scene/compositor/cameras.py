"""What camera.glsl needs of a camera and an Empty: read now, or supplied by drivers."""

import string

from bpy.types import NodeSocket, NodeTree, Object, Scene
from mathutils import Matrix

from ...model.effect import Uniforms
from ..animation.drivers import Variable, drive
from ..state.owner import FORMAT_KEY, Owner, path_of

_COLUMNS = {"x": 0, "y": 1, "z": 2, "position": 3}
_LENS = {
    "camera_lens": ("lens", "sensor_width", "sensor_height"),
    "camera_shift": ("shift_x", "shift_y", "ortho_scale"),
    "camera_kind": ("type", "sensor_fit"),
}
# One expression picks among the cameras of a scene's markers, and holds 255 characters.
_MOST_CUTS = 20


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


def is_camera(obj: Object) -> bool:
    return obj is not None and obj.type == "CAMERA"


def seen_by(camera: Object, owner: Object, aspect: float, height: float) -> Uniforms:
    return {**view_through(camera, aspect, height), **columns("object", owner.matrix_world)}


def view_through(camera: Object, aspect: float, height: float) -> Uniforms:
    """For an evaluated camera, in a frame of that aspect and height in pixels."""
    return {
        **columns("camera", camera.matrix_world),
        **lens_of(camera),
        **{"aspect": (aspect,), "shown": (1.0,)},
        **{"frame_height": (height,), "frame_pixels": (height,)},
    }


def cuts(scene: Scene) -> list[tuple[int, Object]]:
    """The frames on which markers switch camera. Empty where the scene's camera is used as is."""
    markers = (
        m for m in scene.timeline_markers if is_camera(m.camera) and not m.camera.hide_render
    )
    found: dict[int, Object] = {}
    for marker in markers:
        found.setdefault(marker.frame, marker.camera)
    return sorted(found.items()) if len(found) <= _MOST_CUTS else []


def _drive_from_camera(socket: NodeSocket, index: int, path: str, scene: Scene) -> None:
    """On the frame of a cut, Blender 4.5 shows a driver the previous `scene.camera`."""
    if not (shots := cuts(scene)):
        drive(socket, "default_value", "a", index, a=Variable(None, f"camera.{path}", 0.0))
        return
    variables, terms = {}, []
    for name, (_, camera) in zip(string.ascii_lowercase, shots, strict=False):
        block, own_path = (camera.data, path[5:]) if path.startswith("data.") else (camera, path)
        variables[name] = Variable(block, own_path)
    for number, name in enumerate(variables):
        terms.append(f"{name}*(z=={number})")
    shot = Variable(socket.id_data, 'nodes["Shot"].outputs[0].default_value')
    drive(socket, "default_value", "+".join(terms), index, z=shot, **variables)


def add_shot_counter(tree: NodeTree, scene: Scene) -> None:
    """A Value node that holds the number of the cut in force."""
    if shots := cuts(scene):
        node = tree.nodes.new("ShaderNodeValue")
        node.name = node.label = "Shot"
        curve = drive(node.outputs[0], "default_value", "frame")
        for number, (frame, _) in enumerate(shots):
            curve.keyframe_points.insert(frame, number).interpolation = "CONSTANT"
        curve.extrapolation = "CONSTANT"


def drive_socket(socket: NodeSocket, key: str, owner: Owner, scene: Scene) -> None:
    """`key` is `aspect` or one of CAMERA_UNIFORMS."""
    prefix, _, column = key.partition("_")
    if key == "aspect":
        names = ("resolution_x", "pixel_aspect_x", "resolution_y", "pixel_aspect_y")
        sides = {v: Variable(None, f"render.{name}") for v, name in zip("abcd", names, strict=True)}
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
        exists = Variable(owner, path_of(FORMAT_KEY), 0.0)
        hidden = Variable(owner, "hide_render", 0.0)
        drive(socket, "default_value", "min(exists,1)*(1-hidden)", exists=exists, hidden=hidden)
    elif key in _LENS:
        for index, name in enumerate(_LENS[key]):
            _drive_from_camera(socket, index, f"data.{name}", scene)
    else:
        for index in range(3):
            path = f"matrix_world[{_COLUMNS[column]}][{index}]"
            if prefix == "camera":
                _drive_from_camera(socket, index, path, scene)
            else:
                drive(socket, "default_value", "a", index, a=Variable(owner, path))
