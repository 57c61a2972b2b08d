"""Checks on portals that lead somewhere: the limits of each route."""

from collections.abc import Iterator
from functools import partial
from typing import cast

import bpy
from bpy.types import Material, NodeTree, Scene

from ... import compat
from ..compositor import cameras, user_tree, windows
from ..destinations import fly_through, panorama
from ..refresh import refresh_all
from ..state.contents import Placed
from ..state.owner import is_editable, read, require_effect, write
from ..surfaces import exits, meshes
from .problem import Problem, setting


def _set(material: Material, **values: object) -> None:
    write(material, require_effect(material), values)
    refresh_all(bpy.context.scene)


def _add_stand_in(link: exits.Link, scene: Scene) -> None:
    link.material["destination_image"] = panorama.capture(link, scene)
    _set(link.material, use_stand_in=True)


def of_material(material: Material) -> Iterator[Problem]:
    name, kind = repr(material.name), exits.destination_of(material)
    if kind != "none" and read(material, require_effect(material))[0]["blend"] == "multiply":
        message = f"{name} multiplies, so it cannot show its destination"
        yield Problem(message, "Blend by Alpha", partial(_set, material, blend="alpha"), True)
    if kind == "exit" and not exits.exit_of(material):
        message = f"{name} has no exit, or it was deleted"
        yield Problem(message, "Show Nothing", partial(_set, material, destination="none"))


def in_bakes(material: Material) -> list[str]:
    is_lost = exits.exit_of(material) and not material.get("use_stand_in")
    return [f"{material.name!r} bakes without its exit: capture a panorama"] * bool(is_lost)


def problems(placed: list[Placed], scene: Scene) -> Iterator[Problem]:
    links = {each: link for each in placed if (link := exits.link_of(each.obj))}
    shown = windows.in_scene(scene).values()
    for each, link in links.items():
        name = repr(each.obj.name)
        if (plane := meshes.uv_plane(each.obj, link.material)) and not plane[1]:
            yield Problem(f"{name} is curved or unevenly mapped, so the view through it is off")
        if link.needs_window(scene) and (each.instancers or link not in shown):
            yield Problem(
                f"{name} is instanced, linked or in a background set, so only Cycles can render "
                "the view through it, to an exit in this scene"
            )
        elif link.needs_window(scene):
            yield from _window(link, scene, [*links.values()])
    for flying in fly_through.flights():
        if scene in flying.users_scene and scene.render.use_motion_blur:
            yield Problem(
                f"Motion blur smears a frame if {flying.name!r} crosses while the shutter is open: "
                "let it cross half way between two frames"
            )


def _has_reflections(scene: Scene) -> bool:
    is_mirror = (o.type == "LIGHT_PROBE" and o.data.type == "PLANE" for o in scene.objects)
    return scene.render.engine == "CYCLES" or scene.eevee.use_raytracing or any(is_mirror)


def _window(link: exits.Link, scene: Scene, links: list[exits.Link]) -> Iterator[Problem]:
    name, camera = repr(link.portal.name), scene.camera
    if not link.material.get("use_stand_in"):
        fix = "Capture a Stand-In", partial(_add_stand_in, link, scene)
        if _has_reflections(scene):
            yield Problem(
                f"The far side of {name} is missing from reflections, and gives no light", *fix
            )
        if any(_sees(other, link) for other in links):
            yield Problem(f"Seen through a portal, {name} shows its swirl alone", *fix)
    if cameras.is_camera(camera) and camera.data.dof.use_dof:
        yield Problem(f"The view through {name} takes no depth of field")
    if scene.render.use_multiview or (camera and camera.data.type not in ("PERSP", "ORTHO")):
        yield Problem(f"The view through {name} is wrong in stereo, and for a panoramic camera")
    nodes = [node for node in windows.nodes_in(scene) if node.id_data and is_editable(node.id_data)]
    if not nodes or not all(user_tree.reaches_output([node]) for node in nodes):
        yield Problem(
            f"The view through {name} is lost: its compositor node is linked, muted or bypassed"
        )
    elif not compat.compositor_runs(scene, tree := cast(NodeTree, nodes[0].id_data)):
        message = "The compositor's nodes are switched off, so portals render black"
        yield Problem(message, "Turn Them On", partial(compat.switch_compositor_on, scene, tree))
    if not scene.render.use_compositing:
        message = "Compositing is off in Post Processing, so portals render black"
        yield Problem(message, "Turn It On", setting(scene.render, "use_compositing", True))


def _sees(through: exits.Link, link: exits.Link) -> bool:
    """Whether a portal stands in front of an exit, within an eighth of a turn."""
    gate = through.axes("exit", through.exit.matrix_world).inverted_safe()
    at = gate @ link.portal.matrix_world.translation
    return at.xy.length < -at.z and through.exit.users_scene == link.portal.users_scene
