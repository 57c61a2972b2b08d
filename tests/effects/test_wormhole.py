"""The sphere wormhole: its light against an integration, and flights through it."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.exits import ball
from support.geodesics import through_wormhole
from support.pixels import pixel_centers, psnr
from support.shots import said
from support.stage import camera_rays, largest_jump, plain_world, shot
from support.studio import bake_linear, render, render_on_farm
from swirl_addon import api, compat
from swirl_addon.compiler.placement import measure
from swirl_addon.errors import SwirlError
from swirl_addon.model.registry import effect_named

OURS, THEIRS = 2, 6


def compass(level):
    """A panorama whose color is its own direction, plus `level`."""
    u, v = pixel_centers(512, 256)
    around, up = (0.5 - u) * 2 * np.pi, (v - 0.5) * np.pi
    way = [np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up), 1 - level + 0 * u]
    image = bpy.data.images.new("Compass", 512, 256, float_buffer=True, is_data=True)
    image.pixels.foreach_set(np.float32(np.dstack(way) + level)[::-1].ravel())
    image.pack()
    return image


def between_skies(size=(32, 32), **values):
    scene = shot(size)
    tree, background = plain_world()
    texture = tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image, scene.world.cycles.sampling_method = compass(OURS), "NONE"
    tree.links.new(texture.outputs[0], background.inputs["Color"])
    wormhole = api.add_effect("sphere_wormhole")
    wormhole.rotation_euler, scene.camera.data.lens = (0, 0, 0), 14
    api.set_destination(wormhole, compass(THEIRS))
    api.set_values(wormhole, throat_radius=1, **values)
    return wormhole


def depth_at(distance, length):
    """How far along the wormhole a camera is, that far from its Empty."""
    return distance * (1 + length / 2 / math.hypot(1, distance))


def fly(scene, start, end, frames):
    scene.frame_end = frames
    for frame, scene.camera.location in ((1, start), (frames, end)):
        scene.camera.keyframe_insert("location", frame=frame)
    for curve in compat.action_curves(scene.camera):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"


@pytest.mark.parametrize(
    ("distance", "length"), [(1000, 0), (20, 0.3), (3, 4), (1, 0), (0.3, 2), (0.01, 0.3)]
)
def test_deflection_matches_an_integration(distance, length):
    """Rays pass or turn back with an impact parameter up to a thousandth from the throat's."""
    effect, depth = effect_named("sphere_wormhole"), depth_at(distance, length)
    radius = math.hypot(1, max(depth - length / 2, 0))
    impacts = np.array([0.01, 0.3, 0.7, 0.9, 0.99, 0.999, 1.001, 1.01, 1.1, 1.5, 3, 10, 100])
    inward = np.arcsin(impacts[impacts < radius] / radius)
    angles = np.r_[inward, np.pi - inward]
    given = {"distance_out": (distance,), "throat_length": (length,)}
    rays = (given | {"sine": (math.sin(a),), "cosine": (math.cos(a),)} for a in angles)
    options = effect.chosen(effect.defaults)
    found = np.array([measure(effect, options, "wormhole_ray", ray) for ray in rays])
    turned, passes = through_wormhole(depth, angles, length / 2)
    assert np.array_equal(found[:, 2], passes) and passes.any()
    # Past four turns in the tube, the rounding of the ray's own angle matters more than that.
    assert np.abs(found[:, 0] - turned)[turned < 8 * np.pi].max() < 1e-3


def test_rays_end_where_an_integration_does_on_both_sides(scene):
    wormhole = between_skies((24, 24), use_traced=True)
    for y, length, turn in ((-4, 0, 0), (-2.5, 2, 0.3), (-0.3, 2, 1), (0.6, 0.3, 2), (3, 1, 3)):
        api.set_values(wormhole, throat_length=length, camera_side=float(y > 0))
        scene.camera.location.y, scene.camera.rotation_euler.z = y, turn
        seen, ways = render()[..., :3].reshape(-1, 3), camera_rays(scene)
        home, distance = np.array([0, np.sign(y), 0]), abs(y)
        ahead = ways * (1, 0, 1) / np.hypot(ways[:, :1], ways[:, 2:])
        # Inside the throat the eye is kept a hair from the middle.
        distance += 0.004 * (1 - (t := min(distance / 2, 1)) ** 2 * (3 - 2 * t))
        depth = depth_at(distance, length)
        turned, passes = through_wormhole(depth, np.arccos(-ways @ home), length / 2)
        ends = np.cos(turned)[:, None] * home + np.sin(turned)[:, None] * ahead
        ends[passes, 1] *= -1
        levels = np.where(passes == (y < 0), THEIRS, OURS)[:, None]
        # A panorama is not filtered across its edges.
        is_inland = (abs(ends[:, 1]) > 0.01) | (ends[:, 0] > 0.1)
        errors = np.linalg.norm(seen - levels - ends, axis=1)[(turned < 8) & is_inland]
        assert 0 < passes.sum() < len(passes) and np.percentile(errors, 95) < 1e-3, y


