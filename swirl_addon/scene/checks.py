"""Gathers from the components what would make a render or a bake differ from what was set up."""

from collections.abc import Iterable

from bpy.types import ID, Scene

from . import sync
from .component import ObjectComponent, Problem, Reader, components
from .state import survey
from .state.contents import effects_in
from .state.owner import EFFECT_KEY, Owner, materials_of


def blocks_to_check(scene: Scene) -> list[ID]:
    """Gives the scene's effects, their objects, the objects that follow them, and the scene."""
    found: list[ID] = []
    for placed in effects_in(scene):
        found += [owner for owner in materials_of(placed.obj) if owner and EFFECT_KEY in owner]
        found.append(placed.obj)
    followers: set[int] = set()
    for component in components():
        if isinstance(component, ObjectComponent):
            followers |= sync.subjects_of(component)
    if followers:
        found += [obj for obj in scene.objects if obj.session_uid in followers]
    return list(dict.fromkeys([*found, scene]))


def problems_in(blocks: Iterable[ID], scene: Scene) -> list[Problem]:
    """Runs the checks of these data-blocks, and changes nothing."""
    reader, found = Reader(scene), dict[str, Problem]()
    with survey.remembering():
        for block in blocks:
            for component in components():
                if not isinstance(block, component.holders):
                    continue
                if (subject := component.subject(block, reader)) is not None:
                    found |= {each.message: each for each in component.problems(subject, scene)}
    return list(found.values())


def problems_of(scene: Scene) -> list[Problem]:
    return problems_in(blocks_to_check(scene), scene)


def bake_problems(owner: Owner, scene: Scene) -> list[str]:
    reader, lost = Reader(scene), list[str]()
    if look := reader.look(owner):
        lost = [text for component in components() for text in component.lost_in_bakes(look)]
    return [each.message for each in problems_in([owner], scene) if each.affects_bakes] + lost
