"""The true black hole as a lens for Cycles' own rays."""

import math
import os

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import geodesics
from support.exits import ball
from support.pixels import psnr
from support.shots import said
from support.stage import (
    camera_rays,
    compass_world,
    find_hole,
    glowing_plane,
    largest_jump,
    plain_world,
    shot,
)
from support.studio import render, render_on_farm
from swirl_addon import api, compat
from swirl_addon.scene.nodes.builder import NodeBuilder
from swirl_addon.scene.parts import active_parts

MASS, EYE = 0.1, 100  # in meters, and in masses


def traced(size=(96, 64), color=(0, 0, 0), **values):
    scene = shot(size, color=color)
    scene.camera.location.y, scene.camera.data.lens = -EYE * MASS, 40
    api.set_values(hole := api.add_effect("traced_hole"), mass=MASS, use_bloom=False, **values)
    return hole


def radius_in_pixels(angle):
    return math.tan(angle) * 512 * 40 / 36


def ring_angle(behind):
    """By bisection, on rays that are stepped until they cross the axis."""
    low, high = 0.06, 0.4
    for _ in range(4):
        angles = np.linspace(low, high, 24)
        ways = np.stack([np.sin(angles), np.cos(angles), 0 * angles], axis=1)
        crossings = geodesics.trace((1e-9, -EYE, 0), ways, pole=(1, 0, 0), stride=0.02)[2][:, 0]
        first = np.argmax(~(crossings < behind))
        low, high = angles[first - 1], angles[first]
    return low


def central(scene, pixels):
    """Renders only that many pixels round the middle of a frame of 512."""
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.camera.data.lens *= 512 / pixels


@pytest.mark.parametrize(
    ("behind", "use_surround"),
    [
        (20, True),
        (20, False),
        *(pytest.param(far, True, marks=pytest.mark.thorough) for far in (100, 1000)),
    ],
)
def test_the_einstein_ring_is_where_an_integration_puts_it(scene, behind, use_surround):
    traced(use_disc=False, use_surround=use_surround)
    central(scene, 128 if behind == 20 else 256)
    scene.camera.data.clip_end = 1000
    glowing_plane((1, 1, 1), (0, behind * MASS, 0), 0.012 * behind * MASS)
    light = render()[..., 0]
    radii = np.hypot(*(np.indices(light.shape) - (len(light) - 1) / 2))
    expected = radius_in_pixels(ring_angle(behind))
    ring = light * (radii > 30)
    assert ring.sum() > 50 and (ring * radii).sum() / ring.sum() == pytest.approx(expected, abs=0.5)


def test_the_shadow_on_a_farm_follows_its_keys(scene):
    hole = traced(color=(1, 1, 1), use_disc=False)
    central(scene, 80)
    api.add_ramp(hole, "open", 1, 3)
    assert said() == []
    closed, opened = render_on_farm(1, 3, 2)
    shadow = radius_in_pixels(math.asin(math.sqrt(27 * (1 - 2 / EYE)) / EYE))
    assert closed.min() > 0.99 and find_hole(opened)[1] == pytest.approx(shadow, abs=0.2)


def test_its_disc_is_that_of_the_screen_effect(scene):
    hole = traced((60, 40), stars=0, turbulence=0, brightness=1)
    scene.camera.data.lens = 80
    hole.rotation_euler, scene.cycles.samples, scene.cycles.filter_width = (0.3, 0.2, 1), 16, 1
    real = render()
    api.set_values(hole, use_traced=False)
    assert scene.objects[:] == [scene.camera, hole] and psnr(real, render()) > 30


def test_it_bends_what_is_off_screen_and_leaves_what_is_in_front(scene):
    hole = traced(use_disc=False)
    ball((1, 0, 0), Matrix.Translation((14, 10, 0)), 3)
    ball((0, 1, 0), Matrix.Translation((-1, -2, 0.3)), 0.4)
    bent = render()
    hole.hide_render = True
    plain = render()
    assert plain[..., 0].max() == 0 < bent[:, :48, 0].max()
    in_front = plain[:, :41, 1]
    assert np.abs(in_front - bent[:, :41, 1]).sum() < 0.1 * in_front.sum() and in_front.max() == 1


