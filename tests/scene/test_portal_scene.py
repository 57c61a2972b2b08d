"""The finished portal."""

import bpy
import numpy as np
import pytest

from support.studio import render_on_farm
from swirl_addon import api, compat
from swirl_addon.scene.state.owner import owner_of


def settings_of(scene):
    groups = (scene, scene.render, scene.view_settings, scene.eevee, scene.cycles, scene.cursor)
    return {
        (index, prop.identifier): repr(getattr(group, prop.identifier))
        for index, group in enumerate(groups)
        for prop in group.bl_rna.properties
        if not (prop.is_readonly or prop.identifier in ("use_nodes", "compositing_node_group"))
    } | {"compositor": compat.compositor_trees(scene)}


def light_of(portal, frame):
    bpy.context.scene.frame_set(frame)
    light = next(child for child in portal.children if child.type == "LIGHT")
    return light.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def rune_glow(portal):
    runes = next(child for child in portal.children if child.name.startswith("Runes"))
    material = runes.active_material.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return material.node_tree.nodes["Principled BSDF"].inputs["Emission Color"].default_value[2]


def glares(scene):
    tree = compat.compositor_trees(scene)[0]
    return [node for node in tree.nodes if node.type == "GLARE" and node.outputs[0].is_linked]


def test_three_actions_from_factory_settings_render_an_opening():
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    first = bpy.context.scene
    before, objects = settings_of(first), set(first.objects)
    bpy.ops.swirl.add_portal_scene()
    bpy.ops.swirl.add_ramp()
    shot = bpy.context.scene
    assert (settings_of(first), set(first.objects)) == (before, objects)
    assert shot.view_settings.view_transform.startswith("ACES" if compat.IS_5 else "AgX")
    assert shot.view_settings.look == ("None" if compat.IS_5 else "AgX - High Contrast")
    assert api.get_values()["use_bloom"] and not glares(shot)
    # Only to make the render cheap.
    shot.render.engine, shot.render.resolution_percentage = "CYCLES", 5
    shot.cycles.samples, shot.cycles.use_denoising = 4, False
    shot.render.image_settings.file_format = "OPEN_EXR"
    closed, opened = (frame[..., :3] for frame in render_on_farm(1, 49, step=48))
    middle, steps = np.s_[22:32, 43:53], np.s_[46:50, 38:58]
    assert opened[middle].mean() > 0.4 > 0.1 > closed[middle].mean()
    assert opened[steps].mean() > 2 * closed[steps].mean() > 0


def test_in_the_current_scene_no_setting_changes_unasked(scene):
    scene.cursor.location = (1, 2, 3)
    scene.cycles.transparent_max_bounces = 32  # Its mist needs more than a new file has.
    before = settings_of(scene)
    bpy.ops.swirl.add_portal_scene(new_scene=False)
    assert bpy.context.scene == scene
    assert settings_of(scene) == before
    portal = bpy.context.active_object
    assert tuple(portal.location) == (1, 2, 3)
    assert sorted(child.type for child in portal.children) == ["LIGHT", *["MESH"] * 4]
    for _ in range(2):
        bpy.ops.swirl.add_portal_scene(
            preset="classic_portal", new_scene=False, bloom=True, aces=True
        )
    assert len(glares(scene)) == 1
    assert scene.view_settings.view_transform.startswith("ACES") == compat.IS_5


def test_a_screen_effect_goes_ahead_of_the_bloom(scene):
    api.add_portal_scene("classic_portal")
    api.add_effect("black_hole")
    before = glares(bpy.context.scene)[0].inputs[0].links[0].from_node
    while before.type == "REROUTE":
        before = before.inputs[0].links[0].from_node
    assert before.label == "Swirl FX"


def test_the_light_takes_the_color_and_follows_the_ramp(scene):
    portal = api.add_portal_scene("classic_portal", new_scene=False)
    api.set_values(portal, color_inner=(2, 0, 0), color_outer=(1, 1, 0), strength=2)
    api.add_ramp(portal, "open", 1, 11)
    api.set_ramp_curve(portal, "strength", [(0, 0), (1, 1)])
    api.set_ramp_curve(portal, "radius", [(0, 0), (1, 1)])
    assert [light_of(portal, f).energy for f in (1, 6, 11)] == pytest.approx([0, 40, 160])
    assert tuple(light_of(portal, 11).color) == (1.5, 0.5, 0)


def test_a_duplicates_light_follows_the_duplicate(scene):
    portal = api.add_portal_scene("classic_portal", new_scene=False)
    copy = api.duplicate_effect(portal)
    api.set_values(copy, strength=3)
    assert owner_of(copy) != owner_of(portal)
    assert len(copy.children) == len(portal.children) == 3
    assert (light_of(portal, 1).energy, light_of(copy, 1).energy) == (80, 240)
    assert rune_glow(copy) == pytest.approx(3 * rune_glow(portal)) != 0


def test_only_a_portal_stands_in_the_ring(scene):
    with pytest.raises(api.SwirlError, match="'Black Hole' is no portal"):
        api.add_portal_scene("black_hole")
    assert (len(bpy.data.scenes), len(bpy.data.objects)) == (1, 0)
