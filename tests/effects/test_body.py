"""A portal's body: strands, mist, the throat, haze, liquid, Contact and Conform."""

import math

import bpy
import numpy as np
import pytest

from support.bodies import vertices
from support.pixels import psnr, read_image
from support.shots import lit_size, update
from support.stage import glowing_plane, plain_world
from support.studio import bake_linear, render, render_on_farm, set_up_render
from swirl_addon import api, compat
from swirl_addon.flipbook.bodies import BodyRenderer
from swirl_addon.model.presets import built_in
from swirl_addon.model.registry import effects
from swirl_addon.scene import meshes, parts

PORTALS = [id for id, preset in built_in().items() if preset.effect is effects()["portal"]]
SWITCHES = {
    "plain": {},
    "strands": {"use_strands": True, "strand_width": 0.015},
    "mist": {"use_mist": True},
    "throat": {"throat": 0.9},
    "haze": {"use_haze": True, "haze_amount": 8},
    "liquid": {"finish": "liquid"},
    "contact": {},
}
TILE, SPACING = 48, 3.6


def added(preset="portal", **values):
    api.set_values(portal := api.add_effect(preset), **{"use_bloom": False, **values})
    return portal


def whole_body(portal, frame=None):
    """The vertices of the portal and of each of its parts, by name."""
    meshes = {kind: obj for kind, obj in parts.active_parts(portal).items() if obj.type == "MESH"}
    return {kind: vertices(obj, frame) for kind, obj in {"surface": portal, **meshes}.items()}


def row_of_portals(engine):
    """One for each of SWITCHES, turned aside, before a backdrop whose stripes haze can bend."""
    count = len(SWITCHES)
    scene = set_up_render(engine, (TILE * count, TILE), samples=8, width=SPACING * count)
    scene.cycles.filter_width = scene.render.filter_size = 1.5
    for index, (name, values) in enumerate(SWITCHES.items()):
        x = (index - (count - 1) / 2) * SPACING
        portal = added("classic_portal", **values)
        portal.location.x, portal.rotation_euler.z = x, 0.5
        if name == "contact":
            ball = glowing_plane((0, 0, 0), (x, 0, 0), 0.6)
            ball.rotation_euler, ball.hide_render = (0, 0.8, 0), True
            api.add_contact(portal, [ball])
    for z in np.arange(-1.8, 1.9, 0.6):
        glowing_plane((0.4, 0.4, 0.4), (0, 3, z), 0.3).scale.x = 100
    update()


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param("EEVEE", marks=pytest.mark.thorough)])
def test_each_part_renders_without_the_add_on(scene, engine):
    row_of_portals("CYCLES")
    script = f"scene.render.engine = {compat.EEVEE!r}" if engine == "EEVEE" else ""
    [frame] = render_on_farm(20, 20, script=script)
    tiles = np.split(frame[..., :3].clip(0, 2), len(SWITCHES), axis=1)
    changed = [int(np.sum(np.abs(tile - tiles[0]).max(axis=2) > 0.2)) for tile in tiles[1:]]
    assert min(changed) > 30, changed


def test_from_its_edge_the_portal_is_a_tenth_as_wide_as_it_is_high(scene):
    set_up_render(size=(96, 96), samples=4, width=3.6)
    added(use_light=False).rotation_euler.z = math.pi / 2
    width, height = lit_size(0.1 * render(30))
    assert width > 0.25 * height > 10


@pytest.mark.parametrize("preset", ["portal", "fire_ring", "liquid_gate"])
def test_a_body_loops_exactly_and_follows_the_time_scale(scene, preset):
    portal = added(preset, loop=True, loop_length=2)
    first = whole_body(portal, 10)

    def is_as_at_first(frame):
        now = whole_body(portal, frame)
        if any(now[kind].shape != first[kind].shape for kind in first):
            return False
        # A surface's faces are sorted by depth, so its vertices may come in any order.
        pairs = ((np.sort(now[kind], axis=0), np.sort(first[kind], axis=0)) for kind in first)
        return all(np.allclose(*pair, atol=2e-3) for pair in pairs)

    assert is_as_at_first(58) and not is_as_at_first(19)
    api.set_scene_time_scale(0.5)
    assert is_as_at_first(19)


