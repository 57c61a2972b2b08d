"""Screen effects in a Render Region, under EEVEE's blur, and under the scene's other settings."""

import bpy
import gpu
import numpy as np
import pytest

from support.pixels import psnr
from support.shots import mend, own_compositor, said, update
from support.stage import find_hole, glowing_plane, node_in, shot
from support.studio import render, render_on_farm
from swirl_addon import api
from swirl_addon.activity import ACTIVITY
from swirl_addon.scene import sync
from swirl_addon.scene.compositor import user_tree
from swirl_addon.scene.nodes.builder import NodeBuilder

SIZE = (140, 100)


def patterned_shot(size=SIZE):
    """Gives the world a pattern that has no black in it."""
    scene = shot(size)
    scene.render.compositor_device, nodes = "CPU", NodeBuilder(scene.world.node_tree)
    checker = nodes.add("ShaderNodeTexChecker", {"Scale": 30, "Color2": (0.2, 0.4, 0.9)})
    nodes.connect(checker.outputs[0], nodes.tree.nodes["Background"].inputs[0])


def region_script(left, right, bottom, top, is_cropped):
    return f"""
output = scene.render
output.use_border, output.use_crop_to_border = True, {is_cropped}
output.border_min_x, output.border_max_x = {left}, {right}
output.border_min_y, output.border_max_y = {bottom}, {top}
"""


def split_off(picture, box, is_cropped):
    """Gives the region, and asserts that there is nothing around it."""
    if is_cropped:
        return picture
    around = picture.copy()
    around[box] = 0
    assert not around.any()
    return picture[box]


@pytest.mark.parametrize("is_cropped", [False, True], ids=["whole", "cropped"])
def test_a_region_that_a_farm_sets_equals_that_part_of_the_frame(scene, is_cropped):
    patterned_shot()
    glowing_plane((1, 0, 0), (0.65, -1, 0.1), 0.2)
    for preset, x in (("glowing_hole", 0.5), ("screen_swirl", 0.7)):
        effect = api.add_effect(preset)
        effect.location = (x, 0, 0.1)
        api.set_values(effect, radius=0.2, **({"pull": 0} if "hole" in preset else {}))
    expected, box = render(1), np.s_[15:79, 49:126]
    [found] = render_on_farm(1, 1, script=region_script(0.35, 0.9, 0.215, 0.855, is_cropped))
    assert np.abs(split_off(found, box, is_cropped) - expected[box]).max() < 2e-3


@pytest.mark.parametrize("is_cropped", [False, True], ids=["whole", "cropped"])
@pytest.mark.parametrize(
    "preset", ["screen_swirl", pytest.param("schwarzschild", marks=pytest.mark.thorough)]
)
def test_what_lies_beyond_a_region_is_never_black(scene, preset, is_cropped):
    patterned_shot()
    effect = api.add_effect(preset)
    if "use_bloom" in api.get_values(effect):  # Light from beyond the region cannot glow into it.
        api.set_values(effect, use_bloom=False)
    node = node_in(scene)
    expected, box = render(1), np.s_[20:70, 77:119]
    exec(region_script(0.55, 0.855, 0.305, 0.805, is_cropped), {"scene": scene})
    found = split_off(render(1), box, is_cropped)
    assert said() == [] and found[..., 3].min() > 0.999
    assert found[expected[box][..., 2] > 0.5, 2].min() > 0.4
    node.id_data.links.new(node.outputs["ST Map"], user_tree.output_of(node.id_data))
    st_map = render(1)
    scene.render.use_border = False
    source = render(1)[box][..., :2] * SIZE
    is_within = ((source > (78, 31)) & (source < (118, 79))).all(axis=-1)
    read = st_map[..., :2] * (42, 50) + (77, 30) if is_cropped else st_map[box][..., :2] * SIZE
    assert is_within.mean() > 0.1 and np.abs(read - source)[is_within].max() < 0.01
    assert np.median(np.abs(found - expected[box])[is_within]) < 1e-4


def test_glow_in_a_cropped_region_is_that_of_the_frame(scene):
    shot(SIZE, color=(0, 0, 0)).render.compositor_device = "CPU"
    portal = api.add_effect("portal")
    portal.scale = (0.4,) * 3
    api.set_values(portal, use_bloom=True, strength=4)
    expected = render(1)[15:85, 35:105]
    exec(region_script(0.25, 0.75, 0.155, 0.855, True), {"scene": scene})
    assert expected[0, 0, :3].max() > 1e-3 and psnr(render(1), expected) > 70


def ship_in_eevee(x, **values):
    shot((192, 128), "EEVEE", (0, 0, 0)).render.compositor_device = "CPU"
    api.set_values(hole := api.add_effect("black_hole"), strength=3, **values)
    return hole, glowing_plane((1, 0, 0), (x, -1, 0), 0.3)


