"""A camera that follows the user's own, and is carried to the exit as it goes through the portal.

A camera cannot leave its scene. For an exit in another one it only says when it has gone through,
and the view through the portal then fills the frame.
"""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Object, Scene, bpy_struct
from idprop.types import IDPropertyGroup

from ...compiler.gates import GATE_UNIFORMS, gate_function
from ...compiler.graph import Term
from ...scene import sync
from ...scene.animation.driver_graph import DriverGraph, clear_steps, components
from ...scene.animation.drivers import Variable
from ...scene.component import ObjectComponent, Order, SceneComponent
from ...scene.nodes import edits
from ...scene.state import survey
from ...scene.state.owner import FORMAT, FORMAT_KEY, is_editable, path_of
from ...scene.state.schema import Key, Scope
from . import course, exits
from .course import Course
from .exits import Link

# This holds the user's `camera`, the `portal`, and the `side` of it that the camera starts on.
FLIGHT_KEY = Key("flight", IDPropertyGroup, Scope.COPY)
# This is the side from which it has gone through to another scene, or else 0.
BEYOND_KEY = Key("beyond", float)
# These play its recorded course. Without one, `is_through` is negative.
_COURSE_KEYS = {
    name: Key(f"flight_{name}", float) for name in ("entered_from", "is_through", "is_crossing")
}


def _swap(old: Object, new: Object | None) -> None:
    for scene in filter(is_editable, bpy.data.scenes):
        for holder in (scene, *scene.timeline_markers):
            if holder.camera == old:
                holder.camera = new


def add(camera: Object, link: Link, side: float, scene: Scene) -> Object:
    flying = bpy.data.objects.new(f"{camera.name} Through {link.portal.name}", camera.data)
    flying[FLIGHT_KEY] = {"camera": camera, "portal": link.portal, "side": side}
    flying[FORMAT_KEY], flying.hide_select = FORMAT, True
    scene.collection.objects.link(flying)
    _swap(camera, flying)
    return flying


def flights_through(portal: Object | None) -> list[Object]:
    flights = (obj for obj in bpy.data.objects if FLIGHT_KEY in obj and is_editable(obj))
    return [flying for flying in flights if flying[FLIGHT_KEY].get("portal") == portal]


def remove(flying: Object) -> None:
    """Hands the scenes back to the user's camera. It is only unlinked, since handlers call this."""
    _swap(flying, flying[FLIGHT_KEY].get("camera"))
    del flying[FLIGHT_KEY]
    flying.animation_data_clear()
    for home in flying.users_collection:
        home.objects.unlink(flying)
    sync.touch(flying, *bpy.data.scenes)


def _leaves_scene(flying: Object, link: Link) -> bool:
    return all(link.far_scene(scene) != scene for scene in survey.scenes_of(flying))


def _rest_course(flying: Object, side: float) -> None:
    for key, value in zip(_COURSE_KEYS.values(), (side, -1.0, 0.0), strict=True):
        if key in flying:
            flying.driver_remove(path_of(key))
        flying[key] = float(value)


def _drive(flying: Object, camera: Object, link: Link | None, side: float) -> None:
    """Writes the drivers that place the flying camera. Without a link it stays on the user's
    camera, as it does before it crosses."""
    clear_steps(flying)
    if _COURSE_KEYS["is_through"] not in flying:
        _rest_course(flying, side)
    graph = DriverGraph(flying)
    played = {
        name: [graph.read(Variable(flying, path_of(key)))] for name, key in _COURSE_KEYS.items()
    }
    given: dict[str, list[Term] | list[float]] = {**played, "side": played["entered_from"]}
    given |= link.in_graph(graph) if link else dict.fromkeys(GATE_UNIFORMS, [1.0] * 3)
    given["near"] = [graph.read(Variable(camera.data, "clip_start"))]
    for column, name in enumerate(("x", "y", "z", "position")):
        entries = (Variable(camera, f"matrix_world[{column}][{row}]") for row in range(3))
        given[f"camera_{name}"] = [*map(graph.read, entries)]
    beyond, leaves_scene = graph.build.number(0), link and _leaves_scene(flying, link)
    if leaves_scene:
        [beyond] = graph.call(gate_function("flying", "beyond"), given)["flying_beyond"]
    if leaves_scene or not link:
        given |= {"is_through": [0.0], "is_crossing": [0.0]}
    found = graph.call(gate_function("flying", "location", "rotation"), given)
    flying[BEYOND_KEY] = 0.0
    results = components(flying, path_of(BEYOND_KEY), [beyond])
    results += components(flying, "location", found["flying_location"])
    graph.drive([*results, *components(flying, "rotation_euler", found["flying_rotation"])])


