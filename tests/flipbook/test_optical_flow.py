"""Vectors for what has no known motion."""

import numpy as np

from support.flipbooks import vectors_of
from support.in_between import scores
from support.simulations import cube, smoke, stage
from swirl_addon import api


def test_smoke_that_moves_in_its_material_is_followed_as_well_as_by_dis(scene, tmp_path):
    smoke(home := stage(last=9, samples=4), glow=(0.4, 0.4, 0.4), turn=0.05)
    scene.cycles.volume_bounces = 0
    faded, flowed, ours = scores(home, tmp_path, frames=3, size=48)
    assert ours > max(faded + 1, flowed - 0.3)


def test_sparks_and_strands_are_followed_at_least_as_well_as_by_dis(tmp_path):
    faded, flowed, ours = scores("spark_ring", tmp_path, frames=3, size=128, duration=0.25)
    assert ours > max(faded + 1, flowed)


def test_a_still_render_has_no_vectors_and_a_shutter_leaves_a_moving_one_its_own(scene, tmp_path):
    obj = cube(home := stage(last=5, samples=4))
    options = {"frames": 2, "size": 32, "view": "camera", "padding": 0, "maps": "motion"}
    assert np.abs(vectors_of(api.bake_flipbook(home, tmp_path, **options))).max() < 1e-9
    obj.driver_add("location", 0).driver.expression = "(frame - 1) / 4"
    blurred = vectors_of(api.bake_flipbook(home, tmp_path, shutter=0.25, **options))
    assert 3 < blurred[0, 16, 17, 0] * 32 < 5
