"""Open, loop and close join one another."""

import numpy as np
import pytest

from support.flipbooks import frames_of, player
from support.pixels import psnr
from swirl_addon import api
from swirl_addon.model.history import HISTORY

CLIPS = {"clips": True, "frames": 16, "size": 48, "samples": 1, "alpha": "additive"}


@pytest.mark.parametrize("preset", ["void_maw", "spark_ring", "rift"])
def test_the_loop_is_steady_and_the_close_ends_empty(tmp_path, preset):
    plan = api.plan_bake(preset, **CLIPS)
    assert len({cell[key] for cell in plan.cells[4:13] for key in HISTORY}) == 1
    cells = frames_of(api.bake_flipbook(preset, tmp_path, **CLIPS))[..., :3]
    assert cells[0].max() == 0 == cells[-1].max()
    steps = np.abs(np.diff(cells, axis=0)).mean(axis=(1, 2, 3))
    assert np.array_equal(cells[12], cells[4]) and steps[3] < 2.5 * steps[4:12].mean()


def test_the_close_follows_its_own_curves():
    def strengths(**options):
        plan = api.plan_bake("classic_portal", **CLIPS | {"frames": 64} | options)
        return np.array([cell["strength"][0] for cell in plan.cells])

    usual, collapsing = strengths(), strengths(ramp="collapse")
    assert np.array_equal(usual[:48], collapsing[:48])
    assert collapsing[48:].max() > 4 * usual[48:].max() and collapsing[-1] == 0


def test_a_short_opening_does_not_ghost(tmp_path):
    options = {"ramp": "open", "size": 64, "alpha": "additive", "values": {"spin": 0, "inward": 0}}
    truth = frames_of(api.bake_flipbook("classic_portal", tmp_path, frames=15, **options))[..., :3]
    result = api.bake_flipbook("classic_portal", tmp_path, frames=8, **options)
    play = player("flipbook", api.plan_bake("classic_portal", frames=8, **options), result)
    faded = psnr((truth[:-1:2] + truth[2::2]) / 2, truth[1::2])
    played = psnr([play(index + 0.5) for index in range(7)], truth[1::2])
    assert played > faded + 6 and psnr(play(3), frames_of(result)[3, ..., :3]) > 60
