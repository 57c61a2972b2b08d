"""Checks on one effect: its values, images, time and nodes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from bpy.types import Material, Scene

from ...model.effect import Effect, Target
from ...model.timeline import CLOCK
from .. import own_shaders
from ..animation import clock, fcurves
from ..nodes import generated
from ..refresh import refresh
from ..state import image_files, images
from ..state.owner import EFFECT_KEY, FORMAT, FORMAT_KEY, Owner, effect_of, is_editable, read, write
from ..surfaces import material
from . import destinations
from .problem import Problem


def problems(owner: Owner, scene: Scene) -> Iterator[Problem]:
    name = repr(owner.name)
    if not (effect := effect_of(owner)):
        if owner.get(FORMAT_KEY) in range(1, FORMAT + 1):
            message = f"{name} is of a kind that Swirl FX does not know, {owner[EFFECT_KEY]!r}"
            yield Problem(
                f"{message}: it renders as it was saved", "Release It", partial(_release, owner)
            )
        else:
            yield Problem(
                f"{name} was made by a newer Swirl FX: it renders, but update the add-on to edit it"
            )
        return
    if Target.NODES not in effect.targets:
        yield Problem(f"{name} previews and bakes, but does not show in a render")
    if message := own_shaders.problem_with(owner, effect):
        yield Problem(message)
    for image in images.chosen(owner, effect).values():
        if problem := image_files.problem_with(image):
            yield Problem(f"{name}: {problem}")
    values, _ = read(owner, effect)
    for param in effect.params:
        if param.keyable and not np.isfinite(values[param.key]).all():
            reset = partial(write, owner, effect, {param.key: param.default})
            yield Problem(f"{param.label} of {name} is not a number", "Reset", reset)
    yield from _time(owner, effect, scene)
    if isinstance(owner, Material) and Target.NODES in effect.targets:
        yield from (*_nodes(owner, effect, scene), *destinations.of_material(owner))


def _release(owner: Owner) -> None:
    """Leaves it as ordinary data."""
    del owner[EFFECT_KEY]
    owner.update_tag()


def _time(owner: Owner, effect: Effect, scene: Scene) -> Iterator[Problem]:
    indirect, name = fcurves.indirectly_animated(owner), repr(owner.name)
    rates = (*effect.rates, effect.by_key[CLOCK])
    labels = [f"{param.label} of {name}" for param in rates if param.key in indirect]
    if clock.SCENE_TIME_SCALE in fcurves.indirectly_animated(scene):
        labels.append("The scene's Time Scale")
    for label in labels:
        yield Problem(
            f"{label} jumps under a driver or NLA strip: key it instead", affects_bakes=True
        )
    animated = indirect | {key for key, _ in fcurves.keyed(owner)}
    for param in effect.params:
        if not param.keyable and param.key in animated:
            yield Problem(f"{param.label} of {name} cannot be animated", affects_bakes=True)
    home = clock.home_of(owner, scene)
    scales = [c and fcurves.fingerprint(c) for c in map(clock.scale_curve, (scene, home))]
    if scales[0] != scales[1] or (scales[0] and not is_editable(owner)):
        whose = f"the scene {home.name!r}" if is_editable(owner) else "its own file"
        yield Problem(
            f"{name} follows the Time Scale keys of {whose}: give this scene its own copy"
        )


def _nodes(owner: Material, effect: Effect, scene: Scene) -> Iterator[Problem]:
    name, rebuild = repr(owner.name), partial(refresh, owner, effect, scene, force=True)
    fix = ("Rebuild", rebuild) if is_editable(owner) else ("", None)
    if material.is_rewired(owner):
        lacks = "Solid view leaves them out, and games get a sheet but no live shader"
        yield Problem(f"{name} has nodes of your own: {lacks}")
    if material.lacks_drivers(owner):
        yield Problem(
            f"The node of {name} has lost drivers, so renders ignore some sliders", *fix, True
        )
    for node in material.effect_nodes(owner):
        if group := generated.edited_in(node.node_tree):
            message = f"The group {group.name!r} of {name} was edited, so renders keep your edit"
            yield Problem(f"{message} and ignore changes to menus, switches and images", *fix, True)
