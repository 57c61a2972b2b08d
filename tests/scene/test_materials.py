from dataclasses import replace

import bpy
import numpy as np
import pytest

from support import formulas
from support.pixels import psnr
from support.stage import plain_world, write_picture
from support.studio import bake_linear, key, render, render_on_farm, set_up_render
from swirl_addon import api
from swirl_addon.errors import SwirlError
from swirl_addon.model.textures import noise

SURFACES = [p.id for p in api.presets() if not (p.layers or p.effect.on_screen)]
_FLAT = dict.fromkeys(("use_sparks", "use_strands", "use_mist", "use_haze", "use_bloom"), False)
_FLAT |= {"throat": 0.0, "finish": "light"}


def baked(obj, frame, **options):
    return bake_linear(obj, loop=False, frame_start=frame, frame_end=frame + 1, **options)[0]


def add_and_frame(preset, engine="CYCLES", size=96):
    """Adds the preset's surface alone. Its body and its glow have tests of their own."""
    whole = api.find_preset(preset)
    flat = {key: off for key, off in _FLAT.items() if key in whole.values}
    obj = api.add_effect(replace(whole, values={**whole.values, **flat}))
    bpy.context.view_layer.update()
    set_up_render(engine, (size, size), width=obj.dimensions.x)
    return obj


@pytest.mark.parametrize("preset", SURFACES)
def test_cycles_agrees_with_the_bake(scene, preset):
    obj = add_and_frame(preset)
    plain_world((1, 1, 1) if api.get_values()["blend"] == "multiply" else (0, 0, 0))
    chart = api.get_values().get("base_color") or "use_mask" in api.get_values()
    size = 512 if chart else 96  # a bake shrinks an image to its cell, and Cycles does not
    scene.render.resolution_x = scene.render.resolution_y = size
    frame = baked(obj, 20, size=size)
    behind = scene.world.node_tree.nodes["Background"].inputs[0].default_value[0]
    expected, peak = frame[..., :3] + behind * (1 - frame[..., 3:]), max(frame.max() / 4, 1)
    assert psnr(render(20)[..., :3] / peak, expected / peak) > 35


@pytest.mark.parametrize("blend", ["additive", "alpha", "multiply"])
def test_blend_modes(scene, blend):
    add_and_frame("classic_portal")
    api.set_values(blend=blend, opacity=0.8)
    back = np.array([0.2, 0.5, 0.1])
    plain_world(back)
    light, cover = formulas.portal(96, noise.generate("clouds", 0)[..., 0], 0, opacity=0.8)
    expected = {
        "additive": back + light,
        "alpha": back * (1 - cover) + light,
        "multiply": back * (1 + (light - 1) * cover),
    }[blend]
    assert psnr(render(1)[..., :3], expected) > 35


def test_eevee_agrees_with_the_bake_and_shows_no_seam(scene):
    obj = add_and_frame("classic_portal", "EEVEE", 512)
    assert psnr(render(9)[..., :3], baked(obj, 9, size=512)[..., :3]) > 35

    def seam_error(rows):
        """The line hides between two 2×2 blocks, so it is tried at both parities."""
        scene.camera.location.z = rows * 2.24 / 512
        error = np.abs(render(9) - np.roll(baked(obj, 9, size=512), rows, axis=0))[..., :3]
        return error[252:260, 40:150].max()

    assert max(seam_error(0), seam_error(1)) < 0.04
    api.set_values(obj, seam_fix=False)
    assert max(seam_error(0), seam_error(1)) > 0.2


@pytest.mark.parametrize(("fps", "base"), [(12, 1), (60, 1), (30, 1.001)])
def test_time_is_in_seconds_at_any_frame_rate(scene, fps, base):
    add_and_frame("classic_portal")
    scene.render.fps, scene.render.fps_base = fps, base
    light, _ = formulas.portal(96, noise.generate("clouds", 0)[..., 0], 30 * base / fps)
    assert psnr(render(31)[..., :3], light) > 40


def test_a_farm_renders_the_same_without_the_add_on(scene):
    obj = add_and_frame("dark_vortex")
    key(obj.active_material, "strength", {1: 0.2, 21: 2.0})
    key(obj.active_material, "spin", {1: 0.0, 21: 1.5})
    stills = [render(frame) for frame in (1, 11, 21)]
    assert psnr(stills[0], stills[2]) < 30
    assert psnr(render_on_farm(1, 21, 10), stills) > 80


def test_transparent_film_keeps_the_glow_with_alpha_from_light(scene):
    add_and_frame("classic_portal")
    scene.render.film_transparent = True
    api.set_values(light_alpha=False)
    assert render()[48, 48, 3] < 0.01
    api.set_values(light_alpha=True)
    picture = render()
    assert picture[48, 48, 3] > 0.99 and picture[0, 0, 3] < 0.01


def test_a_preset_goes_on_any_mesh_and_stays_round(scene):
    bpy.ops.mesh.primitive_grid_add(size=2.24, rotation=(np.pi / 2, 0, 0))
    bpy.context.object.scale.x = 2
    bpy.context.view_layer.update()
    bpy.ops.swirl.apply_preset(preset="classic_portal")
    set_up_render()
    light, _ = formulas.portal(96, noise.generate("clouds", 0)[..., 0], 0)
    assert psnr(render(1)[..., :3], light) > 40


