"""Plans the bake of a preset, or of an effect in the open file and over its camera."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..compiler.placement import placed
from ..errors import SwirlError
from ..flipbook.plan import BakeSource, Plan, make_plan
from ..flipbook.settings import Backdrop, Settings
from ..model.effect import Effect, Uniforms
from ..model.parameters import Role, Values
from ..model.preset_format import Preset
from ..model.textures import Pixels
from ..model.timeline import State
from . import sync
from .animation.timelines import timeline_of
from .checks import bake_problems
from .component import Look, portable_values
from .compositor import cameras, sky
from .state import color, image_files, images, playhead
from .state.image_files import Footage
from .state.images import Shown
from .state.owner import FINISH_KEY, Owner, materials_of, read, require_effect
from .state.renders import color_of, leaving_no_result, read_passes, to_exr

ImagePath = str | os.PathLike[str] | None


def _moving_or_still(shown: Shown, plan: Plan) -> Pixels | Footage:
    # A live shader takes the image as it is, and a cell a few texels for each of its pixels.
    side = max(4 * max(plan.inner_size), 1024)
    if shown.reading.frames:
        return Footage.of(*shown, side)
    return image_files.baked_pixels(*shown, 1, max(side, image_files.LARGEST_SIDE))


def _from_file(plan: Plan, path: ImagePath) -> dict[str, Pixels | Footage]:
    """The file as the effect's first texture."""
    if path is None:
        return {}
    if not (textures := plan.effect.textures):
        raise SwirlError(f"{plan.effect.label} takes no image")
    with image_files.temporary(image_files.load(path, textures[0].kind)) as image:
        reading = images.reading_of(image, image_files.orientation_of(image))
        return {textures[0].key: _moving_or_still(Shown(image, reading), plan)}


def plan_preset(preset: Preset, settings: Settings, overrides: Values, image: ImagePath) -> Plan:
    timeline = preset.timeline(overrides)
    source = BakeSource(preset.id, timeline, preset.finish, origin={"preset": preset.id})
    source = replace(source, has_image=image is not None)
    plan = make_plan(source, settings)
    if plan.settings.backdrop is Backdrop.CAMERA:
        raise SwirlError("A preset has no camera to bake over: bake an effect in a .blend file")
    return _with_images(
        plan, _from_file(plan, image), [image_files.absolute(image)] if image else []
    )


def plan_owner(
    owner: Owner, name: str, scene: Scene, settings: Settings, overrides: Values, image: ImagePath
) -> Plan:
    effect = require_effect(owner)
    fixed = effect.checked(overrides)
    _finite(effect, read(owner, effect)[0] | fixed, scene.frame_current)
    sync.update(owner)
    fixed = portable_values(Look(owner, effect, scene)) | fixed
    origin = {"file": bpy.path.basename(bpy.data.filepath), "object": name}
    states: dict[float, State] = {}
    is_planning, to_rec709 = True, color.to_rec709()
    with timeline_of(owner, effect, scene) as keyed:

        def state(frame: float) -> State:
            # The plan may outlive the owner, so after planning it only remembers.
            if is_planning and frame not in states:
                values, derived = keyed.state(frame)
                values = color.converted(effect, values, to_rec709) | fixed
                states[frame] = _finite(effect, values, frame), {**derived, **effect.extra_uniforms}
            return states.get(frame) or states[min(states, key=lambda seen: abs(seen - frame))]

        integrals = {key: curve for key, curve in keyed.integrals.items() if key not in fixed}
        timeline = replace(keyed, state=state, integrals=integrals)
        source = BakeSource(name, timeline, dict(owner.get(FINISH_KEY, {})), origin=origin)
        has_image = image is not None or images.has_own_image(owner, effect)
        source = replace(source, has_image=has_image, warnings=bake_problems(owner, scene))
        plan = make_plan(source, settings)
        for frame in timeline.ramp_frames() if settings.engine else ():
            state(frame)  # for live shaders
    is_planning = False
    pixels, shown = _from_file(plan, image), images.shown(owner)
    for key, chosen in images.chosen(owner, effect).items():
        if key not in pixels:
            pixels[key] = _moving_or_still(shown.get(key, Shown(chosen)), plan)
    if plan.settings.backdrop is Backdrop.CAMERA:
        shot = scene, plan.moments[0], plan.inner_size
        passes = _rendered(owner, *shot)
        pixels["depth"] = passes["depth"]
        pixels[effect.roles[Role.IMAGE]] = color.transform(passes["color"], to_rec709)
        if isinstance(owner, Object):
            view = _camera_uniforms(owner, *shot)
            if Role.SKY in effect.roles:
                world = sky.sky_of(scene.world)
                for key, each in sky.textures(effect, world).items():
                    pixels[key] = _moving_or_still(each, plan)
                around = sky.uniforms(world, bpy.context.evaluated_depsgraph_get())
                plan = replace(plan, cells=tuple({**cell, **around} for cell in plan.cells))
            cells = tuple(placed(effect, plan.options, cell, view) for cell in plan.cells)
            neighbors = tuple(
                near._replace(uniforms=placed(effect, plan.options, near.uniforms, view))
                for near in plan.neighbors
            )
            plan = replace(plan, cells=cells, neighbors=neighbors)
    files = map(image_files.file_of, images.chosen(owner, effect).values())
    return _with_images(plan, pixels, [*files, *([image_files.absolute(image)] if image else [])])


