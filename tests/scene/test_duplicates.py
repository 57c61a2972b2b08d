"""A copy of an effect keeps its ramps, keys and images, and can be edited alone."""

import bpy
import pytest

from support.animation import borrow, drag_point, driven, keys_of, push_down, track
from support.studio import key
from swirl_addon import api
from swirl_addon.scene.duplicates import shared_with
from swirl_addon.scene.state.owner import owner_of

pytestmark = pytest.mark.usefixtures("scene")
FRAMES = [1, 7, 11, 30]


def animated(preset):
    obj = api.add_effect(preset)
    api.add_ramp(obj, "open", 1, 21)
    drag_point(owner_of(obj), "radius", 2, (0.5, 1.4))
    key(owner_of(obj), "time_scale", {1: 1.0, 9: 0.2})
    api.set_image(obj, bpy.data.images.new("Mine", 4, 4), "noise")
    return obj


def history(obj):
    return [driven(owner_of(obj), frame) for frame in FRAMES]


def by_shift_d():
    bpy.ops.object.duplicate()
    bpy.context.view_layer.update()
    bpy.ops.swirl.make_independent()


@pytest.mark.parametrize("preset", ["classic_portal", "glowing_hole"])
@pytest.mark.parametrize("duplicate", [lambda: bpy.ops.swirl.duplicate_effect(), by_shift_d])
def test_a_copy_is_alike_and_independent(preset, duplicate):
    original = animated(preset)
    before, size = history(original), tuple(original.dimensions)
    duplicate()
    copy = bpy.context.active_object
    assert copy != original
    assert history(copy) == before
    assert owner_of(copy)["noise"] == bpy.data.images["Mine"]
    assert shared_with(copy) == shared_with(original) == 0
    drag_point(owner_of(copy), "radius", 2, (0.5, 2.0))
    api.add_ramp(copy, "close", 25, 29)
    api.set_values(copy, radius=3)
    key(owner_of(copy), "time_scale", {5: 3.0})
    assert track(owner_of(copy), "radius", [11, 30]) == pytest.approx([6, 0])
    assert history(original) == before
    assert tuple(original.dimensions) == size


def test_a_copied_material_drives_its_own_nodes():
    original = animated("classic_portal")
    material = owner_of(api.duplicate_effect(original))
    drivers = (*material.node_tree.animation_data.drivers, *material.animation_data.drivers)
    assert {v.targets[0].id for d in drivers for v in d.driver.variables} - {None} == {material}


def test_sharing_is_noticed():
    original = animated("classic_portal")
    bpy.ops.object.duplicate()
    assert shared_with(original) == 1
    hole = animated("glowing_hole")
    bpy.ops.object.duplicate(linked=True)
    assert shared_with(hole) == 1


def test_blenders_own_duplicate_of_an_empty_gets_its_own_curves():
    original = animated("glowing_hole")
    before = history(original)
    bpy.ops.object.duplicate()
    bpy.context.view_layer.update()
    drag_point(bpy.context.active_object, "radius", 2, (0.5, 2.0))
    assert track(bpy.context.active_object, "radius_ramp", [11]) == pytest.approx([2])
    assert history(original) == before


def test_strips_are_copied():
    original = api.add_effect("classic_portal")
    api.add_ramp(original, "open", 1, 21)
    strip = push_down(owner_of(original))
    copy = api.duplicate_effect(original)
    assert history(copy) == history(original)
    assert owner_of(copy).animation_data.nla_tracks[0].strips[0].action != strip.action


@pytest.mark.parametrize("preset", ["classic_portal", "glowing_hole"])
def test_a_linked_effect_gives_an_editable_copy(preset, tmp_path):
    name = animated(preset).name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "source.blend"), copy=True)
    linked = borrow(tmp_path / "source.blend", name, link=True)
    with pytest.raises(api.SwirlError, match="linked from another file"):
        api.make_independent(linked)
    copy = api.duplicate_effect(linked)
    assert history(copy) == history(linked)
    api.add_ramp(copy, "close", 25, 29)
    assert (
        len(keys_of(owner_of(copy), "progress")),
        len(keys_of(owner_of(linked), "progress")),
    ) == (4, 2)
