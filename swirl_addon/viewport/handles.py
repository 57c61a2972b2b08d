"""Where an effect's center and radii lie in a 3D view, for the gizmo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Context, Object
from numpy.typing import ArrayLike, NDArray

from ..compiler.placement import measure, placed
from ..model.effect import Effect, Options, Uniforms
from ..model.parameters import RADIUS_RAMP
from ..scene.compositor import cameras
from ..scene.meshes import aspect_of, rim_plane
from ..scene.state.owner import Owner, effect_of, owner_of, read
from .camera_frame import frame_of

CENTER = "center"
Points = NDArray[np.float64]


@dataclass(frozen=True)
class Handles:
    """The effect's plane has its center at 0, and measures in the unit of its radius."""

    projection: Points  # This 3 × 3 matrix maps that plane to pixels of the region.
    center_per_unit: Points | None  # None where the object itself places the effect
    radii: dict[str, float]

    def to_pixels(self, points: ArrayLike) -> Points:
        """Converts points on the effect's plane to pixels. A point behind the viewer gives NaN."""
        seen = np.asarray(points, float) @ self.projection[:, :2].T + self.projection[:, 2]
        return np.asarray(seen[..., :2] / np.where(seen[..., 2:] > 0, seen[..., 2:], np.nan))

    def to_plane(self, pixel: ArrayLike) -> Points:
        """Converts a pixel to a point on the effect's plane. One beyond the horizon gives NaN."""
        found = np.linalg.solve(self.projection, np.append(pixel, 1.0))
        return np.asarray(found[:2] / (found[2] if found[2] > 0 else np.nan))


def handles_of(context: Context) -> Handles | None:
    """Gives the active object's handles. There are none on a curved surface, or where the effect is
    out of sight."""
    obj = context.active_object
    owner = owner_of(obj)
    if not (obj and owner and (effect := effect_of(owner))):
        return None
    values, derived = read(owner, effect)
    uniforms, options = effect.to_uniforms(values, derived), effect.chosen(values)
    if effect.on_screen:
        seen = _on_screen(context, obj, effect, options, uniforms)
    else:
        seen = _on_surface(context, obj, owner, uniforms)
    if seen is None:
        return None
    to_pixels, there = seen

    def offset(*uv: float, **changed: Sequence[float]) -> Points:
        return np.array(measure(effect, options, "EFFECT_offset", {**there, "uv": uv, **changed}))

    origin = offset(0, 0)
    from_uv = np.vstack(
        [np.array([offset(1, 0) - origin, offset(0, 1) - origin, origin]).T, (0, 0, 1)]
    )
    if min(abs(np.linalg.det(to_pixels)), abs(np.linalg.det(from_uv))) < 1e-12:
        return None
    moved = origin - offset(0, 0, center=np.add(uniforms[CENTER], 1).tolist())
    sizes = (param for param in effect.params if param.ramp == RADIUS_RAMP)
    radii = {param.key: values[param.key] for param in sizes if param.is_shown(values)}
    return Handles(to_pixels @ np.linalg.inv(from_uv), 1 / moved if moved.all() else None, radii)


def _on_screen(
    context: Context, obj: Object, effect: Effect, options: Options, uniforms: Uniforms
) -> tuple[Points, Uniforms] | None:
    """Gives a screen effect's 3 × 3 matrix from UV to pixels, and its uniforms there."""
    frame = frame_of(context, context.evaluated_depsgraph_get())
    view = {**frame.camera, **cameras.columns("object", obj.matrix_world)}
    seen, (x, y), (width, height) = (
        placed(effect, options, uniforms, view),
        frame.corner,
        frame.size,
    )
    return (
        (np.array([[width, 0, x], [0, height, y], [0, 0, 1]]), seen)
        if seen["view_scale"][0]
        else None
    )


def _on_surface(
    context: Context, obj: Object, owner: Owner, uniforms: Uniforms
) -> tuple[Points, Uniforms] | None:
    region, evaluated = context.region, obj.evaluated_get(context.evaluated_depsgraph_get())
    plane = rim_plane(obj, owner, evaluated.data) if obj.type == "MESH" else None
    if plane is None:
        return None
    to_clip = np.array(context.region_data.perspective_matrix @ obj.matrix_world)
    width, height = region.width / 2, region.height / 2
    to_pixels = np.array([[width, 0, 0, width], [0, height, 0, height], [0, 0, 0, 1]])
    return to_pixels @ to_clip @ plane, {**uniforms, "aspect": (aspect_of(obj, obj.matrix_world),)}
