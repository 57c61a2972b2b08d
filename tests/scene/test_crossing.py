"""No event loses a user's edit on anything that a component made.

The tests come from the registry, so a new component joins them by existing.
"""

import itertools
import os
import random
import re
from collections import defaultdict

import bpy
import pytest

from support import crossing
from support.studio import ROOT
from swirl_addon.scene import component as registry
from swirl_addon.scene.component import components
from swirl_addon.scene.state.owner import PREFIX, effect_of
from swirl_addon.scene.state.schema import key_for

_STEPS_OF_A_SEED = 50


def _can_run(component):
    """An effect of a newer version makes nothing, and strips take effects from Blender 5.2."""
    needs_strip = "add_strip" in component.example and bpy.app.version < (5, 2)
    return not needs_strip and component.name != "unknown_effect"


TESTED = [component for component in components() if _can_run(component)]
MAKERS = [each for each in TESTED if type(each).made is not registry.Component.made]


def recipe_for(component):
    # An example is tried by itself, and one search through the switches serves all the rest.
    together = [component] if component.example else [each for each in TESTED if not each.example]
    found = crossing.recipes(tuple(each.name for each in together))
    assert component.name in found, "no effect or switch turns it on: give it an `example`"
    return found[component.name]


def assert_keys_are_declared():
    for thing in crossing.things_in_file():
        if not isinstance(thing, bpy.types.Modifier):
            effect = effect_of(thing) if isinstance(thing, bpy.types.ID) else None
            uniforms = {PREFIX + key for key in effect.derived} if effect else set()
            # Blender 4.5 lists registered properties among the custom ones.
            custom = set(thing.keys()) - set(thing.bl_rna.properties.keys())
            names = [name for name in custom if name.startswith(PREFIX)]
            assert not [name for name in names if name not in uniforms and not key_for(name)]


def cross_every_event(sharing, recipe, folder):
    """Crosses the components that share one shot."""
    crossing.new_shot(recipe[0])
    crossing.add_example(sharing[0], recipe)
    crossing.settle()
    assert_keys_are_declared()
    edits = crossing.edit_all(sharing)
    for made in edits.values():
        assert any(made) and not any(None in each for each in made)
    every_edit = set().union(*itertools.chain(*edits.values()))
    start_again = crossing.saved(folder / "start.blend")
    for event in crossing.EVENTS:
        print(event.__name__)
        start_again()
        crossing.cross(event, crossing.Step(folder), every_edit)
        for component in sharing:
            crossing.assert_in_use(component, edits[component])
        assert_keys_are_declared()


def _grouped(chosen, shot_of):
    found = defaultdict(list)
    for component in chosen:
        found[shot_of(component)].append(component)
    return list(found.values())


@pytest.mark.parametrize(
    "makers",
    _grouped(MAKERS, lambda component: component.example),
    ids=lambda makers: "-".join(component.name for component in makers),
)
def test_edits_outlast_every_event(makers, tmp_path):
    for sharing in _grouped(makers, recipe_for):
        cross_every_event(sharing, recipe_for(sharing[0]), tmp_path)


def random_steps(seed, folder):
    """Every component takes part, also one that makes nothing to edit, and every fourth file holds
    two shots. An event here acts on one effect or switch, so that those in a file drift apart."""
    chance = random.Random(seed)
    shots = _grouped(TESTED, lambda component: component.example or recipe_for(component))
    picked = chance.sample(shots, 2 if seed % 4 == 1 else 1)
    chosen = {sharing[0]: recipe_for(sharing[0]) for sharing in picked}
    crossing.new_shot(chance.choice(crossing.ENGINES))
    for component, recipe in chosen.items():
        crossing.add_example(component, recipe)
    crossing.settle()
    crossing.edit_all(MAKERS)
    edits = crossing.edits_in_file()
    step = crossing.Step(folder, lambda things: things and [chance.choice(things)])
    start_again = crossing.saved(folder / "start.blend")
    most_objects = 2 * len(bpy.data.objects)
    for _ in range(_STEPS_OF_A_SEED):
        if len(bpy.data.objects) > most_objects:  # Copies of copies soon make each step slow.
            print("from the start")
            start_again()
        event = chance.choice(crossing.EVENTS)
        print(event.__name__)
        crossing.cross(event, step, edits)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SWIRL_STEPS", 50)) // _STEPS_OF_A_SEED))
def test_edits_outlast_random_events(seed, tmp_path):
    random_steps(seed, tmp_path)


@pytest.fixture
def example_component():
    """The component that the manual shows, as a file of its own would add it."""
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    [code] = re.findall(r"`swirl_addon/components/back_light.py`.*?```python\n(.*?)```", page, re.S)
    before = dict(registry._CLASSES)
    exec(
        code,
        {"__name__": "swirl_addon.components.back_light", "__package__": "swirl_addon.components"},
    )
    [name] = registry._CLASSES.keys() - before.keys()
    yield next(component for component in components() if component.name == name)
    del registry._CLASSES[name]
    components.cache_clear()


def test_a_new_component_is_one_file(example_component, tmp_path):
    recipe = crossing.recipes((example_component.name,))[example_component.name]
    cross_every_event([example_component], recipe, tmp_path)
    lamps = [obj for obj in bpy.context.scene.objects if obj.type == "LIGHT"]
    assert [lamp.location.z < 0 for lamp in lamps] == [True]
