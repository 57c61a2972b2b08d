"""The game object, played by Godot's three renderers and by three.js."""

import shutil
from functools import cache
from pathlib import Path

import bpy
import numpy as np
import pytest

import support
from support import spell
from support.browser import picture_of, report_of
from support.engines import export
from support.godot import RENDERERS, Project
from support.pixels import psnr, to_linear
from swirl_addon import api

GODOT = (*RENDERERS, "mobile")
BARE = {"use_strands": False, "use_mist": False}
BAKES = {
    "loop": ("classic_portal", {"maps": "motion"}),
    "clips": (
        "classic_portal",
        {"clips": True, "frames": 32, "maps": "motion", "scenes": "player"},
    ),
    "ring": ("spark_ring", {"frames": 2, "size": 160, "values": BARE}),
    "hole": ("glowing_hole", {"maps": "distortion", "frames": 2, "size": 128}),
    "true": ("schwarzschild", {"frames": 1, "scenes": "live,3d"}),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    root = tmp_path_factory.mktemp("objects")
    project = Project(root / "game")
    for name, (preset, options) in BAKES.items():
        options = {"frames": 16, "name": name, "engine": "godot,web", **options}
        export(preset, root / "baked", **options)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    api.export_live(spell.build(), root / "baked", engine="godot,web", scenes="3d", tonemap="none")
    in_blender = spell.rendered()
    project.add(root / "baked/godot", "effects")
    shutil.copytree(root / "baked/web", root / "effects")

    def run(engine):
        if engine in GODOT:
            return project.play(Path(support.__file__).with_name("godot_objects.gd"), engine)
        report = report_of(root, "web_objects.html")
        assert not report["complaints"], "\n".join(report["complaints"])
        return report["notes"] | {
            k: np.array([*map(picture_of, v)]) for k, v in report["films"].items()
        }

    @cache
    def outcome(engine):
        """An engine runs once, even if it fails."""
        try:
            return run(engine)
        except AssertionError as error:
            return error

    def play(engine):
        if isinstance(found := outcome(engine), AssertionError):
            raise found
        return found

    play.project, play.spell = project, in_blender
    return play


@pytest.fixture(params=[*GODOT, "three"])
def seen(request, played):
    return played(request.param)


def light(frames):
    return to_linear(frames).mean(axis=(-3, -2, -1))


def sources(seen, *names):
    return [seen[name] for name in names if "2d" not in name or name in seen]


def test_it_turns_back_half_way_with_no_jump_and_signals_once(seen):
    names = [key.removesuffix(" signals") for key in seen if key.endswith("signals")]
    assert len(names) >= 3
    for name in names:
        film = seen[name]
        steps = np.abs(np.diff(film, axis=0)).mean(axis=(1, 2, 3))
        assert seen[f"{name} signals"] == ["opened", "opened", "closed"], name
        assert np.ptp(film[[0, 1, -1]]) == 0, name
        assert np.abs(film[24] - film[0]).max() > 0.5 and psnr(film[32], film[24]) < 25, name
        # At the two turns, against the undisturbed opening and closing.
        assert steps[[24, 25, 32, 33]].max() <= 1.05 * max(*steps[:24], *steps[46:]), name


@pytest.mark.parametrize("source", ["loop_3d", "loop_3d_live"])
def test_two_instances_are_independent(seen, source):
    first, second = np.split(seen[f"{source} two"], 2, axis=2)
    assert np.ptp(first, axis=0).max() == 0 and light(second[0]) == pytest.approx(
        light(first[0]), rel=0.05
    )
    assert [frame.mean(axis=(0, 1)).argmax() for frame in second[:2]] == [2, 1]
    assert light(second[2]) < 0.6 * light(second[1]) and second[3].max() == 0


def test_fog_transparency_and_billboard(seen):
    plain = seen["plain"][0]
    assert light(seen["fog"][0]) / light(plain) == pytest.approx(np.exp(-1.6), abs=0.04)
    # Where the screen blends in sRGB, so does a fade.
    assert 0.05 < light(seen["transparent"][0]) / light(plain) < 0.27
    assert psnr(seen["billboard"][0], plain) > 40


def test_it_fades_into_a_floor_and_not_on_a_wall(seen):
    soft, hard = (to_linear(seen[key][0]).mean(axis=(1, 2)) for key in ("soft", "hard"))
    line = np.flatnonzero(hard)[-1]
    assert soft[line] < 0.25 * hard[line] and soft[:48] == pytest.approx(hard[:48], abs=1e-3)
    assert psnr(seen["on a wall"][0], seen["plain"][0]) > 40


def test_its_light_falls_on_the_floor(seen):
    unlit, lit = seen["lamp"][:, 82:]
    assert unlit.max() < 0.05 and lit[..., 2].mean() > 0.2


def test_live_sparks_fly_out_and_outlast_the_closing(seen):
    for flying, closed, later in sources(seen, "sparks 3d", "sparks 2d"):
        away = np.hypot(*np.ogrid[-96:96, -96:96]) > 70
        assert np.count_nonzero((flying - later)[away, 0] > 0.2) > 60
        assert np.abs(closed - later).max() > 0.2 and np.ptp(later) == 0


def test_a_particle_faces_the_camera_and_fades(seen):
    for film in sources(seen, "particle 3d", "particle 2d"):
        levels = np.abs(film - film[-1]).mean(axis=(1, 2, 3))
        last = np.flatnonzero(levels > 1e-4)[-1]
        assert levels[last] < 0.45 * levels.max() and np.all(np.diff(levels[last - 4 : last]) < 0)
        added = (film[8] - film[-1]).mean(axis=(0, 1))
        assert added[2] > 1.5 * added[1] > 0.01 and psnr(film[6], film[10]) < 40


@pytest.mark.parametrize("source", ["hole_3d", "hole_3d_sheet"])
def test_holes_have_a_world_size_overlap_and_stay_behind(seen, source):
    near, far, four, hidden = seen[source]
    shadows = [np.count_nonzero(frame[..., 2] < 0.4) for frame in (near, far)]
    assert shadows[0] / shadows[1] == pytest.approx(4, rel=0.35)
    columns = [round(191.5 + x * 192 / (8 * np.tan(np.pi / 8))) for x in (-1.2, -0.4, 0.4, 1.2)]
    assert four[96, columns, 2].max() < 0.3 < four[2, 2, 2]
    assert hidden[96, columns[-1]].min() > 0.95
    # A color is the glow's, and not the scene's.
    above, around = np.s_[:30, 100:160], np.s_[:, 100:140]
    assert psnr(hidden[above], four[above]) > 38 > psnr(hidden[around], four[around])


def test_the_true_hole_follows_the_camera(seen):
    beside, above = (np.argwhere(frame[..., 0] > 0.2).std(axis=0) for frame in seen["true"])
    assert beside[0] < 0.75 * beside[1] and above[0] == pytest.approx(above[1], rel=0.15)


@pytest.mark.parametrize("renderer", GODOT)
def test_a_pair_shows_the_exits_side_where_it_would_stand(played, renderer):
    through, plain = played(renderer)["pair"][-2:]
    found, expected = (np.argwhere(f[..., 1] > f[..., 2] + 0.2) for f in (through, plain))
    assert found.mean(axis=0) == pytest.approx(expected.mean(axis=0), abs=0.5)
    row, column = expected.mean(axis=0).astype(int)
    assert through[row, column] == pytest.approx(plain[row, column], abs=0.03)


@pytest.mark.parametrize("renderer", GODOT)
def test_in_split_screen_each_camera_has_its_own_far_view_and_billboard(played, renderer):
    first, second = played(renderer)["split first"][3::4], played(renderer)["split second"]
    assert first[0, 48, 48] == pytest.approx([1, 0, 0], abs=0.1)
    assert second[0, 48, 48] == pytest.approx([0, 1, 0], abs=0.1)
    assert first[1].max() > 0.9 and psnr(first[1], second[1]) > 40


@pytest.mark.parametrize("renderer", GODOT)
def test_a_far_view_has_the_environment_of_the_moment(played, renderer):
    for picture in played(renderer)["skies"][1::2]:
        assert (
            picture[48, 48] == pytest.approx(picture[1, 1], abs=0.05) and picture[1, 1].max() > 0.6
        )


@pytest.mark.parametrize("renderer", GODOT)
def test_a_live_portal_has_no_seam(played, renderer):
    first, moved = played(renderer)["seam"]
    assert np.abs(first[:-1] - moved[1:])[126:130, 30:120].mean(axis=(1, 2)).max() < 0.02


def test_it_plays_once_and_frees_itself(seen):
    assert seen["one shot"] == ["opened", "closed", "finished", "freed"]


def test_copies_differ_and_one_that_is_stopped_or_sought_stands_still(seen):
    (left, right), *later = (np.split(frame, 2, axis=1) for frame in seen["copies"])
    assert light(left) == pytest.approx(light(right), rel=0.3) and psnr(left, right) < 25
    assert later[0][0].max() == 0 < later[0][1].max() and np.ptp(later, axis=0).max() == 0
    assert seen["sought"][:2] == pytest.approx([0, 0.4]) and not any(seen["sought"][2:])


@pytest.mark.parametrize("engine", ["forward_plus", "three"])
def test_a_spell_has_blenders_places_sizes_and_timing(played, engine):
    films = played(engine)["spell"].reshape(len(spell.MOMENTS), 3, spell.SIZE, spell.SIZE, 3)
    for moment, true, film in zip(spell.MOMENTS, played.spell, films, strict=True):
        expected, found = spell.measured(true), spell.measured(film[1])
        assert np.array_equal(np.isnan(found), np.isnan(expected)), moment
        # Each error is measured against the layer's width, and may always be half a pixel.
        allowed = np.maximum(0.02 * 2 * expected[:, 2:], 0.5)
        assert not np.any(np.abs(found - expected) > allowed), (moment, found, expected)
        assert np.argmax([psnr(frame, true) for frame in film]) == 1, moment


def test_three_draws_alike_with_any_depth_buffer(played):
    plain, *others = played("three")["depth buffers"][1::2]
    assert played("three")["logarithmicDepthBuffer"] and played("three")["reversedDepthBuffer"]
    assert plain[..., 2].max() > 0.9 and all(psnr(other, plain) > 40 for other in others)


def test_particles_play_the_loop_of_clips_alone(played):
    levels = light(played("three")["particle of clips"])
    assert levels.min() > 0.8 * levels.max() > 0.01


def test_three_shares_textures_until_the_last_is_disposed(played):
    before, one, four, again_one, after = played("three")["textures"]
    assert (one - before, four, again_one, after) == (2, one, one, before)


@pytest.mark.parametrize("scene", ["ring_3d_live", "ring_2d_live", "loop_pair_3d", "hole_3d"])
def test_the_tool_scripts_run_in_the_editor(played, scene):
    played.project.open_in_editor(f"res://effects/{scene}.tscn")
