"""The view through a portal, in the viewport."""

import numpy as np
import pytest

from support.exits import EYES, markers_in
from support.studio import ROOT

_SET_UP = f"""
import runpy
exits = __import__("types").SimpleNamespace(**runpy.run_path("{ROOT}/tests/support/exits.py"))
scene, view = bpy.context.scene, space.region_3d
scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
scene.collection.objects.link(camera)
view.view_perspective, space.shading.light = "CAMERA", "FLAT"
scene.view_settings.view_transform, scene.eevee.use_shadows = "Standard", False
scene.eevee.taa_samples = 1
"""


def markers_on(window):
    return markers_in(window.view()[80:, 80:])  # past the buttons, some of which are blue


@pytest.mark.parametrize("mode", ["SOLID", pytest.param("RENDERED", marks=pytest.mark.thorough)])
def test_the_view_is_that_of_a_camera_at_the_exit(window, mode):
    window.run(_SET_UP)
    window.run(f"portal, far, behind = exits.marked_exit(api); space.shading.type = {mode!r}")
    for eye in EYES:
        window.run(f"behind.hide_set(False); camera.matrix_world = exits.looking_from({eye})")
        through = markers_on(window)
        window.run("""
            behind.hide_set(True)
            camera.matrix_world = exits.at_exit(camera.matrix_world, portal, far)
        """)
        assert np.abs(through - markers_on(window)).max() < 1
    window.run(f"""
        camera.matrix_world = exits.looking_from({EYES[1]})
        exits.ball((1, 0, 0), exits.Matrix.Translation({[0.5 * each for each in EYES[1]]}), 0.5)
    """)
    front = window.view()[80:, 80:]
    assert (front[..., 2] - front[..., 0]).max() < 0.1


def test_another_scene_shows_and_nothing_is_drawn_while_closed_or_out_of_sight(window):
    window.run(_SET_UP)
    window.run(f"""
        portal, *_ = exits.marked_exit(api, bpy.data.scenes.new("Far"))
        camera.matrix_world = exits.looking_from({EYES[0]})
    """)
    assert len(markers_on(window)) == 3
    turn = "camera.rotation_euler.z += 3.1416"
    for change in (turn, f"{turn}; api.set_values(portal, strength=0)"):
        window.run(change)
        window.view()
        assert window.run("result = addon.viewport.draw_windows._drawn_from == {}")
