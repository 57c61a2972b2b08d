"""What stands round a copy of an effect: the floor under it, a wall behind it, and the objects that
the user has chosen for it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Object, Scene, UILayout
from mathutils import Matrix, Vector

from ..model.bodies import all_bodies
from ..model.bodies.base import OPEN_AIR
from ..model.keyframes import linear_keys
from ..model.parameters import Value
from ..scene import motion, parts, sync
from ..scene.animation import fcurves
from ..scene.animation.drivers import drive, driver_of
from ..scene.bodies import keys, platforms
from ..scene.bodies.keys import (
    FLOOR_KEY,
    FOUND_FLOOR_KEY,
    HAS_FLOOR_KEY,
    LOWEST_KEY,
    PLATFORM_KEY,
    ROOM_KEY,
)
from ..scene.bodies.platforms import DEEPEST_FLOOR, Platform
from ..scene.component import Copy, CopyComponent, Look, Order, Problem
from ..scene.solids import solids_in
from ..scene.state import survey
from ..scene.state.contents import Placed
from ..scene.state.owner import declare_key, is_editable, path_of, store, write

# These are in the effect's units and along its axes.
_WALL_RAYS = ((0, 0), (0.3, 0), (-0.3, 0), (0, 0.3), (0, -0.3))
_FLOOR_RAYS = ((0, 0, 0.05), (0, 0, 0.3), (0, 0, 0.6), (0.6, 0, 0.3), (-0.6, 0, 0.3))
_IN_FRONT, _MARGIN, _FARTHEST_WALL, _WATCHED = 0.02, 0.006, 3.0, 8.0
_MOST_PLACES = 60  # A path is measured at so many places.


class Measured(NamedTuple):
    rooms: list[tuple[float, float]]  # These are frames, each with the room then.
    floor: float
    has_floor: bool
    platform: Platform | None


def _floor_key(look: Look) -> str | None:
    bodies = all_bodies().values()
    return next((b.floor_key for b in bodies if b.floor_key and b.is_on(look.values)), None)


def _places(copy: Copy) -> list[tuple[float, Matrix]]:
    """Gives frames, each with the effect's axes in the world then."""
    obj, axes = copy.obj, parts.surface_frame(copy) or Matrix()
    if keys.PATH_KEY not in obj:
        return [
            (0.0, (obj.matrix_world if obj.parent or obj.constraints else obj.matrix_basis) @ axes)
        ]
    rows = np.reshape(obj[keys.PATH_KEY], (-1, 13))
    chosen = rows[np.unique(np.linspace(0, len(rows) - 1, _MOST_PLACES).astype(int))].tolist()
    return [(r[0], Matrix([r[1:5], r[5:9], r[9:], (0, 0, 0, 1)]) @ axes) for r in chosen]