def seen_and_integrated(scene, distance, turn, lens):
    """Gives the errors, in radians, of the rays that pass outside 6 masses."""
    camera, eye = scene.camera, np.array([0, -distance, 0.0])
    camera.location, camera.rotation_euler.z, camera.data.lens = eye * MASS, turn, lens
    seen = render()[..., :3].reshape(-1, 3)
    ways = camera_rays(scene)
    ends, fell, _ = geodesics.trace(eye, ways, stride=0.03)
    assert np.array_equal(fell, seen.max(axis=1) == 0)
    impact = np.linalg.norm(np.cross(eye, ways), axis=1) / math.sqrt(1 - 2 / distance)
    return np.linalg.norm(seen - 2 - ends, axis=1)[~fell & ((impact > 6) | (ways @ eye > 0))]


def test_it_is_right_in_every_direction_at_any_distance_and_clipping(scene):
    hole = traced((20, 20), use_disc=False)
    compass_world()
    lens = scene.camera.data
    for distance, turn, lens.clip_start, lens.clip_end in (
        (3.3, 1.5, 0.001, 100),
        (10, 0, 0.1, 0.5),
        (10, math.pi, 0.02, 0.1),
        (40, 0.3, 0.1, 1e4),
    ):
        errors = seen_and_integrated(scene, distance, turn, 14)
        assert np.median(errors) < 4e-4 and errors.max() < 2e-3, distance
    api.set_values(hole, use_surround=False)
    assert np.median(seen_and_integrated(scene, 10, 0, 20)) < 4e-4


def test_a_floor_that_reaches_into_the_lens_has_no_seam(scene):
    """The floor's color is its place. Down a column that changes with no step or crease."""

    def worst_crease():
        place = render()[:, 1, :2]
        steps = np.linalg.norm(np.diff(place[(abs(place - 10) < 1.5).all(axis=1)], axis=0), axis=1)
        assert len(steps) > 60
        return np.abs(np.diff(np.log(steps))).max()

    hole = traced((3, 200), use_disc=False)
    hole.rotation_euler = (0, 0, 0)
    floor = glowing_plane((0, 0, 0), (0, 0, -0.7), 40)
    floor.rotation_euler, nodes = (0, 0, 0), NodeBuilder(floor.active_material.node_tree)
    place = nodes.vector_math("ADD", nodes.one("ShaderNodeNewGeometry"), (10, 10, 10))
    nodes.connect(place, nodes.tree.nodes["Emission"].inputs[0])
    scene.camera.location, scene.camera.rotation_euler = (0.9, -3, 1.5), (0.92, 0, 0)
    gradual = worst_crease()
    api.set_values(hole, use_surround=False)
    assert gradual < 0.3 and gradual < 0.2 * worst_crease()


@pytest.mark.parametrize("use_traced", [True, False])
def test_a_dive_past_the_hole_has_no_jump(scene, use_traced):
    """The camera skims the disc, and leaves the hole behind it."""
    hole = traced((24, 16), turbulence=0, stars=0, photon_ring=0, use_traced=use_traced)
    hole.rotation_euler, scene.cycles.samples = (0, 0, 0), 4 if use_traced else 1
    scene.cycles.min_transparent_bounces, frames = 64, []
    scene.camera.data.lens, scene.camera.rotation_euler.x = 20, 1.3
    for y in np.linspace(-6, 6, 9):
        scene.camera.location = np.array([9, y, 1.5]) * MASS
        frames.append(np.log1p(render()[..., :3]))
    assert largest_jump(frames) < 2


def test_several_in_a_scene_have_flat_lenses(scene):
    def is_flat(hole):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        return len(active_parts(hole)["lens"].evaluated_get(depsgraph).data.polygons) == 3

    first = traced(use_disc=False)
    assert not is_flat(first)
    second = api.add_effect("traced_hole")
    bpy.context.view_layer.update()
    assert is_flat(first) and is_flat(second)
    api.set_values(second, use_traced=False)
    bpy.context.view_layer.update()
    assert not is_flat(first)


