"""A preset that leaves a value out gets the default that its format had."""

import json

import pytest

from swirl_addon.model import former_defaults as table
from swirl_addon.model.effect import Kind
from swirl_addon.model.preset_format import FORMAT, from_data, to_data
from swirl_addon.model.registry import FOLDER, effects


@pytest.mark.parametrize(
    ("stored", "is_gradual"),
    [
        ({"format": 1}, False),
        ({"format": 2}, False),
        ({}, False),
        ({"format": 2, "values": {"use_gradual": True}}, True),
        ({"format": 3}, True),
    ],
)
def test_gradual_is_off_where_an_older_preset_leaves_it_out(stored, is_gradual):
    preset = from_data({"effect": "black_hole", **stored}, "mine")
    assert preset.values["use_gradual"] is is_gradual
    assert from_data(to_data(preset), "again").values["use_gradual"] is is_gradual


def test_a_default_that_changed_twice_is_that_of_each_format(monkeypatch):
    changes = {1: {"portal": {"arms": 7}}, 2: {"portal": {"arms": 9}, Kind.MATERIAL: {"seed": 4}}}
    monkeypatch.setattr(table, "_CHANGED_AFTER", changes)
    monkeypatch.setattr(
        "swirl_addon.model.preset_format.former_defaults", table.former_defaults.__wrapped__
    )
    found = [from_data({"format": version}, "mine").values for version in (1, 2, 3)]
    today = effects()["portal"].defaults
    assert [values["arms"] for values in found] == [7, 9, today["arms"]]
    assert [values["seed"] for values in found] == [4, 4, today["seed"]]


def test_every_former_default_is_a_valid_value_of_an_older_format():
    for version, changes in table._CHANGED_AFTER.items():
        assert version < FORMAT and set(changes) <= {*Kind, *effects()}
        for effect in effects().values():
            effect.checked(table.former_defaults(effect, version))


def test_built_in_presets_take_the_defaults_of_today():
    files = FOLDER.glob("*/presets/*.json")
    assert {json.loads(file.read_text("utf-8"))["format"] for file in files} == {FORMAT}
