"""An upgrade keeps what the user changed in a file of an earlier release."""

from contextlib import contextmanager

import bpy
import pytest

import swirl_addon
from support.pixels import psnr
from support.shots import said
from support.studio import ROOT, render
from swirl_addon import api
from swirl_addon.scene import parts
from swirl_addon.scene.nodes import generated
from swirl_addon.scene.nodes.builder import NodeBuilder

RELEASED = ROOT / "tests/released"
pytestmark = pytest.mark.usefixtures("scene")


@contextmanager
def edited_before_the_upgrade(name, scene_name, folder):
    """Opens a release's file without the add-on, and again with it once the block has edited it."""
    swirl_addon.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(RELEASED / name))
        shown = bpy.context.window.scene = bpy.data.scenes[scene_name]
        shown.render.compositor_device = "CPU"
        plain = render(12)
        yield
        expected = render(12)
        assert psnr(expected, plain) < 40
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / name))
    finally:
        bpy.ops.wm.read_homefile(use_empty=True)
        swirl_addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(folder / name))
    assert psnr(render(12), expected) > 45


def node_of(tree, kind):
    return next(node for node in tree.nodes if node.type == kind)


def scale_first_output(group):
    socket = node_of(group, "GROUP_OUTPUT").inputs[0]
    nodes = NodeBuilder(group)
    nodes.connect(nodes.scale(socket.links[0].from_socket, 0.25), socket)


@pytest.mark.parametrize("name", ["shot-1.blend", "scenes-1-4.5.blend", "scenes-2-4.5.blend"])
def test_nothing_is_taken_for_an_edit_in_an_untouched_file(name):
    bpy.ops.wm.open_mainfile(filepath=str(RELEASED / name))
    assert not [group.name for group in bpy.data.node_groups if generated.is_edited(group)]


@pytest.mark.parametrize("edit", ["node", "constant"])
def test_an_edited_group_of_format_1_stays_in_use_until_it_is_rebuilt(tmp_path, edit):
    with edited_before_the_upgrade("scenes-1-4.5.blend", "Materials", tmp_path):
        group = bpy.data.node_groups["portal_shade"]
        if edit == "node":
            scale_first_output(group)
        else:
            numbers = (s for node in group.nodes for s in node.inputs if s.type == "VALUE")
            next(s for s in numbers if s.default_value == pytest.approx(1.2)).default_value = 0.1
    [problem] = [each for each in api.check_scene() if "was edited" in each.message]
    problem.fix()
    assert not [message for message in said() if "was edited" in message]


def test_an_edited_screen_effect_of_format_1_stays_in_use(tmp_path):
    with edited_before_the_upgrade("scenes-1-4.5.blend", "Screens", tmp_path):
        scale_first_output(bpy.data.node_groups["Swirl FX Black Hole"])


def test_keys_on_the_emission_node_of_format_1_stay(tmp_path):
    with edited_before_the_upgrade("shot-1.blend", "Scene", tmp_path):
        strength = node_of(bpy.data.materials["Portal"].node_tree, "EMISSION").inputs["Strength"]
        for frame, value in ((12, 0.05), (1, 1.0)):
            strength.default_value = value
            strength.keyframe_insert("default_value", frame=frame)


def test_format_2_keeps_an_edited_group_and_a_lamp_that_was_taken_over(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(RELEASED / "scenes-2-4.5.blend"))
    home = bpy.data.objects["Spark Ring"].users_scene[0].name
    with edited_before_the_upgrade("scenes-2-4.5.blend", home, tmp_path):
        ring = bpy.data.objects["Spark Ring"]
        scale_first_output(ring.active_material.node_tree.nodes["Swirl FX"].node_tree)
        lamp = next(child for child in ring.children if child.type == "LIGHT")
        lamp.data.driver_remove("energy")
        lamp.data.energy, lamp.location.x = 7, 0.5
    for is_on in (False, True):
        api.set_values(ring := bpy.data.objects["Spark Ring"], use_light=is_on)
    lamp = parts.active_parts(ring)["lamp"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert (lamp.data.energy, lamp.location.x) == (7, 0.5)