def surface(kind, location, rotation):
    plane = glowing_plane((0, 0, 0), location, 40)
    plane.rotation_euler, tree = rotation, plane.active_material.node_tree
    node = tree.nodes.new(kind)
    node.inputs[0].default_value, node.inputs["Roughness"].default_value = (1, 1, 1, 1), 0
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs[0])
    return plane


def test_it_shows_in_a_mirror_through_glass_and_to_a_panoramic_camera(scene):
    traced(color=(1, 1, 1), use_disc=False)
    scene.cycles.samples = 4
    direct = find_hole(render())[1]
    mirror = surface("ShaderNodeBsdfAnisotropic", (0, 0, -1), (0, 0, 0))
    center, radius = find_hole(render()[43:])
    assert center == pytest.approx((48, 53.3 - 43), abs=1) and radius > 0.9 * direct
    mirror.hide_render = True
    glass = surface("ShaderNodeBsdfRefraction", (0, -5, 0), (math.pi / 2, 0, 0))
    glass.active_material.node_tree.nodes["Refraction BSDF"].inputs["IOR"].default_value = 1.01
    assert find_hole(render())[1] > direct
    glass.hide_render = True
    scene.camera.data.type, scene.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    scene.camera.location.y, scene.camera.rotation_euler.z = -2, math.pi / 2
    assert find_hole(render())[0] == pytest.approx((72, 32), abs=0.5)


@pytest.mark.parametrize("use_surround", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_its_disc_lights_the_scene_and_it_takes_blur(scene, use_surround):
    hole = traced(use_surround=use_surround)
    surface("ShaderNodeBsdfDiffuse", (0, 0, -1.5), (0, 0, 0))
    scene.cycles.samples = 8
    floor = render()[50:60, 30:66, :3]
    assert floor[..., 0].mean() > 0.02 and np.median(floor[..., 0]) > 0.01
    api.set_values(hole, use_disc=False)
    assert render().max(axis=(0, 1))[0] == 0
    bpy.data.objects["Plane"].hide_render = True
    plain_world()
    sharp = render()[32, :, 0]
    for frame, x in ((0, -2), (2, 2)):
        hole.location.x = x
        hole.keyframe_insert("location", frame=frame)
    scene.render.use_motion_blur = True
    assert sharp.min() == 0 and (abs(render(1)[32, :, 0] - 0.5) < 0.4).sum() > 10


def engine_script(engine):
    return f"scene.render.engine = {engine!r}"


def test_saved_under_eevee_a_farms_cycles_traces_it(scene):
    traced()
    ball((1, 0, 0), Matrix.Translation((14, 10, 0)), 3)
    scene.render.use_compositing = False
    expected = render(1)
    scene.render.use_compositing, scene.render.engine = True, compat.EEVEE
    [found] = render_on_farm(1, 1, script=engine_script("CYCLES"))
    assert np.array_equal(found, expected) and said() == []


@pytest.mark.opengl
@pytest.mark.parametrize(
    "engine", ["BLENDER_WORKBENCH", pytest.param(compat.EEVEE, marks=pytest.mark.thorough)]
)
def test_saved_under_cycles_a_farms_other_engine_shows_the_screen_effect(scene, engine):
    hole = traced(color=(0.2, 0.2, 0.2))
    scene.render.compositor_device = "CPU"
    [found] = render_on_farm(1, 1, script=engine_script(engine))
    scene.render.engine = engine
    api.set_values(hole, use_traced=False)
    assert found[..., 0].max() > 1 and psnr(found, render(1)) > 60


@pytest.mark.thorough
def test_cycles_needs_no_graphics_driver_for_it(scene, monkeypatch):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    output, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    output.engine, output.resolution_percentage, output.compositor_device = "CYCLES", 3, "GPU"
    output.image_settings.file_format, cycles.samples, cycles.use_denoising = "OPEN_EXR", 2, False
    api.add_effect("traced_hole")
    for name in ("__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"):
        monkeypatch.setenv(name, os.devnull)
    assert render_on_farm(1, 1)[0][..., 0].max() > 1


def test_in_frame_heights_it_is_the_screen_effect(scene):
    hole = traced(size_unit="frame")
    expected = render(1)
    api.set_values(hole, use_traced=False)
    assert expected[..., 0].max() > 1 and np.array_equal(render(1), expected) and said() == []
