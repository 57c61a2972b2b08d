"""What a new user does first, from factory settings, with mouse and keyboard."""

import time

import numpy as np
import pytest

from support.godot import Project, Shot
from support.input_events import add_by_name, click_button, move, press
from support.pixels import read_image


@pytest.fixture
def desk(window):
    window.run("bpy.ops.wm.read_homefile(use_factory_startup=True)")
    window.run("bpy.context.preferences.view.render_display_type = 'NONE'")
    yield window
    window.xdotool("key", "Escape", "mousemove", 0, 0)


def wait_for(window, path):
    deadline = time.monotonic() + 240
    while not path.exists() or window.run("result = bpy.app.is_job_running('RENDER')"):
        assert time.monotonic() < deadline, window.log
        time.sleep(0.2)


def render_animation(window, folder, step):
    """Small, and in Cycles, which is the faster engine without a graphics card."""
    frames = window.run(f"""
        scene = bpy.context.scene
        scene.render.engine, scene.render.resolution_percentage = 'CYCLES', 10
        scene.cycles.samples, scene.cycles.use_denoising = 4, False
        scene.render.filepath, scene.frame_step = {f"{folder}/"!r}, {step}
        result = list(range(scene.frame_start, scene.frame_end + 1, {step}))
    """)
    move(window, (250, 300))
    press(window, "ctrl+F12")
    wait_for(window, folder / f"{frames[-1]:04}.png")
    return [read_image(folder / f"{frame:04}.png")[..., :3] for frame in frames]


def bake_for_godot(window, folder, maps):
    name = window.run(f"""
        obj = bpy.context.active_object
        saved = (obj.active_material or obj).swirl_bake
        saved.directory, saved.engine, saved.maps = {str(folder)!r}, {{'godot'}}, {maps}
        saved.frames, saved.size = 9, (64, 64)
        bpy.context.window_manager.swirl_view = "BAKE"
        result = obj.name
    """)
    window.screenshot()
    click_button(window, "swirl.bake_flipbook", below=120)
    wait_for(window, folder / f"{name}.json")
    project = Project(folder / "game")
    return project, f"{project.add(folder / 'godot')}/{name}"


@pytest.mark.thorough
def test_a_portal_opens_holds_and_closes_in_a_render_and_in_godot(desk, tmp_path):
    add_by_name(desk, "Portal Scene")
    desk.run("bpy.context.window_manager.swirl_view = 'ANIMATE'; area.tag_redraw()")
    desk.screenshot()
    click_button(desk, "open_close", across=0.25, below=120)
    frames = render_animation(desk, tmp_path / "frames", 30)
    core = [frame[44:60, 88:104].mean() for frame in frames]
    closed = max(core[0], core[4])
    assert closed < 0.2 and min(core[1:4]) > 3 * closed

    project, stem = bake_for_godot(desk, tmp_path / "baked", {"motion"})
    drawn = project.draw([Shot(f"{stem}_sprite_2d.tscn", (64, 64), frame=n) for n in (0, 4, 8)])
    first, middle, last = (frame[..., :3].mean() for frame in drawn)
    assert first == last == 0 and middle > 0.15


def test_a_black_hole_follows_a_moving_camera_and_plays_in_godot(desk, tmp_path):
    desk.run("""
        scene = bpy.context.scene
        scene.frame_end = 21
        for frame, turn in ((1, 0), (21, 0.15)):
            scene.camera.rotation_euler.z += turn
            scene.camera.keyframe_insert('rotation_euler', frame=frame)
    """)
    move(desk, (250, 300))
    press(desk, "Delete", "KP_Insert")
    add_by_name(desk, "Glowing Black Hole")
    press(desk, "g", "z", "period", "5", "Return")
    assert desk.run("result = bpy.context.object.location[:]") == [0, 0, 0.5]
    desk.run("space.overlay.show_overlays = space.show_gizmo = False")
    row, column = desk.pixel_of((0, 0, 0.5))
    view = desk.view()
    assert view[row, column].max() < 0.03 and view[row, column - 60 : column, 0].max() > 0.8

    columns = []
    for number, frame in zip((1, 21), render_animation(desk, tmp_path / "frames", 20), strict=True):
        columns.append(np.nonzero(frame.max(axis=-1) < 0.03)[1].mean() + 0.5)
        across = desk.run(f"""
            from bpy_extras.object_utils import world_to_camera_view
            scene.frame_set({number})
            result = world_to_camera_view(scene, scene.camera, bpy.context.object.location).x
        """)
        assert columns[-1] == pytest.approx(across * frame.shape[1], abs=1) and frame.max() > 0.8
    assert columns[1] - columns[0] > 30

    project, stem = bake_for_godot(desk, tmp_path / "baked", {"distortion"})
    (drawn,) = project.draw([Shot(f"{stem}_sprite_2d.tscn", (64, 64), background=0.3, frame=3)])
    assert drawn[32, 32, :3].max() < 0.03 and drawn[..., 0].max() > 0.7
    assert drawn[1, 1, 0] == pytest.approx(0.3, abs=0.01)
