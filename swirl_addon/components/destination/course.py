"""Records when an object crosses a portal's plane, and whether it does so through the opening.

One frame cannot tell what has gone through from what has walked round. So Blender plays the object
and the portal in a scene of their own, and the result is kept as the steps of drivers' F-curves.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix, Vector

from ... import compat
from ...scene.animation.driver_graph import Destination
from ...scene.animation.drivers import Variable, drive
from ...scene.meshes import array_of
from ...scene.state import playhead, survey
from .. import instance_mesh
from . import opening
from .exits import Link
from .opening import Floats

_FIRST_SAMPLES = 50
_MOST_FACES = 2000
# An object goes through whole if this much of its section is in the opening, and passes by if less
# than that is. Between the two, each of its pieces is judged alone.
_FITS, _MISSES = 0.7, 0.1


class State(NamedTuple):
    """Where an object is. A side is 1 for the portal's front, and -1 for its back."""

    entered_from: float
    bulk_side: float  # Most of the object is on this side of the plane.
    is_through: float
    is_crossing: float = 0.0  # It is on its way through the opening as a whole.


Course = list[tuple[float, State]]  # Each state lasts from its frame until the next one's.


class _Shape(NamedTuple):
    """Points in the world that stand for an object on one frame."""

    bounds: Floats
    # Each of these holds points in a row of x, y, z and a weight. One that fits is enough.
    surfaces: tuple[Floats, ...]


_Shaper = Callable[[Depsgraph], _Shape]


def _moved(points: Floats, matrix: object) -> Floats:
    """Transforms the first three columns."""
    rows, moved = np.array(matrix), points.copy()
    moved[:, :3] = points[:, :3] @ rows[:3, :3].T + rows[:3, 3]
    return moved


def _corners(points: Floats) -> Floats:
    ends = zip(points[:, :3].min(axis=0), points[:, :3].max(axis=0), strict=True)
    return np.stack(np.meshgrid(*ends), axis=-1).reshape(-1, 3)


def _at_rest(obj: Object) -> tuple[Floats, Floats]:
    """Gives the corners of the object's bounds, and some of its faces' centers with their areas.
    They are in its own space, and know nothing of its modifiers."""
    corners, faces = [np.empty((0, 3))], [np.empty((0, 4))]
    for source, matrix in instance_mesh.sources_of(obj):
        mesh = source.data if source.type == "MESH" else source.to_mesh()
        if mesh and mesh.polygons:
            corners.append(_moved(_corners(array_of(mesh.vertices, "co", 3, np.float32)), matrix))
            count = len(mesh.polygons)
            chosen = np.random.default_rng(0).permutation(count)[:_MOST_FACES].tolist()
            some = np.array([(*mesh.polygons[n].center, mesh.polygons[n].area) for n in chosen])
            faces.append(_moved(some * (1, 1, 1, count / len(chosen)), matrix))
        source.to_mesh_clear()
    if len(faces) == 1:
        return np.zeros((1, 3)), np.array([(0.0, 0.0, 0.0, 1.0)])
    return np.vstack(corners), np.vstack(faces)


def _rig_of(obj: Object) -> Object | None:
    return obj.parent if obj.parent_type == "BONE" else obj.find_armature()


def _bones(rig: Object, names: list[str]) -> Floats:
    """Gives both ends of each of these bones of an evaluated rig."""
    assert rig.pose
    bones = [rig.pose.bones[name] for name in names]
    ends = [(*end, bone.length) for bone in bones for end in (bone.head, bone.tail)]
    return _moved(np.array(ends), rig.matrix_world)


def _mesh_shaper(obj: Object) -> _Shaper:
    """Follows a rigged mesh by its bones, which are far quicker to play than its skin. A shoe that
    clips the rim goes through with the rest of its rig."""
    rig = _rig_of(obj)
    every_bone = [bone.name for bone in rig.data.bones if bone.use_deform] if rig else []
    own_bones = [name for name in every_bone if name in obj.vertex_groups]
    corners, faces = _at_rest(obj)

    def shape(depsgraph: Depsgraph) -> _Shape:
        posed, matrix = rig and rig.evaluated_get(depsgraph), _world(obj, depsgraph)
        body = (_bones(posed, every_bone),) if posed and every_bone else ()
        if posed and own_bones:
            return _Shape(own := _bones(posed, own_bones), (own, *body))
        return _Shape(_moved(corners, matrix), (_moved(faces, matrix), *body))

    return shape