def test_a_body_follows_its_outline_and_its_opening(scene):
    portal = added(outline="rectangle", proportion=0.4, strand_reach=0.1, strand_inflow=0)
    api.add_ramp(portal, "open", 1, 20)
    for kind in ("strands", "mist"):
        assert np.abs(whole_body(portal, 1)[kind]).max(initial=0) < 1e-3
    width, _, height = np.ptp(whole_body(portal, 30)["strands"], axis=0)
    assert (width, height) == pytest.approx((0.8, 2), abs=0.2)


def test_the_throat_sinks_in_radii_and_stops_short_of_a_wall(scene):
    portal = added(throat=0.5)
    assert vertices(portal)[:, 1].max() == pytest.approx(0.5, abs=0.01)
    glowing_plane((1, 1, 1), (0, 0.1, 0), 9)
    api.set_values(portal, throat=0.6)
    for kind, places in whole_body(portal, 30).items():
        assert 0.05 < places[:, 1].max() < 0.105, kind


def test_a_liquid_shoots_out_a_plume_that_falls_back(scene):
    portal = added("liquid_gate")
    api.add_ramp(portal, "open", 1, 41)
    early, peak, settled = (-vertices(portal, frame)[:, 1].min() for frame in (2, 17, 41))
    assert early < 0.1 and peak > 1.5 and 0 < settled < 0.1


def test_pass_through_makes_contact_at_both_ends(scene):
    here, there = added("classic_portal"), added("classic_portal")
    there.location.x = 20
    api.link_portals(here, there)
    bpy.ops.mesh.primitive_cube_add(size=0.4, location=(0.3, -0.1, 0))
    cube = bpy.context.object
    api.add_pass_through(here, [cube])
    for portal in (here, there):
        skin = parts.active_parts(portal)["contact"]
        data = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes[
            "swirl_data"
        ]
        distances = np.array([each.vector.x for each in data.data])
        on_line = vertices(skin)[distances < 0.01]
        assert np.ptp(on_line, axis=0)[::2] == pytest.approx(0.4, abs=0.04)
    api.remove_pass_through(here, [cube])
    assert "contact" not in {*parts.active_parts(here), *parts.active_parts(there)}


def test_a_portal_lies_on_a_column_and_moves_with_it(scene):
    bpy.ops.mesh.primitive_cylinder_add(vertices=64, radius=1, depth=6, location=(0, 1.2, 0))
    column = bpy.context.object
    still = dict.fromkeys(("spark_speed", "spark_swirl", "spark_spread", "spark_gravity"), 0)
    portal = added("classic_portal", use_sparks=True, spark_count=200, spark_floor=-9, **still)
    api.conform(portal, column)
    for x in (0, 3):
        column.location.x = x
        for kind in ("surface", "sparks"):
            places = whole_body(portal, 30)[kind] - (x, 1.2, 0)
            assert np.linalg.norm(places[:, :2], axis=1) == pytest.approx(1.01, abs=0.03), kind
        # The rim keeps its width along the surface.
        assert np.arcsin(places[:, 0].max()) == pytest.approx(0.86, abs=0.05)
    api.conform(portal, None)
    assert np.ptp(vertices(portal)[:, 1]) < 0.2 and portal.parent is None


def test_quality_thins_the_body_and_what_is_off_is_not_built(scene):
    portal = added()
    full = len(whole_body(portal)["strands"])
    api.set_values(portal, quality="preview")
    assert len(whole_body(portal)["strands"]) == pytest.approx(full / 4, rel=0.05)
    api.set_values(portal, quality="crowd")
    assert parts.active_parts(portal)["strands"].hide_viewport
    api.set_values(portal, use_strands=False, use_mist=False, throat=0, use_light=False)
    assert scene.objects[:] == [portal] and len(vertices(portal)) == 4


