"""A camera that follows the user's own, and is carried to the exit as it crosses the portal."""

import bpy
from bpy.types import Object, Scene

from ...compiler.gates import gate_function
from ..animation import driver_graph
from ..animation.driver_graph import DriverGraph, components
from ..animation.drivers import Variable
from ..state.owner import DIGEST_KEY, FORMAT, FORMAT_KEY, is_editable
from ..surfaces.exits import Link, link_of

FLIGHT_KEY = "swirl_flight"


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
    refresh()
    return flying


def flights() -> list[Object]:
    return [obj for obj in bpy.data.objects if FLIGHT_KEY in obj and is_editable(obj)]


def remove(flying: Object) -> None:
    """It is only unlinked, since this runs in handlers."""
    _swap(flying, flying[FLIGHT_KEY].get("camera"))
    del flying[FLIGHT_KEY]
    driver_graph.clear(flying)
    for home in flying.users_collection:
        home.objects.unlink(flying)


def refresh() -> None:
    for flying in flights():
        camera, portal, side = map(flying[FLIGHT_KEY].get, ("camera", "portal", "side"))
        link = link_of(portal) if portal and portal.users_scene else None
        if not (camera and link):
            remove(flying)
        elif flying.get(DIGEST_KEY) != repr((link, camera)):
            _drive(flying, camera, link, side)
            flying[DIGEST_KEY] = repr((link, camera))


def _drive(flying: Object, camera: Object, link: Link, side: float) -> None:
    driver_graph.clear(flying)
    graph = DriverGraph(flying)
    given = link.in_graph(graph) | {"near": [graph.read(Variable(camera.data, "clip_start"))]}
    for column, name in enumerate(("x", "y", "z", "position")):
        entries = (Variable(camera, f"matrix_world[{column}][{row}]") for row in range(3))
        given[f"camera_{name}"] = [*map(graph.read, entries)]
    found = graph.call(gate_function("flying", "location", "rotation"), {**given, "side": [side]})
    moved = components(flying, "location", found["flying_location"])
    graph.drive([*moved, *components(flying, "rotation_euler", found["flying_rotation"])])