def _near_plane_shaper(camera: Object) -> _Shaper:
    def shape(depsgraph: Depsgraph) -> _Shape:
        matrix = _world(camera, depsgraph).normalized()
        point = np.array([(*matrix @ Vector((0, 0, -camera.data.clip_start)), 1.0)])
        return _Shape(point, (point,))

    return shape


def _shaper(obj: Object) -> _Shaper:
    return _near_plane_shaper(obj) if obj.type == "CAMERA" else _mesh_shaper(obj)


def _world(obj: Object, depsgraph: Depsgraph) -> Matrix:
    return obj.evaluated_get(depsgraph).matrix_world


def _heights(shape: _Shape, surface: Floats) -> tuple[float, float]:
    """Gives the least and the greatest height over the portal's plane."""
    heights = _moved(shape.bounds, np.linalg.pinv(surface))[:, 2]
    return heights.min(), heights.max()


def side_of(obj: Object, link: Link, depsgraph: Depsgraph) -> float:
    """Gives 1 if the middle of a mesh or a camera is in front of the portal, and otherwise -1."""
    surface = opening.surface_matrix(link, _world(link.portal, depsgraph))
    return -1.0 if sum(_heights(_shaper(obj)(depsgraph), surface)) < -1e-4 else 1.0


@contextmanager
def _probe_scene(obj: Object, link: Link, like: Scene) -> Iterator[Scene]:
    """Gives a scene with one empty mesh, which depends on all that is to be read. Blender then
    plays just that, and no geometry."""
    scene, mesh = bpy.data.scenes.new("Recording"), bpy.data.meshes.new("Probe")
    probe = bpy.data.objects.new("Probe", mesh)
    try:
        scene[survey.STUDIO_KEY] = True
        scene.render.fps, scene.render.fps_base = like.render.fps, like.render.fps_base
        scene.collection.objects.link(probe)
        mesh.materials.append(link.material)
        for target in (obj, link.portal):
            constraint = probe.constraints.new("COPY_LOCATION")
            cast(bpy.types.CopyLocationConstraint, constraint).target = target
        if rig := _rig_of(obj):
            cast(bpy.types.ArmatureModifier, probe.modifiers.new("Rig", "ARMATURE")).object = rig
        compat.fill_in_view_layers()
        yield scene
    finally:
        bpy.data.batch_remove([scene, probe, mesh])
        compat.fill_in_view_layers()


