"""Casts rays at a scene's walls and floors. Blender's own ray cast would also search every body of
every effect, which takes long."""

from collections.abc import Callable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ..model.srgb import Floats
from .bodies.keys import is_solid
from .meshes import array_of, corner_vertices, triangle_loops
from .state import survey
from .state.contents import Placed, placed_in


class Hit(NamedTuple):
    placed: Placed
    distance: float
    is_from_behind: bool


def _is_out_of_date(evaluated: Object) -> bool:
    """Blender crashes on a ray at a mesh that has changed since it was evaluated. Only this call
    tells of that state."""
    try:
        evaluated.evaluated_geometry()
    except TypeError:
        return True
    return False


class Solids:
    """The meshes that a scene shows, with a box round each."""

    def __init__(self, scene: Scene) -> None:
        self._placed = placed_in(scene, lambda obj: obj.type == "MESH" and is_solid(obj))
        self._matrices: Floats = np.zeros((0, 4, 4))
        self._low = self._high = np.zeros((0, 3))
        if not self._placed:
            return
        # Having Blender evaluate the scene takes long, so that is only for a mesh that is new.
        depsgraph = bpy.context.view_layer.depsgraph
        shown = (placed.obj for placed in self._placed if placed.outermost.visible_get())
        if not (depsgraph and all(obj.evaluated_get(depsgraph).is_evaluated for obj in shown)):
            depsgraph = bpy.context.evaluated_depsgraph_get()
        self._depsgraph = depsgraph
        objects = bpy.data.objects
        index_of = {obj: index for index, obj in enumerate(objects)}
        rows = [index_of[placed.obj] for placed in self._placed]
        corners = array_of(objects, "bound_box", 24, np.float32)[rows].reshape(-1, 8, 3)
        columns = array_of(objects, "matrix_world", 16, np.float32)[rows].reshape(-1, 4, 4)
        for row, placed in enumerate(self._placed):
            if placed.instancers:
                columns[row] = placed.matrix().transposed()
        corners = corners @ columns[:, :3, :3] + columns[:, 3:, :3]
        self._matrices, self._low, self._high = columns, corners.min(axis=1), corners.max(axis=1)

    def _rows_in(self, low: Floats, high: Floats) -> list[int]:
        overlaps = (self._low <= high + 1e-4) & (self._high >= low - 1e-4)
        return np.flatnonzero(overlaps.all(axis=1)).tolist()

    def near(self, point: Vector, distance: float) -> list[Placed]:
        rows = self._rows_in(np.subtract(point, distance), np.add(point, distance))
        return [self._placed[row] for row in rows]

    def lowest(self, objects: list[Object]) -> float:
        rows = [row for row, placed in enumerate(self._placed) if placed.obj in objects]
        return float(self._low[rows, 2].min())

    def _with_faces(self, obj: Object) -> Object | None:
        """Gives the evaluated object, if a ray can be cast at it."""
        evaluated = obj.evaluated_get(self._depsgraph)
        if evaluated.is_evaluated and _is_out_of_date(evaluated):
            evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        is_ready = evaluated.is_evaluated and not _is_out_of_date(evaluated)
        return evaluated if is_ready and evaluated.data.polygons else None

    def vertices_of(self, placed: Placed) -> Floats:
        """Gives the vertices, in the world, of a mesh that a ray has hit."""
        evaluated = placed.obj.evaluated_get(self._depsgraph)
        columns = self._matrices[self._placed.index(placed)]
        places = array_of(evaluated.data.vertices, "co", 3, np.float32)
        return np.asarray(places @ columns[:3, :3] + columns[3, :3])

    def triangles_of(self, placed: Placed) -> Floats:
        """Gives the corners of each triangle of such a mesh."""
        mesh = placed.obj.evaluated_get(self._depsgraph).data
        return np.asarray(self.vertices_of(placed)[corner_vertices(mesh)[triangle_loops(mesh)]])

    def cast(self, start: Vector, way: Vector, counts: Callable[[Placed], bool]) -> Hit | None:
        """Gives the first hit of a ray that is as long as `way`."""
        hits = []
        for row in self._rows_in(np.minimum(start, start + way), np.maximum(start, start + way)):
            placed = self._placed[row]
            if not (counts(placed) and (evaluated := self._with_faces(placed.obj))):
                continue
            matrix = Matrix(self._matrices[row].T.tolist())
            inverse = matrix.inverted_safe()
            own_way = inverse.to_3x3() @ way
            is_hit, point, normal, _ = evaluated.ray_cast(
                inverse @ start, own_way, distance=own_way.length
            )
            if is_hit:
                hits.append(Hit(placed, (matrix @ point - start).length, normal.dot(own_way) > 0))
        return min(hits, key=lambda hit: hit.distance, default=None)


@survey.remembered
def solids_in(scene: Scene) -> Solids:
    return Solids(scene)
