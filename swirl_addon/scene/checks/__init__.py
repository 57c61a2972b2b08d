"""The one list of what would make the viewport, a render or a bake differ from what was set up."""

from typing import cast

from bpy.types import Material, Scene

from ..state.contents import placed_in
from ..state.owner import EFFECT_KEY, Owner, materials_of, owner_of
from . import compositor, destinations, effects, surfaces
from .problem import Problem


def problems_of(scene: Scene) -> list[Problem]:
    """Changes nothing."""
    placed = placed_in(scene, owner_of)
    blocks = (
        cast(Owner, block) for each in placed for block in (each.obj, *materials_of(each.obj))
    )
    owners = dict.fromkeys(block for block in blocks if block and EFFECT_KEY in block)
    found = [problem for owner in owners for problem in effects.problems(owner, scene)]
    found += [*surfaces.problems(placed, scene), *destinations.problems(placed, scene)]
    found += compositor.problems(scene)
    return list({problem.message: problem for problem in found}.values())


def bake_problems(owner: Owner, scene: Scene) -> list[str]:
    found = [p.message for p in effects.problems(owner, scene) if p.affects_bakes]
    return found + (destinations.in_bakes(owner) if isinstance(owner, Material) else [])
