"""Screen effects in a render: each is a stage in the compositor of every scene that shows it."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

import bpy
from bpy.types import ID, NodeTree, Scene

from ..scene.component import (
    Copy,
    CopyComponent,
    Order,
    Problem,
    Reader,
    SceneComponent,
    Stage,
    components,
)
from ..scene.compositor import cameras, scene_strips, screens, stage, user_tree, view
from ..scene.state import survey
from ..scene.state.contents import Placed
from ..scene.state.owner import EFFECT_KEY, effect_of

_MOST_INSTANCES = 20_000


def _is_traced(copy: Copy) -> bool:
    of_copies = (each for each in components() if isinstance(each, CopyComponent))
    return any(each.replaces_stage(copy) for each in of_copies)


@survey.remembered
def _rendered(scene: Scene) -> list[Placed]:
    return screens.rendered(screens.in_scene(scene), scene)


def _is_placed_by(placed: Placed, group: NodeTree) -> bool:
    """Tells whether the group is the stage of this effect. A stage of format 1 names only its
    Empty."""
    placers = placed.instancers or [placed.obj]
    return stage.placed_by(group) in ((placed.obj, *placers), (placed.obj,))


class ScreenEffects(SceneComponent):
    name = "screen_effects"
    order = Order.COMPOSITOR
    keys = (stage.STAGE_KEY,)

    def is_wanted(self, scene: Scene) -> bool:
        return bool(_rendered(scene))

    def stages(self, scene: Scene) -> list[Stage]:
        reader, found = Reader(scene), []
        for placed in _rendered(scene):
            effect = effect_of(placed.obj)
            if effect:
                is_traced = any(map(_is_traced, reader.copies(placed.obj)))
                own = stage.stage_of(placed, effect, scene, is_traced)
                is_same, build = partial(_is_placed_by, placed), partial(stage.build, own, scene)
                found.append(Stage(own.digest, is_same, build, uses_depth=own.uses_depth))
        return found

    def problems(self, scene: Scene, _: Scene) -> Iterator[Problem]:
        yield from _scattered(scene)
        if any(_is_placed_by_camera(placed, scene) for placed in _rendered(scene)):
            yield from _cameras(scene)


class ScreenCameras(SceneComponent):
    """It builds nothing itself. It has the stages looked at when an edit to a camera, or to another
    scene's strips, changes what their drivers must read."""

    name = "screen_cameras"
    order = Order.COMPOSITOR

    def is_wanted(self, scene: Scene) -> bool:
        return bool(user_tree.paths(scene))

    def signature(self, scene: Scene) -> object:
        return view.summary_of(scene)

    def sources(self, scene: Scene) -> Iterable[ID]:
        return (*bpy.data.scenes, *bpy.data.cameras) if self.is_wanted(scene) else ()


def _scattered(scene: Scene) -> Iterator[Problem]:
    """No driver and no compositor node can read where geometry nodes or particles put an
    instance."""
    depsgraph, names = scene.view_layers[0].depsgraph, []
    if depsgraph and any(EFFECT_KEY in obj for obj in bpy.data.objects):
        for each in islice(depsgraph.object_instances, _MOST_INSTANCES):
            instancer = each.parent if each.is_instance else None
            if instancer and instancer.instance_type != "COLLECTION" and effect_of(each.object):
                names.append(each.object.name)
    for name in dict.fromkeys(names):
        yield Problem(f"Only collection instances can show {name!r}: its other instances do not")


def _is_placed_by_camera(placed: Placed, scene: Scene) -> bool:
    for copy in Reader(scene).copies(placed.obj):
        is_real = _is_traced(copy) and scene.render.engine == "CYCLES"
        if copy.look.values["anchor"] == "object" and not is_real:
            return True
    return False


def _cameras(scene: Scene) -> Iterator[Problem]:
    used = [scene.camera, *(camera for _, camera in cameras.cuts(scene))]
    used += view.setup_of(scene).switches.cameras
    for camera in filter(cameras.is_camera, used):
        if camera.data.type == "CUSTOM":
            yield Problem(
                f"Screen effects cannot follow the custom lens of {camera.name!r}: "
                "set their Position to Screen"
            )
    for upper, lower in scene_strips.look_alikes(scene):
        yield Problem(
            f"The strips {upper!r} and {lower!r} show one frame through two cameras at once, and "
            "screen effects follow the first: give the second a linked copy of the scene"
        )