def _finite(effect: Effect, values: Values, frame: float) -> Values:
    for param in effect.params:
        if param.keyable and not np.isfinite(values[param.key]).all():
            raise SwirlError(f"{param.label} is not a number on frame {frame:g}")
    return values


@contextmanager
def _at_frame(scene: Scene, frame: float) -> Iterator[Object]:
    """Gives the camera, which a marker may have switched."""
    with playhead.kept(scene):
        playhead.go_to(scene, frame)
        if not cameras.is_camera(scene.camera):
            raise SwirlError("The scene has no camera to render a backdrop with")
        yield scene.camera


def _camera_uniforms(owner: Object, scene: Scene, frame: float, size: tuple[int, int]) -> Uniforms:
    """How that render sees a screen effect's Empty."""
    with _at_frame(scene, frame) as camera:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        evaluated = camera.evaluated_get(depsgraph), owner.evaluated_get(depsgraph)
        view = cameras.seen_by(*evaluated, size[0] / size[1], scene.render.resolution_y)
        return {**view, "frame_pixels": (size[1],)}


def _rendered(owner: Owner, scene: Scene, frame: float, size: tuple[int, int]) -> dict[str, Pixels]:
    """The `color` and its `depth`, without the compositor or the effect's own meshes."""
    carriers = [o for o in scene.objects if owner in materials_of(o)]
    carriers = [obj for obj in carriers if not obj.hide_render]
    with _at_frame(scene, frame), tempfile.TemporaryDirectory() as folder, leaving_no_result():
        copy = scene.copy()
        try:
            for obj in carriers:
                obj.hide_render = True
            to_exr(copy, size)
            copy.render.filepath = f"{folder}/backdrop.exr"
            bpy.ops.render.render(scene=copy.name, write_still=True)
            passes = read_passes(Path(copy.render.filepath))
            return {"color": color_of(passes), "depth": np.dstack([passes["Depth.Z"]] * 4)}
        finally:
            for obj in carriers:
                obj.hide_render = False
            bpy.data.scenes.remove(copy)


def _with_images(plan: Plan, given: Mapping[str, Pixels | Footage], files: Sequence[Path]) -> Plan:
    footage = {key: each for key, each in given.items() if isinstance(each, Footage)}
    first = {
        key: each(plan.moment(0)) if isinstance(each, Footage) else each
        for key, each in given.items()
    }
    runs = (
        image_files.numbered_like(f.file).values()
        for f in footage.values()
        if f.source == "SEQUENCE"
    )
    read = [*files, *(file for run in runs for file in run)]
    return replace(plan, source=replace(plan.source, images=first, footage=footage, files=read))
