"""How large the frames of a cache must be to look sharp in a render."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Material, Object, Scene
from mathutils import Matrix

from ...model.effect import Effect
from ...model.parameters import Values
from ...model.passes import LARGEST_SIDE
from .. import meshes
from ..animation import fcurves
from ..compositor import cameras
from ..state import survey
from ..state.contents import Placed, effects_in
from ..state.owner import Owner, materials_of

# A frame grows with the camera's need in these steps, so that a small move draws nothing again.
_STEPS = (1.0, 1.5, 2.0, 3.0, 4.0)
_UNNOTICED = 1.15  # An image that is enlarged by no more than this looks as sharp.
_FACES_MEASURED = 64


class FrameSize(NamedTuple):
    height: int
    aspect: float
    wanted: int  # This is how high the camera would have it, if that is more and was not chosen.

    @property
    def pixels(self) -> tuple[int, int]:
        return max(round(self.height * self.aspect), 1), self.height


def _render_size(owner: Owner, scene: Scene) -> tuple[float, float]:
    """A test render at a lower percentage, or in a scene of the add-on's own, uses the frames of
    the real one."""
    if not survey.is_users_scene(scene):
        homes = (home for obj in survey.carriers_of(owner) for home in survey.scenes_of(obj))
        scene = next(filter(survey.is_users_scene, homes), scene)
    scale = max(scene.render.resolution_percentage / 100, 1)
    return scene.render.resolution_x * scale, scene.render.resolution_y * scale


def _placements(material: Material, scene: Scene) -> list[Placed]:
    found = [placed for placed in effects_in(scene) if material in materials_of(placed.obj)]
    return found or [Placed(obj) for obj in survey.carriers_of(material)]


def _at_its_largest(obj: Object) -> Matrix:
    """Gives a transform whose proportions do not depend on the frame, even if Scale is keyed."""
    scale = list(obj.scale)
    for curve in fcurves.all_curves(obj):
        if curve.data_path == "scale" and curve.keyframe_points:
            scale[curve.array_index] = max(abs(point.co.y) for point in curve.keyframe_points)
    own = Matrix.LocRotScale(None, obj.matrix_basis.to_quaternion(), scale)
    if not obj.parent:
        return own
    return _at_its_largest(obj.parent) @ obj.matrix_parent_inverse @ own


def _densities(placed: Placed, material: Material, depsgraph: Depsgraph) -> Iterator[float]:
    """Yields, for some of the faces in view, the share of the frame's height that one unit of UV
    takes there."""
    scene, obj = depsgraph.scene, placed.obj.evaluated_get(depsgraph)
    if obj.type != "MESH" or not (uvs := meshes.render_uvs(mesh := obj.data)) or not uvs.uv:
        return
    camera = scene.evaluated_get(depsgraph).camera
    if not cameras.is_camera(camera):
        return
    size = {"x": scene.render.resolution_x, "y": scene.render.resolution_y}
    lens = camera.calc_matrix_camera(depsgraph, **size)
    to_world = placed.matrix(depsgraph)
    to_clip = np.array(lens @ camera.matrix_world.normalized().inverted_safe() @ to_world)
    slots = materials_of(placed.obj)
    for index in range(0, len(mesh.polygons), len(mesh.polygons) // _FACES_MEASURED + 1):
        face = mesh.polygons[index]
        if slots[min(face.material_index, len(slots) - 1)] != material:
            continue
        corners = [mesh.vertices[vertex].co for vertex in face.vertices]
        clip = np.array([(*corner, 1) for corner in corners]) @ to_clip.T
        sides, depths = clip[:, :2], clip[:, 3:]
        if (sides > depths).all(axis=0).any() or (sides < -depths).all(axis=0).any():
            continue
        first, second, third = (to_world @ corner for corner in corners[:3])
        start, *others = (uvs.uv[loop].vector for loop in face.loop_indices[:3])
        uv_area = abs(np.linalg.det([other - start for other in others]))
        # A face that reaches past the camera is seen only from some way along it.
        depth = max(depths.min(), depths.max() / 4)
        if uv_area > 1e-12 and depth > 0:
            meters = math.sqrt((second - first).cross(third - first).length / uv_area)
            yield float(meters * lens[1][1] / 2 / depth)


def size_for(
    owner: Owner, effect: Effect, values: Values, scene: Scene, depsgraph: Depsgraph | None
) -> FrameSize:
    """Gives the size on the frame that the depsgraph is at. With none, it ignores the camera.

    The size of buffers is part of a shader's picture, so it is the same on every frame.
    """
    render_width, render_height = _render_size(owner, scene)
    aspect, seen = cameras.frame_aspect(scene), 0.0
    if isinstance(owner, Material):
        placements, shape = _placements(owner, scene), 1.0
        for placed in placements[:1]:
            is_fixed = effect.has_buffers or not depsgraph
            matrix = _at_its_largest(placed.obj) if is_fixed else placed.matrix(depsgraph)
            shape = min(max(meshes.aspect_of(placed.obj, matrix), 1 / 64), 64)
        aspect = shape if values["keep_round"] else 1.0
        if depsgraph:
            found = (each for p in placements for each in _densities(p, owner, depsgraph))
            seen = max(found, default=0.0) * render_height / math.sqrt(aspect)
    if effect.passes and values["resolution"] > 0:
        return FrameSize(int(values["resolution"]), aspect, 0)
    if not effect.passes and values["frame_size"] > 0:
        return FrameSize(max(round(values["frame_size"] / max(aspect, 1)), 1), aspect, 0)
    fitted = render_height if effect.on_screen else min(render_height, render_width / aspect)
    enough = (step for step in _STEPS if fitted * step * _UNNOTICED >= seen)
    height = fitted if effect.has_buffers else fitted * next(enough, _STEPS[-1])
    height = max(min(round(height), int(LARGEST_SIDE / max(aspect, 1))), 1)
    wanted = round(max(seen, fitted))
    return FrameSize(height, aspect, wanted if wanted > height * _UNNOTICED else 0)


def depsgraph_of(scene: Scene) -> Depsgraph | None:
    """Gives the viewport's, as it was last evaluated."""
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    return layer.depsgraph