def test_the_users_image_replaces_the_noise(scene, tmp_path):
    obj = add_and_frame("classic_portal")
    tile = noise.generate("cells", 7)[..., 0]
    path = write_picture(tmp_path / "n.png", np.round(tile[::-1, :, None] * 255).astype(np.uint8))
    api.set_image(obj, path)
    light, _ = formulas.portal(96, tile, 0)
    assert psnr(render(1)[..., :3], light) > 40
    assert psnr(baked(obj, 1)[..., :3], light) > 50


def test_keys_outside_a_range_are_clamped_in_the_shader(scene):
    obj = add_and_frame("classic_portal")
    obj.active_material["contrast"], obj.active_material["arms"] = -3.0, 0
    obj.active_material.update_tag()
    light, _ = formulas.portal(96, noise.generate("clouds", 0)[..., 0], 0, contrast=0.5, arms=1)
    assert psnr(render(1)[..., :3], light) > 40


def test_a_portal_stands_at_the_cursor_facing_minus_y(scene):
    scene.cursor.location = (1, 2, 3)
    assert bpy.ops.swirl.add_effect(preset="classic_portal") == {"FINISHED"}
    obj = bpy.context.active_object
    assert obj.select_get() and obj.location[:] == (1, 2, 3)
    assert (obj.matrix_world.to_3x3() @ obj.data.polygons[0].normal).y == pytest.approx(-1)
    assert obj.dimensions.x == pytest.approx(2 * 1.12)
    assert all(image.packed_file for image in bpy.data.images)


def test_groups_are_named_after_functions_and_read_left_to_right(scene):
    api.add_effect("classic_portal")
    api.add_effect("classic_portal")
    names = [group.name for group in bpy.data.node_groups if "swirl_digest" in group]
    assert {".portal_shade", ".portal_wisps"} <= set(names) and ".portal_shade.001" not in names
    for name in names:
        links = bpy.data.node_groups[name].links
        assert all(link.from_node.location.x < link.to_node.location.x for link in links)
    contrast = bpy.data.node_groups[".portal_wisps"].interface.items_tree["Contrast"]
    assert (contrast.min_value, contrast.max_value) == (0.5, 6) and contrast.description


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"strenght": 1}, "did you mean 'strength'"),
        ({"strength": 2, "contrast": 9}, "contrast must be from 0.5 to 6"),
        ({"arms": 2.5}, "whole number"),
        ({"radius": float("nan")}, "radius must be from"),
        ({"blend": "screen"}, "Unknown blend"),
        ({"color_inner": (1, 0)}, "3 numbers"),
    ],
)
def test_bad_values_change_nothing(scene, values, cause):
    api.add_effect()
    before = api.get_values()
    with pytest.raises(SwirlError, match=cause):
        api.set_values(**values)
    assert api.get_values() == before


def test_a_mesh_without_faces_is_refused(scene):
    bpy.ops.mesh.primitive_circle_add()
    with pytest.raises(SwirlError, match="'Circle' has no faces"):
        api.apply_preset("classic_portal")
    assert not bpy.data.materials


def test_a_image_is_made_when_an_option_first_needs_it(scene):
    obj = add_and_frame("swirl", size=512)
    first = render(1)
    api.set_values(transition="keyed", transition_mix=1.0)
    assert psnr(render(1), baked(obj, 1, size=512)) > 35 and psnr(render(1), first) < 20


def test_groups_speak_the_glsls_language_and_are_shared_and_hidden(scene):
    for preset in ("classic_portal", "swirl", "dissolve"):
        api.add_effect(preset)
    groups = {group.name: group for group in bpy.data.node_groups}
    assert all(name[0] == "." for name in groups if not name.startswith("glTF"))
    assert ".fx_rotate.001" not in groups and ".fx_scale.001" not in groups
    shade = groups[".portal_shade"]
    assert {"density", "rim", "core", "tint", "window"} <= {node.label for node in shade.nodes}
    kinds = {item.name: item.socket_type for item in shade.interface.items_tree}
    assert kinds["Inner Color"] == kinds["Result"] == "NodeSocketColor" != kinds["P"]


def test_the_top_node_gives_alpha_mask_radial_and_pattern(scene):
    tree = add_and_frame("classic_portal").active_material.node_tree
    node, tile = tree.nodes["Swirl FX"], noise.generate("clouds", 0)[..., 0]
    r = 2.24 * abs(formulas.offsets((96, 96)))
    disc, plain = (
        1 - formulas.smoothstep(0.8, 1, r),
        formulas.portal(96, tile, 0, color_inner=(1, 1, 1), color_outer=(1, 1, 1))[0][..., 0],
    )
    pattern = plain - 0.8 * np.exp(-((9 * (r - 0.86)) ** 2)) - np.exp(-18 * r**2)
    for name, expected in {"Alpha": disc, "Mask": disc, "Radial": r, "Pattern": pattern}.items():
        tree.links.new(node.outputs[name], tree.nodes["Add Shader"].inputs[0])
        where = r < (0.8 if name == "Pattern" else 2)
        assert psnr(render(1)[..., 0][where], expected[where]) > 40, name
    swirl = api.add_effect("swirl").active_material.node_tree.nodes["Swirl FX"]
    assert "Mask" in swirl.outputs and "Pattern" not in swirl.outputs
