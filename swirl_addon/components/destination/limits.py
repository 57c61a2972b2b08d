"""What the user must decide about the views through portals."""

from collections.abc import Iterator
from functools import partial

from bpy.types import CompositorNodeGroup, Scene

from ... import compat
from ...scene.component import Problem, setting
from ...scene.compositor import user_tree
from ...scene.state import survey
from ...scene.state.contents import Placed
from . import panorama
from .exits import Link
from .gates import change_values
from .sights import links_in


def problems(scene: Scene, nodes: list[CompositorNodeGroup]) -> Iterator[Problem]:
    """`nodes` are the compositor's nodes for the scene's portals."""
    windows = links_in(scene)
    for link, window in windows.items():
        if not _needs_second_render(link, scene):
            continue
        name = repr(link.portal.name)
        if problem := _switched_off(f"The view through {name} is lost", scene, bool(window), nodes):
            yield problem
        is_seen_indirectly = _has_reflections(scene) or any(_sees(each, link) for each in windows)
        if is_seen_indirectly and not link.material.get("use_stand_in"):
            yield Problem(
                f"In reflections and through other portals, {name} shows its swirl alone",
                "Capture a Stand-In",
                partial(_add_stand_in, link, scene),
            )


def _needs_second_render(link: Link, scene: Scene) -> bool:
    engine = scene.render.engine
    return engine == compat.EEVEE or (engine == "CYCLES" and not link.is_traceable(scene))


def _switched_off(
    lost: str, scene: Scene, has_window: bool, nodes: list[CompositorNodeGroup]
) -> Problem | None:
    """Finds what stands between the view and the render that is the user's or another file's."""
    if not has_window:
        return Problem(f"{lost}: open its own file and save it with this version")
    if not nodes or not all(user_tree.reaches_output([node]) for node in nodes):
        return Problem(f"{lost}: its compositor node is linked, muted or bypassed")
    if not compat.compositor_runs(scene, tree := nodes[0].id_data):
        turn_on = partial(compat.switch_compositor_on, scene, tree)
        return Problem(f"{lost}: the compositor's nodes are switched off", "Turn Them On", turn_on)
    if not scene.render.use_compositing:
        fix = setting(scene.render, "use_compositing", True)
        return Problem(f"{lost}: Compositing is off in Post Processing", "Turn It On", fix)
    return None


def _add_stand_in(link: Link, scene: Scene) -> None:
    link.material["destination_image"] = panorama.capture(link, scene)
    change_values(link.material, use_stand_in=True)


def _has_reflections(scene: Scene) -> bool:
    is_mirror = (o.type == "LIGHT_PROBE" and o.data.type == "PLANE" for o in scene.objects)
    return scene.render.engine == "CYCLES" or scene.eevee.use_raytracing or any(is_mirror)


def _sees(through: Link, link: Link) -> bool:
    """Tells whether a portal stands in front of an exit, within an eighth of a turn."""
    exit_matrix = Placed(through.exit, through.exit_instancers).matrix()
    gate = through.axes("exit", exit_matrix).inverted_safe()
    at = gate @ Placed(link.portal, link.instancers).matrix().translation
    return at.xy.length < -at.z and survey.scenes_of(through.exit) == survey.scenes_of(link.portal)
