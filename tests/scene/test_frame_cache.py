"""A shader that is not made of nodes reaches a render as frames, with no click."""

import json
import os
import resource
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import bpy
import gpu
import numpy as np
import pytest

from support import crossing
from support.own_shaders import COUNTER, HASHED, counted, hashed, image_of, text_block
from support.pixels import psnr, read_image, to_linear
from support.stage import shot
from support.studio import ROOT, key, render, render_on_farm, set_up_render, swirl
from swirl_addon import api
from swirl_addon.cache import files, trial, worker
from swirl_addon.errors import SwirlError
from swirl_addon.render.devices import choose_backend
from swirl_addon.render.gpu_backend import read_color
from swirl_addon.render.passes import Inputs, Simulation
from swirl_addon.scene.frame_cache import storage
from swirl_addon.scene.state.owner import (
    all_owners,
    effect_of,
    is_editable,
    owner_of,
    path_of,
    read,
)
from swirl_addon.scene.state.substitutes import FRAMES_KEY

pytestmark = pytest.mark.usefixtures("scene")
SIDE = 16


def added(source=HASHED, engine="CYCLES", **options):
    set_up_render(engine, (SIDE, SIDE), width=2)
    return owner_of(api.add_shader(text_block(source), **options))


def folder_of(owner):
    return storage.folder_of(owner[FRAMES_KEY])


def on_disk(owner):
    return [int(file.stem[-4:]) for file in files.frames_in(folder_of(owner))]


def messages():
    return [problem.message for problem in api.check_scene(for_farm=False)]


def shows(expected, frame=None):
    return psnr(render(frame)[..., :3], expected) > 50


@pytest.mark.parametrize("keeps_data", [False, True])
def test_a_render_draws_the_frames_that_it_needs_and_keeps_them_current(scene, keeps_data):
    material, scene.render.use_persistent_data = added(), keeps_data
    assert shows(hashed(SIDE, 2), 3)
    assert on_disk(material) == [3] and messages() == []
    api.set_values(material, level=0.5)
    assert shows(hashed(SIDE, 2, 0.5))
    scene.render.fps = 12
    assert shows(hashed(SIDE, 4, 0.5))
    key(material, "level", {1: 0.0, 5: 0.5})
    assert shows(hashed(SIDE, 4, 0.25))
    written = files.file_of(folder_of(material), 3).stat().st_mtime_ns
    api.set_values(material, presence=0.5)
    assert shows(0.5 * hashed(SIDE, 4, 0.25))
    assert files.file_of(folder_of(material), 3).stat().st_mtime_ns == written


def test_eevee_plays_them_too_and_takes_frames_where_its_uniforms_would_overflow(scene):
    material = added(engine="EEVEE")
    assert shows(hashed(SIDE, 2), 3)
    api.set_values(material, level=0.5)
    assert shows(hashed(SIDE, 2, 0.5))
    scene.render.frame_map_new = 50
    for engine in (scene.render.engine, "CYCLES"):
        scene.render.engine = engine
        assert shows(hashed(SIDE, 7, 0.5), 4)
    steps = """vec3 p = vec3(uv, iTime);
    for (int i = 1; i <= 1500; i++) {
        vec3 k = float(i) * vec3(1e-5, 2e-5, 3e-5);
        p = max(p * (0.99 - k) + (0.01 + k), k - 1.0);
    }
    color.rgb = p;"""
    api.set_values(obj := api.add_shader(text_block(image_of(steps))), render_as="nodes")
    assert FRAMES_KEY in obj.active_material


def test_driven_sliders_are_followed():
    head = "uniform vec3 scale; // = 1\n"
    material = added(head + HASHED.replace("level *", "level * scale *"))
    material.driver_add(path_of("level")).driver.expression = "frame / 10"
    material.driver_add(path_of("scale"), 1).driver.expression = "frame / 5"
    assert shows(hashed(SIDE, 3, np.array([0.4, 0.32, 0.4])), 4)


def test_a_screen_effect_is_cached_too():
    shot((SIDE, SIDE), color=(0.2, 0.3, 0.4))
    api.add_shader(text_block(HASHED), on_screen=True)
    assert shows(hashed(SIDE, 1), 2) and messages() == []


def test_frames_are_as_large_as_the_camera_needs_and_never_shrink_in_silence(scene):
    material = added()

    def height(frame):
        render(frame)
        return len(read_image(files.file_of(folder_of(material), frame)))

    assert height(1) == SIDE
    scene.camera.data.ortho_scale = 1
    assert height(1) == 2 * SIDE
    scene.render.resolution_percentage = 25
    assert height(2) == 2 * SIDE
    scene.camera.data.ortho_scale = 0.25
    [problem] = api.check_scene(for_farm=False)
    assert f"drawn {4 * SIDE} px high, but is seen {8 * SIDE} px high" in problem.message
    problem.fix()
    assert height(2) == 8 * SIDE and messages() == []


