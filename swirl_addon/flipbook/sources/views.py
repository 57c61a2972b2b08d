"""The cameras that a bake looks through, and framing that fits the whole animation."""

import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from bpy.types import Camera, Scene
from mathutils import Euler, Matrix, Quaternion, Vector

from ...model.srgb import Floats
from ..framing import Box
from ..plan import BLOOM_MARGIN, Plan
from ..settings import View

_ROTATIONS = {View.TOP: (0, 0, 0), View.ISOMETRIC: (math.pi / 3, 0, math.pi / 4)}
_FRONT = (math.pi / 2, 0, 0)
_FLAT = 0.1  # the thickness of a flat thing, against its width
# These are cosines between a flat thing's normal and the view, and between that and the vertical.
_EDGE_ON, _LEVEL = 0.2, 0.999
_LEAN = math.radians(30)


class Framing(NamedTuple):
    """Orthographic, and the same for every direction."""

    matrix: Matrix  # of the first direction's camera
    width: float  # in meters
    depth: float
    pivot: Vector  # that the directions turn about


def axes_of(view: View) -> Matrix:
    """The camera's rotation."""
    return Euler(_ROTATIONS.get(view, _FRONT)).to_matrix()


def facing(normal: Floats) -> Matrix:
    """Gives the axes of a camera that sees a flat thing from above, the front or the right."""
    across, along, up = normal
    if abs(up) > _LEVEL:
        return axes_of(View.TOP)
    side = next(part for part in (up, -along, across) if abs(part) > _EDGE_ON)
    return Vector((normal * np.sign(side)).tolist()).to_track_quat("Z", "Y").to_matrix()


def turned_to_show(axes: Matrix, corners: Floats) -> Matrix:
    """Gives those axes, unless all the boxes with these corners are flat and edge-on to them."""
    boxes = corners.reshape(-1, 8, 3)
    spokes = (boxes - boxes.mean(axis=1, keepdims=True)).reshape(-1, 3)
    spreads, ways = np.linalg.eigh(spokes.T @ spokes)
    is_flat = spreads[0] < _FLAT**2 * spreads[1]
    is_edge_on = abs(ways[:, 0] @ axes.col[2][:]) < _EDGE_ON
    return facing(ways[:, 0]) if is_flat and is_edge_on else axes


def showing_quads(cells: Sequence[Floats]) -> Matrix:
    """Faces the largest quad, and leans towards the next that would then be edge-on."""
    normals = [np.cross(across, up) for across, up, _ in cells]
    areas = np.linalg.norm(normals, axis=1)
    # Of those that are about as large, the first is taken.
    first = int(np.argmax(areas >= 0.5 * areas.max()))
    axes = Matrix(np.array([*cells[first][:2], normals[first]]).T.tolist()).to_quaternion()
    eye = axes @ Vector((0, 0, 1))
    for index in np.argsort(-areas, kind="stable"):
        if abs(normals[index] @ eye[:]) < _EDGE_ON * areas[index]:
            other = facing(normals[index] / areas[index]).col[2]
            return (Quaternion(np.cross(eye[:], other[:]).tolist(), _LEAN) @ axes).to_matrix()
    return axes.to_matrix()


def orbit(pivot: Vector, direction: int, directions: int) -> Matrix:
    """Moves a camera or a lamp so that the subject seems to turn counterclockwise."""
    turn = Matrix.Rotation(-math.tau * direction / directions, 4, "Z")
    return Matrix.Translation(pivot) @ turn @ Matrix.Translation(-pivot)


def framing(points: Floats, axes: Matrix, plan: Plan, has_geometry: bool) -> Framing:
    """Holds those points in every direction. Geometry gets a margin, which a quad has already."""
    directions, aspect = plan.settings.directions, plan.inner_size[0] / plan.inner_size[1]
    margin = BLOOM_MARGIN if plan.bloom else 1.02 if has_geometry else 1.0
    pivot = Vector(((points.min(axis=0) + points.max(axis=0)) / 2).tolist())
    turns = (np.array(orbit(pivot, n, directions).to_3x3() @ axes) for n in range(directions))
    seen = np.vstack([(points - pivot[:]) @ each for each in turns])
    low, high = seen.min(axis=0), seen.max(axis=0)
    width, height, depth = (high - low).tolist()
    width = max(width, height * aspect, 1e-3) * margin
    eye = pivot + axes @ Vector(((low + high) / 2).tolist()) + axes.col[2] * (depth + width) / 2
    return Framing(Matrix.Translation(eye) @ axes.to_4x4(), width, depth + width, pivot)


def narrowed(wide: Framing, box: Box, plan: Plan) -> Framing:
    """Holds only that part of the view."""
    left, bottom, right, top = box
    share = max(right - left, top - bottom) * (BLOOM_MARGIN if plan.bloom else 1.0)
    height = wide.width * plan.inner_size[1] / plan.inner_size[0]
    shift = ((left + right - 1) / 2 * wide.width, (bottom + top - 1) / 2 * height, 0)
    matrix = wide.matrix @ Matrix.Translation(shift)
    return wide._replace(matrix=matrix, width=wide.width * share) if share < 1 else wide


def width_seen(scene: Scene, distance: float) -> float:
    """Gives the meters across the view of the scene's camera, that far from it."""
    assert scene.camera
    lens = cast(Camera, scene.camera.data)
    corners = np.array(lens.view_frame(scene=scene), float)
    width = float(np.ptp(corners[:, 0]))
    if lens.type == "ORTHO":
        return width
    return width * max(distance, 1e-3) / abs(float(corners[0, 2]))


def with_width(plan: Plan, meters: float) -> Plan:
    """Tells the plan how wide its cell is, for the engines' quads."""
    width, height = plan.inner_size
    reach = meters * min(1, height / width) / plan.effect.size
    return plan.with_uniforms(lambda uniforms: {**uniforms, "reach": (reach,)})
