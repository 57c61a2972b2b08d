"""Playblasts, movies, instances and the box of problems, in a window."""

import numpy as np
import pytest

from support.footage import write_movie, write_photo
from support.input_events import click_button, open_sidebar
from support.pixels import psnr, read_image

JOB = "addon.operators.modal.running.job"
SHOT = """
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_monkey_add(location=(1, 3, 0))
    api.add_ramp(portal := api.add_effect("fire_ring"), "open", 1, 6)
    portal.location.x = -1.5
    api.add_effect("glowing_hole").location.x = 1.2
    scene.frame_start, scene.frame_end, scene.frame_current = 4, 5, 5
    scene.render.resolution_x, scene.render.resolution_y = region.width, region.height
    scene.eevee.taa_samples, scene.eevee.use_taa_reprojection = 1, False
    space.overlay.show_text = False
    def settings():
        structs = scene, scene.render, scene.render.image_settings, scene.view_settings
        rows = ((s, p) for s in (*structs, space.shading) for p in s.bl_rna.properties)
        found = [getattr(s, p.identifier) for s, p in rows if p.type != "COLLECTION"]
        blocks = bpy.data.scenes.keys(), bpy.data.images.keys()
        return repr([found, blocks, space.region_3d.view_camera_zoom])
"""


@pytest.mark.parametrize("mode", ["SOLID", "MATERIAL"])
def test_a_playblast_frame_matches_the_screenshot(window, tmp_path, mode):
    window.run(SHOT)
    window.run(f"""
        # EEVEE's Raytracing, which Haze turns on, crashes a software Vulkan driver by itself.
        scene.eevee.use_raytracing = __import__("gpu").platform.backend_type_get() != "VULKAN"
        space.shading.type, space.overlay.show_overlays = {mode!r}, True
        space.show_region_header = space.show_region_toolbar = space.show_region_tool_header = False
    """)
    shown = window.view()
    window.run(f"""
        scene.render.resolution_x, scene.render.resolution_y = region.width, region.height
        before = settings()
        bpy.ops.swirl.playblast(filepath={str(tmp_path / "blast_")!r})
        assert settings() == before
    """)
    earlier, same = (read_image(tmp_path / f"blast_000{n}.png")[..., :3] for n in (4, 5))
    inside = np.s_[32:-8, 12:-12]  # of the buttons that lie over the view
    assert psnr(same[inside], shown[inside]) > 45 and psnr(earlier, same) < 35


def test_a_playblast_of_the_camera_is_a_movie_and_esc_writes_nothing(window, tmp_path):
    window.run(SHOT)
    window.run(f"""
        bpy.ops.object.camera_add(location=(0, -9, 0), rotation=(1.5708, 0, 0))
        scene.camera, space.region_3d.view_perspective = bpy.context.object, "CAMERA"
        scene.render.resolution_x, scene.render.resolution_y = 640, 360
        scene.render.resolution_percentage, scene.render.filepath = 50, {str(tmp_path / "a.mkv")!r}
        scene.render.image_settings.media_type, scene.frame_end = "VIDEO", 400
        before = settings()
        bpy.ops.swirl.playblast("INVOKE_DEFAULT")
    """)
    window.wait_for(f"{JOB}.fraction > 0")
    window.xdotool("mousemove", 400, 300, "sleep", 0.3, "key", "Escape")
    window.wait_for(f"not {JOB} and settings() == before")
    assert not list(tmp_path.iterdir())
    window.run("scene.frame_end = 7; bpy.ops.swirl.playblast()")
    found = window.run("""
        movie = bpy.data.images.load(scene.render.filepath)
        result = *movie.size, movie.frame_duration, movie.pixels[4 * (90 * 320 + 160 + 59)]
    """)
    assert found[:3] == [320, 180, 4] and found[3] < 0.05


