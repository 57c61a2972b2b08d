"""Draw, do something that frees Blender's data, and draw again."""

import shutil

import numpy as np
import pytest

from support.studio import ROOT
from support.window import PACKAGE

PORTAL, HOLE = (-1.5, 0, 0), (1.5, 0, 0)
BOTH = f"""
api.add_effect('classic_portal').location = {PORTAL}
api.add_effect('black_hole').location = {HOLE}
bpy.ops.ed.undo_push()
"""
ON, OFF = (
    f"bpy.ops.preferences.addon_{verb}(module={PACKAGE!r})" for verb in ("enable", "disable")
)


def shown(window):
    """Whether the portal's core glows, and whether the hole is black."""
    picture = window.view()
    core, hole = (picture[tuple(window.pixel_of(point))] for point in (PORTAL, HOLE))
    return bool(core[2] > 0.8), bool(hole.max() < 0.03)


def test_undo_redo_load_and_scene_switch(window, tmp_path):
    window.run("bpy.ops.ed.undo_push()")
    window.run(BOTH)
    path = str(tmp_path / "both.blend")
    for step, expected in (
        (f"bpy.ops.wm.save_as_mainfile(filepath={path!r})", True),
        ("bpy.ops.ed.undo()", False),
        ("bpy.ops.ed.redo()", True),
        (f"bpy.ops.wm.open_mainfile(filepath={path!r}, load_ui=False)", True),
        ("window.scene = bpy.data.scenes.new('Other')", False),
        ("window.scene = bpy.data.scenes['Scene']", True),
    ):
        window.run(step)
        assert shown(window) == (expected, expected), step


def test_disabling_leaves_no_draw_handler(window):
    window.run(BOTH)
    first = window.view()
    for _ in range(3):
        window.run(f"{OFF}; area.tag_redraw()")
        assert shown(window) == (False, False)
        window.run(f"{ON}; area.tag_redraw()")
        assert np.array_equal(window.view(), first)


@pytest.mark.parametrize("how", ["append", "link", "override", "instance"])
def test_data_from_another_file_is_drawn(window, tmp_path, how):
    path = str(tmp_path / "library.blend")
    window.run(f"{BOTH}bpy.ops.wm.save_as_mainfile(filepath={path!r})")
    window.reset()
    window.run(f"""
        with bpy.data.libraries.load({path!r}, link={how != "append"}) as (there, here):
            here.objects = there.objects
        for obj in here.objects:
            if {how == "override"}:
                obj = obj.override_create()
            if {how == "instance"} and obj.type == 'MESH':
                group, obj = [obj], bpy.data.objects.new('Instance', None)
                obj.instance_type = 'COLLECTION'
                obj.instance_collection = bpy.data.collections.new('Group')
                obj.instance_collection.objects.link(group[0])
            bpy.context.scene.collection.objects.link(obj)
        space.show_region_ui = True
    """)
    assert shown(window) == (True, True)


def test_no_shader_is_compiled_while_a_slider_moves_or_the_timeline_plays(window):
    window.run(BOTH)
    window.view()
    window.run("""
        import gpu
        compiled, compile_shader = [], gpu.shader.create_from_info
        gpu.shader.create_from_info = lambda info: compiled.append(1) or compile_shader(info)
        owners = bpy.data.materials['Classic Portal'], bpy.data.objects['Black Hole']
    """)
    try:
        for frame in range(2, 8):
            window.run(f"""
                for owner in owners:
                    api.set_values(owner, strength={frame / 4}, radius={frame / 8})
                bpy.context.scene.frame_set({frame})
            """)
        window.view()
        assert window.run("result = len(compiled)") == 0
        window.run("api.set_values(owners[0], twist_mode='log', seam_fix=False)")
        window.view()
        assert window.run("result = len(compiled)") == 1
    finally:
        window.run("gpu.shader.create_from_info = compile_shader")


def test_random_steps_with_a_redraw_after_each(window, tmp_path):
    shutil.copy(ROOT / "tests/support/random_edits.py", tmp_path)
    window.run(f"""
        import runpy
        RandomEditor = runpy.run_path({str(tmp_path / "random_edits.py")!r})['RandomEditor']
        artist = RandomEditor(api, lambda: {ON}, lambda: {OFF}, {str(tmp_path)!r}, seed=2)
        space.show_region_ui = space.overlay.show_overlays = True
    """)
    try:
        for _ in range(24):
            window.run("artist.step()")
            window.run("area.tag_redraw()")
    finally:
        assert window.run("result = artist.leftovers()") == []