def test_strands_and_mist_trail_behind_a_portal_unless_they_follow(scene):
    portal = added()
    still = whole_body(portal, 20)
    for frame, x in ((10, -8), (20, 0)):
        portal.location.x = x
        portal.keyframe_insert("location", frame=frame)
    api.set_values(portal)
    trailing = whole_body(portal, 20)
    api.set_values(portal, body_follow=1)
    for kind in ("strands", "mist"):
        assert trailing[kind][:, 0].min() < still[kind][:, 0].min() - 1
        assert whole_body(portal, 20)[kind][:, 0].min() == pytest.approx(
            still[kind][:, 0].min(), abs=0.01
        )


@pytest.mark.parametrize("preset", ["hex_tunnel", "doorway"])
def test_a_body_slides_round_corners_without_jumping(preset):
    moments = {"loop": False, "frame_start": 30, "frame_end": 30.02}
    plan = api.plan_bake(preset, frames=5, size=128, bloom=0, **moments)
    bodies = BodyRenderer(plan.effect, plan.values, {})
    frames = [bodies.light(cell, (128, 128)).clip(0, 1) for cell in plan.cells]
    assert min(map(psnr, frames, frames[1:])) > 58


def test_two_hazes_that_overlap_leave_no_black(scene):
    set_up_render(size=(48, 24), samples=4, width=6)
    glowing_plane((1, 1, 1), (0, 3, 0), 30)
    for x in (-1, 1):
        added("classic_portal", use_haze=True).location.x = x
    update()
    assert render(1)[..., :3].min() > 0.95


def test_a_part_that_the_user_hides_stays_hidden_and_all_hide_with_the_portal(scene):
    set_up_render(size=(24, 24), samples=2, width=3.2)
    bpy.ops.mesh.primitive_plane_add(size=9, location=(0, 3, 0), rotation=(math.pi / 2, 0, 0))
    portal = added(strand_width=0.02)
    whole, hidden = render(1), [parts.active_parts(portal)[kind] for kind in ("strands", "lamp")]
    for part in hidden:
        part.hide_render = True
    api.set_values(portal, strand_count=200)
    without = render(1)
    assert all(part.hide_render for part in hidden) and psnr(whole, without) < 25
    for part in hidden:
        part.hide_render = False
    portal.keyframe_insert("hide_render", frame=1)
    portal.hide_render = True
    portal.keyframe_insert("hide_render", frame=2)
    shown, gone = render_on_farm(1, 2)
    assert shown[0, 0, :3].max() > 0.01 and gone[..., :3].max() == 0


def test_a_lamp_whose_power_is_the_users_still_hides_with_the_portal(scene):
    lamp = parts.active_parts(portal := added("classic_portal", use_light=True))["lamp"]
    lamp.data.driver_remove("energy")
    portal.hide_render = True
    api.set_values(portal)
    assert lamp.evaluated_get(bpy.context.evaluated_depsgraph_get()).hide_render


def test_a_throat_keeps_the_plane_of_its_rim(scene):
    def plane():
        mesh = portal.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        return meshes.rim_plane(portal, portal.active_material, mesh)

    portal = added("classic_portal", radius=1.5)
    flat = plane()
    api.set_values(portal, throat=1, finish="liquid")
    assert np.allclose(plane(), flat, atol=1e-4) and flat[0, 0] == pytest.approx(1.5 * 2.24)
    portal.modifiers.new("Bend", "SIMPLE_DEFORM").angle = 3
    assert plane() is None


@pytest.mark.parametrize("preset", ["classic_portal", "portal", "rift"])
def test_skipping_the_empty_space_changes_no_pixel(scene, preset):
    set_up_render(size=(64, 64))
    portal = added(preset, use_strands=False, use_mist=False, use_sparks=False, throat=0)
    skipping = render(1)
    portal.active_material.node_tree.nodes["Mix Shader"].mute = True
    assert np.abs(render(1) - skipping).max() < 1e-4 and skipping[..., :3].max() > 1