def test_frame_100_of_a_feedback_shader_is_the_same_however_it_is_reached(scene, tmp_path):
    material = added(COUNTER)
    key(material, "pace", {1: 0.0, 121: 1.0})
    alone = render(100)
    assert psnr(alone[..., :3], counted(99 / 24, lambda seconds: seconds / 5)) > 50
    api.free_texture(material)
    worker.stop()
    render(140)
    scene.frame_start, scene.frame_end, scene.render.filepath = 97, 100, f"{tmp_path}/f"
    bpy.ops.render.render(animation=True)
    assert np.array_equal(read_image(tmp_path / "f0100.exr"), alone)
    assert np.array_equal(render_on_farm(100, 100)[0], alone)


def test_going_to_and_fro_between_two_times_goes_on_from_each():
    material = added(COUNTER)
    choose_backend("gpu")
    effect = effect_of(material)
    values, derived = read(material, effect)
    inputs = Inputs(effect.to_uniforms(values, derived), texture_of=None)
    simulation, steps = Simulation(effect, effect.chosen(values), (4, 4), has_tiles=False), []
    for step in (60, 300, 63, 303, 66, 306):
        texture = simulation.picture(step / 60, inputs, None, steps.append)
        pixel = read_color(gpu.types.GPUFrameBuffer(color_slots=texture), (0, 0), (1, 1))
        assert pixel[0, 0, 1] * 400 == pytest.approx(step + 1, abs=0.3)
    assert len(steps) < 320


def test_the_cache_goes_along_with_the_file_and_one_command_fills_it(scene, tmp_path):
    material, scene.frame_end = added(), 4
    render(2)
    for name in ("first/a.blend", "second/deeper/b.blend"):
        (tmp_path / name).parent.mkdir(parents=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / name))
    assert material[FRAMES_KEY].filepath.replace("\\", "/").startswith("//b_frames/")
    assert on_disk(material) == [2]
    [earlier] = (tmp_path / "first/a_frames").rglob("*.exr")
    content = earlier.read_bytes()
    api.set_values(material, level=0.5)
    bpy.ops.wm.save_mainfile()
    farm = Path(shutil.move(tmp_path / "second/deeper", tmp_path / "farm"), "b.blend")
    done = swirl("check", farm)
    assert done.returncode == 2
    assert "3 of the 4 cached frames of 'Mine' are missing, from frame 1" in done.stdout
    assert "1 of the 4 cached frames of 'Mine' are stale, from frame 2" in done.stdout
    done = swirl("cache", farm)
    assert done.returncode == 0 and "Frames drawn: 4" in done.stderr, done.stderr
    bpy.ops.wm.open_mainfile(filepath=str(farm))
    assert api.missing_frames() == [] and earlier.read_bytes() == content
    for steps, frame in enumerate(render_on_farm(1, 4)):
        assert psnr(frame[..., :3], hashed(SIDE, steps, 0.5)) > 50


def test_a_duplicate_and_an_appended_effect_have_frames_of_their_own(scene, tmp_path):
    material = added()
    render(1)
    copy = api.duplicate_effect(bpy.context.object).active_material
    assert folder_of(copy) != folder_of(material) and on_disk(copy) == [1]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    theirs, unused = folder_of(material), folder_of(copy)
    bpy.data.materials.remove(copy)
    bpy.ops.wm.save_mainfile()
    assert theirs.exists() and not unused.exists()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{tmp_path}/library.blend/Object/", filename="Mine")
    set_up_render(size=(SIDE, SIDE), width=2)
    api.set_values(appended := bpy.data.objects["Mine"].active_material, level=0.5)
    assert shows(hashed(SIDE, 0, 0.5), 1) and folder_of(appended) != theirs


def test_after_every_event_each_effect_has_a_cache_of_its_own(tmp_path):
    crossing.new_shot("CYCLES")
    api.add_shader(text_block(HASHED))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "start.blend"))
    for event in crossing.EVENTS:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "start.blend"), load_ui=False)
        crossing.cross(event, crossing.Step(tmp_path), set())
        folders = [folder_of(owner) for owner, _ in all_owners() if is_editable(owner)]
        assert len(set(folders)) == len(folders) > 0, event.__name__


def test_a_frame_that_was_painted_on_stays(scene):
    material, scene.frame_end = added(), 2
    assert api.cache_frames() == 2 and api.cache_frames() == 0
    file = files.file_of(folder_of(material), 2)
    file.write_bytes(painted := file.read_bytes()[:-42])
    api.set_values(material, level=0.5)
    assert api.cache_frames() == 1
    assert "edited or damaged, from frame 2" in api.missing_frames()[0]
    api.free_texture(material)
    assert on_disk(material) == [2] and file.read_bytes() == painted


def test_a_full_disk_leaves_the_last_good_frames(scene):
    material, scene.frame_end = added(), 2
    api.cache_frames()
    before = {file: file.read_bytes() for file in folder_of(material).iterdir()}
    api.set_values(material, level=0.5)
    resource.prlimit(worker.start().process.pid, resource.RLIMIT_FSIZE, (300, 300))
    try:
        with pytest.raises(SwirlError, match=r"Cannot write .*frame_0001\.exr"):
            api.cache_frames()
        assert shows(hashed(SIDE, 1), 2)
    finally:
        worker.stop()
    assert "could not be drawn: Cannot write" in messages()[0]
    assert {file: file.read_bytes() for file in folder_of(material).iterdir()} == before
    assert shows(hashed(SIDE, 1, 0.5), 2) and messages() == []


