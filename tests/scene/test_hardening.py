"""What goes wrong in add-ons like this. The rows that concern drawing are in apps/test_survival."""

import os
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

import swirl_addon
from support.footage import write_movie
from support.pixels import psnr
from support.random_edits import ANYTIME, NEEDS_ADD_ON, RandomEditor
from support.shots import animation_frame
from support.stage import shot
from support.studio import ROOT, render, render_on_farm, set_up_render
from swirl_addon import api, compat
from swirl_addon.components import crowd
from swirl_addon.errors import SwirlError
from swirl_addon.scene import changes, sync
from swirl_addon.scene.bodies.keys import CROWDED_KEY


def hooks():
    lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    return {
        "handlers": [len(found) for found in lists if isinstance(found, list)],
        "classes": [name for name in dir(bpy.types) if name.startswith("SWIRL_")],
        "operators": dir(bpy.ops.swirl),
        "menu": len(bpy.types.VIEW3D_MT_add._dyn_ui_initialize()),
        "properties": [
            name
            for kind in ("Material", "Object", "Scene", "WindowManager")
            for name in getattr(bpy.types, kind).bl_rna.properties.keys()  # noqa: SIM118
            if name.startswith("swirl")
        ],
    }


def test_disabling_takes_everything_back(scene):
    """The first time, that includes the handlers that earlier tests' shaders have brought."""
    enabled, states = [], []
    for _ in range(3):
        swirl_addon.unregister()
        states.append(hooks())
        swirl_addon.register()
        enabled.append(hooks())
    assert states[0] == states[1] == states[2] and enabled[0] == enabled[1] == enabled[2]
    assert not (states[0]["classes"] or states[0]["operators"] or states[0]["properties"])
    assert sum(states[0]["handlers"]) < sum(enabled[0]["handlers"])


def test_a_script_that_enables_the_add_on_ends_without_an_error():
    script = "import bpy, addon_utils; addon_utils.enable('swirl_addon', default_set=True)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert "Traceback" not in done.stdout + done.stderr and done.returncode == 0


def test_it_registers_and_adds_effects_with_no_gpu_driver():
    script = """
import bpy, os, swirl_addon
swirl_addon.register()
for preset in ("classic_portal", "black_hole"):
    bpy.ops.swirl.add_effect(preset=preset)
os._exit(0)"""
    no_driver = dict.fromkeys(("__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES"), os.devnull)
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=os.environ | no_driver, check=True)


@pytest.mark.parametrize("preset", ["dark_vortex", "glowing_hole"])
@pytest.mark.parametrize("how", ["append", "link", "override"])
def test_data_from_another_file_renders_the_same(scene, tmp_path, preset, how):
    shot((48, 32))
    api.add_ramp(api.add_effect(preset), "open", 1, 20)
    expected = render(12)
    assert psnr(expected, render(1)) < 25
    name, library = bpy.context.object.name, str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    shot((48, 32))
    with bpy.data.libraries.load(library, link=how != "append") as (_, here):
        here.objects = [name]
    obj = here.objects[0]
    bpy.context.scene.collection.objects.link(obj)
    if how == "override":
        obj.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
        bpy.context.scene.collection.objects.unlink(obj)
        assert bpy.context.scene.objects[name].override_library
    assert psnr(render(12), expected) > 60
    if how == "link":
        assert psnr(render_on_farm(12, 12)[0], expected) > 60
        with pytest.raises(SwirlError, match="linked from another file"):
            api.set_values(obj, strength=2.0)


@pytest.mark.parametrize("preset", ["classic_portal", "black_hole"])
def test_an_effect_from_a_newer_version_is_left_whole(scene, tmp_path, preset):
    shot((48, 32))
    obj = api.add_effect(preset)
    expected, owner = render(), obj.active_material or obj
    owner["swirl_format"], owner["from_the_future"] = 99, 7
    before = sorted(owner.keys())
    owner.update_tag()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "newer.blend"))
    assert np.array_equal(render(), expected) and sorted(owner.keys()) == before
    for attempt in (lambda: api.set_values(obj, radius=0.5), lambda: api.plan_bake(obj)):
        with pytest.raises(SwirlError, match="made by a newer Swirl FX"):
            attempt()


@pytest.mark.parametrize("preset", ["classic_portal", "glowing_hole", "swirl"])
def test_dragging_a_slider_or_playing_rebuilds_no_node(scene, preset):
    obj = api.add_effect(preset)
    api.add_ramp(obj, "open", 1, 10)
    owner = obj.active_material or obj

    def nodes():
        trees = (*bpy.data.node_groups, *(material.node_tree for material in bpy.data.materials))
        return [(tree.session_uid, [node.as_pointer() for node in tree.nodes]) for tree in trees]

    before = nodes()
    for frame in range(1, 12):
        owner["strength"], owner["radius"] = frame / 5, frame / 10
        owner.update_tag()
        bpy.context.view_layer.update()
        scene.frame_set(frame)
    assert nodes() == before


