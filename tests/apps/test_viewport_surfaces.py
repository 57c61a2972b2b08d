import numpy as np
import pytest

from support.pixels import psnr, read_image
from support.tables import PORTAL_VARIANTS
from swirl_addon.model.textures import resized

CORE, RIM, CORNER = (0, 0, 0), (0.86, 0, 0), (1.08, 0, 1.08)


def at(window, picture, point):
    return picture[tuple(window.pixel_of(point))]


def difference(a, b):
    return np.abs(a - b).max()


@pytest.mark.parametrize("mode", ["SOLID", "WIREFRAME"])
def test_a_portal_shows_with_no_gray_quad(window, mode):
    window.run(f"space.shading.type = {mode!r}")
    empty = window.view()
    window.run("bpy.ops.swirl.add_effect(preset='classic_portal')")
    picture = window.view()
    core, rim = at(window, picture, CORE), at(window, picture, RIM)
    assert core[2] > 0.85 and core[1] > core[0]
    assert rim[0] > 0.8 and rim[2] > 0.8 and rim[1] < 0.7
    assert difference(at(window, picture, CORNER), at(window, empty, CORNER)) < 2 / 255
    window.run("area.tag_redraw()")
    assert np.array_equal(window.view(), picture)


def test_a_dark_vortex_covers_the_background(window):
    window.run("api.add_effect('dark_vortex')")
    assert at(window, window.view(), CORE).max() < 0.03


def test_what_stands_in_front_hides_it_and_what_is_behind_shows_through(window):
    window.run("""
        bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, -1, 0))
        bpy.ops.mesh.primitive_cube_add(size=0.6, location=(1.1, 1, 1.1))
    """)
    without = window.view()
    window.run("api.add_effect('classic_portal')")
    picture = window.view()
    for point in (CORE, CORNER):
        assert difference(at(window, picture, point), at(window, without, point)) < 2 / 255
    assert difference(at(window, picture, RIM), at(window, without, RIM)) > 0.4


def test_it_follows_the_timeline_and_its_sliders(window):
    window.run("portal = api.add_effect('classic_portal')")
    first = window.view()
    window.run("bpy.context.scene.frame_current = 20")
    assert difference(window.view(), first) > 0.2
    window.run("bpy.context.scene.frame_current = 1")
    assert difference(window.view(), first) < 2 / 255
    window.run("portal.active_material['radius'] = 0.5; portal.active_material.update_tag()")
    picture = window.view()
    assert at(window, picture, RIM).max() < 0.3 and at(window, picture, (0.43, 0, 0))[0] > 0.8


def test_overlapping_portals_blend_in_order(window):
    window.run("""
        glowing, dark = api.add_effect('classic_portal'), api.add_effect('dark_vortex')
        dark.location.y = -1
    """)
    assert at(window, window.view(), CORE).max() < 0.05
    window.run("dark.location.y = 1")
    assert at(window, window.view(), CORE)[2] > 0.85


def test_hidden_objects_and_local_view(window):
    window.run("""
        portal = api.add_effect('classic_portal')
        bpy.ops.mesh.primitive_cube_add(size=0.2, location=(2, 0, 0))
    """)
    local_view = "bpy.ops.view3d.localview(frame_selected=False)"
    for hide, show in (
        ("portal.hide_set(True)", "portal.hide_set(False)"),
        ("portal.hide_viewport = True", "portal.hide_viewport = False"),
        (local_view, local_view),
    ):
        window.run(hide)
        assert at(window, window.view(), CORE).max() < 0.3, hide
        window.run(show)
        assert at(window, window.view(), CORE).max() > 0.85, show


def test_each_viewport_draws_its_own_view(window):
    window.run("api.add_effect('classic_portal'); bpy.ops.screen.area_split(direction='VERTICAL')")
    window.run("space.region_3d.view_location.x = 0.7")
    screen = window.screenshot()[::-1]
    for x, y in window.run("""
        from bpy_extras.view3d_utils import location_3d_to_region_2d as project
        result = []
        for view in (a for a in window.screen.areas if a.type == 'VIEW_3D'):
            main = next(r for r in view.regions if r.type == 'WINDOW')
            x, y = project(main, view.spaces.active.region_3d, (0, 0, 0))
            result.append((int(main.x + x), int(main.y + y)))
        assert len(result) == 2
    """):
        assert screen[y, x, 2] > 0.85


def test_it_is_not_drawn_twice_where_the_material_shows(window):
    window.run("""
        api.add_effect('classic_portal')
        bpy.context.scene.eevee.taa_samples = 1
        space.shading.type = 'MATERIAL'
    """)
    with_handlers = window.view()
    assert at(window, with_handlers, CORE)[2] > 0.7
    window.run("addon.viewport.handlers.uninstall(); area.tag_redraw()")
    try:
        assert difference(window.view(), with_handlers) < 2 / 255
    finally:
        window.run("addon.viewport.handlers.install()")


def test_a_swirl_shows_its_image_in_its_own_colors(window):
    window.run("""
        image = bpy.data.images.new('Flat', 8, 8)
        image.generated_color = (0.9, 0.4, 0.1, 1)
        api.set_image(api.add_effect('swirl'), image)
    """)
    assert difference(at(window, window.view(), (0.3, 0, 0.2)), (0.9, 0.4, 0.1)) < 0.02


