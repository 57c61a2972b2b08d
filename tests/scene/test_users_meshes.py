"""Blender sizes and rounds an effect as it evaluates, and no mesh is edited."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Vector

from support.pixels import psnr, read_image, to_linear
from support.shots import animation_frame, instance_of, into, lit_size, mend, said, select, update
from support.stage import glowing_plane, plain_world
from support.studio import key, render, render_on_farm, set_up_render
from swirl_addon import api
from swirl_addon.scene import sync
from swirl_addon.scene.bodies.keys import ROOM_KEY
from swirl_addon.scene.nodes.effect_node import effect_nodes


@pytest.fixture
def portal(scene):
    set_up_render(size=(120, 120), width=6)
    return api.add_effect("classic_portal")


def vertices(obj):
    return [vertex.co[:] for vertex in obj.data.vertices]


def evaluated_x(obj):
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([(obj.matrix_world @ vertex.co).x for vertex in shown.data.vertices])


def test_joined_and_applied_geometry_stays_where_it_is(portal):
    portal.location.x = -1
    bpy.ops.object.transform_apply()
    bpy.ops.mesh.primitive_cube_add(location=(4, 0, 0))
    select(bpy.context.object, portal)
    bpy.ops.object.join()
    before = vertices(portal)
    api.add_ramp(portal, "open", 1, 24)
    api.set_values(portal, radius=1.5)
    assert vertices(portal) == before and evaluated_x(portal).max() == pytest.approx(5)
    assert evaluated_x(portal)[:4].mean() == pytest.approx(-1)
    assert np.ptp(evaluated_x(portal)[:4]) > 1.5 * 2.24 and said() == []


def test_a_shape_key_a_new_name_or_applying_the_modifier_changes_nothing(portal):
    api.set_values(radius=2.0, seed=7)
    expected = render(5)
    api.set_values(radius=1.4, seed=0)
    modifier, [node] = portal.modifiers[0], effect_nodes(portal.active_material)
    bpy.ops.object.modifier_apply(modifier=modifier.name)
    update()
    assert not portal.modifiers
    api.set_values(radius=1.0)
    update()
    assert len(portal.modifiers) == 1
    portal.shape_key_add()
    node.name = portal.modifiers[0].name = "Gate"
    api.set_values(radius=2.0, seed=7)
    assert psnr(render(5), expected) > 50


def test_a_driven_radius_is_the_same_in_a_still_an_animation_and_on_a_farm(portal):
    portal.active_material.driver_add('["radius"]').driver.expression = "1+frame/10"
    bpy.context.scene.frame_set(1)
    on_farm, animated = render_on_farm(15, 15)[0], animation_frame(15)
    assert psnr(on_farm, render(15)) > 60 and psnr(animated, on_farm) > 60
    assert lit_size(on_farm)[0] == pytest.approx(2.5 * 2.1 * 20, abs=4)


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_keep_round_follows_keyed_scale_and_an_instances(portal, engine):
    set_up_render(engine, size=(120, 120), width=6)
    round_ = lit_size(render(10))
    portal.keyframe_insert("scale", frame=1)
    portal.scale.x = 2
    portal.keyframe_insert("scale", frame=10)
    bpy.context.scene.frame_set(1)
    assert lit_size(animation_frame(10)) == round_
    portal.animation_data.action = None
    portal.scale.x = 1
    instance_of(into(portal, "Effects", linked=False)).scale.x = 2
    assert lit_size(render(10)) == round_


def test_a_copy_with_another_material_is_sized_for_that(portal):
    copy = api.duplicate_effect(portal)
    api.set_values(copy, radius=2.0)
    update()
    assert (portal.dimensions.x, copy.dimensions.x) == pytest.approx((2.24, 4.48))
    copy.active_material = bpy.data.materials.new("Plain")
    sync.update(copy)
    assert not (copy.modifiers or copy.animation_data or copy.keys())


def test_scenes_that_share_an_effect_each_keep_their_frame_rate(portal):
    first = bpy.context.scene
    key(portal.active_material, "time_scale", {1: 1.0, 25: 2.0})
    key(portal.active_material, "spin", {1: 0.0, 25: 1.0})
    expected = render(25)
    bpy.ops.scene.new(type="LINK_COPY")
    bpy.context.scene.render.fps = 48
    api.set_scene_time_scale(2)
    assert psnr(render_on_farm(25, 25)[0], expected) > 60
    api.set_scene_time_scale(1)
    assert psnr(render(25), expected) < 30
    bpy.context.window.scene = first
    assert psnr(render_on_farm(25, 25)[0], expected) > 60 and said() == []
    key(first, "swirl_time_scale", {1: 1.0, 9: 3.0})
    assert "Time Scale keys" in said(bpy.data.scenes[1])[0]


def test_any_number_of_portals_in_a_row_is_seen_through(portal, capsys):
    scene = bpy.context.scene
    glowing_plane((0.5, 0.5, 0.5), (0, 4, 0), 20)
    copies = [api.duplicate_effect(portal) for _ in range(11)]
    for index, copy in enumerate(copies):
        copy.location.y = 0.2 * index + 0.2
    assert said() == [] and capsys.readouterr().out.count("Light Paths") == 1
    assert render_on_farm(1, 1)[0][39, 39, 0] == pytest.approx(0.5, abs=0.01)
    bpy.data.batch_remove(copies)
    render()
    assert scene.cycles.transparent_max_bounces == 8


def test_portals_that_are_added_in_a_row_each_find_the_wall(scene):
    glowing_plane((0.5, 0.5, 0.5), (0, 0.2, 0), 20)
    first, second = (api.add_effect("portal") for _ in range(2))
    assert first[ROOM_KEY] == second[ROOM_KEY] < 0.25


def test_a_setting_that_the_user_has_changed_since_is_not_put_back(portal):
    copies = [api.duplicate_effect(portal) for _ in range(6)]
    bpy.context.scene.cycles.transparent_max_bounces = 30
    bpy.data.batch_remove(copies)
    render()
    assert bpy.context.scene.cycles.transparent_max_bounces == 30


def test_lost_drivers_are_named_and_mended(portal):
    expected = render(9)
    portal.active_material.node_tree.animation_data_clear()
    bpy.context.scene.frame_set(1)
    mend("lost drivers")
    assert psnr(render(9), expected) > 50


def test_a_mesh_with_no_uv_map_gets_one(portal):
    expected = render(9)
    portal.data.uv_layers.remove(portal.data.uv_layers[0])
    update()
    assert psnr(render(9), expected) > 50


def test_an_effect_that_comes_back_is_sized_again_but_a_deleted_modifier_stays_gone(portal):
    material = portal.active_material
    for each in (bpy.data.materials.new("Plain"), material):
        portal.active_material = each
        update()
    [modifier] = portal.modifiers
    portal.modifiers.remove(modifier)
    api.set_values(portal, radius=0.9)
    assert not portal.modifiers and said() == []


def test_meshes_in_any_udim_tile_show_one_material_alike(portal):
    expected, copy = [render(9), render(10)], portal.copy()
    copy.data = portal.data.copy()
    bpy.context.scene.collection.objects.link(copy)
    for obj, tile in ((portal, (1, 0)), (copy, (3, 2))):
        # Through `uv_layers`, Blender 4.5 would write to both meshes.
        for corner in obj.data.attributes[obj.data.uv_layers[0].name].data:
            corner.vector += Vector(tile)
    for frame, shown in ((9, portal), (10, copy)):
        for obj in (portal, copy):
            obj.hide_render = obj != shown
            obj.keyframe_insert("hide_render", frame=frame)
    api.set_values(portal, center=(1.5, 0.5))
    assert min(map(psnr, render_on_farm(9, 10), expected)) > 50
    assert said() == []


def test_one_wire_among_sockets_of_one_name_stays_one(scene):
    material = api.add_effect("dissolve").active_material
    api.set_values(use_wobble=True, use_twist=True, use_wave=True, use_pull=True)
    [node], tree = effect_nodes(material), material.node_tree
    amounts = [socket for socket in node.inputs if socket.name.endswith("Amount")]
    name = amounts[1].name
    tree.links.new(value := tree.nodes.new("ShaderNodeValue").outputs[0], amounts[1])
    api.set_values(loop=True)
    assert len(amounts) > 2 and [link.to_socket.name for link in value.links] == [name]


def test_an_edit_inside_a_group_stays_until_the_user_lets_it_go(portal):
    plain = render()
    bpy.data.node_groups[".portal_density"].nodes["Math"].operation = "ADD"
    edited = render()
    api.set_values(seed=3)
    assert psnr(render(), edited) > 60 > 30 > psnr(edited, plain)
    other = api.add_effect("classic_portal")
    portal.hide_render = True
    assert psnr(render(), plain) > 60
    bpy.data.objects.remove(other)
    portal.hide_render = False
    api.set_values(portal, seed=0)
    mend("was edited")
    assert psnr(render(), plain) > 60


@pytest.mark.parametrize("where", ["Strength", "Surface"])
def test_a_check_says_that_the_users_nodes_have_no_live_shader(portal, tmp_path, where):
    tree = portal.active_material.node_tree
    socket = next(node.inputs[where] for node in tree.nodes if where in node.inputs)
    tree.links.new(tree.nodes.new("ShaderNodeRGB").outputs[0], socket)
    [message] = said()
    assert "no live shader" in message
    with pytest.raises(api.SwirlError, match="no live shader"):
        api.export_live(portal, tmp_path, engine="godot")


def test_switching_presets_in_the_panel_changes_only_the_look(portal):
    own = {"radius": 0.5, "time_scale": 2.0, "keep_round": False, "light_alpha": True}
    api.set_values(**own, twist=9)
    for preset in ("dark_vortex", "fire_ring"):
        bpy.ops.swirl.switch_preset(preset=preset)
    values = api.find_preset("fire_ring").values
    for name, value in api.get_values().items():
        assert name in ("gradient", "spark_floor") or value == pytest.approx(
            (values | own)[name]
        ), name
    default = portal.active_material.id_properties_ui("twist").as_dict()["default"]
    assert default == pytest.approx(values["twist"])


@pytest.mark.parametrize("preset", ["classic_portal", "dissolve"])
def test_gltf_gets_a_transparent_quad_with_a_still_at_once(scene, tmp_path, preset):
    set_up_render()
    plain_world((0, 0, 0))
    finish = {
        "tonemap": "soft" if preset == "classic_portal" else "none",
        "padding": 0,
        "loop": False,
    }
    baked = api.bake_flipbook(
        quad := api.add_effect(preset), tmp_path, frames=1, size=96, alpha="additive", **finish
    )
    scene.camera.data.ortho_scale = 2 * max(vertex.co.x for vertex in quad.data.vertices)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.gltf"), export_format="GLTF_SEPARATE")
    [material] = json.loads((tmp_path / "a.gltf").read_text())["materials"]
    assert material["alphaMode"] == "BLEND" and "emissiveTexture" in material
    bpy.data.objects.remove(bpy.context.object)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.gltf"))
    scene.cycles.samples = 64
    assert psnr(render(1)[..., :3], to_linear(read_image(baked.sheet)[..., :3])) > 28


def test_usd_fbx_and_obj_get_the_still_too(portal, tmp_path):
    bpy.ops.wm.usd_export(filepath=str(tmp_path / "a.usda"))
    assert "UsdPreviewSurface" in (tmp_path / "a.usda").read_text()
    [texture] = tmp_path.glob("textures/*.png")
    assert read_image(texture)[..., 3].min() == 0
    bpy.ops.export_scene.fbx(
        filepath=str(tmp_path / "a.fbx"), path_mode="COPY", embed_textures=True
    )
    assert b"\x89PNG" in (tmp_path / "a.fbx").read_bytes()
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "a.obj"))
    assert "map_Ke" in (tmp_path / "a.mtl").read_text()
