"""The modal bake, in a real window."""

import time

import numpy as np
import pytest

from support.flipbooks import listing
from support.pixels import read_image
from swirl_addon.flipbook.encode import write_image

JOB = "addon.operators.modal.running.job"


@pytest.fixture
def saved(window, tmp_path):
    """A portal with a quick bake in its folder. Snippets see its settings as `saved`."""
    window.run(f"""
        portal = api.add_effect("classic_portal")
        portal.name, saved = "Portal", portal.active_material.swirl_bake
        saved.directory, saved.frames, saved.size = {str(tmp_path / "out")!r}, 4, (64, 64)
        bpy.ops.swirl.bake_flipbook()
    """)
    return listing(tmp_path / "out")


def start_long_bake(window):
    started = window.run("""
        saved.frames, saved.size = 4096, (128, 128)
        result = list(bpy.ops.swirl.bake_flipbook("INVOKE_DEFAULT"))
    """)
    assert started == ["RUNNING_MODAL"]
    window.wait_for(f"{JOB}.fraction > 0")


def test_blender_answers_during_a_bake_and_esc_keeps_the_previous_files(window, saved, tmp_path):
    start_long_bake(window)
    fraction = window.run(f"result = {JOB}.fraction")
    window.wait_for(f"{JOB}.fraction > {fraction}")
    assert not window.run("result = bpy.ops.swirl.bake_flipbook.poll()")
    window.xdotool("mousemove", 400, 300, "sleep", 0.3, "key", "Escape")
    window.wait_for(f"not {JOB} and not window.modal_operators")
    assert listing(tmp_path / "out") == saved


@pytest.mark.parametrize("source", ["footage", "render"])
def test_a_long_bake_of_anything_shows_its_progress_and_cancels(window, tmp_path, source):
    for frame in range(200):
        write_image(tmp_path / f"fire_{frame:04}.png", np.full((32, 32, 3), frame + 50, np.uint8))
    footage = str(tmp_path / "fire_0000.png") if source == "footage" else ""
    state = "len(bpy.data.scenes), len(bpy.data.objects), bpy.context.scene.frame_current"
    before = window.run(f"""
        bpy.context.scene.render.engine = "BLENDER_WORKBENCH"
        bpy.ops.mesh.primitive_cube_add()
        result = {state}
        bpy.ops.swirl.bake_flipbook("INVOKE_DEFAULT", directory={str(tmp_path / "out")!r},
                                    footage={footage!r}, frames=200, maps={{"motion"}})
    """)
    window.wait_for(f"{JOB}.fraction > 0")
    window.wait_for(f"{JOB}.fraction > {window.run(f'result = {JOB}.fraction')}")
    window.xdotool("mousemove", 400, 300, "sleep", 0.3, "key", "Escape")
    window.wait_for(f"not {JOB} and not window.modal_operators")
    assert not listing(tmp_path / "out")
    assert window.run(f"result = {state}") == before


def test_a_file_that_is_saved_and_loaded_mid_bake_bakes_again(window, saved, tmp_path):
    start_long_bake(window)
    window.run(f"bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / 'mid.blend')!r})")
    window.run("bpy.ops.wm.revert_mainfile()")
    assert listing(tmp_path / "out") == saved
    window.run("bpy.ops.swirl.bake_flipbook('INVOKE_DEFAULT', frames=4, size=64)")
    window.wait_for(f"not {JOB}")
    assert listing(tmp_path / "out")["Portal.png"] == saved["Portal.png"]
    assert listing(tmp_path / "out")["Portal.json"] != saved["Portal.json"]


def test_disabling_the_add_on_mid_bake_stops_it(window, saved, tmp_path):
    start_long_bake(window)
    window.run("bpy.ops.preferences.addon_disable(module=addon.__name__)")
    assert listing(tmp_path / "out") == saved
    window.run("bpy.ops.preferences.addon_enable(module=addon.__name__)")
    assert window.run("result = bpy.ops.swirl.bake_flipbook.poll()")


def test_the_first_bake_asks_for_a_folder_and_remembers_it(window, tmp_path):
    window.xdotool("mousemove", 500, 300)  # Blender closes the file browser under the pointer
    window.run(
        """
        bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
        saved = api.add_effect("portal").active_material.swirl_bake
        saved.frames, saved.size = 4, (64, 64)
        bpy.ops.swirl.bake_flipbook("INVOKE_DEFAULT")
        waits = [0.5, 0.5]  # The browser must have been drawn, or Blender crashes.
        def choose():
            if waits:
                return waits.pop()
            window = bpy.context.window_manager.windows[0]
            area = next(area for area in window.screen.areas if area.type == "FILE_BROWSER")
            area.spaces.active.params.directory = folder.encode()
            with bpy.context.temp_override(window=window, area=area):
                bpy.ops.file.execute()
        bpy.app.timers.register(choose, first_interval=1)
    """
        + f"    folder = {str(tmp_path)!r}"
    )
    deadline = time.monotonic() + 60
    while not (tmp_path / "Portal.json").exists():
        assert time.monotonic() < deadline, window.log
        time.sleep(0.1)
    window.wait_for(f"not {JOB}")
    assert window.run("result = saved.directory").rstrip("/") == str(tmp_path)
    assert read_image(tmp_path / "Portal.png")[..., 3].max() > 0.8


def test_a_retouched_sheet_is_replaced_only_once_that_is_confirmed(window, saved, tmp_path):
    (sheet := tmp_path / "out/Portal.png").write_text("mine")
    for key in ("Escape", "Return"):
        assert sheet.read_text() == "mine"
        window.xdotool("mousemove", 500, 300)
        window.run("bpy.ops.swirl.bake_flipbook('INVOKE_DEFAULT', frames=4)")
        window.view()
        window.xdotool("mousemove", 502, 302, "sleep", 0.5, "key", key, "sleep", 0.5)
    window.wait_for(f"__import__('os').path.getsize({str(sheet)!r}) > 4 and not {JOB}")
    assert sheet.read_bytes() == saved["Portal.png"]


def test_preview_plays_the_file_in_the_viewport(window, saved):
    playing = window.run("""
        bpy.context.scene.eevee.taa_samples = 1
        bpy.ops.swirl.preview_flipbook("INVOKE_DEFAULT")
        result = bpy.context.screen.is_animation_playing
        bpy.ops.screen.animation_cancel()
    """)
    assert playing
    row, column = window.pixel_of((1.1 * 2.24, 0, 0))
    pictures = []
    for frame in (1, 13):
        window.run(f"bpy.context.scene.frame_set({frame})")
        pictures.append(window.view()[row - 60 : row + 60, column - 60 : column + 60])
    window.run(
        "edits = []; bpy.app.handlers.depsgraph_update_post.append(lambda *_: edits.append(1))"
    )
    window.view()
    assert window.run("result = len(edits)") < 2
    red, _, blue = pictures[0][60, 60]
    assert blue > red + 0.1
    assert np.abs(pictures[0] - pictures[1]).mean() > 0.02