def test_the_angles_seam_draws_no_line(window):
    window.run("portal = api.add_effect('classic_portal'); space.region_3d.view_distance = 4")

    def line(seam_fix, lift):
        window.run(f"api.set_values(portal, seam_fix={seam_fix}); portal.location.z = {lift}")
        row, column = window.pixel_of((-0.7, 0, lift))
        patch = window.view()[row - 12 : row + 13, column : column + 60]
        jumps = np.abs(np.diff(patch, 2, axis=0)).mean(axis=(1, 2))
        return jumps[8:15].max() / np.median(jumps)

    lifts = (0, 0.003, 0.006, 0.009)
    assert max(line(True, lift) for lift in lifts) < 2.5 < max(line(False, lift) for lift in lifts)


@pytest.mark.parametrize("variant", PORTAL_VARIANTS, ids=lambda v: f"{v['outline']}-{v['opening']}")
def test_each_outline_and_opening_shows_as_it_bakes(window, tmp_path, variant):
    window.run(f"""
        api.set_values(portal := api.add_effect("classic_portal"), **{variant})
        api.set_progress(portal, 0.5)
        space.shading.background_type, space.shading.background_color = "VIEWPORT", (0, 0, 0)
        space.region_3d.view_perspective, space.region_3d.view_distance = "ORTHO", 4
    """)
    (top, left), (bottom, right) = map(window.pixel_of, ((-1.12, 0, 1.12), (1.12, 0, -1.12)))
    sheet = window.run(f"""
        result = str(api.bake_flipbook(portal, {str(tmp_path)!r}, frames=1, loop=False, padding=0,
            size={(right - left, bottom - top)}, alpha="additive", tonemap="soft", bloom=0).sheet)
    """)
    shown, baked = window.view()[top:bottom, left:right], read_image(sheet)[..., :3]
    # The view's pixels lie up to one off the cell's, and Blender smooths them.
    assert psnr(*(resized(each, (48, 48)) for each in (shown, baked))) > 35


@pytest.mark.parametrize("mode", ["WIREFRAME", "SOLID", "MATERIAL"])
def test_sparks_show_in_every_mode(window, mode):
    window.run(f"""
        api.set_values(ring := api.add_effect("spark_ring"), use_light=False, spark_floor=-9)
        api.set_values(ring, use_strands=False, use_mist=False)
        bpy.context.scene.eevee.taa_samples, space.shading.type = 1, {mode!r}
    """)
    below, picture = window.pixel_of((0, 0, -1.2))[0], window.view()
    assert np.sum(picture[below:, :, 0] > picture[below:, :, 2] + 0.2) > 100
    window.run("api.set_values(ring, use_sparks=False)")
    assert np.ptp(window.view()[below:], axis=2).max() < 0.1


def test_each_part_of_a_body_shows_in_solid_view(window):
    window.run("""
        portal = api.add_effect("classic_portal")
        bpy.ops.mesh.primitive_cube_add(size=0.4, location=(0.3, 0, 0))
        api.add_contact(portal, [bpy.context.object])
        api.set_values(portal, use_contact=False)
        bpy.ops.view3d.view_orbit(angle=0.7, type="ORBITRIGHT")
    """)
    plain = window.view()
    for key, (on, off) in {
        **dict.fromkeys(("use_strands", "use_mist", "use_contact"), (True, False)),
        "throat": (0.8, 0),
        "finish": ("liquid", "light"),
    }.items():
        window.run(f"api.set_values(portal, {key}={on!r})")
        assert np.sum(np.abs(window.view() - plain).max(axis=2) > 0.1) > 200, key
        window.run(f"api.set_values(portal, {key}={off!r})")
    assert difference(window.view(), plain) < 2 / 255


def test_haze_bends_what_is_behind_it_in_solid_view(window):
    window.run("""
        for step in range(-8, 9):
            bpy.ops.mesh.primitive_cube_add(location=(0, 2, 0.3 * step), scale=(4, 0.01, 0.07))
        bpy.ops.mesh.primitive_cube_add(size=0.3, location=(-1.1, -0.5, 0))
        portal = api.add_effect("classic_portal")
    """)
    plain = window.view()
    window.run("api.set_values(portal, use_haze=True, haze_amount=3)")
    changed = np.abs(window.view() - plain).max(axis=2) > 0.1
    (top, left), (bottom, right) = map(window.pixel_of, ((-1.7, 0, 1.7), (1.7, 0, -1.7)))
    assert changed[top:bottom, left:right].sum() == changed.sum() > 2000
    row, column = window.pixel_of((-1.1, -0.65, 0))
    assert not changed[row - 12 : row + 12, column - 12 : column + 12].any()


def test_depth_moves_the_core_as_the_view_turns(window):
    window.run("""
        api.set_values(api.add_effect("classic_portal"), pattern_gain=0, rim_gain=0, core_size=0.1,
                       use_parallax=True, depth=0.2)
        bpy.ops.view3d.view_orbit(angle=0.6, type="ORBITRIGHT")
    """)
    row, column = window.pixel_of(CORE)
    sunk = window.pixel_of((0, 0.3, 0))[1]
    brightest = window.view()[row, column - 60 : column + 60, 0].argmax() + column - 60
    assert abs(brightest - sunk) < 0.4 * abs(sunk - column)
