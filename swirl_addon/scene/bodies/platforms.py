"""A floor that ends or steps down near an effect, such as a platform, a stair or a ledge.

Its upper faces are copied for the effect's bodies to land on. A pointer to its object would bring
that object along whenever the effect is appended.
"""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ...model.srgb import Floats
from ..solids import Solids
from ..state.contents import Placed

DEEPEST_FLOOR = 1000.0  # This is in meters.
# These are in the effect's units.
_RINGS, _REACH, _LEAST_STEP, _FINEST_CELL = (0.01, 1.2, 2.5, 4.0), 6.0, 0.03, 0.02
_RAYS_IN_RING = 6
_MOST_TRIANGLES = 3000
_LEAST_RISE = 0.5  # This is the z of the normal of the steepest face that counts as floor.


class Platform(NamedTuple):
    objects: list[Placed]
    lowest: float  # This is the height of the floor beyond its edge.
    # These are opposite corners of the space in which its faces count.
    low: tuple[float, ...]
    high: tuple[float, ...]
    unit: float
    checksum: int  # This changes with the objects' shapes and places.


def _offsets() -> list[Vector]:
    """Gives level offsets from the effect's middle, in rings whose rays lie between each other."""
    found = []
    for ring, radius in enumerate(_RINGS):
        for ray in range(_RAYS_IN_RING if ring else 1):
            angle = 2 * np.pi * (ray + ring / 3) / _RAYS_IN_RING
            found.append(Vector((np.cos(angle), np.sin(angle), 0)) * radius)
    return found


def platform_under(
    solids: Solids, places: list[Matrix], floor: float, counts: Callable[[Placed], bool]
) -> Platform | None:
    """Looks down all round each of the effect's places. Gives None if the floor is nowhere lower
    than its height under the effect."""
    unit = max(axes.median_scale for axes in places)
    step, lowest, tops = _LEAST_STEP * unit, floor, dict[Placed, float]()
    middles = [axes.translation + Vector((0, 0, step)) for axes in places]
    for middle in middles:
        for offset in _offsets():
            hit = solids.cast(middle + offset * unit, Vector((0, 0, -DEEPEST_FLOOR)), counts)
            height = middle.z - hit.distance if hit else floor - DEEPEST_FLOOR
            lowest = min(lowest, height)
            if hit:
                tops[hit.placed] = max(height, tops.get(hit.placed, height))
    if lowest > floor - step:
        return None
    objects = [placed for placed, top in tops.items() if top > lowest + step]
    checksum = zlib.crc32(b"".join(solids.vertices_of(placed).tobytes() for placed in objects))
    reach = np.array((_REACH * unit, _REACH * unit, 0))
    low, high = np.min(middles, axis=0) - reach, np.max(middles, axis=0) + reach
    low[2] = lowest + step
    corners = tuple(low.round(3).tolist()), tuple(high.round(3).tolist())
    return Platform(objects, round(lowest, 4), *corners, round(unit, 4), checksum)


def _are_level(triangles: Floats) -> Floats:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.asarray(np.abs(normals[:, 2]) > _LEAST_RISE * np.linalg.norm(normals, axis=1))


def _merged(triangles: Floats, cell: float) -> Floats:
    """Joins the corners within each cell of a grid, and leaves out the triangles that collapse."""
    corners = triangles.reshape(-1, 3)
    cells = np.floor((corners - corners.min(axis=0)) / cell).astype(np.int64)
    numbers = np.ravel_multi_index(tuple(cells.T), tuple(cells.max(axis=0) + 1))
    _, firsts, joined = np.unique(numbers, return_index=True, return_inverse=True)
    faces = np.sort(joined.reshape(-1, 3), axis=1)
    faces = faces[(faces[:, 0] < faces[:, 1]) & (faces[:, 1] < faces[:, 2])]
    return np.asarray(corners[firsts][np.unique(faces, axis=0)])


def upper_faces(solids: Solids, platform: Platform) -> Floats:
    """Gives the corners of the triangles that can be landed on, in the world."""
    found = np.concatenate([np.zeros((0, 3, 3)), *map(solids.triangles_of, platform.objects)])
    is_near = (found.min(axis=1) <= platform.high) & (found.max(axis=1) >= platform.low)
    found, cell = found[is_near.all(axis=1) & _are_level(found)], _FINEST_CELL * platform.unit
    while len(found) > _MOST_TRIANGLES:
        found, cell = _merged(found, cell), 1.5 * cell
    return found
