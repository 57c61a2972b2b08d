"""Files follow the add-on as it changes."""

import json
from itertools import product

import bpy
import numpy as np
import pytest

from support.animation import borrow, keys_of
from support.pixels import psnr, read_image
from support.stage import shot
from support.studio import ROOT, bake_linear, render, render_on_farm
from support.tables import table_of
from swirl_addon import api, compat
from swirl_addon.model import registry
from swirl_addon.model.registry import effect_named, effects
from swirl_addon.model.textures import Placeholder
from swirl_addon.scene.state import owner
from swirl_addon.scene.state.owner import owner_of

RELEASED = ROOT / "tests/released"
VERSION = "{}.{}".format(*bpy.app.version)
SAVED_BY = [version for version in ("4.5", "5.2") if version <= VERSION]


def open_old(saved_by="4.5"):
    bpy.ops.wm.open_mainfile(filepath=str(RELEASED / f"scenes-1-{saved_by}.blend"))


def each_scene(draw):
    frames = []
    for scene in bpy.data.scenes:
        bpy.context.window.scene, scene.render.compositor_device = scene, "CPU"
        frames.append(draw())
    return frames


@pytest.mark.parametrize("saved_by", SAVED_BY)
def test_old_files_render_the_same_as_they_are_after_an_edit_and_on_a_farm(scene, saved_by):
    expected = np.split(read_image(RELEASED / f"scenes-1-{saved_by}.{VERSION}.exr"), 4)
    open_old(saved_by)
    assert {block["swirl_format"] for block, _ in owner.all_owners()} == {owner.FORMAT}
    assert min(map(psnr, each_scene(render), expected)) > 45

    def edited():
        for obj, loop in product(filter(owner_of, bpy.context.scene.objects), (True, False)):
            api.set_values(obj, loop=loop)
        return render()

    assert min(map(psnr, each_scene(edited), expected)) > 45
    assert min(map(psnr, each_scene(lambda: render_on_farm(12, 12)[0]), expected)) > 45


def test_values_keys_curves_and_wiring_survive_and_no_python_name_does(scene):
    open_old()
    portal = bpy.data.materials["Portal"]
    assert api.get_values(portal)["twist_mode"] == "log" and portal["noise"].name == "Own Noise"
    assert np.allclose(keys_of(portal, "spin"), [(1, 0.1), (20, 1.5)])
    assert api.get_ramp_curve(portal, "radius")[1][:2] == pytest.approx((0.5, 1.2))
    nodes = portal.node_tree.nodes
    assert nodes["Own Twist"].outputs[0].links[0].to_socket.name == "Twist"
    assert nodes["Own Hue"].inputs["Color"].links[0].from_socket.name == "Emission"
    recipes = [
        json.loads(image["swirl_recipe"]) for image in bpy.data.images if "swirl_recipe" in image
    ]
    assert ["noise", "clouds", 0] in recipes and {recipe[0] for recipe in recipes} <= set(
        Placeholder
    ) | {"still"}
    assert bpy.data.node_groups[".portal_shade"] and "portal_shade" not in bpy.data.node_groups


@pytest.mark.parametrize("name", ["Portal", "Glowing Black Hole"])
@pytest.mark.parametrize("link", [False, True], ids=["append", "link"])
def test_an_append_is_upgraded_and_a_link_is_left(scene, name, link):
    obj = borrow(RELEASED / "scenes-1-4.5.blend", name, link)
    assert owner_of(obj)["swirl_format"] == (1 if link else owner.FORMAT)
    shot((48, 32), color=(0, 0, 0))
    assert render(12).max() > 1.5
    assert bake_linear(obj, frame_start=12, loop=False).max() > 1.5


def grown(shader, glsl_change):
    """The effect as a later version might have it."""
    table, source = table_of(shader), effect_named(shader).sources[-1]
    later = table["sections"]["Later"] = {"level": {"type": "float", "default": 0}}
    later["drift"] = {"type": "float", "default": 0, "limits": [0, 9], "rate": True}

    later["debug"] = {
        "choices": [*effect_named(shader).by_key["debug"].choices, ["later", "Later", ""]]
    }
    for rows in list(table["sections"].values())[:-1]:
        later["debug"] = rows.pop("debug", {}) | later["debug"]
    head = f"vec4 {shader}_color(vec2 uv) {{"
    return registry.from_table(
        shader, table, source._replace(text=source.text.replace(head, head + glsl_change))
    )[0]


@pytest.mark.parametrize(
    ("shader", "scene_name", "name"),
    [("portal", "Materials", "Portal"), ("black_hole", "Screens", "Glowing Black Hole")],
)
def test_an_old_file_gains_a_new_parameter_speed_and_choice(
    scene, monkeypatch, shader, scene_name, name
):
    later = "if (u_debug == DEBUG_LATER) { return vec4(u_level, u_drift_phase.x, 0.0, 1.0); }"
    monkeypatch.setitem(effects(), shader, grown(shader, later))
    open_old()
    bpy.context.window.scene, obj = bpy.data.scenes[scene_name], bpy.data.objects[name]
    assert owner_of(obj).id_properties_ui("debug").as_dict()["items"][-1][0] == "later"
    api.set_values(obj, debug="later", level=0.25, drift=0.75)
    for node in (
        (*compat.compositor_trees(bpy.context.scene)[0].nodes,)
        if obj.type == "EMPTY"
        else obj.active_material.node_tree.nodes
    ):
        node.mute = node.name.startswith("Own")
    assert render_on_farm(25, 25)[0][33, 22, :3] == pytest.approx((0.25, 0.75, 0), abs=0.01)


def test_a_linked_effect_that_lacks_a_new_parameter_gets_its_default(scene, monkeypatch):
    monkeypatch.setitem(effects(), "black_hole", grown("black_hole", "uv += u_level;"))
    borrow(RELEASED / "scenes-1-4.5.blend", "Glowing Black Hole", link=True)
    shot((48, 32), color=(0, 0, 0))
    assert render(12).max() > 1.5
    assert all(
        curve.driver.is_valid
        for group in bpy.data.node_groups
        if group.animation_data
        for curve in group.animation_data.drivers
    )