@pytest.mark.parametrize("side", [0, 1])
def test_the_screen_effect_shows_what_cycles_traces(scene, side):
    wormhole = between_skies((64, 64), camera_side=side)
    scene.camera.location, scene.camera.rotation_euler.z = (1.5, -2.5, 0.5), 0.4
    screen = render()
    api.set_values(wormhole, use_traced=True)
    errors = np.abs(screen - render()).max(axis=-1)
    assert np.ptp(screen[..., 0]) > 3 and np.percentile(errors, 85) < 0.01


@pytest.mark.parametrize("use_traced", [False, True])
def test_a_camera_flies_through_off_center_with_no_jump_on_a_farm(scene, use_traced):
    wormhole = between_skies(use_traced=use_traced)
    fly(scene, (-0.7, -3, 0.2), (1.3, 3, 0.2), 17)
    assert api.add_fly_through(wormhole) == scene.camera and said() == []
    frames = [frame[..., :3] for frame in render_on_farm(1, 17)]
    assert np.median(frames[0]) < 4 < frames[-1].min() and largest_jump(frames) < 2
    ways = camera_rays(scene).reshape(32, 32, 3)
    assert np.abs(frames[-1] - THEIRS - ways).max() < 0.1
    api.remove_fly_through(wormhole)
    assert np.median(render(17)) < 4


def test_a_hole_that_was_left_behind_does_not_frame_the_other_sky_with_ours(scene):
    wormhole = between_skies()
    api.add_effect("schwarzschild").location = 2, -9, 0
    fly(scene, (0, -3, 0), (0, 3, 0), 17)
    api.add_fly_through(wormhole)
    for frame in (8, 17):
        assert render(frame)[..., :3].min() > 4


def test_a_camera_that_misses_it_is_told_so(scene):
    wormhole = between_skies()
    fly(scene, (2, -3, 0), (2, 3, 0), 5)
    with pytest.raises(SwirlError, match="never goes through"):
        api.add_fly_through(wormhole)
    assert not compat.action_curves(wormhole)


def test_in_cycles_it_leads_to_another_place_before_and_after_the_passage(scene):
    shot((32, 32), color=(0, 0, 0))
    wormhole = api.add_effect("sphere_wormhole")
    wormhole.rotation_euler = (0, 0, 0)
    scene.collection.objects.link(place := bpy.data.objects.new("Place", None))
    place.location, place.rotation_euler.z = (0, 0, 500), -math.pi / 2
    ball((1, 0, 0), Matrix.Translation((8, 0, 500)), 2)
    api.set_destination(wormhole, place)
    fly(scene, (0, -3, 0), (0, 3, 0), 5)
    api.add_fly_through(wormhole)
    # The middle of the frame leaves out the ball's second image, which is a thin ring.
    red = [render(frame)[10:22, 10:22, 0].mean() for frame in range(1, 6)]
    assert red[0] > 0 and red == sorted(red) and red[-1] > 0.5
    bpy.data.objects.remove(place)
    api.set_destination(wormhole, compass(THEIRS))
    assert render(5)[..., :3].min() > 4
    far = bpy.data.objects.new("Far", None)
    bpy.data.scenes.new("Other").collection.objects.link(far)
    with pytest.raises(SwirlError, match="another scene"):
        api.set_destination(wormhole, far)


def test_it_opens_from_nothing(scene):
    wormhole = between_skies()
    api.add_ramp(wormhole, "open", 1, 21)
    areas = [(render(frame)[..., 0] > 4).mean() for frame in (1, 8, 21)]
    assert areas[0] == 0 < areas[1] < 0.9 * areas[2]


def test_it_bakes_as_a_sphere_on_transparency_on_either_backend():
    cpu, gpu = (bake_linear("sphere_wormhole", size=48, backend=b)[0] for b in ("cpu", "gpu"))
    assert cpu[24, 24, 3] == 1 and cpu[24, 24, :3].max() > 0.2 and not cpu[[0, -1]].any()
    assert psnr(cpu, gpu) > 40
