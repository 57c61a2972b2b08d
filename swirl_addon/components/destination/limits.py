"""What the second render through a window cannot show."""

from collections.abc import Iterator
from functools import partial

from bpy.types import CompositorNodeGroup, Scene

from ... import compat
from ...scene.component import Problem, setting
from ...scene.compositor import cameras, user_tree
from ...scene.state import survey
from ...scene.state.contents import effects_in
from ...scene.state.owner import is_editable
from . import exits, panorama
from .exits import Link
from .gates import change_values


def _add_stand_in(link: Link, scene: Scene) -> None:
    link.material["destination_image"] = panorama.capture(link, scene)
    change_values(link.material, use_stand_in=True)


def problems(
    scene: Scene, shown: list[Link], nodes: list[CompositorNodeGroup]
) -> Iterator[Problem]:
    """Finds what the views through portals cannot show in this scene. `shown` has the links that
    have a window, and `nodes` the compositor's nodes for them."""
    links = {placed: link for placed in effects_in(scene) if (link := exits.link_of(placed.obj))}
    for placed, link in links.items():
        if link.needs_window(scene) and (placed.instancers or link not in shown):
            yield Problem(
                f"{placed.obj.name!r} is instanced, linked or in a background set, so only Cycles "
                "can render the view through it, to an exit in this scene"
            )
        elif link.needs_window(scene):
            yield from _of_window(link, scene, [*links.values()], nodes)


def _has_reflections(scene: Scene) -> bool:
    is_mirror = (o.type == "LIGHT_PROBE" and o.data.type == "PLANE" for o in scene.objects)
    return scene.render.engine == "CYCLES" or scene.eevee.use_raytracing or any(is_mirror)


def _of_window(
    link: Link, scene: Scene, links: list[Link], nodes: list[CompositorNodeGroup]
) -> Iterator[Problem]:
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
    is_panoramic = cameras.is_camera(camera) and camera.data.type not in ("PERSP", "ORTHO")
    if scene.render.use_multiview or is_panoramic:
        yield Problem(f"The view through {name} is wrong in stereo, and for a panoramic camera")
    nodes = [node for node in nodes if is_editable(node.id_data)]
    if not nodes or not all(user_tree.reaches_output([node]) for node in nodes):
        yield Problem(
            f"The view through {name} is lost: its compositor node is linked, muted or bypassed"
        )
    elif not compat.compositor_runs(scene, tree := nodes[0].id_data):
        message = "The compositor's nodes are switched off, so portals render black"
        yield Problem(message, "Turn Them On", partial(compat.switch_compositor_on, scene, tree))
    if not scene.render.use_compositing:
        message = "Compositing is off in Post Processing, so portals render black"
        yield Problem(message, "Turn It On", setting(scene.render, "use_compositing", True))


def _sees(through: Link, link: Link) -> bool:
    """Tells whether a portal stands in front of an exit, within an eighth of a turn."""
    gate = through.axes("exit", through.exit.matrix_world).inverted_safe()
    at = gate @ link.portal.matrix_world.translation
    return at.xy.length < -at.z and survey.scenes_of(through.exit) == survey.scenes_of(link.portal)
