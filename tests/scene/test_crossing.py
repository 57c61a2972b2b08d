"""No event loses a user's edit on anything that a component made.

The tests come from the registry, so a new component joins them by existing.
"""

import os
import random
import re

import bpy
import pytest

from support import crossing
from support.studio import ROOT
from swirl_addon.scene import component as registry
from swirl_addon.scene.component import components
from swirl_addon.scene.state.owner import PREFIX, effect_of
from swirl_addon.scene.state.schema import key_for

_STEPS_IN_A_FILE, _MOST_OBJECTS = 20, 14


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
            names = [name for name in thing.keys() if name.startswith(PREFIX)]  # noqa: SIM118
            assert not [name for name in names if name not in uniforms and not key_for(name)]


def cross_every_event(component, recipe, folder):
    crossing.new_shot(recipe[0])
    crossing.add_example(component, recipe)
    crossing.settle()
    assert_keys_are_declared()
    edits = crossing.edit_all(component)
    every_edit = set().union(*edits)
    assert every_edit and None not in every_edit
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "start.blend"))
    for event in crossing.EVENTS:
        print(event.__name__)
        bpy.ops.wm.open_mainfile(filepath=str(folder / "start.blend"), load_ui=False)
        crossing.cross(event, folder, every_edit)
        crossing.assert_in_use(component, edits)
        assert_keys_are_declared()


@pytest.mark.parametrize("component", MAKERS, ids=lambda component: component.name)
def test_edits_outlast_every_event(component, tmp_path):
    cross_every_event(component, recipe_for(component), tmp_path)


def random_steps(seed, count, folder):
    """Every component takes part, also one that makes nothing to edit."""
    chance = random.Random(seed)
    chosen = {component: recipe_for(component) for component in chance.sample(TESTED, 3)}
    crossing.new_shot(chance.choice(crossing.ENGINES))
    for component, recipe in chosen.items():
        crossing.add_example(component, recipe)
    crossing.settle()
    for component in chosen:
        crossing.edit_all(component)
    edits = crossing.edits_in_file()
    for _ in range(count):
        is_full = len(bpy.data.objects) > _MOST_OBJECTS or len(bpy.data.scenes) > 3
        event = chance.choice(
            [e for e in crossing.EVENTS if not (is_full and e in crossing.COPIES)]
        )
        print(event.__name__)
        crossing.cross(event, folder, edits)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SWIRL_STEPS", 40)) // _STEPS_IN_A_FILE))
def test_edits_outlast_random_events(seed, tmp_path):
    random_steps(seed, _STEPS_IN_A_FILE, tmp_path)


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
    cross_every_event(example_component, recipe, tmp_path)
    lamps = [obj for obj in bpy.context.scene.objects if obj.type == "LIGHT"]
    assert [lamp.location.z < 0 for lamp in lamps] == [True]