class _Player:
    def __init__(self, scene: Scene, link: Link, shaper: _Shaper) -> None:
        self._scene, self._link, self._shaper = scene, link, shaper
        self._surfaces: dict[Matrix, Floats] = {}
        self.heights: dict[int, tuple[float, float]] = {}

    def _go_to(self, frame: float) -> tuple[_Shape, Floats]:
        playhead.go_to(self._scene, frame)
        depsgraph = self._scene.view_layers[0].depsgraph
        assert depsgraph
        portal = _world(self._link.portal, depsgraph).copy().freeze()
        if portal not in self._surfaces:
            self._surfaces[portal] = opening.surface_matrix(self._link, portal)
        return self._shaper(depsgraph), self._surfaces[portal]

    def _stage(self, frame: int) -> tuple[bool, bool, bool]:
        if frame not in self.heights:
            self.heights[frame] = _heights(*self._go_to(frame))
        low, high = self.heights[frame]
        return low < 0, low + high < 0, high < 0

    def play(self, first: int, last: int) -> list[int]:
        """Samples those frames, most closely where the object meets the plane. Gives the frames."""
        waiting = list(pairwise(np.linspace(first, last, _FIRST_SAMPLES).round().astype(int)))
        for start, end in waiting:
            if self._stage(int(start)) != self._stage(int(end)) and end - start > 1:
                waiting += (start, (start + end) // 2), ((start + end) // 2, end)
        return sorted(self.heights)

    def side(self, frame: int) -> float:
        return -1.0 if sum(self.heights[frame]) < 0 else 1.0

    def straddles(self, frame: int) -> bool:
        low, high = self.heights[frame]
        return low < 0 < high

    def part_inside(self, frame: float) -> float:
        """Tells how much of the object's section lies in the opening."""
        shape, surface = self._go_to(frame)
        material = self._link.material.evaluated_get(self._scene.view_layers[0].depsgraph)
        parts = []
        for points in shape.surfaces:
            u, v, height, weight = _moved(points, np.linalg.pinv(surface)).T
            weight = (weight + 1e-12) / (height**2 + (0.05 * np.ptp(height)) ** 2 + 1e-9)
            is_inside = opening.is_inside(material, surface, np.stack([u, v], axis=1))
            parts.append(np.average(is_inside, weights=weight))
        return float(max(parts))


def _after_crossing(state: State, part_inside: float) -> State:
    side = state.bulk_side
    if part_inside >= _FITS and not state.is_through:
        return State(side, -side, 1.0)
    if part_inside >= _FITS and side != state.entered_from:
        return State(-side, -side, 0.0)
    if _MISSES < part_inside < _FITS:
        return state
    return State(state.entered_from if state.is_through else -side, -side, state.is_through)


def _course(player: _Player, frames: list[int], starting_side: float) -> Course:
    first = frames[0]
    crossings = [(a, b) for a, b in pairwise(frames) if player.side(a) != player.side(b)]
    if not crossings:
        return []
    state = State(player.side(first), player.side(first), 0.0)
    if player.straddles(first) and state.bulk_side != starting_side:
        state = _after_crossing(State(starting_side, starting_side, 0.0), player.part_inside(first))
    steps, passages = {first - 1.0: state}, []
    clear = [frame for frame in frames if not player.straddles(frame)]
    for before, after in crossings:
        if player.side(before) != state.bulk_side:
            continue
        near, far = (abs(sum(player.heights[frame])) for frame in (before, after))
        had, state = state, _after_crossing(state, player.part_inside(before + near / (near + far)))
        steps[before + 0.5] = state
        if state.is_through != had.is_through:
            start = max((frame for frame in clear if frame <= before), default=first)
            end = min((frame for frame in clear if frame >= after), default=frames[-1])
            passages.append((start - 0.5, end + 0.5))
    course = []
    for frame in sorted({*steps, *(end for passage in passages for end in passage)}):
        is_crossing = any(start <= frame < end for start, end in passages)
        state = steps[max(each for each in steps if each <= frame)]
        course.append((frame, state._replace(is_crossing=float(is_crossing))))
    return course


@survey.remembered
def recorded(obj: Object, link: Link, starting_side: float) -> Course:
    """Gives the course of a mesh or a camera over its scene's frames. It is empty if the middle of
    the object never crosses the plane, as when a hand or a simulation moves it."""
    scenes = survey.scenes_of(obj) or survey.scenes_of(link.portal)
    first = min(scene.frame_start for scene in scenes)
    last = max(scene.frame_end for scene in scenes)
    with _probe_scene(obj, link, scenes[0]) as scene:
        player = _Player(scene, link, _shaper(obj))
        return _course(player, player.play(first, last), starting_side)


def drive_by_course(place: Destination, course: Course, field: str) -> None:
    """Has a property play one field of the states. The steps lie half way between two frames, and
    move to where the shutter is closed."""
    target, path, index = place
    shutter = Variable(None, "render.motion_blur_position")
    curve = drive(target, path, "frame-0.499*(at==1)+0.499*(at==2)", index, at=shutter)
    for frame, state in course:
        curve.keyframe_points.insert(frame, getattr(state, field)).interpolation = "CONSTANT"
    curve.extrapolation = "CONSTANT"
