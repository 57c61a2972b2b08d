"""Records what effects do in their scene, for a game object or a preset to play again."""

from collections.abc import Collection as Several
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Material, Object, Scene

from .. import compat
from ..errors import SwirlError
from ..export.takes import Y_UP, OwnMesh, Take, frames_between, take_of, without_scale
from ..model.bodies import bodies_of
from ..model.bodies.base import OPEN_AIR
from ..model.keyframes import Samples
from ..model.srgb import Floats
from ..model.timeline import State
from . import meshes, motion, parts, quads, sync
from .animation import fcurves, ramp_keys
from .animation.timelines import timeline_of
from .bodies import keys
from .component import Copy, Look
from .state import color, playhead, survey
from .state.contents import Placed, instanced_collection
from .state.owner import Owner, effect_of, materials_of, read, require_effect

_DEEPEST = 7  # Blender shows nothing that is nested in more instances than this.


class Member(NamedTuple):
    """One effect on one object."""

    placed: Placed
    owner: Owner

    @property
    def objects(self) -> tuple[Object, ...]:
        return (*self.placed.instancers, self.placed.obj)


def _placed_in(collection: Collection, instancers: tuple[Object, ...] = ()) -> Iterator[Placed]:
    for obj in collection.objects:
        yield Placed(obj, instancers)
        if (inner := instanced_collection(obj)) and len(instancers) < _DEEPEST:
            yield from _placed_in(inner, (*instancers, obj))
    for child in collection.children:
        if not child.hide_render:
            yield from _placed_in(child, instancers)


def _can_show(obj: Object) -> bool:
    data = obj.animation_data
    curves = (*fcurves.all_curves(obj), *(data.drivers if data else ()))
    return not obj.hide_render or any(curve.data_path == "hide_render" for curve in curves)


def members_of(collection: Collection) -> list[Member]:
    """Lists the effects that a render of the collection can show."""
    found = []
    for placed in dict.fromkeys(_placed_in(collection)):
        blocks: list[Owner] = [placed.obj, *dict.fromkeys(filter(None, materials_of(placed.obj)))]
        found += [Member(placed, block) for block in blocks if effect_of(block)]
    return [member for member in found if all(map(_can_show, member.objects))]


def others_in(collection: Collection) -> list[Object]:
    """Lists what renders in the collection, but is neither an effect nor a part of one."""
    objects = dict.fromkeys(placed.obj for placed in _placed_in(collection))
    effects = {member.placed.obj for member in members_of(collection)}
    plain = (obj for obj in objects if obj not in effects and parts.KIND_KEY not in obj)
    return [obj for obj in plain if obj.type not in ("EMPTY", "CAMERA") and not obj.hide_render]


def require_members(collection: Collection) -> list[Member]:
    if not (members := members_of(collection)):
        raise SwirlError(f"The collection {collection.name!r} has no Swirl FX effect that renders")
    return members


def _marks(block: Object | Material) -> list[float]:
    """Gives frames that span all that its keys and strips do."""
    curves = [curve for curve in compat.action_curves(block) or () if not curve.mute]
    marks = fcurves.key_frames([curve for curve in curves if len(curve.keyframe_points) > 1])
    for strip, _ in fcurves.strips(block):
        marks += strip.frame_start, strip.frame_end
    return marks


def _follows_the_frame(member: Member) -> bool:
    """Tells whether a driver of the user's may change it on any frame."""
    movers = {mover for obj in member.objects for mover in motion.movers_of(obj)}
    drivers = (
        c for m in (*movers, member.owner) if m.animation_data for c in m.animation_data.drivers
    )
    users = (curve for curve in drivers if "swirl_" not in curve.data_path)
    return any("frame" in c.driver.expression and "modifiers" not in c.data_path for c in users)


def frames_of(
    members: Sequence[Member], scene: Scene, first: float | None = None, last: float | None = None
) -> Samples:
    """Gives the frames to sample: by default, from the first key of any of them to the last."""
    marks: list[float] = []
    for member in members:
        movers = {mover for obj in member.objects for mover in motion.movers_of(obj)}
        marks += (mark for block in {*movers, member.owner} for mark in _marks(block))
        marks += ramp_keys.ramped_range(member.owner, require_effect(member.owner)) or ()
    if not marks and any(map(_follows_the_frame, members)):
        marks = [scene.frame_start, scene.frame_end]
    marks = marks or [scene.frame_start if first is None else first]
    start = min(marks) if first is None else first
    end = max(*marks, start) if last is None else last
    if end < start:
        raise SwirlError(f"The end frame ({end:g}) must come after the start frame ({start:g})")
    return frames_between(start, end)


def played(everything: Sequence[Placed], frames: Samples) -> tuple[Floats, Floats]:
    """Gives each one's matrix on each frame, and whether it renders then. Blender plays them in a
    scene of their own, which spares it their bodies."""
    objects = {obj for placed in everything for obj in (*placed.instancers, placed.obj)}
    moves = any(motion.is_animated(mover) for obj in objects for mover in motion.movers_of(obj))
    may_hide = any(
        obj.animation_data and obj.animation_data.drivers.find("hide_render") for obj in objects
    )
    scene, like = bpy.data.scenes.new("Recording"), bpy.context.scene.render
    probes, matrices, shown = [bpy.data.objects.new("Probe", None) for _ in objects], [], []
    try:
        scene[survey.STUDIO_KEY] = True
        scene.render.fps, scene.render.fps_base = like.fps, like.fps_base
        for probe, obj in zip(probes, objects, strict=True):
            probe.parent = obj
            scene.collection.objects.link(probe)
        compat.fill_in_view_layers()
        for frame in frames if moves or may_hide else frames[:1]:
            playhead.go_to(scene, frame)
            depsgraph = scene.view_layers[0].depsgraph
            hidden = {obj for obj in objects if obj.evaluated_get(depsgraph).hide_render}
            matrices.append([np.array(placed.matrix(depsgraph)) for placed in everything])
            shown.append([hidden.isdisjoint((*each.instancers, each.obj)) for each in everything])
    finally:
        bpy.data.batch_remove([scene, *probes])
    rows = np.arange(len(frames)).clip(max=len(shown) - 1)
    return np.nan_to_num(matrices)[rows].swapaxes(0, 1), np.array(shown)[rows].T


