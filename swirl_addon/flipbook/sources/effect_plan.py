"""Plans the bake of an effect in the open file by its own GLSL, with its keys and drivers."""

from dataclasses import replace

import numpy as np
from bpy.types import Scene

from ...errors import SwirlError
from ...model.effect import Effect
from ...model.hue import with_recolor
from ...model.parameters import Values
from ...model.timeline import State
from ...scene import sync
from ...scene.animation.timelines import timeline_of
from ...scene.checks import bake_problems
from ...scene.component import Look, portable_values
from ...scene.state import color, images
from ...scene.state.images import Shown
from ...scene.state.owner import FINISH_KEY, Owner, read, require_effect
from ..plan import BakeSource, Plan, make_plan
from ..settings import Backdrop, Settings
from .backdrop import over_camera
from .base import PathLike
from .images import with_image_file, with_images
from .own_shader import with_own_shader


def bake_plan_for(
    owner: Owner,
    name: str,
    scene: Scene,
    settings: Settings,
    overrides: Values,
    image: PathLike | None = None,
) -> Plan:
    """`overrides` take the place of the owner's values and keys. The plan may outlive the owner."""
    effect = require_effect(owner)
    fixed = with_recolor(effect, effect.checked(overrides))
    _require_finite(effect, read(owner, effect)[0] | fixed, scene.frame_current)
    sync.update(owner)
    fixed = portable_values(Look(owner, effect, scene)) | fixed
    states: dict[float, State] = {}
    # Most frames read as the one before them did, and share what that was converted to.
    last_read: State | None = None
    converted: State = ({}, {})
    is_planning, to_rec709 = True, color.to_rec709()
    with timeline_of(owner, effect, scene) as keyed:

        def state(frame: float) -> State:
            """Reads the owner while the plan is made, and afterwards gives the nearest read."""
            nonlocal last_read, converted
            if is_planning and frame not in states:
                values, derived = found = keyed.state(frame)
                if found != last_read:
                    values = color.converted(effect, values, to_rec709) | fixed
                    _require_finite(effect, values, frame)
                    last_read, converted = found, (values, {**derived, **effect.extra_uniforms})
                states[frame] = converted
            return states.get(frame) or states[min(states, key=lambda seen: abs(seen - frame))]

        integrals = {key: curve for key, curve in keyed.integrals.items() if key not in fixed}
        timeline = replace(keyed, state=state, integrals=integrals)
        source = BakeSource(
            name,
            timeline,
            dict(owner.get(FINISH_KEY, {})),
            has_image=image is not None or images.has_own_image(owner, effect),
            warnings=bake_problems(owner, scene),
        )
        plan = make_plan(source, settings)
        if settings.engine:  # live shaders trace the ramps
            for frame in timeline.ramp_frames():
                state(frame)
    is_planning = False
    plan, shown = with_image_file(plan, image), images.shown(owner)
    chosen = {}
    for key, own in images.chosen(owner, effect).items():
        if key not in plan.source.images:
            chosen[key] = shown.get(key, Shown(own))
    plan = with_own_shader(with_images(plan, chosen))
    return over_camera(plan, owner, scene) if plan.settings.backdrop is Backdrop.CAMERA else plan


def _require_finite(effect: Effect, values: Values, frame: float) -> None:
    for param in effect.params:
        if param.keyable and not np.isfinite(values[param.key]).all():
            raise SwirlError(f"{param.label} is not a number on frame {frame:g}")