class FlyThrough(ObjectComponent):
    name = "fly_through"
    order = Order.OTHER_OBJECTS
    version = 2
    keys = (FLIGHT_KEY, BEYOND_KEY)
    watches_collections = True
    example = """
portal = api.add_effect('classic_portal')
api.set_destination(portal, target)
api.add_fly_through(portal)
"""

    def applies_to(self, obj: Object) -> bool:
        return FLIGHT_KEY in obj

    def signature(self, flying: Object) -> object:
        camera, portal = map(flying[FLIGHT_KEY].get, ("camera", "portal"))
        is_there = bool(portal and survey.scenes_of(portal))
        link = exits.link_in_scene(portal)
        return camera, camera and camera.data, is_there, link, link and _leaves_scene(flying, link)

    def sources(self, flying: Object) -> Iterable[ID | None]:
        return exits.link_sources(flying[FLIGHT_KEY].get("portal"))

    def build(self, flying: Object) -> None:
        camera, portal, side = map(flying[FLIGHT_KEY].get, ("camera", "portal", "side"))
        is_orphan = not (camera and portal and survey.scenes_of(portal))
        if is_orphan and not edits.is_object_touched(flying):
            remove(flying)
        elif camera:
            _drive(flying, camera, exits.link_in_scene(portal), side)

    def made(self, flying: Object) -> Iterable[bpy_struct]:
        return [flying]


def _course_of(flying: Object) -> Course:
    camera, portal, side = map(flying[FLIGHT_KEY].get, ("camera", "portal", "side"))
    link = exits.link_in_scene(portal)
    return course.recorded(camera, link, side) if camera and link else []


class FlightCourse(ObjectComponent):
    name = "flight_course"
    order = Order.OTHER_OBJECTS
    keys = tuple(_COURSE_KEYS.values())
    is_slow = True
    example = FlyThrough.example

    def applies_to(self, obj: Object) -> bool:
        return FLIGHT_KEY in obj

    def signature(self, flying: Object) -> object:
        return _course_of(flying)

    def sources(self, flying: Object) -> Iterable[ID | None]:
        camera, portal = map(flying[FLIGHT_KEY].get, ("camera", "portal"))
        return camera, *exits.link_sources(portal)

    def build(self, flying: Object) -> None:
        _rest_course(flying, flying[FLIGHT_KEY]["side"])
        if steps := _course_of(flying):
            for field, key in _COURSE_KEYS.items():
                course.drive_by_course((flying, path_of(key), -1), steps, field)
        flying.update_tag()


@survey.remembered
def _flights_by_camera() -> dict[Object, Object]:
    flights = (obj for obj in bpy.data.objects if FLIGHT_KEY in obj)
    return {camera: obj for obj in flights if (camera := obj[FLIGHT_KEY].get("camera"))}


def _flying_for(camera: Object, scene: Scene) -> Object:
    """Gives the camera that has taken this one's place. It may follow another flying one."""
    flying = _flights_by_camera().get(camera)
    return _flying_for(flying, scene) if flying and scene in survey.scenes_of(flying) else camera


class FlightMarkers(SceneComponent):
    """A marker that the user binds to their own camera later on gets the flying one too."""

    name = "flight_markers"
    order = Order.OTHER_OBJECTS
    example = FlyThrough.example

    def is_wanted(self, scene: Scene) -> bool:
        return bool(_flights_by_camera())

    def signature(self, scene: Scene) -> object:
        return [marker.camera for marker in scene.timeline_markers]

    def sources(self, scene: Scene) -> Iterable[ID | None]:
        return [scene] if self.is_wanted(scene) else []

    def build(self, scene: Scene) -> None:
        for marker in scene.timeline_markers:
            if marker.camera and (flying := _flying_for(marker.camera, scene)) != marker.camera:
                if scene.camera == marker.camera:
                    scene.camera = flying
                marker.camera = flying
