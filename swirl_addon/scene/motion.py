"""What moves an object. Where it then is, only Blender works out."""

from bpy.types import FCurve, Object, PoseBone, bpy_struct

from .animation import fcurves
from .animation.drivers import drivers_of

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
_SIMULATIONS = ("CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "FLUID")


def _drivers(obj: Object) -> list[FCurve]:
    """Gives the drivers on its transform, its bones and its constraints."""
    starts = (*_CHANNELS, *_DELTAS, "pose", "constraints")
    return [curve for curve in drivers_of(obj) if curve.data_path.startswith(starts)]


def _posed(obj: Object) -> list[Object | PoseBone]:
    return [obj, *obj.pose.bones] if obj.pose else [obj]


def _constraints(obj: Object) -> list[bpy_struct]:
    return [constraint for each in _posed(obj) for constraint in each.constraints]


def movers_of(obj: Object) -> list[Object]:
    """Gives the object, and all those whose movement may carry it along."""
    found = [obj]
    for each in found:
        others = [each.parent, *(getattr(rule, "target", None) for rule in _constraints(each))]
        for curve in _drivers(each):
            others += [target.id for one in curve.driver.variables for target in one.targets]
        if each != obj:  # A child may be on its vertices, which a modifier may move.
            others += [getattr(modifier, "object", None) for modifier in each.modifiers]
        found += [o for o in dict.fromkeys(others) if isinstance(o, Object) and o not in found]
    return found


def is_only_keyed(obj: Object) -> bool:
    """Tells whether nothing but the keys of its own action moves it."""
    data = obj.animation_data
    is_deformed = obj.parent_type.startswith("VERTEX")
    return not (_constraints(obj) or _drivers(obj) or (data and data.nla_tracks) or is_deformed)


def is_animated(obj: Object) -> bool:
    return bool(fcurves.all_curves(obj)) or not is_only_keyed(obj)


def is_simulated(obj: Object) -> bool:
    """A simulation cannot be played apart from its scene."""
    return bool(obj.rigid_body) or any(each.type in _SIMULATIONS for each in obj.modifiers)


def _settings(holder: bpy_struct, names: list[str], animated: set[str]) -> list[object]:
    found = []
    for name in names:
        if holder.path_from_id(name) not in animated:
            value = getattr(holder, name)
            found.append(value[:] if hasattr(value, "__len__") else value)
    return found


def _plain_properties(holder: bpy_struct) -> list[str]:
    kinds = ("BOOLEAN", "INT", "FLOAT", "ENUM")
    rows = (row for row in holder.bl_rna.properties if row.type in kinds and not row.is_readonly)
    return [row.identifier for row in rows if not getattr(row, "is_array", False)]


def summary_of(obj: Object) -> object:
    """Sums up how the object is animated, in a way that does not change with the frame."""
    curves, drivers, data = fcurves.all_curves(obj), _drivers(obj), obj.animation_data
    animated = {curve.data_path for curve in (*curves, *drivers)}
    found: list[object] = [obj, obj.parent, obj.parent_bone, obj.matrix_parent_inverse[:]]
    found += [(each.data_path, each.mute, fcurves.fingerprint(each)) for each in curves]
    found += [curve.driver.expression for curve in drivers]
    found += _settings(obj, list(_DELTAS), animated)
    for each in _posed(obj):
        found += _settings(each, list(_CHANNELS), animated)
    strips = [strip for track in data.nla_tracks for strip in track.strips] if data else []
    for strip in strips:
        found.append((strip.frame_start, strip.frame_end, strip.repeat, strip.mute))
    for constraint in _constraints(obj):
        found += _settings(constraint, _plain_properties(constraint), animated)
    if obj.type == "CURVE":  # It may be a path to follow.
        for spline in obj.data.splines:
            found += [point.co[:] for point in (*spline.bezier_points, *spline.points)]
        found += map(fcurves.fingerprint, fcurves.all_curves(obj.data))
    return found
