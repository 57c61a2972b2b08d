"""The second renders that a scene's portals need: one for each instance of a portal and each eye.

All are set up whatever the engine, since a farm may change that.
"""

from collections import defaultdict
from typing import NamedTuple

from bpy.types import Object, Scene

from ...scene import parts
from ...scene.state import survey
from ...scene.state.contents import effects_in
from . import exits
from .exits import Link
from .window import Window, aov_of


class Sight(NamedTuple):
    link: Link
    aov: str
    eye: str  # This names one of the scene's views, or is empty without Stereoscopy.
    rivals: tuple[Link, ...]  # The windows of these write to the same AOV.

    @property
    def placer(self) -> Object:
        """Gives the object that a view layer must hold to show it."""
        return (*self.link.instancers, self.link.portal)[0]


def aov_in(name: str) -> str:
    """Gives the AOV's name that a sight's name starts with."""
    return " ".join(name.split()[:2])


@survey.remembered
def links_in(scene: Scene) -> dict[Link, Object | None]:
    """Gives the link of each portal that the scene shows, with its window."""
    found: dict[Link, Object | None] = {}
    for placed in effects_in(scene):
        if link := exits.link_of(placed.obj):
            window = parts.active_parts(placed.obj).get(Window.name)
            found[link.instanced_by(placed.instancers)] = window
    return found


@survey.remembered
def sights_in(scene: Scene) -> dict[str, Sight]:
    """Gives them by a name that no other has in this scene."""
    if survey.STUDIO_KEY in scene:  # A bake shows a portal without its exit.
        return {}
    by_aov: dict[str, list[Link]] = defaultdict(list)
    for link, window in links_in(scene).items():
        if window:
            by_aov[aov_of(window)].append(link)
    eyes, found = _eyes(scene), {}
    for aov, links in by_aov.items():
        for number, link in enumerate(links):
            rivals = tuple(other for other in links if other != link)
            for eye in eyes:
                name = f"{aov} {number} {eye}" if number or eye != eyes[0] else aov
                found[name] = Sight(link, aov, eye, rivals)
    return found


def _eyes(scene: Scene) -> list[str]:
    render = scene.render
    if not render.use_multiview:
        return [""]
    views = render.stereo_views if render.views_format == "STEREO_3D" else render.views
    return [view.name for view in views if view.use] or [""]
