"""Screen effects in a render: each is a stage in the compositor of every scene that shows it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import bpy
import gpu
from bpy.types import NodeTree, Scene

from .. import compat
from ..model.effect import is_gradual
from ..scene.component import (
    Copy,
    CopyComponent,
    Order,
    Problem,
    Reader,
    SceneComponent,
    Stage,
    components,
    setting,
)
from ..scene.compositor import cameras, screens, stage
from ..scene.state import survey
from ..scene.state.contents import Placed
from ..scene.state.owner import EFFECT_KEY, effect_of, read, write

_MOST_INSTANCES = 20_000
_EEVEE_MARGIN = 0.04


def _is_replaced(copy: Copy, scene: Scene) -> bool:
    for component in components():
        if not isinstance(component, CopyComponent):
            continue
        if component.applies_to(copy.look) and component.replaces_stage(copy, scene):
            return True
    return False


@survey.remembered
def composited(scene: Scene) -> list[Placed]:
    """Gives the screen effects that a render of this scene needs the compositor for."""
    reader, found = Reader(scene), []
    for placed in screens.rendered(screens.in_scene(scene), scene):
        if not any(_is_replaced(copy, scene) for copy in reader.copies(placed.obj)):
            found.append(placed)
    return found


def _is_placed_by(placed: Placed, group: NodeTree) -> bool:
    """Tells whether the group is the stage of this effect. A stage of format 1 names only its
    Empty."""
    return stage.placed_by(group) in ((placed.obj, placed.outermost), (placed.obj,))


class ScreenEffects(SceneComponent):
    name = "screen_effects"
    order = Order.COMPOSITOR
    keys = (stage.STAGE_KEY,)

    def is_wanted(self, scene: Scene) -> bool:
        return bool(composited(scene))

    def stages(self, scene: Scene) -> list[Stage]:
        found = []
        for placed in composited(scene):
            effect = effect_of(placed.obj)
            if effect and len(placed.instancers) < 2:
                own = stage.stage_of(placed, effect, scene)
                is_same, build = partial(_is_placed_by, placed), partial(stage.build, own, scene)
                found.append(Stage(own.digest, is_same, build, uses_depth=own.uses_depth))
        return found

    def problems(self, scene: Scene, _: Scene) -> Iterator[Problem]:
        yield from _instances(scene)
        if placed := composited(scene):
            effects = ((each.obj, effect_of(each.obj)) for each in placed)
            anchored = any(read(obj, e)[0]["anchor"] == "object" for obj, e in effects if e)
            yield from (*_camera(scene, anchored), *_frame(scene), *_depth(placed, scene))


def _instances(scene: Scene) -> Iterator[Problem]:
    names = [each.obj.name for each in screens.in_scene(scene) if len(each.instancers) > 1]
    depsgraph = scene.view_layers[0].depsgraph
    if depsgraph and any(EFFECT_KEY in obj for obj in bpy.data.objects):
        for each in islice(depsgraph.object_instances, _MOST_INSTANCES):
            instancer = each.parent if each.is_instance else None
            if instancer and instancer.instance_type != "COLLECTION" and effect_of(each.object):
                names.append(each.object.name)
    for name in dict.fromkeys(names):
        yield Problem(
            f"Only a plain collection instance can show {name!r}: its other instances do not"
        )


def _camera(scene: Scene, anchored: bool) -> Iterator[Problem]:
    if not cameras.is_camera(scene.camera):
        yield Problem("The scene has no camera to place screen effects with")
        return
    if not anchored:
        return
    used = dict.fromkeys((scene.camera, *(camera for _, camera in cameras.cuts(scene))))
    for camera in (camera for camera in used if camera.data.type not in ("PERSP", "ORTHO")):
        yield Problem(f"{camera.name!r} is panoramic, so screen effects land in the wrong place")
    if not cameras.follows_cuts(scene):
        yield Problem(
            f"With over {cameras.MOST_CAMERAS} cameras, screen effects follow cuts a frame late"
        )
    if scene.render.use_multiview:
        yield Problem("In stereo, screen effects sit at the same place for both eyes")
    editors = filter(None, (each.sequence_editor for each in bpy.data.scenes))
    for strip in (s for e in editors for s in e.strips_all if isinstance(s, bpy.types.SceneStrip)):
        if (
            strip.scene == scene
            and not strip.mute
            and strip.scene_camera not in (None, scene.camera)
        ):
            yield Problem(
                f"The strip {strip.name!r} has a camera of its own, but screen effects follow "
                "the scene's: cut with markers instead",
                "Use the Scene's Camera",
                setting(strip, "scene_camera", None),
            )


def _frame(scene: Scene) -> Iterator[Problem]:
    render = scene.render
    if render.compositor_device == "GPU" and _blurs_on_gpu():
        message = "On this software driver the GPU compositor blurs screen effects"
        yield Problem(message, "Composite on the CPU", setting(render, "compositor_device", "CPU"))
    spans = render.border_max_x - render.border_min_x, render.border_max_y - render.border_min_y
    if render.use_border and min(spans) < 1:
        message = "Screen effects read the whole frame, but Render Region leaves some of it out"
        yield Problem(message, "Render the Whole Frame", setting(render, "use_border", False))


def _depth(placed: list[Placed], scene: Scene) -> Iterator[Problem]:
    has_focus = cameras.is_camera(scene.camera) and scene.camera.data.dof.use_dof
    is_blurred = scene.render.engine == compat.EEVEE and (has_focus or scene.render.use_motion_blur)
    for obj, effect in ((each.obj, effect_of(each.obj)) for each in placed):
        if effect is None:
            continue
        values = read(obj, effect)[0]
        if is_blurred and is_gradual(values) and values["depth_margin"] < _EEVEE_MARGIN - 1e-4:
            message = f"EEVEE's blur has no depth, so {obj.name!r} may repeat blurred edges"
            widen = partial(write, obj, effect, {"depth_margin": _EEVEE_MARGIN})
            yield Problem(message, "Widen the Blur Margin", widen)


def _blurs_on_gpu() -> bool:
    """Tells whether the GPU compositor would blur the frame. Mesa 22's software drivers apply the
    viewport's anisotropic filter to every sample."""
    with suppress(SystemError):  # nothing has used the GPU yet
        is_mesa_22 = (
            "Mesa 22" in gpu.platform.version_get() and "llvmpipe" in gpu.platform.renderer_get()
        )
        filters = bpy.context.preferences.system.anisotropic_filter != "FILTER_0"
        is_vulkan = gpu.platform.backend_type_get() == "VULKAN"
        return is_mesa_22 and filters and (is_vulkan or compat.GPU_COMPOSITOR_IS_ANISOTROPIC)
    return False