class _Survey:
    """Only what stands still counts, so that the result is the same on every frame."""

    def __init__(self, copy: Copy) -> None:
        self._obj, self._passing = copy.obj, keys.contacts_of(copy.obj)
        self.solids = solids_in(bpy.context.scene)

    def _counts(self, placed: Placed) -> bool:
        obj, movers = placed.obj, motion.movers_of(placed.outermost)
        is_deformed = any(modifier.type == "ARMATURE" for modifier in obj.modifiers)
        if obj.hide_render or is_deformed or obj in self._passing or self._obj in movers:
            return False
        return not any(map(motion.is_animated, movers))

    def _wall(self, start: Vector, way: Vector, counts: Callable[[Placed], bool]) -> float | None:
        """Gives the distance to what the ray hits, unless the ray began inside that."""
        hit = self.solids.cast(start, way, counts)
        if hit is None:
            return None
        crosses = hit.is_from_behind and self.solids.cast(start, -way, lambda p: p == hit.placed)
        return None if crosses else hit.distance

    def _room(self, axes: Matrix, counts: Callable[[Placed], bool]) -> float:
        back, found = axes.col[2].xyz * -_FARTHEST_WALL, [OPEN_AIR]
        for across, up in _WALL_RAYS:
            distance = self._wall(axes @ Vector((across, up, _IN_FRONT)), back, counts)
            if distance is not None:
                found.append(max(distance / axes.col[2].length - _IN_FRONT - _MARGIN, 0.0))
        return round(min(found), 3)

    def rooms(self, copy: Copy) -> list[tuple[float, float]]:
        if keys.surface_of(self._obj):
            return [(0.0, 0.0)]
        # A wall that carries the effect keeps its distance, however it moves.
        now = self._obj.matrix_world @ (parts.surface_frame(copy) or Matrix())
        parent = self._obj.parent
        carried = self._room(now, lambda placed: placed.obj == parent) if parent else OPEN_AIR
        return [
            (frame, min(carried, self._room(axes, self._counts))) for frame, axes in _places(copy)
        ]

    def floor(self, copy: Copy) -> tuple[float, bool]:
        places, heights, down = _places(copy), [], Vector((0, 0, -DEEPEST_FLOOR))
        colliders = keys.colliders_of(self._obj)
        for _, axes in places[:: len(places) // 10 + 1]:
            for start in (axes @ Vector(ray) for ray in _FLOOR_RAYS):
                hit = self.solids.cast(start, down, self._counts)
                # Colliders may lead further down, as stairs do.
                if hit and hit.placed.obj in colliders:
                    heights.append(self.solids.lowest(colliders))
                elif hit:
                    heights.append(start.z - hit.distance)
        if heights:
            return round(sorted(heights)[(len(heights) - 1) // 2], 4) + 0.0, True
        feet = (axes.translation.z - axes.median_scale for _, axes in places)
        return round(min(0.0, *feet), 4), False

    def platform(self, copy: Copy, floor: float) -> Platform | None:
        places = [axes for _, axes in _places(copy)]
        chosen = places[:: len(places) // 5 + 1]
        found = platforms.platform_under(self.solids, chosen, floor, self._counts)
        if found is None:
            return None
        colliders = keys.colliders_of(self._obj)  # Sparks land on these anyway.
        return found._replace(objects=[each for each in found.objects if each.obj not in colliders])


def _measured(copy: Copy) -> Measured | None:
    """Gives None outside the current scene, since Blender has evaluated no other."""
    if bpy.context.scene not in survey.scenes_of(copy.obj):
        return None
    around = _Survey(copy)
    floor, has_floor = around.floor(copy) if _floor_key(copy.look) else (0.0, False)
    platform = around.platform(copy, floor) if has_floor else None
    return Measured(around.rooms(copy), floor, has_floor, platform)


def _store_floor(obj: Object, measured: Measured) -> None:
    platform = measured.platform
    store(obj, FLOOR_KEY, measured.floor)
    store(obj, LOWEST_KEY, platform.lowest if platform else measured.floor)
    obj[HAS_FLOOR_KEY] = measured.has_floor
    obj.pop(PLATFORM_KEY, None)
    if platform and len(faces := platforms.upper_faces(solids_in(bpy.context.scene), platform)):
        obj[PLATFORM_KEY] = faces.ravel().tolist()


def _store_rooms(obj: Object, rooms: list[tuple[float, float]]) -> None:
    if driver_of(obj, path_of(ROOM_KEY)):
        obj.driver_remove(path_of(ROOM_KEY))
    store(obj, ROOM_KEY, rooms[0][1])
    frames, distances = np.transpose(rooms)
    if np.ptp(distances) > 0:
        curve = drive(obj, path_of(ROOM_KEY), "frame")
        for frame, room in linear_keys(frames, np.minimum(distances, _FARTHEST_WALL), 1e-3):
            curve.keyframe_points.insert(frame, room).interpolation = "LINEAR"
        curve.extrapolation = "CONSTANT"


class Surroundings(CopyComponent):
    """The floor's parameter follows what is found, for as long as the user leaves it alone."""

    name = "surroundings"
    order = Order.SURFACE
    keys = (ROOM_KEY, FLOOR_KEY, HAS_FLOOR_KEY, LOWEST_KEY, PLATFORM_KEY, FOUND_FLOOR_KEY)
    is_slow = watches_collections = True

    def applies_to(self, look: Look) -> bool:
        return any(body.switch in look.values for body in all_bodies().values())

    def is_wanted(self, copy: Copy) -> bool:
        is_keyed = ("throat", 0) in fcurves.keyed(copy.look.owner)
        return is_keyed or any(body.is_on(copy.look.values) for body in all_bodies().values())

    def signature(self, copy: Copy) -> object:
        return copy.look.owner, _floor_key(copy.look), _measured(copy)

    def sources(self, copy: Copy) -> Iterable[ID | str | None]:
        if not self.is_wanted(copy):
            return ()
        matrix = copy.obj.matrix_world
        near = _Survey(copy).solids.near(matrix.translation, _WATCHED * matrix.median_scale)
        return copy.obj, *(placed.outermost for placed in near)

    def build(self, copy: Copy) -> None:
        obj, look, measured = copy.obj, copy.look, _measured(copy)
        if measured is None:
            return
        _store_rooms(obj, measured.rooms)
        if not (key := _floor_key(look)):
            return
        _store_floor(obj, measured)
        owner, found = look.owner, FOUND_FLOOR_KEY.on(look.owner)
        if not is_editable(owner) or survey.carriers_of(owner)[0] != obj:
            return
        untouched = (look.effect.defaults[key] if found is None else found, measured.floor)
        is_keyed = (key, 0) in fcurves.keyed(owner) or key in fcurves.indirectly_animated(owner)
        if not is_keyed and any(abs(look.values[key] - each) < 1e-4 for each in untouched):
            write(owner, look.effect, {key: measured.floor})
            owner[FOUND_FLOOR_KEY] = float(measured.floor)
        elif found is None:
            owner[FOUND_FLOOR_KEY] = keys.NEVER_FOUND
        sync.touch(owner)

    def values_for_place(self, copy: Copy) -> dict[str, Value]:
        look = copy.look
        names = [body.floor_key for body in all_bodies().values() if body.floor_key in look.values]
        if _floor_key(look):
            bpy.context.view_layer.update()
            return dict.fromkeys(names, _Survey(copy).floor(copy)[0])
        return {name: look.owner.get(FOUND_FLOOR_KEY, look.effect.defaults[name]) for name in names}


class ChosenObjects(CopyComponent):
    """Offers each portal the objects of Contact, colliders, and a surface to lie on. When one of
    those comes or goes, this builds, and so the portal's bodies are looked at again."""

    name = "chosen_objects"
    order = Order.VALUES
    keys = (keys.CONTACT_KEY, keys.COLLIDERS_KEY, keys.SURFACE_KEY)
    section = "Surroundings"
    watches_collections = True

    def applies_to(self, look: Look) -> bool:
        return "use_contact" in look.values

    def is_wanted(self, copy: Copy) -> bool:
        return any(key in copy.obj for key in self.keys) or _floor_key(copy.look) is not None

    def signature(self, copy: Copy) -> object:
        obj = copy.obj
        chosen = keys.colliders_of(obj), keys.contacts_of(obj), keys.surface_of(obj)
        return _floor_key(copy.look), keys.COLLIDERS_KEY in obj, chosen

    def build(self, copy: Copy) -> None:
        if _floor_key(copy.look) and keys.COLLIDERS_KEY not in copy.obj:
            declare_key(copy.obj, keys.COLLIDERS_KEY)

    def preset_values(self, look: Look) -> dict[str, Value]:
        return {"use_contact": False} if self.applies_to(look) else {}

    def problems(self, copy: Copy, scene: Scene) -> Iterator[Problem]:
        if len(keys.colliders_of(copy.obj)) > keys.MOST_OBJECTS:
            yield Problem(
                f"{copy.obj.name!r} has more than {keys.MOST_OBJECTS} colliders, and ignores the "
                "rest: join some of them"
            )

    def draw(self, layout: UILayout, copy: Copy) -> None:
        obj, count = copy.obj, len(keys.contacts_of(copy.obj))
        surface = keys.surface_of(obj)
        buttons = (
            ("swirl.add_contact", f"Add Contact ({count})" if count else "Add Contact", count),
            ("swirl.conform", f"Lies on {surface.name}" if surface else "Conform", surface),
        )
        for operator, text, is_set in buttons:
            row = layout.row(align=True)
            row.operator(operator, text=text)
            if is_set:
                row.operator(operator, text="", icon="X").remove = True
        if _floor_key(copy.look) and keys.COLLIDERS_KEY in obj:
            row = layout.row()
            row.use_property_decorate = False
            row.prop(obj, path_of(keys.COLLIDERS_KEY), text="Colliders")
