"""Checks on what stands between a scene's screen effects and its render."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import cast

import bpy
import gpu
from bpy.types import NodeTree, Scene

from ... import compat
from ...model.effect import is_gradual
from ..compositor import cameras, glow, screens, sync, user_tree
from ..compositor.user_tree import Path
from ..nodes import generated
from ..state.contents import Placed
from ..state.owner import effect_of, is_editable, read, write
from .problem import Problem, setting

_MOST_INSTANCES = 20_000
_EEVEE_MARGIN = 0.04


def problems(scene: Scene) -> Iterator[Problem]:
    yield from _instances(scene)
    if not ((placed := screens.composited(scene)) or glow.glowing_in(scene)):
        return
    anchored = any(
        read(p.obj, e)[0]["anchor"] == "object" for p in placed if (e := effect_of(p.obj))
    )
    if placed:
        yield from (*_camera(scene, anchored), *_frame(scene), *_depth(placed, scene))
    yield from _output(scene)
    if paths := user_tree.paths(scene):
        yield from _node(scene, next(filter(user_tree.reaches_output, paths), paths[0]))
    elif not all(map(is_editable, (scene, *compat.compositor_trees(scene)[:1]))):
        yield Problem(
            "The compositor is linked from another file, so screen effects and glow do not render"
        )


def _instances(scene: Scene) -> Iterator[Problem]:
    names = [each.obj.name for each in screens.in_scene(scene) if each.instancers[1:]]
    depsgraph = scene.view_layers[0].depsgraph
    if depsgraph and any(map(effect_of, bpy.data.objects)):
        for each in islice(depsgraph.object_instances, _MOST_INSTANCES):
            if each.is_instance and each.parent.instance_type != "COLLECTION":
                names += [each.object.name] * bool(effect_of(each.object))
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


def _output(scene: Scene) -> Iterator[Problem]:
    render, editor = scene.render, scene.sequence_editor
    if not render.use_compositing:
        message = "Compositing is off in Post Processing, so screen effects and glow do not render"
        yield Problem(message, "Turn It On", setting(render, "use_compositing", True))
    if render.use_sequencer and editor and any(strip.type != "SOUND" for strip in editor.strips):
        message = "Sequencer strips replace this scene's render, and its screen effects with it"
        yield Problem(message, "Render Without Strips", setting(render, "use_sequencer", False))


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
        values = read(obj, effect)[0] if effect else {}
        if values.get("use_traced") and scene.render.engine == "CYCLES":
            yield Problem(
                f"{obj.name!r} is traced only at its object, in World Units, and made local"
            )
        if is_blurred and is_gradual(values) and values["depth_margin"] < _EEVEE_MARGIN - 1e-4:
            message = f"EEVEE's blur has no depth, so {obj.name!r} may repeat blurred edges"
            widen = partial(write, obj, effect, {"depth_margin": _EEVEE_MARGIN})
            yield Problem(message, "Widen the Blur Margin", widen)


def _blurs_on_gpu() -> bool:
    """Mesa 22's software drivers apply the viewport's anisotropic filter to every sample."""
    with suppress(SystemError):  # nothing has used the GPU yet
        is_mesa_22 = (
            "Mesa 22" in gpu.platform.version_get() and "llvmpipe" in gpu.platform.renderer_get()
        )
        filters = bpy.context.preferences.system.anisotropic_filter != "FILTER_0"
        is_vulkan = gpu.platform.backend_type_get() == "VULKAN"
        return is_mesa_22 and filters and (is_vulkan or compat.GPU_COMPOSITOR_IS_ANISOTROPIC)
    return False


def _reinsert(scene: Scene, path: Path) -> None:
    for node in path:
        node.mute = False
    if not user_tree.reaches_output(path):
        user_tree.remove(path[-1])
        sync.refresh(scene)


def _node(scene: Scene, path: Path) -> Iterator[Problem]:
    top, group, stages = (
        cast(NodeTree, path[0].id_data),
        path[-1].node_tree,
        sync.wanted_stages(scene),
    )
    if not compat.compositor_runs(scene, top):
        message = (
            "The compositor's nodes are switched off, so screen effects and glow do not render"
        )
        yield Problem(message, "Turn Them On", partial(compat.switch_compositor_on, scene, top))
    if not sync.may_edit(path):
        if not sync.is_current(group, stages, scene):
            yield Problem(
                "The Swirl FX node is linked or from a newer version, so it stays as it is"
            )
        return
    if not user_tree.reaches_output(path):
        message = "The Swirl FX node is muted or bypassed, so screen effects and glow do not render"
        yield Problem(message, "Put It Back", partial(_reinsert, scene, path))
        return
    if edited := generated.edited_in(group) or sync.without_drivers(group):
        message = (
            f"The group {edited.name!r} was edited, so renders no longer follow the screen effects"
        )
        yield Problem(message, "Rebuild", partial(sync.refresh, scene, force=True))
    layers = {user_tree.layer_of(render, scene) for render in user_tree.renders_feeding(path)}
    has_depth = all(layer.use_pass_z for layer in layers)
    linked = sum(socket.is_linked for socket in path[-1].inputs[1:])
    if any(stage.uses_depth for stage in stages) and not (has_depth and linked >= len(layers)):
        message = "The Depth pass is off or not linked to Swirl FX, so near objects are bent too"
        yield Problem(message, "Use Depth", partial(sync.feed_depth, scene, path, force=True))
