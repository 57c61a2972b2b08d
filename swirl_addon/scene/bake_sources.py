"""Plans the bake of a preset, or of an effect in the open file."""

import os
from dataclasses import replace

import bpy
from bpy.types import Object, Scene

from ..compiler.placement import placed
from ..errors import SwirlError
from ..flipbook.plan import BakeSource, Plan, make_plan
from ..flipbook.settings import Backdrop, Settings
from ..model.effect import Effect
from ..model.parameters import Role, Values
from ..model.preset_format import Preset
from ..model.textures import Pixels
from ..model.timeline import State
from . import backdrop
from .animation.timelines import timeline_of
from .refresh import refresh
from .state import images
from .state.owner import FINISH_KEY, Owner, require_effect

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


def _origin(path: ImagePath, **names: str) -> Values:
    return names | ({} if path is None else {"image": os.fspath(path)})


def plan_preset(preset: Preset, settings: Settings, overrides: Values, image: ImagePath) -> Plan:
    effect = preset.effect
    timeline = preset.timeline(overrides)
    source = BakeSource(preset.id, timeline, preset.finish, origin=_origin(image, preset=preset.id))
    source = replace(source, has_image=image is not None)
    plan = make_plan(source, settings)
    if plan.backdrop is Backdrop.CAMERA:
        raise SwirlError("A preset has no camera to bake over: bake an effect in a .blend file")
    return replace(plan, source=replace(plan.source, images=_from_file(effect, image)))


def plan_owner(
    owner: Owner, name: str, scene: Scene, settings: Settings, overrides: Values, image: ImagePath
) -> Plan:
    effect = require_effect(owner)
    fixed = effect.checked(overrides)
    refresh(owner, effect, scene)
    origin = _origin(image, file=bpy.path.basename(bpy.data.filepath), object=name)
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
    if plan.backdrop is Backdrop.CAMERA:
        shot = scene, plan.moments[0], plan.inner_size
        pixels |= backdrop.rendered(owner, *shot)
        pixels[effect.roles[Role.IMAGE]] = pixels.pop("color")
        if isinstance(owner, Object):
            view = backdrop.camera_uniforms(owner, *shot)
            cells = tuple(placed(effect, plan.options, cell, view) for cell in plan.cells)
            neighbors = tuple(
                near._replace(uniforms=placed(effect, plan.options, near.uniforms, view))
                for near in plan.neighbors
            )
            plan = replace(plan, cells=cells, neighbors=neighbors)
    return replace(plan, source=replace(plan.source, images=pixels))
