"""The gallery, the curve widgets and the gizmo, worked with a mouse."""

import numpy as np
import pytest

from support.input_events import drag, move, on_screen, open_sidebar, press, settle


@pytest.fixture
def desk(window):
    """With gizmos on, and a user folder whose presets are removed afterwards."""
    window.run("""
        space.show_gizmo, space.show_gizmo_navigate = True, False
        from importlib import import_module
        def module(name): return import_module(f"{addon.__name__}.{name}")
        def owner(): return module("scene.state.owner").owner_of(bpy.context.active_object)
    """)
    yield window
    window.xdotool("key", "Escape", "mousemove", 0, 0)
    window.run("""
        for preset in module("scene.state.user_library").read_library().presets:
            api.delete_preset(preset)
    """)


def middle_of(mask):
    rows, columns = np.nonzero(mask)
    assert len(rows) > 200
    return np.median(columns), np.median(rows)


def test_a_click_on_an_image_in_the_add_menu_adds_that_preset(desk):
    desk.run("""
        api.save_preset(api.add_effect("classic_portal"), "Plain")
        api.set_values(color_inner=(0, 3, 0), color_outer=(0, 3, 0), contrast=0.5, core_gain=0)
        api.save_preset(None, "Green")
        module("scene.state.user_library").thumbnail_of(api.find_preset("Plain")).unlink()
        bpy.data.objects.remove(bpy.context.active_object)
    """)

    def green(picture):
        in_last_column = np.indices(picture.shape[:2])[1] > 750
        return (picture[..., 1] > picture[..., ::2].max(axis=2) + 0.15) & in_last_column

    for below, expected in ((115, "Plain"), (0, "Green")):
        move(desk, (200, 200))
        desk.run("bpy.ops.wm.call_menu(name='SWIRL_MT_add')")
        desk.view(until=lambda _: green(desk.screenshot()).sum() > 200)
        x, y = middle_of(green(desk.screenshot()))
        move(desk, (x, y + below))
        desk.xdotool("click", 1)
        desk.screenshot()
        assert desk.run("result = bpy.context.active_object.name") == expected


def test_the_gizmo_sets_a_portals_radius_and_center(desk):
    desk.run("api.add_effect('portal').scale = (1.5, 1.5, 1.5); bpy.ops.ed.undo_push()")
    desk.run("space.region_3d.view_rotation = (0.68, 0.68, 0.2, 0.2); space.region_3d.update()")

    def at(x, z):
        return on_screen(desk, desk.pixel_of((x, 0, z)))

    def values():
        return desk.run("result = owner()['radius'], *owner()['center']")

    drag(desk, at(1.5, 0), at(2.1, 0))
    assert values() == pytest.approx([1.4, 0.5, 0.5], abs=0.02)
    drag(desk, at(0, 0), at(0.336, -0.672))
    assert values() == pytest.approx([1.4, 0.6, 0.3], abs=0.02)
    drag(desk, at(0.336, -0.672), at(1, 1), finish=("key", "Escape", "mouseup", 1))
    assert values() == pytest.approx([1.4, 0.6, 0.3], abs=0.02)
    press(desk, "ctrl+z")
    assert values() == pytest.approx([1.4, 0.5, 0.5], abs=0.02)


def test_the_gizmo_sets_a_black_holes_horizon_and_center(desk):
    desk.run("api.set_values(api.add_effect('black_hole'), anchor='screen', hole_radius=0.1)")
    width, height = desk.run("result = region.width, region.height")
    middle = on_screen(desk, (height / 2, width / 2))
    drag(desk, np.add(middle, (0, 0.1 * height)), np.add(middle, (0, 0.2 * height)))
    drag(desk, middle, np.add(middle, (0.1 * width, -0.25 * height)))
    found = desk.run("result = owner()['hole_radius'], *owner()['center']")
    assert found == pytest.approx([0.2, 0.6, 0.75], abs=0.01)


