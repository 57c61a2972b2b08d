"""Plans the bake of a preset, or of an effect in the open file and over its camera."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object, Scene

from .. import compat
from ..compiler.placement import placed
from ..errors import SwirlError
from ..flipbook.plan import BakeSource, Plan, make_plan
from ..flipbook.settings import Backdrop, Settings
from ..model.effect import Effect, Uniforms
from ..model.parameters import Role, Values
from ..model.preset_format import Preset
from ..model.textures import Pixels
from ..model.timeline import State
from .animation.timelines import timeline_of
from .compositor import cameras
from .refresh import refresh
from .state import images
from .state.owner import FINISH_KEY, Owner, materials_of, require_effect

ImagePath = str | os.PathLike[str] | None


def _from_file(effect: Effect, path: ImagePath) -> dict[str, Pixels]:
    """The file as the effect's first texture."""
    if path is None:
        return {}
    if not effect.textures:
        raise SwirlError(f"{effect.label} takes no image")
    image = images.load(path, effect.textures[0].kind)
    try:
        return {effect.textures[0].key: images.pixels_of(image)}
    finally:
        bpy.data.images.remove(image)


def plan_preset(preset: Preset, settings: Settings, overrides: Values, image: ImagePath) -> Plan:
    effect = preset.effect
    timeline = preset.timeline(overrides)
    source = BakeSource(preset.id, timeline, preset.finish, origin={"preset": preset.id})
    source = replace(source, has_image=image is not None)
    plan = make_plan(source, settings)
    if plan.settings.backdrop is Backdrop.CAMERA:
        raise SwirlError("A preset has no camera to bake over: bake an effect in a .blend file")
    return replace(plan, source=replace(plan.source, images=_from_file(effect, image)))


def plan_owner(
    owner: Owner, name: str, scene: Scene, settings: Settings, overrides: Values, image: ImagePath
) -> Plan:
    effect = require_effect(owner)
    fixed = effect.checked(overrides)
    refresh(owner, effect, scene)
    origin = {"file": bpy.path.basename(bpy.data.filepath), "object": name}
    states: dict[float, State] = {}
    is_planning = True
    with timeline_of(owner, effect, scene) as keyed:

        def state(frame: float) -> State:
            # The plan may outlive the owner, so after planning it only remembers.
            if is_planning and frame not in states:
                values, derived = keyed.state(frame)
                states[frame] = {**values, **fixed}, derived
            return states.get(frame) or states[min(states, key=lambda seen: abs(seen - frame))]

        integrals = {key: curve for key, curve in keyed.integrals.items() if key not in fixed}
        timeline = replace(keyed, state=state, integrals=integrals)
        source = BakeSource(name, timeline, dict(owner.get(FINISH_KEY, {})), origin=origin)
        has_image = image is not None or images.has_own_image(owner, effect)
        source = replace(source, has_image=has_image)
        plan = make_plan(source, settings)
        for frame in timeline.ramp_frames() if settings.engine else ():
            state(frame)  # for live shaders
    is_planning = False
    pixels = _from_file(effect, image)
    for key, chosen in images.chosen(owner, effect).items():
        if key not in pixels:
            pixels[key] = images.pixels_of(chosen)
    if plan.settings.backdrop is Backdrop.CAMERA:
        shot = scene, plan.moments[0], plan.inner_size
        pixels |= _rendered(owner, *shot)
        pixels[effect.roles[Role.IMAGE]] = pixels.pop("color")
        if isinstance(owner, Object):
            view = _camera_uniforms(owner, *shot)
            cells = tuple(placed(effect, plan.options, cell, view) for cell in plan.cells)
            neighbors = tuple(
                near._replace(uniforms=placed(effect, plan.options, near.uniforms, view))
                for near in plan.neighbors
            )
            plan = replace(plan, cells=cells, neighbors=neighbors)
    return replace(plan, source=replace(plan.source, images=pixels))


@contextmanager
def _at_frame(scene: Scene, frame: float) -> Iterator[Object]:
    """Gives the camera, which a marker may have switched."""
    before = scene.frame_current, scene.frame_subframe, scene.camera
    scene.frame_set(int(frame // 1), subframe=frame % 1)
    try:
        if not cameras.is_camera(scene.camera):
            raise SwirlError("The scene has no camera to render a backdrop with")
        yield scene.camera
    finally:
        scene.frame_set(before[0], subframe=before[1])
        scene.camera = before[2]


def _camera_uniforms(owner: Object, scene: Scene, frame: float, size: tuple[int, int]) -> Uniforms:
    """How that render sees a screen effect's Empty."""
    with _at_frame(scene, frame) as camera:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        evaluated = camera.evaluated_get(depsgraph), owner.evaluated_get(depsgraph)
        view = cameras.seen_by(*evaluated, size[0] / size[1], scene.render.resolution_y)
        return {**view, "frame_pixels": (size[1],)}


def _rendered(owner: Owner, scene: Scene, frame: float, size: tuple[int, int]) -> dict[str, Pixels]:
    """The `color` and its `depth`, without the compositor or the effect's own meshes."""
    had_result = any(image.type == "RENDER_RESULT" for image in bpy.data.images)
    carriers = [o for o in scene.objects if owner in materials_of(o)]
    carriers = [obj for obj in carriers if not obj.hide_render]
    with _at_frame(scene, frame), tempfile.TemporaryDirectory() as folder:
        copy = scene.copy()
        try:
            for obj in carriers:
                obj.hide_render = True
            _set_up(copy, size, f"{folder}/backdrop.exr")
            bpy.ops.render.render(scene=copy.name, write_still=True)
            return _read(copy.render.filepath)
        finally:
            for obj in carriers:
                obj.hide_render = False
            results = [i for i in bpy.data.images if i.type == "RENDER_RESULT" and not had_result]
            bpy.data.batch_remove([copy, *results])


def _set_up(scene: Scene, size: tuple[int, int], path: str) -> None:
    output = scene.render
    output.resolution_x, output.resolution_y = (max(side, 4) for side in size)
    output.resolution_percentage, output.pixel_aspect_x, output.pixel_aspect_y = 100, 1, 1
    output.use_compositing = output.use_sequencer = output.use_border = False
    output.use_multiview = output.use_single_layer = False
    output.filepath = path
    compat.save_as_multilayer_exr(output.image_settings)
    first = next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])
    for layer in scene.view_layers:
        layer.use = layer.use_pass_z = layer.use_pass_combined = layer == first


def _read(path: str) -> dict[str, Pixels]:
    compat.expose_bundled_modules()
    import OpenImageIO as oiio

    channels = {}
    for part in range(oiio.ImageBuf(path).nsubimages):
        image = oiio.ImageBuf(path, part, 0)
        planes = image.get_pixels(oiio.FLOAT)[::-1].transpose(2, 0, 1)
        for name, plane in zip(image.spec().channelnames, planes, strict=True):
            channels[".".join(name.split(".")[-2:])] = plane
    return {
        "color": np.stack([channels[f"Combined.{part}"] for part in "RGBA"], axis=-1),
        "depth": np.stack([channels["Depth.Z"]] * 4, axis=-1),
    }
