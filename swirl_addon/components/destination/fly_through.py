"""A camera that follows the user's own, and is carried to the exit as it crosses the portal."""

from collections.abc import Iterable, Iterator

import bpy
from bpy.types import ID, Object, Scene, bpy_struct
from idprop.types import IDPropertyGroup

from ...compiler.gates import GATE_UNIFORMS, gate_function
from ...compiler.graph import Term
from ...scene import sync
from ...scene.animation.driver_graph import DriverGraph, clear_steps, components
from ...scene.animation.drivers import Variable
from ...scene.component import ObjectComponent, Order, Problem
from ...scene.nodes import edits
from ...scene.state import survey
from ...scene.state.owner import FORMAT, FORMAT_KEY, is_editable
from ...scene.state.schema import Key, Scope
from . import exits
from .exits import Link

# This holds the user's `camera`, the `portal`, and the `side` of it that the camera starts on.
FLIGHT_KEY = Key("flight", IDPropertyGroup, Scope.COPY)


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


def _drive(flying: Object, camera: Object, link: Link | None, side: float) -> None:
    """Writes the drivers that place the flying camera. Without a link it stays on the user's
    camera, as it does before it crosses."""
    clear_steps(flying)
    graph = DriverGraph(flying)
    given: dict[str, list[Term] | list[float]] = {"side": [side if link else 0.0]}
    given |= link.in_graph(graph) if link else dict.fromkeys(GATE_UNIFORMS, [1.0] * 3)
    given["near"] = [graph.read(Variable(camera.data, "clip_start"))]
    for column, name in enumerate(("x", "y", "z", "position")):
        entries = (Variable(camera, f"matrix_world[{column}][{row}]") for row in range(3))
        given[f"camera_{name}"] = [*map(graph.read, entries)]
    found = graph.call(gate_function("flying", "location", "rotation"), given)
    moved = components(flying, "location", found["flying_location"])
    graph.drive([*moved, *components(flying, "rotation_euler", found["flying_rotation"])])


class FlyThrough(ObjectComponent):
    name = "fly_through"
    order = Order.OTHER_OBJECTS
    keys = (FLIGHT_KEY,)
    watches_collections = True
    example = """
portal = api.add_effect('blue_oval')
api.set_destination(portal, target)
api.add_fly_through(portal)
"""

    def applies_to(self, obj: Object) -> bool:
        return FLIGHT_KEY in obj

    def signature(self, flying: Object) -> object:
        camera, portal = map(flying[FLIGHT_KEY].get, ("camera", "portal"))
        is_there = bool(portal and survey.scenes_of(portal))
        return camera, camera and camera.data, is_there, exits.link_in_scene(portal)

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

    def problems(self, flying: Object, scene: Scene) -> Iterator[Problem]:
        if scene.render.use_motion_blur:
            yield Problem(
                f"Motion blur smears a frame if {flying.name!r} crosses while the shutter is open: "
                "let it cross half way between two frames"
            )
