"""What camera.glsl needs of a camera: read now, or by drivers from whichever one is in force."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeGuard

from bpy.types import Object, Scene
from mathutils import Matrix

from ...compiler.graph import Term
from ...model.effect import Uniforms
from ..animation.driver_graph import DriverGraph
from ..animation.drivers import Variable, drive
from .scene_strips import Track

COLUMNS = {"x": 0, "y": 1, "z": 2, "position": 3}
_LENS = {
    "camera_lens": ("lens", "sensor_width", "sensor_height"),
    "camera_shift": ("shift_x", "shift_y", "ortho_scale"),
    "camera_kind": ("type", "sensor_fit"),
}
_STEREO = ("interocular_distance", "convergence_distance", "use_spherical_stereo")
_CYLINDER = "central_cylindrical_"
# These are the properties of a camera's data that each uniform holds.
_DATA = {
    **_LENS,
    "camera_stereo": [f"stereo.{name}" for name in _STEREO],
    "camera_rig": ("stereo.convergence_mode", "stereo.pivot"),
    "camera_panorama": ("panorama_type", "fisheye_fov", "fisheye_lens"),
    "camera_longitudes": ("longitude_min", "longitude_max"),
    "camera_latitudes": ("latitude_min", "latitude_max"),
    "camera_cylinder_u": [_CYLINDER + name for name in ("range_u_min", "range_u_max")],
    "camera_cylinder_v": [_CYLINDER + name for name in ("range_v_min", "range_v_max", "radius")],
    "camera_polynomial": [f"fisheye_polynomial_k{power}" for power in (0, 1, 2)],
    "camera_polynomial_high": [f"fisheye_polynomial_k{power}" for power in (3, 4)],
    "camera_dof": ("dof.use_dof", "dof.aperture_fstop", "dof.focus_distance"),
    "camera_focus": [f"dof.focus_object.matrix_world[3][{row}]" for row in range(3)],
    "camera_has_focus": ("dof.focus_object.matrix_world[3][3]",),
    "near": ("clip_start",),
    "far": ("clip_end",),
}
_SIDES = ("resolution_x", "pixel_aspect_x", "resolution_y", "pixel_aspect_y")
_SCENES_OWN = -1  # This stands for the scene's camera among the numbers of the others.


def frame_aspect(scene: Scene) -> float:
    render = scene.render
    width = render.resolution_x * render.pixel_aspect_x
    return float(width / (render.resolution_y * render.pixel_aspect_y))


def columns(prefix: str, matrix: Matrix) -> Uniforms:
    return {f"{prefix}_{name}": matrix.col[index][:3] for name, index in COLUMNS.items()}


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


def paths_of(key: str) -> list[str]:
    """Gives the paths, from a camera's object, of a uniform's components."""
    if key in _DATA:
        return [f"data.{name}" for name in _DATA[key]]
    return [f"matrix_world[{COLUMNS[key.partition('_')[2]]}][{row}]" for row in range(3)]


def aspect_in(graph: DriverGraph, scene: Scene | None) -> Term:
    a, b, c, d = (graph.read(Variable(scene, f"render.{name}")) for name in _SIDES)
    return a * b / (c * d)


def _looked_up(graph: DriverGraph, frame: Variable | None, keys: Iterable[tuple[int, int]]) -> Term:
    """Gives the value of the last key at or before that frame, or else before the present one."""
    (holder, path, _), term = graph.step()
    curve = drive(holder, path, "a", a=frame) if frame else drive(holder, path, "frame")
    for key in keys:
        curve.keyframe_points.insert(*key).interpolation = "CONSTANT"
    curve.extrapolation = "CONSTANT"
    return term


class Switches(NamedTuple):
    """What puts other cameras in the place of the scene's."""

    cuts: list[tuple[int, Object]]
    marker: int | None = None  # The cuts count only while the marker at this index has a camera.
    tracks: tuple[Track, ...] = ()

    @property
    def cameras(self) -> list[Object]:
        found: list[Object | None] = [camera for _, camera in self.cuts]
        found += [span.camera for track in self.tracks for span in track.spans]
        return list(dict.fromkeys(filter(is_camera, found)))


class CameraInForce:
    """Reads, in drivers, the camera that a frame is being rendered with. `scene` is by default the
    one that is being evaluated."""

    def __init__(self, graph: DriverGraph, switches: Switches, scene: Scene | None = None) -> None:
        self._graph, self._cameras, self._scene = graph, switches.cameras, scene
        self._number = self._by_markers(switches)
        if switches.tracks:
            by_strips = self._by_strips(switches.tracks)
            self._number = by_strips.apply("equal", _SCENES_OWN).apply(
                "select", self._number, by_strips
            )

    def _number_of(self, camera: Object | None) -> int:
        return self._cameras.index(camera) if is_camera(camera) else _SCENES_OWN

    def _by_markers(self, switches: Switches) -> Term:
        if not switches.cuts:
            return self._graph.build.number(_SCENES_OWN)
        keys = ((frame, self._number_of(camera)) for frame, camera in switches.cuts)
        number = _looked_up(self._graph, None, keys)
        if switches.marker is None:
            return number
        path = f"timeline_markers[{switches.marker}].camera.matrix_world[3][3]"
        return self._graph.read(Variable(self._scene, path, 0.0)).apply(
            "select", number, _SCENES_OWN
        )

    def _by_strips(self, tracks: tuple[Track, ...]) -> Term:
        """Blender tells a scene neither which strip is rendering it nor with what camera. But it
        turns the scene's Sequencer option off meanwhile, and both scenes' frames can be read."""
        graph = self._graph
        number = graph.build.number(_SCENES_OWN)
        own_frame = graph.read(Variable(self._scene, "frame_current"))
        for edit, spans in reversed(tracks):
            now = Variable(edit, "frame_current")
            shown = _looked_up(graph, now, ((s.start, self._number_of(s.camera)) for s in spans))
            lead = _looked_up(graph, now, ((span.start, span.lead) for span in spans))
            slack = _looked_up(graph, now, ((span.start, span.slack) for span in spans))
            error = (own_frame - graph.read(now) - lead).apply("abs")
            number = error.apply("less", slack).apply("select", shown, number)
        is_direct = graph.read(Variable(self._scene, "render.use_sequencer"))
        return is_direct.apply("select", _SCENES_OWN, number)

    def uniform(self, key: str, resolve: Callable[[Object | None], Object | None]) -> list[Term]:
        """`resolve` gives the object to read for each camera, where None is the scene's own."""
        found = []
        for path in paths_of(key):
            value = self._graph.read(_of_camera(resolve(None), path, self._scene))
            for number, camera in enumerate(self._cameras):
                other = self._graph.read(_of_camera(resolve(camera), path, self._scene))
                value = self._number.apply("equal", number).apply("select", other, value)
            found.append(value)
        return found


def _of_camera(camera: Object | None, path: str, scene: Scene | None) -> Variable:
    if camera is None:
        return Variable(scene, f"camera.{path}", 0.0)
    if path.startswith("data."):
        return Variable(camera.data, path.removeprefix("data."), 0.0)
    return Variable(camera, path)