def test_what_is_past_a_limit_is_refused_before_anything_is_drawn(scene):
    material = added(COUNTER)
    for values, last, cause in (
        ({"resolution": 4000}, 5000, "limit of 500 GB"),
        ({"resolution": 8192}, 1, "would take over 4 GB"),
        ({"resolution": 8}, 50_000, "30 minutes at most"),
    ):
        api.set_values(material, **values)
        with pytest.raises(SwirlError, match=cause):
            api.cache_frames(frame_end=last)
    assert on_disk(material) == []


@contextmanager
def driver_stalled():
    """The child process stands still meanwhile, as it does while a slow driver compiles."""
    child = worker.start().process
    child.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        child.send_signal(signal.SIGCONT)


@pytest.mark.each_version
def test_adding_waits_for_no_driver_and_an_exporter_still_gets_its_picture(tmp_path):
    with driver_stalled():
        material = added(f"// Never tried before.\n{HASHED}")
        assert trial.is_running(effect_of(material))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.gltf"), export_format="GLTF_SEPARATE")
    still = tmp_path / json.loads((tmp_path / "a.gltf").read_text())["images"][0]["uri"]
    assert psnr(to_linear(read_image(still)[..., :3]), hashed(256, 0)) > 45


def test_a_shader_that_the_driver_does_not_finish_gives_a_message_and_costs_no_work(monkeypatch):
    good = added()
    assert messages() == []
    slow = image_of("for (int i = 0; i < 90000; i++) color.r = sin(color.r + uv.x);")
    with monkeypatch.context() as patch:
        patch.setattr(trial, "SECONDS", 0.001)
        bad = api.add_shader(text_block(slow, "slow.glsl"))
        [message] = messages()
        assert "The graphics driver did not finish Slow" in message
        api.shader_text(good).from_string(slow.replace("sin", "cos"))
        with pytest.raises(SwirlError, match="did not finish"):
            api.recompile(good)
    bad.hide_render = True
    assert shows(hashed(SIDE, 0), 1)
    api.recompile(bad)  # The same text is tried again, now with time enough.
    assert messages() == []


def test_a_render_with_no_driver_draws_what_numpy_can_and_says_what_it_cannot(monkeypatch):
    worker.stop()
    for name in ("__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"):
        monkeypatch.setenv(name, os.devnull)
    try:
        api.set_values(plain := added(image_of("color.rgb = vec3(0.25);")), render_as="frames")
        assert shows(to_linear(np.array(0.25)), 1) and on_disk(plain) == [1]
        for source in (HASHED, COUNTER):
            api.add_shader(text_block(source))
        render()
        first, second = messages()
        assert "no graphics driver was found" in first and "no graphics driver was found" in second
    finally:
        worker.stop()


def test_the_checks_name_missing_and_stale_frames_and_their_fix_draws_them(scene):
    material, scene.frame_end = added(), 3
    render(2)
    api.set_values(material, level=0.5)
    missing, stale = api.check_scene()
    assert missing.message.startswith(
        "2 of the 3 cached frames of 'Mine' are missing, from frame 1"
    )
    assert stale.message.startswith("1 of the 3 cached frames of 'Mine' are stale, from frame 2")
    stale.fix()
    assert api.check_scene() == [] and scene.frame_current == 2


def test_a_short_shader_can_be_told_to_render_as_frames_and_back():
    material = added(image_of("color.rgb = vec3(0.5);"))
    assert FRAMES_KEY not in material
    bpy.ops.swirl.bake_to_texture(frame_end=2, size=40)
    folder = folder_of(material)
    assert [read_image(file).shape[:2] for file in files.frames_in(folder)] == [(40, 40)] * 2
    bpy.ops.swirl.free_texture()
    assert FRAMES_KEY not in material and not folder.exists()
    assert shows(to_linear(np.array(0.5)))


@pytest.mark.each_version
def test_a_sheet_that_release_0_2_stored_keeps_rendering_until_it_is_freed(tmp_path):
    file = shutil.copy(ROOT / "tests/released/baked-2-4.5.blend", tmp_path)
    bpy.ops.wm.open_mainfile(filepath=str(file))
    scene, material = set_up_render(size=(SIDE, SIDE), width=2), bpy.data.materials["Mine"]
    for frame in (1, 3):
        assert psnr(render(frame)[..., :3], hashed(SIDE, frame - 1)) > 45
    assert api.check_scene() == [] and FRAMES_KEY not in material
    scene.render.fps = 12
    [problem] = api.check_scene()
    problem.fix()
    assert shows(hashed(SIDE, 4)) and messages() == []


def test_a_copy_of_a_built_in_effect_can_be_cached():
    set_up_render(size=(2 * SIDE, 2 * SIDE))
    api.edit_copy(obj := api.add_effect("classic_portal"))
    as_nodes = render(9)
    api.set_values(obj, render_as="frames")
    assert psnr(render(9), as_nodes) > 30 and on_disk(obj.active_material) == [9]