def test_a_sheet_holds_the_body_that_a_render_shows(scene):
    portal = added(use_light=False)
    once = {"frames": 1, "loop": False, "frame_start": 30, "size": 96}
    side = 2.24 * api.plan_bake(portal, bloom=0, padding=0, **once).cells[0]["reach"][0]
    set_up_render(samples=16, width=side).cycles.filter_width = 1.5
    baked, with_numpy = (bake_linear(portal, backend=way, **once)[0] for way in ("gpu", "cpu"))
    assert psnr(baked.clip(0, 1), with_numpy.clip(0, 1)) > 35
    x = (np.arange(96) - 47.5) * side / 96
    outside = np.hypot(*np.meshgrid(x, x)) > 1.05
    light = [picture[outside, :3].sum(axis=1) for picture in (with_numpy, render(30))]
    assert light[0].sum() == pytest.approx(light[1].sum(), rel=0.25) and light[0].mean() > 0.02
    assert np.corrcoef(*np.sqrt(light))[0, 1] > 0.85


RED, YELLOW = (1, 0, 0), (1, 0.5, 0)


def is_warm(pixels):
    red, green, blue = pixels[..., :3].reshape(-1, 3).sum(axis=0)
    return red > 1.5 * green and blue < 0.02 * red


def test_two_colors_recolor_every_preset():
    for preset in PORTALS:
        colors = {"color_inner": YELLOW, "color_outer": RED, "spark_count": 50, "strand_count": 9}
        sheet = bake_linear(preset, values=colors, size=16, backend="cpu", loop=False)
        assert is_warm(sheet), preset


def test_both_colors_show_in_the_tones_that_are_not_burnt_out():
    colors = {"color_inner": (1, 1, 0), "color_outer": (0, 1, 0)}
    pixels = bake_linear("portal", values=colors, size=64, backend="cpu", loop=False)[0]
    red, green = pixels[(pixels[..., 1] > 0.2) & (pixels[..., 1] < 4)].T[:2]
    assert np.mean(red > 0.7 * green) > 0.25 and np.mean(red < 0.4 * green) > 0.15


def test_two_colors_recolor_in_the_panel_and_in_variants(scene, tmp_path):
    portal = added()
    for key, color in (("color_inner", YELLOW), ("color_outer", RED)):
        portal.active_material[key][:] = color
        portal.active_material.update_tag()
        update()
    assert is_warm(bake_linear(portal, size=16, backend="cpu"))
    (table := tmp_path / "rows.csv").write_text(
        'name,color_inner,color_outer\nred,"1,0.5,0","1,0,0"'
    )
    [variant] = api.bake_variants("portal", table, tmp_path, frames=1, size=16, format="exr")
    assert is_warm(read_image(variant.sheet))
    api.set_gradient(portal, [(0, (0, 0, 0)), (1, (0, 0, 1))])
    assert not is_warm(bake_linear(portal, size=16, backend="cpu"))


def saved_png(folder):
    scene = bpy.context.scene
    scene.render.image_settings.file_format, scene.render.filepath = "PNG", str(folder / "shot.png")
    bpy.ops.render.render(write_still=True)
    return read_image(folder / "shot.png")


@pytest.mark.parametrize("preset", ["classic_portal", "spark_ring"])
def test_transparent_film_keeps_a_portals_light_in_the_saved_image(scene, tmp_path, preset):
    set_up_render(size=(48, 48), samples=4, width=3).view_settings.view_transform = "Standard"
    added(preset, light_alpha=False, use_light=False)
    on_black = saved_png(tmp_path)[..., :3]
    scene.render.film_transparent = True
    saved = saved_png(tmp_path)
    assert (saved[..., :3] * saved[..., 3:]).sum() > 0.75 * on_black.sum() > 100


@pytest.mark.parametrize("preset", ["portal", "spark_ring"])
def test_a_portal_on_a_white_wall_is_not_pale(scene, tmp_path, preset):
    set_up_render(size=(48, 48), samples=4, width=2.6)
    plain_world()
    glowing_plane((1, 1, 1), (0, 0.02, 0), 9)
    added(preset)
    pixels = saved_png(tmp_path)[..., :3]
    saturation = np.ptp(pixels, axis=2) / pixels.max(axis=2)
    x = (np.arange(48) - 23.5) * 2.6 / 48
    on_rim = np.abs(np.hypot(*np.meshgrid(x, x)) - 0.9) < 0.1
    assert np.mean(saturation[on_rim] > 0.45) > 0.2