def targets_agree(frame):
    """A still, that frame of an animation, and the same without the add-on."""
    camera = bpy.context.scene.camera
    set_up_render(size=(32, 24), width=5).render.compositor_device = "CPU"
    bpy.data.objects.remove(camera) if camera else None
    bpy.context.scene.frame_set(1)
    animated, on_farm = animation_frame(frame), render_on_farm(frame, frame)[0]
    return min(psnr(render(frame), other) for other in (animated, on_farm)) > 50


def test_random_steps_harm_nothing_and_leave_nothing(scene, tmp_path, capfd):
    """SWIRL_STEPS makes the run longer."""
    steps, switches = (
        int(os.environ.get("SWIRL_STEPS", "240")),
        (swirl_addon.register, swirl_addon.unregister),
    )
    artist = RandomEditor(api, *switches, tmp_path, seed=1, footage=write_movie(tmp_path, 40))
    explained = []
    try:
        for step in range(1, steps + 1):
            artist.step()
            if step % 60 == 0:
                artist.enable(None) if not artist.is_on else None
                if not targets_agree(step // 60 % 40 + 1):
                    explained.append(api.check_scene())
                    assert explained[-1], (step, artist.done[-60:])
    finally:
        left = artist.leftovers()
    assert set(artist.done) == {*ANYTIME, *NEEDS_ADD_ON, "enable"} and left == []
    # Blender prints the errors of handlers, and goes on.
    printed = "".join(capfd.readouterr())
    assert "Traceback" not in printed, printed[printed.find("Traceback") :][:3000]
    print(f"{len(explained)} of {steps // 60} comparisons were explained by a check: {explained}")


@pytest.mark.parametrize("engine", ["CYCLES", compat.EEVEE])
def test_an_idle_file_is_left_alone(scene, engine):
    """Each edit restarts the viewport's render, and has the add-on look again."""
    api.add_portal_room()
    bpy.context.scene.render.engine = engine
    for preset in ("classic_portal", "glowing_hole", "traced_hole", "swirl"):
        api.add_effect(preset)
    api.add_shader(api.new_shader())
    edits = []
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: edits.append(1))
    for _ in range(3):
        edits.clear()
        sync.run_deferred_updates()
        api.check_scene()
        bpy.context.view_layer.update()
    bpy.app.handlers.depsgraph_update_post.pop()
    assert not edits


@pytest.mark.opengl
def test_an_eevee_render_takes_no_user_from_anything(scene):
    """What has none left is not saved."""
    shot((16, 16), compat.EEVEE)
    for preset in ("swirl", "glowing_hole", "classic_portal"):
        api.add_effect(preset)
    blocks = (*bpy.data.images, *bpy.data.objects, *bpy.data.materials, *bpy.data.node_groups)
    before = {block.name: block.users for block in blocks}
    render()
    assert {block.name: block.users for block in blocks} == before


def test_a_sync_in_slices_does_not_go_back_over_what_is_done(scene, monkeypatch):
    """Here a slice is two looks at something. Each adds objects, which many components watch."""
    portal = api.add_effect("classic_portal")
    api.set_values(portal, use_light=True)
    looks = []
    look = sync._Run._bring_up_to_date

    def noted(run, component, block):
        looks.append((component.name, block.session_uid))
        return look(run, component, block)

    monkeypatch.setattr(sync._Run, "_bring_up_to_date", noted)
    monkeypatch.setattr(sync, "time", SimpleNamespace(perf_counter=lambda: len(looks)))

    monkeypatch.setattr(changes, "time_allowed", lambda: 1)
    copies = [portal.copy() for _ in range(24)]
    for copy in copies:
        scene.collection.objects.link(copy)
    bpy.context.view_layer.update()
    while not sync.run(scene, 1):
        assert len(looks) < 30_000
        bpy.context.view_layer.update()
    assert all(len(copy.children) == 1 for copy in copies)
    assert max(count for (_, uid), count in Counter(looks).items() if uid == portal.session_uid) < 5


def test_a_group_that_an_undo_may_bring_back_stays_until_the_file_is_saved(scene, tmp_path):
    portal = api.add_effect("classic_portal")
    before = {group.session_uid for group in bpy.data.node_groups}
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo_push()
    api.set_values(portal, loop=not api.get_values(portal)["loop"])
    assert before < {group.session_uid for group in bpy.data.node_groups}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert all(group.users for group in bpy.data.node_groups)
    assert before - {group.session_uid for group in bpy.data.node_groups}


def test_portals_that_are_a_crowd_only_where_they_are_instanced_settle(scene, monkeypatch):
    monkeypatch.setattr(crowd, "MOST_SHOWN", 1)
    for name in "AB":
        api.set_values(portal := api.add_effect("classic_portal"), throat=1)
        portal.name = name
    bpy.data.collections.new("Shared").objects.link(portal)
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    empty = bpy.data.objects.new("Instance", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", bpy.data.collections["Shared"]
    bpy.context.scene.collection.objects.link(empty)
    api.set_values(api.add_effect("classic_portal"), throat=1)
    assert sorted(obj.name for obj in bpy.data.objects if CROWDED_KEY in obj) == ["A", "B"]
