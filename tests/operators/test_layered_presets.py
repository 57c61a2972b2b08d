"""Presets of several effects."""

import json

import bpy
import numpy as np
import pytest

from support import spell
from swirl_addon import api
from swirl_addon.model import preset_format, presets
from swirl_addon.scene import sync


@pytest.fixture(autouse=True)
def own_library(scene, tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("BLENDER_USER_EXTENSIONS", str(tmp_path / "user"))


def state_of(obj, frame):
    bpy.context.scene.frame_set(frame)
    owner = obj.active_material or obj
    numbers = [owner["swirl_strength_ramp"], owner["swirl_radius_ramp"], owner["radius"]]
    return [
        *np.ravel(obj.matrix_world),
        obj.hide_render,
        *numbers,
        owner["swirl_clock"] + owner["phase"],
    ]


def test_a_saved_collection_plays_the_same_wherever_it_is_added(scene, tmp_path):
    frames, collection = (10, 30, 45, 57, 62), spell.build()
    names = ("Circle", "Ring", "Vortex", "Wave")
    expected = {
        name: [state_of(collection.objects[name], frame) for frame in frames] for name in names
    }
    bpy.ops.swirl.save_collection_preset(name="Spell", collection=collection.name)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_start, bpy.context.scene.render.fps = 101, spell.FPS
    root = api.add_effect("Spell")
    assert root == bpy.context.active_object and sorted(o.name for o in root.children) == list(
        names
    )
    for obj in root.children:
        found = [state_of(obj, 100 + frame) for frame in frames]
        assert np.array(found) == pytest.approx(np.array(expected[obj.name]), abs=0.02), obj.name


@pytest.mark.parametrize("name", presets.built_in_layered())
def test_each_shipped_one_has_several_effects_and_survives_a_file(name, tmp_path):
    preset = api.find_preset(name)
    again = presets.load(api.export_preset(name, tmp_path / "copy"))
    assert len(preset.layers) > 2 and preset_format.to_data(again) == preset_format.to_data(preset)


def test_one_exports_with_no_trace_in_the_file_and_is_refused_as_a_single_look(scene, tmp_path):
    layers = [{"like": "classic_portal", "location": [0, 0, 1]}, {"like": "shock_wave", "start": 1}]
    (file := tmp_path / "pair.json").write_text(json.dumps({"format": 3, "layers": layers}))
    before = set(bpy.data.user_map())
    files = api.export_live(file, tmp_path, engine="web")
    assert tmp_path / "web/pair.js" in files and set(bpy.data.user_map()) == before
    portal = api.add_effect("classic_portal")
    for use in (
        lambda: api.switch_preset(portal, "summoning"),
        lambda: api.apply_preset("summoning", [portal]),
        lambda: api.add_portal_scene("summoning"),
        lambda: api.bake_flipbook("summoning", tmp_path),
    ):
        with pytest.raises(api.SwirlError, match="several effects"):
            use()


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([], "1 to 32"),
        ([{}] * 33, "1 to 32"),
        ([3], "a layer must be"),
        ([{"like": "nothing"}], "nothing"),
        ([{"layers": [{}]}], "layers of its own"),
        ([{"location": [1, 2]}], "location"),
        ([{"scale": [[0, 1, 1, "big"]]}], "scale"),
        ([{"keys": {"blend": [[0, 1]]}}], "cannot be keyed"),
        ([{"keys": {"spin": [[1, 0], [0, 1]]}}], "in order"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, layers, message):
    (file := tmp_path / "wrong.json").write_text(json.dumps({"format": 3, "layers": layers}))
    with pytest.raises(api.SwirlError, match=message):
        api.import_preset(file)


def test_every_layer_is_built_in_a_file_that_has_an_effect_already():
    api.add_effect("classic_portal")
    with sync.deferring_slow_updates():
        root = api.add_effect("teleport")
    assert all(sync.BUILT_KEY in (obj.active_material or obj) for obj in root.children)