def test_solid_view_plays_a_movie_and_stands_a_photo_upright(window, tmp_path):
    window.run(f"""
        quad = api.add_effect("swirl")
        api.set_values(strength=0, speed=0)
        api.set_image(quad, {str(write_movie(tmp_path, 120))!r}, start=3, offset=1)
    """)
    for frame, shown in ((1, 2), (10, 9), (115, 114)):
        window.run(f"bpy.context.scene.frame_set({frame})")
        assert window.view()[*window.pixel_of((0, 0, 0)), 0] * 255 == pytest.approx(
            2 * shown, abs=1.1
        )
    for orientation in (6, 7):
        window.run(f"api.set_image(quad, {str(write_photo(tmp_path, orientation))!r})")
        view = window.view()
        assert view[*window.pixel_of((-0.25, 0, 0.5))] == pytest.approx((1, 0, 0), abs=0.02)
        assert view[*window.pixel_of((0.25, 0, 0.5))] == pytest.approx((0, 1, 0), abs=0.02)


@pytest.mark.parametrize("how", ["instance", "background set"])
def test_effects_show_in_instances_and_background_sets(window, how):
    window.run(f"""
        home = bpy.data.collections.new("Effects")
        for preset, x in (("classic_portal", -1.5), ("black_hole", 1.5)):
            obj = api.add_effect(preset)
            obj.location.x = x
            obj.users_collection[0].objects.unlink(obj)
            home.objects.link(obj)
        if {how == "instance"}:
            bpy.ops.object.collection_instance_add(collection="Effects", location=(0, 0, 1))
        else:
            bpy.context.scene.background_set = bpy.data.scenes.new("Set")
            bpy.context.scene.background_set.collection.children.link(home)
    """)
    view, z = window.view(), int(how == "instance")
    assert (
        view[*window.pixel_of((-1.5, 0, z)), 2]
        > 0.8
        > 0.03
        > view[*window.pixel_of((1.5, 0, z))].max()
    )


def test_the_panel_shows_a_problem_and_its_button_mends_it(window):
    window.run("""
        tree = api.add_effect("classic_portal").active_material.node_tree
        tree.animation_data.drivers.remove(tree.animation_data.drivers[0])
        driven = len(tree.animation_data.drivers)
    """)
    open_sidebar(window)
    window.wait_for("addon.panels.problems._found")
    click_button(window, "fix_problem")
    window.wait_for("not addon.panels.problems._found")
    assert window.run("result = len(tree.animation_data.drivers) - driven") == 1


def test_a_draw_that_fails_is_logged_and_tried_again_after_an_edit(window):
    window.run("api.add_effect('classic_portal')")
    window.view()
    window.run("""
        surfaces = addon.viewport.draw_surfaces
        real, surfaces.draw = surfaces.draw, lambda *_: int("once")
        area.tag_redraw()
    """)
    try:
        assert window.view()[*window.pixel_of((0, 0, 0)), 2] < 0.5
        assert "cannot be drawn" in window.run("result = api.check_scene()[0].message")
    finally:
        window.run("surfaces.draw = real; api.set_values(twist=2)")
    assert window.view()[*window.pixel_of((0, 0, 0)), 2] > 0.8
    assert window.forgive().count("Traceback") == 1


def test_a_cloth_bake_leaves_the_refresh_to_the_main_thread(window):
    window.run("""
        import _thread
        api.add_effect("classic_portal")
        bpy.ops.mesh.primitive_grid_add()
        bpy.context.object.modifiers.new("Cloth", "CLOTH").point_cache.frame_end = 30
        threads, changes = set(), addon.scene.changes
        real = changes.after_frame_change
        changes.after_frame_change = lambda *given: threads.add(_thread.get_ident()) or real(*given)
        def spy(*_): seen.add(_thread.get_ident())
        seen = set()
        bpy.app.handlers.frame_change_post.append(spy)
    """)
    window.view()
    window.run("bpy.ops.ptcache.bake_all('INVOKE_DEFAULT')")
    window.wait_for("bpy.context.object.modifiers[0].point_cache.is_baked")
    found = window.run("""
        changes.after_frame_change = real
        result = [len(each - {_thread.get_ident()}) for each in (seen, threads)]
    """)
    assert found == [1, 0]