def origin_of(collection: Collection, members: Sequence[Member], frame: float) -> Samples:
    """Gives the matrix of the Empty that all of its effects are children of, without its scale. If
    there is none, the collection's Instance Offset is the origin."""

    def top(obj: Object) -> Object:
        return top(obj.parent) if obj.parent and obj.parent.name in collection.all_objects else obj

    first, *others = {top(member.placed.outermost) for member in members}
    if not others and first.type == "EMPTY" and not effect_of(first):
        return np.asarray(without_scale(played([Placed(first)], np.array([frame]))[0][0])[0])
    origin = np.eye(4)
    origin[:3, 3] = collection.instance_offset
    return origin


def _own_mesh(obj: Object, material: Material, frame: Samples) -> OwnMesh | None:
    """Gives the triangles that have this material, within that frame."""
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    if not (uvs := meshes.render_uvs(mesh)):
        return None
    corners = meshes.array_of(mesh.loop_triangles, "loops", 3, np.int32).ravel()
    corners = corners[np.isin(corners, meshes.loops_with(obj, material, mesh))]
    vertices = meshes.corner_vertices(mesh)[corners]
    places, inverse = meshes.array_of(mesh.vertices, "co", 3, np.float32), np.linalg.inv(frame)
    mapped = meshes.array_of(uvs.uv, "vector", 2, np.float32)[corners] - meshes.tile_of(obj)
    return OwnMesh(places[vertices] @ inverse[:3, :3].T + inverse[:3, 3], mapped)


def _on_its_surface(take: Take, member: Member, scene: Scene) -> Take:
    """Gives the take with the axes of the effect's surface, in place of its object's."""
    obj, owner = member.placed.obj, member.owner
    if not isinstance(owner, Material):  # An Empty stands on its z, and an engine's node on its y.
        return replace(take, matrices=take.matrices @ Y_UP.T)
    if obj.type != "MESH":
        return take
    frame = np.array(
        parts.surface_frame(Copy(obj, Look(owner, require_effect(owner), scene))) or np.eye(4)
    )
    if abs(np.linalg.det(frame)) < 1e-12:
        frame = np.eye(4)
    if quads.marked_with(obj, owner) and not keys.surface_of(obj):
        return replace(take, matrices=take.matrices @ frame)
    reach = float(owner.get(quads.REACH_KEY, 1.0))
    if quads.built_reach(obj, owner) is None:  # The effect is scaled down to stay on the mesh.
        frame = frame @ np.diag([1 / reach] * 3 + [1])
    derived = {"reach": reach, "aspect": meshes.aspect_of(obj, obj.matrix_world)}
    mesh = _own_mesh(obj, owner, frame)
    return replace(take, matrices=take.matrices @ frame, mesh=mesh, derived=derived)


def _floor_of(member: Member) -> float | None:
    """Copies that share a look each have their own floor, until the user types a height."""
    obj, values = member.placed.obj, read(member.owner, require_effect(member.owner))[0]
    for height in (values[body.floor_key] for body in bodies_of(values) if body.floor_key):
        found = keys.FOUND_FLOOR_KEY.on(member.owner)
        is_found = found is not None and abs(height - found) < 1e-4
        return float(obj.get(keys.FLOOR_KEY, height) if is_found else height)
    return None


def take_of_owner(owner: Owner, scene: Scene, frames: Samples, fixed: Several[str] = ()) -> Take:
    """Leaves out the keys of the parameters that are `fixed`."""
    effect, to_rec709 = require_effect(owner), color.to_rec709()
    sync.update(owner)
    with timeline_of(owner, effect, scene) as keyed:

        def state(frame: float) -> State:
            values, derived = keyed.state(frame)
            return color.converted(effect, values, to_rec709), derived

        integrals = {key: curve for key, curve in keyed.integrals.items() if key not in fixed}
        return take_of(replace(keyed, state=state, integrals=integrals), frames)


def takes_of(
    members: Sequence[Member],
    scene: Scene,
    frames: Samples,
    origin: Samples,
    fixed: Several[str] = (),
) -> list[Take]:
    """Gives a take for each, as seen from `origin`."""
    found = []
    matrices, shown = played([member.placed for member in members], frames)
    for member, own, is_shown in zip(members, matrices, shown, strict=True):
        floor = _floor_of(member)
        take = replace(
            take_of_owner(member.owner, scene, frames, fixed),
            matrices=Y_UP @ np.linalg.inv(origin) @ own,
            shown=is_shown,
            floor=None if floor is None else floor - origin[2, 3],
            room=float(member.placed.obj.get(keys.ROOM_KEY, OPEN_AIR)),
        )
        found.append(_on_its_surface(take, member, scene))
    return found
