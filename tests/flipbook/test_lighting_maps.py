"""The six-way, emission and depth maps of what is rendered."""

import bpy
import numpy as np
import pytest

from support.flipbooks import frames_of, player, swirl_meta
from support.pixels import psnr, to_linear, to_srgb
from support.simulations import cube, material, smoke, stage, sun
from support.stage import plain_world
from support.studio import render
from swirl_addon import api

SMALL = {"frames": 1, "size": 32, "padding": 0, "view": "camera", "data_depth": "16"}


def meters(result):
    described = swirl_meta(result)["maps"]["depth"]
    return 2 * (frames_of(result, "depth")[0, ..., 0] - described["zero"]) * described["strength"]


def test_six_way_has_unitys_layout_and_none_of_the_scenes_light(scene, tmp_path):
    home = stage(width=2.2, samples=16)
    plain_world((1, 0, 0))
    sun(home, (0, -1, 0), (0, 0, 1))
    bpy.ops.mesh.primitive_uv_sphere_add()
    home.objects.link(ball := bpy.context.object)
    ball.data.shade_smooth()
    ball.data.materials.append(material("ShaderNodeBsdfDiffuse", Color=(0.8, 0.4, 0.2, 1))[0])
    cube(home, (0.95, -2, 0.95), (0, 3, 0), size=0.2).visible_shadow = False
    result = api.bake_flipbook(home, tmp_path, maps="six_way,emission", **SMALL)
    [positive], [negative] = (frames_of(result, f"six_way_{n}") for n in ("positive", "negative"))
    # A matte ball gives its albedo times the cosine to each sun.
    x, y = (np.indices((32, 32))[::-1] - 15.5) * np.reshape((1, -1), (2, 1, 1)) * 2.2 / 32
    inside, z = np.hypot(x, y) < 0.8, np.sqrt(np.maximum(1 - x * x - y * y, 0))
    for sheet, cosines in ((positive, (x, y, -z)), (negative, (-x, -y, z))):
        wanted = 0.8 * np.maximum(np.dstack(cosines), 0)
        assert np.abs(sheet[..., :3] - wanted)[inside].mean() < 0.01
    assert (positive[16, 16, 3], positive[0, 0, 3]) == (1, 0)
    assert frames_of(result, "six_way_tint")[0, 8, 8] == pytest.approx((1, 0.5, 0.25), abs=0.02)
    maps = swirl_meta(result)["maps"]
    assert negative[2, 29, 3] > 0.99 and negative[16, 16, 3] < 0.01
    assert maps["six_way_negative"]["emission"] == pytest.approx((0, 3, 0), abs=0.01)
    glow = to_linear(frames_of(result, "emission")[0]) * maps["emission"]["strength"]
    assert glow[2, 29] == pytest.approx((0, 3, 0), abs=0.02) and glow[16, 16].max() < 0.02
    assert scene.world and len(bpy.data.lights) == 1


def test_depth_is_in_meters_for_surfaces_and_for_volumes(scene, tmp_path):
    home = stage(width=4, samples=16)
    near, far = cube(home, (-1, -1, 0)), cube(home, (1, 1, 0))
    depth = meters(api.bake_flipbook(home, tmp_path, maps="depth", **SMALL))
    assert depth[16, (8, 24)] == pytest.approx((1.5, -0.5), abs=0.01)
    haze = material("ShaderNodeVolumeAbsorption", "Volume", Color=(0, 0, 0, 1), Density=0.3)[0]
    near.data.materials[0] = far.data.materials[0] = haze
    depth = meters(api.bake_flipbook(home, tmp_path, maps="depth", **SMALL | {"view": "front"}))
    assert depth[16, (4, 27)] == pytest.approx((1, -1), abs=0.1)


def test_a_depth_map_through_a_camera_gives_its_quad_the_true_size(scene, tmp_path):
    cube(home := stage())
    lens = scene.camera.data
    lens.type, lens.lens, lens.sensor_width = "PERSP", 50, 25
    scene.camera.location.y = -12
    api.bake_flipbook(home, tmp_path, maps="depth", engine="godot", name="box", **SMALL)
    saved = (tmp_path / "godot/box_flipbook_3d.tscn").read_text()
    assert float(saved.partition("size = Vector2(")[2].split(",")[0]) == pytest.approx(6, abs=0.01)


@pytest.mark.parametrize("maps", ["six_way", "six_way,emission,motion"])
def test_the_lit_player_shows_smoke_as_cycles_lights_it(scene, tmp_path, maps):
    smoke(home := stage(24, 2.2, samples=16), glow=(0.2, 0.05, 0))
    options = SMALL | {"size": 24, "maps": maps, "loop": False}
    result, plan = api.bake_flipbook(home, tmp_path, **options), api.plan_bake(home, **options)
    lights = {"sun_direction": (-0.8, 0.6, 0), "sun_color": (0.5, 1, 2), "ambient_color": (0, 0, 0)}
    sun(home, (-0.8, 0, 0.6), (0.25, 0.5, 1), 2 * np.pi)
    truth = to_srgb(render(1)[..., :3])
    assert psnr(player("lit", plan, result, **lights)(0), truth) > 28
    lights["sun_direction"] = (0.8, -0.6, 0)
    assert psnr(player("lit", plan, result, **lights)(0), truth) < 22
