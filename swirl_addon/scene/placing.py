"""Where a new effect goes, which way it faces, and what it stands on."""

import math

from bpy.types import Context, Object, RegionView3D
from mathutils import Euler, Matrix, Vector

from ..model.effect import Effect
from ..model.menus import Align
from .parts import KIND_KEY
from .state.plates import plate_of

_DOWN = Vector((0, 0, -1))
_LEVEL = 0.7  # a floor's normal rises more than this
_CLEARANCE = 0.01  # An effect lies this many meters off its surface.


def _view(context: Context) -> Matrix:
    view: RegionView3D | None = getattr(context.space_data, "region_3d", None)
    camera = context.scene.camera
    front = Matrix.LocRotScale((0, -10, 0), Euler((math.pi / 2, 0, 0)), None)
    return view.view_matrix.inverted() if view else camera.matrix_world if camera else front


def _hit(
    context: Context, start: Vector, way: Vector, but: Object | None = None
) -> tuple[Vector, Vector] | None:
    """Casts a ray, and gives the place and the normal where it hits. It passes through `but` and
    through the add-on's parts."""
    depsgraph = context.evaluated_depsgraph_get()
    while True:
        _, start, normal, _, hit, _ = context.scene.ray_cast(depsgraph, start + way * 1e-3, way)
        if not hit or not (hit == but or KIND_KEY in hit):
            return (start, normal if normal.dot(way) < 0 else -normal) if hit else None


def _is_on_floor(context: Context, place: Vector) -> bool:
    depsgraph, start = context.evaluated_depsgraph_get(), place - _DOWN * _CLEARANCE
    return context.scene.ray_cast(depsgraph, start, _DOWN, distance=2 * _CLEARANCE)[0]


def transform(context: Context, align: Align, scale: float, is_flat: bool) -> Matrix:
    """Gives the matrix of a new object, which faces its own +Z if `is_flat`, and otherwise stands
    on it."""
    cursor, eye = context.scene.cursor.matrix, _view(context)
    place, turn = cursor.translation, Euler((math.pi / 2 * is_flat, 0, 0)).to_quaternion()
    if align in (Align.VIEW, Align.CURSOR):
        turn = (eye if align is Align.VIEW else cursor).to_quaternion()
    elif align is Align.SURFACE:
        way = (place - eye.translation).normalized()
        if found := _hit(context, place - way * 0.05, way) or _hit(context, place, _DOWN):
            place, turn = found[0] + found[1] * _CLEARANCE, found[1].to_track_quat("Z", "Y")
    elif is_flat and plate_of(context.scene) and _is_on_floor(context, place):
        place = place - _DOWN * scale  # Half of it would be hidden under the filmed floor.
    return Matrix.LocRotScale(place, turn, (scale,) * 3)


def dropped(where: Matrix, effect: Effect) -> Matrix:
    """Gives the matrix of an effect that was dropped in the viewport. Blender turns what is dropped
    so that its Z leaves the surface. An effect stands on a floor, and lies on a wall."""
    place, normal = where.translation, where.col[2].xyz.normalized()
    if normal.z > _LEVEL or effect.on_screen:
        turn = Euler((math.pi / 2 * (not effect.on_screen), 0, 0))
        return Matrix.LocRotScale(place + normal, turn, None)
    return Matrix.LocRotScale(place + normal * _CLEARANCE, normal.to_track_quat("Z", "Y"), None)