@pytest.mark.parametrize("preset", ["classic_portal", "glowing_hole"])
def test_a_click_in_a_curve_widget_changes_the_viewport_and_can_be_undone(desk, preset):
    desk.run(f"""
        space.show_gizmo = False
        api.add_effect({preset!r})
        bpy.ops.swirl.add_ramp(frame_start=1, frame_end=41)
        bpy.context.scene.frame_set(21)
        bpy.context.window_manager.swirl_view = "ANIMATE"
        bpy.ops.ed.undo_push()
    """)
    sidebar = open_sidebar(desk)

    def state():
        curves = desk.run("""
            editor = module("scene.state.widgets").editor_of(owner())
            widgets = [node.mapping for node in editor.nodes]
            shown = owner().evaluated_get(bpy.context.evaluated_depsgraph_get())
            result = [
                [mapping.evaluate(mapping.curves[0], 0.5) for mapping in widgets],
                [shown["swirl_strength_ramp"], shown["swirl_radius_ramp"]],
            ]
        """)
        assert curves[1] == pytest.approx(curves[0], abs=2e-3)
        return curves[1], desk.view()[150:-150, 200:-350]

    def widget_rows():
        """A widget is the only thing in the sidebar that is the same dark gray for long."""
        column = desk.screenshot()[sidebar][:, 60:220]
        dark = np.abs(np.median(column, axis=(1, 2)) - 0.22) < 0.008
        return np.flatnonzero(np.convolve(dark, np.ones(100), "same") > 85)

    before, picture = state()
    move(desk, (sidebar[1].start + 8, sidebar[0].start + 60))
    desk.xdotool("click", "--repeat", 9, "--delay", 30, 5)
    rows = widget_rows()
    place = np.array([sidebar[1].start + 140, sidebar[0].start + rows[0] + 70])
    move(desk, place)
    for step in (("keydown", "ctrl"), ("click", 1), ("keyup", "ctrl")):  # adds a point
        desk.xdotool(*step)
        settle(desk)
    edited, changed = state()
    assert np.abs(np.subtract(edited, before)).max() > 0.3
    assert np.abs(changed - picture).max() > 0.2
    move(desk, (100, 150))
    for keys, ramps, view in (("ctrl+z", before, picture), ("ctrl+shift+z", edited, changed)):
        press(desk, keys)
        now, shown = state()
        assert now == pytest.approx(ramps)
        assert np.abs(shown - view).max() < 0.01


def test_a_curve_can_be_edited_while_the_timeline_plays(desk):
    desk.run("api.add_ramp(api.add_effect('portal')); bpy.ops.screen.animation_play()")
    desk.run("""
        editor = module("scene.state.widgets").editor_of(owner())
        editor.nodes["radius"].mapping.curves[0].points[4].location.y = 2
        editor.update_tag()
        bpy.context.scene.frame_set(60)  # as the player does, before any other handler runs
    """)
    settle(desk)
    found = desk.run("result = owner()['swirl_radius_ramp']; bpy.ops.screen.animation_cancel()")
    assert found == 2


def test_the_portal_scene_and_every_panel_draw_and_undo(desk):
    open_sidebar(desk)
    desk.run("bpy.ops.ed.undo_push(); bpy.ops.swirl.add_portal_scene('INVOKE_DEFAULT', True)")
    desk.run("bpy.ops.object.duplicate('EXEC_DEFAULT', True)")
    assert desk.run("result = space.region_3d.view_perspective") == "CAMERA"
    view = desk.view()
    assert view[*desk.pixel_of((0.1, 0, 1.7)), 2] > 0.6
    for menu in ("apply", "switch"):
        desk.run(f"bpy.ops.wm.call_menu(name='SWIRL_MT_{menu}')")
        assert not np.array_equal(desk.view(), view)
        press(desk, "Escape")
    move(desk, (200, 200))
    press(desk, "ctrl+z", "ctrl+z")
    assert desk.run("result = len(bpy.data.scenes), len(bpy.data.objects)") == [1, 0]


def test_the_dialogs_save_rename_and_delete_a_preset(desk):
    def answer(operator, arguments="", typed=""):
        move(desk, (400, 300))
        desk.run(f"bpy.ops.swirl.{operator}('INVOKE_DEFAULT', {arguments})")
        settle(desk)
        if typed:
            desk.xdotool("type", typed)
            press(desk, "Return")
        press(desk, "Return")
        return desk.run(
            "result = [p.label for p in module('scene.state.user_library').read_library().presets]"
        )

    desk.run("api.add_effect('portal')")
    assert answer("save_preset", typed="Gate") == ["Gate"]
    desk.run("bpy.ops.wm.call_panel(name='SWIRL_PT_presets')")
    settle(desk)
    press(desk, "Escape")
    assert answer("rename_preset", "preset='Gate'", typed="Door") == ["Door"]
    assert answer("delete_preset", "preset='Door'") == []
    answer("duplicate_effect")
    assert desk.run("result = owner().name") == "Portal.001"


def test_a_preset_is_dragged_from_the_asset_browser(desk):
    height = desk.size[1]
    drag(desk, (600, height - 78), (600, height - 330))
    desk.run("""
        low = next(each for each in window.screen.areas if each.ui_type == "TIMELINE")
        low.ui_type = "ASSETS"
    """)
    desk.wait_for("low.spaces[0].params")
    desk.run("""
        low.spaces[0].params.asset_library_reference = "Swirl FX"
        low.spaces[0].params.filter_search = "Spark Ring"
    """)
    desk.screenshot()
    left, top = desk.run("""
        shelf = next(each for each in low.regions if each.type == "WINDOW")
        result = shelf.x, shelf.y + shelf.height
    """)
    drag(desk, (left + 50, height - top + 70), (left + 90, height - top + 40), ("mousedown", 1))
    move(desk, (500, 250))
    desk.xdotool("mouseup", 1)
    desk.wait_for("any(obj.active_material for obj in bpy.data.objects)")
    assert desk.run("result = len(bpy.data.objects['Spark Ring'].children) + 1") == desk.run(
        "result = len(bpy.data.objects)"
    )
    assert desk.run("result = api.get_values(None)['use_sparks']")
