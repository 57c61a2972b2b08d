"""The cameras that a bake looks through, and framing that fits the whole animation."""

import math
from typing import NamedTuple

import numpy as np
from mathutils import Euler, Matrix, Vector

from ...model.srgb import Floats
from ..settings import View

_ROTATIONS = {View.TOP: (0, 0, 0), View.ISOMETRIC: (math.pi / 3, 0, math.pi / 4)}
_FRONT = (math.pi / 2, 0, 0)


class Framing(NamedTuple):
    """Orthographic, and the same for every direction."""

    matrix: Matrix  # of the first direction's camera
    width: float  # in meters
    depth: float
    pivot: Vector  # that the directions turn about


def axes_of(view: View) -> Matrix:
    """The camera's rotation."""
    return Euler(_ROTATIONS.get(view, _FRONT)).to_matrix()


def orbit(pivot: Vector, direction: int, directions: int) -> Matrix:
    """Moves a camera or a lamp so that the subject seems to turn counterclockwise."""
    turn = Matrix.Rotation(-math.tau * direction / directions, 4, "Z")
    return Matrix.Translation(pivot) @ turn @ Matrix.Translation(-pivot)


def framing(points: Floats, axes: Matrix, directions: int, aspect: float, margin: float) -> Framing:
    pivot = Vector(((points.min(axis=0) + points.max(axis=0)) / 2).tolist())
    turns = (np.array(orbit(pivot, n, directions).to_3x3() @ axes) for n in range(directions))
    seen = np.vstack([(points - pivot[:]) @ each for each in turns])
    low, high = seen.min(axis=0), seen.max(axis=0)
    width, height, depth = (high - low).tolist()
    width = max(width, height * aspect, 1e-3) * margin
    eye = pivot + axes @ Vector(((low + high) / 2).tolist()) + axes.col[2] * (depth + width) / 2
    return Framing(Matrix.Translation(eye) @ axes.to_4x4(), width, depth + width, pivot)