def plain_and_bent(hole):
    hole.hide_render = True
    plain = render(1)[..., 0]
    hole.hide_render = False
    return plain, render(1)[..., 0]


@pytest.mark.opengl
@pytest.mark.thorough
def test_eevees_motion_blur_leaves_no_ghost(scene):
    hole, ship = ship_in_eevee(0.55)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1.5
    ship.driver_add("location", 0).driver.expression = "0.25 + 0.3 * frame"
    plain, bent = plain_and_bent(hole)
    assert (plain[64] > 0.01).sum() > 45 and bent[plain < 1e-3].sum() < 0.1 and said() == []


@pytest.mark.opengl
@pytest.mark.thorough
@pytest.mark.parametrize("is_gradual", [True, False], ids=["focus distance", "focus object"])
def test_eevees_defocus_leaves_no_ghost_and_stays_soft_over_the_hole(scene, is_gradual):
    hole, _ = ship_in_eevee(0.25, use_gradual=is_gradual, hole_radius=0.15, hole_edge=1)
    lens = scene.camera.data.dof
    lens.use_dof, lens.aperture_fstop, lens.focus_distance = True, 0.08, 9
    if not is_gradual:
        lens.focus_distance, lens.focus_object = 4, bpy.data.objects.new("Focus", None)
        lens.focus_object.location.y = 4
        scene.collection.objects.link(lens.focus_object)
    plain, bent = plain_and_bent(hole)
    assert bent[plain < 1e-3].sum() < 0.5 and said() == []
    edge = np.s_[64, 85:113]  # The ship's depth starts at column 103.
    assert np.abs(np.diff(bent[edge])).max() < 0.15 and np.abs(bent - plain)[edge].max() < 0.25


def settle():
    update()
    sync.run_deferred_updates()


def test_compositing_is_turned_on_once_and_put_back(scene):
    shot(SIZE).render.use_compositing = False
    hole = api.add_effect("black_hole")
    assert said() == [] and find_hole(render_on_farm(1, 1)[0])[0] == pytest.approx((70, 50))
    api.set_values(hole, use_glow=True)
    told = [text for text in ACTIVITY.notices if "CPU" not in text]
    assert ["Compositing" in text for text in told] == [True, False] and "Depth pass" in told[1]
    bpy.data.objects.remove(hole)
    settle()
    assert not scene.render.use_compositing and not scene.view_layers[0].use_pass_z


@pytest.mark.parametrize("was_on", [False, True])
def test_compositing_that_is_turned_off_later_stays_off(scene, was_on):
    shot(SIZE).render.use_compositing = was_on
    api.add_effect("black_hole")
    scene.render.use_compositing = False
    api.add_effect("screen_swirl")
    assert render()[..., :3].min() > 0.99
    mend("Compositing is off")


def test_compositing_that_keeps_the_users_own_nodes_off_stays_off(scene):
    shot(SIZE).render.use_compositing = False
    own_compositor(scene)[0].nodes.new("CompositorNodeInvert")
    api.add_effect("black_hole")
    mend("Compositing is off")


def test_cycles_composites_on_the_cpu_until_the_last_effect_goes(scene):
    shot(SIZE).render.compositor_device = "GPU"
    swirl = api.add_effect("screen_swirl")
    assert scene.render.compositor_device == "CPU" and said() == []
    bpy.data.objects.remove(swirl)
    settle()
    assert scene.render.compositor_device == "GPU"


@pytest.mark.opengl
def test_other_engines_leave_the_gpu_compositor_only_on_a_software_driver(scene):
    """The user may go back to it, and gets the same picture."""
    shot(SIZE, "BLENDER_WORKBENCH").render.compositor_device = "GPU"
    glowing_plane((0, 0, 0), (0.3, -1, 0), 1)
    glowing_plane((0, 0, 0), (-0.5, 1, 0), 1)
    api.add_effect("black_hole")
    render()
    is_software = "llvmpipe" in gpu.platform.renderer_get()
    assert said() == [] and scene.render.compositor_device == ("CPU" if is_software else "GPU")
    pictures = []
    for device in ("CPU", "GPU"):
        scene.render.compositor_device = device
        pictures.append(render())
        assert scene.render.compositor_device == device
    assert psnr(*pictures) > 40


@pytest.mark.thorough
def test_glow_is_as_strong_as_the_strongest_of_any_number(scene):
    shot(SIZE, color=(0, 0, 0)).render.compositor_device = "CPU"
    first = api.add_effect("portal")
    api.set_values(first, use_bloom=True, bloom_amount=0.5, strength=4)
    expected = render(1)
    first.active_material.name = "Last by name"
    for index in range(26):
        other = first.copy()
        other.data, other.location.y = first.data.copy(), -20
        other.active_material = first.active_material.copy()
        other.active_material.name, other.active_material["bloom_amount"] = f"A{index}", 0.0
        scene.collection.objects.link(other)
    assert psnr(render(1), expected) > 60
